from dataclasses import replace
from datetime import datetime, timedelta
from urllib.parse import parse_qs, unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.support.scorm_course import RUNTIME_SCRIPT, ScormHost, extract_package, write_course
from tests.support.video_page import answer_quiz, assert_plays_with_captions, play_between

pytestmark = pytest.mark.slow


@pytest.fixture
def open_course(tmp_path, find_npm_file, open_page, host_directory):
    """A function that opens a `ScormHost`. Any rejected API call fails the test."""
    runtime_path, courses = find_npm_file(RUNTIME_SCRIPT), []

    def create_course(source, server_type="http", **options):
        write_course(source, tmp_path, runtime_path)
        courses.append(ScormHost(open_page(host_directory(tmp_path, server_type), **options)))
        return courses[-1]

    yield create_course
    for course in courses:
        assert course.page.evaluate("rejectedCalls") == []


@pytest.fixture
def course(open_course, sample_source):
    return open_course(sample_source)


def test_manifest_is_at_the_root_and_lists_every_file(sample_source, tmp_path):
    with ZipFile(package := extract_package(sample_source, tmp_path)) as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        files = set(archive.namelist()) - {"imsmanifest.xml"}
    assert {unquote(file.get("href")) for file in manifest.iterfind(".//{*}file")} == files
    resource = manifest.find(".//{*}resource")
    assert resource.get("href") in files
    assert resource.get("{http://www.adlnet.org/xsd/adlcp_rootv1p2}scormtype") == "sco"
    assert resource.get("identifier") == manifest.find(".//{*}item").get("identifierref")
    assert manifest.findtext(".//{*}schemaversion") == "1.2"
    assert extract_package(sample_source, tmp_path / "again").read_bytes() == package.read_bytes()


def test_seeking_to_the_end_does_not_complete_the_lesson(course):
    course.launch()
    course.lesson.locator(".words a").last.click()
    course.video.evaluate("video => { video.playbackRate = 16 }")
    expect(course.video).to_have_js_property("ended", True)
    assert course.record["status"] == "incomplete"
    expect(course.lesson.locator("#progress")).to_contain_text("played 3%")
    record = course.finish_session()
    assert (record["status"], record["exit"], record["score"]) == ("incomplete", "suspend", "")


def test_playback_accumulates_across_sessions_and_completion_is_permanent(course, sample_source):
    narration_end = sample_source.video.captions[-1].end
    course.launch()
    play_between(course.video, 0, 14)
    assert 10 <= int(course.record["location"]) < 24  # saved during playback
    record = course.finish_session()
    assert record["status"] == "incomplete"
    assert len(record["suspend_data"]) <= 4096

    course.launch(record)
    expect(course.video).to_have_js_property("currentTime", int(record["location"]))
    play_between(course.video, int(record["location"]), narration_end)
    record = course.finish_session()
    assert (record["status"], record["location"], record["score"]) == ("completed", "0", "25")

    course.launch(record | {"suspend_data": "", "score": "80"})
    record = course.unload_lesson()
    assert (record["status"], record["score"]) == ("completed", "80")


@pytest.mark.thorough
def test_completion_without_a_quiz_scores_100(open_course, sample_source):
    chapter = replace(sample_source.video.chapters[0], scene="uses")
    video = replace(sample_source.video, chapters=(chapter,), captions=chapter.sentences)
    course = open_course(replace(sample_source, video=video, question=None))
    course.launch()
    expect(course.lesson.locator("#quiz")).to_have_count(0)
    play_between(course.video, 0, chapter.end)
    record = course.finish_session()
    assert (record["status"], record["score"], record["exit"]) == ("completed", "100", "")


