"""Measures the accuracy of alignment. tools/speech/README.md has the methods and results."""

import shutil
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, cycle
from pathlib import Path
from random import Random

import mutations
import numpy as np
import pyloudnorm
from human_speech import read_sphinx_test_data, read_telephone_prompts
from measure_numbers import (
    generate_human_trials,
    generate_lesson_trials,
    generate_pair_trials,
    report_trials,
)
from simulated_reader import CODECS, SimulatedReader, SimulatedRecording, synthesize_cough

from knn.audio.alignment.aligner import find_readings
from knn.audio.recordings.processing import read_samples
from knn.audio.recordings.scene_alignment import SceneAlignment
from knn.audio.takes import SAMPLE_RATE, Samples
from knn.config.schema import Voice
from knn.core.project import BUNDLED, BUNDLED_DIRECTORY, Project
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_recording_source, prepare_takes

type Mutation = Callable[[str], str | None]
type WordStarts = dict[Path, dict[str, list[float]]]  # by recording, and then by sentence

CUE_TOLERANCE_SECONDS, FPS, MAX_RETAKES = 0.15, 60, 3
ACCEPTABLE_CATEGORIES = "correct", "function word", "cough"


@dataclass
class Simulator:
    """Simulates recordings with random pauses between the sentences."""

    reader: SimulatedReader
    poor_room: bool
    rng: Random = field(default_factory=lambda: Random(0))

    def create_recording(
        self, sentences: Sequence[str], coughs: bool = False
    ) -> SimulatedRecording:
        """Return a synthesized recording of `sentences`, with a random pause after each.

        If `coughs`, insert a cough before each sentence and another at its first comma.
        """
        gaps = [self.rng.uniform(0.2, 1.4) for _ in sentences]
        recording = self.reader.synthesize_recording(sentences, gaps)
        for index, spoken in enumerate(sentences if coughs else ()):
            for word_index in 0, len(spoken.partition(", ")[0].split()):
                cough_time = recording.word_starts[index][word_index] - 0.03
                recording = recording.insert_audio(synthesize_cough(index), cough_time)
        if self.poor_room:
            return recording.simulate_poor_room(self.rng.randrange(2**32))
        return recording


class RejectionCounter:
    """Counts the sentences that the aligner rejects, by test category, such as "wrong number"."""

    def __init__(self) -> None:
        self.total_counts: Counter[str] = Counter()
        self.rejected_counts: Counter[str] = Counter()

    def check_audio(self, category: str, audio: Samples, sentences: Sequence[str]) -> None:
        """Align `audio` with `sentences`, and count the rejected ones under the test `category`.

        Print each sentence that is wrongly accepted or wrongly rejected for that category.
        """
        readings = find_readings(audio, sentences, ())
        for spoken in sentences:
            faults = [reading.fault for reading in readings if reading.spoken == spoken]
            self.total_counts[category] += 1
            self.rejected_counts[category] += (is_rejected := all(faults))
            if is_rejected == (category in ACCEPTABLE_CATEGORIES):
                print(f"  {category}: {spoken} {[fault.what for fault in faults if fault] or ''}")

    def print_counts(self) -> None:
        for category, total in self.total_counts.items():
            print(f"{category}: rejected {self.rejected_counts[category]} of {total}")


def measure_simulated_rates(simulator: Simulator) -> None:
    """Print how often the aligner rejects correct and misread sentences, in synthesized speech.

    It uses the bundled script, without stored alignments or the separate check of numbers.
    """
    scenes = _list_sentences_by_scene(load_lesson(BUNDLED)).values()
    counter, mutations_by_category = RejectionCounter(), _create_mutations(list(chain(*scenes)))
    for sentences in scenes:
        counter.check_audio("correct", simulator.create_recording(sentences).audio, sentences)
        if with_commas := [spoken for spoken in sentences if ", " in spoken][::2]:
            recording = simulator.create_recording(with_commas, coughs=True)
            counter.check_audio("cough", recording.audio, with_commas)
        for category, mutate in mutations_by_category.items():
            # A mutation that produces another sentence of the scene would not be an error.
            pairs = [
                (spoken, mutated)
                for spoken in sentences
                if (mutated := mutate(spoken)) and mutated not in sentences
            ]
            if pairs := pairs[:: 2 if category.endswith("word") else 1]:
                originals, script = zip(*pairs, strict=True)
                counter.check_audio(category, simulator.create_recording(originals).audio, script)
    counter.print_counts()


def measure_human_rates(root: Path) -> None:
    """Print how often the aligner rejects correct and misread sentences, in human speech.

    The speech is from Debian packages unpacked at `root`. The separate check of numbers is not run.
    """
    for name, read_corpus, mutation_count in (
        ("pocketsphinx-testdata", read_sphinx_test_data, 12),
        ("asterisk-core-sounds-en-g722", read_telephone_prompts, 1),
    ):
        corpus, counter = list(read_corpus(root)), RejectionCounter()
        mutations_by_category = _create_mutations([text for text, _ in corpus])
        for text, audio in corpus:
            counter.check_audio("correct", audio, [text])
            for category, mutate in mutations_by_category.items():
                variants = {mutate(text) for _ in range(mutation_count)}
                for mutated in sorted(filter(None, variants)):
                    counter.check_audio(category, audio, [mutated])
        print(name)
        counter.print_counts()


