"""Digests of values and files. Stored names and records depend on their exact results."""

import hashlib
from codecs import BOM_UTF8
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any


def compute_digest(*parts: object) -> str:
    """Return a 32-character digest of `parts`, which may be bytes, values or dataclasses.

    The file names of takes contain it, so its result for built-in types must never change.
    """
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else _format_canonical(part).encode()
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def _format_canonical(value: Any) -> str:
    """Return an exact, deterministic `repr` of `value` for hashing. Plain `repr` rounds arrays."""
    value_type: Any = type(value)
    if value_type in (list, tuple):
        items = ", ".join(map(_format_canonical, value))
        return f"[{items}]" if value_type is list else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, list | tuple):
        return value_type.__name__ + _format_canonical(tuple(value))
    if isinstance(value, dict):
        return f"{{{', '.join(': '.join(map(_format_canonical, item)) for item in value.items())}}}"
    if isinstance(value, set | frozenset):
        return f"set({sorted(map(_format_canonical, value))})"
    if is_dataclass(value):
        members = {
            field.name: getattr(value, field.name) for field in fields(value) if field.compare
        }
        return value_type.__name__ + _format_canonical(members)
    if getattr(value, "ndim", 0):
        content = value.tolist() if value.dtype.hasobject else value.tobytes()
        return f"array({value.dtype}, {value.shape}, {compute_digest(content)})"
    if value_type.__repr__ is object.__repr__ or callable(value):
        raise TypeError(f"Cannot compute a stable digest of a {value_type.__name__}.")
    return repr(value)


def compute_content_digest(content: bytes) -> str:
    """Return a 16-character hash of a file's `content`, ignoring a BOM and the line-ending style.

    Trailing whitespace is ignored too. Checked-in JSON files store these hashes, so the algorithm
    must not change.
    """
    lines = content.removeprefix(BOM_UTF8).rstrip().splitlines()
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:16]


def compute_file_digest(path: Path) -> str:
    """Return a digest of the content of `path`, or "missing" if it is not a file."""
    if not path.is_file():
        return "missing"
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
