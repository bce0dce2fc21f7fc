"""The tokens of a paragraph: placeholders, marks in square brackets, words and punctuation."""

import re

from knn.script.placeholders import MALFORMED_PLACEHOLDER, PLACEHOLDER

RESPELLING = r"\[(?P<written>[^\[\]]+)\]\((?P<spoken>[^()]+)\)"
DOUBLE_BRACKETS = r"\[\[(?P<bracketed>[^\[\]]*)\]\]"  # literal text, with one pair of brackets
INTERVAL = r"[\[(][^\[\](){}\s,]+, ?[^\[\](){}\s,]+[\])]"  # such as [0, 1)

# The groups `malformed_mark` and `unclosed_mark` match likely typing errors, to report them.
TOKEN = re.compile(
    rf"""{PLACEHOLDER} | {MALFORMED_PLACEHOLDER} | {DOUBLE_BRACKETS} | {RESPELLING}
    | \[\s*pause\b:?\s*(?P<pause>[^\[\]]*)\]
    | \[\s*claim\b:?\s*(?P<claim>[^\[\]]*)\]
    | \[\s*(?P<cue>[A-Za-z][\w-]*)\s*\]
    | (?P<interval>{INTERVAL})
    | (?P<malformed_mark>
        \[\s*(?:[A-Za-z]+\s+[\w.-]+\s*|[A-Za-z][\w-]+[:\s][\w\s:.,?!'’-]*)\]
        | \((?:pause(?:\s+[\d.]+)?|claim\s+\w+-[\w-]+)[\])]
      )
    | (?P<unclosed_mark>\[[ ]*[A-Za-z][\w-]*(?![^\[\]]*\]))
    | \w+ | .""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
