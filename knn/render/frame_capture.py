"""A Manim renderer that records each frame as a display list, and defers rasterization."""

import zlib
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

import numpy as np
from manim import CairoRenderer, Camera, Mobject, MovingCamera, PMobject, Scene, VMobject
from manim.camera.camera import CAP_STYLE_MAP, LINE_JOIN_MAP
from manim.mobject.types.image_mobject import AbstractImageMobject
from manim.scene.scene_file_writer import SceneFileWriter
from manim.utils.sounds import get_full_sound_file_path

from knn.model.arrays import Floats
from knn.render.raster.display_list import (
    LINE_WIDTH_UNIT,
    CameraView,
    DisplayItem,
    DisplayList,
    VectorShape,
)
from knn.render.video.sound_effects import SoundEffect

# Keyed by the values of Manim's enums, whose members are slow to hash.
CAIRO_JOINS = {join.value: int(cairo_join) for join, cairo_join in LINE_JOIN_MAP.items()}
CAIRO_CAPS = {cap.value: int(cairo_cap) for cap, cairo_cap in CAP_STYLE_MAP.items()}

# For each mobject, a snapshot of its points and style, and its item (None if it is invisible).
type ItemCache = dict[Mobject, tuple[object, DisplayItem | None]]


class _SoundCapture(SceneFileWriter):
    """A file writer that collects the sounds from `Scene.add_sound`."""

    effects: tuple[SoundEffect, ...] = ()

    def add_sound(  # type: ignore[override]
        self, sound_file: str, time: float, gain: float | None = None
    ) -> None:
        path = get_full_sound_file_path(sound_file, self.settings.assets_dir)
        self.effects += (SoundEffect.from_file(path, float(time), gain or 0),)


class FrameCapture(CairoRenderer):
    """A Manim renderer that records each frame's vector shapes, instead of rasterizing them.

    It calls `on_frames` with each display list, and the number of frames for which it is shown. A
    frame with anything but solid-coloured shapes, such as an image, a gradient or a 3-D camera,
    falls back to a bitmap from Manim's own camera.
    """

    def __init__(
        self, on_frames: Callable[[DisplayList, int], None], camera_class: type[Camera]
    ) -> None:
        super().__init__(_SoundCapture, camera_class)
        self.display_list: DisplayList | None = None  # of the current frame
        self._on_frames = on_frames
        self._item_cache: ItemCache = {}  # of the previous frame
        self._checked_background: object = None
        self._has_solid_background = False

    @property
    def sound_effects(self) -> tuple[SoundEffect, ...]:
        return self.file_writer.effects

    def update_skipping_status(self) -> None:
        """Disable Manim's skipping of animations, which would desynchronize the narration."""

    def save_static_frame_data(self, scene: Scene, static_mobjects: Iterable[Mobject]) -> None:
        """Disable Manim's static background image: our rasterizer finds unchanged shapes itself."""

    def update_frame(self, scene: Scene, *_: Any, **__: Any) -> None:
        """Capture the current state of `scene` in `display_list`."""
        camera = self.camera
        x, y = camera.frame_center[:2]
        view = CameraView(
            (float(x), float(y)),
            (float(camera.frame_width), float(camera.frame_height)),
            tuple(np.asarray(camera.background)[0, 0].tolist()),
        )
        mobjects = [*scene.mobjects, *scene.foreground_mobjects]
        if self._is_camera_supported() and (items := self._capture_items(mobjects)) is not None:
            self.display_list = DisplayList(view, items)
        else:
            super().update_frame(scene)
            self.display_list = DisplayList(view, bitmap=zlib.compress(camera.pixel_array.data, 1))

    def render(
        self, scene: Scene, time: float, moving_mobjects: Iterable[Mobject] | None = None
    ) -> None:
        self.update_frame(scene)
        self._emit_frames(1)

    def freeze_current_frame(self, duration: float) -> None:
        self._emit_frames(int(duration / (1 / self.camera.frame_rate)))  # rounds as Manim does

    def _emit_frames(self, frame_count: int) -> None:
        assert self.display_list
        self.time += frame_count / self.camera.frame_rate
        self._on_frames(self.display_list, frame_count)

    def _is_camera_supported(self) -> bool:
        """Return whether the camera is plain 2-D on a solid background, as `Rasterizer` needs."""
        camera = self.camera
        if camera.background is not self._checked_background:
            pixels = self._checked_background = np.asarray(camera.background)
            channels = pixels.ravel()  # four for each pixel
            self._has_solid_background = np.array_equal(channels[4:], channels[:-4])
        return (
            type(camera) in (Camera, MovingCamera)
            and self._has_solid_background
            and camera.use_z_index
            and camera.cairo_line_width_multiple == LINE_WIDTH_UNIT
        )

    def _capture_items(self, mobjects: list[Mobject]) -> tuple[DisplayItem, ...] | None:
        """Return the visible vector shapes of `mobjects` and their descendants, in drawing order.

        Return None if any needs Manim's own camera, as an image or a gradient does.
        """
        previous_cache = self._item_cache
        item_cache: ItemCache = {}
        for mobject in _list_in_drawing_order(mobjects):
            if not isinstance(mobject, VMobject):
                if isinstance(mobject, PMobject | AbstractImageMobject):
                    return None
                continue  # never drawn, like a ValueTracker, which stores its value as a point
            if mobject.background_stroke_width or mobject.background_image is not None:
                return None
            fill, stroke = mobject.get_fill_rgbas(), mobject.get_stroke_rgbas()
            line_style = mobject.stroke_width, mobject.joint_type, mobject.cap_style
            snapshot = mobject.points.tobytes(), fill.tobytes(), stroke.tobytes(), line_style
            if (entry := previous_cache.get(mobject)) and entry[0] == snapshot:
                item_cache[mobject] = entry
            elif len(fill) == len(stroke) == 1:
                item_cache[mobject] = snapshot, _create_item(mobject, fill, stroke)
            else:  # a gradient
                return None
        self._item_cache = item_cache
        return tuple(item for _, item in item_cache.values() if item)


def _create_item(mobject: VMobject, fill: Floats, stroke: Floats) -> DisplayItem | None:
    """Return a snapshot of the points and style of `mobject`, or None if it is invisible.

    `fill` and `stroke` are its RGBA colours, each shaped (1, 4).
    """
    if not (fill[0, 3] or (mobject.stroke_width and stroke[0, 3])):
        return None
    return DisplayItem(
        VectorShape(
            mobject.points.astype(float, copy=False).tobytes(),
            fill.astype(float, copy=False).tobytes(),
            stroke.astype(float, copy=False).tobytes(),
            mobject.get_stroke_width(),
            CAIRO_JOINS[mobject.joint_type._value_],
            CAIRO_CAPS[mobject.cap_style._value_],
        )
    )


def _list_in_drawing_order(mobjects: list[Mobject]) -> list[Mobject]:
    """Flatten and sort `mobjects` as Manim's camera does: a duplicate keeps its last position."""
    visited: dict[Mobject, None] = {}  # an ordered set, from last to first

    def visit_mobjects(siblings: list[Mobject]) -> None:
        for mobject in reversed(siblings):
            if not mobject.submobjects:
                visited[mobject] = None
            elif mobject not in visited:
                visit_mobjects(mobject.submobjects)
                visited[mobject] = None

    visit_mobjects(mobjects)
    drawable = [mobject for mobject in reversed(visited) if len(mobject.points)]
    return sorted(drawable, key=attrgetter("z_index"))
