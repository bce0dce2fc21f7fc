"""Converts the spelling of user-visible text in HTML, CSS and JavaScript, but not of the code."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import PurePath

from pygments import lexers  # type: ignore[import-untyped]
from pygments.token import Name, String, Text  # type: ignore[import-untyped]

PROSE_ATTRIBUTES = {"alt", "aria-label", "aria-roledescription", "placeholder", "title"}
# Delimited by whitespace and sentence punctuation, so never part of a URL, file name or selector.
WORD = re.compile(r"""(?<!\S)["'“‘(]*[A-Za-z][A-Za-z’'-]*(?=["'”’).,;:!?…]*(?!\S))""")
# A string literal is prose if it contains whitespace or starts with a capitalised word.
PROSE_LITERAL = re.compile(r"\s|^\W?[A-Z][a-z]")


def respell_template(source: str, file_name: str, respell_word: Callable[[str], str]) -> str:
    """Return HTML, CSS or JavaScript `source` with `respell_word` applied to user-visible words.

    Code and line numbers are preserved. The suffixes of `file_name` determine the language.
    """
    return "".join(
        WORD.sub(lambda match: respell_word(match[0]), text) if is_prose else text
        for text, is_prose in _split_prose(source, file_name)
    )


def _split_prose(source: str, file_name: str) -> Iterator[tuple[str, bool]]:
    """Yield consecutive spans of template `source`, each with whether it is user-visible text."""
    suffixes = PurePath(file_name).suffixes
    language = "js" if ".js" in suffixes else "css" if ".css" in suffixes else "html"
    is_verbatim = suffixes[-1:] in ([".js"], [".css"])
    lexer = lexers.get_lexer_by_name(language if is_verbatim else f"{language}+jinja")
    attribute = ""
    for token_type, tokens in groupby(lexer.get_tokens_unprocessed(source), lambda token: token[1]):
        text = "".join(token[2] for token in tokens)
        if token_type is Name.Attribute:
            attribute = text.strip()
        if token_type is String:  # the value of an HTML attribute
            yield text, attribute in PROSE_ATTRIBUTES
        elif token_type in (String.Double, String.Single, String.Backtick):
            for part in re.split("(`)", text):
                yield part, bool(PROSE_LITERAL.search(part))
        else:
            yield text, token_type is Text
