"""Distinguishes the release's own scenes from custom ones, by the digests of their source files.

A bundled scene is known to read only facts, labels and the logo, and to change no global state. It
can therefore be cached, and can share a worker. A custom scene may do anything, so it runs on
every render, in a process of its own. That is cheap, since segments are cached by their content.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from knn.core.digests import compute_content_digest, compute_digest
from knn.core.project import Project
from knn.lesson.scene_imports import list_source_files

DIGESTS_FILE = Path(__file__).with_name("bundled_scenes.json")  # from tools/record_scenes.py


def compute_source_digest(project: Project, scene: str) -> str:
    """Return a digest of the file of `scene`, and of all that it imports from scenes/."""
    files = list_source_files(project.find_scene_file(scene), project.scene_search_path)
    file_digests = [(file.name, compute_content_digest(file.read_bytes())) for file in files]
    return compute_digest(file_digests)


def is_bundled_source(scene: str, source_digest: str) -> bool:
    """Return whether `source_digest` is the one recorded for the bundled scene `scene`."""
    return _read_digests().get(scene) == source_digest


def list_custom_scenes(project: Project, scenes: Iterable[str]) -> list[str]:
    """Return those of `scenes` that the teacher wrote or edited."""
    return [
        scene
        for scene in scenes
        if not is_bundled_source(scene, compute_source_digest(project, scene))
    ]


@cache
def _read_digests() -> dict[str, str]:
    return json.loads(DIGESTS_FILE.read_bytes())
