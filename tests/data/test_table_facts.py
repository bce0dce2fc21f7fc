"""Tests the names, settings and notes of a lesson that is based on a table."""

import tomllib

import pytest

from knn.config.settings_file import SettingsFile
from knn.core.digests import compute_digest
from knn.core.project import BUNDLED, Project
from knn.data.feature_names import parse_feature_header
from knn.data.table_source import TableSource
from knn.lesson.initial_settings import build_settings_text
from knn.lesson.table_facts import describe_table, load_facts
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic

COLUMN_SETTINGS = {"table.features": ["x", "y"], "table.label": "kind"}


def format_csv(sizes=(30, 30), names=("Cat", "Dog"), compute_y=lambda i: i * 7 % 11, note="n"):
    labels = [names[0]] * sizes[0] + [names[1]] * sizes[1]
    rows = (f"{i + 0.5},{compute_y(i)},{label},{note}{i}\n" for i, label in enumerate(labels))
    return "x,y,kind,note\n" + "".join(rows)


@pytest.fixture
def load_table(tmp_path):
    """Return a function that loads the facts for a table, with the bundled settings.

    `table_lines` are appended to [table], and each keyword updates the section of that name.
    """
    project = Project(tmp_path, tmp_path)
    project.assets_directory.mkdir()

    def load_table(content, table_lines="", **sections):
        (project.assets_directory / "t.csv").write_text(content, "utf-8")
        text = BUNDLED.settings_file.read_text("utf-8")
        text += f'\n[table]\nfile = "t.csv"\nfeatures = ["x", "y"]\nlabel = "kind"\n{table_lines}'
        file = SettingsFile.from_text(project.settings_file, text)
        for name, values in sections.items():
            file.document.setdefault(name, {}).update(values)
        return load_facts(project, file.validate_settings(), file)

    return load_table


@pytest.fixture
def build_settings(tmp_path):
    """Return a function that parses the lesson.toml that `init` would write for a table."""

    def build_settings(content, overrides=None):
        (path := tmp_path / "it's  #1.csv").write_text(content, "utf-8")
        overrides = COLUMN_SETTINGS | (overrides or {})
        return tomllib.loads(build_settings_text(BUNDLED, TableSource(path), overrides))

    return build_settings


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("bill_length_mm", "bill length", "mm"),
        ("Body Mass (g)", "Body Mass", "g"),
        ("sepal length (cm)", "sepal length", "cm"),
        ("speed [m/s]", "speed", "m/s"),
        ("Height in cm", "Height", "cm"),
        ("Weight, KG", "Weight", "kg"),
        ("Sepal.Length", "Sepal Length", ""),
        ("pH", "pH", ""),
        ("mm", "mm", ""),
        ("temp_min", "temp min", ""),
        ("price_per_kg", "price per kg", ""),
        ("log(income)", "log(income)", ""),
        ("GDP (2020)", "GDP (2020)", ""),
        ("PM2.5", "PM2.5", ""),
        ("Score (out of a hundred)", "Score (out of a hundred)", ""),
    ],
)
def test_a_header_is_split_into_a_name_and_a_unit(header, name, unit):
    assert parse_feature_header(header) == (name, unit)


@pytest.mark.parametrize(
    ("name", "code", "value"),
    [
        ("A name that goes on and on", "name-too-long", "24 characters"),
        ("猫", "missing-glyph", "'猫' (U+732B)"),
        ("Кот", "unpronounceable-name", "'Кот'"),
        ("(…)", "unpronounceable-name", "'(…)'"),
    ],
)
def test_an_unusable_name_is_reported_in_the_table_with_its_override(
    load_table, build_settings, name, code, value
):
    content = format_csv(names=(name, "Dog"))
    (diagnostic,) = collect_diagnostics(load_table, content)
    assert (diagnostic.code, diagnostic.file.name) == (code, "t.csv")
    assert value in diagnostic.message
    assert "classes = " in diagnostic.hint
    assert "under [course] in lesson.toml" in diagnostic.hint
    with expect_diagnostic(code, "--class-names"):
        build_settings(content)
    facts = load_table(content, course={"classes": ["P", "Q"]})
    assert facts.dataset.class_names == ("P", "Q")
    assert f"{name} (called " in describe_table(facts)[0]


@pytest.mark.parametrize("course", [{"classes": ["dog", "cat"]}, {"features": ["Y", "width"]}])
def test_swapped_names_are_rejected(load_table, course):
    with expect_diagnostic("swapped-names"):
        load_table(format_csv(), course=course)


def test_an_unusable_course_name_is_reported_in_the_settings_without_a_table():
    file = SettingsFile.from_file(BUNDLED.settings_file)
    file.document["course"] = {"features": ["身長", "weight"]}
    (diagnostic,) = collect_diagnostics(load_facts, BUNDLED, file.validate_settings(), file)
    assert (diagnostic.code, diagnostic.file) == ("missing-glyph", BUNDLED.settings_file)
    assert diagnostic.line
    assert "'身長'" in diagnostic.message


def test_a_pronunciation_makes_a_name_usable(load_table):
    facts = load_table(format_csv(names=("Кот", "Dog")), voice={"say": {"Кот": "cot"}})
    assert facts.dataset.class_names == ("Dog", "Кот")


UNUSABLE_TABLES = {
    "too-few-rows": (format_csv((9, 10)), "", ["t.csv: ", "19 complete rows"]),
    "class-too-small": (format_csv((60, 4)), "", ["t.csv: ", "'Dog'", "rows: 4"]),
    "class-too-rare": (format_csv((194, 6)), "most_rows = 60", ["2 of the 60", "most_rows = 167"]),
    "constant-feature": (format_csv(compute_y=lambda _: 0.1), "", ["'y'", "0.1 in every row"]),
    "too-many-classes": (
        format_csv() + "1,1,Eel\n",
        "",
        ['classes = ["Cat", "Dog"] under [table] in lesson.toml'],
    ),
}


