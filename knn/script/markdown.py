"""Strips inline Markdown from text, preserving its marks, placeholders and line breaks."""

import re
from collections.abc import Callable
from functools import cache

from knn.script.conditions import ReporterFactory
from knn.script.latex import FORMULA, convert_formula, format_sub_or_superscript, get_formula_source
from knn.script.tokens import DOUBLE_BRACKETS, RESPELLING

MASK = "\ue000"  # replaces text that the Markdown parser must not see
LINK_TARGET = (
    r"(?:[a-z][a-z+]*://|mailto:|doi:|www\.|\.{0,2}/|[#])(?:[^\s()]|\([^\s()]*\))*"
    r"|[\w./-]+\.(?:com|org|net|edu|gov|io|uk|md|pdf|html?|ipynb|py|csv|png)(?:[/#?][^\s()]*)?"
)
LINK = re.compile(
    rf"""\[(?P<text>(?:[^\[\]]|\[[\w-]+\])+)\]
    \([ ]*<?(?:{LINK_TARGET})>?(?:[ ]+["“'].*?["”'])?[ ]*\)
    | <(?P<url>https?://[^\s<>]+)>""",
    re.VERBOSE | re.IGNORECASE,
)
STYLE_TAG = re.compile(r"<(b|i|u|em|strong|mark|code|sub|sup)>([^<>]*)</\1>", re.IGNORECASE)
LINE_BREAK = re.compile(r"<br ?/?>|(?<=[.,:;?!])\\$", re.IGNORECASE | re.MULTILINE)
# Escapes, formulas, marks, placeholders, newlines, and asterisks that are arithmetic operators.
MASKED_TEXT = re.compile(
    rf"""(?P<escaped>\\\[[\w -]+\\\]|\\\{{[\w -]+\\\}}) | {FORMULA} | {DOUBLE_BRACKETS}
    | \]\([^()]+\) | \{{[^{{}}]*\}} | \[[\w -]+\](?!\() | \\\\ | \n
    | (?<=[^\W_])\*(?=[^\W_]) | (?<=[\w)])\*\*(?=\d) | (?<=\))\*(?=\() """,
    re.VERBOSE,
)
UNSUPPORTED_SYNTAX = {  # each pattern with a description and a hint
    r"!\[[^\[\]]*\]\([^()]*\)": ("an image", "Remove it. A scene's file can show an image."),
    r"\[\^[\w-]+\]": ("a footnote", "Put its text in the sentence, or in a <!-- comment -->."),
    r"~~[^~]+~~": ("strikethrough text", "Remove it, or put it in a <!-- comment -->."),
    r"\[[^\[\]]+\]\[\d*\]": ("a reference link", "Keep only its text."),
    r"<!(?![-\w])[^>]*>|<!?-(?!-)[^<>]*->|<--[^<>]*-->": (
        "a malformed comment",
        "Write <!-- a note -->.",
    ),
}
UNPAIRED_DELIMITER = re.compile(r"(?<![\w*)])\*+[^\W\d]\S*|\S*[^\s*]\*\*(?![\w*])|\S*`\S*")


def strip_markdown(text: str, first_line: int, get_reporter: ReporterFactory) -> str:
    """Return `text` without Markdown formatting or links, and with LaTeX converted to Unicode.

    `first_line` is the line number at which `text` starts, for reporting unsupported syntax.
    """

    def report(preceding_text: str, code: str, message: str, hint: str) -> None:
        get_reporter(first_line + preceding_text.count("\n"))(code, message, hint)

    for pattern, (description, hint) in UNSUPPORTED_SYNTAX.items():
        for match in re.finditer(pattern, text):
            message = f"'{match[0]}' is {description}, which a script cannot contain."
            report(text[: match.start()], "unsupported-markdown", message, hint)
        text = re.sub(pattern, lambda match: "\n" * match[0].count("\n"), text)
    text = LINK.sub(lambda link: link["text"] or link["url"], text)
    text = LINE_BREAK.sub(" ", STYLE_TAG.sub(_strip_style_tag, text))
    masked_fragments: list[str] = []

    def mask_fragment(match: re.Match[str]) -> str:
        fragment = match[0]
        if match["escaped"]:  # \[x\] becomes [[x]], and \{x\} becomes {{x}}
            fragment = 2 * fragment[1] + fragment[2:-2] + 2 * fragment[-1]
        elif formula := get_formula_source(match):
            fragment = convert_formula(formula)
            if command := re.search(r"\\[A-Za-z]*", fragment):
                message = f"The LaTeX command '{command[0]}' is not supported."
                hint = "Write it in plain symbols, or as [what to show](what to say)."
                report(text[: match.start()], "unsupported-latex", message, hint)
        masked_fragments.append(fragment)
        return f" {MASK} " if fragment == "\n" else MASK

    def unmask_text(masked: str) -> str:
        fragments = iter(masked_fragments)
        return re.sub(MASK, lambda _: next(fragments), masked)

    masked = MASKED_TEXT.sub(mask_fragment, text)
    if re.search(r"[*_`\\]", masked):
        spans = _load_inline_parser()(masked)
        masked = "".join(span for span, _ in spans)
        # A delimiter in a code span or an escape is literal, so it needs no pair.
        unescaped = (re.sub("[*`]", "x", span) if literal else span for span, literal in spans)
        for match in UNPAIRED_DELIMITER.finditer("".join(unescaped)):
            message = f"The * or ` in '{match[0].replace(MASK, '…')}' is unpaired."
            hint = "Close it, or remove it. For the character itself, put \\ before it."
            report(unmask_text(masked[: match.start()]), "unpaired-delimiter", message, hint)
    return unmask_text(masked)


def strip_respellings(text: str) -> str:
    """Reduce `[written](spoken)` to `written` and `[[x]]` to `[x]`, for text that is not spoken."""
    pattern = f"{DOUBLE_BRACKETS}|{RESPELLING}"
    return re.sub(pattern, lambda mark: mark["written"] or f"[{mark['bracketed']}]", text)


def _strip_style_tag(tag: re.Match[str]) -> str:
    operator = {"sub": "_", "sup": "^"}.get(tag[1].lower())
    return format_sub_or_superscript(operator, tag[2]) if operator else tag[2]


@cache
def _load_inline_parser() -> Callable[[str], list[tuple[str, bool]]]:
    """Return a function that parses inline Markdown into (text, is_literal) spans, without markup.

    A span is literal if it is a code span or a backslash escape.
    """
    from markdown_it import MarkdownIt  # slow to import, and most scripts never need it

    parser = MarkdownIt("zero").enable(["emphasis", "backticks", "escape"]).disable("text_join")
    return lambda text: [
        (token.content, token.type != "text")
        for token in parser.parseInline(text)[0].children or ()
    ]
