"""Loads and validates a recording's audio, measures it, and extracts a take from it."""

from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from knn.audio.alignment.readings import Reading
from knn.audio.loudness import normalise_loudness
from knn.audio.recordings.audio_file import DecodedAudio, decode_audio
from knn.audio.takes import SAMPLE_RATE, Samples, Span, Take, create_audio_frame, create_take

MAX_RECORDING_MINUTES = 15
MIN_PEAK_LEVEL = 10 ** (-60 / 20)  # RMS of the loudest 20 ms, as a fraction of full scale
MIN_PEAK_TO_NOISE_RATIO = 2  # any speech exceeds its noise floor by this factor
MAX_CLIPPED_FRACTION = 0.005  # of the samples
MIN_PITCH_HZ, MAX_PITCH_HZ = 70, 350
LEADING_SECONDS, TRAILING_SECONDS, FADE_SECONDS = 0.12, 0.22, 0.05  # around a sentence
# PocketSphinx marks a word about 60 ms early, so the animation still starts before the word.
CUE_LEAD_SECONDS = -0.03
MAX_PAUSE_SECONDS = 8  # a longer silence is an interruption, and is not reproduced


class InvalidAudioError(Exception):
    """A whole recording is unusable. `args` is a diagnostic's code, message and hint."""


def read_audio(path: Path) -> DecodedAudio:
    """Decode `path`. Raise `InvalidAudioError` if it is undecodable, too long or silent."""
    try:
        audio = decode_audio(path, MAX_RECORDING_MINUTES * 60)
        if not np.isfinite(audio.samples).all():
            raise ValueError(f"{path} contains non-finite samples.")
    except av.FFmpegError, ValueError:
        message = "This file is corrupt, or contains no audio."
        raise InvalidAudioError("corrupt-recording", message, "Export it again.") from None
    if len(audio.samples) > MAX_RECORDING_MINUTES * 60 * SAMPLE_RATE:
        message = f"This recording exceeds the limit of {MAX_RECORDING_MINUTES} minutes."
        raise InvalidAudioError("recording-too-long", message, "Trim it to the scene's sentences.")
    if _is_silent(audio.samples):
        require_intact_samples(audio)  # truncation can leave only the leading silence
        hint = "Check the microphone, and record it again."
        raise InvalidAudioError("silent-recording", "This recording is silent.", hint)
    return audio


def require_intact_samples(audio: DecodedAudio) -> Samples:
    """Return the samples of `audio`. Raise `InvalidAudioError` if any are missing or corrupt."""
    if audio.damage:
        message = f"This file is corrupt or truncated: {audio.damage}."
        hint = "Copy or export it again from the recorder."
        raise InvalidAudioError("corrupt-recording", message, hint)
    return audio.samples


def read_samples(path: Path) -> Samples:
    """Return one channel of `path` at SAMPLE_RATE. Raise `InvalidAudioError` unless intact."""
    return require_intact_samples(read_audio(path))


def resample_audio(audio: Samples, sample_rate: int) -> Samples:
    """Convert `audio` from SAMPLE_RATE to `sample_rate`."""
    resampler = av.AudioResampler("fltp", "mono", sample_rate)
    source_frame = create_audio_frame(audio, SAMPLE_RATE)
    frames = [*resampler.resample(source_frame), *resampler.resample(None)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)


def slice_audio(audio: Samples, span: Span) -> Samples:
    return audio[round(span[0] * SAMPLE_RATE) : round(span[1] * SAMPLE_RATE)]


def is_clipped(audio: Samples) -> bool:
    """Return whether `audio` has flattened peaks, at full scale or at any lower level."""
    amplitudes = np.abs(audio)
    peak_fraction = np.mean(amplitudes > 0.95 * min(1.0, float(amplitudes.max())))
    plateau_fraction = np.mean(amplitudes > 0.9 * np.percentile(amplitudes, 99.7))
    return bool(peak_fraction > MAX_CLIPPED_FRACTION or plateau_fraction > 6 * MAX_CLIPPED_FRACTION)


def estimate_pitch(audio: Samples) -> float:
    """Return the median pitch of the louder frames of `audio` in hertz, by autocorrelation."""
    sample_rate, frame_size = 8000, 400
    frames = _split_frames(resample_audio(audio, sample_rate), frame_size)
    levels = frames.std(axis=1)
    spectra = np.fft.rfft(frames[levels >= levels.mean()], 2 * frame_size)
    autocorrelations = np.fft.irfft(abs(spectra) ** 2)
    min_lag, max_lag = sample_rate // MAX_PITCH_HZ, sample_rate // MIN_PITCH_HZ
    lag = min_lag + np.median(autocorrelations[:, min_lag:max_lag].argmax(axis=1))
    return sample_rate / float(lag)


def compute_padded_span(reading: Reading) -> Span:
    """Return the sentence's start and end in seconds, padded at most halfway to adjacent speech."""
    start, end = max(0, reading.start - LEADING_SECONDS), reading.end + TRAILING_SECONDS
    if reading.before is not None:
        start = max(start, (reading.before + reading.start) / 2)
    if reading.after is not None:
        end = min(end, (reading.end + reading.after) / 2)
    return start, end


def extract_take(audio: Samples, reading: Reading) -> Take:
    """Extract the sentence `reading` from the recording `audio`, as a loudness-normalised take.

    The take's `pause_after` is the silence that the reader left before speaking again.
    """
    start, end = compute_padded_span(reading)
    clip = slice_audio(audio, (start, end))
    clip = clip - clip.mean()
    # Fading to zero lets takes be concatenated packet by packet without a click.
    times = start + np.arange(len(clip)) / SAMPLE_RATE
    fade_in = np.clip(reading.start - start, 0.01, FADE_SECONDS)
    fade_out = np.clip(times[-1] - reading.end, 0.01, 2 * FADE_SECONDS)
    clip *= np.minimum((times - start) / fade_in, (times[-1] - times) / fade_out).clip(0, 1)
    spans = [(word_start - start, word_end - start) for word_start, word_end in reading.spans]
    take = create_take(normalise_loudness(clip, SAMPLE_RATE), spans)
    take = replace(take, cue_lead=CUE_LEAD_SECONDS)
    if reading.after is None or (gap := reading.after - reading.end) > MAX_PAUSE_SECONDS:
        return take
    # Part of the gap is already the padding of this take and of the next.
    padding = take.seconds - (reading.end - start) + min(LEADING_SECONDS, gap / 2)
    return replace(take, pause_after=max(0, gap - padding))


def _is_silent(audio: Samples) -> bool:
    """Return whether `audio` is under 0.2 s long, inaudible, or only constant noise."""
    levels = _split_frames(audio, SAMPLE_RATE // 50).std(axis=1)
    if len(levels) < 10:
        return True
    noise_floor = float(np.percentile(levels, 5))
    return bool(levels.max() < max(MIN_PEAK_LEVEL, MIN_PEAK_TO_NOISE_RATIO * noise_floor))


def _split_frames(audio: Samples, frame_size: int) -> Samples:
    return audio[: len(audio) // frame_size * frame_size].reshape(-1, frame_size)
