"""`RecordingSession` follows every edit that changes the sentences."""

import pytest

from knn.lesson.loading import load_lesson
from knn.server.recorder.session import RecordingSession
from tests.e2e.test_any_data import use_penguin_table
from tests.support.diagnostics import expect_diagnostic
from tests.support.recordings import FIFTEEN, VOTE

pytestmark = pytest.mark.slow


def get_first_sentence(session):
    return session.refresh_state()["scenes"][0]["sentences"][0]


def test_prompt_and_thumbnail_version_follow_the_table(talk):
    table_path = talk.project.assets_directory / "penguins.csv"
    use_penguin_table(talk.workspace)
    talk.edit_script(VOTE, "There are {dots} dots.")
    session = RecordingSession(talk.project, ["talk"])
    (before,) = session.refresh_state()["scenes"]
    table_path.write_text("".join(table_path.read_text().splitlines(keepends=True)[:-20]))
    (after,) = session.refresh_state()["scenes"]
    expected = f"There are {len(load_lesson(talk.project).facts.dots)} dots."
    assert before["sentences"][0]["text"] != after["sentences"][0]["text"] == expected
    assert before["version"] != after["version"]


def test_attempt_is_checked_against_the_displayed_prompt(talk, ambiguous_recording):
    session = RecordingSession(talk.project, ["talk"])
    key = get_first_sentence(session)["key"]
    talk.edit_script("to 15", "to 50")
    session.refresh_state()  # another tab can refresh before the attempt arrives
    talk.add_recording(FIFTEEN, name="talk/1.wav")
    session.validate_attempt(key, talk.recordings_directory / "talk/1.wav")
    sentence = get_first_sentence(session)
    assert not sentence["isRead"]
    assert sentence["objection"] == f"It was read as “{FIFTEEN}”"


def test_approval_is_ignored_after_the_text_or_audio_changes(talk, ambiguous_recording):
    path = ambiguous_recording.save(talk.recordings_directory / "talk.wav")
    session = RecordingSession(talk.project, ["talk"])
    sentence = get_first_sentence(session)
    assert sentence["isNumberQuery"]
    talk.edit_script("to 15", "to 50")
    session.approve_candidate(sentence["key"], sentence["audioVersion"])
    talk.edit_script("to 50", "to 15")
    ambiguous_recording.save(path, sample_rate=44_100)
    with expect_diagnostic("recording-changed", "talk.wav"):
        session.approve_candidate(sentence["key"], sentence["audioVersion"])
    assert not talk.project.alignments_directory.exists()
