"""Groups a scene's frames into runs, finds the static ones, and caches stills of them.

A run is a range of consecutive frames with the same display list. It is static if it lasts at
least `MIN_STATIC_SECONDS`, or if a cue's animation or the scene ends on it.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from PIL import Image

from knn.core.cache.store import Cache
from knn.core.digests import compute_digest
from knn.core.fingerprints import compute_code_digest, compute_library_digest
from knn.render.options import Quality, RenderOptions
from knn.render.raster.display_list import DisplayList
from knn.render.raster.rasterizer import Rasterizer
from knn.render.rendered_scene import encode_png

MIN_STATIC_SECONDS = 0.5
NO_CUE = ""  # the key for the whole of a scene that has no cues
OPENING = "[opening]"  # the key for the frames before the first cue; no cue name has brackets


def compute_renderer_digest(quality: Quality) -> str:
    """Return a digest of all that a frame's pixels depend on, apart from its display list."""
    return compute_digest(quality, compute_code_digest("render"), compute_library_digest())


class FrameCollector:
    """Groups a scene's frames into runs of identical frames, and caches still images of them.

    It encodes no video; its subclass `Segmenter` does. All the workers of a render use the same
    `shared_directory`, to avoid duplicate work. `on_progress` takes the number of frames just
    completed.
    """

    def __init__(
        self,
        options: RenderOptions,
        cache: Cache,
        shared_directory: Path,
        on_progress: Callable[[int], None],
    ) -> None:
        self.cue_end_frames: Mapping[str, int] = {}  # set to the scene's, which grows as it runs
        self.segments: list[tuple[str, int]] = []  # cache keys and frame counts
        self.hold_ranges: list[range] = []  # the runs of more than one frame
        self.static_runs: dict[range, DisplayList] = {}  # also the first run, even if it is short
        self._options, self._cache = options, cache
        self._shared_directory, self._on_progress = shared_directory, on_progress
        self._renderer_digest = compute_renderer_digest(options.quality)
        self._rasterizer = Rasterizer(options.quality)
        self._first_list: DisplayList | None = None
        self._current_list: DisplayList | None = None
        self._current_run = range(0)

    def add_frames(self, display_list: DisplayList, frame_count: int) -> None:
        """Append `frame_count` frames that show `display_list`."""
        self._first_list = self._first_list or display_list
        current_list = self._current_list
        if frame_count and (not current_list or display_list.digest != current_list.digest):
            self._end_run(is_last=False)
            self._current_list = display_list
        self._current_run = range(self._current_run.start, self._current_run.stop + frame_count)

    def finish_scene(self) -> tuple[str, str]:
        """Flush pending frames, and return the cache keys of PNGs of the first and last frames."""
        self._end_run(is_last=True)
        assert self._first_list and self._current_list
        return self.store_still(self._first_list), self.store_still(self._current_list)

    def find_cue_still_ranges(self, cue_start_frames: Mapping[str, int]) -> dict[str, range]:
        """Return, by cue, the range of identical frames that best shows its animation's result.

        That is the longest such range from the animation's end to the next cue. It is usually the
        one on which the animation ends, but a scene may continue with `play`.
        """
        next_cue_frames = [*[*cue_start_frames.values()][1:], self._current_run.stop]
        still_ranges = {}
        for cue, next_cue_frame in zip(cue_start_frames or [NO_CUE], next_cue_frames, strict=True):
            end_frame = self.cue_end_frames.get(cue, -1)
            candidates = [
                run
                for run, display_list in self.static_runs.items()
                if end_frame in run
                or (
                    end_frame < run.start < next_cue_frame
                    and self._is_long_run(run)
                    and not display_list.is_blank
                )
            ]
            still_ranges[cue] = max(candidates, key=len, default=[*self.static_runs][-1])
        return still_ranges

    def find_static_ranges(
        self, cue_start_frames: Mapping[str, int]
    ) -> dict[str, tuple[range, ...]]:
        """Return, for each cue, the ranges of frames in which nothing moves, up to the next cue.

        The key `OPENING` has those before the first cue. A cue's ranges include pauses inside its
        animation and after any later `play` call, but not a range that began before the cue, unless
        the cue's animation ends on it.
        """
        starts = dict(cue_start_frames) or {NO_CUE: 0}
        boundaries = [0, *starts.values(), self._current_run.stop]
        still_ranges, static_ranges = self.find_cue_still_ranges(cue_start_frames), {}
        for cue, (start, end) in zip([OPENING, *starts], pairwise(boundaries), strict=True):
            static_ranges[cue] = tuple(
                run
                for run in self.static_runs
                if run == still_ranges.get(cue)
                or self.cue_end_frames.get(cue, -1) in run
                or (start <= run.start < end and (self._is_long_run(run) or run.start == 0))
            )
        return static_ranges

    def store_still(self, display_list: DisplayList) -> str:
        """Cache `display_list` as a PNG image, unless it already is, and return the cache key."""
        key = compute_digest("still", self._renderer_digest, display_list.digest)
        if self._reserve_key(key):
            self._rasterizer.reset()
            self._rasterizer.rasterize(display_list)
            image = Image.fromarray(self._rasterizer.pixels).convert("RGB")
            self._cache.put(key, encode_png(image))
        return key

    def _end_run(self, is_last: bool) -> None:
        run = self._current_run
        self._current_run = range(run.stop, run.stop)
        if not self._current_list:
            return
        ends_animation = is_last or any(frame in run for frame in self.cue_end_frames.values())
        is_static = ends_animation or self._is_long_run(run)
        if is_static or run.start == 0:
            self.static_runs[run] = self._current_list
        if len(run) > 1:
            self.hold_ranges.append(run)
        self._process_run(self._current_list, len(run), is_static, is_last)

    def _is_long_run(self, run: range) -> bool:
        return len(run) >= MIN_STATIC_SECONDS * self._options.quality.fps

    def _process_run(
        self, display_list: DisplayList, frame_count: int, is_static: bool, is_last: bool
    ) -> None:
        """Handle `frame_count` consecutive identical frames, here only by reporting progress.

        `Segmenter` overrides it to encode them. `is_static` is True for a pause or the end of an
        animation, and `is_last` for the end of the scene.
        """
        self._on_progress(frame_count)

    def _reserve_key(self, key: str) -> bool:
        """Return True if this worker wins the exclusive right to create the cache entry `key`.

        Return False if the entry is already cached, or a worker has already acquired it.
        """
        if not self._cache.has(key):
            with suppress(FileExistsError):
                (self._shared_directory / key).mkdir()  # atomic across processes
                return True
        return False
