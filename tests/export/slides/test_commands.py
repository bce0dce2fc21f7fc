"""Tests the outputs of the `slides`, `still` and `loop` commands."""

from argparse import ArgumentTypeError
from itertools import groupby, pairwise

import pytest
from PIL import Image, ImageSequence

from knn.cli.commands.still import parse_seconds
from knn.export.slides.deck import Deck, validate_cue_count
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.render.options import RenderOptions
from knn.render.pipeline import render_scenes
from knn.render.video.assembly import Cut
from tests.render.test_stream import assert_valid_h264, read_video_packets
from tests.support.diagnostics import expect_diagnostic
from tests.support.lecture import DRAFT_OPTIONS, decode_silent_video, find_square_x
from tests.support.probes import decode_frame_at, list_cache_entries, read_file_tree


def test_time_is_parsed_as_seconds_or_minutes_and_seconds():
    assert [*map(parse_seconds, ["1:23", "0:04.5", "83", " 0 "])] == [83, 4.5, 83, 0]
    for text in ("1:2", "1:75", "-1", "nan", "1,5", ""):
        with pytest.raises(ArgumentTypeError):
            parse_seconds(text)


@pytest.mark.thorough
def test_slides_reuse_the_cache_and_preserve_user_files(editable_lecture, tmp_path):
    final_deck = tmp_path / "usb" / "knn-brief.pptx"
    draft_deck = final_deck.parent / "draft" / final_deck.name
    draft_deck.parent.mkdir(parents=True)
    final_deck.write_text("finished")
    draft_deck.write_text("user content")
    command = "slides", "--cut", "Brief", "--out", final_deck.parent, *DRAFT_OPTIONS
    assert "[untracked-file]" in editable_lecture.run_expecting_failure(*command)
    assert read_file_tree(draft_deck.parent) == {draft_deck.name: b"user content"}

    draft_deck.unlink()
    entries = list_cache_entries(editable_lecture)
    editable_lecture.run_expecting_success(*command)
    assert entries <= list_cache_entries(editable_lecture)
    draft_deck.write_text("edited")
    editable_lecture.run_expecting_success(*command)
    assert draft_deck.with_stem("knn-brief.edited-1").read_text() == "edited"
    assert final_deck.read_text() == "finished"


def test_cut_with_too_many_cues_is_rejected(default_lesson):
    validate_cue_count(default_lesson, default_lesson.scenes)
    with expect_diagnostic("too-many-cues", 500):
        validate_cue_count(default_lesson, default_lesson.scenes * 9)


@pytest.mark.thorough
def test_still_is_exported_at_a_cue_or_a_time(editable_lecture):
    def export_still(*arguments):
        result = editable_lecture.run_expecting_success("still", *arguments, *DRAFT_OPTIONS)
        return Image.open(editable_lecture.path / result.stdout.strip())

    image = export_still("steps", "[second]", "--theme", "light")
    assert (image.size, find_square_x(image)) == ((854, 480), 0)
    assert [image.getpixel((x, 240)) for x in (0, 427)] == [(255,) * 3, (128,) * 3]

    editable_lecture.run_expecting_success("render", "own", *DRAFT_OPTIONS)
    video = editable_lecture.path / "out/draft/scenes/own.mp4"
    image = export_still("--cut", "brief", "--at", "0:00.4")
    assert 2.5 <= find_square_x(image) < 3
    assert image.tobytes() == decode_frame_at(video, 0.4).tobytes()
    stderr = editable_lecture.run_expecting_failure("still", "own", "--at", "9:00", *DRAFT_OPTIONS)
    assert "[time-out-of-range]" in stderr
    stderr = editable_lecture.run_expecting_failure("still", "own", "lats", *DRAFT_OPTIONS)
    assert "[unknown-cue]" in stderr
    assert "'last'" in stderr


@pytest.mark.thorough
def test_loop_ends_on_its_first_frame(editable_lecture):
    command = "loop", "steps", "--from", "second", *DRAFT_OPTIONS
    names = editable_lecture.run_expecting_success(*command).stdout.split()
    gif, video = (editable_lecture.path / name for name in names)
    assert_valid_h264(read_video_packets(video))
    frames = decode_silent_video(video.read_bytes())
    with Image.open(gif) as file:
        assert file.info["loop"] == 0
        gif_frames = [
            (find_square_x(frame), frame.info["duration"]) for frame in ImageSequence.Iterator(file)
        ]
    total_ms = sum(duration for _, duration in gif_frames)
    assert total_ms / 1000 == pytest.approx(len(frames) / 15, abs=0.01)
    for positions in ([*map(find_square_x, frames)], [x for x, _ in gif_frames]):
        assert positions[0] == positions[-1] == -2
        assert max(filter(None, positions)) == 2
    hold_lengths = [len([*run]) for x, run in groupby(map(find_square_x, frames)) if x == -2]
    assert max(hold_lengths) < 1.2 * 15


@pytest.mark.thorough
def test_default_slides_are_contiguous_and_cover_the_narration(rendered, tmp_path):
    narration = prepare_takes(load_lesson(rendered.project))
    result = render_scenes(narration, RenderOptions(rendered.project.output_directory))
    scenes = result.lesson.settings.cuts["clip"][:3]
    slides = Deck.from_cut(Cut(result, "clip", scenes)).slides
    boundary_packets = []
    for slide in slides:
        (file := tmp_path / "slide.mp4").write_bytes(slide.video)
        packets = read_video_packets(file)
        key_frame_indices = assert_valid_h264(packets)
        boundary_packets.append((packets[0], packets[key_frame_indices[-1]]))
    assert all(previous[1] == following[0] for previous, following in pairwise(boundary_packets))
    scripts = result.lesson.list_scene_scripts(scenes)
    sentences = [sentence.written for script in scripts for sentence in script.sentences]
    assert " ".join(slide.words.own for slide in slides).split() == " ".join(sentences).split()
