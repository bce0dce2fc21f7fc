"""The H.264 bitstream stays valid when segments are concatenated, extended and shortened."""

from itertools import groupby, pairwise
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import av
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from knn.core.cache.store import Cache
from knn.render.options import Quality, RenderOptions
from knn.render.raster.display_list import CameraView, DisplayList
from knn.render.segmenter import MAX_SEGMENT_SECONDS, Segmenter
from knn.render.video import encoder
from knn.render.video.excerpts import Excerpt
from tests.support.probes import add_scene, set_cuts

QUALITY_4_FPS, QUALITY_8_FPS = Quality(64, 48, 4), Quality(64, 48, 8)
NAL_TYPE_MASK, NAL_SLICE, NAL_IDR_SLICE = 0b11111, 1, 5


def parse_slice_header(nal_unit):
    """Return a slice's frame_num, and its idr_pic_id or None (H.264, 7.3.3)."""
    bits = "".join(f"{byte:08b}" for byte in nal_unit[1:12])

    def read_exp_golomb():
        nonlocal bits
        length = 2 * bits.index("1") + 1
        value, bits = int(bits[:length], 2) - 1, bits[length:]
        return value

    first_macroblock, _slice_type, _parameter_set_id = (read_exp_golomb() for _ in range(3))
    assert first_macroblock == 0
    frame_num, bits = int(bits[:4], 2), bits[4:]
    is_idr = nal_unit[0] & NAL_TYPE_MASK == NAL_IDR_SLICE
    return frame_num, read_exp_golomb() if is_idr else None


def assert_valid_h264(packets):
    """Check the numbering of Annex B `packets`, and return the indices of their IDR pictures."""
    nal_units = [unit for packet in packets for unit in packet.split(b"\0\0\1")[1:]]
    slices = [unit for unit in nal_units if unit[0] & NAL_TYPE_MASK in (NAL_SLICE, NAL_IDR_SLICE)]
    headers = list(map(parse_slice_header, slices))
    assert len(headers) == len(packets)
    assert headers[0] == (0, 0)
    for index, ((number, idr_id), (next_number, next_idr_id)) in enumerate(pairwise(headers)):
        assert next_idr_id is None or next_idr_id != idr_id, f"frame {index}"
        assert next_number == ((number + 1) % 16 if next_idr_id is None else 0), f"frame {index}"
    return [index for index, (_, idr_id) in enumerate(headers) if idr_id is not None]


def read_video_packets(video):
    """Return the H.264 packets of the MP4 file `video`, in Annex B format."""
    with av.open(f"file:{video}") as container:
        annex_b = av.BitStreamFilterContext("h264_mp4toannexb", container.streams.video[0])
        packets = (packet for packet in container.demux(video=0) if packet.size)
        return [bytes(converted) for packet in packets for converted in annex_b.filter(packet)]


def create_segmenter(options, cache):
    return Segmenter(options, cache, Path(mkdtemp(dir=cache.directory)), lambda _: None)


def create_red_frame(red):
    return DisplayList(CameraView((0, 0), (4, 3), (red, 0, 0, 255)))


def decode_shades(segments):
    """Return the red level of each frame of `segments`, in steps of 20."""
    frames = (
        frame for segment in segments for frame in encoder.decode_segment(QUALITY_8_FPS, segment)
    )
    return [round(encoder.convert_to_image(frame).getpixel((9, 9))[0] / 20) for frame in frames]


@given(st.lists(st.sampled_from([1, 1, 1, 2, 18, 19, 20, 21, 40]), min_size=2, max_size=25))
@example([20, 1])
@example([19, 1])
@example([1] * 21)
def test_concatenated_scenes_are_valid_with_regular_key_frames(tmp_path_factory, run_lengths):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    segmenter = create_segmenter(RenderOptions(Path(), quality=QUALITY_4_FPS), cache)
    for index, frame_count in enumerate(run_lengths):
        segmenter.add_frames(create_red_frame(index * 10), frame_count)
    segmenter.finish_scene()
    packets = [packet for key, _ in segmenter.segments for packet in cache.get(key)]
    assert len(packets) == sum(run_lengths)
    key_frames = assert_valid_h264(packets * 2)
    assert max(np.diff([*key_frames, 2 * len(packets)])) <= MAX_SEGMENT_SECONDS * QUALITY_4_FPS.fps


