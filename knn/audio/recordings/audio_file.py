"""Decodes the audio of any file that FFmpeg reads, and detects missing or corrupt audio."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from knn.audio.takes import SAMPLE_RATE, Samples

MAX_MISSING_SECONDS = 0.25  # covers encoder delay and padding, which some headers include
MP3_TAG_SIGNATURES = b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN"
MAX_MP3_FRAME_BYTES = 1441
# A program that writes WAV to a pipe cannot know the size, and declares about 2 GiB or 4 GiB.
MIN_PLACEHOLDER_SIZE = 0x7FFF0000


@dataclass(frozen=True)
class DecodedAudio:
    samples: Samples  # one channel at SAMPLE_RATE
    damage: str  # a clause that describes missing or corrupt audio; empty if there is none


def has_audio_stream(path: Path) -> bool:
    try:
        with _open_container(path) as container:
            return bool(container.streams.audio)
    except av.FFmpegError, OSError:
        return False


def decode_audio(path: Path, max_seconds: float) -> DecodedAudio:
    """Decode the first decodable audio stream of `path`, stopping just after `max_seconds`.

    Raise `av.FFmpegError` or `ValueError` if no audio can be decoded.
    """
    with _open_container(path) as container:
        # An iPhone video can also hold spatial audio, for which FFmpeg has no decoder.
        if not (streams := [stream for stream in container.streams.audio if stream.codec_context]):
            raise ValueError(f"{path} has no decodable audio stream.")
        decoder = _StreamDecoder(streams[0])
        samples = _convert_to_mono(decoder.decode_frames(container, max_seconds))
        declared_seconds = _get_declared_seconds(path, container, decoder)
    damage = ""
    if decoder.error_seconds is not None:
        damage = f"its audio cannot be decoded at {decoder.error_seconds:.1f} s"
    elif declared_seconds - decoder.seconds > MAX_MISSING_SECONDS:
        damage = f"it declares {declared_seconds:.1f} s of audio but has {decoder.seconds:.1f} s"
    return DecodedAudio(samples, damage)


@contextmanager
def _open_container(path: Path) -> Iterator[InputContainer]:
    # With no protocol allowed, a playlist cannot open the files or URLs that it lists.
    with path.open("rb") as file:
        if not file.peek(1):
            raise av.InvalidDataError(0, "The file is empty", str(path))
        with av.open(file, "r", container_options={"protocol_whitelist": "none"}) as container:
            yield container


@dataclass
class _StreamDecoder:
    stream: av.AudioStream
    seconds: float = 0  # of audio decoded so far
    error_seconds: float | None = None  # where audio first failed to decode
    first_packet_offset: int | None = None  # in bytes
    first_sample_rate: int = 0

    def decode_frames(
        self, container: InputContainer, max_seconds: float
    ) -> Iterator[av.AudioFrame]:
        """Yield the stream's audio frames up to about `max_seconds`, noting the first error's time.

        FFmpeg passes whatever lies between or after MP3 frames to the decoder, which rejects it.
        That is not damage if it is a tag, or if no audio follows it.
        """
        is_mp3, invalid_seconds = container.format.name == "mp3", None
        for packet in container.demux(self.stream):
            if self.first_packet_offset is None:
                self.first_packet_offset = packet.pos
            try:
                frames = packet.decode()
            except av.FFmpegError:
                if not is_mp3:
                    self._mark_error(self.seconds)
                elif not bytes(packet).lstrip(b"\0").startswith(MP3_TAG_SIGNATURES):
                    invalid_seconds = self.seconds
                continue
            for frame in frames:
                assert isinstance(frame, av.AudioFrame)
                self._mark_error(invalid_seconds)
                self.first_sample_rate = self.first_sample_rate or frame.sample_rate
                self.seconds += frame.samples / frame.sample_rate
                yield frame
            if self.seconds > max_seconds + 1:
                return

    def _mark_error(self, seconds: float | None) -> None:
        if self.error_seconds is None:
            self.error_seconds = seconds


def _convert_to_mono(frames: Iterator[av.AudioFrame]) -> Samples:
    """Return `frames` as one channel at SAMPLE_RATE: the loudest, since a mix can cancel out."""
    runs = []
    for _, run in groupby(frames, attrgetter("sample_rate", "layout.name", "format.name")):
        resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE)
        blocks = [
            block.to_ndarray().astype(np.float32)
            for frame in chain(run, [None])
            for block in resampler.resample(frame)
        ]
        channel = np.argmax(sum(np.square(block).sum(axis=1) for block in blocks))
        runs += [block[channel] for block in blocks]
    return np.concatenate(runs)


def _get_declared_seconds(path: Path, container: InputContainer, decoder: _StreamDecoder) -> float:
    """Return the audio duration that the file's header declares, or 0 if it declares none."""
    stream, sample_rate = decoder.stream, decoder.first_sample_rate
    match container.format.name:
        case "mp3":  # FFmpeg's duration can be an estimate from the bit rate
            frame_samples = 1152 if sample_rate >= 32_000 else 576
            frame_count = _read_xing_frame_count(path, decoder.first_packet_offset or 0)
            return frame_count * frame_samples / sample_rate
        case "wav":  # FFmpeg shortens the duration to fit a truncated file
            return decoder.seconds * _read_riff_size(path) / path.stat().st_size
        case "aac" | "ac3" | "eac3" | "amr":  # no header: FFmpeg's duration is an estimate
            return 0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def _read_xing_frame_count(path: Path, audio_offset: int) -> int:
    """Return the frame count in an MP3's Xing header, just before byte `audio_offset`, or 0."""
    with path.open("rb") as file:
        start = file.seek(max(0, audio_offset - MAX_MP3_FRAME_BYTES))
        match = re.search(rb"(?s)(?:Xing|Info)\0\0\0(.)(.{4})", file.read(audio_offset - start))
    has_frame_count = match and match[1][0] & 1
    return int.from_bytes(match[2]) if match and has_frame_count else 0


def _read_riff_size(path: Path) -> int:
    """Return the size in bytes that a WAV file's header declares, or 0 if it is a placeholder."""
    with path.open("rb") as file:
        header = file.read(8)
    size = int.from_bytes(header[4:], "little")
    return size if header.startswith(b"RIFF") and size < MIN_PLACEHOLDER_SIZE else 0
