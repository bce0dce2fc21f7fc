"""Splits sentences into timed captions at phrase boundaries, and formats them as WebVTT or SRT."""

import html
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import inf

import srt

from knn.audio.timeline import Utterance
from knn.language.grammar import parse_word_set

MAX_LINE_LENGTH = 42
TARGET_READING_RATE, MAX_READING_RATE = 17, 19.9  # characters a second
MIN_SECONDS, MAX_SECONDS = 0.85, 7.0
HOLD_SECONDS = 0.3  # after a caption's last word
# The costs that splitting a sentence minimises, together with `_compute_break_cost`.
CAPTION_COST, OVERLONG_COST, SHORT_TEXT_COST = 6, 100, 4
SHORT_TEXT_LENGTH = 16
PHRASE_INITIAL_WORDS = parse_word_set(
    "and but or so that until with without on in for from to than when which who is are"
)
NO_BREAK_AFTER_WORDS = parse_word_set(
    "a an the of to its our their this these each every and class k = is in on at by"
)


@dataclass(frozen=True)
class Caption:
    start: float  # in seconds
    end: float
    text: str  # one or two lines


def build_captions(utterances: Sequence[Utterance], end_seconds: float) -> list[Caption]:
    """Return non-overlapping captions that last long enough to read and stop by `end_seconds`."""
    phrases = [phrase for utterance in utterances for phrase in _split_utterance(utterance)]
    captions: list[Caption] = []
    next_start = end_seconds
    # In reverse, so that a caption that needs more time can start early and shorten the previous.
    for phrase in reversed(phrases):
        reading_end = phrase.start + len(phrase.text) / TARGET_READING_RATE
        preferred_end = max(phrase.end + HOLD_SECONDS, reading_end, phrase.start + MIN_SECONDS)
        end = min(next_start, preferred_end, phrase.start + MAX_SECONDS)
        min_duration = max(MIN_SECONDS, len(phrase.text) / MAX_READING_RATE)
        next_start = max(0, min(phrase.start, end - min_duration))
        captions.append(Caption(next_start, end, phrase.text))
    return captions[::-1]


def format_vtt(captions: Sequence[Caption]) -> str:
    def format_time(seconds: float) -> str:
        return srt.timedelta_to_srt_timestamp(timedelta(seconds=seconds)).replace(",", ".")

    blocks = (
        f"{format_time(caption.start)} --> {format_time(caption.end)}\n"
        f"{html.escape(caption.text, quote=False)}\n"
        for caption in captions
    )
    return "\n".join(["WEBVTT\n", *blocks])


def format_srt(captions: Sequence[Caption]) -> str:
    def create_subtitle(caption: Caption) -> srt.Subtitle:
        # SRT has no escapes. An invisible word joiner stops a tag or an arrow from being parsed.
        text = re.sub(r"<(?=[\w/])|\{(?=\\)|--(?=>)", "\\g<0>\u2060", caption.text)
        start, end = timedelta(seconds=caption.start), timedelta(seconds=caption.end)
        return srt.Subtitle(0, start, end, text)

    return srt.compose(map(create_subtitle, captions))


def _split_utterance(utterance: Utterance) -> list[Caption]:
    """Split a timed sentence into captions at its best phrase breaks, each timed by its words."""
    words, spans = [], []
    for word, span in zip(utterance.sentence.words, utterance.word_spans, strict=True):
        fragments = textwrap.wrap(word.written, MAX_LINE_LENGTH, break_on_hyphens=False)
        words += fragments
        spans += [span] * len(fragments)
    # Dynamic programming: element i is the cost and captions of the best split of words[:i].
    best_splits: list[tuple[float, list[Caption]]] = [(0, [])]
    for stop in range(1, len(words) + 1):
        break_cost = _compute_break_cost(words[stop - 1], words[stop]) if stop < len(words) else 0
        candidates = []
        for first in range(max(0, stop - MAX_LINE_LENGTH), stop):
            cost, text = _wrap_caption(words[first:stop])
            start, end = spans[first][0], spans[stop - 1][1]
            cost += CAPTION_COST + 2 * break_cost
            cost += OVERLONG_COST if end - start > MAX_SECONDS - HOLD_SECONDS else 0
            cost += SHORT_TEXT_COST if len(text) < SHORT_TEXT_LENGTH else 0
            prefix_cost, prefix = best_splits[first]
            candidates.append((prefix_cost + cost, [*prefix, Caption(start, end, text)]))
        best_splits.append(min(candidates, key=lambda candidate: candidate[0]))
    return best_splits[-1][1]


def _wrap_caption(words: list[str]) -> tuple[float, str]:
    """Wrap `words` on 1 or 2 lines. Return the line break's penalty (inf if too long) and text."""
    if len(text := " ".join(words)) <= MAX_LINE_LENGTH:
        return 0, text
    candidates = [(inf, text)]
    for index in range(1, len(words)) if len(text) <= 2 * MAX_LINE_LENGTH + 1 else ():
        top, bottom = " ".join(words[:index]), " ".join(words[index:])
        if max(len(top), len(bottom)) <= MAX_LINE_LENGTH:
            imbalance_cost = abs(len(top) - len(bottom)) / 8
            cost = _compute_break_cost(words[index - 1], words[index]) + imbalance_cost
            candidates.append((cost, f"{top}\n{bottom}"))
    return min(candidates)


def _compute_break_cost(before: str, after: str) -> float:
    """Return the penalty for a caption break between two words: 0 after a comma, 10 in a phrase."""
    if before[-1] in ",;:":
        return 0
    if before in NO_BREAK_AFTER_WORDS or after == "=" or after[-1] in ",:" or before.isdigit():
        return 10
    return 2 if after in PHRASE_INITIAL_WORDS else 5
