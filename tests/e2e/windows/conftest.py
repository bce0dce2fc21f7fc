"""Fixtures that run the program on Windows' Python under Wine, as installed by .ci/wine-tools."""

import subprocess
from contextlib import contextmanager

import pytest

from knn.core.project import BUNDLED_DIRECTORY, walk_files
from tests.conftest import Workspace
from tests.support.probes import add_scene, set_cuts

WINE_DIRECTORY = BUNDLED_DIRECTORY / ".cache/wine"
WINE_RUNNER = WINE_DIRECTORY / "run"
WINE = WINE_RUNNER, "wine"
PYTHON = *WINE, r"C:\users\Zoë Ł\python\python.exe"
PROGRAM = "env", f"PYTHONPATH={BUNDLED_DIRECTORY}", *PYTHON, "-P", "-m", "knn"
DRAFT = "--quality", "draft"
LESSON_NAME = "Zoë's 100% #1 lesson, Łódź"  # with characters that need quoting or Unicode
# It starts Wine's desktop, which would otherwise keep the pipes of the next command open.
HOLD_FILE_SCRIPT = """
import ctypes, sys
ctypes.windll.user32.GetDesktopWindow()
with open(sys.argv[1], "rb"):
    print(flush=True)
    sys.stdin.read()
"""


def convert_to_crlf(workspace):
    """Give every text file CRLF line endings, as Git for Windows does, and return `workspace`."""
    for file in walk_files(workspace.path):
        if b"\0" not in (content := file.read_bytes()):
            file.write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    return workspace


@contextmanager
def hold_file_open(file):
    """Keep `file` open in a Windows process, as a video player would."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*PYTHON, "-c", HOLD_FILE_SCRIPT, file], **pipes) as process:
        assert process.stdout.readline()
        yield


@pytest.fixture(scope="session")
def wine():
    """Start Wine's services, which would otherwise inherit a command's pipes and keep them open."""
    if not WINE_RUNNER.exists():
        pytest.skip("needs Wine: run .ci/wine-tools")
    no_pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    start_result = subprocess.run([WINE_RUNNER, "wineserver", "--persistent"], **no_pipes)
    subprocess.run([*WINE, "wineboot"], check=True, **no_pipes)
    yield
    if start_result.returncode == 0:  # otherwise the server was already running
        subprocess.run([WINE_RUNNER, "wineserver", "--kill"], check=True)


@pytest.fixture(scope="session")
def default_workspace(wine, tmp_path_factory):
    """The default lesson, created by `init` on Windows. Tests must not edit its sources."""
    parent = Workspace(tmp_path_factory.mktemp("windows"), PROGRAM)
    assert f'cd "{LESSON_NAME}"' in parent.run_expecting_success("init", LESSON_NAME).stdout
    return convert_to_crlf(Workspace(parent.path / LESSON_NAME, PROGRAM))


@pytest.fixture
def probe_workspace(wine, tmp_path):
    """A lesson that shows a red square. Its one cut is "con", a reserved name on Windows."""
    workspace = Workspace(Workspace.create(tmp_path / LESSON_NAME).path, PROGRAM)
    body = """
        self.at("first", FadeIn(Square(4, color="#FF0000", fill_opacity=1)))
        self.at("second")
    """
    add_scene(workspace, "probe", body)
    set_cuts(workspace, con=["probe"])
    return convert_to_crlf(workspace)
