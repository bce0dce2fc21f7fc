"""Splits a cut into slides. Each slide's video runs from the previous slide's still to its own."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from itertools import compress, groupby
from pathlib import Path

from PIL import Image

from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import create_temporary_directory
from knn.export.slides.phrases import join_phrases, list_phrases, match_frame_ranges
from knn.export.slides.speaker_notes import SpeakerNotes, build_speaker_notes
from knn.lesson.lesson import Lesson
from knn.render.video.assembly import Cut
from knn.render.video.excerpts import Excerpt

# Each video repeats its last frame for this long, since a player may start late or drop frames.
TAIL_SECONDS = 0.25
THUMBNAIL_SIZE = 256, 144
MAX_CUE_COUNT = 500  # python-pptx takes quadratic time: it scans the deck for each added image


@dataclass(frozen=True)
class Slide:
    """One click of a presentation: an animation, and the still on which it ends."""

    title: str
    words: SpeakerNotes
    video: bytes  # a silent MP4
    duration_seconds: float
    still: bytes  # the last frame of `video`, as a JPEG
    is_blank: bool  # whether `still` has only one colour
    caption: str  # the part of `words` that is spoken over `still`


@dataclass(frozen=True)
class Chapter:
    """The slides of one scene."""

    title: str
    slides: tuple[Slide, ...]


@dataclass(frozen=True)
class Deck:
    """The slides of a cut, independent of the output format."""

    lesson: Lesson
    opening: Slide  # the first frame, shown until the first click
    chapters: tuple[Chapter, ...]
    ending: bytes  # the last slide's still, as a static MP4

    @classmethod
    def from_cut(cls, cut: Cut) -> Deck:
        lesson, options = cut.result.lesson, cut.result.options
        table = lesson.settings.table
        credit = SpeakerNotes(own=f"Data: {table.credit}" if table and table.credit else "")
        opening = _create_slide(lesson.script.title, credit, "", Excerpt.from_cut(cut, 0, 0, set()))
        with ThreadPoolExecutor(options.worker_count) as executor:
            chapters = tuple(_build_chapters(cut, executor))
        *_, last_scene_start_seconds = cut.scene_timings[-1]
        *_, last_still_range = cut.rendered_scenes[-1].cue_still_ranges.values()
        last_frame = round(last_scene_start_seconds * options.quality.fps) + last_still_range[-1]
        ending = _encode_mp4(Excerpt.from_cut(cut, last_frame, last_frame, set()))
        return cls(lesson, opening, chapters, ending)

    @property
    def slides(self) -> list[Slide]:
        return [self.opening, *(slide for chapter in self.chapters for slide in chapter.slides)]


def validate_cue_count(lesson: Lesson, scenes: Sequence[str]) -> None:
    """Raise `LessonError` if `scenes` have more than `MAX_CUE_COUNT` cues in total."""
    cue_count = sum(len(lesson.script.scene_scripts[scene].cues) for scene in scenes)
    if cue_count > MAX_CUE_COUNT:
        message = f"The cut has {cue_count:,} cues, but the limit for slides is {MAX_CUE_COUNT}."
        hint = "Split it into shorter cuts under [cuts]."
        raise LessonError(Diagnostic("too-many-cues", message, hint, lesson.project.settings_file))


def render_thumbnail(slide: Slide) -> bytes:
    """Return the still of `slide` as a JPEG of at most `THUMBNAIL_SIZE`."""
    image = Image.open(BytesIO(slide.still))
    image.thumbnail(THUMBNAIL_SIZE)
    return _encode_jpeg(image)


def _build_chapters(cut: Cut, executor: Executor) -> Iterator[Chapter]:
    """Yield the slides of each scene of `cut`, one for each cue that changes the frame.

    The slides are encoded on `executor`. A scene's exit animation plays at the start of the next
    scene's first slide.
    """
    fps, holds, first_frame = cut.result.options.quality.fps, list[range](), 0
    tail_length = round(TAIL_SECONDS * fps)
    for timing, rendered in zip(cut.scene_timings, cut.rendered_scenes, strict=True):
        scene_script, timeline, start_seconds = timing
        offset, still_ranges = round(start_seconds * fps), rendered.cue_still_ranges
        holds += [range(offset + hold.start, offset + hold.stop) for hold in rendered.hold_ranges]
        # A cue that changes nothing shares the previous slide, so that every click has an effect.
        cue_groups = [list(cues) for _, cues in groupby(still_ranges, still_ranges.get)]
        phrases = list_phrases(scene_script)
        phrase_ranges = match_frame_ranges(timeline, scene_script, rendered)
        futures: list[Future[Slide]] = []
        for number, cues in enumerate(cue_groups, start=1):
            still_range = still_ranges[cues[0]]
            cue_frame, last_frame = offset + timeline.cues.get(cues[0], 0), offset + still_range[-1]
            idle_frames = set(_find_idle_frames(holds, first_frame, cue_frame, last_frame))
            excerpt = Excerpt.from_cut(cut, first_frame, last_frame, idle_frames, tail_length)
            title = f"{scene_script.title}, {number} of {len(cue_groups)}"
            is_over_still = (frames == still_range for frames in phrase_ranges)
            caption = join_phrases(list(compress(phrases, is_over_still)))
            notes = build_speaker_notes(scene_script, cues)
            futures.append(executor.submit(_create_slide, title, notes, caption, excerpt))
            first_frame = last_frame
        yield Chapter(scene_script.title, tuple(future.result() for future in futures))


def _find_idle_frames(
    holds: list[range], first_frame: int, cue_frame: int, last_frame: int
) -> Iterator[int]:
    """Yield the indices of the motionless frames to drop before and after a slide's animation.

    `holds` are ranges of identical frames. The slide spans `first_frame` to `last_frame`, and its
    animation starts at `cue_frame`. Pauses within the animation are kept.
    """
    for hold in holds:
        if hold.stop > first_frame and (hold.start <= cue_frame or last_frame in hold):
            yield from hold[1:]


def _create_slide(title: str, notes: SpeakerNotes, caption: str, excerpt: Excerpt) -> Slide:
    image = excerpt.decode_last_frame()
    video, still = _encode_mp4(excerpt), _encode_jpeg(image)
    is_blank = image.getcolors(1) is not None
    return Slide(title, notes, video, excerpt.seconds, still, is_blank, caption)


def _encode_mp4(excerpt: Excerpt) -> bytes:
    with create_temporary_directory() as directory:
        excerpt.write_mp4(path := Path(directory, "slide.mp4"))
        return path.read_bytes()


def _encode_jpeg(image: Image.Image) -> bytes:
    image.save(buffer := BytesIO(), "JPEG", quality=88, subsampling="4:4:4")
    return buffer.getvalue()
