"""Tests reading text tables: separators, encodings, number notations and their errors."""

import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.core.diagnostics import LessonError
from knn.data import extraction, sheets
from knn.data.table_source import SAVE_AS_HINT
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic, list_codes

CSV = "id,x,y,kind\n1,39.1,3750,Cat\n2,-0.5,980,Dog\n3,40,12500,Cat\n"
EXPECTED_POINTS = [[39.1, 3750], [-0.5, 980], [40, 12500]]
EUROPEAN_CSV = "id;x;y;kind\n1;39,1;3750;Cat\n2;-0,5;980;Dog\n3;40;12500;Cat\n"
FILE_VARIANTS = {
    "clean": CSV,
    "BOM and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR line endings": CSV.replace("\n", "\r"),
    "no final newline": CSV.strip(),
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": EUROPEAN_CSV,
    "quoted decimal commas": '"' + EUROPEAN_CSV.replace(";", '","').replace("\n", '"\n"')[:-1],
    "sep line": "sep=:\n" + CSV.replace(",", ":"),
    "thousands": CSV.replace("3750", '"3,750"').replace("12500", '"12,500"'),
    "points as thousands separators": EUROPEAN_CSV.replace("3750", "3.750").replace(
        "12500", "12.500"
    ),
    "spaces as thousands separators": EUROPEAN_CSV.replace("3750", "3\u202f750").replace(
        "12500", "12 500"
    ),
    "Swiss thousands": CSV.replace("3750", "3’750"),
    "signs and exponents": CSV.replace("-0.5", "−.5").replace("12500", "+1.25E+04"),
    "titles": '"Pets" of 2024; a survey\n# kind, and two sizes\n,,,\n\n' + CSV,
    "units and notes": CSV.replace("kind\n", "kind\n,mm,g,\n") + "\nSource: us\n,see over,,\n",
    "empty rows": CSV.replace("\n", "\n\n,,,\n  \n"),
    "case and spaces": CSV.replace("x,y,kind", " X ,Y\u00a0,KIND").replace("0,Cat\n2", "0,Cat \n2"),
    "a class in two cases": CSV.replace("12500,Cat", "12500, cAT\u200b"),
    "spaces around quotes": CSV.replace(",Dog", ', "Dog" '),
    "trailing separators": CSV.replace("Cat", "Cat,").replace("Dog", "Dog,"),
    "short rows": CSV.replace("kind", "kind,notes").replace("Dog", 'Dog,"two\nlines"'),
    "a repeated header": CSV.replace("3,40", "id,x,y,kind\n3,40"),
    "fullwidth digits": CSV.replace("-0.5", "－０．５"),
    "Windows-1252": CSV.replace("id", "numéro").encode("cp1252"),
    "Excel's Unicode text": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "aligned with spaces": " " + CSV.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": EUROPEAN_CSV.replace(";", " "),
    "R's row names with tabs": CSV.removeprefix("id,").replace(",", "\t"),
    "R's row names with commas": CSV.removeprefix("id,"),
    "R's write.table": re.sub(r"(?m)^\d|[a-zA-Z]+", r'"\g<0>"', CSV[3:]).replace(",", " "),
    "duplicate names in unselected columns": CSV.replace("kind", "kind,id"),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_all_variants_of_a_file_give_the_same_rows(read_table, variant):
    rows = read_table(FILE_VARIANTS[variant])
    assert rows.dots.points.tolist() == EXPECTED_POINTS
    assert rows.dots.labels.tolist() == [0, 1, 0]
    assert (rows.class_names, rows.incomplete_count) == (("Cat", "Dog"), 0)


INVALID_TABLES = [
    (CSV.replace("980", "heavy"), "not-a-number", ["Row 3, column C ('y'): 'heavy'"]),
    (
        "sep=;\nA title\n\n" + EUROPEAN_CSV.replace("980", "98O"),
        "not-a-number",
        ["Row 5, column C ('y'): '98O'"],
    ),
    (CSV.replace("1,39", '"a\nb",39').replace("980", "?!"), "not-a-number", ["Row 3, column C"]),
    (CSV.replace("980", "-Inf"), "infinite-number", ["Row 3, column C ('y'): '-Inf'"]),
    (CSV.replace("980", "1e999"), "number-out-of-range", ["Row 3, column C ('y'): '1e999'"]),
    (CSV.replace("980", "1_000"), "not-a-number", ["'1_000'"]),
    (CSV.replace("980", "9%"), "mixed-units", ["Row 2, column C ('y'): '3750'", "%"]),
    (CSV.replace("3750", "$3750").replace("980", "€9"), "mixed-units", ["'€9'", "$"]),
    (CSV.replace(",40,", ',"40,5",'), "mixed-decimal-marks", ["Row 4, column B ('x'): '40,5'"]),
    (
        CSV.replace(",40,", ',"40,125",'),
        "ambiguous-decimal-mark",
        ["Row 4, column B ('x'): '40,125'"],
    ),
    (
        "x;y;kind\n1;3.000;a\n2;4;b\n",
        "ambiguous-decimal-mark",
        ['--decimal "point" if it is 3,', '--decimal "comma" if it is 3000'],
    ),
    (
        'x,y,kind\n1,"3,750",a\n2,4,b\n',
        "ambiguous-decimal-mark",
        ["Row 2, column B ('y'): '3,750'"],
    ),
    (CSV.replace("-0.5", "-0,5"), "row-too-long", ["Row 3", "5 cells", "header has 4"]),
    ("kind,x,y,note\na,1,2,\nb,1,5,2,\na,3,4,\n", "row-too-long", ["Row 3", "5 cells"]),
    (CSV.replace("Dog", '"Dog'), "unbalanced-quote", ["Row 3"]),
    (CSV.replace("id", "X"), "duplicate-column", ["Row 1", "column A ('X')", "column B ('x')"]),
    (CSV.replace("kind", "Kinds"), "missing-column", ["'kind'", "Did you mean 'Kinds'?"]),
    (EUROPEAN_CSV.replace("kind", "pet"), "missing-column", ["Row 1", "'id', 'x', 'y', 'pet'."]),
    (CSV.partition("\n")[2], "missing-column", ["--features 1 2", "--label 4"]),
    (bytes(range(256)), "invalid-encoding", ["Windows-1252", SAVE_AS_HINT]),
    ("x,y,kind\n", "no-complete-rows", []),
    ("", "empty-table", []),
    (CSV.replace("Dog", "cat"), "too-few-classes", ["'Cat'", "column D ('kind')"]),
    (CSV + "4,1,1,Eel\n", "too-many-classes", ["'Cat' (2), 'Dog' (1), 'Eel' (1)."]),
    ("n,x,y,kind\n1,39,1,5,a\n2,40,5,6,b\n", "row-too-long", ["row.names = FALSE"]),
    ("id\tx\ty\tkind\n1\t2\t3\t0\tnote\n2\t4\t5\t1\tnote\n", "row-too-long", ["Row 2", "5 cells"]),
    ("x y kind n\n1 2 a 5\n3 b 6\n5 6 b 7\n", "row-too-short", ["Row 3", "3 cells, not 4"]),
    (
        "x\ty\tkind\n" + "".join(f"{n}\t1\t2\ta\n" for n in range(100)) + "1\t2\ta",
        "row-too-short",
        ["Row 102", "3 cells, not 4"],
    ),
]


@pytest.mark.parametrize(
    ("content", "code", "values"), INVALID_TABLES, ids=[code for _, code, _ in INVALID_TABLES]
)
def test_an_invalid_table_is_reported_with_its_location(read_table, content, code, values):
    with expect_diagnostic(code, "table.csv: ", *values):
        read_table(content)


def test_settings_that_do_not_match_the_table_are_reported(read_table):
    with expect_diagnostic("unknown-class", "'Eel'", "column D", "'Cat' (2), 'Dog' (1)"):
        read_table(CSV, classes=("cat", "Eel"))
    with expect_diagnostic("column-reused"):
        read_table(CSV, label="X")
    settings = {"features": ("x", "kind"), "label": "id", "classes": (1, 2)}
    assert list_codes(collect_diagnostics(read_table, CSV, **settings)) == ["non-numeric-column"]


@pytest.mark.parametrize(("decimal", "expected"), [("point", 3.75), ("comma", 3750)])
def test_a_declared_decimal_mark_resolves_an_ambiguous_number(read_table, decimal, expected):
    assert read_table("x;y;kind\n1;3.750;a\n2;4;b\n", decimal=decimal).dots.points[0, 1] == expected


def test_a_currency_or_per_cent_sign_becomes_the_unit(read_table):
    rows = read_table('x,y,kind\n"-$1,200.50",12%,a\n$3,0.5 %,b\n')
    assert (rows.dots.points.tolist(), rows.units) == ([[-1200.5, 12], [3, 0.5]], ("$", "%"))


def test_incomplete_rows_are_counted_unless_their_class_is_unselected(read_table):
    incomplete_rows = "4,NA,1,Cat\n5,1,,Dog\n6,1,1,n/a\n7,-,#N/A,Dog\n8,NA,NA,NA\n9,1\n"
    rows = read_table(CSV + incomplete_rows + "10,,1,Eel\n11,junk,1,Eel\n", classes=("dog", "cat"))
    assert (len(rows.dots), rows.incomplete_count, rows.class_names) == (3, 6, ("Dog", "Cat"))
    assert rows.dots.labels.tolist() == [1, 0, 1]


def test_a_missing_value_marker_can_be_a_class(read_table):
    assert read_table(CSV.replace("Dog", "None")).class_names == ("Cat", "None")
    assert read_table(CSV.replace("Dog", "NA"), classes=("Cat", "NA")).class_names == ("Cat", "NA")


@pytest.mark.parametrize("classes", [None, (2, 10.0), ("2.0", "10")])
def test_a_numeric_label_is_one_class_in_any_notation(read_table, classes):
    rows = read_table("x;y;kind\n1;1;10\n2;2;2.0\n3;3;2\n4;4;10,0\n", classes=classes)
    assert (rows.class_names, rows.dots.labels.tolist()) == (("2", "10"), [1, 0, 0, 1])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["mûr", "Größe", "niño", "blåbær", "œuf", "São", "è", "°C", "€"])
