"""Decodes the default videos, and checks their format, audio, captions and frames."""

import re
from itertools import pairwise

import av
import numpy as np
import pyloudnorm
import pytest
import srt
from PIL import Image, ImageColor, ImageDraw, ImageFont
from scipy import ndimage, signal
from skimage.measure import regionprops
from skimage.segmentation import clear_border

from knn.lesson.narration import create_piper_source, prepare_takes
from knn.visual.readouts import get_row_position
from knn.visual.style import RAIL, WIDE
from tests.support.probes import decode_audio, decode_frame_at, decode_frames

pytestmark = pytest.mark.slow
FPS, SAMPLE_RATE = 60, 48_000
PIXELS_PER_UNIT = 135  # of Manim's frame, at 1080p
MAX_BYTES_PER_MINUTE = 9_000_000
FOR_EACH_CUT = pytest.mark.parametrize("cut", ["clip", "lesson"])


@pytest.fixture(scope="module")
def output_directory(rendered):
    return rendered.path / "out"


@pytest.fixture(scope="module")
def scene_starts(output_directory, default_lesson):
    """Each scene's start in seconds, from the chapters. The clip begins with the same scenes."""
    with av.open(output_directory / "knn-lesson.mp4") as container:
        times = [chapter["start"] * chapter["time_base"] for chapter in container.chapters()]
    seconds = [round(time * FPS) / FPS for time in times]
    return dict(zip(default_lesson.settings.cuts["lesson"], seconds, strict=True))


@pytest.fixture(scope="module")
def timelines(default_lesson):
    narration = prepare_takes(default_lesson)
    return {scene: narration.build_timeline(scene, FPS) for scene in default_lesson.scenes}


def crop_frame(frame, left, right, bottom, top):
    """Crop a 1080p `frame` to a rectangle in Manim's units."""
    columns = slice(round(960 + left * PIXELS_PER_UNIT), round(960 + right * PIXELS_PER_UNIT))
    rows = slice(round(540 - top * PIXELS_PER_UNIT), round(540 - bottom * PIXELS_PER_UNIT))
    return frame[rows, columns]


