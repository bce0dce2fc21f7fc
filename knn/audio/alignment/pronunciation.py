"""Converts a word to the phones (ARPAbet) of PocketSphinx's acoustic model."""

import re
from functools import cache

from knn.audio.alignment.recogniser import call_sphinx, get_model_directory
from knn.audio.synthesis import phonemize_word

# Longer symbols come first, so that a regular expression matches a diphthong before its parts.
IPA_TO_PHONE = dict(
    re.findall(
        r"(\S+)\s([A-Z]+)",
        """aɪ AY aʊ AW eɪ EY oʊ OW əʊ OW ɔɪ OY tʃ CH dʒ JH ɑ AA ɒ AA a AE æ AE ʌ AH ə AH ɐ AH ɔ AO
        o AO ɛ EH e EH ɜ ER ɚ ER ɪ IH ᵻ IH i IY ʊ UH u UW b B d D ð DH f F ɡ G h HH k K x K l L m M
        n N ŋ NG p P ɹ R r R s S ʃ SH t T ɾ T ʔ T θ TH v V w W j Y z Z ʒ ZH""",
    )
)
# eSpeak voices, with overrides of IPA_TO_PHONE: the American model can only approximate some
# British vowels.
ACCENTS: list[tuple[str, dict[str, str]]] = [
    ("en-us", {}),
    ("en", {}),
    ("en-gb-x-rp", {"əʊ": "AH UW", "ɜ": "AH", "ɒ": "AO", "aɪ": "AA IH", "u": "IH UW"}),
    ("en-gb-x-rp", {"əʊ": "EH UW", "ɜ": "AE", "ɑ": "AA", "u": "UH"}),
]


@cache
def list_pronunciations(word: str) -> tuple[str, ...]:
    """Return the pronunciations of `word`, each as space-separated phones.

    eSpeak supplements the dictionary, which is American and lacks words such as "Euclidean".
    """
    dictionary_entries = call_sphinx("look_up_pronunciations", get_model_directory(), word)
    generated = (_generate_pronunciation(word, *accent) for accent in ACCENTS)
    return tuple(filter(None, dict.fromkeys([*dictionary_entries, *generated])))


def _generate_pronunciation(word: str, accent: str, overrides: dict[str, str]) -> str:
    symbols = re.findall("|".join(IPA_TO_PHONE), phonemize_word(word, accent))
    return " ".join(overrides.get(symbol, IPA_TO_PHONE[symbol]) for symbol in symbols)
