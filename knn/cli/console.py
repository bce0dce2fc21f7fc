"""Console output that several commands share. Results go to stdout, and status to stderr."""

import sys
from collections.abc import Iterable
from pathlib import Path

from knn.core.diagnostics import format_path


def print_paths(files: Iterable[Path]) -> None:
    print(*map(format_path, files), sep="\n")


def print_status(message: str) -> None:
    print(message, file=sys.stderr)
