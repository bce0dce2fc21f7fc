"""The geometry of one frame: each shape, projected through the camera, in drawing order."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from manim import (
    BackgroundRectangle,
    Camera,
    Mobject,
    MovingCamera,
    PMobject,
    ThreeDCamera,
    VMobject,
)
from manim.mobject.types.image_mobject import AbstractImageMobject

from knn.model.arrays import Floats, Ints
from knn.visual.checks.text_metrics import (
    MANIM_TEXT_TYPES,
    compute_rms_radius,
    estimate_font_size,
    get_text,
)
from knn.visual.drawing import PathMobject
from knn.visual.exemptions import CheckSet, get_exemptions
from knn.visual.style import FRAME

MIN_OPAQUE_ALPHA = 0.99  # anything more translucent is fading, or dimmed on purpose
TRANSPARENT = np.zeros(4)


class FrameGeometry:
    """The shapes of `mobjects` as `camera` shows them, in 2-D frame coordinates.

    A shape is identified by its index in `shapes`. `lows` and `highs` are the corners of each
    shape's bounding box, and `sizes` its diagonal. Its `points` start at `offsets[index]`.
    """

    def __init__(self, camera: Camera, mobjects: Iterable[Mobject]) -> None:
        self.camera = camera
        self.exemptions: dict[Mobject, CheckSet] = {}
        # For each glyph, the mobject that contains it and the source of its `TextBlock`.
        self._glyph_owners: dict[Mobject, tuple[Mobject, Any]] = {}
        for mobject in mobjects:
            self._collect_shapes(mobject, frozenset(), None)
        self.shapes = list(self.exemptions)
        if camera.use_z_index:
            self.shapes.sort(key=lambda shape: shape.z_index)
        paths, centre = [shape.points for shape in self.shapes], camera.frame_center[:2]
        if isinstance(camera, ThreeDCamera):
            camera.reset_rotation_matrix()
            self.shapes = camera.get_mobjects_to_display(self.shapes, include_submobjects=False)
            project_points = camera.transform_points_pre_display
            paths = [project_points(shape, shape.points) for shape in self.shapes]
            centre = np.zeros(2)
        self.point_counts = np.array([len(path) for path in paths], int)
        self.offsets = self.point_counts.cumsum() - self.point_counts
        self.points = np.concatenate([np.empty((0, 3)), *paths])[:, :2] - centre
        self.points *= [FRAME.width / camera.frame_width, FRAME.height / camera.frame_height]
        self.lows = np.minimum.reduceat(self.points, self.offsets)
        self.highs = np.maximum.reduceat(self.points, self.offsets)
        self.sizes = np.hypot(*(self.highs - self.lows).T)
        self.is_glyph = np.array([shape in self._glyph_owners for shape in self.shapes], bool)

    @cached_property
    def text_blocks(self) -> list[TextBlock]:
        """Each label, number and formula in the frame, with only its opaque glyphs."""
        glyphs_by_owner = defaultdict(list)
        for index in np.flatnonzero(self.is_glyph & (self.sizes > 0)).tolist():
            if self.get_colour(index)[3] >= MIN_OPAQUE_ALPHA:
                glyphs_by_owner[self._glyph_owners[self.shapes[index]]].append(index)
        return [
            TextBlock(self, source, np.array(glyph_indices))
            for (_, source), glyph_indices in glyphs_by_owner.items()
        ]

    def get_points(self, index: int) -> Floats:
        return self.points[self.offsets[index] :][: self.point_counts[index]]

    def get_fill(self, index: int) -> Floats:
        """Return the shape's fill as RGBA, averaged if it is a gradient."""
        shape = self.shapes[index]
        if not isinstance(shape, VMobject):
            return TRANSPARENT
        return _average_colours(self.camera.get_fill_rgbas(shape))

    def get_stroke(self, index: int) -> Floats:
        """Return the shape's stroke as RGBA, averaged if it is a gradient."""
        shape = self.shapes[index]
        has_stroke = isinstance(shape, VMobject) and shape.stroke_width
        return _average_colours(shape.get_stroke_rgbas()) if has_stroke else TRANSPARENT

    def get_colour(self, index: int) -> Floats:
        """Return the shape's fill as RGBA, or its stroke if it has no fill."""
        return fill if (fill := self.get_fill(index))[3] else self.get_stroke(index)

    def is_in_world(self, index: int) -> bool:
        """Return whether shape `index` moves with a viewport or camera, so may leave the frame."""
        shape, camera = self.shapes[index], self.camera
        if isinstance(shape, PathMobject) and shape.is_in_world:
            return True
        if isinstance(camera, ThreeDCamera):
            return shape not in camera.fixed_in_frame_mobjects
        return isinstance(camera, MovingCamera)

    def _collect_shapes(
        self, mobject: Mobject, exemptions: CheckSet, text_mobject: Mobject | None
    ) -> None:
        """Record the layout check exemptions of each shape in `mobject`, and which are glyphs.

        `exemptions` are inherited from its ancestors. `text_mobject` is the Manim text that
        contains it, if any.
        """
        exemptions |= get_exemptions(mobject)
        if isinstance(mobject, BackgroundRectangle):
            text_mobject = None
        elif text_mobject is None and isinstance(mobject, MANIM_TEXT_TYPES):
            text_mobject = mobject
        if len(mobject.points) and isinstance(mobject, VMobject | PMobject | AbstractImageMobject):
            self.exemptions.pop(mobject, None)  # a repeated mobject is drawn at its last position
            self.exemptions[mobject] = exemptions
            if text_mobject is not None:
                self._glyph_owners[mobject] = text_mobject, text_mobject
        for child in mobject.submobjects:
            if type(child) is not PathMobject or child.submobjects:
                self._collect_shapes(child, exemptions, text_mobject)
            elif len(child.points):  # a fast path, since there may be thousands
                self.exemptions[child] = exemptions
                if child.piece.text_metadata:
                    self._glyph_owners[child] = mobject, child.piece.text_metadata


