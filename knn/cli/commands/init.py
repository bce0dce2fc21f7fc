"""The `init` command: creates a lesson directory, optionally on a teacher's table."""

import os
import re
import shlex
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from knn.cli.options import parse_path, parse_positive_integer
from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import Diagnostic, LessonError, format_path, raise_if_errors
from knn.core.files import create_temporary_directory, write_atomic
from knn.core.project import BUNDLED_DIRECTORY, Project
from knn.data.table_source import OPTION_BY_SETTING, TableSource
from knn.lesson.initial_settings import build_settings_text, read_shareable_settings
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes

FileContents = dict[Path, bytes]  # by path, relative to the lesson
TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "table.features": {
        "nargs": 2,
        "metavar": ("X", "Y"),
        "help": "two columns of numbers, by name or by number",
    },
    "table.label": {"metavar": "COLUMN", "help": "the column of classes"},
    "table.classes": {"nargs": 2, "metavar": ("P", "Q"), "help": "which two, if there are more"},
    "table.credit": {"metavar": "TEXT", "help": "whose data these are"},
    "table.sheet": {"metavar": "NAME", "help": "which sheet, if several have the columns"},
    "table.decimal": {"metavar": "point|comma", "help": "the decimal mark, if it is in doubt"},
    "table.missing_values": {
        "nargs": "+",
        "action": "extend",
        "metavar": "VALUE",
        "help": "codes for 'not measured', each as VALUE or COLUMN=VALUE; or none",
    },
    "table.summary_labels": {
        "nargs": "+",
        "action": "extend",
        "metavar": "TEXT",
        "help": "cells that mark a summary row, such as Total; or none",
    },
    "table.class_case": {"metavar": "match|ignore", "help": "whether A and a are two classes"},
    "table.allow_id": {
        "action": "store_true",
        "default": None,
        "help": "accept a feature that looks like an ID",
    },
    "table.most_rows": {
        "type": parse_positive_integer,
        "metavar": "N",
        "help": "a longer table is sampled",
    },
    "course.classes": {"nargs": 2, "metavar": ("P", "Q"), "help": "what to call the classes"},
    "course.features": {"nargs": 2, "metavar": ("X", "Y"), "help": "what to call the features"},
    "course.units": {"nargs": 2, "metavar": ("X", "Y"), "help": "the features' units"},
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", type=parse_path, metavar="DIR")
    group = parser.add_argument_group("to put the lesson on your own table")
    group.add_argument(
        "--data", type=parse_path, metavar="FILE", help="a CSV, .xlsx, .xls or .ods file"
    )
    for setting, option_arguments in TABLE_OPTIONS.items():
        group.add_argument(OPTION_BY_SETTING[setting], dest=setting, **option_arguments)


def run(project: Project, arguments: Namespace) -> None:
    values = vars(arguments)
    table_settings = {
        setting: values[setting] for setting in TABLE_OPTIONS if values[setting] is not None
    }
    if arguments.data or table_settings:
        settings = _build_table_settings(project, arguments.data, table_settings)
    else:
        settings = tomlkit.dumps(read_shareable_settings(project))
    files = _collect_files(project, settings, arguments.data)
    with create_temporary_directory() as directory:
        lesson = _load_copy(files, project, directory)
        lines = _describe_lesson(lesson)
    _write_files(files, arguments.directory)
    (arguments.directory / project.scenes_directory.name).mkdir(exist_ok=True)
    program = _quote_for_shell(_get_program_command(arguments.directory))
    lines += [
        f"Next: cd {_quote_for_shell(format_path(arguments.directory))}",
        f"  {program} --no-voice --quality draft    for a quick, silent look",
        f"  {program}                               for the finished videos and pages",
    ]
    print(*lines, sep="\n")


