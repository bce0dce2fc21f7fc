"""Reads what calamine does not expose: hidden rows, uncomputed formulas and ODS merged cells."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import xlrd  # type: ignore[import-untyped]
from lxml import etree  # type: ignore[import-untyped]

from knn.data.cells import UNCOMPUTED_FORMULA, parse_column_letters

MAX_CELLS, MAX_UNPACKED_MEGABYTES = 10_000_000, 250
MIN_VISIBLE_POINTS = 1  # a row of one pixel is 0.75 pt high
TWIPS_PER_POINT = 20
POINTS_PER_UNIT = {"pt": 1, "px": 0.75, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,18})["'][^<>]*(?<!/)>""")
OFFICE, STYLE, TABLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table")
)
CALC_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"

Position = tuple[int, int]  # zero-based row index and column index


@dataclass
class SheetLayout:
    """A sheet's hidden rows, formula errors and merged cells, which correct what calamine reads."""

    hidden_rows: set[int] = field(default_factory=set)  # zero-based indices
    # Text for the cells that calamine returns as empty or 0 although they hold a formula.
    replacements: dict[Position, str] = field(default_factory=dict)
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)  # ODS only


class SheetSizeError(Exception):
    """A sheet exceeds `MAX_CELLS`. Calamine would allocate its whole rectangle, or abort."""

    def __init__(self, row_count: int, column_count: int) -> None:
        self.row_count, self.column_count = row_count, column_count


class ArchiveSizeError(Exception):
    """A workbook's uncompressed size exceeds `MAX_UNPACKED_MEGABYTES`."""


def read_xlsx_layouts(path: Path) -> dict[str, SheetLayout]:
    """Return the hidden rows and uncomputed formulas of each sheet of an .xlsx file, by sheet name.

    Rows that are filtered out, in a collapsed group or under 1 pt high count as hidden.
    """
    with _open_archive(path) as archive:
        _check_xlsx_dimensions(archive)
        parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        parser = etree.XMLParser(resolve_entities=False)
        workbook, relationships = (
            etree.fromstring(archive.read(parts[name]), parser)
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        targets = {link.get("Id"): link.get("Target", "").lower() for link in relationships}
        recalculates = any(_is_set(node, "fullCalcOnLoad") for node in workbook.iter("{*}calcPr"))
        layouts = {}
        for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
            if target := targets.get("".join(sheet.xpath("@*[local-name() = 'id']"))):
                part = parts["xl/" + target.removeprefix("/").removeprefix("xl/")]
                rows = _iterate_elements(archive, part, "{*}row")
                layouts[sheet.get("name")] = _read_xlsx_rows(rows, recalculates)
        return layouts


def _read_xlsx_rows(rows: Iterator[Any], recalculates_on_load: bool) -> SheetLayout:
    layout, row_index = SheetLayout(), -1
    stored_values: dict[int, dict[int, str]] = defaultdict(dict)  # by column, then by row
    for row in rows:
        row_index = int(row.get("r", row_index + 2)) - 1
        if _is_set(row, "hidden") or float(row.get("ht", "inf")) < MIN_VISIBLE_POINTS:
            layout.hidden_rows.add(row_index)
        for formula in row.iter("{*}f"):
            cell = formula.getparent()
            value = cell.findtext("{*}v")
            if cell.get("t") != "str" or value is None:  # an empty string is a valid result
                letters = cell.get("r", "").rstrip("0123456789")
                column_index = parse_column_letters(letters) if letters else row.index(cell)
                stored_values[column_index][row_index] = value or ""
    for column_index, values in stored_values.items():
        # XlsxWriter stores 0 for every formula, and requests a recalculation.
        has_placeholders = recalculates_on_load and set(values.values()) == {"0"}
        for row_index, value in values.items():
            if has_placeholders or not value:
                layout.replacements[row_index, column_index] = UNCOMPUTED_FORMULA
    return layout


def _check_xlsx_dimensions(archive: ZipFile) -> None:
    """Raise `SheetSizeError` if any sheet in the .xlsx `archive` spans over `MAX_CELLS` cells."""
    for part in archive.infolist():
        columns, row_count = {b"A"}, 0
        with archive.open(part) as stream:
            content = stream.read(part.file_size)  # bounded, in case file_size is false
        for cell in FILLED_CELL.finditer(content):
            columns.add(cell[1])
            row_count = max(row_count, int(cell[2]))
        last_index = max(parse_column_letters(letters.decode()[:9]) for letters in columns)
        _check_dimensions(row_count, last_index + 1)


def read_xls_layouts(path: Path) -> dict[str, SheetLayout]:
    """Return the hidden rows of each sheet of an .xls file, by sheet name."""
    try:
        workbook = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
        )
    except OSError:
        raise
    except Exception as error:  # xlrd raises many built-in types on a corrupt file
        raise ValueError(f"xlrd cannot parse {path.name}") from error
    layouts = {}
    for sheet in workbook.sheets():
        # nrows and ncols include blank cells that are only formatted.
        filled_widths = {
            index: max(column for column, value in enumerate(values, 1) if value != "")
            for index, values in enumerate(map(sheet.row_values, range(sheet.nrows)), 1)
            if values.count("") < len(values)
        }
        _check_dimensions(max(filled_widths, default=0), max(filled_widths.values(), default=0))
        layouts[sheet.name] = SheetLayout(
            {
                index
                for index, row in sheet.rowinfo_map.items()
                if row.hidden or row.height < MIN_VISIBLE_POINTS * TWIPS_PER_POINT
            }
        )
    return layouts


