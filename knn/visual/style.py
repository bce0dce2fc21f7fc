"""The current theme and fonts, the font sizes, the layers and the standard areas of the frame.

*Frame coordinates* are Manim's: an array `[x, y, 0]`, with the origin at the centre of the frame
and y upwards. The frame is 8 *frame units* high and about 14.2 wide, at any resolution.
*Data coordinates* are a dot's two features, `[x, y]`. A `Viewport` maps them to the frame.
"""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

import numpy as np

from knn.config.schema import Theme
from knn.core.cache.store import Cache
from knn.model.arrays import Floats


@dataclass
class Style:
    """The running scene's colours and fonts, which `LessonScene` sets before `construct`."""

    colours: Theme = field(init=False)
    """The theme's colours by role, as hex strings: `ink`, `muted`, `accent`, `measure`, `point`,
    `background`, `surface` and `rule`. `classes` and `regions` are indexed by class label."""
    regular_font: Path = field(init=False)
    """The font file for regular text."""
    bold_font: Path = field(init=False)
    """The font file for bold text."""
    symbols: str = field(init=False)
    """The letters, such as k, that a label sets in the maths font where one stands alone."""
    cache: Cache = field(init=False)
    """The cache that stores typeset formulas."""


style = Style()
"""The `Style` of the running scene. Read it inside `construct` or a function, not at import."""


class Size(IntEnum):
    """The standard font sizes, on the scale of Manim's `font_size`."""

    SMALLEST = 24
    """For tick labels. The layout checks reject any smaller text."""
    LABEL = 28
    """The default for labels."""
    BODY = 32
    """For the title of a figure."""
    HEADING = 40
    """For headings."""
    FORMULA = 56
    """The default for formulas."""
    COUNT = 64
    """For the large number of a readout."""


class Layer(IntEnum):
    """The standard z-indices. Higher layers are drawn on top, and fractions are allowed."""

    SURFACE = -9
    """Plot backgrounds and grid lines."""
    REGIONS = -8
    """Decision regions."""
    LINES = -6
    """Lines and shapes: the default for a `Piece`."""
    DOTS = -5
    """The dots of a dataset."""
    MARKS = -3
    """Highlights over the dots, such as rings."""
    POINT = -2
    """The grey point and markers."""
    PLATE = -1
    """The backing plates of text."""
    TEXT = 0
    """Text, and any Manim object that has no `z_index` of its own."""


def xy(x: float, y: float) -> Floats:
    """Return the position or offset `[x, y, 0]`, in frame coordinates."""
    return np.array([x, y, 0.0])


@dataclass(frozen=True)
class Area:
    """An immutable, axis-aligned rectangle in frame coordinates."""

    left: float
    """The x coordinate of the left edge."""
    right: float
    """The x coordinate of the right edge."""
    bottom: float
    """The y coordinate of the bottom edge."""
    top: float
    """The y coordinate of the top edge."""

    @property
    def width(self) -> float:
        """The width, in frame units."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The height, in frame units."""
        return self.top - self.bottom

    @property
    def centre_x(self) -> float:
        """The x coordinate of the centre."""
        return (self.left + self.right) / 2

    @property
    def centre(self) -> Floats:
        """The centre, in frame coordinates."""
        return xy(self.centre_x, (self.bottom + self.top) / 2)

    @property
    def low(self) -> Floats:
        """The bottom left corner, in frame coordinates."""
        return xy(self.left, self.bottom)

    @property
    def high(self) -> Floats:
        """The top right corner, in frame coordinates."""
        return xy(self.right, self.top)

    @classmethod
    def from_points(cls, points: Floats, margin: float = 0) -> Area:
        """Return the bounding box of `points`, in frame coordinates, enlarged by `margin`."""
        x, y, _ = points.T  # by column: NumPy is slow along a short axis
        return cls(x.min(), x.max(), y.min(), y.max()).inset(-margin)

    def inset(self, margin: float) -> Area:
        """Return a copy with each edge moved inwards by `margin`, or outwards if it is negative."""
        return Area(
            self.left + margin, self.right - margin, self.bottom + margin, self.top - margin
        )

    def exclude_captions(self) -> Area:
        """Return the part of the area above the strip at the frame's bottom that captions cover."""
        return replace(self, bottom=max(self.bottom, CAPTION_STRIP_TOP))

    def clamp(self, points: Floats, margin: float = 0) -> Floats:
        """Return the positions nearest to `points` that are at least `margin` inside the area."""
        inner = self.inset(margin)
        return points.clip(inner.low, inner.high)


CAPTION_STRIP_TOP = -2.7
"""The y coordinate below which captions and player controls cover the frame."""
FRAME = Area(-64 / 9, 64 / 9, -4, 4)
"""The whole frame."""
WIDE = Area(FRAME.left, FRAME.left + 32 / 3, -4, 4)
"""The plot of a wide board, which fills the frame's height."""
RAIL = Area(WIDE.right + 0.12, FRAME.right - 0.12, -2.6, 3.65)
"""The narrow column to the right of `WIDE`, for the slider and the readouts."""
PLOT = Area(-6.45, 1.15, -2.05, 3.65)
"""The plot of a board that is not wide."""
PANEL = Area(1.65, 6.75, -2.6, 3.65)
"""The column to the right of `PLOT`, wide enough for a table or a formula."""
OPENING_AREA = Area(-6.3, 2.7, -2.1, 3.85)
"""The area between the axes of the opening shot. See `Board.opening_area`."""
SMALL_MAPS = [Area(x - 1.6, x + 1.6, 0.95, 3.35) for x in (-4.1, -0.5, 3.1)]
"""A row of three small plots, shared so that one scene can start where another ends."""
