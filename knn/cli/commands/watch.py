"""The `watch` command: serves a preview that is rebuilt whenever a file changes."""

import asyncio
import os
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from knn.cli.options import parse_scene_name
from knn.core.diagnostics import Diagnostic, LessonError, suggest_name
from knn.core.project import Project
from knn.server.http import create_listener, format_url, install_signal_handlers
from knn.server.preview.routes import serve_preview
from knn.server.preview.scheduler import RebuildScheduler


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scene", nargs="?", type=parse_scene_name, metavar="SCENE", help="to start with"
    )
    parser.add_argument("--port", type=int, default=8765, help="0 picks a free one")
    no_voice_help = "preview silently, timed by reading speed"
    parser.add_argument("--no-voice", dest="voiced", action="store_false", help=no_voice_help)


def run(project: Project, arguments: Namespace) -> None:
    scene, scene_names = arguments.scene, project.list_scene_names()
    if scene and scene not in scene_names:
        raise LessonError(
            Diagnostic(
                "unknown-scene", f"Unknown scene '{scene}'.", suggest_name(scene, scene_names)
            )
        )
    listener = create_listener(arguments.port)
    install_signal_handlers()
    print(f"Preview at {format_url(listener)} (Ctrl-C stops it)", flush=True)
    with (
        listener,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
        suppress(KeyboardInterrupt),
        # Windows' default loop prints a traceback whenever a browser drops a connection.
        asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner,
    ):
        os.environ["TMPDIR"] = directory  # a killed worker cannot delete its temporary files
        scheduler = RebuildScheduler(project, Path(directory), scene, arguments.voiced)
        runner.run(serve_preview(scheduler, listener))
