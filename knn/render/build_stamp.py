"""Detects that a render's outputs are up to date, without loading the lesson or any slow import."""

from dataclasses import dataclass
from pathlib import Path

from knn.core.digests import compute_digest
from knn.core.fingerprints import (
    compute_fingerprint,
    compute_source_fingerprint,
    get_size_and_mtime,
)
from knn.core.project import Project
from knn.render.options import RenderOptions


@dataclass(frozen=True)
class BuildStamp:
    """Fingerprints of a completed render's inputs and outputs, for skipping an identical render."""

    source_fingerprint: str
    take_fingerprint: str
    output_states: dict[str, tuple[int, int] | None]  # size and modification time, by path


def save_build_stamp(
    project: Project, options: RenderOptions, source_fingerprint: str, outputs: list[Path]
) -> None:
    """Record that `outputs` were built with `options`, from sources with `source_fingerprint`."""
    take_fingerprint = compute_fingerprint(project.list_take_files())
    output_states = {str(path): get_size_and_mtime(path) for path in outputs}
    stamp = BuildStamp(source_fingerprint, take_fingerprint, output_states)
    project.cache.put(_compute_stamp_key(options), stamp)


def find_up_to_date_outputs(project: Project, options: RenderOptions) -> list[Path] | None:
    """Return the outputs last built with `options`, or None if they or their inputs changed."""
    stamp: BuildStamp | None = project.cache.get(_compute_stamp_key(options))
    if (
        stamp
        and stamp.source_fingerprint == compute_source_fingerprint(project)
        and stamp.take_fingerprint == compute_fingerprint(project.list_take_files())
        and all(
            get_size_and_mtime(Path(path)) == state for path, state in stamp.output_states.items()
        )
    ):
        return list(map(Path, stamp.output_states))
    return None


def _compute_stamp_key(options: RenderOptions) -> str:
    return compute_digest("build stamp", options)
