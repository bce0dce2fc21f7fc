"""Properties of path clipping, viewports, signals and formulas, on seeded random input."""

from functools import cache

import cairo
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from manim import Scene

from knn.model.bounds import Bounds
from knn.visual.drawing import Piece
from knn.visual.motion import in_turn
from knn.visual.paths import build_polygon, build_polylines, build_segments, circle, clip_path
from knn.visual.signals import Signal
from knn.visual.stage import Viewport
from knn.visual.style import CAPTION_STRIP_TOP, FRAME, PLOT, WIDE, style, xy
from knn.visual.text import Formula
from tests.support.playback import TINY_QUALITY, use_manim_config

RNGS = st.integers(0, 2**32).map(np.random.default_rng)
WINDOW = Bounds(np.array([-2.0, -1.0]), np.array([2.0, 2.0]))
CANVAS_SIZE = 200  # pixels
MAX_PIXEL_DIFFERENCE = 100  # of 255, which allows an edge to be half a pixel off


@pytest.fixture(scope="module", autouse=True)
def default_style(default_lesson):
    project = default_lesson.project
    style.symbols = default_lesson.facts.symbols
    style.colours, style.cache = default_lesson.settings.colours, project.cache
    style.regular_font, style.bold_font = project.regular_font, project.bold_font


@cache
def get_scene():
    with use_manim_config(TINY_QUALITY):
        return Scene()


def step_animation(animation, *alphas):
    """Begin `animation`, and yield after advancing it to each of `alphas`."""
    animation._setup_scene(get_scene())
    animation.begin()
    for alpha in alphas:
        animation.interpolate(alpha)
        yield


def finish_animation(animation):
    list(step_animation(animation, 1))


def generate_path(rng):
    """Return, in pixels, a circle or a polygon, and a polygon that may be a hole in it."""
    vertices = np.pad(rng.uniform(-50, CANVAS_SIZE + 50, (9, 2)), ((0, 0), (0, 1)))
    if rng.random() < 0.5:
        outer_path = circle(vertices[0], rng.uniform(5, 120))
    else:
        outer_path = build_polygon(*vertices[:5])
    return np.vstack([outer_path, build_polygon(*vertices[5:])])


def generate_box(rng):
    return xy(*rng.integers(5, 90, 2)), xy(*rng.integers(110, CANVAS_SIZE - 5, 2))


def rasterize_path(points, is_filled, clip_box=None):
    surface = cairo.ImageSurface(cairo.FORMAT_A8, CANVAS_SIZE, CANVAS_SIZE)
    context = cairo.Context(surface)
    if clip_box:
        low, high = clip_box
        context.rectangle(*low[:2], *(high - low)[:2])
        context.clip()
    end = np.full(2, np.inf)
    for curve in points[:, :2].reshape(-1, 4, 2):
        if abs(curve[0] - end).max() > 1e-6:
            context.move_to(*curve[0])
        context.curve_to(*curve[1:].flat)
        end = curve[3]
    context.set_line_join(cairo.LineJoin.ROUND)
    context.fill() if is_filled else context.stroke()
    return np.array(surface.get_data(), int).reshape(CANVAS_SIZE, CANVAS_SIZE)


@given(RNGS)
def test_clipping_a_filled_path_matches_cairo(rng):
    points, box = generate_path(rng), generate_box(rng)
    actual = rasterize_path(clip_path(points, *box, is_filled=True), True)
    assert abs(actual - rasterize_path(points, True, box)).max() < MAX_PIXEL_DIFFERENCE


@given(RNGS)
def test_clipping_a_stroked_path_matches_cairo(rng):
    points, (low, high) = generate_path(rng), generate_box(rng)
    clipped_points = clip_path(points, low, high, is_filled=False)
    assert ((clipped_points > low - 1e-9) & (clipped_points < high + 1e-9)).all()
    inner_box = low + xy(2, 2), high - xy(2, 2)  # a stroke keeps its full width up to the edge
    actual = rasterize_path(clipped_points, False, inner_box)
    assert abs(actual - rasterize_path(points, False, inner_box)).max() < MAX_PIXEL_DIFFERENCE


