"""Simulates a teacher's recordings with a Piper voice, so that the true word times are known."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import av
import numpy as np
from scipy.signal import fftconvolve, iirpeak, lfilter, resample_poly

from knn.audio.synthesis import Synthesizer
from knn.audio.takes import (
    SAMPLE_RATE,
    Samples,
    create_audio_frame,
    get_take_path,
    read_take,
    write_take,
)
from knn.config.schema import Voice
from knn.core.files import write_atomic

CODECS = {".wav": "pcm_s16le", ".flac": "flac", ".mp3": "mp3", ".m4a": "aac", ".ogg": "libopus"}
REVERB_SECONDS = 0.5  # to decay by 60 dB
DIRECT_TO_REVERB_DB, SIGNAL_TO_NOISE_DB = 6, 20
RESAMPLE_UP, RESAMPLE_DOWN = 10, 11


@dataclass(frozen=True)
class SimulatedRecording:
    audio: Samples
    word_starts: list[list[float]]  # in seconds, for each sentence

    def simulate_poor_room(self, seed: int = 0) -> SimulatedRecording:
        """Return a copy that is 10 % faster and higher, with reverberation and fan noise."""
        rng = np.random.default_rng(seed)
        times = np.arange(round(REVERB_SECONDS * SAMPLE_RATE)) / SAMPLE_RATE
        impulse_response = rng.standard_normal(len(times)) * 1000 ** (-times / REVERB_SECONDS)
        impulse_response[times < 0.005] = 0
        impulse_response *= 10 ** (-DIRECT_TO_REVERB_DB / 20) / np.linalg.norm(impulse_response)
        impulse_response[0] = 1
        audio = fftconvolve(resample_poly(self.audio, RESAMPLE_UP, RESAMPLE_DOWN), impulse_response)
        white_noise = rng.standard_normal(len(audio))
        noise = lfilter([0.3], [1, -0.97], white_noise) + white_noise / 2
        audio += noise * audio.std() / noise.std() * 10 ** (-SIGNAL_TO_NOISE_DB / 20)
        word_starts = [
            [start * RESAMPLE_UP / RESAMPLE_DOWN for start in starts] for starts in self.word_starts
        ]
        return SimulatedRecording((audio * 0.7 / abs(audio).max()).astype(np.float32), word_starts)

    def insert_audio(self, audio: Samples, time: float) -> SimulatedRecording:
        """Return a copy with `audio` inserted at `time` seconds."""
        index, duration = round(time * SAMPLE_RATE), len(audio) / SAMPLE_RATE
        word_starts = [
            [start + duration * (start >= time) for start in starts] for starts in self.word_starts
        ]
        return SimulatedRecording(np.insert(self.audio, index, audio), word_starts)

    def save(self, path: Path, sample_rate: int = SAMPLE_RATE, layout: str = "mono") -> Path:
        """Encode the audio in the format of `path`'s suffix, write it, and return `path`."""
        buffer = io.BytesIO()
        buffer.name = path.name  # FFmpeg infers the container format from it
        codec = CODECS[path.suffix.lower()]
        layout = "mono" if codec == "mp3" else layout  # PyAV 19.2 cannot finish a stereo MP3
        with av.open(buffer, "w") as container:
            stream = container.add_stream(codec, rate=sample_rate, layout=layout)
            assert isinstance(stream, av.AudioStream)
            frame = create_audio_frame(self.audio, SAMPLE_RATE)
            container.mux([*stream.encode(frame), *stream.encode()])
        write_atomic(path, buffer.getvalue())
        return path


@dataclass(frozen=True)
class SimulatedReader:
    voice: Voice
    takes_directory: Path  # caches each sentence, so that it is synthesized only once

    def synthesize_recording(
        self, sentences: Sequence[str], gaps: Sequence[float] = ()
    ) -> SimulatedRecording:
        """Return a synthesized recording of `sentences`, with the true start time of each word.

        It starts with 1 s of silence. `gaps` is the seconds after each sentence, 0.5 by default.
        """
        blocks, word_starts = [np.zeros(SAMPLE_RATE, np.float32)], []
        for spoken, gap in zip(sentences, gaps or [0.5] * len(sentences), strict=True):
            path = get_take_path(self.takes_directory, spoken, self.voice)
            if not path.exists():
                synthesizer = _load_synthesizer(self.voice.name, self.voice.pace)
                write_take(path, spoken, self.voice, *synthesizer.synthesize(spoken))
            take = read_take(path)
            assert take
            offset = sum(map(len, blocks)) / SAMPLE_RATE
            word_starts.append([offset + start for start, _ in take.spans])
            with av.open(f"file:{path}") as container:
                blocks += [frame.to_ndarray()[0] for frame in container.decode(audio=0)]
            blocks.append(np.zeros(round(gap * SAMPLE_RATE), np.float32))
        return SimulatedRecording(np.concatenate(blocks), word_starts)


def synthesize_cough(seed: int = 0) -> Samples:
    """Return two bursts of formant-filtered noise, louder than speech, and then an inhalation."""
    rng = np.random.default_rng(seed)
    times = np.arange(round(1.4 * SAMPLE_RATE)) / SAMPLE_RATE
    white_noise = rng.standard_normal(len(times))
    noise = sum(
        lfilter(*iirpeak(formant_hz * rng.uniform(0.8, 1.2), 4, SAMPLE_RATE), white_noise)
        for formant_hz in (500, 1500, 2500)
    )
    bursts = sum((times > onset) * np.exp(-abs(times - onset) / 0.06) for onset in (0.15, 0.45))
    breath = 0.06 * np.exp(-(((times - 1) / 0.15) ** 2))
    return np.asarray(0.6 * noise * (bursts + breath) / np.abs(noise * bursts).max(), np.float32)


@cache
def _load_synthesizer(name: str, pace: float) -> Synthesizer:
    return Synthesizer(Voice(name=name, pace=pace))
