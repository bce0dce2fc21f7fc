"""The `upgrade` command: migrates a lesson to the current format."""

from argparse import Namespace

from knn.config.formats import CURRENT_FORMAT, read_outdated_format
from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import LessonError
from knn.core.files import create_temporary_directory
from knn.core.project import Project
from knn.export.web.question import load_question
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes
from knn.migration.apply import apply_upgrade
from knn.migration.git_history import detect_script_format, find_bundled_lesson
from knn.migration.plan import plan_upgrade
from knn.migration.release_record import ReleaseRecord
from knn.migration.report import format_report


def run(project: Project, arguments: Namespace) -> None:
    with project.cache.lock(), create_temporary_directory() as directory:
        settings_file = SettingsFile.from_file(project.settings_file)  # rejects a newer format
        if not (
            old_format := read_outdated_format(settings_file.path) or detect_script_format(project)
        ):
            settings_file.validate_settings()  # reports a missing `format`
            print(f"This lesson is already in format {CURRENT_FORMAT}, so nothing was changed.")
            return
        bundled = find_bundled_lesson(project, directory)
        plan = plan_upgrade(project, bundled, ReleaseRecord.read(old_format), directory)
        apply_upgrade(plan, report := format_report(plan))
    print(report, end="")
    try:
        lesson = load_lesson(project)
        load_question(lesson)
        for note in lesson.notes:
            print(note)
        print(f"Sentences that the next render will synthesize: {len(list_missing_takes(lesson))}.")
    except LessonError as error:
        print(f"Fix these before the next render:\n{error}")
