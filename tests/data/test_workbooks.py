"""Tests reading .xlsx workbooks: sheet selection, cell types, formulas and size limits."""

import datetime
import zipfile

import pytest
import xlsxwriter

from knn.data import workbook_layout
from knn.data.table_source import SAVE_AS_HINT
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic, list_codes

ROWS = [["x", "y", "kind"], [39.125, 3750, 1], [-0.5, "980", "0"], [0.1, 12500, 1.0]]
EXPECTED_POINTS = [[39.125, 3750], [-0.5, 980], [0.1, 12500]]


@pytest.fixture
def workbook(tmp_path):
    return xlsxwriter.Workbook(tmp_path / "Table.XLSX", {"default_date_format": "yyyy-mm-dd"})


def add_sheet(workbook, name, rows=ROWS, first_row=0, first_column=0):
    sheet = workbook.add_worksheet(name)
    for row_index, cells in enumerate(rows, start=first_row):
        sheet.write_row(row_index, first_column, cells)
    return sheet


def save_workbook(workbook):
    """Close `workbook`, and return its path."""
    workbook.close()
    return workbook.filename


def test_the_table_is_found_among_sheets_and_below_a_title(read_table, workbook):
    add_sheet(workbook, "About", [["x is across"]])
    add_sheet(workbook, "Empty", [])
    add_sheet(workbook, "Old", ROWS[:3]).hide()
    add_sheet(workbook, "Data", first_row=3, first_column=2).merge_range("A1:E2", "A title")
    rows = read_table(save_workbook(workbook))
    assert (rows.dots.points.tolist(), rows.class_names) == (EXPECTED_POINTS, ("0", "1"))


def test_several_matching_sheets_require_a_sheet_name(read_table, workbook):
    add_sheet(workbook, "2023", ROWS[:3])
    add_sheet(workbook, "This year")
    path = save_workbook(workbook)
    with expect_diagnostic("ambiguous-sheet", "'2023', 'This year'.", "--sheet"):
        read_table(path)
    with expect_diagnostic("unknown-sheet", "'Last'", "'2023', 'This year'."):
        read_table(path, sheet="Last")
    assert [len(read_table(path, sheet=name).dots) for name in (2023, "this YEAR")] == [2, 3]


def test_a_vertically_merged_label_applies_to_each_row(read_table, workbook):
    sheet = add_sheet(
        workbook, "Data", [ROWS[0], [1, 1], [2, 2], [3, 3, False], [4, "#N/A", False]]
    )
    sheet.merge_range("C2:C3", "TRUE")
    rows = read_table(save_workbook(workbook))
    assert (rows.class_names, rows.incomplete_count) == (("FALSE", "TRUE"), 1)
    assert rows.dots.labels.tolist() == [1, 1, 0]


def test_dates_and_errors_are_not_numbers_but_formula_results_are(read_table, workbook):
    sheet = add_sheet(workbook, "Data", [*ROWS, [1, 1, 0], [1, 1, 0]], first_row=4, first_column=26)
    sheet.write_datetime("AA6", datetime.date(2024, 1, 2))
    sheet.write_formula("AB7", "=1/0", None, "#DIV/0!")
    sheet.write_formula("AB8", "=1+1", None, 2)
    diagnostics = collect_diagnostics(read_table, save_workbook(workbook))
    assert list_codes(diagnostics) == ["not-a-number", "not-a-number"]
    assert "Sheet 'Data', row 6, column AA ('x'): '2024-01-02'" in diagnostics[0].message
    assert "Sheet 'Data', row 7, column AB ('y'): '#DIV/0!'" in diagnostics[1].message


@pytest.mark.parametrize("stored_value", ["", 0], ids=["as openpyxl", "as XlsxWriter"])
def test_a_formula_with_no_stored_value_is_reported(read_table, workbook, stored_value):
    sheet = add_sheet(workbook, "Data")
    for row in (2, 3, 4):
        sheet.write_formula(f"B{row}", f"=2*A{row}", None, stored_value)
    with expect_diagnostic("uncomputed-formula", "row 2, column B ('y')"):
        read_table(save_workbook(workbook))


def test_uncomputed_formulas_outside_the_used_cells_are_ignored(read_table, workbook):
    sheet = add_sheet(workbook, "Data")
    sheet.write_formula("D2", "=A2", None, "")
    sheet.write_formula("A5", "=SUM(A2:A4)", None, "")
    assert read_table(save_workbook(workbook)).dots.points.tolist() == EXPECTED_POINTS


def test_a_distant_cell_is_rejected_before_it_can_exhaust_memory(read_table, workbook):
    add_sheet(workbook, "Data").write("XFD9000", "note")
    with expect_diagnostic("sheet-too-large", "column XFD", "row 9,000"):
        read_table(save_workbook(workbook))


def test_a_distant_cell_that_is_only_formatted_is_ignored(read_table, workbook):
    add_sheet(workbook, "Data").write_blank("XFD9000", None, workbook.add_format({"bold": True}))
    assert read_table(save_workbook(workbook)).dots.points.tolist() == EXPECTED_POINTS


def test_a_workbook_over_the_uncompressed_size_limit_is_rejected(read_table, workbook, monkeypatch):
    monkeypatch.setattr(workbook_layout, "MAX_UNPACKED_MEGABYTES", 1)
    add_sheet(workbook, "Data")
    with zipfile.ZipFile(path := save_workbook(workbook), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(10**6))
    with expect_diagnostic("file-too-large", " 1 MB"):
        read_table(path)


def test_corrupt_unsupported_and_missing_files_are_rejected(read_table, workbook):
    add_sheet(workbook, "Data")
    valid = (path := save_workbook(workbook)).read_bytes()
    for content in (b"", b"x,y,kind\n", valid[:-100], valid[:2000] + bytes(50) + valid[2050:]):
        path.write_bytes(content)
        with expect_diagnostic("invalid-workbook", SAVE_AS_HINT):
            read_table(path)
    with expect_diagnostic("unsupported-file-type", "The .numbers"):
        read_table(path.rename(path.with_suffix(".numbers")))
    with expect_diagnostic("file-not-found", path.name):
        read_table(path)
