"""Finds the k nearest neighbours by Euclidean distance, and predicts from them.

All Python code selects neighbours through this module, so ties are broken the same way everywhere:
at equal distance, the example with the lower index is nearer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from knn.model.arrays import Floats, Ints, Mask
from knn.model.dataset import Dots

MAX_BATCH_DISTANCES = 250_000  # bounds memory for any number of queries
# Relative. 39.0 and 39.2 are equally far from 39.1, but not in floating point.
TIE_TOLERANCE = 1e-10


def compute_squared_distances(examples: Floats, queries: Floats) -> Floats:
    """Return the squared distances from `queries` (m, d) to `examples` (n, d), shaped (m, n)."""
    distances = np.zeros((len(queries), len(examples)))
    for feature in range(examples.shape[1]):
        distances += (queries[:, feature, None] - examples[:, feature]) ** 2
    return distances


def find_neighbours(examples: Floats, queries: ArrayLike, k: int) -> Ints:
    """Return the indices of the `k` nearest `examples` to each query, nearest first.

    `examples` is shaped (n, d). `queries` is shaped (m, d), or (d,) for m = 1. The result is shaped
    (m, k). At equal distance, the lower index comes first. Raise `ValueError` unless 1 <= k <= n.
    """
    return np.vstack(list(_find_neighbours_in_batches(examples, queries, k)))


def _find_neighbours_in_batches(examples: Floats, queries: ArrayLike, k: int) -> Iterator[Ints]:
    if not 1 <= k <= len(examples):
        raise ValueError(f"k must be from 1 to the number of examples, {len(examples)}, not {k}")
    points = np.atleast_2d(np.asarray(queries, dtype=float))
    batch_size = max(1, MAX_BATCH_DISTANCES // len(examples))
    for start in range(0, len(points), batch_size):
        batch = points[start : start + batch_size]
        yield _select_smallest(compute_squared_distances(examples, batch), k)


def _select_smallest(distances: Floats, k: int) -> Ints:
    """Return the columns of the `k` smallest `distances` in each row, breaking ties by column."""
    # Tie-breaking is several times slower than sorting, so it runs only on rows with a tie.
    order, column_count = distances.argsort(axis=1), distances.shape[1]
    has_tie = ~_is_farther_than_previous(distances, order[:, : k + 1]).all(axis=1)
    ranks = _is_farther_than_previous(distances[has_tie], order[has_tie]).cumsum(axis=1)
    order[has_tie] = np.sort(ranks * column_count + order[has_tie], axis=1) % column_count
    return order[:, :k].copy()


def _is_farther_than_previous(distances: Floats, order: Ints) -> Mask:
    """Sort each row of `distances` by the indices `order`, and flag those that are not ties.

    A distance ties with the one before it if they agree within the relative `TIE_TOLERANCE`.
    """
    sorted_distances = np.take_along_axis(distances, order, axis=1)
    return np.diff(sorted_distances, axis=1, prepend=-1) > TIE_TOLERANCE * sorted_distances


def find_in_radius(examples: Floats, query: Floats, radius: float, k: int) -> Ints:
    """Return the indices of the `examples` within `radius` of `query`, nearest first.

    Examples at exactly `radius` are included only until the result has `k` indices.
    """
    distances = compute_squared_distances(examples, query[None])[0]
    # As in `_select_smallest`, an example is on the circle if a chain of ties links it to `radius`.
    tolerance = len(examples) * TIE_TOLERANCE * radius**2
    inside_count = int((distances < radius**2 - tolerance).sum())
    reached_count = int((distances <= radius**2 + tolerance).sum())
    count = min(max(k, inside_count), reached_count)
    return find_neighbours(examples, query, count)[0] if count else np.empty(0, np.intp)


def find_other_neighbours(examples: Floats, k: int) -> Ints:
    """Return the indices of each example's `k` nearest, excluding itself, shaped (n, k)."""
    neighbours = find_neighbours(examples, examples, k + 1)
    is_self = neighbours == np.arange(len(examples))[:, None]
    return np.take_along_axis(neighbours, is_self.argsort(axis=1, kind="stable"), axis=1)[:, :k]


