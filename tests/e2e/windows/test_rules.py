"""Windows' rules for names, paths and encodings, as far as they can be tested on any platform."""

import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from knn.audio.takes import get_take_path
from knn.core import diagnostics
from knn.core.diagnostics import convert_os_error, format_path
from knn.core.project import BUNDLED_DIRECTORY, Project
from tests.support.diagnostics import expect_diagnostic


@pytest.fixture
def windows_platform(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


@pytest.mark.parametrize("sentence", ["Con.", "Aux!", "NUL", "COM1."])
def test_no_take_has_a_reserved_device_name(default_lesson, windows_platform, sentence):
    assert get_take_path(Path(), sentence, default_lesson.settings.voice).name.startswith("take.")


def test_a_path_on_another_drive_is_formatted_as_absolute(monkeypatch):
    class PathOnDriveC(PureWindowsPath):
        cwd = staticmethod(lambda: PureWindowsPath("C:/lesson"))

    paths = PathOnDriveC("E:/out/a.mp4"), PathOnDriveC("c:/Lesson/out/a.mp4")
    with monkeypatch.context() as patch:
        patch.setattr(diagnostics, "Path", PathOnDriveC)
        patch.setattr(os.path, "abspath", str)
        formatted = list(map(format_path, paths))
    assert formatted == [r"E:\out\a.mp4", r"out\a.mp4"]


def test_a_missing_file_error_for_a_long_path_reports_its_length(windows_platform):
    def convert_rename_error(target):
        return convert_os_error(FileNotFoundError(2, "No such file", "staged", None, target))

    diagnostic = convert_rename_error("a/" * 130 + "b.mp4")
    assert (diagnostic.code, diagnostic.file.name) == ("path-too-long", "b.mp4")
    assert str(convert_rename_error("b.mp4")) == "staged: No such file. [os-error]"


def test_an_excel_lock_file_is_not_an_input(workspace):
    expected = workspace.project.list_input_files()
    (workspace.project.assets_directory / "~$table.xlsx").touch()
    assert workspace.project.list_input_files() == expected


def test_an_enclosing_lesson_is_trusted_only_inside_the_home_directory(
    workspace, windows_platform, monkeypatch
):
    monkeypatch.setenv("HOME", str(workspace.path.parent))
    assert Project.find(workspace.project.scenes_directory) == workspace.project
    monkeypatch.setenv("HOME", str(workspace.path.parent / "elsewhere"))
    with expect_diagnostic("untrusted-lesson"):
        Project.find(workspace.project.scenes_directory)
    assert Project.find(workspace.path) == workspace.project


@pytest.mark.slow
def test_piped_output_is_utf8_in_any_code_page(workspace, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp437")
    stderr = workspace.run_expecting_failure("words", "łódź")
    assert "'łódź'" in stderr
    assert "[unknown-scene]" in stderr


@pytest.mark.slow
def test_init_suggests_the_launcher_if_it_was_run_through_it(workspace, monkeypatch):
    monkeypatch.setenv("KNN_LAUNCHER", "any")
    stdout = workspace.run_expecting_success("init", "a copy").stdout
    *_, cd_line, _, render_line = stdout.splitlines()
    launcher = render_line.partition("  for the finished")[0]
    command = f"{cd_line.removeprefix('Next: ')} && realpath {launcher}"
    resolved_path = subprocess.check_output(command, shell=True, cwd=workspace.path, text=True)
    assert Path(resolved_path.strip()) == BUNDLED_DIRECTORY / "render.sh"
