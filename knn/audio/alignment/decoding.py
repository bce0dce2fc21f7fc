"""Prepares audio for PocketSphinx, and decodes it to the most likely path through a grammar."""

from dataclasses import dataclass
from functools import cache
from tempfile import gettempdir

import numpy as np
from numpy.typing import NDArray

from knn.audio.alignment.grammar import (
    GARBAGE_SYMBOLS,
    NOISE_SYMBOLS,
    START_STATE,
    Grammar,
    Symbol,
    SymbolKind,
)
from knn.audio.alignment.recogniser import call_sphinx, get_model_directory
from knn.audio.recordings.processing import estimate_pitch, resample_audio, slice_audio
from knn.audio.takes import SAMPLE_RATE, Samples, Span
from knn.core.native_paths import get_ascii_path

MODEL_SAMPLE_RATE, MODEL_FRAME_RATE = 16_000, 100
FRAME_SAMPLES = MODEL_SAMPLE_RATE // MODEL_FRAME_RATE
SEARCH_OPTIONS = {
    "samprate": MODEL_SAMPLE_RATE,
    "beam": 1e-48,
    "pbeam": 1e-48,
    "wbeam": 1e-28,
    "wip": 1.0,
    "bestpath": False,
    "fsgusefiller": False,
    "fsgusealtpron": False,
}
WIDE_BEAMS = dict.fromkeys(("beam", "pbeam", "wbeam"), 1e-200)  # for when every path is pruned
REFERENCE_PITCH_HZ, MAX_SLOWDOWN = 130, 1.15
MIN_SPEECH_SECONDS = 0.2  # less cannot contain a word
SILENCE_MARGIN_FRAMES = 25  # retained on each side of audible frames
DITHER_AMPLITUDE = 3e-4  # of full scale; the model was not trained on digital silence


@dataclass(frozen=True)
class DecodedToken:
    """A word, phone or silence that PocketSphinx recognised, timed in seconds into the audio."""

    symbol: Symbol
    start: float
    end: float

    @property
    def kind(self) -> SymbolKind:
        return self.symbol.kind


@dataclass(frozen=True)
class DecoderInput:
    pcm: bytes  # 16-bit samples at MODEL_SAMPLE_RATE
    frame_times: NDArray[np.floating]  # of each decoder frame, in seconds into the recording
    frame_duration: float


def decode_span(audio: Samples, span: Span, grammar: Grammar) -> list[DecodedToken]:
    """Recognise the speech in the time range `span` of `audio`, constrained by `grammar`.

    Return the timed words, noises and silences of the most likely path, or [] if there is none.
    """
    if not (decoder_input := prepare_decoder_input(audio, span)):
        return []
    symbols, serialised = _serialise_grammar(grammar)
    path = call_sphinx("find_best_path", _create_config(), serialised, decoder_input.pcm)
    times, duration = decoder_input.frame_times, decoder_input.frame_duration
    return [
        DecodedToken(symbols[name], float(times[first_frame]), float(times[last_frame]) + duration)
        for name, first_frame, last_frame in path
        if name in symbols
    ]


def score_grammar(decoder_input: DecoderInput, grammar: Grammar) -> tuple[list[Symbol], float]:
    """Return the symbols of the path through `grammar` that best fits the audio, and its score.

    The score is a log likelihood in nats, comparable across grammars for one `decoder_input`.
    """
    symbols, serialised = _serialise_grammar(grammar)
    for beams in {}, WIDE_BEAMS:
        # Each frame's scores are relative to its best computed senone, so all must be computed.
        config = _create_config(compallsen=True, **beams)
        names, score = call_sphinx("score_best_path", config, serialised, decoder_input.pcm)
        if names:
            break
    return [symbols[name] for name in names if name in symbols], score


