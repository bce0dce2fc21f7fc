"""Reads and writes alignment files (assets/heard/): the accepted readings of each recording.

The recogniser can confuse "fifteen" with "fifty", but a stored alignment shows which text the
audio was accepted as. Alignment files therefore belong to the lesson, and not to the cache.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from knn.audio.alignment.readings import Reading
from knn.audio.alignment.words import get_content_words
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import write_atomic

OVERLAP_TOLERANCE_SECONDS = 0.15  # by which two alignments may disagree on a sentence boundary


@dataclass(frozen=True)
class AlignmentFile:
    format: Literal[1]
    recording: str  # its file name when it was aligned; informational only
    readings: list[Reading]


def read_alignment_file(path: Path) -> list[Reading]:
    """Return the timed sentences saved in the JSON file `path`, or [] if it does not exist.

    Raise `LessonError` if it is invalid.
    """
    if not path.exists():
        return []
    with suppress(ValidationError):
        readings = _get_adapter().validate_json(path.read_bytes()).readings
        if all(0 < len(reading.spans) == len(reading.spoken.split()) for reading in readings):
            return readings
    message = "This alignment file is corrupt, or was written by a newer release."
    hint = "Delete it, and its recording will be aligned again."
    raise LessonError(Diagnostic("invalid-alignment-file", message, hint, path))


def write_alignment_file(path: Path, recording_path: Path, readings: list[Reading]) -> None:
    content = AlignmentFile(1, recording_path.name, readings)
    write_atomic(path, _get_adapter().dump_json(content, exclude_none=True) + b"\n")


def is_overlapping(first: Reading, second: Reading) -> bool:
    return min(first.end, second.end) - max(first.start, second.start) > OVERLAP_TOLERANCE_SECONDS


def find_conflicting_reading(
    reading: Reading, current_readings: Sequence[Reading], stored_readings: Sequence[Reading]
) -> Reading | None:
    """Return an earlier accepted sentence that has different words for `reading`'s audio, or None.

    `stored_readings` are the earlier sentences, and `current_readings` all those just recognised,
    including `reading`. Content words are compared by time, so sentences can be split or joined.
    """
    overlapping = [stored for stored in stored_readings if is_overlapping(stored, reading)]
    if not overlapping:
        return None
    for stored in overlapping:
        if _list_words_within(current_readings, [stored]) != get_content_words(stored.spoken):
            return stored
    is_covered = _list_words_within([reading], overlapping) == get_content_words(reading.spoken)
    return None if is_covered else overlapping[0]


def _list_words_within(readings: Sequence[Reading], bounds: Sequence[Reading]) -> list[str]:
    """Return the content words of `readings` that are said during any of the sentences `bounds`."""
    return [
        content_word
        for reading in readings
        for word, span in zip(reading.spoken.split(), reading.spans, strict=True)
        if any(bound.start <= sum(span) / 2 <= bound.end for bound in bounds)
        for content_word in get_content_words(word)
    ]


@cache
def _get_adapter() -> TypeAdapter[AlignmentFile]:
    return TypeAdapter(AlignmentFile)
