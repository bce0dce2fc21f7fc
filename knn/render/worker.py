"""The jobs that run a scene's code under Manim. Only worker processes import this module."""

import gc
import os
import random
import tempfile
import traceback
from collections.abc import Iterator
from configparser import ConfigParser
from contextlib import contextmanager
from importlib.resources import files
from itertools import chain
from pathlib import Path

import numpy as np
from manim import Camera, config

from knn.audio.timeline import Timeline
from knn.core.diagnostics import DISK_FULL_ERRNOS, Diagnostic, LessonError
from knn.core.files import create_temporary_directory
from knn.core.project import Project
from knn.core.workers import SendMessage
from knn.lesson.lesson import Lesson
from knn.lesson.scene_imports import find_scene_location, run_scene_file
from knn.render.dependencies import DependencyTracker
from knn.render.frame_capture import FrameCapture
from knn.render.frame_collector import FrameCollector
from knn.render.messages import FramesCompleted, SegmentQueued
from knn.render.options import DRAFT, Quality, RenderOptions
from knn.render.rendered_scene import RenderedScene
from knn.render.segmenter import Segmenter
from knn.render.video.segment_jobs import SegmentQueue
from knn.visual.manim_colours import apply_theme
from knn.visual.scene import LessonScene

MAX_SOUND_OVERRUN_SECONDS = 0.01  # of a sound effect, past the end of its scene


def render_scene(
    lesson: Lesson,
    name: str,
    timeline: Timeline,
    options: RenderOptions,
    shared_directory: Path,
    queues_segments: bool,
    send_message: SendMessage,
) -> RenderedScene:
    """Run the scene `name`, cache its segments and stills, and send `FramesCompleted` messages.

    All the workers of a render use the same `shared_directory`. With `queues_segments`, segment
    jobs are written there for other workers to run, and each is announced by a `SegmentQueued`.
    """
    project, tracker = lesson.project, DependencyTracker(lesson, name)
    file = project.find_scene_file(name)

    def report_progress(frame_count: int) -> None:
        send_message(FramesCompleted(frame_count))

    queue = SegmentQueue(shared_directory, lambda job_file: send_message(SegmentQueued(job_file)))
    arguments = options, project.cache, shared_directory, report_progress
    if options.stills_only:
        collector = FrameCollector(*arguments)
    else:
        collector = Segmenter(*arguments, queue if queues_segments else None)
    lesson = tracker.create_tracked_lesson()
    with _enter_lesson(project, options.quality):
        with _report_scene_errors(file):
            apply_theme(lesson.settings.colours)  # for mobjects created at import
            scene_class = load_scene_class(project, name)
            camera_class = _find_camera_class(scene_class, lesson, timeline)
            capture = FrameCapture(collector.add_frames, camera_class)
            scene = scene_class(lesson=lesson, timeline=timeline, renderer=capture)
            collector.cue_end_frames = scene.cue_end_frames
            scene.render()
        first_still_key, last_still_key = collector.finish_scene()
    overrun = max((effect.end for effect in capture.sound_effects), default=0) - scene.time
    if overrun > MAX_SOUND_OVERRUN_SECONDS:
        message = f"A sound from add_sound ends {overrun:.2f} s after the scene '{name}' does."
        hint = "Shorten the sound, or end the scene's narration with a [pause]."
        raise LessonError(Diagnostic("sound-overruns-scene", message, hint, file))
    static_ranges = collector.find_static_ranges(timeline.cues)
    still_ranges = chain(*static_ranges.values()) if options.stills_only else ()
    return RenderedScene(
        quality=options.quality,
        segments=tuple(collector.segments),
        first_still_key=first_still_key,
        last_still_key=last_still_key,
        cue_end_frames=dict(scene.cue_end_frames),
        cue_still_ranges=collector.find_cue_still_ranges(timeline.cues),
        hold_ranges=tuple(collector.hold_ranges),
        static_ranges=static_ranges,
        still_keys={
            run.start: collector.store_still(collector.static_runs[run]) for run in still_ranges
        },
        poster_frame=scene.cue_end_frames.get(scene.poster or ""),
        dependencies=tracker.list_dependencies(),
        sound_effects=capture.sound_effects,
        text_frames=scene.text_frames,
    )


