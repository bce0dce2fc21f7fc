"""The messages between the scheduler and its worker processes."""

from dataclasses import dataclass
from pathlib import Path

from knn.core.project import Project

WHOLE_LESSON = ""  # used as a scene name, for errors and labels that apply to every scene

type ErrorsByScene = dict[str, list[str]]  # formatted diagnostics


@dataclass(frozen=True)
class Focus:
    """The scene that the live preview shows, and optionally an edited label or word to seek to."""

    scene: str | None
    label: str | None = None
    word_index: int | None = None  # from the start of the scene


@dataclass(frozen=True)
class ScriptSnapshot:
    """A scene's words, cues, pauses and labels, kept to detect what the next edit changes."""

    words: list[tuple[str, str]]  # as written and as spoken
    marks: list[tuple[int, str | float]]  # a word index, and a cue's name or a pause's seconds
    labels: dict[str, str]


@dataclass(frozen=True)
class BuildRequest:
    """What a worker process needs to rebuild the live preview after the user saves a file."""

    project: Project
    temporary_directory: Path
    voiced: bool
    focus: Focus
    changed_files: frozenset[Path]  # since `snapshots` were created
    snapshots: dict[str, ScriptSnapshot]  # from the previous build
    failed_scenes: list[str]  # to retry after every save, since the cause may be in any file


@dataclass(frozen=True)
class LessonLoaded:
    """A worker's message that it has loaded the lesson and selected the scene to preview."""

    focus: Focus
    scenes: list[str]
    snapshots: dict[str, ScriptSnapshot]
    errors: ErrorsByScene


@dataclass(frozen=True)
class Preview:
    """A playable draft of one scene. page.html reads these field names. Times are in seconds."""

    name: str  # a unique identifier, used in the video's URL
    video: bytes  # MP4
    captions: str  # WebVTT
    summary: str  # of what was rendered, and why
    cues: list[dict[str, str | float]]  # each has a name, a time and words
    landmarks: dict[str, float]  # cue and word times, to keep the position if the timing changes
    moment: float | None  # the time of the change, if the page should seek to it


@dataclass(frozen=True)
class SceneResult:
    """A worker's message that it has rendered one scene: the playable draft, or the errors."""

    scene: str
    errors: list[str]
    preview: Preview | None  # None unless the page should show this scene
    needs_takes: bool  # whether `voice_job` could improve the audio


class PreloadFinished:
    """A worker's message that it has loaded the lesson ahead of the next build."""


@dataclass(frozen=True)
class StatusUpdate:
    """A worker's progress message, for the status line of the preview page."""

    text: str
