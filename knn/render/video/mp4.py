"""Muxes encoded segments into an MP4 file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer

from knn.render.options import Quality
from knn.render.video.encoder import Segment, configure_codec


@contextmanager
def open_mp4(path: Path, quality: Quality) -> Iterator[tuple[OutputContainer, av.VideoStream]]:
    """Create the MP4 file `path`, and yield its container and its H.264 stream."""
    options = {"movflags": "+faststart"}  # so that playback can start during a download
    with av.open(f"file:{path}", "w", format="mp4", options=options) as container:
        stream = container.add_stream("libx264", rate=quality.fps)
        configure_codec(stream.codec_context, quality)
        yield container, stream


def create_video_packets(
    stream: av.VideoStream, segments: Iterable[Segment], fps: int
) -> Iterator[tuple[float, av.Packet[Any]]]:
    """Yield the time in seconds, and the packet for `stream`, of each frame of `segments`."""
    time_base, frame_index = Fraction(1, fps), 0
    for segment in segments:
        for index_in_segment, data in enumerate(segment):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.duration = stream, time_base, 1
            packet.pts = packet.dts = frame_index
            packet.is_keyframe = index_in_segment == 0
            yield frame_index / fps, packet
            frame_index += 1


def write_silent_mp4(path: Path, quality: Quality, segments: Iterable[Segment]) -> None:
    with open_mp4(path, quality) as (container, stream):
        for _, packet in create_video_packets(stream, segments, quality.fps):
            container.mux_one(packet)
