"""Which lesson a command works on, and where its outputs go."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from knn.core.project import BUNDLED_DIRECTORY, Project
from tests.conftest import Workspace
from tests.support.diagnostics import expect_diagnostic
from tests.support.probes import add_scene, decode_audio, read_file_tree, set_cuts

DRAFT = "--quality", "draft"


@pytest.fixture
def probe_workspace(workspace):
    add_scene(workspace, "probe", 'self.add(Dot())\nself.at("first")\nself.at("second")')
    set_cuts(workspace, clip=["probe"])
    return workspace


def test_the_nearest_enclosing_lesson_is_found(tmp_path):
    outer, inner = tmp_path / "outer", tmp_path / "outer/old/inner"
    for lesson, file in ((outer, "lesson.toml"), (inner, "script.md")):
        (lesson / "assets/voice").mkdir(parents=True)
        (lesson / "assets" / file).touch()
    assert Project.find(inner / "assets/voice") == Project.find(inner) == Project(inner, inner)
    assert Project.find(inner.parent) == Project(outer, outer)
    assert Project.find(tmp_path).source_directory == BUNDLED_DIRECTORY


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change a file's owner")
def test_another_users_enclosing_lesson_is_rejected(workspace):
    os.chown(workspace.project.assets_directory, 65534, 65534)
    with expect_diagnostic("untrusted-lesson", workspace.path):
        Project.find(workspace.project.scenes_directory)
    assert Project.find(workspace.path) == workspace.project


def test_a_command_in_a_subdirectory_names_its_lesson(workspace):
    workspace.project.settings_file.write_text("[broken")
    assert "Using" not in workspace.run_expecting_failure("check")
    first, second, *_ = workspace.run_expecting_failure("check", cwd="assets").splitlines()
    assert first == f"Using the lesson in {workspace.path}"
    assert second.startswith("lesson.toml")


@pytest.mark.slow
def test_check_and_facts_work_in_a_read_only_directory(probe_workspace):
    shutil.rmtree(probe_workspace.path / ".cache")
    # Without this capability, root is also subject to permissions.
    drop_privileges = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    probe_workspace.path.chmod(0o555)
    before = set(probe_workspace.path.iterdir())
    for command, expected in (("check", "No errors"), ("facts", "Claims")):
        argv = [*drop_privileges, sys.executable, "-P", "-m", "knn", command]
        result = subprocess.run(argv, cwd=probe_workspace.path, capture_output=True, text=True)
        assert result.returncode == 0 and expected in result.stdout, result.stderr
    assert set(probe_workspace.path.iterdir()) == before


@pytest.mark.slow
def test_a_removed_cuts_unedited_outputs_are_deleted_even_in_the_cache_directory(probe_workspace):
    output_directory = probe_workspace.project.cache.directory
    set_cuts(probe_workspace, clip=["probe"], extra=["probe"])
    probe_workspace.run_expecting_success(*DRAFT, "--out", output_directory)
    assert len(list(output_directory.glob("knn-extra.*"))) == 5
    (output_directory / "knn-extra.srt").write_text("mine")
    set_cuts(probe_workspace, clip=["probe"])
    probe_workspace.run_expecting_success(*DRAFT, "--out", output_directory)
    assert [path.read_text() for path in output_directory.glob("knn-extra.*")] == ["mine"]
    assert len(list(output_directory.glob("knn-clip.*"))) == 5


@pytest.mark.slow
def test_no_voice_synthesizes_nothing_and_replaces_no_finished_video(probe_workspace):
    def render(*options):
        printed_paths = probe_workspace.run_expecting_success(
            "render", "probe", *options
        ).stdout.splitlines()
        return next(name for name in printed_paths if name.endswith(".mp4"))

    finished = render("--out", "out/draft")
    outputs, takes = (
        read_file_tree(probe_workspace.path / "out"),
        read_file_tree(probe_workspace.project.takes_directory),
    )
    with probe_workspace.project.script_file.open("a") as script:
        script.write("Nobody has ever recorded these words.\n")
    assert (finished, render("--no-voice")) == (
        "out/draft/scenes/probe.mp4",
        "out/draft/draft/scenes/probe.mp4",
    )
    # A silent video of full size is itself a draft, which the next one may replace.
    silent = render("--no-voice", "--out", "new")
    assert not np.any(decode_audio(probe_workspace.path / silent))
    assert silent == render("--no-voice", *DRAFT, "--out", "new") == "new/scenes/probe.mp4"
    assert (
        probe_workspace.run_expecting_success("storyboard", "--no-voice").stdout
        == "out/storyboard.png\n"
    )
    assert outputs.items() < read_file_tree(probe_workspace.path / "out").items()
    assert read_file_tree(probe_workspace.project.takes_directory) == takes


@pytest.mark.slow
def test_two_lessons_with_one_output_directory_lose_nothing(probe_workspace, tmp_path):
    output_directory = tmp_path / "site"
    second_lesson = Workspace(shutil.copytree(probe_workspace.path, tmp_path / "second"))
    set_cuts(second_lesson, other=["probe"])
    probe_workspace.run_expecting_success(*DRAFT, "--out", output_directory)
    expected = read_file_tree(output_directory)
    assert "[foreign-output]" in second_lesson.run_expecting_failure(
        *DRAFT, "--out", output_directory
    )
    assert read_file_tree(output_directory) == expected
