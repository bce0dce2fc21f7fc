"""Defines the computed part of a quiz question. Its text is in assets/quiz.toml."""

from dataclasses import dataclass, field

import numpy as np

from knn.model.arrays import Floats
from knn.model.bounds import Bounds
from knn.model.contours import RegionContours
from knn.model.dataset import Dots
from knn.model.placeholder_values import Value

Values = dict[str, Value]  # by placeholder name


@dataclass(frozen=True)
class VariantContext:
    """The random generator, variant number and class names for generating a quiz question."""

    rng: np.random.RandomState  # which gives the same stream in every NumPy version
    variant: int
    class_names: tuple[str, str]

    def select_by_variant[T](self, *options: T) -> T:
        """Return `options[variant % len(options)]`, so that consecutive quiz variants differ."""
        return options[self.variant % len(options)]


@dataclass(frozen=True)
class Plot:
    """A question's scatter plot, with the values for its caption and its text alternative."""

    window: Bounds
    dots: Dots
    values: Values = field(default_factory=dict)  # for `caption` and `description`
    parts: list[Values] = field(default_factory=list)  # for each `description_part`
    contours: RegionContours | None = None
    point: Floats | None = None  # the query point
    guides: list[Floats] = field(default_factory=list)  # closed polylines that show distance
    solution: list[Floats] = field(default_factory=list)  # closed polylines shown after an answer


@dataclass(frozen=True)
class Exercise:
    """The placeholder values, plots and table of one variant of a question."""

    values: Values  # available throughout the question
    right: Values  # for the correct choice, including "answer"
    wrong: dict[str, Values]  # the same for each misconception, by its name in quiz.toml
    plots: list[Plot] = field(default_factory=list)
    rows: list[list[Value]] = field(default_factory=list)  # of a table
    is_numbered: bool = False  # answers are plot or row numbers, so the choices are not shuffled

    @property
    def has_distinct_answers(self) -> bool:
        answers = [values["answer"] for values in (self.right, *self.wrong.values())]
        return len(set(answers)) == len(answers)


def create_answers(**answers: Value) -> dict[str, Values]:
    """Return a quiz question's wrong `answers` as `{misconception: {"answer": value}}`."""
    return {name: {"answer": answer} for name, answer in answers.items()}
