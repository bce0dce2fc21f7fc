"""Tests the fixed examples, which do not depend on the lesson's dataset."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn.model.neighbours import Ballot


def test_worked_example_votes_and_tie(facts):
    example = facts.worked_example
    order = np.argsort(np.linalg.norm(example.dots.points - [3, 3], axis=1))
    assert "".join("AB"[label] for label in example.dots.labels[order]) == "ABBAAB"
    results = [
        (ballot.k, "AB"[ballot.winner], ballot.votes_for, ballot.votes_against)
        for ballot in example.ballots
    ]
    assert results == [(1, "A", 1, 0), (3, "B", 2, 1), (5, "A", 3, 2)]
    tie = Ballot.from_query(example.dots, example.tie.point, 3)
    assert tie.distances[0] == tie.distances[1]
    assert tie.neighbours[:2].tolist() == [0, 3]


def test_road_curves_match_scikit_learn(facts):
    weather = facts.weather
    for k, curve in weather.road_curves.items():
        model = KNeighborsRegressor(k).fit(weather.road_stations[:, None], weather.road_readings)
        assert curve == pytest.approx(model.predict(weather.road[:, None]))


def test_total_variation_of_the_road_curve_falls_with_k(facts):
    weather = facts.weather
    variations = [abs(np.diff(weather.road_curves[k])).sum() for k in weather.road_ks]
    assert variations[0] > 2 * variations[1] > 4 * variations[2]


def test_each_neighbourhood_contains_one_per_cent_of_the_points(facts):
    points = facts.dimensionality.examples()
    assert points.shape == (1000, 3)
    for feature_count, edge_length in enumerate([0.01, 0.1, 0.21544], start=1):
        assert (abs(points[:, :feature_count]) <= edge_length / 2).all(axis=1).sum() == 10


def test_handwriting_example_matches_scikit_learn(facts):
    digits, example = load_digits(), facts.handwriting
    is_stored = (digits.images / 16 != example.scan).any(axis=(1, 2))
    model = KNeighborsClassifier(5).fit(digits.data[is_stored] / 16, digits.target[is_stored])
    (neighbours,) = model.kneighbors([example.scan.ravel()], return_distance=False)
    assert np.array_equal(digits.images[is_stored][neighbours] / 16, example.neighbours)
    assert example.predicted_label == example.true_label == model.predict([example.scan.ravel()])[0]


def test_vibration_example_matches_scikit_learn(facts):
    example = facts.vibrations
    model = KNeighborsClassifier(1).fit(example.stored_features, example.kinds)
    assert model.kneighbors([example.features])[1].item() == example.match
    assert example.kinds[example.match] == 1
    assert example.features == pytest.approx([0.46, 0.62], abs=0.01)


def test_ratings_example_selects_the_two_similar_viewers(facts):
    assert sorted(facts.ratings.neighbours) == [1, 3]
