"""Extracts the narration for a slide's speaker notes from a scene's script."""

from collections.abc import Collection
from dataclasses import dataclass

from knn.render.frame_collector import NO_CUE
from knn.script.document import Mark, SceneScript, Sentence


@dataclass(frozen=True)
class SpeakerNotes:
    """The complete sentences that overlap a slide, split where a cue falls inside a sentence."""

    before: str = ""  # the start of the first sentence, spoken over earlier slides
    own: str = ""  # spoken over this slide
    after: str = ""  # the end of the last sentence, spoken over later slides

    def __str__(self) -> str:
        return " ".join(filter(None, (self.before, self.own, self.after)))


def build_speaker_notes(scene_script: SceneScript, cues: Collection[str]) -> SpeakerNotes:
    """Return the narration for the slide that covers the consecutive `cues`, in whole sentences.

    Words of those sentences that fall under other cues go in `before` and `after`. Narration before
    the scene's first cue counts as part of that cue.
    """
    cue = scene_script.cues[0].name if scene_script.cues else NO_CUE
    words_before: list[str] = []
    slide_words: list[str] = []
    words_after: list[str] = []
    for element in scene_script.elements:
        if isinstance(element, Mark):
            cue = element.name
        elif isinstance(element, Sentence):
            word_cues = [cue := word.cues[-1].name if word.cues else cue for word in element.words]
            if any(word_cue in cues for word_cue in word_cues):
                for word, word_cue in zip(element.words, word_cues, strict=True):
                    if word_cue in cues:
                        slide_words.append(word.written)
                    else:
                        (words_after if slide_words else words_before).append(word.written)
    return SpeakerNotes(*map(" ".join, (words_before, slide_words, words_after)))
