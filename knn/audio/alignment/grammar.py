"""Builds weighted finite-state grammars: the script's sentences, misreadings, and other audio.

Given only the correct words, a forced aligner finds them in any audio. So each word has
confusable alternatives here, and one is chosen only if its log likelihood exceeds the word's by
more than its cost. Costs are in nats, and were tuned with tools/speech/measure_recordings.py.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count, pairwise, product

from knn.audio.alignment.numbers import NONE_WORDS, NUMBER_WORDS, Phrase
from knn.audio.alignment.pronunciation import IPA_TO_PHONE, list_pronunciations
from knn.audio.alignment.words import (
    FUNCTION_WORD_SUBSTITUTES,
    NEGATIONS,
    NameGroups,
    ScriptToken,
    list_confusables,
    tokenize_sentence,
)

START_STATE = 0  # also the state between sentences

SILENCE_COST = 3
NOISE_COST = 12
GARBAGE_PHONE_COST = 15
ABORT_COST = 50
OMISSION_COST = 50
FUNCTION_WORD_OMISSION_COST = 10
FUNCTION_WORD_EDIT_COST = 20  # of substituting or inserting one
CONFUSABLE_COST = 18
INSERTION_COST = 40  # of a negation or a number word
GARBAGE_WORD_COST = 50  # of replacing a word with arbitrary phones
GARBAGE_NUMBER_COST = 35


class SymbolKind(Enum):
    WORD = auto()  # a word of the script
    CONFUSABLE = auto()  # a wrong word that changes the meaning
    END = auto()  # the silence after a complete sentence
    ABORT = auto()  # the silence after an incomplete sentence
    SILENCE = auto()
    NOISE = auto()  # non-speech, or a function word that is not in the script
    GARBAGE = auto()  # one phone of an out-of-vocabulary word


@dataclass(frozen=True)
class Symbol:
    """The word, noise or silence that a grammar arc matches. The indexes locate a script word."""

    kind: SymbolKind
    phones: str = "SIL"
    word: str = ""
    sentence_index: int = 0
    token_index: int = 0


@dataclass(frozen=True)
class Arc:
    source: int
    target: int
    cost: float
    symbol: Symbol | None = None  # None for an epsilon transition


GARBAGE_SYMBOLS = [
    Symbol(SymbolKind.GARBAGE, phone) for phone in sorted(set(IPA_TO_PHONE.values()))
]
# The model's two noise phones, a breath, an "uh", and the start of an extra "the".
NOISE_SYMBOLS = [Symbol(SymbolKind.NOISE, phone) for phone in ("+NSN+", "+SPN+", "HH", "AH", "DH")]


class Grammar:
    """A weighted finite-state automaton whose paths are the transcripts PocketSphinx can emit."""

    def __init__(self) -> None:
        self.arcs: list[Arc] = []
        self.final_state = START_STATE
        self._unused_states = count(START_STATE + 1)
        self._number_spans: set[tuple[int, int]] = set()  # state pairs with number confusables
        self._add_pause_loops(START_STATE)

    @classmethod
    def from_sentences(cls, sentences: Mapping[int, str], name_groups: NameGroups) -> Grammar:
        """Build a grammar that matches `sentences`, read or misread, in any order amid other audio.

        The keys of `sentences` become each `Symbol.sentence_index`. Each of `name_groups` is a set
        of names, such as the class names, of which a reader may say one for another.
        """
        grammar = cls()
        grammar._add_garbage_loops(START_STATE)
        for sentence_index, spoken in sentences.items():
            tokens = tokenize_sentence(spoken)
            states = [START_STATE, *(next(grammar._unused_states) for _ in tokens)]
            grammar._add_sentence(sentence_index, tokens, states)
            grammar._add_misreadings(tokens, states, name_groups)
        return grammar

    @classmethod
    def from_transcript(cls, spoken: str) -> Grammar:
        """Build a grammar that matches exactly the sentence `spoken`, for forced alignment."""
        grammar = cls()
        for index, token in enumerate(tokenize_sentence(spoken)):
            source, grammar.final_state = grammar.final_state, next(grammar._unused_states)
            for phrase in token.spoken_forms:
                grammar._add_word(source, grammar.final_state, phrase, index)
            grammar._add_pause_loops(grammar.final_state)
        return grammar

    @classmethod
    def from_alternatives(cls, alternatives: list[Collection[Phrase]]) -> Grammar:
        """Build a grammar that matches one phrase from each element of `alternatives`, in order."""
        grammar = cls()
        for index, phrases in enumerate(alternatives):
            source, grammar.final_state = grammar.final_state, next(grammar._unused_states)
            grammar._add_alternatives(source, grammar.final_state, phrases, index)
            grammar._add_pause_loops(grammar.final_state)
        return grammar

    def _add_alternatives(
        self, source: int, target: int, phrases: Collection[Phrase], token_index: int
    ) -> None:
        """Add paths from state `source` to state `target` that match any of `phrases`, at no cost.

        They share states, as a minimal automaton. `token_index` is their position in the sentence.
        """
        states: dict[frozenset[Phrase], int] = {}
        pending = [(source, frozenset(phrases))]
        while pending:
            state, suffixes = pending.pop()
            for word in sorted({suffix[0] for suffix in suffixes}):
                tails = frozenset(suffix[1:] for suffix in suffixes if suffix[0] == word)
                if () in tails:
                    self._add_word(state, target, (word,), token_index)
                if tails := tails - {()}:
                    if tails not in states:
                        states[tails] = next(self._unused_states)
                        self._add_pause_loops(states[tails])
                        pending.append((states[tails], tails))
                    self._add_word(state, states[tails], (word,), token_index)

    def _add_sentence(
        self, sentence_index: int, tokens: list[ScriptToken], states: list[int]
    ) -> None:
        """Add the arcs that match a sentence: token i leads from `states[i]` to `states[i + 1]`.

        At a cost, a token may be skipped, or a number replaced by another.
        """
        sources: list[tuple[int, float]] = [(START_STATE, 0)]  # each with the cost of leaving it
        for index, token in enumerate(tokens):
            target = states[index + 1]
            for (source, cost), phrase in product(sources, token.spoken_forms):
                phrase_states = self._add_phrase(
                    source, target, cost, phrase, SymbolKind.WORD, sentence_index, index
                )
                if token.is_number and not cost:
                    self._add_number_confusables(phrase_states)
            self._add_pause_loops(target)
            omission_cost = FUNCTION_WORD_OMISSION_COST if token.is_function_word else OMISSION_COST
            sources = [(target, 0), (states[index], omission_cost)]
        self.arcs += (
            Arc(source, START_STATE, cost, Symbol(SymbolKind.END))
            for source, cost in sources
            if source != START_STATE
        )

    def _add_misreadings(
        self, tokens: list[ScriptToken], states: list[int], name_groups: NameGroups
    ) -> None:
        """Add penalised arcs for a reader's wrong words, extra words and early stops in a sentence.

        `states[i]` is the grammar state before `tokens[i]`.
        """
        for token, (source, target) in zip(tokens, pairwise(states), strict=True):
            if token.is_number and token.text not in NONE_WORDS:
                for word in NONE_WORDS:
                    self._add_confusable(source, target, (word,))
            if source == START_STATE:
                continue  # its garbage loops already match any other word
            self.arcs.append(Arc(source, START_STATE, ABORT_COST, Symbol(SymbolKind.ABORT)))
            for word in NEGATIONS:
                self._add_confusable(source, source, (word,))
            self._add_phrase(source, source, FUNCTION_WORD_EDIT_COST, ("the",), SymbolKind.NOISE)
            if token.is_function_word:
                for word in FUNCTION_WORD_SUBSTITUTES:
                    cost = FUNCTION_WORD_EDIT_COST
                    self._add_phrase(source, target, cost, (word,), SymbolKind.NOISE)
            else:
                self._add_garbage_loops(garbage_state := next(self._unused_states))
                cost = GARBAGE_NUMBER_COST if token.is_number else GARBAGE_WORD_COST
                self.arcs += Arc(source, garbage_state, cost), Arc(garbage_state, target, 0)
        for (start, end), phrase in sorted(set(list_confusables(tokens, name_groups))):
            self._add_confusable(states[start], states[end], phrase)

    def _add_number_confusables(self, states: list[int]) -> None:
        """Add penalised arcs that match a misread number, given the `states` around its words.

        Any number word may replace one, two or all of those words, or be inserted.
        """
        spans = {*pairwise(states), *zip(states, states[2:], strict=False), (states[0], states[-1])}
        spans |= {(state, state) for state in states if state != START_STATE}
        for (source, target), word in product(sorted(spans - self._number_spans), NUMBER_WORDS):
            self._add_confusable(source, target, (word,))
        self._number_spans |= spans

    def _add_word(self, source: int, target: int, phrase: Phrase, token_index: int) -> None:
        """Add a zero-cost path between two states, matching `phrase` as token `token_index`."""
        self._add_phrase(source, target, 0, phrase, SymbolKind.WORD, token_index=token_index)

    def _add_confusable(self, source: int, target: int, phrase: Phrase) -> None:
        """Add a penalised path between two states that matches the wrong words `phrase`.

        It is an insertion if `source` equals `target`, and otherwise a substitution.
        """
        cost = INSERTION_COST if source == target else CONFUSABLE_COST
        self._add_phrase(source, target, cost, phrase, SymbolKind.CONFUSABLE)

    def _add_phrase(
        self,
        source: int,
        target: int,
        cost: float,
        phrase: Phrase,
        kind: SymbolKind,
        sentence_index: int = 0,
        token_index: int = 0,
    ) -> list[int]:
        """Add arcs from state `source` to `target` that match each pronunciation of `phrase`.

        Return the states around its words. `kind` and the indexes are stored in each arc's symbol.
        """
        states = [source, *(next(self._unused_states) for _ in phrase[1:]), target]
        for index, word in enumerate(phrase):
            if index:
                self._add_pause_loops(states[index])
            for phones in list_pronunciations(word):
                symbol = Symbol(kind, phones, word, sentence_index, token_index)
                self.arcs.append(
                    Arc(states[index], states[index + 1], 0 if index else cost, symbol)
                )
        return states

    def _add_pause_loops(self, state: int) -> None:
        self.arcs.append(Arc(state, state, SILENCE_COST, Symbol(SymbolKind.SILENCE)))
        self.arcs += (Arc(state, state, NOISE_COST, symbol) for symbol in NOISE_SYMBOLS)

    def _add_garbage_loops(self, state: int) -> None:
        self.arcs += (Arc(state, state, GARBAGE_PHONE_COST, symbol) for symbol in GARBAGE_SYMBOLS)
