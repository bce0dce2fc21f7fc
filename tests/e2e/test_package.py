"""Tests installation as a package, and render.sh's set-up from a fresh checkout."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import pytest

from knn.core.project import BUNDLED_DIRECTORY
from tests.support.probes import decode_frames, read_file_tree

pytestmark = pytest.mark.slow


def run_checked(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def checkout(tmp_path):
    """Return a new Git repository with the current content of every tracked file."""
    path = tmp_path / "Zoë's checkout"
    for name in run_checked("git", "ls-files", "-z", cwd=BUNDLED_DIRECTORY).stdout.split("\0")[:-1]:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLED_DIRECTORY / name, path / name)
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run_checked("git", *step, cwd=path)
    return path


@pytest.mark.parametrize("source_type", [pytest.param("wheel", marks=pytest.mark.thorough), "git"])
def test_installed_command_runs_without_modifying_its_environment(checkout, tmp_path, source_type):
    uv = sys.executable, "-m", "uv"
    environment, work_directory = tmp_path / "env", tmp_path / "empty"
    source = f"git+{checkout.as_uri()}"
    if source_type == "wheel":
        run_checked(*uv, "build", "--wheel", "--python", sys.executable, "-o", tmp_path, checkout)
        (source,) = tmp_path.glob("*.whl")
    run_checked(*uv, "venv", "--python", sys.executable, environment)
    run_checked(
        *uv, "pip", "install", "--python", environment, "--no-deps", "--compile-bytecode", source
    )
    shutil.rmtree(checkout)
    # Reuse this environment's dependencies, since building pycairo needs system headers.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    command, installed_files = environment / "bin/knn-explainer", read_file_tree(environment)
    work_directory.mkdir()

    assert run_checked(command, "--version").stdout.startswith("knn-explainer 1.")
    assert "storyboard" in run_checked(command, "--help").stdout
    scenes = [] if source_type == "wheel" else ["reference_card"]
    result = run_checked(command, "render", *scenes, "--quality", "draft", cwd=work_directory)
    videos = [name for name in result.stdout.split() if name.endswith(".mp4")]
    assert len(videos) == 2 - len(scenes)
    assert next(decode_frames(work_directory / videos[0])).height == 480

    run_checked(command, "init", "mine", cwd=work_directory)
    settings = work_directory / "mine/assets/lesson.toml"
    settings.write_text(settings.read_text("utf-8").replace("dots = 100", "dots = 60"), "utf-8")
    result = run_checked(command, "facts", "--json", cwd=work_directory / "mine")
    assert '"dots": 60' in result.stdout
    assert read_file_tree(environment) == installed_files


@pytest.mark.thorough
def test_render_sh_survives_an_interrupted_set_up_and_notices_new_pins(
    checkout, tmp_path, monkeypatch
):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))  # so that ManimPango is rebuilt
    script = checkout / "render.sh"
    process = subprocess.Popen([script, "check"], start_new_session=True, stderr=subprocess.DEVNULL)
    while not (checkout / ".venv/installer/pyvenv.cfg").exists():
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()

    assert "No errors" in run_checked(script, "check", cwd=tmp_path).stdout
    render = script, "render", "reference_card", "--quality", "draft"
    assert "Setting up" not in run_checked(*render, cwd=checkout).stderr
    # As the first changed sentence would on an Intel Mac, where Piper gets Python 3.13.
    install = "import environment as e; e.is_older_mac = lambda: True; e.ensure('voice')"
    run_checked(sys.executable, "-c", install, cwd=checkout / "tools/setup")
    piper_paths = checkout.glob(".venv/**/python3.1?/*/piper_tts")
    assert [path.parts[-5] for path in piper_paths] == ["speech"]
    assert "Nothing has changed" in run_checked(*render, cwd=checkout).stderr
    with (checkout / "assets/script.md").open("a", encoding="utf-8") as script_file:
        script_file.write("\nGoodbye for now.\n")
    assert "Synthesized 1 take" in run_checked(*render, cwd=checkout).stderr
    with (checkout / "constraints.txt").open("a") as pins:
        pins.write("# changed\n")
    assert run_checked(script, "--version").stderr.startswith("Setting up .venv: program")
