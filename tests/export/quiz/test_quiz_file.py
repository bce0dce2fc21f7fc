"""Tests how quiz.toml is read, and the diagnostics for errors in it."""

import re
import tomllib
from dataclasses import replace

import pytest
import tomlkit

from knn.core.project import BUNDLED_DIRECTORY
from knn.export.quiz import build_quiz, render_quiz_section
from knn.model.exercises import GENERATORS
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic

BUNDLED_QUIZ = (BUNDLED_DIRECTORY / "assets" / "quiz.toml").read_text("utf-8")
PLAIN_QUESTION = """[questions.own_one]
ask = "How many of the {dots} dots?"
right = 5
wrong.a.choice = "[if not one-is-faultless]never[end]"
wrong.b.choice = "All"
"""


def list_question_names(lesson, *scenes):
    return [question.name for question in build_quiz(lesson, *scenes).questions]


def test_a_lesson_without_the_file_uses_the_bundled_one(create_lesson, quiz):
    lesson = create_lesson("")
    assert render_quiz_section(lesson) == ""
    (lesson.project.assets_directory / "quiz.toml").unlink()
    assert list_question_names(lesson) == [question.name for question in quiz.questions]


def test_bundled_quiz_uses_every_generator():
    questions = tomllib.loads(BUNDLED_QUIZ)["questions"].values()
    assert {question.get("computed") for question in questions} == {None, *GENERATORS}


def test_questions_can_be_dropped_moved_and_added(create_lesson):
    questions = tomllib.loads(BUNDLED_QUIZ)["questions"]
    del questions["vote"]["wrong"]["nearest"]
    reordered = tomlkit.dumps({"questions": {name: questions[name] for name in ("units", "vote")}})
    with_bom_and_crlf = "\ufeff" + (PLAIN_QUESTION + reordered).replace("\n", "\r\n")
    custom, units, vote = build_quiz(create_lesson(with_bom_and_crlf)).questions
    assert (custom.title, custom.text) == ("Own one", "How many of the 100 dots?")
    assert {choice.text: choice.is_right for choice in custom.choices} == {"5": True, "All": False}
    assert (units.name, len(vote.choices)) == ("units", 3)


@pytest.mark.parametrize("file", ["assets/quiz.toml", "docs/quiz.md"])
def test_documented_example_is_valid(create_lesson, file):
    text = (BUNDLED_DIRECTORY / file).read_text("utf-8")
    example = re.search(r"\[questions\.ties\]\n.*?\n(\n|```)", text, re.DOTALL)[0]
    assert list_question_names(create_lesson(example.replace("# ", "").replace("```", ""))) == [
        "ties"
    ]


def test_question_is_omitted_if_its_scene_or_condition_does_not_apply(
    default_lesson, create_lesson
):
    assert list_question_names(default_lesson, ["regions", "cost"]) == ["islands"]
    assert render_quiz_section(default_lesson, ["cost"]) == ""
    assert (
        list_question_names(
            create_lesson(
                PLAIN_QUESTION.replace("How", "[if dots > 100]How").replace("?", "?[end]")
            )
        )
        == []
    )


def test_quiz_can_quote_a_custom_placeholder(create_lesson):
    lesson = replace(
        create_lesson(PLAIN_QUESTION.replace("{dots}", "{sample_size}")),
        custom_placeholders={"sample_size": 7},
    )
    assert build_quiz(lesson).questions[0].text == "How many of the 7 dots?"


@pytest.mark.parametrize(
    ("old", "new", "code", "values"),
    [
        ("{gap_x} and", "{gap_z} and", "unknown-placeholder", ["'gap_z'", "'gap_y'"]),
        ("predict for the farm", "predict, {answer}", "unknown-placeholder", ["'answer'"]),
        ("[else]Suppose", "[else]Suppose {dotz}", "unknown-placeholder", ["'dotz'"]),
        ('computed = "units"', 'computed = "unit"', "unknown-question-kind", ["'unit'", "'units'"]),
        ('taught_in = "units"', 'taught_in = "unts"', "unknown-scene", ["'unts'"]),
        ('right = "{answer} °C"', 'right = "9 °C"', "hard-coded-answer", ["regression.right"]),
        ('right = "Dot', 'rihgt = "Dot', "unknown-key", ["rihgt", "'right'"]),
        ("wrong.commonest.feedback", "wrong.commonest.feedbak", "unknown-key", ["'feedback'"]),
        (
            "wrong.test.choice",
            'wrong.own.choice = "{dots}"\nwrong.test.choice',
            "unknown-choice",
            ["'own'"],
        ),
        ('"Too much bias: lower k"', '"too much  bias: raise k"', "duplicate-choice", ["raise k"]),
        ('"Too much variance: raise k"', '""', "empty-choice", [".right"]),
        ('["k", "Training",', '["k",', "wrong-column-count", ["3", "4 columns"]),
        ('"Fresh training dots"', '"\\frac"', "control-character", ["\\\\"]),
        ('"Fresh training dots"', "“Fresh”", "invalid-toml", ["curly quotes"]),
        ('"Fresh training dots"', '["Fresh"]', "invalid-value", ['title = "']),
        ("[questions.units]", "[question.units]", "unknown-key", ["'questions'"]),
        ("[questions.units]", "[questions.vote]", "invalid-toml", []),
    ],
)
def test_error_is_reported_at_its_line(create_lesson, old, new, code, values):
    before, _, after = BUNDLED_QUIZ.rpartition(old)
    (diagnostic,) = collect_diagnostics(build_quiz, create_lesson(before + new + after))
    assert (diagnostic.code, diagnostic.file.name) == (code, "quiz.toml")
    for value in values:
        assert value in f"{diagnostic.message} {diagnostic.hint}"
    # An error in a multi-line string is reported at the string's first line.
    assert diagnostic.line == before.count("\n") + 1 - before.endswith("\\\n")


@pytest.mark.parametrize("key", ["ask", "right", "description", "description_part"])
def test_missing_key_is_reported_at_its_question(create_lesson, key):
    before, heading, after = BUNDLED_QUIZ.partition("[questions.islands]")
    lesson = create_lesson(before + heading + re.sub(f"\n{key} = .*", "", after, count=1))
    (diagnostic,) = collect_diagnostics(build_quiz, lesson)
    assert (diagnostic.code, diagnostic.line) == ("missing-key", before.count("\n") + 1)
    assert f"{key}'" in diagnostic.message


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("How many of the {dots} dots?", " ", "empty-question", 2),
        ("right = 5", 'caption = "Map"\nright = 5', "unused-key", 3),
        ("right = 5", 'columns = ["k"]\nright = 5', "unused-key", 3),
        ('"All"', '""', "too-few-choices", 1),
    ],
)
def test_error_in_a_plain_question_is_reported_at_its_line(create_lesson, old, new, code, line):
    (diagnostic,) = collect_diagnostics(build_quiz, create_lesson(PLAIN_QUESTION.replace(old, new)))
    assert (diagnostic.code, diagnostic.line) == (code, line)


def test_more_than_50_questions_are_rejected(create_lesson):
    lesson = create_lesson(
        "".join(PLAIN_QUESTION.replace("own_one", f"q{index}") for index in range(51))
    )
    with expect_diagnostic("value-too-long", "questions", 50):
        build_quiz(lesson)
