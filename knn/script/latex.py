"""Converts a small subset of LaTeX mathematics to Unicode text."""

import re
import unicodedata

# So that prices are not read as a formula, the closing $ must neither follow a space nor precede
# a digit.
FORMULA = (
    r"\$\$(?P<double_dollars>[^$]+)\$\$"
    r"| \\\((?P<parentheses>[^$]{1,300}?)\\\) | \\\[(?P<brackets>[^$]{1,300}?)\\\]"
    r"| (?<![\w\\])\$(?P<dollars>[^\s$,.;:)](?:[^$\n]*[^\s$\\(])?)\$(?!\d)"
)
COMMANDS = {
    **{"times": "×", "cdot": "·", "div": "÷", "pm": "±", "approx": "≈", "sim": "~", "in": "∈"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "lt": "<", "gt": ">"},
    **{"ll": "≪", "gg": "≫", "to": "→", "rightarrow": "→", "infty": "∞", "sum": "∑", "|": "‖"},
    **{"mid": "|", "vert": "|"},
    **{"dots": "…", "ldots": "…", "cdots": "…", "left": "", "right": "", "%": "%", "lambda": "λ"},
    **{name: name for name in ("log", "ln", "exp", "min", "max", "sin", "cos")},
    **dict.fromkeys([",", ";", " ", "quad"], " "),
}
SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
SUBSCRIPTS = str.maketrans("0123456789-", "₀₁₂₃₄₅₆₇₈₉₋")
# An innermost group. It may contain placeholders, whose names have two or more characters.
GROUP = r"\{((?:[^{}]|\{[a-z]\w+\})*)\}"


def get_formula_source(match: re.Match[str]) -> str | None:
    """Return the LaTeX inside a matched formula's delimiters, or None for a match of other text."""
    return match["double_dollars"] or match["parentheses"] or match["brackets"] or match["dollars"]


def convert_formula(formula: str) -> str:
    """Return the LaTeX `formula` as Unicode text. An unsupported command keeps its backslash."""
    formula, previous = re.sub(r"\\([A-Za-z]+|[,; %|])", _convert_command, formula), None
    while formula != previous:  # from the innermost braces outwards
        previous = formula
        formula = re.sub(rf"\\(?:text\w*|math\w+|operatorname){GROUP}", r"\1", formula)
        formula = re.sub(r"\\hat ?\{?(\w)(?:(?<=\{\w)\})?", "\\1\u0302", formula)
        formula = re.sub(
            rf"([_^])(?:{GROUP}|(\d+))",
            lambda match: format_sub_or_superscript(match[1], match[2] or match[3] or ""),
            formula,
        )
        formula = re.sub(rf"\\sqrt{GROUP}", lambda match: f"√{_parenthesise(match[1])}", formula)
        formula = re.sub(
            rf"\\[dt]?frac{GROUP}{GROUP}",
            lambda match: f"{_parenthesise(match[1])}/{_parenthesise(match[2])}",
            formula,
        )
    return unicodedata.normalize("NFC", re.sub(r"\\([{}])", r"\1", formula))


def format_sub_or_superscript(operator: str, text: str) -> str:
    """Format `text` as a subscript if `operator` is "_", or as a superscript if it is "^".

    An integer gets Unicode's small digits, and an ordinal suffix is left plain. Any other text
    keeps `operator` before it.
    """
    if re.fullmatch(r"-?[0-9]+", text):
        return text.translate(SUPERSCRIPTS if operator == "^" else SUBSCRIPTS)
    return text if text in ("st", "nd", "rd", "th") else operator + _parenthesise(text)


def _parenthesise(term: str) -> str:
    """Return `term` in parentheses, unless it is a single name, number or placeholder."""
    return term if re.fullmatch(r"[\w.]+|\{\w+\}", term) else f"({term})"


def _convert_command(command: re.Match[str]) -> str:
    if (name := command[1]) in COMMANDS:
        return COMMANDS[name]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
    except KeyError:
        return command[0]
