"""Compares scenes like those in Manim's gallery with a plain `Scene` under its own renderer."""

import textwrap

import manim
import pytest

from knn.lesson.narration import prepare_takes
from knn.render.options import Quality
from tests.support.playback import (
    assert_frames_match,
    capture_display_lists,
    create_scene_factory,
    load_probe_lesson,
    render_stock_frames,
)

QUALITY = Quality(480, 270, 6)
SCRIPT_TEXT = (
    "[one] Here is the first move. [two] Here is the second move. [three] And here is the last."
)
# Each has Manim's base class, whether it needs no bitmap fallback, and the body of `construct`.
GALLERY = {
    "a tangent slides along a graph": (
        "Scene",
        True,
        """
        axes = Axes([0, 6], [-2, 2], x_length=9, y_length=4).add_coordinates()
        curve, x = axes.plot(np.sin, color=YELLOW), ValueTracker(1)
        area = axes.get_area(curve, (1, 3), color=BLUE)
        dot = always_redraw(lambda: Dot(axes.i2gp(x.get_value(), curve)))
        tangent = always_redraw(lambda: TangentLine(curve, x.get_value() / 6, length=2))
        slope = DecimalNumber().move_to([4, 3, 0])
        slope.add_updater(lambda number: number.set_value(np.cos(x.get_value())))
        self.add(axes, axes.get_axis_labels())
        self.at("one", Create(curve), FadeIn(area))
        self.add(dot, tangent, slope, TracedPath(dot.get_center, stroke_color=RED))
        self.at("two", x.animate.set_value(5))
        self.at("three", FadeOut(area), Circumscribe(slope))
        """,
    ),
    "the camera follows a dot": (
        "MovingCameraScene",
        True,
        """
        frame, path = self.camera.frame, Arc(2, 0, PI, color=YELLOW)
        dot = Dot(path.get_start(), color=ORANGE)
        self.add(NumberPlane(), path, dot, Text("summit", font_size=24).move_to([0, 2.4, 0]))
        frame.save_state()
        self.at("one", frame.animate.scale(0.4).move_to(dot))
        frame.add_updater(lambda mobject: mobject.move_to(dot))
        self.at("two", MoveAlongPath(dot, path))
        frame.clear_updaters()
        self.at("three", Restore(frame))
        """,
    ),
    "the camera circles a hill": (
        "ThreeDScene",
        False,
        """
        hill = Surface(lambda u, v: [u, v, 2 - u * u - v * v], (-1, 1), (-1, 1), resolution=3)
        self.set_camera_orientation(phi=65 * DEGREES, theta=-40 * DEGREES)
        self.add_fixed_in_frame_mobjects(Text("A hill").to_corner(UL))
        self.add(NumberPlane((-2, 2), (-2, 2)))
        self.begin_ambient_camera_rotation(rate=0.4)
        self.at("one", FadeIn(hill))
        self.at("two", self.camera.phi_tracker.animate.set_value(30 * DEGREES))
        self.stop_ambient_camera_rotation()
        self.at("three", hill.animate.scale(1.5))
        """,
    ),
    "a lens passes over an image": (
        "ZoomedScene",
        False,
        """
        image = ImageMobject(np.uint8(np.arange(36).reshape(6, 6) * 37 % 130))
        self.add(image.scale_to_fit_height(4).shift(2 * LEFT), Dot(2 * LEFT))
        self.activate_zooming()
        self.at("one", self.zoomed_camera.frame.animate.move_to(2 * LEFT))
        self.at("two", self.zoomed_camera.frame.animate.scale(3))
        self.at("three", Rotate(image, PI / 2))
        """,
    ),
    "bars, sets and an anagram": (
        "Scene",
        True,
        """
        chart = BarChart([3, 5, 2], ["a", "b", "c"], [0, 6, 2], 4, 3).shift(4 * LEFT)
        left, right = (Circle(color=BLUE, fill_opacity=0.4).shift(x * RIGHT) for x in (3, 4))
        both = Intersection(left, right, color=GREEN, fill_opacity=1)
        word, anagram = (Text(text).shift(3 * UP) for text in ("nearest", "eastern"))
        self.at("one", FadeIn(chart), Create(VGroup(left, right)), Write(word))
        self.at("two", chart.animate.change_bar_values([6, 1, 4]), GrowFromCenter(both))
        self.at("three", TransformMatchingShapes(word, anagram, path_arc=1), FadeIn(Brace(both)))
        """,
    ),
}


def create_plain_scene_class(base_name, body, timeline, background):
    """Return a scene that shares only its cue times with `LessonScene`. Animations last 1 s."""

    class PlainScene(getattr(manim, base_name)):
        def __init__(self, **options):
            manim.config.background_color = background  # a zoomed camera reads it from here
            super().__init__(**options)

        def construct(self):
            self.camera.background_color = background
            exec(textwrap.dedent(body), {**vars(manim), "self": self})
            self.wait_for_frame(timeline.frame_count)

        def at(self, cue, *animations):
            self.wait_for_frame(timeline.cues[cue])
            self.play(*animations, run_time=1 - 0.5 / timeline.fps)

        def wait_for_frame(self, frame):
            frame_count = frame - round(self.time * timeline.fps)
            # Manim rounds a wait up if any updater runs during it, and otherwise down.
            has_updater = any(mobject.has_time_based_updater() for mobject in self.mobjects)
            self.wait((frame_count + (-0.5 if has_updater else 0.5)) / timeline.fps)

    return PlainScene


@pytest.mark.slow
@pytest.mark.parametrize("name", GALLERY)
def test_a_lesson_scene_matches_a_plain_manim_scene(workspace, name):
    base_name, is_vector_only, body = GALLERY[name]
    bases = "LessonScene" if base_name == "Scene" else f"LessonScene, {base_name}"
    lesson = load_probe_lesson(workspace, body, SCRIPT_TEXT, bases)
    display_lists = capture_display_lists(create_scene_factory(lesson), QUALITY)
    timeline = prepare_takes(lesson, voiced=False).build_timeline("probe", QUALITY.fps)
    background = lesson.settings.colours.background
    plain_scene_class = create_plain_scene_class(base_name, body, timeline, background)
    assert_frames_match(render_stock_frames(plain_scene_class, QUALITY), display_lists, QUALITY)
    assert len({display_list.digest for display_list in display_lists}) >= 2 * QUALITY.fps
    assert any(display_list.bitmap for display_list in display_lists) != is_vector_only
