"""Tests the instrument with a table as its data, and custom class and feature names."""

import gzip
import json
from base64 import b64decode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn.config.schema import Table
from knn.export.web.instrument import encode_instrument_data, list_other_splits
from knn.export.web.instrument_axes import compute_initial_point, serialize_axis
from knn.export.web.instrument_plot import MAX_SPIRAL_RADIUS, compute_overlap_offsets
from knn.export.web.pages import PageRenderer
from knn.lesson.loading import load_lesson
from knn.model.dataset import Dots
from knn.model.facts import Facts
from knn.model.neighbours import Ballot
from knn.model.tabular import TableRows
from tests.conftest import Workspace
from tests.support.instrument_page import (
    PHONE,
    assert_counters_match,
    assert_map,
    assert_ticks,
    assert_vote,
    create_instrument_opener,
    parse_path_points,
    read_query_point,
)

open_instrument = pytest.fixture(create_instrument_opener)
CLASSES = ["</script><b>Barolo & Co.", "W" * 24]
FEATURES = ['Alcohol <i>by</i> volume, "as" bottled..', "Proline" + "n" * 33]
COURSE_SETTINGS = f"""
[course]
classes = {json.dumps(CLASSES)}
features = {json.dumps(FEATURES)}
units = ["%", "mg per litre"]
"""


def create_table_lesson(path, rows, extra_settings=""):
    workspace = Workspace.create(path)
    lines = (f"Grower{row},{x},{y},kind {label}\n" for row, (x, y, label) in enumerate(rows))
    csv_path = workspace.project.assets_directory / "t.csv"
    csv_path.write_text("who,x,y,kind\n" + "".join(lines), "utf-8")
    table = f'[table]\nfile = "t.csv"\nfeatures = ["x", "y"]\nlabel = "kind"\n{extra_settings}'
    workspace.replace_text("assets/lesson.toml", "[slider]", f"{table}\n[slider]")
    workspace.replace_text("assets/lesson.toml", "[3, 7, 15, 29]", "[3, 5, 7, 9]")
    return load_lesson(workspace.project, check_claims=False)


@pytest.fixture(scope="module")
def wine_lesson(tmp_path_factory):
    table = load_wine()
    rows = zip(*table.data[:, [0, 12]].T, table.target, strict=True)
    two_classes = [row for row in rows if row[2] < 2]
    return create_table_lesson(
        tmp_path_factory.mktemp("wine"), two_classes, f'credit = "UCI"\n{COURSE_SETTINGS}'
    )


@pytest.mark.slow
def test_each_split_has_its_own_map_counts_axes_and_vote(open_instrument, wine_lesson):
    page, splits = open_instrument(wine_lesson), list_other_splits(wine_lesson.facts)
    start = read_query_point(page)
    assert start == [round(start[0], 2), round(start[1])]
    for number, facts in ((len(splits), splits[-1]), (0, wine_lesson.facts), (1, splits[0])):
        page.locator("#previous-set" if number > 1 else "#next-set").click()
        name = f"Other split {number} of {len(splits)}" if number else "The video’s split"
        expect(page.locator("#set-name")).to_have_text(name)
        assert_map(page, facts, int(page.locator("#k").input_value()))
        assert_counters_match(page, facts, [7])
        assert_ticks(page, facts)
        assert read_query_point(page) == start
        assert_vote(page, facts, start, 7)
    assert splits[0].new.mistakes == wine_lesson.facts.others[0].mistakes


@pytest.mark.slow
def test_query_point_is_entered_in_unscaled_units(open_instrument, wine_lesson):
    page, facts = open_instrument(wine_lesson), wine_lesson.facts
    rows = facts.dataset.rows(facts.dots)
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    model.fit([row[:2] for row in rows], [row[2] for row in rows])
    page.locator("#k").fill("5")
    for point in ([12.4, 900], [13.6, 520], [13.125, 750]):
        for axis, value in zip("xy", point, strict=True):
            page.locator(f"[name={axis}]").fill(str(value))
        assert_vote(page, facts, point, 5)
        expect(page.locator("#verdict")).to_contain_text(model.predict([point])[0])
    page.locator("[name=y]").press("ArrowUp")
    assert read_query_point(page) == [13.125, 770]
    page.locator("#point").press("ArrowLeft")
    assert read_query_point(page) == [13.08, 770]
    expect(page.locator(".ballot")).to_contain_text("after standardising")


