"""Lists the phrases that differ from a number in one spoken component."""

import re
from collections.abc import Iterator
from functools import cache

from knn.audio.alignment.numbers import NONE_WORDS, ONES, SCALES, TENS, Phrase, list_spoken_forms
from knn.audio.alignment.words import ScriptToken, split_tokens

ZERO_WORDS = "zero", "oh", "nought", *NONE_WORDS
BELOW_HUNDRED = [list_spoken_forms(str(value))[0] for value in range(100)]
DIGIT_WORDS = ONES[1:10]


def has_number(spoken: str) -> bool:
    """Return whether the sentence `spoken` has a number that could be misheard as another."""
    return any(map(list_number_confusables, split_tokens(spoken)))


@cache
def list_number_confusables(text: str) -> frozenset[Phrase]:
    """Return the other numbers, as word tuples, that the word or numeral `text` could sound like.

    The result is empty if `text` is not a number.
    """
    if match := re.fullmatch(r"([\d,]*)(?:1([3-9])|([3-9])0)(th|s)", text):
        prefix, teen_digit, tens_digit, suffix = match.groups()
        digits = f"{teen_digit}0" if teen_digit else f"1{tens_digit}"
        return frozenset({(prefix + digits + suffix,)})
    token = ScriptToken(0, text)
    if not token.is_number:
        return frozenset()
    confusables = {edited for phrase in token.spoken_forms for edited in _edit_phrase(phrase)}
    if token.spoken_forms[0] not in [(word,) for word in ZERO_WORDS]:
        confusables |= {(word,) for word in NONE_WORDS}
    return frozenset(confusables - set(token.spoken_forms))


def _edit_phrase(phrase: Phrase) -> Iterator[Phrase]:
    """Yield variants of the spelt-out number `phrase`, such as "two hundred" for "ten hundred".

    Each replaces one scale word or one number below 100, or adds or removes a last decimal digit.
    """
    start = 0
    while start < len(phrase):
        is_compound = phrase[start] in TENS and phrase[start : start + 2] in BELOW_HUNDRED
        end = start + (2 if is_compound else 1)
        for replacement in _list_replacements(phrase[start]):
            yield (*phrase[:start], *replacement, *phrase[end:])
        start = end
    if "point" in phrase:
        yield from ((*phrase, digit) for digit in DIGIT_WORDS)
        if phrase[-2] != "point" and phrase[-1] in DIGIT_WORDS:
            yield phrase[:-1]


def _list_replacements(word: str) -> list[Phrase]:
    if word in SCALES:
        return [(scale,) for scale in SCALES]
    if word in ZERO_WORDS:
        return BELOW_HUNDRED[1:]
    return BELOW_HUNDRED if word in ONES or word in TENS else []
