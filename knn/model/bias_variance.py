"""Measures the classifier's bias and variance by fitting it to several training sets."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from knn.model.arrays import Floats, Ints, Mask
from knn.model.bounds import COLUMNS, ROWS
from knn.model.contours import RegionContours, trace_contours
from knn.model.dataset import Dataset, Dots, GeneratedDataset
from knn.model.neighbours import predict_classes
from knn.model.regions import Regions, compute_regions

BIAS_THRESHOLD = 0.9  # the fraction of training sets that must misclassify a biased cell


@dataclass(frozen=True)
class BiasVariance:
    """How the predictions differ between training sets, in the dataset's scaled coordinates."""

    training_sets: list[Dots]
    """The alternatives to the lesson's training dots."""
    contours: dict[int, list[RegionContours]]
    """For each k, the decision regions of each of `training_sets`."""
    disagreement: dict[int, float]
    """For each k, the mean fraction of the new dots on which two training sets disagree."""
    cell_disagreement: dict[int, float]
    """For each k, the mean fraction of the grid cells on which two training sets disagree."""
    bayes_boundary: list[Floats]
    """The optimal decision boundary, as polylines. Empty for a table, where it is unknown."""
    biased_cells: dict[int, Mask]
    """For each k, the cells where nearly all training sets contradict the Bayes classifier.

    Each mask is shaped (ROWS, COLUMNS), and is all false for a table.
    """

    @classmethod
    def from_dataset(cls, dataset: Dataset, count: int, ks: tuple[int, ...]) -> BiasVariance:
        """Measure bias and variance over `count` other training sets, at each of the odd `ks`."""
        training_sets, window = dataset.create_other_training_sets(count), dataset.window
        regions_by_set = [compute_regions(dots, window, ks) for dots in training_sets]
        labels_by_set = [predict_classes(dots, dataset.new.points, ks) for dots in training_sets]
        cell_labels = {k: np.array([regions[k].classes for regions in regions_by_set]) for k in ks}
        dot_labels = {k: np.array([labels[k] for labels in labels_by_set]) for k in ks}
        bayes_boundary, biased_cells = [], {k: np.zeros((ROWS, COLUMNS), bool) for k in ks}
        if isinstance(dataset, GeneratedDataset):
            bayes_regions = Regions.from_classifier(window, dataset.predict_bayes_classes)
            bayes_boundary = trace_contours(bayes_regions).boundary
            for k in ks:
                error_rates = np.mean(cell_labels[k] != bayes_regions.classes, axis=0)
                biased_cells[k] = error_rates >= BIAS_THRESHOLD
        return cls(
            training_sets,
            contours={k: [trace_contours(regions[k]) for regions in regions_by_set] for k in ks},
            disagreement={k: _compute_disagreement(dot_labels[k]) for k in ks},
            cell_disagreement={k: _compute_disagreement(cell_labels[k]) for k in ks},
            bayes_boundary=bayes_boundary,
            biased_cells=biased_cells,
        )


def _compute_disagreement(predictions: Ints) -> float:
    """Return the mean fraction of labels on which two rows of `predictions` differ.

    Each row holds one classifier's predicted labels, and the mean is over all pairs of rows.
    """
    pairs = combinations(predictions, 2)
    return float(np.mean([np.mean(first != second) for first, second in pairs]))
