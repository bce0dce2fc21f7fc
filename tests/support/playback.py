"""Plays scenes in this process, under Manim, and encodes nothing."""

from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np
from manim import CairoRenderer, config, tempconfig

from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.render.frame_capture import FrameCapture
from knn.render.options import Quality
from knn.render.raster.rasterizer import Rasterizer
from knn.render.worker import configure_manim, load_scene_class
from knn.visual.checks.layout_checker import SAMPLE_INTERVAL_SECONDS
from tests.support.probes import add_scene

TINY_QUALITY = Quality(160, 90, 15)


@contextmanager
def use_manim_config(quality):
    with tempconfig({}), TemporaryDirectory() as media_directory:
        configure_manim(quality, media_directory)
        yield


def load_probe_lesson(workspace, body, script_text=None, bases="LessonScene"):
    """Replace the script's scenes with one named "probe", and load the lesson."""
    script = workspace.project.script_file
    script.write_text(script.read_text("utf-8").partition("\n## ")[0], "utf-8")
    add_scene(workspace, "probe", body, script_text, bases)
    return load_lesson(workspace.project, ["probe"], check_claims=False)


def create_scene_factory(lesson, name="probe", voiced=False):
    """Return a function that takes Manim's options and constructs the scene `name`."""
    scene_class = load_scene_class(lesson.project, name)
    narration = prepare_takes(replace(lesson, scenes=(name,)), voiced=voiced)

    def create_scene(**options):
        timeline = narration.build_timeline(name, round(config.frame_rate))
        return scene_class(lesson=lesson, timeline=timeline, **options)

    return create_scene


def run_scene_checks(lesson, name="probe", quality=TINY_QUALITY, voiced=False):
    """Play only the frames that the layout checks sample, and return the scene."""

    class NullRenderer(FrameCapture):
        def update_frame(self, *_, **__):
            self.display_list = True

    def update_at_samples(seconds):
        interval = round(SAMPLE_INTERVAL_SECONDS * config.frame_rate)
        if round(seconds * config.frame_rate) % interval == 0:
            update(seconds)

    with use_manim_config(quality):
        create_scene = create_scene_factory(lesson, name, voiced)
        scene = create_scene(renderer=NullRenderer(lambda *_: None, create_scene().camera_class))
        update, scene.update_to_time = scene.update_to_time, update_at_samples
        scene.render()
    return scene


def capture_display_lists(create_scene, quality=TINY_QUALITY):
    """Return the display list of each frame, from `FrameCapture`."""
    display_lists = []
    with use_manim_config(quality):
        camera = create_scene().camera_class
        create_scene(
            renderer=FrameCapture(
                lambda display_list, count: display_lists.extend([display_list] * count), camera
            )
        ).render()
    return display_lists


def render_stock_frames(create_scene, quality):
    """Return the pixels of each frame, from Manim's own renderer."""
    frames = []

    class RecordingRenderer(CairoRenderer):
        def add_frame(self, frame, num_frames=1):
            super().add_frame(frame, num_frames)
            frames.extend([frame] * num_frames)

    with use_manim_config(quality):
        create_scene(renderer=RecordingRenderer(camera_class=create_scene().camera_class)).render()
    return frames


def assert_frames_match(expected_frames, display_lists, quality):
    """Assert that `display_lists` rasterize to `expected_frames`, apart from antialiasing."""
    rasterizer = Rasterizer(quality)
    for index, (frame, display_list) in enumerate(zip(expected_frames, display_lists, strict=True)):
        rasterizer.rasterize(display_list)
        difference = np.maximum(frame, rasterizer.pixels) - np.minimum(frame, rasterizer.pixels)
        assert difference.max() <= 48 and (difference > 8).mean() < 2e-4, f"frame {index}"
