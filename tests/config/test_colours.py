"""Tests contrast ratios, the theme contrast check, and colour names."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.config.colours import assign_colour_names, compute_contrast, get_colour_name
from knn.config.schema import Theme
from knn.config.settings_file import SettingsFile
from knn.config.theme_contrast import check_theme_contrast
from knn.script.placeholders import Placeholders

ROLES = [
    *("background", "surface", "rule", "ink", "muted", "class_a", "class_b"),
    *("region_a", "region_b", "point", "accent"),
]
# The themes of format 1, which existing lessons still contain.
DARK, LIGHT = (
    dict(zip(ROLES, colours.split(), strict=True))
    for colours in (
        "12151C 1A1F2A 3C4557 F4F6FA AEB7C6 56B4E9 E69F00 132A3D 4E3B1B C3C8D1 F2A6DA",
        "FFFFFF F4F6F9 C5CCD8 14181F 4D5768 00609C B45000 C8E0F5 FDEFD3 5F6673 9C1F7C",
    )
)


@pytest.fixture(scope="module")
def check_colours(default_lesson):
    """Return a function that lists the diagnostics for a selected theme with the given colours."""
    settings = default_lesson.settings
    file = SettingsFile.from_file(default_lesson.project.settings_file)

    def check_colours(colours):
        themes = {settings.theme: Theme(**colours), "unused": Theme(**DARK | {"ink": "111111"})}
        return list(check_theme_contrast(settings.model_copy(update={"themes": themes}), file))

    return check_colours


def parse_role(diagnostic):
    return re.search(r"themes\.\w+\.(\w+)", diagnostic.message)[1]


def parse_suggested_shade(diagnostic):
    return re.search("#(.{6})", diagnostic.hint)[1]


def test_contrast_matches_the_wcag_reference_values():
    assert compute_contrast("#000000", (1, 1, 1)) == pytest.approx(21)
    assert compute_contrast("#FFFFFF", "#777777") < 4.5 < compute_contrast("#FFFFFF", "#767676")


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_the_format_1_themes_pass_and_keep_their_colour_names(check_colours, colours):
    assert check_colours(colours) == []
    theme = Theme(**colours)
    template = "{class_a_colour} and {class_b_colour} dots. {point_colour} is next."
    text = Placeholders(theme=theme).interpolate(template, pytest.fail, is_sentence=True)
    assert text == "Blue and orange dots. Grey is next."
    assert theme.measure == theme.accent


@pytest.mark.parametrize(
    ("role", "colour"),
    [("class_a", "102080"), ("accent", "400040"), ("measure", "333"), ("background", "FFF")],
)
def test_one_invalid_colour_gives_one_diagnostic_with_a_passing_shade(check_colours, role, colour):
    (diagnostic,) = check_colours(DARK | {role: colour})
    assert (diagnostic.code, parse_role(diagnostic)) == ("low-contrast", role)
    assert check_colours(DARK | {role: parse_suggested_shade(diagnostic)}) == []


def test_the_diagnostic_has_the_nearest_shade_and_the_line_of_the_role(check_colours):
    (diagnostic,) = check_colours(LIGHT | {"point": "EEEEEE"})
    assert compute_contrast("#7D7D7D", "#C8E0F5") > 3 > compute_contrast("#7E7E7E", "#C8E0F5")
    assert '"#7D7D7D"' in diagnostic.hint
    lines = diagnostic.file.read_text("utf-8").split("\n")
    assert lines[diagnostic.line - 1].startswith("point =")


@given(st.sampled_from(ROLES), st.binary(min_size=3, max_size=3))
def test_applying_the_hints_fixes_any_single_colour(check_colours, role, rgb):
    colours = DARK | {role: rgb.hex()}
    for diagnostic in check_colours(colours):
        colours[parse_role(diagnostic)] = parse_suggested_shade(diagnostic)
    assert check_colours(colours) == []


def test_common_colours_get_their_basic_names():
    expected = {"#5BC0FF": "blue", "#FFB347": "orange", "#009E73": "green", "#9467BD": "purple"}
    expected |= {"#D62728": "red", "#F0E442": "yellow", "#F2A6DA": "pink", "#7B4A12": "brown"}
    assert {colour: get_colour_name(colour) for colour in expected} == expected


def test_two_classes_of_one_hue_are_named_light_and_dark_or_rejected():
    names = assign_colour_names({"a": "#A8D8FF", "b": "#2080E0"})
    assert names == {"a": "light blue", "b": "dark blue"}
    reports = []
    placeholders = Placeholders(theme=Theme(**DARK | {"class_b": "60B0F0"}))
    placeholders.interpolate(
        "{class_a_colour} {point_colour}", lambda *report: reports.append(report)
    )
    ((code, message, _),) = reports
    assert code == "ambiguous-colour-name"
    assert all(value in message for value in ("'blue'", "class_a", "class_b"))
