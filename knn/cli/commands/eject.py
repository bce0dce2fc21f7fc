"""The `eject` command: copies bundled scenes, templates and fonts into the lesson, for editing."""

from argparse import ArgumentParser, Namespace
from os.path import lexists
from pathlib import Path

from knn.cli.console import print_paths
from knn.core.diagnostics import Diagnostic, LessonError, raise_if_errors, suggest_name
from knn.core.files import write_atomic
from knn.core.project import BUNDLED, Project, walk_files
from knn.lesson.scene_imports import list_source_files

TEMPLATE_DIRECTORY = BUNDLED.assets_directory / "templates"


def add_arguments(parser: ArgumentParser) -> None:
    help_text = "a scene such as vote, or a template such as course/page.html; omit to list them"
    parser.add_argument("names", nargs="*", metavar="NAME", help=help_text)


def run(project: Project, arguments: Namespace) -> None:
    scenes = BUNDLED.list_own_scene_files()
    templates = {
        file.relative_to(TEMPLATE_DIRECTORY).as_posix(): file
        for file in walk_files(TEMPLATE_DIRECTORY)
    }
    fonts = {f"fonts/{file.name}": file for file in walk_files(BUNDLED.assets_directory / "fonts")}
    if not arguments.names:
        for heading, names in (("Scenes", scenes), ("Templates", templates), ("Fonts", fonts)):
            print(f"{heading}:", *sorted(names), sep="\n  ")
        return
    if project.source_directory == BUNDLED.source_directory:
        message = "This is the bundled lesson, so there is no lesson to copy into."
        hint = "Create one with 'init DIR', and run 'eject' in that directory."
        raise LessonError(Diagnostic("not-in-lesson", message, hint))

    files = {name.lower(): file for name, file in (scenes | templates | fonts).items()}
    requested = [_find_bundled_file(name, files) for name in arguments.names]
    raise_if_errors(
        Diagnostic(
            "file-exists",
            "Refusing to overwrite this file.",
            "To eject it again, move it away first.",
            path,
        )
        for file in requested
        if lexists(path := _get_destination(project, file))
    )
    # A figure that the lesson already has is used as it is.
    copies = {
        _get_destination(project, source): source
        for file in requested
        for source in (
            list_source_files(file, [BUNDLED.scenes_directory]) if file.suffix == ".py" else [file]
        )
        if source.name != "__init__.py" and not lexists(_get_destination(project, source))
    }
    for destination, source in copies.items():
        write_atomic(destination, source.read_bytes())
    print_paths(list(copies))


def _find_bundled_file(name: str, files: dict[str, Path]) -> Path:
    """Return the bundled scene, template or font that the command-line argument `name` refers to.

    `files` is keyed by lower-case name. `name` may also be a path such as scenes/vote.py. Raise
    `LessonError` if it is unknown.
    """
    key = name.replace("\\", "/").lower().removeprefix("assets/").removeprefix("templates/")
    key = key if key in files else key.removeprefix("scenes/").removesuffix(".py")
    if key not in files:
        hint = suggest_name(key, files, "Run 'eject' with no name to list them.")
        raise LessonError(
            Diagnostic("unknown-template", f"Unknown scene or template '{name}'.", hint)
        )
    return files[key]


def _get_destination(project: Project, bundled_file: Path) -> Path:
    if (
        bundled_file.parent == BUNDLED.scenes_directory
        and bundled_file.stem in project.list_own_scene_files()
    ):
        return project.find_scene_file(bundled_file.stem)  # whose name may have capitals
    return project.source_directory / bundled_file.relative_to(BUNDLED.source_directory)
