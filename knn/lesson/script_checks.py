"""Validates a parsed script against the lesson's scenes, fonts and facts."""

from collections.abc import Iterator, Sequence

from knn.config.fonts import FontCoverage, MixedDirectionError, check_direction
from knn.core.diagnostics import Diagnostic, LessonError, find_closest_name, suggest_name
from knn.core.project import PACKAGE_DIRECTORY, Project
from knn.lesson.cue_checks import SceneRequirements, check_cue_order, check_cues, check_labels
from knn.model.claims import CLAIMS
from knn.model.facts import Facts
from knn.script.document import Script

BOARD_FILE = PACKAGE_DIRECTORY / "visual" / "board.py"  # uses the shared labels


def check_script(
    project: Project, script: Script, scenes: Sequence[str], *, is_resolved: bool
) -> Iterator[Diagnostic]:
    """Yield diagnostics for unknown scenes, missing glyphs, and cue or label errors in `scenes`.

    `is_resolved` is False if `script` still has every `[if]` branch. Cue order is then not checked.
    """
    file, scene_scripts = project.script_file, script.scene_scripts
    yield from check_labels(script, None, SceneRequirements.from_file(BOARD_FILE), file)
    known_scenes = project.list_scene_names()
    scripted_scenes = [scene for scene in scene_scripts if scene_scripts[scene].file == file]
    unscripted_scenes = [scene for scene in known_scenes if scene not in scripted_scenes]
    misspelt_scenes = set()  # their other errors would only follow from the heading's
    for scene, scene_script in scene_scripts.items():
        if scene not in known_scenes:
            misspelt_scenes.add(find_closest_name(scene, unscripted_scenes))
            fallback = "Add its file to scenes/, or remove this section."
            hint = suggest_name(scene, unscripted_scenes, fallback)
            message = f"Unknown scene '{scene}'."
            yield Diagnostic("unknown-scene", message, hint, file, scene_script.line)
    for scene in scenes:
        if scene not in misspelt_scenes:
            yield from _check_scene(project, script, scene, is_resolved)
    yield from _check_fonts(project, script)


def check_script_claims(
    script: Script, facts: Facts, scenes: Sequence[str]
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each `[claim]` in `scenes` that is false of `facts`."""
    hint = "Reword the sentence and remove the claim, or run 'facts --find' for other seeds."
    for scene_script in filter(None, map(script.scene_scripts.get, scenes)):
        for mark in scene_script.claims:
            claim = CLAIMS[mark.name]
            holds, evidence = claim.evaluate(facts)
            if not holds:
                details = f"It says that {claim.statement}; but {evidence}."
                message = f"The claim '{mark.name}' is false. {details}"
                yield Diagnostic("false-claim", message, hint, scene_script.file, mark.line)


def find_excluded_scenes(
    script: Script, facts: Facts, scenes: Sequence[str]
) -> dict[str, Diagnostic]:
    """Return, by name, why each of `scenes` that false `[if]` conditions left empty is omitted."""
    reasons = {}
    for scene_script in filter(None, map(script.scene_scripts.get, scenes)):
        if predicate := scene_script.excluding_predicate:
            scene, file = scene_script.scene, scene_script.file
            clause = f"{'only if' if predicate.expected else 'unless'} {predicate.claim.statement}"
            _, evidence = predicate.claim.evaluate(facts)
            message = f"The scene '{scene}' is left out: it applies {clause}. Here, {evidence}."
            reasons[scene] = Diagnostic("scene-excluded", message, "", file, predicate.line)
    return reasons


def _check_scene(
    project: Project, script: Script, scene: str, is_resolved: bool
) -> Iterator[Diagnostic]:
    if not (scene_script := script.scene_scripts.get(scene)):
        message = f"The script has no section for the scene '{scene}'."
        hint = f"Add a heading '## {scene}: Its title'."
        yield Diagnostic("missing-scene-script", message, hint, project.script_file)
        return
    try:
        requirements = SceneRequirements.from_file(project.find_scene_file(scene))
    except LessonError as error:
        yield from error.diagnostics
        return
    yield from check_cues(scene_script, requirements)
    if is_resolved:
        yield from check_cue_order(scene_script, requirements)
    yield from check_labels(script, scene_script, requirements, scene_script.file)


def _check_fonts(project: Project, script: Script) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each unreadable font, and each label that cannot be typeset."""
    fonts = FontCoverage(project)
    for path in fonts.unreadable_paths:
        yield Diagnostic("invalid-font", "This font is missing or corrupt.", "Restore it.", path)
    sections = [(section.file, section.labels) for section in script.scene_scripts.values()]
    for file, labels in ((project.script_file, script.shared_labels), *sections):
        for label in labels.values():
            for character in fonts.list_missing_characters(label.text):
                message, hint = f"The font has no glyph for {character}.", "Use another character."
                yield Diagnostic("missing-glyph", message, hint, file, label.line)
            try:
                check_direction(label.text)
            except MixedDirectionError as error:
                yield Diagnostic("mixed-direction", str(error), error.hint, file, label.line)
