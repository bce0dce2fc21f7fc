"""Builds the paths of lines, rectangles and circles, for the `points` of a `Piece` or a `Shape`.

A *path* is an array in Manim's format: four control points for each cubic Bézier curve. Positions
are in frame coordinates and lengths in frame units, unless a function says otherwise.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from manim import Circle, RoundedRectangle
from manim.utils.bezier import partial_bezier_points

from knn.model.arrays import Floats, Mask
from knn.visual.style import Area, xy

EMPTY_PATH: Floats = np.empty((0, 3))
"""The path with no curves, which draws nothing."""
UNIT_CIRCLE: Floats = Circle(num_components=5).points
"""The path of a circle of radius 1 at the origin."""

_CONTROL_POINT_FRACTIONS = np.array([0, 1 / 3, 2 / 3, 1])
_ROUNDED_SQUARE: Floats = RoundedRectangle(1, width=4, height=4).points
_DASH_PERIOD = 1.8  # a dash and its gap, in dash lengths
# Multiplied by a curve, these give each handle's offset from where a straight line would have it.
_HANDLE_DEVIATIONS = np.array([[-2, 3, 0, -1], [-1, 0, 3, -2]]) / 3
# Multiplied by a curve, the Bernstein basis gives a point on it for each of the parameters `_T`.
_T = np.linspace(0, 1, 25)[:, None]
_BERNSTEIN_BASIS = _T ** np.arange(4) * (1 - _T) ** np.arange(3, -1, -1) * [1, 3, 3, 1]


def build_segments(starts: Floats, ends: Floats) -> Floats:
    """Return the path of a straight line from each start to its end. Either may be one point."""
    starts, ends = np.atleast_2d(starts, ends)
    fractions = _CONTROL_POINT_FRACTIONS
    points = np.multiply.outer(1 - fractions, starts) + np.multiply.outer(fractions, ends)
    return points.swapaxes(0, 1).reshape(-1, starts.shape[-1])


def build_polylines(lines: Iterable[Floats]) -> Floats:
    """Return the path that joins the vertices of each array in `lines`, in order.

    The vertices may be in data coordinates: then pass the result to `Viewport.at`.
    """
    edges = [(vertices[:-1], vertices[1:]) for vertices in lines]
    return build_segments(*map(np.concatenate, zip(*edges, strict=True))) if edges else EMPTY_PATH


def build_polygon(*vertices: Floats) -> Floats:
    """Return the closed path through `vertices`."""
    return build_polylines([np.array([*vertices, vertices[0]])])


def build_rectangles(lows: Floats, highs: Floats) -> Floats:
    """Return the path of rectangles with bottom left corners `lows` and top right ones `highs`."""
    lows, highs = np.atleast_2d(lows), np.atleast_2d(highs)
    is_high = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0]], dtype=bool)
    corners = np.where(is_high, highs[:, None], lows[:, None])
    return build_segments(corners[:, :-1].reshape(-1, 3), corners[:, 1:].reshape(-1, 3))


def build_outline(area: Area) -> Floats:
    """Return the rectangular path around `area`."""
    return build_rectangles(area.low, area.high)


def build_rounded_outline(area: Area, radius: float = 0.14) -> Floats:
    """Return the path around `area`, with its corners rounded to at most `radius`."""
    radius = min(radius, area.width / 2, area.height / 2)
    inner_half_size = xy(area.width, area.height) / 2 - xy(radius, radius)
    signs = np.sign(_ROUNDED_SQUARE)
    is_corner = abs(_ROUNDED_SQUARE) > 0.999
    corner_points = signs * inner_half_size + (_ROUNDED_SQUARE - signs) * radius
    return area.centre + np.where(is_corner, corner_points, _ROUNDED_SQUARE * inner_half_size)


def circle(centre: Floats, radius: float | Floats) -> Floats:
    """Return the path of a circle, or of an ellipse if `radius` is `xy(x_radius, y_radius)`."""
    return UNIT_CIRCLE * radius + centre


def build_grid_cells(selection: Mask, area: Area) -> Floats:
    """Return the path of the selected cells of a grid that covers `area`.

    `selection` is a 2-D Boolean array, bottom row first. Adjacent cells in a row are merged.
    """
    rows, run_edges = np.nonzero(np.diff(selection, axis=1, prepend=False, append=False))
    cell_size = xy(area.width / selection.shape[1], area.height / selection.shape[0])
    corners = np.column_stack([run_edges, rows + np.arange(len(rows)) % 2, 0 * rows])
    positions = area.low + corners * cell_size
    return build_rectangles(positions[::2], positions[1::2])


def build_dashes(lines: Iterable[Floats], dash_size: float = 0.1) -> Floats:
    """Return the path of dashes of length `dash_size` along each array of vertices in `lines`.

    Dashes are measured from the start of a line, so they do not shift as it grows.
    """
    paths = [EMPTY_PATH]
    for vertices in lines:
        arc_lengths = np.r_[0, np.linalg.norm(np.diff(vertices, axis=0), axis=1).cumsum()]
        dash_offsets = np.arange(0, arc_lengths[-1], _DASH_PERIOD * dash_size)
        starts, ends = (
            np.column_stack([np.interp(offsets, arc_lengths, column) for column in vertices.T])
            for offsets in (dash_offsets, dash_offsets + dash_size)
        )
        paths.append(build_segments(starts, ends))
    return np.vstack(paths)


def truncate_path(points: Floats, fraction: float) -> Floats:
    """Return the first `fraction` (0 to 1) of the path `points`, by curve count, not by length."""
    curve_count, remainder = divmod(fraction * (len(points) // 4), 1)
    complete_curves = points[: 4 * int(curve_count)]
    if not remainder:
        return complete_curves
    next_curve = points[len(complete_curves) :][:4]
    return np.vstack([complete_curves, partial_bezier_points(next_curve, 0, remainder)])


def are_paths_inside(paths: Sequence[Floats], low: Floats, high: Floats) -> list[bool]:
    """Return whether each of the non-empty `paths` is inside the box from `low` to `high`."""
    if not paths:
        return []
    is_inside = _are_points_inside(np.concatenate(paths), low, high)
    return np.logical_and.reduceat(is_inside, np.cumsum([0, *map(len, paths[:-1])])).tolist()


def clip_path(points: Floats, low: Floats, high: Floats, is_filled: bool) -> Floats:
    """Return the part of the path `points` that is inside the box from `low` to `high`.

    If `is_filled`, the path is closed again along the edges of the box.
    """
    x, y = points.T[:2]
    if x.max() < low[0] or y.max() < low[1] or x.min() > high[0] or y.min() > high[1]:
        return EMPTY_PATH
    starts, ends = _split_segments(*_flatten_curves(points.reshape(-1, 4, 3)), low, high)
    is_included = is_filled | _are_points_inside((starts + ends) / 2, low, high)
    starts, ends = starts[is_included].clip(low, high), ends[is_included].clip(low, high)
    has_length = (starts[:, 0] != ends[:, 0]) | (starts[:, 1] != ends[:, 1])
    return build_segments(starts[has_length], ends[has_length])


def _are_points_inside(points: Floats, low: Floats, high: Floats) -> Mask:
    x, y = points.T[:2]
    return (x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1])


def _split_segments(
    starts: Floats, ends: Floats, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """Return the segments' starts and ends, split where they cross the extended edges of a box.

    The box has the corners `low` and `high`. The segments keep their order.
    """
    for corner, axis in product((low, high), (0, 1)):
        start_offsets, end_offsets = starts[:, axis] - corner[axis], ends[:, axis] - corner[axis]
        if len(indices := np.flatnonzero(start_offsets * end_offsets < 0)):
            fractions = start_offsets[indices] / (start_offsets[indices] - end_offsets[indices])
            crossings = starts[indices] + (ends[indices] - starts[indices]) * fractions[:, None]
            crossings[:, axis] = corner[axis]
            starts = np.insert(starts, indices + 1, crossings, axis=0)
            ends = np.insert(ends, indices, crossings, axis=0)
    return starts, ends


def _flatten_curves(curves: Floats) -> tuple[Floats, Floats]:
    """Return the starts and ends of straight segments that approximate `curves`."""
    max_deviation = abs(_HANDLE_DEVIATIONS @ curves).max()
    if max_deviation < 1e-6:
        return curves[:, 0], curves[:, 3]
    samples = _BERNSTEIN_BASIS[:: 1 if max_deviation > 0.1 else 4] @ curves
    return samples[:, :-1].reshape(-1, 3), samples[:, 1:].reshape(-1, 3)
