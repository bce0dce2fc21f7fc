"""Extracts a range of frames from a cut without re-encoding, for slides, loops and stills."""

from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from knn.render.options import Quality
from knn.render.video.assembly import Cut
from knn.render.video.encoder import Segment, decode_image, drop_repeated_frames
from knn.render.video.mp4 import write_silent_mp4


@dataclass(frozen=True)
class Excerpt:
    """A silent video that is held in memory."""

    quality: Quality
    segments: tuple[Segment, ...]

    @classmethod
    def from_cut(
        cls,
        cut: Cut,
        first_frame: int,
        last_frame: int,
        idle_frames: Set[int],
        tail_frame_count: int = 0,
    ) -> Excerpt:
        """Extract `cut` from the key frame at or before `first_frame`, through `last_frame`.

        `idle_frames` are dropped where possible, and each must be identical to its predecessor.
        The last frame is repeated `tail_frame_count` more times.
        """
        quality, segments, start = cut.result.options.quality, [], 0
        for key, frame_count in cut.segments:
            frames = range(start, min(start + frame_count, last_frame + 1))
            start += frame_count
            if frames.stop <= first_frame:
                continue
            droppable_indices = {
                index
                for index, frame in enumerate(frames)
                if frame <= first_frame or frame in idle_frames
            }
            has_endpoint = first_frame in frames or last_frame in frames
            if has_endpoint or len(droppable_indices) < len(frames):
                segment = cut.result.cache.require(key)[: len(frames)]
                tail_count = tail_frame_count if last_frame in frames else 0
                segment = drop_repeated_frames(quality, segment, droppable_indices, tail_count)
                segments.append(segment)
        return cls(quality, tuple(segments))

    @property
    def frame_count(self) -> int:
        return sum(map(len, self.segments))

    @property
    def seconds(self) -> float:
        return self.frame_count / self.quality.fps

    def decode_first_frame(self) -> Image.Image:
        return decode_image(self.quality, self.segments[0], 0)

    def decode_last_frame(self) -> Image.Image:
        segment = self.segments[-1]
        segment = drop_repeated_frames(self.quality, segment, range(len(segment)))  # for speed
        return decode_image(self.quality, segment, len(segment) - 1)

    def write_mp4(self, path: Path) -> None:
        write_silent_mp4(path, self.quality, self.segments)
