"""On arbitrary data, the bundled narration is accurate and the scenes pass the layout checks."""

import os
import re
import shutil

import numpy as np
import pytest
from scipy import ndimage
from sklearn.neighbors import KNeighborsClassifier

from knn.core.project import BUNDLED_DIRECTORY
from knn.lesson.loading import load_lesson
from tests.support.any_data import (
    DATA_DEPENDENT_SCENES,
    append_settings,
    collect_render_errors,
    generate_data_settings,
    set_settings,
)

FIRST_SEED, LAST_SEED = map(int, os.environ.get("KNN_TEST_SETTINGS", "1000 1002").split())
PENGUINS = """[table]
file = "penguins.csv"
features = ["bill_length_mm", "body_mass_g"]
label = "species"
classes = ["Adelie", "Chinstrap"]"""
LONG_NAMES = """[course]
classes = ["Women Who Work Mornings", "malignant growth stage 2"]
features = ["Mean weekly working hours of the members", "wingspan"]
units = ["hours a week", "m"]"""


def use_penguin_table(workspace, extra_settings=""):
    shutil.copy(BUNDLED_DIRECTORY / "examples/penguins.csv", workspace.project.assets_directory)
    append_settings(workspace, f"{PENGUINS}\n{extra_settings}")


def use_survey_table(workspace):
    """Use a table of answers from 1 to 5, in which many duplicate points have different labels."""
    rng = np.random.RandomState(0)
    answers = rng.randint(1, 6, (160, 2))
    passed = answers.sum(axis=1) + rng.normal(size=len(answers)) > 6
    rows = (
        f"{x},{y},{'pass' if has_passed else 'fail'}"
        for (x, y), has_passed in zip(answers, passed, strict=True)
    )
    (workspace.project.assets_directory / "survey.csv").write_text(
        "\n".join(["sleep,study,result", *rows])
    )
    append_settings(
        workspace, '[table]\nfile = "survey.csv"\nfeatures = ["sleep", "study"]\nlabel = "result"'
    )


def get_narration_text(lesson):
    scripts = (lesson.script.scene_scripts[scene] for scene in lesson.scenes)
    return " ".join(sentence.written for script in scripts for sentence in script.sentences)


def count_with_scikit_learn(facts, k):
    """Return the counts of islands, training errors and test errors at `k`."""
    training, new = facts.dots, facts.dataset.new
    model = KNeighborsClassifier(k).fit(training.points, training.labels)
    cells = model.predict(facts.window.compute_cell_centres().reshape(-1, 2)).reshape(90, 120)
    islands = sum(max(0, ndimage.label(cells == label)[1] - 1) for label in (0, 1))
    errors = (model.predict(dots.points) != dots.labels for dots in (training, new))
    return islands, *(int(is_error.sum()) for is_error in errors)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 4, 36])
def test_narration_agrees_with_scikit_learn(workspace, seed):
    set_settings(workspace, **generate_data_settings(seed))
    lesson = load_lesson(workspace.project, DATA_DEPENDENT_SCENES[:6])
    counts = {k: count_with_scikit_learn(lesson.facts, k) for k in lesson.facts.ks}
    islands, training, new = ({k: row[column] for k, row in counts.items()} for column in range(3))
    narration = get_narration_text(lesson)
    other_error_counts = [count for k, count in new.items() if k > 1]
    later_island_counts = [count for k, count in islands.items() if k >= 7]
    for pattern, expected in {
        "This map has no islands": islands[1] == 0,
        "(island is|islands are) gone": islands[3] > 0 == max(later_island_counts),
        "The map still has": islands[3] == islands[1],
        "the worst on our slider": new[1] > max(other_error_counts),
        "no k on our slider beats it": new[1] <= min(other_error_counts),
        "but here there are no mistakes": training[3] == 0,
        "is one neighbour the winner": training[3] > 0,
    }.items():
        assert bool(re.search(pattern, narration)) == expected, pattern
    assert f"k = 1 makes {dict(enumerate(['no', 'one'])).get(new[1], new[1])} mistake" in narration
    assert not re.search(r"\b[01] (mistakes|islands|land)", narration)


@pytest.mark.slow
def test_table_narration_describes_preprocessing_and_omits_generated_data_terms(workspace):
    use_penguin_table(workspace, "most_rows = 100")
    narration = get_narration_text(load_lesson(workspace.project))
    assert not re.search(r"crescent|metres|1,000,000|best possible|other test sets", narration)
    assert "a table of 219 examples. We take a random sample of 100." in narration
    assert "We standardise both" in narration
    assert "20 other splits" in narration


@pytest.mark.slow
def test_narration_counts_training_errors_from_conflicting_duplicates(workspace):
    use_survey_table(workspace)
    lesson = load_lesson(workspace.project)
    dots, first_labels = lesson.facts.dots, {}
    labelled = list(zip(map(tuple, dots.points), dots.labels, strict=True))
    error_count = sum(first_labels.setdefault(point, label) != label for point, label in labelled)
    assert f"of the other class. That makes {error_count} mistakes." in get_narration_text(lesson)
    assert not re.search("never fails|perfect", get_narration_text(lesson))


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_scenes_pass_checks_on_random_settings(workspace, seed):
    set_settings(workspace, **generate_data_settings(seed))
    assert collect_render_errors(workspace) == []


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("values", "scenes"),
    [
        ({"dots": 10, "stops": [3, 5, 7, 9]}, DATA_DEPENDENT_SCENES),
        ({"stops": [93, 95, 97, 99]}, DATA_DEPENDENT_SCENES),
        ({"stops": [5, 15, 25, 49]}, ("sweep", "training", "new_dots")),
        ({"dots": 2000, "noise": 2}, ("training", "new_dots")),
    ],
)
def test_scenes_pass_checks_on_extreme_settings(workspace, values, scenes):
    set_settings(workspace, **values)
    assert collect_render_errors(workspace, scenes) == []


@pytest.mark.thorough
@pytest.mark.parametrize(
    "configure_table",
    [
        use_survey_table,
        lambda workspace: use_penguin_table(workspace, f"standardise = false\n{LONG_NAMES}"),
    ],
    ids=["survey", "long-names"],
)
def test_scenes_pass_checks_on_tables(workspace, configure_table):
    configure_table(workspace)
    assert collect_render_errors(workspace, [*DATA_DEPENDENT_SCENES, "worked_example"]) == []
