"""The `words` command: prints the script for a teacher to read aloud."""

from argparse import ArgumentParser, Namespace

from knn.cli.options import parse_scene_name
from knn.core.project import Project
from knn.lesson.loading import load_lesson
from knn.script.document import Pause, Sentence
from knn.script.prompts import Prompt


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scenes", nargs="*", type=parse_scene_name, metavar="SCENE")


def run(project: Project, arguments: Namespace) -> None:
    lesson = load_lesson(project, arguments.scenes)
    recordings_directory = project.recordings_directory.relative_to(project.source_directory)
    for scene_script in lesson.list_scene_scripts():
        file = recordings_directory / f"{scene_script.scene}.wav"
        print(f"## {scene_script.title} (save as {file})\n")
        for element in scene_script.elements:
            if isinstance(element, Sentence):
                prompt = Prompt.from_sentence(element)
                print(prompt.text + (f"\n    [{prompt.hint}]" if prompt.hint else ""))
            elif isinstance(element, Pause):
                print()  # the render sets the length of the pause
        if not isinstance(scene_script.elements[-1] if scene_script.elements else None, Pause):
            print()
