"""The on-disk cache. A key is a digest of all the inputs of its value."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knn.core.cache.serialization import deserialize, serialize
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.digests import compute_digest
from knn.core.files import lock_directory, write_atomic

MAX_CACHE_BYTES = 500_000_000
CHECKSUM_BYTES = 16
ENTRY_NAME = re.compile(r"[0-9a-f]{32}|\.[0-9a-f]{32}\.\d+\.partial")


@dataclass(frozen=True)
class Cache:
    """An on-disk key-value store, with one file for each entry. A corrupt entry counts as absent.

    With `ignore_existing`, every lookup misses, but `require` still reads what this run wrote.
    """

    directory: Path
    ignore_existing: bool = False

    def get(self, key: str) -> Any | None:
        return None if self.ignore_existing else self._load_entry(key)

    def has(self, key: str) -> bool:
        return not self.ignore_existing and self._read_verified(key) is not None

    def require(self, key: str) -> Any:
        """Return the value for `key`, which must already be cached, even under `ignore_existing`.

        Raise `LessonError` if it is absent, which means that the cache was cleared during the run.
        """
        if (value := self._load_entry(key)) is None:
            message, hint = "The cache was cleared during the render.", "Run the command again."
            raise LessonError(Diagnostic("cache-cleared", message, hint, self.directory))
        return value

    def put(self, key: str, value: object) -> None:
        data = serialize(value)
        write_atomic(self.get_entry_path(key), _compute_checksum(key, data) + data)

    def get_or_compute[T](self, key: str, compute: Callable[[], T]) -> T:
        """Return the entry for `key`, or compute and store it. A failure to store it is ignored."""
        value = self.get(key)
        if value is None:
            value = compute()
            with suppress(OSError):
                self.put(key, value)
        return value

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the cache's inter-process lock, and evict the least recently used entries on exit.

        The lock stops another command from evicting an entry that is in use.
        """
        with lock_directory(self.directory):
            try:
                yield
            finally:
                self.prune()

    def prune(self, max_bytes: int = MAX_CACHE_BYTES) -> None:
        """Delete the least recently used entries beyond `max_bytes`, and no other file."""
        entries = []
        for path in self.directory.glob("*"):
            with suppress(FileNotFoundError):  # `check` writes entries without taking the lock
                if ENTRY_NAME.fullmatch(path.name) and path.is_file():
                    entries.append((path, path.stat()))
        total_bytes = 0
        for path, status in sorted(entries, key=lambda entry: -entry[1].st_mtime_ns):
            total_bytes += status.st_size
            if total_bytes > max_bytes:
                with suppress(FileNotFoundError, PermissionError):  # on Windows, if it is open
                    path.unlink()

    def get_entry_path(self, key: str) -> Path:
        return self.directory / compute_digest(key)

    def _load_entry(self, key: str) -> Any | None:
        if (data := self._read_verified(key)) is not None:
            with suppress(ValueError):
                return deserialize(data)
        return None

    def _read_verified(self, key: str) -> bytes | None:
        stored, path = b"", self.get_entry_path(key)
        with suppress(OSError):
            if path.is_file():
                stored = path.read_bytes()
                os.utime(path)
        checksum, data = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        return data if checksum == _compute_checksum(key, data) else None


def _compute_checksum(key: str, data: bytes) -> bytes:
    return bytes.fromhex(compute_digest(key, data))
