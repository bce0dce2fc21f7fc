"""A preview uses the stored alignments, without aligning anything."""

import pytest

from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_preview_takes

pytestmark = pytest.mark.slow


def test_edited_sentence_is_silent_and_the_others_keep_their_takes(talk):
    talk.add_recording()
    original_takes = [utterance.take for utterance in talk.build_timeline().utterances]
    talk.edit_script("Each gets one vote", "Every marble has a say")
    narration, is_incomplete = prepare_preview_takes(load_lesson(talk.project), "talk", voiced=True)
    utterances = narration.build_timeline("talk", 60).utterances
    edited_take, *other_takes = (utterance.take for utterance in utterances)
    assert is_incomplete
    assert other_takes == original_takes[1:]
    assert len(set(edited_take.packets)) == 1
    assert len(edited_take.spans) == 5
