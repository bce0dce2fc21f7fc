"""Builds the pieces of a plot's axes: their lines, feature names and ticks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knn.model.axes import compute_ticks
from knn.model.bounds import Bounds
from knn.model.dataset import Scaling
from knn.visual.drawing import Piece
from knn.visual.paths import build_polylines, build_segments
from knn.visual.stage import Shot
from knn.visual.style import Area, Size, style, xy
from knn.visual.text import compute_bounding_box, name_in, rotate_text, translate_text, words

TICK_LABEL_MARGIN = 0.42
"""The space, in frame units, that `build_axis_ticks` needs below an area and to its left."""

# In frame units.
_NAME_GAP = 0.35
_TICK_LENGTH = 0.09
_TICK_LABEL_OFFSET = 0.3
_MIN_LABEL_GAP = 0.25
_MAX_OVERHANG = 0.1  # of a tick label, beyond the end of its axis

_MAX_TICK_INTERVALS = 8


class _Tick(NamedTuple):
    offset: float  # from the start of the axis, in frame units
    half_width: float  # of the label
    label: list[Piece]  # typeset at the origin


def build_axis_lines(area: Area) -> Piece:
    """Return the axis lines along the left and bottom edges of `area`."""
    vertices = np.array([xy(area.left, area.top), area.low, xy(area.right, area.bottom)])
    return Piece(build_polylines([vertices]), line=style.colours.muted, width=2.5)


def build_axis_names(area: Area, names: Sequence[str], extra_gap: float = 0) -> Iterator[Piece]:
    """Yield the text paths of the axis titles: `names[0]` below `area`, `names[1]` to its left.

    `extra_gap` moves both outwards, in frame units. Pass `TICK_LABEL_MARGIN` if there are ticks.
    """
    gap, colour = _NAME_GAP + extra_gap, style.colours.muted
    x_name, y_name = (
        name_in(max_width, name, xy(0, 0), size=Size.LABEL, colour=colour, bold=False)
        for name, max_width in ((names[0], area.width), (names[1], area.height))
    )
    yield from translate_text(x_name, xy(area.centre_x, area.bottom - gap))
    yield from rotate_text(y_name, xy(area.left - gap, area.centre[1]))


def build_axis_ticks(area: Area, shot: Shot, scaling: Scaling) -> Iterator[Piece]:
    """Yield the paths of as many labelled ticks as fit along the bottom and left edges of `area`.

    `shot` maps data coordinates to the frame. `scaling` (`facts.dataset.scaling`) converts the
    labels from data coordinates to the features' original units.
    """
    for axis in (0, 1):
        direction, normal = np.eye(3)[axis], -np.eye(3)[1 - axis]
        position_label = rotate_text if axis else translate_text
        for tick in _select_ticks(area, shot, scaling, axis):
            position = area.low + tick.offset * direction
            segment = build_segments(position, position + _TICK_LENGTH * normal)
            yield Piece(segment, line=style.colours.muted, width=2)
            yield from position_label(tick.label, position + _TICK_LABEL_OFFSET * normal)


def _select_ticks(area: Area, shot: Shot, scaling: Scaling, axis: int) -> list[_Tick]:
    """Return the densest ticks along `axis` (0 for x, 1 for y) whose labels do not collide."""
    bounds = Bounds(*shot.to_data(np.array([area.low, area.high])))
    axis_length = (area.width, area.height)[axis]
    for max_intervals in range(_MAX_TICK_INTERVALS, 1, -1):
        ticks = []
        for coordinate, text in compute_ticks(scaling, bounds, axis, max_intervals):
            label = words(text, xy(0, 0), size=Size.SMALLEST, colour=style.colours.muted)
            offset = (shot.at(np.full(2, coordinate)) - area.low)[axis]
            half_width = compute_bounding_box(label).width / 2
            if half_width - _MAX_OVERHANG < offset < axis_length - half_width + _MAX_OVERHANG:
                ticks.append(_Tick(offset, half_width, label))
        if all(
            first.offset + first.half_width + _MIN_LABEL_GAP < second.offset - second.half_width
            for first, second in pairwise(ticks)
        ):
            break
    return ticks
