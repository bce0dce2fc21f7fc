"""Lessons in format 2, which held copies of every scene, template, font and take."""

import shutil

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from knn.cli.commands import upgrade
from knn.core.files import read_text
from knn.core.project import BUNDLED
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_piper_source, list_missing_takes
from knn.migration.line_merge import digest_lines, merge_lines
from knn.render.bundled_scenes import list_custom_scenes
from tests.conftest import Workspace
from tests.support.probes import add_scene, decode_frames, read_file_tree
from tests.support.releases import (
    SCRIPT,
    SETTINGS,
    UPGRADE_DIRECTORY,
    append_text,
    extract_release,
)

OWN_FILES = {SETTINGS, SCRIPT, "assets/quiz.toml"}


@pytest.fixture
def old_lesson(tmp_path, default_lesson):
    project = extract_release(2, tmp_path / "lesson")
    shutil.copytree(default_lesson.project.cache.directory, project.cache.directory)
    return Workspace(project.source_directory)


def list_files(workspace):
    return {
        name for name in read_file_tree(workspace.path) if not name.startswith(UPGRADE_DIRECTORY)
    }


def test_an_unedited_lesson_keeps_only_its_three_files(old_lesson):
    upgrade.run(old_lesson.project, None)
    assert list_files(old_lesson) == OWN_FILES
    lesson = load_lesson(old_lesson.project)
    assert not list_missing_takes(lesson) and not list_custom_scenes(lesson.project, lesson.scenes)
    assert sorted(path.name for path in old_lesson.path.glob("[as]*/*")) == sorted(
        name.removeprefix("assets/") for name in OWN_FILES
    )


def test_everything_that_the_teacher_changed_or_added_stays(old_lesson):
    append_text(old_lesson, "scenes/figures/vote.py", "# mine\n")
    append_text(old_lesson, "assets/quiz.toml", "# mine\n")
    append_text(old_lesson, "assets/templates/base.css", "/* mine */\n")
    append_text(old_lesson, "assets/notes.txt", "mine\n")
    append_text(old_lesson, SCRIPT, "\nGoodbye. [claim islands-dwindle]\n")
    shutil.copy(old_lesson.project.bold_font, old_lesson.project.regular_font)
    rerecorded = next(old_lesson.project.takes_directory.glob("each-gets-one-vote.*"))
    rerecorded.write_bytes(rerecorded.read_bytes() + b"\0\0\0\x08free")
    before = read_file_tree(old_lesson.path)

    upgrade.run(old_lesson.project, None)
    lesson, after = load_lesson(old_lesson.project), read_file_tree(old_lesson.path)
    edited_passage = lesson.script.scene_scripts["reference_card"]
    assert edited_passage.sentences[-1].written == "Goodbye."
    takes = [
        rerecorded,
        *(
            create_piper_source(lesson).get_take_path(s.spoken)
            for s in edited_passage.sentences[:-1]
        ),
    ]
    expected = {
        *("assets/quiz.toml", "assets/notes.txt"),
        *("assets/templates/base.css", "assets/fonts/Inter-Medium.otf"),
        *(take.relative_to(old_lesson.path).as_posix() for take in takes),
    }
    assert list_files(old_lesson) == expected | OWN_FILES | {
        "scenes/vote.py",
        "scenes/figures/vote.py",
    }
    assert after["scenes/figures/vote.py"].endswith(b"# mine\n")
    assert all(after[name] == before[name] for name in expected)


def test_a_font_that_a_scene_opens_by_path_stays(old_lesson):
    font = "assets/fonts/Inter-SemiBold.otf"
    add_scene(old_lesson, "own", f"register_font({font!r})\nself.at('first')\nself.at('second')")
    upgrade.run(old_lesson.project, None)
    assert {font, "assets/fonts/OFL.txt"} <= list_files(old_lesson)
    assert not (old_lesson.project.assets_directory / "templates").exists()


def test_a_template_edit_is_carried_over_or_set_aside(old_lesson, capsys):
    tab_script, scorm_script = "assets/templates/course/tab.js", "assets/templates/course/scorm.js"
    old_lesson.replace_text(tab_script, "//", "// Mine.\n//")
    old_lesson.replace_text(scorm_script, "0.9", "0.5")
    edited_scorm_script = read_text(old_lesson.path / scorm_script)
    upgrade.run(old_lesson.project, None)
    assert (
        read_text(old_lesson.path / tab_script)
        == f"// Mine.\n{read_text(BUNDLED.source_directory / tab_script)}"
    )
    assert f"{scorm_script} is set aside" in capsys.readouterr().out
    assert (
        read_text(old_lesson.path / UPGRADE_DIRECTORY / "set-aside" / scorm_script)
        == edited_scorm_script
    )
    assert scorm_script not in list_files(old_lesson)


