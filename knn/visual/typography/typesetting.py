"""Wraps text into lines, and converts it to outlines. All lengths are in ems."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from knn.config.fonts import check_direction
from knn.model.arrays import Floats
from knn.visual.paths import EMPTY_PATH
from knn.visual.style import style, xy
from knn.visual.typography.glyphs import shape_text
from knn.visual.typography.maths import typeset_maths

Align = Literal["left", "centre", "right"]
"""Which part of a text is at its position: its left edge, its centre or its right edge."""

ANCHOR_FRACTIONS = {"left": 0, "centre": 0.5, "right": 1}
CAP_HEIGHT, LINE_HEIGHT = 0.73, 1.25
# A lone letter, unless it is a unit or a word: after a number, beside a hyphen or in brackets.
SYMBOL_PATTERN = r"(?<![\w'’-])(?<!\d )(?!(?<=\().\))([{}])(?![\w'’-])"
SYMBOL_SCALE = 1.24  # makes a maths letter as tall as those of the text font
SYMBOL_SIDE_BEARING = 0.04


class Typeface(NamedTuple):
    font_file: Path
    symbols: str  # the letters that are set in the maths font where one stands alone


class TypesetLine(NamedTuple):
    text_path: Floats
    maths_path: Floats
    width: float


def get_typeface(bold: bool) -> Typeface:
    return Typeface(style.bold_font if bold else style.regular_font, style.symbols)


def wrap_text(text: str, typeface: Typeface, max_width: float) -> list[str]:
    """Split `text` at spaces into lines of `max_width`. A longer word gets a line of its own."""
    lines = [""]
    for word in text.split():
        extended_line = f"{lines[-1]} {word}".strip()
        if lines[-1] and typeset_line(extended_line, typeface).width > max_width:
            lines.append(word)
        else:
            lines[-1] = extended_line
    return lines


@lru_cache(maxsize=1024)
def typeset_paragraph(
    text: str, typeface: Typeface, align: Align, max_width: float
) -> tuple[Floats, Floats]:
    """Return the outlines of `text`, wrapped and vertically centred: (text, maths letters)."""
    lines, text_paths, maths_paths = wrap_text(text, typeface, max_width), [], []
    for index, line in enumerate(lines):
        text_path, maths_path, width = typeset_line(line, typeface)
        baseline = ((len(lines) - 1) / 2 - index) * LINE_HEIGHT - CAP_HEIGHT / 2
        offset = xy(-width * ANCHOR_FRACTIONS[align], baseline)
        text_paths.append(text_path + offset)
        maths_paths.append(maths_path + offset)
    return np.vstack(text_paths), np.vstack(maths_paths)


@lru_cache(maxsize=1024)
def typeset_line(text: str, typeface: Typeface) -> TypesetLine:
    """Return the outlines of one line of `text`, with the origin at the start of its baseline."""
    check_direction(text)
    text_paths, maths_paths, x = [EMPTY_PATH], [EMPTY_PATH], 0.0
    for index, run in enumerate(re.split(SYMBOL_PATTERN.format(typeface.symbols), text)):
        is_symbol = index % 2 == 1
        path, width = _typeset_symbol(run) if is_symbol else shape_text(run, typeface.font_file)
        (maths_paths if is_symbol else text_paths).append(path + xy(x, 0))
        x += width
    return TypesetLine(np.vstack(text_paths), np.vstack(maths_paths), x)


def _typeset_symbol(letter: str) -> tuple[Floats, float]:
    """Return the path and width of `letter` in the maths font."""
    # A full stop is typeset after it, to locate the baseline.
    path, full_stop = (symbol.points * SYMBOL_SCALE for symbol in typeset_maths(f"{letter}."))
    path = path - xy(path[:, 0].min() - SYMBOL_SIDE_BEARING, full_stop[:, 1].min())
    return path, float(path[:, 0].max()) + SYMBOL_SIDE_BEARING
