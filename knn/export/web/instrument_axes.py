"""Computes the instrument's axes and initial query point, in the features' unscaled units."""

import math

import numpy as np

from knn.model.axes import compute_ticks
from knn.model.dataset import Dataset
from knn.model.facts import Facts
from knn.model.neighbours import find_neighbours

MIN_POSITIONS_PER_AXIS = 250  # to which a dragged point snaps: about one per pixel on a phone
MAX_KEY_STEPS_PER_AXIS = 100  # arrow key presses to cross the plot
MAX_EXTRA_DECIMALS = 3
ZOOM_LEVELS, VISIBLE_TICK_COUNT = (1, 2, 4), 7


def serialize_axis(dataset: Dataset, axis: int) -> dict[str, object]:
    """Return JSON data for an axis of the interactive plot: scale, range, arrow key step, ticks.

    `axis` is 0 for x, or 1 for y.
    """
    bounds, scaling = dataset.window, dataset.scaling
    low, high = scaling.undo(bounds.corners)[:, axis]
    decimals = _compute_decimal_counts(dataset)[axis]
    key_steps = (round(multiple * 10.0**-decimals, decimals) for multiple in (5, 10, 20, 50))
    return {
        "offset": float(scaling.mean[axis]),
        "scale": float(scaling.scale[axis]),
        "decimals": decimals,
        "least": round(math.ceil(low * 10.0**decimals) * 10.0**-decimals, decimals),
        "most": round(math.floor(high * 10.0**decimals) * 10.0**-decimals, decimals),
        "stride": next(step for step in key_steps if step * MAX_KEY_STEPS_PER_AXIS >= high - low),
        "ticks": {
            zoom: [
                (round(float((value - bounds.low[axis]) / bounds.size[axis]), 4), text)
                for value, text in compute_ticks(scaling, bounds, axis, VISIBLE_TICK_COUNT * zoom)
            ]
            for zoom in ZOOM_LEVELS
        },
    }


def compute_initial_point(facts: Facts) -> list[float]:
    """Return the interactive plot's initial query point: the video's, as unscaled [x, y].

    A point that was chosen automatically for a table is rounded as far as preserves its neighbours.
    """
    if not facts.table:
        return [float(value) for value in facts.ballot.point]
    if facts.table.grey_point:
        return list(facts.table.grey_point)
    scaling, ballot = facts.dataset.scaling, facts.ballot

    def has_same_neighbours(point: list[float]) -> bool:
        scaled_point = scaling.transform(np.array(point))
        neighbours = find_neighbours(facts.dots.points, scaled_point, ballot.k)[0]
        return set(neighbours) == set(ballot.neighbours)

    exact_point: list[float] = scaling.undo(ballot.point).tolist()
    coordinates = list(zip(exact_point, _compute_decimal_counts(facts.dataset), strict=True))
    rounded_points = (
        [round(value, decimals + extra_decimals) for value, decimals in coordinates]
        for extra_decimals in range(MAX_EXTRA_DECIMALS + 1)
    )
    return next(filter(has_same_neighbours, rounded_points), exact_point)


def _compute_decimal_counts(dataset: Dataset) -> list[int]:
    """Return the decimal places to which the query point's x and y snap. -1 rounds to tens."""
    lengths = dataset.window.size * dataset.scaling.scale
    return [-math.floor(math.log10(length / MIN_POSITIONS_PER_AXIS)) for length in lengths]
