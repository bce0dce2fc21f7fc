"""Expands a numeral into the phrases with which people read it aloud."""

import re
from itertools import product

Phrase = tuple[str, ...]  # a sequence of spoken words

ONES = re.findall(
    r"\w+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""",
)
TENS = re.findall(r"\w+", "twenty thirty forty fifty sixty seventy eighty ninety")
SCALES = {"billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
NUMBER_WORDS = (*ONES, *TENS, *SCALES, "point")
NONE_WORDS = "no", "none"  # can replace a whole number, but not a part of one
MAX_DIGITS = 12  # a longer integer is read digit by digit


def list_spoken_forms(numeral: str) -> list[Phrase]:
    """Return each usual reading of `numeral`, such as "1,500.25", with the canonical one first."""
    integer, _, decimals = numeral.replace(",", "").partition(".")
    forms = _list_integer_forms(integer)
    if decimals:
        suffixes = [_spell_digits(decimals, zero_word) for zero_word in ("zero", "oh", "nought")]
        if len(decimals) == 2 and int(decimals) >= 10:
            suffixes.append(_spell_cardinal(int(decimals)))
        prefixes = [*forms, "oh", ""] if integer == "0" else forms
        forms = [f"{prefix} point {suffix}" for prefix, suffix in product(prefixes, suffixes)]
    return list(dict.fromkeys(tuple(form.split()) for form in forms))


def _list_integer_forms(digits: str) -> list[str]:
    if len(digits) > MAX_DIGITS:
        return [_spell_digits(digits, "zero")]
    if not (number := int(digits)):
        return ["zero", "nought"]
    forms = [_spell_cardinal(number, conjunction) for conjunction in ("", "and")]
    forms += [re.sub(rf"^one(?= ({'|'.join(SCALES)}))", "a", form) for form in forms]
    hundreds, remainder = divmod(number, 100)
    is_round_hundred = hundreds > 10 and hundreds % 10 != 0 and remainder == 0
    if 0 < hundreds < 100 and (remainder >= 10 or is_round_hundred):
        # In the style of a year: "one twenty", "fifteen hundred".
        forms.append(f"{_spell_cardinal(hundreds)} {_spell_cardinal(remainder) or 'hundred'}")
    return forms


def _spell_cardinal(number: int, conjunction: str = "") -> str:
    """Return `number` in words, or "" for 0. `conjunction` is the "and" of "a hundred and two"."""
    for scale_name, scale in SCALES.items():
        if number >= scale:
            quotient, remainder = divmod(number, scale)
            head, tail = (_spell_cardinal(part, conjunction) for part in (quotient, remainder))
            return f"{head} {scale_name} {conjunction if 0 < remainder < 100 else ''} {tail}"
    if number >= 20:
        return f"{TENS[number // 10 - 2]} {_spell_cardinal(number % 10)}"
    return ONES[number] if number else ""


def _spell_digits(digits: str, zero_word: str) -> str:
    return " ".join(ONES[int(digit)] if int(digit) else zero_word for digit in digits)
