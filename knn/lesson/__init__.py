"""Loads and validates a lesson's files into an immutable `Lesson`."""
