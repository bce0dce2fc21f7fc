"""Tests with screenshots that every cross, badge and island in the instrument is visible."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageColor
from pypdf import PdfReader
from scipy import ndimage

from knn.export.web.instrument_plot import PLOT_SIZE
from knn.lesson.loading import load_lesson
from tests.support.instrument_page import (
    create_instrument_opener,
    parse_path_points,
    read_counters,
    read_cross_centres,
)

open_instrument = pytest.fixture(create_instrument_opener)
DEVICE_SCALE_FACTOR = 3  # device pixels per CSS pixel, as on many phones


def build_screen_options(width):
    size = {"width": width, "height": 600}
    return {
        "viewport": size,
        "device_scale_factor": DEVICE_SCALE_FACTOR,
        "reduced_motion": "reduce",
    }


class PlotScreenshot:
    def __init__(self, page, colours):
        box = page.locator("#plot").bounding_box()
        clip_box = {name: round(value) for name, value in box.items()}  # as the browser paints it
        image = Image.open(BytesIO(page.screenshot(clip=clip_box))).convert("RGB")
        self.pixels, self.colours = np.asarray(image, np.int16), colours

    def match_colour(self, role, blend_role=None, blend_fraction=0):
        """Return a mask of the theme colour `role`, optionally blended with `blend_role`."""
        colours = (getattr(self.colours, name) for name in (role, blend_role or role))
        start, end = (np.array(ImageColor.getrgb(colour)) for colour in colours)
        return abs(self.pixels - np.int16(start + blend_fraction * (end - start))).max(axis=2) < 24

    def count_blobs(self, role, thickness):
        """Count the connected shapes in colour `role` that are `thickness` CSS pixels thick."""
        solid = ndimage.minimum_filter(
            self.match_colour(role), round(thickness * DEVICE_SCALE_FACTOR)
        )
        return ndimage.label(ndimage.binary_dilation(solid), np.ones((3, 3)))[1]

    def sample_mask(self, mask, positions):
        """Return whether `mask` is set near each of `positions`, in plot coordinates."""
        columns, rows = (positions / PLOT_SIZE * mask.shape[::-1]).astype(int).T
        return ndimage.binary_dilation(mask, iterations=2)[rows, columns]


def assert_markers_are_visible(page, lesson, k):
    facts, screenshot = lesson.facts, PlotScreenshot(page, lesson.settings.colours)
    island_count, training_error_count, test_error_count = read_counters(page)
    shows_test_set = page.locator("[value=new]").is_checked()
    if shows_test_set:
        assert screenshot.count_blobs("accent", 1) == test_error_count

    centres, arms = read_cross_centres(page), parse_path_points(page, "#crosses", "l")[::2] / 2
    assert len(centres) == (test_error_count if shows_test_set else training_error_count)
    cross_mask = screenshot.match_colour("accent" if shows_test_set else "ink")
    directions = [[1, 1], [1, -1], [-1, 1], [-1, -1], [0, 0]]
    cross_points = np.vstack([centres + 0.9 * arms * direction for direction in directions])
    assert screenshot.sample_mask(cross_mask, cross_points).all()

    read_circles = (
        "nodes => nodes.map(node => ['cx', 'cy', 'r'].map(key => node[key].baseVal.value))"
    )
    badges = np.reshape(page.locator("#rings circle").evaluate_all(read_circles), (-1, 3))
    assert len(badges) == island_count
    rim = [badges[:, :2] + 0.55 * badges[:, 2:] * direction for direction in directions[:4]]
    assert screenshot.sample_mask(screenshot.match_colour("ink"), np.vstack(rim)).all()

    shape = screenshot.pixels.shape[1::-1]
    for island in facts.regions[k].islands:
        region_role, dot_role = (f"{role}_{'ab'[island.label]}" for role in ("region", "class"))
        class_mask = screenshot.match_colour(region_role) | screenshot.match_colour(dot_role)
        class_mask |= screenshot.match_colour(region_role, dot_role, 0.6)
        island_mask = np.asarray(Image.fromarray(island.cells[::-1]).resize(shape))
        assert (class_mask & island_mask).sum() >= DEVICE_SCALE_FACTOR**2


def select_test_set(page, k, step_count):
    """Set `k`, show the test errors, and advance by `step_count` test sets."""
    page.locator("#k").fill(str(k))
    page.locator("[value=new]").dispatch_event("click")
    page.locator("#next-set").evaluate("(next, n) => { while (n--) next.click() }", step_count)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("width", "k", "step_count", "error_count"), [(390, 1, 0, 14), (620, 3, 6, 11)]
)
def test_rings_and_badges_hide_no_cross(
    open_instrument, default_lesson, width, k, step_count, error_count
):
    page = open_instrument(default_lesson, **build_screen_options(width))
    select_test_set(page, k, step_count)
    assert read_counters(page)[2] == error_count
    assert_markers_are_visible(page, default_lesson, k)


@pytest.mark.thorough
def test_markers_of_every_test_set_are_visible_on_the_narrowest_phone(
    open_instrument, default_lesson
):
    page, facts = open_instrument(default_lesson, **build_screen_options(320)), default_lesson.facts
    page.locator("#k").fill("3")
    assert_markers_are_visible(page, default_lesson, 3)
    for k in np.resize([1, 3], len(facts.others)):
        select_test_set(page, k, 1)
        assert_markers_are_visible(page, default_lesson, k)


@pytest.mark.thorough
@pytest.mark.parametrize(("theme", "width"), [("dark", 390), ("light", 700)])
def test_many_tiny_islands_are_all_visible(open_instrument, workspace, theme, width):
    changes = {"dots = 100": "dots = 300", "noise = 0.3": "noise = 0.45", '"dark"': f'"{theme}"'}
    for old, new in changes.items():
        workspace.replace_text("assets/lesson.toml", old, new)
    lesson = load_lesson(workspace.project, check_claims=False)
    page = open_instrument(lesson, **build_screen_options(width))
    assert lesson.facts.islands[1] == 17
    for k in (1, 3):
        select_test_set(page, k, 0)
        assert_markers_are_visible(page, lesson, k)


@pytest.mark.thorough
def test_overlapping_crosses_show_a_hint_and_separate_under_zoom(open_instrument, workspace):
    workspace.replace_text("assets/lesson.toml", "dots = 100", "dots = 1000")
    workspace.replace_text("assets/lesson.toml", "noise = 0.3", "noise = 0.5")
    workspace.replace_text("assets/lesson.toml", "[3, 7, 15, 29]", "[3, 5, 7, 9]")
    lesson = load_lesson(workspace.project, check_claims=False)
    page = open_instrument(lesson, **build_screen_options(390))
    select_test_set(page, 1, 0)
    hint = page.get_by_text("Zoom in to part them")
    assert hint.is_visible()
    page.locator("#zoom-in").click(click_count=2)
    hint.wait_for(state="hidden")
    centres, arm = read_cross_centres(page), parse_path_points(page, "#crosses", "l")[0, 0] / 2
    gaps = abs(centres[:, None] - centres).max(axis=2) + np.diag(np.full(len(centres), np.inf))
    assert len(centres) == read_counters(page)[2]
    assert gaps.min() > 2.4 * arm


@pytest.mark.thorough
def test_print_layout_has_one_page_with_counts_and_no_buttons(open_instrument, default_lesson):
    page = open_instrument(default_lesson, viewport={"width": 1400, "height": 800})
    select_test_set(page, 3, 6)
    page.locator("#zoom-in").click()
    (pdf_page,) = PdfReader(BytesIO(page.pdf(format="A4"))).pages
    text = "".join(pdf_page.extract_text().split())
    assert "New-dotmistakes11" in text
    assert "Otherset6of20" in text
    assert "k=29" in text  # the chart's last label
    assert "−1012" in text  # every tick of the x axis
    assert "Drag" not in text
    assert "+" not in text
