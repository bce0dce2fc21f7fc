"""Checks the quiz's answer keys and distractors against scikit-learn."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn.export.quiz import build_quiz
from knn.lesson.loading import load_lesson
from knn.model.crescents import generate_crescents
from knn.model.exercises import Variant, arithmetic
from tests.support.quiz_solver import assert_answer_keys, fit_classifier, parse_numbers, parse_table


def find_question(quiz, name):
    return next(question for question in quiz.questions if question.name == name)


def format_content(question):
    return repr((question.text, question.rows, [figure.plot.dots for figure in question.figures]))


def test_each_key_on_the_page_agrees_with_scikit_learn(quiz):
    assert len(quiz.questions) == 10
    assert_answer_keys(quiz)


def test_each_wrong_choice_follows_from_its_misconception(quiz):
    def find_choice(question, feedback):
        return next(choice.text for choice in question.choices if feedback in choice.feedback)

    vote = find_question(quiz, "vote")
    dots, (k,) = vote.figures[0].plot.dots, map(int, parse_numbers(vote.text))
    for feedback, neighbour_count, feature_count in (
        ("only the", 1, 2),
        ("all", len(dots), 2),
        ("side", k, 1),
    ):
        model = KNeighborsClassifier(neighbour_count).fit(
            dots.points[:, :feature_count], dots.labels
        )
        votes = np.rint(neighbour_count * model.predict_proba([[0] * feature_count])[0])
        assert find_choice(vote, feedback).startswith(f"Class {'AB'[votes.argmax()]},")
        assert parse_numbers(find_choice(vote, feedback)) == [votes.max(), votes.min()]

    regression = find_question(quiz, "regression")
    rows = parse_table(regression)
    for feedback, neighbour_count in (("copies", 1), ("averages all", len(rows))):
        model = KNeighborsRegressor(neighbour_count).fit(rows[:, 1:2], rows[:, 2])
        assert parse_numbers(find_choice(regression, feedback)) == model.predict([[0]]).tolist()


def test_the_table_for_choosing_k_agrees_with_scikit_learn(monkeypatch):
    generated_sets = []

    def record_crescents(*arguments):
        generated_sets.append(generate_crescents(*arguments))
        return generated_sets[-1]

    monkeypatch.setattr(arithmetic, "generate_crescents", record_crescents)
    rows = Variant(0, 0, ("A", "B")).generate_exercise("choose_k").rows
    dots, test_dots = generated_sets[-2:]
    for k, *counts in rows:
        model = fit_classifier(dots, k)
        # With no queries, scikit-learn leaves each dot out of its own vote.
        trials = (dots.points, dots), (None, dots), (test_dots.points, test_dots)
        expected = [(model.predict(points) != truth.labels).sum() for points, truth in trials]
        assert counts == expected


def assert_zero_score_is_true(lesson, quiz):
    question, dataset = find_question(quiz, "zero_training_score"), lesson.facts.dataset
    model = fit_classifier(dataset.training, 1)
    has_no_errors = model.score(dataset.training.points, dataset.training.labels) == 1
    assert question.text.startswith("With" if has_no_errors else "Suppose")
    error_count = int((model.predict(dataset.new.points) != dataset.new.labels).sum())
    expected = {0: "no mistakes", 1: "one mistake"}.get(error_count, f"{error_count} mistakes")
    assert question.why.endswith(f"makes {expected}.")
    assert len(dataset.new) in parse_numbers(question.why)


def test_zero_training_score_question_quotes_true_counts(default_lesson, quiz):
    assert_zero_score_is_true(default_lesson, quiz)


def test_the_plain_questions_state_what_scikit_learn_finds(default_lesson):
    dataset = default_lesson.facts.dataset
    points, random_labels = dataset.training.points, np.random.RandomState(0).randint(2, size=100)
    assert KNeighborsClassifier(1).fit(points, random_labels).score(points, random_labels) == 1

    def compute_disagreement(k):
        training_sets = dataset.create_other_training_sets(4)
        predictions = [
            fit_classifier(dots, k).predict(dataset.new.points) for dots in training_sets
        ]
        return np.mean([first != second for first, second in combinations(predictions, 2)])

    assert compute_disagreement(1) > 1.5 * compute_disagreement(15)


def test_neither_index_nor_length_reveals_the_correct_choice(quiz):
    index_counts = Counter(question.right_place for question in quiz.questions)
    assert len(index_counts) == 4
    assert max(index_counts.values()) <= 3
    for question in quiz.questions:
        lengths = [len(choice.text) for choice in question.choices]
        right_length = lengths.pop(question.right_place)
        assert min(lengths) <= right_length <= max(lengths), question.name


@settings(max_examples=8)
@given(st.integers(0, 20), st.integers(0, 2**32 - 1))
def test_misconceptions_give_distinct_answers(number, seed):
    for kind in ("distance", "every_dot_votes", "regression"):
        assert Variant(number, seed, ("A", "B")).generate_exercise(kind).has_distinct_answers


@pytest.mark.thorough
def test_variants_are_correct_and_distinct(default_lesson):
    variants = [*((number, 0) for number in range(7)), (1, 2**32 - 1), (20, 5)]
    quizzes = [build_quiz(default_lesson, variant=number, seed=seed) for number, seed in variants]
    for quiz in quizzes:
        assert_answer_keys(quiz)
    for pool in zip(*(quiz.questions for quiz in quizzes[:7]), strict=True):
        if pool[0].is_computed:
            assert len(set(map(format_content, pool))) == len(pool)
            assert len({question.choices[question.right_place].text for question in pool}) > 1
            assert len({question.right_place for question in pool}) > 1


@pytest.mark.thorough
@pytest.mark.parametrize(("dots", "noise"), [(30, 0.3), (300, 0.5), (100, 0)])
def test_quiz_is_correct_for_other_crescents(workspace, dots, noise):
    workspace.replace_text("assets/lesson.toml", "dots = 100", f"dots = {dots}")
    workspace.replace_text("assets/lesson.toml", "noise = 0.3", f"noise = {noise}")
    lesson = load_lesson(workspace.project, check_claims=False)
    assert_zero_score_is_true(lesson, build_quiz(lesson))


@pytest.mark.thorough
def test_quiz_is_correct_for_a_table_in_american_spelling(workspace):
    class_names = "grey one", "neighbour"
    # Each point occurs with both labels, so k = 1 makes training errors.
    points = np.tile(np.random.RandomState(0).normal(size=(50, 2)), (2, 1))
    rows = [f"{x},{y},{class_names[row // 50]}" for row, (x, y) in enumerate(points)]
    (workspace.path / "assets/twins.csv").write_text("\n".join(["length,width,kind", *rows]))
    settings = (
        '[table]\nfile = "twins.csv"\nfeatures = ["length", "width"]\nlabel = "kind"\n'
        '[course]\nspelling = "american"\n[slider]'
    )
    workspace.replace_text("assets/lesson.toml", "[slider]", settings)
    lesson = load_lesson(workspace.project, check_claims=False)
    quiz = build_quiz(lesson, lesson.project.list_scene_names())
    assert_answer_keys(quiz, class_names)
    assert find_question(quiz, "zero_training_score").text.startswith("Suppose")
    assert "its own nearest neighbor," in find_question(quiz, "zero_training_score").why
    assert "in millimeters" in find_question(quiz, "units").text
