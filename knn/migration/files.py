"""Decides what becomes of each file that an earlier release copied into a lesson.

An unchanged copy is removed, since the program's own is used in its absence. An edited one stays.
If it cannot work with this release, it is set aside. All paths are relative to the lesson.
"""

from collections.abc import Collection, Sequence
from os.path import lexists
from pathlib import Path

from knn.core.digests import compute_content_digest
from knn.core.files import read_text
from knn.core.project import Project
from knn.migration.file_changes import FileChanges, get_relative_path
from knn.migration.line_merge import measure_similarity, merge_lines
from knn.migration.release_record import ReleaseRecord
from knn.migration.scene_files import plan_scene_files, plan_source_rewrites

QUIZ_PATH = "assets/quiz.toml"  # every lesson has its own


def plan_file_changes(
    project: Project, bundled: Project, records: Sequence[ReleaseRecord]
) -> FileChanges:
    """Return which of the lesson's scenes and assets an upgrade deletes, rewrites or backs up.

    The script, the settings and the takes are planned elsewhere. `bundled` is the current release's
    lesson, and `records` describe the earlier releases that the files may come from.
    """
    changes = FileChanges()
    released = {path for record in records for path in record.files}
    present = {path for path in released if (project.source_directory / path).is_file()}
    unchanged = {path for path in present if _is_unchanged(path, project, bundled, records)}
    required = plan_scene_files(project, bundled, unchanged, changes)
    required |= _list_referenced_assets(project, required - unchanged, unchanged)
    changes.removed = unchanged - required - {QUIZ_PATH}
    plan_source_rewrites(project, bundled, changes)
    if QUIZ_PATH in unchanged or not lexists(project.source_directory / QUIZ_PATH):
        changes.written[QUIZ_PATH] = (bundled.source_directory / QUIZ_PATH).read_bytes()
    for path in sorted(present - unchanged):
        bases = [record.templates[path].split() for record in records if path in record.templates]
        if bases and (bundled.source_directory / path).is_file():
            _plan_template(path, project, bundled, bases, changes)
    overrides = present - changes.removed - {*changes.set_aside, *changes.merged, QUIZ_PATH}
    changes.overrides = sorted(
        path for path in overrides if (bundled.source_directory / path).is_file()
    )
    return changes


def list_removable_takes(
    project: Project,
    bundled: Project,
    records: Sequence[ReleaseRecord],
    used_names: Collection[str],
    protected_names: Collection[str],
) -> set[str]:
    """Return the relative paths of the take files that an upgrade can delete from the lesson.

    They are unchanged copies from a release in `records`, and are either still in `bundled` or not
    in `used_names`, the file names that the script needs. `protected_names` stay regardless: a
    later release may drop a take that the teacher's text uses.
    """
    removable = set()
    for name in {name for record in records for name in record.takes} - {*protected_names}:
        if (file := project.takes_directory / name).is_file():
            file_digest = compute_content_digest(file.read_bytes())
            is_released = any(record.takes.get(name) == file_digest for record in records)
            is_bundled = (bundled.takes_directory / name).is_file()
            if is_released and (is_bundled or name not in used_names):
                removable.add(get_relative_path(file, project))
    return removable


def _is_unchanged(
    path: str, project: Project, bundled: Project, records: Sequence[ReleaseRecord]
) -> bool:
    known_digests = {record.files.get(path) for record in records}
    if (current := bundled.source_directory / path).is_file():
        known_digests.add(compute_content_digest(current.read_bytes()))
    return compute_content_digest((project.source_directory / path).read_bytes()) in known_digests


def _list_referenced_assets(project: Project, scene_paths: set[str], paths: set[str]) -> set[str]:
    """Return the asset `paths` whose file name or directory appears in the source of `scene_paths`.

    Such a scene may open the asset directly, so an upgrade must not delete it.
    """
    source = b"".join(
        (project.source_directory / path).read_bytes() for path in scene_paths
    ).lower()
    assets = (Path(path) for path in paths - {QUIZ_PATH} if path.startswith("assets/"))
    return {
        asset.as_posix()
        for asset in assets
        if any(name.lower().encode() in source for name in (asset.name, asset.parent.as_posix()))
    }


def _plan_template(
    path: str, project: Project, bundled: Project, bases: list[list[str]], changes: FileChanges
) -> None:
    """Add to `changes` a three-way merge of the edited template `path` with the current release's.

    `bases` has the line digests of each earlier released version. On a conflict, the teacher's file
    is marked to be moved to backup instead.
    """
    own_lines = read_text(project.source_directory / path).split("\n")
    # An earlier upgrade may have left a template that is older than its lesson.
    base = max(reversed(bases), key=lambda base: measure_similarity(base, own_lines))
    merged = merge_lines(base, read_text(bundled.source_directory / path).split("\n"), own_lines)
    if merged is None:
        changes.set_aside[path] = "this release changes the lines that you edited"
    elif merged != own_lines:
        changes.written[path] = "\n".join(merged).encode()
        changes.merged.append(path)
