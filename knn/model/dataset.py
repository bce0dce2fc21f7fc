"""Defines labelled dots, feature scaling, and the interface of a lesson's dataset."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from knn.config.schema import Course
from knn.model.arrays import Floats, Ints
from knn.model.bounds import Bounds


@dataclass(frozen=True)
class Dots:
    """Labelled data points. `len(dots)` is their number, and a dot is identified by its index."""

    points: Floats
    """The coordinates, shaped (n, 2)."""
    labels: Ints
    """Each dot's true class, shaped (n,): 0 or 1, as an index into `Dataset.class_names`."""

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, indices: Ints) -> Dots:
        """Return the dots at `indices`, in that order."""
        return Dots(self.points[indices], self.labels[indices])

    def apply_scaling(self, scaling: Scaling) -> Dots:
        """Return these dots converted from original units to scaled coordinates."""
        return Dots(scaling.transform(self.points), self.labels)

    def undo_scaling(self, scaling: Scaling) -> Dots:
        """Return these dots converted from scaled coordinates to original units."""
        return Dots(scaling.undo(self.points), self.labels)


@dataclass(frozen=True)
class Scaling:
    """Converts features from original units to the scaled coordinates used for distances."""

    mean: Floats
    """The value that is subtracted from each feature, shaped (2,)."""
    scale: Floats
    """The value by which each feature is then divided, shaped (2,)."""

    @classmethod
    def create_identity(cls) -> Scaling:
        """Return the scaling that leaves both features unchanged."""
        return cls(np.zeros(2), np.ones(2))

    @classmethod
    def fit_standard(cls, points: Floats) -> Scaling:
        """Return the scaling that gives `points` a mean of 0 and a standard deviation of 1.

        A constant feature is only centred.
        """
        is_varying = np.ptp(points, axis=0) > 0  # a constant's deviation can round to just above 0
        return cls(points.mean(axis=0), np.where(is_varying, points.std(axis=0), 1))

    def transform(self, points: Floats) -> Floats:
        """Convert `points`, shaped (..., 2), from original units to scaled coordinates."""
        return (points - self.mean) / self.scale

    def undo(self, points: Floats) -> Floats:
        """Invert `transform`: convert `points` from scaled coordinates to original units."""
        return points * self.scale + self.mean


@dataclass(frozen=True)
class Dataset(ABC):
    """A training set, a test set and their names. Each source of data is a subclass.

    All points are in scaled coordinates. Those are standardised for a table, unless
    `table.standardise` is false, and otherwise equal the original units.
    """

    training: Dots
    """The training set: the dots that vote."""
    new: Dots
    """The test set, which the lesson calls the new dots. They never vote."""
    class_names: tuple[str, str]
    """The names of labels 0 and 1."""
    feature_names: tuple[str, str]
    """The names of the x and y features."""
    units: tuple[str, str]
    """Each feature's original unit, such as "mg", or "" if it has none."""
    scaling: Scaling
    """The conversion from original units that was applied to `training` and `new`."""
    window: Bounds
    """The plotted rectangle. It contains every training dot, but not always every new dot."""
    seeds: tuple[int, ...]
    """The random seeds that generated or split the data."""

    @abstractmethod
    def create_other_trials(self, count: int) -> list[tuple[Dots, Dots]]:
        """Return `count` more (training set, test set) pairs, from unused random seeds."""

    @abstractmethod
    def create_other_training_sets(self, count: int) -> list[Dots]:
        """Return `count` alternative training sets, in the same coordinates as `training`."""

    def list_unused_seeds(self, count: int) -> list[int]:
        """Return the lowest `count` random seeds, skipping those that produced this dataset."""
        return [seed for seed in range(count + len(self.seeds)) if seed not in self.seeds][:count]

    def with_course_names(self, course: Course) -> Self:
        """Return a copy with whichever class names, feature names and units `course` sets."""
        return replace(
            self,
            class_names=course.classes or self.class_names,
            feature_names=course.features or self.feature_names,
            units=course.units or self.units,
        )

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The titles of the x and y axes, each with its unit if it has one: "dose (mg)"."""
        features = zip(self.feature_names, self.units, strict=True)
        return tuple(f"{name} ({unit})" if unit else name for name, unit in features)

    def rows(self, dots: Dots) -> list[tuple[float, float, str]]:
        """Return (x, y, class name) for each of the scaled `dots`, in original units."""
        # A round trip through the scaling can change the last digit, and 39.1 should print as 39.1.
        return [
            (float(f"{x:.13g}"), float(f"{y:.13g}"), self.class_names[label])
            for (x, y), label in zip(self.scaling.undo(dots.points), dots.labels, strict=True)
        ]


@dataclass(frozen=True)
class GeneratedDataset(Dataset):
    """A synthetic dataset, whose distribution is known, unlike a table's."""

    @abstractmethod
    def sample(self, count: int) -> Dots:
        """Return `count` dots from the distribution of the training dots."""

    @abstractmethod
    def skeleton(self, label: int, count: int) -> Floats:
        """Return evenly spaced points on class `label`'s noise-free curve, shaped (count, 2)."""

    @abstractmethod
    def predict_bayes_classes(self, points: Floats) -> Ints:
        """Return the more probable label at each of `points`. No classifier can do better."""
