"""Runs scenes in parallel. Bundled scenes share workers, and a custom scene gets a new one."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import Enum, auto
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knn.core.diagnostics import Diagnostic, LessonError, raise_if_errors
from knn.core.files import create_temporary_directory
from knn.core.project import Project
from knn.core.workers import Job, JobFailed, JobFinished, Worker, create_job
from knn.render.messages import FramesCompleted, SegmentQueued
from knn.render.options import RenderOptions

if TYPE_CHECKING:  # slow to import, which would delay `prestart_workers`
    from knn.audio.timeline import Timeline
    from knn.lesson.lesson import Lesson
    from knn.render.rendered_scene import RenderedScene

SCENE_JOB_MODULE = "knn.render.worker"  # imports Manim, which the parent process never needs
SEGMENT_JOB_MODULE = "knn.render.video.segment_jobs"

type WorkerMessage = FramesCompleted | SegmentQueued | JobFinished | JobFailed

_unused_workers: list[Worker] = []


class JobKind(Enum):
    """The kind of a worker's job, which determines which other jobs may reuse the same process."""

    SEGMENT = auto()  # uses none of Manim's global state, so it can run in any worker
    BUNDLED_SCENE = auto()  # changes no global state, so it shares a worker with its own kind
    IMPORT_CHECK = auto()  # produces no frames, so it too shares a worker with its own kind
    CUSTOM_SCENE = auto()  # may change any global state, so it shares with no other scene


def prestart_workers(count: int) -> None:
    """Start worker processes until `count` are spare, so they import Manim in the background."""
    while len(_unused_workers) < count:
        _unused_workers.append(Worker([SCENE_JOB_MODULE]))


def run_render_jobs(
    lesson: Lesson,
    options: RenderOptions,
    timelines: Mapping[str, Timeline],
    bundled_scenes: Collection[str],
    on_progress: Callable[[int], None],
) -> Iterator[tuple[str, RenderedScene]]:
    """Render the scenes of `timelines` in worker processes, and yield each (name, result).

    Scenes start in order, and only `bundled_scenes` may share a process. The last scenes queue
    their segments for the workers that have no scene left to run. `on_progress` takes the number of
    frames just completed. A scene that fails does not stop the others: one `LessonError` with all
    the diagnostics is raised at the end.
    """
    worker_count = options.worker_count
    pending_scenes, pending_segments = deque(timelines), deque[tuple[str, Path]]()
    unfinished_job_counts = Counter(pending_scenes)  # by scene
    rendered_scenes: dict[str, RenderedScene] = {}
    diagnostics: list[Diagnostic] = []

    def start_scene_job(scene: str) -> None:
        queues_segments = worker_count > max(1, len(pending_scenes))
        arguments = lesson, scene, timelines[scene], options, shared_directory, queues_segments
        kind = JobKind.BUNDLED_SCENE if scene in bundled_scenes else JobKind.CUSTOM_SCENE
        pool.start_job(scene, kind, create_job(SCENE_JOB_MODULE, "render_scene", *arguments))

    def start_segment_job(scene: str, job_file: Path) -> None:
        scene_file = lesson.project.find_scene_file(scene)
        job = create_job(SEGMENT_JOB_MODULE, "run_queued_job", job_file, scene_file)
        pool.start_job(scene, JobKind.SEGMENT, job)

    with create_temporary_directory() as shared_directory, WorkerPool() as pool:
        prestart_workers(min(worker_count, len(timelines)) if options.stills_only else worker_count)
        while unfinished_job_counts.total():
            while (pending_scenes or pending_segments) and len(pool.running_jobs) < worker_count:
                if pending_scenes:
                    start_scene_job(pending_scenes.popleft())
                else:
                    start_segment_job(*pending_segments.popleft())
            for pipe in wait(pool.running_jobs):
                scene, message = pool.receive_message(pipe)
                match message:
                    case FramesCompleted(frame_count):
                        on_progress(frame_count)
                        continue
                    case SegmentQueued(job_file):
                        pending_segments.append((scene, job_file))
                        unfinished_job_counts[scene] += 1
                        continue
                    case JobFailed(LessonError() as error):
                        diagnostics += error.diagnostics
                    case JobFinished(result) if result:  # a segment job has no result
                        rendered_scenes[scene] = result
                pool.release_worker(pipe)
                unfinished_job_counts[scene] -= 1
                if not unfinished_job_counts.total():
                    pool.kill_idle_workers()
                if not unfinished_job_counts[scene] and scene in rendered_scenes:
                    yield scene, rendered_scenes[scene]
    raise_if_errors(diagnostics)


