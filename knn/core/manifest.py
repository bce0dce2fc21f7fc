"""The manifest of an output directory: the files that the program wrote, and for which lesson."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath

from knn.core.digests import compute_digest
from knn.core.files import write_atomic

MANIFEST_NAME = ".knn-explainer.json"


@dataclass(frozen=True)
class ManifestEntry:
    digests: list[str]  # the contents that the file may have; two while it is being replaced
    owner_ids: list[str]  # from `compute_owner_ids`; empty if the lesson was not recorded


type Manifest = dict[str, ManifestEntry]  # by path, relative to the output directory


def compute_owner_ids(lesson_directory: Path, output_directory: Path) -> list[str]:
    """Return the IDs that mark files in `output_directory` as written by this lesson.

    They are digests of the lesson's absolute path, which is unchanged if the outputs move, and of
    its path from `output_directory`, which is unchanged if both move together. They are hashed
    because the output directory is published, and a path may contain a user name.
    """
    lesson_directory = lesson_directory.resolve()
    paths = [lesson_directory]
    with suppress(ValueError):  # on Windows, there is no relative path between two drives
        paths.append(Path(os.path.relpath(lesson_directory, output_directory.resolve())))
    return [compute_digest(path.as_posix()) for path in paths]


def read_manifest(directory: Path) -> Manifest:
    """Return the record of the files that the program wrote in `directory`, by relative path.

    It is empty if the manifest file is missing or corrupt. An invalid entry is dropped, so its file
    counts as the user's and is never overwritten.
    """
    try:
        content = json.loads((directory / MANIFEST_NAME).read_bytes())
    except FileNotFoundError, ValueError, RecursionError:
        return {}
    manifest = {}
    for name, value in content.items() if isinstance(content, dict) else ():
        match value if _is_inside_directory(name) else None:
            case {"digests": [*digests], "owner_ids": [*owner_ids]}:
                manifest[name] = ManifestEntry(digests, owner_ids)
            case [*digests]:
                manifest[name] = ManifestEntry(digests, [])
    return manifest


def write_manifest(directory: Path, manifest: Manifest) -> None:
    content = {name: asdict(entry) for name, entry in manifest.items()}
    write_atomic(directory / MANIFEST_NAME, json.dumps(content, indent=1, sort_keys=True).encode())


def _is_inside_directory(name: str) -> bool:
    path = PureWindowsPath(name)  # which recognises both kinds of slash, and drives
    return name.isprintable() and not path.anchor and ".." not in path.parts
