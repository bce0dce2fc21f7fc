"""Fixtures that run the `watch` command and open its page in Chromium."""

import io
import os
import re
import signal
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.probes import SENTENCES, add_scene, set_cuts

TIMEOUT_MS = 120_000
# Python prints this in a process whose parent was killed while spawning it.
ORPHAN_TRACEBACK = r"Traceback.*\n(?:  .*\n)*?.*spawn_main\n(?:  .*\n)*EOFError.*"
GET_CENTRE_COLOUR = """() => {
    const video = document.querySelector("video");
    if (video.readyState < 2 || video.seeking) return;
    const context = new OffscreenCanvas(9, 9).getContext("2d");
    context.drawImage(video, 0, 0, 9, 9);
    const channel = context.getImageData(4, 4, 1, 1).data.findIndex((level) => level > 200);
    return ["red", "green", "blue"][channel];
}"""
GET_AUDIO_PEAK = """async (video) => {
    const file = await (await fetch(video.src)).arrayBuffer();
    const audio = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(file);
    const bounds = [-0.2, 0.2].map((offset) => (video.currentTime + offset) * 48000);
    return Math.max(...audio.getChannelData(0).slice(...bounds));
}"""


@dataclass
class WatchSession:
    """A running `watch` command, and its page."""

    process: object
    page: object

    def __post_init__(self):
        self.video, self.scene_menu = self.page.locator("video"), self.page.get_by_label("Scene")
        self.status, self.errors = self.page.locator("#status"), self.page.locator("#problems")

    def get_video_property(self, name):
        return self.video.evaluate(f"video => video.{name}")

    def get_cue_button(self, cue):
        return self.page.get_by_role("button", name=cue)

    def wait_for_status(self, text):
        expect(self.status).to_contain_text(text, timeout=TIMEOUT_MS)

    def wait_for_error(self, text):
        expect(self.errors).to_contain_text(text, timeout=TIMEOUT_MS)

    def wait_for_colour(self, colour):
        self.page.wait_for_function(f"({GET_CENTRE_COLOUR})() === '{colour}'")

    def wait_for_video_after(self, action, *arguments):
        """Call `action` with `arguments`, and wait until the page shows a new video."""
        old_source = self.get_video_property("src")
        action(*arguments)
        has_new_source = "oldSource => document.querySelector('video').src !== oldSource"
        self.page.wait_for_function(has_new_source, arg=old_source)
        self.wait_for_frame()

    def wait_for_frame(self):
        is_ready = "video => video.readyState > 1 && !video.seeking"
        self.page.wait_for_function(is_ready, arg=self.video.element_handle())

    def measure_audio_peak(self):
        """Return the largest sample within 0.2 s of the playback position."""
        return self.video.evaluate(GET_AUDIO_PEAK)

    def read_caption(self):
        self.page.wait_for_function("document.querySelector('track').track.activeCues?.length")
        return " ".join(self.get_video_property("textTracks[0].activeCues[0].text").split())

    def take_screenshot(self):
        self.video.evaluate("video => video.controls = false")  # they fade, and move the captions
        return np.asarray(Image.open(io.BytesIO(self.video.screenshot())).convert("RGB"), int)

    def stop_command(self):
        """Send SIGINT, and return stderr once every process that shares it has exited."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.communicate(timeout=30)[1]
        finally:
            self.process.kill()


@pytest.fixture
def lesson(workspace):
    """A workspace with the scenes one (a red square), two (a blue one) and spare (in no cut)."""
    for name, colour in ("one", "#FF0000"), ("two", "#6060FF"):
        (workspace.path / f"scenes/figures/{name}.py").write_text(f"COLOUR = '{colour}'")
        body = f"""
            from scenes.figures.{name} import COLOUR
            self.add(Square(4, color=COLOUR, fill_opacity=1))
            self.at("first")
            self.at("second")
        """
        add_scene(workspace, name, body)
    add_scene(workspace, "spare", 'self.at("aside")', f"[aside] {SENTENCES[2]}")
    set_cuts(workspace, clip=["one", "two"])
    return workspace


@pytest.fixture
def start_watch(browser, lesson):
    """A function that starts a `WatchSession`. Each must exit cleanly after the test."""
    sessions = []

    def start_session(*arguments, **environment):
        command = "watch", "--port", 0, *arguments
        process = lesson.start_command(*command, env=os.environ | environment)
        sessions.append(watch := WatchSession(process, browser.new_page()))
        watch.page.set_default_timeout(TIMEOUT_MS)
        watch.page.goto(re.search(r"http://\S+", process.stdout.readline())[0])
        watch.wait_for_status("Up to date")
        watch.wait_for_frame()
        return watch

    yield start_session
    for watch in sessions:
        stderr = watch.stop_command()  # with the page still open
        watch.page.close()
        assert not re.search("Traceback|leaked|ERROR", re.sub(ORPHAN_TRACEBACK, "", stderr)), stderr
        assert watch.process.returncode == 0
