"""Supports a teacher who edits the bundled lesson in a Git clone, and then pulls a release."""

import subprocess
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from knn.config.formats import CURRENT_FORMAT, UPGRADE_HINT, read_outdated_format
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import read_text
from knn.core.project import BUNDLED, BUNDLED_DIRECTORY, Project
from knn.lesson.cue_checks import SceneRequirements
from knn.migration.release_record import ReleaseRecord, compute_wording_digest
from knn.migration.script_sections import ScriptSection, split_sections


def extract_lesson(commit: str, directory: Path) -> Project:
    """Extract the bundled lesson at `commit` of this clone into `directory`."""
    command = ["git", "archive", "--format=zip", commit, "assets", "scenes"]
    archive = subprocess.run(command, cwd=BUNDLED_DIRECTORY, capture_output=True, check=True)
    ZipFile(BytesIO(archive.stdout)).extractall(directory)
    return Project(directory, directory)


def find_bundled_lesson(project: Project, temporary_directory: Path) -> Project:
    """Return this release's unedited lesson, from Git if the teacher has edited it in place."""
    if not is_bundled_lesson(project) and not read_outdated_format(BUNDLED.settings_file):
        return BUNDLED
    for number, commit in enumerate(("@{upstream}", "HEAD")):  # HEAD may have a teacher's edits
        with suppress(FileNotFoundError, subprocess.CalledProcessError):
            pulled = extract_lesson(commit, temporary_directory / f"pulled-{number}")
            if not read_outdated_format(pulled.settings_file):
                return pulled
    message = "The lesson that came with this release has been overwritten, and Git has no copy."
    hint = (
        "Move your assets/ and scenes/ to a new directory, download this release again, "
        "and run 'upgrade' in that directory."
    )
    raise LessonError(Diagnostic("bundled-lesson-missing", message, hint, BUNDLED.assets_directory))


def detect_script_format(project: Project) -> int | None:
    """Return the old format number if script.md still has cues removed since that format, or None.

    Only the bundled lesson in a Git clone is checked. A pull can merge the new format number into
    its settings while the script keeps its old cues.
    """
    if not is_bundled_lesson(project):
        return None
    with suppress(LessonError):  # loading the lesson reports it
        script = split_sections(read_text(project.script_file))
        for record in map(ReleaseRecord.read, range(1, CURRENT_FORMAT)):
            if any(_has_retired_cue(project, section, record) for section in script):
                return record.format
    return None


def require_current_script(project: Project) -> None:
    """Raise `LessonError` if a Git pull left script.md with the cues of an older lesson format."""
    if old_format := detect_script_format(project):
        message = (
            f"This script has cues of format {old_format}, and this release reads {CURRENT_FORMAT}."
        )
        raise LessonError(
            Diagnostic("upgrade-required", message, UPGRADE_HINT, project.script_file)
        )


def _has_retired_cue(project: Project, section: ScriptSection, record: ReleaseRecord) -> bool:
    """Return whether `section` uses a cue of the old release `record` that its scene now lacks.

    The cue's sentence must also match one of that release, because a teacher may choose the same
    name for a new cue.
    """
    if section.scene not in record.sections.keys() & project.list_scene_names():
        return False
    requirements = SceneRequirements.from_file(project.find_scene_file(section.scene))
    released = record.sections[section.scene]
    retired_cues = (
        set() if requirements.has_dynamic_cues else set(released.cues) - requirements.cues.keys()
    )
    positions = [cue.start() for cue in section.cues if cue["cue"].lower() in retired_cues]
    for position in positions:
        sentence = next((match[0] for match in section.sentences if match.end() > position), "")
        if compute_wording_digest(sentence) in released.sentences:
            return True
    return False


def is_bundled_lesson(project: Project) -> bool:
    return project.source_directory.resolve() == BUNDLED_DIRECTORY
