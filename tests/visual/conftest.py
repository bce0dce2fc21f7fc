import pytest

from tests.conftest import Workspace
from tests.support.playback import load_probe_lesson, run_scene_checks


@pytest.fixture(scope="session")
def shared_workspace(tmp_path_factory, default_lesson):
    """One lesson for all probe scenes, each of which replaces the previous one."""
    return Workspace.create(tmp_path_factory.mktemp("shared"), default_lesson.project)


@pytest.fixture
def run_probe(shared_workspace):
    """A function that runs a probe scene with the given body in `shared_workspace`."""

    def run_scene(*arguments, **options):
        return run_scene_checks(load_probe_lesson(shared_workspace, *arguments, **options))

    return run_scene
