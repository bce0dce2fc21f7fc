"""Alignment of simulated recordings by the real PocketSphinx."""

import shutil
from itertools import pairwise

import numpy as np
import pyloudnorm
import pytest

from knn.audio.alignment import aligner, recogniser
from knn.audio.alignment.aligner import find_readings
from knn.audio.recordings.processing import read_samples
from knn.audio.takes import SAMPLE_RATE
from tests.support.diagnostics import expect_diagnostic
from tests.support.probes import decode_audio, read_file_tree
from tests.support.recordings import CLASS_B, ISLANDS, NO_ERRORS, VOTE
from tools.speech.simulated_reader import CODECS, SimulatedRecording, synthesize_cough

pytestmark = pytest.mark.slow
FIVE_ISLANDS = ISLANDS.replace("4", "5")


def list_word_starts(timeline):
    return [[start for start, _ in utterance.word_spans] for utterance in timeline.utterances]


def list_sentence_gaps(word_starts):
    """Return the seconds from each sentence's last word to the next sentence's first."""
    return [after[0] - before[-1] for before, after in pairwise(word_starts)]


def test_recorded_pauses_are_preserved_and_a_script_pause_is_a_minimum(talk):
    true_starts = talk.add_recording(gaps=[1.5, 0.2, 3]).word_starts
    timeline = talk.build_timeline()
    starts = list_word_starts(timeline)
    assert starts[0][0] < 0.6
    assert timeline.frame_count / 60 - timeline.utterances[-1].word_spans[-1][1] < 1
    expected_gap = list_sentence_gaps(true_starts)[0]
    assert list_sentence_gaps(starts)[0] == pytest.approx(expected_gap, abs=0.1)
    assert 2 <= starts[2][0] - timeline.utterances[1].word_spans[-1][1] < 2.5
    cue_word_start = starts[1][0] + true_starts[1][4] - true_starts[1][0]
    assert timeline.cues["first"] / 60 == pytest.approx(cue_word_start, abs=0.15)


def test_edited_sentence_is_an_error_until_it_alone_is_replaced(talk, monkeypatch, caplog):
    talk.add_recording()
    talk.prepare_narration(voiced=False)
    cache_directory = talk.project.cache.directory
    fact_entries = set(cache_directory.iterdir())
    talk.build_timeline()
    original_files = read_file_tree(talk.recordings_directory)
    assert caplog.text.count("Aligning") == 1
    for entry in set(cache_directory.iterdir()) - fact_entries:
        entry.unlink()
    talk.build_timeline()
    assert caplog.text.count("Aligning") == 1

    talk.edit_script("4 little", "5 little")
    with monkeypatch.context() as patch:  # the alignment file alone must reveal the mismatch
        patch.setattr(aligner, "_find_fault", lambda *_: None)
        (diagnostic,) = talk.collect_diagnostics()
    line_number = talk.workspace.find_line_number("assets/script.md", "[first] 5")
    assert diagnostic.code == "sentence-mismatch"
    assert (diagnostic.file, diagnostic.line) == (talk.project.script_file, line_number)
    assert diagnostic.message.startswith(f"“{FIVE_ISLANDS}”")
    assert "talk.wav at 0:02" in diagnostic.message
    assert f"“{ISLANDS}”" in diagnostic.message

    talk.edit_script("But why are there [first] 5 little islands?", f"[first] {NO_ERRORS}")
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "missing-sentence"
    assert all(value in diagnostic.message for value in (NO_ERRORS, "talk.wav", "0:02"))
    talk.add_recording(NO_ERRORS, name="talk/Fix.MP3")
    talk.confirm_queries()  # this voice's "no" also fits "nine"
    assert talk.list_narrated_sentences() == [VOTE, NO_ERRORS, CLASS_B]
    assert read_file_tree(talk.recordings_directory).items() > original_files.items()


@pytest.mark.parametrize(
    ("spoken", "script", "expected_fault"),
    [
        (ISLANDS, FIVE_ISLANDS, "'5' sounds like 'four'"),
        (ISLANDS, ISLANDS.replace("4", "24"), "'24' sounds like 'four'"),
        (NO_ERRORS, NO_ERRORS.replace(" no ", " one "), "'one' sounds like 'no"),
        (CLASS_B, CLASS_B.replace("B", "eigh"), "'A' sounds like 'B'"),
        (CLASS_B, CLASS_B.replace("point", "machine"), "'machine' was not recognised"),
        ("A fair trial needs a test set.", "A fair trial needs a training set.", "'training'"),
        (CLASS_B, "So a point gets class B.", None),
        ("Measure the others too.", "Measure others too.", None),
    ],
)
def test_misreading_is_detected_from_the_audio_alone(reader, spoken, script, expected_fault):
    (reading,) = find_readings(reader.synthesize_recording([spoken]).audio, [script], ())
    if expected_fault:
        assert expected_fault in reading.fault.what
    else:
        assert not reading.fault


