"""Changes one word of a sentence, so that a correct reading of the original no longer matches.

Each `mutate_` function returns None if the sentence has no word of its kind.
"""

import re
from collections.abc import Sequence
from random import Random

from knn.audio.alignment.numbers import ONES
from knn.audio.alignment.words import FUNCTION_WORDS, split_tokens
from knn.language.speech import NUMBER_PATTERN, SPOKEN_LETTER_A

SPOKEN_NUMBER_PATTERN = re.compile(rf"{NUMBER_PATTERN}|\b(?:no|{'|'.join(ONES)})\b")


def mutate_number(spoken: str, rng: Random) -> str | None:
    """Return `spoken` with one random digit or number word changed, or None if it has no number."""
    if not (matches := list(SPOKEN_NUMBER_PATTERN.finditer(spoken))):
        return None
    match = rng.choice(matches)
    if (number := match[0]).isalpha():
        replacement = rng.choice([word for word in ("no", *ONES[1:11]) if word != number])
    else:
        digit_indexes = [index for index, character in enumerate(number) if character.isdigit()]
        index = digit_indexes[0] if "," in number else rng.choice(digit_indexes)
        new_digit = rng.choice([digit for digit in "123456789" if digit != number[index]])
        replacement = number[:index] + new_digit + number[index + 1 :]
    return spoken[: match.start()] + replacement + spoken[match.end() :]


def mutate_to_similar_number(spoken: str) -> str | None:
    """Return `spoken` with one number changed to a similar-sounding one (15 to 50), or None."""
    for pattern, replacement in (
        (r"\b1([3-9])\b(?![.,]\d)", r"\g<1>0"),
        (r"\b([3-9])0\b(?![.,]\d)", r"1\1"),
        (r"\bno\b", "one"),
        (r"(?<![\d.])5\b", "9"),
        (r"\bone\b", "no"),
    ):
        if (mutated := re.sub(pattern, replacement, spoken, count=1)) != spoken:
            return mutated
    return None


def mutate_class_letter(spoken: str) -> str | None:
    """Return `spoken` with its first class name, A or B, changed to the other, or None."""
    swaps = {SPOKEN_LETTER_A: "B", "B": SPOKEN_LETTER_A}
    mutated = re.sub(rf"\b({SPOKEN_LETTER_A}|B)\b", lambda match: swaps[match[0]], spoken, count=1)
    return mutated if mutated != spoken else None


def mutate_content_word(spoken: str, script: Sequence[str], rng: Random) -> str | None:
    """Return `spoken` with a content word of 4+ letters replaced by one from `script`, or None."""
    if not (words := _list_long_words(spoken)):
        return None
    word, vocabulary = rng.choice(words), _list_long_words(" ".join(script))
    replacement = rng.choice([candidate for candidate in vocabulary if candidate[:3] != word[:3]])
    return re.sub(rf"(?i)\b{word}\b", replacement, spoken, count=1)


def mutate_function_word(spoken: str, rng: Random) -> str | None:
    """Return `spoken` with a word such as "the" replaced, deleted or inserted, or else None.

    The meaning is unchanged, so the aligner should accept the result.
    """
    if not (matches := list(re.finditer(r"\b(the|a|this|that|its|our|and|so|just) ", spoken))):
        return None
    match = rng.choice(matches)
    candidates = "the ", "a ", "this ", "", f"then {match[0]}"
    replacement = rng.choice([candidate for candidate in candidates if candidate != match[0]])
    return spoken[: match.start()] + replacement + spoken[match.end() :]


def _list_long_words(text: str) -> list[str]:
    words = filter(str.isalpha, split_tokens(text))
    return [word for word in words if len(word) > 3 and word not in FUNCTION_WORDS]
