"""The `tidy` command: deletes the synthesized takes that no sentence uses."""

from argparse import Namespace
from pathlib import Path

from knn.audio.takes import read_take
from knn.core.diagnostics import Diagnostic, LessonError, format_path
from knn.core.project import Project
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_piper_source


def run(project: Project, arguments: Namespace) -> None:
    is_inside = Path.cwd().resolve().is_relative_to(project.source_directory.resolve())
    if not is_inside or project.source_directory != project.working_directory:
        hint = "Run 'tidy' in the lesson whose unused takes it should delete."
        raise LessonError(
            Diagnostic("not-in-lesson", "The working directory is not in a lesson.", hint)
        )
    with project.cache.lock():
        lesson = load_lesson(project, check_claims=False)
        # Scenes that no cut uses keep their takes too.
        sentences = (
            sentence
            for scene_script in lesson.script.scene_scripts.values()
            for sentence in scene_script.sentences
        )
        source = create_piper_source(lesson)
        used_paths = {source.get_take_path(sentence.spoken) for sentence in sentences}
        unused_paths = sorted(set(project.takes_directory.glob("[!.]*")) - used_paths)
        deletable_paths = [path for path in unused_paths if _is_synthesized_take(path)]
        for path in unused_paths:
            if path in deletable_paths:
                path.unlink()
                print(f"Deleted {format_path(path)}")
            else:
                print(f"Kept {format_path(path)}, which is not a synthesized take.")
    print(f"Takes deleted: {len(deletable_paths)}.")


def _is_synthesized_take(path: Path) -> bool:
    return path.suffix == ".m4a" and not path.is_symlink() and read_take(path) is not None
