"""The second pass: scores each number in a reading against its best confusable.

The first pass (`aligner`) favours the script, so it only rejects a number whose confusable fits
much better. This pass requires the opposite evidence: the script's number must fit much better.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from knn.audio.alignment.decoding import prepare_decoder_input, score_grammar
from knn.audio.alignment.grammar import Grammar, SymbolKind
from knn.audio.alignment.number_confusables import list_number_confusables
from knn.audio.alignment.numbers import ONES, TENS, Phrase
from knn.audio.alignment.readings import Fault, Reading
from knn.audio.alignment.words import ScriptToken, tokenize_sentence
from knn.audio.recordings.processing import compute_padded_span
from knn.audio.takes import Samples

# In nats; tuned with `tools/speech/measure_recordings.py numbers`. The model often prefers the
# wrong member of a -teen/-ty pair, so those need a larger margin.
MIN_MARGIN, MIN_TEEN_TY_MARGIN = 15, 40
TEEN_TY_PAIRS = list(zip(ONES[13:], TENS[1:], strict=True))


@dataclass(frozen=True)
class NumberScore:
    token: ScriptToken
    confusable: str  # the best-scoring other number; empty if none could be aligned
    margin: float  # log likelihood of the script's number minus that of `confusable`, in nats

    @property
    def is_unambiguous(self) -> bool:
        expected_words = {word for phrase in self.token.spoken_forms for word in phrase}
        is_teen_ty = not self.token.is_number or any(  # an ordinal has no other confusable
            word in expected_words and counterpart in self.confusable.split()
            for pair in TEEN_TY_PAIRS
            for word, counterpart in permutations(pair)
        )
        return self.margin >= (MIN_TEEN_TY_MARGIN if is_teen_ty else MIN_MARGIN)


def score_numbers(audio: Samples, reading: Reading) -> Iterator[NumberScore]:
    """Yield, for each number in `reading`, how much better `audio` fits it than any similar number.

    That margin is a difference of log likelihoods, or -inf if the sentence cannot be aligned.
    """
    tokens = tokenize_sentence(reading.spoken)
    numbers = {
        index: token for index, token in enumerate(tokens) if list_number_confusables(token.text)
    }
    if not numbers:
        return
    expected: list[Collection[Phrase]] = [token.spoken_forms for token in tokens]
    expected_score = -math.inf
    if decoder_input := prepare_decoder_input(audio, compute_padded_span(reading)):
        _, expected_score = score_grammar(decoder_input, Grammar.from_alternatives(expected))
    for index, token in numbers.items():
        if not decoder_input or expected_score == -math.inf:
            yield NumberScore(token, "", -math.inf)
            continue
        confusables = list_number_confusables(token.text)
        grammar = Grammar.from_alternatives(
            [*expected[:index], confusables, *expected[index + 1 :]]
        )
        path, confusable_score = score_grammar(decoder_input, grammar)
        words = (
            symbol.word
            for symbol in path
            if symbol.kind is SymbolKind.WORD and symbol.token_index == index
        )
        yield NumberScore(token, " ".join(words), expected_score - confusable_score)


def check_numbers(audio: Samples, reading: Reading) -> Reading:
    """Check that `audio` clearly says each number in the sentence `reading`, and not a similar one.

    Return a copy of `reading`, marked as verified or with a fault that names the ambiguous numbers.
    """
    ambiguous = [score for score in score_numbers(audio, reading) if not score.is_unambiguous]
    if not ambiguous:
        return replace(reading, verified_by="margin")
    clauses = (
        f"'{score.token.text}' could be "
        + (f"'{score.confusable}'" if score.confusable else "another number")
        for score in ambiguous
    )
    start, _ = reading.spans[ambiguous[0].token.word_index]
    return replace(reading, fault=Fault(start, ", and ".join(clauses), is_number_query=True))
