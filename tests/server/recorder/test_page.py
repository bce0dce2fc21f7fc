"""`record` in Chromium, with a WAV file as its microphone."""

import re
import shutil
import signal
import urllib.error
import urllib.request

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.probes import read_file_tree
from tests.support.recordings import CLASS_B, FIFTEEN, ISLANDS, VOTE

pytestmark = pytest.mark.thorough
TIMEOUT_MS = 120_000
INPUT_LEVEL_DB = "Number(document.getElementById('level').ariaValueNow)"


@pytest.fixture
def server_url(talk):
    """Run `record` on a scene in which only VOTE is unrecorded."""
    talk.add_recording(ISLANDS, CLASS_B)
    process = talk.workspace.start_command("record", "--port", 0)
    url = re.search(r"http://\S+", process.stdout.readline())[0]
    connections = psutil.Process(process.pid).net_connections()
    assert [connection.laddr.ip for connection in connections] == ["127.0.0.1"]
    yield url
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 0


@pytest.fixture
def page(browser, server_url, reader, tmp_path):
    """The recording page, with a microphone that plays VOTE in a loop."""
    audio_path = reader.synthesize_recording([VOTE]).save(tmp_path / "microphone.wav")
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        "--disable-background-networking",
        f"--use-file-for-fake-audio-capture={audio_path}",
    ]
    chromium = browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags)
    page = chromium.new_page()
    page.set_default_timeout(TIMEOUT_MS)
    page.goto(server_url, wait_until="domcontentloaded")
    yield page
    chromium.close()


def expect_text(page, element_id, text):
    expect(page.locator(f"#{element_id}")).to_contain_text(text, timeout=TIMEOUT_MS)


def record_attempt(page):
    """Record two repetitions of the sentence, since a loaded machine can drop samples."""
    page.keyboard.press("Space")
    expect_text(page, "status", "Recording")
    for comparison in ["< -50", "> -20"] * 2 + ["< -50"]:
        page.wait_for_function(f"() => {INPUT_LEVEL_DB} {comparison}")
    page.keyboard.press("Space")


def test_sentence_is_recorded_validated_and_approved_by_keyboard(talk, page):
    expect_text(page, "sentence", VOTE)
    expect_text(page, "remaining", "1 of 3 left")
    expect(page.locator("#picture")).to_be_visible(timeout=TIMEOUT_MS)
    page.keyboard.press("Space")
    expect_text(page, "kept", "Microphone:")
    with page.expect_response(re.compile("/sounds/")) as playback_response:
        record_attempt(page)
    assert playback_response.value.ok
    expect_text(page, "status", "Every sentence is read")
    assert len(talk.list_narrated_sentences()) == 3
    files_before = read_file_tree(talk.recordings_directory)

    page.keyboard.press("ArrowRight")
    expect_text(page, "sentence", ISLANDS)
    record_attempt(page)
    expect_text(page, "status", "Your earlier reading stands. This sentence was not recognised")
    files_after = read_file_tree(talk.recordings_directory)
    assert files_after.items() > files_before.items()
    assert len(files_after) == 3

    talk.edit_script("gets class B.", "gets class A.")
    page.reload(wait_until="domcontentloaded")
    expect_text(page, "sentence", "class A.")
    expect_text(page, "status", f"It was read as “{CLASS_B}”")
    page.keyboard.press("k")
    expect_text(page, "remaining", "All 3 are read")
    assert talk.list_narrated_sentences()[2].endswith("class A.")
    assert read_file_tree(talk.recordings_directory) == files_after


def test_prompt_follows_edits_while_idle_and_while_recording(talk, page):
    expect_text(page, "sentence", VOTE)
    talk.edit_script(VOTE, "There are {dots} dots.")
    expect_text(page, "sentence", "There are 100 dots.")
    talk.workspace.replace_text("assets/lesson.toml", "dots = 100", "dots = -1")
    expect_text(page, "problem", "lesson.toml")
    expect(page.locator("#sentence")).to_be_hidden()
    talk.workspace.replace_text("assets/lesson.toml", "dots = -1", "dots = 100")
    expect(page.locator("#sentence")).to_be_visible(timeout=TIMEOUT_MS)

    page.keyboard.press("Space")
    expect_text(page, "kept", "Microphone:")
    page.keyboard.press("Space")
    expect_text(page, "status", "Recording")
    talk.workspace.replace_text("assets/lesson.toml", "dots = 100", "dots = 120")
    page.keyboard.press("Space")
    expect_text(page, "sentence", "There are 120 dots.")
    expect_text(page, "status", "This sentence has changed")
    assert len(list(talk.recordings_directory.glob("talk/*.wav"))) == 1


def test_queried_number_is_confirmed_with_one_key(talk, page, ambiguous_recording):
    ambiguous_recording.save(talk.recordings_directory / "talk.wav")
    page.reload(wait_until="domcontentloaded")
    expect_text(page, "status", "Check the number. '15' could be 'fifty'.")
    page.keyboard.press("k")
    expect_text(page, "remaining", "All 1 are read")
    assert talk.list_narrated_sentences() == [FIFTEEN]


def test_upload_requires_the_token_and_the_same_origin(talk, server_url):
    origin = server_url.rsplit("/", 2)[0]
    wav = (talk.recordings_directory / "talk.wav").read_bytes()

    def post_attempt(base_url=server_url, scene="talk", body=wav[:99], **headers):
        request = urllib.request.Request(f"{base_url}attempts/{scene}/0", body, headers)
        try:
            return urllib.request.urlopen(request).status
        except urllib.error.HTTPError as error:
            return error.code

    assert post_attempt() == 403
    assert post_attempt(Origin="http://other.invalid") == 403
    assert post_attempt(f"{origin}/", Origin=origin) == 403
    assert post_attempt(Origin="http://other.invalid", Host="other.invalid") == 400
    assert post_attempt(scene="unknown", Origin=origin) == 404
    assert post_attempt(body=b"text", Origin=origin) == 415
    assert list(read_file_tree(talk.recordings_directory)) == ["talk.wav"]
    assert post_attempt(body=wav, Origin=origin) == 200
    assert (talk.recordings_directory / "talk/001-take.wav").read_bytes() == wav
