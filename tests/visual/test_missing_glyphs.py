"""Text is drawn with real glyphs, or raises an error with the character, the file and the line."""

import pytest

from knn.core.diagnostics import LessonError
from tests.support.diagnostics import collect_diagnostics, list_codes, parse_codes
from tests.support.probes import add_scene

UNASSIGNED = "\u0378"  # no font on any machine has this code point


@pytest.mark.parametrize(
    "expression",
    [
        f'Label("a {UNASSIGNED}", xy(0, 0))',
        f"Formula('x + \"{UNASSIGNED}\"', xy(0, 0))",
        f'Formula(\'term("name", bold("{UNASSIGNED}"))\', xy(0, 0))',
        f'Text("a {UNASSIGNED}")',
        'Text("a \\u0378")',
        'MarkupText("<u>a</u> &#x378;")',
        f'Paragraph("a", "{UNASSIGNED}")',
        f'Code(code_string="k = 1  # {UNASSIGNED}", language="python")',
        f'Table([["a", "{UNASSIGNED}"]])',
        f'Typst("a {UNASSIGNED}")',
        f"MathTypst('x + \"{UNASSIGNED}\"')",
    ],
)
def test_a_missing_glyph_is_reported_at_its_line(run_probe, shared_workspace, expression):
    body = f'text = {expression}\nself.at("first", FadeIn(text))\nself.at("second")'
    (diagnostic,) = collect_diagnostics(run_probe, body)
    assert diagnostic.code == "missing-glyph"
    assert "U+0378" in diagnostic.message
    assert diagnostic.file == shared_workspace.project.find_scene_file("probe")
    assert diagnostic.line == shared_workspace.find_line_number("scenes/probe.py", expression)


@pytest.mark.parametrize(
    "expression", ['Text("Zoë’s αβ\\u00a0Ж")', 'MarkupText("<u>é</u> &lt; ü")', 'Typst("é ≤ Ж")']
)
def test_text_that_a_font_covers_is_drawn(run_probe, expression):
    scene = run_probe(f'self.add({expression})\nself.at("first")\nself.at("second")')
    assert len(scene.mobjects[0].submobjects) >= 3


def test_right_to_left_text_is_drawn_completely_or_reported(run_probe):
    try:
        scene = run_probe('self.add(Text("שלום"))\nself.at("first")\nself.at("second")')
    except LessonError as error:  # on a machine with no Hebrew font
        assert list_codes(error.diagnostics) == ["missing-glyph"]
        assert "U+05E9" in str(error)
    else:
        assert len(scene.mobjects[0].submobjects) == 4


def test_a_label_that_needs_bidirectional_layout_is_rejected(run_probe, shared_workspace):
    body = 'self.at("first", FadeIn(Label("14 שלום", xy(0, 0))))\nself.at("second")'
    (diagnostic,) = collect_diagnostics(run_probe, body)
    assert diagnostic.code == "mixed-direction"
    assert diagnostic.file == shared_workspace.project.find_scene_file("probe")
    assert diagnostic.line == shared_workspace.find_line_number("scenes/probe.py", "שלום")


@pytest.mark.slow
def test_the_storyboard_reports_a_missing_glyph_in_the_narration(workspace):
    add_scene(workspace, "plain", 'self.at("first", FadeIn(Dot()))', "[first] See [中](it).")
    arguments = "storyboard", "plain", "--no-voice", "--quality", "draft"
    stderr = workspace.run_expecting_failure(*arguments)
    line = workspace.find_line_number("assets/script.md", "中")
    assert parse_codes(stderr) == ["missing-glyph"]
    assert f"script.md:{line}: " in stderr
    assert "U+4E2D" in stderr
