"""The `loop` command: exports part of a scene as a silent MP4 and a GIF."""

from argparse import ArgumentParser, Namespace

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
from knn.cli.selection import resolve_cue_name
from knn.core.outputs import open_transaction
from knn.core.project import Project
from knn.export.images.loop import build_loop, write_gif
from knn.lesson.loading import load_lesson


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scene", type=parse_scene_name, metavar="SCENE")
    parser.add_argument(
        "--from", dest="first", type=parse_cue_name, metavar="CUE", help="its first animation"
    )
    parser.add_argument(
        "--to", dest="last", type=parse_cue_name, metavar="CUE", help="its last animation"
    )
    add_theme_option(parser)
    add_render_options(parser, "out/loops/")


def run(project: Project, arguments: Namespace) -> None:
    scene = arguments.scene
    options = build_render_options(project, arguments, [scene], arguments.theme)
    with project.cache.lock():
        lesson = load_lesson(project, [scene])
        first = resolve_cue_name(lesson, scene, arguments.first)
        last = resolve_cue_name(lesson, scene, arguments.last)
        narration = prepare_narration(lesson, options)
        result = render_with_progress(narration, options)
        excerpt = build_loop(result, scene, first, last)
        stem = join_file_stem(
            scene, first and f"from-{first}", last and f"to-{last}", arguments.theme
        )
        directory = get_output_directory(options, arguments, "loops")
        with open_transaction(directory, project.working_directory) as transaction:
            excerpt.write_mp4(transaction.stage_file(f"{stem}.mp4"))
            write_gif(excerpt, transaction.stage_file(f"{stem}.gif"), options.worker_count)
    print_summary(narration, result, f"made a loop of {excerpt.seconds:.0f} s")
    print_paths(transaction.paths)
