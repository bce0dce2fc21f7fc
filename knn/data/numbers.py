"""Parses feature cells as numbers in any common notation, and rejects ambiguous ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knn.core.diagnostics import Diagnostic, LessonError, raise_if_errors
from knn.data.cells import Cell, format_cell, quote_cell
from knn.data.records import ExtractedTable, Record
from knn.data.table_source import TableSource

DECIMAL_MARKS = {"point": ".", "comma": ","}  # by the value of `table.decimal`
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-100, 1e100  # squared distances must not underflow or overflow
MAX_NUMBER_LENGTH, MAX_REPORTED_CELLS = 399, 5
MIXED_NOTATION_HINT = "Write every number in the column in the same notation."
# Not NFKC, which would turn 10² into 102.
FULLWIDTH_TO_ASCII = str.maketrans("０１２３４５６７８９．，＋－％", "0123456789.,+-%")
UNAMBIGUOUS_DECIMAL = re.compile(r"-?\d+\.(\d\d?|\d{4,})")  # the fast path
NUMBER = re.compile(
    r"(?P<sign>[-−–+]?) ?(?P<prefix>[$£€¥₹]?) ?(?P<inner_sign>[-−–]?)"
    r"(?P<digits>[\d.,][\d.,'’ ]*?)(?P<exponent>[eE][-+]?\d+)? ?(?P<suffix>[$£€¥₹%]?)"
)
# Digits are grouped in threes, or in twos and a final three as in India, with a single separator.
DIGITS_BY_MARK = {
    mark: re.compile(
        rf"(?P<integer>\d*|[1-9]\d{{0,2}}(?P<separator>[{opposite_mark}'’ ])"
        rf"(?:\d{{2,3}}(?P=separator))*\d{{3}})(?:[{mark}](?P<fraction>\d*))?"
    )
    for mark, opposite_mark in (".,", ",.")
}


@dataclass(frozen=True, slots=True)
class ParsedNumber:
    """A numeric cell's possible values: "1,234" is 1234 or 1.234, depending on the decimal mark."""

    values: dict[str, float]  # by each decimal mark under which the cell is valid
    symbol: str = ""  # a currency or per cent sign
    has_thousands_separator: bool = False  # a point or comma

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1

    @property
    def decimal_mark(self) -> str:
        """The cell's decimal separator, "." or ",", or "" if it is a valid number under both."""
        return next(iter(self.values)) if len(self.values) == 1 else ""

    @property
    def default_value(self) -> float:
        """The value with a decimal point if that is valid, or else with a decimal comma."""
        return next(iter(self.values.values()))


@dataclass(frozen=True)
class ParsedFeature:
    """The numbers in one feature column."""

    values: list[float]
    symbol: str  # a currency or per cent sign, or ""


def parse_number(cell: Cell) -> ParsedNumber | None:
    """Return `cell`'s value with a decimal point and with a decimal comma, or None if not numeric.

    Only the valid readings are included. Thousands separators, currency and % signs are accepted.
    """
    if isinstance(cell, float):
        return ParsedNumber(dict.fromkeys(DIGITS_BY_MARK, cell))
    if UNAMBIGUOUS_DECIMAL.fullmatch(cell):
        return ParsedNumber({".": float(cell)})
    text = format_cell(cell).translate(FULLWIDTH_TO_ASCII)
    parts = NUMBER.fullmatch(text) if len(text) <= MAX_NUMBER_LENGTH else None
    if (
        not parts
        or (parts["sign"] and parts["inner_sign"])
        or not re.search(r"\d", parts["digits"])
    ):
        return None
    sign = "-" if (parts["sign"] + parts["inner_sign"]).strip("+") else ""
    exponent = parts["exponent"] or ""
    values, has_separator = {}, False
    for mark, pattern in DIGITS_BY_MARK.items():
        if (match := pattern.fullmatch(parts["digits"])) and not (match["separator"] and exponent):
            integer = re.sub(r"\D", "", match["integer"])
            values[mark] = float(f"{sign}0{integer}.{match['fraction'] or 0}{exponent}")
            has_separator |= match["separator"] in DIGITS_BY_MARK
    symbol = parts["prefix"] + parts["suffix"]
    return ParsedNumber(values, symbol, has_separator) if values else None


def parse_features(
    extracted: ExtractedTable, records: Sequence[Record], decimal: str | None, source: TableSource
) -> list[ParsedFeature]:
    """Return both feature columns as numbers. `decimal` is "point", "comma", or None to detect it.

    Raise `LessonError` for a cell that is non-numeric, ambiguous, inconsistent or out of range.
    """
    parsers = [_FeatureParser(extracted, records, axis, source) for axis in (0, 1)]
    raise_if_errors(diagnostic for parser in parsers for diagnostic in parser.check_numeric())
    detected_marks = [parser.detect_decimal_mark() for parser in parsers]
    # In a comma-separated file, a decimal comma is possible only inside a quoted cell.
    has_comma = any(parser.has_comma() for parser in parsers)
    file_mark = "." if extracted.separator == "," and not has_comma else ""
    declared_mark = DECIMAL_MARKS[decimal] if decimal else ""
    return [
        parser.parse_column(
            declared_mark, detected_marks[axis], detected_marks[1 - axis] or file_mark
        )
        for axis, parser in enumerate(parsers)
    ]


