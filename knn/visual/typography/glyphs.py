"""Converts text to outlines. HarfBuzz shapes it from one font file, with no fallback font."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import uharfbuzz

from knn.config.fonts import MissingGlyphError
from knn.model.arrays import Floats

Point = tuple[float, float]
NOTDEF_GLYPH_ID = 0


class _CubicPen:
    """Collects a glyph as cubic Bézier curves. HarfBuzz defines the method names."""

    def __init__(self) -> None:
        self.points: list[Floats] = []
        self._start = self._position = np.zeros(2)

    def moveTo(self, point: Point) -> None:
        self._start = self._position = np.array(point)

    def curveTo(self, *points: Point | Floats) -> None:
        self.points += [self._position, *map(np.array, points)]
        self._position = self.points[-1]

    def lineTo(self, point: Point | Floats) -> None:
        step = (point - self._position) / 3
        self.curveTo(self._position + step, self._position + 2 * step, point)

    def qCurveTo(self, handle: Point, point: Point) -> None:
        doubled_handle = 2 * np.array(handle)
        self.curveTo((self._position + doubled_handle) / 3, (point + doubled_handle) / 3, point)

    def closePath(self) -> None:
        if (self._position != self._start).any():
            self.lineTo(self._start)


@lru_cache(maxsize=2048)
def shape_text(text: str, font_file: Path) -> tuple[Floats, float]:
    """Return the path and width of one line of `text`, in ems from the start of its baseline.

    Raise `MissingGlyphError` if the font lacks a character.
    """
    if not text:
        return np.empty((0, 3)), 0
    font, buffer = _load_font(font_file), uharfbuzz.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    # Contextual alternates would turn a typed "->" into an arrow.
    uharfbuzz.shape(font, buffer, {"calt": False})
    paths, x = [], 0
    for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        if glyph.codepoint == NOTDEF_GLYPH_ID:
            hint = "Labels use only the lesson's font: change the character, or use Manim's Text."
            raise MissingGlyphError(text[glyph.cluster], hint)
        offset = np.array([x + position.x_offset, position.y_offset])
        paths.append(_load_glyph_path(font_file, glyph.codepoint) + offset)
        x += position.x_advance
    return np.pad(np.vstack(paths), ((0, 0), (0, 1))) / font.face.upem, x / font.face.upem


@cache
def _load_font(font_file: Path) -> uharfbuzz.Font:
    return uharfbuzz.Font(uharfbuzz.Face(font_file.read_bytes()))


@cache
def _load_glyph_path(font_file: Path, glyph_id: int) -> Floats:
    pen = _CubicPen()
    _load_font(font_file).draw_glyph_with_pen(glyph_id, pen)
    return np.array(pen.points, dtype=float).reshape(-1, 2)
