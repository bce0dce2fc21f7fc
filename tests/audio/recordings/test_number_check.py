"""A number that does not clearly outscore its confusables needs the teacher's confirmation."""

import json
import re
from argparse import Namespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.audio.alignment.number_confusables import list_number_confusables
from knn.audio.alignment.numbers import list_spoken_forms
from knn.audio.takes import SAMPLE_RATE
from knn.cli.commands import record
from knn.core.digests import compute_file_digest
from tests.support.diagnostics import expect_diagnostic
from tests.support.recordings import FIFTEEN

pytestmark = pytest.mark.slow


def get_confirmation_code(talk):
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "unconfirmed-number"
    return re.search(r"'record --confirm (\w+)'", diagnostic.message)[1]


def confirm_code(talk, code):
    record.run(talk.project, Namespace(scenes=[], confirm=[code]))


def write_unverified_alignment(talk, recording_path, spoken, start, end):
    """Write an alignment file with only the fields that commit 6dd20d5 wrote."""
    spans = [[start, start]] * (len(spoken.split()) - 1) + [[start, end]]
    readings = [{"spoken": spoken, "spans": spans}]
    content = {"format": 1, "recording": recording_path.name, "readings": readings}
    path = talk.project.alignments_directory / f"{compute_file_digest(recording_path)}.json"
    path.parent.mkdir()
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("token", "confusable"),
    [
        ("14", "forty"),
        ("60", "sixteen"),
        ("fourteen", "forty"),
        ("14", "forty nine"),
        ("114", "one hundred and forty"),
        ("50,000", "fifteen thousand"),
        ("17.5", "seventy point five"),
        ("0.14", "point forty"),
        ("2.2", "two point two two"),
        ("2.25", "two point two"),
        ("25", "twenty nine"),
        ("28", "twenty"),
        ("1,000,000", "a billion"),
        ("one", "no"),
        ("14th", "40th"),
    ],
)
def test_similar_number_is_a_confusable(token, confusable):
    assert tuple(confusable.split()) in list_number_confusables(token)


@given(st.integers(0, 10**6), st.sampled_from(["", ".5", ".05", ".14"]))
def test_no_correct_spoken_form_is_a_confusable(integer, fraction):
    numeral = f"{integer:,}{fraction}"
    confusables = list_number_confusables(numeral)
    assert confusables
    assert confusables.isdisjoint(list_spoken_forms(numeral))


def test_unambiguous_number_is_accepted_without_a_query(talk, ambiguous_recording):
    talk.add_recording(FIFTEEN)
    assert talk.list_narrated_sentences() == [FIFTEEN]


def test_wrong_number_is_queried_on_every_run(talk, ambiguous_recording):
    ambiguous_recording.save(talk.recordings_directory / "talk.wav")
    talk.edit_script("to 15", "to 50")
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "unconfirmed-number"
    assert all(value in diagnostic.message for value in ("talk.wav at 0:0", "'50'", "'fifteen'"))
    assert talk.collect_diagnostics() == [diagnostic]


def test_confirmation_applies_only_to_that_audio_and_text(talk, ambiguous_recording):
    path = ambiguous_recording.save(talk.recordings_directory / "talk.wav")
    code = get_confirmation_code(talk)
    assert FIFTEEN in talk.workspace.run_expecting_success("record", "--confirm", code).stdout
    assert talk.list_narrated_sentences() == [FIFTEEN]

    talk.edit_script("to 15", "to 50")
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "sentence-mismatch"
    assert f"“{FIFTEEN}”" in diagnostic.message
    assert "--confirm" not in str(diagnostic)
    with expect_diagnostic("unknown-confirmation", code):
        confirm_code(talk, code)

    talk.edit_script("to 50", "to 15")
    assert talk.list_narrated_sentences() == [FIFTEEN]
    ambiguous_recording.save(path, sample_rate=44_100)
    assert get_confirmation_code(talk) != code
    with expect_diagnostic("unknown-confirmation", code):
        confirm_code(talk, code)


def test_queried_retake_is_reported_and_used_once_confirmed(talk, ambiguous_recording, caplog):
    talk.add_recording(FIFTEEN)
    ambiguous_recording.save(talk.recordings_directory / "talk/1.wav")
    original_take = talk.build_timeline().utterances[0].take
    confirm_code(talk, re.search(r"--confirm (\w+)", caplog.text)[1])
    assert talk.build_timeline().utterances[0].take != original_take


def test_unverified_alignment_does_not_pass_a_wrong_number(talk, ambiguous_recording):
    path = ambiguous_recording.save(talk.recordings_directory / "talk.wav")
    talk.edit_script("to 15", "to 50")
    write_unverified_alignment(talk, path, "Keep going, to 50.", 0.9, 2.9)
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "unconfirmed-number"
    assert all(value in diagnostic.message for value in ("'50'", "'fifteen'"))


def test_unverified_alignment_of_an_unambiguous_number_keeps_its_timing(talk, ambiguous_recording):
    duration = len(talk.add_recording(FIFTEEN).audio) / SAMPLE_RATE
    recording_path = talk.recordings_directory / "talk.wav"
    path = write_unverified_alignment(talk, recording_path, FIFTEEN, 1.0, duration - 0.5)
    (original,) = json.loads(path.read_text())["readings"]
    talk.prepare_narration()
    assert json.loads(path.read_text())["readings"] == [original | {"verified_by": "margin"}]
