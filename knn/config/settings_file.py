"""Parses a lesson's TOML files, and locates each error in them by line number."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from knn.config.formats import CURRENT_FORMAT
from knn.config.schema import Settings
from knn.config.validation import Key, convert_validation_error
from knn.core.diagnostics import Diagnostic, LessonError, suggest_name
from knn.core.files import read_text

# Hints by a pattern in the line that has the syntax error. The first match applies.
SYNTAX_HINTS = {
    r"=\s*-?\d+,\d": "Write numbers with a decimal point and no commas.",
    r"[−–—]\s*\d": "Change the dash to a plain minus sign (-).",
    r"[\u00a0\u200b\u202f]": "Retype the spaces on this line: one is non-breaking or zero-width.",
    r"[“”‘’„]": 'Change the curly quotes to straight ones (").',
    r"": 'Write each setting as name = value, with text in "quotes".',
}


@dataclass(frozen=True)
class SettingsFile:
    """A parsed but unvalidated TOML file, which keeps its text to find the line of a key."""

    path: Path
    text: str
    document: dict[str, Any]  # with lowercase keys

    @classmethod
    def from_file(cls, path: Path) -> SettingsFile:
        return cls.from_text(path, read_text(path))

    @classmethod
    def from_text(cls, path: Path, text: str) -> SettingsFile:
        """Parse `text`. Raise `LessonError` at `path` for invalid TOML or a newer `format`."""
        try:
            document = _lowercase_keys(tomllib.loads(text), path)
        except (ValueError, RecursionError) as error:
            raise LessonError(_convert_syntax_error(path, text, str(error))) from None
        file = cls(path, text, document)
        if (version := _parse_integer(document.get("format"))) > CURRENT_FORMAT:
            message = f"This file is in format {version}, and this release reads {CURRENT_FORMAT}."
            hint = "Upgrade knn-explainer."
            raise LessonError(file.create_diagnostic(["format"], "format-too-new", message, hint))
        return file

    def validate_settings(self) -> Settings:
        """Validate the document as lesson.toml. Raise `LessonError` with all of its errors."""
        diagnostics = list(self._check_conflicts())
        try:
            settings = Settings.model_validate(self.document)
        except ValidationError as error:
            diagnostics += convert_validation_error(
                error, Settings, self.create_diagnostic, _get_settings_hint
            )
        if diagnostics:
            raise LessonError(*diagnostics)
        return settings

    def iterate_cut_scenes(self) -> Iterator[tuple[str, str]]:
        """Yield (cut, scene) names for each scene under [cuts], even in an invalid file."""
        for cut, scenes in self._get_section("cuts").items():
            for scene in scenes if isinstance(scenes, list) else ():
                if isinstance(scene, str):
                    yield cut, scene.strip().lower()

    def create_diagnostic(self, key: Key, code: str, message: str, hint: str) -> Diagnostic:
        """Return a diagnostic at the line that sets `key`, a path such as ("voice", "pace")."""
        return Diagnostic(code, message, hint, self.path, self._find_line_number(key))

    def _find_line_number(self, key: Key) -> int:
        """Return the one-based line that sets `key`, a path such as ("voice", "pace").

        A part of the path that is not found is skipped, so a missing key gives its section's line.
        """
        lines = [re.sub(r"(^|\s)#.*", "", line) for line in self.text.split("\n")]
        line_index = 0
        for name in (re.escape(part) for part in key if isinstance(part, str)):
            key_pattern = rf"(?i)(^|[\[.{{,])\s*[\"']?{name}[\"']?\s*[=.\]]"
            string_pattern = rf"(?i)[\"']\s*{name}\s*[\"']"
            matching_indices = (
                index
                for pattern in (key_pattern, string_pattern)
                for index in range(line_index, len(lines))
                if re.search(pattern, lines[index])
            )
            line_index = next(matching_indices, line_index)
        return line_index + 1

    def _get_section(self, name: str) -> dict[str, Any]:
        section = self.document.get(name)
        return section if isinstance(section, dict) else {}

    def _check_conflicts(self) -> Iterator[Diagnostic]:
        """Yield a diagnostic for an undefined theme, equal seeds, or a k above the dot count."""
        theme, themes = self.document.get("theme"), self._get_section("themes")
        if isinstance(theme, str) and themes and theme.strip().lower() not in themes:
            message, hint = f"Unknown theme '{theme}'.", suggest_name(theme, themes)
            yield self.create_diagnostic(["theme"], "unknown-theme", message, hint)
        data = self._get_section("data")
        seed = _parse_integer(data.get("new_seed"))
        if seed >= 0 and seed == _parse_integer(data.get("train_seed")):
            message = (
                f"data.new_seed and data.train_seed are both {seed}, so the new dots would equal"
                " the training dots."
            )
            hint = "Change one of them."
            yield self.create_diagnostic(["data", "new_seed"], "equal-seeds", message, hint)
        dot_count = _parse_integer(data.get("dots"))
        for section, key in (("grey_point", "k"), ("slider", "stops")):
            value = self._get_section(section).get(key)
            k = max(map(_parse_integer, value if isinstance(value, list) else [value]), default=0)
            if k > dot_count > 0 and "table" not in self.document:
                message = f"{section}.{key} has k = {k}, which exceeds data.dots = {dot_count}."
                hint = "Decrease k, or increase data.dots."
                yield self.create_diagnostic([section, key], "k-too-large", message, hint)


def _get_settings_hint(key: Key) -> str:
    return "See docs/reference.md, which lists every setting."


def _parse_integer(value: object) -> int:
    """Return `value` as a non-negative integer, or -1 if it is not one."""
    match = re.fullmatch(r"(\d{1,20})(\.0)?", str(value).strip())
    return int(match[1]) if match else -1


def _lowercase_keys(table: dict[str, Any], path: Path) -> dict[str, Any]:
    """Lowercase the keys of `table` recursively, except the words under [voice.say]."""
    result: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in result:
            message = f"The key '{key}' is set twice, in different letter case."
            raise LessonError(Diagnostic("duplicate-key", message, "Remove one.", path))
        should_recurse = isinstance(value, dict) and key.lower() != "say"
        result[key.lower()] = _lowercase_keys(value, path) if should_recurse else value
    return result


def _convert_syntax_error(path: Path, text: str, parser_message: str) -> Diagnostic:
    lines = text.split("\n")
    match = re.search(r"\(at line (\d+)", parser_message)
    line_number = int(match[1]) if match else len(lines)
    line = lines[line_number - 1]
    hint = next(hint for pattern, hint in SYNTAX_HINTS.items() if re.search(pattern, line))
    message = f"TOML syntax error: {parser_message.split(' (at ')[0]}."
    return Diagnostic("invalid-toml", message, hint, path, line_number)
