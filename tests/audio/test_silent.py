"""Silent takes, as used by --no-voice."""

import shutil

import pytest

from knn.audio.sources import create_silent_take
from knn.audio.takes import create_silent_packet
from knn.audio.timeline import SENTENCE_GAP_SECONDS
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes


def test_unvoiced_lesson_has_a_normal_speaking_rate_and_synthesizes_nothing(workspace):
    shutil.rmtree(workspace.project.takes_directory)
    lesson = load_lesson(workspace.project)
    narration = prepare_takes(lesson, voiced=False)
    assert narration.synthesized_count == 0
    assert not workspace.project.takes_directory.exists()
    takes = [
        utterance.take
        for scene in lesson.scenes
        for utterance in narration.build_timeline(scene, 60).utterances
    ]
    assert {packet for take in takes for packet in take.packets} == {create_silent_packet()}
    minutes = sum(take.seconds + SENTENCE_GAP_SECONDS for take in takes) / 60
    assert sum(len(take.spans) for take in takes) / minutes == pytest.approx(155, abs=12)


def test_duration_grows_with_word_length_and_a_slower_pace():
    slow, fast = (create_silent_take("An extraordinarily long word", pace) for pace in (0.5, 1))
    short_seconds, long_seconds, *_ = (end - start for start, end in fast.spans)
    assert long_seconds > 3 * short_seconds
    assert fast.spans[-1][1] < fast.seconds
    assert slow.seconds == pytest.approx(2 * fast.seconds, rel=0.1)
