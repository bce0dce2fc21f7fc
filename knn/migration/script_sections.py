"""Splits a script's source text at its headings, so that each section can be edited alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from knn.script.conditions import CONDITION_MARK as CONDITION
from knn.script.reader import COMMENT, HEADING, LABEL
from knn.script.tokens import TOKEN

PREAMBLE = ""  # the name of the section before the first scene
SENTENCE = re.compile(r"\S.*?(?:[.?!](?!\S)|\Z)", re.DOTALL)


@dataclass(frozen=True)
class ScriptSection:
    scene: str
    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def label_line_indices(self) -> dict[str, int]:
        """The index in `lines` of the line that defines each on-screen label, by label name."""
        matches = (LABEL.fullmatch(line.strip()) for line in blank_comments(self.text).split("\n"))
        return {label["name"].lower(): index for index, label in enumerate(matches) if label}

    @property
    def labels(self) -> dict[str, str]:
        """The source line of each label, by name."""
        return {name: self.lines[index] for name, index in self.label_line_indices.items()}

    @property
    def prose(self) -> str:
        """`text` with headings, labels and comments replaced by spaces, to preserve offsets."""
        return re.sub(r"(?m)^[^\S\n]*(>|##|# ).*", _blank_match, blank_comments(self.text))

    @property
    def cues(self) -> list[re.Match[str]]:
        """A regex match for each cue marker, in all [if] branches, except [else] and [end]."""
        tokens = TOKEN.finditer(self.prose)
        return [token for token in tokens if token["cue"] and not CONDITION.fullmatch(token[0])]

    @property
    def sentences(self) -> Iterator[re.Match[str]]:
        """A regex match for each narrated sentence, with cues, claims and pauses blanked."""
        return SENTENCE.finditer(TOKEN.sub(_blank_mark, self.prose))

    def replace_lines(self, lines: list[str]) -> ScriptSection:
        return ScriptSection(self.scene, "\n".join(lines))

    def apply_edits(self, edits: Iterable[tuple[int, int, str]]) -> ScriptSection:
        """Return a copy with `edits` applied. Each is a start offset, an end and a replacement."""
        text = self.text
        for start, end, replacement in sorted(edits, reverse=True):
            text = text[:start] + replacement + text[end:]
        return ScriptSection(self.scene, text)


def split_sections(script: str) -> list[ScriptSection]:
    """Split the text of script.md at its scene headings, losing no characters.

    The first section is the text before any scene, and its `scene` is "".
    """
    starts = [(PREAMBLE, 0)]
    for line in re.finditer(r"(?m)^.+", blank_comments(script)):
        if heading := HEADING.fullmatch(line[0].strip()):
            # A comment that ends on the heading's line belongs to the previous section.
            start = line.start() + len(line[0]) - len(line[0].lstrip())
            starts.append((heading["scene"].lower(), start))
    ends = pairwise([*starts, (PREAMBLE, len(script))])
    return [ScriptSection(scene, script[start:end]) for (scene, start), (_, end) in ends]


def blank_comments(text: str) -> str:
    """Replace each comment in `text` with spaces, preserving offsets and line breaks."""
    return COMMENT.sub(lambda comment: comment["kept"] or _blank_match(comment), text)


def _blank_mark(token: re.Match[str]) -> str:
    is_mark = any(token[kind] is not None for kind in ("cue", "claim", "pause"))
    return _blank_match(token) if is_mark else token[0]


def _blank_match(match: re.Match[str]) -> str:
    return re.sub(r".", " ", match[0])
