"""Compares this renderer and encoder with stock Manim's, frame by frame."""

import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import minimum_filter
from skimage.metrics import structural_similarity

from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.render.options import QUALITIES, Quality
from knn.render.raster.rasterizer import Rasterizer
from knn.render.raster.yuv import Nv12Rasterizer, convert_rgb_to_yuv, convert_to_nv12
from knn.render.video import encoder
from tests.support.playback import (
    assert_frames_match,
    capture_display_lists,
    create_scene_factory,
    load_probe_lesson,
    render_stock_frames,
)
from tests.support.probes import SENTENCES, add_scene, decode_frames

SMALL_QUALITY = Quality(640, 360, 10)
SCENE_BODIES = {
    "shapes": """
        square, circle = Square(stroke_width=20).rotate(0.3), Circle(color=YELLOW, fill_opacity=0.5)
        words = Text("Manim's own", font_size=30).shift(2.5 * UP)
        self.at("first", Create(square), Write(words), GrowArrow(Arrow(LEFT * 4, LEFT * 2)))
        self.bring_to_back(words)
        self.at("second", Transform(square, circle), Indicate(words), Flash(ORIGIN))
    """,
    "updaters": """
        tracker, spinner = ValueTracker(), Triangle(color=WHITE).shift(LEFT * 3)
        spinner.add_updater(lambda mobject, dt: mobject.rotate(dt))
        dot = always_redraw(lambda: Dot(RIGHT * tracker.get_value()))
        self.add(spinner, dot, TracedPath(dot.get_center, stroke_color=WHITE))
        self.at("first", tracker.animate.set_value(3))
        self.at("second", Succession(FadeIn(Star(color=WHITE)), FadeOut(dot)))
    """,
    "bitmap": """
        image = ImageMobject(np.uint8([[0, 100], [200, 255]])).scale_to_fit_height(2)
        cloud = PointCloudDot(color=WHITE).shift(RIGHT * 3)
        glow = Square(fill_opacity=1).set_color([YELLOW, GREEN]).shift(LEFT * 3)
        self.add(Circle(color=WHITE).set_stroke(BLUE, 12, background=True))
        self.at("first", FadeIn(image), FadeIn(glow))
        self.add(cloud)
        self.at("second", FadeOut(image), cloud.animate.shift(UP), Rotate(glow))
    """,
    "bitmap_background": """
        self.camera.background[:, 300:] = 60, 0, 0, 255
        self.at("first", Create(Square()))
        self.at("second")
    """,
    "moving_camera": """
        far, dot = Star(color=WHITE).shift(10 * RIGHT), Dot(9 * RIGHT)
        self.add(Square(stroke_width=12), far, dot)
        self.at("first", self.camera.frame.animate.scale(0.5).move_to(far))
        self.at("second", dot.animate.shift(2 * RIGHT))
    """,
}


def assert_matches_stock(lesson, name="probe", quality=SMALL_QUALITY):
    """Assert that the scene `name` matches stock Manim's frames, and return its display lists."""
    create_scene = create_scene_factory(lesson, name)
    display_lists = capture_display_lists(create_scene, quality)
    timeline = prepare_takes(lesson, voiced=False).build_timeline(name, quality.fps)
    assert len(display_lists) == timeline.frame_count
    assert_frames_match(render_stock_frames(create_scene, quality), display_lists, quality)
    return display_lists


def has_bitmap(display_lists):
    return any(display_list.bitmap for display_list in display_lists)


