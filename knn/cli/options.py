"""Options and argument types that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from knn.core.project import Project, get_scene_name
from knn.render.options import QUALITIES, RenderOptions


def create_integer_parser(minimum: int, maximum: int | None = None) -> Callable[[str], int]:
    """Return an argparse type for an integer from `minimum` to `maximum`, inclusive."""

    def parse_integer(text: str) -> int:
        if (
            not text.isdecimal()
            or int(text) < minimum
            or (maximum is not None and int(text) > maximum)
        ):
            bounds = f"above {minimum - 1}" if maximum is None else f"from {minimum} to {maximum:,}"
            raise ArgumentTypeError(f"'{text}' is not an integer {bounds}")
        return int(text)

    return parse_integer


parse_positive_integer = create_integer_parser(1)


def parse_scene_name(text: str) -> str:
    return get_scene_name(Path(text))  # also accepts a path, such as scenes/vote.py


def parse_cue_name(text: str) -> str:
    return text.strip("[] ").lower()  # also accepts the script's form, [cue]


def parse_path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def add_quality_option(parser: ArgumentParser, default: str = "hd") -> None:
    parser.add_argument("--quality", type=str.lower, choices=QUALITIES, default=default)


def add_theme_option(parser: ArgumentParser) -> None:
    parser.add_argument("--theme", type=str.lower, metavar="NAME", help="instead of the lesson's")


def add_render_options(
    parser: ArgumentParser, default_directory: str = "out/", quality: str = "hd"
) -> None:
    """Add --quality, --out, --clean, --no-voice and --workers to `parser`.

    `quality` is the default preset. `default_directory` appears only in the help for --out.
    """
    add_quality_option(parser, quality)
    parser.add_argument(
        "--out", type=parse_path, metavar="DIR", help=f"instead of {default_directory}"
    )
    parser.add_argument("--clean", action="store_true", help="ignore the cache")
    no_voice_help = "render a silent draft, timed by reading speed"
    parser.add_argument("--no-voice", dest="voiced", action="store_false", help=no_voice_help)
    parser.add_argument(
        "--workers", type=parse_positive_integer, default=RenderOptions.worker_count, metavar="N"
    )


def build_render_options(
    project: Project, arguments: Namespace, scenes: Iterable[str], theme: str | None = None
) -> RenderOptions:
    output_directory, quality = (
        arguments.out or project.output_directory,
        QUALITIES[arguments.quality],
    )
    return RenderOptions(
        output_directory, tuple(scenes), quality, arguments.voiced, arguments.workers, theme=theme
    )


def get_output_directory(options: RenderOptions, arguments: Namespace, name: str) -> Path:
    """Return the --out directory if given, or else out/`name`, where `name` is such as "slides".

    A draft render (low quality or no voice) gets draft/ under --out, or else out/draft/`name`.
    """
    directory = options.output_directory / "draft" if options.is_draft else options.output_directory
    return directory if arguments.out else directory / name


def join_file_stem(*parts: str | None) -> str:
    """Join the non-empty `parts` with hyphens."""
    return "-".join(filter(None, parts))
