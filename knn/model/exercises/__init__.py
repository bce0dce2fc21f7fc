"""Generates the quiz's computed questions.

Each uses synthetic dots, resampled until its plot is unambiguous and every misconception gives a
different answer. So it tests the concept and not recall of the video, with any lesson's data.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn.core.cache.memoization import Memoized, fact
from knn.model.exercises import arithmetic, maps, vote
from knn.model.exercises.exercise import Exercise, Plot, Values, VariantContext

__all__ = ["GENERATORS", "Exercise", "Plot", "Values", "Variant"]

# By the value of `computed` in quiz.toml, which is also part of the random seed.
# A generator returns None to reject a sample that would make a poor question.
GENERATORS: dict[str, Callable[[VariantContext], Exercise | None]] = {
    "vote": vote.generate_vote,
    "distance": arithmetic.generate_distance,
    "islands": maps.generate_islands,
    "overfitted_map": maps.generate_overfitted_map,
    "every_dot_votes": arithmetic.generate_every_dot_votes,
    "choose_k": arithmetic.generate_choose_k,
    "units": arithmetic.generate_units,
    "regression": arithmetic.generate_regression,
}


@dataclass(frozen=True)
class Variant(Memoized):
    """One version of every computed quiz question, determined by `number` and `seed`."""

    number: int
    seed: int
    class_names: tuple[str, str]

    @fact
    def exercises(self) -> dict[str, Exercise]:
        """One generated quiz question of each kind, keyed as in `GENERATORS`."""
        return {kind: self.generate_exercise(kind) for kind in GENERATORS}

    def generate_exercise(self, kind: str) -> Exercise:
        """Return a quiz question of `kind`, such as "vote", resampling unsuitable data."""
        rng = np.random.RandomState([self.seed, self.number, *kind.encode()])
        context = VariantContext(rng, self.number, self.class_names)
        while not (exercise := GENERATORS[kind](context)):
            pass
        return exercise
