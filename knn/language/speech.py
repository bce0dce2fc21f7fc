"""Text normalisation for speech: symbols, ranges, powers, prices and units become words.

Text that eSpeak already reads correctly, such as 25%, 1,000, k=3 and α, is left unchanged.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from knn.core.diagnostics import Reporter
from knn.language.lexicon import (
    ABBREVIATIONS,
    CURRENCIES,
    DENOMINATOR_NAMES,
    IRREGULAR_PLURALS,
    MAGNITUDE_SUFFIXES,
    NUMBERED_ABBREVIATIONS,
    PRONOUNCEABLE_SYMBOLS,
    SYMBOL_ALIASES,
    SYMBOL_NAMES,
    UNITS,
)
from knn.language.roman_numerals import NUMERAL_LIST, NUMERAL_VALUES, rewrite_numeral_list

SPOKEN_LETTER_A = "eigh"  # eSpeak reads a lone A as the article
# The rules see a sentence with a tab between its words. They preserve every tab, so that the
# result splits into the same number of words.
WORD_SEPARATOR = "\t"
OVERRIDE_SENTINEL = "\ue000"  # masks text whose pronunciation is already decided

NUMBER_PATTERN = r"\d+(?:,\d{3})*(?:\.\d+)?"
WORD_START = r"(?<![\w.'’/-])"
VARIABLE = r"(?<![\w'’])[a-z](?![\w'’])"
CURRENCY_SIGN = f"[{''.join(CURRENCIES)}]"
TERM_END = rf"{VARIABLE}|[)²³]|[a-z][\d₀-₉]|_\w"  # in a formula
CONDITIONAL_SIDE = r"(?:[^|()]|\([^|()]*\))+?"  # Y or X in P(Y | X), with balanced parentheses
MAGNITUDE = r"(?:k|m|bn|b)\b|\t(?:thousand|million|billion)\b"

type Replacement = str | Callable[[re.Match[str]], str]


def _pluralise(amount: str, name: str) -> str:
    """Return `name` with its first word in the plural, unless `amount` is "1"."""
    noun, space, rest = name.partition(" ")
    return name if amount == "1" else IRREGULAR_PLURALS.get(noun, f"{noun}s") + space + rest


def _rewrite_price(match: re.Match[str]) -> str:
    currency, amount, scale = CURRENCIES[match["sign"]], match["amount"], match["scale"] or ""
    if not scale and (decimal := re.fullmatch(r"([1-9][\d,]*)\.(\d\d)", amount)):
        return f"{decimal[1]} {_pluralise(decimal[1], currency)} {int(decimal[2]) or ''}".strip()
    if scale.lower() in MAGNITUDE_SUFFIXES:
        scale = f" {MAGNITUDE_SUFFIXES[scale.lower()]}"
    return f"{amount}{scale} {_pluralise(amount + scale, currency)}"


def _rewrite_unit(match: re.Match[str]) -> str:
    amount, separator, unit, power = match.groups()
    if not separator and len(unit) == 1:
        return match[0]  # 2m may be a product, and 1960s is a decade
    prefix = {"²": "square ", "³": "cubic "}.get(power, "")
    return f"{amount}{separator or ' '}{prefix}{_pluralise(amount, UNITS[unit])}"


def _rewrite_fraction(match: re.Match[str]) -> str:
    numerator, denominator = int(match[1]), int(match[2])
    if denominator in DENOMINATOR_NAMES and 0 < numerator < denominator:
        return f" {numerator} {_pluralise(str(numerator), DENOMINATOR_NAMES[denominator])}"
    return f"{match[1]} over {match[2]}"


def _rewrite_initials(match: re.Match[str]) -> str:
    letters = filter(None, match[0].split("."))
    return " ".join(SPOKEN_LETTER_A if letter in "Aa" else letter for letter in letters)


def _format_power(exponent: str) -> str:
    exponent = re.sub("^[-−]", "minus ", unicodedata.normalize("NFKC", exponent))
    return {"2": " squared ", "3": " cubed "}.get(exponent, f" to the power of {exponent} ")


def _build_alternation(table: Mapping[str, object]) -> str:
    """Return a pattern that matches any key of `table`, preferring the longest."""
    return "|".join(map(re.escape, sorted(filter(None, table), key=len, reverse=True)))


# Applied in order: a rule sees the output of those before it.
REWRITE_RULES: list[tuple[str, Replacement]] = [
    (_build_alternation(SYMBOL_ALIASES), lambda match: SYMBOL_ALIASES[match[0]]),
    # Abbreviations. Inside a sentence, eSpeak would take any of their full stops for its end.
    (
        rf"(?i){WORD_START}({_build_alternation(NUMBERED_ABBREVIATIONS)})\.(?=\t?\d)",
        lambda match: f"{NUMBERED_ABBREVIATIONS[match[1].lower()]} ",
    ),
    (
        rf"(?i){WORD_START}({_build_alternation(ABBREVIATIONS)})(?=\.)",
        lambda match: ABBREVIATIONS[match[1].lower()],
    ),
    (rf"{WORD_START}vs\b", "versus"),
    (rf"{WORD_START}[A-Za-z](\.[A-Za-z])+(?=\.)", _rewrite_initials),
    (r"\bPh\.D(?=\.)", "PhD"),
    (r"(?<=,)(\t?)(\.\.\.|…)(?=,)", r"\1 and so on"),
    (r"(\.{2,}|…)(?=[\"')]*$)", "."),
    (r"(\.{2,}|…)", ", "),
    (r"(?<=[^\W\d])\.(?=[,;:]|[\"')]*\t)", ""),
    # Roman numerals.
    (
        r"(?<!\w)\((i{2,3}|iv|i(?=\).*\(ii\)))\)",
        lambda match: f"({NUMERAL_VALUES[match[1].upper()]})",
    ),
    (NUMERAL_LIST, rewrite_numeral_list),
    (r"(?<=type\t)I(?=\t(error|and|or)s?\b)", "1"),
    # Signs, ranges and ratios.
    (r"(?<![\w.)])\.(?=\d)", "0."),
    (r"(?<=\d)[eE]\+?([-−]?\d+)\b", r" times 10^\1"),
    (r"(?<![\w)%\ue000^-])[-–](?=\d|[$£€])", "minus "),
    (r"(?<=\d)(\t?)[-–](\t?)(?=[\d.]+\t?=)", r"\1 minus \2"),
    (
        rf"({TERM_END})(\t?)[-–](\2)(?=\d+\b(?![.,]?\d*\t[a-z]{{4}}))",
        r"\1\2 minus \3",
    ),
    (rf"({TERM_END})\t[-–]\t(?=[b-z](?![a-z'’]))", r"\1\t minus \t"),
    (r"(?<=\()(\w)-(?=\w\))", r"\1 minus "),
    (rf"(?i)\b(between\t{CURRENCY_SIGN}?{NUMBER_PATTERN}%?)[-–](?={CURRENCY_SIGN}?\d)", r"\1 and "),
    (
        rf"(?<![\w.-])({NUMBER_PATTERN}%?)(?:[-–]|(\t)–(\t))"
        rf"(?={CURRENCY_SIGN}?{NUMBER_PATTERN}(?![\d-]))",
        r"\1\2 to \3",
    ),
    (r"(?<![\d:])(\d+):(\d)(?![\d:])", r"\1 to \2"),
    (r"(?<=\t)(-{1,3})(?=\t)|(?<=\w)--+(?=\w)", "—"),
    # Prices, units and fractions.
    (
        rf"(?i)(?P<sign>{CURRENCY_SIGN})(?P<amount>{NUMBER_PATTERN})(?P<scale>{MAGNITUDE})?",
        _rewrite_price,
    ),
    (
        rf"({NUMBER_PATTERN})(\t?)({CURRENCY_SIGN})(?!\d)",
        lambda match: f"{match[1]}{match[2]} {_pluralise(match[1], CURRENCIES[match[3]])}",
    ),
    (
        rf"(?<![\w.])({NUMBER_PATTERN})(\t?)({_build_alternation(UNITS)})([²³]?)(?![\w'’/-])",
        _rewrite_unit,
    ),
    (r"(\d)(\t?)(?=[¼-¾⅐-⅞])", r"\1\2 and "),
    (r"[¼-¾⅐-⅞]", lambda match: unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")),
    (r"(?<![\w./])(\d{1,9})/(\d{1,9})(?![\w/]|[.,]\d)", _rewrite_fraction),
    (r"\band/or\b", "and or"),
    (r"\b([A-Z])/(?=[A-Z]\b)", r"\1 "),
    (rf"(?i)([\d)²³]|{VARIABLE})(\t?)/(?=\t?([\d(√]|{VARIABLE}))", r"\1\2 over "),
    # Powers, indices and products.
    (
        r"(?:\^|\*\*)([-−]?\d+(?:\.\d+)?)|([⁻⁰¹²³⁴-⁹ⁿ]+)",
        lambda match: _format_power(match[1] or match[2]),
    ),
    (r"[₀-₉ᵢⱼₖₙ]+", lambda match: f" {unicodedata.normalize('NFKC', match[0])} "),
    (r"(?<=[\w)])(\t?)\*(?=\1[\w(])", r"\1×"),
    (r"(?<=\d)(\t?)x(?=\1\d)", r"\1×"),
    # Vertical bars. A single one inside brackets is a condition, and a pair is a magnitude.
    (rf"(?<=\w)\((?={CONDITIONAL_SIDE}\|{CONDITIONAL_SIDE}\))", " of ("),
    (rf"(\({CONDITIONAL_SIDE})\|({CONDITIONAL_SIDE}\))", r"\1 given \2"),
    (r"(\{[^|{}]+)\|([^|{}]+\})", r"\1 such that \2"),
    (r"(‖|\|\|)([^|‖\t](?:[^|‖]*[^|‖\t])?)\1", r" the norm of \2 "),
    (r"\|([^|\t](?:[^|]*[^|\t])?)\|", r" the absolute value of \1 "),
    (r"\bO\(", "order ("),
    # In a formula, A is a variable and not the article.
    (r"\b[Aa](?=\t?[=<>≤≥≠+×→]|\t? (over|minus|squared|cubed) | [A-Z]\b)", SPOKEN_LETTER_A),
    (r"(?<=\()[Aa](?=\t? given )|(?:(?<= given )|(?<= given \t))[Aa](?=[,)])", SPOKEN_LETTER_A),
    (r"(?<=\w\()[Aa](?=[,)])", SPOKEN_LETTER_A),
    (r"\bA(?=[-–][A-Z]\b)", SPOKEN_LETTER_A),
    (r"(?:(?<=[=<>≤≥≠+×])|(?<= over ))[Aa]\b|(?<=\b[Cc]lass\t)a\b(?!\t)", SPOKEN_LETTER_A),
]
UNPRONOUNCEABLE_PATTERNS = {  # each with the reason for its diagnostic
    r"\w+://\S+|\bwww\.\S+|\w+@\w+\.\w+": "is an address, which the voice would spell out",
    r"&(#\w+|[a-z]{2,6});": "is an HTML entity, which the voice would spell out",
}
AMBIGUOUS_PATTERNS = {
    r"(?<![\w.])[\d.]+\t-\t\d+(?![\d.]*\t?=)": "could be a range or a subtraction",
    r"(?<![\w/-])\d{1,4}([/-])\d\d?\1\d{2,4}\b": "could be a date or arithmetic",
}


def normalise_for_speech(
    words: Sequence[str], pronunciations: Mapping[str, str], get_reporter: Callable[[int], Reporter]
) -> list[str]:
    """Return `words` for a speech synthesizer, with symbols, units and abbreviations spelt out.

    `OVERRIDE_SENTINEL`, which masks text with a fixed pronunciation, is preserved. Only the symbols
    in `pronunciations` apply. `get_reporter` takes the index of a word that cannot be spoken.
    """
    text = WORD_SEPARATOR.join(words)

    def report_fragment(code: str, fragment: str, reason: str) -> None:
        report = get_reporter(text.count(WORD_SEPARATOR, 0, text.index(fragment)))
        fragment = fragment.replace(WORD_SEPARATOR, " ")
        hint = f"Write it in words, or as [{fragment}](what to say)."
        report(code, f"'{fragment}' {reason}.", hint)

    for code, patterns in (
        ("unpronounceable-text", UNPRONOUNCEABLE_PATTERNS),
        ("ambiguous-number", AMBIGUOUS_PATTERNS),
    ):
        for pattern, reason in patterns.items():
            for match in re.finditer(pattern, text):
                report_fragment(code, match[0], reason)
    # Symbols become words only after the rules, which need them to recognise a formula.
    text = _replace_symbols(_apply_rules(text), pronunciations)
    for character in dict.fromkeys(filter(_is_unpronounceable, text)):
        report_fragment("unpronounceable-text", character, "cannot be pronounced by the voice")
    return [_normalise_whitespace(word) for word in text.split(WORD_SEPARATOR)]


@lru_cache(maxsize=2048)  # `watch` preloads the script, so a save reprocesses only edited sentences
def _apply_rules(text: str) -> str:
    for pattern, replacement in REWRITE_RULES:
        text = re.sub(pattern, replacement, text)
    return text


def _replace_symbols(text: str, pronunciations: Mapping[str, str]) -> str:
    """Replace each symbol in `text`, such as ≤, with its spoken name, custom or built-in."""
    equals = " ".join(pronunciations.get("=", "=").split())
    text = re.sub(r"(?<![^\t(])=(?![^\t).,])", lambda _: equals, text)
    names = SYMBOL_NAMES | {
        symbol: name
        for symbol, name in pronunciations.items()
        if symbol in SYMBOL_NAMES or _is_unpronounceable(symbol)
    }
    pattern = _build_alternation(names)
    return re.sub(pattern, lambda match: f" {' '.join(names[match[0]].split())} ", text)


def _is_unpronounceable(text: str) -> bool:
    """Return whether `text` is a single character that eSpeak would skip or misread."""
    if len(text) != 1 or text.isascii() or text in PRONOUNCEABLE_SYMBOLS + OVERRIDE_SENTINEL:
        return False
    if text.isalpha():
        return not unicodedata.name(text, "").startswith(("LATIN", "GREEK", "MICRO"))
    return unicodedata.category(text)[0] in "SNC"  # symbols, numbers and control characters


@lru_cache(maxsize=4096)
def _normalise_whitespace(word: str) -> str:
    return re.sub(r" (?=[.,;:?!)])|(?<=\() ", "", " ".join(word.split()))
