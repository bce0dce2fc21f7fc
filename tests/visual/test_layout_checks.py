"""Each layout violation is reported with its code, scene, cue and objects."""

import cairo
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.core.diagnostics import LessonError
from knn.lesson.loading import load_lesson
from knn.render.options import Quality
from knn.visual.checks.background import find_enclosed_points
from knn.visual.paths import build_polylines
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic
from tests.support.playback import load_probe_lesson, run_scene_checks
from tests.support.probes import SENTENCES

MOVING_CAMERA_BASES = "LessonScene, MovingCameraScene"
THREE_D_BASES = "LessonScene, ThreeDScene"
BLACK_AND_WHITE = "ImageMobject(np.uint8([[0] * 9 + [255] * 9] * 9)).scale_to_fit_height(4)"
ANNULUS = "Annulus(1.5, 2.5, color=WHITE)"
# A mobject, the check that it fails, and the values that the message names.
VIOLATIONS = [
    ('Label("Far", xy(7.2, 0))', "edge", ["'Far'"]),
    ("Square().shift(UP * 3.5)", "edge", ["Square", "(0.0, 3.5)"]),
    ('Label("Low", xy(0, -2.7))', "captions", ["'Low'"]),
    ("Dot(DOWN * 3)", "captions", ["Dot", "(0.0, -3.0)"]),
    ('VGroup(Label("One", xy(0, 0)), Text("Two"))', "overlap", ["'One'", "'Two'"]),
    ("VGroup(DecimalNumber(1.5), Integer(8))", "overlap", ["'1.50'", "'8'"]),
    ('Label("Tiny", xy(0, 0)).scale(0.5).rotate(1)', "size", ["'Tiny'", "14"]),
    ('Text("Tiny", font_size=20)', "size", ["'Tiny'", "20"]),
    ('Paragraph("Tiny").scale(0.25)', "size", ["'Tiny'", "12"]),
    ('Formula("x^2", xy(0, 0), size=20)', "size", ["'x^2'", "20"]),
    ('Label("Faint", xy(0, 0), colour="#555555")', "contrast", ["'Faint'"]),
    ('Text("Half faint", t2c={"faint": "#333333"})', "contrast", ["'Half faint'"]),
    ('VGroup(Square(fill_opacity=1), Label("Lost", xy(0, 0)))', "contrast", ["'Lost'"]),
    ('VGroup(Square(fill_opacity=0.6), Text("Lost"))', "contrast", ["'Lost'"]),
    (f'Group({BLACK_AND_WHITE}, Text("Lost").shift(2 * RIGHT))', "contrast", ["'Lost'"]),
    (f'VGroup({ANNULUS}, Label("Lost", xy(0, 2)))', "contrast", ["'Lost'"]),
    ('Dot(color="#333333")', "contrast", ["Dot", "(0.0, 0.0)"]),
    ("VGroup(Square(fill_opacity=1), Dot(color=YELLOW))", "contrast", ["Dot", "(0.0, 0.0)"]),
]


def format_fade_in(mobject):
    """Return a scene body that fades in the expression `mobject` at the cue "second"."""
    return f'self.at("first")\nself.at("second", FadeIn({mobject}))'


def list_diagnostics(run_scene, *arguments, **options):
    """Return the diagnostics that `run_scene` raises, or an empty list if it succeeds."""
    try:
        run_scene(*arguments, **options)
    except LessonError as error:
        return list(error.diagnostics)
    return []


def assert_violations(diagnostics, cue, expected, *, is_animated=False):
    """Assert that `diagnostics` match `expected`: tuples of a check and the values to be named."""
    codes = [diagnostic.code for diagnostic in diagnostics]
    assert codes == [f"layout-{check}" for check, *_ in expected]
    for diagnostic, (_, *values) in zip(diagnostics, expected, strict=True):
        assert ("animation" in diagnostic.message) == is_animated
        for value in ("'probe'", f"'{cue}'", *values):
            assert value in diagnostic.message


@pytest.mark.parametrize(("mobject", "check", "values"), VIOLATIONS)
def test_a_violation_is_reported_unless_exempted(
    run_probe, shared_workspace, mobject, check, values
):
    (diagnostic,) = collect_diagnostics(run_probe, format_fade_in(mobject))
    assert_violations([diagnostic], "second", [(check, *values)])
    cue_line = shared_workspace.find_line_number("assets/script.md", f"[second] {SENTENCES[1]}")
    assert (diagnostic.file, diagnostic.line) == (shared_workspace.project.script_file, cue_line)
    assert f'exempt(mobject, "{check}")' in diagnostic.hint
    run_probe(format_fade_in(f'exempt({mobject}, "{check}").copy()'))


