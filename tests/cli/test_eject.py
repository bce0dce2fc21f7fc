"""A lesson uses the bundled files where they are, until `eject` copies one for editing."""

import re
import shutil

import pytest

from knn.core.project import BUNDLED
from knn.export.web.pages import PageRenderer
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes
from tests.conftest import Workspace
from tests.support.probes import decode_frame_at, read_file_tree

pytestmark = pytest.mark.slow
OWN_FILES = {"assets/lesson.toml", "assets/script.md", "assets/quiz.toml"}


@pytest.fixture(scope="module")
def initial_directory(tmp_path_factory):
    parent = Workspace(tmp_path_factory.mktemp("init"))
    parent.run_expecting_success("init", "lesson")
    return parent.path / "lesson"


@pytest.fixture
def new_lesson(initial_directory, tmp_path, default_lesson):
    workspace = Workspace(shutil.copytree(initial_directory, tmp_path / "Zoë's lesson"))
    shutil.copytree(default_lesson.project.cache.directory, workspace.project.cache.directory)
    return workspace


def test_a_new_lesson_has_three_files_and_needs_no_new_take(new_lesson):
    assert (
        set(read_file_tree(new_lesson.path)) == OWN_FILES
        and new_lesson.project.scenes_directory.is_dir()
    )
    assert not list_missing_takes(load_lesson(new_lesson.project))


def test_an_ejected_figure_overrides_the_bundled_one(new_lesson):
    def render_frame():
        new_lesson.run_expecting_success("render", "reference_card", "--quality", "draft")
        return decode_frame_at(new_lesson.path / "out/draft/scenes/reference_card.mp4", 5)

    bundled_frame = render_frame()
    copied = new_lesson.run_expecting_success("eject", "reference_card").stdout.split()
    assert {"scenes/reference_card.py", "scenes/figures/reference_card.py"} <= set(copied)
    new_lesson.replace_text("scenes/figures/reference_card.py", "\nclass ", "\nOVERRIDE\nclass ")
    (new_lesson.path / "scenes/reference_card.py").unlink()
    line = new_lesson.find_line_number("scenes/figures/reference_card.py", "OVERRIDE")
    assert f"scenes/figures/reference_card.py:{line}: " in new_lesson.run_expecting_failure("check")
    new_lesson.replace_text("scenes/figures/reference_card.py", "OVERRIDE", "OVERRIDE = 1")
    assert (render_frame() == bundled_frame).all()


def test_an_ejected_template_overrides_the_bundled_one(new_lesson):
    new_lesson.run_expecting_success("eject", "assets/templates/instrument/instrument.html")
    new_lesson.replace_text(
        "assets/templates/instrument/instrument.html", "Training dots<", "Our dots<"
    )
    assert "Our dots<" in PageRenderer(load_lesson(new_lesson.project)).render_instrument()


def test_eject_lists_names_and_overwrites_nothing(new_lesson):
    assert {"vote", "course/page.html"} <= set(
        new_lesson.run_expecting_success("eject").stdout.split()
    )
    font = "assets/fonts/Inter-SemiBold.otf"
    assert new_lesson.run_expecting_success("eject", font).stdout == f"{font}\n"
    assert "Did you mean 'vote'" in new_lesson.run_expecting_failure("eject", "voet")
    (figure := new_lesson.project.scenes_directory / "figures/vote.py").parent.mkdir()
    figure.write_text("# mine")
    assert new_lesson.run_expecting_success("eject", "scenes/Vote.py").stdout == "scenes/vote.py\n"
    before = read_file_tree(new_lesson.path)
    assert re.search(
        r"scenes/vote.py: .*\[file-exists\]",
        new_lesson.run_expecting_failure("eject", "cost", "vote"),
    )
    assert read_file_tree(new_lesson.path) == before and figure.read_text() == "# mine"


def test_a_scene_with_no_passage_gets_the_bundled_one(new_lesson, default_lesson):
    script = new_lesson.project.script_file
    script.write_text(re.sub(r"(?s)## vote.*?(?=\n## )", "", script.read_text("utf-8")), "utf-8")
    lesson = load_lesson(new_lesson.project)
    scene_script = lesson.script.scene_scripts["vote"]
    assert scene_script.sentences == default_lesson.script.scene_scripts["vote"].sentences
    assert scene_script.file == BUNDLED.script_file and "vote" in lesson.notes[-1]
