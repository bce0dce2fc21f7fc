"""Transcribes the rendered video with Whisper, and fails unless the result matches the script.

Every number, class letter and technical term must match, and the word error rate must be under
1.5 %. Homophones match. tools/speech/README.md lists the dependencies.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np
from transcript_diff import Mismatch, find_mismatches, split_words

from knn.audio.synthesis import Synthesizer
from knn.audio.takes import Samples, get_take_path, write_take
from knn.audio.timeline import SENTENCE_GAP_SECONDS
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.digests import compute_digest
from knn.core.files import write_atomic
from knn.core.project import Project
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_lesson
from knn.lesson.narration import (
    create_piper_source,
    list_missing_takes,
    list_recorded_scenes,
    prepare_takes,
)

WHISPER_MODEL, WHISPER_SAMPLE_RATE, MAX_BATCH_SECONDS = "openai/whisper-small", 16_000, 28
MAX_WORD_ERROR_RATE = 0.015


@dataclass
class Clip:
    """The audio of one sentence, and the errors in Whisper's transcript of it."""

    scene: str
    spoken: str
    audio: Samples
    mismatches: list[Mismatch] = field(default_factory=list)

    @property
    def critical_count(self) -> int:
        return sum(mismatch.is_critical for mismatch in self.mismatches)

    @property
    def error_count(self) -> int:
        return sum(mismatch.error_count for mismatch in self.mismatches)

    def is_better_than(self, other: Clip) -> bool:
        return (self.critical_count, self.error_count) < (other.critical_count, other.error_count)


def decode_audio(path: Path) -> Samples:
    resampler = av.AudioResampler("fltp", "mono", WHISPER_SAMPLE_RATE)
    with av.open(path) as container:
        frames = container.decode(audio=0)
        blocks = [block for frame in frames for block in resampler.resample(frame)]
    return np.concatenate([block.to_ndarray()[0] for block in blocks], dtype=np.float32)


def read_take_clip(scene: str, spoken: str, path: Path) -> Clip:
    padding = round(SENTENCE_GAP_SECONDS / 2 * WHISPER_SAMPLE_RATE)
    return Clip(scene, spoken, np.pad(decode_audio(path), padding))


def read_take_clips(lesson: Lesson) -> Iterator[Clip]:
    source = create_piper_source(lesson)
    for scene in lesson.scenes:
        for sentence in lesson.script.scene_scripts[scene].sentences:
            yield read_take_clip(scene, sentence.spoken, source.get_take_path(sentence.spoken))


def read_video_clips(lesson: Lesson, cut: str) -> Iterator[Clip]:
    """Yield the audio of each sentence, extracted from the rendered video of `cut`."""
    path = lesson.project.output_directory / f"knn-{cut}.mp4"
    scenes = lesson.settings.cuts.get(cut, ())
    if not path.is_file():
        hint = "Render it, or use --takes."
        raise LessonError(Diagnostic("file-not-found", "This video does not exist.", hint, path))
    with av.open(path) as container:
        fps = round(float(container.streams.video[0].average_rate or 0))
        chapters = container.chapters()
        starts = [float(chapter["start"] * (chapter["time_base"] or 0)) for chapter in chapters]
    if len(starts) != len(scenes):
        message = f"This video has {len(starts)} chapters, but '{cut}' has {len(scenes)} scenes."
        raise LessonError(Diagnostic("stale-video", message, "Render it again.", path))
    track, narration = decode_audio(path), prepare_takes(lesson)
    for scene, scene_start in zip(scenes, starts, strict=True):
        if scene not in lesson.scenes:
            continue
        for utterance in narration.build_timeline(scene, fps).utterances:
            start = scene_start + utterance.start - SENTENCE_GAP_SECONDS / 2
            offset = round(start * WHISPER_SAMPLE_RATE)
            length = round((utterance.take.seconds + SENTENCE_GAP_SECONDS) * WHISPER_SAMPLE_RATE)
            yield Clip(scene, utterance.sentence.spoken, track[offset : offset + length])


def batch_clips(clips: Sequence[Clip]) -> Iterator[list[Clip]]:
    """Yield consecutive `clips` in batches of up to 28 s, since Whisper always processes 30 s."""
    batch: list[Clip] = []
    for clip in clips:
        sample_count = sum(len(member.audio) for member in [*batch, clip])
        if batch and sample_count > MAX_BATCH_SECONDS * WHISPER_SAMPLE_RATE:
            yield batch
            batch = []
        batch.append(clip)
    if batch:
        yield batch


@cache
def load_whisper() -> Any:
    from transformers import pipeline

    return pipeline("automatic-speech-recognition", model=WHISPER_MODEL)


