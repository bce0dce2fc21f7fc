"""Converts British spelling to American, and matches names under either spelling."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

# Each pattern's group `letters` is the part of a word that is replaced.
AMERICAN_REPLACEMENTS = {
    r"(?:neighb|col|fav|behavi|hon|flav)(?P<letters>our)": "or",
    r"(?:met|cent)(?P<letters>re)(?=s?(?![a-z]))": "er",
    r"cent(?P<letters>r)(?=ed|ing)": "er",
    r"(?:standard|normal|general|memor|recogn|summar|minim|maxim|optim|visual|emphas|organ)"
    r"i(?P<letters>s)(?=e|ing|ation)": "z",
    r"(?:label|model|travel|cancel|level)(?P<letters>l)(?=ed|ing|er)": "",
    r"(?<![a-z])gr(?P<letters>e)y(?!hound)": "a",
    r"(?<![a-z])math(?P<letters>s)(?![a-z])": "",
    r"(?:licen|defen)(?P<letters>c)e": "s",
    r"practi(?P<letters>s)(?=e|ing)": "c",
    r"judg(?P<letters>e)ment": "",
}
# At the start of a sentence, the capital of these terms does not indicate a proper noun.
LESSON_TERMS = r"Neighbours\b|Standardis(?:e|ed|ing)\b"
# A URL, an email address, a file name or an identifier; or else a word.
TOKEN = re.compile(r"(?P<address>\S*(?:[@_\\]|\w\.\w|//)\S*)|[^\W\d_]+")


@lru_cache(maxsize=4096)
def to_american_spelling(text: str) -> str:
    """Return British `text` in American spelling, including proper nouns, and preserve its case."""
    for pattern, letters in AMERICAN_REPLACEMENTS.items():
        for match in reversed(list(re.finditer(pattern, text, re.IGNORECASE))):
            start, end = match.span("letters")
            text = text[:start] + (letters.upper() if match[0].isupper() else letters) + text[end:]
    return text


def respell_except_names(text: str, respell: Callable[[str], str]) -> str:
    """Apply `respell` to each word of `text` except URLs, file names and capitalised words.

    A capitalised word may be a proper noun even at the start of a sentence ("Grey showed this").
    """

    def respell_token(token: re.Match[str]) -> str:
        if token["address"]:
            return token[0]
        if token[0].islower():
            return respell(token[0])
        prefix = text[: token.start()]
        is_term = re.match(LESSON_TERMS, token[0]) and re.search(r"(^|[.?!:]\s)\W*$", prefix)
        return respell(token[0]) if is_term else token[0]

    return text if respell(text) == text else TOKEN.sub(respell_token, text)


def resolve_spelling(names: Collection[str], name: str) -> str:
    """Return the one of `names` that is `name` in British or American spelling, or else `name`.

    This lets a teacher replace a word throughout a script without breaking its cues or labels.
    """
    if name in names:
        return name
    american = to_american_spelling(name)
    return next((known for known in names if to_american_spelling(known) == american), name)