def run_manim_command(directory, name, quality_flag):
    """Render the scene `name` with `python -m manim`, and return the path of its video."""
    options = quality_flag, "--silent", "-o", name
    command = [sys.executable, "-m", "manim", *options, f"scenes/{name}.py"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    (video,) = directory.glob(f"media/videos/{name}/*/{name}.mp4")
    return video


@pytest.mark.slow
@pytest.mark.parametrize("name", ["vote", "regions", "training", "uses"])
def test_bundled_scenes_match_stock_and_need_no_bitmap(default_lesson, name):
    assert not has_bitmap(assert_matches_stock(default_lesson, name, Quality(640, 360, 6)))


@pytest.mark.parametrize("name", SCENE_BODIES)
def test_manims_own_mobjects_and_cameras_match_stock(workspace, name):
    bases = "LessonScene, MovingCameraScene" if name == "moving_camera" else "LessonScene"
    lesson = load_probe_lesson(workspace, SCENE_BODIES[name], bases=bases)
    assert has_bitmap(assert_matches_stock(lesson)) == name.startswith("bitmap")


def test_viewport_animations_match_stock_and_need_no_bitmap(workspace):
    body = """
        board = self.board(k=1, wide=True)
        self.add(board.plot, board.regions, board.dots, board.rings, board.slider)
        self.at("first", board.view.look_at(self.facts.ballot))
        self.at("second", board.view.show_all(board.view.area.inset(1.5)))
    """
    display_lists = assert_matches_stock(load_probe_lesson(workspace, body))
    assert len({display_list.digest for display_list in display_lists}) > 20
    assert not has_bitmap(display_lists)


@pytest.mark.parametrize("quality", QUALITIES.values(), ids=QUALITIES)
@pytest.mark.slow
def test_repeated_frames_decode_to_exact_copies(quality):
    noise_images = np.random.default_rng(0).integers(16, 235, (3, 15, 8), dtype=np.uint8)
    size = quality.width, quality.height * 3 // 2
    sources = [np.array(Image.fromarray(noise).resize(size)) for noise in noise_images]
    segment = encoder.encode_segment(quality, zip(sources, (33, 1, 17), strict=True))
    frames = [frame.to_ndarray(format="nv12") for frame in encoder.decode_segment(quality, segment)]
    assert len(frames) == 51
    for first, last, source in zip((0, 33, 34), (32, 33, 50), sources, strict=True):
        assert all(np.array_equal(frame, frames[first]) for frame in frames[first : last + 1])
        assert abs(frames[last].astype(int) - source).mean() < 2


@pytest.mark.slow
def test_incremental_yuv_rasterization_matches_converting_a_full_rgb_frame(default_lesson):
    quality = Quality(640, 360, 6)
    incremental = Nv12Rasterizer(quality)
    create_scene = create_scene_factory(default_lesson, "regions", voiced=True)
    for display_list in capture_display_lists(create_scene, quality):
        (reference := Rasterizer(quality)).rasterize(display_list)
        expected = convert_to_nv12(reference.pixels)
        difference = abs(incremental.rasterize(display_list).astype(int) - expected)
        assert difference.max() <= 24
        assert (difference > 2).mean() < 2e-3


@pytest.mark.slow
def test_an_encoded_zoom_leaves_no_trail_on_the_background(default_lesson):
    quality = QUALITIES["hd"]
    create_scene = create_scene_factory(default_lesson, "vote", voiced=True)
    zoom = capture_display_lists(create_scene, quality)[:65]
    assert zoom[-2] != zoom[-1]
    rasterizer, reference = Nv12Rasterizer(quality), Rasterizer(quality)
    runs = ((rasterizer.rasterize(display_list), 1) for display_list in zoom)
    segment = encoder.encode_segment(quality, runs)
    decoded = np.array(encoder.decode_image(quality, segment, len(zoom) - 1), int)
    reference.rasterize(zoom[-1])
    is_background = minimum_filter((reference.pixels == zoom[-1].view.background).all(axis=2), 17)
    errors = abs(decoded - reference.pixels[..., :3]).max(axis=2)[is_background]
    assert (errors > 3).mean() < 0.004


def test_colours_are_converted_with_bt709():
    red = np.full((2, 2, 4), (255, 0, 0, 255), np.uint8)
    assert convert_to_nv12(red).tolist() == [[63, 63], [63, 63], [102, 240]]
    assert [round(255 * channel) for channel in convert_rgb_to_yuv(1, 0, 0)] == [63, 102, 240]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["question", "sweep", "reference_card"])
def test_a_scene_renders_with_manims_own_command(workspace, default_lesson, tmp_path, name):
    # Manim's concat list cannot contain a path with an apostrophe.
    directory = workspace.path.rename(tmp_path / "plain")
    video = run_manim_command(directory, name, "-ql")
    timeline = prepare_takes(default_lesson).build_timeline(name, 15)
    assert sum(1 for _ in decode_frames(video)) == timeline.frame_count


@pytest.mark.slow
def test_the_ssim_of_encoded_frames_is_as_high_as_stocks(workspace, tmp_path):
    def convert_to_grey(rgb):
        return np.array(Image.fromarray(rgb).convert("L"))

    def compute_ssim(source, frame):
        decoded = frame.to_ndarray(format="rgb24")
        return structural_similarity(convert_to_grey(source), convert_to_grey(decoded))

    workspace.path = workspace.path.rename(tmp_path / "plain")
    body = """
        board = self.board()
        self.add(*board.scatter, board.regions)
        self.at("first", FadeIn(board.slider), FadeIn(Label("Small text", xy(4, 0), size=24)))
        self.close(board.slider.jump_to(9, board.regions))
    """
    add_scene(workspace, "probe", body, f"[first] {SENTENCES[0]}")
    workspace.run_expecting_success("render", "probe")
    video = workspace.path / "out/scenes/probe.mp4"
    stock_video = run_manim_command(workspace.path, "probe", "-qh")
    create_scene = create_scene_factory(load_lesson(workspace.project, ["probe"]), voiced=True)
    sources = render_stock_frames(create_scene, QUALITIES["hd"])
    triples = zip(sources, decode_frames(video), decode_frames(stock_video), strict=False)
    score_pairs = [
        (compute_ssim(source, frame), compute_ssim(source, stock_frame))
        for source, frame, stock_frame in islice(triples, 0, None, 12)
    ]
    scores, stock_scores = np.transpose(score_pairs)
    assert scores.mean() >= stock_scores.mean() - 0.0005
    assert scores.min() >= stock_scores.min() - 0.0005
