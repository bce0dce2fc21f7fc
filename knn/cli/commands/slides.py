"""The `slides` command: exports a PowerPoint deck, a web deck and a PDF handout."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from knn.cli.console import print_paths
from knn.cli.options import add_render_options, build_render_options, get_output_directory
from knn.cli.rendering import prepare_narration, print_summary, render_with_progress
from knn.cli.selection import load_cut
from knn.core.diagnostics import LessonError, convert_os_error
from knn.core.outputs import open_transaction
from knn.core.project import Project
from knn.export.slides.deck import Deck, validate_cue_count
from knn.export.slides.handout import find_light_theme, render_handout, validate_handout_stills
from knn.export.slides.powerpoint import write_powerpoint
from knn.export.slides.web_deck import render_web_deck
from knn.lesson.narration import Narration
from knn.render.options import RenderOptions
from knn.render.pipeline import RenderResult
from knn.render.video.assembly import Cut


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cut", type=str.lower, metavar="NAME", help="instead of the first cut")
    add_render_options(parser, "out/slides/")


def run(project: Project, arguments: Namespace) -> None:
    with project.cache.lock():
        lesson, name = load_cut(project, arguments.cut)
        scenes = lesson.settings.cuts[name]
        validate_cue_count(lesson, scenes)  # before any slow step
        options, stem = build_render_options(project, arguments, scenes), f"knn-{name}"
        narration = prepare_narration(lesson, options)
        result = render_with_progress(narration, options)
        directory = get_output_directory(options, arguments, "slides")
        with open_transaction(directory, project.working_directory) as transaction:
            deck = Deck.from_cut(Cut(result, stem, scenes))
            transaction.write_file(f"{stem}.html", render_web_deck(deck))
            write_powerpoint(deck, transaction.stage_file(f"{stem}.pptx"))
        print_paths(transaction.paths)
        stills = write_handout(
            narration, options, handout_path := directory / f"{stem}-handout.pdf"
        )
    print_summary(narration, result, stills.describe_work(), f"made {len(deck.slides)} slides")
    print_paths([handout_path])


def write_handout(narration: Narration, options: RenderOptions, path: Path) -> RenderResult:
    """Write the PDF handout to `path`, and return the render of its stills, in a light theme.

    It has its own output transaction, so a failure here leaves the slide decks in place.
    """
    lesson = narration.lesson
    theme_name = find_light_theme(lesson.settings)
    try:
        validate_handout_stills(lesson)
        stills = render_with_progress(narration, options.with_stills_only(theme_name))
        with open_transaction(path.parent, lesson.project.working_directory) as transaction:
            transaction.write_file(path.name, render_handout(lesson, stills, options.scenes))
        return stills
    except (LessonError, OSError) as error:
        diagnostics = (
            error.diagnostics if isinstance(error, LessonError) else [convert_os_error(error)]
        )
        context = f"This affects only the handout, which is rendered in the theme '{theme_name}'."
        raise LessonError(
            *(
                replace(diagnostic, hint=f"{diagnostic.hint} {context}".strip())
                for diagnostic in diagnostics
            )
        ) from None
