"""Decides which of a lesson's scene and figure files stay, and updates those that do."""

from contextlib import suppress
from pathlib import Path

from knn.core.diagnostics import LessonError
from knn.core.digests import compute_content_digest
from knn.core.files import read_text
from knn.core.project import Project, walk_files
from knn.lesson.scene_imports import list_source_files
from knn.migration.file_changes import FileChanges, encode_like, get_relative_path
from knn.migration.scene_source import ApiRenames, list_missing_imports, rewrite_sources


def plan_scene_files(
    project: Project, bundled: Project, unchanged: set[str], changes: FileChanges
) -> set[str]:
    """Return the relative paths of the Python files that must stay because edited scenes need them.

    `unchanged` has the paths that the teacher has not edited. A scene that imports a removed name
    is recorded in `changes`: to be moved to backup if `bundled` has a replacement, or else as
    broken. A scene and its figures always come from one release, since only the scene API is
    stable.
    """
    renames, required, unedited_scenes = ApiRenames.read(), set[str](), []
    for scene, scene_file in project.list_own_scene_files().items():
        files = list_source_files(scene_file, [project.scenes_directory])
        paths = {get_relative_path(file, project) for file in files}
        module_paths = {path for path in paths if not path.endswith("/__init__.py")}
        if paths <= unchanged:
            unedited_scenes.append(module_paths)
            continue
        sources = _read_sources(files).values()
        missing = [name for source in sources for name in list_missing_imports(source, renames)]
        if missing and scene in bundled.list_own_scene_files():
            overrides = {p for p in module_paths if (bundled.source_directory / p).is_file()}
            for path in {get_relative_path(scene_file, project)} | (overrides - unchanged):
                changes.set_aside[path] = f"its scene imports {missing[0]}, which no longer exists"
            continue
        if missing:
            changes.broken_scenes[scene] = missing[0]
        required |= module_paths
    while shared := [paths for paths in unedited_scenes if paths & required and paths - required]:
        required = required.union(*shared)
    return required


def plan_source_rewrites(project: Project, bundled: Project, changes: FileChanges) -> None:
    """Add to `changes` the new source of each kept file in scenes/ that uses a renamed API name."""
    files = [
        file
        for file in walk_files(project.scenes_directory)
        if file.suffix == ".py" and not _will_be_bundled(file, project, bundled, changes)
    ]
    sources = _read_sources(files)
    for file, source in rewrite_sources(sources, ApiRenames.read()).items():
        if source != sources[file]:
            changes.written[path := get_relative_path(file, project)] = encode_like(file, source)
            changes.rewritten.append(path)


def list_bundled_scenes(project: Project, bundled: Project, changes: FileChanges) -> list[str]:
    """Return the scenes that will run the current release's code after the upgrade's `changes`."""
    own_files = project.list_own_scene_files()
    return [
        scene
        for scene in bundled.list_own_scene_files()
        if scene not in own_files or _will_be_bundled(own_files[scene], project, bundled, changes)
    ]


def _will_be_bundled(file: Path, project: Project, bundled: Project, changes: FileChanges) -> bool:
    """Return whether the upgrade removes the lesson's `file`, or it equals the bundled one."""
    path = get_relative_path(file, project)
    if path in changes.removed or path in changes.set_aside:
        return True
    current = bundled.source_directory / path
    return current.is_file() and (
        compute_content_digest(current.read_bytes()) == compute_content_digest(file.read_bytes())
    )


def _read_sources(files: list[Path]) -> dict[Path, str]:
    sources = {}
    for file in files:
        with suppress(LessonError):  # rendering reports it
            sources[file] = read_text(file)
    return sources
