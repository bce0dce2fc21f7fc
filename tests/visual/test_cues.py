"""Animations wait for their cues, and any sentence can be deleted together with its cues."""

import random
from dataclasses import replace

import pytest

from knn.core.diagnostics import LessonError
from knn.core.project import BUNDLED
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.script.document import Sentence
from tests.support.diagnostics import expect_diagnostic
from tests.support.playback import (
    TINY_QUALITY,
    capture_display_lists,
    create_scene_factory,
    load_probe_lesson,
    run_scene_checks,
)
from tests.support.probes import SENTENCES

FIVE_CUE_BODY = """
    aside, square, board = Label("aside", xy(0, 2)), Square(color="#FF0000"), self.board(k=1)
    self.add(board.slider)
    self.at("first")
    self.at("aside", appear(aside))
    self.at("needed", vanish(aside), FadeIn(square), board.slider.jump_to(7))
    self.at("last")
    self.at("coda", FadeOut(square), appear(aside))
"""
SENTENCES_BY_CUE = {
    "first": SENTENCES[0],
    "aside": SENTENCES[1],
    "needed": SENTENCES[2],
    "last": "That is all there is to it.",
    "coda": "Or very nearly all.",
}


def build_timeline(lesson, scene="probe", voiced=False):
    return prepare_takes(lesson, voiced=voiced).build_timeline(scene, TINY_QUALITY.fps)


def replace_elements(lesson, scene, elements):
    """Return a copy of `lesson` whose script has only `scene`, made of `elements`."""
    scene_script = replace(lesson.script.scene_scripts[scene], elements=elements)
    return replace(lesson, script=replace(lesson.script, scene_scripts={scene: scene_script}))


def test_a_long_animation_is_shortened_to_end_at_the_next_cue(shared_workspace):
    body = 'self.at("first", FadeIn(Dot(), run_time=60))\nself.at("second")'
    lesson = load_probe_lesson(shared_workspace, body)
    scene, timeline = run_scene_checks(lesson), build_timeline(lesson)
    assert scene.cue_end_frames["first"] == timeline.cues["second"] - 1
    assert round(scene.time * TINY_QUALITY.fps) == timeline.frame_count


@pytest.mark.parametrize(
    ("body", "script_text", "code", "names"),
    [
        (
            'self.at("first", FadeIn(Dot()))\nself.at("second")',
            f"[first] [second] {SENTENCES[0]}",
            "cue-too-short",
            ["first", "second"],
        ),
        ('for cue in ["second", "first"]: self.at(cue)', None, "cue-out-of-order", ["first"]),
        ('for cue in ["first"]: self.at(cue)', None, "unknown-cue", ["second"]),
        ('self.at("first")\nself.at("second")\nself.wait(9)', None, "scene-too-long", ["probe"]),
        ('self.at("first")', "[frist] One thing.", "unknown-cue", ["frist", "first"]),
        ('self.at("frist")', "[first] One thing.", "unknown-cue", ["first", "frist"]),
        ('for cue in ["frist"]: self.at(cue)', "[first] One thing.", "unknown-cue", ["first"]),
    ],
)
def test_a_timing_error_is_reported(run_probe, body, script_text, code, names):
    with expect_diagnostic(code, *(f"'{name}'" for name in names)):
        run_probe(body, script_text)


def test_a_skipped_animation_is_applied_only_if_a_cue_follows(shared_workspace):
    def capture_scene(*cues):
        script_text = " ".join(f"[{cue}] {SENTENCES_BY_CUE[cue]}" for cue in cues)
        lesson = load_probe_lesson(shared_workspace, FIVE_CUE_BODY, script_text)
        return capture_display_lists(create_scene_factory(lesson)), build_timeline(lesson).cues

    def collect_paths(*frames):
        return {item.shape.points for frame in frames for item in frame.items}

    full_frames, full_cues = capture_scene(*SENTENCES_BY_CUE)
    short_frames, short_cues = capture_scene("first", "last")
    aside_paths = collect_paths(full_frames[full_cues["needed"] - 1]) - collect_paths(
        full_frames[0]
    )
    assert aside_paths
    assert aside_paths.isdisjoint(collect_paths(*short_frames))
    # The square and the slider are animated over several frames, and the coda is left out.
    expected_digest = full_frames[full_cues["last"]].digest
    assert short_frames[short_cues["last"]].digest == short_frames[-1].digest == expected_digest
    assert short_frames[0].digest != expected_digest
    assert len({frame.digest for frame in short_frames}) > 8


def test_the_cues_of_deleted_sentences_are_skipped(workspace):
    script_file = workspace.project.script_file
    lines = script_file.read_text("utf-8").splitlines(keepends=True)
    prefixes = ("[name]", "[even]", "[general]", "[spokes]")
    script_file.write_text(
        "".join(line for line in lines if not line.startswith(prefixes)), "utf-8"
    )
    scene = run_scene_checks(load_lesson(workspace.project, ["vote"]), "vote")
    assert {"circle", "tally", "root"} <= scene.cue_end_frames.keys()
    assert scene.cue_end_frames.keys().isdisjoint({"name", "even", "odd", "general", "spokes"})


def test_the_timeline_follows_the_script_of_a_modified_copy(default_lesson):
    lesson = replace(default_lesson, scenes=("vote",))
    sentences = lesson.script.scene_scripts["vote"].sentences
    shorter_lesson = replace_elements(lesson, "vote", sentences[:1])
    assert len(build_timeline(shorter_lesson, "vote", voiced=True).utterances) == 1
    assert len(build_timeline(lesson, "vote", voiced=True).utterances) == len(sentences)


@pytest.mark.thorough
@pytest.mark.parametrize("scene", BUNDLED.list_scene_names())
def test_any_sentences_can_be_deleted(default_lesson, scene):
    elements, rng = default_lesson.script.scene_scripts[scene].elements, random.Random(scene)
    indices = [index for index, element in enumerate(elements) if isinstance(element, Sentence)]
    deletions = [[index] for index in indices if len(indices) > 1]
    deletions += [rng.sample(indices, rng.randrange(len(indices))) for _ in range(2)]
    failures = []
    for deletion in deletions:
        remaining = [element for index, element in enumerate(elements) if index not in deletion]
        try:
            run_scene_checks(replace_elements(default_lesson, scene, remaining), scene)
        except LessonError as error:
            excerpts = " | ".join(elements[index].written[:24] for index in sorted(deletion))
            failures += [f"Without {excerpts}: {diagnostic}" for diagnostic in error.diagnostics]
    assert not failures, "\n".join(failures)
