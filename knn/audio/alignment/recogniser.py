"""Runs PocketSphinx in a subprocess, because it has no wheel for this program's Python."""

from functools import cache
from pathlib import Path
from typing import Any

from knn.audio.extras import require_extra
from knn.core.native_paths import get_ascii_path
from knn.core.remote import RemoteModule

_sphinx = RemoteModule(Path(__file__).with_name("sphinx_calls.py"), "pocketsphinx")


@cache
def require_recogniser() -> None:
    """Install PocketSphinx on first use. Raise `LessonError` if that is not possible."""
    require_extra("recordings", "Aligning recordings needs PocketSphinx, which is not installed.")


@cache
def get_model_directory() -> str:
    """Return the path of the acoustic model and dictionary, in a form that PocketSphinx opens."""
    return get_ascii_path(call_sphinx("get_model_directory"))


def call_sphinx(function_name: str, *arguments: object) -> Any:
    """Call `function_name` of `sphinx_calls` in the PocketSphinx subprocess. Return its result."""
    return _sphinx.call(function_name, *arguments)
