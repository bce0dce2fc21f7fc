"""Supplies takes in the synthetic voice, synthesizing the missing ones into assets/voice/."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from knn.audio.extras import require_extra
from knn.audio.sources import Takes
from knn.audio.synthesis import Synthesizer, VoiceUnavailableError, resolve_speaker_id
from knn.audio.takes import get_take_path, read_take, write_take
from knn.config.schema import Voice
from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import Diagnostic, LessonError, raise_if_errors
from knn.core.log import logger
from knn.core.project import Project
from knn.script.document import SceneScript


@dataclass(frozen=True)
class PiperSource:
    """Supplies takes in a Piper text-to-speech voice, synthesizing those that have no file yet."""

    project: Project
    voice: Voice
    settings_file: SettingsFile

    def get_or_create_takes(self, scene_scripts: Sequence[SceneScript]) -> list[Takes]:
        takes_by_scene = list(map(self.get_existing_takes, scene_scripts))
        existing = {spoken for takes in takes_by_scene for spoken in takes}
        missing = [spoken for spoken in _list_spoken_texts(scene_scripts) if spoken not in existing]
        if not missing:
            return takes_by_scene
        self._synthesize_takes(missing)
        return list(map(self.get_existing_takes, scene_scripts))

    def get_existing_takes(self, scene_script: SceneScript) -> Takes:
        return {
            spoken: take
            for spoken in _list_spoken_texts([scene_script])
            if (take := read_take(self.get_take_path(spoken)))
        }

    def get_take_path(self, spoken: str) -> Path:
        """Return the path of the take of the sentence `spoken`: the lesson's, or else bundled.

        If neither exists, return the path at which to write it.
        """
        project = self.project
        lesson_path = get_take_path(project.takes_directory, spoken, self.voice)
        return project.find_asset(lesson_path.relative_to(project.assets_directory).as_posix())

    def list_missing_sentences(self, scene_scripts: Sequence[SceneScript]) -> list[str]:
        """Return the spoken texts that have no take. Raise `LessonError` for an invalid take."""
        texts = _list_spoken_texts(scene_scripts)
        missing = [spoken for spoken in texts if not read_take(self.get_take_path(spoken))]
        self._reject_invalid_takes(missing)
        return missing

    def count_missing_takes(self, scene_scripts: Sequence[SceneScript]) -> int:
        """Return how many distinct sentences have no take file. No file is validated."""
        texts = _list_spoken_texts(scene_scripts)
        return sum(not self.get_take_path(spoken).exists() for spoken in texts)

    def install_voice(self) -> None:
        """Install Piper and download the voice if necessary. Raise `LessonError` on failure."""
        if self.project.source_directory != self.project.working_directory:
            message = "A take that is bundled with knn-explainer is missing or corrupt."
            hint, path = "Reinstall the package.", self.project.takes_directory
            raise LessonError(Diagnostic("missing-bundled-take", message, hint, path))
        require_extra("voice", "Synthesizing a sentence needs Piper, which is not installed.")
        try:
            resolve_speaker_id(self.voice)
        except VoiceUnavailableError as error:
            key = "voice", error.setting
            diagnostic = self.settings_file.create_diagnostic(key, "voice-unavailable", *error.args)
            raise LessonError(diagnostic) from None

    def _synthesize_takes(self, sentences: Sequence[str]) -> None:
        self._reject_invalid_takes(sentences)
        self.install_voice()
        logger.info("Loading the voice")
        synthesizer = Synthesizer(self.voice)
        for number, spoken in enumerate(sentences, start=1):
            logger.info(f"Synthesizing {number}/{len(sentences)}: {spoken}")
            audio, spans = synthesizer.synthesize(spoken)
            self._reject_invalid_takes([spoken])  # again, since this loop can run for minutes
            path = self.get_take_path(spoken)
            if not path.exists():  # a concurrent preview may have written it
                write_take(path, spoken, self.voice, audio, spans)

    def _reject_invalid_takes(self, sentences: Iterable[str]) -> None:
        """Raise `LessonError` if the take file of any of `sentences` exists but is invalid.

        It may be a user's recording, so it must not be overwritten.
        """
        message = "This file has a take's name, but it is corrupt or contains other audio."
        hint = (
            "Move it out of this directory or delete it, and the sentence will be synthesized "
            "again. Your own recordings belong in assets/recordings/."
        )
        paths = filter(os.path.lexists, map(self.get_take_path, sentences))
        raise_if_errors(
            Diagnostic("invalid-take", message, hint, path) for path in paths if not read_take(path)
        )


def _list_spoken_texts(scene_scripts: Sequence[SceneScript]) -> list[str]:
    """Return the distinct spoken sentences, in script order."""
    sentences = (sentence for script in scene_scripts for sentence in script.sentences)
    return list(dict.fromkeys(sentence.spoken for sentence in sentences))
