"""Defines a claim, and the decorator that registers one by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from knn.model.facts import Facts

ClaimResult = tuple[bool, str]  # whether the claim holds, and the evidence for a message
ClaimFunction = Callable[[Facts], ClaimResult]


@dataclass(frozen=True)
class Claim:
    """A statement about the data, with the function that tests it."""

    statement: str
    evaluate: ClaimFunction
    uses_new_dots: bool = False  # so it depends on `data.new_seed` too

    def holds(self, facts: Facts) -> bool:
        return bool(self.evaluate(facts)[0])


class ClaimRegistry(dict[str, Claim]):
    """Claims by the names that a script uses, in the order of their registration."""

    def claim(self, statement: str, uses_new_dots: bool = False) -> Callable[[ClaimFunction], None]:
        """Return a decorator that registers a test of the facts as a claim, named in kebab case.

        `statement` words the claim for messages. Set `uses_new_dots` if it reads the test set.
        """

        def register(function: ClaimFunction) -> None:
            self[function.__name__.replace("_", "-")] = Claim(statement, function, uses_new_dots)

        return register


def format_by_k(quantity: str, values: Mapping[int, float]) -> str:
    """Format the `values` of `quantity` by k, as in "islands: 4 at k = 1, 2 at k = 3"."""
    return f"{quantity}: " + ", ".join(f"{value:g} at k = {k}" for k, value in values.items())
