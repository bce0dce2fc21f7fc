"""Builds the preview after a save. Each build has a new process, so it sees edits to any code."""

from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from knn.core.diagnostics import LessonError
from knn.core.fingerprints import compute_source_fingerprint
from knn.core.log import logger
from knn.core.project import Project
from knn.core.workers import SendMessage
from knn.lesson.narration import prepare_preview_takes
from knn.render.options import DRAFT, RenderOptions
from knn.render.pipeline import format_summary, render_scenes
from knn.server.preview.changes import create_snapshots, select_focus
from knn.server.preview.loading import has_blocking_errors, load_lesson_with_errors
from knn.server.preview.messages import (
    BuildRequest,
    Focus,
    LessonLoaded,
    PreloadFinished,
    SceneResult,
    StatusUpdate,
)
from knn.server.preview.playback import create_preview, find_label_time
from knn.server.preview.warm_start import WORKER_COUNT


def preload_lesson(
    project: Project, voiced: bool, scene: str | None, _: SendMessage
) -> PreloadFinished:
    """Load the lesson and the takes of `scene` in advance, to speed up this process's build."""
    import_module("filelock")
    with suppress(LessonError, OSError):
        lesson, _errors = load_lesson_with_errors(project)
        if scene in lesson.scenes:
            prepare_preview_takes(lesson, scene, voiced=voiced)
    return PreloadFinished()


def build_preview(request: BuildRequest, send_message: SendMessage) -> None:
    """Load the lesson and render a draft of the edited scene, reporting through `send_message`.

    Send a `LessonLoaded`, and then a `SceneResult` for each rendered scene. If a shared label was
    edited and that scene does not show it, other scenes are rendered until one does. The scenes
    that had errors before are rendered last.
    """
    project = request.project
    source_fingerprint = compute_source_fingerprint(project)
    lesson, errors = load_lesson_with_errors(project)
    lesson = replace(lesson, source_fingerprint=source_fingerprint)
    scripts, snapshots = lesson.script.scene_scripts, create_snapshots(lesson)
    scenes = list(dict.fromkeys([*lesson.scenes, *scripts]))  # including those that are in no cut
    focus = select_focus(request, scenes or project.list_scene_names(), snapshots)
    assert focus.scene
    playable_scenes = [
        scene for scene in scenes if scene in scripts and not scripts[scene].excluding_predicate
    ]
    required_scenes = {focus.scene, *set(request.failed_scenes).intersection(playable_scenes)}
    if unvalidated_scenes := required_scenes - {*lesson.scenes}:
        errors |= load_lesson_with_errors(project, *sorted(unvalidated_scenes))[1]
    send_message(LessonLoaded(focus, scenes, snapshots, errors))
    if has_blocking_errors(focus.scene, errors):
        return

    def render_draft(scene: str, scene_focus: Focus) -> bool:
        """Render `scene`, send the result, and return whether it shows `scene_focus.label`.

        The result includes the video only if it does, or if `scene` is `scene_focus.scene`.
        """
        voiced, label = request.voiced, scene_focus.label
        narration, needs_takes = prepare_preview_takes(lesson, scene, voiced=voiced)
        options = RenderOptions(request.temporary_directory, (scene,), DRAFT, voiced, WORKER_COUNT)
        try:
            result = render_scenes(narration, options)
        except LessonError as error:
            # The takes are still requested, since the estimated timing may have caused the error.
            send_message(SceneResult(scene, list(map(str, error.diagnostics)), None, needs_takes))
            return False
        has_label = label is not None and find_label_time(result, scene, label) is not None
        is_shown = scene == scene_focus.scene or has_label
        preview = create_preview(result, scene, scene_focus) if is_shown else None
        send_message(SceneResult(scene, [], preview, needs_takes))
        logger.info(format_summary(result.describe_work()))
        return has_label

    other_scenes = [scene for scene in playable_scenes if scene not in (focus.scene, *errors)]
    with project.cache.lock():
        if not render_draft(focus.scene, focus) and focus.label in lesson.script.shared_labels:
            for scene in other_scenes:
                send_message(StatusUpdate(f"Searching for the label in {scene}…"))
                if render_draft(scene, Focus(None, focus.label)):
                    break
        for scene in request.failed_scenes:
            if scene in other_scenes:
                send_message(StatusUpdate(f"Retrying {scene}…"))
                render_draft(scene, Focus(None))
