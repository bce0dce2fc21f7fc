"""Supplies takes from a teacher's recordings, and reports each sentence that has none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knn.audio.alignment.readings import Fault
from knn.audio.alignment.words import NameGroups
from knn.audio.recordings.directory import RecordingDirectory, parse_attempt_number
from knn.audio.recordings.recording import Recording
from knn.audio.recordings.scene_alignment import SceneAlignment, SentenceMatch
from knn.audio.sources import Takes
from knn.audio.video_metadata import format_timestamp
from knn.core.diagnostics import Diagnostic, format_path, raise_if_errors
from knn.core.log import logger
from knn.core.project import Project
from knn.script.document import SceneScript


@dataclass(frozen=True)
class RecordingSource:
    """Supplies takes by extracting each sentence from the teacher's audio recordings."""

    project: Project
    directory: RecordingDirectory
    name_groups: NameGroups

    def get_or_create_takes(self, scene_scripts: Sequence[SceneScript]) -> list[Takes]:
        self.directory.require_valid()
        diagnostics, takes = list(self._check_scenes_recorded(scene_scripts)), []
        for alignment in map(self.align_scene, scene_scripts):
            diagnostics += self._check_alignment(alignment)
            if not diagnostics:
                _warn_of_unused_audio(alignment)
                takes.append(_get_takes(alignment))
        raise_if_errors(diagnostics)
        return takes

    def get_existing_takes(self, scene_script: SceneScript) -> Takes:
        return _get_takes(self._load_alignment(scene_script))

    def align_scene(self, scene_script: SceneScript) -> SceneAlignment:
        """Locate the scene's sentences in its audio files by speech recognition, and return them.

        Stored results are reused. A file that has them is searched again only to verify its
        numbers, or if some sentence has been found in no file.
        """
        alignment = self._load_alignment(scene_script)
        sentences = alignment.sentences
        for index, recording in enumerate(alignment.recordings):
            is_superseded = SceneAlignment(scene_script, alignment.recordings[:index]).is_complete
            is_new = not recording.accepted_readings
            if (is_new or recording.list_unverified_readings(sentences)) and not is_superseded:
                recording.align(sentences, self.name_groups)
        for recording in alignment.recordings:
            if not alignment.is_complete:
                recording.align(sentences, self.name_groups)
        return alignment

    def _load_alignment(self, scene_script: SceneScript) -> SceneAlignment:
        """Return the scene's recordings with their stored sentence times, without aligning."""
        paths = self.directory.list_files(scene_script.scene)
        return SceneAlignment(scene_script, [Recording(self.project, path) for path in paths])

    def _check_scenes_recorded(self, scene_scripts: Sequence[SceneScript]) -> Iterator[Diagnostic]:
        unrecorded_scenes = [
            scene_script.scene
            for scene_script in scene_scripts
            if scene_script.sentences and not self.directory.list_files(scene_script.scene)
        ]
        if unrecorded_scenes:
            message = f"There is no recording of: {', '.join(unrecorded_scenes)}."
            hint = (
                "Record these scenes with 'record', or render without audio with --no-voice. To "
                'use the synthetic voice for them, set unrecorded = "synthetic" under [voice].'
            )
            yield Diagnostic("missing-recording", message, hint, self.directory.path)

    def _check_alignment(self, alignment: SceneAlignment) -> Iterator[Diagnostic]:
        """Yield an error for each unusable file and unmatched sentence in a scene's recordings.

        Yield nothing if every sentence has accepted audio, or if the scene has no recordings.
        """
        scene_script, recordings = alignment.scene_script, alignment.recordings
        if alignment.is_complete or not recordings:
            return
        for recording in recordings:
            # Of the numbered attempts, only the latest is reported.
            is_reported = recording is recordings[0] or not parse_attempt_number(recording.path)
            if recording.diagnostic and is_reported:
                yield recording.diagnostic
        scene_paths = self.directory.scene_files[scene_script.scene]
        whole = next((recording for recording in recordings if recording.path in scene_paths), None)
        if not whole or whole.accepted_readings or whole.rejected_readings:
            yield from self._check_sentences(alignment, whole)
        elif not whole.diagnostic:
            message = (
                "None of the scene's sentences was recognised in this recording. "
                f"It should begin, at about 0:00, with “{scene_script.sentences[0].written}”"
            )
            hint = f"'words {scene_script.scene}' prints the text to read."
            yield Diagnostic("unrecognised-recording", message, hint, whole.path)

    def _check_sentences(
        self, alignment: SceneAlignment, scene_recording: Recording | None
    ) -> Iterator[Diagnostic]:
        """Yield an error for each sentence that is missing, misread or has an unconfirmed number.

        `scene_recording` is the audio file of the whole scene, if any. It gives the time at which a
        missing sentence was expected.
        """
        scene_script, queries = alignment.scene_script, alignment.get_number_queries()
        scene_alignment = SceneAlignment(scene_script, [scene_recording] if scene_recording else [])
        directory = format_path(self.directory.path / scene_script.scene)
        method = f"with 'record {scene_script.scene}', or save it as a file in {directory}."
        expected_seconds = 0.0
        for sentence in scene_script.sentences:
            if not alignment.find_accepted(sentence.spoken):
                code, hint = "missing-sentence", f"Record it {method}"
                if query := queries.get(sentence.spoken):
                    code, hint = "unconfirmed-number", f"Otherwise, record it again {method}"
                    reason = f"has a number that needs your confirmation. {_describe_query(query)}"
                elif match := alignment.find_rejected(sentence.spoken):
                    code, hint = "sentence-mismatch", f"Play it, and keep or replace it {method}"
                    reason = f"does not match its recording. {_describe_match(match)}"
                elif scene_recording:
                    path, time = format_path(scene_recording.path), expected_seconds
                    reason = f"is missing from {path}, at about {format_timestamp(time)}."
                else:
                    reason = "has not been recorded."
                message = f"“{sentence.written}” {reason}"
                yield Diagnostic(code, message, hint, scene_script.file, sentence.line)
            if scene_match := scene_alignment.find_best_match(sentence.spoken):
                expected_seconds = scene_match.reading.end


