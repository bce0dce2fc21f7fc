"""Selects an audio source for each scene of a lesson, and obtains its takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from knn.audio.piper_source import PiperSource
from knn.audio.recordings.directory import RecordingDirectory
from knn.audio.recordings.source import RecordingSource
from knn.audio.sources import SilentSource, Takes, TakeSource
from knn.audio.timeline import Timeline, build_timeline
from knn.core.log import logger
from knn.lesson.lesson import Lesson
from knn.script.document import SceneScript


@dataclass(frozen=True)
class Narration:
    """A lesson with a take for every sentence of its scenes."""

    lesson: Lesson
    takes: Mapping[str, Takes]  # by scene
    synthesized_count: int = 0  # takes that Piper had to create

    def build_timeline(self, scene: str, fps: int) -> Timeline:
        return build_timeline(self.lesson.script.scene_scripts[scene], self.takes[scene], fps)


def prepare_takes(lesson: Lesson, *, voiced: bool = True) -> Narration:
    """Return a take for every sentence, from the teacher's recordings or else from text-to-speech.

    Takes that do not exist yet are created. Unless `voiced`, every take is silence.
    """
    if not voiced:
        silent_source = SilentSource(lesson.settings.voice.pace)
        return Narration(lesson, _collect_takes(silent_source, lesson.list_scene_scripts()))
    takes = align_recordings(lesson)
    piper, scripts = create_piper_source(lesson), _list_synthesized_scripts(lesson)
    missing_count = piper.count_missing_takes(scripts)
    return Narration(lesson, takes | _collect_takes(piper, scripts), missing_count)


def prepare_preview_takes(lesson: Lesson, scene: str, *, voiced: bool) -> tuple[Narration, bool]:
    """Return narration for a quick preview of `scene`: existing takes, and silence for the rest.

    Also return whether `prepare_takes` could improve on it, which is always so for a recorded
    scene. Unless `voiced`, every take is silence and that flag is False.
    """
    scene_script = lesson.script.scene_scripts[scene]
    takes = SilentSource(lesson.settings.voice.pace).get_existing_takes(scene_script)
    is_incomplete = False
    script = replace(lesson.script, scene_scripts={scene: scene_script})  # less to send to a worker
    lesson = replace(lesson, script=script, scenes=(scene,))
    if voiced:
        is_recorded = bool(list_recorded_scenes(lesson))
        source = create_recording_source(lesson) if is_recorded else create_piper_source(lesson)
        existing_takes = source.get_existing_takes(scene_script)
        is_incomplete = is_recorded or len(existing_takes) < len(takes)
        takes |= existing_takes
    return Narration(lesson, {scene: takes}), is_incomplete


def align_recordings(lesson: Lesson) -> dict[str, Takes]:
    """Align the teacher's recordings with the script's words, and return the takes by scene.

    Raise `LessonError` for any invalid recording.
    """
    source = create_recording_source(lesson)
    for warning in source.directory.warnings:
        logger.warning(warning)
    return _collect_takes(source, lesson.list_scene_scripts(list_recorded_scenes(lesson)))


def list_missing_takes(lesson: Lesson) -> list[str]:
    """Return the spoken text of each sentence that text-to-speech (Piper) has yet to synthesize."""
    return create_piper_source(lesson).list_missing_sentences(_list_synthesized_scripts(lesson))


def list_recorded_scenes(lesson: Lesson) -> tuple[str, ...]:
    """Return the names of the scenes whose narration is the teacher's recording, not synthesized.

    That is all of them once any recording exists or `voice.recorded_by` is set. If
    `voice.unrecorded` is "synthetic", it is only those that have a recording.
    """
    voice, recordings = lesson.settings.voice, RecordingDirectory.from_project(lesson.project)
    if voice.unrecorded == "synthetic":
        return tuple(scene for scene in lesson.scenes if recordings.list_files(scene))
    return lesson.scenes if voice.recorded_by or recordings.is_in_use else ()


def create_piper_source(lesson: Lesson) -> PiperSource:
    return PiperSource(lesson.project, lesson.settings.voice, lesson.settings_file)


def create_recording_source(lesson: Lesson) -> RecordingSource:
    dataset = lesson.facts.dataset
    names = dataset.class_names, dataset.feature_names
    return RecordingSource(lesson.project, RecordingDirectory.from_project(lesson.project), names)


def format_voice_credit(lesson: Lesson) -> str:
    """Return the credit line that names the narrator: the teacher, the synthetic voice, or both."""
    voice, synthesized = lesson.settings.voice, _list_synthesized_scripts(lesson)
    piper = f"Piper’s {voice.name}" + (f", speaker {voice.speaker}" if voice.speaker else "")
    if len(synthesized) == len(lesson.scenes):
        return f"The voice is synthetic: {piper}."
    credit = f"Read by {voice.recorded_by or 'the teacher'}"
    if not synthesized:
        return credit.removesuffix(".") + "."
    if 2 * len(synthesized) <= len(lesson.scenes):
        titles = _format_titles(synthesized)
        return f"{credit}, except in {titles}, where the voice is synthetic: {piper}."
    titles = _format_titles(lesson.list_scene_scripts(list_recorded_scenes(lesson)))
    return f"{credit} in {titles}. Elsewhere the voice is synthetic: {piper}."


def _collect_takes(source: TakeSource, scripts: Sequence[SceneScript]) -> dict[str, Takes]:
    scenes = (script.scene for script in scripts)
    return dict(zip(scenes, source.get_or_create_takes(scripts), strict=True))


def _list_synthesized_scripts(lesson: Lesson) -> list[SceneScript]:
    recorded_scenes = list_recorded_scenes(lesson)
    return [script for script in lesson.list_scene_scripts() if script.scene not in recorded_scenes]


def _format_titles(scripts: Sequence[SceneScript]) -> str:
    *others, last = (f"“{script.title}”" for script in scripts)
    return f"{', '.join(others)} and {last}" if others else last