@pytest.mark.thorough
def test_guess_and_quiz_answers_are_restored_per_student(course):
    course.launch()
    course.lesson.get_by_role("radio", name="the worst").check()
    question_count = course.lesson.locator("#quiz form").count()
    answer_quiz(course.lesson, [True, False, True])
    assert course.record["score"] == str(round(200 / question_count))
    record = course.finish_session()

    course.launch()
    expect(course.lesson.locator("#guess :checked, #quiz :checked")).to_have_count(0)
    assert course.unload_lesson()["score"] == ""

    course.launch(record | {"status": "completed"})
    expect(course.lesson.get_by_role("radio", name="the worst")).to_be_checked()
    expect(course.lesson.locator("#quiz :checked")).to_have_count(3)
    answer_quiz(course.lesson, [True] * (question_count - 3), start=3)
    record = course.finish_session()
    assert (record["score"], record["exit"]) == (
        str(round(100 * (question_count - 1) / question_count)),
        "",
    )


@pytest.mark.thorough
def test_failed_commit_is_reported_and_can_be_retried(course, sample_source):
    course.launch()
    course.page.evaluate("isOffline = true")
    play_between(course.video, 0, sample_source.video.captions[-1].end)
    warning = course.lesson.get_by_role("alert")
    expect(warning).to_contain_text("could not be saved")
    course.lesson.locator("footer").scroll_into_view_if_needed()
    expect(warning).to_be_in_viewport()
    course.page.evaluate("isOffline = false")
    warning.get_by_role("button").click()
    expect(warning).to_be_hidden()
    assert (course.record["status"], course.record["score"]) == ("completed", "25")


@pytest.mark.thorough
def test_slow_server_does_not_lose_the_saved_location(open_course, sample_source, resume_event):
    course = open_course(sample_source, "slow")
    course.launch({"status": "incomplete", "location": "25", "score": "", "suspend_data": ""})
    play_between(course.video, 0, 2)
    course.video.evaluate("video => video.pause()")
    record = course.finish_session()
    assert record["location"] == "25"
    course.launch(record)
    expect(course.lesson.locator(".knn-notice")).to_contain_text("0:25")
    resume_event.set()
    expect(course.video).to_have_js_property("currentTime", 25)


def finish_quiz(course):
    """Answer every question correctly, and return the record."""
    answer_quiz(course.lesson, [True] * course.lesson.locator("#quiz form").count())
    assert course.record["score"] == "100"
    return course.record


def advance_clock(course, minutes):
    course.page.clock.set_system_time(datetime.now() + timedelta(minutes=minutes))


@pytest.mark.parametrize(
    ("sends_full_model", "is_stale_window_older"), [(False, False), (True, True)]
)
def test_stale_window_writes_nothing(
    course, sample_source, sends_full_model, is_stale_window_older
):
    windows = [course, course.open_window()]
    for window in windows:
        window.page.evaluate("value => { sendsFullModel = value }", sends_full_model)
        window.launch()
    stale, active = windows if is_stale_window_older else reversed(windows)
    play_between(active.video, 0, sample_source.video.captions[-1].end)
    finish_quiz(active)
    expected = active.finish_session()
    assert expected["status"] == "completed"

    stale.replace_record(expected)
    play_between(stale.video, 0, 12)
    answer_quiz(stale.lesson, [False])
    assert stale.unload_lesson() == expected
    assert stale.page.evaluate("writeCalls") == []


def test_stale_window_shows_an_alert_until_reopened(course, find_axe_violations):
    active = course.open_window()
    course.launch()
    active.launch()
    answer_quiz(active.lesson, [True])
    expect(course.lesson.get_by_role("alert")).to_contain_text("another window")
    expect(course.lesson.locator("#quiz input").first).to_be_disabled()
    assert not find_axe_violations(course.page.frames[1])

    # Reloading only the frame leaves the API with its outdated copy.
    course.replace_record(active.record)
    course.reload_lesson()
    expect(course.lesson.get_by_role("alert")).to_contain_text("open the lesson again")
    assert course.page.evaluate("writeCalls") == []

    course.page.reload()
    course.launch(active.record)
    expect(active.lesson.get_by_role("alert")).to_be_hidden()
    answer_quiz(course.lesson, [True], start=1)
    assert course.record["score"] == str(round(200 / course.lesson.locator("#quiz form").count()))
    expect(active.lesson.get_by_role("alert")).to_contain_text("another window")


