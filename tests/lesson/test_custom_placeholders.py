"""Files in scenes/placeholders/ define values that work wherever a built-in placeholder does."""

import json
import re
import sys
from argparse import Namespace
from pathlib import Path

import pytest
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

from knn.cli.commands import check
from knn.cli.commands import facts as facts_command
from knn.core.project import BUNDLED_DIRECTORY
from knn.export.web.question import load_question
from knn.lesson.custom_placeholders import RESERVED_NAMES, list_placeholder_files
from knn.lesson.loading import check_all_branches, load_lesson
from knn.lesson.themes import apply_theme
from knn.visual.text import Label
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic, list_codes
from tests.support.playback import run_scene_checks

SETTINGS, SCRIPT = "assets/lesson.toml", "assets/script.md"
SIGNATURE = "def compute_placeholders(facts):\n"
CELL_NAMES = "a_as_a", "a_as_b", "b_as_a", "b_as_b"


def write_module(workspace, source, name="counts"):
    file = workspace.project.scenes_directory / "placeholders" / f"{name}.py"
    file.parent.mkdir(exist_ok=True)
    file.write_text(source, "utf-8")
    return file


def write_placeholders(workspace, result, name="counts"):
    """Write a file whose function starts on line 2, and returns `result` on line 3."""
    return write_module(workspace, f"import numpy as np\n{SIGNATURE}    return {result}\n", name)


def insert_in_vote_scene(workspace, text):
    workspace.replace_text(SCRIPT, "[spokes] Each gets", f"{text}\n[spokes] Each gets")


def load_vote_lesson(workspace):
    return load_lesson(workspace.project, ["vote"])


@pytest.fixture
def confusion_workspace(workspace):
    """A workspace with the three files of the example in docs/editing.md."""
    manual = (BUNDLED_DIRECTORY / "docs/editing.md").read_text("utf-8")
    section = manual.partition("\n## Quote your own numbers\n")[2]
    placeholders, scene, script, *_ = re.findall(r"(?s)```\w+\n(.*?)```", section)
    write_module(workspace, placeholders, "confusion")
    (workspace.project.scenes_directory / "confusion.py").write_text(scene, "utf-8")
    with workspace.project.script_file.open("a", encoding="utf-8") as file:
        file.write(f"\n{script}")
    return workspace


def test_the_manuals_example_speaks_and_draws_the_confusion_matrix(confusion_workspace):
    lesson = load_lesson(confusion_workspace.project, ["confusion"])
    training, new = lesson.facts.dots, lesson.facts.new.dots
    classifier = KNeighborsClassifier(7).fit(training.points, training.labels)
    cells = confusion_matrix(new.labels, classifier.predict(new.points)).ravel().tolist()
    assert lesson.custom_placeholders == dict(zip(CELL_NAMES, cells, strict=True))

    a_as_a, a_as_b, b_as_a, b_as_b = cells
    assert [sentence.written for sentence in lesson.list_scene_scripts()[0].sentences] == [
        f"We get {a_as_a} right in class A, and {b_as_b} in class B.",
        f"Class A loses {a_as_b} dots to class B.",
        f"And {b_as_a} go the other way.",
    ]
    scene = run_scene_checks(lesson, "confusion")
    labels = [part for part in scene.get_mobject_family_members() if isinstance(part, Label)]
    assert {label.text for label in labels} == {"New dots at k = 7", *map(str, cells)}


@pytest.mark.slow
def test_the_manuals_example_renders(confusion_workspace):
    confusion_workspace.run_expecting_success(
        "render", "confusion", "--quality", "draft", "--no-voice"
    )
    assert (confusion_workspace.path / "out/draft/scenes/confusion.mp4").is_file()


def test_a_lesson_has_no_custom_placeholders_by_default(default_lesson):
    assert list_placeholder_files(default_lesson.project) == []
    assert default_lesson.custom_placeholders == {}


