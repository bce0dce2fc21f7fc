"""Tests the opening question and edited templates, without a browser."""

import re
from copy import copy
from dataclasses import replace
from itertools import chain, repeat

import pytest

from knn.audio.video_metadata import VideoMetadata
from knn.export.templates import capitalise_first_word
from knn.export.web.pages import PageRenderer
from knn.export.web.question import compute_outcome, load_question, select_displayed_ks
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from tests.support.diagnostics import collect_diagnostics

QUESTION_FILE = "assets/templates/question.toml"
COURSE_TEMPLATES = "assets/templates/course"


def render_course_page(workspace):
    lesson = load_lesson(workspace.project, check_claims=False)
    timeline = prepare_takes(lesson, voiced=False).build_timeline("uses", 15)
    scene = lesson.script.scene_scripts["uses"], timeline, 0
    videos = {"short": VideoMetadata.from_scenes("knn-short", "Short", [scene], 40)}
    return PageRenderer(lesson).render_course(videos, None, load_question(lesson))


def test_outcome_is_the_rank_of_k_equal_to_one(default_lesson):
    outcomes = set()
    for seed in range(150):
        facts = default_lesson.facts.with_seeds(default_lesson.facts.data.train_seed, seed)
        k1_errors, *other_errors = facts.new.mistakes.values()
        is_best, is_worst = k1_errors <= min(other_errors), k1_errors >= max(other_errors)
        expected = "best" if is_best else "worst" if is_worst else "between"
        assert compute_outcome(facts) == expected
        k1_errors, *other_errors = (facts.new.mistakes[k] for k in select_displayed_ks(facts))
        assert (k1_errors <= min(other_errors)) == (expected == "best")
        assert expected == "best" or (k1_errors >= max(other_errors)) == (expected == "worst")
        outcomes.add(expected)
    assert outcomes == {"best", "between", "worst"}


def test_remark_is_omitted_when_its_claim_is_false(workspace):
    assert "5 fall inside islands" in render_course_page(workspace)
    workspace.replace_text("assets/lesson.toml", "noise = 0.3", "noise = 0")
    page = render_course_page(workspace)
    assert re.search("no other k on the slider beats k = 1|k = 1 ties with every", page)
    for false_remark in ("inside islands", "comes last", "most mistakes on average"):
        assert false_remark not in page


@pytest.mark.parametrize(
    ("error_counts", "answer"),
    [
        ([5, 5, 5], "k = 1 ties with every other k"),
        ([4, 4, 5], "no other k on the slider beats k = 1"),
        ([5, 4, 6], "neither the best nor the worst"),
        ([5, 4, 5], "k = 1 shares last place"),
        ([5, 4, 4], "k = 1 comes last"),
    ],
)
def test_answer_accounts_for_ties(default_lesson, error_counts, answer):
    facts = copy(default_lesson.facts)
    counts = dict(zip(facts.ks, chain(error_counts, repeat(error_counts[-1])), strict=False))
    misclassified = {k: facts.new.misclassified[k][:count] for k, count in counts.items()}
    vars(facts)["new"] = replace(facts.new, misclassified=misclassified)
    assert answer in load_question(replace(default_lesson, facts=facts)).answer


def test_edited_question_is_interpolated_and_escaped(workspace):
    workspace.replace_text(QUESTION_FILE, "Will k = 1 be", "Of {dots} <dots>, will k = 1 be")
    assert "Of 100 &lt;dots&gt;, will" in render_course_page(workspace)


def test_lesson_without_templates_uses_the_bundled_ones(workspace):
    expected = render_course_page(workspace)
    (workspace.path / "assets/templates").rename(workspace.path / "elsewhere")
    assert render_course_page(workspace) == expected


def test_query_point_is_named_after_its_colour(workspace, default_lesson):
    workspace.replace_text("assets/lesson.toml", default_lesson.settings.colours.point, "#FFFFFF")
    page = render_course_page(workspace)
    assert "Drag the white point" in page
    assert 'aria-label="White point"' in page
    assert "grey" not in re.sub(r"base64,[^)]*", "", page).partition("instrument-data")[0].lower()


@pytest.mark.parametrize(
    ("label", "expected"), [("new-dot errors", "New-dot errors"), ("k-NN", "k-NN"), ("pH", "pH")]
)
def test_capitalisation_preserves_names(label, expected):
    assert capitalise_first_word(label) == expected


def test_course_page_renders_with_a_single_theme(default_lesson):
    settings = default_lesson.settings
    only_dark = settings.model_copy(update={"themes": {"dark": settings.colours}})
    page = PageRenderer(replace(default_lesson, settings=only_dark)).render_course({}, None, None)
    assert "color-scheme: dark" in page
    assert "color-scheme: light" not in page


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "value"),
    [
        (QUESTION_FILE, "{other_sets}", "{other_set}", "unknown-placeholder", "'other_sets'"),
        (
            QUESTION_FILE,
            "best-k-wanders =",
            "best-k-wonders =",
            "unknown-claim",
            "'best-k-wanders'",
        ),
        (QUESTION_FILE, "settled_in =", "setled_in =", "unknown-key", "'settled_in'"),
        (QUESTION_FILE, '"new_dots"', "12345", "invalid-value", "settled_in = 12345"),
        (QUESTION_FILE, '"new_dots"', "“new_dots”", "invalid-toml", "curly quotes"),
        (
            f"{COURSE_TEMPLATES}/answer.html",
            "question.answer",
            "question.anser",
            "template-error",
            "anser",
        ),
        (
            f"{COURSE_TEMPLATES}/film.html",
            "{% endif %}",
            "{% endiff %}",
            "template-error",
            "endiff",
        ),
        (
            f"{COURSE_TEMPLATES}/page.html",
            "course/film.html",
            "course/flim.html",
            "template-error",
            "flim",
        ),
    ],
)
def test_template_error_is_reported_at_its_line(workspace, file, old, new, code, value):
    workspace.replace_text(file, old, new)
    diagnostics = collect_diagnostics(render_course_page, workspace)
    expected = code, workspace.path / file, workspace.find_line_number(file, new)
    assert any(
        (diagnostic.code, diagnostic.file, diagnostic.line) == expected and value in str(diagnostic)
        for diagnostic in diagnostics
    ), diagnostics
