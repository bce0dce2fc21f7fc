"""Manim's default colours follow the theme, and a scene's explicit colours do not."""

import pytest
from PIL import Image

from knn.lesson.themes import apply_theme
from tests.support.playback import load_probe_lesson, run_scene_checks
from tests.support.probes import add_scene

MOBJECTS = [
    *("Square()", "Rectangle()", "Dot()", "Line()", "DashedLine()", "Arrow()", "Vector()"),
    *("Arc()", "Annulus()", "Sector()", "Circle()", "Triangle()", "Star()", "Brace(Line())"),
    'Text("text")',
    'MarkupText("<b>markup</b>")',
    'Paragraph("two", "lines")',
    'MathTypst("x^2 / 2")',
    "DecimalNumber(1.5)",
    'Text("plate").add_background_rectangle()',
    'SurroundingRectangle(Text("box"))',
    'manim.Label(Text("label"))',
    "Angle(Line(ORIGIN, RIGHT), Line(ORIGIN, UP), dot=True)",
    "Axes([-1, 3], [0, 3], x_length=5, y_length=4).add_coordinates()",
    "NumberPlane().add_coordinates()",
    "FunctionGraph(np.sin, x_range=[-2, 2])",
    'Table([["a", "b"]], add_background_rectangles_to_entries=True)',
    "Graph([1, 2, 3], [(1, 2), (2, 3)], layout='circular')",
    'Code(code_string="return k  # odd", language="python")',
]


@pytest.mark.parametrize("mobject", MOBJECTS)
def test_a_default_mobject_passes_the_contrast_check_in_the_light_theme(shared_workspace, mobject):
    body = f'import manim\nself.add({mobject})\nself.at("first")'
    scene = run_scene_checks(
        apply_theme(load_probe_lesson(shared_workspace, body, "[first] Look."), "light")
    )
    assert scene.mobjects


@pytest.mark.parametrize("theme_name", ["light", "dark"])
def test_default_white_becomes_ink_and_explicit_white_stays(shared_workspace, theme_name):
    body = """
        self.add(Square(), Dot(), Line(), Text("a"), exempt(Dot(color=WHITE)))
        self.at("first")
    """
    lesson = apply_theme(load_probe_lesson(shared_workspace, body, "[first] Look."), theme_name)
    *default_mobjects, white_dot = run_scene_checks(lesson).mobjects[:5]
    colours = {mobject[0].get_color().to_hex() for mobject in default_mobjects}
    assert colours == {lesson.settings.colours.ink}
    assert white_dot.get_color().to_hex() == "#FFFFFF"


@pytest.mark.slow
def test_the_theme_option_reaches_a_mobject_created_at_import(workspace):
    add_scene(workspace, "plain", 'self.add(DOT)\nself.at("first")', "[first] Look.")
    workspace.replace_text("scenes/plain.py", "class Probe", "DOT = Dot(radius=1)\nclass Probe")
    options = "--theme", "light", "--quality", "draft", "--no-voice"
    path = workspace.run_expecting_success("still", "plain", "first", *options).stdout.strip()
    assert Image.open(workspace.path / path).getpixel((427, 240)) == (0x14, 0x18, 0x1F)
