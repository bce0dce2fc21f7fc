"""Parses the codes in `table.missing_values`, and detects undeclared ones such as -999."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from knn.config.schema import Table
from knn.core.diagnostics import Diagnostic, LessonError
from knn.data.cells import compute_key, quote_cell
from knn.data.numbers import parse_number
from knn.data.records import ExtractedTable
from knn.data.table_source import TableSource
from knn.model.arrays import Floats

# 0, -1, -7, -8, ±9, and such as 99, -999.9, 9998, 777 and -88.
CONVENTIONAL_CODE = re.compile(r"0|-[178]|-?(9+(\.9+)?|9+[78]|7{2,}|8{2,})")
IQR_PER_SD = 1.349  # of a normal distribution
MIN_GAP_IN_STEPS = 2.5  # a step is the median difference between adjacent distinct values
MIN_REPEATS, MIN_DISTINCT_VALUES = 3, 5


@dataclass
class MissingCodes:
    """The values, such as -999, declared to mean "missing" in one feature, as text and numbers."""

    keys: set[str] = field(default_factory=set)
    numbers: list[float] = field(default_factory=list)


def parse_missing_codes(
    table: Table, extracted: ExtractedTable, source: TableSource
) -> list[MissingCodes]:
    """Return each feature's missing-value codes, such as -999, from `table.missing_values`.

    An entry VALUE applies to both features, and COLUMN=VALUE to one. Raise `LessonError` if COLUMN
    is not a feature.
    """
    codes = [MissingCodes(), MissingCodes()]
    for entry in table.missing_values or ():
        name, _, value = entry.rpartition("=")
        if not re.search(r"\w", name):  # as in "<=5"
            name, value = "", entry
        axes = [
            axis
            for axis, column in enumerate(extracted.features)
            if not name
            or compute_key(name) in (compute_key(table.features[axis]), compute_key(column.name))
        ]
        if not axes:
            message = f"{quote_cell(name)} in {quote_cell(entry)} is not a feature."
            hint = f"The features are {' and '.join(map(quote_cell, table.features))}."
            setting = "table.missing_values"
            raise LessonError(
                source.create_setting_diagnostic(setting, "unknown-feature", message, hint)
            )
        for axis in axes:
            codes[axis].keys.add(compute_key(value))
            if number := parse_number(value):
                codes[axis].numbers.append(number.default_value)
    return codes


def check_missing_codes(
    points: Floats,
    row_numbers: Sequence[int],
    table: Table,
    extracted: ExtractedTable,
    source: TableSource,
) -> Iterator[Diagnostic]:
    """Yield one diagnostic for all values in `points`, such as -999, that may mean "missing".

    `row_numbers` gives each point's spreadsheet row. Yield nothing if `table.missing_values` is
    set.
    """
    if table.missing_values is not None:
        return
    suspected = [find_suspected_codes(values) for values in points.T]
    findings, entries, remarks = [], [], []
    for axis, values in enumerate(points.T):
        real_values = values[~np.isin(values, suspected[axis])]
        for code in suspected[axis]:
            indices = np.flatnonzero(values == code)
            location = extracted.format_location(
                row_numbers[int(indices[0])], extracted.features[axis]
            )
            findings.append(
                f"{location}: {code:.15g} may mean 'not measured'. It is in {len(indices):,} of the"
                f" rows, and the other values range from {real_values.min():g} to"
                f" {real_values.max():g}."
            )
            entry = f"{code:.15g}"
            if code not in suspected[1 - axis] and (count := (points[:, 1 - axis] == code).sum()):
                remarks.append(
                    f" That keeps the {count:,} with {entry} in {extracted.features[1 - axis]}:"
                    f" write {entry} alone to exclude those too."
                )
                entry = f"{table.features[axis]}={entry}"
            entries.append(entry)
    if findings:
        declaration = source.format_setting("table.missing_values", *dict.fromkeys(entries))
        hint = (
            f"To exclude those rows, use {declaration}.{''.join(remarks)} If every value is"
            f" real, use {source.format_setting('table.missing_values', 'none')}."
        )
        yield Diagnostic("suspected-missing-code", " ".join(findings), hint, source.path)


def find_suspected_codes(values: Floats) -> list[float]:
    """Return the common missing-value codes, such as -999, that are outliers among `values`."""
    distinct_values = np.unique(values)
    codes = [
        value for value in distinct_values.tolist() if CONVENTIONAL_CODE.fullmatch(f"{value:.15g}")
    ]
    data = values[~np.isin(values, codes)]
    if len(data) < MIN_DISTINCT_VALUES:
        return []
    suspected, median = [], float(np.median(data))
    # Innermost first, so that a real 0 or 99 is among the data when -999 is tested.
    for code in sorted(codes, key=lambda code: abs(code - median)):
        occurrences = values[values == code]
        if _is_isolated(code, len(occurrences), data):
            suspected.append(code)
        else:
            data = np.concatenate([data, occurrences])
    return sorted(suspected)


def _is_isolated(code: float, count: int, data: Floats) -> bool:
    """Return whether a possible missing-value `code`, seen `count` times, is far outside `data`."""
    distinct_values, counts = np.unique(data, return_counts=True)
    gap = max(distinct_values[0] - code, code - distinct_values[-1])
    if gap <= 0 or len(distinct_values) < (MIN_DISTINCT_VALUES if code == 0 else 2):
        return False
    exceeds_step = gap > MIN_GAP_IN_STEPS * np.median(np.diff(distinct_values))
    if code < 0 <= distinct_values[0]:  # the only negative value in the column
        is_spike = len(distinct_values) >= 10 and count >= max(
            MIN_REPEATS, 2 * int(counts[:3].max())
        )
        is_separate = exceeds_step and (count >= MIN_REPEATS or gap > data.std() / 2)
        return bool(is_separate or is_spike or code <= -99)
    if not exceeds_step:
        return False
    if gap >= np.ptp(distinct_values):
        return count > 1 or code != 9  # a single 9 is a plausible count
    if count < MIN_REPEATS or code == 9:
        return False
    p5, p25, p50, p75, p95 = np.percentile(data, [5, 25, 50, 75, 95])
    scale = (p75 - p25) / IQR_PER_SD or data.std()
    # Right-skewed amounts, such as fares, often have real zeros a little below the other values.
    is_symmetric = p95 - p50 < 1.3 * (p50 - p5)
    small_sample_factor = 1 + 10 / len(data)  # the extremes of a small sample lie further in
    return bool(gap > (0.6 if is_symmetric else 1.1) * small_sample_factor * scale)
