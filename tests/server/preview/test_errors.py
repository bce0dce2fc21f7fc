"""The preview reports errors, and recovers from them."""

import re
import time

import psutil
import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.thorough]
INFINITE_LOOP = "open('looping', 'w').close()\nwhile True: pass\n"


def start_infinite_loop(lesson):
    """Add an infinite loop to the scene one, and wait until it is running."""
    lesson.replace_text("scenes/figures/one.py", "COLOUR", f"{INFINITE_LOOP}COLOUR")
    for _ in range(1200):
        if (lesson.path / "looping").exists():
            return
        time.sleep(0.1)
    pytest.fail("The scene never ran.")


def test_a_later_save_kills_an_infinite_loop_and_unlocks_the_cache(lesson, start_watch):
    watch = start_watch()
    start_infinite_loop(lesson)
    watch.wait_for_status("Working")
    descendants = psutil.Process(watch.process.pid).children(recursive=True)
    render_worker = next(child for child in descendants if child.ppid() != watch.process.pid)
    edit = f"{INFINITE_LOOP}COLOUR = '#FF0000'", "COLOUR = '#00FF00'"
    lesson.replace_text("scenes/figures/one.py", *edit)
    watch.wait_for_colour("green")
    watch.wait_for_status("Up to date")
    assert not render_worker.is_running() or render_worker.status() == psutil.STATUS_ZOMBIE
    stderr = lesson.run_expecting_success("render", "one", "--quality", "draft").stderr
    assert "Waiting for another run" not in stderr


def test_stopping_during_an_infinite_loop_leaves_no_temporary_files(lesson, start_watch, tmp_path):
    (temporary_directory := tmp_path / "temporary").mkdir()
    watch = start_watch(TMPDIR=str(temporary_directory))
    start_infinite_loop(lesson)
    assert "leaked" not in watch.stop_command()
    watch.wait_for_status("has stopped")
    assert list(temporary_directory.iterdir()) == []


@pytest.mark.parametrize(
    ("file", "valid_text", "invalid_text", "expected_pattern"),
    [
        (
            "scenes/figures/one.py",
            "COLOUR",
            "int('<b>'); COLOUR",
            r"one.py:1: .*ValueError.*<b>.*\[scene-exception\]",
        ),
        (
            "assets/script.md",
            "## one\n",
            "## one\n{dost} ",
            r"script.md:\d+: .*dost.*\[unknown-placeholder\]",
        ),
    ],
    ids=["in its code", "in its script"],
)
def test_an_error_in_one_scene_stays_visible_and_blocks_no_other(
    lesson, start_watch, file, valid_text, invalid_text, expected_pattern
):
    watch = start_watch()
    lesson.replace_text(file, valid_text, invalid_text)
    watch.wait_for_error(re.compile(expected_pattern))
    watch.wait_for_status("Stopped")

    watch.scene_menu.select_option("two")
    watch.wait_for_colour("blue")
    lesson.replace_text("scenes/figures/two.py", "#6060FF", "#00FF00")
    watch.wait_for_colour("green")
    watch.wait_for_status("there is an error in one")
    watch.wait_for_error(re.compile(expected_pattern))
    expect(watch.scene_menu).to_have_value("two")

    lesson.replace_text(file, invalid_text, valid_text)
    watch.wait_for_colour("red")
    watch.wait_for_status("Up to date")
    expect(watch.errors).to_be_hidden()


def test_an_error_in_a_scene_that_is_in_no_cut_persists_across_saves(lesson, start_watch):
    watch = start_watch()
    lesson.replace_text("scenes/spare.py", "self.at(", "self.at((")
    watch.wait_for_error("[python-syntax-error]")
    lesson.replace_text("scenes/figures/two.py", "#6060FF", "#00FF00")
    watch.wait_for_status("there is an error in spare")


def test_an_error_clears_when_it_is_fixed_outside_its_scene(lesson, start_watch):
    watch = start_watch()
    lesson.replace_text("scenes/one.py", "color=COLOUR", "color=open('assets/colour.txt').read()")
    watch.wait_for_error("colour.txt")
    watch.scene_menu.select_option("two")
    watch.wait_for_status("there is an error in one")
    (lesson.path / "assets/colour.txt").write_text("#FF0000")
    watch.wait_for_status("Up to date")
    expect(watch.scene_menu).to_have_value("two")

    lesson.replace_text("assets/lesson.toml", "[voice]", "[voice")
    watch.wait_for_error("lesson.toml")
    watch.wait_for_status("Stopped")
    lesson.replace_text("assets/lesson.toml", "[voice\n", "[voice]\n")
    watch.wait_for_status("Up to date")
