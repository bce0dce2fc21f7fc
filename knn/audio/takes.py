"""Reads and writes takes: one sentence in each file, already encoded as the video's AAC."""

import io
import json
import re
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from knn.config.schema import Voice
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.digests import compute_digest
from knn.core.files import write_atomic

TAKE_FORMAT = 1
SAMPLE_RATE = 48_000
PACKET_SAMPLES = 1024  # AAC's frame size, and also its encoder delay
BIT_RATE = 64_000

Samples = NDArray[np.float32]  # one channel, with full scale at ±1
Span = tuple[float, float]  # a start and an end, in seconds


@dataclass(frozen=True)
class Take:
    """The encoded audio of one sentence, with the times of its words."""

    packets: tuple[bytes, ...]
    spans: tuple[Span, ...]  # of each spoken word, from the start of the first packet
    pause_after: float | None = None  # seconds of silence that followed it in a recording
    cue_lead: float = 0.12  # seconds by which a cue precedes its word

    @property
    def seconds(self) -> float:
        return len(self.packets) * PACKET_SAMPLES / SAMPLE_RATE


def create_slug(text: str) -> str:
    """Return the first four words of `text` as a valid file name, or else "take"."""
    slug = "-".join(re.findall(r"[a-z0-9]+", text.lower())[:4])[:40]
    is_reserved = sys.platform == "win32" and re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", slug)
    return slug if slug and not is_reserved else "take"


def get_take_path(directory: Path, spoken: str, voice: Voice) -> Path:
    """Return the path in `directory` for the take of the sentence `spoken` in `voice`."""
    speaker = _get_speaker_metadata(voice).values()
    digest = compute_digest(spoken, voice.name, float(voice.pace), *speaker)
    return directory / f"{create_slug(spoken)}.{digest[:12]}.m4a"


def read_take(path: Path) -> Take | None:
    """Return the take at `path`, or None if it is missing, corrupt, edited or renamed.

    Raise `LessonError` if its format is newer than `TAKE_FORMAT`.
    """
    if not path.is_file():
        return None
    try:
        with av.open(io.BytesIO(path.read_bytes()), "r", format="mp4") as container:
            metadata = json.loads(container.metadata["comment"])
            packets = tuple(bytes(packet) for packet in container.demux(audio=0) if packet.size)
        if (version := metadata["format"]) > TAKE_FORMAT:
            message = f"This take has format {version}, but this release reads up to {TAKE_FORMAT}."
            raise LessonError(Diagnostic("format-too-new", message, "Upgrade knn-explainer.", path))
        take = Take(packets, tuple((start, end) for start, end in metadata["spans"]))
        voice = Voice.model_construct(
            name=metadata["voice"], pace=metadata["pace"], speaker=metadata.get("speaker", "")
        )
        is_intact = metadata["checksum"] == _compute_checksum(take)
        expected_path = get_take_path(path.parent, metadata["text"], voice)
        return take if is_intact and path == expected_path else None
    except av.FFmpegError, AttributeError, LookupError, TypeError, ValueError:
        return None


def create_take(audio: Samples, spans: list[Span]) -> Take:
    """Return a take of `audio` encoded as AAC, with the word times `spans` shifted by its delay."""
    delay = PACKET_SAMPLES / SAMPLE_RATE
    delayed = tuple((round(start + delay, 3), round(end + delay, 3)) for start, end in spans)
    return Take(encode_audio(audio), delayed)


def write_take(path: Path, spoken: str, voice: Voice, audio: Samples, spans: list[Span]) -> None:
    """Write `audio` of the sentence `spoken` as an MP4 take, tagged with the word times `spans`."""
    take = create_take(audio, spans)
    metadata = {"format": TAKE_FORMAT, "text": spoken, "voice": voice.name, "pace": voice.pace}
    metadata |= {"spans": take.spans, "checksum": _compute_checksum(take)}
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as container:
        stream = add_audio_stream(container)
        container.metadata["comment"] = json.dumps(metadata | _get_speaker_metadata(voice))
        for index, data in enumerate(take.packets):
            container.mux(create_audio_packet(stream, index, data))
    write_atomic(path, buffer.getvalue())


def add_audio_stream(container: av.container.OutputContainer) -> av.AudioStream:
    """Add a mono AAC stream with the parameters that all takes share."""
    stream = container.add_stream("aac", rate=SAMPLE_RATE)
    stream.codec_context.layout, stream.codec_context.bit_rate = "mono", BIT_RATE
    return stream


def create_audio_packet(
    stream: av.AudioStream, index: int, data: bytes
) -> av.Packet[av.stream.Stream]:
    """Wrap the encoded `data` as packet number `index` of `stream`."""
    packet = av.Packet(data)
    packet.stream, packet.time_base = stream, Fraction(1, SAMPLE_RATE)
    packet.pts = packet.dts = index * PACKET_SAMPLES
    packet.duration, packet.is_keyframe = PACKET_SAMPLES, True
    return packet


def encode_audio(audio: Samples) -> tuple[bytes, ...]:
    """Return the AAC packets of `audio`, which must be at SAMPLE_RATE."""
    with av.open(io.BytesIO(), "w", format="mp4") as container:
        stream = add_audio_stream(container)
        packets = [*stream.encode(create_audio_frame(audio, SAMPLE_RATE)), *stream.encode()]
        return tuple(map(bytes, packets))


def create_audio_frame(audio: Samples, sample_rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(audio[None, :], format="fltp", layout="mono")
    frame.sample_rate, frame.pts, frame.time_base = sample_rate, 0, Fraction(1, sample_rate)
    return frame


def create_silent_packet() -> bytes:
    """Return an AAC packet of silence from mid-stream, which can be repeated to fill a gap."""
    return encode_audio(np.zeros(4 * PACKET_SAMPLES, np.float32))[-2]


def _compute_checksum(take: Take) -> str:
    return compute_digest(*take.packets, take.spans)


def _get_speaker_metadata(voice: Voice) -> dict[str, str]:
    return {"speaker": voice.speaker} if voice.speaker else {}
