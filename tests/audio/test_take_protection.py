"""No command moves, modifies or deletes a file in assets/voice/ that it did not write."""

import io
from argparse import Namespace

import av
import numpy as np
import pytest

from knn.audio.takes import SAMPLE_RATE, add_audio_stream, create_audio_frame, write_take
from knn.cli.commands import tidy
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_piper_source, prepare_takes
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic

TONE = np.sin(np.arange(SAMPLE_RATE) / 20, dtype=np.float32) / 4


def encode_edited_take(path):
    """Return the take at `path` as an audio editor would save it: new audio, with the old tags."""
    buffer = io.BytesIO()
    with av.open(io.BytesIO(path.read_bytes())) as old, av.open(buffer, "w", format="mp4") as new:
        new.metadata["comment"] = old.metadata["comment"]
        stream = add_audio_stream(new)
        new.mux([*stream.encode(create_audio_frame(-TONE, SAMPLE_RATE)), *stream.encode()])
    return buffer.getvalue()


def read_files(directory):
    return {path: path.read_bytes() for path in directory.iterdir()}


def write_tone_take(lesson, spoken):
    path = create_piper_source(lesson).get_take_path(spoken)
    write_take(path, spoken, lesson.settings.voice, TONE, [(0, 1)])
    return path


@pytest.mark.parametrize("kind", ["edited", "truncated", "renamed"])
def test_invalid_take_is_an_error_and_is_preserved(workspace, monkeypatch, kind):
    lesson = load_lesson(workspace.project)
    first_sentence = lesson.script.scene_scripts[lesson.scenes[0]].sentences[0]
    path = write_tone_take(lesson, first_sentence.spoken)
    other_path = write_tone_take(lesson, "Other.")
    content = {
        "edited": encode_edited_take(path),
        "truncated": b"\0",
        "renamed": other_path.read_bytes(),
    }[kind]
    path.write_bytes(content)
    other_path.unlink()
    (diagnostic,) = collect_diagnostics(prepare_takes, lesson)
    assert (diagnostic.code, diagnostic.file) == ("invalid-take", path)
    monkeypatch.chdir(workspace.path)
    tidy.run(workspace.project, Namespace())
    assert path.read_bytes() == content


def test_tidy_deletes_only_intact_unused_takes(workspace, monkeypatch):
    project, lesson = workspace.project, load_lesson(workspace.project)
    monkeypatch.chdir(project.assets_directory)
    tidy.run(project, Namespace())
    unused, edited = write_tone_take(lesson, "Unused."), write_tone_take(lesson, "Edited.")
    edited.write_bytes(encode_edited_take(edited))
    for copy in (unused.with_suffix(".damaged"), unused.with_name("backup.0123456789ab.m4a")):
        copy.write_bytes(unused.read_bytes())
    expected_files = read_files(project.takes_directory)
    del expected_files[unused]
    tidy.run(project, Namespace())
    assert read_files(project.takes_directory) == expected_files


def test_tidy_deletes_nothing_when_run_outside_the_lesson(workspace, monkeypatch):
    unused = write_tone_take(load_lesson(workspace.project), "Unused.")
    monkeypatch.chdir(workspace.path.parent)
    with expect_diagnostic("not-in-lesson"):
        tidy.run(workspace.project, Namespace())
    assert unused.exists()
