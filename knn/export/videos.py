"""Writes the videos of a render, with their captions, transcripts, posters and pages."""

import re
from dataclasses import dataclass
from pathlib import Path

import av

from knn.audio.video_metadata import VideoMetadata
from knn.core.outputs import OutputTransaction, open_transaction
from knn.core.project import Project
from knn.export.lms.embed import VIDEO_FILE_SUFFIXES
from knn.export.quiz import build_quiz
from knn.export.web.pages import CARD_FILE, CARD_SCENE, write_pages
from knn.export.web.question import load_question
from knn.lesson.custom_placeholders import list_placeholder_files
from knn.lesson.lesson import Lesson
from knn.render.build_stamp import save_build_stamp
from knn.render.options import DRAFT, RenderOptions
from knn.render.pipeline import RenderResult
from knn.render.plan import are_sources_unchanged
from knn.render.video.assembly import NO_VOICE_COMMENT, Cut


@dataclass(frozen=True)
class VideoExport:
    """The videos and other files that `export_videos` wrote, or found up to date."""

    lesson: Lesson
    directory: Path
    videos: dict[str, VideoMetadata]  # by cut name, or by scene name
    paths: list[Path]  # of all the output files
    assembled_names: list[str]  # the keys of the `videos` that were not already up to date


def validate_pages(lesson: Lesson) -> None:
    """Raise `LessonError` if the course page's question.toml or quiz.toml is invalid."""
    load_question(lesson)
    build_quiz(lesson)


def export_videos(result: RenderResult) -> VideoExport:
    """Write a video for each of `result.options.scenes` or, if empty, all cuts and web pages."""
    lesson, options = result.lesson, result.options
    project, directory = lesson.project, _select_output_directory(lesson.project, options)
    if options.scenes:
        cuts = {scene: Cut(result, f"scenes/{scene}", [scene]) for scene in lesson.scenes}
    else:
        cuts = {
            name: Cut(result, f"knn-{name}", scenes)
            for name, scenes in lesson.settings.cuts.items()
        }
    videos = {name: cut.metadata for name, cut in cuts.items()}
    with open_transaction(directory, project.working_directory) as transaction:
        assembled_names = [name for name, cut in cuts.items() if cut.stage_outputs(transaction)]
        if not options.scenes:
            if card := result.scenes.get(CARD_SCENE):
                transaction.write_file(CARD_FILE, result.cache.require(card.last_still_key))
            write_pages(transaction, lesson, videos, CARD_FILE if card else None)
            _mark_previous_cuts_obsolete(transaction)
    # Custom code can read any file, so a build stamp could not prove its outputs up to date.
    has_custom_code = result.has_custom_scenes or bool(list_placeholder_files(project))
    if not has_custom_code and are_sources_unchanged(lesson):
        save_build_stamp(project, options, lesson.source_fingerprint, transaction.paths)
    return VideoExport(lesson, directory, videos, transaction.paths, assembled_names)


def _mark_previous_cuts_obsolete(transaction: OutputTransaction) -> None:
    """Schedule old cut videos, their companion files and the reference card image for deletion.

    Files that are part of `transaction` are kept.
    """
    for name in transaction.list_previous_outputs():
        if match := re.fullmatch(r"(knn-[\w-]+)\.mp4", name):
            for suffix in VIDEO_FILE_SUFFIXES:
                transaction.mark_obsolete(match[1] + suffix)
    transaction.mark_obsolete(CARD_FILE)


def _select_output_directory(project: Project, options: RenderOptions) -> Path:
    """Return the output directory, or draft/ below it if a draft could replace final videos."""
    directory, default_directory = options.output_directory, project.output_directory.resolve()
    if options.is_draft:
        while directory.resolve() == default_directory or _has_final_video(directory):
            directory /= "draft"
    return directory


def _has_final_video(directory: Path) -> bool:
    paths = [*directory.glob("knn-*.mp4"), *directory.glob("scenes/*.mp4")]
    return not all(map(_is_draft_video, paths))


def _is_draft_video(path: Path) -> bool:
    """Return whether the video has draft resolution or no voice. An unreadable file is no draft."""
    try:
        with av.open(f"file:{path}") as container:
            heights = [stream.codec_context.height for stream in container.streams.video]
            return DRAFT.height in heights or container.metadata.get("comment") == NO_VOICE_COMMENT
    except av.FFmpegError:
        return False
