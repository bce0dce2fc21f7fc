"""The messages that a render worker sends while its job is running."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FramesCompleted:
    """Another `frame_count` frames have been encoded, or found in the cache."""

    frame_count: int


@dataclass(frozen=True)
class SegmentQueued:
    """The worker has written a segment job to `file`, for any idle worker to run."""

    file: Path
