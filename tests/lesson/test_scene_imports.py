"""Scenes import from their own lesson, and always from source."""

import os
import py_compile
import re
import sys

import pytest

from knn.lesson.scene_imports import list_source_files, run_scene_file
from tests.support.probes import add_scene, set_cuts


@pytest.fixture(autouse=True)
def restore_import_state(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path])


def write_lesson(root, value, has_init_files=False):
    """Write a scene whose imported modules define `value`, and return the scene's path."""
    files = {
        "assets/lesson.toml": "",
        "scenes/_helper.py": f"HELPER = {value}",
        "scenes/figures/other.py": f"FIGURE = {value}",
        "scenes/figures/vote.py": "from scenes.figures.other import FIGURE",
        "scenes/vote.py": "from scenes.figures.vote import FIGURE\nfrom _helper import HELPER",
    }
    if has_init_files:
        files |= {"scenes/__init__.py": "", "scenes/figures/__init__.py": ""}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root / "scenes/vote.py"


def test_each_lesson_imports_its_own_figures_and_helpers(tmp_path):
    files = {
        value: write_lesson(tmp_path / str(value), value, has_init_files=value == 2)
        for value in (1, 2)
    }
    for value in (1, 2, 1):
        module = run_scene_file(files[value], [files[value].parent])
        assert (value, value) == (module.FIGURE, module.HELPER)


def test_stale_bytecode_is_never_used(tmp_path):
    write_lesson(tmp_path, 1)
    mtimes = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.py")}
    for path in mtimes:
        py_compile.compile(path)
    file = write_lesson(tmp_path, 2)
    for path, mtime in mtimes.items():
        os.utime(path, ns=(mtime, mtime))
    module = run_scene_file(file, [file.parent])
    assert (module.FIGURE, module.HELPER) == (2, 2)


def test_source_files_are_listed_without_running_them(tmp_path):
    file = write_lesson(tmp_path, "1 / 0")
    (file.parent / "figures/unused.py").touch()
    (file.parent / "figures/near.py").write_text("from scenes.figures import vote")
    (file.parent / "figures/other.py").write_text("import numpy\nfrom . import near")
    names = {
        path.relative_to(file.parent).as_posix() for path in list_source_files(file, [file.parent])
    }
    figures = {f"figures/{name}.py" for name in ("vote", "other", "near")}
    assert names == {"vote.py", "_helper.py", *figures}


@pytest.mark.slow
def test_check_reports_every_scene_that_cannot_be_imported(workspace):
    workspace.replace_text("scenes/vote.py", "\nclass ", "\nimport absent_module\nclass ")
    workspace.replace_text("scenes/figures/cost.py", "\nclass ", "\nUNDEFINED_NAME\nclass ")
    stderr = workspace.run_expecting_failure("check")
    for file, text in (("vote.py", "absent_module"), ("figures/cost.py", "UNDEFINED_NAME")):
        line = workspace.find_line_number(f"scenes/{file}", text)
        assert re.search(f"^scenes/{file}:{line}: .*{text}", stderr, re.MULTILINE), stderr


@pytest.mark.slow
def test_a_scene_file_name_may_contain_capitals(workspace):
    add_scene(workspace, "Strays", 'self.add(Dot())\nself.at("first")\nself.at("second")')
    set_cuts(workspace, clip=["Strays"])
    workspace.run_expecting_success("check")
    result = workspace.run_expecting_success("render", "scenes/Strays.py", "--quality", "draft")
    assert "out/draft/scenes/strays.mp4" in result.stdout.splitlines()
