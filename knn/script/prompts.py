"""Formats a sentence for a teacher to read aloud."""

from dataclasses import dataclass

from knn.language.speech import SPOKEN_LETTER_A
from knn.language.spelling import to_american_spelling
from knn.script.document import Sentence
from knn.script.sentences import ASCII_PUNCTUATION

PUNCTUATION = ".,;:?!\"'()"


@dataclass(frozen=True)
class Prompt:
    """A sentence for a teacher to read aloud, with a hint on how to pronounce its words."""

    text: str  # the written form, with each standalone symbol replaced by its spoken form
    hint: str  # how to pronounce the words whose spoken form differs, or "" if none does

    @classmethod
    def from_sentence(cls, sentence: Sentence) -> Prompt:
        words, hints = [], {}
        for word in sentence.words:
            is_symbol = not any(map(str.isalnum, word.written))
            words.append(word.spoken if is_symbol and word.spoken else word.written)
            written, spoken = map(_strip_punctuation, (word.written, word.spoken))
            obvious_forms = to_american_spelling(written).lower(), SPOKEN_LETTER_A
            if not is_symbol and to_american_spelling(spoken).lower() not in obvious_forms:
                hints[written] = f"“{written}” as “{spoken}”"
        return cls(" ".join(words), f"Say {', and '.join(hints.values())}." if hints else "")


def _strip_punctuation(word: str) -> str:
    return word.translate(ASCII_PUNCTUATION).strip(PUNCTUATION)
