"""Traces smooth contours of decision regions, keeping every grid cell's centre in its own class."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from contourpy import FillType, LineType, contour_generator

from knn.model.arrays import Floats, Ints
from knn.model.bounds import Bounds
from knn.model.dataset import Dots
from knn.model.regions import Island, Regions, compute_regions

BLUR_KERNEL = np.array([1, 4, 6, 4, 1]) / 16
# Lower limits on the blurred field's magnitude. An island's is higher, so that it stays visible.
MIN_MAGNITUDE, MIN_ISLAND_MAGNITUDE = 0.06, 0.45
SADDLE_MARGIN = 0.05  # by which the connected diagonal of a saddle exceeds the other


@dataclass(frozen=True)
class RegionContours:
    """Smoothed decision regions, as polylines shaped (n, 2) in the coordinates of their window."""

    class_contours: tuple[list[Floats], list[Floats]]
    """The closed contours of labels 0 and 1. A hole winds opposite to the contour around it."""
    boundary: list[Floats]
    """The decision boundary. A line is open where it meets the window's edge."""
    island_contours: list[Floats]
    """The closed contour of each island, in the order of `Regions.islands`."""


def trace_contours(regions: Regions) -> RegionContours:
    """Return smooth outlines of the decision `regions`, without merging or splitting any."""
    window, centres = regions.window, regions.window.compute_cell_centres()
    xs = np.r_[window.low[0], centres[0, :, 0], window.high[0]]
    ys = np.r_[window.low[1], centres[:, 0, 1], window.high[1]]
    generator = contour_generator(
        xs,
        ys,
        np.pad(_compute_signed_field(regions), 1, mode="edge"),
        line_type=LineType.Separate,
        fill_type=FillType.OuterOffset,
    )

    def trace_filled(min_level: float, max_level: float) -> list[Floats]:
        filled = cast(tuple[list[Floats], list[Ints]], generator.filled(min_level, max_level))
        polygons = zip(*filled, strict=True)
        return [loop for points, offsets in polygons for loop in np.split(points, offsets[1:-1])]

    class_contours = trace_filled(-2, 0), trace_filled(0, 2)
    island_contours = [
        _find_island_contour(island, class_contours[island.label]) for island in regions.islands
    ]
    return RegionContours(class_contours, cast(list[Floats], generator.lines(0)), island_contours)


def trace_contours_without(dots: Dots, excluded_index: int, window: Bounds) -> RegionContours:
    """Return the decision regions' outlines at k = 1 in `window`, omitting dot `excluded_index`."""
    remaining = dots.select(np.delete(np.arange(len(dots)), excluded_index))
    return trace_contours(compute_regions(remaining, window, [1])[1])


def _find_island_contour(island: Island, contours: list[Floats]) -> Floats:
    """Return the one of `contours` whose bounding box best matches that of the island's cells."""

    def compute_extent(points: Floats) -> Floats:
        return np.array([points.min(axis=0), points.max(axis=0)])

    island_extent = compute_extent(island.compute_cell_centres())
    best = min(contours, key=lambda contour: abs(compute_extent(contour) - island_extent).sum())
    if (abs(compute_extent(best) - island_extent) < island.window.cell_size).all():
        return best
    # A contour can continue through a point where four components meet. Trace the island alone.
    (left, bottom), (width, height) = island.window.low, island.window.cell_size
    mask = np.pad(island.cells, 1).astype(float)
    xs = left + width * (np.arange(mask.shape[1]) - 0.5)
    ys = bottom + height * (np.arange(mask.shape[0]) - 0.5)
    lines = contour_generator(xs, ys, mask, line_type=LineType.Separate).lines(0.5)
    return max(cast(list[Floats], lines), key=lambda line: np.ptp(line, axis=0).sum())


def _compute_signed_field(regions: Regions) -> Floats:
    """Return the label grid as a blurred field whose zero contour is a smooth decision boundary.

    Each cell is negative for label 0, and positive for label 1.
    """
    signs = 2.0 * regions.classes - 1
    blurred, kernel_size = np.pad(signs, 2, mode="edge"), len(BLUR_KERNEL)
    for axis in (0, 1):
        blurred = np.lib.stride_tricks.sliding_window_view(blurred, kernel_size, axis) @ BLUR_KERNEL
    min_magnitudes = np.full(signs.shape, MIN_MAGNITUDE)
    for island in regions.islands:
        min_magnitudes[island.cells] = MIN_ISLAND_MAGNITUDE
    magnitudes = np.maximum(blurred * signs, min_magnitudes)
    _resolve_saddles(regions, magnitudes)
    return signs * magnitudes


def _resolve_saddles(regions: Regions, magnitudes: Floats) -> None:
    """Adjust `magnitudes` in place, so that regions that touch only at a corner stay separate.

    `magnitudes` are the absolute values of the grid to be contoured. In a 2 × 2 chequered square,
    contouring connects the diagonal with the greater magnitude.
    """
    classes, components = regions.classes, regions.components
    is_saddle = (
        (classes[:-1, :-1] == classes[1:, 1:])
        & (classes[:-1, 1:] == classes[1:, :-1])
        & (classes[:-1, :-1] != classes[:-1, 1:])
    )
    threshold = MIN_ISLAND_MAGNITUDE / 2
    for row, column in np.argwhere(is_saddle):
        rising = ([row, row + 1], [column, column + 1])
        falling = ([row, row + 1], [column + 1, column])
        separate, connected = (rising, falling) if np.ptp(components[rising]) else (falling, rising)
        if np.ptp(components[connected]):
            # Four different components meet at a point, where the boundary lines cross.
            magnitudes[separate] = magnitudes[connected] = MIN_ISLAND_MAGNITUDE
        else:
            magnitudes[separate] = np.minimum(magnitudes[separate], threshold)
            magnitudes[connected] = np.maximum(magnitudes[connected], threshold + SADDLE_MARGIN)
