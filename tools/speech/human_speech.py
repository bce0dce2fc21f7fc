"""Loads transcribed human speech from Debian packages that are installed or unpacked at `root`."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from knn.audio.recordings.processing import read_samples
from knn.audio.takes import SAMPLE_RATE, Samples

ASTERISK_DIRECTORY = "usr/share/asterisk/sounds/en_US_f_Allison"  # of asterisk-core-sounds-en-g722


def read_sphinx_test_data(root: Path) -> Iterator[tuple[str, Samples]]:
    """Yield the text and audio of pocketsphinx-testdata: a LibriVox book, and card names."""
    directory = root / "usr/share/pocketsphinx/test/data"
    for path in directory / "librivox/transcription", directory / "cards/cards.transcription":
        for text, name in re.findall(r"<s> (.*?) +</s> \((.*)\)", path.read_text("utf-8")):
            yield text, read_samples(path.with_name(f"{name}.wav"))


def read_telephone_prompts(root: Path) -> Iterator[tuple[str, Samples]]:
    """Yield the text and audio of a sample of Debian's Asterisk telephone prompts under `root`.

    Of the prompts that are one plain sentence, it takes those with a digit, and every fourth.
    """
    index_path = root / "usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz"
    listing = gzip.decompress(index_path.read_bytes()).decode()
    prompts = re.findall(r"(?m)^([\w-]+): ([\w ,']{25,110}\.?)$", listing)
    for index, (name, text) in enumerate(prompts):
        path = root / ASTERISK_DIRECTORY / f"{name}.g722"
        if path.exists() and (re.search(r"\b\d", text) or index % 4 == 0):
            yield text, _decode_g722(path)


def read_spoken_number(root: Path, numeral: str) -> Samples:
    """Return Asterisk's recording of `numeral`: 0–20, 30, 40, … or 90."""
    return _decode_g722(root / ASTERISK_DIRECTORY / f"digits/{numeral}.g722")


def _decode_g722(path: Path) -> Samples:
    resampler = av.AudioResampler("fltp", "mono", SAMPLE_RATE)
    with av.open(f"file:{path}", format="g722") as container:
        frames = container.decode(audio=0)
        blocks = [block for frame in frames for block in resampler.resample(frame)]
    return np.concatenate([block.to_ndarray()[0] for block in blocks], dtype=np.float32)