def test_retakes_false_starts_coughs_and_deleted_sentences_are_skipped(talk, reader):
    recording = reader.synthesize_recording([VOTE, ISLANDS, NO_ERRORS, ISLANDS, CLASS_B])
    start, end = (round(SAMPLE_RATE * recording.word_starts[4][index]) for index in (0, 3))
    false_start = np.pad(recording.audio[start:end], (0, 20_000))
    recording = recording.insert_audio(false_start, recording.word_starts[4][0] - 0.1)
    recording = recording.insert_audio(synthesize_cough(), recording.word_starts[1][0] - 0.3)
    recording.save(talk.recordings_directory / "talk.flac")
    talk.prepare_narration()
    alignment = talk.align_scene()
    starts = [alignment.find_accepted(spoken).reading.start for spoken in (VOTE, ISLANDS, CLASS_B)]
    expected_starts = [recording.word_starts[index][0] for index in (0, 3, 4)]
    assert starts == pytest.approx(expected_starts, abs=0.15)


@pytest.mark.thorough
def test_sentences_can_be_joined_and_deleted_after_a_recording_is_accepted(talk):
    talk.add_recording()
    talk.build_timeline()
    talk.edit_script("one vote. But", "one vote, but")
    assert len(talk.list_narrated_sentences()) == 2
    talk.edit_script("Each gets one vote, but", "But")
    assert talk.list_narrated_sentences() == [ISLANDS, CLASS_B]


def test_missing_sentence_and_unrelated_recording_are_reported(talk):
    talk.add_recording(VOTE, CLASS_B)
    (diagnostic,) = talk.collect_diagnostics()
    assert diagnostic.code == "missing-sentence"
    assert all(value in diagnostic.message for value in (ISLANDS, "talk.wav", "0:02"))
    talk.add_recording(NO_ERRORS)
    (diagnostic,) = talk.collect_diagnostics()
    assert (diagnostic.code, diagnostic.file.name) == ("unrecognised-recording", "talk.wav")
    assert VOTE in diagnostic.message


@pytest.mark.parametrize("suffix", CODECS)
def test_every_format_decodes_to_the_same_audio_without_an_offset(reader, tmp_path, suffix):
    recording = reader.synthesize_recording([VOTE])
    sample_rate = {".wav": 96_000, ".flac": 16_000, ".ogg": 24_000}.get(suffix, 44_100)
    decoded = read_samples(recording.save(tmp_path / f"a{suffix}", sample_rate, "stereo"))
    assert np.corrcoef(decoded[:96_000], recording.audio[:96_000])[0, 1] > 0.9


@pytest.mark.thorough
def test_long_noisy_recording_is_aligned_across_windows(default_lesson, reader):
    sentences = [
        sentence.spoken
        for scene in ("regions", "training", "units")
        for sentence in default_lesson.script.scene_scripts[scene].sentences
    ]
    recording = reader.synthesize_recording(sentences).simulate_poor_room()
    readings = find_readings(recording.audio, sentences, ())
    accepted = {reading.spoken: reading for reading in readings if not reading.fault}
    assert len(sentences) > aligner.WINDOW_SENTENCE_COUNT
    assert len(accepted) >= 0.8 * len(sentences)
    errors = [
        abs(start - true_start)
        for spoken, true_starts in zip(sentences, recording.word_starts, strict=True)
        if spoken in accepted
        for (start, _), true_start in zip(accepted[spoken].spans, true_starts, strict=True)
    ]
    assert np.percentile(errors, 95) < 0.15


@pytest.mark.thorough
def test_quiet_recording_renders_at_the_target_loudness_and_only_once(talk, reader):
    sentences, project = [VOTE, ISLANDS, CLASS_B], talk.project
    quiet_recording = SimulatedRecording(reader.synthesize_recording(sentences).audio / 20, [])
    quiet_recording.save(talk.recordings_directory / "TALK.M4A", 44_100, "stereo")
    talk.add_voice_setting('recorded_by = "Ada"')
    shutil.rmtree(project.takes_directory)
    talk.workspace.run_expecting_success("--quality", "draft", "--workers", 1)

    output_directory = project.output_directory / "draft"
    track = decode_audio(output_directory / "knn-clip.mp4")
    assert pyloudnorm.Meter(SAMPLE_RATE).integrated_loudness(track) == pytest.approx(-19, abs=1)
    starts = [reading.start for reading in find_readings(track, sentences, ()) if not reading.fault]
    expected_starts = [words[0] for words in list_word_starts(talk.build_timeline(fps=15))]
    assert starts == pytest.approx(expected_starts, abs=0.1)
    page = (output_directory / "index.html").read_text("utf-8")
    assert "Read by Ada." in page
    assert "synthetic" not in page

    alignment_files = read_file_tree(project.alignments_directory)
    assert "assembled no video" in talk.workspace.run_expecting_success("--quality", "draft").stderr
    assert read_file_tree(project.alignments_directory) == alignment_files
    assert not project.takes_directory.exists()


def test_killed_recogniser_is_reported_and_then_restarted(reader):
    audio = reader.synthesize_recording([VOTE]).audio
    (before,) = find_readings(audio, [VOTE], ())
    recogniser._sphinx._process.kill()
    with expect_diagnostic("subprocess-exited", "pocketsphinx"):
        find_readings(audio, [VOTE], ())
    (after,) = find_readings(audio, [VOTE], ())
    assert not after.fault
    assert np.allclose(after.spans, before.spans, atol=0.05)