def test_non_ascii_names_in_a_small_file_are_decoded_exactly(read_table, name, encoding):
    rows = read_table(CSV.replace("Dog", name).encode(encoding))
    assert set(rows.class_names) == {"Cat", name}
    assert any("read as windows-1252" in note for note in rows.notes) == (encoding == "cp1252")
    rows = read_table(CSV.replace("x", name).encode(encoding), features=(name, "y"))
    assert rows.feature_names == (name, "y")


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("title", ["", "Survey\n\n"])
def test_columns_are_selected_by_number(read_table, separator, title):
    # The second row contains the column numbers, and must not be read as a header.
    body = "9,5.5,7,1\n4,2,3,2\n1,NA,1,1\n"
    rows = read_table(title + body.replace(",", separator), features=(2, 3), label=4)
    assert (rows.dots.points.tolist(), rows.incomplete_count) == ([[5.5, 7], [2, 3]], 1)
    assert rows.feature_names == ("column 2", "column 3")
    rows = read_table(
        title + f"n,x,y,kind\n{body}".replace(",", separator), features=(2, 3), label=4
    )
    assert (len(rows.dots), rows.feature_names) == (2, ("x", "y"))


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2024"])
def test_integer_column_names_take_precedence_over_numbers(read_table, header):
    *features, label = header.split(",")
    rows = read_table(f"{header}\n5,6,0\n7,8,1\n", features=features, label=label)
    assert rows.dots.points.tolist() == [[5, 6], [7, 8]]


