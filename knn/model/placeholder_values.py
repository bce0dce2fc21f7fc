"""Maps the name of each script placeholder, such as `{dots}`, to a function of the facts."""

import math
from collections.abc import Callable

from knn.model.bounds import COLUMNS, ROWS
from knn.model.facts import MILLIMETRES_PER_METRE, Facts
from knn.model.neighbours import Ballot

Value = int | float | str
PlaceholderValue = Callable[[Facts], Value]


def format_value(value: Value) -> str:
    """Return `value` as lessons show it: with thousands separators, and at most three decimals."""
    if isinstance(value, str):
        return value
    text = f"{value:,}" if isinstance(value, int) else f"{round(value, 3):,.15g}"
    return text.replace("-", "−")


def _format_readings(facts: Facts) -> str:
    *others, last = map(format_value, facts.weather.readings[sorted(facts.weather.neighbours)])
    return f"{', '.join(others)} and {last}" if others else last


def _list_errors_at_stops(facts: Facts) -> list[int]:
    return [facts.new.mistakes[k] for k in facts.stops]


def _format_error_range(facts: Facts) -> str:
    low, high = min(_list_errors_at_stops(facts)), max(_list_errors_at_stops(facts))
    return f"{low} to {high}" if low < high else f"{low}"


def _find_best_mean_k(facts: Facts) -> int:
    return min(facts.ks, key=facts.mean_error_counts.__getitem__)


def _get_mean_errors(facts: Facts, k: int) -> float:
    return round(facts.mean_error_counts[k], 1)


def _get_far_k_errors(facts: Facts) -> list[int]:
    """Return the training and test error counts at `far_k`, the large k that shows underfitting."""
    return [evaluation.mistakes[facts.far_k] for evaluation in facts.full_range_evaluations]


def _count_used_rows(facts: Facts) -> int:
    return len(facts.dots) + len(facts.dataset.new)


def _count_all_rows(facts: Facts) -> int:
    return len(facts.rows.dots) if facts.rows else _count_used_rows(facts)


def _order_features_by_spread(facts: Facts) -> tuple[str, str]:
    names, wider = facts.dataset.feature_names, facts.scaling_comparison.wider_feature
    return names[wider], names[1 - wider]


def _define_ballot(prefix: str, get: Callable[[Facts], Ballot]) -> dict[str, PlaceholderValue]:
    """Return placeholder functions for the k, winner, loser and counts of the vote from `get`.

    They are keyed by `prefix` followed by _k, _winner, _loser, _for and _against.
    """
    return {
        f"{prefix}_k": lambda facts: get(facts).k,
        f"{prefix}_winner": lambda facts: facts.class_names[get(facts).winner],
        f"{prefix}_loser": lambda facts: facts.class_names[1 - get(facts).winner],
        f"{prefix}_for": lambda facts: get(facts).votes_for,
        f"{prefix}_against": lambda facts: get(facts).votes_against,
    }


def _define_counts(suffix: str, get_k: Callable[[Facts], int]) -> dict[str, PlaceholderValue]:
    """Return placeholder functions for the island and error counts at the k from `get_k`.

    They are keyed by names that end in `suffix`, such as "islands_at_one".
    """
    return {
        f"islands_at_{suffix}": lambda facts: facts.islands[get_k(facts)],
        f"training_mistakes_at_{suffix}": lambda facts: facts.training.mistakes[get_k(facts)],
        f"new_mistakes_at_{suffix}": lambda facts: facts.new.mistakes[get_k(facts)],
    }


def _define_stop(number: int) -> dict[str, PlaceholderValue]:
    """Return placeholder functions for k, islands and errors at slider stop `number` (1 to 4)."""

    def get_k(facts: Facts) -> int:
        return facts.stops[number - 1]

    return {f"stop_{number}": get_k, **_define_counts(f"stop_{number}", get_k)}


def _define_edge(feature_count: int) -> dict[str, PlaceholderValue]:
    def compute_edge_length(facts: Facts) -> float:
        return facts.dimensionality.compute_rounded_edge_length(feature_count)

    return {f"edge_in_{feature_count}d": compute_edge_length}


