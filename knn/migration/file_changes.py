"""The changes that an upgrade will make to a lesson's files, by paths relative to the lesson."""

from codecs import BOM_UTF8
from dataclasses import dataclass, field
from pathlib import Path

from knn.core.files import read_text
from knn.core.project import Project


@dataclass
class FileChanges:
    removed: set[str] = field(default_factory=set)  # unchanged copies, which need no backup
    written: dict[str, bytes] = field(default_factory=dict)
    merged: list[str] = field(default_factory=list)  # templates, among `written`
    rewritten: list[str] = field(default_factory=list)  # Python files, among `written`
    set_aside: dict[str, str] = field(default_factory=dict)  # each with the reason
    overrides: list[str] = field(default_factory=list)  # they override a bundled file
    broken_scenes: dict[str, str] = field(default_factory=dict)  # each with a missing import


def get_relative_path(file: Path, project: Project) -> str:
    return file.relative_to(project.source_directory).as_posix()


def encode_like(file: Path, text: str) -> bytes:
    """Encode `text` with the line endings and the BOM of the existing `file`."""
    content = file.read_bytes()
    if text == read_text(file):
        return content
    bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    return bom + text.replace("\n", "\r\n" if b"\r\n" in content else "\n").encode()