def test_an_exemption_applies_only_to_the_named_check(run_probe):
    body = format_fade_in('exempt(Text("Low", font_size=20).shift(3 * DOWN), "captions")')
    assert_violations(list_diagnostics(run_probe, body), "second", [("size", "'Low'", "20", "24")])


def test_an_unknown_check_name_gets_a_suggestion(run_probe):
    with pytest.raises(ValueError, match=r"'overlaps'.*'overlap'"):
        run_probe(format_fade_in('exempt(Dot(), "overlaps")'))


@pytest.mark.parametrize(
    "mobject",
    [
        'Label("Dimmed", xy(0, 0)).set_opacity(0.3)',
        'Text("turned", font_size=24).rotate(PI / 2)',
        'VGroup(Square(3, fill_opacity=1), Text("Dark", color=BLACK))',
        'VGroup(Square(3, fill_opacity=1).set_z_index(-2), Tag("On a plate"))',
        f'VGroup({ANNULUS}, Text("Hole"))',
        f'Group({BLACK_AND_WHITE}, Text("Clear").shift(2 * LEFT))',
        'VGroup(Text("Under"), FullScreenRectangle(color=BLACK, fill_opacity=1), Text("Over"))',
        'VGroup(Text("A long first line\\nthen"), Text("in").move_to([1.8, -0.35, 0]))',
    ],
)
def test_a_legible_layout_passes(run_probe, mobject):
    assert list_diagnostics(run_probe, format_fade_in(mobject)) == []


def test_contrast_is_measured_against_the_camera_background(run_probe):
    setup = "self.camera.background_color = WHITE\n"
    assert list_diagnostics(run_probe, setup + format_fade_in('Text("Ink", color=BLACK)')) == []
    diagnostics = list_diagnostics(run_probe, setup + format_fade_in('Text("Snow")'))
    assert_violations(diagnostics, "second", [("contrast", "'Snow'", "1.0", "4.5")])


def test_explicit_white_fails_the_contrast_check_in_the_light_theme(workspace):
    workspace.replace_text("assets/lesson.toml", 'theme = "dark"', 'theme = "light"')
    with expect_diagnostic("layout-contrast", "Square"):
        run_scene_checks(load_probe_lesson(workspace, format_fade_in("Square(color=WHITE)")))


@pytest.mark.parametrize(
    ("camera_animation", "expected"),
    [
        ("shift(12 * RIGHT)", []),
        ("scale(0.25).move_to(ORIGIN)", []),
        ("shift(7 * RIGHT)", [("edge", "'here'")]),
        ("scale(0.5).shift(1.6 * UP)", [("captions", "'here'")]),
        ("scale(3).shift(8 * LEFT)", [("size", "'here'", "16"), ("size", "'there'", "16")]),
    ],
)
def test_text_is_checked_through_a_moving_camera(run_probe, camera_animation, expected):
    body = f"""
        self.add(Text("here"), Text("there").shift(12 * RIGHT), Square(5))
        self.at("first")
        self.at("second", self.camera.frame.animate.{camera_animation})
    """
    diagnostics = list_diagnostics(run_probe, body, bases=MOVING_CAMERA_BASES)
    assert_violations(diagnostics, "second", expected)


@pytest.mark.parametrize(("phi", "expected"), [(0, [("overlap", "'near'", "'far'")]), (50, [])])
def test_text_is_checked_through_a_3d_camera(run_probe, phi, expected):
    body = f"""
        self.set_camera_orientation(phi={phi} * DEGREES)
        self.add(Line(9 * DOWN, 9 * UP), Text("near").shift(OUT), Text("far").shift(IN))
        self.at("first")
        self.at("second")
    """
    assert_violations(list_diagnostics(run_probe, body, bases=THREE_D_BASES), "first", expected)


def test_a_mobject_fixed_in_a_3d_frame_must_be_inside_it(run_probe):
    body = "self.add_fixed_in_frame_mobjects(Dot(8 * RIGHT))\n" + format_fade_in("Dot(8 * LEFT)")
    diagnostics = list_diagnostics(run_probe, body, bases=THREE_D_BASES)
    assert_violations(diagnostics, "first", [("edge", "Dot", "(8.0, 0.0)")])


