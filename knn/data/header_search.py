"""Searches the sheets of a file for the header row, and for the selected columns in it."""

import re
from dataclasses import dataclass, replace
from itertools import chain, islice

from knn.core.diagnostics import LessonError, find_closest_name
from knn.data.cells import (
    Cell,
    compute_key,
    format_cell,
    format_list,
    format_name,
    is_missing_number,
    quote_cell,
)
from knn.data.identifiers import ID_NAME
from knn.data.numbers import parse_number
from knn.data.records import Column
from knn.data.sheets import Sheet, read_sheets
from knn.data.table_source import TableSource

MAX_HEADER_ROW_NUMBER = 100
COLUMN_NUMBER = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True)
class Header:
    """A row that may be a sheet's header, with the counts by which such rows are ranked."""

    sheet: Sheet  # its `rows` continue after this row
    row_number: int  # one-based; for numbered columns, the row above the first data row
    cells: list[Cell]
    matched_count: int = 0  # requested names that are among the cells
    filled_count: int = 0  # cells that are not empty
    has_row_names: bool = False

    @property
    def score(self) -> tuple[int, int]:
        """A sort key that is greatest for the most likely header."""
        return self.matched_count, self.filled_count

    def list_columns(self, name: str) -> list[Column]:
        """Return each column whose header cell matches `name`."""
        return [
            Column(format_cell(cell), index)
            for index, cell in enumerate(self.cells)
            if compute_key(cell) == compute_key(name)
        ]


def find_columns(
    names: list[str], sheet_name: str, source: TableSource
) -> tuple[Header, list[Column]]:
    """Return a table's header row and its columns called `names`: two features and the label.

    If all three are integers and no header has them, they are one-based column numbers. An empty
    `sheet_name` searches every visible sheet. Raise `LessonError` unless exactly one sheet matches.
    """
    has_numbers = all(map(COLUMN_NUMBER.fullmatch, names))
    matches: list[tuple[Header, list[Column]]] = []
    mismatches: list[Header] = []
    for sheet in read_sheets(source, sheet_name):
        top_rows, sheet = _peek_rows(sheet)
        if has_numbers and not _has_numeric_header(top_rows, names):
            if match := _find_numbered_columns(sheet, top_rows, [int(name) - 1 for name in names]):
                matches.append(match)
            else:
                mismatches.append(_find_best_header(sheet, [""]))
        elif all(map((header := _find_best_header(sheet, names)).list_columns, names)):
            header = _align_row_names(header)
            matches.append((header, [_get_column(header, name, source) for name in names]))
        else:
            mismatches.append(header)
        if matches and sheet.separator:  # the remaining sheets are the same text, split otherwise
            break
    if len(matches) > 1:
        sheet_names = [header.sheet.name for header, _ in matches]
        quoted_names = format_list([quote_cell(name) for name in sheet_names])
        hint = f"Select one, as in {source.format_setting('table.sheet', sheet_names[0])}."
        message = f"Several sheets have these columns: {quoted_names}."
        raise source.create_error("ambiguous-sheet", message, hint)
    if matches:
        return matches[0]
    best_header = max(mismatches, key=lambda header: header.score, default=None)
    if not best_header or not best_header.filled_count:
        message = f"The first {MAX_HEADER_ROW_NUMBER} rows of this table are empty."
        raise source.create_error("empty-table", message, "")
    if has_numbers:
        message = "No row has numbers in columns {} and {}, and a class in column {}."
        hint = (
            f"Columns are numbered from 1, and row {best_header.row_number} has"
            f" {len(best_header.cells)}."
        )
        raise source.create_error("invalid-column-number", message.format(*names), hint)
    raise _create_missing_column_error(best_header, names, source)


def _peek_rows(sheet: Sheet) -> tuple[list[list[Cell]], Sheet]:
    """Return the next `MAX_HEADER_ROW_NUMBER` rows, and a sheet that still starts with them."""
    rows = list(islice(sheet.rows, MAX_HEADER_ROW_NUMBER))
    return [cells or [] for cells in rows], replace(sheet, rows=chain(rows, sheet.rows))


def _find_best_header(sheet: Sheet, names: list[str]) -> Header:
    """Return the likeliest header row: that with the most column `names`, then the most text cells.

    Ties go to the earlier row. `sheet` is consumed only up to a row that has all `names`.
    """
    requested_keys, best_header = set(map(compute_key, names)), Header(sheet, 1, [])
    for row_number, cells in enumerate(islice(sheet.rows, MAX_HEADER_ROW_NUMBER), start=1):
        keys = [key for cell in cells or [] if (key := compute_key(cell))]
        matched_count = len(requested_keys.intersection(keys))
        if cells and (matched_count, len(keys)) > best_header.score:
            best_header = Header(sheet, row_number, cells, matched_count, len(keys))
        if matched_count == len(requested_keys):
            break
    return best_header


