"""Computes Voronoi cells: for each dot, the region that is nearer to it than to any other dot."""

from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Floats, Mask
from knn.model.bounds import Bounds
from knn.model.dataset import Dots

# In window sizes. Four sentinel points this far out make every real cell finite, and change no
# cell inside the window.
SENTINEL_DISTANCE = 10


@dataclass(frozen=True)
class VoronoiDiagram:
    """The exact decision regions at k = 1, in the coordinates of the dots."""

    corners: list[Floats]
    """Each dot's cell, as anticlockwise vertices shaped (n, 2). Empty for a duplicate dot."""
    boundary: Floats
    """The end points of each edge between cells of different classes, shaped (n, 2, 2)."""
    is_surrounded: Mask
    """For each dot, whether its cell touches only cells of the other class."""

    @classmethod
    def from_dots(cls, dots: Dots, window: Bounds) -> VoronoiDiagram:
        """Return the Voronoi diagram of `dots`. Its cells are exact inside `window`."""
        from scipy.spatial import Voronoi  # slow to import

        # Among duplicate points, the lowest index wins every tie, so it gets the cell.
        points, indices = np.unique(dots.points, axis=0, return_index=True)
        diagonals = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
        sentinels = window.centre + SENTINEL_DISTANCE * window.size * diagonals
        diagram = Voronoi(np.vstack([points, sentinels]))
        corners: list[Floats] = [np.empty((0, 2))] * len(dots)
        for index, point, region in zip(indices, points, diagram.point_region, strict=False):
            vertices = diagram.vertices[diagram.regions[region]]
            dx, dy = (vertices - point).T
            corners[index] = vertices[np.arctan2(dy, dx).argsort()]

        is_between_dots = (diagram.ridge_points < len(points)).all(axis=1)
        pairs = indices[diagram.ridge_points[is_between_dots]]
        edges = diagram.vertices[np.array(diagram.ridge_vertices)[is_between_dots]]
        is_boundary = np.ptp(dots.labels[pairs], axis=1) > 0
        is_surrounded = np.isin(np.arange(len(dots)), np.setdiff1d(indices, pairs[~is_boundary]))
        return cls(corners, edges[is_boundary], is_surrounded)