def transcribe_clips(clips: Sequence[Clip], project: Project) -> None:
    """Transcribe `clips` with Whisper, and add differences from the script to their `mismatches`.

    Transcripts are cached by the audio's digest.
    """
    cache_directory = project.cache.directory.with_name("heard")
    for batch in batch_clips(clips):
        audio = np.concatenate([clip.audio for clip in batch])
        path = cache_directory / f"{compute_digest(WHISPER_MODEL, audio.tobytes())}.txt"
        if not path.exists():
            result = load_whisper()(audio, generate_kwargs={"language": "en", "num_beams": 1})
            write_atomic(path, result["text"].encode())
        for mismatch in find_mismatches([clip.spoken for clip in batch], path.read_text("utf-8")):
            batch[mismatch.sentence_index].mismatches.append(mismatch)


def print_mismatches(clips: Sequence[Clip]) -> None:
    for clip in clips:
        if clip.mismatches:
            print(f"{clip.scene}: {clip.spoken}", flush=True)
        for mismatch in clip.mismatches:
            expected, actual = " ".join(mismatch.expected), " ".join(mismatch.actual)
            marker = " (!)" if mismatch.is_critical else ""
            print(f"    '{expected}' was transcribed as '{actual}'{marker}", flush=True)


def resynthesize_takes(lesson: Lesson, clips: Sequence[Clip], max_attempts: int) -> None:
    """Synthesize each mistranscribed sentence of `clips` again, up to `max_attempts` times.

    Its take is replaced only by one whose Whisper transcript has fewer errors.
    """
    voice, source = lesson.settings.voice, create_piper_source(lesson)
    synthesizer = Synthesizer(voice)
    best_clips = {clip.spoken: clip for clip in clips if clip.mismatches}
    with TemporaryDirectory() as directory:
        for _ in range(max_attempts):
            new_clips = []
            for spoken, clip in best_clips.items():
                if clip.mismatches:
                    path = get_take_path(Path(directory), spoken, voice)
                    write_take(path, spoken, voice, *synthesizer.synthesize(spoken))
                    new_clips.append(read_take_clip(clip.scene, spoken, path))
            transcribe_clips(new_clips, lesson.project)
            for clip in new_clips:
                if clip.is_better_than(best_clips[clip.spoken]):
                    best_clips[clip.spoken], path = clip, source.get_take_path(clip.spoken)
                    write_atomic(path, Path(directory, path.name).read_bytes())
                    print(f"Replaced the take of: {clip.spoken}", flush=True)
    remaining = [clip for clip in best_clips.values() if clip.mismatches]
    print(f"Still mismatched, so reword or respell: {len(remaining)} of {len(best_clips)}.")
    print_mismatches(remaining)


def parse_arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help="only these scenes")
    parser.add_argument("--cut", default="lesson", help="transcribe out/knn-CUT.mp4")
    parser.add_argument("--takes", action="store_true", help="transcribe the takes, not a video")
    parser.add_argument("--match", default="", help="only sentences that contain this text")
    parser.add_argument(
        "--retake",
        type=int,
        default=0,
        metavar="N",
        help="then synthesize each mismatched sentence up to N times, and keep its best take",
    )
    return parser.parse_args()


def check_speech(options: Namespace) -> bool:
    """Compare Whisper's transcript of the narration with the script, and print the differences.

    Return whether every number, letter and technical term matches, and the word error rate is under
    `MAX_WORD_ERROR_RATE`.
    """
    lesson = load_lesson(Project.find(Path.cwd()), options.scenes)
    if (options.takes or options.retake) and list_recorded_scenes(lesson):
        message = "--takes and --retake are for the synthetic voice, and some scenes are recorded."
        hint = "Name the other scenes, or transcribe the video."
        raise LessonError(Diagnostic("conflicting-arguments", message, hint))
    if missing_takes := list_missing_takes(lesson):
        message = f"Sentences without a take: {len(missing_takes)}."
        raise LessonError(Diagnostic("missing-take", message, "Render the lesson first."))
    all_clips = read_take_clips(lesson) if options.takes else read_video_clips(lesson, options.cut)
    if not (clips := [clip for clip in all_clips if options.match in clip.spoken]):
        message = f"No sentence of the selected scenes matches --match '{options.match}'."
        raise LessonError(Diagnostic("no-matching-sentence", message))
    # By scene, so that a new take does not invalidate the cached batches of other scenes.
    for _, group in groupby(clips, key=lambda clip: clip.scene):
        transcribe_clips(scene_clips := list(group), lesson.project)
        print_mismatches(scene_clips)
    critical_count = sum(clip.critical_count for clip in clips)
    error_count = sum(clip.error_count for clip in clips)
    word_count = sum(len(split_words(clip.spoken)) for clip in clips)
    print(
        f"Word errors: {error_count} of {word_count} ({error_count / word_count:.2%}). "
        f"Critical mismatches (!): {critical_count}."
    )
    if error_count and options.retake:
        resynthesize_takes(lesson, clips, options.retake)
        print("Those figures predate the new takes: render, and run this check again.")
    return not critical_count and error_count / word_count < MAX_WORD_ERROR_RATE


if __name__ == "__main__":
    try:
        sys.exit(0 if check_speech(parse_arguments()) else 1)
    except LessonError as error:
        sys.exit(str(error))
