"""The scene API: the base scene, viewports, signals, drawings, text and layout checks."""

from knn.lesson.scene_imports import install_finder

install_finder()  # so that `scenes.figures` is importable under plain Manim too
