"""Loads a lesson that may have errors, and attributes each error to the scene that it affects."""

from collections import defaultdict
from functools import lru_cache

from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.fingerprints import compute_fingerprint
from knn.core.project import Project, get_scene_name, walk_files
from knn.lesson.custom_placeholders import list_placeholder_files
from knn.lesson.lesson import Lesson
from knn.lesson.loading import read_lesson
from knn.server.preview.messages import WHOLE_LESSON, ErrorsByScene


def load_lesson_with_errors(project: Project, *scenes: str) -> tuple[Lesson, ErrorsByScene]:
    """Load `scenes`, or those of the cuts if none is given, and return the lesson and its errors.

    Raise `LessonError` only if the errors prevent a lesson from being constructed at all.
    """
    if list_placeholder_files(project):  # their code may read any file, so nothing is reused
        lesson, diagnostics = read_lesson(project, scenes)
    else:
        fingerprint = _compute_loader_fingerprint(project)
        lesson, diagnostics = _read_lesson_cached(project, scenes, fingerprint)
    if not lesson:
        raise LessonError(*diagnostics)
    errors = defaultdict(list)
    for diagnostic in dict.fromkeys(diagnostics):
        errors[_find_affected_scene(diagnostic, lesson)].append(str(diagnostic))
    return lesson, dict(errors)


def has_blocking_errors(scene: str | None, errors: ErrorsByScene) -> bool:
    """Return whether any of `errors` prevents `scene` from being rendered."""
    return scene in errors or WHOLE_LESSON in errors


def _compute_loader_fingerprint(project: Project) -> str:
    """Return a digest of the lesson's input files, except recordings and the scenes' helper files.

    `read_lesson` depends on neither, and recordings are slow to hash.
    """
    figures = {file for directory in project.scene_search_path for file in walk_files(directory)}
    figures -= {*map(project.find_scene_file, project.list_scene_names())}
    ignored = {*figures, *walk_files(project.recordings_directory)}
    return compute_fingerprint(file for file in project.list_input_files() if file not in ignored)


@lru_cache(maxsize=1)
def _read_lesson_cached(
    project: Project, scenes: tuple[str, ...], _fingerprint: str
) -> tuple[Lesson | None, list[Diagnostic]]:
    """Return the lesson and its errors, cached by `_fingerprint`, a digest of the input files."""
    return read_lesson(project, scenes)


def _find_affected_scene(diagnostic: Diagnostic, lesson: Lesson) -> str:
    """Return the scene whose file or script contains `diagnostic`, or else `WHOLE_LESSON`."""
    file, line = diagnostic.file, diagnostic.line
    if file and file == lesson.project.find_scene_file(get_scene_name(file)):
        return get_scene_name(file)
    if line:
        scripts = lesson.script.scene_scripts.values()
        preceding = [script for script in scripts if script.file == file and script.line <= line]
        if preceding:
            return max(preceding, key=lambda script: script.line).scene
    return WHOLE_LESSON
