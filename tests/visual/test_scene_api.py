"""The scene API's reference is complete, and the bundled scenes and the guide use only that API."""

import ast
import re
import subprocess
import sys

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

from knn.core.project import BUNDLED_DIRECTORY
from knn.lesson.loading import load_lesson
from knn.visual.text import Label
from tests.support.playback import run_scene_checks
from tools.generate_scene_api import PAGE, collect_sections, generate_page

SCENE_FILES = sorted((BUNDLED_DIRECTORY / "scenes").rglob("*.py"))


def iterate_scene_nodes():
    """Yield the location and the syntax node of everything in the bundled scenes and figures."""
    for file in SCENE_FILES:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            yield f"{file.relative_to(BUNDLED_DIRECTORY)}:{getattr(node, 'lineno', 1)}", node


def play_guide_example(workspace, name):
    """Play the scene `name`, with its script section, as docs/scenes.md shows them."""
    guide = (BUNDLED_DIRECTORY / "docs/scenes.md").read_text("utf-8")
    pattern = rf"```python\n([^`]+)```\s+```markdown\n(## {name}:[^`]+)```"
    source, section = re.search(pattern, guide).groups()
    (workspace.path / f"scenes/{name}.py").write_text(source, "utf-8")
    with workspace.project.script_file.open("a", encoding="utf-8") as script:
        script.write(f"\n{section}")
    return run_scene_checks(load_lesson(workspace.project, [name], check_claims=False), name)


def test_reference_is_up_to_date():
    is_up_to_date = PAGE.read_text("utf-8") == generate_page()
    assert is_up_to_date, "Run: python tools/generate_scene_api.py"


def test_every_item_in_the_reference_has_a_docstring():
    items = [item for section in collect_sections().values() for item in section]
    items += [member for item in items for member in item.members]
    names = {item.name for item in items}
    assert {"Dots.points", "Theme.ink", "Island.cells", "Board.view"} <= names
    assert [item.name for item in items if not item.docstring] == []


def test_bundled_scenes_import_only_names_in_the_reference():
    documented = {
        f"{module}.{item.name}" for module, items in collect_sections().items() for item in items
    }
    imported = {
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for _, node in iterate_scene_nodes()
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    assert "knn.visual.scene.LessonScene" in imported
    assert {name for name in imported if name.partition(".")[0] == "knn"} - documented == set()


def test_bundled_scenes_use_only_their_own_private_members():
    nodes = list(iterate_scene_nodes())
    own_methods = {node.name for _, node in nodes if isinstance(node, ast.FunctionDef)}
    violations = [
        f"{location} {ast.unparse(node)}"
        for location, node in nodes
        if isinstance(node, ast.Attribute)
        and re.match("_[^_]", node.attr)
        and not (ast.unparse(node.value) == "self" and node.attr in own_methods)
    ]
    assert violations == []


def test_data_module_does_not_import_manim():
    source = "import sys, knn.visual.data; assert 'manim' not in sys.modules"
    subprocess.run([sys.executable, "-c", source], cwd=BUNDLED_DIRECTORY, check=True)


def test_confusion_matrix_example_agrees_with_scikit_learn(workspace):
    scene = play_guide_example(workspace, "confusion")
    training, test = scene.facts.dots, scene.facts.new.dots
    classifier = KNeighborsClassifier(scene.facts.stops[1]).fit(training.points, training.labels)
    expected = confusion_matrix(test.labels, classifier.predict(test.points))

    labels = [mobject for mobject in scene.mobjects if isinstance(mobject, Label)]
    cells = [label for label in labels if label.text.isdigit()]
    cells.sort(key=lambda cell: (cell.get_y() < 0, cell.get_x()))  # into reading order
    assert np.reshape([int(cell.text) for cell in cells], (2, 2)).tolist() == expected.tolist()


def test_camera_example_plays_every_cue(workspace):
    assert list(play_guide_example(workspace, "closer").cue_end_frames) == ["look", "ask"]
