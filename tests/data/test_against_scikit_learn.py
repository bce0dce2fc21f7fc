"""Compares the error counts of `facts --json` on real tables with scikit-learn's.

These tables have many equal distances, and scikit-learn breaks ties arbitrarily. So each count is
compared with exact arithmetic in which the lower index wins a tie, and scikit-learn is compared
with that on each dot whose prediction does not depend on tie-breaking.
"""

import csv
import json
from collections import Counter
from fractions import Fraction
from statistics import pvariance

import numpy as np
import pytest
import xlsxwriter
from sklearn import datasets
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.conftest import Workspace

TABLES = {
    "breast_cancer.csv": (("mean radius", "mean texture"), ("benign", "malignant")),
    "wine.xlsx": (("alcohol", "proline"), ("class_1", "class_2")),
    "iris.csv": (("sepal length (cm)", "sepal width (cm)"), ("versicolor", "virginica")),
}


def write_dataset(path):
    """Write the scikit-learn dataset that `path` names, and return its rows as dictionaries."""
    dataset = getattr(datasets, f"load_{path.stem}")()
    labels = dataset.target_names[dataset.target].tolist()
    rows = [[*map(str, dataset.feature_names), "kind"]]
    rows += [[*values, label] for values, label in zip(dataset.data.tolist(), labels, strict=True)]
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    else:
        with xlsxwriter.Workbook(path) as workbook:
            sheet = workbook.add_worksheet()
            for row_index, row in enumerate(rows):
                sheet.write_row(row_index, 0, row)
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def compute_exact_squared_distances(training, dots, standardise):
    """Return the squared distances from `dots` to `training`, scaled by a constant to integers."""
    points, queries = (
        np.array([[int(Fraction(str(x)) * 1000) for x in row[:2]] for row in rows], object)
        for rows in (training, dots)
    )
    variances = [int(pvariance(map(Fraction, column)) * len(points) ** 2) for column in points.T]
    weights = np.array(variances[::-1] if standardise else [1, 1], object)
    return ((queries[:, None] - points) ** 2 * weights).sum(axis=2)


def assert_error_counts(error_counts, training, dots, standardise, positive_class):
    """Assert the error count for each k. Return how many predictions depend on tie-breaking."""
    points, queries = ([row[:2] for row in rows] for rows in (training, dots))
    labels, true_labels = (
        np.array([row[2] == positive_class for row in rows]) for rows in (training, dots)
    )
    distances = compute_exact_squared_distances(training, dots, standardise)
    order, tie_dependent_count = distances.argsort(axis=1, kind="stable"), 0
    for k, error_count in ((int(k), count) for k, count in error_counts.items()):
        expected = 2 * labels[order[:, :k]].sum(axis=1) > k
        assert error_count == (expected != true_labels).sum(), f"k = {k}"

        kth_distance = np.take_along_axis(distances, order[:, [k - 1]], axis=1)
        is_closer, is_tied = distances < kth_distance, distances == kth_distance
        remaining_count = k - is_closer.sum(axis=1)
        certain_votes = (is_closer & labels).sum(axis=1)
        max_votes = certain_votes + np.minimum(remaining_count, (is_tied & labels).sum(axis=1))
        min_votes = certain_votes + np.maximum(0, remaining_count - (is_tied & ~labels).sum(axis=1))
        is_determined = (2 * max_votes > k) == (2 * min_votes > k)
        steps = [StandardScaler()] * standardise + [KNeighborsClassifier(k)]
        predicted = make_pipeline(*steps).fit(points, labels).predict(queries)
        assert np.array_equal(predicted[is_determined], expected[is_determined]), f"k = {k}"
        tie_dependent_count += (~is_determined).sum()
    return tie_dependent_count


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow if "iris" in name else pytest.mark.thorough)
        for name in TABLES
    ],
)
def test_error_counts_at_every_k_match_a_scikit_learn_pipeline(tmp_path, name):
    (x, y), classes = TABLES[name]
    records = write_dataset(tmp_path / name)
    options = "--features", x, y, "--label", "kind", "--classes", *classes
    Workspace(tmp_path).run_expecting_success("init", "lesson", "--data", name, *options)
    workspace = Workspace(tmp_path / "lesson")
    for standardise in (True, False):
        if not standardise:
            workspace.replace_text(
                "assets/lesson.toml", "standardise = true", "standardise = false"
            )
        facts = json.loads(workspace.run_expecting_success("facts", "--json").stdout)
        training, new = facts["training_dots"], facts["new_dots"]
        expected_rows = ((row[x], row[y], row["kind"]) for row in records if row["kind"] in classes)
        assert Counter(map(tuple, training + new)) == Counter(expected_rows)
        assert list(facts["new_mistakes"]) == [str(k) for k in range(1, facts["stop_4"] + 1, 2)]
        tie_dependent_count = sum(
            assert_error_counts(
                facts[f"{subset}_mistakes"], training, dots, standardise, classes[1]
            )
            for subset, dots in (("training", training), ("new", new))
        )
        assert tie_dependent_count < 0.05 * len(training + new) * len(facts["new_mistakes"])
