"""Detects a lesson that must be upgraded, or that has an unresolved merge conflict.

Every command runs these checks at start-up, so this module must import nothing heavy.
"""

import re
from pathlib import Path

from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import read_text

# Increment when a release changes the bundled scenes, script or templates: tools/record_format.py.
CURRENT_FORMAT = 3
UPGRADE_HINT = "Run the 'upgrade' command, which keeps your changes and the original files."
FORMAT_SETTING = re.compile(
    r"""^[ \t]*["']?format["']?\s*=[ \t"']*(\d{1,20})\b""", re.IGNORECASE | re.MULTILINE
)
CONFLICT_MARKERS = re.compile(r"^<{7} .*\n(?:.*\n)*?={7}\n", re.MULTILINE)


def read_outdated_format(settings_file: Path) -> int | None:
    """Return the format version in `settings_file` if the lesson needs an upgrade, or else None."""
    match = FORMAT_SETTING.search(_read_text_or_empty(settings_file))
    return int(match[1]) if match and 0 < int(match[1]) < CURRENT_FORMAT else None


def require_current_format(settings_file: Path) -> None:
    """Raise `LessonError` if `settings_file` is in a format older than `CURRENT_FORMAT`."""
    if version := read_outdated_format(settings_file):
        message = f"This lesson is in format {version}, and this release reads {CURRENT_FORMAT}."
        raise LessonError(Diagnostic("upgrade-required", message, UPGRADE_HINT, settings_file))


def require_no_merge_conflict(*files: Path) -> None:
    """Raise `LessonError` if one of `files` has Git's conflict markers.

    They appear after a pull into a clone in which the bundled lesson was edited.
    """
    for file in files:
        if match := CONFLICT_MARKERS.search(_read_text_or_empty(file)):
            message = "This file has an unresolved Git merge conflict."
            hint = (
                f"Restore your version with 'git checkout --theirs assets/{file.name}' (after a"
                " merge, but not a stash or rebase, write --ours). Then run the 'upgrade' command."
            )
            line_number = match.string.count("\n", 0, match.start()) + 1
            raise LessonError(Diagnostic("merge-conflict", message, hint, file, line_number))


def _read_text_or_empty(file: Path) -> str:
    try:
        return read_text(file)
    except LessonError:
        return ""  # loading the lesson reports this together with its other errors
