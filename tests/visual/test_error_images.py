"""A layout error saves an image of its frame, with the offending objects outlined."""

import numpy as np
import pytest
from PIL import Image, ImageColor

from knn.core.diagnostics import LessonError
from knn.render.options import Quality
from knn.visual.checks.error_image import OUTLINE_COLOUR, OUTLINE_PADDING
from tests.support.diagnostics import collect_diagnostics, list_codes, parse_codes
from tests.support.playback import (
    create_scene_factory,
    load_probe_lesson,
    render_stock_frames,
    run_scene_checks,
)

PIXELS_PER_UNIT = 90
CUES = '\nself.at("first")\nself.at("second")'
OVERLAP = 'self.add(Text("MMMM").shift(0.5 * LEFT), Text("WWWW").shift(0.5 * RIGHT + 0.2 * UP))'


def get_image_path(workspace, name="probe.png"):
    return workspace.path / "out" / "errors" / name


def read_pixels(path):
    with Image.open(path) as image:
        return np.array(image)


def find_pixels(pixels, colour):
    """Return a mask of the `pixels` that have exactly `colour`."""
    return (pixels == ImageColor.getrgb(colour)).all(axis=2)


def compute_extent(mask):
    """Return the left, top, right and bottom pixel coordinates of what `mask` selects."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()])


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_hint_names_a_full_size_image_on_the_theme_background(workspace, theme):
    workspace.replace_text("assets/lesson.toml", 'theme = "dark"', f'theme = "{theme}"')
    lesson = load_probe_lesson(workspace, OVERLAP + CUES)
    (diagnostic,) = collect_diagnostics(run_scene_checks, lesson)
    path = get_image_path(workspace)
    assert str(path) in diagnostic.hint
    assert list(path.parent.iterdir()) == [path]
    pixels = read_pixels(path)
    assert pixels.shape == (720, 1280, 3)
    assert find_pixels(pixels, lesson.settings.colours.background).mean() > 0.9
    assert find_pixels(pixels, lesson.settings.colours.ink).any()


def test_both_texts_of_an_overlap_are_outlined(run_probe, shared_workspace, default_lesson):
    collect_diagnostics(run_probe, OVERLAP + CUES)
    pixels = read_pixels(get_image_path(shared_workspace))
    text_extent = compute_extent(find_pixels(pixels, default_lesson.settings.colours.ink))
    expected_extent = text_extent + OUTLINE_PADDING * np.array([-1, -1, 1, 1])
    is_outline = find_pixels(pixels, OUTLINE_COLOUR)
    left, top, right, bottom = compute_extent(is_outline)
    assert [left, top, right, bottom] == pytest.approx(expected_extent, abs=3)
    # The texts are offset diagonally, so two rectangles reach only two corners of their union.
    assert is_outline[bottom, left] and is_outline[top, right]
    assert not is_outline[top, left] and not is_outline[bottom, right]


@pytest.mark.parametrize(
    ("base", "setup", "expected_x"),
    [
        ("MovingCameraScene", "self.camera.frame.scale(0.5).shift(2 * RIGHT)", -2),
        ("ZoomedScene", "self.activate_zooming()\nself.camera.frame.shift(3 * RIGHT)", -2),
        ("ThreeDScene", "self.set_camera_orientation(theta=90 * DEGREES)", -1),
    ],
)
def test_the_image_is_rendered_through_the_scene_camera(
    run_probe, shared_workspace, base, setup, expected_x
):
    body = f'{setup}\nself.add(Dot(RIGHT, radius=0.2, color="#333333")){CUES}'
    diagnostics = collect_diagnostics(run_probe, body, bases=f"LessonScene, {base}")
    assert list_codes(diagnostics) == ["layout-contrast"]
    pixels = read_pixels(get_image_path(shared_workspace))
    for colour in ("#333333", OUTLINE_COLOUR):
        centre = np.median(np.argwhere(find_pixels(pixels, colour)), axis=0)
        assert centre == pytest.approx([360, 640 + expected_x * PIXELS_PER_UNIT], abs=3)


def test_an_object_outside_the_frame_is_marked_at_the_nearest_edge(run_probe, shared_workspace):
    collect_diagnostics(run_probe, "self.add(Dot(20 * RIGHT))" + CUES)
    pixels = read_pixels(get_image_path(shared_workspace))
    left, top, right, bottom = compute_extent(find_pixels(pixels, OUTLINE_COLOUR))
    assert 1250 < left < right == 1279
    assert top < 360 < bottom


def test_each_frame_with_errors_gets_its_own_image(run_probe, shared_workspace):
    body = """
        word = Label("moving", xy(-6, 2))
        self.add(word, Text("tiny", font_size=12), Text("small", font_size=16).shift(UP))
        self.at("first")
        self.at("second", word.animate(rate_func=there_and_back).shift(1.3 * LEFT))
    """
    diagnostics = collect_diagnostics(run_probe, body)
    assert list_codes(diagnostics) == ["layout-size", "layout-size", "layout-edge"]
    for diagnostic, name in zip(
        diagnostics, ["probe.png", "probe.png", "probe.2.png"], strict=True
    ):
        assert str(get_image_path(shared_workspace, name)) in diagnostic.hint
    # The second image shows the label in mid-animation, and outlines nothing else.
    pixels = read_pixels(get_image_path(shared_workspace, "probe.2.png"))
    left, _, right, _ = compute_extent(find_pixels(pixels, OUTLINE_COLOUR))
    assert left == 0 and right < 140

    collect_diagnostics(run_probe, OVERLAP + CUES)
    assert not get_image_path(shared_workspace, "probe.2.png").exists()


def test_a_passing_scene_deletes_only_its_own_images(workspace):
    collect_diagnostics(run_scene_checks, load_probe_lesson(workspace, OVERLAP + CUES))
    other_image = get_image_path(workspace, "probe-2.png")
    other_image.write_bytes(b"")
    run_scene_checks(load_probe_lesson(workspace, CUES))
    assert list(other_image.parent.iterdir()) == [other_image]


def test_a_failure_to_write_the_image_does_not_hide_the_error(workspace):
    (workspace.path / "out").mkdir()
    (workspace.path / "out" / "errors").write_text("not a directory", "utf-8")
    lesson = load_probe_lesson(workspace, OVERLAP + CUES)
    (diagnostic,) = collect_diagnostics(run_scene_checks, lesson)
    assert diagnostic.code == "layout-overlap"
    assert ".png" not in diagnostic.hint


def test_a_failure_to_render_the_image_does_not_hide_the_error(run_probe, shared_workspace):
    body = f"self.camera.capture_mobjects = None\n{OVERLAP}{CUES}"
    (diagnostic,) = collect_diagnostics(run_probe, body)
    assert diagnostic.code == "layout-overlap"
    assert ".png" not in diagnostic.hint
    assert not get_image_path(shared_workspace).exists()


def test_the_image_is_the_same_under_the_manim_renderer(shared_workspace):
    lesson, path = (
        load_probe_lesson(shared_workspace, OVERLAP + CUES),
        get_image_path(shared_workspace),
    )
    collect_diagnostics(run_scene_checks, lesson)
    expected = read_pixels(path)
    path.unlink()
    with pytest.raises(LessonError):
        render_stock_frames(create_scene_factory(lesson), Quality(320, 180, 15))
    assert np.array_equal(read_pixels(path), expected)


@pytest.mark.slow
def test_a_render_saves_the_image_and_deletes_it_for_a_cached_scene(workspace):
    arguments = "still", "question", "--quality", "draft", "--no-voice"
    workspace.run_expecting_success(*arguments)
    original, invalid = "    def construct(self) -> None:\n", f"        {OVERLAP}\n"
    invalid = f"{original}        from manim import LEFT, RIGHT, UP, Text\n{invalid}"
    workspace.replace_text("scenes/question.py", original, invalid)
    stderr = workspace.run_expecting_failure(*arguments)
    path = get_image_path(workspace, "question.png")
    assert "layout-overlap" in parse_codes(stderr)
    assert str(path) in stderr
    assert read_pixels(path).shape == (720, 1280, 3)
    workspace.replace_text("scenes/question.py", invalid, original)
    workspace.run_expecting_success(*arguments)
    assert not path.parent.exists()