def compute_majority(labels: Ints, ks: Sequence[int]) -> Ints:
    """Return the majority label for each of `ks` and each query, shaped (len(ks), m).

    `labels` has a row for each of m queries, with its neighbours' labels, nearest first. Raise
    `ValueError` unless every k is odd and positive.
    """
    for k in ks:
        if k < 1 or k % 2 == 0:
            raise ValueError(f"k must be odd and positive in a vote between two classes, not {k}")
    vote_counts = np.array(ks)
    return (2 * labels.cumsum(axis=1)[:, vote_counts - 1] > vote_counts).T.astype(np.intp)


def predict_classes(dots: Dots, queries: ArrayLike, ks: Sequence[int]) -> dict[int, Ints]:
    """Return, for each of `ks`, the predicted label (0 or 1) of each query, shaped (m,).

    `dots` is the training set, and `queries`, shaped (m, 2), must be in the same coordinates. Raise
    `ValueError` unless every k is odd and from 1 to `len(dots)`.
    """
    batches = _find_neighbours_in_batches(dots.points, queries, max(ks))
    predictions = np.hstack([compute_majority(dots.labels[batch], ks) for batch in batches])
    return dict(zip(ks, predictions, strict=True))


def predict_values(examples: Floats, values: Floats, queries: ArrayLike, k: int) -> Floats:
    """Return the mean of `values` over each query's `k` nearest `examples`: k-NN regression."""
    return values[find_neighbours(examples, queries, k)].mean(axis=1)


@dataclass(frozen=True)
class Ballot:
    """The vote of the k nearest neighbours of one query point."""

    point: Floats
    """The query point, shaped (2,), in the coordinates of the dots that vote."""
    neighbours: Ints
    """The indices of the dots that vote, nearest first, shaped (k,)."""
    labels: Ints
    """Each neighbour's label, 0 or 1."""
    distances: Floats
    """Each neighbour's distance from `point`."""

    @classmethod
    def from_query(cls, dots: Dots, point: ArrayLike, k: int) -> Ballot:
        """Return the vote of the `k` nearest `dots` to `point`."""
        query = np.asarray(point, dtype=float)
        return cls.from_neighbours(dots, query, find_neighbours(dots.points, query, k)[0])

    @classmethod
    def from_neighbours(cls, dots: Dots, point: Floats, neighbours: Ints) -> Ballot:
        """Return the vote at `point` of the `dots` at the indices `neighbours`, in that order."""
        distances = np.linalg.norm(dots.points[neighbours] - point, axis=1)
        return cls(point, neighbours, dots.labels[neighbours], distances)

    @property
    def k(self) -> int:
        """The number of neighbours."""
        return len(self.neighbours)

    @property
    def is_tied(self) -> bool:
        """Whether both classes have the same number of votes, which needs an even k."""
        return 2 * int(self.labels.sum()) == self.k

    @property
    def winner(self) -> int:
        """The majority label, 0 or 1. It raises `ValueError` if k is even."""
        return int(compute_majority(self.labels[None], [self.k]).item())

    @property
    def votes_for(self) -> int:
        """The number of votes for the majority label."""
        return int((self.labels == self.winner).sum())

    @property
    def votes_against(self) -> int:
        """The number of votes for the minority label."""
        return self.k - self.votes_for

    @property
    def radius(self) -> float:
        """The distance from `point` to the k-th neighbour."""
        return float(self.distances[-1])

    @property
    def corners(self) -> Floats:
        """The low and high corners of the square around the neighbours' circle, shaped (2, 2)."""
        return self.point + self.radius * np.array([[-1, -1], [1, 1]])

    def find_most_diagonal_neighbour(self, dots: Dots) -> int:
        """Return the index in `dots` of the neighbour with the largest min(|dx|, |dy|).

        Its offsets from `point` make the clearest right triangle for explaining distance.
        """
        offsets = abs(dots.points[self.neighbours] - self.point)
        return int(self.neighbours[offsets.min(axis=1).argmax()])


def compute_rescaled_ballot(dots: Dots, point: Floats, k: int, y_scale: float) -> Ballot:
    """Return the vote of the `k` nearest `dots` to `point`, after multiplying y by `y_scale`."""
    scale = np.array([1, y_scale])
    return Ballot.from_query(Dots(dots.points * scale, dots.labels), point * scale, k)
