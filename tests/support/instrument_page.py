"""Opens the instrument, and asserts that what it displays matches the facts."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from knn.export.web.instrument_plot import (
    PATH_SCALE,
    PLOT_SIZE,
    compute_overlap_offsets,
    to_plot_coordinates,
)
from knn.export.web.pages import PageRenderer
from knn.model.neighbours import Ballot

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
POINTS_IN_PATHS_SCRIPT = """(paths, centres) => {
  const [context, points] = [new OffscreenCanvas(1, 1).getContext("2d"), JSON.parse(centres)];
  return paths.map((path) => {
    const area = new Path2D(path.getAttribute("d"));
    return points.map(([x, y]) => +context.isPointInPath(area, x, y)).join("");
  });
}"""


def create_instrument_opener(open_page, tmp_path):
    """Return a function that opens a lesson's instrument. Test modules wrap this as a fixture."""

    def open_instrument(lesson, **options):
        path = tmp_path / "instrument.html"
        path.write_text(PageRenderer(lesson).render_instrument(), "utf-8")
        assert path.stat().st_size < 300_000
        page = open_page(path.as_uri(), **options)
        expect(page.locator("#k-value")).to_have_text("1")
        return page

    return open_instrument


def read_counters(page):
    """Return the displayed counts of islands, training errors and test errors."""
    return [int(text) for text in page.locator(".readouts dd").all_inner_texts()]


def parse_path_points(page, selector, command):
    """Return the coordinates that follow each SVG path `command` in the element."""
    path = page.locator(selector).get_attribute("d")
    return np.array(re.findall(rf"{command}([-\d.e]+)[ ,]([-\d.e]+)", path), float).reshape(-1, 2)


def read_query_point(page):
    return [float(page.locator(f"[name={axis}]").input_value()) for axis in "xy"]


def compute_plot_positions(facts, dots):
    return to_plot_coordinates(facts.window, dots.points) + compute_overlap_offsets(dots)


def read_cross_centres(page):
    """Return the centres of the error markers, in plot coordinates."""
    starts, strokes = (parse_path_points(page, "#crosses", command) for command in "Ml")
    return starts + strokes[::2] / 2


def assert_crosses(page, facts, evaluation, k):
    """Assert that each misclassified dot has a cross on it, or a leader line from one."""
    centres, misclassified = read_cross_centres(page), evaluation.misclassified[k]
    assert len(centres) == evaluation.mistakes[k]
    starts, ends = (parse_path_points(page, ".leader", command) for command in "ML")
    for start, end in zip(starts, ends, strict=True):
        centres[abs(centres - start).max(axis=1).argmin()] = end
    visible_indices = misclassified[facts.window.contains(evaluation.dots.points[misclassified])]
    for position in compute_plot_positions(facts, evaluation.dots)[visible_indices]:
        assert abs(centres - position.clip(0, PLOT_SIZE)).max(axis=1).min() <= 1.001


def assert_vote(page, facts, point, k):
    """Assert the displayed neighbours, votes and winner for `point`, in unscaled units."""
    ballot = Ballot.from_query(facts.dots, facts.dataset.scaling.transform(np.array(point)), k)
    ends = compute_plot_positions(facts, facts.dots)[ballot.neighbours]
    np.testing.assert_allclose(parse_path_points(page, "#spokes", "L"), ends, atol=1e-6)
    votes = [int(text) for text in page.locator(".votes").all_inner_texts()]
    assert votes == np.bincount(ballot.labels, minlength=2).tolist()
    winner = facts.dataset.class_names[ballot.winner]
    assert f"class {winner}," in page.locator("#verdict").inner_text()


def assert_map(page, facts, k):
    """Assert that each grid cell is in its class's region, and each island in its ring."""
    cell_centres = facts.window.compute_cell_centres()
    centres = to_plot_coordinates(facts.window, cell_centres).reshape(-1, 2) * PATH_SCALE
    paths = page.locator("#maps g:last-child path, #rings .ring")
    region, *rings = paths.evaluate_all(POINTS_IN_PATHS_SCRIPT, str(centres.tolist()))
    assert region == "".join(map(str, facts.regions[k].classes.ravel()))
    for ring, island in zip(rings, facts.regions[k].islands, strict=True):
        is_in_ring = np.array(list(ring), int).reshape(island.cells.shape) == 1
        assert np.array_equal(is_in_ring & (facts.regions[k].classes == island.label), island.cells)


def assert_ticks(page, facts):
    """Assert that each visible tick is within a pixel of the position of its value."""
    plot, corners = page.locator("#plot").bounding_box(), facts.window.corners
    ends = (plot["x"], plot["x"] + plot["width"]), (plot["y"] + plot["height"], plot["y"])
    for axis, selector in enumerate((".across", ".upward")):
        ticks = page.locator(f"{selector} span:not([hidden])").evaluate_all(
            """(spans) => spans.filter((span) => span.offsetParent).map((span) => {
              const { x, y, height } = span.getBoundingClientRect();
              return [span.textContent, [x, y + height / 2]];
            })"""
        )
        assert len(ticks) >= 2
        for text, position in ticks:
            value = float(text.replace("−", "-").replace(",", ""))
            expected = np.interp(value, facts.dataset.scaling.undo(corners)[:, axis], ends[axis])
            assert position[axis] == pytest.approx(expected, abs=1)


def assert_counters_match(page, facts, ks):
    """Assert the counters, rings and crosses at each of `ks`."""
    for k in ks:
        page.locator("#k").fill(str(k))
        counts = facts.islands[k], facts.training.mistakes[k], facts.new.mistakes[k]
        assert read_counters(page) == list(counts)
        assert page.locator("#rings .ring").count() == facts.islands[k]
        for set_name in ("training", "new"):
            page.locator(f"[value={set_name}]").dispatch_event("click")
            assert_crosses(page, facts, getattr(facts, set_name), k)
