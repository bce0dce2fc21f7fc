"""Escapes the characters that were plain text in format 1 and are now markup."""

import re
from collections.abc import Callable
from itertools import combinations

from knn.migration.draft_validation import DraftValidator
from knn.migration.script_sections import ScriptSection, blank_comments

# One or two words in brackets were always markup, so a mistyped cue remains an error.
BRACKETED_PROSE = (
    r"(?<!\[)\[(?!\s*(?:pause|claim)\b|\s*[A-Za-z]+\s+[\w.-]+\s*\]|\s*[A-Za-z][\w-]*\s*\])"
)
UNPRONOUNCEABLE = (
    r"(?<!\S)[^\s\[\](){}]*(?:[^\x00-\u024f‘’“”–—…]|@|\d[/-]\d+[/-]\d)[^\s\[\](){}]*?"
    r"(?=[.,;:?!]*(?!\S))|(?<=\d )-(?= \d)"
)
ESCAPE_RULES: tuple[Callable[[str], str], ...] = (
    lambda line: re.sub(r"(?<!\\)[*`~]", r"\\\g<0>", line),
    lambda line: re.sub(rf"(?i){BRACKETED_PROSE}[^\[\]]+\](?![\](])", r"[\g<0>]", line),
    lambda line: re.sub(r"(?<!\\)\$|\\(?=[(\[])", r"\\\g<0>", line),
    lambda line: re.sub(r"^(\s*)(?=[/%]|#[A-Za-z])", r"\1\\", line),
    lambda line: re.sub(r"(?<!\{)\{\w+(?: [\w-]+)+\}", r"{\g<0>}", line),
    lambda line: re.sub(r"(?i)\((pause|claim)\b", r"(`\1`", line) if "`" not in line else line,
    lambda line: re.sub(UNPRONOUNCEABLE, r"[\g<0>](\g<0>)", line),
)


def escape_plain_text(section: ScriptSection, validator: DraftValidator) -> ScriptSection:
    """Return `section` with escapes for characters that became markup after lesson format 1.

    Each line gets the fewest `ESCAPE_RULES` that minimise the errors that `validator` finds.
    """
    error_count = len(validator.list_errors(section))
    for index, uncommented_line in enumerate(blank_comments(section.text).split("\n")):
        for line in (
            _list_escaped_variants(section.lines[index])
            if error_count and uncommented_line.strip()
            else ()
        ):
            draft = section.replace_lines(
                [*section.lines[:index], line, *section.lines[index + 1 :]]
            )
            if (remaining_count := len(validator.list_errors(draft))) < error_count:
                section, error_count = draft, remaining_count
    return section


def _list_escaped_variants(line: str) -> list[str]:
    """Return `line` escaped by each combination of matching `ESCAPE_RULES`, fewest rules first."""
    applicable_rules = [rule for rule in ESCAPE_RULES if rule(line) != line]
    variants = []
    for count in range(1, len(applicable_rules) + 1):
        for rules in combinations(applicable_rules, count):
            variants.append(line)
            for rule in rules:
                variants[-1] = rule(variants[-1])
    return variants