@given(st.lists(st.integers(2, 52), min_size=2, max_size=4))
@example([20, 35, 2])
def test_inserted_repeats_do_not_change_how_other_frames_decode(run_lengths):
    def encode_runs(lengths):
        return encoder.encode_segment(QUALITY_4_FPS, zip(planes, lengths, strict=True))

    def decode_frames(segment):
        return [frame.to_ndarray() for frame in encoder.decode_segment(QUALITY_4_FPS, segment)]

    planes = np.random.default_rng(0).integers(16, 235, (len(run_lengths), 72, 64), np.uint8)
    short_lengths = [1 + (length - 1) % encoder.FRAME_NUM_MODULUS for length in run_lengths]
    segment = encode_runs(run_lengths)
    assert_valid_h264(segment)
    short_frames, expected = iter(decode_frames(encode_runs(short_lengths))), []
    for length, short_length in zip(run_lengths, short_lengths, strict=True):
        expected += [next(short_frames) for _ in range(short_length)]
        expected += expected[-1:] * (length - short_length)
    assert np.array_equal(decode_frames(segment), expected)


@pytest.mark.slow
def test_a_video_with_a_fade_after_a_late_key_frame_is_valid(workspace):
    # Many shapes disappear in the last frame, which calls for a key frame there.
    body = """
        dots = VGroup(*(Dot([x / 2, 0, 0]) for x in range(12)))
        self.at("first", FadeIn(dots))
        self.at("second", Create(Square()))
        self.close(FadeOut(dots))
    """
    add_scene(workspace, "probe", body)
    set_cuts(workspace, clip=["probe"])
    workspace.run_expecting_success("--quality", "draft")
    key_frames = assert_valid_h264(read_video_packets(workspace.path / "out/draft/knn-clip.mp4"))
    assert len(key_frames) > 3


@pytest.mark.slow
def test_the_default_videos_are_valid(rendered):
    videos = list((rendered.path / "out").glob("knn-*.mp4"))
    assert videos
    for video in videos:
        assert assert_valid_h264(read_video_packets(video))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from([1, 1, 2, 3, 19, 20, 45]), st.booleans()), min_size=3),
    st.data(),
)
def test_an_excerpt_has_every_distinct_frame_and_few_repeats(tmp_path_factory, runs, data):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    options = RenderOptions(Path(), quality=QUALITY_8_FPS)
    segmenter, start = create_segmenter(options, cache), 0
    for shade, (frame_count, ends_animation) in enumerate(runs[:12]):
        segmenter.cue_end_frames |= {shade: start} if ends_animation else {}
        segmenter.add_frames(create_red_frame(shade * 20), frame_count)
        start += frame_count
    segmenter.finish_scene()
    result = SimpleNamespace(options=options, cache=cache)
    cut = SimpleNamespace(result=result, segments=segmenter.segments)
    scene_shades = decode_shades(cache.get(key) for key, _ in cut.segments)
    # Only a static run that is too short for a segment can lack a key frame.
    long_runs = (run for run in segmenter.static_runs if len(run) > encoder.MIN_SEGMENT_FRAMES)
    endpoints = st.sampled_from([0, *(run[-1] for run in long_runs)])
    first, last = sorted(data.draw(endpoints) for _ in range(2))
    idle_frames = {frame for run in segmenter.hold_ranges for frame in run[1:]}

    excerpt = Excerpt.from_cut(cut, first, last, idle_frames)
    assert_valid_h264([packet for segment in excerpt.segments for packet in segment] * 2)
    actual = [(shade, len([*run])) for shade, run in groupby(decode_shades(excerpt.segments))]
    expected_shades = [shade for shade, _ in groupby(scene_shades[first : last + 1])]
    assert [shade for shade, _ in actual] == expected_shades
    assert max(frame_count for _, frame_count in actual) <= 3 * encoder.MIN_SEGMENT_FRAMES