@given(RNGS, st.sampled_from([FRAME, WIDE, PLOT]), st.booleans())
def test_a_shot_contains_its_subject_above_the_captions(rng, area, stretch):
    scale = 10 ** rng.uniform(-3, 1)
    subject = rng.uniform(-3, 3, 2) + scale * rng.normal(size=(rng.integers(1, 9), 2))
    view = Viewport(WINDOW, area, stretch=stretch)
    initial_scale = view.shot().scale
    view.shot.set(view.compute_shot(subject, margin=0.5, max_zoom=4))
    positions, window = view.at(subject)[:, :2], view.at(np.array([WINDOW.low, WINDOW.high]))[:, :2]
    low, high = positions.min(axis=0), positions.max(axis=0)
    # The margin may shrink only where the edge of the window is nearer.
    low_margin, high_margin = np.clip([low - window[0], window[1] - high], 0, 0.5) - 0.001
    assert (low - low_margin > [area.left, max(area.bottom, CAPTION_STRIP_TOP)]).all()
    assert (high + high_margin < [area.right, area.top]).all()
    assert (view.shot().scale <= 4.001 * initial_scale).all()


def test_zoom_keeps_stroke_widths_and_scales_marks_sublinearly():
    view, ends = Viewport(WINDOW, WIDE), np.array([[0, 0], [0.2, 0]])
    line = view.drawing(lambda: [Piece(build_segments(*view.at(ends)), line="#FFFFFF", width=3)])
    lengths, mark_scales = [], []
    for _ in step_animation(view.look_at(ends, max_zoom=4), 0, 0.5, 1):
        line.refresh()
        assert line[0].stroke_width == 3
        lengths.append(line[0].width)
        mark_scales.append(view.mark_scale)
    assert np.divide(lengths, lengths[0]) == pytest.approx([1, 2, 4])
    assert 1 < mark_scales[2] / mark_scales[0] < 3


def test_a_viewport_clips_drawings_to_its_area():
    view, path = Viewport(WINDOW, PLOT), build_polylines([WINDOW.corners])
    diagonal = view.drawing(lambda: [Piece(view.at(path), line="#FFFFFF")])
    finish_animation(view.look_at(WINDOW.centre[None]))
    diagonal.refresh()
    assert diagonal[0].points[[0, -1]] == pytest.approx(np.array([PLOT.low, PLOT.high]))


@given(st.lists(st.integers(-9, 9), min_size=4, max_size=4))
def test_a_signal_animation_reads_its_start_and_target_when_it_begins(values):
    initial, start, middle, end = values
    signal, target = Signal(initial), Signal(initial)
    animation = in_turn(signal.to(middle), signal.to(target))
    signal.set(start)
    target.set(end)
    actual = [signal() for _ in step_animation(animation, 0, 0.25, 0.5, 0.75, 1)]
    assert actual == pytest.approx([start, (start + middle) / 2, middle, (middle + end) / 2, end])


@pytest.mark.parametrize("first_term", ["a", "sqrt(a_1^2 + 100)", "accent(a) / 2"])
def test_formula_terms_are_selected_by_name(first_term):
    source = f'term("first", {first_term}) + term("second", b c) = d'
    formula = Formula(source, xy(0, 0), hidden=True)
    assert not formula.submobjects
    assert formula.box("first").right < formula.box("second").left
    assert formula.box("second").width == pytest.approx(Formula("b c", xy(0, 0)).width, abs=0.01)
    finish_animation(formula.reveal("second"))
    formula.refresh()
    assert formula.get_center() == pytest.approx(formula.box("second").centre, abs=0.01)
    assert formula.width == pytest.approx(formula.box("second").width, abs=0.01)