def _get_column(header: Header, name: str, source: TableSource) -> Column:
    column, *duplicates = header.list_columns(name)
    if duplicates:
        message = f"Row {header.row_number} has the same name in {column} and {duplicates[0]}."
        raise source.create_error("duplicate-column", message, "Rename one of them.")
    return column


def _has_numeric_header(top_rows: list[list[Cell]], names: list[str]) -> bool:
    """Return whether the integers `names` are column titles in `top_rows`, not column numbers.

    Examples of such titles are pandas' 0, 1, 2, and years.
    """
    cells = next((cells for cells in top_rows if sum(map(bool, map(compute_key, cells))) > 2), [])
    numbers = [int(key) for key in map(compute_key, cells) if COLUMN_NUMBER.fullmatch(key)]
    if not set(map(int, names)) <= set(numbers):
        return False
    is_sequence = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    has_other_numbers = sum(bool(parse_number(cell)) for cell in cells) > len(numbers)
    return (is_sequence and not has_other_numbers) or max(map(int, names)) > len(cells)


def _find_numbered_columns(
    sheet: Sheet, top_rows: list[list[Cell]], indices: list[int]
) -> tuple[Header, list[Column]] | None:
    """Return the header and the columns at the zero-based `indices` (x, y, label), or None.

    The data start at the first of `top_rows` with two numbers and a label there. An earlier row
    with text in all three columns supplies their names. Return None if there is no data row.
    """
    header_cells: list[Cell] = []
    for row_index, cells in enumerate(top_rows):
        if min(indices) < 0 or max(indices) >= len(cells):
            continue
        x, y, label = selected_cells = [cells[index] for index in indices]
        is_numeric = all(parse_number(cell) or is_missing_number(cell) for cell in (x, y))
        if is_numeric and compute_key(label):
            columns = [
                Column(format_name(header_cells[i]) if header_cells else f"column {i + 1}", i)
                for i in indices
            ]
            sheet = replace(sheet, rows=islice(sheet.rows, row_index, None))
            return Header(sheet, row_index, header_cells or [""] * len(cells)), columns
        is_text = all(compute_key(cell) and not parse_number(cell) for cell in selected_cells)
        if is_text and not header_cells:
            header_cells = cells
    return None


def _align_row_names(header: Header) -> Header:
    """Return `header` with an empty first cell added if the data rows start with a row name.

    R writes no header cell for its row names, which shifts every other column by one.
    """
    top_rows, sheet = _peek_rows(header.sheet)
    rows = [cells for cells in top_rows if cells]
    has_row_names = (
        len(rows) > 1
        and all(len(cells) == len(header.cells) + 1 for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
        and 2 * sum(bool(cells[-1]) for cells in rows) > len(rows)
        and not ID_NAME.search(compute_key(header.cells[0]))
        # Unquoted decimal commas also add a cell to each row, so require a decimal point.
        and (sheet.separator != "," or any(re.search(r"\d\.\d", str(cells)) for cells in rows))
    )
    cells = ["", *header.cells] if has_row_names else header.cells
    return replace(header, sheet=sheet, cells=cells, has_row_names=has_row_names)


def _create_missing_column_error(
    header: Header, names: list[str], source: TableSource
) -> LessonError:
    names_by_key = {key: quote_cell(cell) for cell in header.cells if (key := compute_key(cell))}
    missing_names = [name for name in names if not header.list_columns(name)]
    suggestions = [
        names_by_key[closest_key]
        for name in missing_names
        if (closest_key := find_closest_name(compute_key(name), names_by_key))
    ]
    sheet_phrase = f" of the sheet {quote_cell(header.sheet.name)}" if header.sheet.name else ""
    hint = f"Row {header.row_number}{sheet_phrase} has {format_list(list(names_by_key.values()))}."
    if suggestions:
        hint = f"Did you mean {' and '.join(suggestions)}? {hint}"
    elif missing_names == names:
        features = source.format_setting("table.features", 1, 2)
        label = source.format_setting("table.label", len(header.cells))
        hint += f" If the table has no header, give column numbers, as in {features} and {label}."
    if header.sheet.separator == " ":
        hint += " The separator is a space, so a name that contains one needs quotes in the file."
    message = f"There is no column {' or '.join(map(quote_cell, missing_names))}."
    return source.create_error("missing-column", message, hint)
