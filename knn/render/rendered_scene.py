"""The result of rendering one scene, and the PNG format of its stills."""

import io
from dataclasses import dataclass

from PIL import Image

from knn.core.cache.store import Cache
from knn.render.dependencies import Dependency
from knn.render.options import Quality
from knn.render.video.encoder import Segment, decode_image
from knn.render.video.sound_effects import SoundEffect


@dataclass(frozen=True)
class RenderedScene:
    """The cache keys of a scene's segments and stills, and the metadata that exports need.

    Frame indices count from the start of the scene. A run is a range of identical frames. It is
    static if it is a pause, or if an animation ends on it.
    """

    quality: Quality
    segments: tuple[tuple[str, int], ...]  # cache keys and frame counts; empty with `stills_only`
    first_still_key: str
    last_still_key: str
    cue_end_frames: dict[str, int]  # the first frame that shows each cue's animation completed
    cue_still_ranges: dict[str, range]  # the static run that shows each cue's result
    hold_ranges: tuple[range, ...]  # every run of more than one frame
    # For each cue, the static runs from its start to the next cue. `OPENING` has the earlier ones.
    static_ranges: dict[str, tuple[range, ...]]
    still_keys: dict[int, str]  # with `stills_only`, a key for each of those runs, by first frame
    poster_frame: int | None
    dependencies: tuple[Dependency, ...]
    sound_effects: tuple[SoundEffect, ...]
    text_frames: dict[str, int]  # the first frame that shows each text, preferring a static frame

    @property
    def frame_count(self) -> int:
        return sum(frame_count for _, frame_count in self.segments)

    @property
    def cue_still_keys(self) -> dict[str, str]:
        """The cache key of each cue's still. Only a scene rendered with `stills_only` has them."""
        return {cue: self.still_keys[run.start] for cue, run in self.cue_still_ranges.items()}

    def is_fully_cached(self, cache: Cache) -> bool:
        """Return whether `cache` has every segment and still that this scene refers to."""
        still_keys = self.first_still_key, self.last_still_key, *self.still_keys.values()
        return all(map(cache.has, [*still_keys, *(key for key, _ in self.segments)]))

    def decode_frame(self, cache: Cache, index: int) -> Image.Image:
        """Decode frame `index` of the video, or the last frame if `index` is past the end."""
        index = min(index, self.frame_count - 1)
        for key, frame_count in self.segments:
            if index < frame_count:
                segment: Segment = cache.require(key)
                return decode_image(self.quality, segment, index)
            index -= frame_count
        raise IndexError(index)


def encode_png(image: Image.Image, optimise_size: bool = False) -> bytes:
    """Return `image` as a PNG file, compressed for speed unless `optimise_size`."""
    image.save(file := io.BytesIO(), "PNG", compress_level=6 if optimise_size else 1)
    return file.getvalue()


def load_still(cache: Cache, key: str) -> Image.Image:
    """Return the PNG image that is cached under `key`. Raise `LessonError` if it is absent."""
    return Image.open(io.BytesIO(cache.require(key)))