class TextBlock:
    """The glyphs and bounding box of one label, number or formula in a frame.

    `source` is its `TextMetadata` or Manim text mobject. `glyph_indices` index `geometry.shapes`.
    """

    def __init__(self, geometry: FrameGeometry, source: Any, glyph_indices: Ints) -> None:
        self._geometry, self._source, self.glyph_indices = geometry, source, glyph_indices
        self.low = geometry.lows[glyph_indices].min(axis=0)
        self.high = geometry.highs[glyph_indices].max(axis=0)
        self.shapes = [geometry.shapes[index] for index in glyph_indices]
        self.exemptions = geometry.exemptions[self.shapes[0]]

    @property
    def text(self) -> str:
        return get_text(self._source)

    @property
    def font_size(self) -> float:
        """The apparent font size, after the camera's zoom."""
        zoom = compute_rms_radius(self._get_points())
        zoom /= compute_rms_radius(np.vstack([shape.points for shape in self.shapes]))
        return estimate_font_size(self._source, self.shapes) * zoom

    @cached_property
    def subpath_boxes(self) -> tuple[Floats, Floats]:
        """The bottom left and top right corners of each closed outline: roughly, of each letter."""
        points = self._get_points()
        offsets = 4 * find_subpath_starts(split_curves(points))
        return np.minimum.reduceat(points, offsets), np.maximum.reduceat(points, offsets)

    def _get_points(self) -> Floats:
        return np.vstack([self._geometry.get_points(index) for index in self.glyph_indices])


def split_curves(points: Floats) -> Floats:
    """Return the 2-D path `points` as an array of Bézier curves, each with four control points."""
    return points[: len(points) // 4 * 4].reshape(-1, 4, 2)


def find_subpath_starts(curves: Floats) -> Ints:
    """Return the indices of the curves that do not start where the previous one ends."""
    return np.flatnonzero(np.r_[True, (abs(curves[1:, 0] - curves[:-1, 3]) > 1e-6).any(axis=1)])


def _average_colours(colours: Floats) -> Floats:
    return colours[0] if len(colours) == 1 else colours.mean(axis=0)
