"""Decodes the sounds from `Scene.add_sound`, and mixes them with the scene's narration."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from knn.audio.takes import PACKET_SAMPLES, SAMPLE_RATE, Samples, encode_audio


@dataclass(frozen=True)
class SoundEffect:
    """Mono audio at `SAMPLE_RATE`. Times are in seconds from the start of the scene."""

    start: float
    samples: Samples

    @classmethod
    def from_file(cls, path: Path, start: float, gain_decibels: float = 0) -> SoundEffect:
        """Decode `path`. Raise `ValueError` if it has no audio, or if `start` is negative."""
        if start < 0:
            raise ValueError(f"{path.name} would start {-start:.2f} s before its scene does.")
        try:
            with av.open(io.BytesIO(path.read_bytes()), "r") as container:
                samples = _resample_to_mono(container.decode(audio=0))
        except av.FFmpegError, IndexError, ValueError:
            raise ValueError(f"{path.name} cannot be decoded as audio.") from None
        return cls(start, samples * np.float32(10 ** (gain_decibels / 20)))

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE


def mix_sound_effects(
    packets: Sequence[bytes], effects: Iterable[SoundEffect]
) -> tuple[bytes, ...]:
    """Mix `effects` into a scene's AAC `packets`, and preserve the packets' count and timing."""
    decoder = av.CodecContext.create("aac", "r")
    decoder.sample_rate, decoder.layout = SAMPLE_RATE, "mono"
    frames = (frame for data in packets for frame in decoder.decode(av.Packet(data)))
    samples = _resample_to_mono(frames)
    assert len(samples) == len(packets) * PACKET_SAMPLES
    for effect in effects:
        span = samples[round(effect.start * SAMPLE_RATE) :][: len(effect.samples)]
        span += effect.samples[: len(span)]
    # The first packet contains only the encoder's delay.
    return encode_audio(samples.clip(-1, 1))[1 : len(packets) + 1]


def _resample_to_mono(frames: Iterable[av.AudioFrame]) -> Samples:
    resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE)
    chunks = [chunk for frame in (*frames, None) for chunk in resampler.resample(frame)]
    return np.concatenate([chunk.to_ndarray().mean(axis=0) for chunk in chunks], dtype=np.float32)
