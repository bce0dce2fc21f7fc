"""Discovery of recording files, and the choice of voice for a scene. Nothing here is aligned."""

from argparse import Namespace

import numpy as np
import pytest

from knn.audio.recordings.directory import RecordingDirectory
from knn.cli.commands import tidy
from knn.lesson.loading import load_lesson
from knn.lesson.narration import format_voice_credit
from tests.support.diagnostics import expect_diagnostic
from tests.support.probes import read_file_tree, set_cuts
from tools.speech.simulated_reader import SimulatedRecording

NOISE = np.random.default_rng(0).standard_normal(48_000, np.float32)


def write_files(talk, *names, data=b"audio"):
    for name in names:
        path = talk.recordings_directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def get_voice_credit(talk):
    return format_voice_credit(load_lesson(talk.project))


def test_names_are_case_insensitive_and_a_higher_number_has_priority(talk):
    names = ["New Dots/10 b.M4A", "New Dots/9 z.wav", "New Dots/fix.mp3", "NEW_DOTS.WAV.wav"]
    write_files(talk, *names, ".DS_Store", "Thumbs.db")
    directory = RecordingDirectory.from_project(talk.project)
    assert directory.list_files("new_dots") == [talk.recordings_directory / name for name in names]
    assert directory.diagnostics == directory.warnings == []


def test_every_unused_file_is_reported(talk):
    talk.add_voice_setting('unrecorded = "synthetic"')
    write_files(talk, "Talk.mp3", "talk.wav", "tlak.flac", "talk.aup3", "../voice/talk.wav")
    duplicate, misnamed = talk.collect_diagnostics()
    assert duplicate.code == "duplicate-recording"
    assert "Talk.mp3 and talk.wav" in duplicate.message
    assert (misnamed.code, misnamed.file.name) == ("unknown-scene", "tlak.flac")
    assert "'talk'" in misnamed.hint
    no_audio_warning, misplaced_warning = RecordingDirectory.from_project(talk.project).warnings
    assert "talk.aup3 is not used" in no_audio_warning
    assert "talk.wav is not used. Move it" in misplaced_warning


def test_saved_attempt_never_overwrites_another(talk):
    directory = RecordingDirectory.from_project(talk.project)  # one snapshot, as with two tabs
    paths = [directory.save_attempt("talk", "../Each gets one vote.", bytes([n])) for n in range(2)]
    assert [path.name for path in paths] == [f"00{n}-each-gets-one-vote.wav" for n in (1, 2)]
    assert [path.read_bytes() for path in paths] == [b"\0", b"\1"]


def test_unrecorded_scene_is_synthesized_only_if_configured(talk):
    assert get_voice_credit(talk).startswith("The voice is synthetic: Piper’s en_")
    talk.add_voice_setting('recorded_by = "Dr <Ada>"')
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "missing-recording"
    assert "talk" in diagnostic.message
    assert 'unrecorded = "synthetic"' in diagnostic.hint
    assert talk.prepare_narration(voiced=False).build_timeline("talk", 15).cues

    write_files(talk, "talk.wav")
    assert get_voice_credit(talk) == "Read by Dr <Ada>."
    set_cuts(talk.workspace, clip=["talk", "vote"])
    with expect_diagnostic("missing-recording", ": vote."):
        talk.prepare_narration()

    talk.add_voice_setting('unrecorded = "Synthetic"')
    timeline = talk.prepare_narration(scenes=["vote"]).build_timeline("vote", 15)
    assert timeline.utterances[0].take.pause_after is None
    assert get_voice_credit(talk) == (
        "Read by Dr <Ada>, except in “The vote”, where the voice is synthetic: "
        "Piper’s en_GB-cori-high."
    )


@pytest.mark.parametrize(
    ("content", "expected_code"),
    [
        (0 * NOISE, "silent-recording"),
        (NOISE / 50, "silent-recording"),
        (np.clip(NOISE * np.hanning(len(NOISE)), -1, 1, dtype=np.float32), "clipped-recording"),
        (b"", "corrupt-recording"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.wav\n", "corrupt-recording"),
    ],
    ids=["zeros", "noise", "clipped", "empty", "playlist"],
)
def test_unusable_file_is_reported(talk, content, expected_code):
    path = talk.recordings_directory / "talk.wav"
    if isinstance(content, bytes):
        write_files(talk, path.name, data=content)
    else:
        SimulatedRecording(content, []).save(path)
    (diagnostic,) = talk.collect_diagnostics()
    assert (diagnostic.code, diagnostic.file) == (expected_code, path)


def test_tidy_does_not_modify_recordings(talk, monkeypatch):
    write_files(talk, "talk.wav", "talk/001-unused.m4a")
    original_files = read_file_tree(talk.recordings_directory)
    monkeypatch.chdir(talk.workspace.path)
    tidy.run(talk.project, Namespace())
    assert read_file_tree(talk.recordings_directory) == original_files