def check_scene_imports(project: Project, scenes: Sequence[str]) -> None:
    """Import each of `scenes` in a worker, and raise `LessonError` for those that fail."""
    diagnostics: list[Diagnostic] = []
    with WorkerPool() as pool:
        for scene in scenes:
            job = create_job(SCENE_JOB_MODULE, "import_scene", project, scene)
            pipe = pool.start_job(scene, JobKind.IMPORT_CHECK, job)
            if isinstance(message := pool.receive_message(pipe)[1], JobFailed):
                assert isinstance(message.error, LessonError)
                diagnostics += message.error.diagnostics
            pool.release_worker(pipe)
    raise_if_errors(diagnostics)


class WorkerPool(AbstractContextManager["WorkerPool"]):
    """Assigns jobs to workers by their `JobKind`, and stops all its workers on exit."""

    def __init__(self) -> None:
        self.running_jobs: dict[Any, tuple[str, Worker]] = {}  # the scene and worker, by pipe
        self._idle_workers: list[Worker] = []
        self._scene_kinds: dict[Worker, JobKind] = {}  # of the workers that have run scene code

    def start_job(self, scene: str, kind: JobKind, job: Job) -> Any:
        """Start `job` in a worker that can run `kind`, and return that worker's pipe."""
        compatible_workers = (idle for idle in self._idle_workers if self._can_run(idle, kind))
        if worker := next(compatible_workers, None):
            self._idle_workers.remove(worker)
        else:
            if self._idle_workers:
                self._idle_workers.pop().stop()  # so that the number of processes does not grow
            prestart_workers(1)
            worker = _unused_workers.pop(0)
        if kind is not JobKind.SEGMENT:
            self._scene_kinds[worker] = kind
        self.running_jobs[worker.pipe] = scene, worker
        worker.start_job(job)
        return worker.pipe

    def receive_message(self, pipe: Any) -> tuple[str, WorkerMessage]:
        """Return the scene of the job on `pipe`, and that job's next message.

        Re-raise an `OSError` from the job. Raise `LessonError` if the worker has exited.
        """
        scene, worker = self.running_jobs[pipe]
        try:
            message = pipe.recv()
        except EOFError, ConnectionError:
            worker.process.join()
            status = worker.process.exitcode
            text = f"The worker process for the scene '{scene}' exited with status {status}."
            raise LessonError(Diagnostic("worker-exited", text, "Run the command again.")) from None
        if isinstance(message, JobFailed) and isinstance(message.error, OSError):
            raise message.error
        return scene, message

    def release_worker(self, pipe: Any) -> None:
        """Mark the worker on `pipe` as idle, once its job has finished or failed."""
        self._idle_workers.append(self.running_jobs.pop(pipe)[1])

    def kill_idle_workers(self) -> None:
        """Kill the idle workers without waiting, as they exit slowly. `__exit__` joins them."""
        for worker in self._idle_workers:
            worker.process.kill()

    def __exit__(self, *_: object) -> None:
        for worker in (*self._idle_workers, *(busy for _, busy in self.running_jobs.values())):
            worker.stop()

    def _can_run(self, worker: Worker, kind: JobKind) -> bool:
        if kind is JobKind.SEGMENT or worker not in self._scene_kinds:
            return True
        return kind is self._scene_kinds[worker] and kind is not JobKind.CUSTOM_SCENE
