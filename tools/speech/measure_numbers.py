"""Counts the wrong numbers that pass the number check, and the correct ones that it queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from human_speech import read_spoken_number, read_telephone_prompts
from number_pairs import TEEN_TY_PAIRS, list_sentence_pairs
from simulated_reader import SimulatedReader

from knn.audio.alignment.aligner import find_readings
from knn.audio.alignment.number_check import NumberScore, score_numbers
from knn.audio.alignment.number_confusables import has_number
from knn.audio.takes import Samples


@dataclass(frozen=True)
class Trial:
    category: str
    audio: Samples
    spoken: str  # what `audio` says
    script: str  # what it is checked against


def generate_pair_trials(reader: SimulatedReader, poor_room: bool) -> Iterator[Trial]:
    """Yield test cases from pairs of sentences that differ in one number, such as 15 and 50.

    The audio of each is paired with both texts. `poor_room` adds noise, echo and speed.
    """
    for seed, (category, *pair) in enumerate(list_sentence_pairs()):
        for spoken in pair:
            audio = _synthesize_audio(reader, spoken, poor_room, seed)
            yield from (Trial(category, audio, spoken, script) for script in pair)


def generate_lesson_trials(
    reader: SimulatedReader, poor_room: bool, sentences: Iterable[str]
) -> Iterator[Trial]:
    """Yield a test case (synthesized audio and correct text) for each sentence with a number."""
    for seed, spoken in enumerate(filter(has_number, sentences)):
        yield Trial("lesson", _synthesize_audio(reader, spoken, poor_room, seed), spoken, spoken)


def generate_human_trials(root: Path) -> Iterator[Trial]:
    """Yield test cases of numbers in human speech, from Debian's Asterisk sounds under `root`.

    A -teen or -ty word is paired with both texts (15 and 50), and a prompt with its correct text.
    """
    for pair in TEEN_TY_PAIRS:
        for spoken, confusable in permutations(pair):
            audio = read_spoken_number(root, spoken)
            yield from (Trial("teen/ty", audio, spoken, script) for script in (spoken, confusable))
    for spoken, audio in read_telephone_prompts(root):
        if has_number(spoken):
            yield Trial("prompts", audio, spoken, spoken)


def report_trials(trials: Iterable[Trial]) -> None:
    """Run the aligner and its number check on `trials`, and print how many pass in each category.

    Also print each wrong number that the check accepts, and each correct one that it rejects.
    """
    results: dict[tuple[str, bool], list[NumberScore | None]] = defaultdict(list)
    for trial in trials:
        score, is_correct = _find_worst_score(trial), trial.spoken == trial.script
        results[trial.category, is_correct].append(score)
        if score and score.is_unambiguous != is_correct:
            print(f"  {trial.spoken!r} as {trial.script!r}: {score}", flush=True)
    for (category, is_correct), outcomes in sorted(results.items()):
        scores = list(filter(None, outcomes))
        margins = [score.margin for score in scores]
        print(
            f"{category}, {'correct' if is_correct else 'wrong'}: of {len(outcomes)}, "
            f"{len(scores)} pass the first pass and "
            f"{sum(score.is_unambiguous for score in scores)} also pass the number check"
            + ("" if is_correct or not scores else f" (largest margin {max(margins):.0f})")
        )


def _find_worst_score(trial: Trial) -> NumberScore | None:
    """Return the score of the trial's most ambiguous number, or None if the aligner rejects it."""
    readings = find_readings(trial.audio, [trial.script], ())
    if not (valid_readings := [reading for reading in readings if not reading.fault]):
        return None
    scores = score_numbers(trial.audio, valid_readings[-1])
    return min(scores, key=lambda score: (score.is_unambiguous, score.margin))


def _synthesize_audio(reader: SimulatedReader, spoken: str, poor_room: bool, seed: int) -> Samples:
    recording = reader.synthesize_recording([spoken])
    return (recording.simulate_poor_room(seed) if poor_room else recording).audio
