"""Normalises the text of table cells for display and comparison, and formats it for messages."""

import re
import unicodedata
from functools import lru_cache

Cell = str | float  # a text file gives only strings

# Keys that statistics programs write for a missing value. "None" and "-" are plausible class
# names, so they count as missing only in a feature.
MISSING_CLASS_KEYS = {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "?"}
MISSING_NUMBER_KEYS = MISSING_CLASS_KEYS | {"none", "missing", "unknown", ".", "-", "--", "–", "—"}
INVISIBLE_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
UNCOMPUTED_FORMULA = "=(uncomputed formula)"  # replaces a formula cell that has no stored value
MAX_DISPLAY_LENGTH, MAX_LISTED_ITEMS = 60, 40


def format_cell(cell: Cell) -> str:
    """Return `cell` as a spreadsheet displays it, with whitespace collapsed."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return " ".join(INVISIBLE_CHARACTER.sub("", unicodedata.normalize("NFC", cell)).split())


def format_name(cell: Cell) -> str:
    """Return the text of `cell` without a zero fraction, so that 1 and 1.0 are the same name."""
    text = format_cell(cell)
    match = re.fullmatch(r"(-?\d+)(\.0+|,00?)", text)
    return match[1] if match else text


def compute_cased_key(cell: Cell) -> str:
    """Return a case-sensitive comparison key for `cell` that normalises spacing and punctuation."""
    text = unicodedata.normalize("NFKC", format_name(cell))
    return " ".join(text.replace("’", "'").replace("_", " ").split())


@lru_cache(maxsize=50_000)
def compute_key(cell: Cell) -> str:
    """Return a comparison key for `cell` that ignores case, spacing and punctuation variants."""
    return compute_cased_key(cell).casefold()


def is_missing_number(cell: Cell) -> bool:
    """Return whether `cell` is empty or a marker such as "NA"."""
    # Most cells end in a digit, which is much cheaper to test than the key.
    return not str(cell)[-1:].isdigit() and compute_key(cell) in MISSING_NUMBER_KEYS


def quote_cell(cell: Cell) -> str:
    """Return `cell` in quotes, truncated to `MAX_DISPLAY_LENGTH` characters."""
    text = format_cell(cell)
    return f"'{text[:MAX_DISPLAY_LENGTH]}…'" if len(text) > MAX_DISPLAY_LENGTH else f"'{text}'"


def format_list(items: list[str]) -> str:
    """Join the first `MAX_LISTED_ITEMS` of `items` with commas, and count the remainder."""
    omitted_count = len(items) - MAX_LISTED_ITEMS
    suffix = f", and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(items[:MAX_LISTED_ITEMS]) + suffix


def format_exclusion(row_count: int, reason: str) -> str:
    """Return a note that `row_count` rows are excluded. `reason` completes the sentence."""
    return f"{'1 row is' if row_count == 1 else f'{row_count:,} rows are'} left out {reason}."


def parse_column_letters(letters: str) -> int:
    """Return the zero-based index of a spreadsheet column such as "AB"."""
    digits = (ord(letter) - ord("A") + 1 for letter in reversed(letters.upper()))
    return sum(digit * 26**power for power, digit in enumerate(digits)) - 1


def format_column_letters(index: int) -> str:
    """Return the spreadsheet name of the column at zero-based `index`, such as "A" for 0."""
    quotient, remainder = divmod(index, 26)
    return (format_column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)
