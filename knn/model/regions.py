"""Computes decision regions on a grid, and finds their islands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn.core.cache.memoization import fact
from knn.model.arrays import Floats, Ints, Mask
from knn.model.bounds import COLUMNS, ROWS, Bounds
from knn.model.dataset import Dots
from knn.model.neighbours import predict_classes


@dataclass(frozen=True)
class Island:
    """A connected component of one class's decision region, other than its largest."""

    label: int
    """The class that is predicted on the island, 0 or 1."""
    cells: Mask
    """Whether each grid cell is on the island, shaped (ROWS, COLUMNS)."""
    window: Bounds
    """The rectangle that the whole grid covers."""

    def contains(self, points: Floats) -> Mask:
        """Return whether each of `points`, shaped (n, 2), is on the island."""
        return self.cells[self.window.find_cells(points)] & self.window.contains(points)

    def find_strays(self, dots: Dots) -> Ints:
        """Return the indices of the `dots` that are on the island and have its label."""
        return np.flatnonzero(self.contains(dots.points) & (dots.labels == self.label))

    def compute_cell_centres(self) -> Floats:
        """Return the centres of the island's grid cells, shaped (n, 2)."""
        return self.window.compute_cell_centres()[self.cells]

    @property
    def corners(self) -> Floats:
        """The low and high corners of the island's bounding box, shaped (2, 2)."""
        centres, half_cell = self.compute_cell_centres(), self.window.cell_size / 2
        return np.array([centres.min(axis=0) - half_cell, centres.max(axis=0) + half_cell])


@dataclass(frozen=True)
class Regions:
    """A classifier's decision regions, sampled at the centres of a grid of cells."""

    window: Bounds
    """The rectangle that the grid covers."""
    classes: Ints
    """The predicted label of each cell, shaped (ROWS, COLUMNS), with row 0 at the bottom."""

    @classmethod
    def from_classifier(cls, window: Bounds, classify: Callable[[Floats], Ints]) -> Regions:
        """Return the decision regions in `window` of `classify`, a map from points to labels."""
        return cls(window, classify(window.list_cell_centres()).reshape(ROWS, COLUMNS))

    @cached_property
    def components(self) -> Ints:
        """The number of each cell's connected component, from 1, shaped (ROWS, COLUMNS).

        Cells of one class are connected if they share a side, and not if they share only a corner.
        """
        from scipy import ndimage  # slow to import, and not needed when the facts are cached

        components_a, count_a = ndimage.label(self.classes == 0)
        components_b, _ = ndimage.label(self.classes == 1)
        return np.where(self.classes == 0, components_a, components_b + count_a).astype(np.int16)

    @fact
    def islands(self) -> tuple[Island, ...]:
        """Each connected part of a class's decision region except its largest, left to right."""
        islands = []
        for label in (0, 1):
            numbers, sizes = np.unique(self.components[self.classes == label], return_counts=True)
            for number in numbers[np.argsort(-sizes, kind="stable")][1:]:
                islands.append(Island(label, self.components == number, self.window))
        return tuple(sorted(islands, key=lambda island: np.nonzero(island.cells)[1].mean()))

    @property
    def boundary_length(self) -> int:
        """The length of the decision boundary, as the number of cell sides between classes."""
        return sum(int(np.count_nonzero(np.diff(self.classes, axis=axis))) for axis in (0, 1))

    def is_on_island(self, points: Floats) -> Mask:
        """Return whether each of `points`, shaped (n, 2), is on any island."""
        is_inside = np.zeros(len(points), dtype=bool)
        for island in self.islands:
            is_inside |= island.contains(points)
        return is_inside


def compute_regions(dots: Dots, window: Bounds, ks: Sequence[int]) -> dict[int, Regions]:
    """Return the decision regions in `window` of the training `dots`, for each of the odd `ks`."""
    labels = predict_classes(dots, window.list_cell_centres(), ks)
    return {k: Regions(window, labels[k].reshape(ROWS, COLUMNS).astype(np.int8)) for k in ks}
