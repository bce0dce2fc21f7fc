"""Schedules the sentences and cues of a scene on whole frames."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from knn.audio.takes import Span, Take
from knn.script.document import Mark, Pause, SceneScript, Sentence

# The silence at the start of a scene, after each sentence, and at the end of a scene.
LEAD_IN_SECONDS, SENTENCE_GAP_SECONDS, LEAD_OUT_SECONDS = 0.3, 0.28, 0.3


@dataclass(frozen=True)
class Utterance:
    """A sentence with its take, which starts playing `start` seconds into a scene or video."""

    sentence: Sentence
    take: Take
    start: float

    @property
    def word_spans(self) -> list[Span]:
        """The start and end time of each written word, which can be 0 or more spoken words."""
        spans, start_index = [], 0
        for word in self.sentence.words:
            end_index = start_index + len(word.spoken.split())
            start = self.take.spans[min(start_index, len(self.take.spans) - 1)][0]
            end = self.take.spans[end_index - 1][1] if end_index > start_index else start
            spans.append((self.start + start, self.start + end))
            start_index = end_index
        return spans


@dataclass(frozen=True)
class Timeline:
    """The timing of one scene at one frame rate."""

    fps: int
    frame_count: int
    cues: dict[str, int]  # the frame of each cue, in script order
    utterances: tuple[Utterance, ...]


def build_timeline(scene_script: SceneScript, takes: Mapping[str, Take], fps: int) -> Timeline:
    """Compute when each sentence and cue of a scene occurs, given its `takes` by spoken text.

    Each element starts on a whole frame, so editing a sentence only shifts the later frames.
    A recorded take's `pause_after` is preserved, unless the script requests a longer pause.
    """
    cues: dict[str, int] = {}
    utterances = []
    frame = min_speech_frame = ceil(LEAD_IN_SECONDS * fps)
    for element, next_element in pairwise([*scene_script.elements, None]):
        if isinstance(element, Mark):
            cues[element.name] = frame
        elif isinstance(element, Pause):
            frame += round(max(0, element.seconds - SENTENCE_GAP_SECONDS) * fps)
        elif element:
            take, frame = takes[element.spoken], max(frame, min_speech_frame)
            word_spans = Utterance(element, take, 0).word_spans
            for word, (word_start, _) in zip(element.words, word_spans, strict=True):
                cue_frame = frame + round((word_start - take.cue_lead) * fps)
                cues |= {cue.name: cue_frame for cue in word.cues}
            utterances.append(Utterance(element, take, frame / fps))
            pause = SENTENCE_GAP_SECONDS if take.pause_after is None else take.pause_after
            min_speech_frame = frame + ceil((take.seconds + pause) * fps)
            frame += ceil((take.seconds + SENTENCE_GAP_SECONDS) * fps)
            if isinstance(next_element, Sentence):
                frame = min_speech_frame
    return Timeline(fps, frame + ceil(LEAD_OUT_SECONDS * fps), cues, tuple(utterances))
