"""The model's types and functions for scenes: dots, votes, evaluations and `Facts` itself.

A scene imports them from here, since the modules that define them are internal and may move.
"""

import copy
from typing import Any, cast

from knn.config.colours import MIN_MARK_CONTRAST, compute_contrast
from knn.model.applications import HandwritingExample, RatingsExample, VibrationExample
from knn.model.arrays import Floats, Ints, Mask
from knn.model.bounds import COLUMNS, ROWS, Bounds
from knn.model.contours import trace_contours_without
from knn.model.dataset import Dataset, Dots, GeneratedDataset, Scaling
from knn.model.evaluation import Evaluation
from knn.model.examples import DimensionalityExample, WeatherExample, WorkedExample
from knn.model.facts import MILLIMETRES_PER_METRE, Facts
from knn.model.kd_tree import TreeNode, compute_splits
from knn.model.neighbours import Ballot, compute_squared_distances, find_neighbours, predict_classes
from knn.model.placeholder_values import format_value
from knn.model.tabular import TabularDataset

__all__ = [
    "COLUMNS",
    "MILLIMETRES_PER_METRE",
    "MIN_MARK_CONTRAST",
    "ROWS",
    "Ballot",
    "Bounds",
    "Dataset",
    "DimensionalityExample",
    "Dots",
    "Evaluation",
    "Facts",
    "Floats",
    "GeneratedDataset",
    "HandwritingExample",
    "Ints",
    "Mask",
    "RatingsExample",
    "Scaling",
    "TabularDataset",
    "TreeNode",
    "VibrationExample",
    "WeatherExample",
    "WorkedExample",
    "compute_contrast",
    "compute_splits",
    "compute_squared_distances",
    "find_neighbours",
    "format_value",
    "predict_classes",
    "replace_fields",
    "trace_contours_without",
]


def replace_fields[T](value: T, /, **changes: Any) -> T:
    """Return a copy of a `Piece`, `Shot`, `Area` or other record, with `changes` to its fields."""
    # mypy rejects `copy.replace` on a named tuple, which works at run time.
    return copy.replace(cast(Any, value), **changes)
