"""Generates the quiz questions that are solved from a few numbers or a small table."""

import numpy as np

from knn.model.crescents import generate_crescents
from knn.model.dataset import Dots
from knn.model.evaluation import Evaluation
from knn.model.exercises.exercise import Exercise, VariantContext, create_answers
from knn.model.facts import MILLIMETRES_PER_METRE
from knn.model.neighbours import (
    compute_rescaled_ballot,
    compute_squared_distances,
    find_neighbours,
    predict_values,
)

# These give integer distances. Otherwise only the correct choice would have a decimal point.
PYTHAGOREAN_LEGS = (6, 8), (5, 12), (3, 4), (9, 12), (8, 15), (12, 16)
STATION_COUNT, REGRESSION_K = 6, 3
CANDIDATE_KS, NOISE = (1, 5, 15, 61), 0.3
MIN_ERROR_MARGIN = 3  # errors between the best k and the second best


def generate_distance(context: VariantContext) -> Exercise | None:
    """Return a quiz question that asks for the Euclidean distance between two random points."""
    rng = context.rng
    offsets = rng.permutation(context.select_by_variant(*PYTHAGOREAN_LEGS))
    corners = rng.randint(1, 9, 2) + np.array([[0, 0], offsets])
    point, dot = np.column_stack([rng.permutation(feature) for feature in corners.T])
    squared = int(compute_squared_distances(dot[None], point[None]).item())
    names = "point_x", "point_y", "dot_x", "dot_y", "gap_x", "gap_y"
    return Exercise(
        dict(zip(names, np.r_[point, dot, offsets].tolist(), strict=True)),
        {"answer": squared**0.5, "squared": squared},
        create_answers(added=int(offsets.sum()), no_root=squared, larger_gap=int(offsets.max())),
    )


def generate_every_dot_votes(context: VariantContext) -> Exercise | None:
    """Return a quiz question on the training error count when k equals the number of dots.

    Return None if two choices would be equal, so that the caller resamples.
    """
    k = 31 + 10 * context.variant
    minority_count = context.rng.randint(k // 4, k // 2 - 1)
    majority_label = context.select_by_variant(0, 1)
    labels = np.repeat([majority_label, 1 - majority_label], [k - minority_count, minority_count])
    dots = Dots(context.rng.uniform(size=(k, 2)), labels)
    count_a, count_b = np.bincount(labels).tolist()
    exercise = Exercise(
        {"k": k, "of_class_a": count_a, "of_class_b": count_b},
        {
            "answer": Evaluation.from_test_set(dots, dots, [k]).mistakes[k],
            "winner": context.class_names[majority_label],
            "loser": context.class_names[1 - majority_label],
        },
        create_answers(own_vote=0, larger_class=k - minority_count, margin=k - 2 * minority_count),
    )
    return exercise if exercise.has_distinct_answers else None


def generate_choose_k(context: VariantContext) -> Exercise | None:
    """Return a quiz question on choosing k from training, leave-one-out and test error counts.

    Return None if the random data do not give one clear answer, so that the caller resamples.
    """
    ks = CANDIDATE_KS
    dots, test_dots = (generate_crescents(80, NOISE, context.rng.randint(2**31)) for _ in range(2))
    validation = Evaluation.from_leave_one_out(dots, ks)
    expected_k = context.select_by_variant(*ks[1:3])
    min_errors, second_min_errors, *_ = sorted(validation.mistakes.values())
    if second_min_errors - min_errors < MIN_ERROR_MARGIN or validation.best_ks != [expected_k]:
        return None
    training = Evaluation.from_test_set(dots, dots, ks)
    test = Evaluation.from_test_set(dots, test_dots, ks)
    exercise = Exercise(
        {"count": len(dots)},
        {"answer": expected_k, "mistakes": min_errors},
        create_answers(training=training.best_ks[0], test=test.best_ks[0], largest=ks[-1]),
        rows=[[k, training.mistakes[k], validation.mistakes[k], test.mistakes[k]] for k in ks],
    )
    return exercise if exercise.has_distinct_answers and len(test.best_ks) == 1 else None


def generate_units(context: VariantContext) -> Exercise | None:
    """Return a quiz question on which dot is nearest once y changes from metres to millimetres.

    Return None if the random data would make a poor question, so that the caller resamples.
    """
    offsets = np.column_stack([context.rng.permutation(9)[:4] + 1 for _ in range(2)])
    dots = Dots(offsets.astype(float), np.zeros(len(offsets), np.intp))
    in_metres = compute_rescaled_ballot(dots, np.zeros(2), 2, 1)
    in_millimetres = compute_rescaled_ballot(dots, np.zeros(2), 2, MILLIMETRES_PER_METRE)
    nearest_index = int(in_millimetres.neighbours[0])
    exercise = Exercise(
        {},
        {
            "answer": nearest_index + 1,
            "gap": int(offsets[nearest_index, 1]) * MILLIMETRES_PER_METRE,
        },
        create_answers(
            unchanged=int(in_metres.neighbours[0]) + 1,
            other_feature=int(offsets[:, 0].argmin()) + 1,
            largest=int(offsets[:, 1].argmax()) + 1,
        ),
        rows=[[number, *row] for number, row in enumerate(offsets.tolist(), start=1)],
        is_numbered=True,
    )
    is_unambiguous = in_metres.distances[1] > 1.2 * in_metres.distances[0]
    is_in_expected_row = nearest_index == context.select_by_variant(1, 3, 0, 2)
    is_accepted = exercise.has_distinct_answers and is_unambiguous and is_in_expected_row
    return exercise if is_accepted else None


def generate_regression(context: VariantContext) -> Exercise | None:
    """Return a quiz question on predicting a temperature by k-NN, from a table of stations.

    Return None if the choices are not distinct integers, so that the caller resamples.
    """
    rng, k = context.rng, REGRESSION_K
    distances = rng.permutation(12)[:STATION_COUNT, None] + 1.0
    neighbours = find_neighbours(distances, [0], k)[0]
    readings = rng.randint(4, 25) + rng.randint(-4, 9, STATION_COUNT).astype(float)
    # Repeat a reading, so that the misconception of taking a vote has an answer.
    mode = readings[neighbours[2]] = readings[neighbours[1]].item()
    prediction, nearest_reading, overall_mean = (
        predict_values(distances, readings, [0], count).item() for count in (k, 1, STATION_COUNT)
    )
    table = np.column_stack([np.arange(STATION_COUNT) + 1, distances, readings]).astype(int)
    exercise = Exercise(
        {"k": k, "count": STATION_COUNT},
        {"answer": prediction, "sum": " + ".join(f"{value:g}" for value in readings[neighbours])},
        create_answers(nearest=nearest_reading, everyone=overall_mean, commonest=mode),
        rows=table.tolist(),
    )
    are_integers = prediction.is_integer() and overall_mean.is_integer()
    return exercise if exercise.has_distinct_answers and are_integers else None
