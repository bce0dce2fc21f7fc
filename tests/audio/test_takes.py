"""The take file format, and the parts of synthesis that need no Piper voice."""

import numpy as np
import pytest

from knn.audio import synthesis, takes
from knn.audio.synthesis import VoiceUnavailableError, compute_word_spans, resolve_speaker_id
from knn.audio.takes import SAMPLE_RATE, get_take_path, read_take, write_take
from knn.config.schema import Voice
from knn.lesson.narration import create_piper_source, list_missing_takes
from tests.support.diagnostics import expect_diagnostic

VOICE = Voice(name="en_GB-cori-high", pace=1)
TONE = np.sin(np.arange(SAMPLE_RATE) / 20, dtype=np.float32) / 4


@pytest.fixture
def take_path(tmp_path):
    path = get_take_path(tmp_path, "Two words.", VOICE)
    write_take(path, "Two words.", VOICE, TONE, [(0, 0.4), (0.5, 1)])
    return path


def test_take_round_trips_with_its_word_times(take_path):
    take = read_take(take_path)
    assert take.seconds == pytest.approx(1.03, abs=0.02)
    assert take.spans == ((0.021, 0.421), (0.521, 1.021))  # shifted by the encoder delay


def test_take_path_depends_on_text_voice_and_pace(tmp_path):
    voices = [VOICE.model_copy(update=update) for update in ({}, {"pace": 0.9}, {"name": "x"})]
    paths = {get_take_path(tmp_path, text, voice) for text in ("Hi.", "Hi!") for voice in voices}
    assert len(paths) == 6


@pytest.mark.parametrize("fraction", [0.1, 0.5, 0.8])
def test_corruption_is_detected(take_path, fraction):
    original = take_path.read_bytes()
    offset = int(len(original) * fraction)
    for corrupt in (original[:offset], original[:offset] + bytes(9) + original[offset + 9 :], b""):
        take_path.write_bytes(corrupt)
        assert read_take(take_path) is None


def test_newer_format_is_rejected(take_path, monkeypatch):
    monkeypatch.setattr(takes, "TAKE_FORMAT", 0)
    with expect_diagnostic("format-too-new", "format 1", take_path.name):
        read_take(take_path)


def test_words_that_espeak_joins_get_separate_spans():
    word_phonemes = [list("sit"), list("ɒn"), list("ðə"), list("mat")]
    spans = compute_word_spans(word_phonemes, list("^sit ɒnðə mat$"), range(15))
    assert [start for start, _ in spans] == [1, 5, 7, 10]


def test_bundled_takes_are_exactly_those_of_the_script(default_lesson):
    source = create_piper_source(default_lesson)
    used_paths = {
        source.get_take_path(sentence.spoken)
        for scene_script in default_lesson.script.scene_scripts.values()
        for sentence in scene_script.sentences
    }
    hint = "Render with the voice, run `tidy`, and commit assets/voice/."
    assert used_paths == set(default_lesson.project.takes_directory.iterdir()), hint
    assert list_missing_takes(default_lesson) == []


def test_each_speaker_has_separate_takes(take_path, tmp_path):
    speaker_voice = VOICE.model_copy(update={"speaker": "p239"})
    speaker_path = get_take_path(tmp_path, "Two words.", speaker_voice)
    write_take(speaker_path, "Two words.", speaker_voice, TONE, [])
    assert speaker_path != take_path
    assert read_take(speaker_path)
    assert read_take(take_path)


def test_speaker_is_resolved_by_name_or_number(tmp_path, monkeypatch):
    config_path = tmp_path / "voice.json"
    config_path.write_text('{"num_speakers": 3, "speaker_id_map": {"P239": 0, "1": 2, "p240": 1}}')
    monkeypatch.setattr(synthesis, "fetch_voice", lambda _: ("", config_path))

    def resolve_speaker(speaker):
        return resolve_speaker_id(Voice(name=VOICE.name, pace=1, speaker=speaker))

    assert list(map(resolve_speaker, ("", "p239", "P240", 1, 2))) == [None, 0, 1, 2, 2]
    with pytest.raises(VoiceUnavailableError, match="Did you mean 'p239'"):
        resolve_speaker("p2399")
    config_path.write_text('{"num_speakers": 1, "speaker_id_map": {}}')
    with pytest.raises(VoiceUnavailableError, match="only one speaker"):
        resolve_speaker("0")
