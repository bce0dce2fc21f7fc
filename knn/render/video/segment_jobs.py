"""The job of rasterizing and encoding one segment, and a queue that passes it between workers."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import cairo

from knn.core.cache.store import Cache
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.workers import SendMessage
from knn.render.messages import FramesCompleted
from knn.render.options import Quality
from knn.render.raster.display_list import DisplayList
from knn.render.raster.yuv import Nv12Rasterizer
from knn.render.video.encoder import encode_segment

MAX_LOW_MOTION_SHAPES = 6  # the mean number of shapes that move from one run to the next
MAX_QUEUED_BYTES = 100_000_000  # for one scene; above it, that scene's worker runs its own jobs

_get_rasterizer = lru_cache(maxsize=1)(Nv12Rasterizer)


@dataclass(frozen=True)
class SegmentJob:
    """The frames of one video segment, for a worker to encode and store in `cache` under `key`."""

    key: str
    cache: Cache
    quality: Quality
    runs: list[tuple[DisplayList, int]]  # each with its frame count

    def encode_to_cache(self) -> int:
        """Rasterize, encode and cache the segment, and return its frame count."""
        rasterizer = _get_rasterizer(self.quality)
        rasterizer.reset()
        runs = ((rasterizer.rasterize(display_list), count) for display_list, count in self.runs)
        segment = encode_segment(self.quality, runs, self._is_high_motion())
        self.cache.put(self.key, segment)
        return len(segment)

    def _is_high_motion(self) -> bool:
        """Return whether many shapes move, as in a zoom. Shapes that only fade do not count."""
        display_lists = [display_list for display_list, _ in self.runs]
        paths = [{item.shape.points for item in frame.items} for frame in display_lists]
        moved_count = sum(len(new - old) for old, new in pairwise(paths))
        first_view = display_lists[0].view
        has_other_motion = any(frame.bitmap or frame.view != first_view for frame in display_lists)
        return has_other_motion or moved_count > MAX_LOW_MOTION_SHAPES * len(paths)


class SegmentQueue:
    """Passes segment encoding jobs to other workers, as files in `directory`.

    It calls `on_enqueue` with the path of each file.
    """

    def __init__(self, directory: Path, on_enqueue: Callable[[Path], None]) -> None:
        self._directory, self._on_enqueue = directory, on_enqueue
        self._file_sizes: dict[Path, int] = {}  # of the jobs that no worker has started

    def try_enqueue(self, job: SegmentJob) -> bool:
        """Write `job` to a file for another worker. Return False instead if the queue is full."""
        self._file_sizes = {file: size for file, size in self._file_sizes.items() if file.exists()}
        if sum(self._file_sizes.values()) > MAX_QUEUED_BYTES:
            return False
        file = self._directory / f"{job.key}.job"
        self._file_sizes[file] = file.write_bytes(pickle.dumps(job))
        self._on_enqueue(file)
        return True


def run_queued_job(job_file: Path, scene_file: Path, send_message: SendMessage) -> None:
    """Encode and cache the pickled `SegmentJob` in `job_file`, and delete that file.

    Report its frame count through `send_message`. If it fails, raise `LessonError` located at
    `scene_file`, the scene's source.
    """
    job: SegmentJob = pickle.loads(job_file.read_bytes())
    job_file.unlink()
    try:
        send_message(FramesCompleted(job.encode_to_cache()))
    except (ArithmeticError, MemoryError, ValueError, cairo.Error) as error:
        reason = f"{type(error).__name__}: {error}"
        message = f"The scene '{scene_file.stem}' could not be rasterized: {reason}"
        raise LessonError(Diagnostic("rasterization-failed", message, "", scene_file)) from None
