"""Converts Typst maths to outlines, each with its colour and the name of its term."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from knn.config.fonts import check_typst_glyphs
from knn.core.digests import compute_digest
from knn.core.files import create_temporary_directory
from knn.core.fingerprints import compute_code_digest, compute_library_digest
from knn.model.arrays import Floats
from knn.visual.style import style

COLOUR_ROLES = ("point", "accent", "measure", "muted", "class_a", "class_b")
PAGE_SETUP = "#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#set text(size: 75pt)"
SVG_UNITS_PER_EM = 100  # 75 pt
TERM_NAME = re.compile(r'term\(\s*"([^"]+)"')


class Symbol(NamedTuple):
    """A glyph, or a rule such as a fraction bar. Lengths are in ems."""

    points: Floats
    colour: str
    rule_thickness: float  # 0 for a glyph
    term: str  # "" outside any term


def typeset_maths(source: str) -> list[Symbol]:
    """Return the glyph outlines of the Typst maths `source`, centred on the origin."""
    colours = {role: getattr(style.colours, role) for role in ("ink", *COLOUR_ROLES)}
    return _load_symbols(source, tuple(colours.items()))


@lru_cache(maxsize=256)
def _load_symbols(source: str, colours: tuple[tuple[str, str], ...]) -> list[Symbol]:
    key = compute_digest("formula", source, colours, _compute_typesetter_digest())
    records = style.cache.get_or_compute(key, lambda: _compile_symbols(source, dict(colours)))
    return [Symbol(*record) for record in records]


@cache
def _compute_typesetter_digest() -> str:
    return compute_digest(compute_code_digest("visual"), compute_library_digest())


def _compile_symbols(source: str, colours: dict[str, str]) -> list[list[Any]]:
    """Compile the Typst maths `source`; return each glyph's path, colour, rule thickness and term.

    `colours` maps theme roles to hex colours. Raise `MissingGlyphError` if no font has a character.
    """
    roles = {role.replace("_", ""): colours[role] for role in COLOUR_ROLES}
    document = _build_document(
        source,
        f'#set text(fill: rgb("{colours["ink"]}"))',
        "#let term(name, body) = body",
        *(f'#let {role}(body) = text(fill: rgb("{rgb}"), body)' for role, rgb in roles.items()),
    )
    # This needs its own compilation: in SVG, a missing glyph is an ordinary outline, or nothing.
    check_typst_glyphs(document, ignore_system_fonts=True)
    outlines = _compile_outlines(document)
    terms = _find_terms(source, list(roles)) or [""] * len(outlines)
    return [[*outline, term] for outline, term in zip(outlines, terms, strict=True)]


def _find_terms(source: str, roles: list[str]) -> list[str]:
    """Return, for each glyph of `source`, the name of the `term("name", …)` around it, or "".

    Return [] if `source` has no terms. SVG keeps no names, so this compiles `source` with each
    term's index as its colour, and with the colour functions `roles` disabled.
    """
    names = ["", *dict.fromkeys(TERM_NAME.findall(source))]
    if len(names) == 1:
        return []
    array = "".join(f'"{name}",' for name in names)
    document = _build_document(
        source,
        f"#let term(name, body) = text(fill: rgb(0, 0, ({array}).position(n => n == name)), body)",
        *(f"#let {role}(body) = body" for role in roles),
    )
    return [names[int(colour[1:], 16)] for _, colour, _ in _compile_outlines(document)]


def _build_document(source: str, *preamble: str) -> bytes:
    return "\n".join([PAGE_SETUP, *preamble, f"$ {source} $"]).encode()


def _compile_outlines(document: bytes) -> list[tuple[Floats, str, float]]:
    """Return the path, colour and thickness (0 for a glyph) of each shape in Typst `document`."""
    import typst
    from manim import ManimColor, SVGMobject

    svg = typst.compile(document, format="svg", ignore_system_fonts=True)
    assert isinstance(svg, bytes)  # one page
    with create_temporary_directory() as directory:
        (svg_file := directory / "formula.svg").write_bytes(svg)
        shapes = SVGMobject(svg_file, height=None, use_svg_cache=False).submobjects
    outlines: list[tuple[Floats, str, float]] = []
    for shape in shapes:
        path = shape.points / SVG_UNITS_PER_EM
        if shape.get_fill_opacity():
            outlines.append((path, shape.get_fill_color().to_hex(), 0))
        else:
            colour = ManimColor(shape.get_stroke_color()).to_hex()
            outlines.append((path, colour, shape.stroke_width / SVG_UNITS_PER_EM))
    return outlines
