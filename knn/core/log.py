"""The program's logger. Library code logs; `configure_logging` decides where records go."""

import logging

logger = logging.getLogger("knn")


def configure_logging() -> None:
    """Write the bare message of each record to stderr. Call it once in each process."""
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False  # Manim adds its own handler to the root logger
