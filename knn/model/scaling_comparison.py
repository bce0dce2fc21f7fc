"""Compares the classifier on features in their original units and on standardised features."""

from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Floats
from knn.model.bounds import COLUMNS, ROWS, Bounds
from knn.model.contours import RegionContours, trace_contours
from knn.model.dataset import Dataset, Dots, Scaling
from knn.model.evaluation import Evaluation
from knn.model.neighbours import predict_classes
from knn.model.regions import Regions

MARGIN = 0.06  # on each side, as a fraction of the dots' extent


@dataclass(frozen=True)
class ScalingComparison:
    """The classifier at one k, without and with standardisation. Each list is in that order."""

    k: int
    """The number of neighbours in both classifiers."""
    window: Bounds
    """A rectangle around the training and new dots, in original units."""
    standard_deviations: Floats
    """Each feature's standard deviation over the training dots, in original units."""
    new: Dots
    """The new dots, in original units."""
    contours: list[RegionContours]
    """The two classifiers' decision regions, both in original units."""
    evaluations: list[Evaluation]
    """The two classifiers' results on the new dots."""

    @classmethod
    def from_dataset(cls, dataset: Dataset, k: int) -> ScalingComparison:
        """Evaluate k-NN at `k` on `dataset` twice: in original units, and standardised."""
        training = dataset.training.undo_scaling(dataset.scaling)
        new = dataset.new.undo_scaling(dataset.scaling)
        standard_scaling = Scaling.fit_standard(training.points)
        points = np.vstack([training.points, new.points])
        margin = MARGIN * np.maximum(np.ptp(points, axis=0), standard_scaling.scale)
        window = Bounds(points.min(axis=0) - margin, points.max(axis=0) + margin)
        contours, evaluations = [], []
        for scaling in (Scaling.create_identity(), standard_scaling):
            dots = training.apply_scaling(scaling)
            labels = predict_classes(dots, scaling.transform(window.list_cell_centres()), [k])[k]
            contours.append(trace_contours(Regions(window, labels.reshape(ROWS, COLUMNS))))
            evaluations.append(Evaluation.from_test_set(dots, new.apply_scaling(scaling), [k]))
        return cls(k, window, standard_scaling.scale, new, contours, evaluations)

    @property
    def mistakes(self) -> list[int]:
        """The error counts on the new dots, without and with standardisation."""
        return [evaluation.mistakes[self.k] for evaluation in self.evaluations]

    @property
    def wider_feature(self) -> int:
        """The index of the feature with the larger standard deviation, 0 or 1."""
        return int(self.standard_deviations.argmax())

    @property
    def spread_ratio(self) -> float:
        """The larger standard deviation divided by the smaller, to two significant figures."""
        return float(f"{self.standard_deviations.max() / self.standard_deviations.min():.2g}")
