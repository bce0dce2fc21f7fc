"""The options of a render, and the quality presets."""

import os
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path

MAX_DEFAULT_WORKERS = 4  # keeps a 1080p render under 1 GB of memory
DEFAULT_WORKER_COUNT = min(MAX_DEFAULT_WORKERS, os.process_cpu_count() or 1)


@dataclass(frozen=True)
class Quality:
    """A resolution in pixels, and a frame rate."""

    width: int
    height: int
    fps: int


QUALITIES = {
    "draft": Quality(854, 480, 15),
    "hd": Quality(1920, 1080, 60),
    "4k": Quality(3840, 2160, 60),
}
DRAFT = QUALITIES["draft"]


@dataclass(frozen=True)
class RenderOptions:
    """What to render, and how. All fields but `worker_count` are in the up-to-date check's key."""

    output_directory: Path
    scenes: tuple[str, ...] = ()  # if empty, every cut and the pages
    quality: Quality = QUALITIES["hd"]
    voiced: bool = True
    worker_count: int = field(default=DEFAULT_WORKER_COUNT, compare=False)  # affects no output
    _: KW_ONLY
    stills_only: bool = False  # rasterize the static frames of each cue, and encode no video
    theme: str | None = None  # overrides the lesson's theme in the frames

    @property
    def is_draft(self) -> bool:
        return self.quality == DRAFT or not self.voiced

    def with_stills_only(self, theme: str | None) -> RenderOptions:
        """Return a copy that renders only still images, in `theme` and at a low frame rate."""
        quality = replace(self.quality, fps=DRAFT.fps)
        return replace(self, quality=quality, stills_only=True, theme=theme)
