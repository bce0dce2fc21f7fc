"""The camera: a viewport that maps data coordinates to part of the frame, and pans and zooms."""

from collections.abc import Callable, Iterable
from dataclasses import astuple
from typing import NamedTuple, Protocol

import numpy as np
from manim import Animation

from knn.model.arrays import Floats
from knn.model.bounds import Bounds
from knn.visual.drawing import Drawing, Piece
from knn.visual.paths import build_outline
from knn.visual.signals import Signal
from knn.visual.style import FRAME, PLOT, Area, Layer, style

_CAMERA_SECONDS = 1.5
_MARK_SCALE_EXPONENT = 0.6  # marks grow as this power of the zoom
_MIN_MARK_SCALE, _MAX_MARK_SCALE = 0.42, 2.4


class HasExtent(Protocol):
    """Anything with a bounding box, such as a vote, an island or the data's window."""

    @property
    def corners(self) -> Floats:
        """The low and high corners of the bounding box, in data coordinates."""


Subject = Floats | HasExtent
"""What a viewport can frame: an array of points in data coordinates, or a `HasExtent`."""


class Shot(NamedTuple):
    """A state of the camera: a data point is drawn at `point * scale + origin`, within `area`."""

    area: Area
    """The part of the frame that the viewport occupies."""
    origin: Floats
    """The x and y, in the frame, of the data's origin."""
    scale: Floats
    """The frame units per data unit, along x and along y."""

    def at(self, points: Floats) -> Floats:
        """Convert one point or an array of `points` from data coordinates to frame coordinates."""
        points = np.asarray(points)
        positions = np.zeros((*points.shape[:-1], 3))
        for axis in (0, 1):  # by column: NumPy is slow along a short axis
            positions[..., axis] = points[..., axis] * self.scale[axis] + self.origin[axis]
        return positions

    def to_data(self, positions: Floats) -> Floats:
        """Convert one position or an array of them from frame coordinates to data coordinates."""
        return (positions[..., :2] - self.origin) / self.scale


class _ShotSignal(Signal[Shot]):
    def mix(self, start: Shot, end: Shot, progress: float) -> Shot:
        """Return the camera state at `progress` (0 to 1) from `start` to `end`.

        The zoom changes at a constant exponential rate, about the point that is fixed in both.
        """
        ratio = float(np.sqrt((end.scale / start.scale).prod()))
        fraction = progress if abs(ratio - 1) < 1e-6 else (ratio**progress - 1) / (ratio - 1)
        endpoints = ((astuple(shot.area), shot.origin, shot.scale) for shot in (start, end))
        edges, origin, scale = (
            np.add(old, np.subtract(new, old) * fraction)
            for old, new in zip(*endpoints, strict=True)
        )
        return Shot(Area(*edges.tolist()), origin, scale)


