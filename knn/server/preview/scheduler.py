"""Starts a build after each save, cancels the previous build, and schedules missing takes."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from knn.core.project import BUNDLED, PACKAGE_DIRECTORY, Project
from knn.core.workers import Job, JobFailed, JobFinished, Worker, create_job
from knn.server.preview.file_watcher import FileWatcher
from knn.server.preview.messages import (
    WHOLE_LESSON,
    BuildRequest,
    ErrorsByScene,
    Focus,
    LessonLoaded,
    PreloadFinished,
    SceneResult,
    ScriptSnapshot,
    StatusUpdate,
)
from knn.server.preview.state import PreviewState

DEBOUNCE_SECONDS = 0.01  # an editor saves in several steps
POLL_SECONDS = 0.2
# Starting another worker competes for the CPU, so it is delayed until the page has loaded the new
# video, or until the build has turned out to be slow anyway.
POST_BUILD_DELAY_SECONDS = 0.2
SLOW_BUILD_SECONDS = 3
# Only workers import these modules.
WARM_START_MODULE = "knn.server.preview.warm_start"
BUILDER_MODULE = "knn.server.preview.builder"
VOICE_JOB_MODULE = "knn.server.preview.voice_job"


class RebuildScheduler:
    """Rebuilds the live preview whenever a file of `project` changes, starting with `scene`.

    At most one build and one job that prepares takes run at a time, each in its own process. A
    spare worker is started in advance, so that a build does not wait for imports.
    """

    def __init__(
        self, project: Project, temporary_directory: Path, scene: str | None, voiced: bool
    ) -> None:
        self.state = PreviewState(scene, build_status="Starting…")
        self._project, self._voiced = project, voiced
        self._temporary_directory = temporary_directory
        self._focus = Focus(scene)
        self._snapshots: dict[str, ScriptSnapshot] = {}
        self._changed_files: set[Path] = set()  # since `_snapshots` were created
        self._scene_needing_takes: str | None = None
        self._have_takes_changed = False
        self._tasks, self._change_event = asyncio.TaskGroup(), asyncio.Event()
        self._build_task: asyncio.Task[None] | None = None
        self._spare_timer: asyncio.TimerHandle | None = None
        self._spare_worker: Worker | None = None

    async def watch_files(self) -> None:
        """Build the preview, and rebuild it after each change, until cancelled."""
        on_event = partial(asyncio.get_running_loop().call_soon_threadsafe, self._change_event.set)
        self._watcher = FileWatcher(self._project, on_event)
        self._ensure_spare_worker()
        self._watcher.start()
        try:
            async with self._tasks:
                self._restart_build()
                while await self._change_event.wait():
                    await asyncio.sleep(DEBOUNCE_SECONDS)
                    self._change_event.clear()
                    self._handle_changes(self._watcher.scan_for_changes())
        finally:
            self._watcher.stop()
            self._discard_spare_worker()

    def select_scene(self, scene: str) -> None:
        """Switch the preview to `scene`, and start rendering it."""
        self._focus, self.state.scene = Focus(scene), scene
        self._restart_build()

    def _handle_changes(self, changed_files: set[Path]) -> None:
        project = self._project
        generated = project.takes_directory, project.alignments_directory, BUNDLED.takes_directory
        edited_files = {path for path in changed_files if path.parent not in generated}
        self._have_takes_changed |= edited_files != changed_files
        if any(path.is_relative_to(PACKAGE_DIRECTORY) for path in edited_files):
            self._discard_spare_worker()  # it has imported the old code
        if edited_files:
            self._changed_files |= edited_files
            self._restart_build()
        else:
            self._start_deferred_work()

    def _start_deferred_work(self) -> None:
        """If no job is running, rebuild the preview if takes changed, or else create missing takes.

        Unlike an edit, neither of these interrupts a job.
        """
        if not (self.state.build_status or self.state.voice_status):
            if self._have_takes_changed:
                self._restart_build()
            elif scene := self._scene_needing_takes:
                self._scene_needing_takes, self.state.voice_status = None, "Preparing the voice…"
                self._tasks.create_task(self._run_voice_job(scene))
        self.state.publish_update()

    def _restart_build(self) -> None:
        if self._build_task:
            self._build_task.cancel()
        self._scene_needing_takes, self._have_takes_changed = None, False
        self._build_task = self._tasks.create_task(self._run_build())
        self.state.build_status = "Working…"
        self.state.publish_update()

    async def _run_build(self) -> None:
        worker, self._spare_worker = self._ensure_spare_worker(), None
        self._set_spare_timer(SLOW_BUILD_SECONDS, self._ensure_spare_worker)
        request = BuildRequest(
            self._project,
            self._temporary_directory,
            self._voiced,
            self._focus,
            frozenset(self._changed_files),
            self._snapshots,
            failed_scenes=list(self.state.render_errors | self.state.load_errors),
        )
        job = create_job(BUILDER_MODULE, "build_preview", request)
        if errors := await _run_job(worker, job, self._handle_message):
            self.state.load_errors |= {WHOLE_LESSON: errors}
        self._set_spare_timer(POST_BUILD_DELAY_SECONDS, self._start_preload)
        self.state.build_status = ""
        self._start_deferred_work()

    def _handle_message(self, message: LessonLoaded | SceneResult | StatusUpdate) -> None:
        match message:
            case LessonLoaded():
                self._handle_lesson_loaded(message)
            case SceneResult():
                self._handle_scene_result(message)
            case StatusUpdate(text):
                self.state.build_status = text
        self.state.publish_update()

    def _handle_lesson_loaded(self, message: LessonLoaded) -> None:
        state = self.state
        self._focus, self._snapshots, self._changed_files = message.focus, message.snapshots, set()
        state.scene, state.scenes = message.focus.scene, message.scenes
        state.load_errors = message.errors
        for errors in (state.render_errors, state.voice_errors):
            for removed_scene in errors.keys() - message.scenes:
                del errors[removed_scene]

    def _handle_scene_result(self, result: SceneResult) -> None:
        state, scene = self.state, result.scene
        _replace_errors(state.render_errors, scene, result.errors)
        if result.preview:
            self._focus = Focus(scene)
            state.scene, state.preview_scene, state.preview = scene, scene, result.preview
        if not result.needs_takes:
            _replace_errors(state.voice_errors, scene, [])
        elif scene == state.scene:
            self._scene_needing_takes = scene

    async def _run_voice_job(self, scene: str) -> None:
        """Synthesize or extract the takes of `scene` in a worker process, then rebuild if needed.

        Editing a file does not cancel this, so a voice download can finish.
        """

        def show_status(update: StatusUpdate) -> None:
            self.state.voice_status = f"The audio will follow. {update.text}"
            self.state.publish_update()

        await asyncio.sleep(POST_BUILD_DELAY_SECONDS)
        job = create_job(VOICE_JOB_MODULE, "prepare_scene_takes", self._project, scene)
        _replace_errors(self.state.voice_errors, scene, await _run_job(Worker(), job, show_status))
        self.state.voice_status = ""
        self._handle_changes(self._watcher.scan_for_changes())

    def _ensure_spare_worker(self) -> Worker:
        self._spare_worker = self._spare_worker or Worker([WARM_START_MODULE, BUILDER_MODULE])
        return self._spare_worker

    def _start_preload(self) -> None:
        """Load the lesson in the idle worker process that will run the next build, to speed it up.

        Call it only after a complete build. The facts are cached then, so the next build will not
        have to wait for this job to compute them.
        """
        arguments = self._project, self._voiced, self.state.scene
        job = create_job(BUILDER_MODULE, "preload_lesson", *arguments)
        self._ensure_spare_worker().start_job(job)

    def _set_spare_timer(self, delay_seconds: float, callback: Callable[[], object]) -> None:
        if self._spare_timer:
            self._spare_timer.cancel()
        self._spare_timer = asyncio.get_running_loop().call_later(delay_seconds, callback)

    def _discard_spare_worker(self) -> None:
        if self._spare_timer:
            self._spare_timer.cancel()
        if self._spare_worker:
            self._spare_worker.kill_process_tree()
        self._spare_worker = None


async def _run_job(worker: Worker, job: Job, on_message: Callable[[Any], None]) -> list[str]:
    """Run `job`, pass its messages to `on_message`, and return its errors as lines of text.

    `worker` is killed when the job ends, or when this coroutine is cancelled.
    """
    try:
        await asyncio.to_thread(worker.start_job, job)
        while True:
            # A thread cannot be cancelled, so a blocking read would keep the command from exiting.
            if not await asyncio.to_thread(worker.pipe.poll, POLL_SECONDS):
                continue
            match worker.pipe.recv():
                case JobFailed(error):
                    return str(error).splitlines()
                case JobFinished(PreloadFinished()):
                    pass  # the result of a spare worker's earlier job
                case JobFinished():
                    return []
                case message:
                    on_message(message)
    except EOFError, ConnectionError:
        return ["The preview's worker process exited: see the terminal. Save again to retry."]
    finally:
        worker.kill_process_tree()


def _replace_errors(errors_by_scene: ErrorsByScene, scene: str, errors: list[str]) -> None:
    errors_by_scene.pop(scene, None)
    if errors:
        errors_by_scene[scene] = errors