def prepare_decoder_input(audio: Samples, span: Span) -> DecoderInput | None:
    """Convert the time range `span` of `audio` to PocketSphinx's PCM, with long silences shortened.

    Return None if it is too short to contain a word, or if all its samples are equal.
    """
    samples = slice_audio(audio, span)
    if len(samples) < SAMPLE_RATE * MIN_SPEECH_SECONDS or not np.ptp(samples):
        return None
    # Slowing a high-pitched voice brings it closer to the model's training data.
    pitch_ratio = estimate_pitch(samples) / REFERENCE_PITCH_HZ
    slowdown = round(float(np.clip(pitch_ratio**0.2, 1, MAX_SLOWDOWN)), 2)
    samples = resample_audio(samples - samples.mean(), round(MODEL_SAMPLE_RATE * slowdown))
    frame_duration = 1 / MODEL_FRAME_RATE / slowdown

    margin = np.zeros(SILENCE_MARGIN_FRAMES * FRAME_SAMPLES, np.float32)
    padded = np.concatenate([margin, samples, margin])
    frames = padded[: len(padded) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    active_indexes = _find_active_frames(frames)
    signal = frames[active_indexes].ravel() * np.float32(0.9 / np.abs(samples).max())
    signal += DITHER_AMPLITUDE * np.random.default_rng(0).standard_normal(len(signal), np.float32)

    last_index = len(samples) // FRAME_SAMPLES - 1
    unpadded_indexes = (active_indexes - SILENCE_MARGIN_FRAMES).clip(0, last_index)
    pcm = (signal * 2**15).astype("<i2").tobytes()
    return DecoderInput(pcm, span[0] + unpadded_indexes * frame_duration, frame_duration)


def _find_active_frames(frames: Samples) -> NDArray[np.intp]:
    """Return the indexes of the 10 ms audio `frames` that are audible or near an audible one.

    Silence costs decoding time, and skews the model's cepstral mean.
    """
    levels = frames.std(axis=1)
    unpadded_levels = levels[SILENCE_MARGIN_FRAMES:-SILENCE_MARGIN_FRAMES]
    noise_floor, peak = np.percentile(unpadded_levels, [5, 99])
    is_audible = levels > np.clip(2 * noise_floor, peak / 100, peak / 10)
    return np.flatnonzero(np.convolve(is_audible, np.ones(2 * SILENCE_MARGIN_FRAMES + 1), "same"))


def _serialise_grammar(grammar: Grammar) -> tuple[dict[str, Symbol], tuple[object, ...]]:
    """Convert `grammar` to built-in types that can be sent to the PocketSphinx subprocess.

    Return a mapping from the decoder's word names back to symbols, and the converted grammar.
    """
    names = {arc.symbol: _format_symbol_name(arc.symbol) for arc in grammar.arcs if arc.symbol}
    symbols = {name: symbol for symbol, name in names.items()}
    phones = {name: symbol.phones for name, symbol in symbols.items()}
    arcs = [
        (arc.source, arc.target, arc.cost, arc.symbol and names[arc.symbol]) for arc in grammar.arcs
    ]
    return symbols, (phones, arcs, START_STATE, grammar.final_state)


def _format_symbol_name(symbol: Symbol) -> str:
    """Return the unique word name under which `symbol` is added to PocketSphinx's dictionary."""
    parts = symbol.kind.name, symbol.sentence_index, symbol.token_index, symbol.word
    return ":".join(map(str, [*parts, *symbol.phones.split()]))


@cache
def _create_config(**options: object) -> object:
    """Return the picklable settings of a PocketSphinx decoder. `options` override the defaults."""
    # Fillers are scored without phonetic context, which is much faster.
    silences = map(Symbol, (SymbolKind.SILENCE, SymbolKind.END, SymbolKind.ABORT))
    fillers = *GARBAGE_SYMBOLS, *NOISE_SYMBOLS, *silences
    dictionary = "".join(f"{_format_symbol_name(filler)} {filler.phones}\n" for filler in fillers)
    all_options = tuple((SEARCH_OPTIONS | options).items())
    return get_model_directory(), get_ascii_path(gettempdir()), dictionary, all_options
