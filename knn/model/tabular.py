"""Builds a dataset from a teacher's table: subsamples, splits and standardises it."""

from dataclasses import dataclass

import numpy as np

from knn.config.schema import Table
from knn.model.arrays import Floats, Ints
from knn.model.bounds import COLUMNS, ROWS, Bounds
from knn.model.dataset import Dataset, Dots, Scaling

SAMPLE_SEED = 0  # fixed, so that every split is of the same rows
MARGIN = 1.1  # the window's size, relative to the extent of the training dots


@dataclass(frozen=True)
class TableRows:
    """A table's complete rows of the two selected classes, with no data from other columns."""

    dots: Dots
    """The rows, in the table's order and original units."""
    class_names: tuple[str, str]
    """The names of labels 0 and 1."""
    feature_names: tuple[str, str]
    """The names of the x and y columns, without their units."""
    units: tuple[str, str] = ("", "")
    """Each feature's unit, such as "mg", or "" if it has none."""
    incomplete_count: int = 0
    """The number of rows that were excluded for a missing value."""
    notes: tuple[str, ...] = ()
    """Messages for the teacher about other excluded rows, and about how names were parsed."""


def sample_stratified_indices(labels: Ints, count: int, seed: int) -> Ints:
    """Return `count` random indices into `labels`, ascending, in the classes' proportions."""
    rng = np.random.RandomState(seed)
    indices_a, indices_b = (np.flatnonzero(labels == label) for label in (0, 1))
    count_a = int(np.clip(round(count * len(indices_a) / len(labels)), 1, count - 1))
    samples = rng.permutation(indices_a)[:count_a], rng.permutation(indices_b)[: count - count_a]
    return np.sort(np.concatenate(samples))


def limit_rows(dots: Dots, max_count: int) -> Dots:
    """Return `dots`, or a fixed stratified sample of `max_count` of them if there are more."""
    if len(dots) <= max_count:
        return dots
    return dots.select(sample_stratified_indices(dots.labels, max_count, SAMPLE_SEED))


def split_dots(dots: Dots, seed: int) -> tuple[Dots, Dots]:
    """Return stratified training and test halves of `dots`. The training half gets any odd dot."""
    training_indices = sample_stratified_indices(dots.labels, (len(dots) + 1) // 2, seed)
    test_indices = np.setdiff1d(np.arange(len(dots)), training_indices)
    return dots.select(training_indices), dots.select(test_indices)


def compute_window(points: Floats) -> Bounds:
    """Return 4:3 plot bounds around `points`, with a margin, so that both axes have one scale."""
    low, high, grid_shape = points.min(axis=0), points.max(axis=0), np.array([COLUMNS, ROWS])
    half_size = grid_shape / 2 * MARGIN * (float(((high - low) / grid_shape).max()) or 1)
    return Bounds((low + high) / 2 - half_size, (low + high) / 2 + half_size)


@dataclass(frozen=True)
class TabularDataset(Dataset):
    """A teacher's table, split at random into a training half and a test half."""

    used: Dots
    """The rows of both halves, in original units."""
    is_standardised: bool
    """Whether `scaling` standardises the training half. If not, it is the identity."""

    @classmethod
    def from_rows(cls, rows: TableRows, table: Table, seed: int) -> TabularDataset:
        """Split `rows` into training and test halves by `seed`, with the settings in `table`."""
        used = limit_rows(rows.dots, table.most_rows)
        training, new, scaling = _split_and_scale(used, seed, table.standardise)
        return cls(
            training,
            new,
            rows.class_names,
            rows.feature_names,
            rows.units,
            scaling,
            compute_window(training.points),
            seeds=(seed,),
            used=used,
            is_standardised=table.standardise,
        )

    def create_other_trials(self, count: int) -> list[tuple[Dots, Dots]]:
        """Return `count` other training and test splits, each scaled by its own training half."""
        seeds = self.list_unused_seeds(count)
        return [_split_and_scale(self.used, seed, self.is_standardised)[:2] for seed in seeds]

    def create_other_training_sets(self, count: int) -> list[Dots]:
        """Return the training halves of `count` other splits, all transformed by `scaling`."""
        halves = (split_dots(self.used, seed)[0] for seed in self.list_unused_seeds(count))
        return [half.apply_scaling(self.scaling) for half in halves]

    def rows(self, dots: Dots) -> list[tuple[float, float, str]]:
        """Return (x, y, class name) for each of the scaled `dots`, exactly as in the table."""
        # Values are looked up, because inverting the scaling can turn 0 into 4e-16.
        scaled_points = self.scaling.transform(self.used.points).tolist()
        originals = dict(zip(map(tuple, scaled_points), self.used.points.tolist(), strict=True))
        points = (originals[tuple(point)] for point in dots.points.tolist())
        return [
            (x, y, self.class_names[label])
            for (x, y), label in zip(points, dots.labels, strict=True)
        ]


def _split_and_scale(dots: Dots, seed: int, standardise: bool) -> tuple[Dots, Dots, Scaling]:
    training, new = split_dots(dots, seed)
    scaling = Scaling.fit_standard(training.points) if standardise else Scaling.create_identity()
    return training.apply_scaling(scaling), new.apply_scaling(scaling), scaling
