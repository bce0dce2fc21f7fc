"""The `embed` command: renders a video, and packages it for a course platform."""

from argparse import ArgumentParser, Namespace

from knn.cli.console import print_paths
from knn.cli.options import add_quality_option, parse_path, parse_scene_name
from knn.cli.rendering import render_videos
from knn.cli.selection import resolve_cut_name
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.project import Project
from knn.export.lms.base_url import parse_base_url
from knn.export.lms.embed import EmbedSource, export_embed
from knn.export.lms.platforms import PLATFORMS, find_platform
from knn.export.web.pages import CARD_FILE
from knn.export.web.question import load_question
from knn.lesson.loading import load_lesson
from knn.render.options import QUALITIES, RenderOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=str.lower, metavar="TARGET", help=", ".join(PLATFORMS))
    selection = parser.add_mutually_exclusive_group()
    selection.add_argument("--cut", type=str.lower, metavar="NAME", help="instead of the first cut")
    selection.add_argument("--scene", type=parse_scene_name, metavar="NAME", help="one scene alone")
    parser.add_argument(
        "--out", type=parse_path, metavar="DIR", help="instead of out/embed/TARGET/"
    )
    parser.add_argument(
        "--url", metavar="ADDRESS", help="of the directory that will hold the video"
    )
    add_quality_option(parser)


def run(project: Project, arguments: Namespace) -> None:
    # The arguments are validated first, since the render may take minutes.
    platform, scene = find_platform(arguments.target), arguments.scene
    if platform.is_scorm and arguments.url is not None:
        message = f"--url conflicts with '{arguments.target}': a SCORM package contains its files."
        raise LessonError(Diagnostic("conflicting-arguments", message, "Omit --url."))
    base_url = None if arguments.url is None else parse_base_url(arguments.url)

    scenes = () if scene is None else (scene,)
    options = RenderOptions(project.output_directory, scenes, QUALITIES[arguments.quality])
    with project.cache.lock():
        lesson = load_lesson(project, scenes)
        video_name = scene or resolve_cut_name(lesson, arguments.cut, "--scene")
        export = render_videos(lesson, options)
    video = export.videos[video_name]
    source = EmbedSource(
        export.lesson,
        export.directory,
        video,
        name=f"knn-scene-{scene}" if scenes else video.stem,
        card_file=CARD_FILE if export.directory / CARD_FILE in export.paths else None,
        question=None if scenes else load_question(export.lesson),
    )
    # A draft's directory is separate, so it replaces a finished embed only under --out.
    output_directory = arguments.out or export.directory / "embed" / arguments.target
    result = export_embed(source, arguments.target, output_directory, base_url)
    print_paths(result.paths)
    print(f"\n{result.instructions}", end="")
