"""The steps that the rendering commands share, with their progress bar and summary."""

import sys

from tqdm import tqdm

from knn.cli.console import print_status
from knn.export.videos import VideoExport, export_videos, validate_pages
from knn.lesson.lesson import Lesson
from knn.lesson.narration import Narration, prepare_takes
from knn.render.options import RenderOptions
from knn.render.pipeline import RenderResult, format_summary, render_scenes

TERMINAL_REFRESH_SECONDS, PIPE_REFRESH_SECONDS = 0.2, 5


def render_videos(lesson: Lesson, options: RenderOptions) -> VideoExport:
    """Prepare the takes, render the scenes, write the videos and pages, and print a summary.

    The pages are skipped if `options.scenes` is set. The caller must hold the cache's lock.
    """
    if not options.scenes:
        validate_pages(lesson)
    narration = prepare_narration(lesson, options)
    result = render_with_progress(narration, options)
    export = export_videos(result)
    print_summary(narration, result, f"assembled {', '.join(export.assembled_names) or 'no video'}")
    return export


def prepare_narration(lesson: Lesson, options: RenderOptions) -> Narration:
    """Print the lesson's notes on its data, and return its takes, synthesizing missing ones.

    Unless `options.voiced`, the takes are silent.
    """
    for note in lesson.notes:
        print_status(note)
    return prepare_takes(lesson, voiced=options.voiced)


def render_with_progress(narration: Narration, options: RenderOptions) -> RenderResult:
    interval = TERMINAL_REFRESH_SECONDS if sys.stderr.isatty() else PIPE_REFRESH_SECONDS
    with tqdm(
        desc="Drawing", unit=" frames", leave=False, delay=interval, mininterval=interval
    ) as bar:

        def update_bar(completed_frames: int, total_frames: int) -> None:
            bar.total = total_frames
            bar.update(completed_frames - bar.n)

        return render_scenes(narration, options, update_bar)


def print_summary(narration: Narration, result: RenderResult, *clauses: str) -> None:
    """Print to stderr how many takes were synthesized, and which scenes were rendered and why.

    `clauses`, such as "made 12 slides", are appended to the sentence.
    """
    count = narration.synthesized_count
    takes = f"synthesized {count} {'take' if count == 1 else 'takes'}" if count else ""
    print_status(format_summary(takes, result.describe_work(), *clauses))
