"""Every call to PocketSphinx. It is run as a `RemoteModule`, possibly on Python 3.13."""

import math
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketsphinx import Decoder, FsgModel, get_model_path

# Source state, target state, cost in nats, and word (None for an epsilon transition).
type Arc = tuple[int, int, float, str | None]
# Model directory, temporary directory, text of the filler dictionary, and decoder options.
type DecoderConfig = tuple[str, str, str, tuple[tuple[str, object], ...]]
# The phones of each word, the arcs, the start state and the final state.
type SerialisedGrammar = tuple[dict[str, str], list[Arc], int, int]

SCORE_SCALE = 2**10  # PocketSphinx shifts log probabilities right by SENSCR_SHIFT = 10 bits


def get_model_directory() -> str:
    return get_model_path("en-us")


def look_up_pronunciations(model_directory: str, word: str) -> list[str]:
    """Return the dictionary's pronunciations of `word`, each as space-separated phones."""
    entries = (f"{word}({variant})" if variant > 1 else word for variant in count(1))
    return list(takewhile(bool, map(_load_dictionary(model_directory).lookup_word, entries)))


def find_best_path(
    config: DecoderConfig, grammar: SerialisedGrammar, pcm: bytes
) -> list[tuple[str, int, int]]:
    """Recognise the audio `pcm` against `grammar`. Return each word, with first and last frame."""
    decoder = _load_decoder(config)
    phones_by_word, arcs, start_state, final_state = grammar
    model = FsgModel("reading", decoder.logmath, 1, 1 + max(max(arc[:2]) for arc in arcs))
    model.set_start_state(start_state)
    model.set_final_state(final_state)
    word_ids = {}
    for word, phones in phones_by_word.items():
        if not decoder.lookup_word(word):
            decoder.add_word(word, phones, update=False)
        word_ids[word] = model.word_add(word)
    for source, target, cost, arc_word in arcs:
        score = decoder.logmath.ln_to_log(-cost)
        if arc_word:
            model.trans_add(source, target, score, word_ids[arc_word])
        else:
            model.null_trans_add(source, target, score)
    decoder.add_fsg("reading", model)
    decoder.activate_search("reading")
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()
    segments = decoder.seg() or ()
    return [(segment.word, segment.start_frame, segment.end_frame) for segment in segments]


def score_best_path(
    config: DecoderConfig, grammar: SerialisedGrammar, pcm: bytes
) -> tuple[list[str], float]:
    """Recognise the audio `pcm` against `grammar`. Return the words and log likelihood (nats).

    Return `([], -inf)` if no path through `grammar` reaches the end of the audio.
    """
    decoder = _load_decoder(config)
    decoder.reinit_feat()  # resets the noise estimate, so equal `pcm` gives equal features
    path = find_best_path(config, grammar, pcm)
    hypothesis = decoder.hyp()
    # When pruning leaves no path to the last frame, PocketSphinx returns a shorter one.
    if not (path and hypothesis) or path[-1][2] < decoder.n_frames() - 2:
        return [], -math.inf
    return [word for word, _, _ in path], math.log(hypothesis.score) * SCORE_SCALE


@cache
def _load_decoder(config: DecoderConfig) -> Decoder:
    model_directory, temporary_directory, filler_dictionary, options = config
    with TemporaryDirectory(dir=temporary_directory) as directory:
        (filler_path := Path(directory, "fillers")).write_text(filler_dictionary, "ascii")
        files = {"hmm": str(Path(model_directory, "en-us")), "fdict": str(filler_path)}
        return Decoder(loglevel="FATAL", lm=None, dict=None, **files, **dict(options))


@cache
def _load_dictionary(model_directory: str) -> Decoder:
    hmm, dictionary = (str(Path(model_directory, name)) for name in ("en-us", "cmudict-en-us.dict"))
    return Decoder(hmm=hmm, dict=dictionary, lm=None, loglevel="FATAL")