def test_values_work_in_sentences_labels_forms_and_comparisons(workspace):
    write_placeholders(workspace, '{"hits": 1200, "rate": np.float32(0.1), "verdict": "good"}')
    insert_in_vote_scene(
        workspace,
        "> score: {hits: one hit | # hits} [if hits < dots] few [else] many [end]\n"
        "[if rate = 0.1 and {hits} > dots] {Verdict} at {rate}. [else] Bad at {hits}. [end]",
    )
    lesson = load_vote_lesson(workspace)
    for themed_lesson in (lesson, apply_theme(lesson, "light")):
        scene_script = themed_lesson.script.scene_scripts["vote"]
        assert scene_script.labels["score"].text == "1,200 hits many"
        assert "Good at 0.1." in [sentence.written for sentence in scene_script.sentences]
    assert check_all_branches(lesson) == []


def test_values_work_in_the_question_and_the_quiz(workspace):
    write_placeholders(workspace, '{"hits": 1200}')
    workspace.replace_text("assets/templates/question.toml", 'question = "', 'question = "{hits} ')
    workspace.replace_text("assets/quiz.toml", "With k = {k}, which", "With {hits}, {k}, which")
    assert "1,200" in repr(load_question(load_vote_lesson(workspace)))
    check.run(workspace.project, Namespace())


def test_facts_json_lists_the_values_and_has_only_reserved_keys_besides(workspace, capsys):
    write_placeholders(workspace, 'print("debugging") or {"hits": np.int64(3)}')
    facts_command.run(workspace.project, Namespace(find=False, json=True))
    output = capsys.readouterr()
    document = json.loads(output.out)
    assert document["hits"] == 3
    assert "debugging" in output.err
    placeholder_names = load_vote_lesson(workspace).placeholders.names
    assert document.keys() - set(placeholder_names) == set(RESERVED_NAMES)


def test_numpy_scalars_become_plain_values(workspace):
    values = "np.uint8(3), np.float32(0.1), np.str_('x'), np.True_, np.array(2.5)"
    write_placeholders(workspace, f"dict(zip('abcde', [{values}]))")
    converted = list(load_vote_lesson(workspace).custom_placeholders.values())
    assert converted == [3, 0.1, "x", 1, 2.5]
    assert list(map(type, converted)) == [int, float, str, int, float]


def test_a_file_imports_helpers_and_reads_relative_to_the_lesson(workspace):
    (workspace.path / "count.txt").write_text("5")
    source = f"from ._shared import FACTOR\n{SIGNATURE}"
    source += '    with open("count.txt") as file:\n'
    source += '        return {"hits": FACTOR * int(file.read())}\n'
    file = write_module(workspace, source)
    for factor in (2, 3):  # the second edit keeps the helper's size
        write_module(workspace, f"FACTOR = {factor}", "_shared")
        assert load_vote_lesson(workspace).custom_placeholders == {"hits": 5 * factor}
    assert list_placeholder_files(workspace.project) == [file]


def test_a_file_leaves_the_facts_and_the_import_state_unchanged(workspace, default_lesson):
    source = (
        f"import scenes.figures\n{SIGNATURE}    facts.new.misclassified.clear()\n    return {{}}"
    )
    write_module(workspace, source)

    def get_process_state():
        modules = {name: sys.modules[name] for name in sys.modules if name.startswith("scenes")}
        return list(sys.path), Path.cwd(), modules

    state = get_process_state()
    lesson = load_vote_lesson(workspace)
    assert get_process_state() == state
    assert lesson.facts.new.mistakes == default_lesson.facts.new.mistakes


