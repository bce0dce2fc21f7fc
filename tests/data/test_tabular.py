"""Tests how `TabularDataset` samples, splits and standardises the rows of a table."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn.config.schema import Table
from knn.core.project import BUNDLED_DIRECTORY
from knn.model.dataset import Dots
from knn.model.evaluation import Evaluation
from knn.model.grey_point import choose_grey_point
from knn.model.neighbours import Ballot
from knn.model.tabular import TableRows, TabularDataset


def create_dataset(dots, seed=0, **table_settings):
    table = Table(file="t.csv", features=("x", "y"), label="kind", **table_settings)
    return TabularDataset.from_rows(TableRows(dots, ("0", "1"), ("x", "y")), table, seed)


@st.composite
def draw_dots(draw):
    """Draw small or imbalanced dots at any scale, on a coarse grid so that some rows repeat."""
    rng = np.random.RandomState(draw(st.integers(0, 1000)))
    sizes = draw(st.permutations([draw(st.integers(5, 20)), draw(st.integers(15, 70))]))
    labels = rng.permutation(np.repeat([0, 1], sizes))
    steps = rng.randint(-3, draw(st.sampled_from([0, 4, 100])), (len(labels), 2))
    return Dots(steps * draw(st.sampled_from([1e-20, 0.1, 1, 1e20])), labels)


@given(draw_dots(), st.integers(0, 2**32 - 1), st.integers(20, 120))
def test_a_split_is_a_stratified_partition_scaled_by_the_training_set(dots, seed, max_row_count):
    dataset = create_dataset(dots, seed, most_rows=max_row_count)
    training, new = dataset.rows(dataset.training), dataset.rows(dataset.new)
    all_rows = zip(*dots.points.T.tolist(), map(str, dots.labels), strict=True)
    assert Counter(training + new) <= Counter(all_rows)
    assert len(training + new) == min(max_row_count, len(dots))
    assert len(training) - len(new) in (0, 1)
    for subset in (dataset.training, dataset.new):
        assert abs(subset.labels.sum() - len(subset) * dots.labels.mean()) <= 1
    assert dataset.training.points.mean(axis=0) == pytest.approx([0, 0], abs=1e-9)
    assert dataset.training.points.std(axis=0) == pytest.approx([1, 1])
    assert dataset.window.contains(dataset.training.points).all()
    assert dataset.window.cell_size[0] == pytest.approx(dataset.window.cell_size[1])


def test_different_seeds_split_the_same_sample():
    dots = Dots(np.random.RandomState(0).rand(200, 2), np.arange(200) % 2)
    first, second = (create_dataset(dots, seed, most_rows=50) for seed in (0, 1))
    assert np.array_equal(first.used.points, second.used.points)
    assert not np.array_equal(first.training.points, second.training.points)
    assert np.array_equal(first.create_other_trials(1)[0][1].points, second.new.points)


@pytest.mark.slow
@settings(max_examples=20)
@given(draw_dots(), st.booleans(), st.sampled_from([3, 7, 99]))
def test_the_grey_point_is_in_bounds_and_has_a_split_vote_if_possible(dots, standardise, k):
    dataset = create_dataset(dots, standardise=standardise)
    k = min(k, len(dataset.training) - 1 | 1)
    with np.errstate(divide="raise", invalid="raise"):
        point = choose_grey_point(dataset, k)
    assert dataset.window.contains(point)
    queries = dataset.window.compute_cell_centres()[::15, ::15].reshape(-1, 2)
    if any(Ballot.from_query(dataset.training, query, k).votes_against for query in queries):
        assert Ballot.from_query(dataset.training, point, k).votes_against


def test_the_penguin_error_rates_match_the_documentation(read_table):
    table_settings = {
        "features": ("bill_length_mm", "body_mass_g"),
        "classes": ("Adelie", "Chinstrap"),
    }
    rows = read_table(
        BUNDLED_DIRECTORY / "examples" / "penguins.csv", label="species", **table_settings
    )
    assert (len(rows.dots), rows.incomplete_count, rows.units) == (219, 1, ("mm", "g"))
    assert len(np.unique(rows.dots.points, axis=0)) == 216

    def compute_error_percentages(standardise):
        trials = create_dataset(rows.dots, 50, standardise=standardise).create_other_trials(50)
        error_counts = [
            list(Evaluation.from_test_set(*trial, [1, 7, 29]).mistakes.values()) for trial in trials
        ]
        return (100 * np.mean(error_counts, axis=0) / 109).round(1).tolist()

    assert compute_error_percentages(standardise=False) == [19.6, 27.2, 30.7]
    assert compute_error_percentages(standardise=True) == [4.2, 3.5, 3.7]
