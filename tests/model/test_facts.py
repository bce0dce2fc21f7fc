"""Pins the default lesson's numbers, which the course text quotes and only tests hard-code."""

import numpy as np
import pytest

from knn.model.claims import SITUATIONS, STORY
from knn.model.crescents import generate_crescents
from knn.model.evaluation import Evaluation
from knn.model.facts import Facts
from knn.model.placeholder_values import PLACEHOLDER_VALUES, format_value
from knn.model.seed_search import find_seeds, list_seeds


def test_island_and_error_counts_at_every_k(facts):
    assert list(facts.ks) == list(range(1, 30, 2))
    assert list(facts.islands.values()) == [4, 2, 1] + [0] * 12
    assert list(facts.training.mistakes.values()) == [0, 7, 8, 7, 8, 8, 8, 9, 9, 8, 7, 7, 7, 7, 8]
    assert list(facts.new.mistakes.values()) == [14, 9, 8, 7, 6, 6, 8, 8, 7, 7, 7, 7, 8, 8, 8]
    assert len(facts.misclassified_on_islands) == 5


def test_default_points_window_and_grid(facts):
    assert facts.dots.points[0] == pytest.approx([0.91911093, -0.49449554])
    assert (facts.window.low.tolist(), facts.window.high.tolist()) == ([-1.5, -1.25], [2.5, 1.75])
    assert facts.regions[1].classes.shape == (90, 120)


def test_grey_point_neighbours_and_votes(facts):
    def summarise_ballot(ballot):
        return "AB"[ballot.winner], ballot.votes_for, ballot.votes_against

    assert facts.ballot.neighbours.tolist() == [94, 7, 98, 95, 5, 8, 85]
    assert summarise_ballot(facts.ballot) == ("B", 4, 3)
    assert summarise_ballot(facts.ballot_in_millimetres) == ("A", 5, 2)


def test_every_island_contains_a_stray_only_at_k_1(facts):
    stray_counts = {
        k: [len(island.find_strays(facts.dots)) for island in facts.regions[k].islands]
        for k in (1, 3, 5)
    }
    assert stray_counts[1] == [1, 1, 1, 1]
    assert stray_counts[3].count(0) == 1
    assert stray_counts[5] == [0]


def test_error_statistics_over_2000_test_sets(facts):
    evaluations = (
        Evaluation.from_test_set(facts.dots, generate_crescents(100, 0.3, seed), facts.ks)
        for seed in range(2000)
    )
    counts = np.array([list(evaluation.mistakes.values()) for evaluation in evaluations])
    assert counts.mean(axis=0)[[0, 3, 14]].round(1).tolist() == [13.9, 10.3, 12.0]
    assert (counts[:, 0] > counts[:, 3]).mean() == pytest.approx(0.86, abs=0.005)
    assert (counts[:, 0] > counts[:, 1:].max(axis=1)).mean() == pytest.approx(0.585, abs=0.001)
    is_best = counts == counts.min(axis=1, keepdims=True)
    assert round(is_best[is_best.sum(axis=1) == 1].sum(axis=0).max() / 2000, 2) <= 0.07
    other_counts = [list(evaluation.mistakes.values()) for evaluation in facts.others]
    assert other_counts == counts[:20].tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "readings": "10, 14 and 12",
        "forecast": "12",
        "road_k": "5",
        "far_k": "79",
        "training_mistakes_at_far_k": "28",
        "new_mistakes_at_far_k": "28",
        "left_out_mistakes_at_one": "14",
        "other_training_sets": "12",
        "new_mistakes_at_stops": "7 to 9",
        "edge_in_2d": "0.1",
        "edge_in_3d": "0.22",
        "edge_in_10d": "0.63",
        "edge_in_100d": "0.955",
        "edge_in_1000d": "0.995",
        "many_dots": "1,000,000",
        "tree_distances": "19",
        "big_tree_distances": "15",
        "rating_guess": "4.5",
        "digit_reading": "2",
        "worked_distance": "2.24",
        "tie_dot": "1",
    }.items(),
)
def test_placeholder_value(facts, name, expected):
    assert format_value(PLACEHOLDER_VALUES[name](facts)) == expected


@pytest.mark.slow
def test_every_story_claim_holds_by_default_and_fails_on_some_data(facts, create_facts):
    assert all(claim.holds(facts) for claim in STORY.values())
    collinear = Facts(facts.data, facts.grey_point.model_copy(update={"k": 99}), facts.stops)
    collinear.dots.points[:, 1] = 0  # so no change of unit alters the neighbours
    with_duplicate = facts.with_seeds(5, 6)
    with_duplicate.dots.points[-1] = with_duplicate.dots.points[0]  # one point with both labels
    cases = [
        with_duplicate,
        *(facts.with_seeds(seed, seed + 1) for seed in range(12)),
        create_facts((3, 5, 7, 9), noise=0.0),
        create_facts(noise=0.0),
        create_facts(dots=30),
        create_facts(noise=2.0),
        collinear,
    ]
    assert [name for name, claim in STORY.items() if all(map(claim.holds, cases))] == []
    assert not any(claim.holds(facts) for claim in SITUATIONS.values())


def test_seed_search_keeps_valid_seeds_and_returns_none_when_exhausted(facts):
    assert find_seeds(facts, STORY, list_seeds(facts.data.train_seed, 1)).data == facts.data
    assert find_seeds(facts, STORY, [1, 2]) is None
    assert list_seeds(2**32 - 1, 2) == [2**32 - 1, 0]
