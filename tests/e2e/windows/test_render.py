"""Runs `render` on Windows' Python. `workspace` runs on Linux."""

import signal

import numpy as np
import pytest
import srt
from skimage.metrics import peak_signal_noise_ratio

from knn.audio.takes import read_take
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes, prepare_takes
from tests.e2e.windows.conftest import DRAFT, WINE_DIRECTORY, hold_file_open
from tests.support.probes import (
    SENTENCES,
    decode_audio,
    decode_frame_at,
    decode_frames,
    list_cache_entries,
    read_file_tree,
)

pytestmark = pytest.mark.windows
FPS, SAMPLE_RATE = 15, 48_000  # of a draft
VIDEO, SCENE_FILE, SCRIPT = "out/draft/knn-con.mp4", "scenes/probe.py", "assets/script.md"


def get_square_colour(video):
    """Return "R", "G" or "B": the strongest channel at the centre, once the square has appeared."""
    return "RGB"[decode_frame_at(video, 2)[240, 427].argmax()]


def test_the_default_lesson_renders_from_crlf_sources(default_workspace, default_lesson):
    takes = read_file_tree(default_workspace.project.takes_directory)
    printed_paths = default_workspace.run_expecting_success(*DRAFT).stdout.splitlines()
    assert read_file_tree(default_workspace.project.takes_directory) == takes
    directory = default_workspace.path / "out/draft"
    assert set(printed_paths) == {f"out\\draft\\{name}" for name in read_file_tree(directory)}

    narration = prepare_takes(default_lesson)
    for cut, scenes in default_lesson.settings.cuts.items():
        video = directory / f"knn-{cut}.mp4"
        min_count = sum(narration.build_timeline(scene, FPS).frame_count for scene in scenes)
        frame_count = sum(1 for _ in decode_frames(video))
        assert min_count <= frame_count < min_count + FPS * len(scenes)  # fades add frames
        seconds = frame_count / FPS
        assert len(decode_audio(video)) / SAMPLE_RATE == pytest.approx(seconds, abs=0.1)
        *_, last_caption = srt.parse(video.with_suffix(".srt").read_text("utf-8"))
        assert 0 <= seconds - last_caption.end.total_seconds() < 10

    text_suffixes = ".html", ".vtt", ".srt", ".txt"
    text_files = [file for file in directory.iterdir() if file.suffix in text_suffixes]
    assert text_files
    assert not [file.name for file in text_files if b"\r" in file.read_bytes()]
    assert "nothing was rebuilt" in default_workspace.run_expecting_success(*DRAFT).stderr


def test_a_scene_at_1080p_matches_linux(default_workspace, workspace):
    for lesson in (default_workspace, workspace):
        lesson.run_expecting_success("render", "training")
    windows, linux = default_workspace.path / "out/scenes", workspace.path / "out/scenes"
    for name in ("training.vtt", "training.srt", "training.txt"):
        assert (windows / name).read_bytes() == (linux / name).read_bytes()
    videos = windows / "training.mp4", linux / "training.mp4"
    assert np.array_equal(*map(decode_audio, videos))
    for frame, expected in zip(*map(decode_frames, videos), strict=True):
        assert (frame.width, frame.height, frame.time) == (1920, 1080, expected.time)
        planes = frame.to_ndarray(), expected.to_ndarray()
        if not np.array_equal(*planes):
            assert peak_signal_noise_ratio(*planes) > 45  # Cairo may be another version


def test_a_changed_sentence_is_synthesized_and_tidy_deletes_its_take(probe_workspace):
    project, sentence = probe_workspace.project, "The café is naïve."
    existing_takes = set(project.takes_directory.iterdir())
    probe_workspace.replace_text(SCRIPT, f"[second] {SENTENCES[1]}", f"[second] {sentence}")
    assert f"Synthesizing 1/1: {sentence}" in probe_workspace.run_expecting_success(*DRAFT).stderr
    (new_take,) = set(project.takes_directory.iterdir()) - existing_takes
    assert len(read_take(new_take).spans) == 4
    lesson = load_lesson(project)
    assert not list_missing_takes(lesson)
    start = prepare_takes(lesson).build_timeline("probe", FPS).utterances[1].start
    assert decode_audio(probe_workspace.path / VIDEO)[round(start * SAMPLE_RATE) :].std() > 0.02

    probe_workspace.replace_text(SCRIPT, sentence, SENTENCES[1])
    assert "Takes deleted: 1." in probe_workspace.run_expecting_success("tidy").stdout
    assert set(project.takes_directory.iterdir()) == existing_takes


