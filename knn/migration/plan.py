"""Computes a whole upgrade without writing to the lesson."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from knn.audio.recordings.directory import RecordingDirectory
from knn.audio.takes import get_take_path
from knn.config.schema import Settings, Voice
from knn.config.settings_file import SettingsFile
from knn.core.cache.memoization import attach_cache
from knn.core.files import read_text
from knn.core.project import Project
from knn.lesson.cue_checks import SceneRequirements
from knn.lesson.table_facts import load_facts
from knn.migration.draft_validation import DraftValidator
from knn.migration.file_changes import FileChanges, encode_like
from knn.migration.files import list_removable_takes, plan_file_changes
from knn.migration.git_history import is_bundled_lesson
from knn.migration.release_record import ReleaseRecord
from knn.migration.scene_files import list_bundled_scenes
from knn.migration.script import ScriptMerge, is_same_text
from knn.migration.script_sections import ScriptSection, split_sections
from knn.migration.settings import (
    add_pronunciations,
    add_scenes_to_cuts,
    add_unchecked_moves,
    find_cut_additions,
    set_current_format,
)
from knn.script.document import SceneScript


@dataclass(frozen=True)
class UpgradePlan:
    project: Project
    bundled: Project
    record: ReleaseRecord
    files: FileChanges
    unchecked_scenes: list[str]  # the teacher's scenes, where format 1 checked them only at rest
    script_merge: ScriptMerge
    cut_additions: dict[str, dict[int, str]]
    script_content: bytes
    settings_content: bytes


def plan_upgrade(
    project: Project, bundled: Project, record: ReleaseRecord, temporary_directory: Path
) -> UpgradePlan:
    """Compute the changes that upgrade the lesson `project` to the current format, but apply none.

    `record` describes the release that the lesson comes from, and `bundled` is the current
    release's lesson. Drafts of the script are validated in `temporary_directory`.
    """
    defaults = SettingsFile.from_file(bundled.settings_file).validate_settings()
    settings_text = set_current_format(SettingsFile.from_file(project.settings_file).text)
    settings_text = add_pronunciations(
        settings_text, _parse_settings(project, settings_text), defaults, record
    )
    settings = _parse_settings(project, settings_text)

    # The files of a clone's own lesson are the bundled ones, which Git has already updated.
    release_count = 0 if is_bundled_lesson(project) else record.format
    records = [ReleaseRecord.read(number) for number in range(1, release_count + 1)]
    files = plan_file_changes(project, bundled, records)
    bundled_scenes = list_bundled_scenes(project, bundled, files)

    new_sections = {
        section.scene: section for section in split_sections(read_text(bundled.script_file))
    }
    scene_cues = {
        scene: _list_cues(bundled, new_sections[scene])
        for scene in bundled_scenes
        if scene in new_sections
    }
    facts = load_facts(
        project, settings, SettingsFile.from_text(project.settings_file, settings_text)
    )
    validator = DraftValidator(settings, attach_cache(facts, project.cache), temporary_directory)
    recordings = RecordingDirectory.from_project(project)
    recorded_scenes = [scene for scene in bundled_scenes if recordings.list_files(scene)]
    merge = ScriptMerge(record, new_sections, scene_cues, recorded_scenes, validator)
    script = merge.merge_script(read_text(project.script_file))

    scene_scripts = validator.parse_script(script)[0].scene_scripts
    own_scenes = [
        s.scene for s in split_sections(script) if not is_same_text(s, new_sections.get(s.scene))
    ]
    own_scripts = (scene_scripts[scene] for scene in own_scenes if scene in scene_scripts)
    used_takes = _list_take_names(scene_scripts.values(), settings.voice)
    own_takes = _list_take_names(own_scripts, settings.voice)
    files.removed |= list_removable_takes(project, bundled, records, used_takes, own_takes)

    custom_scenes = project.list_own_scene_files().keys() - {*bundled_scenes, *files.broken_scenes}
    unchecked_scenes = sorted(custom_scenes) if record.format == 1 else []
    cut_additions = find_cut_additions(settings, defaults, record, merge.added_scenes)
    settings_text = add_scenes_to_cuts(
        add_unchecked_moves(settings_text, unchecked_scenes), cut_additions
    )
    return UpgradePlan(
        project,
        bundled,
        record,
        files,
        unchecked_scenes,
        merge,
        cut_additions,
        encode_like(project.script_file, script),
        encode_like(project.settings_file, settings_text),
    )


def _parse_settings(project: Project, text: str) -> Settings:
    return SettingsFile.from_text(project.settings_file, text).validate_settings()


def _list_cues(bundled: Project, section: ScriptSection) -> Collection[str]:
    """Return the cue names in the script `section`, and in the code of its scene in `bundled`."""
    requirements = SceneRequirements.from_file(bundled.find_scene_file(section.scene))
    return {*requirements.cues, *(token["cue"] for token in section.cues)}


def _list_take_names(scene_scripts: Iterable[SceneScript], voice: Voice) -> set[str]:
    sentences = (sentence for script in scene_scripts for sentence in script.sentences)
    return {get_take_path(Path(), sentence.spoken, voice).name for sentence in sentences}
