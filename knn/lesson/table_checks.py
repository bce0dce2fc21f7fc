"""Checks that a table has enough usable rows for a lesson, and fits the values of k to them."""

import math
from collections.abc import Iterator

import numpy as np

from knn.config.schema import MAX_ROW_COUNT, MIN_ROW_COUNT, Table
from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import Diagnostic
from knn.data.cells import quote_cell
from knn.data.classes import MIN_CLASS_ROW_COUNT
from knn.data.table_source import TableSource
from knn.model.dataset import Dataset, Dots
from knn.model.facts import Facts
from knn.model.tabular import TableRows, limit_rows, split_dots

MIN_LAST_STOP = 9  # the slider needs four odd stops above k = 1


def check_rows(
    rows: TableRows, table: Table, seed: int, source: TableSource
) -> Iterator[Diagnostic]:
    """Yield diagnostics for too few rows in all or in a class, or a constant training feature.

    `seed` is the random seed of the training/test split.
    """
    sample = limit_rows(rows.dots, table.most_rows)
    if len(sample) < MIN_ROW_COUNT:
        message = f"The two classes have only {len(sample)} complete rows."
        hint = " ".join([f"The lesson needs {MIN_ROW_COUNT}.", *rows.notes])
        yield Diagnostic("too-few-rows", message, hint, source.path)
        return
    yield from _check_class_sizes(rows, sample, source)
    training, _ = split_dots(sample, seed)
    for axis, header in enumerate(table.features):
        if not np.ptp(values := training.points[:, axis]):
            scope = "training row" if np.ptp(sample.points[:, axis]) else "row that is used"
            message = f"The column {quote_cell(header)} is {values[0]:g} in every {scope}."
            hint = "Choose a feature that varies."
            yield Diagnostic("constant-feature", message, hint, source.path)


def check_table_settings(facts: Facts, file: SettingsFile) -> Iterator[Diagnostic]:
    """Yield diagnostics for a k above the training row count, or a query point outside the plot."""
    training_count = len(facts.dots)
    stops = fit_slider_stops(facts.dots, facts.stops)
    for section, key, k, suggestion in (
        ("slider", "stops", facts.stops[-1], list(stops)),
        ("grey_point", "k", facts.grey_point.k, stops[1]),
    ):
        if k > training_count:
            message = (
                f"{section}.{key} has k = {k}, which exceeds the {training_count} training rows."
            )
            hint = f"Try {key} = {suggestion}."
            yield file.create_diagnostic([section, key], "k-too-large", message, hint)
    if facts.table and facts.table.grey_point:
        point = facts.dataset.scaling.transform(np.array(facts.table.grey_point))
        if not facts.window.contains(point):
            ranges = _format_axis_ranges(facts.dataset)
            message = f"table.grey_point is outside the plot, which shows {ranges}."
            hint = "Change it, or remove the line to have a position selected automatically."
            yield file.create_diagnostic(
                ["table", "grey_point"], "point-out-of-bounds", message, hint
            )


def fit_slider_stops(training: Dots, stops: tuple[int, ...]) -> tuple[int, ...]:
    """Return the k slider's `stops`, or smaller, geometrically spaced k if `training` is too small.

    The last stop is at most half of the dots, and low enough for the smaller class to win a vote,
    but never below `MIN_LAST_STOP`.
    """
    max_k = max(MIN_LAST_STOP, min(len(training) // 2, 2 * min(_count_by_class(training)) - 1))
    if stops[-1] <= max_k:
        return stops
    max_odd_k = max_k - 1 + max_k % 2
    return tuple(2 * int(k / 2) + 1 for k in np.geomspace(3, max_odd_k, len(stops)))


def _check_class_sizes(rows: TableRows, sample: Dots, source: TableSource) -> Iterator[Diagnostic]:
    for name, row_count, sampled_count in zip(
        rows.class_names, _count_by_class(rows.dots), _count_by_class(sample), strict=True
    ):
        if row_count < MIN_CLASS_ROW_COUNT:
            message = f"The class {quote_cell(name)} has too few complete rows: {row_count}."
            hint = " ".join([f"The lesson needs {MIN_CLASS_ROW_COUNT}.", *rows.notes])
            yield Diagnostic("class-too-small", message, hint, source.path)
        elif sampled_count < MIN_CLASS_ROW_COUNT:
            message = (
                f"The class {quote_cell(name)} has only {sampled_count} of the {len(sample):,}"
                f" sampled rows, and the lesson needs {MIN_CLASS_ROW_COUNT}."
            )
            hint = "Delete some rows of the other class"
            required_size = math.ceil(MIN_CLASS_ROW_COUNT * len(rows.dots) / row_count)
            if required_size <= MAX_ROW_COUNT:
                hint += f", or use {source.format_setting('table.most_rows', required_size)}"
            yield Diagnostic("class-too-rare", message, f"{hint}.", source.path)


def _count_by_class(dots: Dots) -> list[int]:
    return np.bincount(dots.labels, minlength=2).tolist()


def _format_axis_ranges(dataset: Dataset) -> str:
    """Describe the plotted range of each feature, in the table's units."""
    ranges = zip(dataset.axis_names, dataset.scaling.undo(dataset.window.corners).T, strict=True)
    return " and ".join(f"{name} from {low:g} to {high:g}" for name, (low, high) in ranges)
