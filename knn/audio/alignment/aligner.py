"""The first pass: finds each reading of a sentence in a recording, and detects misreadings."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

import numpy as np

from knn.audio.alignment.decoding import DecodedToken, decode_span
from knn.audio.alignment.grammar import Grammar, SymbolKind
from knn.audio.alignment.readings import Fault, Reading
from knn.audio.alignment.words import (
    NameGroups,
    ScriptToken,
    restore_class_letters,
    tokenize_sentence,
)
from knn.audio.takes import SAMPLE_RATE, Samples, Span

# The tokens from a sentence's first word to the END or ABORT that follows it.
type Attempt = list[DecodedToken]

MIN_SPEECH_PHONES = 5  # consecutive garbage phones; a cough produces fewer
MIN_WORD_PHONES = 3  # an echo produces fewer
MAX_CONTINUATION_GAP_SECONDS = 0.08  # garbage any sooner after a sentence is continuous with it
MAX_EXTENSION_SECONDS = 0.3  # of a sentence's last word into such garbage
WINDOW_SECONDS = 40  # of audio decoded in one call
WINDOW_SENTENCE_COUNT = 16  # in that call's grammar
LOOKBACK_SENTENCE_COUNT = 2  # of those, how many precede the next expected sentence
WORD_KINDS = SymbolKind.WORD, SymbolKind.CONFUSABLE


def find_readings(
    audio: Samples, sentences: Sequence[str], name_groups: NameGroups
) -> list[Reading]:
    """Find each time that one of `sentences` is read aloud in `audio`, and time its words.

    The readings are in time order, and a misreading has a `fault`. Each of `name_groups` is a set
    of names, such as the class names, of which one must not be accepted for another.
    """
    tokens = list(_decode_in_windows(audio, sentences, name_groups))
    attempts = list(_split_attempts(tokens))
    garbage_runs = _list_garbage_runs(tokens)
    other_speech = [run for run in garbage_runs if len(run) >= MIN_SPEECH_PHONES]
    speech_spans = [_get_speech_span(run) for run in (*attempts, *other_speech)]
    readings = []
    for attempt in attempts:
        words = _filter_script_words(attempt)
        spoken, (start, end) = sentences[_get_sentence_index(attempt)], _get_speech_span(attempt)
        if _is_aborted(attempt) and 2 * len(words) < len(tokenize_sentence(spoken)):
            continue  # too few words to identify the sentence
        fault = _find_fault(spoken, attempt)
        for run in garbage_runs:
            if not 0 <= run[0].start - end < MAX_CONTINUATION_GAP_SECONDS:
                continue
            if len(run) >= MIN_WORD_PHONES:
                fault = fault or Fault(end, "other words follow the sentence without a pause")
            else:  # possibly the end of the last word, which must not be truncated
                end = min(run[-1].end, end + MAX_EXTENSION_SECONDS)
        before = max((span[1] for span in speech_spans if span[1] <= start), default=None)
        after = min((span[0] for span in speech_spans if span[0] >= end), default=None)
        word_spans = _compute_word_spans(spoken, words, (start, end))
        readings.append(Reading(spoken, word_spans, before, after, fault))
    return readings


def force_align(audio: Samples, span: Span, spoken: str) -> Reading | None:
    """Time the words of the sentence `spoken` in `span` of `audio`, assuming that it says them.

    Return None if they cannot be aligned at all.
    """
    words = _filter_script_words(decode_span(audio, span, Grammar.from_transcript(spoken)))
    if not words:
        return None
    return Reading(spoken, _compute_word_spans(spoken, words, _get_speech_span(words)))


def _decode_in_windows(
    audio: Samples, sentences: Sequence[str], name_groups: NameGroups
) -> Iterator[DecodedToken]:
    """Yield the words, noises and silences recognised in `audio`, decoding about 40 s at a time.

    Each window is matched against only the `sentences` expected next, so cost is linear in length.
    If it has no correctly read sentence, it is decoded again against all of them.
    """
    start, next_index, duration = 0.0, 0, len(audio) / SAMPLE_RATE
    all_sentences = dict(enumerate(sentences))
    while start < duration:
        end = start + WINDOW_SECONDS if duration - start > 1.5 * WINDOW_SECONDS else duration
        max_first_index = len(sentences) - WINDOW_SENTENCE_COUNT
        first_index = max(0, min(next_index - LOOKBACK_SENTENCE_COUNT, max_first_index))
        stop_index = first_index + WINDOW_SENTENCE_COUNT
        expected = dict(islice(all_sentences.items(), first_index, stop_index))
        tokens = decode_span(audio, (start, end), Grammar.from_sentences(expected, name_groups))
        if not _find_last_valid_attempt(tokens, sentences) and expected != all_sentences:
            grammar = Grammar.from_sentences(all_sentences, name_groups)
            tokens = decode_span(audio, (start, end), grammar)
        # A sentence in the window's last second can be truncated and still appear complete.
        reliable_tokens = tokens if end == duration else _truncate_tokens(tokens, end - 1)
        if attempt := _find_last_valid_attempt(reliable_tokens, sentences):
            next_index = _get_sentence_index(attempt) + 1
        # The rest of the window may be truncated, or not in `expected`: decode it again.
        if attempt and (end < duration or stop_index < len(sentences)):
            end, tokens = attempt[-1].start, tokens[: tokens.index(attempt[-1]) + 1]
        elif end < duration:
            end = (start + end) / 2
            tokens = _truncate_tokens(tokens, end)
        yield from tokens
        start = end


def _truncate_tokens(tokens: list[DecodedToken], end: float) -> list[DecodedToken]:
    """Return the `tokens` that start before `end` seconds, less any sentence unfinished by then."""
    starts = [attempt[0].start for attempt in _split_attempts(tokens) if attempt[-1].start > end]
    limit = min([end, *starts])
    return [token for token in tokens if token.start < limit]


def _find_last_valid_attempt(
    tokens: list[DecodedToken], sentences: Sequence[str]
) -> Attempt | None:
    for attempt in reversed(list(_split_attempts(tokens))):
        if not _find_fault(sentences[_get_sentence_index(attempt)], attempt):
            return attempt
    return None


def _split_attempts(tokens: list[DecodedToken]) -> Iterator[Attempt]:
    attempt: Attempt = []
    for token in tokens:
        if attempt or token.kind in WORD_KINDS:
            attempt.append(token)
        if token.kind in (SymbolKind.END, SymbolKind.ABORT):
            if _filter_script_words(attempt):
                yield attempt
            attempt = []


def _filter_script_words(tokens: list[DecodedToken]) -> list[DecodedToken]:
    return [token for token in tokens if token.kind is SymbolKind.WORD]


def _get_sentence_index(attempt: Attempt) -> int:
    return _filter_script_words(attempt)[0].symbol.sentence_index


def _is_aborted(attempt: Attempt) -> bool:
    return attempt[-1].kind is SymbolKind.ABORT


def _get_speech_span(tokens: list[DecodedToken]) -> Span:
    """Return the span of `tokens`, excluding leading and trailing silence and noise."""
    speech = [token for token in tokens if token.symbol.word or token.kind is SymbolKind.GARBAGE]
    return speech[0].start, speech[-1].end


def _list_garbage_runs(tokens: list[DecodedToken]) -> list[list[DecodedToken]]:
    runs = groupby(tokens, lambda token: token.kind)
    return [list(run) for kind, run in runs if kind is SymbolKind.GARBAGE]


def _compute_word_spans(spoken: str, words: list[DecodedToken], span: Span) -> tuple[Span, ...]:
    """Return the start and end time of each word of the sentence `spoken`, which fills `span`.

    The times come from the recognised `words`, and are interpolated for any that was skipped.
    """
    script_tokens, boundary_count = tokenize_sentence(spoken), 2 * len(spoken.split())
    boundaries: dict[int, float] = {}  # word i starts at key 2i, and ends at key 2i + 1
    for word in words:
        word_index = script_tokens[word.symbol.token_index].word_index
        boundaries.setdefault(2 * word_index, word.start)
        boundaries[2 * word_index + 1] = word.end
    boundaries |= {0: span[0], boundary_count - 1: span[1]}
    keys = sorted(boundaries)
    interpolated = np.interp(range(boundary_count), keys, [boundaries[key] for key in keys])
    times = interpolated.round(2).tolist()
    return tuple(zip(times[::2], times[1::2], strict=True))


def _find_fault(spoken: str, attempt: Attempt) -> Fault | None:
    """Return the first misreading of the sentence `spoken` in the recognised tokens `attempt`.

    Return None if it was read correctly and completely. Function words, such as "the", may differ.
    """
    expected = tokenize_sentence(spoken)
    actual = [token for token in attempt if token.kind in (*WORD_KINDS, SymbolKind.GARBAGE)]
    # Pairs of matching indexes into `expected` and `actual`. A number is never an anchor, so that
    # it is compared whole: "twenty" must not match within "twenty nine".
    anchors = [
        (token.symbol.token_index, index)
        for index, token in enumerate(actual)
        if token.kind is SymbolKind.WORD and not expected[token.symbol.token_index].is_number
    ]
    for left, right in pairwise([(-1, -1), *anchors, (len(expected), len(actual))]):
        required = [
            token for token in expected[left[0] + 1 : right[0]] if not token.is_function_word
        ]
        decoded = actual[left[1] + 1 : right[1]]
        matched_indexes = [word.symbol.token_index for word in _filter_script_words(decoded)]
        if len(matched_indexes) < len(decoded) or len(set(matched_indexes)) < len(required):
            if right[1] == len(actual) and _is_aborted(attempt):
                break
            is_number_query = (
                bool(required and decoded)
                and all(token.is_number for token in required)
                and all(token.kind in WORD_KINDS for token in decoded)
            )
            start = [*actual, attempt[-1]][left[1] + 1].start
            return Fault(start, _describe_mismatch(required, decoded), is_number_query)
    return Fault(actual[-1].end, "the sentence is incomplete") if _is_aborted(attempt) else None


def _describe_mismatch(required: list[ScriptToken], decoded: list[DecodedToken]) -> str:
    expected = " ".join(restore_class_letters(token.text) for token in required)
    if not decoded or any(token.kind is SymbolKind.GARBAGE for token in decoded):
        return f"'{expected}' was not recognised"
    actual = " ".join(restore_class_letters(token.symbol.word) for token in decoded)
    return f"'{expected}' sounds like '{actual}'" if expected else f"there is an extra '{actual}'"
