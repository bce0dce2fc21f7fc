"""Detects changes to the files of a lesson and of the program.

Editors save in many different ways, so a file system event only triggers a scan. The changes are
then found by comparing modification times and sizes.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from knn.core.fingerprints import list_program_files
from knn.core.project import PACKAGE_DIRECTORY, Project

# Open and close events are left out, since every build causes many of them.
WATCHED_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    events.FileModifiedEvent,
]


class FileWatcher(events.FileSystemEventHandler):
    """Watches the lesson's and program's files, and on a change calls `on_event` in a thread."""

    def __init__(self, project: Project, on_event: Callable[[], object]) -> None:
        self._project, self._on_event = project, on_event
        self._observer = Observer()
        self._directory_inodes: dict[Path, int] = {}  # to detect that a directory was replaced
        self._file_states: dict[Path, tuple[int, int] | None] = {}

    def start(self) -> None:
        self._observer.start()
        self.scan_for_changes()

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._on_event()

    def scan_for_changes(self) -> set[Path]:
        """Return the files that were created, modified or deleted since the previous call."""
        project = self._project
        files = [*project.list_input_files(), *project.list_take_files(), *list_program_files()]
        self._update_watches(files)
        file_states = {file: _read_file_state(file) for file in files}
        changed_files = {file for file, _ in file_states.items() ^ self._file_states.items()}
        self._file_states = file_states
        return changed_files

    def _update_watches(self, files: list[Path]) -> None:
        """Subscribe to file system events in the directories of `files` and their link targets.

        The assets, scenes and program directories are watched recursively.
        """
        project = self._project
        roots = project.assets_directory, *project.scene_search_path, PACKAGE_DIRECTORY
        trees = set(map(_resolve_path, roots))
        parents = {project.source_directory, *(file.parent for file in files)}
        parents |= {_resolve_path(link).parent for link in filter(os.path.islink, files)}
        outside = {path for path in map(_resolve_path, parents) if trees.isdisjoint(path.parents)}
        inodes = {}
        for directory in outside | trees:
            with suppress(OSError, ValueError):  # it does not exist
                inodes[directory] = directory.stat().st_ino
        # An emitter stops when its directory is deleted.
        are_emitters_alive = all(emitter.is_alive() for emitter in self._observer.emitters)
        if inodes != self._directory_inodes or not are_emitters_alive:
            self._observer.unschedule_all()
            self._directory_inodes = inodes
            for directory in filter(Path.is_dir, inodes):
                is_tree = directory in trees
                with suppress(FileNotFoundError, PermissionError):
                    self._observer.schedule(
                        self, str(directory), recursive=is_tree, event_filter=WATCHED_EVENTS
                    )


def _resolve_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a symlink loop


def _read_file_state(path: Path) -> tuple[int, int] | None:
    """Return the modification time and size of `path`, or None if they cannot be read."""
    try:
        status = path.stat()
    except OSError:  # a dangling symlink, or a file that an editor is replacing
        return None
    return status.st_mtime_ns, status.st_size
