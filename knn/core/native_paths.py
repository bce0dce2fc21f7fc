"""ASCII paths for eSpeak and PocketSphinx, which can open no others on Windows."""

import ctypes
import sys
from pathlib import Path

from knn.core.diagnostics import Diagnostic, LessonError


def get_ascii_path(path: Path | str) -> str:
    """Return the existing `path`, on Windows in its 8.3 form (ZO~1 for Zoë) if it is not ASCII."""
    name = str(path)
    if sys.platform == "win32" and not name.isascii():
        short_path = ctypes.create_unicode_buffer(32_768)
        ctypes.windll.kernel32.GetShortPathNameW(name, short_path, len(short_path))
        if not (short_path.value and short_path.value.isascii()):
            message = "The speech libraries cannot open a path with non-ASCII characters."
            raise LessonError(
                Diagnostic(
                    "non-ascii-path",
                    message,
                    "Rename the directory to use only A to Z.",
                    Path(path),
                )
            )
        return short_path.value
    return name
