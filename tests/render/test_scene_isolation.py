"""A scene's frames never depend on which scenes ran before it."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from knn.core.project import BUNDLED
from knn.core.workers import Worker
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.render.bundled_scenes import list_custom_scenes
from knn.render.options import DRAFT, RenderOptions
from knn.render.pool import run_render_jobs
from tests.support.probes import add_scene

SCENE_BODIES = {
    "default_changed": "Square.set_default(side_length=1); UP[:] *= 2; shape = Square()",
    "plain_text": "shape = VGroup(Text('Plain words'), Square().shift(2 * RIGHT + UP))",
    "registered_font": (
        f"with register_font({str(BUNDLED.bold_font)!r}): shape = Text('Ours', font='Inter')"
    ),
    "random_at_import": "shape = Dot([*POSITION, 0])",
}


def render_in_sequence(lesson, scenes, bundled_scenes=()):
    options = RenderOptions(Path(), quality=DRAFT, voiced=False, worker_count=1)
    lesson = replace(lesson, project=replace(lesson.project, clean=True))
    narration = prepare_takes(lesson, voiced=False)
    timelines = {scene: narration.build_timeline(scene, DRAFT.fps) for scene in scenes}
    return dict(run_render_jobs(lesson, options, timelines, bundled_scenes, lambda _: None))


def test_the_recorded_digests_match_the_bundled_scenes():
    custom_scenes = list_custom_scenes(BUNDLED, BUNDLED.list_scene_names())
    assert not custom_scenes, "Run .venv/bin/python tools/record_scenes.py"


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("scenes/vote.py", ["vote"]),
        ("scenes/figures/uses_scribble.py", ["uses"]),
        ("scenes/figures/__init__.py", ["vote", "uses"]),
        ("scenes/figures/cost.py", []),
    ],
)
def test_an_edit_to_any_imported_file_makes_a_scene_custom(workspace, file, expected):
    with (workspace.path / file).open("a", encoding="utf-8") as source:
        source.write("EDITED = True\n")
    assert list_custom_scenes(workspace.project, ["vote", "uses"]) == expected


@pytest.mark.slow
def test_a_custom_scene_runs_in_its_own_process(workspace):
    for name, body in SCENE_BODIES.items():
        record_pid = f"import os; open('{name}.pid', 'w').write(str(os.getpid()))"
        animations = "self.at('first', FadeIn(shape))\nself.at('second')"
        add_scene(workspace, name, f"{record_pid}\n{body}\n{animations}")
    at_import = "import random\nPOSITION = np.random.rand(), random.random()\nclass "
    workspace.replace_text("scenes/random_at_import.py", "class ", at_import)
    scenes = [*SCENE_BODIES]
    lesson = load_lesson(workspace.project, scenes)

    expected = render_in_sequence(lesson, scenes)
    process_ids = {int(file.read_text()) for file in workspace.path.glob("*.pid")}
    assert len(process_ids - {os.getpid()}) == len(scenes)
    assert render_in_sequence(lesson, scenes[::-1]) == expected


@pytest.mark.thorough
def test_bundled_scenes_share_one_worker_and_match_isolated_renders(default_lesson, monkeypatch):
    def start_worker(*arguments):
        workers.append(Worker(*arguments))
        return workers[-1]

    lesson, workers = default_lesson, []
    monkeypatch.setattr("knn.render.pool.Worker", start_worker)
    shared_results = render_in_sequence(lesson, lesson.scenes, lesson.scenes)
    assert len(workers) <= 1  # none, if an earlier test left one unused
    assert shared_results == render_in_sequence(lesson, lesson.scenes)