@pytest.mark.parametrize(
    ("cut", "min_seconds", "max_seconds", "chapter_count"),
    [("clip", 200, 240, 7), ("lesson", 420, 510, 16)],
)
def test_the_container_codecs_duration_and_size_are_as_specified(
    output_directory, cut, min_seconds, max_seconds, chapter_count
):
    data = (output_directory / f"knn-{cut}.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(output_directory / f"knn-{cut}.mp4") as container:
        video, audio = container.streams.video[0], container.streams.audio[0]
        codec = video.codec_context
        assert (codec.name, codec.profile, codec.pix_fmt) == ("h264", "High", "yuv420p")
        assert (codec.width, codec.height, video.average_rate) == (1920, 1080, FPS)
        assert (codec.colorspace, codec.color_primaries, codec.color_trc) == (1, 1, 1)
        assert (audio.codec_context.name, audio.codec_context.profile) == ("aac", "LC")
        assert len(container.chapters()) == chapter_count
        seconds = video.duration * video.time_base
        assert min_seconds <= seconds <= max_seconds
        assert len(data) / (seconds / 60) <= MAX_BYTES_PER_MINUTE
        assert abs(audio.duration * audio.time_base - seconds) < 1 / FPS
        packets = [
            (packet.pts * video.time_base, packet.is_keyframe)
            for packet in container.demux(video)
            if packet.size
        ]
    assert {(later - earlier) * FPS for (earlier, _), (later, _) in pairwise(packets)} == {1}
    key_frame_times = [time for time, is_key_frame in packets if is_key_frame]
    assert key_frame_times[0] == 0
    assert max(later - earlier for earlier, later in pairwise([*key_frame_times, seconds])) <= 5
    assert Image.open(output_directory / f"knn-{cut}.jpg").size == (1920, 1080)


@FOR_EACH_CUT
def test_loudness_and_true_peak_meet_their_targets(output_directory, cut):
    samples = decode_audio(output_directory / f"knn-{cut}.mp4")
    assert pyloudnorm.Meter(SAMPLE_RATE).integrated_loudness(samples) == pytest.approx(-19, abs=0.5)
    assert 20 * np.log10(abs(signal.resample_poly(samples, 4, 1)).max()) <= -1


def test_every_take_starts_within_a_frame_of_its_timeline(
    output_directory, scene_starts, timelines, default_lesson
):
    track = decode_audio(output_directory / "knn-lesson.mp4")
    source = create_piper_source(default_lesson)
    take_length, margin = 24_000, 4800  # in samples
    for scene, scene_start in scene_starts.items():
        for utterance in timelines[scene].utterances:
            take = decode_audio(source.get_take_path(utterance.sentence.spoken))[:take_length]
            start = round((scene_start + utterance.start) * SAMPLE_RATE)
            window = track[start - margin : start + take_length + margin]
            correlation = signal.correlate(window, take, "valid")
            assert abs(correlation.argmax() - margin) < SAMPLE_RATE / FPS
            assert correlation.max() == pytest.approx(take @ take, rel=0.05)


@FOR_EACH_CUT
def test_captions_and_transcript_match_the_script(output_directory, default_lesson, cut):
    def read_output(suffix):
        return (output_directory / f"knn-{cut}.{suffix}").read_text("utf-8")

    scene_scripts = default_lesson.script.scene_scripts
    texts = [
        " ".join(sentence.written for sentence in scene_scripts[scene].sentences)
        for scene in default_lesson.settings.cuts[cut]
    ]
    captions = list(srt.parse(read_output("srt")))
    assert " ".join(caption.content for caption in captions).split() == " ".join(texts).split()
    assert len(re.findall("-->", read_output("vtt"))) == len(captions)
    assert all(text in read_output("txt") for text in texts)


@pytest.mark.parametrize(
    ("next_cue", "k", "island_count"),
    [
        ("ready", 1, 4),
        ("second-stop", 3, 2),
        ("third-stop", 7, 0),
        ("last-stop", 15, 0),
        ("ghost", 29, 0),
    ],
)
def test_the_pixels_match_the_models_regions(
    output_directory, scene_starts, timelines, default_lesson, next_cue, k, island_count
):
    time = scene_starts["sweep"] + (timelines["sweep"].cues[next_cue] - 2) / FPS
    frame = decode_frame_at(output_directory / "knn-clip.mp4", time)
    plot = crop_frame(frame, WIDE.left, WIDE.right, WIDE.bottom, WIDE.top)[::-1].astype(int)
    tints = map(ImageColor.getrgb, default_lesson.settings.colours.regions)
    # Dots, lines and rings hide some pixels. The opening also removes their antialiased edges.
    masks = [
        ndimage.binary_opening(abs(plot - tint).max(axis=2) < 12, np.ones((3, 3))) for tint in tints
    ]

    height, width = plot.shape[:2]
    rows = ((np.arange(90) + 0.5) * height / 90).astype(int)
    columns = ((np.arange(120) + 0.5) * width / 120).astype(int)
    is_a, is_b = (mask[np.ix_(rows, columns)] for mask in masks)  # at the model's cell centres
    classes = default_lesson.facts.regions[k].classes
    assert (is_a | is_b).mean() > 0.9
    assert not (is_a & (classes == 1)).any()
    assert not (is_b & (classes == 0)).any()

    # Give each hidden pixel the class of the nearest tinted one, and count the visible components.
    nearest = ndimage.distance_transform_edt(~(masks[0] | masks[1]), return_indices=True)[1]
    filled_b = masks[1][tuple(nearest)]
    sizes = [np.bincount(ndimage.label(mask)[0].ravel())[1:] for mask in (filled_b, ~filled_b)]
    assert sum(int((class_sizes > 150).sum()) - 1 for class_sizes in sizes) == island_count


class NumberReader:
    """Recognises digits in a frame, by matching them to ones that Pillow draws in `font_file`."""

    def __init__(self, font_file):
        font = ImageFont.truetype(font_file, 80)
        self._templates = []
        for digit in "0123456789":
            image = Image.new("L", (120, 120))
            ImageDraw.Draw(image).text((10, 0), digit, 255, font)
            self._templates.append(self._normalise_glyph(np.array(image) > 127))

    def read_number(self, luma, skip_count=0):
        """Return the number in `luma` after its first `skip_count` glyphs, or None."""
        # A component that touches the border is a ring, or a number that is still moving in.
        components = regionprops(clear_border(ndimage.label(luma > 130)[0]))
        left_to_right = sorted(components, key=lambda component: component.bbox[1])
        masks = [component.image for component in left_to_right if len(component.image) > 60]
        digits = "".join(map(self._classify_glyph, masks[skip_count:]))
        return int(digits) if digits else None

    def _classify_glyph(self, mask):
        glyph = self._normalise_glyph(mask)
        return str(np.argmin([((glyph - template) ** 2).sum() for template in self._templates]))

    @staticmethod
    def _normalise_glyph(mask):
        image = Image.fromarray(mask.astype(np.uint8) * 255)
        return np.array(image.crop(image.getbbox()).resize((16, 24)), float)


def test_each_readout_equals_the_fact_for_the_k_on_screen(
    output_directory, scene_starts, timelines, default_lesson
):
    def get_cue_time(scene, cue):
        return scene_starts[scene] + timelines[scene].cues[cue] / FPS

    facts, reader = default_lesson.facts, NumberReader(default_lesson.project.bold_font)
    chart_time = get_cue_time("new_dots", "chart")
    readouts = [  # the counts by k, their row, their start and end times, and the ks they show
        (facts.islands, 0, scene_starts["sweep"], scene_starts["training"], set(facts.ks)),
        (facts.training.mistakes, 0, get_cue_time("training", "itself"), chart_time, {1, 3}),
        (facts.new.mistakes, 1.3, get_cue_time("new_dots", "crosses") + 1, chart_time, {1}),
    ]
    observed_ks = [set() for _ in readouts]
    for index, frame in enumerate(decode_frames(output_directory / "knn-clip.mp4")):
        if frame.time >= chart_time:
            break
        if index % 3 or frame.time < scene_starts["sweep"]:
            continue
        luma = frame.to_ndarray()[:1080]
        slider = crop_frame(luma, RAIL.left, RAIL.right, 2.75, 3.8)
        k = reader.read_number(slider, skip_count=1)  # skips the letter k
        for ks, (counts, row, start, end, _) in zip(observed_ks, readouts, strict=True):
            y = get_row_position(RAIL, row)[1]
            readout = crop_frame(luma, RAIL.left + 0.3, RAIL.right - 0.3, y - 0.4, y + 0.4)
            number = reader.read_number(readout)
            if start <= frame.time < end and number is not None:
                assert number == counts[k], f"at {frame.time:.2f} s, k = {k}"
                ks.add(k)
    assert observed_ks == [expected_ks for *_, expected_ks in readouts]


def test_the_clip_needs_no_fade_between_scenes_and_ends_with_one(
    output_directory, scene_starts, timelines, default_lesson
):
    for previous, scene in pairwise(default_lesson.settings.cuts["clip"]):
        expected = scene_starts[previous] + timelines[previous].frame_count / FPS
        assert scene_starts[scene] == pytest.approx(expected), f"a fade before {scene}"
    with av.open(output_directory / "knn-clip.mp4") as container:
        end = (container.streams.video[0].frames - 1) / FPS
    last_frame = decode_frame_at(output_directory / "knn-clip.mp4", end).astype(int)
    background = ImageColor.getrgb(default_lesson.settings.colours.background)
    assert abs(last_frame - background).mean() < 2


def test_no_frame_is_blank_before_the_last_fade(output_directory):
    # A key frame follows every complete fade-out, so only key frames need to be checked.
    with av.open(output_directory / "knn-lesson.mp4") as container:
        container.streams.video[0].codec_context.skip_frame = "NONKEY"
        bright_fractions = {
            frame.time: (frame.to_ndarray()[:1080:4, ::4] > 50).mean()
            for frame in container.decode(video=0)
        }
    assert len(bright_fractions) > 100
    assert [time for time, fraction in bright_fractions.items() if fraction < 0.001] == []


def test_the_reference_card_is_its_scenes_last_frame(output_directory, scene_starts, timelines):
    end = scene_starts["reference_card"] + (timelines["reference_card"].frame_count - 1) / FPS
    card = np.array(Image.open(output_directory / "reference-card.png"), int)
    assert card.std() > 10
    assert abs(card - decode_frame_at(output_directory / "knn-lesson.mp4", end)).mean() < 2
