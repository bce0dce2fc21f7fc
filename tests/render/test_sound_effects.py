"""A sound from `add_sound` is mixed in at its start time, and does not shift the narration."""

import re

import numpy as np
import pytest
from scipy.io import wavfile

from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.render.video.sound_effects import SoundEffect
from tests.support.probes import add_scene, decode_audio, set_cuts

SAMPLE_RATE = 48_000


def write_beep(path, seconds=0.2, sample_rate=44_100):
    """Write a 1 kHz tone in stereo float samples, as an audio editor would."""
    wave = 0.4 * np.sin(2 * np.pi * 1000 * np.arange(round(seconds * sample_rate)) / sample_rate)
    wavfile.write(path, sample_rate, np.column_stack([wave, wave]).astype(np.float32))


def compute_rms(samples):
    return np.sqrt(np.mean(samples**2))


@pytest.mark.slow
def test_a_sound_is_mixed_with_the_narration_and_must_end_within_its_scene(workspace):
    body = 'self.add(Square())\n{}\nself.at("first")\nself.at("second")'
    add_scene(workspace, "quiet", body.format(""))
    add_scene(workspace, "loud", body.format('self.add_sound("assets/beep.wav", 1, gain=-6)'))
    set_cuts(workspace, quiet=["quiet", "quiet"], loud=["quiet", "loud"])
    write_beep(workspace.path / "assets" / "beep.wav")
    workspace.run_expecting_success("render", "--quality", "draft")
    quiet = decode_audio(workspace.path / "out/draft/knn-quiet.mp4")
    difference = decode_audio(workspace.path / "out/draft/knn-loud.mp4") - quiet
    first_timeline = prepare_takes(load_lesson(workspace.project)).build_timeline("quiet", 15)
    start = round((first_timeline.frame_count / 15 + 1) * SAMPLE_RATE)
    beep = difference[start + 600 : start + 9000]  # allows for 11 ms of packet alignment
    assert compute_rms(beep) == pytest.approx(0.2 / np.sqrt(2), rel=0.05)
    remainder = np.delete(difference, np.arange(start - 600, start + 10_200))
    assert compute_rms(remainder) < 0.1 * compute_rms(quiet)

    write_beep(workspace.path / "assets" / "beep.wav", seconds=20)
    stderr = workspace.run_expecting_failure("render", "loud", "--quality", "draft")
    assert re.search(r"loud\.py: .*\[sound-overruns-scene\]", stderr), stderr


@pytest.mark.parametrize("content", [b"", b"not a sound", b"P5 1 1 255 x"])
def test_the_error_for_a_file_without_audio_names_it(tmp_path, content):
    (file := tmp_path / "beep.wav").write_bytes(content)
    with pytest.raises(ValueError, match=r"beep\.wav cannot be decoded"):
        SoundEffect.from_file(file, 0)
