"""Tests the HTML deck in Chromium over file://, using screenshots."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.lecture import MARKUP, SQUARE_POSITIONS, find_square_x

pytestmark = pytest.mark.slow

COUNT_PLAYBACKS_SCRIPT = (
    "window.endedCount = 0; document.addEventListener('ended', () => endedCount++, true)"
)


@pytest.fixture
def page(browser, slides_directory, tmp_path):
    isolated_copy = tmp_path / "deck.html"
    isolated_copy.write_bytes((slides_directory / "knn-talk.html").read_bytes())
    context = browser.new_context(
        viewport={"width": 640, "height": 360}, has_touch=True, offline=True
    )
    page, errors = context.new_page(), []
    page.on("pageerror", errors.append)
    page.add_init_script(COUNT_PLAYBACKS_SCRIPT)
    page.goto(isolated_copy.as_uri())
    yield page
    context.close()
    assert not errors


def assert_shows_slide(page, number):
    expect(page.locator("#place")).to_have_text(f"{number} / {len(SQUARE_POSITIONS)}")
    page.wait_for_selector("#stage[aria-busy=false]")
    deadline = time.monotonic() + 30  # painting may lag behind the DOM
    while (square_x := find_square_x(page.screenshot())) != SQUARE_POSITIONS[number - 1]:
        assert time.monotonic() < deadline, square_x


def test_presenter_remote_keys_navigate_blank_and_toggle_full_screen(page):
    assert_shows_slide(page, 1)
    steps = {"PageDown": 2, "ArrowRight": 3, "PageUp": 2, "ArrowLeft": 1, "End": 6, "ArrowUp": 5}
    for key, number in steps.items():
        page.keyboard.press(key)
        assert_shows_slide(page, number)
    assert page.evaluate("endedCount") == 2, "only forward navigation plays a video"
    page.reload()
    assert_shows_slide(page, 5)

    page.keyboard.press(".")
    assert find_square_x(page.screenshot()) is None
    page.keyboard.press("b")
    assert_shows_slide(page, 5)
    page.keyboard.press("F5")
    page.wait_for_function("document.fullscreenElement")
    page.keyboard.press("Escape")
    page.wait_for_function("!document.fullscreenElement")
    assert_shows_slide(page, 5)


@pytest.mark.thorough
def test_clicks_taps_and_rapid_key_presses_navigate(page):
    page.mouse.click(50, 50)
    assert_shows_slide(page, 2)
    page.touchscreen.tap(500, 50)
    assert_shows_slide(page, 3)
    page.touchscreen.tap(50, 50)
    assert_shows_slide(page, 2)
    for key in ["PageDown"] * 9 + ["PageUp"] * 3:
        page.keyboard.press(key)
    assert_shows_slide(page, 3)
    assert page.locator("video").count() <= 4


@pytest.mark.thorough
def test_notes_chapters_and_presenter_window_follow_the_slide(page):
    expect(page.locator("h1 small")).to_have_text(MARKUP)
    expect(page.locator("#notes")).to_be_hidden()
    page.get_by_role("button", name="Chapters").click()
    page.get_by_role("button", name="Own moves").click()
    assert_shows_slide(page, 5)
    with page.expect_popup() as popup:
        page.keyboard.press("p")
    expect(popup.value.locator("strong")).to_have_text(["A scene plays by itself.", "It ends."])
    popup.value.keyboard.press("Space")
    assert_shows_slide(page, 6)
    page.keyboard.press("n")
    expect(page.locator("#notes strong")).to_be_visible()
    expect(page.locator("#notes strong")).to_have_text("It ends.")
