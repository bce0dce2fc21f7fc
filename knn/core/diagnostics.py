"""Errors in the user's input, which are reported with a file and line and no traceback."""

import errno
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

DISK_FULL_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
MAX_WINDOWS_PATH_LENGTH = 247  # for a directory; a file may have 12 more characters


@dataclass(frozen=True)
class Diagnostic:
    """One error. It is printed as "file:line: message hint [code]"."""

    code: str  # stable, unlike the wording, so tests assert on it
    message: str
    hint: str = ""  # how to fix it
    file: Path | None = None
    line: int | None = None

    def __str__(self) -> str:
        location = ""
        if self.file:
            location = format_path(self.file) + (f":{self.line}: " if self.line else ": ")
        return f"{location}{self.message} {self.hint}".rstrip() + f" [{self.code}]"


# Records a diagnostic at a location that the callee knows. Takes its code, message and hint.
type Reporter = Callable[[str, str, str], None]


class LessonError(Exception):
    """Stops a command with one or more diagnostics."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def raise_if_errors(diagnostics: Iterable[Diagnostic]) -> None:
    """Raise `LessonError` with the distinct `diagnostics` in file order, unless there are none."""
    unique = list(dict.fromkeys(diagnostics))
    if unique:
        raise LessonError(
            *sorted(unique, key=lambda diagnostic: (str(diagnostic.file), diagnostic.line or 0))
        )


def convert_os_error(error: OSError) -> Diagnostic:
    """Return a user-facing diagnostic for `error`, with the file that it concerns.

    It has a hint for a full disk and, on Windows, for a file in use or a path that is too long.
    """
    names = [os.fsdecode(name) for name in (error.filename, error.filename2) if name]
    paths = [Path(name.removeprefix("file:")).absolute() for name in names]  # FFmpeg's prefix
    message, hint = f"{str(error.strerror or error).rstrip('.')}.", ""
    if error.errno in DISK_FULL_ERRNOS:
        hint = "Free some space on that drive, then run the command again."
        return Diagnostic("disk-full", message, hint, paths[0] if paths else None)
    if sys.platform == "win32" and paths:
        longest = max(paths, key=lambda path: len(str(path)))
        if isinstance(error, PermissionError):
            hint = "If it is open in another program, such as a player, close it and try again."
        elif isinstance(error, FileNotFoundError) and len(str(longest)) > MAX_WINDOWS_PATH_LENGTH:
            hint = "Move the directory closer to the root of its drive, or give it a shorter name."
            return Diagnostic("path-too-long", "The path is too long for Windows.", hint, longest)
    return Diagnostic("os-error", message, hint, paths[0] if paths else None)


def find_closest_name(name: str, known_names: Iterable[str]) -> str | None:
    """Return the name in `known_names` that `name` is a likely misspelling of, if any."""
    return next(iter(get_close_matches(name, list(known_names), n=1)), None)


def suggest_name(name: str, known_names: Iterable[str], fallback: str = "") -> str:
    """Return "Did you mean …?" with the item of `known_names` that is closest to `name`.

    If none is close, return `fallback` or, if that is empty, a sentence that lists `known_names`.
    """
    choices = list(known_names)
    if closest_name := find_closest_name(name, choices):
        return f"Did you mean '{closest_name}'?"
    return fallback or f"Choose from: {', '.join(choices)}."


def format_path(path: Path) -> str:
    """Format `path` relative to the working directory if it is inside it, and else as it is."""
    absolute_path = Path(os.path.abspath(path))  # noqa: PTH100 (symlinks must stay unresolved)
    return str(
        absolute_path.relative_to(Path.cwd()) if absolute_path.is_relative_to(Path.cwd()) else path
    )
