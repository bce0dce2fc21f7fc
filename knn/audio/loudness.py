"""Normalises the loudness of synthesized and recorded speech."""

import av.filter
import numpy as np

from knn.audio.takes import SAMPLE_RATE, Samples, create_audio_frame

TARGET_LUFS = -19  # for one channel
MAX_AMPLITUDE = 0.7  # leaves headroom below −1 dBFS for the overshoot of AAC


def normalise_loudness(audio: Samples, sample_rate: int) -> Samples:
    """Return `audio` at SAMPLE_RATE and TARGET_LUFS, with its peaks limited to MAX_AMPLITUDE."""
    import pyloudnorm

    for _ in range(2):  # limiting reduces the loudness slightly; the second pass restores it
        padded = np.pad(audio, (0, max(0, sample_rate // 2 - len(audio))))  # the meter's minimum
        gain_db = TARGET_LUFS - pyloudnorm.Meter(sample_rate).integrated_loudness(padded)
        audio = _resample_and_limit(audio * np.float32(10 ** (gain_db / 20)), sample_rate)
        sample_rate = SAMPLE_RATE
    return audio


def _resample_and_limit(audio: Samples, sample_rate: int) -> Samples:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(sample_rate=sample_rate, format="fltp", layout="mono"),
        graph.add("aresample", str(SAMPLE_RATE)),
        graph.add("alimiter", f"limit={MAX_AMPLITUDE}:level=false:latency=true"),
        graph.add("aformat", "sample_fmts=fltp"),
        graph.add("abuffersink"),
    ).configure()
    graph.push(create_audio_frame(audio, sample_rate))
    graph.push(None)
    blocks = []
    try:
        while True:
            blocks.append(graph.pull().to_ndarray()[0])
    except av.EOFError:
        return np.concatenate(blocks).astype(np.float32)
