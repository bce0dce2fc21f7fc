"""Detects a feature that is a row identifier and not a measurement."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from knn.config.schema import MIN_ROW_COUNT
from knn.core.diagnostics import Diagnostic
from knn.data.records import ExtractedTable
from knn.data.table_source import TableSource
from knn.model.arrays import Floats

ID_NAME = re.compile(
    r"\b((case|customer|passenger|patient|sample|student|user)?id|identifier)\b"
    r"|^(index|row|#|unnamed: 0)$"
)
SERIAL_NAME = re.compile(r"(\b(number|no|nr|num|code)\.?|#)$")
TIME_NAME = re.compile(r"\b(year|month|week|day|hour|minute|second|time|age)s?\b")
MIN_MATCH_FRACTION = 0.8  # of rows that must follow a pattern, which allows for excluded rows


def check_identifiers(
    points: Floats, row_numbers: Sequence[int], extracted: ExtractedTable, source: TableSource
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each feature of `points` that looks like a row ID."""
    for column, values in zip(extracted.features, points.T, strict=True):
        if is_identifier(column.name, values, row_numbers):
            examples = ", ".join(f"{value:.15g}" for value in values[:3])
            message = f"The feature in {column} looks like an ID, not a measurement: {examples}, …"
            features_option = source.format_setting("table.features", "X", "Y")
            hint = (
                f"Choose another column with {features_option}. If it is a measurement, use"
                f" {source.format_setting('table.allow_id', True)}."
            )
            yield Diagnostic("suspected-id-column", message, hint, source.path)


def is_identifier(name: str, values: Floats, row_numbers: Sequence[int]) -> bool:
    """Return whether a column is a row ID: integer `values` with an ID-like `name`, or serial ones.

    `row_numbers` gives each value's spreadsheet row, to detect values that count the rows.
    """
    if len(values) < MIN_ROW_COUNT or (values % 1).any():
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_|\.(?=\w)", " ", name).lower()
    distinct_count = len(np.unique(values))
    if ID_NAME.search(words):
        return True
    if SERIAL_NAME.search(words) and distinct_count >= MIN_MATCH_FRACTION * len(values):
        return True
    if distinct_count < len(values) or TIME_NAME.search(words):
        return False
    is_dense = len(values) >= MIN_MATCH_FRACTION * (np.ptp(values) + 1)
    return bool(is_dense or np.mean(np.diff(values) == np.diff(row_numbers)) >= MIN_MATCH_FRACTION)
