"""Extracts the three selected columns from a table, and rejects rows whose cells have shifted."""

from collections import Counter
from collections.abc import Sequence

from knn.config.schema import Table
from knn.core.diagnostics import LessonError
from knn.data.cells import Cell, compute_key, format_cell
from knn.data.header_search import Header, find_columns
from knn.data.records import Column, ExtractedTable, Record
from knn.data.summaries import parse_statistic
from knn.data.table_source import REDUCE_SIZE_HINT, SAVE_AS_HINT, TableSource

MAX_SOURCE_ROW_COUNT = 500_000


def extract_table(table: Table, source: TableSource) -> ExtractedTable:
    """Return the unparsed feature and label cells of each visible row of the file at `source`.

    `table` names the columns. Raise `LessonError` if they are not found, or a row is malformed.
    """
    header, columns = find_columns([*table.features, table.label], table.sheet, source)
    if len(set(columns)) < len(columns):
        message = "The two features and the label must be three different columns."
        raise LessonError(
            source.create_setting_diagnostic("table.features", "column-reused", message, "")
        )
    records, hidden_row_count = _read_records(header, columns, table.summary_labels or (), source)
    sheet, (x, y, label) = header.sheet, columns
    return ExtractedTable(
        (x, y), label, records, sheet.name, sheet.separator, sheet.encoding, hidden_row_count
    )


def _read_records(
    header: Header, columns: Sequence[Column], summary_labels: Sequence[str], source: TableSource
) -> tuple[list[Record], int]:
    """Return the cells in `columns` of each visible row below `header`, and the hidden row count.

    `summary_labels` are extra labels, like "Total", to note in each record. Raise `LessonError` for
    too many rows, or a row whose cells may have shifted.
    """
    records, hidden_row_count = [], 0
    length_counts: Counter[int] = Counter()
    first_row_by_length: dict[int, int] = {}
    width, indices = len(header.cells), [column.index for column in columns]
    names = [header.cells[index] for index in indices]
    declared_keys = set(map(compute_key, summary_labels))
    for row_number, cells in enumerate(header.sheet.rows, start=header.row_number + 1):
        if row_number - header.row_number > MAX_SOURCE_ROW_COUNT and any(cells or []):
            message = f"This table exceeds the limit of {MAX_SOURCE_ROW_COUNT:,} rows."
            raise source.create_error("too-many-rows", message, REDUCE_SIZE_HINT)
        if cells is None:
            message = f'Row {row_number} has an unclosed or misplaced quotation mark (").'
            hint = f"Fix it, or open the file in a spreadsheet program. {SAVE_AS_HINT}"
            raise source.create_error("unbalanced-quote", message, hint)
        x, y, label = selected_cells = [cells[i] if i < len(cells) else "" for i in indices]
        # An empty row, or a note in a single cell of another column.
        is_blank = (
            not any(map(compute_key, (label, x, y))) and sum(map(bool, map(compute_key, cells))) < 2
        )
        # Concatenated files repeat their header.
        if is_blank or (selected_cells == names and any(names)):
            continue
        if row_number - 1 in header.sheet.hidden_rows:
            hidden_row_count += 1
            continue
        if len(cells) < width and (header.has_row_names or header.sheet.separator == " "):
            message = (
                f"Row {row_number} has {len(cells)} cells, not {width}, so they may have shifted."
            )
            hint = "Write NA in each empty cell, and quote text with spaces."
            raise source.create_error("row-too-short", message, hint)
        if any(map(format_cell, cells[width:])):
            raise _create_long_row_error(row_number, len(cells), header, source)
        length_counts[len(cells)] += 1
        first_row_by_length.setdefault(len(cells), row_number)
        records.append(
            Record(row_number, (x, y), label, _find_summary_labels(cells, declared_keys))
        )
    # Some programs end every row with a separator. If only a few rows do, their cells have shifted.
    for length, row_number in first_row_by_length.items():
        if length > max(width, length_counts.most_common(1)[0][0]):
            raise _create_long_row_error(row_number, length, header, source)
    return records, hidden_row_count


def _find_summary_labels(cells: list[Cell], declared_keys: set[str]) -> tuple[tuple[int, str], ...]:
    """Return the index and text of each of `cells` that may mark a summary row, such as "Mean".

    `declared_keys` are further such labels from the settings, normalised by `compute_key`.
    """
    return tuple(
        (index, cell)
        for index, cell in enumerate(cells)
        if isinstance(cell, str)
        and not (cell[:1].isdigit() and cell[-1].isdigit())  # skips most numbers cheaply
        and (parse_statistic(cell) or (declared_keys and compute_key(cell) in declared_keys))
    )


def _create_long_row_error(
    row_number: int, cell_count: int, header: Header, source: TableSource
) -> LessonError:
    reference = "the header" if any(header.cells) else f"row {header.row_number + 1}"
    message = f"Row {row_number} has {cell_count} cells, but {reference} has {len(header.cells)}."
    hint = f"Quote any cell that contains {header.sheet.separator!r}, or name the extra column."
    if row_number == header.row_number + 1 and cell_count == len(header.cells) + 1:
        hint += " If the rows start with R's row names, write the file with row.names = FALSE."
    return source.create_error("row-too-long", message, hint)
