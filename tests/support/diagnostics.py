"""Helpers for asserting on diagnostics by code and location, and not by wording."""

import re

import pytest

from knn.core.diagnostics import LessonError


def collect_diagnostics(function, *arguments, **options):
    """Call `function`, which must raise `LessonError`, and return the error's diagnostics."""
    with pytest.raises(LessonError) as caught:
        function(*arguments, **options)
    return list(caught.value.diagnostics)


def expect_diagnostic(code, *values):
    """Return a context manager that expects a diagnostic with `code` that names all `values`."""

    def has_expected_diagnostic(error):
        return any(
            diagnostic.code == code and all(str(value) in str(diagnostic) for value in values)
            for diagnostic in error.diagnostics
        )

    return pytest.raises(LessonError, check=has_expected_diagnostic)


def list_codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]


def parse_codes(output):
    """Return the codes of the diagnostics that a command printed to `output`."""
    return re.findall(r"(?m) \[([a-z][a-z0-9-]*)\]$", output)