def test_no_file_is_removed_through_a_linked_directory(old_lesson, tmp_path):
    shared = old_lesson.project.scenes_directory.rename(tmp_path / "shared")
    old_lesson.project.scenes_directory.symlink_to(shared)
    names = set(read_file_tree(shared))
    upgrade.run(old_lesson.project, None)
    assert set(read_file_tree(shared)) == names
    assert not list_custom_scenes(old_lesson.project, BUNDLED.list_scene_names())


def test_a_renamed_import_is_rewritten_and_its_original_is_kept(old_lesson):
    figure = old_lesson.path / "scenes/figures/vote.py"
    original = b"\xef\xbb\xbf" + figure.read_bytes().replace(b"\n", b"\r\n") + b"# mine\r\n"
    figure.write_bytes(original)
    upgrade.run(old_lesson.project, None)
    rewritten = figure.read_bytes()
    assert b"import straight" in original and b"import build_segments\r\n" in rewritten
    assert rewritten.startswith(original[:9]) and rewritten.endswith(b"# mine\r\n")
    assert (
        read_file_tree(old_lesson.path / UPGRADE_DIRECTORY)["originals/scenes/figures/vote.py"]
        == original
    )


def test_a_figure_that_an_own_scene_imports_stays_with_its_bundled_scene(old_lesson):
    add_scene(old_lesson, "own", "from scenes.figures.vote import Count")
    upgrade.run(old_lesson.project, None)
    scene_files = read_file_tree(old_lesson.project.scenes_directory)
    assert scene_files.keys() == {"own.py", "vote.py", "figures/vote.py"}


def test_a_figure_with_a_removed_import_is_set_aside_with_its_scene(old_lesson):
    append_text(old_lesson, "scenes/figures/vote.py", "from knn.visual.marks import removed\n")
    upgrade.run(old_lesson.project, None)
    assert list_files(old_lesson) == OWN_FILES
    set_aside = read_file_tree(old_lesson.path / UPGRADE_DIRECTORY / "set-aside")
    assert set_aside.keys() == {"scenes/vote.py", "scenes/figures/vote.py"}


@pytest.mark.slow
def test_a_lesson_on_a_table_reports_rows_that_are_now_left_out(old_lesson):
    rows = read_text(BUNDLED.source_directory / "examples/penguins.csv")
    (old_lesson.project.assets_directory / "penguins.csv").write_text(rows, "utf-8")
    table = (
        '[table]\nfile = "penguins.csv"\nfeatures = ["bill_length_mm", "body_mass_g"]\n'
        'label = "species"\nclasses = ["Adelie", "Chinstrap"]\n'
    )
    append_text(old_lesson, SETTINGS, table)
    assert "1 row is left out" in old_lesson.run_expecting_success("upgrade").stdout
    assert "assets/penguins.csv" in list_files(old_lesson)


@pytest.mark.thorough
def test_every_released_scene_renders_after_it_was_edited(old_lesson):
    edited = {f"scenes/{name}" for name in read_file_tree(old_lesson.project.scenes_directory)}
    for name in edited:
        append_text(old_lesson, name, "\nEDITED = True\n")
    old_lesson.run_expecting_success("upgrade")
    assert list_files(old_lesson) == edited | OWN_FILES
    assert (
        "Drew 16 scenes (custom code"
        in old_lesson.run_expecting_success("--quality", "draft").stderr
    )
    assert next(decode_frames(old_lesson.path / "out/draft/knn-lesson.mp4")).height == 480


LINE_EDITS = st.tuples(st.integers(0, 12), st.integers(0, 3), st.integers(0, 2))


@given(LINE_EDITS, LINE_EDITS)
def test_separate_line_edits_merge_and_overlapping_ones_conflict(first, second):
    def apply_edit(lines, edit, label):
        start, removed_count, added_count = edit
        added = [f"{label} {index}" for index in range(added_count)]
        return [*lines[:start], *added, *lines[start + removed_count :]]

    base = [f"line {index}" for index in range(16)]
    first, second = sorted([first, second])
    assume(first != second and any(first[1:]) and any(second[1:]))
    versions = apply_edit(base, first, "first"), apply_edit(base, second, "second")
    merged = merge_lines(digest_lines(base), *versions)
    if first[0] + first[1] < second[0]:
        assert merged == apply_edit(versions[1], first, "first")
    else:
        assert merged is None
