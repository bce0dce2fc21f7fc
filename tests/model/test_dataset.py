"""Tests the dataset, its scaling, its Voronoi diagram, and the layout of badges."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn.model.badges import BADGE_RADIUS_FRACTION, MAX_BADGES, UNIT_CIRCLE, BadgeLayout
from knn.model.crescents import compute_window, generate_crescents
from knn.model.dataset import Dots, Scaling
from knn.model.voronoi import VoronoiDiagram

SEEDS = st.integers(0, 2**32 - 1)


@given(SEEDS, st.sampled_from([0, 1e-3, 1, 1e3]))
def test_scaling_matches_scikit_learn_and_is_invertible(seed, y_scale):
    points = generate_crescents(30, 0.3, seed).points * [1, y_scale]
    scaling = Scaling.fit_standard(points)
    assert scaling.transform(points) == pytest.approx(StandardScaler().fit_transform(points))
    assert scaling.undo(scaling.transform(points)) == pytest.approx(points)


def test_standardised_vote_is_independent_of_units(facts):
    from_metres, from_millimetres = facts.standardised_ballots
    assert from_metres.neighbours.tolist() == from_millimetres.neighbours.tolist()
    assert (from_metres.winner, from_metres.votes_for, from_metres.votes_against) == (0, 4, 3)
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(7))
    pipeline.fit(facts.dots.points * [1, 1000], facts.dots.labels)
    assert pipeline.predict_proba([[1.6, 700]])[0] == pytest.approx([4 / 7, 3 / 7])
    assert Scaling.fit_standard(facts.dots.points).scale.round(2).tolist() == [0.9, 0.54]


def test_rows_are_in_original_units(facts):
    dataset = replace(facts.dataset, scaling=Scaling(np.array([10.0, 0]), np.array([2.0, 100])))
    assert dataset.rows(Dots(np.array([[1.0, -1]]), np.array([1]))) == [(12, -100, "B")]


def test_other_trials_avoid_the_seeds_in_use(create_facts):
    dataset = create_facts(train_seed=0, new_seed=2).dataset
    dot_sets = [dataset.training, dataset.new, *(new for _, new in dataset.create_other_trials(4))]
    assert len({dots.points.tobytes() for dots in dot_sets}) == 6


@given(SEEDS, st.integers(4, 40))
def test_voronoi_cell_contains_exactly_the_points_nearest_to_its_dot(seed, count):
    dots = generate_crescents(count, 0.3, seed)
    window = compute_window(dots.points)
    queries = np.random.RandomState(seed).uniform(window.low, window.high, (200, 2))
    nearest_indices = cdist(queries, dots.points).argmin(axis=1)
    for dot, corners in enumerate(VoronoiDiagram.from_dots(dots, window).corners):
        edges, offsets = np.roll(corners, -1, axis=0) - corners, queries[:, None] - corners
        is_left_of_all = (edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(
            axis=1
        )
        assert (is_left_of_all == (nearest_indices == dot)).all()


def test_voronoi_boundary_is_equidistant_from_both_classes(facts):
    distances = cdist(facts.cells.boundary.mean(axis=1), facts.dots.points)
    distances_a, distances_b = (
        distances[:, facts.dots.labels == label].min(axis=1) for label in (0, 1)
    )
    assert len(distances_a) > 20
    assert distances_a == pytest.approx(distances_b)


def test_surrounded_cell_is_detected_and_a_duplicate_dot_has_no_cell():
    points = np.array([[0.0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [0, 0]])
    dots = Dots(points, np.array([1, 0, 0, 0, 0, 0]))
    cells = VoronoiDiagram.from_dots(dots, compute_window(points))
    assert cells.is_surrounded.tolist() == [True] + [False] * 5
    assert abs(cells.corners[0]) == pytest.approx(np.full((4, 2), 0.5))
    assert (len(cells.corners[5]), len(cells.boundary)) == (0, 4)


@pytest.mark.parametrize("seed", [231982054, 1, 2])
def test_every_island_has_a_badge_that_overlaps_no_other(create_facts, seed):
    facts = create_facts((3, 5, 7, 9), train_seed=seed)
    radius = BADGE_RADIUS_FRACTION * facts.window.size[0]
    for k, layout in facts.island_badges.items():
        assert len(layout.badge_positions) == len(layout.rings) == facts.islands[k]
        assert facts.window.contains(layout.badge_positions).all()
        assert (pdist(layout.badge_positions) >= 2 * radius).all()
        for ring, anchor in zip(layout.rings, layout.leader_anchors, strict=True):
            assert cdist([anchor], ring).min() == 0


def test_more_than_max_badges_rings_get_no_badges(facts):
    rings = [point + 0.05 * UNIT_CIRCLE for point in facts.dots.points[: MAX_BADGES + 1]]
    counts = [
        len(BadgeLayout.from_rings(subset, facts.dots.points, facts.window, 0.08).badge_positions)
        for subset in (rings[1:], rings)
    ]
    assert counts == [MAX_BADGES, 0]
