"""Identifies a table's file and the source of its settings, so that hints can name either."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import Diagnostic, LessonError

SAVE_AS_HINT = "Save it again as 'Excel Workbook (.xlsx)' or as 'CSV UTF-8'."
REDUCE_SIZE_HINT = "Copy the three columns, or some of their rows, to a new file."
# The option of `init` that sets each setting.
OPTION_BY_SETTING = {
    "table.features": "--features",
    "table.label": "--label",
    "table.classes": "--classes",
    "table.sheet": "--sheet",
    "table.decimal": "--decimal",
    "table.missing_values": "--missing",
    "table.summary_labels": "--summary-labels",
    "table.class_case": "--class-case",
    "table.allow_id": "--allow-id",
    "table.most_rows": "--most-rows",
    "table.credit": "--credit",
    "course.classes": "--class-names",
    "course.features": "--feature-names",
    "course.units": "--units",
}
LIST_SETTINGS = "table.missing_values", "table.summary_labels"  # each a list, or "none"


def convert_entry(entry: str) -> str | float:
    """Return `entry` as a number if it is a plain decimal, so that TOML needs no quotes for it."""
    return json.loads(entry) if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d{1,4})?", entry) else entry


@dataclass(frozen=True)
class TableSource:
    """The path of a table, and the settings file that describes it."""

    path: Path
    settings_file: SettingsFile | None = None  # None if the settings are options of `init`

    def format_setting(self, setting: str, *values: str | int) -> str:
        """Return hint text on how to set `setting`, such as "table.sheet", to `values`.

        That is a line of lesson.toml or, if there is no settings file yet, an option of `init`.
        """
        is_list = setting in LIST_SETTINGS and values != ("none",)
        entries = [convert_entry(str(value)) for value in values] if is_list else values
        literals = [json.dumps(entry, ensure_ascii=False) for entry in entries]
        if not self.settings_file:
            is_flag = values[0] is True
            return " ".join([OPTION_BY_SETTING[setting], *([] if is_flag else literals)])
        section, key = setting.split(".")
        value = f"[{', '.join(literals)}]" if is_list or len(literals) > 1 else literals[0]
        return f"{key} = {value} under [{section}] in {self.settings_file.path.name}"

    def create_error(self, code: str, message: str, hint: str) -> LessonError:
        """Return a `LessonError` whose diagnostic points to the CSV file or workbook."""
        return LessonError(Diagnostic(code, message, hint, self.path))

    def create_setting_diagnostic(
        self, setting: str, code: str, message: str, hint: str
    ) -> Diagnostic:
        """Return a diagnostic at the lesson.toml line of `setting`, such as "table.features".

        If there is no settings file yet, it names the corresponding option of `init` instead.
        """
        if self.settings_file:
            return self.settings_file.create_diagnostic(setting.split("."), code, message, hint)
        return Diagnostic(code, f"{OPTION_BY_SETTING[setting]}: {message}", hint)
