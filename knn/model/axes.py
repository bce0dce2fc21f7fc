"""Chooses round tick values for a feature's axis."""

import math

import numpy as np

from knn.model.bounds import Bounds
from knn.model.dataset import Scaling


def compute_ticks(
    scaling: Scaling, window: Bounds, axis: int, max_intervals: int = 6
) -> list[tuple[float, str]]:
    """Return the position and the text of each tick along `axis` (0 for x, 1 for y) of `window`.

    `window` and the positions are in scaled coordinates, and the text is in the feature's original
    units. The step is 1, 2 or 5 times a power of ten, and fits at most `max_intervals` times.
    """
    low, high = scaling.undo(window.corners)[:, axis]
    exponent = math.floor(math.log10((high - low) / max_intervals))
    steps = (mantissa * 10**exponent for mantissa in (1, 2, 5, 10))
    step = next(step for step in steps if (high - low) / step <= max_intervals)
    values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    positions = (values - scaling.mean[axis]) / scaling.scale[axis]
    return [
        (float(position), _format_tick(value, step))
        for position, value in zip(positions, values, strict=True)
    ]


def _format_tick(value: float, step: float) -> str:
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    text = f"{value:.12g}" if decimals > 6 or abs(value) >= 1e9 else f"{value:,.{decimals}f}"
    return text.replace("-", "−")
