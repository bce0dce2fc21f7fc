"""Writes a render's outputs: videos, web pages, quizzes, slides, images and course packages."""
