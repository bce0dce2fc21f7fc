"""Tests the detection of summary rows, missing-value codes and IDs, and its false positives."""

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn import datasets

from knn.data.identifiers import is_identifier
from knn.data.missing import find_suspected_codes
from tests.support.diagnostics import expect_diagnostic

POINTS = np.random.default_rng(0).normal([120, 32], [20, 5], (60, 2)).round(1)
DISTRIBUTIONS = {
    "counts": lambda rng, n: rng.poisson(rng.choice([0.5, 2, 5, 12, 90]), n),
    "zero-inflated counts": lambda rng, n: rng.poisson(2, n) * (rng.random(n) > 0.3),
    "zero-inflated amounts": lambda rng, n: rng.lognormal(4, 1, n) * (rng.random(n) > 0.3),
    "censored at zero": lambda rng, n: rng.normal(800, 480, n).clip(0).round(),
    "log-normal": lambda rng, n: rng.lognormal(rng.uniform(1, 7), 1, n).round(),
    "Likert": lambda rng, n: rng.integers(rng.choice([-2, -1, 0, 1]), rng.choice([3, 6, 11]), n),
    "years": lambda rng, n: rng.integers(1990, 2026, n),
    "percentages": lambda rng, n: rng.normal(70, 20, n).clip(0, 100).round(),
}


def build_rows(points=POINTS):
    half = len(points) / 2
    return [[f"p{i}", x, y, "a" if i < half else "b"] for i, (x, y) in enumerate(points)]


