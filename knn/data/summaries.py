"""Finds the rows that summarise other rows, such as Total, Mean and SD."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from knn.config.schema import Table
from knn.data.cells import (
    MISSING_CLASS_KEYS,
    Cell,
    compute_key,
    format_cell,
    format_list,
    quote_cell,
)
from knn.data.numbers import MAX_MAGNITUDE, parse_number
from knn.data.records import ExtractedTable, Record
from knn.data.table_source import TableSource
from knn.model.arrays import Floats, Ints

# Each statistic's labels: those that seldom mean anything else, then those that often do (SD is a
# state, Max a name). The second kind counts only if the arithmetic or an adjacent row confirms it.
LABELS = {
    "sum": (r"(?:grand |sub[ -]?)?totals?|summe|gesamt", r"sum|all|overall"),
    "mean": (r"means?|averages?|avg|mittelwert|moyenne|promedio", r"media"),
    "sd": (r"standard deviation|std?\.? ?dev|std", r"s\.?d"),
    "median": (r"median", r"50%"),
    "min": (r"(?!)", r"min|minimum"),
    "max": (r"(?!)", r"max|maximum"),
    "count": (r"(?!)", r"count|n"),
    "other": (r"variance|standard error", r"var|se|sem|range|mode|iqr|q[13]|[27]5%"),
}
ANY_LABEL = "|".join(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in LABELS.items())
LEADING_LABEL = re.compile(rf"^\W*(?:{ANY_LABEL})(?!\w)")
TRAILING_LABEL = re.compile(rf"\b(?:{ANY_LABEL})\W*$")
UNAMBIGUOUS_LABEL = re.compile(rf"\W*(?:{'|'.join(pair[0] for pair in LABELS.values())})\W*")
CATEGORY_WORDS = {"total", "average", "avg", "median"}  # also levels of a categorical column
STATISTICS: dict[str, list[Callable[[Floats], object]]] = {
    "sum": [np.sum],
    "mean": [np.mean],
    "sd": [np.std, lambda values: np.std(values, ddof=1)],
    "median": [np.median],
    "min": [np.min],
    "max": [np.max],
    "count": [len],
}
CONCLUSIVE_STATISTICS = {"sum", "mean", "sd"}  # a data row can equal the others by chance
MAX_LABEL_LENGTH, MIN_CATEGORY_ROWS, MIN_TOTALLED_ROWS = 48, 5, 10

type Scope = tuple[str, object]  # ("table", ""), ("class", key) or ("block", index)


class _LabelGroup(NamedTuple):
    """The table rows that have the same summary label, such as "Total", in the same column."""

    column_index: int
    text: str
    record_indices: list[int]


@lru_cache(maxsize=50_000)
def parse_statistic(text: str) -> str:
    """Return the statistic that `text` starts or ends with, such as "sum" for "Total", or ""."""
    if len(text) > MAX_LABEL_LENGTH:
        return ""
    key = compute_key(text)
    match = LEADING_LABEL.match(key) or TRAILING_LABEL.search(key)
    return (match.lastgroup or "") if match else ""


def find_summary_rows(extracted: ExtractedTable, table: Table, source: TableSource) -> set[int]:
    """Return the numbers of the rows that are labelled as summaries, such as Total or Mean.

    Raise `LessonError` if a row has such a label, but its values do not confirm it and it would
    become a dot, unless `table.summary_labels` is set.
    """
    if table.summary_labels == ():
        return set()
    records, declared_keys = extracted.records, set(map(compute_key, table.summary_labels or ()))
    groups = _group_records(records)
    declared_groups = (group for group in groups if compute_key(group.text) in declared_keys)
    summary_indices = {index for group in declared_groups for index in group.record_indices}
    suspected: dict[int, _LabelGroup] = {}  # by record index
    if groups:
        points = np.array([list(map(_parse_float, record.features)) for record in records])
        for column_index in {group.column_index for group in groups}:
            column_groups = [group for group in groups if group.column_index == column_index]
            is_label_column = column_index == extracted.label.index
            verified, unverified = _classify_groups(column_groups, records, points, is_label_column)
            summary_indices |= verified
            suspected |= unverified

    selected_columns = {column.index for column in (*extracted.features, extracted.label)}
    selected_classes = set(map(compute_key, table.classes or ()))
    ambiguous_labels = {}  # by row number
    for index, group in sorted(suspected.items()):
        key = compute_key(records[index].label)
        is_selected = key in selected_classes if selected_classes else key not in MISSING_CLASS_KEYS
        if group.column_index in selected_columns or not is_selected:
            summary_indices.add(index)  # it could not become a dot in either case
        elif index not in summary_indices and not declared_keys:
            ambiguous_labels[records[index].row_number] = group.text
    if ambiguous_labels:
        rows = [f"row {number} ({quote_cell(text)})" for number, text in ambiguous_labels.items()]
        labels = dict.fromkeys(ambiguous_labels.values())
        message = f"These may be summaries of other rows, not data: {format_list(rows)}."
        hint = (
            f"To exclude them, use {source.format_setting('table.summary_labels', *labels)}. If"
            f" every row is data, use {source.format_setting('table.summary_labels', 'none')}."
        )
        raise source.create_error("suspected-summary-row", message, hint)
    return {records[index].row_number for index in summary_indices}


def find_unlabelled_totals(points: Floats, labels: Ints) -> list[int]:
    """Return the indices of total rows: `points` that sum all the others, or their class."""
    totals = set()
    class_indices = [np.flatnonzero(labels == label) for label in (0, 1)]
    for indices in (np.arange(len(points)), *class_indices):
        if len(indices) > MIN_TOTALLED_ROWS:
            largest = indices[np.abs(points[indices, 0]).argmax()]
            other_points = points[indices[indices != largest]]
            is_outlier = np.abs(points[largest]) > 2 * np.abs(other_points).max(axis=0)
            is_sum = np.allclose(points[largest], other_points.sum(axis=0), rtol=1e-4, atol=0)
            if is_outlier.all() and is_sum:
                totals.add(int(largest))
    return sorted(totals)


def _group_records(records: Sequence[Record]) -> list[_LabelGroup]:
    groups: dict[tuple[int, str], _LabelGroup] = {}
    for index, record in enumerate(records):
        for column_index, text in record.summary_labels:
            new_group = _LabelGroup(column_index, format_cell(text), [])
            group = groups.setdefault((column_index, compute_key(text)), new_group)
            group.record_indices.append(index)
    return list(groups.values())


def _classify_groups(
    groups: list[_LabelGroup], records: Sequence[Record], points: Floats, is_label_column: bool
) -> tuple[set[int], dict[int, _LabelGroup]]:
    """Return the indices of the `records` that are confirmed summary rows, and the suspected ones.

    Each of `groups` is the rows with one label, such as "Mean", in the same column. A row is
    confirmed if its entry in `points` equals that statistic. Suspected indices map to their group.
    """
    labelled_indices = {index for group in groups for index in group.record_indices}
    verifier = _SummaryVerifier(records, points, labelled_indices)
    matching_groups = [group for group in groups if verifier.matches_group(group)]
    if not any(parse_statistic(group.text) in CONCLUSIVE_STATISTICS for group in matching_groups):
        matching_groups = []
    verified = {index for group in matching_groups for index in group.record_indices}

    candidates: dict[int, _LabelGroup] = {}
    for group in groups:
        can_be_category = is_label_column or compute_key(group.text) in CATEGORY_WORDS
        is_frequent = len(group.record_indices) >= MIN_CATEGORY_ROWS
        is_unambiguous = UNAMBIGUOUS_LABEL.fullmatch(compute_key(group.text))
        if (
            not is_frequent
            or (is_unambiguous and not can_be_category)
            or verifier.exceeds_data(group)
        ):
            candidates |= dict.fromkeys(group.record_indices, group)
    # A candidate is suspected if its label is unambiguous, if it is a sum that exceeds the data, or
    # if adjacent candidates connect it to such a record or to a verified one.
    pending = list(verified) + [
        index
        for index, group in candidates.items()
        if UNAMBIGUOUS_LABEL.fullmatch(compute_key(group.text))
        or verifier.exceeds_data(group, index)
    ]
    visited = set(pending)
    while pending:
        index = pending.pop()
        adjacent = {i for i in (index - 1, index + 1) if i in candidates} - visited
        visited |= adjacent
        pending += adjacent
    return verified, {index: candidates[index] for index in visited - verified}


class _SummaryVerifier:
    """Tests whether a row with a label such as "Mean" holds that statistic of the data rows."""

    def __init__(
        self, records: Sequence[Record], points: Floats, labelled_indices: set[int]
    ) -> None:
        self._records, self._points = records, points
        # A scope is the whole table, one class, or one block of consecutive data rows.
        self._indices_by_scope: dict[Scope, list[int]] = defaultdict(list)
        self._preceding_blocks: dict[int, int] = {}
        block = 0
        for index, record in enumerate(records):
            if index in labelled_indices:
                self._preceding_blocks[index] = block
                continue
            block += index - 1 in labelled_indices
            for scope in (("table", ""), ("class", compute_key(record.label)), ("block", block)):
                self._indices_by_scope[scope].append(index)
        self._get_statistic = cache(self._compute_statistic)

    def matches_group(self, group: _LabelGroup) -> bool:
        """Return whether every row in `group` holds the statistic, such as Mean, in its label.

        The statistic may be of the whole table, of the row's class, or of the block of rows above
        it.
        """
        statistic = parse_statistic(group.text)
        return all(self._matches_record(index, statistic) for index in group.record_indices)

    def exceeds_data(self, group: _LabelGroup, index: int | None = None) -> bool:
        """Return whether `group`'s rows are labelled as totals and exceed all data in x and y.

        If `index` is given, only the record at that index is compared.
        """
        if parse_statistic(group.text) != "sum":
            return False
        maxima = [self._get_statistic(("table", ""), "max", axis) for axis in (0, 1)]
        points = self._points[group.record_indices if index is None else [index]]
        return all(maxima) and bool((points > [maximum[0] for maximum in maxima]).all())

    def _matches_record(self, index: int, statistic: str) -> bool:
        label, block = compute_key(self._records[index].label), self._preceding_blocks[index]
        point = self._points[index]
        return any(
            all(self._matches_value(point[axis], scope, statistic, axis) for axis in (0, 1))
            for scope in (("block", block), ("class", label), ("table", ""))
        )

    def _matches_value(self, value: float, scope: Scope, statistic: str, axis: int) -> bool:
        if not (expected := self._get_statistic(scope, statistic, axis)):
            return False
        # Allow for rounding, but not so much that a typical data row matches the mean.
        rounding = 0.51 * 10 ** -len(f"{value:.12g}".partition(".")[2])
        tolerance = min(rounding, 0.05 * self._get_statistic(scope, "sd", axis)[0])
        return any(abs(value - result) <= tolerance + 1e-9 * abs(result) for result in expected)

    def _compute_statistic(self, scope: Scope, statistic: str, axis: int) -> list[float]:
        """Return `statistic`, such as "mean", of feature `axis` over `scope`'s rows, as a list.

        `scope` is the table, a class or a block of rows. "sd" gives the population and sample
        values. The list is empty for fewer than 3 values or an unknown statistic.
        """
        values = self._points[self._indices_by_scope.get(scope, []), axis]
        values = values[np.abs(values) < MAX_MAGNITUDE]  # also drops NaN
        if len(values) < 3:
            return []
        return np.array([function(values) for function in STATISTICS.get(statistic, [])]).tolist()


def _parse_float(cell: Cell) -> float:
    """Return `cell` as a number, assuming a decimal point if ambiguous, or NaN if it is not one."""
    number = parse_number(cell)
    return number.default_value if number else np.nan
