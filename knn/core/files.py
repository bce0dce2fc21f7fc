"""Validated reads, atomic writes, locks and temporary directories."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from knn.core.diagnostics import Diagnostic, LessonError, format_path
from knn.core.log import logger

MAX_TEXT_BYTES = 1_000_000
RETRY_DELAYS_SECONDS = 0.01, 0.03, 0.1, 0.3, 0.6  # while another program has a file open


def read_text(path: Path) -> str:
    """Read UTF-8 text. Raise `LessonError` if `path` is missing, too large or not UTF-8."""
    if not path.is_file():
        hint = "Restore it, or create a new lesson with 'knn-explainer init'."
        raise LessonError(Diagnostic("file-not-found", "File not found.", hint, path))
    if path.stat().st_size > MAX_TEXT_BYTES:
        message = f"The file exceeds the limit of {MAX_TEXT_BYTES:,} bytes."
        raise LessonError(Diagnostic("file-too-large", message, "Shorten it.", path))
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        hint = "Save it again with the encoding set to UTF-8."
        raise LessonError(
            Diagnostic("invalid-encoding", "The file is not valid UTF-8.", hint, path, line)
        ) from None


def replace_file(source: Path, target: Path) -> None:
    """Rename `source` to `target`, retrying on `PermissionError`.

    Windows cannot rename or replace an open file, and virus scanners briefly open each new one.
    """
    for seconds in RETRY_DELAYS_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


@contextmanager
def attach_path(path: Path) -> Iterator[None]:
    """Set `path` as the filename of an `OSError` that has none, as after a failed `write`."""
    try:
        yield
    except OSError as error:
        if error.filename or not error.errno:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """Yield a directory that is deleted on exit, and is named in any error from writing to it."""
    from tempfile import TemporaryDirectory  # imported late, to keep a no-op render fast

    # Windows cannot delete a file that another process still has open.
    with TemporaryDirectory(ignore_cleanup_errors=True) as name, attach_path(Path(name).parent):
        yield Path(name)


def write_atomic(path: Path, data: bytes) -> None:
    """Write `data` so that `path` is never partly written. Create its parent directories."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        temporary_path.unlink(missing_ok=True)  # a symlink by that name would be followed
        temporary_path.write_bytes(data)
        replace_file(temporary_path, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def lock_directory(directory: Path, lock_name: str = ".lock") -> Iterator[None]:
    """Hold an exclusive lock on `directory`. The system releases it if the process is killed."""
    from filelock import FileLock, Timeout  # imported late, to keep a no-op render fast

    directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(directory / lock_name)
    try:
        acquired_lock = lock.acquire(blocking=False)
    except Timeout:
        logger.info(f"Waiting for another run that is using {format_path(directory)}…")
        acquired_lock = lock.acquire()
    with acquired_lock:
        yield