@pytest.mark.parametrize("features", [(0, 1), (1, 9)])
def test_a_column_number_out_of_range_is_rejected(read_table, features):
    with expect_diagnostic("invalid-column-number", "row 1 has 3"):
        read_table("5,6,a\n", features=features, label=3)


def test_size_errors_state_the_limit(read_table, monkeypatch, tmp_path):
    with (large_path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(sheets.MAX_MEGABYTES * 10**6 + 1)
    with expect_diagnostic("file-too-large", "50 MB"):
        read_table(large_path)
    monkeypatch.setattr(extraction, "MAX_SOURCE_ROW_COUNT", 2)
    with expect_diagnostic("too-many-rows", " 2 rows"):
        read_table(CSV)


@given(
    st.lists(st.tuples(*2 * [st.decimals(-(10**7), 10**7, places=3)]), min_size=2, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'.", "_.", "_,"]),
    st.sampled_from(sheets.SEPARATORS),
)
def test_numbers_are_parsed_exactly_or_rejected_as_ambiguous(read_table, points, marks, separator):
    translation = str.maketrans({",": marks[0].strip("_"), ".": marks[1]})
    cells = [[f"{x:,}".translate(translation) for x in point] for point in points]
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows([["x", "y", "kind"], *([*row, i % 2] for i, row in enumerate(cells))])
    try:
        rows = read_table(text.getvalue())
    except LessonError as error:
        assert list_codes(error.diagnostics) == ["ambiguous-decimal-mark"]
        rows = read_table(text.getvalue(), decimal="point" if marks[1] == "." else "comma")
    assert rows.dots.points.tolist() == [[float(x), float(y)] for x, y in points]


@given(st.integers(0, len(CSV)), st.text('",;\n\r\t\0.-e1 x²٣$', max_size=6))
def test_a_corrupt_table_is_read_or_raises_a_lesson_error(read_table, index, insertion):
    try:
        assert len(read_table(CSV[:index] + insertion + CSV[index:]).dots) >= 2
    except LessonError as error:
        assert "table.csv: " in str(error)
