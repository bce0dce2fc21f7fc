"""Defines a built quiz, with its text interpolated and its choices shuffled.

Templates in assets/templates/quiz/ read these attributes, so their names cannot change.
"""

from dataclasses import dataclass

from knn.model.exercises import Plot


@dataclass(frozen=True)
class Choice:
    text: str
    feedback: str  # empty for the correct choice
    is_right: bool


@dataclass(frozen=True)
class Figure:
    plot: Plot
    caption: str
    description: str  # the text alternative


@dataclass(frozen=True)
class Question:
    name: str  # its key in quiz.toml
    title: str
    text: str
    figures: list[Figure]
    columns: list[str]  # the headings of its table, if it has one
    rows: list[list[str]]
    choices: list[Choice]
    why: str  # the explanation that follows any answer
    is_computed: bool  # otherwise it is the same in every variant
    keeps_order: bool  # its choices are numbered, and must not be shuffled

    @property
    def right_place(self) -> int:
        """The index of the correct choice in `choices`."""
        return [choice.is_right for choice in self.choices].index(True)


@dataclass(frozen=True)
class Quiz:
    title: str
    introduction: str
    questions: list[Question]