@pytest.mark.slow
def test_longest_names_fit_a_phone_and_are_escaped(
    open_instrument, wine_lesson, find_axe_violations
):
    page = open_instrument(wine_lesson, **PHONE | {"viewport": {"width": 320, "height": 640}})
    axes = [f"{FEATURES[0]} (%)", f"{FEATURES[1]} (mg per litre)"]
    for selector, names in ((".figure", CLASSES + axes), (".tally", CLASSES), (".place", axes)):
        assert all(name in page.locator(selector).text_content() for name in names)
    find_overflowing = """(nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth + 1)
      .map((node) => node.className || node.tagName)"""
    boxes = page.locator("html, .axis, figcaption, .tally *, .ballot > *, .place label")
    assert boxes.evaluate_all(find_overflowing) == []
    assert page.locator("b, i").count() == 0
    assert find_axe_violations(page) == []
    expect(page.locator("main")).to_contain_text("Data: UCI")


@pytest.mark.slow
def test_unused_columns_are_not_exported(wine_lesson):
    instrument_json = gzip.decompress(b64decode(encode_instrument_data(wine_lesson))).decode()
    page_content = PageRenderer(wine_lesson).render_instrument() + instrument_json
    assert "Grower" not in page_content
    assert "crescent" not in page_content
    assert "fanned out" not in page_content
    assert "not standardised" not in page_content


@pytest.mark.thorough
def test_coincident_dots_are_all_visible_without_standardisation(open_instrument, tmp_path):
    rows = np.random.default_rng(0).integers(0, [5, 4, 2], (120, 3)).tolist()
    lesson = create_table_lesson(tmp_path / "lesson", rows, "standardise = false")
    page, facts = open_instrument(lesson), lesson.facts
    assert facts.training.mistakes[1] > 0  # so coincident dots have different classes
    assert_counters_match(page, facts, facts.ks)
    for label, count in enumerate(np.bincount(facts.new.dots.labels)):
        positions = parse_path_points(page, f"#dots .class-{label}", "M")
        assert len(np.unique(positions, axis=0)) == count
    for axis in "xy":
        page.locator(f"[name={axis}]").fill("2")
    assert_vote(page, facts, [2, 2], 9)
    for text in ("not standardised", "fanned out"):
        expect(page.locator("#instrument")).to_contain_text(text)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), min_size=1, max_size=60))
def test_only_coincident_dots_are_offset_and_offsets_are_bounded(points):
    offsets = compute_overlap_offsets(Dots(np.array(points, float), np.zeros(len(points), np.intp)))
    assert len(np.unique(np.hstack([points, offsets]), axis=0)) == len(points)
    assert not offsets[[points.count(point) == 1 for point in points]].any()
    assert np.linalg.norm(offsets, axis=1).max() <= MAX_SPIRAL_RADIUS + 2


@settings(max_examples=12)
@given(st.integers(-7, 9), st.sampled_from([0, -50, 2000]), st.booleans())
def test_key_step_and_initial_point_suit_any_scale(default_lesson, exponent, mean, standardise):
    points = (np.random.default_rng(exponent + 7).normal(size=(24, 2)) + mean) * [10.0**exponent, 1]
    rows = TableRows(Dots(points, np.arange(24) % 2), ("p", "q"), ("x", "y"))
    table = Table(file="t.csv", features=("x", "y"), label="kind", standardise=standardise)
    facts = Facts.from_settings(default_lesson.settings.model_copy(update={"table": table}), rows)
    for axis, start in enumerate(compute_initial_point(facts)):
        axis_data = serialize_axis(facts.dataset, axis)
        assert 30 < (axis_data["most"] - axis_data["least"]) / axis_data["stride"] <= 100
        assert f"{axis_data['stride']:e}".startswith(("1.000", "2.000", "5.000"))
        assert axis_data["least"] <= start <= axis_data["most"]
    start = facts.dataset.scaling.transform(np.array(compute_initial_point(facts)))
    ballot = Ballot.from_query(facts.dots, start, facts.ballot.k)
    assert set(ballot.neighbours) == set(facts.ballot.neighbours)
