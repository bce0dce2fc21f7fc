"""Evaluates the k-NN classifier on a set of dots, at several values of k."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Ints
from knn.model.dataset import Dots
from knn.model.neighbours import compute_majority, find_other_neighbours, predict_classes


@dataclass(frozen=True)
class Evaluation:
    """The classifier's predictions and errors on a set of dots, at each of several odd k.

    `dots.labels` are the true labels, and `predictions[k]` the predicted ones, in the same order.
    """

    dots: Dots
    """The dots that were classified."""
    misclassified: dict[int, Ints]
    """For each k, the ascending indices of the `dots` whose prediction is wrong."""

    @classmethod
    def from_test_set(cls, training: Dots, dots: Dots, ks: Sequence[int]) -> Evaluation:
        """Classify `dots` by their neighbours in `training`, at each of the odd `ks`."""
        predictions = predict_classes(training, dots.points, ks)
        return cls(dots, {k: np.flatnonzero(predictions[k] != dots.labels) for k in ks})

    @classmethod
    def from_leave_one_out(cls, dots: Dots, ks: Sequence[int]) -> Evaluation:
        """Classify each of `dots` by all the others. Omit any of `ks` from `len(dots)` up."""
        ks = [k for k in ks if k < len(dots)]
        neighbours = find_other_neighbours(dots.points, max(ks))
        predictions = compute_majority(dots.labels[neighbours], ks)
        misclassified = (np.flatnonzero(labels != dots.labels) for labels in predictions)
        return cls(dots, dict(zip(ks, misclassified, strict=True)))

    @property
    def predictions(self) -> dict[int, Ints]:
        """For each k, the predicted label (0 or 1) of each of `dots`, shaped (n,)."""
        labels, indices = self.dots.labels, np.arange(len(self.dots))
        return {
            k: np.where(np.isin(indices, misclassified), 1 - labels, labels)
            for k, misclassified in self.misclassified.items()
        }

    @property
    def mistakes(self) -> dict[int, int]:
        """For each k, the number of misclassified dots."""
        return {k: len(indices) for k, indices in self.misclassified.items()}

    @property
    def good_ks(self) -> list[int]:
        """Every k whose error count is within one standard error of the minimum."""
        min_count = min(self.mistakes.values())
        standard_error = np.sqrt(min_count * (1 - min_count / len(self.dots)))
        return [k for k, count in self.mistakes.items() if count <= min_count + standard_error]

    @property
    def best_ks(self) -> list[int]:
        """Every k with the minimum error count."""
        min_count = min(self.mistakes.values())
        return [k for k, count in self.mistakes.items() if count == min_count]