@pytest.mark.parametrize("code", UNUSABLE_TABLES)
def test_an_unusable_table_is_rejected(load_table, code):
    content, table_lines, values = UNUSABLE_TABLES[code]
    with expect_diagnostic(code, *values):
        load_table(content, table_lines)


@pytest.mark.parametrize(
    ("sizes", "table_lines", "code", "key", "values"),
    [
        ((20, 20), "", "k-too-large", "stops", ["k = 29", "20 training", "[3, 5, 7, 9]"]),
        ((30, 30), "grey_point = [500, 5]", "point-out-of-bounds", "grey_point", ["x from"]),
    ],
    ids=["stops", "grey point"],
)
def test_a_setting_that_does_not_fit_the_table_is_reported_at_its_line(
    load_table, sizes, table_lines, code, key, values
):
    (diagnostic,) = collect_diagnostics(load_table, format_csv(sizes), table_lines)
    assert (diagnostic.code, diagnostic.file.name) == (code, "lesson.toml")
    assert diagnostic.line
    assert all(value in str(diagnostic) for value in (f".{key}", *values))


def test_the_grey_point_has_a_bounded_k_and_a_position_in_table_units(load_table):
    with expect_diagnostic("k-too-large", "grey_point.k", "k = 31"):
        load_table(format_csv(), grey_point={"k": 31})
    facts = load_table(format_csv(), "grey_point = [30, 5.5]")
    assert facts.dataset.scaling.undo(facts.ballot.point) == pytest.approx([30, 5.5])


@pytest.mark.parametrize(
    ("sizes", "stops", "k"),
    [
        ((10, 10), [3, 5, 7, 9], 5),
        ((50, 50), [3, 7, 13, 25], 7),
        ((200, 16), [3, 5, 9, 15], 5),
        ((60, 60), [3, 7, 15, 29], 7),
    ],
)
def test_init_fits_k_to_the_class_sizes(build_settings, sizes, stops, k):
    settings = build_settings(format_csv(sizes))
    assert (settings["slider"]["stops"], settings["grey_point"]["k"]) == (stops, k)


def test_init_escapes_toml_syntax_in_names(build_settings):
    content = format_csv(names=('"a ""b"" \\n #{dots}"', "[data]<i>"))
    settings = build_settings(content, {"table.credit": "'''\\\n[data]", "course.units": ['"', ""]})
    assert settings["table"]["classes"] == ["[data]<i>", 'a "b" \\n #{dots}']
    assert settings["table"]["file"] == "it's  #1.csv"
    assert (settings["table"]["credit"], settings["course"]["units"]) == ("'''\\ [data]", ['"', ""])


def test_an_invalid_option_of_init_is_named(build_settings):
    with expect_diagnostic("invalid-value", "--classes: ", "must differ"):
        build_settings(format_csv(), {"table.classes": ["cat", "cat"]})


def test_the_notes_describe_the_split_exclusions_scaling_and_publication(load_table):
    facts = load_table(format_csv((100, 50)) + "1,,Cat\n", "most_rows = 61\nstandardise = false")
    split_note, exclusion_note, scaling_note, publication_note = describe_table(facts)
    assert "sample of 61 of the 150 rows of Cat and Dog" in split_note
    assert "31 training dots and 30 new ones" in split_note
    assert exclusion_note == "1 row is left out for a missing value."
    assert "not standardised" in scaling_note
    assert "published pages will hold these rows' x, y and kind" in publication_note


def test_the_notes_count_summary_rows_and_missing_value_codes(load_table):
    content = format_csv() + "Total,300,Dog\n-999,1,Cat\n"
    notes = describe_table(load_table(content, "missing_values = [-999]"))
    assert "1 row is left out as a summary of others (row 62)." in notes
    assert "1 row is left out for a missing-value code in 'x'." in notes


AMBIGUOUS_TABLES = {
    "suspected-missing-code": (
        format_csv() + "-999,1,Cat\n",
        ["missing_values = [-999]", 'missing_values = "none"'],
    ),
    "suspected-summary-row": (
        format_csv() + "3,1,Cat,Mean\n",
        ['summary_labels = ["Mean"]', 'summary_labels = "none"'],
    ),
    "suspected-id-column": (format_csv().replace(".5,", ","), ["allow_id = true"]),
    "ambiguous-class-case": (format_csv(names=("Co", "CO")), ['class_case = "match"']),
}


@pytest.mark.parametrize("code", AMBIGUOUS_TABLES)
def test_the_hint_for_an_existing_lesson_has_settings_that_resolve_the_error(load_table, code):
    content, expected_settings = AMBIGUOUS_TABLES[code]
    (diagnostic,) = collect_diagnostics(load_table, content)
    assert diagnostic.code == code
    assert "--" not in str(diagnostic)
    for setting in expected_settings:
        assert f"{setting} under [table] in lesson.toml" in diagnostic.hint
        assert len(load_table(content, setting).rows.dots) >= 60


def test_the_facts_do_not_depend_on_an_unselected_column(load_table):
    def compute_facts_digest(**options):
        return compute_digest(load_table(format_csv(**options)))

    assert compute_facts_digest(note="Alice") == compute_facts_digest(note="Bob")
    assert compute_facts_digest() != compute_facts_digest(compute_y=lambda i: i % 5)
