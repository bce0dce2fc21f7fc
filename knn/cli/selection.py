"""Resolves the cut or cue that an argument names, before anything is rendered."""

from knn.core.diagnostics import Diagnostic, LessonError, suggest_name
from knn.core.project import Project
from knn.language.spelling import resolve_spelling
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_lesson, select_scenes


def load_cut(project: Project, name: str | None) -> tuple[Lesson, str]:
    """Return the lesson, restricted to the cut `name` (by default the first), and that name."""
    lesson = load_lesson(project, check_claims=False)
    name = resolve_cut_name(lesson, name)
    return select_scenes(lesson, lesson.settings.cuts[name]), name


def resolve_cut_name(lesson: Lesson, name: str | None, scene_option: str = "") -> str:
    """Return `name`, or the first cut if it is None. Raise `LessonError` for an unknown cut.

    If `name` is a scene, the error's hint recommends `scene_option`, a flag such as "--scene".
    """
    cuts = lesson.settings.cuts
    name = next(iter(cuts)) if name is None else name
    if name not in cuts:
        hint = suggest_name(name, cuts)
        if scene_option and name in lesson.project.list_scene_names():
            hint = f"For that scene alone, use {scene_option} {name}."
        raise LessonError(Diagnostic("unknown-cut", f"Unknown cut '{name}'.", hint))
    return name


def resolve_cue_name(lesson: Lesson, scene: str, name: str | None) -> str | None:
    """Return the cue `name` in the spelling (British or American) that the script of `scene` uses.

    Return None if `name` is None. Raise `LessonError` if the scene has no such cue.
    """
    if name is None:
        return None
    cue_names = [cue.name for cue in lesson.script.scene_scripts[scene].cues]
    if (name := resolve_spelling(cue_names, name)) not in cue_names:
        message = f"The scene '{scene}' has no cue '{name}'."
        raise LessonError(Diagnostic("unknown-cue", message, suggest_name(name, cue_names)))
    return name