def _get_program_command(lesson_directory: Path) -> str:
    """Return the shell command that runs this program from `lesson_directory`.

    If it was started by render.sh or render.cmd, that is the script's path, since those launchers
    add nothing to PATH.
    """
    if "KNN_LAUNCHER" not in os.environ:
        return "knn-explainer"
    launcher = BUNDLED_DIRECTORY / ("render.cmd" if sys.platform == "win32" else "render.sh")
    is_inside_clone = BUNDLED_DIRECTORY in lesson_directory.resolve().parents
    return (
        os.path.relpath(launcher, lesson_directory.resolve()) if is_inside_clone else str(launcher)
    )


def _quote_for_shell(path: str) -> str:
    if sys.platform == "win32":  # Command Prompt accepts only double quotes
        return path if re.fullmatch(r"[\w.:\\-]+", path) else f'"{path}"'
    return shlex.quote(path)


def _build_table_settings(
    project: Project, table_file: Path | None, table_settings: dict[str, Any]
) -> str:
    if not table_file or not {"table.features", "table.label"} <= table_settings.keys():
        hint = "Pass --data FILE, --features X Y and --label COLUMN."
        raise LessonError(
            Diagnostic("missing-argument", "--data, --features and --label are all required.", hint)
        )
    return build_settings_text(project, TableSource(table_file), table_settings)


def _collect_files(project: Project, settings: str, table_file: Path | None) -> FileContents:
    """Return the contents of a new lesson's files, by path relative to the lesson.

    They are `settings` as lesson.toml, a copy of any `table_file`, and the script, quiz and logo of
    `project`.
    """
    paths = [project.script_file, project.assets_directory / "quiz.toml"]
    logo = SettingsFile.from_text(project.settings_file, settings).validate_settings().course.logo
    if (project.assets_directory / logo).is_file():
        paths.append(project.assets_directory / logo)
    contents = {path: path.read_bytes() for path in paths}
    contents[project.settings_file] = settings.encode()
    if table_file:
        if project.assets_directory / table_file.name in contents:
            raise TableSource(table_file).create_error(
                "file-exists", "A lesson already has a file with this name.", "Rename the table."
            )
        contents[project.assets_directory / table_file.name] = table_file.read_bytes()
    return {
        path.relative_to(project.source_directory): content for path, content in contents.items()
    }


def _load_copy(files: FileContents, project: Project, directory: Path) -> Lesson:
    """Validate a new lesson by writing its `files` to the temporary `directory`, and loading it.

    Any `LessonError` names the corresponding file in `project`, instead of the temporary one.
    """
    _write_files(files, directory)
    try:
        return load_lesson(Project(directory, directory), check_claims=False)
    except LessonError as error:
        diagnostics = (
            replace(
                diagnostic, file=project.source_directory / diagnostic.file.relative_to(directory)
            )
            if diagnostic.file and diagnostic.file.is_relative_to(directory)
            else diagnostic
            for diagnostic in error.diagnostics
        )
        raise LessonError(*diagnostics) from None


def _describe_lesson(lesson: Lesson) -> list[str]:
    if not lesson.settings.table:
        return ["Edit assets/script.md and assets/lesson.toml in the new directory."]
    x_name, y_name = lesson.facts.dataset.axis_names
    return [
        *lesson.notes,
        "The lesson's assets/ directory has a copy of the whole table, so share only out/.",
        f"The axes read '{x_name}' and '{y_name}'. To rename them or the classes, set features,"
        " units or classes under [course] in assets/lesson.toml.",
        f"Sentences for the first voiced render to synthesize: {len(list_missing_takes(lesson))}.",
    ]


def _write_files(files: FileContents, target: Path) -> None:
    copies = {target / path: content for path, content in files.items()}
    # An identical file is allowed, so that an interrupted `init` can be run again.
    raise_if_errors(
        Diagnostic(
            "file-exists",
            "Refusing to overwrite this file.",
            "Choose another directory. Nothing was written.",
            path,
        )
        for path, content in copies.items()
        if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content)
    )
    for path, content in copies.items():
        write_atomic(path, content)
