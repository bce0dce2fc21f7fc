"""Extracts the lessons of released formats from the Git history."""

import subprocess

import pytest

from knn.config.formats import CURRENT_FORMAT
from knn.core.files import read_text
from knn.core.project import BUNDLED_DIRECTORY
from knn.migration.git_history import extract_lesson
from knn.migration.script_sections import split_sections

RELEASES = {1: "5db814d", 2: "6dd20d5"}
SETTINGS, SCRIPT = "assets/lesson.toml", "assets/script.md"
UPGRADE_DIRECTORY = f"upgrade-to-format-{CURRENT_FORMAT}"


def run_git(*arguments, cwd=BUNDLED_DIRECTORY, check=True):
    identity = ["-c", "user.name=A teacher", "-c", "user.email=teacher@example.org"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, check=check).stdout.decode()


def extract_release(format_number, directory):
    try:
        return extract_lesson(RELEASES[format_number], directory)
    except FileNotFoundError, subprocess.CalledProcessError:
        pytest.skip("needs a clone with the Git history")


def read_sections(project):
    return {
        item.scene: item.text.strip() for item in split_sections(read_text(project.script_file))
    }


def append_text(workspace, name, text):
    with (workspace.path / name).open("a", encoding="utf-8") as file:
        file.write(text)
