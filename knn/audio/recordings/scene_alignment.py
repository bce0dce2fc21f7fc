"""Selects the reading to use for each sentence of a scene, among all of its recordings."""

from collections.abc import Callable
from dataclasses import dataclass

from knn.audio.alignment.readings import Reading
from knn.audio.recordings.recording import Recording
from knn.core.digests import compute_digest
from knn.script.document import SceneScript

CONFIRMATION_CODE_LENGTH = 8


@dataclass(frozen=True)
class SentenceMatch:
    """One timed occurrence of a script sentence, with the recording that contains it."""

    recording: Recording
    reading: Reading

    @property
    def confirmation_code(self) -> str:
        """The code for `record --confirm`: a digest of the audio file and the sentence's text."""
        digest = compute_digest(self.recording.content_digest, self.reading.spoken)
        return digest[:CONFIRMATION_CODE_LENGTH]


@dataclass(frozen=True)
class SceneAlignment:
    """Looks up a scene's sentences in its recordings, by their spoken text.

    The first recording with a matching reading takes priority, and within it the last reading.
    """

    scene_script: SceneScript
    recordings: list[Recording]

    @property
    def sentences(self) -> list[str]:
        """The distinct spoken texts of the scene, in script order."""
        return list(dict.fromkeys(sentence.spoken for sentence in self.scene_script.sentences))

    @property
    def is_complete(self) -> bool:
        return all(map(self.find_accepted, self.sentences))

    def find_accepted(self, spoken: str) -> SentenceMatch | None:
        return _find_match(spoken, self.recordings, lambda recording: recording.accepted_readings)

    def find_rejected(self, spoken: str) -> SentenceMatch | None:
        return _find_match(spoken, self.recordings, lambda recording: recording.rejected_readings)

    def find_best_match(self, spoken: str) -> SentenceMatch | None:
        """Return where the sentence `spoken` is read correctly or else misread, or None."""
        return self.find_accepted(spoken) or self.find_rejected(spoken)

    def get_accepted_matches(self) -> dict[str, SentenceMatch]:
        """Return the recorded occurrence to use for each correctly read sentence, by its text."""
        return {spoken: match for spoken in self.sentences if (match := self.find_accepted(spoken))}

    def get_number_queries(self) -> dict[str, SentenceMatch]:
        """Return the recorded sentences with an ambiguous number that needs confirming, by text.

        A sentence is omitted if a recording of equal or higher priority has it accepted.
        """
        queries = {}
        for spoken in self.sentences:
            for recording in self.recordings:
                if any(reading.spoken == spoken for reading in recording.accepted_readings):
                    break
                if match := _find_match(spoken, [recording], _list_queried_readings):
                    queries[spoken] = match
                    break
        return queries


def _find_match(
    spoken: str, recordings: list[Recording], get_readings: Callable[[Recording], list[Reading]]
) -> SentenceMatch | None:
    for recording in recordings:
        if readings := [reading for reading in get_readings(recording) if reading.spoken == spoken]:
            return SentenceMatch(recording, max(readings, key=lambda reading: reading.start))
    return None


def _list_queried_readings(recording: Recording) -> list[Reading]:
    return [
        reading
        for reading in recording.rejected_readings
        if reading.fault and reading.fault.is_number_query
    ]
