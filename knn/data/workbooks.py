"""Reads the sheets of an .xlsx, .xls or .ods workbook."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import xlrd  # type: ignore[import-untyped]
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knn.data import workbook_layout
from knn.data.cells import Cell, compute_key, format_column_letters, format_list, quote_cell
from knn.data.table_source import REDUCE_SIZE_HINT, SAVE_AS_HINT, TableSource

# A format is accepted only if its hidden rows can be read.
LAYOUT_READERS = {
    "xlsx": workbook_layout.read_xlsx_layouts,
    "xls": workbook_layout.read_xls_layouts,
    "ods": workbook_layout.read_ods_layouts,
}
# lxml's parse errors derive from SyntaxError. ZipFile raises RuntimeError for an encrypted part.
PARSE_ERRORS = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(LookupError, SyntaxError, ValueError),
)


def read_workbook(
    source: TableSource, sheet_name: str
) -> Iterator[tuple[str, Iterator[list[Cell]], set[int]]]:
    """Yield the name, rows and hidden row indices of `sheet_name`, or of each visible sheet."""
    try:
        # Detected by content, since exported files often have the suffix of another format.
        file_format = xlrd.inspect_format(str(source.path))
        layouts = LAYOUT_READERS[file_format](source.path)
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in _select_sheet_names(workbook, sheet_name, source):
                has_merges = file_format != "ods"  # calamine raises if they are requested for ODS
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                if has_merges:
                    layouts[name].merged_ranges = sheet.merged_cell_ranges
                yield name, _convert_rows(rows, layouts[name]), layouts[name].hidden_rows
    except workbook_layout.ArchiveSizeError:
        limit = workbook_layout.MAX_UNPACKED_MEGABYTES
        message = f"The uncompressed size of this workbook exceeds the limit of {limit} MB."
        raise source.create_error("file-too-large", message, REDUCE_SIZE_HINT) from None
    except workbook_layout.SheetSizeError as error:
        message = (
            f"A sheet extends to column {format_column_letters(error.column_count - 1)} and row"
            f" {error.row_count:,}, which exceeds the limit of {workbook_layout.MAX_CELLS:,} cells."
        )
        raise source.create_error("sheet-too-large", message, REDUCE_SIZE_HINT) from None
    except PARSE_ERRORS:
        message = "This file is corrupt, is password-protected, or is not a workbook."
        raise source.create_error("invalid-workbook", message, SAVE_AS_HINT) from None


def _select_sheet_names(
    workbook: CalamineWorkbook, sheet_name: str, source: TableSource
) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible_names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not sheet_name:
        return visible_names
    requested_key = compute_key(sheet_name)
    if matches := [sheet.name for sheet in sheets if compute_key(sheet.name) == requested_key]:
        return matches
    message = f"This workbook has no sheet {quote_cell(sheet_name)}."
    hint = f"Its sheets are {format_list([quote_cell(name) for name in visible_names])}."
    raise source.create_error("unknown-sheet", message, hint)


def _convert_rows(
    rows: list[list[Any]], layout: workbook_layout.SheetLayout
) -> Iterator[list[Cell]]:
    for (row_index, column_index), text in layout.replacements.items():
        if row_index < len(rows) and column_index < len(rows[row_index]):
            rows[row_index][column_index] = text
    # A vertically merged cell is displayed beside each of its rows, but stored only in the first.
    for (top, column), (bottom, _) in layout.merged_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    for row in rows:
        yield [_convert_cell(value) for value in row]


def _convert_cell(value: object) -> Cell:
    """Convert a date, Boolean or error to the text that a CSV file would hold."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(value)
    return value.value if isinstance(value, CellError) else str(value)
