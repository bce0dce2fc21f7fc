"""Checks that the available fonts have a glyph for each character of a text."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import uharfbuzz

from knn.core.diagnostics import Diagnostic
from knn.core.files import read_text
from knn.core.project import Project

TYPST_MISSING_GLYPH = re.compile(r'the text `(".+?")` could not be displayed')


class MissingGlyphError(Exception):
    """No available font has a glyph for `text`, which is one character or one cluster."""

    code = "missing-glyph"
    message_template = "No available font has {}."

    def __init__(self, text: str, hint: str = "Use another character.") -> None:
        super().__init__(self.message_template.format(format_characters(text)))
        self.text, self.hint = text, hint

    def create_diagnostic(self, source_files: Iterable[Path], hint: str = "") -> Diagnostic:
        """Return a diagnostic at the first line of `source_files` that contains `text`, if any."""
        for file in source_files:
            lines = unicodedata.normalize("NFC", read_text(file)).split("\n")
            for line_number, line in enumerate(lines, start=1):
                if unicodedata.normalize("NFC", self.text) in line:
                    return Diagnostic(self.code, str(self), hint or self.hint, file, line_number)
        return Diagnostic(self.code, str(self), hint or self.hint)


class MixedDirectionError(MissingGlyphError):
    """A label mixes the right-to-left character `text` with left-to-right letters or digits."""

    code = "mixed-direction"
    message_template = "A label cannot mix right-to-left {} with left-to-right letters or digits."


def check_direction(text: str) -> None:
    """Raise `MixedDirectionError` if `text` needs bidirectional layout, which labels lack."""
    characters = {unicodedata.bidirectional(character): character for character in text}
    right_to_left = characters.get("R") or characters.get("AL")
    if right_to_left and characters.keys() & {"L", "EN", "AN"}:
        raise MixedDirectionError(right_to_left, "Split the label, or use Manim's MarkupText.")


class FontCoverage:
    """The characters that a lesson's regular and bold fonts can draw."""

    def __init__(self, project: Project) -> None:
        paths = project.regular_font, project.bold_font
        code_points = {path: _read_code_points(path) for path in paths}
        self.unreadable_paths = [path for path in code_points if not code_points[path]]
        self._code_point_sets = list(filter(None, code_points.values()))

    def list_missing_characters(self, text: str) -> list[str]:
        """Return the characters of `text` that any readable font lacks, formatted for a message."""
        return [
            format_characters(character)
            for character in text
            if any(ord(character) not in code_points for code_points in self._code_point_sets)
        ]

    def check_glyphs(self, text: str) -> None:
        """Raise `MissingGlyphError` for the first character of `text` that a font lacks."""
        for character in text:
            if not character.isspace() and self.list_missing_characters(character):
                raise MissingGlyphError(character)


def format_characters(text: str) -> str:
    """Return `text` in quotes, followed by its Unicode code points."""
    code_points = " ".join(f"U+{ord(character):04X}" for character in text)
    return f"'{text}' ({code_points})"


def check_typst_glyphs(source: bytes | Path, **compile_options: Any) -> None:
    """Raise `MissingGlyphError` if Typst would draw part of `source` as a placeholder box.

    Typst reports a missing glyph only under a PDF standard that forbids one. Other errors are
    ignored: they concern that standard alone, or the caller's own compilation raises them.
    """
    import typst  # slow to import

    try:
        typst.compile(source, pdf_standards=["a-2b"], **compile_options)  # type: ignore[type-var]
    except typst.TypstError as error:
        if match := TYPST_MISSING_GLYPH.search(error.diagnostic):
            # The message quotes the text as a string literal, with escapes such as \u{e000}.
            text = re.sub(r"\\u\{(\w+)\}", lambda escape: chr(int(escape[1], 16)), match[1][1:-1])
            raise MissingGlyphError(text) from None


def _read_code_points(path: Path) -> set[int]:
    """Return the code points that the font at `path` has glyphs for: none if missing or corrupt."""
    return set(uharfbuzz.Face(path.read_bytes()).unicodes) if path.is_file() else set()