def _get_takes(alignment: SceneAlignment) -> Takes:
    matches = alignment.get_accepted_matches()
    return {spoken: match.recording.get_take(match.reading) for spoken, match in matches.items()}


def _warn_of_unused_audio(alignment: SceneAlignment) -> None:
    """Warn of each retake that awaits a number's confirmation, and of each unused audio file.

    Every sentence of `alignment` must have accepted audio. Unused numbered files are exempt.
    """
    matches = alignment.get_accepted_matches()
    for spoken, query in alignment.get_number_queries().items():
        used_path = format_path(matches[spoken].recording.path)
        logger.warning(f"{used_path} is used until you confirm a number. {_describe_query(query)}")
    for recording in alignment.recordings:
        is_used = any(match.recording is recording for match in matches.values())
        # Numbered files are attempts, and most of those are meant to be superseded.
        if not is_used and not parse_attempt_number(recording.path):
            reason = _explain_unused(recording)
            logger.warning(f"{format_path(recording.path)} is not used. {reason}")


def _describe_query(query: SentenceMatch) -> str:
    return (
        f"{_describe_match(query)} Listen to it. "
        f"If every word is correct, run 'record --confirm {query.confirmation_code}'."
    )


def _describe_match(match: SentenceMatch) -> str:
    """Return a message that gives the file, time and reason of a rejected recorded sentence."""
    assert match.reading.fault
    return f"In {format_path(match.recording.path)} at {_describe_fault(match.reading.fault)}"


def _describe_fault(fault: Fault) -> str:
    return f"{format_timestamp(fault.at)}, {fault.description}"


def _explain_unused(recording: Recording) -> str:
    if recording.diagnostic:
        return recording.diagnostic.message
    if faults := [reading.fault for reading in recording.rejected_readings if reading.fault]:
        return f"At {_describe_fault(faults[-1])}"
    return "It contains no sentence of the script that a later file does not replace."
