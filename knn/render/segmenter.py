"""Splits a scene's frames into segments, and encodes those that the cache lacks.

A segment's cache key is a digest of its display lists, so it is reused wherever they recur. Its
boundaries depend only on the scene, never on the cache or the number of workers. Each static run
starts a segment, because a key frame has the best quality, and a slide can start from it.
"""

from collections.abc import Callable
from pathlib import Path

from knn.core.cache.store import Cache
from knn.core.digests import compute_digest
from knn.render.frame_collector import FrameCollector
from knn.render.options import RenderOptions
from knn.render.raster.display_list import DisplayItem, DisplayList
from knn.render.video.encoder import MIN_SEGMENT_FRAMES
from knn.render.video.segment_jobs import SegmentJob, SegmentQueue

MAX_SEGMENT_SECONDS = 5  # and so between key frames
MAX_SEGMENT_BYTES = 100_000_000  # of display lists, which stay in memory until they are encoded
# When this many items disappear at once, a key frame clears the residue of their fade.
MIN_REMOVED_ITEMS_FOR_KEY_FRAME = 10


class Segmenter(FrameCollector):
    """Splits a scene's frames into video segments, and encodes those that are not yet cached.

    `segments` lists their cache keys and frame counts. If there is a `queue`, encoding jobs are
    offered to it, for other workers to run.
    """

    def __init__(
        self,
        options: RenderOptions,
        cache: Cache,
        shared_directory: Path,
        on_progress: Callable[[int], None],
        queue: SegmentQueue | None = None,
    ) -> None:
        super().__init__(options, cache, shared_directory, on_progress)
        self._queue = queue
        self._previous_items: set[DisplayItem] = set()
        # The contents and size of the open segment.
        self._runs: list[tuple[DisplayList, int]] = []
        self._frame_count = self._byte_count = 0

    def _process_run(
        self, display_list: DisplayList, frame_count: int, is_static: bool, is_last: bool
    ) -> None:
        items, previous_items = display_list.items, self._previous_items
        has_residue = len(previous_items) - len(items) >= MIN_REMOVED_ITEMS_FOR_KEY_FRAME
        new_item_sizes = (len(item.shape.points) for item in items if item not in previous_items)
        self._byte_count += len(display_list.bitmap) + sum(new_item_sizes)
        self._previous_items = set(items)
        if is_last and frame_count == 1:  # too short for a segment of its own
            self._append_run(display_list, 1)
        else:
            has_spare_frame = frame_count > (MIN_SEGMENT_FRAMES if is_last else 1)
            if is_static and self._frame_count == 1 and has_spare_frame:
                self._append_run(display_list, 1)  # makes the open segment long enough to close
                frame_count -= 1
            needs_key_frame = is_static or has_residue or self._byte_count > MAX_SEGMENT_BYTES
            if needs_key_frame and self._frame_count >= MIN_SEGMENT_FRAMES:
                self._close_segment()
            self._split_run(display_list, frame_count)
        if is_last:
            self._close_segment()

    def _split_run(self, display_list: DisplayList, frame_count: int) -> None:
        """Append `frame_count` copies of a frame, starting a new segment whenever one is full."""
        # One frame is reserved, in case the scene's last run is a single frame.
        capacity = MAX_SEGMENT_SECONDS * self._options.quality.fps - 1
        while self._frame_count + frame_count > capacity:
            head_count = max(0, min(capacity - self._frame_count, frame_count - MIN_SEGMENT_FRAMES))
            self._append_run(display_list, head_count)
            self._close_segment()
            frame_count -= head_count
        self._append_run(display_list, frame_count)

    def _append_run(self, display_list: DisplayList, frame_count: int) -> None:
        if frame_count:
            self._runs.append((display_list, frame_count))
            self._frame_count += frame_count

    def _close_segment(self) -> None:
        """End the current video segment, and encode it or queue it for another worker to encode.

        That is skipped if the segment is cached, or another worker is already creating it.
        """
        contents = [(display_list.digest, frame_count) for display_list, frame_count in self._runs]
        key = compute_digest("segment", self._renderer_digest, contents)
        job = SegmentJob(key, self._cache, self._options.quality, self._runs)
        if not self._reserve_key(key):
            self._on_progress(self._frame_count)
        elif not (self._queue and self._queue.try_enqueue(job)):
            self._on_progress(job.encode_to_cache())
        self.segments.append((key, self._frame_count))
        self._runs, self._frame_count, self._byte_count = [], 0, 0
