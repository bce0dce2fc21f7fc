"""Builds the quiz from assets/quiz.toml, for the course page, Moodle and Canvas."""

from knn.export.quiz.builder import build_quiz
from knn.export.quiz.section import render_quiz_section

__all__ = ["build_quiz", "render_quiz_section"]