class Viewport:
    """A camera on the data, which starts by showing all of `window` in `area` of the frame.

    `window` is a rectangle in data coordinates, such as `facts.window`. With `stretch`, the two
    axes are scaled independently; otherwise a circle stays a circle.
    """

    def __init__(self, window: Bounds, area: Area = PLOT, *, stretch: bool = False) -> None:
        self.window = window
        """The rectangle, in data coordinates, that is visible when fully zoomed out."""
        self.stretch = stretch
        """Whether the two axes are scaled independently."""
        self.shot = _ShotSignal(self.compute_full_shot(area))
        """A signal for the current `Shot`. `shot.set(…)` moves the camera with no animation."""

    @property
    def area(self) -> Area:
        """The part of the frame that the viewport currently occupies."""
        return self.shot().area

    @property
    def mark_scale(self) -> float:
        """The size factor for dots at the current zoom: 1 if `window` is as tall as the frame."""
        zoom = self.shot().scale[1] * self.window.size[1] / FRAME.height
        return min(max(float(zoom**_MARK_SCALE_EXPONENT), _MIN_MARK_SCALE), _MAX_MARK_SCALE)

    def at(self, points: Floats) -> Floats:
        """Convert one point or an array of them from data to current frame coordinates."""
        return self.shot().at(points)

    def length(self, distance: float) -> float:
        """Convert `distance` along the x axis from data units to current frame units."""
        return float(distance * self.shot().scale[0])

    def drawing(self, draw: Callable[[], Iterable[Piece]]) -> Drawing:
        """Return a mobject of the styled paths that `draw` returns, clipped to the viewport.

        The paths are in frame coordinates: convert with `at` inside `draw` to follow the camera.
        """
        return Drawing(draw, clip=lambda: self.area)

    def create_backdrop(self) -> Drawing:
        """Return a drawing that fills the viewport with the surface colour, in a thin border."""
        colours = style.colours

        def build_pieces() -> list[Piece]:
            outline = build_outline(self.area)
            return [
                Piece(outline, fill=colours.surface, layer=Layer.SURFACE),
                Piece(outline, line=colours.rule, width=2, layer=Layer.LINES - 0.5),
            ]

        return Drawing(build_pieces)

    def look_at(
        self,
        *subjects: Subject,
        area: Area | None = None,
        within: Area | None = None,
        margin: float = 0.6,
        max_zoom: float = 4,
        seconds: float = _CAMERA_SECONDS,
    ) -> Animation:
        """Return an animation that pans and zooms to `subjects`, and moves the viewport to `area`.

        The other parameters are those of `compute_shot`, which is called when the animation begins.
        """

        def compute_target() -> Shot:
            return self.compute_shot(
                *subjects, area=area, within=within, margin=margin, max_zoom=max_zoom
            )

        return self.shot.to(compute_target, seconds)

    def show_all(self, area: Area | None = None, seconds: float = _CAMERA_SECONDS) -> Animation:
        """Return an animation that zooms out to all the data, in `area` or the current area."""
        return self.shot.to(lambda: self.compute_full_shot(area or self.area), seconds)

    def compute_full_shot(self, area: Area) -> Shot:
        """Return the camera state that shows the whole data range, `window`, centred in `area`."""
        scale = self._compute_scale(self.window.size, area)
        return Shot(area, area.centre[:2] - self.window.centre * scale, scale)

    def compute_shot(
        self,
        *subjects: Subject,
        area: Area | None = None,
        within: Area | None = None,
        margin: float = 0.6,
        max_zoom: float = 4,
    ) -> Shot:
        """Return the camera state that shows `subjects` as large as they fit above the captions.

        The viewport occupies `area`, by default its current one. The subjects keep `margin` frame
        units from its edges, or are centred in `within` if that is given. The zoom is at most
        `max_zoom` times that of the whole window. Without `within`, the shot avoids showing
        anything beyond the window.
        """
        area = area or self.area
        target_area = (within or area).exclude_captions().inset(margin)
        points = np.vstack([getattr(subject, "corners", subject) for subject in subjects])
        if not len(points):
            return self.compute_full_shot(area)
        low, high = points.min(axis=0), points.max(axis=0)
        scale = self._compute_scale(np.maximum(high - low, 1e-12), target_area)
        scale = np.minimum(scale, max_zoom * self._compute_scale(self.window.size, area))
        origin = target_area.centre[:2] - (low + high) / 2 * scale
        if within is None:
            min_origin = area.high[:2] - self.window.high * scale
            max_origin = area.low[:2] - self.window.low * scale
            clamped, centred = origin.clip(min_origin, max_origin), (min_origin + max_origin) / 2
            origin = np.where(min_origin <= max_origin, clamped, centred)
            # The margin shrinks on a side where the subjects are near the edge of the window.
            visible_area = area.exclude_captions()
            clearances = np.array([low - self.window.low, self.window.high - high]) * scale
            low_margin, high_margin = clearances.clip(0, margin)
            origin = origin.clip(
                visible_area.low[:2] + low_margin - low * scale,
                visible_area.high[:2] - high_margin - high * scale,
            )
        return Shot(area, origin, scale)

    def _compute_scale(self, size: Floats, area: Area) -> Floats:
        """Return the largest scale at which `size`, in data units, fits in `area`."""
        scale = np.array([area.width, area.height]) / size
        return scale if self.stretch else np.full(2, scale.min())
