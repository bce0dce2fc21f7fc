"""Writes reproducible ZIP archives."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

UNIX_FILE_MODE = 0o100644  # a regular file, rw-r--r--


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, keyed by archive name, with fixed timestamps. MP4s are not recompressed."""
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)
            entry.external_attr = UNIX_FILE_MODE << 16
            archive.writestr(entry, content, ZIP_STORED if name.endswith(".mp4") else ZIP_DEFLATED)
