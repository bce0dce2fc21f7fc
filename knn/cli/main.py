"""The entry point. For a fast start, it imports only the module of the requested command."""

import argparse
import gc
import os
import signal
import sys
from dataclasses import replace
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from types import ModuleType
from typing import cast

from knn.cli.commands import COMMAND_SUMMARIES
from knn.cli.console import print_status
from knn.config.formats import require_current_format, require_no_merge_conflict
from knn.core.diagnostics import LessonError, convert_os_error
from knn.core.log import configure_logging
from knn.core.project import BUNDLED, Project

OUTPUTS_INTACT = "The last good outputs are untouched."


def build_parser(command_name: str) -> argparse.ArgumentParser:
    """Build a parser that lists every command, but has the options of only `command_name`."""
    parser = argparse.ArgumentParser(
        prog="knn-explainer",
        description="Renders a narrated video lesson on k-nearest neighbours. "
        "With no command, it brings everything in out/ up to date.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")

    for name, summary in COMMAND_SUMMARIES.items():
        command = subparsers.add_parser(name, help=summary, description=summary)
        if name == command_name and hasattr(module := _import_command(name), "add_arguments"):
            module.add_arguments(command)
    return parser


def _import_command(command: str) -> ModuleType:
    return import_module(f"knn.cli.commands.{command}")


def find_project(command: str) -> Project:
    """Return the lesson that encloses the working directory, or else the bundled lesson.

    The `init` command always gets the bundled one. For any other `command`, print which lesson is
    used, unless it is in the working directory itself.
    """
    if command == "init":
        return BUNDLED
    project = Project.find(Path.cwd())
    if project.source_directory != project.working_directory:
        print_status("Using the lesson that came with knn-explainer.")
    elif project.source_directory != Path.cwd():
        print_status(f"Using the lesson in {project.source_directory}")
    return project


def run_command(project: Project, arguments: argparse.Namespace) -> None:
    """Run the subcommand `arguments.command` on `project`.

    Raise `LessonError` first if the settings or the script has a Git merge conflict or, except for
    `upgrade`, if the lesson is in an old format.
    """
    require_no_merge_conflict(project.settings_file, project.script_file)
    if arguments.command != "upgrade":
        require_current_format(project.settings_file)
    try:
        _import_command(arguments.command).run(project, arguments)
    except LessonError:
        if arguments.command != "upgrade":  # the cause may be a script that predates a Git pull
            import_module("knn.migration.git_history").require_current_script(project)
        raise


def _configure_process() -> None:
    # Parallelism comes from worker processes, so BLAS threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # most objects come from imports, and are never garbage
    # On Windows, symlinks need a privilege that few users have.
    os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS", "1")
    for stream in cast(list[TextIOWrapper], [sys.stdout, sys.stderr]):
        # By default, Windows encodes a file or a pipe in a legacy code page.
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    configure_logging()
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def main() -> None:
    argv = sys.argv[1:]
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help", "--version")):
        argv.insert(0, "render")
    _configure_process()
    try:
        arguments = build_parser(argv[0]).parse_args(argv)
        if arguments.version:
            print("knn-explainer", import_module("importlib.metadata").version("knn-explainer"))
        else:
            project = find_project(arguments.command)
            run_command(replace(project, clean=getattr(arguments, "clean", False)), arguments)
    except LessonError as error:
        count = len(error.diagnostics)
        sys.exit(f"{error}\nStopped by {count} {'error' if count == 1 else 'errors'}.")
    except BrokenPipeError:
        os._exit(1)  # the reader has closed the pipe
    except OSError as error:
        sys.exit(f"{convert_os_error(error)}\n{OUTPUTS_INTACT}")
    except KeyboardInterrupt:
        print_status(f"Interrupted. {OUTPUTS_INTACT}")
        sys.exit(130)
