"""Turns the script into takes, timelines and captions. It does not import Manim."""
