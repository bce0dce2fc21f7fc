"""The `still` command: exports one frame as a PNG file."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from PIL.Image import Image

from knn.audio.video_metadata import format_timestamp
from knn.cli.console import print_paths
from knn.cli.options import (
    add_render_options,
    add_theme_option,
    build_render_options,
    get_output_directory,
    join_file_stem,
    parse_cue_name,
    parse_scene_name,
)
from knn.cli.rendering import prepare_narration, print_summary, render_with_progress
from knn.cli.selection import load_cut, resolve_cue_name
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.outputs import open_transaction
from knn.core.project import Project
from knn.export.images.still_selection import select_best_cues
from knn.lesson.loading import load_lesson
from knn.render.pipeline import RenderResult
from knn.render.rendered_scene import encode_png, load_still
from knn.render.video.assembly import Cut
from knn.render.video.excerpts import Excerpt

USAGE_HINT = "Write 'still SCENE CUE', 'still SCENE --at 4.5' or 'still --cut NAME --at 1:23'."


def parse_seconds(text: str) -> float:
    if not (time := re.fullmatch(r"(?:(\d{1,4}):(?=[0-5]\d\b))?(\d{1,5}(?:\.\d+)?)", text.strip())):
        raise ArgumentTypeError(f"'{text}' is not a time such as 1:23 or 83.5")
    return 60 * int(time[1] or 0) + float(time[2])


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scene", nargs="?", type=parse_scene_name, metavar="SCENE")
    cue_help = "the frame after its animation; by default, the one that shows the most"
    parser.add_argument("cue", nargs="?", type=parse_cue_name, metavar="CUE", help=cue_help)
    parser.add_argument(
        "--at", type=parse_seconds, metavar="TIME", help="into the scene, or the cut"
    )
    parser.add_argument("--cut", type=str.lower, metavar="NAME", help="instead of the first cut")
    add_theme_option(parser)
    add_render_options(parser, "out/stills/")


def run(project: Project, arguments: Namespace) -> None:
    _validate_arguments(arguments)
    scene, seconds = arguments.scene, arguments.at
    with project.cache.lock():
        lesson, name = (
            (load_lesson(project, [scene]), scene) if scene else load_cut(project, arguments.cut)
        )
        scenes = lesson.scenes if scene else lesson.settings.cuts[name]
        options = build_render_options(project, arguments, scenes, arguments.theme)
        cue = resolve_cue_name(lesson, scene, arguments.cue)
        narration = prepare_narration(lesson, options)
        if seconds is None:  # rasterized directly, so it has no video compression
            result = render_with_progress(narration, options.with_stills_only(options.theme))
            position = cue or select_best_cues(result, scene)[0]
            image = load_still(result.cache, result.scenes[scene].cue_still_keys[position])
        else:
            result = render_with_progress(narration, options)
            position, image = f"{seconds:g}s", _decode_frame(result, seconds)
    directory = get_output_directory(options, arguments, "stills")
    stem = join_file_stem(name, position, arguments.theme)
    with open_transaction(directory, project.working_directory) as transaction:
        transaction.write_file(f"{stem}.png", encode_png(image, optimise_size=True))
    print_summary(narration, result)
    print_paths(transaction.paths)


def _validate_arguments(arguments: Namespace) -> None:
    """Raise `LessonError` unless the `still` command's arguments select exactly one frame."""
    code = "conflicting-arguments"
    if arguments.cue and arguments.at is not None:
        message = f"Conflicting arguments: cue '{arguments.cue}' and --at {arguments.at:g}."
    elif arguments.scene and arguments.cut:
        message = f"Conflicting arguments: scene '{arguments.scene}' and --cut {arguments.cut}."
    elif not arguments.scene and arguments.at is None:
        code, message = "missing-argument", "Either a scene or --at is required."
    else:
        return
    raise LessonError(Diagnostic(code, message, USAGE_HINT))


def _decode_frame(result: RenderResult, seconds: float) -> Image:
    cut = Cut(result, "", result.options.scenes)
    if seconds >= cut.metadata.seconds:
        duration = format_timestamp(cut.metadata.seconds)
        message = f"--at {seconds:g} is past the end of the video, which lasts {duration}."
        raise LessonError(Diagnostic("time-out-of-range", message, "Pass an earlier time."))
    frame = int(round(seconds * result.options.quality.fps, 6))
    return Excerpt.from_cut(cut, frame, frame, set()).decode_last_frame()
