"""Piper's word times agree with an independent forced alignment of its takes."""

import json
from pathlib import Path
from statistics import median

import pytest

from knn.audio.alignment.aligner import force_align
from knn.audio.recordings.processing import read_samples
from knn.audio.synthesis import Synthesizer, fetch_voice, phonemize_word
from knn.audio.takes import get_take_path, read_take, write_take
from knn.config.schema import Voice
from knn.lesson.narration import create_piper_source, prepare_takes

pytestmark = pytest.mark.slow
SYLLABIC_MARK = "\u0329"


def align_word_starts(path, spoken):
    return [start for start, _ in force_align(read_samples(path), (0, 60), spoken).spans]


def test_each_cue_fires_at_its_word_or_just_before(default_lesson):
    narration, source = prepare_takes(default_lesson), create_piper_source(default_lesson)
    leads = {}
    for scene in default_lesson.scenes:
        timeline = narration.build_timeline(scene, 60)
        for utterance in timeline.utterances:
            spoken, word_index = utterance.sentence.spoken, 0
            starts = align_word_starts(source.get_take_path(spoken), spoken)
            for word in utterance.sentence.words:
                for cue in word.cues:
                    word_start = utterance.start + starts[word_index]
                    leads[scene, cue.name] = word_start - timeline.cues[cue.name] / 60
                word_index += len(word.spoken.split())
    assert {cue: lead for cue, lead in leads.items() if not -0.1 <= lead <= 0.25} == {}
    assert 0.05 <= median(leads.values()) <= 0.15


def test_word_times_are_correct_for_a_voice_that_lacks_a_phoneme(tmp_path, monkeypatch):
    voice = Voice(name="en_US-john-medium", pace=1)
    spoken = "Press the button to flatten the curve, and then count every mistake again."
    # eSpeak marks the n of "button" as syllabic, and the older American voices lack that mark.
    assert SYLLABIC_MARK in phonemize_word("button", "en-us")
    model_path, config_path = fetch_voice(voice.name)
    config = json.loads(Path(config_path).read_bytes())
    config["espeak"]["voice"] = "en-us"
    del config["phoneme_id_map"][SYLLABIC_MARK]
    (edited_path := tmp_path / "voice.json").write_text(json.dumps(config))
    monkeypatch.setattr("knn.audio.synthesis.fetch_voice", lambda _: (model_path, str(edited_path)))
    path = get_take_path(tmp_path, spoken, voice)
    write_take(path, spoken, voice, *Synthesizer(voice).synthesize(spoken))
    expected_starts = align_word_starts(path, spoken)
    starts = [start for start, _ in read_take(path).spans]
    assert starts == pytest.approx(expected_starts, abs=0.25)
