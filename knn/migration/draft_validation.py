"""Validates a draft of the script against the teacher's data, before anything is written."""

from dataclasses import dataclass
from pathlib import Path

from knn.config.schema import Settings
from knn.core.diagnostics import Diagnostic
from knn.migration.script_sections import ScriptSection
from knn.model.facts import Facts
from knn.script.document import Script
from knn.script.placeholders import Placeholders
from knn.script.reader import read_script


@dataclass(frozen=True)
class DraftValidator:
    settings: Settings
    facts: Facts
    temporary_directory: Path

    def parse_script(self, text: str) -> tuple[Script, list[Diagnostic]]:
        file = self.temporary_directory / "script.md"
        file.write_text(text, "utf-8")
        placeholders = Placeholders(self.facts, self.settings.colours)
        return read_script(file, placeholders, self.settings.voice.say)

    def list_errors(self, section: ScriptSection) -> list[Diagnostic]:
        """Return the errors from parsing one script section alone, with the lesson's data."""
        title = "# A title\n" if section.scene else ""
        return self.parse_script(title + section.text)[1]
