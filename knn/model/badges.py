"""Lays out the numbered badges that count islands or errors, for both the video and the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Floats
from knn.model.bounds import Bounds
from knn.model.contours import RegionContours

MAX_BADGES = 20  # more would hide what they count
BADGE_RADIUS_FRACTION = 0.02  # of the window's width
CAPTION_HEIGHT_FRACTION = 0.17  # of the window's height, which captions may cover at the bottom
BADGE_OFFSETS = 1.5, 2.3, 3.2  # candidate distances from a ring to its badge, in badge radii
MIN_RING_SIZE = 1.25  # in badge radii
_ANGLES = np.linspace(0, 2 * np.pi, 25)
UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class BadgeLayout:
    """A ring around each counted item, and a numbered badge joined to it by a leader line."""

    rings: list[Floats]
    """A closed polyline around each item, shaped (n, 2)."""
    badge_positions: Floats
    """The centre of each ring's badge, shaped (rings, 2). Empty for over `MAX_BADGES` rings."""
    leader_anchors: Floats
    """The point at which each badge's leader line meets its ring, shaped as `badge_positions`."""

    @classmethod
    def from_rings(
        cls, rings: Sequence[Floats], obstacles: Floats, bounds: Bounds, radius: float
    ) -> BadgeLayout:
        """Position a circular number badge of `radius` beside each outline in `rings`, in `bounds`.

        Each avoids the rings, the earlier badges and the points in `obstacles`, shaped (n, 2).
        """
        obstacles, no_points = np.vstack([obstacles, *rings]), np.empty((0, 2))
        positions, anchors = no_points, no_points
        offsets = radius * np.vstack([offset * UNIT_CIRCLE for offset in BADGE_OFFSETS])
        for ring in rings if len(rings) <= MAX_BADGES else ():
            extreme_points = ring[(ring @ UNIT_CIRCLE.T).argmax(axis=0)]
            starts = np.tile(extreme_points, (len(BADGE_OFFSETS), 1))
            candidates = (starts + offsets).clip(bounds.low + radius, bounds.high - radius)
            other_rings = np.vstack([no_points, *(loop for loop in rings if loop is not ring)])
            scores = (
                _compute_clearances(candidates, obstacles).clip(0, 1.5 * radius)
                + 3 * _compute_clearances(candidates, positions).clip(0, 2.4 * radius)
                + _compute_clearances((candidates + starts) / 2, other_rings).clip(0, 0.7 * radius)
                - 0.15 * np.linalg.norm(candidates - starts, axis=1)
            )
            positions = np.vstack([positions, candidates[scores.argmax()]])
            anchors = np.vstack([anchors, starts[scores.argmax()]])
        return cls(list(rings), positions, anchors)


def lay_out_island_badges(contours: RegionContours, points: Floats, window: Bounds) -> BadgeLayout:
    """Return an outline and a number badge for each island, clear of `points` and the captions.

    The outline is the island's entry in `contours`, or a circle if that is too small to see.
    """
    radius = BADGE_RADIUS_FRACTION * window.size[0]
    rings = [
        contour
        if np.ptp(contour, axis=0).max() > MIN_RING_SIZE * radius
        else contour.mean(axis=0) + radius * UNIT_CIRCLE
        for contour in contours.island_contours
    ]
    bounds = Bounds(window.low + window.size * [0, CAPTION_HEIGHT_FRACTION], window.high)
    return BadgeLayout.from_rings(rings, np.vstack([points, *contours.boundary]), bounds, radius)


def _compute_clearances(candidates: Floats, points: Floats) -> Floats:
    """Return the distance from each candidate to the nearest of `points`, or infinity if none."""
    return np.linalg.norm(candidates[:, None] - points, axis=2).min(axis=1, initial=np.inf)
