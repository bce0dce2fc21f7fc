from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from knn.export.web.instrument_plot import PLOT_SIZE
from knn.lesson.loading import load_lesson
from knn.model.dataset import Dots
from tests.support.instrument_page import (
    PHONE,
    assert_counters_match,
    assert_crosses,
    assert_map,
    assert_ticks,
    assert_vote,
    create_instrument_opener,
    parse_path_points,
    read_counters,
    read_query_point,
)

open_instrument = pytest.fixture(create_instrument_opener)
pytestmark = pytest.mark.slow


def test_counters_rings_and_crosses_match_the_facts_at_every_k(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    assert len(facts.ks) == 15
    assert read_counters(page) == [4, 0, 14]
    assert page.locator("#rings text").all_text_contents() == ["1", "2", "3", "4"]
    assert_counters_match(page, facts, facts.ks)


def test_decision_map_matches_the_model(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    for k in (1, 3, 5, 29):
        page.locator("#k").fill(str(k))
        assert_map(page, facts, k)


def test_stepper_cycles_through_the_other_test_sets(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    for evaluation in (*facts.others, facts.new):
        page.locator("#next-set").press("Enter")
        assert read_counters(page)[2] == evaluation.mistakes[1]
        assert_crosses(page, facts, evaluation, 1)
        outside_count = (~facts.window.contains(evaluation.dots.points)).sum()
        assert len(parse_path_points(page, "#arrows", "M")) == outside_count
        column = page.locator("#table td:last-child").all_text_contents()
        assert column == [str(count) for count in evaluation.mistakes.values()]
    page.locator("#previous-set").press("Space")
    expect(page.locator("#set-name")).to_have_text("Other set 20 of 20")


def test_chart_plots_the_error_counts(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    heights, counts = [], []
    for set_name in ("training", "new"):
        points = page.locator(f"#chart polyline.{set_name}").get_attribute("points").split()
        heights += [-float(point.split(",")[1]) for point in points]
        counts += getattr(facts, set_name).mistakes.values()
    assert np.corrcoef(heights, counts)[0, 1] == pytest.approx(1)


def test_query_point_neighbours_match_python(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    rng = np.random.default_rng(5)
    random_points = rng.uniform(facts.window.low, facts.window.high, (25, 2))
    for point in (facts.ballot.point, *facts.dots.points[:3], *random_points):
        k = int(rng.choice(facts.ks))
        for name, value in {"#k": k, "[name=x]": point[0], "[name=y]": point[1]}.items():
            page.locator(name).fill(str(value))
        assert_vote(page, facts, point, k)


def test_distance_ties_prefer_the_lower_index(open_instrument, workspace):
    workspace.replace_text("assets/lesson.toml", "dots = 100", "dots = 36")
    lesson = load_lesson(workspace.project, check_claims=False)
    facts = replace(lesson.facts, stops=(3, 5, 7, 9))
    lattice = np.random.default_rng(0).permutation(np.argwhere(np.ones((6, 6)))) / 4
    vars(facts)["dots"] = Dots(lattice, np.arange(36) % 2)
    page = open_instrument(replace(lesson, facts=facts))
    for axis in "xy":
        page.locator(f"[name={axis}]").fill("0.625")
    for k in facts.ks:
        page.locator("#k").fill(str(k))
        assert_vote(page, facts, [0.625, 0.625], k)


def test_mouse_drag_moves_the_point_within_bounds(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    plot = page.locator("#plot").bounding_box()
    page.locator("#point").hover()
    page.mouse.down()
    page.mouse.move(plot["x"] + plot["width"] / 4, plot["y"] + plot["height"] / 3)
    assert read_query_point(page) == pytest.approx([-0.5, 0.75], abs=0.03)
    assert_vote(page, facts, read_query_point(page), 1)
    page.mouse.move(1, 1)
    page.mouse.up()
    page.locator("#plot").hover(force=True)
    top_left = [facts.window.low[0], facts.window.high[1]]
    assert read_query_point(page) == pytest.approx(top_left, abs=0.01)


def test_tap_and_touch_drag_move_the_point(open_instrument, default_lesson):
    page = open_instrument(default_lesson, **PHONE)
    page.locator("#field").tap()
    assert read_query_point(page) == pytest.approx([0.5, 0.25], abs=0.03)
    box, plot = page.locator("#point").bounding_box(), page.locator("#plot").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    session = page.context.new_cdp_session(page)
    for event_type, offsets in (
        ("touchStart", [0]),
        ("touchMove", [plot["height"] / 3]),
        ("touchEnd", []),
    ):
        touch_points = [{"x": x, "y": y - offset} for offset in offsets]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points})
    assert read_query_point(page) == pytest.approx([0.5, 1.25], abs=0.04)


def test_every_control_works_by_keyboard(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "ArrowRight", "ArrowRight", "ArrowRight")
    expect(page.locator("#k-value")).to_have_text("7")
    press("Tab", "ArrowRight")
    assert_crosses(page, facts, facts.new, 7)
    press("Tab", "Tab", "Enter", "Tab", "Enter")
    assert_crosses(page, facts, facts.others[0], 7)
    expect(page.locator("#table")).to_be_visible()
    press("Tab", "ArrowLeft", "Shift+ArrowDown")
    assert read_query_point(page) == [1.55, 0.45]
    assert_vote(page, facts, [1.55, 0.45], 7)
    press("Tab", "Tab", "Enter", "Tab", "9", "Tab", "ArrowUp")
    assert read_query_point(page) == [facts.window.high[0], 0.5]
    assert_vote(page, facts, read_query_point(page), 7)
    expect(page.locator("#point")).to_be_in_viewport()  # though the plot is zoomed in


def test_axis_ticks_stay_correct_under_zoom(open_instrument, default_lesson):
    page, facts = open_instrument(default_lesson), default_lesson.facts
    assert page.locator(".across span").all_inner_texts() == ["−1", "0", "1", "2"]
    width = page.locator("#plot").bounding_box()["width"]
    for zoom in (2, 4):
        page.locator("#zoom-in").click()
        assert page.locator("#plot").bounding_box()["width"] == pytest.approx(zoom * width, abs=1)
        assert_ticks(page, facts)
    page.locator("#view").click()
    assert read_query_point(page) == pytest.approx(facts.ballot.point, abs=0.011)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#plot").bounding_box()["width"] == width


@pytest.mark.parametrize("size", [(390, 720), (844, 390)])
def test_controls_and_their_outputs_fit_a_phone_screen(open_instrument, default_lesson, size):
    viewport = dict(zip(("width", "height"), size, strict=True))
    page = open_instrument(default_lesson, **PHONE | {"viewport": viewport})
    for selector in ("#k", ".readouts", ".switch", ".stepper", "#plot", ".zoom", "#verdict"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".ballot")).to_contain_text("Only training dots vote.")


@pytest.mark.parametrize(
    ("dot_count", "noise", "stops"), [(10, 2, [3, 5, 7, 9]), (2000, 0.3, [3, 7, 15, 99])]
)
def test_instrument_reflects_the_data_settings_and_theme(
    open_instrument, workspace, dot_count, noise, stops
):
    changes = {
        "dots = 100": f"dots = {dot_count}",
        "noise = 0.3": f"noise = {noise}",
        "[3, 7, 15, 29]": str(stops),
        'theme = "dark"': 'theme = "light"',
    }
    for old, new in changes.items():
        workspace.replace_text("assets/lesson.toml", old, new)
    lesson = load_lesson(workspace.project, check_claims=False)
    page = open_instrument(lesson, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert_counters_match(page, lesson.facts, [1, stops[0], stops[-1]])
    assert_vote(page, lesson.facts, lesson.facts.ballot.point, stops[-1])
    assert (parse_path_points(page, "#dots .class-0", "M") <= PLOT_SIZE).all()


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_axe_finds_no_violation(open_instrument, default_lesson, find_axe_violations, options):
    page = open_instrument(default_lesson, **options)
    page.locator("#next-set").click()
    page.locator("summary").click()
    assert find_axe_violations(page) == []
