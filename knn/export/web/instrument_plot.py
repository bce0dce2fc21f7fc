"""Converts model geometry to the SVG coordinates of the instrument's and the quiz's plots."""

from collections.abc import Iterable

import numpy as np

from knn.model.arrays import Floats
from knn.model.badges import BADGE_RADIUS_FRACTION
from knn.model.bounds import COLUMNS, ROWS, Bounds
from knn.model.dataset import Dots

PLOT_SIZE = 10 * np.array([COLUMNS, ROWS])
PATH_SCALE = 2  # path units per plot unit: whole plot units would make a smooth boundary jagged
BADGE_RADIUS = round(BADGE_RADIUS_FRACTION * PLOT_SIZE[0])
SPIRAL_SPACING, MAX_SPIRAL_RADIUS = 9, 40  # for coincident dots, in plot units
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def to_plot_coordinates(bounds: Bounds, points: Floats) -> Floats:
    """Map `points` from the data rectangle `bounds` to SVG coordinates: top-left origin, y down."""
    return (points - [bounds.low[0], bounds.high[1]]) / bounds.size * PLOT_SIZE * [1, -1]


def compute_overlap_offsets(dots: Dots) -> Floats:
    """Return each dot's offset in plot units, which spreads coincident dots on a Vogel spiral."""
    offsets = np.zeros((len(dots), 2))
    _, groups, sizes = np.unique(dots.points, axis=0, return_inverse=True, return_counts=True)
    for group in np.flatnonzero(sizes > 1):
        indices = np.arange(sizes[group])
        spacing = min(SPIRAL_SPACING, MAX_SPIRAL_RADIUS / np.sqrt(len(indices)))
        spiral = np.sqrt(indices + 0.5) * spacing * np.exp(1j * GOLDEN_ANGLE * indices)
        spiral -= spiral.mean()
        offsets[groups.ravel() == group] = np.column_stack([spiral.real, spiral.imag])
    return np.rint(offsets)


def format_svg_path(polygons: Iterable[Floats]) -> str:
    """Return SVG path data for `polygons` in plot coordinates, multiplied by `PATH_SCALE`.

    It uses relative integer coordinates, which compress well.
    """
    subpaths = []
    for polygon in polygons:
        points = np.rint(polygon * PATH_SCALE).astype(int)
        deltas = " ".join(map(str, np.diff(points, axis=0).ravel().tolist()))
        subpaths.append(f"M{points[0, 0]} {points[0, 1]}l{deltas}z")
    return "".join(subpaths).replace(" -", "-")
