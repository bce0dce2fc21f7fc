"""The `check` command: validates the lesson without rendering it."""

from argparse import Namespace

from knn.core.diagnostics import format_path, raise_if_errors
from knn.core.project import Project
from knn.export.slides.handout import validate_handout_stills
from knn.export.videos import validate_pages
from knn.language.spelling import to_american_spelling
from knn.lesson.lesson import Lesson
from knn.lesson.loading import check_all_branches, load_lesson
from knn.lesson.narration import align_recordings, list_missing_takes
from knn.render.bundled_scenes import list_custom_scenes
from knn.render.pool import check_scene_imports
from knn.script.sentences import ASCII_PUNCTUATION


def run(project: Project, arguments: Namespace) -> None:
    lesson = load_lesson(project)
    raise_if_errors(check_all_branches(lesson))
    validate_pages(lesson)
    validate_handout_stills(lesson)
    check_scene_imports(project, list_custom_scenes(project, lesson.scenes))
    _print_spoken_forms(lesson)
    for note in lesson.notes:
        print(note)
    align_recordings(lesson)
    count = len(list_missing_takes(lesson))
    print(f"No errors in the settings or the script. Sentences still to synthesize: {count}.")


def _print_spoken_forms(lesson: Lesson) -> None:
    """Print each sentence that the voice reads differently from its text, and how it is read.

    Differences in spelling and punctuation alone are ignored.
    """
    for scene_script in lesson.list_scene_scripts():
        for sentence in scene_script.sentences:
            written = to_american_spelling(sentence.written).translate(ASCII_PUNCTUATION)
            if to_american_spelling(sentence.spoken) != written:
                print(f"{format_path(scene_script.file)}:{sentence.line}: {sentence.written}")
                print(f"    is spoken as: {sentence.spoken}")
