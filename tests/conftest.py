import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from knn.core.project import BUNDLED_DIRECTORY, Project
from knn.lesson.loading import load_lesson

SUITES = "slow", "thorough", "sites", "browsers", "windows"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Run only the default suite in parallel. The others already use every core to render."""
    is_default_suite = config.args_source is not pytest.Config.ArgsSource.ARGS
    return min(4, os.process_cpu_count()) if is_default_suite and not config.option.markexpr else 0


def pytest_collection_modifyitems(config, items):
    """Deselect each suite in `SUITES` unless -m names it, or the arguments name the tests."""
    if config.args_source is pytest.Config.ArgsSource.ARGS:
        return
    excluded_suites = [name for name in SUITES if name not in config.option.markexpr]
    if "slow" in excluded_suites and len(excluded_suites) < len(SUITES):
        excluded_suites.remove("slow")  # many tests of the other suites carry that marker too
    deselected = [item for item in items if any(map(item.get_closest_marker, excluded_suites))]
    config.hook.pytest_deselected(items=deselected)
    items[:] = [item for item in items if item not in deselected]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = (
            "failed",
            f"Nothing may be skipped in CI: {report.longrepr}",
        )
    return report


def pytest_terminal_summary(terminalreporter):
    """List the skipped tests for .ci/run, which runs them once it has installed their tools."""
    if path := os.environ.get("KNN_TEST_SKIPPED_FILE"):
        node_ids = [report.nodeid for report in terminalreporter.stats.get("skipped", [])]
        Path(path).write_text("".join(f"{node_id}\n" for node_id in node_ids), "utf-8")


@dataclass
class Workspace:
    """An editable lesson directory, in which the real command line is run."""

    path: Path
    program: tuple = (sys.executable, "-P", "-m", "knn")

    @classmethod
    def create(cls, path, cache_from=None):
        """Copy the bundled lesson to `path`, with the cache of the project `cache_from`."""
        for directory in ("assets", "scenes"):
            shutil.copytree(BUNDLED_DIRECTORY / directory, path / directory)
        if cache_from:
            shutil.copytree(cache_from.cache.directory, Project(path, path).cache.directory)
        return cls(path)

    @property
    def project(self):
        return Project(self.path, self.path)

    def replace_text(self, name, old, new):
        file = self.path / name
        text = file.read_text("utf-8")
        assert old in text, f"{name} does not contain {old!r}"
        file.write_text(text.replace(old, new, 1), "utf-8")

    def find_line_number(self, name, text):
        before, separator, _ = (self.path / name).read_text("utf-8").partition(text)
        assert separator
        return before.count("\n") + 1

    def start_command(self, *arguments, cwd=".", **options):
        command = [*self.program, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        text = {"encoding": "utf-8", "errors": "backslashreplace"}
        return subprocess.Popen(command, cwd=self.path / cwd, **pipes, **text, **options)

    def run_command(self, *arguments, **options):
        process = self.start_command(*arguments, **options)
        stdout, stderr = process.communicate(timeout=1800)
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run_expecting_success(self, *arguments, **options):
        result = self.run_command(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result

    def run_expecting_failure(self, *arguments, **options):
        """Run the command, assert that it fails, and return its stderr."""
        result = self.run_command(*arguments, **options)
        assert result.returncode != 0, result.stdout
        return result.stderr


@pytest.fixture(scope="session")
def default_lesson(tmp_path_factory):
    return load_lesson(Workspace.create(tmp_path_factory.mktemp("default")).project)


@pytest.fixture
def workspace(tmp_path, default_lesson):
    # Every test also covers a path with spaces, quotes and non-ASCII characters.
    path = tmp_path / "Zoë's 100% #1 lesson"
    return Workspace.create(path, cache_from=default_lesson.project)


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """The default lesson, fully rendered. KNN_TEST_RENDERED names an existing one to reuse."""
    if directory := os.environ.get("KNN_TEST_RENDERED"):
        return Workspace(Path(directory))
    workspace = Workspace.create(tmp_path_factory.mktemp("rendered"))
    workspace.run_expecting_success()
    return workspace


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH: on Debian, apt-get install chromium")
    with sync_playwright() as playwright:
        offline_flags = [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
        ]
        instance = playwright.chromium.launch(executable_path=chromium, args=offline_flags)
        yield instance
        instance.close()
