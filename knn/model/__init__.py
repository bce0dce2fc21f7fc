"""Computes every number that a lesson shows or speaks. It uses NumPy, and never imports Manim."""
