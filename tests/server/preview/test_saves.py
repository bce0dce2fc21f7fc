"""Every kind of save updates the page."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.probes import SENTENCES, add_scene, set_cuts

pytestmark = pytest.mark.slow
SCRIPT = "assets/script.md"


def test_a_save_updates_the_video_and_keeps_the_position_rate_and_focus(lesson, start_watch):
    watch = start_watch()
    watch.get_cue_button("second").click()
    watch.video.evaluate("video => video.playbackRate = 1.5")
    watch.wait_for_colour("red")
    position = watch.get_video_property("currentTime")
    assert position > 1

    lesson.replace_text("scenes/figures/one.py", "#FF0000", "#00FF00")
    watch.wait_for_colour("green")
    assert watch.get_video_property("currentTime") == pytest.approx(position, abs=0.01)

    watch.wait_for_video_after(lesson.replace_text, SCRIPT, "## one\n", "## one\n[pause 2.28] ")
    assert watch.get_video_property("currentTime") == pytest.approx(position + 2, abs=0.01)
    assert watch.get_video_property("playbackRate") == 1.5
    expect(watch.get_cue_button("second")).to_be_focused()


@pytest.mark.thorough
def test_the_page_switches_to_the_saved_or_selected_scene(lesson, start_watch):
    watch = start_watch()
    lesson.replace_text("scenes/figures/two.py", "#6060FF", "#00FF00")
    watch.wait_for_colour("green")
    expect(watch.scene_menu).to_have_value("two")
    watch.wait_for_video_after(watch.scene_menu.select_option, "spare")
    expect(watch.get_cue_button("aside")).to_be_visible()


@pytest.mark.thorough
def test_the_page_seeks_to_a_changed_label_in_any_scene(lesson, start_watch):
    body = """
        local, shared = (Label(self.words(name), xy(0, 0), size=60) for name in ("local", "shared"))
        self.at("first", appear(local))
        self.at("second", vanish(local))
        self.at("third", appear(shared))
        self.close(vanish(shared))
    """
    text = "> local: a label\n\n[pause] [first] {} [second] {} [third] {}".format(*SENTENCES)
    add_scene(lesson, "labelled", body, text)
    set_cuts(lesson, clip=["one", "two", "labelled"])
    lesson.replace_text(SCRIPT, "> islands:", "> shared: a label\n> islands:")
    watch = start_watch()
    for label, cue in ("local", "first"), ("shared", "third"):
        lesson.replace_text(SCRIPT, f"> {label}: a label", f"> {label}: the {label} one")
        watch.wait_for_status(re.compile(r"Up to date.*labelled"))
        expect(watch.get_cue_button(cue)).to_have_attribute("aria-current", "true")
        watch.wait_for_frame()
        screenshot = watch.take_screenshot()
        middle_third = screenshot[len(screenshot) // 3 : -len(screenshot) // 3]
        assert (middle_third.min(axis=2) > 200).sum() > 500  # white text
        watch.scene_menu.select_option("one")
        watch.wait_for_colour("red")


@pytest.mark.thorough
def test_watching_survives_symlinks_and_replaced_directories(lesson, start_watch, tmp_path):
    watch, scenes_directory = start_watch(), lesson.path / "scenes"
    (lesson.path / "assets/circular").symlink_to("circular")
    watch.wait_for_video_after((lesson.path / "assets/dangling").symlink_to, "nowhere")

    (link_target := tmp_path / "colour.py").write_text("COLOUR = '#00FF00'")
    shutil.copytree(scenes_directory, tmp_path / "copy")
    (tmp_path / "copy/figures/one.py").unlink()
    (tmp_path / "copy/figures/one.py").symlink_to(link_target)
    shutil.rmtree(scenes_directory)
    (tmp_path / "copy").rename(scenes_directory)
    watch.wait_for_colour("green")

    link_target.write_text("COLOUR = '#6060FF'")
    watch.wait_for_colour("blue")
    lesson.replace_text("scenes/one.py", "color=COLOUR", "color='#FF0000'")
    watch.wait_for_colour("red")


@pytest.mark.thorough
def test_a_change_to_an_asset_that_a_scene_reads_updates_the_video(lesson, start_watch):
    (file := lesson.path / "assets/colour.txt").write_text("#FF0000")
    lesson.replace_text("scenes/one.py", "color=COLOUR", f"color=open({str(file)!r}).read()")
    watch = start_watch()
    file.write_text("#00FF00")
    watch.wait_for_colour("green")