def format_csv(rows, header="name,x,y,kind"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


@pytest.mark.parametrize("label", ["a", ""])
@pytest.mark.parametrize(
    "statistics",
    [
        {"Total": np.sum},
        {"GRAND TOTAL:": np.sum},
        {"Average of all": np.mean},
        {"SD": np.std},
        {"Mean": np.mean, "Std. Dev.": np.std, "Min": np.min, "Max": np.max, "Median": np.median},
    ],
    ids=" ".join,
)
def test_verified_summary_rows_are_excluded(read_table, statistics, label):
    summaries = [
        [name, *function(POINTS, axis=0).round(2), label] for name, function in statistics.items()
    ]
    rows = read_table(format_csv(build_rows() + summaries))
    assert (rows.dots.points.tolist(), rows.incomplete_count) == (POINTS.tolist(), 0)
    assert rows.notes[0].startswith(f"{len(summaries)} row")
    assert " 62" in rows.notes[0]


def test_a_subtotal_after_each_block_is_excluded(read_table):
    table = []
    for start in range(0, 60, 10):
        block = build_rows()[start : start + 10]
        table += [*block, ["Subtotal", *POINTS[start : start + 10].sum(axis=0), block[0][3]]]
    assert read_table(format_csv(table)).dots.points.tolist() == POINTS.tolist()


def test_a_total_with_no_label_or_in_a_selected_column_is_excluded(read_table):
    x, y = POINTS.sum(axis=0).round(1)
    for row in (["", x, y, "b"], ["", 1, 2, "Total"], ["", "Total", y, "b"]):
        assert read_table(format_csv([*build_rows(), row])).dots.points.tolist() == POINTS.tolist()


def test_unverified_summary_rows_require_summary_labels(read_table):
    content = format_csv([*build_rows(), ["Mean", 100, 30, "a"], ["SD", 30, 3, "a"]])
    expected_values = "row 62 ('Mean'), row 63 ('SD')", '--summary-labels "Mean" "SD"'
    with expect_diagnostic("suspected-summary-row", *expected_values):
        read_table(content)
    assert len(read_table(content, summary_labels=["mean", "SD"]).dots) == 60
    assert len(read_table(content, summary_labels="none").dots) == 62


def test_a_summary_label_can_be_declared_in_any_language(read_table):
    content = format_csv([*build_rows(), ["Keskiarvo", 100, 30, "a"]])
    assert len(read_table(content, summary_labels="keskiarvo").dots) == 60


@pytest.mark.parametrize(
    ("text", "step"),
    [("Max", 99), ("SD", 99), ("Min Lee", 99), ("Total Recall", 99), ("average", 3), ("N", 2)],
)
def test_a_name_or_category_that_resembles_a_summary_label_is_data(read_table, text, step):
    table = build_rows()
    for row in table[1::step]:
        row[0] = text
    rows = read_table(format_csv(table))
    assert (len(rows.dots), rows.notes) == (60, ())


def test_a_class_can_be_named_average(read_table):
    assert read_table(format_csv(build_rows()).replace(",a", ",Average")).class_names == (
        "Average",
        "b",
    )


@pytest.mark.parametrize(
    ("code", "count"), [(-999, 1), (-99.9, 2), (9999, 1), (999, 4), (-1, 1), (0, 1), (0, 20)]
)
def test_a_suspected_code_requires_missing_values(read_table, code, count):
    points = POINTS.copy()
    points[3 : 3 + count, 1] = code
    content = format_csv(build_rows(points))
    expected_values = f"Row 5, column C ('y'): {code} ", f"--missing {code}."
    with expect_diagnostic("suspected-missing-code", *expected_values):
        read_table(content)
    rows = read_table(content, missing_values=[code])
    assert rows.dots.points.tolist() == points[points[:, 1] != code].tolist()
    assert rows.notes[0].startswith(f"{count} row")
    assert read_table(content, missing_values="None").dots.points.tolist() == points.tolist()


def test_zero_can_be_missing_in_one_feature_and_real_in_the_other(read_table):
    points = np.column_stack([np.arange(60) % 6, POINTS[:, 1]])
    points[1:4, 1] = 0
    content = format_csv(build_rows(points)).replace(",a", ",0")
    with expect_diagnostic("suspected-missing-code", '--missing "y=0".', "10 with 0"):
        read_table(content)
    assert len(read_table(content, missing_values=["Y=0"]).dots) == 57
    assert len(read_table(content, missing_values=[0]).dots) == 47
    with expect_diagnostic("unknown-feature", "'z' in 'z=0'"):
        read_table(content, missing_values=["z=0"])


def test_a_code_matches_as_text_or_in_any_number_format(read_table):
    content = "x;y;kind\n1,5;2;a\n2,5;3;b\n-99,90;1;a\n1;n.d.;b\n1;<=5;b\n"
    assert len(read_table(content, missing_values=["−99.9", "N.D.", "<=5"]).dots) == 2
    with pytest.raises(ValidationError, match="cannot be combined"):
        read_table(content, missing_values=["none", 0])


def test_several_codes_in_one_column_are_all_found():
    assert find_suspected_codes(np.r_[POINTS[:, 1], -999, -99, 0, 0, 0, 999]) == [-999, -99, 0, 999]
    assert find_suspected_codes(np.r_[np.arange(60.0) % 5 + 1, 9, 9]) == [9]


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_skewed_and_discrete_distributions_give_no_false_positives(name):
    rng = np.random.default_rng(1)
    for row_count in (60, 200, 1000) * 20:
        values = DISTRIBUTIONS[name](rng, row_count).astype(float)
        assert not find_suspected_codes(values)
        assert not is_identifier("x", values, range(row_count))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "linnerud"])
def test_scikit_learn_datasets_give_no_false_positives(name):
    dataset = getattr(datasets, f"load_{name}")()
    for column_name, values in zip(dataset.feature_names, dataset.data.T, strict=True):
        assert not find_suspected_codes(values)
        assert not is_identifier(column_name, values, range(len(values)))


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("participant", np.arange(60) + 101, True),
        ("participant", np.arange(60) * 7 % 60 + 1, True),
        ("PassengerId", np.arange(60) ** 2 + 1, True),
        ("student_number", np.arange(60) ** 2 + 1, True),
        ("uric acid", np.arange(60) ** 2 + 1, False),
        ("number of staff", np.arange(60) ** 2 + 1, False),
        ("Year", np.arange(60) + 1960, False),
    ],
)
def test_an_id_column_requires_allow_id(read_table, name, values, is_id):
    content = format_csv(build_rows(np.column_stack([values, POINTS[:, 1]])), f"n,{name},y,kind")
    if is_id:
        with expect_diagnostic("suspected-id-column", f"('{name}')", "--allow-id."):
            read_table(content, features=(name, "y"))
    assert len(read_table(content, features=(name, "y"), allow_id=is_id).dots) == 60
