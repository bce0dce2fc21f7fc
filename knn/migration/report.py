"""Formats the report of an upgrade: what changed, and what the teacher must still do."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from knn.config.formats import CURRENT_FORMAT
from knn.migration.apply import ORIGINALS, SET_ASIDE, get_upgrade_directory
from knn.migration.plan import UpgradePlan


def format_report(plan: UpgradePlan) -> str:
    lines = [f"Upgraded the lesson from format {plan.record.format} to {CURRENT_FORMAT}."]
    lines += (f"  {line}" for line in _describe_changes(plan))
    if manual_steps := list(_describe_manual_steps(plan)):
        lines += ["Left for you to do:", *(f"  {line}" for line in manual_steps)]
    return "\n".join(lines) + "\n"


def _describe_changes(plan: UpgradePlan) -> Iterator[str]:
    merge, files = plan.script_merge, plan.files
    directory = get_upgrade_directory(plan.project).name
    yield f"Unchanged copies of bundled files removed: {len(files.removed)}."
    yield from _format_list("Script updated, where you had not edited it", merge.updated_scenes)
    yield from _format_list("Your script kept, with the new animations", merge.kept_scenes)
    for scene, reason in merge.rejection_reasons.items():
        is_new = scene not in plan.record.sections
        outcome = "is new, but is in no cut" if is_new else "keeps its earlier script"
        yield f"{scene} {outcome}: {reason}."
    removed_marks = (f"{' '.join(cues)} in {scene}" for scene, cues in merge.removed_marks.items())
    yield from _format_list(
        "Cues and claims removed, as they no longer exist (the text stays)", removed_marks
    )
    escaped_scenes = (scene or "the opening" for scene in merge.escaped_scenes)
    yield from _format_list(
        "Escapes added, so that your symbols read as before, in", escaped_scenes
    )
    yield from _format_list(
        "Checked only at rest, as before (see unchecked_moves)", plan.unchecked_scenes
    )
    for cut, scenes in plan.cut_additions.items():
        yield from _format_list(f"The cut '{cut}' gains", scenes.values())
    scenes_in_cuts = {scene for scenes in plan.cut_additions.values() for scene in scenes.values()}
    scenes_in_cuts.update(*merge.validator.settings.cuts.values())
    unused_scenes = (scene for scene in merge.added_scenes if scene not in scenes_in_cuts)
    yield from _format_list("New scenes that you can add to your cuts", unused_scenes)
    yield from _format_list("Renamed imports and names updated in", files.rewritten)
    yield from _format_list("Templates updated, with your edits carried over", files.merged)
    yield from _format_list("Kept, and used instead of the bundled files", files.overrides)
    yield f"The originals of all that changed are in {directory}/{ORIGINALS}/."


def _describe_manual_steps(plan: UpgradePlan) -> Iterator[str]:
    directory = get_upgrade_directory(plan.project).name
    for path, reason in plan.files.set_aside.items():
        name = Path(path).stem if path.endswith(".py") else path.removeprefix("assets/templates/")
        yield (
            f"{path} is set aside in {directory}/{SET_ASIDE}/, because {reason}. The bundled one "
            f"is used instead. To make your change again, run 'eject {name}'."
        )
    for scene, missing_import in plan.files.broken_scenes.items():
        yield (
            f"scenes/{scene}.py cannot be rendered: it imports {missing_import}, which "
            f"no longer exists. Rewrite that part, or take '{scene}' out of your cuts."
        )


def _format_list(heading: str, names: Iterable[str]) -> Iterator[str]:
    if listing := ", ".join(names):
        yield f"{heading}: {listing}."
