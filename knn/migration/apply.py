"""Writes an `UpgradePlan`, in an order that makes an interrupted upgrade safe to repeat."""

from contextlib import suppress
from itertools import count
from os.path import lexists
from pathlib import Path

from knn.config.formats import CURRENT_FORMAT
from knn.core.files import write_atomic
from knn.core.project import Project
from knn.migration.plan import UpgradePlan

ORIGINALS, SET_ASIDE, REPORT = "originals", "set-aside", "what-changed.txt"


def get_upgrade_directory(project: Project) -> Path:
    return project.source_directory / f"upgrade-to-format-{CURRENT_FORMAT}"


def apply_upgrade(plan: UpgradePlan, report: str) -> None:
    """Write and delete the lesson's files per `plan`, after backing up those that it overwrites.

    The backups and the `report` text are saved in the lesson's upgrade-to-format-N/ directory.
    """
    project, files = plan.project, plan.files
    directory = get_upgrade_directory(project)
    contents = {
        **{project.source_directory / name: content for name, content in files.written.items()},
        project.script_file: plan.script_content,
        # Written last, because its format number marks the upgrade as complete.
        project.settings_file: plan.settings_content,
    }
    changes = {
        path: content for path, content in contents.items() if not _has_content(path, content)
    }
    for path in filter(Path.exists, changes):
        backup = directory / ORIGINALS / path.relative_to(project.source_directory)
        _write_backup(backup, path.read_bytes())
    for name in files.set_aside:
        _write_backup(directory / SET_ASIDE / name, (project.source_directory / name).read_bytes())
    _write_backup(directory / REPORT, report.encode())
    for name in sorted({*files.removed, *files.set_aside}):
        _remove_copy(project, plan.bundled, name)
    for path, content in changes.items():
        write_atomic(path.resolve(), content)  # preserves a symlink


def _remove_copy(project: Project, bundled: Project, name: str) -> None:
    """Delete the lesson's copy of the bundled file `name`, and any directories left empty.

    If its directory is a symlink, overwrite it with the version in `bundled` instead.
    """
    path = project.source_directory / name
    if path.parent.resolve() != (project.source_directory.resolve() / name).parent:
        # Its directory is a symlink, so other lessons or the program itself may need the file.
        if (current := bundled.source_directory / name).is_file() and not path.samefile(current):
            write_atomic(path.resolve(), current.read_bytes())
        return
    path.unlink()
    with suppress(OSError):  # the directory is not empty
        for parent in Path(name).parents[:-2]:  # up to assets/ or scenes/, which stay
            (project.source_directory / parent).rmdir()


def _write_backup(path: Path, content: bytes) -> None:
    """Write `content` to `path`, or to a numbered name if a different file is already there."""
    for number in count(1):
        candidate = path.with_stem(f"{path.stem}-{number}") if number > 1 else path
        if _has_content(candidate, content):
            return
        if not lexists(candidate):
            write_atomic(candidate, content)
            return


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
