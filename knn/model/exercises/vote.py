"""Generates the quiz question that asks for the result of a vote in a scatter plot."""

import numpy as np

from knn.model.arrays import Floats
from knn.model.bounds import Bounds
from knn.model.dataset import Dots
from knn.model.exercises.exercise import Exercise, Plot, Values, VariantContext
from knn.model.neighbours import Ballot, compute_squared_distances, find_neighbours

WINDOW = Bounds(np.array([-6.0, -4.5]), np.array([6.0, 4.5]))
QUERY = np.zeros(2)
# Ranges of distance from the query, with gaps between them that are visible on a phone.
NEAREST_BAND, NEIGHBOUR_BAND, OUTER_BAND = (0.9, 1.1), (1.6, 2.6), (3.5, 5.6)
OUTER_DOT_COUNT, CANDIDATE_COUNT = 6, 200
MIN_SEPARATION, MARGIN = 1.0, 0.5  # from a dot to any other, and to the window's edge


def generate_vote(context: VariantContext) -> Exercise | None:
    """Return a quiz question on which class wins at a plotted query point, and by what vote.

    Return None if the random dots would make a poor question, so that the caller resamples.
    """
    k = context.select_by_variant(5, 3, 7)
    bands = [NEAREST_BAND, *[NEIGHBOUR_BAND] * (k - 1), *[OUTER_BAND] * OUTER_DOT_COUNT]
    points = _sample_in_bands(context.rng, bands)
    if len(points) < len(bands):
        return None
    dots = Dots(points, context.rng.randint(2, size=len(points)).astype(np.intp))
    correct, nearest, everyone = (Ballot.from_query(dots, QUERY, n) for n in (k, 1, len(dots)))
    x_only = Ballot.from_neighbours(dots, QUERY, find_neighbours(points[:, :1], QUERY[:1], k)[0])
    # Two choices name each class, so that the class does not reveal the correct choice.
    winner = context.select_by_variant(1, 0)
    if not correct.winner == everyone.winner == winner != nearest.winner == x_only.winner:
        return None

    def describe_ballot(ballot: Ballot) -> Values:
        return {
            "answer": context.class_names[ballot.winner],
            "other_class": context.class_names[1 - ballot.winner],
            "votes_for": ballot.votes_for,
            "votes_against": ballot.votes_against,
        }

    left_to_right = Ballot.from_neighbours(dots, QUERY, points[:, 0].argsort())
    plot = Plot(
        WINDOW,
        dots,
        parts=[
            {"class": context.class_names[label], "distance": round(float(distance), 1)}
            for label, distance in zip(left_to_right.labels, left_to_right.distances, strict=True)
        ],
        point=QUERY,
        guides=[_build_circle(radius) for radius in range(1, 8)],
        solution=[_build_circle((NEIGHBOUR_BAND[1] + OUTER_BAND[0]) / 2)],
    )
    wrong = {
        "nearest": describe_ballot(nearest),
        "everyone": describe_ballot(everyone),
        "one_feature": describe_ballot(x_only),
    }
    return Exercise({"k": k, "count": len(dots)}, describe_ballot(correct), wrong, [plot])


def _to_unit_vectors(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _build_circle(radius: float) -> Floats:
    return radius * _to_unit_vectors(np.linspace(0, 2 * np.pi, 90))


def _sample_in_bands(rng: np.random.RandomState, bands: list[tuple[float, float]]) -> Floats:
    """Return a random point for each (min, max) distance from the origin in `bands`.

    Points stay apart and inside the plot. A band in which no sampled point fits is omitted.
    """
    points = np.empty((0, 2))
    for band in bands:
        angles = rng.uniform(0, 2 * np.pi, CANDIDATE_COUNT)
        candidates = rng.uniform(*band, (CANDIDATE_COUNT, 1)) * _to_unit_vectors(angles)
        is_clear = (compute_squared_distances(points, candidates) > MIN_SEPARATION**2).all(axis=1)
        is_inside = (abs(candidates) < WINDOW.high - MARGIN).all(axis=1)
        points = np.vstack([points, candidates[is_clear & is_inside][:1]])
    return points
