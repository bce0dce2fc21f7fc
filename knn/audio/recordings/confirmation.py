"""Stores a teacher's answers to number queries, for `record --confirm`."""

from collections.abc import Iterable, Sequence

from knn.audio.recordings.scene_alignment import SentenceMatch
from knn.audio.recordings.source import RecordingSource
from knn.core.diagnostics import Diagnostic, raise_if_errors
from knn.script.document import SceneScript


def confirm_numbers(
    source: RecordingSource, scene_scripts: Iterable[SceneScript], codes: Sequence[str]
) -> list[SentenceMatch]:
    """Accept recorded sentences with an ambiguous number, on the teacher's word, and return them.

    Each of `codes` is a confirmation code that `check` printed for one sentence. Raise
    `LessonError`, and confirm nothing, if one matches no current audio and text. Idempotent.
    """
    source.directory.require_valid()
    matches_by_code = {
        match.confirmation_code: match
        for alignment in map(source.align_scene, scene_scripts)
        for matches in (alignment.get_accepted_matches(), alignment.get_number_queries())
        for match in matches.values()
    }
    hint = "The code changes when the sentence or its audio does. Run 'check' for current codes."
    raise_if_errors(
        Diagnostic("unknown-confirmation", f"--confirm {code} matches no queried sentence.", hint)
        for code in codes
        if code not in matches_by_code
    )
    selected_matches = [matches_by_code[code] for code in dict.fromkeys(codes)]
    for match in selected_matches:
        if match.reading.fault:
            match.recording.confirm_reading(match.reading)
    return selected_matches
