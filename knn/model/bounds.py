"""Defines a rectangle of feature space, and the grid on which decision regions are sampled."""

from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Floats, Ints, Mask

COLUMNS = 120
"""The number of grid cells along x."""
ROWS = 90
"""The number of grid cells along y."""


@dataclass(frozen=True)
class Bounds:
    """An axis-aligned rectangle, divided into a grid of `COLUMNS` × `ROWS` (120 × 90) cells."""

    low: Floats
    """The bottom-left corner, (x, y)."""
    high: Floats
    """The top-right corner, (x, y)."""

    @property
    def size(self) -> Floats:
        """The rectangle's (width, height)."""
        return self.high - self.low

    @property
    def centre(self) -> Floats:
        """The rectangle's centre, (x, y)."""
        return (self.low + self.high) / 2

    @property
    def corners(self) -> Floats:
        """`low` and `high` as one array, shaped (2, 2)."""
        return np.array([self.low, self.high])

    @property
    def cell_size(self) -> Floats:
        """The (width, height) of one grid cell."""
        return self.size / [COLUMNS, ROWS]

    def compute_cell_centres(self) -> Floats:
        """Return the grid cells' centres, shaped (ROWS, COLUMNS, 2), with row 0 at the bottom."""
        columns, rows = np.meshgrid(np.arange(COLUMNS), np.arange(ROWS))
        return self.low + (np.dstack([columns, rows]) + 0.5) * self.cell_size

    def list_cell_centres(self) -> Floats:
        """Return the grid cells' centres in row-major order, shaped (ROWS * COLUMNS, 2)."""
        return self.compute_cell_centres().reshape(-1, 2)

    def contains(self, points: Floats) -> Mask:
        """Return whether each of `points`, shaped (..., 2), is in the rectangle or on its edge."""
        return np.asarray(((points >= self.low) & (points <= self.high)).all(axis=-1))

    def find_cells(self, points: Floats) -> tuple[Ints, Ints]:
        """Return the grid rows and columns of `points`. A point outside gets the nearest cell."""
        cells = np.floor((points - self.low) / self.cell_size).astype(np.intp)
        columns, rows = cells.clip(0, [COLUMNS - 1, ROWS - 1]).T
        return rows, columns
