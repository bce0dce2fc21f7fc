"""Runs `watch` and `record` on Windows' Python, and opens their pages in Chromium."""

import re
import signal
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.server.preview.conftest import WatchSession
from tests.support.probes import SENTENCES
from tools.speech.simulated_reader import SimulatedReader

pytestmark = pytest.mark.windows
TIMEOUT_MS = 600_000
POST_ATTEMPT = """async (bytes) => {
    const body = new Uint8Array(bytes);
    return (await fetch("attempts/probe/0", { method: "POST", body })).status;
}"""


@contextmanager
def open_served_page(browser, workspace, command):
    """Yield the process and page of `command`, which must exit cleanly on Ctrl-C afterwards."""
    process, page = workspace.start_command(command, "--port", 0), browser.new_page()
    try:
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(re.search(r"http://\S+", process.stdout.readline())[0])
        yield process, page
    finally:
        process.send_signal(signal.SIGINT)  # with the page still open
        print(stderr := process.communicate(timeout=120)[1])
        page.close()
    assert "Traceback" not in stderr
    assert process.returncode == 0


def test_watch_handles_an_edit_an_error_and_a_new_sentence(browser, probe_workspace):
    replace_text, project = probe_workspace.replace_text, probe_workspace.project
    with open_served_page(browser, probe_workspace, "watch") as (process, page):
        watch = WatchSession(process, page)
        watch.get_cue_button("second").click()
        watch.wait_for_colour("red")
        replace_text("scenes/probe.py", "#FF0000", "#00FF00")
        watch.wait_for_colour("green")

        replace_text("scenes/probe.py", "Square(4", "Sqare(4")
        expect(watch.errors).to_contain_text("scenes\\probe.py:", timeout=TIMEOUT_MS)
        replace_text("scenes/probe.py", 'Sqare(4, color="#00FF00"', 'Square(4, color="#6060FF"')
        watch.wait_for_colour("blue")

        existing_takes = set(project.takes_directory.iterdir())
        edit = "assets/script.md", f"[second] {SENTENCES[1]}", "[second] Windows says this."
        watch.wait_for_video_after(replace_text, *edit)
        expect(watch.status).to_contain_text("Up to date", timeout=TIMEOUT_MS)
        assert len(set(project.takes_directory.iterdir()) - existing_takes) == 1


def test_record_shows_a_thumbnail_and_saves_an_attempt(
    browser, probe_workspace, default_lesson, tmp_path
):
    reader = SimulatedReader(default_lesson.settings.voice, default_lesson.project.takes_directory)
    wav = reader.synthesize_recording(SENTENCES[:1]).save(tmp_path / "attempt.wav").read_bytes()
    with open_served_page(browser, probe_workspace, "record") as (_, page):
        expect(page.locator("#sentence")).to_contain_text(SENTENCES[0], timeout=TIMEOUT_MS)
        expect(page.locator("#picture")).to_be_visible(timeout=TIMEOUT_MS)
        assert page.evaluate(POST_ATTEMPT, list(wav)) == 200
        page.reload()
        expect(page.locator("#remaining")).to_contain_text("1 of 2 left", timeout=TIMEOUT_MS)
    recordings = probe_workspace.project.recordings_directory.glob("probe/*")
    assert [file.read_bytes() for file in recordings] == [wav]
