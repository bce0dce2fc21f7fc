"""The names of the layout checks, and how a scene exempts a mobject from them."""

from enum import StrEnum

from manim import Code, Mobject, NumberPlane, PolarPlane, VectorField

from knn.core.diagnostics import suggest_name


class Check(StrEnum):
    """A layout check. `exempt` takes either a member or its value, such as "edge"."""

    EDGE = "edge"
    """Everything is inside the frame."""
    CAPTIONS = "captions"
    """Everything is above the caption strip."""
    OVERLAP = "overlap"
    """No text overlaps other text."""
    SIZE = "size"
    """Text is at least `Size.SMALLEST`, after the camera's zoom."""
    CONTRAST = "contrast"
    """Text has a contrast ratio of at least 4.5:1 with its background, and a mark 3:1."""


CheckSet = frozenset[Check]
"""An immutable set of layout checks."""

_DEFAULT_EXEMPTIONS = {
    (NumberPlane, PolarPlane, VectorField): frozenset({Check.EDGE, Check.CAPTIONS}),  # backgrounds
    (Code,): frozenset({Check.CONTRAST}),  # it has its own colour scheme
}


def exempt[M: Mobject](mobject: M, *checks: str) -> M:
    """Exempt `mobject`, its parts and its copies from the named layout `checks`, and return it.

    With no names, exempt it from all of them. Raise `ValueError` for an unknown name.
    """
    for name in checks:
        if name not in list(Check):
            hint = suggest_name(name, map(str, Check))
            raise ValueError(f"Unknown layout check '{name}'. {hint}")
    for member in mobject.get_family():  # Manim may split a group into its members
        vars(member)["exempt_from"] = get_exemptions(member) | {*map(Check, checks or Check)}
    return mobject


def get_exemptions(mobject: Mobject) -> CheckSet:
    """Return the layout checks that `mobject` is exempt from, through `exempt` or by its type."""
    by_type = (
        checks for types, checks in _DEFAULT_EXEMPTIONS.items() if isinstance(mobject, types)
    )
    return frozenset(vars(mobject).get("exempt_from", ())).union(*by_type)
