"""Splits narration at sentence ends and cues, and finds the still shown during each phrase."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from knn.audio.timeline import Timeline
from knn.render.frame_collector import NO_CUE, OPENING
from knn.render.rendered_scene import RenderedScene
from knn.script.document import Mark, SceneScript, Sentence


@dataclass(frozen=True)
class Phrase:
    """Consecutive words of one sentence, with no cue between them."""

    cue: str  # the latest cue, or `OPENING` before the first
    sentence_index: int
    word_indices: range
    text: str
    starts_sentence: bool
    ends_sentence: bool


def list_phrases(scene_script: SceneScript) -> list[Phrase]:
    """Split the narration of `scene_script` at each sentence boundary and cue."""
    cue, phrases, sentence_index = OPENING if scene_script.cues else NO_CUE, [], 0
    for element in scene_script.elements:
        if isinstance(element, Mark):
            cue = element.name
        elif isinstance(element, Sentence):
            words = element.words
            starts = [index for index, word in enumerate(words) if word.cues or index == 0]
            for start, stop in pairwise([*starts, len(words)]):
                cue = words[start].cues[-1].name if words[start].cues else cue
                text = " ".join(word.written for word in words[start:stop])
                indices, is_first, is_last = range(start, stop), start == 0, stop == len(words)
                phrases.append(Phrase(cue, sentence_index, indices, text, is_first, is_last))
            sentence_index += 1
    return phrases


def match_frame_ranges(
    timeline: Timeline, scene_script: SceneScript, rendered: RenderedScene
) -> list[range]:
    """Return, for each phrase of a scene's narration, the static frame range that illustrates it.

    Phrases are split at sentence ends and cues, by `list_phrases`. Among the ranges of the phrase's
    cue, select the one on screen at the phrase's midpoint, or the next one if an animation is
    running then. A cue's last phrase describes the animation's result, so it skips any pause inside
    the animation.
    """
    phrases, frame_ranges = list_phrases(scene_script), []
    last_phrases = {phrase.cue: phrase for phrase in phrases}
    for phrase in phrases:
        spans = timeline.utterances[phrase.sentence_index].word_spans
        start, end = spans[phrase.word_indices[0]][0], spans[phrase.word_indices[-1]][1]
        frame, candidates = (start + end) / 2 * timeline.fps, rendered.static_ranges[phrase.cue]
        if phrase is last_phrases[phrase.cue]:
            frame = max(frame, rendered.cue_end_frames.get(phrase.cue, 0))
        remaining = (frames for frames in candidates if frames.stop > frame)
        frame_ranges.append(next(remaining, candidates[-1]))
    return frame_ranges


def join_phrases(phrases: Sequence[Phrase]) -> str:
    """Return consecutive `phrases` as a caption, with an ellipsis where a sentence is cut."""
    if not phrases:
        return ""
    prefix = "" if phrases[0].starts_sentence else "…\N{NO-BREAK SPACE}"
    suffix = "" if phrases[-1].ends_sentence else "\N{NO-BREAK SPACE}…"
    return prefix + " ".join(phrase.text for phrase in phrases) + suffix
