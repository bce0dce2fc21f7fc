"""The `storyboard` command: exports a contact sheet with a frame for each cue."""

from argparse import ArgumentParser, Namespace

from knn.cli.commands import render
from knn.cli.console import print_paths
from knn.cli.options import build_render_options
from knn.cli.rendering import prepare_narration, print_summary, render_with_progress
from knn.core.outputs import open_transaction
from knn.core.project import Project
from knn.export.images.storyboard import render_contact_sheet
from knn.lesson.loading import load_lesson


def add_arguments(parser: ArgumentParser) -> None:
    render.add_arguments(parser, "draft")


def run(project: Project, arguments: Namespace) -> None:
    options = build_render_options(project, arguments, arguments.scenes)
    with project.cache.lock():
        narration = prepare_narration(load_lesson(project, options.scenes), options)
        result = render_with_progress(narration, options)
        with open_transaction(options.output_directory, project.working_directory) as transaction:
            sheet = render_contact_sheet(result)
            sheet.save(transaction.stage_file("storyboard.png"), compress_level=1)
    print_summary(narration, result)
    print_paths(transaction.paths)
