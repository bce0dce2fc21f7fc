"""Tests the pages on small screens, across reloads, on limited servers and with several videos."""

import shutil
from dataclasses import replace
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from knn.export.lms.embed import export_embed
from knn.export.web.pages import CARD_FILE
from tests.support.hosts import write_host_page
from tests.support.video_page import answer_quiz, assert_instrument_works, measure_visible_fraction

pytestmark = pytest.mark.slow
PORTRAIT, LANDSCAPE = {"width": 390, "height": 720}, {"width": 844, "height": 390}


@pytest.fixture(scope="module")
def site(sample_source, tmp_path_factory):
    export_embed(sample_source, "html", directory := tmp_path_factory.mktemp("site"))
    write_host_page(directory, directory / "knn-clip-snippet.html")
    return directory


@pytest.fixture
def open_course(site, open_page, host_directory):
    def open_course_page(server_type="file", **options):
        return open_page(f"{host_directory(site, server_type)}knn-clip/index.html", **options)

    return open_course_page


def test_guess_and_quiz_persist_across_reload_and_back_navigation(open_course):
    page = open_course()
    guess = page.get_by_role("radio", name="the best")
    guess.check()
    answer_quiz(page, [True, False])
    page.reload()
    expect(guess).to_be_checked()
    expect(guess).to_be_enabled()
    page.locator("#answer summary").click()
    expect(guess).to_be_disabled()
    page.goto(urljoin(page.url, "knn-clip.txt"))
    page.go_back()
    expect(page.locator("#your-guess")).to_contain_text("You guessed “Yes")
    expect(guess).to_be_disabled()
    expect(page.locator("#quiz :checked")).to_have_count(2)


def test_page_from_the_back_forward_cache_keeps_later_answers(browser, site, host_directory):
    url = f"{host_directory(site)}knn-clip/index.html"
    with browser.browser_type.launch(
        executable_path=shutil.which("chromium"),
        args=["--disable-background-networking", "--disable-component-update"],
        ignore_default_args=["--disable-back-forward-cache"],
    ) as caching_browser:
        page = caching_browser.new_page()
        page.add_init_script(
            "addEventListener('pageshow', (event) => event.persisted && console.log('restored'))"
        )
        page.goto(url)
        answer_quiz(page, [True])
        page.goto(f"{url}?again")
        answer_quiz(page, [True, False], start=1)
        # Playwright cannot evaluate in a restored page, so that page reports through the console.
        with page.expect_event("load"), page.expect_console_message(lambda m: m.text == "restored"):
            page.evaluate("history.back()")
        assert page.url == url
        expect(page.locator("#quiz :checked")).to_have_count(3)


@pytest.mark.thorough
def test_download_links_save_files_without_navigating(open_course, sample_source):
    page = open_course()
    for link, name in {"Save as text": "knn-clip.txt", "Save the picture": CARD_FILE}.items():
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes() == (sample_source.directory / name).read_bytes()
    assert page.url.endswith("index.html")


@pytest.mark.parametrize(
    "viewport", [PORTRAIT, pytest.param(LANDSCAPE, marks=pytest.mark.thorough)]
)
def test_video_and_answer_are_visible_on_a_phone(open_course, sample_source, viewport):
    page = open_course(viewport=viewport, has_touch=True)
    video = page.locator("video")
    page.get_by_role("radio", name="the worst").tap()
    sentence = page.locator(".words a").nth(2)
    sentence.evaluate("sentence => sentence.scrollIntoView()")
    sentence.tap()
    page.wait_for_function("document.querySelector('video').currentTime > 2.1")
    assert measure_visible_fraction(page, video) > 0.9
    expect(page.locator(".words")).to_be_in_viewport(ratio=0.5)

    chapters = sample_source.video.chapters
    answer_chapter = next(chapter for chapter in chapters if chapter.scene == "new_dots")
    video.evaluate("video => video.scrollIntoView(false)")
    video.evaluate("(video, seconds) => { video.currentTime = seconds }", answer_chapter.end)
    expect(page.locator("#your-guess")).to_have_text("You guessed right.")
    expect(page.locator("#answer h3")).to_be_in_viewport(ratio=0.9)
    assert measure_visible_fraction(page, video) > 0.9


@pytest.mark.thorough
@pytest.mark.parametrize("target", ["html", "canvas"])
def test_embedded_video_fits_a_phone_in_landscape(sample_source, tmp_path, open_page, target):
    export_embed(sample_source, target, tmp_path)
    write_host_page(tmp_path, tmp_path / "knn-clip-snippet.html")
    page = open_page((tmp_path / "week3.html").as_uri(), viewport=LANDSCAPE)
    assert 300 < page.locator("video, iframe").first.bounding_box()["height"] <= LANDSCAPE["height"]


@pytest.mark.thorough
@pytest.mark.parametrize("file", ["knn-clip/index.html", "week3.html"])
def test_missing_video_is_reported_by_name(site, tmp_path, open_page, file):
    shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("*.mp4"))
    page = open_page((tmp_path / "site" / file).as_uri(), is_strict=False)
    expect(page.locator(".knn-notice")).to_contain_text("knn-clip.mp4")
    expect(page.locator(".knn-notice")).to_be_visible()


@pytest.mark.thorough
def test_seek_on_a_slow_server_waits_and_shows_a_notice(open_course, resume_event):
    page = open_course("slow")
    video, notice = page.locator("video"), page.locator(".knn-notice")
    page.locator(".words a").nth(25).click()
    expect(notice).to_contain_text("0:25")
    expect(notice).to_be_in_viewport()
    expect(video).to_have_js_property("paused", True)
    resume_event.set()
    page.wait_for_function("document.querySelector('video').currentTime > 25.1")
    assert video.evaluate("video => video.played.start(0)") > 24.9
    expect(notice).to_be_hidden()


@pytest.mark.thorough
def test_starting_one_embed_pauses_the_others(sample_source, tmp_path, open_page, host_directory):
    other_origin = host_directory(tmp_path)
    for target in ("html", "canvas", "jupyter"):
        url = f"{other_origin}{target}/" if target == "canvas" else None
        export_embed(replace(sample_source, name=target), target, tmp_path, url)
    snippets = "html-snippet.html", "canvas-snippet.html", "jupyter/cell.html"
    write_host_page(tmp_path, *(tmp_path / name for name in snippets))
    page = open_page(f"{host_directory(tmp_path)}week3.html")
    iframe_video = page.frame_locator("[src$='player.html']").locator("video")
    videos = [*page.locator("video").all(), iframe_video]
    for playing in (*videos, videos[0]):
        playing.evaluate("video => video.play()")
        for video in videos:
            expect(video).to_have_js_property("paused", video is not playing)


@pytest.mark.thorough
def test_open_edx_instrument_is_self_contained(sample_source, tmp_path, open_page, host_directory):
    export_embed(sample_source, "edx", tmp_path / "out")
    write_host_page(tmp_path / "unit", tmp_path / "out/knn-clip-snippet.html")
    page = open_page(f"{host_directory(tmp_path / 'unit')}week3.html", viewport=PORTRAIT)
    frame = page.frame_locator("iframe")
    assert_instrument_works(frame, sample_source.lesson.facts)
    content_height = frame.locator("body").evaluate("body => body.scrollHeight")
    expect(page.locator("iframe")).to_have_css("height", f"{content_height}px")
