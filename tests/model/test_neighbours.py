"""Tests neighbour selection, tie-breaking and prediction."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn.core.project import BUNDLED
from knn.model.crescents import generate_crescents
from knn.model.dataset import Dots
from knn.model.neighbours import (
    Ballot,
    find_in_radius,
    find_neighbours,
    predict_classes,
    predict_values,
)

# Small integers, so that distances are exact and ties are frequent.
LATTICE_POINTS = arrays(
    float, st.tuples(st.integers(1, 40), st.just(2)), elements=st.integers(-4, 4)
)
SEEDS = st.integers(0, 2**32 - 1)


@given(st.integers(2, 400), st.floats(0, 1), SEEDS)
def test_crescents_equal_make_moons(count, noise, seed):
    points, labels = make_moons(count, noise=noise, shuffle=False, random_state=seed)
    dots = generate_crescents(count, noise, seed)
    assert np.array_equal(dots.points, points)
    assert np.array_equal(dots.labels, labels)


@pytest.mark.parametrize("seed", range(30))
def test_predictions_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    count, feature_count = rng.integers(30, 300), rng.integers(1, 8)
    k = 2 * int(rng.integers(15)) + 1
    points, queries = rng.normal(size=(count, feature_count)), rng.normal(size=(80, feature_count))
    labels, values = rng.integers(2, size=count), rng.normal(size=count)
    expected_labels = KNeighborsClassifier(k).fit(points, labels).predict(queries)
    expected_values = KNeighborsRegressor(k + 1).fit(points, values).predict(queries)
    assert np.array_equal(predict_classes(Dots(points, labels), queries, [k])[k], expected_labels)
    assert predict_values(points, values, queries, k + 1) == pytest.approx(expected_values)


@given(LATTICE_POINTS, LATTICE_POINTS, st.data())
def test_at_equal_distance_the_lower_index_comes_first(points, queries, data):
    k = data.draw(st.integers(1, len(points)))
    for query, neighbours in zip(queries, find_neighbours(points, queries, k), strict=True):
        ranked = sorted((((point - query) ** 2).sum(), index) for index, point in enumerate(points))
        assert neighbours.tolist() == [index for _, index in ranked[:k]]


@given(LATTICE_POINTS, LATTICE_POINTS, st.integers(-1000, 1000), st.integers(-1000, 1000))
def test_neighbours_are_invariant_under_translation(points, queries, x, y):
    shift, k = np.array([x, y]), len(points)
    expected = find_neighbours(points, queries, k)
    assert np.array_equal(find_neighbours(points + shift, queries + shift, k), expected)


@given(SEEDS, st.sampled_from([1, 3, 15]))
def test_predictions_are_symmetric_in_dot_order_and_labels(seed, k):
    dots, rng = generate_crescents(40, 0.3, seed), np.random.default_rng(seed)
    order, queries = rng.permutation(40), rng.normal(size=(30, 2))
    swapped_dots = Dots(dots.points[order], 1 - dots.labels[order])
    expected = 1 - predict_classes(dots, queries, [k])[k]
    assert np.array_equal(predict_classes(swapped_dots, queries, [k])[k], expected)


@given(LATTICE_POINTS, st.data())
def test_ballot_radius_contains_exactly_its_neighbours(points, data):
    k = data.draw(st.integers(1, len(points)))
    dots = Dots(39.1 + points / 10, np.zeros(len(points), np.intp))  # with rounding errors
    ballot = Ballot.from_query(dots, [39.1, 39.2], k)
    neighbours = find_in_radius(dots.points, ballot.point, ballot.radius, k)
    assert neighbours.tolist() == ballot.neighbours.tolist()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js on the PATH")
def test_the_instrument_breaks_ties_as_the_model_does():
    rng = np.random.default_rng(0)
    points, queries = ((39.1 + rng.integers(-9, 9, (size, 2)) / 10) / 3.7 for size in (300, 200))
    data = json.dumps({"points": points.tolist(), "labels": [0] * len(points)})
    source = (BUNDLED.assets_directory / "templates/instrument/neighbours.js").read_text("utf-8")
    source += f"const ballots = {queries.tolist()}.map((query) => takeBallot({data}, query, 29));"
    source += "console.log(JSON.stringify(ballots.map((ballot) => ballot.neighbours)));"
    output = subprocess.check_output(["node"], input=source.encode())
    assert json.loads(output) == find_neighbours(points, queries, 29).tolist()


@pytest.mark.parametrize(("k", "pattern"), [(4, "odd"), (-1, "not -1"), (11, "examples, 10")])
def test_predict_classes_rejects_an_invalid_k(k, pattern):
    with pytest.raises(ValueError, match=pattern):
        predict_classes(generate_crescents(10, 0.3, 0), [0, 0], [k])
