"""Loads a lesson from its directory, collecting all of its diagnostics in one pass."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from knn.config.formats import require_current_format
from knn.config.logo import load_logo
from knn.config.schema import Settings
from knn.config.settings_file import SettingsFile
from knn.config.theme_contrast import check_theme_contrast
from knn.core.cache.memoization import attach_cache
from knn.core.diagnostics import Diagnostic, LessonError, raise_if_errors, suggest_name
from knn.core.fingerprints import compute_source_fingerprint
from knn.core.project import BUNDLED, Project
from knn.lesson.custom_placeholders import compute_custom_placeholders, list_placeholder_files
from knn.lesson.lesson import Lesson
from knn.lesson.script_checks import check_script, check_script_claims, find_excluded_scenes
from knn.lesson.table_facts import describe_table, load_facts
from knn.script.conditions import CustomValues
from knn.script.document import Script
from knn.script.placeholders import Placeholders
from knn.script.reader import read_script


def load_lesson(
    project: Project, scenes: Sequence[str] = (), *, check_claims: bool = True
) -> Lesson:
    """Load and validate `project`'s settings, data and script, or raise `LessonError`.

    `scenes` names the scenes to check and select, and defaults to all that any cut uses.
    `check_claims` also verifies the script's claims against the data.
    """
    source_fingerprint = compute_source_fingerprint(project)
    lesson, diagnostics = read_lesson(project, scenes, check_claims=check_claims)
    raise_if_errors(diagnostics)
    assert lesson
    return replace(lesson, source_fingerprint=source_fingerprint)


def select_scenes(lesson: Lesson, scenes: Sequence[str]) -> Lesson:
    """Restrict `lesson` to `scenes`. Raise `LessonError` for each false claim in them."""
    raise_if_errors(check_script_claims(lesson.script, lesson.facts, scenes))
    return replace(lesson, scenes=tuple(dict.fromkeys(scenes)))


def read_lesson(
    project: Project, scenes: Sequence[str] = (), *, check_claims: bool = True
) -> tuple[Lesson | None, list[Diagnostic]]:
    """Load the lesson, and return it with its diagnostics instead of raising them.

    The lesson is None if it cannot be constructed. `scenes` defaults to all that any cut uses. An
    outdated lesson format still raises `LessonError`.
    """
    require_current_format(project.settings_file)
    diagnostics: list[Diagnostic] = []
    settings_file = settings = facts = script = None
    custom_values: CustomValues = None if list_placeholder_files(project) else {}
    with _collect_errors(diagnostics):
        settings_file = SettingsFile.from_file(project.settings_file)
        settings = settings_file.validate_settings()
        diagnostics += check_theme_contrast(settings, settings_file)
        load_logo(project, settings.course)
        facts = attach_cache(load_facts(project, settings, settings_file), project.cache)
        custom_values = compute_custom_placeholders(project, facts)
    if custom_values is None:
        facts = None  # conditions cannot be evaluated, so the script is checked in every branch

    cut_entries = list(settings_file.iterate_cut_scenes()) if settings_file else []
    selected = tuple(dict.fromkeys(scenes or (scene for _, scene in cut_entries)))
    with _collect_errors(diagnostics):
        placeholders = Placeholders(facts, settings.colours if settings else None, custom_values)
        pronunciations = settings.voice.say if settings else {}
        script, script_diagnostics = load_script(project, placeholders, pronunciations, selected)
        diagnostics += script_diagnostics

    known_scenes = project.list_scene_names()
    diagnostics += _check_scene_names(selected, known_scenes, None if scenes else settings_file)
    excluded = find_excluded_scenes(script, facts, selected) if script and facts else {}
    if scenes or len(excluded) == len(selected):  # otherwise an exclusion is only a note
        diagnostics += excluded.values()
    selected = tuple(scene for scene in selected if scene not in excluded)
    if script:
        existing = [scene for scene in selected if scene in known_scenes]
        diagnostics += check_script(project, script, existing, is_resolved=facts is not None)
    if script and facts and check_claims:
        diagnostics += check_script_claims(script, facts, selected)
    if not (settings_file and settings and facts and script):
        return None, diagnostics

    notes = (
        *describe_table(facts),
        *(reason.message for reason in excluded.values()),
        *_describe_bundled_sections(project, script),
    )
    settings = _remove_from_cuts(settings, excluded)
    lesson = Lesson(project, settings, settings_file, facts, script, selected, notes)
    return replace(lesson, custom_placeholders=custom_values or {}), diagnostics


def load_script(
    project: Project,
    placeholders: Placeholders,
    pronunciations: Mapping[str, str],
    scenes: Iterable[str],
) -> tuple[Script, list[Diagnostic]]:
    """Read the lesson's script, adding the bundled section for each of `scenes` that it lacks."""
    script, diagnostics = read_script(project.script_file, placeholders, pronunciations)
    if missing_scenes := set(scenes) - script.scene_scripts.keys():
        bundled, bundled_errors = read_script(BUNDLED.script_file, placeholders, pronunciations)
        for scene_script, lines in bundled.iterate_line_ranges():
            if scene_script.scene in missing_scenes:
                script.scene_scripts[scene_script.scene] = scene_script
                diagnostics += (error for error in bundled_errors if (error.line or 0) in lines)
    return script, diagnostics


def check_all_branches(lesson: Lesson) -> list[Diagnostic]:
    """Return the script's diagnostics, including those in `[if]` branches that are false."""
    project, scene_scripts = lesson.project, lesson.script.scene_scripts
    placeholders = replace(lesson.placeholders, facts=None)
    pronunciations = lesson.settings.voice.say
    script, diagnostics = load_script(project, placeholders, pronunciations, scene_scripts)
    excluded = find_excluded_scenes(lesson.script, lesson.facts, project.list_scene_names())
    scenes = [*lesson.scenes, *excluded]
    return [*diagnostics, *check_script(project, script, scenes, is_resolved=False)]


@contextmanager
def _collect_errors(diagnostics: list[Diagnostic]) -> Iterator[None]:
    """Suppress a `LessonError`, and append its diagnostics to `diagnostics`."""
    try:
        yield
    except LessonError as error:
        diagnostics += error.diagnostics


def _check_scene_names(
    scenes: Sequence[str], known_scenes: Sequence[str], source: SettingsFile | None
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each of `scenes` that is not in `known_scenes`.

    If they came from the settings file `source`, yield one at each cut that lists the scene.
    """
    for scene in scenes:
        if scene in known_scenes:
            continue
        message, hint = f"Unknown scene '{scene}'.", suggest_name(scene, known_scenes)
        if not source:
            yield Diagnostic("unknown-scene", message, hint)
            continue
        for cut, name in source.iterate_cut_scenes():
            if name == scene:
                yield source.create_diagnostic(["cuts", cut, scene], "unknown-scene", message, hint)


def _remove_from_cuts(settings: Settings, scenes: Collection[str]) -> Settings:
    """Return `settings` without `scenes` in its cuts, and without any cut that becomes empty."""
    cuts = {
        cut: remaining
        for cut, names in settings.cuts.items()
        if (remaining := tuple(name for name in names if name not in scenes))
    }
    return settings.model_copy(update={"cuts": cuts})


def _describe_bundled_sections(project: Project, script: Script) -> Iterator[str]:
    sections = script.scene_scripts.values()
    if scenes := [section.scene for section in sections if section.file != project.script_file]:
        yield f"The script has no section for {', '.join(scenes)}: using the bundled text."
