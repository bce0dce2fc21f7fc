"""Writes a set of output files atomically, and never over a user's or another lesson's file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from knn.core.diagnostics import Diagnostic, LessonError, format_path, raise_if_errors
from knn.core.digests import compute_file_digest
from knn.core.files import attach_path, lock_directory, replace_file
from knn.core.log import logger
from knn.core.manifest import (
    MANIFEST_NAME,
    Manifest,
    ManifestEntry,
    compute_owner_ids,
    read_manifest,
    write_manifest,
)

LOCK_NAME = ".knn-explainer.lock"  # differs from the cache's, as --out may name the cache
STAGING_NAME = ".knn-explainer.partial"


class OutputTransaction:
    """A set of staged files that are moved into `directory` together, or not at all."""

    def __init__(self, directory: Path, lesson_directory: Path) -> None:
        self.directory = directory
        self._owner_ids = compute_owner_ids(lesson_directory, directory)
        self._staged_names: list[str] = []
        self._kept_names: list[str] = []
        self._obsolete_names: list[str] = []
        self._digests: dict[str, str] = {}

    @property
    def paths(self) -> list[Path]:
        return [self.directory / name for name in sorted([*self._staged_names, *self._kept_names])]

    def keep_file(self, name: str) -> None:
        """Count the existing, up-to-date file `name` among the outputs, without rewriting it."""
        self._kept_names.append(name)

    def list_previous_outputs(self) -> list[str]:
        """Return the relative paths of the files that earlier runs wrote to `directory`."""
        return list(read_manifest(self.directory))

    def mark_obsolete(self, name: str) -> None:
        """Delete the old output file `name` on commit, unless this transaction includes it.

        A file that the user edited, or that another lesson wrote, is not deleted.
        """
        self._obsolete_names.append(name)

    def stage_file(self, name: str) -> Path:
        """Return the temporary path at which to write the output `name`."""
        if name not in self._staged_names:
            self._staged_names.append(name)
        self._digests.pop(name, None)
        path = self.directory / STAGING_NAME / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write_file(self, name: str, content: str | bytes) -> None:
        self.stage_file(name).write_bytes(content.encode() if isinstance(content, str) else content)

    def compute_staged_digest(self, name: str) -> str:
        """Return the digest of the staged file `name`. It is cached, since videos are large."""
        if name not in self._digests:
            self._digests[name] = compute_file_digest(self.directory / STAGING_NAME / name)
        return self._digests[name]

    def commit(self) -> None:
        """Move the staged files into place and update the manifest. Back up edited outputs."""
        manifest = read_manifest(self.directory)
        self._require_no_foreign_outputs(manifest)
        new_digests = {name: self.compute_staged_digest(name) for name in self._staged_names}
        old_digests = {
            name: compute_file_digest(self.directory / name) for name in self._staged_names
        }
        changed_names = [
            name for name in self._staged_names if old_digests[name] != new_digests[name]
        ]
        existing_names = [name for name in changed_names if os.path.lexists(self.directory / name)]
        raise_if_errors(
            Diagnostic(
                "untracked-file",
                f"Refusing to overwrite this file: it is not listed in {MANIFEST_NAME}.",
                "Move it, or pass a different directory to --out.",
                self.directory / name,
            )
            for name in existing_names
            if name not in manifest or not (self.directory / name).is_file()
        )
        obsolete_names = {
            name for name in self._obsolete_names if self._is_owner(manifest.get(name))
        }
        obsolete_names -= {*self._staged_names, *self._kept_names}
        moves, notes = [], []
        for name in changed_names:
            path = self.directory / name
            if name in existing_names and old_digests[name] not in manifest[name].digests:
                moves.append((path, backup := _find_backup_path(path)))
                notes.append(f"{format_path(path)} was edited, so it is kept as {backup.name}.")
            elif name in existing_names:
                moves.append((path, self._create_discard_path()))
            moves.append((self.stage_file(name), path))
        for name in sorted(obsolete_names):
            if self._is_unchanged(name, manifest[name].digests):
                moves.append((self.directory / name, self._create_discard_path()))
                notes.append(f"Deleted {format_path(self.directory / name)}, now unused.")
        # The manifest lists both versions until the moves end, in case they are interrupted.
        pending = {
            name: ManifestEntry(
                [*(manifest[name].digests if name in manifest else []), new_digests[name]],
                self._owner_ids,
            )
            for name in new_digests
        }
        write_manifest(self.directory, manifest | pending)
        _move_all_or_none(moves)
        for note in notes:
            logger.warning(note)
        remaining = {name: entry for name, entry in manifest.items() if name not in obsolete_names}
        for name in remaining.keys() & self._kept_names:
            remaining[name] = replace(remaining[name], owner_ids=self._owner_ids)
        written = {
            name: ManifestEntry([new_digests[name]], self._owner_ids) for name in new_digests
        }
        write_manifest(self.directory, remaining | written)

    def _is_owner(self, entry: ManifestEntry | None) -> bool:
        return entry is not None and any(owner in entry.owner_ids for owner in self._owner_ids)

    def _require_no_foreign_outputs(self, manifest: Manifest) -> None:
        """Raise `LessonError` if a file that this transaction outputs is another lesson's."""
        foreign_names = [
            name
            for name in sorted(manifest.keys() & {*self._staged_names, *self._kept_names})
            if manifest[name].owner_ids and not self._is_owner(manifest[name])
            if os.path.lexists(self.directory / name)
        ]
        if foreign_names:
            message = f"Refusing to overwrite another lesson's outputs: {', '.join(foreign_names)}."
            hint = (
                "Pass a different directory to --out. If this lesson wrote them before it was "
                "moved or renamed, delete them and run the command again."
            )
            raise LessonError(Diagnostic("foreign-output", message, hint, self.directory))

    def _create_discard_path(self) -> Path:
        """Return a unique path for a replaced output, from which a rollback can restore it."""
        return self.directory / STAGING_NAME / secrets.token_hex(8)

    def _is_unchanged(self, name: str, digests: list[str]) -> bool:
        path = self.directory / name
        is_linked = path.resolve() != self.directory.resolve() / name
        return path.is_file() and not is_linked and compute_file_digest(path) in digests


@contextmanager
def open_transaction(directory: Path, lesson_directory: Path) -> Iterator[OutputTransaction]:
    """Lock the output `directory`, and yield a transaction that commits unless the block raises.

    `lesson_directory` identifies the lesson that is recorded as the owner of the files.
    """
    with attach_path(directory), lock_directory(directory, LOCK_NAME):
        staging = directory / STAGING_NAME
        shutil.rmtree(staging, ignore_errors=True)
        # On Windows it survives if an old video in it is still open. A symlink is rejected.
        staging.mkdir(exist_ok=staging.resolve() == directory.resolve() / STAGING_NAME)
        transaction = OutputTransaction(directory, lesson_directory)
        try:
            yield transaction
            transaction.commit()
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _find_backup_path(path: Path) -> Path:
    candidates = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    return next(backup for backup in candidates if not os.path.lexists(backup))


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    """Rename each (source, target) pair in `moves`. If one fails, undo the others and re-raise.

    A rename fails on Windows if the file is open, as in a video player.
    """
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(source, target)
    except BaseException:
        for source, target in reversed(moves):
            if not os.path.lexists(source):
                replace_file(target, source)
        raise