def create_recorded_lesson(directory: Path, simulator: Simulator) -> None:
    """Create a renderable lesson with simulated recordings, and print the accuracy of its cues.

    Ambiguous numbers are confirmed, and rejected sentences are recorded again.
    """
    for name in ("assets", "scenes"):
        ignore = shutil.ignore_patterns("voice")
        shutil.copytree(BUNDLED_DIRECTORY / name, directory / name, ignore=ignore)
    lesson = load_lesson(Project(directory, directory))
    sentences_by_scene = _list_sentences_by_scene(lesson)
    word_starts: WordStarts = {}
    audio_seconds = 0.0
    for (scene, sentences), suffix in zip(sentences_by_scene.items(), cycle(CODECS), strict=False):
        recording = simulator.create_recording(sentences)
        path = recording.save(lesson.project.recordings_directory / f"{scene}{suffix}")
        word_starts[path] = dict(zip(sentences, recording.word_starts, strict=True))
        audio_seconds += len(recording.audio) / SAMPLE_RATE
    start_time = time.process_time()
    for scene in lesson.scenes:
        _align_scene(lesson, scene)
    cpu_seconds = time.process_time() - start_time
    print(f"{audio_seconds:.0f} s were aligned in {cpu_seconds:.1f} s of CPU.")
    for scene, sentences in sentences_by_scene.items():
        for spoken in (spoken for spoken in sentences for _ in range(MAX_RETAKES)):
            for query in _align_scene(lesson, scene).get_number_queries().values():
                print(f"Confirmed: {query.reading.spoken}")
                query.recording.confirm_reading(query.reading)
            if not _align_scene(lesson, scene).find_accepted(spoken):
                print(f"Replaced: {spoken}")
                number = len(word_starts)
                # Unique trailing spaces bypass the reader's cache of takes.
                recording = simulator.create_recording([spoken + " " * (number + 1)])
                path = lesson.project.recordings_directory / scene / f"{number}.wav"
                word_starts[recording.save(path)] = {spoken: recording.word_starts[0]}
    _print_cue_accuracy(lesson, word_starts)


def _print_cue_accuracy(lesson: Lesson, word_starts: WordStarts) -> None:
    narration, leads = prepare_takes(lesson), []
    for scene in lesson.scenes:
        timeline = narration.build_timeline(scene, FPS)
        matches = _align_scene(lesson, scene).get_accepted_matches()
        for utterance in timeline.utterances:
            match = matches[utterance.sentence.spoken]
            offset = utterance.start + utterance.take.spans[0][0] - match.reading.start
            starts, word_index = word_starts[match.recording.path][utterance.sentence.spoken], 0
            for word in utterance.sentence.words:
                for cue in word.cues:
                    leads.append(starts[word_index] + offset - timeline.cues[cue.name] / FPS)
                word_index += len(word.spoken.split())
    print(f"Cues: {len(leads)}. Seconds before their words, at 5, 50 and 95 %:", end=" ")
    print(np.percentile(leads, [5, 50, 95]).round(3))
    accurate_fraction = np.mean(np.abs(leads) <= CUE_TOLERANCE_SECONDS)
    print(f"Within {CUE_TOLERANCE_SECONDS} s of their words: {accurate_fraction:.1%}")


def _create_mutations(script: Sequence[str]) -> dict[str, Mutation]:
    rng = Random(0)
    return {
        "wrong number": lambda spoken: mutations.mutate_number(spoken, rng),
        "similar number": mutations.mutate_to_similar_number,
        "wrong class": mutations.mutate_class_letter,
        "function word": lambda spoken: mutations.mutate_function_word(spoken, rng),
        "wrong word": lambda spoken: mutations.mutate_content_word(spoken, script, rng),
    }


def _list_sentences_by_scene(lesson: Lesson) -> dict[str, list[str]]:
    return {
        scene: [sentence.spoken for sentence in lesson.script.scene_scripts[scene].sentences]
        for scene in lesson.scenes
    }


def _align_scene(lesson: Lesson, scene: str) -> SceneAlignment:
    return create_recording_source(lesson).align_scene(lesson.script.scene_scripts[scene])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "measurement",
        choices=["rates", "numbers", "queries", "people", "people-numbers", "lesson", "loudness"],
    )
    parser.add_argument(
        "path", nargs="?", type=Path, help="Debian's root, a new directory, or a video"
    )
    parser.add_argument("--voice", default="en_US-ljspeech-medium")
    parser.add_argument("--pace", type=float, default=1)
    parser.add_argument("--poor-room", action="store_true", help="add noise, echo and speed")
    parser.add_argument("--takes", type=Path, default=BUNDLED_DIRECTORY / ".cache" / "readers")
    options = parser.parse_args()
    reader = SimulatedReader(Voice(name=options.voice, pace=options.pace), options.takes)
    simulator = Simulator(reader, options.poor_room)

    match options.measurement:
        case "rates":
            measure_simulated_rates(simulator)
        case "numbers":
            report_trials(generate_pair_trials(reader, options.poor_room))
        case "queries":
            sentences = chain(*_list_sentences_by_scene(load_lesson(BUNDLED)).values())
            report_trials(generate_lesson_trials(reader, options.poor_room, sentences))
        case measurement if not options.path:
            parser.error(f"'{measurement}' needs a path")
        case "people":
            measure_human_rates(options.path)
        case "people-numbers":
            report_trials(generate_human_trials(options.path))
        case "lesson":
            create_recorded_lesson(options.path.absolute(), simulator)
        case "loudness":
            audio = read_samples(options.path)
            loudness = pyloudnorm.Meter(SAMPLE_RATE).integrated_loudness(audio)
            print(f"{loudness:.1f} LUFS, peak {20 * np.log10(abs(audio).max()):.1f} dBFS")


if __name__ == "__main__":
    main()