def import_scene(project: Project, name: str, _: SendMessage) -> None:
    """Raise `LessonError` unless the file of the scene `name` imports and defines one scene.

    The scene is not constructed or rendered.
    """
    with _enter_lesson(project, DRAFT), _report_scene_errors(project.find_scene_file(name)):
        load_scene_class(project, name)


def configure_manim(quality: Quality, media_directory: Path) -> None:
    """Reset Manim's configuration, and override the options that rendering depends on.

    Of Manim's configuration files, only the defaults and ./manim.cfg are read, and not the user's.
    """
    parser = ConfigParser()
    parser.read([str(files("manim") / "_config" / "default.cfg"), "manim.cfg"], "utf-8-sig")
    parser["CLI"]["renderer"] = "cairo"
    config.digest_parser(parser)
    config.pixel_width, config.pixel_height = quality.width, quality.height
    config.frame_rate = quality.fps
    config.frame_height, config.frame_width = 8.0, 8 * 16 / 9
    config.background_opacity = 1.0
    config.from_animation_number, config.upto_animation_number = 0, -1
    config.dry_run = config.disable_caching = True
    config.preview = config.show_in_file_browser = config.log_to_file = False
    config.progress_bar, config.verbosity = "none", "ERROR"
    config.media_dir = str(media_directory)
    config.seed = 0


def load_scene_class(project: Project, name: str) -> type[LessonScene]:
    """Run the file of the scene `name`, and return the `LessonScene` subclass that it defines.

    Raise `LessonError` unless it defines exactly one.
    """
    file = project.find_scene_file(name)
    module = run_scene_file(file, project.scene_search_path)
    scene_classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, LessonScene)
        and value.__module__ == module.__name__
    ]
    if len(scene_classes) != 1:
        message = f"This file defines {len(scene_classes)} subclasses of LessonScene."
        raise LessonError(Diagnostic("scene-class-count", message, "Define exactly one.", file))
    return scene_classes[0]


@contextmanager
def _enter_lesson(project: Project, quality: Quality) -> Iterator[None]:
    """Prepare to run a scene: change to the lesson's directory, configure Manim and seed the RNGs.

    Within the block, `tempfile` uses a private directory, which is deleted on exit.
    """
    # A scene's relative paths must not depend on the directory in which the command was run.
    os.chdir(project.source_directory)
    gc.collect()  # frees the previous scene's mobjects
    with create_temporary_directory() as directory:
        tempfile.tempdir = os.path.realpath(directory)
        configure_manim(quality, Path(tempfile.tempdir))
        # Manim seeds these only when the scene is constructed, after its file has been imported.
        random.seed(config.seed)
        np.random.seed(config.seed)
        try:
            yield
        finally:
            tempfile.tempdir = None


@contextmanager
def _report_scene_errors(file: Path) -> Iterator[None]:
    """Convert an exception in the scene's code to a `LessonError` with its file and line."""
    try:
        yield
    except LessonError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL_ERRNOS:
            raise
        raise LessonError(_convert_exception(error, file)) from None


def _find_camera_class(
    scene_class: type[LessonScene], lesson: Lesson, timeline: Timeline
) -> type[Camera]:
    """Return the camera class of `scene_class`, which Manim exposes only on an instance."""
    frame_size = config.frame_size
    config.frame_size = 16, 9  # so that the instance allocates almost no pixels
    camera_class = scene_class(lesson=lesson, timeline=timeline).camera_class
    config.frame_size = frame_size
    return camera_class


def _convert_exception(error: BaseException, file: Path) -> Diagnostic:
    """Return a diagnostic for `error`, located in the code of the scene in `file`."""
    message = f"The scene '{file.stem}' failed: {type(error).__name__}: {error}"
    stack = traceback.extract_tb(error.__traceback__)
    if os.environ.get("KNN_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, SyntaxError) and error.filename:
        stack.append(traceback.FrameSummary(error.filename, error.lineno, ""))
    return Diagnostic("scene-exception", message, "", *find_scene_location(stack, file))
