"""The preview shows its video without waiting for speech synthesis."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from knn.audio.synthesis import Synthesizer, fetch_voice
from knn.audio.takes import read_take
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_piper_source, prepare_takes
from tests.support.fake_takes import write_fake_take
from tests.support.probes import SENTENCES

pytestmark = [pytest.mark.slow, pytest.mark.thorough]
SCRIPT = "assets/script.md"
HALF_DOWNLOADED = re.compile(r"Downloading the voice: 5\d of 114 MB")
NEW_SENTENCE = "Round marbles are lovely."  # it has no bundled take
OLD_TEXT, NEW_TEXT = (f"[second] {sentence}\n\n## two" for sentence in (SENTENCES[1], NEW_SENTENCE))


@pytest.fixture
def mock_hub(default_lesson, tmp_path):
    """A local server for the real voice. Each download stalls half-way until `resume` is set."""
    paths = map(Path, fetch_voice(default_lesson.settings.voice.name))
    files = {path.name: path for path in paths}

    class VoiceHandler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.file = files.get(self.path.rpartition("/")[2])
            if not self.file:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", size := str(self.file.stat().st_size))
            self.send_header("ETag", f'"{size}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            return self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            content = self.file.read_bytes() if self.file else b""
            self.wfile.write(content[: len(content) // 2])
            if content:
                server.resume.wait()
            self.wfile.write(content[len(content) // 2 :])

    with ThreadingHTTPServer(("127.0.0.1", 0), VoiceHandler) as server:
        server.resume = threading.Event()
        server.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_DOWNLOAD_TIMEOUT": "300",
            "HF_HUB_ETAG_TIMEOUT": "300",  # an inherited value may be too large for a socket
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.resume.set()
        server.shutdown()


def test_a_new_sentence_is_silent_until_the_voice_has_downloaded(lesson, start_watch, mock_hub):
    watch = start_watch(**mock_hub.environment)
    watch.wait_for_video_after(lesson.replace_text, SCRIPT, OLD_TEXT, NEW_TEXT)
    assert watch.read_caption() == NEW_SENTENCE
    assert watch.measure_audio_peak() < 0.001
    watch.wait_for_status(HALF_DOWNLOADED)

    lesson.replace_text("scenes/figures/one.py", "#FF0000", "#00FF00")
    watch.wait_for_colour("green")
    watch.wait_for_status(HALF_DOWNLOADED)

    mock_hub.resume.set()
    watch.wait_for_status("Synthesizing 1/1: Round marbles")
    watch.wait_for_status("Up to date")
    watch.page.wait_for_function("!document.querySelector('video').seeking")
    assert watch.read_caption() == NEW_SENTENCE
    assert watch.measure_audio_peak() > 0.05


def test_a_deleted_take_is_synthesized_again(lesson, start_watch):
    lesson.replace_text(SCRIPT, OLD_TEXT, NEW_TEXT)
    existing_takes = set(lesson.project.takes_directory.iterdir())
    prepare_takes(load_lesson(lesson.project))
    (take,) = set(lesson.project.takes_directory.iterdir()) - existing_takes
    watch = start_watch()
    watch.wait_for_video_after(take.unlink)
    watch.wait_for_status("Up to date")
    assert take.is_file()


def test_the_video_is_rendered_even_if_the_voice_is_unavailable(lesson, start_watch, tmp_path):
    watch = start_watch(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    watch.wait_for_video_after(lesson.replace_text, SCRIPT, OLD_TEXT, NEW_TEXT)
    watch.wait_for_error("[voice-unavailable]")
    watch.wait_for_status("its audio has an error")
    assert watch.read_caption() == NEW_SENTENCE
    lesson.replace_text(SCRIPT, NEW_TEXT, OLD_TEXT)
    watch.wait_for_status("Up to date")


def test_a_take_that_a_concurrent_run_writes_first_is_kept(lesson, monkeypatch):
    lesson.replace_text(SCRIPT, OLD_TEXT, NEW_TEXT)
    loaded_lesson, synthesize = load_lesson(lesson.project), Synthesizer.synthesize
    source, concurrent_takes = create_piper_source(loaded_lesson), {}

    def synthesize_after_another_run(synthesizer, spoken):
        write_fake_take(lesson.project, spoken, loaded_lesson.settings.voice)
        concurrent_takes[spoken] = read_take(source.get_take_path(spoken))
        return synthesize(synthesizer, spoken)

    monkeypatch.setattr(Synthesizer, "synthesize", synthesize_after_another_run)
    prepare_takes(loaded_lesson)
    ((spoken, expected_take),) = concurrent_takes.items()
    assert read_take(source.get_take_path(spoken)) == expected_take