@pytest.mark.parametrize(("answers", "idle_minutes"), [([], 0), ([True], 16)])
def test_closing_an_idle_window_keeps_progress_from_another_device(
    open_course, sample_source, answers, idle_minutes
):
    laptop, phone = open_course(sample_source), open_course(sample_source)
    laptop.page.evaluate("sendsFullModel = true")
    laptop.launch()
    answer_quiz(laptop.lesson, answers)
    phone.launch(laptop.record)
    expected = finish_quiz(phone)
    laptop.replace_record(expected)
    advance_clock(laptop, idle_minutes)
    laptop.page.frames[1].evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert laptop.unload_lesson() == expected


def test_saving_after_the_idle_timeout_requires_confirmation(course):
    course.launch()
    for minutes in (10, 20):  # input restarts the timeout
        advance_clock(course, minutes)
        course.lesson.locator("h1").click()
    alert = course.lesson.get_by_role("alert")
    expect(alert).to_be_hidden()

    course.replace_record(course.record)
    advance_clock(course, 36)
    course.lesson.locator("h1").click()
    expect(alert).to_contain_text("another device")
    play_between(course.video, 0, 12)
    assert course.page.evaluate("writeCalls") == []
    alert.get_by_role("button", name="Continue here").click()
    expect(alert).to_be_hidden()
    assert int(course.record["location"]) >= 12
    finish_quiz(course)
    course.finish_session()


def test_unused_window_still_saves_after_its_frame_is_reloaded(course):
    course.launch()
    course.reload_lesson()
    finish_quiz(course)
    assert course.finish_session()["score"] == "100"


def test_progress_is_saved_without_local_storage(course):
    course.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException() }})"
    )
    course.launch()
    finish_quiz(course)
    assert course.finish_session()["score"] == "100"


@pytest.mark.parametrize("status", ["completed", "failed"])
def test_only_a_finished_quiz_lowers_the_score(course, status):
    outdated_answers = "quiz=0123456789ab123412"
    record = {"status": status, "location": "0", "score": "83", "suspend_data": outdated_answers}
    course.launch(record)
    question_count = course.lesson.locator("#quiz form").count()
    answer_quiz(course.lesson, [True])
    record = course.finish_session()
    assert (record["status"], record["score"]) == (status, "83")

    course.launch(record)
    answer_quiz(course.lesson, [False] * (question_count - 2), start=1)
    assert course.record["score"] == "83"
    answer_quiz(course.lesson, [False], start=question_count - 1)
    assert course.record["score"] == str(round(100 / question_count))


def test_suspend_data_of_the_previous_release_is_restored_and_extended(course):
    course.launch()
    quiz = course.lesson.locator("#quiz")
    answers = quiz.get_attribute("data-edition") + "12".ljust(quiz.locator("form").count(), "0")
    course.unload_lesson()
    suspend_data = f"guess=worst&answer=seen&quiz={answers}&played={'0' * 600}{'1' * 400}"
    record = {"status": "incomplete", "location": "7", "score": "", "suspend_data": suspend_data}
    course.launch(record)
    expect(course.lesson.locator("#progress")).to_contain_text("played 40%")
    expect(course.lesson.locator("#guess :checked, #quiz :checked")).to_have_count(3)
    expect(course.video).to_have_js_property("currentTime", 7)
    assert course.record["suspend_data"] == suspend_data

    play_between(course.video, 0, 3)
    saved = parse_qs(course.finish_session()["suspend_data"])
    [played] = saved.pop("played")
    assert saved == {"guess": ["worst"], "answer": ["seen"], "quiz": [answers]}
    assert played.startswith("1" * 100)
    assert played.endswith("1" * 400)


def test_runtime_is_found_through_the_window_opener(course):
    course.page.evaluate("createApi(); void open('package/index.html')")
    course.page.wait_for_function("record.status === 'incomplete'")


def test_package_without_a_runtime_warns_and_still_plays(clip_source, tmp_path, open_page):
    extract_package(clip_source, tmp_path)
    page = open_page((tmp_path / "package/index.html").as_uri())
    expect(page.locator(".warning")).to_contain_text("not being recorded")
    assert_plays_with_captions(page.locator("video"), clip_source.video)
