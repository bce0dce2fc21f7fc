"""Solves each computed quiz question with scikit-learn, from only what a student is shown."""

import re

import numpy as np
from skimage.measure import label, regionprops
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors


def parse_numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def parse_table(question):
    return np.array(question.rows, dtype=float)


def fit_classifier(dots, k):
    return KNeighborsClassifier(k).fit(dots.points, dots.labels)


def solve_vote(question, class_names):
    (k,), plot = map(int, parse_numbers(question.text)), question.figures[0].plot
    model = fit_classifier(plot.dots, k)
    (distances,), _ = model.kneighbors([plot.point], k + 1)
    assert distances[k] > 1.3 * distances[k - 1], "the k nearest dots must be unambiguous"
    votes = np.rint(k * model.predict_proba([plot.point])[0]).astype(int)

    described_dots = re.findall(r"class (.+?), ([\d.]+) away", question.figures[0].description)
    voters = [name for name, _ in sorted(described_dots, key=lambda entry: float(entry[1]))[:k]]
    assert [voters.count(name) for name in class_names] == votes.tolist()
    return f"Class {class_names[votes.argmax()]}, by {votes.max()} votes to {votes.min()}"


def solve_distance(question, class_names):
    point, dot = np.reshape(parse_numbers(question.text), (2, 1, 2))
    return f"{euclidean_distances(point, dot).item():g}"


def solve_islands(question, class_names):
    """Count islands on an independent grid, whose cells are two pixels wide on a phone."""
    plot = question.figures[0].plot
    low, high = plot.window.corners
    grid = np.meshgrid(np.linspace(low[0], high[0], 140), np.linspace(low[1], high[1], 105))
    points = np.dstack(grid).reshape(-1, 2)
    classes = fit_classifier(plot.dots, 1).predict(points).reshape(105, 140)
    components = sorted(regionprops(label(classes + 1)), key=lambda region: region.area)
    for island in components[:-2]:
        top, left, bottom, right = island.bbox
        assert min(bottom - top, right - left) >= 8, "an island must be easy to see"
        assert 0 < top < bottom < 105, "an island must not touch the frame"
        assert 0 < left < right < 140, "an island must not touch the frame"
    assert question.figures[0].description.count("a patch of") == len(components)
    return str(len(components) - 2)


def solve_overfitted_map(question, class_names):
    error_free_captions = []
    for figure in question.figures:
        dots, k = figure.plot.dots, figure.plot.values["k"]
        error_count = int((fit_classifier(dots, k).predict(dots.points) != dots.labels).sum())
        assert f"leaves {error_count or 'no'} dots" in figure.description
        assert bool(figure.plot.contours.island_contours) == (not error_count)
        error_free_captions += [] if error_count else [figure.caption]
    (caption,) = error_free_captions
    test_errors, _, min_test_errors = parse_numbers(question.why.replace("1,000", "1000"))[-3:]
    assert test_errors > min_test_errors
    return caption


def solve_every_dot_votes(question, class_names):
    *sizes, k = map(int, parse_numbers(question.text))
    points, labels = np.random.RandomState(0).normal(size=(sum(sizes), 2)), np.repeat([0, 1], sizes)
    return str((KNeighborsClassifier(k).fit(points, labels).predict(points) != labels).sum())


def solve_choose_k(question, class_names):
    ks, _, validation_errors, _ = parse_table(question).T
    assert (validation_errors == validation_errors.min()).sum() == 1
    return f"k\N{NBSP}=\N{NBSP}{ks[validation_errors.argmin()]:g}"


def solve_units(question, class_names):
    rows = parse_table(question)
    indices = NearestNeighbors(n_neighbors=1).fit(rows[:, 1:] * [1, 1000]).kneighbors([[0, 0]])[1]
    return f"Dot {rows[indices.item(), 0]:g}"


def solve_regression(question, class_names):
    (k,), rows = map(int, parse_numbers(question.text)), parse_table(question)
    assert len(set(rows[:, 1])) == len(rows), "station distances must be distinct"
    model = KNeighborsRegressor(k).fit(rows[:, 1:2], rows[:, 2])
    return f"{model.predict([[0]]).item():g} °C"


SOLVERS = {
    "vote": solve_vote,
    "distance": solve_distance,
    "islands": solve_islands,
    "overfitted_map": solve_overfitted_map,
    "every_dot_votes": solve_every_dot_votes,
    "choose_k": solve_choose_k,
    "units": solve_units,
    "regression": solve_regression,
}


def assert_answer_keys(quiz, class_names=("A", "B")):
    """Assert that the solvers agree with `quiz`, and that every question's choices are valid."""
    questions = {question.name: question for question in quiz.questions if question.is_computed}
    assert list(questions) == list(SOLVERS)
    for name, question in questions.items():
        expected = SOLVERS[name](question, class_names)
        assert [choice.text for choice in question.choices if choice.is_right] == [expected]
    for question in quiz.questions:
        texts = [choice.text for choice in question.choices]
        assert len(set(texts)) == len(texts) >= 3
        assert all(choice.is_right == (not choice.feedback) for choice in question.choices)
