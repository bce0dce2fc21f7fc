"""Helpers for testing a lesson on random or extreme data settings."""

import random
from dataclasses import replace

from knn.core.diagnostics import LessonError
from knn.lesson.loading import load_lesson
from tests.support.playback import run_scene_checks

# The other scenes draw the same frames for any data.
DATA_DEPENDENT_SCENES = (
    *("question", "vote", "regions", "sweep", "training", "new_dots", "too_many"),
    *("other_dots", "choosing_k", "units", "cost", "reference_card"),
)


def generate_data_settings(seed):
    """Return random values for the settings in `[data]`."""
    rng = random.Random(seed)
    return {
        "train_seed": rng.randrange(2**32),
        "new_seed": rng.randrange(2**32),
        "noise": round(rng.uniform(0.1, 0.45), 2),
        "dots": rng.randint(30, 300),
    }


def set_settings(workspace, **values):
    """Replace the first line of lesson.toml that assigns each key in `values`."""
    lines = workspace.project.settings_file.read_text("utf-8").split("\n")
    for key, value in values.items():
        index = next(index for index, line in enumerate(lines) if line.startswith(f"{key} = "))
        lines[index] = f"{key} = {value}"
    workspace.project.settings_file.write_text("\n".join(lines), "utf-8")


def append_settings(workspace, text):
    with workspace.project.settings_file.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def collect_render_errors(workspace, scenes=DATA_DEPENDENT_SCENES):
    """Run the layout checks on `scenes` without rasterizing, and return the error messages."""
    lesson, messages = load_lesson(workspace.project), []
    for scene in (name for name in lesson.scenes if name in scenes):
        try:
            run_scene_checks(replace(lesson, scenes=(scene,)), scene)
        except LessonError as error:
            messages += [diagnostic.message for diagnostic in error.diagnostics]
    return messages
