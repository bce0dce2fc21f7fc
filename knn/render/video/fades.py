"""Encodes a cross-fade from a scene's last frame to the next scene's first, if the two differ."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from PIL import Image, ImageChops

from knn.core.cache.store import Cache
from knn.core.digests import compute_digest
from knn.render.frame_collector import compute_renderer_digest
from knn.render.options import RenderOptions
from knn.render.raster.display_list import Pixels
from knn.render.raster.yuv import convert_to_nv12
from knn.render.rendered_scene import load_still
from knn.render.video.encoder import encode_segment

FADE_SECONDS = 0.4
MAX_ROUNDING_ERROR = 8  # out of 255; two stills that differ by no more need no fade

type StillKey = str | None  # a cache key, or None for the empty background
type Boundary = tuple[str, StillKey]  # a scene's last still, and the next scene's first
type ImageLoader = Callable[[StillKey], Image.Image]


@dataclass(frozen=True)
class FadeEncoder:
    """Encodes and caches cross-fades between two still images, or to the `background` colour."""

    options: RenderOptions
    cache: Cache
    background: str

    def create_transitions(
        self, boundaries: Iterable[Boundary]
    ) -> dict[Boundary, list[tuple[str, int]]]:
        """Encode a cross-fade for each pair of image cache keys in `boundaries`, in parallel.

        Return each pair's segments as cache keys and frame counts, with none if its images match.
        """
        with ThreadPoolExecutor(self.options.worker_count) as executor:
            futures = {
                boundary: executor.submit(self.create_transition, *boundary)
                for boundary in dict.fromkeys(boundaries)
            }
        return {boundary: future.result() for boundary, future in futures.items()}

    def create_transition(self, start_key: str, end_key: StillKey) -> list[tuple[str, int]]:
        """Encode a cross-fade between two cached images, and return [(cache key, frame count)].

        An `end_key` of None fades to the background colour. Return [] if the images match.
        """
        load_image = cache(self._load_image)
        if self._are_stills_equal(start_key, end_key, load_image):
            return []
        return [self._encode_fade(start_key, end_key, load_image)]

    @cached_property
    def _renderer_digest(self) -> str:
        return compute_renderer_digest(self.options.quality)

    def _compute_key(self, *parts: object) -> str:
        return compute_digest(*parts, self.background, self._renderer_digest)

    def _load_image(self, key: StillKey) -> Image.Image:
        size = self.options.quality.width, self.options.quality.height
        return load_still(self.cache, key) if key else Image.new("RGB", size, self.background)

    def _are_stills_equal(self, start_key: str, end_key: StillKey, load_image: ImageLoader) -> bool:
        def compare_pixels() -> bool:
            difference = ImageChops.difference(load_image(start_key), load_image(end_key))
            return bool(np.asarray(difference).max() <= MAX_ROUNDING_ERROR)

        return start_key == end_key or self.cache.get_or_compute(
            self._compute_key("stills equal", start_key, end_key), compare_pixels
        )

    def _encode_fade(
        self, start_key: str, end_key: StillKey, load_image: ImageLoader
    ) -> tuple[str, int]:
        quality, key = self.options.quality, self._compute_key("fade", start_key, end_key)
        frame_count = round(FADE_SECONDS * quality.fps)

        def load_planes(still_key: StillKey) -> Image.Image:
            return Image.fromarray(convert_to_nv12(np.array(load_image(still_key).convert("RGBA"))))

        def blend_frames() -> Iterator[tuple[Pixels, int]]:
            start, end = load_planes(start_key), load_planes(end_key)
            for step in range(1, frame_count + 1):
                yield np.asarray(Image.blend(start, end, step / frame_count)), 1

        if not self.cache.has(key):
            self.cache.put(key, encode_segment(quality, blend_frames(), is_high_motion=False))
        return key, frame_count
