"""Defines the interface of a source of takes, and the silent source for `--no-voice`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from math import ceil
from typing import Protocol

from knn.audio.takes import PACKET_SAMPLES, SAMPLE_RATE, Take, create_silent_packet
from knn.script.document import SceneScript

Takes = dict[str, Take]  # by the sentence's spoken text

# At a pace of 1. They give about 155 words a minute at the default pace.
WORD_SECONDS, LETTER_SECONDS, DIGIT_SECONDS, COMMA_SECONDS = 0.092, 0.043, 0.2, 0.14
PADDING_SECONDS = 0.06

_get_silent_packet = cache(create_silent_packet)


class TakeSource(Protocol):
    """Supplies takes: `PiperSource`, `RecordingSource` or `SilentSource`."""

    def get_or_create_takes(self, scene_scripts: Sequence[SceneScript]) -> list[Takes]:
        """Return the takes of each scene. Raise `LessonError` with every error that prevents it."""

    def get_existing_takes(self, scene_script: SceneScript) -> Takes:
        """Return the takes that are available without synthesis or alignment."""


@dataclass(frozen=True)
class SilentSource:
    """Supplies silent takes, with word times estimated from the text."""

    pace: float

    def get_or_create_takes(self, scene_scripts: Sequence[SceneScript]) -> list[Takes]:
        return list(map(self.get_existing_takes, scene_scripts))

    def get_existing_takes(self, scene_script: SceneScript) -> Takes:
        return {
            sentence.spoken: create_silent_take(sentence.spoken, self.pace)
            for sentence in scene_script.sentences
        }


def create_silent_take(spoken: str, pace: float) -> Take:
    durations = (_estimate_word_seconds(word) / pace for word in spoken.split())
    boundaries = list(accumulate(durations, initial=PADDING_SECONDS))
    packet_count = ceil((boundaries[-1] + PADDING_SECONDS) * SAMPLE_RATE / PACKET_SAMPLES)
    return Take((_get_silent_packet(),) * packet_count, tuple(pairwise(boundaries)))


def _estimate_word_seconds(word: str) -> float:
    return (
        WORD_SECONDS
        + LETTER_SECONDS * sum(map(str.isalpha, word))
        + DIGIT_SECONDS * sum(map(str.isdigit, word))
        + COMMA_SECONDS * (word[-1] in ",;:")
    )
