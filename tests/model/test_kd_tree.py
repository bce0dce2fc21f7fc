"""Tests the k-d tree's search and splits, and the sample of a large dataset."""

import numpy as np
import pytest
import sklearn.neighbors

from knn.model.crescents import compute_window, generate_crescents
from knn.model.kd_tree import DOTS_PER_VIEW, LEAF_SIZE, KDTree, LevelOfDetailSample, compute_splits
from knn.model.neighbours import Ballot

QUERY = np.array([1.6, 0.7])


@pytest.mark.filterwarnings("ignore:.*n_calls:FutureWarning")
@pytest.mark.parametrize("seed", range(8))
def test_distance_count_matches_scikit_learn(seed):
    points, k = generate_crescents(50 * 2**seed, 0.3, seed).points, 1 + 2 * seed
    reference_tree = sklearn.neighbors.KDTree(points, LEAF_SIZE)
    reference_tree.reset_n_calls()
    _, (neighbours,) = reference_tree.query([QUERY], k)
    measured = KDTree(points).search(QUERY, k).measured
    assert len(measured) == reference_tree.get_n_calls()
    assert set(neighbours) <= set(measured)


@pytest.mark.parametrize("seed", range(5))
def test_each_dot_is_measured_or_in_one_pruned_box_beyond_the_radius(seed):
    dots, k = generate_crescents(40 * 3**seed, 0.3, seed), 1 + 2 * seed
    search = KDTree(dots.points).search(QUERY, k)
    lows, highs = search.pruned_boxes.transpose(1, 0, 2)
    points = dots.points[:, None]
    counts = ((lows <= points) & (points <= highs)).all(axis=2).sum(axis=1)
    counts[search.measured] += 1
    assert (counts == 1).all()
    box_distances = np.linalg.norm(QUERY.clip(lows, highs) - QUERY, axis=1)
    assert box_distances.min() > Ballot.from_query(dots, QUERY, k).radius


@pytest.mark.parametrize("seed", range(10))
def test_splits_partition_the_root_into_one_cell_per_leaf(seed):
    rng = np.random.RandomState(seed)
    points = rng.normal(size=(rng.randint(30, 300), 2)).round(1 + seed % 3)
    levels = KDTree(points).levels()
    splits, cells = compute_splits(levels)

    assert [len(lines) for lines in splits] == [len(level) for level in levels[:-1]]
    assert np.ptp(cells, axis=1).prod(axis=1).sum() == pytest.approx(np.ptp(points, axis=0).prod())
    for (low, high), leaf in zip(cells, levels[-1], strict=True):
        assert (low <= leaf.low).all()
        assert (leaf.high <= high).all()


def test_level_of_detail_sample_is_unbiased_and_complete_at_full_zoom():
    dots = generate_crescents(60_000, 0.3, 0)
    window, search = compute_window(dots.points), KDTree(dots.points).search(QUERY, 7)
    sample = LevelOfDetailSample.from_search(dots, window, search, QUERY, 7)

    def count_in_view(points):
        return (abs(points - QUERY) <= window.size / sample.full_detail_zoom).all(axis=1).sum()

    assert (sample.min_zooms <= 1).sum() == pytest.approx(DOTS_PER_VIEW, abs=1)
    assert sample.dots.labels[sample.min_zooms <= 1].mean() == pytest.approx(0.5, abs=0.03)
    assert count_in_view(sample.dots.points) == count_in_view(dots.points) > 0
    assert sample.ballot.distances == pytest.approx(Ballot.from_query(dots, QUERY, 7).distances)
