"""Transliterates captions to ASCII, since Open edX asks for no special characters in them."""

import unicodedata

ASCII_REPLACEMENTS = str.maketrans(
    {
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("“”", '"'),
        **dict.fromkeys("−–—", "-"),
        "ŷ": "y-hat",
        "°": " degrees ",
        "×": "x",
        "≤": "<=",
        "≥": ">=",
        "²": "^2",
        "³": "^3",
        "½": "1/2",
        "\N{WORD JOINER}": " ",  # in a caption, it stops "<b>" and "-->" being parsed as markup
    }
)


def transliterate_to_ascii(text: str) -> str:
    """Return `text` in ASCII, but keep any character with no ASCII form, to lose no meaning."""
    return "".join(map(_strip_accents, text.translate(ASCII_REPLACEMENTS))).replace("  ", " ")


def _strip_accents(character: str) -> str:
    decomposition = unicodedata.normalize("NFKD", character)
    base = "".join(part for part in decomposition if not unicodedata.combining(part))
    # Accept only letters, full stops and spaces: "≠" decomposes to "=" and a combining mark.
    return base if base.isascii() and (base.isalpha() or not base.strip(". ")) else character
