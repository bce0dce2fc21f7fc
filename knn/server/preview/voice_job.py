"""Prepares a scene's takes in a separate worker, while the preview already shows its video."""

import logging

from knn.core.log import logger
from knn.core.project import Project
from knn.core.workers import SendMessage
from knn.lesson.narration import prepare_takes
from knn.server.preview.loading import has_blocking_errors, load_lesson_with_errors
from knn.server.preview.messages import StatusUpdate


class StatusHandler(logging.Handler):
    """Forwards each log record of a worker process to the preview page's status line."""

    def __init__(self, send_message: SendMessage) -> None:
        super().__init__()
        self._send_message = send_message

    def emit(self, record: logging.LogRecord) -> None:
        self._send_message(StatusUpdate(record.getMessage()))


def prepare_scene_takes(project: Project, scene: str, send_message: SendMessage) -> None:
    """Synthesize the takes of `scene`, or extract them from recordings, unless it has errors.

    Progress is reported through `send_message`.
    """
    lesson, errors = load_lesson_with_errors(project, scene)
    if not has_blocking_errors(scene, errors):
        logger.addHandler(StatusHandler(send_message))  # the worker runs no other job
        prepare_takes(lesson)
