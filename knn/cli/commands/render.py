"""The `render` command: renders the videos and the pages, unless they are up to date."""

from argparse import ArgumentParser, Namespace

from knn.cli.console import print_paths, print_status
from knn.cli.options import add_render_options, build_render_options, parse_scene_name
from knn.core.project import Project
from knn.render.build_stamp import find_up_to_date_outputs


def add_arguments(parser: ArgumentParser, quality: str = "hd") -> None:
    parser.add_argument("scenes", nargs="*", type=parse_scene_name, metavar="SCENE")
    add_render_options(parser, quality=quality)


def run(project: Project, arguments: Namespace) -> None:
    options = build_render_options(project, arguments, arguments.scenes)
    if paths := find_up_to_date_outputs(project, options):
        print_status("Nothing has changed, so nothing was rebuilt.")
    else:
        # These imports are late, so that a no-op is fast and the workers start in parallel.
        from knn.render.pool import prestart_workers

        prestart_workers(options.worker_count)
        from knn.cli.rendering import render_videos
        from knn.lesson.loading import load_lesson

        with project.cache.lock():
            paths = render_videos(load_lesson(project, options.scenes), options).paths
    print_paths(paths)
