"""Distinguishes Roman numerals from abbreviations such as IV (intravenous) and XX (a karyotype).

eSpeak reads both as "roman four", so each is rewritten, as digits or as separate letters.
"""

import re
from collections.abc import Sequence

NUMERAL_VALUES = {
    tens + ones: 10 * len(tens) + value
    for tens in ("", "X", "XX", "XXX")
    for value, ones in enumerate(["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"])
    if tens + ones
}
ABBREVIATIONS = {"IV", "VI", "XI", "XX", "XXX"}
# Any numeral can follow these nouns.
DIVISION_NOUNS = (
    "part|chapter|section|volume|book|appendix|figure|table|lecture|week|unit|module|act"
)
# Only a small one follows these: "type IV" is a number, and "type XX" is not.
RANK_NOUNS = "type|stage|phase|grade|class|level|group|category|war"
_NUMERAL = r"(?:[IVX]+|[ivx]+)\b"
# A list of candidates with the word before it. Words are separated by tabs.
NUMERAL_LIST = (
    rf"(?:\b(?!{_NUMERAL})(?P<noun>[A-Za-z]+)\t)?"
    rf"\b(?P<list>{_NUMERAL}(?:(?:,?\t(?:and|or|to)\t|,\t|[-–/]){_NUMERAL})*)"
)


def rewrite_numeral_list(match: re.Match[str]) -> str:
    """Rewrite a matched list such as "types II and IV" for speech, as digits or as letters.

    All items become digits if the items or the preceding word show any to be a Roman numeral.
    """
    items = re.findall(rf"\b{_NUMERAL}", match["list"])
    is_numeric = _is_numeric(items, match["noun"] or "", is_sentence_start=match.start() == 0)

    def rewrite_item(item: re.Match[str]) -> str:
        if not (value := NUMERAL_VALUES.get(item[0].upper())):
            return item[0]
        return str(value) if is_numeric else " ".join(item[0])

    prefix = match[0].removesuffix(match["list"])
    return prefix + re.sub(rf"\b{_NUMERAL}", rewrite_item, match["list"])


def pronounce_class_name(name: str, class_names: Sequence[str]) -> str | None:
    """Return digits or spaced letters for a class `name` that looks like a Roman numeral, or None.

    Both `class_names` decide: III and IV are numbers, but IV and oral, or X and XX, are not.
    """
    if name not in class_names or name.upper() not in NUMERAL_VALUES:
        return None
    numerals = {class_name.upper() for class_name in class_names}
    is_unambiguous = any(len(numeral) > 1 and numeral.strip("X") for numeral in numerals)
    if is_unambiguous and numerals <= NUMERAL_VALUES.keys():
        return str(NUMERAL_VALUES[name.upper()])
    return " ".join(name) if name.upper() in ABBREVIATIONS else None


def _is_numeric(items: list[str], noun: str, is_sentence_start: bool) -> bool:
    numerals = {item.upper() for item in items if len(item) > 1} & NUMERAL_VALUES.keys()
    if not numerals:  # "Part I", but not "the part I like"
        return bool(re.fullmatch("Part|Type|Chapter|Section|Phase|Stage|War", noun)) and (
            len(items) == 1 and items[0].isupper()
        )
    if numerals - ABBREVIATIONS or re.fullmatch(f"(?i)({DIVISION_NOUNS})s?", noun):
        return True
    is_name = noun.istitle() and not is_sentence_start  # "King Henry IV"
    is_rank = re.fullmatch(f"(?i)({RANK_NOUNS})(e?s)?", noun)
    return bool(is_name or is_rank) and not numerals <= {"XX", "XXX"}
