"""Every call to Piper. It is run as a `RemoteModule`, possibly on Python 3.13."""

from functools import cache
from typing import Any

from piper_tts import PiperVoice, SynthesisConfig
from piper_tts.phonemize_espeak import ESPEAK_DATA_DIR, EspeakPhonemizer

# The paths of a voice's model, of its configuration, and of eSpeak's data.
type VoicePaths = tuple[str, str, str]


def get_espeak_directory() -> str:
    return str(ESPEAK_DATA_DIR)


def phonemize_in_accent(espeak_directory: str, accent: str, text: str) -> list[list[str]]:
    """Return the phonemes of each sentence of `text`, in the eSpeak voice named `accent`."""
    return _load_phonemizer(espeak_directory).phonemize(accent, text)


def phonemize_for_voice(paths: VoicePaths, text: str) -> list[list[str]]:
    """Return the phonemes of each sentence of `text`, without those that the voice lacks.

    For example, some American voices lack the syllabic mark on the n of "button".
    """
    voice = _load_voice(paths)
    phoneme_ids = voice.config.phoneme_id_map
    sentences = (
        [phoneme for phoneme in sentence if phoneme in phoneme_ids]
        for sentence in voice.phonemize(text)
    )
    return [sentence for sentence in sentences if sentence]


def synthesize_phonemes(
    paths: VoicePaths, phonemes: list[str], options: dict[str, Any]
) -> tuple[bytes, list[int]]:
    """Synthesize `phonemes` with Piper. Return float32 audio and each phoneme ID's sample count."""
    voice = _load_voice(paths)
    audio, sample_counts = voice.phoneme_ids_to_audio(
        voice.phonemes_to_ids(phonemes), SynthesisConfig(**options), include_alignments=True
    )
    return audio.astype("float32").tobytes(), sample_counts.tolist()


@cache
def _load_phonemizer(espeak_directory: str) -> EspeakPhonemizer:
    return EspeakPhonemizer(espeak_directory)


@cache
def _load_voice(paths: VoicePaths) -> PiperVoice:
    model, config, espeak_directory = paths
    return PiperVoice.load(model, config, espeak_data_dir=espeak_directory, include_alignments=True)
