"""Generates the quiz questions that show decision regions."""

import numpy as np

from knn.model.arrays import Floats, Ints
from knn.model.bounds import Bounds
from knn.model.contours import trace_contours
from knn.model.dataset import Dots
from knn.model.evaluation import Evaluation
from knn.model.exercises.exercise import Exercise, Plot, Values, VariantContext, create_answers
from knn.model.neighbours import compute_squared_distances, find_other_neighbours
from knn.model.regions import Regions, compute_regions

WINDOW = Bounds(np.zeros(2), np.array([12.0, 9.0]))
LATTICE_COLUMNS, LATTICE_ROWS, JITTER = 11, 9, 0.2
STRAY_CLEARANCE = 1.75  # beyond the six adjacent dots, so that they enclose the stray's island
EDGE_CLEARANCE = 1.3  # a dot nearer to the window's edge may have a cell that touches it
LABEL_NOISE, TEST_DOT_COUNT = 0.09, 1000
KS = 1, 7, 75  # overfits, fits well, underfits
STRAY_COUNTS = range(6, 13)  # enough to see, and too few to hide the true boundary
MIN_ERROR_RATIO = 1.3  # of each bad k's test errors to the good k's


def generate_islands(context: VariantContext) -> Exercise | None:
    """Return a quiz question on the number of islands in a plot of decision regions at k = 1.

    Return None if the random dots would make a poor question, so that the caller resamples.
    """
    rng, points = context.rng, _sample_lattice(context.rng)
    sides = _classify_by_wave(points[:, ::-1], WINDOW.centre[0], 0.9, rng.uniform(0, 2 * np.pi))
    labels = _add_strays(rng, points, sides ^ rng.randint(2), context.select_by_variant(4, 3, 5, 6))
    if labels is None:
        return None
    dots = Dots(points, labels)
    regions = compute_regions(dots, WINDOW, [1])[1]
    islands, contours = regions.islands, trace_contours(regions)
    stray_count = sum(len(island.find_strays(dots)) for island in islands)
    counts = np.bincount([island.label for island in islands], minlength=2)

    def describe_component(component: int) -> Values:
        member_labels = labels[regions.components[WINDOW.find_cells(points)] == component]
        return {"class": context.class_names[member_labels[0]], "held": len(member_labels)}

    left_to_right = dict.fromkeys(regions.components.T.ravel().tolist())
    parts = [describe_component(component) for component in left_to_right]
    wrong = create_answers(patches=len(parts), strays=stray_count, one_class=int(counts.max()))
    wrong["one_class"]["class"] = context.class_names[counts.argmax()]
    exercise = Exercise(
        {},
        {"answer": len(islands), "of_class_a": int(counts[0]), "of_class_b": int(counts[1])},
        wrong,
        [Plot(WINDOW, dots, parts=parts, contours=contours, solution=contours.island_contours)],
    )
    return exercise if exercise.has_distinct_answers else None


def generate_overfitted_map(context: VariantContext) -> Exercise | None:
    """Return a quiz question on which of three decision-region plots, at three k, is overfitted.

    Return None if the random dots do not give one clear answer, so that the caller resamples.
    """
    rng = context.rng
    phase = rng.uniform(0, 2 * np.pi)

    def classify(points: Floats) -> Ints:
        return _classify_by_wave(points, WINDOW.centre[1], 2.5, phase)

    def label_with_noise(points: Floats) -> Dots:
        return Dots(points, classify(points) ^ (rng.uniform(size=len(points)) < LABEL_NOISE))

    dots, (small_k, good_k, large_k) = label_with_noise(_sample_lattice(rng)), KS
    training_errors = Evaluation.from_test_set(dots, dots, KS).mistakes
    stray_count = training_errors[good_k]
    if training_errors[large_k] < 2 * stray_count or stray_count not in STRAY_COUNTS:
        return None
    test_dots = label_with_noise(rng.uniform(WINDOW.low, WINDOW.high, (TEST_DOT_COUNT, 2)))
    test_errors = Evaluation.from_test_set(dots, test_dots, KS).mistakes
    if min(test_errors[small_k], test_errors[large_k]) < MIN_ERROR_RATIO * test_errors[good_k]:
        return None
    regions = compute_regions(dots, WINDOW, KS)
    if len(regions[small_k].islands) < 3 or regions[good_k].islands or regions[large_k].islands:
        return None
    true_length = Regions.from_classifier(WINDOW, classify).boundary_length
    if max(regions[k].boundary_length for k in (good_k, large_k)) > 1.05 * true_length:
        return None  # a jagged boundary would look overfitted

    display_order = rng.permutation([good_k, large_k]).tolist()
    display_order.insert(context.select_by_variant(2, 0, 1), small_k)
    values_by_k: dict[int, Values] = {
        k: {
            "answer": number,
            "k": k,
            "islands": len(regions[k].islands),
            "training_mistakes": training_errors[k],
            "new_mistakes": test_errors[k],
        }
        for number, k in enumerate(display_order, start=1)
    }
    plots = [
        Plot(WINDOW, dots, values | {"number": values["answer"]}, [], trace_contours(regions[k]))
        for k, values in values_by_k.items()
    ]
    return Exercise(
        {"count": len(dots), "new_count": TEST_DOT_COUNT},
        values_by_k[small_k] | {"fewest_new_mistakes": test_errors[good_k]},
        {"good": values_by_k[good_k], "underfitted": values_by_k[large_k]},
        plots,
        is_numbered=True,
    )


def _sample_lattice(rng: np.random.RandomState) -> Floats:
    """Return a jittered hexagonal lattice, so that no dots overlap and every island is visible."""
    columns, rows = np.meshgrid(np.arange(LATTICE_COLUMNS), np.arange(LATTICE_ROWS))
    lattice = np.dstack([columns + rows % 2 / 2, rows]).reshape(-1, 2) + 0.6
    points = lattice * WINDOW.size / [LATTICE_COLUMNS + 0.7, LATTICE_ROWS + 0.2]
    return points + rng.uniform(-JITTER, JITTER, points.shape)


def _classify_by_wave(points: Floats, offset: float, amplitude: float, phase: float) -> Ints:
    """Return label 1 for each of `points` that is above a sine wave, and 0 for the rest."""
    return (points[:, 1] > offset + amplitude * np.sin(0.75 * points[:, 0] + phase)).astype(np.intp)


def _add_strays(
    rng: np.random.RandomState, points: Floats, labels: Ints, island_count: int
) -> Ints | None:
    """Return `labels` with some flipped to create `island_count` islands, or None if too many.

    The first island is a pair of adjacent `points`, and each of the others is a single point.
    """
    is_near = compute_squared_distances(points, points) < STRAY_CLEARANCE**2
    is_interior = (abs(points - WINDOW.centre) < WINDOW.size / 2 - EDGE_CLEARANCE).all(axis=1)
    is_free = is_interior & ~(is_near & (labels[:, None] != labels)).any(axis=1)
    labels, nearest_others = labels.copy(), find_other_neighbours(points, 1)[:, 0]
    for index in range(island_count):
        is_pair = index == 0
        candidates = np.flatnonzero(is_free & is_free[nearest_others] if is_pair else is_free)
        if not len(candidates):
            return None
        dot = rng.choice(candidates)
        group = [dot, nearest_others[dot]] if is_pair else [dot]
        labels[group] ^= 1
        is_free &= ~is_near[group].any(axis=0)
    return labels
