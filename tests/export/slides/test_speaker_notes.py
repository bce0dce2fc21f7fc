"""Tests speaker notes, phrases and still selection."""

from functools import partial
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knn.export.images.still_selection import select_covering_cues
from knn.export.slides.phrases import join_phrases, list_phrases
from knn.export.slides.speaker_notes import SpeakerNotes, build_speaker_notes
from knn.render.frame_collector import NO_CUE, OPENING
from knn.script.document import Mark, SceneScript, Sentence, Word


def build_scene_script(cue_flags_by_sentence):
    """Return a script whose words are "0", "1", ... A flagged word has a cue of the same name."""
    numbers = map(str, range(999))

    def create_word(has_cue):
        text = next(numbers)
        return Word(text, text, (Mark(text, 1),) if has_cue else ())

    sentences = [Sentence(tuple(map(create_word, flags)), 1) for flags in cue_flags_by_sentence]
    return SceneScript("scene", "Scene", 1, sentences, file=Path("script.md"))


CUE_FLAGS = st.lists(st.booleans(), min_size=1, max_size=4)
SCENE_SCRIPTS = st.lists(CUE_FLAGS, min_size=1, max_size=5).map(build_scene_script)


def test_notes_include_the_whole_sentence_around_a_cue():
    scene_script = build_scene_script([[False, True, True], [False, True]])
    assert build_speaker_notes(scene_script, ["1"]) == SpeakerNotes("", "0 1", "2")
    assert build_speaker_notes(scene_script, ["2"]) == SpeakerNotes("0 1", "2 3", "4")
    assert build_speaker_notes(scene_script, ["2", "4"]) == SpeakerNotes("0 1", "2 3 4", "")


@given(SCENE_SCRIPTS)
def test_every_word_belongs_to_exactly_one_slide(scene_script):
    cues = [cue.name for cue in scene_script.cues] or [""]
    slide_text = " ".join(build_speaker_notes(scene_script, [cue]).own for cue in cues)
    assert slide_text == " ".join(sentence.written for sentence in scene_script.sentences)


@given(SCENE_SCRIPTS)
def test_phrases_keep_every_word_and_never_span_a_cue_or_a_sentence_end(scene_script):
    phrases, cue_names = list_phrases(scene_script), {cue.name for cue in scene_script.cues}
    assert join_phrases(phrases) == " ".join(
        sentence.written for sentence in scene_script.sentences
    )
    for phrase in phrases:
        first_word, *later_words = phrase.text.split()
        earlier_cues = [name for name in cue_names if int(name) <= int(first_word)]
        assert phrase.cue == max(earlier_cues, key=int, default=OPENING if cue_names else NO_CUE)
        assert cue_names.isdisjoint(later_words)
        assert phrase.text in scene_script.sentences[phrase.sentence_index].written


def test_last_step_of_each_cumulative_drawing_is_selected():
    def draw_columns(*columns):
        pixels = np.zeros((9, 40, 3), np.int16)
        pixels[:, columns] = 255
        return pixels

    columns_by_cue = {
        "a": (5,),
        "b": (5, 10),
        "c": (5, 10, 15),
        "d": (25,),
        "e": (25, 30),
        "erased": (),
    }
    images = {cue: draw_columns(*columns) for cue, columns in columns_by_cue.items()}
    durations = dict.fromkeys(columns_by_cue, 4)
    select_cues = partial(select_covering_cues, draw_columns(), images, durations)
    assert select_cues(columns_by_cue, max_count=5) == ["c", "e"]
    assert select_cues(columns_by_cue, max_count=1) == ["c"]
    assert select_cues(["a", "d", "e"], max_count=1) == ["e"]
