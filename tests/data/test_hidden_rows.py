"""Tests that hidden rows are excluded in each workbook format, and other sheet layout handling."""

import zipfile

import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from tests.support.diagnostics import expect_diagnostic

HEADER = ["x", "y", "kind"]
VISIBLE_STATES = "visible", "expanded group"
STATES = *VISIBLE_STATES, "hidden", "filtered", "collapsed group", "zero height"
ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "style", "table", "text")
)
ODS_ROW_ATTRIBUTES = {
    "hidden": 'table:visibility="collapse"',
    "filtered": 'table:visibility="filter"',
    "zero height": 'table:style-name="zero"',
}


def expand_runs(runs):
    """Return (cells, state) for the header and each row. A run is (cells, state, repeat_count)."""
    rows = [(cells, state) for cells, state, repeat_count in runs for _ in range(repeat_count)]
    return [(HEADER, "visible"), *rows]


def write_xlsx(path, runs, first_row=0):
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet("Other").set_row(first_row + 1, None, None, {"hidden": True})
        sheet = workbook.add_worksheet("Data")
        for index, (cells, state) in enumerate(expand_runs(runs), first_row):
            sheet.write_row(index, 1, cells)
            is_hidden = state in ("hidden", "filtered", "collapsed group")
            options = {"hidden": is_hidden, "level": int("group" in state)}
            # XlsxWriter would turn a height of exactly 0 into the hidden flag.
            sheet.set_row(index, 0.1 if state == "zero height" else None, None, options)


def write_xls(path, runs, first_row=0):
    workbook = xlwt.Workbook()
    workbook.add_sheet("Other").row(first_row + 1).hidden = True
    sheet = workbook.add_sheet("Data")
    for index, (cells, state) in enumerate(expand_runs(runs), first_row):
        row = sheet.row(index)
        for column_index, value in enumerate(cells, 1):
            row.write(column_index, value)
        row.hidden = state in ("hidden", "filtered", "collapsed group")
        row.level = int("group" in state)
        if state == "zero height":
            row.height, row.height_mismatch = 0, True
    workbook.save(path)


def format_ods_row(cells, state="visible", repeat_count=1):
    """Return the XML of a row. A cell that starts with "<" is inserted verbatim."""
    xml = "<table:table-cell/>"
    for cell in cells:
        if not isinstance(cell, str):
            xml += f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        elif cell.startswith("<"):
            xml += cell
        else:
            xml += f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
            xml += "</table:table-cell>"
    attributes = f'{ODS_ROW_ATTRIBUTES.get(state, "")} table:number-rows-repeated="{repeat_count}"'
    xml = f"<table:table-row {attributes}>{xml}</table:table-row>"
    if "group" not in state:
        return xml
    display = str(state == "expanded group").lower()
    return f'<table:table-row-group table:display="{display}">{xml}</table:table-row-group>'


def write_ods(path, runs, first_row=0):
    rows = format_ods_row([], "visible", first_row) if first_row else ""
    rows += format_ods_row(HEADER) + "".join(format_ods_row(*run) for run in runs)
    content = (
        f"<office:document-content {ODS_NAMESPACES} xmlns:calcext="
        '"urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">'
        '<office:automatic-styles><style:style style:name="zero" style:family="table-row">'
        '<style:table-row-properties style:row-height="0cm"/></style:style>'
        "</office:automatic-styles><office:body><office:spreadsheet>"
        f'<table:table table:name="Other">{format_ods_row(["a"], "hidden", 9)}</table:table>'
        f'<table:table table:name="Data">{rows}{format_ods_row([], "hidden", 10**6)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)


WRITERS = {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods}
VISIBLE_RUNS = [([0.5, 1, "a"], "visible", 1), ([1.5, 2, "b"], "visible", 1)]


@pytest.mark.parametrize("suffix", WRITERS)
@given(
    states=st.lists(st.tuples(st.sampled_from(STATES), st.integers(1, 3)), max_size=6),
    first_row=st.integers(0, 4),
)
def test_hidden_rows_are_excluded_and_counted(
    read_table, tmp_path_factory, suffix, states, first_row
):
    runs = [([index + 2.5, 3, "a"], *state) for index, state in enumerate(states)] + VISIBLE_RUNS
    WRITERS[suffix](path := tmp_path_factory.getbasetemp() / f"hidden.{suffix}", runs, first_row)
    rows, all_rows = read_table(path), expand_runs(runs)[1:]
    expected = [cells[:2] for cells, state in all_rows if state in VISIBLE_STATES]
    assert rows.dots.points.tolist() == expected
    hidden_count = len(all_rows) - len(expected)
    counts = [int(note.split()[0]) for note in rows.notes if "hidden or filtered" in note]
    assert counts == ([hidden_count] if hidden_count else [])


@pytest.mark.parametrize("file_format", WRITERS)
def test_the_format_is_identified_by_content_not_by_suffix(read_table, tmp_path, file_format):
    path = tmp_path / ("table.xlsx" if file_format == "xls" else "table.xls")
    WRITERS[file_format](path, [(["withdrew", 1, "c"], "hidden", 1), *VISIBLE_RUNS])
    assert read_table(path).dots.points.tolist() == [[0.5, 1], [1.5, 2]]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_truncated_workbook_is_rejected(read_table, tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table.{suffix}", VISIBLE_RUNS)
    content = path.read_bytes()
    for length in (0, 10, 600, len(content) // 2):
        path.write_bytes(content[:length])
        with expect_diagnostic("invalid-workbook"):
            read_table(path)


def test_an_error_counts_the_hidden_rows_if_no_row_is_visible(read_table, tmp_path):
    write_xlsx(path := tmp_path / "table.xlsx", [([1, 2, "a"], "filtered", 4)])
    with expect_diagnostic("no-complete-rows", "4 rows", "hidden"):
        read_table(path)


def test_ods_repeats_over_the_cell_limit_are_rejected_before_expansion(read_table, tmp_path):
    write_ods(path := tmp_path / "table.ods", [([1, 2, "a"], "hidden", 10**12)])
    with expect_diagnostic("sheet-too-large", "10,000,000 cells"):
        read_table(path)


def test_a_merged_ods_class_applies_to_each_row(read_table, tmp_path):
    merged = '<table:table-cell office:value-type="string" office:string-value="b"'
    merged += ' table:number-rows-spanned="2"/>'
    rows = [[3, 3, merged], [4, 4, "<table:covered-table-cell/>"]]
    write_ods(path := tmp_path / "table.ods", VISIBLE_RUNS + [(row, "visible", 1) for row in rows])
    assert read_table(path).dots.labels.tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("cell", "code", "value"),
    [
        ('<table:table-cell table:formula="of:=1+1"/>', "uncomputed-formula", ""),
        (
            '<table:table-cell office:value-type="float" office:value="0"'
            ' calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>',
            "not-a-number",
            "'#DIV/0!'",
        ),
    ],
    ids=["uncomputed", "error"],
)
def test_an_ods_formula_with_no_result_is_reported(read_table, tmp_path, cell, code, value):
    write_ods(path := tmp_path / "table.ods", [*VISIBLE_RUNS, ([1, cell, "a"], "visible", 1)])
    with expect_diagnostic(code, f"row 4, column C ('y'): {value}"):
        read_table(path)
