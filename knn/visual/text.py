"""Labels and formulas, as mobjects and as pieces for a `Drawing` of your own.

Throughout, `at` is a position in frame coordinates, level with the middle of the text. `align` says
whether it is the text's "left" edge, "centre" or "right" edge. `size` is a font size (see `Size`),
`max_width` is in frame units, and `colour` defaults to the theme's `ink`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np
from manim import ORIGIN, Animation

from knn.model.arrays import Floats
from knn.visual.drawing import Drawing, Piece, TextMetadata, fade_pieces
from knn.visual.motion import add_to_scene, together
from knn.visual.paths import build_rounded_outline
from knn.visual.signals import Reactive, Signal, resolve_value
from knn.visual.style import PANEL, Area, Layer, Size, style
from knn.visual.typography.maths import typeset_maths
from knn.visual.typography.typesetting import (
    Align,
    get_typeface,
    typeset_line,
    typeset_paragraph,
    wrap_text,
)

_TEXT_EM, _FORMULA_EM = 1 / 72, 1 / 96  # frame units per point of font size, as in Manim's text
_SYMBOL_STROKE_EMS = 0.017  # without a stroke, the hairlines of maths vanish in a small player
_ROTATE_90 = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
_STROKE_WIDTH_PER_UNIT = 100
_BEFORE_UNIT_SUFFIX = re.compile(r"(?= \([^()]{1,12}\)$)")  # such as " (mm)"


def words(
    text: str,
    at: Floats,
    align: Align = "centre",
    *,
    size: float = Size.LABEL,
    colour: str | None = None,
    bold: bool = False,
    max_width: float = PANEL.width,
    opacity: float = 1,
) -> list[Piece]:
    """Return the glyph paths of plain `text` at the frame position `at`, wrapped to `max_width`.

    Blank text gives an empty list. For a mobject, use `Label`.
    """
    em, colour = size * _TEXT_EM, colour or style.colours.ink
    paths = typeset_paragraph(text, get_typeface(bold), align, max_width / em)
    text_path, maths_path = (path * em + at for path in paths)
    if not len(text_path) + len(maths_path):
        return []
    metadata = TextMetadata(text, size, Area.from_points(np.vstack([text_path, maths_path])))
    stroke_width = (1.9 if bold else 1.4) * _SYMBOL_STROKE_EMS * em * _STROKE_WIDTH_PER_UNIT
    return [
        Piece(text_path, colour, None, 0, opacity, Layer.TEXT, metadata),
        Piece(maths_path, colour, colour, stroke_width, opacity, Layer.TEXT, metadata),
    ]


def fit_text(
    text: str, size: float, max_width: float, bold: bool, lines: int = 1
) -> tuple[str, float]:
    """Return the text and font size with which `text` fits in `lines` lines of `max_width`.

    `size` is reduced as far as `Size.SMALLEST`. If that is not enough, the text is truncated with
    an ellipsis, keeping any final unit in brackets.
    """
    typeface = get_typeface(bold)

    def can_fit(text: str, size: float) -> bool:
        max_ems = max_width / (size * _TEXT_EM)
        wrapped_lines = wrap_text(text, typeface, max_ems)
        widths = (typeset_line(line, typeface).width for line in wrapped_lines)
        return len(wrapped_lines) <= lines and all(width <= max_ems for width in widths)

    while size > Size.SMALLEST and not can_fit(text, size):
        size = max(Size.SMALLEST, size - 2)
    name, unit = (*_BEFORE_UNIT_SUFFIX.split(text), "")[:2]
    while len(name) > 2 and not can_fit(name + unit, size):
        name = name.removesuffix("…")[:-1].rstrip() + "…"
    return name + unit, size


def name_in(
    max_width: float,
    text: str,
    at: Floats,
    align: Align = "centre",
    *,
    size: float,
    colour: str | None = None,
    bold: bool = True,
    lines: int = 1,
) -> list[Piece]:
    """Return the glyph paths of `text` at `at`, shrunk or truncated to fit `lines` of `max_width`.

    Use it instead of `words` for text of unknown length, such as a class name.
    """
    text, size = fit_text(text, size, max_width, bold, lines)
    return words(text, at, align, size=size, colour=colour, bold=bold, max_width=max_width)


def can_fit_texts(max_width: float, texts: Iterable[str], size: float, bold: bool = True) -> bool:
    """Return whether each of `texts` fits on one line of `max_width` at the font size `size`."""
    return all(fit_text(text, size, max_width, bold) == (text, size) for text in texts)


def compute_bounding_box(pieces: list[Piece], margin: float = 0) -> Area:
    """Return the box around the paths `pieces`, at least one, enlarged by `margin` frame units."""
    return Area.from_points(np.vstack([piece.points for piece in pieces]), margin)


def add_plate(pieces: list[Piece]) -> list[Piece]:
    """Return the text paths `pieces` on a rectangle of the background colour, for legibility."""
    if not pieces:
        return []
    outline = build_rounded_outline(compute_bounding_box(pieces, 0.14), 0.12)
    plate = Piece(outline, style.colours.background, opacity=pieces[0].opacity, layer=Layer.PLATE)
    return [plate, *pieces]


def translate_text(pieces: list[Piece], at: Floats) -> list[Piece]:
    """Return the glyph paths `pieces`, typeset at the origin, moved to the frame position `at`."""
    translated = [piece._replace(points=piece.points + at) for piece in pieces]
    if not translated or not translated[0].text_metadata:
        return translated
    metadata = replace(translated[0].text_metadata, box=compute_bounding_box(translated))
    return [piece._replace(text_metadata=metadata) for piece in translated]


def rotate_text(pieces: list[Piece], at: Floats) -> list[Piece]:
    """Return the glyph paths `pieces`, typeset at the origin, rotated to read upwards at `at`."""
    rotated = [piece._replace(points=piece.points @ _ROTATE_90) for piece in pieces]
    return translate_text(rotated, at)


class Label(Drawing):
    """A mobject that shows plain `text` at the frame position `at`, wrapped to `max_width`.

    `text`, `at` and `size` may each be a signal or a function, which the label then follows.
    """

    def __init__(
        self,
        text: Reactive[str],
        at: Reactive[Floats],
        align: Align = "centre",
        *,
        size: Reactive[float] = Size.LABEL,
        colour: str | None = None,
        bold: bool = False,
        max_width: float = PANEL.width,
    ) -> None:
        self._text = text
        super().__init__(
            lambda: words(
                resolve_value(text),
                resolve_value(at),
                align,
                size=resolve_value(size),
                colour=colour,
                bold=bold,
                max_width=max_width,
            )
        )

    @property
    def text(self) -> str:
        """The current text."""
        return resolve_value(self._text)


def heading(
    text: Reactive[str],
    at: Reactive[Floats],
    align: Align = "centre",
    max_width: float = PANEL.width,
) -> Label:
    """Return a large, bold `Label` at the frame position `at`."""
    return Label(text, at, align, size=Size.HEADING, bold=True, max_width=max_width)


def title(text: Reactive[str], at: Reactive[Floats], colour: str | None = None) -> Label:
    """Return a bold `Label` for a figure, smaller than a heading, centred on the position `at`."""
    return Label(text, at, size=Size.BODY, colour=colour, bold=True)


def note(
    text: Reactive[str],
    at: Reactive[Floats],
    align: Align = "centre",
    max_width: float = PANEL.width,
) -> Label:
    """Return a `Label` in the muted colour at the frame position `at`, for secondary text."""
    return Label(text, at, align, colour=style.colours.muted, max_width=max_width)


def tick(text: Reactive[str], at: Reactive[Floats], align: Align = "centre") -> Label:
    """Return a small `Label` in the muted colour at the frame position `at`, for an axis value."""
    return Label(text, at, align, size=Size.SMALLEST, colour=style.colours.muted)


class Tag(Drawing):
    """A mobject that shows bold `text` on an opaque rectangle, so that it is legible over a plot.

    It is centred on the frame position `at`, which may be a signal or a function.
    """

    def __init__(
        self,
        text: str,
        colour: str | None = None,
        max_width: float = 3.6,
        *,
        at: Reactive[Floats] = ORIGIN,
        size: float = Size.LABEL,
    ) -> None:
        def build_pieces() -> list[Piece]:
            position = resolve_value(at)
            return add_plate(
                words(text, position, size=size, colour=colour, max_width=max_width, bold=True)
            )

        super().__init__(build_pieces)


def typeset_formula(source: str, at: Floats, size: float = Size.FORMULA) -> dict[str, list[Piece]]:
    """Return the glyph paths of the Typst maths `source`, centred on `at`, grouped by term name.

    `term("name", …)` in `source` names a part; the rest is under the key "". For a mobject, use
    `Formula`.
    """
    em, paths_by_style = size * _FORMULA_EM, defaultdict(list)
    for symbol in typeset_maths(source):
        key = symbol.term, symbol.colour, symbol.rule_thickness
        paths_by_style[key].append(symbol.points * em + at)
    box = Area.from_points(np.vstack(list(chain(*paths_by_style.values()))))
    metadata, pieces_by_term = TextMetadata(source, size, box), defaultdict(list)
    for (term, colour, rule_thickness), paths in paths_by_style.items():
        fill = None if rule_thickness else colour
        stroke_width = (rule_thickness + _SYMBOL_STROKE_EMS) * em * _STROKE_WIDTH_PER_UNIT
        piece = Piece(np.vstack(paths), fill, colour, stroke_width, 1, Layer.TEXT, metadata)
        pieces_by_term[term].append(piece)
    return pieces_by_term


class Formula(Drawing):
    """A mobject that shows the Typst maths `source`, centred on the frame position `at`.

    In `source`, `point(x)`, `measure(x)`, `accent(x)`, `muted(x)`, `classa(x)` and `classb(x)` give
    `x` that colour of the theme. `term("name", …)` names a part for `reveal` and `box`. With
    `hidden`, nothing is visible until it is revealed. `at` and `size` may be signals or functions.
    """

    def __init__(
        self,
        source: str,
        at: Reactive[Floats],
        size: Reactive[float] = Size.FORMULA,
        hidden: bool = False,
    ) -> None:
        self.text = source
        """The Typst source."""

        @lru_cache(maxsize=1)
        def typeset_terms(position: tuple[float, ...], size: float) -> dict[str, list[Piece]]:
            return typeset_formula(source, np.array(position), size)

        def get_terms() -> dict[str, list[Piece]]:
            return typeset_terms(tuple(resolve_value(at)), resolve_value(size))

        def build_pieces() -> Iterable[Piece]:
            for name, pieces in get_terms().items():
                yield from fade_pieces(pieces, opacities[name]())

        opacities = {name: Signal(float(not hidden)) for name in get_terms()}
        self.opacities = opacities
        """A signal for the opacity of each term, by name. The key "" is for the rest."""
        self._get_terms = get_terms
        super().__init__(build_pieces)

    def reveal(self, *names: str, to: float = 1, seconds: float = 0.5) -> Animation:
        """Return an animation that fades the formula's parts `names`, or all, to the opacity `to`.

        It also adds the formula to the scene.
        """
        fades = (self.opacities[name].to(to, seconds) for name in names or self.opacities)
        return together(add_to_scene(self, seconds), *fades)

    def box(self, *names: str, margin: float = 0) -> Area:
        """Return the box around the formula's parts `names`, even if hidden, plus `margin`."""
        pieces = [piece for name in names for piece in self._get_terms()[name]]
        return compute_bounding_box(pieces, margin)
