"""Groups a scene's lines of prose into paragraphs. Each list item is a separate paragraph."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from knn.script.conditions import ReporterFactory

SEPARATOR_LINE = re.compile(r"[-*_=\s]*")  # a blank line or a horizontal rule
LIST_MARKER = re.compile(
    r"(?P<cues>(?:\[[\w-]+\] ?)*)"
    r"(?:(?P<bullet>[-*+•◦▪–])(?: \[[ xX]\])?|\(?(?P<number>\d{1,2})[.)]) (?=\S)"
)
CLAUSE_END = re.compile(r"[.?!:…][\"'”’)*_]*(?: ?\[[^\[\]]*\])*$")
UNSUPPORTED_LINES = {  # each pattern with a message and a hint
    r"(```|~~~)[^`]*": ("A code block cannot be spoken.", "Remove it."),
    r"(?=.*\|)(?=.*--)[-:| ]+": ("A table cannot be spoken.", "Write its rows as sentences."),
    r"\[[^\[\]]+\]: *<?(\w+://|www\.).*": ("A link definition cannot be spoken.", "Remove it."),
    r"(//|/\*|%%|% |#[A-Za-z]|TODO\b).*": (
        "This line looks like a comment or a heading, but it would be spoken.",
        "Write a comment as <!-- a note -->, and a heading as '## name: Its title'.",
    ),
    r".*-->": ("This --> closes no comment.", "Begin the comment with <!-- on a new line."),
}


@dataclass(frozen=True)
class Paragraph:
    line: int
    text: str  # with a newline for each line of the file, so that line numbers can be recovered


def split_paragraphs(
    lines: Mapping[int, str], get_reporter: ReporterFactory
) -> Iterator[Paragraph]:
    """Yield the paragraphs of `lines`, which are keyed by line number, without list markers.

    A missing line number, such as that of a label, does not end a paragraph.
    """
    markers = _find_list_markers(lines)
    first_line, last_line, text = 0, 0, ""
    for number, line in lines.items():
        if error := _describe_unsupported_line(line, text):
            get_reporter(number)("unsupported-markdown", *error)
            line = ""
        if text and (number in markers or SEPARATOR_LINE.fullmatch(line)):
            yield Paragraph(first_line, text)
            text = ""
        if marker := markers.get(number):
            line = marker["cues"] + line[marker.end() :]
        if not SEPARATOR_LINE.fullmatch(line):
            if text:
                text += "\n" * (number - last_line) + line
            else:
                first_line, text = number, line
            last_line = number
    if text:
        yield Paragraph(first_line, text)


def _describe_unsupported_line(line: str, preceding_text: str) -> tuple[str, str] | None:
    """Return a message and a hint if `line` is block-level Markdown that cannot be spoken."""
    is_underline = re.fullmatch(r"===+|---+", line)
    if is_underline and preceding_text and not CLAUSE_END.search(preceding_text):
        return "An underlined heading would be spoken.", "Write it as '## name: Its title'."
    errors = (error for pattern, error in UNSUPPORTED_LINES.items() if re.fullmatch(pattern, line))
    return next(errors, None)


def _find_list_markers(lines: Mapping[int, str]) -> dict[int, re.Match[str]]:
    """Return the marker of each list item, by line number.

    A wrapped sentence can also put "7." or a dash at the start of a line. A marker therefore counts
    only if it is part of a sequence, or if no unfinished clause precedes it.
    """
    markers = {line: match for line, text in lines.items() if (match := LIST_MARKER.match(text))}
    ordinals = {line: int(match["number"]) for line, match in markers.items() if match["number"]}
    item_lines = set()
    for (line, ordinal), (next_line, next_ordinal) in pairwise(ordinals.items()):
        if next_ordinal == ordinal + 1 or next_ordinal == ordinal == 1:
            item_lines |= {line, next_line}
    for line, marker in markers.items():
        previous_text = lines.get(line - 1, "")
        is_clause_start = not previous_text or CLAUSE_END.search(previous_text)
        if marker["bullet"] and (is_clause_start or {line - 1, line + 1} & markers.keys()):
            item_lines.add(line)
        if marker["number"] == "1" and is_clause_start and not marker["cues"]:
            item_lines.add(line)
    return {line: markers[line] for line in item_lines}
