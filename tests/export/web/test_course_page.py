import pytest
from playwright.sync_api import expect

from knn.lesson.narration import format_voice_credit
from tests.support.video_page import assert_instrument_works, assert_plays_with_captions

pytestmark = pytest.mark.slow
BACKGROUNDS = {"light": "rgb(255, 255, 255)", "dark": "rgb(18, 21, 28)"}


@pytest.fixture
def open_course(open_page, host_directory, default_export):
    def open_course_page(server_type="file", **options):
        return open_page(
            f"{host_directory(default_export.directory, server_type)}index.html", **options
        )

    return open_course_page


def wait_until_playing_from(page, seconds):
    page.wait_for_function(
        """seconds => {
          const video = document.querySelector(".film:not([hidden]) video");
          const elapsed = video.currentTime - seconds;
          return !video.paused && !video.seeking && elapsed > 0.05 && elapsed < 3;
        }""",
        arg=seconds,
    )


@pytest.mark.parametrize("server_type", ["file", "http", "http without ranges"])
def test_each_cut_plays_and_seeks_with_captions(open_course, default_export, server_type):
    page = open_course(server_type)
    for name, metadata in default_export.videos.items():
        page.get_by_role("radio", name=name).check()
        page.locator(".chapters button:visible").last.click()
        wait_until_playing_from(page, metadata.chapters[-1].start)
        assert_plays_with_captions(page.locator("video:visible"), metadata)
    assert_instrument_works(page, default_export.lesson.facts)
    assert page.locator("#card img").evaluate("image => image.naturalWidth") == 1920
    expect(page.locator("footer")).to_contain_text(format_voice_credit(default_export.lesson))


def test_transcript_seeks_on_click_and_follows_playback(open_course, clip_source):
    page, chapters = open_course(), clip_source.video.chapters
    sentences = [sentence for chapter in chapters for sentence in chapter.sentences]
    expected_texts = [sentence.text for sentence in sentences]
    assert page.locator(".words:visible a").all_inner_texts() == expected_texts
    page.locator(".words").first.scroll_into_view_if_needed()
    page.locator(".words:visible a").nth(3).click()
    wait_until_playing_from(page, sentences[3].start)
    late_sentence = chapters[-1].sentences[1]
    pause_at = "(video, seconds) => { video.pause(); video.currentTime = seconds }"
    page.locator("video").first.evaluate(pause_at, late_sentence.start)
    current = page.locator(".words [aria-current]")
    expect(current).to_have_text(late_sentence.text)
    expect(page.locator(".chapters [aria-current]")).to_contain_text(chapters[-1].title)
    expect(current).to_be_in_viewport()


@pytest.mark.parametrize(
    ("guess", "feedback"), [("the worst", "You guessed right."), ("the best", "You guessed “Yes")]
)
def test_answer_is_revealed_only_after_its_scene(open_course, clip_source, guess, feedback):
    page, metadata = open_course(), clip_source.video
    page.get_by_role("radio", name=guess).check()
    assert_plays_with_captions(page.locator("video").first, metadata, metadata.captions[20])
    expect(page.locator("#answer h3")).to_be_hidden()
    answer_scene = clip_source.question.settled_in
    answer_chapter = next(chapter for chapter in metadata.chapters if chapter.scene == answer_scene)
    assert answer_chapter is not metadata.chapters[-1]  # the video's end would reveal it too
    play_from = "(video, seconds) => { video.currentTime = seconds; video.play() }"
    page.locator("video").first.evaluate(play_from, answer_chapter.sentences[-1].end - 0.3)
    expect(page.locator("#answer h3")).to_contain_text("k = 1 comes last")
    expect(page.locator("#your-guess")).to_contain_text(feedback)
    assert page.locator(".bars td").all_inner_texts() == ["14", "9", "7", "8", "8"]
    expect(page.get_by_role("radio", name=guess)).to_be_disabled()


def test_every_control_works_by_keyboard(open_course, default_export):
    page, metadata = open_course(), default_export.videos["lesson"]

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.run_expecting_failure(f"Tab does not reach {selector}")

    tab_to("[name=guess]")
    page.keyboard.press("Space")
    expect(page.locator("#guess-note")).to_contain_text("Guess noted")
    tab_to("[name=cut]")
    page.keyboard.press("ArrowRight")
    tab_to(".chapters li:nth-child(2) button")
    page.keyboard.press("Enter")
    wait_until_playing_from(page, metadata.chapters[1].start)
    tab_to(".words a")
    for key in ("Home", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    wait_until_playing_from(page, metadata.chapters[0].sentences[1].start)
    tab_to("#answer summary")
    page.keyboard.press("Enter")
    expect(page.locator("#answer h3")).to_be_visible()
    tab_to("#k")


@pytest.mark.parametrize(
    ("width", "scheme"),
    [
        (320, "light"),
        (1280, "dark"),
        pytest.param(320, "dark", marks=pytest.mark.thorough),
        pytest.param(1280, "light", marks=pytest.mark.thorough),
    ],
)
def test_page_fits_the_viewport_and_has_no_axe_violations(
    open_course, find_axe_violations, width, scheme
):
    page = open_course(viewport={"width": width, "height": 800}, color_scheme=scheme)
    background = BACKGROUNDS[scheme]
    expect(page.locator("body")).to_have_css("background-color", background)
    assert find_axe_violations(page, ".question, #answer") == []  # before the reveal
    page.locator("video").first.evaluate("video => { video.currentTime = video.duration || 999 }")
    expect(page.locator("#answer h3")).to_be_visible()
    assert find_axe_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"] * 2
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", BACKGROUNDS["light"])
