"""Describes an assembled video: its chapters, captions and transcript. Times are in seconds.

Page templates read the attributes of these classes, so their names are a released interface.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from knn.audio.captions import Caption, build_captions
from knn.audio.timeline import Timeline, Utterance
from knn.script.document import SceneScript


@dataclass(frozen=True)
class Chapter:
    """The interval of one scene in a video."""

    scene: str
    title: str
    start: float
    end: float
    sentences: tuple[Caption, ...]


@dataclass(frozen=True)
class VideoMetadata:
    stem: str  # of its .mp4, .vtt, .srt, .txt and .jpg files, relative to the output directory
    title: str
    seconds: float
    chapters: tuple[Chapter, ...]
    captions: tuple[Caption, ...]

    @classmethod
    def from_scenes(
        cls,
        stem: str,
        title: str,
        scenes: Sequence[tuple[SceneScript, Timeline, float]],
        seconds: float,
    ) -> VideoMetadata:
        """Build the metadata from each scene's script, timeline and start time in the video."""
        chapters, captions = [], []
        ends = [start for *_, start in scenes[1:]] + [seconds]
        for (script, timeline, start), end in zip(scenes, ends, strict=True):
            utterances = [
                replace(utterance, start=utterance.start + start)
                for utterance in timeline.utterances
            ]
            sentences = tuple(map(_create_sentence_caption, utterances))
            chapters.append(Chapter(script.scene, script.title, start, end, sentences))
            captions += build_captions(utterances, end)
        return cls(stem, title, seconds, tuple(chapters), tuple(captions))

    def transcript(self) -> str:
        """Return the plain-text transcript, with a timestamped heading for each chapter."""
        sections = [self.title]
        for chapter in self.chapters:
            text = " ".join(sentence.text for sentence in chapter.sentences)
            sections.append(f"{format_timestamp(chapter.start)} {chapter.title}\n{text}")
        return "\n\n".join(sections) + "\n"


def format_timestamp(seconds: float) -> str:
    """Return `seconds` as M:SS, rounded down."""
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _create_sentence_caption(utterance: Utterance) -> Caption:
    end = utterance.start + utterance.take.seconds
    return Caption(utterance.start, end, utterance.sentence.written)
