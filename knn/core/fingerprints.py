"""Digests of the program, the installed libraries and a lesson's files, for use in cache keys."""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from knn.core.digests import compute_digest, compute_file_digest
from knn.core.project import PACKAGE_DIRECTORY, Project, walk_files

MAX_HASHED_BYTES = 50_000_000  # a larger file is identified by its size and modification time
# No frame or fact depends on these packages.
NON_RENDERING_PACKAGES = {"cli", "server", "export", "migration"}


def list_program_files(package: str = "") -> list[Path]:
    """List the source files of `package`, a directory under knn/, or by default of all of it."""
    files = walk_files(
        PACKAGE_DIRECTORY / package,
        skip=lambda directory: directory == PACKAGE_DIRECTORY / "bundled",
    )
    return [file for file in files if file.suffix in {".py", ".html"}]


def compute_code_digest(package: str = "") -> str:
    """Return a digest of the source files in knn/`package`, or by default in all of knn/."""
    return compute_digest(*map(compute_file_digest, list_program_files(package)))


@cache
def compute_program_digest() -> str:
    """Return a digest of all code that a fact or a frame can depend on, once for each process."""
    depth = len(PACKAGE_DIRECTORY.parts)  # relative_to would take longer than the hashing
    files = (
        file for file in list_program_files() if file.parts[depth] not in NON_RENDERING_PACKAGES
    )
    return compute_digest(*map(compute_file_digest, files))


@cache
def compute_library_digest() -> str:
    """Return a digest of the installed packages' versions, read from directory names for speed."""
    installed = [
        entry.name for directory in sys.path for entry in Path(directory).glob("*.dist-info")
    ]
    native = [entry.name for entry in Path(sys.prefix).glob("conda-meta/*.json")]
    # Set-up lists the packages that it adds for the voice and the tests. They affect no frame.
    extra_lists = Path(sys.prefix).glob("*.added")
    extras = [name for file in extra_lists for name in file.read_text("utf-8").split()]
    return compute_digest(sys.version, sorted({*installed, *native} - {*extras}))


def _compute_file_state(path: Path) -> str:
    if not (status := get_size_and_mtime(path)):
        return "missing"
    return compute_digest(status if status[0] > MAX_HASHED_BYTES else path.read_bytes())


def get_size_and_mtime(path: Path) -> tuple[int, int] | None:
    """Return the size and the modification time in nanoseconds, or None if it is not a file."""
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def compute_fingerprint(files: Iterable[Path]) -> str:
    """Return a digest of the libraries, and of the paths and contents of `files`.

    It includes absolute paths, so a copy of a lesson has a different fingerprint.
    """
    return compute_digest(
        compute_library_digest(), [(str(file), _compute_file_state(file)) for file in files]
    )


def compute_source_fingerprint(project: Project) -> str:
    """Return a fingerprint of the lesson's input files and of the program.

    The program's files are compared by size and modification time, since they are many.
    """
    return compute_digest(
        compute_fingerprint(project.list_input_files()),
        [*map(get_size_and_mtime, list_program_files())],
    )