def read_ods_layouts(path: Path) -> dict[str, SheetLayout]:
    """Return the hidden rows, merged cells and formula errors of each .ods sheet, by sheet name."""
    layouts: dict[str, SheetLayout] = {}
    zero_height_styles: set[str] = set()
    layout, row_index, column_count = SheetLayout(), 0, 0
    tags = f"{STYLE}table-row-properties", f"{TABLE}table-row", f"{TABLE}table"
    with _open_archive(path) as archive:
        for element in _iterate_elements(archive, "content.xml", *tags):
            if element.tag == f"{STYLE}table-row-properties":
                if _parse_points(element.get(f"{STYLE}row-height", "")) < MIN_VISIBLE_POINTS:
                    zero_height_styles.add(element.getparent().get(f"{STYLE}name"))
            elif element.tag == f"{TABLE}table":
                layouts[element.get(f"{TABLE}name")] = layout
                layout, row_index, column_count = SheetLayout(), 0, 0
            else:
                repeat_count = int(element.get(f"{TABLE}number-rows-repeated", 1))
                row_indices = range(row_index, row_index := row_index + repeat_count)
                if cells := list(_find_filled_ods_cells(element)):
                    column_count = max(column_count, cells[-1][0].stop)
                    _check_dimensions(row_index, column_count)
                    if _is_hidden_ods_row(element, zero_height_styles):
                        layout.hidden_rows.update(row_indices)
                    for column_indices, cell in cells:
                        _record_ods_cell(layout, cell, row_indices, column_indices)
    return layouts


def _find_filled_ods_cells(row: Any) -> Iterator[tuple[range, Any]]:
    """Yield the column indices and the element of each cell that has a value or a formula."""
    index = 0
    for cell in row.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
        repeat_count = int(cell.get(f"{TABLE}number-columns-repeated", 1))
        if any(name.startswith((OFFICE, f"{TABLE}formula")) for name in cell.attrib):
            yield range(index, index + repeat_count), cell
        index += repeat_count


def _is_hidden_ods_row(row: Any, zero_height_styles: set[str]) -> bool:
    groups = row.iterancestors(f"{TABLE}table-row-group")
    return (
        row.get(f"{TABLE}visibility") in ("collapse", "filter")
        or row.get(f"{TABLE}style-name") in zero_height_styles
        or any(group.get(f"{TABLE}display") == "false" for group in groups)
    )


def _record_ods_cell(layout: SheetLayout, cell: Any, rows: range, columns: range) -> None:
    """Note in `layout` if the XML `cell` is merged vertically, an error or an uncomputed formula.

    `rows` and `columns` are the indices over which the ODS file repeats the cell.
    """
    if (row_span := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
        top, bottom = rows[0], rows[0] + row_span - 1
        layout.merged_ranges += [((top, column), (bottom, column)) for column in columns]
    if cell.get(CALC_VALUE_TYPE) == "error":
        text = cell.findtext("{*}p", "")
    elif cell.get(f"{TABLE}formula") and not cell.get(f"{OFFICE}value-type") and not len(cell):
        text = UNCOMPUTED_FORMULA
    else:
        return
    layout.replacements |= {(row, column): text for row in rows for column in columns}


def _parse_points(length: str) -> float:
    """Convert an ODF length such as "0.45cm" to points. Return infinity if there is none."""
    match = re.fullmatch(r"([\d.]+)([a-z]{2})", length)
    return float(match[1]) * POINTS_PER_UNIT[match[2]] if match else float("inf")


def _open_archive(path: Path) -> ZipFile:
    archive = ZipFile(path)
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 10**6:
        archive.close()
        raise ArchiveSizeError
    return archive


def _iterate_elements(archive: ZipFile, part: str, *tags: str) -> Iterator[Any]:
    """Stream the XML elements with one of `tags` from the file `part`, freeing each after use."""
    with archive.open(part) as stream:
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _is_set(element: Any, attribute: str) -> bool:
    return element.get(attribute) in ("1", "true")


def _check_dimensions(row_count: int, column_count: int) -> None:
    if row_count * column_count > MAX_CELLS:
        raise SheetSizeError(row_count, column_count)
