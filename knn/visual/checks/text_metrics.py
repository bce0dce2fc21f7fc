"""Gets the text and font size of a label, a formula or one of Manim's text mobjects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from manim import DecimalNumber, MarkupText, Mobject, Paragraph, SingleStringMathTex, Text, Typst

from knn.model.arrays import Floats
from knn.visual.drawing import PathMobject, TextMetadata
from knn.visual.style import Size

MANIM_TEXT_TYPES = (Text, MarkupText, Paragraph, Typst, SingleStringMathTex, DecimalNumber)
TEXT_ATTRIBUTES = ("original_text", "text", "typst_code", "tex_string")  # in order of preference
MIN_GLYPH_HEIGHT = 0.43 / 96  # frame units per point of font size: the x-height of Manim's maths


def get_text(source: Any) -> str:
    """Return the string that `source`, a `TextMetadata` or a Manim text mobject, displays."""
    if isinstance(source, DecimalNumber):
        return f"{source.number:.{source.num_decimal_places}f}"
    attributes = vars(source.lines_text if isinstance(source, Paragraph) else source)
    return next(attributes[name] for name in TEXT_ATTRIBUTES if name in attributes)


def estimate_font_size(source: Any, glyphs: Sequence[Mobject]) -> float:
    """Return the font size of `source` before any zoom, or an upper bound if it is distorted.

    `source` is a `TextMetadata` or a Manim text mobject, and `glyphs` are its shapes as now drawn.
    """
    if isinstance(source, TextMetadata):
        glyph = glyphs[0]
        assert isinstance(glyph, PathMobject)
        points, original_points = glyph.points, glyph.piece.points
        if len(points) == len(original_points):
            return source.size * compute_rms_radius(points) / compute_rms_radius(original_points)
        reported_size = 0.0
    else:
        reported_size = (source.lines_text if isinstance(source, Paragraph) else source).font_size
        # Manim derives it from the total height, which is wrong after a rotation or a transform.
        if reported_size >= Size.SMALLEST or all(map(_has_original_aspect_ratio, glyphs[:8])):
            return reported_size
    upper_bounds = (max(glyph.width, glyph.height) / MIN_GLYPH_HEIGHT for glyph in glyphs)
    return max(reported_size, *upper_bounds)


def compute_rms_radius(points: Floats) -> float:
    """Return the RMS distance of `points` from their mean: a size that rotation does not change."""
    return float(np.sqrt(points.var(axis=0).sum())) or 1e-9


def _has_original_aspect_ratio(glyph: Mobject) -> bool:
    if (svg_path := vars(glyph).get("path_obj")) is None:
        return False
    left, top, right, bottom = svg_path.bbox()
    return bool(np.isclose(glyph.width * (bottom - top), glyph.height * (right - left), rtol=0.1))
