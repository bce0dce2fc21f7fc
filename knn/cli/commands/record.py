"""The `record` command: serves the recording page, or confirms doubtful spoken numbers."""

import asyncio
import secrets
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from knn.audio.alignment.words import restore_class_letters
from knn.audio.recordings.confirmation import confirm_numbers
from knn.cli.options import parse_scene_name
from knn.core.diagnostics import format_path
from knn.core.files import create_temporary_directory
from knn.core.project import Project
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_recording_source
from knn.server.http import create_listener, format_url, install_signal_handlers, serve_routes
from knn.server.recorder.routes import create_routes
from knn.server.recorder.session import RecordingSession
from knn.server.recorder.thumbnails import ThumbnailRenderer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scenes", nargs="*", type=parse_scene_name, metavar="SCENE", help="only these"
    )
    parser.add_argument("--port", type=int, default=8766, help="0 picks a free one")
    parser.add_argument(
        "--confirm",
        nargs="+",
        action="extend",
        type=str.lower,
        metavar="CODE",
        help="confirm that the queried sentences with these codes were read correctly, and exit",
    )


def confirm_readings(project: Project, scenes: list[str], codes: list[str]) -> None:
    """Mark recorded sentences as correct where speech recognition was unsure of a spoken number.

    `codes` are the sentences' confirmation codes, which the `check` command prints. `scenes` are
    the scenes to load and validate.
    """
    lesson = load_lesson(project, scenes)
    # A scene that is in no cut can also have been queried, by `render SCENE`.
    scene_scripts = lesson.script.scene_scripts.values()
    for confirmed in confirm_numbers(create_recording_source(lesson), scene_scripts, codes):
        sentence = restore_class_letters(confirmed.reading.spoken)
        print(f"Confirmed: {format_path(confirmed.recording.path)} says “{sentence}”")


def run(project: Project, arguments: Namespace) -> None:
    if arguments.confirm:
        confirm_readings(project, arguments.scenes, arguments.confirm)
        return
    with create_listener(arguments.port) as listener, create_temporary_directory() as directory:
        session, token = RecordingSession(project, arguments.scenes), secrets.token_urlsafe(16)
        install_signal_handlers()
        url = f"{format_url(listener)}{token}/"
        print(f"Record at {url} (Ctrl-C stops it)", flush=True)
        if sys.stdout.isatty():
            webbrowser.open(url)
        routes = create_routes(session, ThumbnailRenderer(project, directory), token)
        with suppress(KeyboardInterrupt):
            asyncio.run(serve_routes(routes, listener, shutdown_timeout=30))
