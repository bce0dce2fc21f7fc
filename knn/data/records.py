"""The types that hold the three selected columns of a table, before their cells are parsed."""

from dataclasses import dataclass
from typing import NamedTuple

from knn.data.cells import Cell, format_column_letters, quote_cell


@dataclass(frozen=True)
class Column:
    """A feature or label column of a table. `str()` describes it for a message."""

    name: str  # as spelt in the header
    index: int  # zero-based

    def __str__(self) -> str:
        return f"column {format_column_letters(self.index)} ({quote_cell(self.name)})"


class Record(NamedTuple):
    """The two feature cells and the label cell of one table row, before parsing."""

    row_number: int  # one-based, as in a spreadsheet
    features: tuple[Cell, Cell]
    label: Cell
    summary_labels: tuple[tuple[int, str], ...]  # column index and text of cells such as "Total"


@dataclass(frozen=True)
class ExtractedTable:
    """A table's two feature columns and label column, with their cells in each visible row."""

    features: tuple[Column, Column]
    label: Column
    records: list[Record]
    sheet_name: str  # empty for a text file
    separator: str  # empty for a workbook
    encoding: str  # empty for a workbook
    hidden_row_count: int

    def format_location(self, row_number: int, column: Column) -> str:
        """Return the sheet, row and column of a cell, to start a message."""
        prefix = f"Sheet {quote_cell(self.sheet_name)}, row" if self.sheet_name else "Row"
        return f"{prefix} {row_number}, {column}"
