"""Splits a spoken sentence into tokens, and lists the words that a reader could confuse."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from knn.audio.alignment.numbers import NONE_WORDS, NUMBER_WORDS, Phrase, list_spoken_forms
from knn.language.lexicon import PRONOUNCEABLE_SYMBOLS
from knn.language.speech import NUMBER_PATTERN, SPOKEN_LETTER_A
from knn.language.spelling import to_american_spelling

# Within a group, such as the class names, one name must not be accepted for another.
NameGroups = Sequence[Sequence[str]]

TOKEN_PATTERN = re.compile(
    rf"{NUMBER_PATTERN}(?:st|nd|rd|th|s)\b|{NUMBER_PATTERN}|[^\W\d_]+(?:'[a-z]+)?"
    rf"|[%&#@/{re.escape(PRONOUNCEABLE_SYMBOLS)}]"
)
# Omitting or substituting one of these does not change the meaning of a sentence.
FUNCTION_WORDS = frozenset(
    re.findall(
        r"[\w']+",
        """a an the this that these those its it it's that's our their your we you us they them
        is are was will do does has have so and but then now here just of to in on at by for with
        as which or""",
    )
)
# The words that a reader most often says in place of a function word.
FUNCTION_WORD_SUBSTITUTES = "a", "the", "this", "that", "its", "our", "and", "so", "just"
# Too short to recognise reliably, but editing one in the script changes the meaning.
SIGNIFICANT_FUNCTION_WORDS = "or", "to"
NEGATIONS = "not", "never"
# Substituting one word for another of its group would make the narration false.
CONFUSABLE_GROUPS = [
    group.split()
    for group in re.split(
        r"[|\n]",
        """overfitting underfitting | overfit underfit | variance bias | training test new
        more fewer less | most least | few many | best worst | better worse | small large | odd even
        nearest farthest furthest | lowest highest | lower higher | inside outside
        never always ever | metres millimetres centimetres kilometres | classification regression
        raise lower | add subtract multiply divide | can can't | circles triangles squares
        across down up | blue orange red green yellow purple pink grey | first second third
        wins loses""",
    )
]


@dataclass(frozen=True)
class ScriptToken:
    """A word or numeral of the script, to align with audio. "0.5" is one token, "k-d" is two."""

    word_index: int  # of the whitespace-separated word that contains it
    text: str

    @property
    def spoken_forms(self) -> list[Phrase]:
        is_numeral = re.fullmatch(NUMBER_PATTERN, self.text)
        return list_spoken_forms(self.text) if is_numeral else [(self.text,)]

    @property
    def is_number(self) -> bool:
        return self.spoken_forms[0][0] in (*NUMBER_WORDS, *NONE_WORDS) and self.text != "point"

    @property
    def is_function_word(self) -> bool:
        return self.text in FUNCTION_WORDS


def split_tokens(text: str) -> list[str]:
    """Return the lower-case words, numerals and pronounceable symbols in `text`."""
    return TOKEN_PATTERN.findall(text.lower().replace("’", "'"))


def tokenize_sentence(spoken: str) -> list[ScriptToken]:
    return [
        ScriptToken(word_index, text)
        for word_index, word in enumerate(spoken.split())
        for text in split_tokens(word)
    ]


def get_content_words(spoken: str) -> list[str]:
    """Return the words of the sentence `spoken` in a normal form, to compare its meaning.

    Function words are dropped and numerals spelt out, so "the 4 islands" equals "four islands".
    """
    return [
        word
        for token in tokenize_sentence(to_american_spelling(spoken))
        if not token.is_function_word or token.text in SIGNIFICANT_FUNCTION_WORDS
        for word in token.spoken_forms[0]
    ]


def restore_class_letters(spoken: str) -> str:
    """Return `spoken` with the phonetic class names ("eigh", "b") changed to "A" and "B"."""
    return re.sub(r"\bb\b", "B", re.sub(rf"\b{SPOKEN_LETTER_A}\b", "A", spoken))


def list_confusables(
    tokens: Sequence[ScriptToken], name_groups: NameGroups
) -> Iterator[tuple[tuple[int, int], Phrase]]:
    """Yield the meaning-changing substitutions that a reader could make, as "best" for "worst".

    Each is `((start, end), phrase)`, where `phrase` replaces `tokens[start:end]`. Each of
    `name_groups` is an additional set of confusable names, such as the class names.
    """
    groups: list[list[Phrase]] = [[(word,) for word in group] for group in CONFUSABLE_GROUPS]
    groups += [[_tokenize_name(name) for name in group] for group in (("A", "B"), *name_groups)]
    texts = tuple(token.text for token in tokens)
    for group in groups:
        for phrase, substitute in permutations(filter(None, dict.fromkeys(group)), 2):
            for start in range(len(texts)):
                if texts[start : start + len(phrase)] == phrase:
                    forms = (ScriptToken(0, text).spoken_forms[0] for text in substitute)
                    yield (start, start + len(phrase)), sum(forms, ())


def _tokenize_name(name: str) -> Phrase:
    return tuple(split_tokens(re.sub(r"\bA$", SPOKEN_LETTER_A, name)))
