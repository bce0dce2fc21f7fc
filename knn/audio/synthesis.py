"""Downloads a Piper voice, and synthesizes sentences with the times of their words."""

import json
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from knn.audio.loudness import normalise_loudness
from knn.audio.takes import Samples, Span
from knn.config.schema import Voice
from knn.core.diagnostics import Diagnostic, LessonError, suggest_name
from knn.core.log import logger
from knn.core.native_paths import get_ascii_path
from knn.core.remote import RemoteModule

VOICE_REPOSITORY = "rhasspy/piper-voices"
NOISE_SCALE = 0.33  # about half of the voices' default, at which they slur
MIN_AUDIBLE_AMPLITUDE = 0.005
PADDING_SECONDS = 0.04
PROGRESS_STEP_BYTES = 5_000_000


class VoiceUnavailableError(Exception):
    """The `setting` under [voice] cannot be satisfied. `args` is a message and a hint."""

    def __init__(self, setting: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.setting = setting


class DownloadProgress(tqdm):  # type: ignore[misc]
    """Logs progress as whole lines, which suit a terminal, a log file and the preview page."""

    reported_bytes = 0  # on the class, since the hub can create two progress bars for one file

    def __init__(self, **options: Any) -> None:
        DownloadProgress.reported_bytes = 0
        super().__init__(**options | {"leave": False, "mininterval": 0, "miniters": 1})

    def display(self, *_: object, **__: object) -> None:
        if self.total and self.n >= self.reported_bytes + PROGRESS_STEP_BYTES:
            DownloadProgress.reported_bytes = self.n
            logger.info(f"Downloading the voice: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB")


def fetch_voice(name: str) -> tuple[str, str]:
    """Return the paths of a voice's model and configuration, downloading them if necessary."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    locale, speaker, quality = name.split("-")
    model_file = f"{locale.split('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"

    def fetch_file(file: str) -> str:
        if isinstance(cached_path := try_to_load_from_cache(VOICE_REPOSITORY, file), str):
            return cached_path
        return hf_hub_download(VOICE_REPOSITORY, file, tqdm_class=DownloadProgress)

    try:
        return fetch_file(model_file), fetch_file(f"{model_file}.json")
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        message = f"The voice '{name}' could not be fetched ({type(error).__name__})."
        hint = f"Check the network, and check voice.name against huggingface.co/{VOICE_REPOSITORY}."
        raise VoiceUnavailableError("name", message, hint) from error


def resolve_speaker_id(voice: Voice) -> int | None:
    """Return Piper's ID for `voice.speaker`, a name or a number, or None if it is unset.

    Download the voice if necessary. Raise `VoiceUnavailableError` if it has no such speaker.
    """
    config = json.loads(Path(fetch_voice(voice.name)[1]).read_bytes())
    if not voice.speaker:
        return None
    if (speaker_count := config["num_speakers"]) < 2:
        message = f"The voice '{voice.name}' has only one speaker."
        raise VoiceUnavailableError("speaker", message, "Remove voice.speaker.")
    ids_by_name = {name.lower(): number for name, number in config["speaker_id_map"].items()}
    speaker_ids = {str(number): number for number in range(speaker_count)} | ids_by_name
    if voice.speaker not in speaker_ids:
        message = f"The voice '{voice.name}' has no speaker '{voice.speaker}'."
        example = next(iter(ids_by_name), 0)
        fallback = f"Use a name such as '{example}', or a number from 0 to {speaker_count - 1}."
        hint = suggest_name(voice.speaker, ids_by_name, fallback)
        raise VoiceUnavailableError("speaker", message, hint)
    return speaker_ids[voice.speaker]


def start_piper() -> tuple[RemoteModule, str]:
    """Return a proxy that calls Piper in a subprocess, and the path of eSpeak's data directory."""
    piper = RemoteModule(Path(__file__).with_name("piper_calls.py"), "piper_tts")
    return piper, get_ascii_path(piper.call("get_espeak_directory"))


_start_shared_piper = cache(start_piper)


def phonemize_word(word: str, accent: str) -> str:
    """Return the IPA of `word` in the eSpeak voice named `accent`. No Piper voice is needed."""
    piper, espeak_directory = _start_shared_piper()
    return "".join(chain(*piper.call("phonemize_in_accent", espeak_directory, accent, word)))


class Synthesizer:
    """A Piper voice, loaded in its own subprocess."""

    def __init__(self, voice: Voice) -> None:
        model_path, config_path = fetch_voice(voice.name)
        self._config = json.loads(Path(config_path).read_bytes())
        self._sample_rate: int = self._config["audio"]["sample_rate"]
        self._piper, espeak_directory = start_piper()
        self._paths = model_path, config_path, espeak_directory
        self._options = {
            "speaker_id": resolve_speaker_id(voice),
            "length_scale": 1 / voice.pace,
            "noise_scale": NOISE_SCALE,
            "noise_w_scale": NOISE_SCALE,
        }

    def synthesize(self, spoken: str) -> tuple[Samples, list[Span]]:
        """Return normalised speech of the sentence `spoken`, and each word's start and end time.

        The result is not deterministic. Raise `LessonError` if `spoken` has no phonemes.
        """
        audio, phonemes, times = self._run_model(spoken)
        word_phonemes = [list(chain(*self._phonemize(word))) for word in spoken.split()]
        spans = compute_word_spans(word_phonemes, phonemes, times)
        rate = self._sample_rate
        audible_indexes = np.flatnonzero(abs(audio) > MIN_AUDIBLE_AMPLITUDE)
        audio = audio[audible_indexes[0] : audible_indexes[-1] + 1]
        # Silent padding lets takes be concatenated packet by packet without a click.
        audio = np.pad(audio, round(PADDING_SECONDS * rate))
        shifted_spans = np.array(spans) - audible_indexes[0] / rate + PADDING_SECONDS
        clamped_spans = np.clip(shifted_spans, 0, len(audio) / rate)
        return normalise_loudness(audio, rate), list(map(tuple, clamped_spans.tolist()))

    def _run_model(self, spoken: str) -> tuple[Samples, list[str], list[float]]:
        """Synthesize `spoken`. Return the raw audio, its phonemes, and their boundary times."""
        phoneme_ids = self._config["phoneme_id_map"]
        blocks, all_phonemes, sample_counts = [], [], []
        for phonemes in self._phonemize(spoken):
            data, id_sample_counts = self._piper.call(
                "synthesize_phonemes", self._paths, phonemes, self._options
            )
            block = np.frombuffer(data, np.float32)
            blocks.append(block / abs(block).max())
            # Piper delimits the phonemes with ^ and $, and pads each but the last with _.
            delimited = ["^", *phonemes, "$"]
            id_counts = [len(phoneme_ids[p]) + len(phoneme_ids["_"]) for p in delimited[:-1]]
            all_phonemes += delimited
            sample_counts += np.add.reduceat(id_sample_counts, [0, *accumulate(id_counts)]).tolist()
        if not blocks:
            message = f"The voice has no phonemes for '{spoken}'."
            raise LessonError(Diagnostic("unpronounceable-text", message, "Reword it."))
        times = [offset / self._sample_rate for offset in accumulate(sample_counts, initial=0)]
        return np.concatenate(blocks), all_phonemes, times

    def _phonemize(self, text: str) -> list[list[str]]:
        return self._piper.call("phonemize_for_voice", self._paths, text)


def compute_word_spans(
    word_phonemes: list[list[str]], sentence_phonemes: list[str], times: Sequence[float]
) -> list[Span]:
    """Return each word's start and end time, given the boundary `times` of `sentence_phonemes`.

    `word_phonemes` has each word phonemized in isolation. Within a sentence, eSpeak joins and
    reduces words, so the two sequences are matched by a diff, and not by counting.
    """
    expected = [phoneme for phonemes in word_phonemes for phoneme in [*phonemes, " "]]
    matcher = SequenceMatcher(None, expected, sentence_phonemes, autojunk=False)
    pairs = [
        (block.a + offset, block.b + offset)
        for block in matcher.get_matching_blocks()
        for offset in range(block.size)
    ]
    pairs.append((len(expected), len(sentence_phonemes)))
    expected_indexes, actual_indexes = zip(*pairs, strict=True)
    word_starts = list(accumulate((len(phonemes) + 1 for phonemes in word_phonemes), initial=0))
    boundaries = np.interp(word_starts, expected_indexes, [times[i] for i in actual_indexes])
    return list(pairwise(boundaries.tolist()))
