"""Tests how labels are grouped into classes, and which labels mark a missing class."""

import pytest

from tests.support.diagnostics import expect_diagnostic


def format_csv(counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return "x,y,kind\n" + "".join(f"{i}.5,{i % 7}.5,{label}\n" for i, label in enumerate(labels))


@pytest.mark.parametrize(
    "names", [("AA", "Aa"), ("Tt", "tt"), ("AaBb", "aabb"), ("R/r", "r/r"), ("EU", "NA")]
)
def test_genotypes_and_na_are_classes(read_table, names):
    rows = read_table(format_csv(dict.fromkeys(names[::-1], 10)))
    assert (rows.class_names, rows.dots.labels.tolist()) == (names, [1] * 10 + [0] * 10)


def test_a_genotype_is_not_merged_into_a_selected_class(read_table):
    content = format_csv({"Tt": 20, "tt": 2, "wild": 10})
    with expect_diagnostic("too-many-classes", "'Tt' (20), 'wild' (10), 'tt' (2)."):
        read_table(content)
    rows = read_table(content, classes=("Tt", "WILD"))
    assert len(rows.dots) == 30
    assert rows.notes == ("2 rows are left out as 'tt' is a separate class.",)
    assert len(read_table(content, class_case="ignore").dots) == 32


@pytest.mark.parametrize("names", [("Yes", "yes ", "No", "NO"), ("M", "m", "F", "f")])
def test_words_in_different_case_are_one_class(read_table, names):
    rows = read_table(format_csv(dict(zip(names, (11, 10, 11, 10), strict=True))))
    assert (rows.class_names, len(rows.dots)) == ((names[2], names[0]), 42)
    assert sum("read as one class" in note for note in rows.notes) == 2


def test_short_symbols_in_different_case_require_class_case(read_table):
    content = format_csv({"Co": 11, "CO": 10, "Fe": 10})
    with expect_diagnostic("ambiguous-class-case", "'Co' (11), 'CO' (10)"):
        read_table(content)
    assert len(read_table(content, class_case="ignore").dots) == 31
    assert len(read_table(content, class_case="match", classes=("CO", "Fe")).dots) == 20
    assert read_table(content, classes=("Co", "CO")).class_names == ("Co", "CO")


def test_a_single_class_in_two_cases_can_be_split(read_table):
    content = format_csv({"Polish": 10, "polish": 10})
    with expect_diagnostic("too-few-classes", '--class-case "match"'):
        read_table(content)
    assert read_table(content, class_case="match").class_names == ("Polish", "polish")


def test_a_frequent_na_is_offered_as_a_class_and_a_rare_one_is_missing(read_table):
    content = format_csv({"NA": 30, "Asia": 20, "Europe": 20})
    with expect_diagnostic("too-many-classes", "'NA' (30), 'Asia' (20), 'Europe' (20)."):
        read_table(content)
    assert read_table(content, classes=("Asia", "Europe")).incomplete_count == 30
    assert read_table(format_csv({"male": 50, "female": 50, "NA": 6})).incomplete_count == 6
