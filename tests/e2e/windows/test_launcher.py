"""Runs render.cmd in a fresh copy of the repository, with only Python installed."""

import shutil
import subprocess

import pytest

from knn.core.project import BUNDLED_DIRECTORY
from tests.conftest import Workspace
from tests.e2e.windows.conftest import DRAFT, PYTHON, WINE, WINE_DIRECTORY, WINE_RUNNER
from tests.support.probes import add_scene, decode_frame_at, set_cuts

pytestmark = pytest.mark.windows
CMD = "env", "-u", "PYTHONPATH", *WINE, "cmd", "/c"
# Wine 8 lacks the certificate checks that rattler needs, so the conda download is skipped.
SET_UP_WITHOUT_DOWNLOAD = """
import environment
run = environment.run
environment.run = lambda step, *command: "conda_prefix.py" in str(command) or run(step, *command)
environment.ensure("native")
"""


@pytest.fixture
def checkout(wine, tmp_path):
    """A directory with a copy of every tracked file."""
    directory = tmp_path / "Zoë's clone"
    listing = subprocess.check_output(["git", "ls-files"], cwd=BUNDLED_DIRECTORY, text=True)
    for name in listing.splitlines():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLED_DIRECTORY / name, directory / name)
    return directory


def test_the_launcher_installs_its_environment_and_renders(checkout):
    Workspace(checkout / "tools/setup", PYTHON).run_expecting_success("-c", SET_UP_WITHOUT_DOWNLOAD)
    (python,) = WINE_DIRECTORY.glob("drive_c/users/*/python")
    ignore_packages = shutil.ignore_patterns("site-packages", "speech")
    shutil.copytree(python, checkout / ".venv", ignore=ignore_packages, dirs_exist_ok=True)

    result = Workspace(checkout, (*CMD, "render.cmd")).run_expecting_success("init", "my lesson")
    assert "Setting up" in result.stderr
    assert "  ..\\render.cmd " in result.stdout

    lesson = Workspace(checkout / "my lesson", (*CMD, "..\\render.cmd"))
    stderr = lesson.run_expecting_failure("render", "no such")
    assert "'no such'" in stderr
    assert "[unknown-scene]" in stderr

    body = 'self.at("first", FadeIn(Square(4, color="#FF0000", fill_opacity=1)))'
    add_scene(lesson, "probe", body, "[first] Nobody has ever recorded these words.")
    set_cuts(lesson, clip=["probe"])
    stderr = lesson.run_expecting_success(*DRAFT).stderr
    assert stderr.count("Setting up") == 1  # to install Piper
    assert "Synthesized 1 take" in stderr
    assert decode_frame_at(lesson.path / "out/draft/knn-clip.mp4", 1.5)[240, 427, 0] > 200


def test_without_python_the_launcher_says_where_to_download_it(checkout):
    program = WINE_RUNNER, "env", "-u", "WINEPATH", "wine", "cmd", "/c", "render.cmd"
    stderr = Workspace(checkout, program).run_expecting_failure("--version")
    assert "install it from python.org" in stderr
