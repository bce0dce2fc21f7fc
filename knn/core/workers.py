"""Worker processes. They are spawned and never forked, which is safe on every platform."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import cloudpickle

from knn.core.diagnostics import LessonError
from knn.core.log import configure_logging

type SendMessage = Callable[[Any], None]
type Job = Callable[[SendMessage], object]
# No file in the working directory can shadow a module, and all workers iterate sets alike.
WORKER_ENVIRONMENT = {"PYTHONSAFEPATH": "1", "PYTHONHASHSEED": "0"}


@dataclass(frozen=True)
class JobFinished:
    result: Any


@dataclass(frozen=True)
class JobFailed:
    error: LessonError | OSError


class Worker:
    """A process that imports the modules in `preload`, and then runs jobs one at a time.

    `pipe` carries each job's messages, and then one `JobFinished` or `JobFailed`. The process exits
    with its parent, even if the parent is killed.
    """

    def __init__(self, preload: Sequence[str] = ()) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, child_pipe = context.Pipe()
        self.process = context.Process(target=_run_worker, args=(preload, child_pipe))
        with _set_worker_environment():
            self.process.start()
        child_pipe.close()
        atexit.register(self.stop)  # or Python would wait for it at exit

    def start_job(self, job: Job) -> None:
        with suppress(ConnectionError):  # it has died, which the next `recv` reports
            self.pipe.send_bytes(cloudpickle.dumps(job))  # a lesson holds closures

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()
        atexit.unregister(self.stop)

    def kill_process_tree(self) -> None:
        """Kill the worker and its child processes. On Windows, orphans would print tracebacks."""
        import psutil  # imported late, since only `watch` needs it

        with suppress(psutil.Error):
            if self.process.is_alive():  # otherwise its PID may have been reused
                (process := psutil.Process(self.process.pid)).suspend()
                for child in process.children():
                    child.kill()
        self.stop()


def create_job(module: str, function: str, *arguments: object) -> Job:
    """Return a job that calls `module.function(*arguments, send_message)`.

    The function is named by strings, so that only the worker has to import `module`.
    """
    return lambda send_message: getattr(import_module(module), function)(*arguments, send_message)


@contextmanager
def _set_worker_environment() -> Iterator[None]:
    previous = {name: os.environ[name] for name in WORKER_ENVIRONMENT if name in os.environ}
    os.environ.update(WORKER_ENVIRONMENT)
    try:
        yield
    finally:
        for name in WORKER_ENVIRONMENT:
            del os.environ[name]
        os.environ.update(previous)


def _run_worker(preload: Sequence[str], pipe: Any) -> None:
    del os.environ["PYTHONSAFEPATH"]  # so that subprocesses of a scene import as usual
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()  # imports leave no garbage, and collection would take a quarter of their time
    configure_logging()
    _configure_tqdm()
    for module in preload:
        import_module(module)
    gc.freeze()
    gc.set_threshold(50_000)  # Manim makes many small objects, and few of them are in cycles
    gc.enable()
    with suppress(EOFError, ConnectionError):  # the parent has exited
        while True:
            pipe.send(_run_job(pipe.recv(), pipe.send))
    os._exit(0)  # a normal exit is slow, as it finalises Manim


def _run_job(job: Job, send_message: SendMessage) -> JobFinished | JobFailed:
    try:
        return JobFinished(job(send_message))
    except (LessonError, OSError) as error:
        return JobFailed(error)


def _configure_tqdm() -> None:
    from tqdm import tqdm  # slow to import

    tqdm.set_lock(threading.RLock())  # the default is a semaphore, which leaks on a kill
    tqdm.monitor_interval = 0  # disables its monitor thread


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
