"""Claims that only select a branch of the script. `facts --find` does not search for them.

Each function's name is the claim's name in scripts, so it cannot change.
"""

from knn.model.claims.registry import ClaimRegistry, ClaimResult, format_by_k
from knn.model.facts import Facts

SITUATIONS = ClaimRegistry()
claim = SITUATIONS.claim


def _check_is_set(value: object, setting: str) -> ClaimResult:
    return bool(value), f"{setting} is {'set' if value else 'not set'} in lesson.toml"


@claim("the dots come from a table")
def from_a_table(facts: Facts) -> ClaimResult:
    return _check_is_set(facts.table, "[table]")


@claim("the dots come from a table, and its features are standardised")
def features_are_standardised(facts: Facts) -> ClaimResult:
    return _check_is_set(facts.table and facts.table.standardise, "table.standardise")


@claim("the features have names of their own")
def features_are_named(facts: Facts) -> ClaimResult:
    return _check_is_set(facts.table or facts.course.features, "[table] or course.features")


@claim("the course has a title")
def course_has_a_title(facts: Facts) -> ClaimResult:
    return _check_is_set(facts.course.title, "course.title")


@claim("the course has a logo")
def course_has_a_logo(facts: Facts) -> ClaimResult:
    return _check_is_set(facts.course.logo, "course.logo")


@claim("on the new dots, no k on the slider makes fewer errors than k = 1", uses_new_dots=True)
def one_is_best(facts: Facts) -> ClaimResult:
    return 1 in facts.new.best_ks, format_by_k("new-dot errors", facts.new.mistakes)


@claim("on the new dots, every k on the slider has the same error count", uses_new_dots=True)
def every_k_ties(facts: Facts) -> ClaimResult:
    holds = len(facts.new.best_ks) == len(facts.ks)
    return holds, format_by_k("new-dot errors", facts.new.mistakes)


@claim("at the last stop, one class has the whole map")
def last_map_is_plain(facts: Facts) -> ClaimResult:
    boundary = facts.contours[facts.ks[-1]].boundary
    return not boundary, f"it has {'a' if boundary else 'no'} boundary"


@claim("far beyond the slider, one class has the whole map")
def far_map_is_plain(facts: Facts) -> ClaimResult:
    boundary = facts.far_contours[facts.far_k].boundary
    return not boundary, f"at k = {facts.far_k} it has {'a' if boundary else 'no'} boundary"
