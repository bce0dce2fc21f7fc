from dataclasses import replace

import pytest

from knn.core.project import Project
from knn.export.quiz import build_quiz


@pytest.fixture(scope="session")
def quiz(default_lesson):
    return build_quiz(default_lesson)


@pytest.fixture
def create_lesson(default_lesson, tmp_path):
    """Return a function that creates the default lesson with `text` as its quiz.toml."""

    def create(text):
        (tmp_path / "assets").mkdir(exist_ok=True)
        (tmp_path / "assets" / "quiz.toml").write_bytes(text.encode())
        project = Project(tmp_path, default_lesson.project.working_directory)
        return replace(default_lesson, project=project)

    return create
