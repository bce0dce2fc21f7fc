"""Derives a lesson that uses a different theme from the one in its settings."""

from dataclasses import replace

from knn.config.settings_file import SettingsFile
from knn.config.theme_contrast import check_theme_contrast
from knn.core.diagnostics import Diagnostic, LessonError, raise_if_errors, suggest_name
from knn.core.project import BUNDLED
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_script


def apply_theme(lesson: Lesson, name: str) -> Lesson:
    """Return `lesson` in the theme `name`, with that theme's colour names in its script.

    A theme that the lesson lacks is looked up in the bundled settings. Raise `LessonError` if it is
    unknown, or has too little contrast.
    """
    themes = lesson.settings.themes
    if name not in themes:
        themes = SettingsFile.from_file(BUNDLED.settings_file).validate_settings().themes | themes
    if name not in themes:
        hint = suggest_name(name, themes)
        raise LessonError(Diagnostic("unknown-theme", f"Unknown theme '{name}'.", hint))
    settings = lesson.settings.model_copy(update={"theme": name, "themes": themes})
    lesson = replace(lesson, settings=settings)
    script, diagnostics = load_script(
        lesson.project, lesson.placeholders, settings.voice.say, lesson.scenes
    )
    raise_if_errors([*diagnostics, *check_theme_contrast(settings, lesson.settings_file)])
    return replace(lesson, script=script)


def apply_theme_to_visuals(lesson: Lesson, name: str) -> Lesson:
    """Return `lesson` in the colour theme `name`, with its labels updated but not its narration.

    The narration keeps the old colour names, so that the takes and timing remain valid.
    """
    themed = apply_theme(lesson, name)
    scene_scripts = {
        scene: replace(scene_script, elements=lesson.script.scene_scripts[scene].elements)
        for scene, scene_script in themed.script.scene_scripts.items()
    }
    return replace(themed, script=replace(themed.script, scene_scripts=scene_scripts))
