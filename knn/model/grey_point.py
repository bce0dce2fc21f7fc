"""Chooses the position of the grey point, the lesson's example query, for a teacher's table."""

import numpy as np

from knn.model.arrays import Floats
from knn.model.bounds import Bounds
from knn.model.dataset import Dataset
from knn.model.neighbours import compute_majority, find_neighbours, find_other_neighbours


def choose_grey_point(dataset: Dataset, k: int) -> Floats:
    """Return a query point, in scaled coordinates, whose vote at `k` is narrow and easy to see."""
    dots, window = dataset.training, dataset.window
    candidates = Bounds(dots.points.min(axis=0), dots.points.max(axis=0)).list_cell_centres()
    neighbours = find_neighbours(dots.points, candidates, min(k + 1, len(dots)))
    distances = np.linalg.norm(dots.points[neighbours] - candidates[:, None], axis=2)
    labels, radius = dots.labels[neighbours], distances[:, k - 1] + 1e-12 * window.size[1]
    winner = compute_majority(labels, [k])[0]
    votes_against = (labels[:, :k] != winner[:, None]).sum(axis=1)

    voters = dots.points[neighbours[:, :k]]
    nearest_others = dots.points[find_other_neighbours(dots.points, 1)[:, 0]]
    separations = np.linalg.norm(nearest_others - dots.points, axis=1)
    min_separation = separations[neighbours[:, :k]].min(axis=1)
    dx, dy = np.moveaxis(voters - candidates[:, None], 2, 0)
    angles = np.sort(np.arctan2(dy, dx))
    min_spoke_angle = np.diff(angles, append=angles[:, :1] + 2 * np.pi).min(axis=1)
    centroid_offset = np.linalg.norm(voters.mean(axis=1) - candidates, axis=1) / radius
    low_corners, high_corners = candidates - radius[:, None], candidates + radius[:, None]
    outer_margin = distances[:, -1] / radius - 1  # shows which dots are inside the circle
    inner_margin = 1 - distances[:, k - 2] / radius  # shows which dot is dropped to make a tie

    # In descending order of priority: each criterion only breaks ties in those above it.
    criteria = [
        votes_against > 0,
        outer_margin > 0.01,
        centroid_offset < 0.6,  # the point is among its neighbours, not to one side of them
        min_separation > 0.12 * radius,  # no neighbour is hidden by another dot
        distances[:, 0] > 0.25 * radius,
        votes_against == k // 2,
        window.contains(low_corners) & window.contains(high_corners),
        min_spoke_angle > np.radians(6),
        np.digitize(np.minimum(outer_margin, inner_margin), [0.03, 0.06]),
        labels[:, 0] != winner,  # so the prediction differs from that at k = 1
        -centroid_offset - radius / window.size[1],
    ]
    return candidates[np.lexsort(criteria[::-1])[-1]]
