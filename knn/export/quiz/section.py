"""Renders the quiz as a section of the course page."""

from collections.abc import Collection
from functools import partial

from markupsafe import Markup

from knn.core.digests import compute_digest
from knn.export.quiz.builder import build_quiz
from knn.export.quiz.images import render_inline_svg
from knn.export.quiz.questions import Quiz
from knn.export.templates import TemplateRenderer
from knn.lesson.lesson import Lesson


def render_quiz_section(lesson: Lesson, scenes: Collection[str] | None = None) -> Markup:
    """Return the quiz's HTML with its style and script, or "" if no question applies to `scenes`.

    `scenes` default to those of all the cuts.
    """
    quiz, templates = build_quiz(lesson, scenes), TemplateRenderer(lesson)
    if not quiz.questions:
        return Markup()
    edition, render_figure = _compute_edition(quiz), partial(render_inline_svg, templates)
    html = templates.render("quiz/section.html", quiz=quiz, edition=edition, drawn=render_figure)
    return Markup(html)


def _compute_edition(quiz: Quiz) -> str:
    """Return a digest of the questions and choices, to detect saved answers to an older quiz."""
    content = [
        (
            question.text,
            [figure.description for figure in question.figures],
            question.rows,
            [(choice.text, choice.is_right) for choice in question.choices],
        )
        for question in quiz.questions
    ]
    return compute_digest(content)[:12]
