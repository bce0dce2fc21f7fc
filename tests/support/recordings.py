"""Fixtures for a lesson with simulated recordings. A conftest.py imports them to use them."""

from dataclasses import dataclass

import pytest

from knn.core.project import BUNDLED_DIRECTORY
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_recording_source, prepare_takes
from tests.support.diagnostics import collect_diagnostics
from tests.support.probes import add_scene, set_cuts
from tools.speech.simulated_reader import SimulatedReader

# Sentences of the default script, so that the bundled takes can serve as recordings.
VOTE = "Each gets one vote."
ISLANDS = "But why are there 4 little islands?"
CLASS_B = "So the point gets class B."
NO_ERRORS = "So does every dot, so there are no mistakes."
FIFTEEN = "Keep going, to 15."

SCENE_SCRIPT = f"""{VOTE} But why are there [first] 4 little islands? [pause 2]
So the [second] point gets class B."""
SCENE_BODY = """
    self.at("first", FadeIn(Square(4, color="#FF0000", fill_opacity=1)))
    self.at("second")
"""


@dataclass
class TalkLesson:
    """A lesson whose only cut has one short scene, 'talk'."""

    workspace: object
    reader: SimulatedReader

    @property
    def project(self):
        return self.workspace.project

    @property
    def recordings_directory(self):
        return self.project.recordings_directory

    def add_recording(self, *sentences, name="talk.wav", gaps=()):
        """Save and return a simulated recording of `sentences`; by default, of the whole scene."""
        recording = self.reader.synthesize_recording(sentences or (VOTE, ISLANDS, CLASS_B), gaps)
        recording.save(self.recordings_directory / name)
        return recording

    def edit_script(self, old, new):
        """Replace `old` in the script of 'talk', which is the last in the file."""
        path = self.project.script_file
        before, separator, after = path.read_text("utf-8").rpartition(old)
        assert separator and "## talk" in before, f"'talk' does not contain {old!r}"
        path.write_text(before + new + after, "utf-8")

    def add_voice_setting(self, line):
        self.workspace.replace_text("assets/lesson.toml", "[voice]\n", f"[voice]\n{line}\n")

    def prepare_narration(self, voiced=True, **options):
        return prepare_takes(load_lesson(self.project, **options), voiced=voiced)

    def build_timeline(self, fps=60):
        return self.prepare_narration().build_timeline("talk", fps)

    def list_narrated_sentences(self):
        return [utterance.sentence.written for utterance in self.build_timeline().utterances]

    def align_scene(self):
        lesson = load_lesson(self.project)
        return create_recording_source(lesson).align_scene(lesson.script.scene_scripts["talk"])

    def confirm_queries(self):
        for query in self.align_scene().get_number_queries().values():
            query.recording.confirm_reading(query.reading)

    def collect_diagnostics(self):
        return collect_diagnostics(self.prepare_narration)


@pytest.fixture(scope="session")
def reader(default_lesson):
    project = default_lesson.project
    assert project.source_directory != BUNDLED_DIRECTORY  # the reader can add takes to it
    return SimulatedReader(default_lesson.settings.voice, project.takes_directory)


@pytest.fixture
def talk(workspace, reader):
    add_scene(workspace, "talk", SCENE_BODY, SCENE_SCRIPT)
    set_cuts(workspace, clip=["talk"])
    return TalkLesson(workspace, reader)


@pytest.fixture
def ambiguous_recording(talk, reader):
    """Make FIFTEEN the scene's only sentence, and return a recording of it that also fits "50"."""
    talk.edit_script(SCENE_SCRIPT, "[first] Keep going, [second] to 15.")
    return reader.synthesize_recording([FIFTEEN]).simulate_poor_room()
