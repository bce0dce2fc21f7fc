"""However a render is stopped, the previous outputs stay intact and the next render is correct."""

import re
import resource
import signal
import socket
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.diagnostics import parse_codes
from tests.support.probes import add_scene, read_file_tree, set_cuts

pytestmark = pytest.mark.slow
DRAFT = "--quality", "draft"
# The scene blocks while a marker file exists. It is in the cache, so that it is not an input.
SCENE_BODY = """
    import pathlib, time
    self.at("first", Create(Square()))
    while pathlib.Path(".cache/knn-explainer/block").exists():
        pathlib.Path(".cache/knn-explainer/blocked").touch()
        time.sleep(0.02)
    self.at("second", FadeIn(Dot()))
"""


@pytest.fixture
def workspace(workspace):
    """A lesson that was rendered to `previous_outputs`, and then edited."""
    add_scene(workspace, "probe", SCENE_BODY)
    set_cuts(workspace, clip=["probe"])
    workspace.run_expecting_success(*DRAFT)
    workspace.previous_outputs = read_outputs(workspace)
    workspace.replace_text("scenes/probe.py", "Square()", "Square(3)")
    return workspace


def read_outputs(workspace):
    return read_file_tree(workspace.path / "out")


def start_blocked_render(workspace):
    """Start a render, wait until it blocks, and return it and its children, workers first."""
    (workspace.project.cache.directory / "block").touch()
    process = workspace.start_command(*DRAFT)
    while not (workspace.project.cache.directory / "blocked").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    children = psutil.Process(process.pid).children(recursive=True)
    children.sort(key=lambda child: "resource_tracker" in " ".join(child.cmdline()))
    return process, children


def unblock_scene(workspace):
    (workspace.project.cache.directory / "block").unlink(missing_ok=True)


def assert_next_render_is_correct(workspace):
    unblock_scene(workspace)
    workspace.run_expecting_success(*DRAFT)
    outputs = read_outputs(workspace)
    workspace.run_expecting_success(*DRAFT, "--clean")
    assert read_outputs(workspace) == outputs != workspace.previous_outputs
    assert outputs.keys() == workspace.previous_outputs.keys()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("target", "signal_number", "expected_pattern"),
    [
        ("parent", signal.SIGKILL, ""),
        ("all", signal.SIGINT, "Interrupted"),
        ("all", signal.SIGTERM, "Interrupted"),
        ("worker", signal.SIGKILL, r"'probe'.*\[worker-exited\]"),
    ],
)
def test_a_signal_during_a_scene_stops_every_process_and_keeps_the_outputs(
    workspace, target, signal_number, expected_pattern
):
    process, children = start_blocked_render(workspace)
    recipients = {"parent": [process], "all": [process, *children], "worker": children[:1]}
    for recipient in recipients[target]:
        with suppress(psutil.NoSuchProcess):
            recipient.send_signal(signal_number)
    _, stderr = process.communicate(timeout=30)  # returns once every worker has closed the pipes
    assert process.returncode != 0
    assert re.search(expected_pattern, stderr), stderr
    assert "Traceback" not in stderr
    time.sleep(0.2)
    assert children
    assert not any(map(is_running, children))
    assert read_outputs(workspace) == workspace.previous_outputs
    assert_next_render_is_correct(workspace)


def test_a_kill_while_outputs_are_staged_keeps_the_previous_ones(workspace):
    process = workspace.start_command(*DRAFT)
    while not (workspace.path / "out/draft/.knn-explainer.partial/knn-clip.mp4").exists():
        assert process.poll() is None
    process.kill()
    process.communicate()
    assert read_outputs(workspace) == workspace.previous_outputs
    assert_next_render_is_correct(workspace)


@pytest.mark.parametrize("max_file_bytes", [1000, 25_000], ids=["in the cache", "in the video"])
def test_a_full_disk_names_the_file_and_keeps_the_outputs(workspace, max_file_bytes):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    stderr = workspace.run_expecting_failure(*DRAFT, preexec_fn=limit_file_size)
    assert re.search(r"(?m)^(out/|\.cache/|/)\S+: File too large\..* \[disk-full\]$", stderr), (
        stderr
    )
    assert read_outputs(workspace) == workspace.previous_outputs
    assert_next_render_is_correct(workspace)


def test_a_second_render_waits_for_the_first(workspace):
    first, _ = start_blocked_render(workspace)
    second = workspace.start_command(*DRAFT)
    assert "Waiting for another run" in second.stderr.readline()
    unblock_scene(workspace)
    assert "assembled clip" in first.communicate()[1]
    assert "assembled no video" in second.communicate()[1]
    assert first.returncode == second.returncode == 0
    assert_next_render_is_correct(workspace)


def test_a_file_saved_during_a_render_is_rendered_by_the_next(workspace):
    process, _ = start_blocked_render(workspace)
    workspace.replace_text("scenes/probe.py", "Square(3)", "Square(4)")
    unblock_scene(workspace)
    process.communicate()
    assert "Drew probe" in workspace.run_expecting_success(*DRAFT).stderr


def test_an_exception_in_a_scene_is_located_in_the_authors_code(workspace):
    def assert_render_fails_at(location, exception_name):
        stderr = workspace.run_expecting_failure(*DRAFT)
        assert re.search(f"{re.escape(location)}: .*'probe'.* {exception_name}:", stderr), stderr
        assert parse_codes(stderr) == ["scene-exception"]

    workspace.replace_text("scenes/probe.py", "Dot()", "Dot(colour=RED)")
    line = workspace.find_line_number("scenes/probe.py", "colour=RED")
    assert_render_fails_at(f"scenes/probe.py:{line}", "TypeError")

    (figure := workspace.path / "scenes/figures/probe.py").parent.mkdir(exist_ok=True)
    imports = "import pathlib", "import scenes.figures.probe, pathlib"
    workspace.replace_text("scenes/probe.py", *imports)
    for code, exception_name in (("manim.Dot(colour=1)", "TypeError"), ("Dot(", "SyntaxError")):
        figure.write_text(f"import manim\n{code}\n")
        assert_render_fails_at("figures/probe.py:2", exception_name)
    assert read_outputs(workspace) == workspace.previous_outputs


def test_check_and_a_render_with_existing_takes_open_no_connection(workspace, monkeypatch):
    (hook_directory := workspace.path / "hook").mkdir()
    (hook_directory / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event in"
        " ('socket.connect', 'socket.getaddrinfo') and os._exit(9))\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(hook_directory))
    workspace.run_expecting_success(*DRAFT, "--clean")

    script_file = workspace.project.script_file
    original_script = script_file.read_text("utf-8")
    script_file.write_text(f"{original_script}\nThis has no take yet.\n", "utf-8")
    monkeypatch.setenv("HF_HOME", str(workspace.path / "no voice"))
    assert "still to synthesize: 1." in workspace.run_expecting_success("check").stdout
    script_file.write_text(original_script, "utf-8")

    # As a control, the hook does detect a connection.
    with socket.create_server(("127.0.0.1", 0)) as server:
        imports = "import pathlib, time"
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        workspace.replace_text("scenes/probe.py", imports, f"{imports}; {connect}")
        stderr = workspace.run_expecting_failure(*DRAFT)
    assert "status 9" in stderr
    assert parse_codes(stderr) == ["worker-exited"]
