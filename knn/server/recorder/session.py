"""Tracks which sentences are recorded, and validates each attempt from the recording page."""

import io
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knn.audio.alignment.readings import Reading
from knn.audio.alignment.recogniser import require_recogniser
from knn.audio.loudness import MAX_AMPLITUDE
from knn.audio.recordings.directory import RecordingDirectory
from knn.audio.recordings.processing import (
    MAX_RECORDING_MINUTES,
    InvalidAudioError,
    compute_padded_span,
    slice_audio,
)
from knn.audio.recordings.recording import Recording
from knn.audio.recordings.scene_alignment import SceneAlignment, SentenceMatch
from knn.audio.takes import SAMPLE_RATE, Span
from knn.core.diagnostics import Diagnostic, LessonError, format_path
from knn.core.digests import compute_digest
from knn.core.fingerprints import compute_fingerprint, get_size_and_mtime
from knn.core.project import Project, walk_files
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_recording_source
from knn.script.document import SceneScript, Sentence
from knn.script.prompts import Prompt

WHOLE_FILE_SPAN = 0.0, 60.0 * MAX_RECORDING_MINUTES


@dataclass(frozen=True)
class Candidate:
    """The part of an audio file that the recording page plays back for one sentence."""

    path: Path
    span: Span
    rejection_reason: str = ""
    is_file_valid: bool = True
    queried_reading: Reading | None = None  # set if the rejection is a number query

    @classmethod
    def from_match(cls, match: SentenceMatch) -> Candidate:
        reading, fault = match.reading, match.reading.fault
        reason = fault.description[0].upper() + fault.description[1:] if fault else ""
        queried_reading = reading if fault and fault.is_number_query else None
        span = compute_padded_span(reading)
        return cls(match.recording.path, span, reason, queried_reading=queried_reading)

    @property
    def version(self) -> str:
        """A digest of the audio file's path, size and modification time, to detect a change."""
        return compute_digest(str(self.path), get_size_and_mtime(self.path))

    @property
    def is_approvable(self) -> bool:
        """Whether the teacher may accept this audio anyway: it is rejected, but in a valid file."""
        return bool(self.rejection_reason) and self.is_file_valid


@dataclass(frozen=True)
class SentenceStatus:
    scene: str
    sentence: Sentence
    is_accepted: bool
    candidate: Candidate | None

    @property
    def key(self) -> str:
        """The sentence's ID: a digest of its scene and text, so an edit changes it."""
        return compute_digest(self.scene, self.sentence.spoken)


