"""Tests the facts about choosing k: large k, leave-one-out, bias and variance, and ties."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from knn.model.bias_variance import BiasVariance
from knn.model.claims import CLAIMS
from knn.model.crescents import generate_crescents
from knn.model.dataset import Dots
from knn.model.evaluation import Evaluation
from knn.model.neighbours import find_other_neighbours


def fit_classifier(dots, k):
    return KNeighborsClassifier(k).fit(dots.points, dots.labels)


def test_full_range_errors_match_scikit_learn(facts):
    training, new = facts.full_range_evaluations
    ks = 29, 41, 59, 69, 79
    assert list(training.misclassified) == list(range(1, 80, 2))
    assert [training.mistakes[k] for k in ks] == [8, 12, 14, 22, 28]
    assert [new.mistakes[k] for k in ks] == [8, 18, 16, 26, 28]
    for k, indices in new.misclassified.items():
        is_error = fit_classifier(facts.dots, k).predict(new.dots.points) != new.dots.labels
        assert indices.tolist() == np.flatnonzero(is_error).tolist()


def test_predictions_match_scikit_learn(facts):
    for evaluation in (facts.training, facts.new):
        assert list(evaluation.predictions) == list(facts.ks)
        for k, labels in evaluation.predictions.items():
            expected = fit_classifier(facts.dots, k).predict(evaluation.dots.points)
            assert labels.tolist() == expected.tolist()


def test_far_contours_span_the_last_stop_to_far_k(facts, create_facts):
    ks = list(facts.far_contours)
    assert (ks[0], ks[-1]) == (29, 79)
    assert all(k % 2 for k in ks)
    assert create_facts(dots=30).far_k == 29


def test_default_leave_one_out_error_counts(facts):
    expected = [14, 13, 9, 9, 9, 9, 9, 9, 9, 9, 7, 8, 8, 9, 9]
    assert list(facts.leave_one_out.mistakes.values()) == expected
    assert facts.close_up.neighbours[0] not in facts.close_up_leave_one_out.neighbours


@pytest.mark.parametrize(("seed", "k"), [(0, 1), (1, 5), (2, 23)])
def test_leave_one_out_matches_scikit_learn(seed, k):
    dots = generate_crescents(24, 0.4, seed)
    labels = cross_val_predict(KNeighborsClassifier(k), dots.points, dots.labels, cv=LeaveOneOut())
    evaluation = Evaluation.from_leave_one_out(dots, [k, 25])
    assert list(evaluation.misclassified) == [k]
    assert evaluation.misclassified[k].tolist() == np.flatnonzero(labels != dots.labels).tolist()


def test_leave_one_out_excludes_a_dot_that_follows_its_duplicates():
    dots = Dots(np.array([[0.0, 0], [0, 0], [0, 0], [1, 1]]), np.array([0, 1, 0, 0]))
    assert find_other_neighbours(dots.points, 1).ravel().tolist() == [1, 0, 0, 0]
    assert Evaluation.from_leave_one_out(dots, [1]).mistakes == {1: 2}


def test_disagreement_between_training_sets_matches_scikit_learn(facts):
    disagreement = BiasVariance.from_dataset(facts.dataset, 20, (1, 7, 29)).disagreement
    assert [round(100 * fraction) for fraction in disagreement.values()] == [15, 6, 3]
    training_sets = [
        Dots(*make_moons(100, noise=0.3, shuffle=False, random_state=seed)) for seed in range(20)
    ]
    for k, fraction in disagreement.items():
        labels = [fit_classifier(dots, k).predict(facts.new.dots.points) for dots in training_sets]
        assert fraction == pytest.approx(np.mean([a != b for a, b in combinations(labels, 2)]))


def test_nearly_every_training_set_contradicts_the_bayes_class_in_biased_cells(facts):
    bias_variance = facts.bias_variance
    points = facts.window.compute_cell_centres()[bias_variance.biased_cells[29]]
    bayes_labels = facts.dataset.predict_bayes_classes(points)
    classifiers = (fit_classifier(dots, 29) for dots in bias_variance.training_sets)
    error_counts = sum(classifier.predict(points) != bayes_labels for classifier in classifiers)
    assert error_counts.min() >= 11
    assert len(points) > 2 * bias_variance.biased_cells[1].sum()


def test_no_k_beats_the_bayes_classifier(facts):
    dots = generate_crescents(10_000, 0.3, 1)
    bayes_error_count = (facts.dataset.predict_bayes_classes(dots.points) != dots.labels).sum()
    error_counts = Evaluation.from_test_set(facts.dots, dots, facts.ks).mistakes
    assert 700 < bayes_error_count < min(error_counts.values())


def test_default_tie_is_at_k_6(facts):
    assert (facts.tie.k, facts.tie.labels.sum()) == (6, 3)


@pytest.mark.parametrize(
    "seeds", [(231982260, 168558), *((seed, seed + 1) for seed in range(10))], ids=str
)
def test_tie_is_at_the_nearest_tied_k_or_is_none(create_facts, seeds):
    facts = create_facts((3, 5, 9, 15), noise=0.2, train_seed=seeds[0], new_seed=seeds[1])
    _, (indices,) = NearestNeighbors().fit(facts.dots.points).kneighbors([facts.ballot.point], 10)
    tied_ks = (k for k in (6, 8, 4, 10, 2) if 2 * facts.dots.labels[indices[:k]].sum() == k)
    assert (facts.tie and facts.tie.k) == next(tied_ks, None)


def test_insignificant_difference_is_not_worst_on_average(create_facts):
    facts = create_facts(dots=60, train_seed=231982882, new_seed=168559)
    means = facts.mean_error_counts
    assert (means[1], sorted(means.values())[-2]) == pytest.approx((9.15, 8.95))
    assert not CLAIMS["one-is-worst-on-average"].holds(facts)