PLACEHOLDER_VALUES: dict[str, PlaceholderValue] = {
    "dots": lambda facts: len(facts.dots),
    "new_dot_count": lambda facts: len(facts.dataset.new),
    "examples_used": _count_used_rows,
    "examples_in_all": _count_all_rows,
    "course_title": lambda facts: facts.course.title,
    "dots_symbol": lambda facts: facts.course.dots_symbol,
    "class_a": lambda facts: facts.class_names[0],
    "class_b": lambda facts: facts.class_names[1],
    "first_feature": lambda facts: facts.dataset.feature_names[0],
    "second_feature": lambda facts: facts.dataset.feature_names[1],
    "first_axis": lambda facts: facts.dataset.axis_names[0],
    "second_axis": lambda facts: facts.dataset.axis_names[1],
    **_define_ballot("vote", lambda facts: facts.ballot),
    "grid_columns": lambda _: COLUMNS,
    "grid_rows": lambda _: ROWS,
    **_define_counts("one", lambda _: 1),
    **_define_stop(1),
    **_define_stop(2),
    **_define_stop(3),
    **_define_stop(4),
    "strays": lambda facts: len(facts.strays),
    **_define_ballot("close_up", lambda facts: facts.close_up),
    "mistakes_in_islands": lambda facts: len(facts.misclassified_on_islands),
    "new_mistakes_at_stops": _format_error_range,
    "fewest_at_stops": lambda facts: min(_list_errors_at_stops(facts)),
    "most_at_stops": lambda facts: max(_list_errors_at_stops(facts)),
    "best_k_on_average": _find_best_mean_k,
    "mean_mistakes_at_one": lambda facts: _get_mean_errors(facts, 1),
    "fewest_mean_mistakes": lambda facts: _get_mean_errors(facts, _find_best_mean_k(facts)),
    "other_sets": lambda facts: len(facts.others),
    "far_k": lambda facts: facts.far_k,
    "training_mistakes_at_far_k": lambda facts: _get_far_k_errors(facts)[0],
    "new_mistakes_at_far_k": lambda facts: _get_far_k_errors(facts)[1],
    "other_training_sets": lambda facts: len(facts.bias_variance.training_sets),
    "left_out_mistakes_at_one": lambda facts: facts.leave_one_out.mistakes[1],
    "equally_good_ks": lambda facts: len(facts.leave_one_out.good_ks),
    "worked_dots": lambda facts: len(facts.worked_example.dots),
    "worked_across": lambda facts: float(abs(facts.worked_example.gap[0])),
    "worked_down": lambda facts: float(abs(facts.worked_example.gap[1])),
    "worked_distance": lambda facts: round(math.hypot(*facts.worked_example.gap), 2),
    **_define_ballot("worked_first", lambda facts: facts.worked_example.ballots[0]),
    **_define_ballot("worked_second", lambda facts: facts.worked_example.ballots[1]),
    **_define_ballot("worked_third", lambda facts: facts.worked_example.ballots[2]),
    "tie_dot": lambda facts: int(facts.worked_example.tie.neighbours[0]) + 1,
    "millimetres_in_a_metre": lambda _: MILLIMETRES_PER_METRE,
    **_define_ballot("millimetre", lambda facts: facts.ballot_in_millimetres),
    **_define_ballot("standardised", lambda facts: facts.standardised_ballots[0]),
    "wider_feature": lambda facts: _order_features_by_spread(facts)[0],
    "narrower_feature": lambda facts: _order_features_by_spread(facts)[1],
    "spread_ratio": lambda facts: facts.scaling_comparison.spread_ratio,
    "mistakes_as_measured": lambda facts: facts.scaling_comparison.mistakes[0],
    "mistakes_standardised": lambda facts: facts.scaling_comparison.mistakes[1],
    "stations": lambda facts: len(facts.weather.neighbours),
    "readings": _format_readings,
    "forecast": lambda facts: facts.weather.forecast,
    "road_k": lambda facts: facts.weather.road_ks[1],
    "tree_distances": lambda facts: len(facts.search.measured),
    "many_dots": lambda facts: facts.large_search.examples,
    "big_tree_distances": lambda facts: len(facts.large_search.measured),
    "share": lambda facts: f"{facts.dimensionality.share:.0%}",
    **_define_edge(1),
    **_define_edge(2),
    **_define_edge(3),
    **_define_edge(10),
    **_define_edge(100),
    **_define_edge(1000),
    "rating_guess": lambda facts: facts.ratings.predicted_rating,
    "digit_neighbours": lambda facts: len(facts.handwriting.labels),
    "digit_pixels": lambda facts: facts.handwriting.scan.size,
    "digit_reading": lambda facts: facts.handwriting.predicted_label,
}