class RecordingSession:
    """Tracks which sentences have accepted audio, for the web page of the `record` command.

    A `key` parameter is a sentence's ID, `SentenceStatus.key`.
    """

    def __init__(self, project: Project, scenes: Sequence[str]) -> None:
        if project.source_directory != project.working_directory:
            message = "'record' needs a lesson, and the current directory is not in one."
            hint = "Create one with 'init', and run 'record' in its directory."
            raise LessonError(Diagnostic("not-in-lesson", message, hint))
        self.project, self.scenes = project, scenes
        self._table_file: Path | None = None
        self._load_lesson()
        require_recogniser()
        self._rejected_attempts: dict[str, Candidate] = {}  # by key, if the latest was rejected
        self._prompts: dict[str, tuple[SceneScript, str]] = {}  # by key: every sentence ever served
        # By scene, with the digest of the files from which they were computed.
        self._statuses: dict[str, tuple[str, list[SentenceStatus]]] = {}
        self.refresh_state()

    def compute_revision(self) -> str:
        """Return a digest of the lesson's input files, except recordings, to detect an edit."""
        audio_files = set(walk_files(self.project.recordings_directory))  # slow to hash
        inputs = {*self.project.list_input_files(), *filter(None, [self._table_file])} - audio_files
        return compute_fingerprint(sorted(inputs))

    def refresh_state(self) -> dict[str, Any]:
        """Reload changed files, and return each scene's sentences and recording status as JSON.

        The result also has the lesson's title, the recordings directory, and warnings of unused
        files.
        """
        if self.compute_revision() != self._loaded_revision:
            self._load_lesson()
            self._statuses.clear()
        directory = RecordingDirectory.from_project(self.project)
        directory.require_valid()
        scenes = [
            {
                "name": scene,
                "title": self.lesson.script.scene_scripts[scene].title,
                "version": self._loaded_revision,
                "sentences": list(map(self._serialise_status, statuses)),
            }
            for scene in self.lesson.scenes
            if (statuses := self._get_statuses(scene, directory))
        ]
        return {
            "title": self.lesson.script.title,
            "folder": format_path(directory.path),
            "scenes": scenes,
            "notes": directory.warnings,
        }

    def validate_attempt(self, key: str, path: Path) -> None:
        """Check that the new audio file `path` says the sentence with ID `key`; store the outcome.

        It is checked against the text that the page displayed. If the script has since changed, the
        stored outcome prevents the audio from being accepted for the new text.
        """
        if key not in self._prompts:
            return
        scene_script, spoken = self._prompts[key]
        recording = Recording(self.project, path)
        alignment = SceneAlignment(scene_script, [recording])
        recording.align(alignment.sentences, create_recording_source(self.lesson).name_groups)
        self._rejected_attempts.pop(key, None)
        if alignment.find_accepted(spoken):
            return
        reason = "This sentence was not recognised in the attempt."
        if diagnostic := recording.diagnostic:
            reason = f"{diagnostic.message} {diagnostic.hint}"
        elif match := alignment.find_rejected(spoken):
            if (candidate := Candidate.from_match(match)).queried_reading:
                self._rejected_attempts[key] = candidate
                return
            reason = candidate.rejection_reason
        self._rejected_attempts[key] = Candidate(path, WHOLE_FILE_SPAN, reason, not diagnostic)

    def approve_candidate(self, key: str, audio_version: str) -> None:
        """Accept, on the teacher's request, the rejected audio of the sentence with ID `key`.

        Do nothing if the sentence has since been edited. Raise `LessonError` if the file no longer
        has the digest `audio_version` that the page received, or if its words cannot be timed.
        """
        self.refresh_state()
        status, candidate = self._find_status(key), self._find_candidate(key)
        if not (status and candidate and candidate.is_approvable):
            return
        path = format_path(candidate.path)
        if candidate.version != audio_version:
            message = f"{path} changed after the page displayed this sentence."
            hint = "Listen to it again before you keep it."
            raise LessonError(Diagnostic("recording-changed", message, hint))
        recording = Recording(self.project, candidate.path)
        if candidate.queried_reading:
            recording.confirm_reading(candidate.queried_reading)
        elif not recording.approve_span(status.sentence.spoken, candidate.span):
            message = f"The sentence cannot be aligned with {path}, so its cues cannot be timed."
            raise LessonError(Diagnostic("alignment-failed", message, "Record it again."))
        self._rejected_attempts.pop(key, None)
        self._statuses.pop(status.scene, None)

    def encode_candidate(self, key: str) -> bytes | None:
        """Return the recording of the sentence with ID `key` as peak-normalised WAV, or None."""
        if not (candidate := self._find_candidate(key)):
            return None
        try:
            samples = slice_audio(Recording(self.project, candidate.path).samples, candidate.span)
        except InvalidAudioError:
            return None
        pcm = (samples * (MAX_AMPLITUDE * 2**15 / abs(samples).max())).astype("int16")
        with wave.open(buffer := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes(pcm.tobytes())
        return buffer.getvalue()

    def _load_lesson(self) -> None:
        revision = self.compute_revision()  # first, so that a save during the load is detected
        self.lesson, self._loaded_revision = load_lesson(self.project, self.scenes), revision
        table = self.lesson.settings.table
        self._table_file = self.project.assets_directory / table.file if table else None

    def _get_statuses(self, scene: str, directory: RecordingDirectory) -> list[SentenceStatus]:
        """Return the recording status of each sentence of `scene`, cached until a file changes."""
        paths = directory.list_files(scene)
        digest = compute_digest([(str(path), get_size_and_mtime(path)) for path in paths])
        if scene not in self._statuses or self._statuses[scene][0] != digest:
            self._statuses[scene] = digest, self._compute_statuses(scene)
        return self._statuses[scene][1]

    def _compute_statuses(self, scene: str) -> list[SentenceStatus]:
        scene_script = self.lesson.script.scene_scripts[scene]
        alignment = create_recording_source(self.lesson).align_scene(scene_script)
        queries, statuses = alignment.get_number_queries(), []
        for sentence in scene_script.sentences:
            match = queries.get(sentence.spoken) or alignment.find_best_match(sentence.spoken)
            is_accepted = bool(alignment.find_accepted(sentence.spoken))
            candidate = Candidate.from_match(match) if match else None
            statuses.append(status := SentenceStatus(scene, sentence, is_accepted, candidate))
            self._prompts[status.key] = scene_script, sentence.spoken
        return statuses

    def _find_status(self, key: str) -> SentenceStatus | None:
        all_statuses = (status for _, statuses in self._statuses.values() for status in statuses)
        return next((status for status in all_statuses if status.key == key), None)

    def _find_candidate(self, key: str) -> Candidate | None:
        status = self._find_status(key)
        return self._rejected_attempts.get(key) or (status.candidate if status else None)

    def _serialise_status(self, status: SentenceStatus) -> dict[str, Any]:
        prompt = Prompt.from_sentence(status.sentence)
        candidate = self._rejected_attempts.get(status.key) or status.candidate
        return {
            "key": status.key,
            "text": prompt.text,
            "hint": prompt.hint,
            "isRead": status.is_accepted,
            "file": candidate and format_path(candidate.path),
            "audioVersion": candidate and candidate.version,
            "isNumberQuery": bool(candidate and candidate.queried_reading),
            "objection": candidate and candidate.rejection_reason,
            "isArguable": bool(candidate and candidate.is_approvable),
        }
