import pytest

from tests.support.lecture import DRAFT_OPTIONS, create_lecture


@pytest.fixture(scope="session")
def lecture(tmp_path_factory, default_lesson):
    """The test lesson, after one run of `slides`. Tests must not modify it."""
    path = tmp_path_factory.mktemp("slides") / "Zoë's #1 talk"
    workspace = create_lecture(path, default_lesson.project)
    workspace.run_expecting_success("slides", *DRAFT_OPTIONS)
    return workspace


@pytest.fixture(scope="session")
def slides_directory(lecture):
    return lecture.path / "out" / "draft" / "slides"


@pytest.fixture
def editable_lecture(tmp_path, lecture):
    """A copy of `lecture` with the cache but no outputs."""
    return create_lecture(tmp_path / "talk", lecture.project)