class _FeatureParser:
    """Converts the cells of one feature column to numbers. `axis` is 0 for x, and 1 for y."""

    def __init__(
        self, extracted: ExtractedTable, records: Sequence[Record], axis: int, source: TableSource
    ) -> None:
        self._extracted, self._source = extracted, source
        self._column = extracted.features[axis]
        self._cells = [record.features[axis] for record in records]
        self._row_numbers = [record.row_number for record in records]
        self._numbers = {
            cell: number for cell in dict.fromkeys(self._cells) if (number := parse_number(cell))
        }

    def has_comma(self) -> bool:
        return any("," in str(cell) for cell in self._numbers)

    def check_numeric(self) -> Iterator[Diagnostic]:
        """Yield a diagnostic for each non-numeric cell, or just one if most are non-numeric."""
        invalid_cells = [cell for cell in dict.fromkeys(self._cells) if cell not in self._numbers]
        if 2 * sum(cell in self._numbers for cell in self._cells) < len(self._cells):
            predicate = "is not a number, nor is most of this column."
            hint = "A feature needs a column of plain numbers, with any unit in its header."
            yield self._create_diagnostic(invalid_cells[0], "non-numeric-column", predicate, hint)
            return
        for cell in invalid_cells[:MAX_REPORTED_CELLS]:
            setting = self._source.format_setting("table.missing_values", format_cell(cell))
            hint = f"Correct it, or exclude the row by emptying the cell or with {setting}."
            if re.fullmatch(r"(?i)\W*(inf|infinity|∞)\W*", str(cell)):
                yield self._create_diagnostic(cell, "infinite-number", "is infinite.", hint)
            else:
                yield self._create_diagnostic(cell, "not-a-number", "is not a number.", hint)

    def detect_decimal_mark(self) -> str:
        """Return the column's commonest decimal separator, "." or ",", or "" if none shows."""
        marks = [self._numbers[cell].decimal_mark for cell in self._cells]
        return max(("", *DIGITS_BY_MARK), key=lambda mark: marks.count(mark) if mark else 0)

    def parse_column(
        self, declared_mark: str, detected_mark: str, fallback_mark: str
    ) -> ParsedFeature:
        """Return the column's numbers, read with the first non-empty decimal separator given.

        They come from the settings, this column, and the rest of the file. Raise `LessonError` for
        a cell that is ambiguous, inconsistent with the others or out of range.
        """
        mark = declared_mark or detected_mark or fallback_mark
        numbers = self._numbers.values()
        is_grouped = any(
            number.has_thousands_separator and number.decimal_mark for number in numbers
        )
        symbol = next((number.symbol for number in numbers if number.symbol), "")
        for cell, number in self._numbers.items():
            if mark and mark not in number.values:
                predicate = (
                    f"does not match the decimal {'point' if mark == '.' else 'comma'} in use."
                )
                raise self._create_error(
                    cell, "mixed-decimal-marks", predicate, MIXED_NOTATION_HINT
                )
            # Among 39.1 and 40.3, a single 39,125 is as likely to be a typo as to mean 39125.
            may_be_typo = detected_mark and not is_grouped and detected_mark not in str(cell)
            if number.is_ambiguous and not declared_mark and (not mark or may_be_typo):
                raise self._create_ambiguity_error(cell)
            if number.symbol != symbol and (number.symbol or symbol == "%"):
                predicate = f"has no {symbol} sign, unlike other cells in the column."
                raise self._create_error(cell, "mixed-units", predicate, MIXED_NOTATION_HINT)
            magnitude = abs(number.values[mark or "."])
            if magnitude and not MIN_MAGNITUDE <= magnitude <= MAX_MAGNITUDE:
                predicate = f"has a magnitude outside {MIN_MAGNITUDE:g} to {MAX_MAGNITUDE:g}."
                hint = "Correct it, or use another unit."
                raise self._create_error(cell, "number-out-of-range", predicate, hint)
        values = [self._numbers[cell].values[mark or "."] for cell in self._cells]
        return ParsedFeature(values, symbol)

    def _create_ambiguity_error(self, cell: Cell) -> LessonError:
        point_option, comma_option = (
            f"{self._source.format_setting('table.decimal', name)} if it is "
            f"{self._numbers[cell].values[mark]:g}"
            for name, mark in DECIMAL_MARKS.items()
        )
        predicate = "could have a decimal mark or a thousands separator."
        hint = f"Use {point_option}, or {comma_option}."
        return self._create_error(cell, "ambiguous-decimal-mark", predicate, hint)

    def _create_diagnostic(self, cell: Cell, code: str, predicate: str, hint: str) -> Diagnostic:
        """Return a diagnostic at the first row with `cell`. `predicate` says what is wrong."""
        row_number = self._row_numbers[self._cells.index(cell)]
        location = self._extracted.format_location(row_number, self._column)
        message = f"{location}: {quote_cell(cell)} {predicate}"
        return Diagnostic(code, message, hint, self._source.path)

    def _create_error(self, cell: Cell, code: str, predicate: str, hint: str) -> LessonError:
        return LessonError(self._create_diagnostic(cell, code, predicate, hint))