@pytest.mark.parametrize("fps", [15, 60])
@pytest.mark.parametrize(
    ("animation", "expected"),
    [
        (
            "word.animate(rate_func=linear).shift(6 * RIGHT)",
            [("overlap", "'a moving word'", "'still'")],
        ),
        ("word.animate(rate_func=there_and_back).shift(4 * LEFT)", [("edge", "'a moving word'")]),
        (
            "word.animate(rate_func=there_and_back_with_pause, run_time=1.5).shift(2 * UP)",
            [("contrast", "'a moving word'")],
        ),
        ("FadeOut(word, shift=6 * RIGHT)", []),
        ("ReplacementTransform(word, Text('other').shift(3 * RIGHT))", []),
        ("in_turn(dim(word), word.animate.shift(6 * RIGHT))", []),
        ("dot.animate(rate_func=linear).shift(3 * UP)", []),
    ],
)
def test_text_is_checked_during_an_animation(shared_workspace, fps, animation, expected):
    body = f"""
        word, dot = Label("a moving word", xy(-3, 0)), Dot(2 * DOWN, radius=0.4)
        bar = Rectangle(WHITE, 1.6, 4, fill_opacity=1).move_to([-3, 2, 0])
        self.add(bar, dot, word, Label("still", xy(0, 0)))
        self.at("first")
        self.at("second", {animation})
    """
    lesson = load_probe_lesson(shared_workspace, body)
    diagnostics = list_diagnostics(run_scene_checks, lesson, quality=Quality(160, 90, fps))
    assert_violations(diagnostics, "second", expected, is_animated=True)


def test_a_long_label_wraps_and_an_overlap_is_reported_at_its_line(run_probe, shared_workspace):
    body = format_fade_in(
        'VGroup(Label(self.words("note"), xy(0, 1), max_width=4), Label("Next", xy(0, -1)))'
    )
    script_template = "> note: {}\n\n[first] One thing. [second] And another."
    run_probe(body, script_template.format("many words " * 4))
    diagnostic, *_ = collect_diagnostics(
        run_probe, body, script_template.format("many words " * 18)
    )
    assert diagnostic.code == "layout-overlap"
    assert diagnostic.line == shared_workspace.find_line_number("assets/script.md", "> note: many")


@given(st.integers(0, 2**32))
def test_enclosed_points_are_those_that_cairo_fills(seed):
    rng = np.random.default_rng(seed)
    polylines = [rng.uniform(0, 500, (rng.integers(3, 8), 2)) for _ in range(3)]
    context = cairo.Context(cairo.ImageSurface(cairo.FORMAT_A8, 1, 1))
    for vertices in polylines:
        context.new_sub_path()
        for vertex in vertices:
            context.line_to(*vertex)
    points = rng.uniform(0, 500, (50, 2))
    expected = [context.in_fill(*point) for point in points]
    assert find_enclosed_points(build_polylines(polylines), points).tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replacements", "island_count"),
    [
        ({'theme = "dark"': 'theme = "light"'}, 4),
        ({"dots = 100": "dots = 30", "231982054": "102"}, 1),
        ({"dots = 100": "dots = 300", "231982054": "101"}, 12),
        ({"[3, 7, 15, 29]": "[5, 7, 9, 61]", "k = 7": "k = 29", "x = 1.6": "x = -1.4"}, 4),
        ({"noise = 0.3": "noise = 0.0", "k = 7": "k = 3"}, 0),
    ],
    ids=["light", "30 dots", "300 dots", "other ks", "no noise"],
)
def test_every_scene_passes_with_other_settings(workspace, replacements, island_count):
    for old, new in replacements.items():
        workspace.replace_text("assets/lesson.toml", old, new)
    lesson = load_lesson(workspace.project, check_claims=False)
    assert lesson.facts.islands[1] == island_count
    messages = [
        diagnostic.message
        for scene in lesson.scenes
        for diagnostic in list_diagnostics(run_scene_checks, lesson, scene)
    ]
    assert not messages, "\n".join(messages)


def test_unchecked_moves_disables_the_checks_during_animations(workspace):
    body = 'self.at("first", Text("Sliding in from the left").shift(9 * LEFT).animate.center())'
    script_text = "[first] Each gets one vote, and then it takes its time."
    diagnostics = list_diagnostics(
        run_scene_checks, load_probe_lesson(workspace, body, script_text)
    )
    assert_violations(diagnostics, "first", [("edge",)], is_animated=True)
    workspace.replace_text("assets/lesson.toml", "\n[data]", 'unchecked_moves = ["probe"]\n[data]')
    scene = run_scene_checks(load_probe_lesson(workspace, body, script_text))
    assert "first" in scene.cue_end_frames
