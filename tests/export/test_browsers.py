"""Tests the pages' main features with the real video, in Firefox and WebKit."""

import shutil

import numpy as np
import pytest
from PIL import Image

from knn.export.lms.embed import export_embed
from tests.support.hosts import write_host_page
from tests.support.probes import decode_frame_at
from tests.support.scorm_course import RUNTIME_SCRIPT, write_course
from tests.support.video_page import PLAY_AT

pytestmark = [pytest.mark.slow, pytest.mark.browsers]
ARROW_RIGHT = "\ue014"  # in WebDriver's table of keys
IS_PLAYING_FROM = """(video, start) => !video.paused && !video.seeking &&
  video.currentTime > start + 0.2 && video.currentTime < start + 20"""


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def page(request, tmp_path_factory):
    from tests.support import drivers  # only this suite needs Selenium

    launchers = {"firefox": drivers.start_firefox, "webkit": drivers.start_webkit}
    with launchers[request.param](tmp_path_factory.mktemp(request.param)) as driver:
        yield drivers.WebDriverPage(driver)


@pytest.fixture
def host_directory(host_directory, page):
    """Override the fixture to navigate away before the server stops."""
    yield host_directory
    page.driver.get("about:blank")


def assert_plays_and_seeks(page, source):
    caption = source.video.captions[-2]
    midpoint = (caption.start + caption.end) / 2
    playback = page.evaluate("video", PLAY_AT, midpoint)
    assert playback["captions"] == [caption.text]
    assert not playback["muted"]

    # Only the top half, since captions and controls overlay the rest.
    def compute_similarity(screenshot, seconds):
        path = source.directory / f"{source.video.stem}.mp4"
        frame = Image.fromarray(decode_frame_at(path, seconds))
        thumbnails = (image.convert("L").resize((64, 36)) for image in (screenshot, frame))
        return np.corrcoef([np.asarray(image)[1:18].ravel() for image in thumbnails])[0, 1]

    def shows_expected_frame():
        return compute_similarity(page.capture_element("video"), midpoint) > 0.8

    page.wait_until(shows_expected_frame, f"the frame at {midpoint} s")
    assert compute_similarity(page.capture_element("video"), 1) < 0.8


def assert_instrument_works(page, facts):
    page.wait_for_text("#new-count", facts.new.mistakes[1])
    page.click("#new-count")  # until then, WebKit does not focus a cross-origin frame
    page.find_element("#k").send_keys(ARROW_RIGHT)
    page.wait_for_text("#k-value", 3)
    page.wait_for_text("#new-count", facts.new.mistakes[3])
    initial_left = page.evaluate("#point", "point => point.getBoundingClientRect().left")
    page.find_element("#point").send_keys(ARROW_RIGHT)
    page.wait_for_function(
        "#point", "(point, left) => point.getBoundingClientRect().left > left", initial_left
    )
    page.wait_for_text("#verdict", "votes to")


def answer_correctly(page):
    page.click("#quiz form input[data-right]")
    page.click("#quiz form button")
    page.wait_for_text("#quiz .quiz-score", "1 of 1")


@pytest.mark.parametrize("server_type", ["file", "http", "http without ranges"])
def test_course_page_plays_and_seeks(
    page, default_export, clip_source, host_directory, server_type
):
    page.driver.get(f"{host_directory(default_export.directory, server_type)}index.html")
    page.click(".chapters li:nth-child(3) button")
    page.wait_for_function("video", IS_PLAYING_FROM, clip_source.video.chapters[2].start)
    page.wait_for_text(".chapters [aria-current]", clip_source.video.chapters[2].title)
    assert_plays_and_seeks(page, clip_source)
    page.wait_for_text("#answer h3", clip_source.question.answer)


def test_guess_instrument_and_quiz_work_and_persist(
    page, default_export, clip_source, host_directory
):
    page.driver.get(f"{host_directory(default_export.directory)}index.html")
    page.click("#guess [value=between]")
    assert_instrument_works(page, clip_source.lesson.facts)
    answer_correctly(page)
    page.driver.refresh()
    page.wait_for_function("#guess [value=between]", "choice => choice.checked")
    page.wait_for_text("#quiz .quiz-score", "1 of 1")


def test_cross_origin_embeds_pause_each_other(page, clip_source, tmp_path, host_directory):
    snippets = []
    for target in ("html", "canvas"):
        base_url = f"{host_directory(tmp_path)}{target}/knn-clip/"
        export_embed(clip_source, target, tmp_path / target, base_url)
        snippets.append(tmp_path / target / "knn-clip-snippet.html")
    write_host_page(tmp_path / "course", *snippets)
    page.driver.get(f"{host_directory(tmp_path / 'course')}week3.html")
    page.click("main p")  # autoplay policy requires a user gesture for audio
    assert_plays_and_seeks(page, clip_source)
    with page.enter_frame("[src$='instrument.html']"):
        assert_instrument_works(page, clip_source.lesson.facts)
    page.evaluate("video", "video => video.play()")
    with page.enter_frame("[src$='player.html']"):
        page.evaluate("video", "video => { video.muted = true; return video.play() }")
    page.wait_for_function("video", "video => video.paused && !video.ended")


def test_instrument_runs_from_the_open_edx_snippet(page, clip_source, tmp_path, host_directory):
    export_embed(clip_source, "edx", tmp_path / "out")
    write_host_page(tmp_path / "unit", tmp_path / "out/knn-clip-snippet.html")
    page.driver.get(f"{host_directory(tmp_path / 'unit')}week3.html")
    with page.enter_frame("iframe"):
        assert_instrument_works(page, clip_source.lesson.facts)
    page.wait_for_function(
        "iframe", "element => element.offsetHeight === element.contentDocument.body.scrollHeight"
    )


def test_missing_video_is_reported_by_name(page, default_export, tmp_path, host_directory):
    shutil.copy(default_export.directory / "index.html", tmp_path)
    page.driver.get(f"{host_directory(tmp_path)}index.html")
    page.wait_for_text(".knn-notice", "knn-clip.mp4")


def test_scorm_counts_only_played_time(page, clip_source, tmp_path, host_directory, find_npm_file):
    write_course(clip_source, tmp_path, find_npm_file(RUNTIME_SCRIPT))
    page.driver.get(host_directory(tmp_path))
    launch_script = "(frame, record) => { createApi(record); frame.src = 'package/index.html' }"
    page.evaluate("iframe", launch_script, None)
    start = clip_source.video.chapters[-1].start
    with page.enter_frame("iframe"):
        answer_correctly(page)
        page.click(".chapters li:last-child button")
        page.wait_for_function("video", "(video, start) => video.currentTime > start + 3", start)
        page.wait_for_function("#progress", "element => /played [1-9]%/.test(element.innerText)")
    page.evaluate("iframe", "frame => { frame.src = 'about:blank' }")
    page.wait_for_function("iframe", "() => API.isTerminated()")
    record = page.evaluate("iframe", "() => window.record")
    assert record["status"] == "incomplete"
    assert int(record["score"]) > 0
    assert int(record["location"]) > start

    page.evaluate("iframe", launch_script, record)
    with page.enter_frame("iframe"):
        is_near = "(video, seconds) => Math.abs(video.currentTime - seconds) < 1"
        page.wait_for_function("video", is_near, int(record["location"]))
        page.wait_for_text("#quiz .quiz-score", "1 of 1")
