"""The entry point of this package: reads a table into the complete rows of two classes."""

from collections import Counter
from collections.abc import Sequence, Set

import numpy as np

from knn.config.schema import Table
from knn.core.diagnostics import raise_if_errors
from knn.data.cells import (
    UNCOMPUTED_FORMULA,
    compute_key,
    format_exclusion,
    format_list,
    is_missing_number,
    quote_cell,
)
from knn.data.classes import ClassIndex, describe_letter_case, index_classes, select_classes
from knn.data.extraction import extract_table
from knn.data.feature_names import parse_feature_header
from knn.data.identifiers import check_identifiers
from knn.data.missing import MissingCodes, check_missing_codes, parse_missing_codes
from knn.data.numbers import parse_features, parse_number
from knn.data.records import ExtractedTable, Record
from knn.data.summaries import find_summary_rows, find_unlabelled_totals
from knn.data.table_source import TableSource
from knn.model.dataset import Dots
from knn.model.tabular import TableRows


def read_rows(table: Table, source: TableSource) -> TableRows:
    """Read a CSV file or workbook into dots of two classes, with notes on the excluded rows.

    Hidden rows, summary rows and rows with a missing value are excluded. Raise `LessonError` if
    the file is invalid, or is ambiguous in a way that `table` does not resolve.
    """
    extracted = extract_table(table, source)
    notes = []
    if hidden_row_count := extracted.hidden_row_count:
        notes.append(format_exclusion(hidden_row_count, "as hidden or filtered in the sheet"))
    summary_rows = find_summary_rows(extracted, table, source)
    records = [record for record in extracted.records if record.row_number not in summary_rows]
    _require_computed_values(records, extracted, source)

    complete: list[Record] = []
    incomplete: list[Record] = []
    for record in records:
        (incomplete if any(map(is_missing_number, record.features)) else complete).append(record)
    classes = index_classes((record.label for record in complete), table, extracted, source)
    if not classes.spellings:
        x_column, y_column = extracted.features
        message = f"No row has a value in all of {x_column}, {y_column} and {extracted.label}."
        hint = "Fill them in, or choose other columns."
        raise source.create_error("no-complete-rows", " ".join([message, *notes]), hint)
    class_keys = select_classes(classes, table, extracted, source)
    incomplete_count = sum(classes.get_key(record.label) in class_keys for record in incomplete)
    incomplete_count += _count_unlabelled_rows(records, classes)

    codes = parse_missing_codes(table, extracted, source)
    records = [record for record in complete if classes.get_key(record.label) in class_keys]
    records, code_counts = _drop_coded_text(records, codes)
    x, y = parse_features(extracted, records, table.decimal, source)
    points = np.column_stack([x.values, y.values]) + 0.0  # converts -0.0 to 0.0
    label_keys = (classes.get_key(record.label) for record in records)
    labels = np.array([key == class_keys[1] for key in label_keys], np.intp)
    row_numbers = np.array([record.row_number for record in records], np.intp)

    is_kept = np.ones(len(records), bool)
    if table.summary_labels != ():
        total_indices = find_unlabelled_totals(points, labels)
        is_kept[total_indices] = False
        summary_rows.update(row_numbers[total_indices].tolist())
    for axis in (0, 1):  # a code may be in another notation, such as -99,90 for -99.9
        is_code = is_kept & np.isin(points[:, axis], codes[axis].numbers)
        code_counts[axis] += int(is_code.sum())
        is_kept &= ~is_code
    points, labels, kept_rows = points[is_kept], labels[is_kept], row_numbers[is_kept].tolist()
    diagnostics = list(check_missing_codes(points, kept_rows, table, extracted, source))
    if not table.allow_id:
        diagnostics += check_identifiers(points, kept_rows, extracted, source)
    raise_if_errors(diagnostics)

    class_names = classes.get_name(class_keys[0]), classes.get_name(class_keys[1])
    notes += _describe_exclusions(extracted, summary_rows, code_counts)
    notes += describe_letter_case(classes, class_keys)
    notes += _describe_encoding(extracted, [*class_names, x.symbol, y.symbol])
    (x_name, x_unit), (y_name, y_unit) = (
        parse_feature_header(column.name) for column in extracted.features
    )
    return TableRows(
        Dots(points, labels),
        class_names,
        (x_name, y_name),
        (x_unit or x.symbol, y_unit or y.symbol),
        incomplete_count,
        tuple(notes),
    )


def _require_computed_values(
    records: Sequence[Record], extracted: ExtractedTable, source: TableSource
) -> None:
    """Raise `LessonError` if a row with a class has a spreadsheet formula with no stored result."""
    for record in records:
        cells = [*record.features, record.label]
        if UNCOMPUTED_FORMULA in cells and compute_key(record.label):
            column = [*extracted.features, extracted.label][cells.index(UNCOMPUTED_FORMULA)]
            location = extracted.format_location(record.row_number, column)
            message = f"{location}: the formula has no stored value."
            hint = "Open the workbook in a spreadsheet program, recalculate it, and save it."
            raise source.create_error("uncomputed-formula", message, hint)


def _count_unlabelled_rows(records: Sequence[Record], classes: ClassIndex) -> int:
    """Count the rows with no class, except notes and unit rows, which have text in a feature."""
    return sum(
        all(is_missing_number(cell) or parse_number(cell) for cell in record.features)
        for record in records
        if not classes.get_key(record.label)
    )


def _drop_coded_text(
    records: list[Record], codes: Sequence[MissingCodes]
) -> tuple[list[Record], Counter[int]]:
    """Return `records` without those whose feature text is a missing-value code, such as "-999".

    `codes` has an entry for each feature. Also return the number dropped, by feature index.
    """
    code_counts: Counter[int] = Counter()
    for axis in (0, 1):
        if keys := codes[axis].keys:
            previous_count = len(records)
            records = [
                record for record in records if compute_key(record.features[axis]) not in keys
            ]
            code_counts[axis] = previous_count - len(records)
    return records, code_counts


def _describe_exclusions(
    extracted: ExtractedTable, summary_rows: Set[int], code_counts: Counter[int]
) -> list[str]:
    """Return notes for the teacher on rows excluded as summaries or for a missing-value code.

    `summary_rows` are row numbers, and `code_counts` are row counts by feature index.
    """
    notes = []
    if summary_rows:
        numbers = format_list([str(row_number) for row_number in sorted(summary_rows)])
        reason = f"as a summary of others ({'rows' if len(summary_rows) > 1 else 'row'} {numbers})"
        notes.append(format_exclusion(len(summary_rows), reason))
    for axis, column in enumerate(extracted.features):
        if code_counts[axis]:
            reason = f"for a missing-value code in {quote_cell(column.name)}"
            notes.append(format_exclusion(code_counts[axis], reason))
    return notes


def _describe_encoding(extracted: ExtractedTable, names: Sequence[str]) -> list[str]:
    """Return a warning if `names` or the feature headers are non-ASCII text from a non-UTF file.

    The encoding of such a file is a guess, so they may be misspelt. Otherwise the list is empty.
    """
    names = [*names, *(column.name for column in extracted.features)]
    non_ascii_names = [quote_cell(name) for name in names if not name.isascii()]
    if not non_ascii_names or not extracted.encoding or extracted.encoding.startswith("utf"):
        return []
    return [
        f"The file is read as {extracted.encoding}, which gives {format_list(non_ascii_names)}."
        " If that is misspelt, save the table as 'CSV UTF-8'."
    ]
