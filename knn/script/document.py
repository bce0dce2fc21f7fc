"""The parsed form of a script, with its conditions resolved and its placeholders expanded."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from knn.script.conditions import Predicate


@dataclass(frozen=True)
class Mark:
    """A cue or a claim in the script: its name, and its line number in script.md."""

    name: str
    line: int


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Word:
    """One word of a caption, with the text that the voice reads for it."""

    written: str
    spoken: str  # may be several words, or none
    cues: tuple[Mark, ...] = ()  # those that start at this word


@dataclass(frozen=True)
class Sentence:
    """The unit of speech: each sentence has one take."""

    words: tuple[Word, ...]
    line: int  # of its first word

    @property
    def written(self) -> str:
        return " ".join(word.written for word in self.words)

    @property
    def spoken(self) -> str:
        return " ".join(word.spoken for word in self.words if word.spoken)


@dataclass(frozen=True)
class LabelText:
    """The text of a label, with its line in script.md."""

    text: str
    line: int


@dataclass
class SceneScript:
    """One scene's section of the script."""

    scene: str
    title: str
    line: int  # of its heading
    # In order. A `Mark` here is a cue with no word: one before a pause or at the end of the scene.
    elements: list[Sentence | Pause | Mark] = field(default_factory=list)
    claims: list[Mark] = field(default_factory=list)
    labels: dict[str, LabelText] = field(default_factory=dict)
    predicates: list[Predicate] = field(default_factory=list)  # of all its conditions
    failed_predicates: list[Predicate] = field(default_factory=list)  # each removed a branch
    file: Path = field(kw_only=True)  # the lesson's script, or the bundled one

    @property
    def excluding_predicate(self) -> Predicate | None:
        """The failed `[if]` test that left this scene with no narration, if any."""
        return self.failed_predicates[-1] if self.failed_predicates and not self.elements else None

    @property
    def sentences(self) -> list[Sentence]:
        return [element for element in self.elements if isinstance(element, Sentence)]

    @property
    def cues(self) -> list[Mark]:
        """Every cue in order, whether or not it is attached to a word."""
        cues: list[Mark] = []
        for element in self.elements:
            if isinstance(element, Sentence):
                cues += [cue for word in element.words for cue in word.cues]
            elif isinstance(element, Mark):
                cues.append(element)
        return cues


@dataclass
class Script:
    """The whole of script.md."""

    title: str = ""
    shared_labels: dict[str, LabelText] = field(default_factory=dict)  # above the first scene
    scene_scripts: dict[str, SceneScript] = field(default_factory=dict)

    def get_labels(self, scene: str) -> dict[str, LabelText]:
        """Return the labels that `scene` can show, by name. Its own override the shared ones."""
        return self.shared_labels | self.scene_scripts[scene].labels

    def iterate_line_ranges(self) -> Iterator[tuple[SceneScript, range]]:
        """Yield each scene's script with its line numbers. All must come from one file."""
        scripts = list(self.scene_scripts.values())
        for script, next_script in zip_longest(scripts, scripts[1:]):
            yield script, range(script.line, next_script.line if next_script else sys.maxsize)
