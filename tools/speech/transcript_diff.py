"""Compares a script with a transcript by phonemes, so that homophones are not errors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from knn.audio.synthesis import phonemize_word

NUMBER_PATTERN = re.compile(
    r".*\d.*|zero|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|(hundred|thousand|million|billion)s?|half|percent"
)
LETTER_PATTERN = re.compile(r"eigh|[b-hj-z]|kay|dee|hat")
TERM_PATTERN = re.compile(
    r"(nearest|neighbou?r|euclid|class|feature|train|boundar|region|island|distance|regress|overfit"
    r"|underfit|validat|dimension|predict|average|varian|bias|pixel|millimet|label|index|outvot)\w*"
    r"|(vote|tree|mode|mean|metre|scale|square|root|test|stray|tie)s?|odd|equals"
)


@dataclass(frozen=True)
class Mismatch:
    """A run of words in which the transcript differs from the script."""

    sentence_index: int
    expected: tuple[str, ...]
    actual: tuple[str, ...]

    @property
    def error_count(self) -> int:
        return max(len(self.expected), len(self.actual))

    @property
    def is_critical(self) -> bool:
        """Whether a number, a letter or a technical term was lost, or a number was inserted."""
        patterns = NUMBER_PATTERN, LETTER_PATTERN, TERM_PATTERN
        is_lost = any(pattern.fullmatch(word) for word in self.expected for pattern in patterns)
        return is_lost or any(map(NUMBER_PATTERN.fullmatch, self.actual))


def split_words(text: str) -> list[str]:
    """Return the lower-case words and numerals of `text`, with %, = and − spelt out."""
    text = text.lower().replace("’", "'").replace("%", " percent").replace("=", " equals ")
    text = re.sub(r"(?<![\w.])[-−](?=\d)", "minus ", text)
    return re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th)?|[^\W\d_]+(?:'[a-z]+)?|[+&]", text)


def find_mismatches(sentences: Sequence[str], transcript: str) -> Iterator[Mismatch]:
    """Yield each run of words in which `transcript` sounds different from the script's `sentences`.

    A run that spans several sentences is reported for each of them.
    """
    sentence_by_word = [index for index, text in enumerate(sentences) for _ in split_words(text)]
    script_words, transcript_words = split_words(" ".join(sentences)), split_words(transcript)
    phonemes = [list(map(_get_phonemes, words)) for words in (script_words, transcript_words)]
    matcher = SequenceMatcher(None, phonemes[0], phonemes[1], autojunk=False)
    for _, start, end, actual_start, actual_end in matcher.get_opcodes():
        actual = tuple(transcript_words[actual_start:actual_end])
        if _is_equivalent(script_words[start:end], actual):
            continue
        nearest_index = sentence_by_word[min(start, len(sentence_by_word) - 1)]
        indexes = sorted(set(sentence_by_word[start:end])) or [nearest_index]
        for index in indexes:
            expected = [script_words[i] for i in range(start, end) if sentence_by_word[i] == index]
            yield Mismatch(index, tuple(expected), actual if index == indexes[0] else ())


def _is_equivalent(first: Sequence[str], second: Sequence[str]) -> bool:
    """Return whether two word lists have the same spelling or sound, ignoring word boundaries."""
    return any(
        "".join(map(convert, first)) == "".join(map(convert, second))
        for convert in (str, _get_phonemes)
    )


@cache
def _get_phonemes(word: str) -> str:
    """Return the IPA of `word`, without stress, length and palatalisation marks."""
    return re.sub("[ˈˌːʲ ]", "", phonemize_word(word, "en"))
