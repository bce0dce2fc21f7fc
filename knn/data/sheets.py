"""Reads a CSV file or a workbook as rows of cells, numbered as in a spreadsheet program."""

import csv
import logging
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice

from bs4 import UnicodeDammit

from knn.data.cells import Cell
from knn.data.table_source import REDUCE_SIZE_HINT, SAVE_AS_HINT, TableSource
from knn.data.workbooks import read_workbook

MAX_MEGABYTES = 50
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
UNSUPPORTED_SUFFIXES = {
    *(".xlsb", ".fods", ".numbers", ".sav", ".dta", ".parquet"),
    *(".pdf", ".zip", ".gz"),
}
SEPARATORS = ",;\t|"
SAMPLE_LINE_COUNT = 200

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns even about an empty file


@dataclass(frozen=True)
class Sheet:
    """The rows of a workbook's sheet, or of a text file split by one possible `separator`."""

    rows: Iterator[list[Cell] | None]  # from row 1, with None for a row with unbalanced quotes
    name: str = ""
    separator: str = ""
    encoding: str = ""
    hidden_rows: Set[int] = frozenset()  # zero-based indices


def read_sheets(source: TableSource, sheet_name: str) -> Iterator[Sheet]:
    """Yield the sheets of a workbook, or a text file once for each possible column separator.

    An empty `sheet_name` selects every visible sheet. Raise `LessonError` if the file is missing,
    too large or unreadable.
    """
    path = source.path
    if not path.is_file():
        message, hint = "The table does not exist.", "Check the file's name and directory."
        raise source.create_error("file-not-found", message, hint)
    if path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        message = f"The {path.suffix} format is not supported."
        raise source.create_error("unsupported-file-type", message, SAVE_AS_HINT)
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        message = f"This table exceeds the limit of {MAX_MEGABYTES} MB."
        raise source.create_error("file-too-large", message, REDUCE_SIZE_HINT)
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        yield from _read_text_sheets(source)
        return
    for name, rows, hidden_rows in read_workbook(source, sheet_name):
        yield Sheet(rows, name, hidden_rows=hidden_rows)


def _read_text_sheets(source: TableSource) -> Iterator[Sheet]:
    # A byte-order mark takes precedence over user_encodings. Statistical detectors are not used,
    # because they misidentify small Windows-1252 files as other code pages.
    decoded = UnicodeDammit(source.path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = re.sub(r"\r\n?", "\n", decoded.unicode_markup or "")
    if text and decoded.contains_replacement_characters:
        message = "This file is not UTF-8, UTF-16 or Windows-1252 text."
        raise source.create_error("invalid-encoding", message, SAVE_AS_HINT)
    # Excel takes the separator from a first line such as sep=; and does not count it as a row.
    directive = re.match(r'(?i)"?sep=([^"\n])"?[,; ]*\n', text)
    text = text[directive.end() :] if directive else text
    separators = directive[1] if directive else SEPARATORS + " " * _is_space_separated(text)
    for separator in separators:
        rows = _parse_rows(text, separator)
        yield Sheet(rows, separator=separator, encoding=decoded.original_encoding or "")


def _is_space_separated(text: str) -> bool:
    """Return whether most of the first lines of `text` have columns separated only by spaces."""
    lines = [line for line in islice(_iterate_lines(text), SAMPLE_LINE_COUNT) if line.strip()]
    unquoted_lines = (re.sub(r'"[^"]*"', "_", line) for line in lines)
    matching_count = sum(
        len(line.split()) > 2 and not re.search(r"[;\t|]|\D,|,\D", line) for line in unquoted_lines
    )
    return 2 * matching_count > len(lines)


def _parse_rows(text: str, separator: str) -> Iterator[list[Cell] | None]:
    """Yield the cells of each row of `text`, or None for a row with unbalanced quotes.

    Parsing is strict, since an unclosed quote would otherwise merge all later rows into one cell.
    Spaces after a closing quote are harmless, and are removed first.
    """
    if separator == " ":
        lines = (line.strip(" \n") + "\n" for line in _iterate_lines(text))
    else:
        padding = re.compile(rf'" +(?=[{re.escape(separator)}\n]|$)')
        lines = (padding.sub('"', line) for line in _iterate_lines(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            yield from map(list[Cell], reader)
            return
        except csv.Error:
            yield None


def _iterate_lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
