"""Checks captions in screenshots, since one can stay on screen after its track is removed."""

import pytest

from tests.support.probes import SENTENCES

pytestmark = [pytest.mark.slow, pytest.mark.thorough]


def measure_caption_height(watch):
    """Return the number of pixel rows that contain white, which only captions have."""
    watch.read_caption()
    return (watch.take_screenshot().min(axis=2) > 220).any(axis=1).sum()


def test_no_stale_caption_remains_after_an_edit_or_a_change_of_scene(lesson, start_watch):
    watch = start_watch("--no-voice")
    watch.video.evaluate("video => video.currentTime = 1")
    line_height = measure_caption_height(watch)
    assert line_height > 10

    prefix = "## one\n[first] "
    for old, new in ("Each gets", "Every dog gets"), ("Every dog gets", "Every pig gets"):
        edit = "assets/script.md", prefix + old, prefix + new
        watch.wait_for_video_after(lesson.replace_text, *edit)
        assert watch.read_caption() == f"{new} one vote."
        assert measure_caption_height(watch) == pytest.approx(line_height, rel=0.3)

    watch.wait_for_video_after(watch.scene_menu.select_option, "spare")
    watch.video.evaluate("video => video.currentTime = 1")
    assert watch.read_caption() == SENTENCES[2]
    assert measure_caption_height(watch) == pytest.approx(line_height, rel=0.3)

    watch.video.evaluate("video => video.textTracks[0].mode = 'disabled'")
    watch.wait_for_video_after(watch.scene_menu.select_option, "one")
    assert watch.get_video_property("textTracks[0].mode") == "disabled"
