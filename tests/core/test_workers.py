import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.workers import JobFinished, Worker


def receive_two_messages(job):
    worker = Worker()
    try:
        worker.start_job(job)
        return worker.pipe.recv(), worker.pipe.recv()
    finally:
        worker.stop()


def test_a_worker_is_spawned_and_its_environment_does_not_leak():
    def job(send_message):
        send_message(
            ("hypothesis" in sys.modules, sys.flags.safe_path, sys.flags.hash_randomization)
        )
        return os.environ.get("PYTHONSAFEPATH")

    before = dict(os.environ)
    assert receive_two_messages(job) == ((False, True, 0), JobFinished(None))
    assert os.environ == before


def test_an_error_is_returned_and_a_crash_closes_the_pipe():
    def raise_error(send_message):
        send_message(1)
        raise LessonError(Diagnostic("test-error", "Wrong."))

    assert receive_two_messages(raise_error)[1].error.diagnostics == (
        Diagnostic("test-error", "Wrong."),
    )
    with pytest.raises((EOFError, ConnectionError)):
        receive_two_messages(lambda send_message: os._exit(3))


def test_kill_process_tree_also_kills_a_child():
    worker = Worker()
    worker.start_job(lambda _: subprocess.Popen([sys.executable, "-c", "while True: pass"]).pid)
    child = psutil.Process(worker.pipe.recv().result)
    worker.kill_process_tree()
    with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):  # nothing may be there to reap it
        child.wait(1)
    if is_alive := child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
        child.kill()
    assert not is_alive
