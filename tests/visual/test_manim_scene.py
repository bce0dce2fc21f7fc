"""Each Manim feature either works in a lesson, or is rejected at its line in the scene."""

import pytest
from manim import MathTypst, Typst

from knn.visual.typography.latex_free import typeset_label
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic
from tests.support.playback import (
    TINY_QUALITY,
    capture_display_lists,
    create_scene_factory,
    load_probe_lesson,
    use_manim_config,
)

ICON_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">
<circle cx="5" cy="5" r="4" fill="#ffcc00"/><circle cx="4" cy="4" r=".6" fill="#000"/></svg>"""


def capture_probe(workspace, body, script_text=None):
    """Return the display list of each frame of a probe scene."""
    lesson = load_probe_lesson(workspace, body, script_text)
    return capture_display_lists(create_scene_factory(lesson))


def expect_rejection(run_probe, workspace, statement, code):
    """Assert that `statement` raises one diagnostic with `code` at its line, and return that."""
    body = f'self.at("first")\n{statement}\nself.at("second")'
    (diagnostic,) = collect_diagnostics(run_probe, body)
    assert diagnostic.code == code
    assert diagnostic.file == workspace.project.find_scene_file("probe")
    assert diagnostic.line == workspace.find_line_number("scenes/probe.py", statement)
    return diagnostic


@pytest.mark.parametrize(
    "mobject",
    [
        "NumberPlane().add_coordinates()",
        "ArrowVectorField(lambda point: point[::-1] / 3, x_range=[-8, 8, 2], y_range=[-4, 4, 2])",
        'Code(code_string="def vote(k):\\n    return k  # odd", language="python")',
        'Text("plate").add_background_rectangle()',
        "DecimalNumber(-1234.5).add_background_rectangle()",
        'SVGMobject(self.file.with_name("icon.svg"))',
        "Axes([-1, 3], [0, 3], x_length=5, y_length=4).add_coordinates()",
        'Axes(x_length=5, y_length=4).get_axis_labels("x_1", "height (m)")',
        'BarChart([3, 5, 2], ["one", "#2", "a_b c"], x_length=5, y_length=4)',
        'Table([["a", "b"], ["c", "d"]])',
        "MathTable([[1, 2], [3, 4]])",
        'BraceLabel(Line(), "d")',
        "Graph([1, 2, 3], [(1, 2), (2, 3)], layout='circular')",
    ],
)
def test_a_manim_mobject_is_rendered(shared_workspace, mobject):
    (shared_workspace.path / "scenes" / "icon.svg").write_text(ICON_SVG, "utf-8")
    body = f'self.at("first")\nself.add({mobject})'
    assert not capture_probe(shared_workspace, body, "[first] Look.")[-1].is_blank


def test_the_default_code_style_passes_the_contrast_check(run_probe):
    code = 'Code(code_string="return k  # odd", language="python", add_line_numbers=False)'
    # Its submobjects, added separately, lose the default exemption of `Code`.
    run_probe(f'self.add(*{code}.submobjects)\nself.at("first")\nself.at("second")')


def test_a_value_tracker_is_neither_drawn_nor_checked(shared_workspace):
    body = """
        k = ValueTracker(1)
        self.add(always_redraw(lambda: Integer(k.get_value())))
        self.at("first", k.animate.set_value(15))
        self.at("second", k.animate.set_value(-100))
    """
    frames = capture_probe(shared_workspace, body)
    assert [len(frames[0].items), len(frames[-1].items)] == [1, 4]
    assert not any(frame.bitmap for frame in frames)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ('Text("Apply (k)")', 'Text("means", font_size=26)'),
        ('Text("Apply")', 'Text("means", font_size=26)'),
        ('Label("A long label", xy(0, 0), size=60)', 'Label("a", xy(0, 0))'),
    ],
)
def test_transformed_text_is_checked_at_its_new_size(run_probe, source, target):
    body = (
        f'text = {source}\nself.at("first", Write(text))\nself.at("second", Transform(text, {{}}))'
    )
    run_probe(body.format(target))
    with expect_diagnostic("layout-size"):
        run_probe(body.format(f"{target}.scale(0.3)"))


def test_a_skipped_section_keeps_its_frames(shared_workspace):
    body = """
        self.next_section(skip_animations={})
        self.at("first", Create(Square()))
        self.next_section()
        self.at("second", Create(Circle()))
    """
    skipped_digests, expected_digests = (
        [frame.digest for frame in capture_probe(shared_workspace, body.format(is_skipped))]
        for is_skipped in (True, False)
    )
    assert skipped_digests == expected_digests


@pytest.mark.parametrize(
    "statement", ['self.add_subcaption("a beep")', 'self.play(FadeIn(Dot()), subcaption="a dot")']
)
def test_a_subcaption_is_rejected(run_probe, shared_workspace, statement):
    diagnostic = expect_rejection(run_probe, shared_workspace, statement, "unsupported-subcaption")
    assert "script.md" in diagnostic.hint


@pytest.mark.parametrize(
    "mobject",
    [
        'MathTex("x^2")',
        'Title("k")',
        "Matrix([[1]])",
        'Integer(1, unit="m")',
        'Axes().get_x_axis_label(r"\\alpha")',
    ],
)
def test_latex_is_rejected_if_it_is_not_installed(
    run_probe, shared_workspace, monkeypatch, mobject
):
    monkeypatch.setenv("PATH", "")
    diagnostic = expect_rejection(run_probe, shared_workspace, mobject, "latex-not-installed")
    assert "Formula" in diagnostic.hint
    assert "MathTypst" in diagnostic.hint


def test_a_label_is_typeset_as_maths_only_if_latex_would_parse_it_the_same():
    with use_manim_config(TINY_QUALITY):
        assert type(typeset_label("f(x) = x^2")) is MathTypst
        literal_label = typeset_label('*a* #1 "b"')
    assert type(literal_label) is Typst
    assert len(literal_label.submobjects) == 8
