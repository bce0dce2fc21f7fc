"""Expands the placeholders and conditions in quiz.toml, and collects diagnostics by key."""

import re
from dataclasses import dataclass, field, replace

from knn.core.diagnostics import Diagnostic
from knn.export.quiz.quiz_file import QuizFile
from knn.lesson.lesson import Lesson
from knn.model.exercises import Values

INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
NON_BREAKING_TEXT = re.compile(r" = |\(\d+, \d+\)")  # as in "k = 3" and "(2, 5)"


@dataclass(frozen=True)
class Scope:
    """A key in quiz.toml, with the placeholder values that are available there."""

    lesson: Lesson
    quiz_file: QuizFile
    diagnostics: list[Diagnostic]  # shared with every scope that is derived from this one
    key: tuple[str, ...] = ()
    values: Values = field(default_factory=dict)

    @property
    def dotted_key(self) -> str:
        return ".".join(self.key)

    def enter(self, *key: str) -> Scope:
        """Return a copy for a nested TOML key, with `key` appended to this scope's key path."""
        return replace(self, key=(*self.key, *key))

    def with_values(self, values: Values) -> Scope:
        """Return a copy with `values` added to the placeholder values that its text can use."""
        return replace(self, values=self.values | values)

    def report(self, code: str, message: str, hint: str) -> None:
        """Append an error to `diagnostics`, located at this scope's key in quiz.toml."""
        self.diagnostics.append(self.quiz_file.create_diagnostic(self.key, code, message, hint))

    def interpolate(self, text: str, *, is_sentence: bool = True) -> str:
        """Return `text` with its placeholders and conditions expanded, and report any error.

        If `is_sentence`, a placeholder at the start is capitalised.
        """
        if INVALID_XML_CHARACTER.search(text):  # which is how TOML parses "\frac" or "\beta"
            message = f"{self.dotted_key} contains a control character."
            self.report("control-character", message, "Write a backslash as \\\\.")
        values = {**self.lesson.custom_placeholders, **self.values}
        placeholders = replace(self.lesson.placeholders, custom_values=values)
        # Without facts, every branch of a condition is validated, and not only the selected one.
        replace(placeholders, facts=None).interpolate(text, self.report)
        text = placeholders.interpolate(text, self.report, is_sentence=is_sentence)
        text = " ".join(INVALID_XML_CHARACTER.sub("", text).split())
        return NON_BREAKING_TEXT.sub(lambda match: match[0].replace(" ", "\N{NBSP}"), text)