@pytest.mark.parametrize(
    ("source", "code", "line", "value"),
    [
        (f"{SIGNATURE}    return {{'hits': 1 / 0}}", "placeholder-exception", 2, "ZeroDivision"),
        (f"{SIGNATURE}    return facts.with_seeds()", "placeholder-exception", 2, "train_seed"),
        ("\nimport absent_module", "placeholder-exception", 2, "absent_module"),
        ("\nraise SystemExit(3)", "placeholder-exception", 2, "SystemExit"),
        ("\ndef compute_placeholders(): ...", "placeholder-exception", 2, "TypeError"),
        (f"{SIGNATURE}    return {{", "python-syntax-error", 2, "'{'"),
        ("hits = 3", "missing-placeholder-function", 1, "compute_placeholders"),
        (f"\n{SIGNATURE}    pass", "invalid-placeholder-result", 2, "NoneType"),
    ],
)
def test_a_failing_file_gives_one_diagnostic(workspace, source, code, line, value):
    file = write_module(workspace, source)
    insert_in_vote_scene(workspace, "[if hits > 0] We get {hits: one | #}. [end] So {hits}.")
    (diagnostic,) = collect_diagnostics(load_vote_lesson, workspace)
    assert (diagnostic.code, diagnostic.file, diagnostic.line) == (code, file, line)
    assert value in diagnostic.message


@pytest.mark.parametrize(
    ("result", "code", "line", "value"),
    [
        ('{"True A": 1}', "invalid-placeholder-name", 3, "'True A'"),
        ("{7: 1}", "invalid-placeholder-name", 2, "7"),
        ("dict(dots=1)", "duplicate-placeholder", 3, "'dots'"),
        ('{"point_color": 1}', "duplicate-placeholder", 3, "'point_color'"),
        ('{"claims": 1}', "duplicate-placeholder", 3, "'claims'"),
        ('{"hits": np.nan}', "invalid-placeholder-value", 3, "nan"),
        ('{"hits": np.float32("inf")}', "invalid-placeholder-value", 3, "inf"),
        ('{"hits": None}', "invalid-placeholder-value", 3, "None"),
        ('{"hits": np.array([1, 2])}', "invalid-placeholder-value", 3, "[1, 2]"),
        ('{"hits": chr(0)}', "invalid-placeholder-value", 3, "'hits'"),
    ],
)
def test_an_invalid_entry_gives_one_diagnostic(workspace, result, code, line, value):
    file = write_placeholders(workspace, result)
    insert_in_vote_scene(workspace, "So {hits}.")
    (diagnostic,) = collect_diagnostics(load_vote_lesson, workspace)
    assert (diagnostic.code, diagnostic.file, diagnostic.line) == (code, file, line)
    assert value in diagnostic.message


def test_an_exception_in_a_helper_is_located_in_the_helper(workspace):
    helper = write_module(workspace, "\n\nUNDEFINED_NAME", "_shared")
    write_module(workspace, "import scenes.placeholders._shared")
    (diagnostic,) = collect_diagnostics(load_vote_lesson, workspace)
    assert diagnostic.code == "placeholder-exception"
    assert (diagnostic.file, diagnostic.line) == (helper, 3)


def test_a_name_in_two_files_is_reported_with_both(workspace):
    for name in ("first", "second"):
        write_placeholders(workspace, '{"hits": 1}', name)
    with expect_diagnostic("duplicate-placeholder", "second.py:3: ", "'hits'", "first.py"):
        load_vote_lesson(workspace)


def test_invalid_settings_cause_no_unknown_placeholder_errors(workspace):
    write_placeholders(workspace, '{"hits": 1}')
    insert_in_vote_scene(workspace, "[if hits > 0] So {hits}. [end] [paws 2]")
    workspace.replace_text(SETTINGS, "k = 7", "k = 8")
    diagnostics = collect_diagnostics(load_vote_lesson, workspace)
    assert list_codes(diagnostics) == ["invalid-value", "invalid-mark"]


def test_a_misspelt_name_suggests_the_custom_one(workspace):
    write_placeholders(workspace, '{"true_positives": 1}')
    insert_in_vote_scene(workspace, "So {true_positive}.")
    with expect_diagnostic("unknown-placeholder", "'true_positives'"):
        load_vote_lesson(workspace)
