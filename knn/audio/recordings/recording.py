"""Aligns one recording file, which is never modified. Results are keyed by its content digest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from knn.audio.alignment.number_confusables import has_number
from knn.audio.alignment.readings import Fault, Reading
from knn.audio.alignment.recogniser import require_recogniser
from knn.audio.alignment.words import NameGroups, restore_class_letters
from knn.audio.recordings.alignment_file import (
    find_conflicting_reading,
    is_overlapping,
    read_alignment_file,
    write_alignment_file,
)
from knn.audio.recordings.audio_file import DecodedAudio
from knn.audio.recordings.processing import (
    InvalidAudioError,
    extract_take,
    is_clipped,
    read_audio,
    require_intact_samples,
    slice_audio,
)
from knn.audio.takes import Samples, Span, Take
from knn.core.diagnostics import Diagnostic, format_path
from knn.core.digests import compute_digest, compute_file_digest
from knn.core.fingerprints import compute_code_digest
from knn.core.log import logger
from knn.core.project import Project


@dataclass
class Recording:
    """A teacher's audio file, with the script sentences found in it. `align` searches for them."""

    project: Project
    path: Path
    rejected_readings: list[Reading] = field(default_factory=list)
    diagnostic: Diagnostic | None = None  # set if the whole file is unusable
    is_aligned: bool = False

    @cached_property
    def content_digest(self) -> str:
        return compute_file_digest(self.path)

    @property
    def samples(self) -> Samples:
        return self._audio.samples

    @cached_property
    def stored_readings(self) -> list[Reading]:
        """The timed sentences saved for this audio file, including any with unverified numbers."""
        return read_alignment_file(self._alignment_path)

    @property
    def accepted_readings(self) -> list[Reading]:
        return list(filter(_is_verified, self.stored_readings))

    def list_unverified_readings(self, sentences: Sequence[str]) -> list[Reading]:
        """Return the saved occurrences of `sentences` whose numbers are not yet verified."""
        return [
            reading
            for reading in self.stored_readings
            if reading.spoken in sentences and not _is_verified(reading)
        ]

    def align(self, sentences: Sequence[str], name_groups: NameGroups) -> None:
        """Find `sentences` in the audio by speech recognition, and save the correct ones' times.

        Misreadings go in `rejected_readings`, and an unusable file sets `diagnostic`. `name_groups`
        are sets of names that must not be accepted for each other. Later calls do nothing.
        """
        if self.is_aligned:
            return
        self.is_aligned = True
        readings, error_args = self._get_or_compute(
            lambda: self._run_first_pass(sentences, name_groups), sentences, name_groups
        )
        stored_sentences = {reading.spoken for reading in self.stored_readings}
        new_readings = [
            self._check_conflicts(reading, readings)
            for reading in readings
            if reading.spoken not in stored_sentences
        ]
        if error_args:
            code, message, hint = error_args
            self.diagnostic = Diagnostic(code, message, hint, self.path)
            return
        candidates = [*self.list_unverified_readings(sentences), *new_readings]
        results = {reading: self._check_numbers(reading) for reading in candidates}
        self.rejected_readings = [result for result in results.values() if result.fault]
        if passed := {reading: result for reading, result in results.items() if not result.fault}:
            unchanged = [reading for reading in self.stored_readings if reading not in passed]
            self._store_readings([*unchanged, *passed.values()])

    def approve_span(self, spoken: str, span: Span) -> bool:
        """Save the time range `span` as the teacher-approved audio of the sentence `spoken`.

        Its words are timed but not checked. Return False, and save nothing, if they cannot be
        timed.
        """
        require_recogniser()
        from knn.audio.alignment.aligner import force_align

        if reading := force_align(self.samples, span, spoken):
            self.confirm_reading(reading)
        return reading is not None

    def confirm_reading(self, reading: Reading) -> None:
        """Save the timed sentence `reading` as teacher-approved, replacing any that it overlaps."""
        confirmed = replace(reading, fault=None, verified_by="teacher")
        disjoint = [
            stored for stored in self.stored_readings if not is_overlapping(stored, reading)
        ]
        self._store_readings([*disjoint, confirmed])

    def get_take(self, reading: Reading) -> Take:
        """Return the take extracted from this audio for the timed sentence `reading`, cached."""

        def compute_take() -> Take:
            require_recogniser()  # its extra also provides the loudness meter
            return extract_take(self.samples, reading)

        return self._get_or_compute(compute_take, reading)

    def _run_first_pass(
        self, sentences: Sequence[str], name_groups: NameGroups
    ) -> tuple[list[Reading], tuple[str, ...]]:
        """Find `sentences` in the audio by speech recognition, before the stricter number check.

        Return the occurrences and (), or for an unusable file [] and an error's code, message and
        hint. The error is returned, and not raised, so that it is cached too.
        """
        try:
            audio = require_intact_samples(self._audio)
        except InvalidAudioError as error:
            return [], error.args
        if is_clipped(audio):
            message = "This recording is clipped: the input level was too high."
            hint = "Lower the microphone's gain or move further away, and record it again."
            return [], ("clipped-recording", message, hint)
        require_recogniser()
        from knn.audio.alignment.aligner import find_readings

        logger.info(f"Aligning {format_path(self.path)}")
        readings = find_readings(audio, sentences, name_groups)
        return [_check_clipping(audio, reading) for reading in readings], ()

    def _check_conflicts(self, reading: Reading, all_readings: list[Reading]) -> Reading:
        """Return `reading`, marked as rejected if its audio was accepted earlier as other words.

        `all_readings` is every sentence that the same search found in this recording.
        """
        if not (conflict := find_conflicting_reading(reading, all_readings, self.stored_readings)):
            return reading
        clause = f"it was read as “{restore_class_letters(conflict.spoken)}”"
        return replace(reading, fault=Fault(conflict.start, clause))

    def _check_numbers(self, reading: Reading) -> Reading:
        """Return `reading`, marked as rejected if one of its numbers could be heard as another."""

        def compute_result() -> Reading:
            require_recogniser()
            from knn.audio.alignment.number_check import check_numbers

            return check_numbers(self.samples, reading)

        if reading.fault or _is_verified(reading):
            return reading
        return self._get_or_compute(compute_result, "numbers", reading)

    def _store_readings(self, readings: list[Reading]) -> None:
        write_alignment_file(self._alignment_path, self.path, readings)
        self.stored_readings = readings

    def _get_or_compute[T](self, compute: Callable[[], T], *key_parts: object) -> T:
        key = compute_digest(_compute_aligner_digest(), self.content_digest, key_parts)
        return self.project.cache.get_or_compute(key, compute)

    @cached_property
    def _audio(self) -> DecodedAudio:
        return read_audio(self.path)

    @property
    def _alignment_path(self) -> Path:
        return self.project.alignments_directory / f"{self.content_digest}.json"


def _check_clipping(audio: Samples, reading: Reading) -> Reading:
    if not is_clipped(slice_audio(audio, (reading.start, reading.end))):
        return reading
    clause = "the audio is clipped, because the input level was too high"
    return replace(reading, fault=Fault(reading.start, clause))


def _is_verified(reading: Reading) -> bool:
    return bool(reading.verified_by) or not has_number(reading.spoken)


@cache
def _compute_aligner_digest() -> str:
    return compute_digest(compute_code_digest("audio"), compute_code_digest("language"))
