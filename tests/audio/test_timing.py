"""Captions are readable and synchronised, and the default lesson has the intended pace."""

from itertools import pairwise

import pytest
import srt
from hypothesis import given
from hypothesis import strategies as st

from knn.audio.captions import Caption, build_captions, format_srt, format_vtt
from knn.audio.takes import Take
from knn.audio.timeline import SENTENCE_GAP_SECONDS, Utterance
from knn.lesson.narration import prepare_takes
from knn.script.document import Sentence, Word

FPS = 60


@pytest.fixture(scope="module")
def timelines(default_lesson):
    narration = prepare_takes(default_lesson)
    return {scene: narration.build_timeline(scene, FPS) for scene in default_lesson.scenes}


def assert_readable(captions, utterances):
    expected_words = [word.written for utterance in utterances for word in utterance.sentence.words]
    assert " ".join(caption.text for caption in captions).split() == expected_words
    for caption in captions:
        lines, seconds = caption.text.split("\n"), caption.end - caption.start
        assert len(lines) <= 2
        assert max(map(len, lines)) <= 42
        assert 5 / 6 <= seconds <= 7
        assert len(caption.text) / seconds <= 20
    assert all(earlier.end <= later.start for earlier, later in pairwise(captions))


def test_default_captions_are_readable_and_synchronised(timelines):
    for timeline in timelines.values():
        captions = build_captions(timeline.utterances, timeline.frame_count / FPS)
        assert_readable(captions, timeline.utterances)
        starts = [start for utterance in timeline.utterances for start, _ in utterance.word_spans]
        for caption in captions:
            assert -0.6 <= caption.start - starts[0] <= 0
            del starts[: len(caption.text.split())]


@given(st.lists(st.text("abc,", min_size=1, max_size=14), min_size=1, max_size=60))
def test_any_sentence_is_captioned_within_the_limits(words):
    ends = [sum(len(word) + 1 for word in words[:count]) / 15 for count in range(len(words) + 1)]
    sentence = Sentence(tuple(Word(word, word) for word in words), 1)
    utterances = [Utterance(sentence, Take((), tuple(pairwise(ends))), 1)]
    assert_readable(build_captions(utterances, ends[-1] + 2), utterances)


def test_markup_in_a_caption_is_escaped():
    captions = [Caption(1, 2.5, "<b>a & b --> c")]
    expected_vtt = "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\n&lt;b&gt;a &amp; b --&gt; c\n"
    assert format_vtt(captions) == expected_vtt
    (subtitle,) = srt.parse(format_srt(captions))
    assert "<b>" not in subtitle.content
    assert "-->" not in subtitle.content
    assert subtitle.content.replace("\u2060", "") == captions[0].text


def test_opening_questions_come_early_and_the_speaking_rate_is_moderate(timelines):
    first, *_, last = timelines["question"].utterances
    assert first.sentence.written.endswith("?")
    assert timelines["question"].cues["arcs"] < 10 * FPS
    assert last.sentence.written.endswith("?")
    assert last.start + last.take.seconds < 32
    takes = [utterance.take for timeline in timelines.values() for utterance in timeline.utterances]
    minutes = sum(take.seconds + SENTENCE_GAP_SECONDS for take in takes) / 60
    assert 150 <= sum(len(take.spans) for take in takes) / minutes <= 165