def test_a_video_that_is_open_elsewhere_leaves_every_output_unchanged(probe_workspace):
    def list_cache_keys():
        return {name for name, _ in list_cache_entries(probe_workspace)}

    output_directory, video = probe_workspace.path / "out", probe_workspace.path / VIDEO
    probe_workspace.run_expecting_success(*DRAFT)
    previous_outputs = read_file_tree(output_directory)
    probe_workspace.replace_text(SCENE_FILE, "#FF0000", "#00FF00")
    with hold_file_open(video):
        stderr = probe_workspace.run_expecting_failure(*DRAFT)
    (error,) = (line for line in stderr.splitlines() if line.endswith("[os-error]"))
    assert error.startswith("out\\draft\\knn-con.mp4: ")
    assert "such as a player" in error
    assert read_file_tree(output_directory) == previous_outputs
    assert get_square_colour(video) == "R"

    cache_keys = list_cache_keys()
    probe_workspace.run_expecting_success(*DRAFT)
    assert list_cache_keys() == cache_keys
    assert read_file_tree(output_directory).keys() == previous_outputs.keys()
    assert get_square_colour(video) == "G"


def test_a_change_to_a_file_that_a_scene_reads_changes_the_video(probe_workspace):
    old_code = 'self.at("first", FadeIn(Square(4, color="#FF0000",'
    new_code = """import os, shutil, tempfile
        from pathlib import Path
        unclosed = type(self).copy = open(shutil.copy2("copied.txt", tempfile.gettempdir()))
        total = os.path.isfile("a.txt") + Path("b.txt").exists() + len(unclosed.read())
        self.at("first", FadeIn(Square(4, color=[PURE_RED, BLUE][total % 2],"""
    probe_workspace.replace_text(SCENE_FILE, old_code, new_code)
    writes = [("copied.txt", ""), ("a.txt", ""), ("b.txt", ""), ("copied.txt", "x")]
    for (name, text), expected in zip(writes, "RBRB", strict=True):
        (probe_workspace.path / name).write_text(text)
        probe_workspace.run_expecting_success("render", "probe", *DRAFT)
        assert get_square_colour(probe_workspace.path / "out/draft/scenes/probe.mp4") == expected
    (probe_workspace.path / "unread.txt").touch()
    stderr = probe_workspace.run_expecting_success("render", "probe", *DRAFT).stderr
    assert "assembled no video" in stderr


def test_a_second_render_waits_until_ctrl_c_stops_the_first(probe_workspace, tmp_path):
    block = 'import sys, time; print("Blocked", file=sys.stderr, flush=True); time.sleep(600); '
    probe_workspace.replace_text(SCENE_FILE, 'self.at("second")', block + 'self.at("second")')
    first = probe_workspace.start_command(*DRAFT)
    assert any("Blocked" in line for line in first.stderr)
    probe_workspace.replace_text(SCENE_FILE, block, "")
    directory_name = tmp_path.parent.name  # on drive C, which is not the lesson's drive
    second = probe_workspace.start_command(*DRAFT, "--out", f"C:\\{directory_name}")
    assert "Waiting for another run" in second.stderr.readline()
    first.send_signal(signal.SIGINT)
    _, stderr = first.communicate(timeout=120)  # returns once every worker has closed the pipes
    assert first.returncode == 130
    assert "Interrupted" in stderr
    assert "Traceback" not in stderr
    assert f"C:\\{directory_name}\\knn-con.mp4" in second.communicate(timeout=600)[0]
    assert get_square_colour(WINE_DIRECTORY / "drive_c" / directory_name / "knn-con.mp4") == "R"
