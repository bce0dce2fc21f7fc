"""Mobjects that are functions of signals, and are redrawn whenever one of those changes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from manim import CapStyleType, LineJointType, ManimColor, Mobject, VMobject

from knn.model.arrays import Floats
from knn.visual.paths import EMPTY_PATH, are_paths_inside, clip_path, truncate_path
from knn.visual.signals import Reactive, Signal, resolve_value, track_reads
from knn.visual.style import FRAME, Area, Layer, style

_BLEED = 1  # frame units: paths are clipped this far outside the frame, which hides their ends
_TEXT_FADE_DISTANCE = 0.06  # frame units: text fades out near a clipping edge, and is never cut


@dataclass(frozen=True, eq=False)
class TextMetadata:
    """The string, font size and bounding box that all the paths of one label or formula share."""

    text: str
    """The text of the label, or the source of the formula."""
    size: float
    """The font size."""
    box: Area
    """The bounding box of the whole text."""


class Piece(NamedTuple):
    """A styled path, with its fill, stroke and z-index: the unit that a `Drawing` is made of."""

    points: Floats
    """The path, in frame coordinates. The `paths` module builds these."""
    fill: str | None = None
    """The fill colour, or None for no fill."""
    line: str | None = None
    """The stroke colour, or None for no stroke."""
    width: float = 3
    """The stroke width, in hundredths of a frame unit, like Manim's `stroke_width`."""
    opacity: float = 1
    """From 0 to 1. The layout checks skip a translucent piece, as dimmed on purpose."""
    layer: float = Layer.LINES
    """The z-index: see `Layer`."""
    text_metadata: TextMetadata | None = None
    """The text that the piece is part of, if any. The `text` module sets it."""
    is_backdrop: bool = False
    """Whether the layout checks skip the piece as a background, such as a shade in an image."""


def ring(points: Floats, opacity: float = 1) -> Piece:
    """Return the standard highlight: a stroke along the path `points`, above the dots."""
    return Piece(points, line=style.colours.ink, width=4, opacity=opacity, layer=Layer.MARKS)


def fade_pieces(pieces: Iterable[Piece], opacity: float) -> list[Piece]:
    """Return the styled paths `pieces` with opacities multiplied by `opacity`; [] if it is <= 0."""
    if opacity > 0:
        return [piece._replace(opacity=piece.opacity * opacity) for piece in pieces]
    return []


_PROTOTYPE = VMobject(
    joint_type=LineJointType.ROUND, cap_style=CapStyleType.BUTT, name="PathMobject"
)


class PathMobject(VMobject):
    """The mobject that displays one styled path (`Piece`), as a submobject of a `Drawing`."""

    def __init__(self, is_in_world: bool) -> None:
        # Copy a prototype, since Manim's constructor would take longer than the rest of a redraw.
        vars(self).update(
            (name, value.copy() if isinstance(value, list | np.ndarray) else value)
            for name, value in vars(_PROTOTYPE).items()
        )
        self.piece = Piece(EMPTY_PATH)
        """The piece that is displayed."""
        self.is_in_world = is_in_world
        """Whether a viewport clips it, in which case it may extend beyond the frame."""

    def set_piece(self, piece: Piece) -> None:
        """Set this mobject's points, colours, stroke width and z-index to those of `piece`."""
        self.piece, self.points, self.z_index = piece, piece.points.copy(), piece.layer
        self.fill_rgbas = _get_rgba(piece.fill, piece.opacity).copy()
        self.stroke_rgbas = _get_rgba(piece.line, piece.opacity).copy()
        self.stroke_width = piece.width if piece.line else 0


class Drawing(VMobject):
    """A mobject that shows the styled paths (`Piece`s) that the function `draw` returns.

    `draw` is called again whenever a signal that it read has changed. Until then the drawing is an
    ordinary group, which any Manim animation can change. With `clip`, an `Area` or a function that
    returns one, only what is inside that area is shown; `Viewport.drawing` passes it for you.
    """

    def __init__(
        self, draw: Callable[[], Iterable[Piece]], clip: Reactive[Area] | None = None
    ) -> None:
        super().__init__()
        self.draw = draw
        """The function that returns the pieces."""
        self.clip = clip
        """The clipping area, a function that returns it, or None."""
        self.visibility = Signal(1.0)
        """A signal for the opacity factor, from 0 to 1, that `appear` and `vanish` animate."""
        self.brightness = Signal(1.0)
        """A signal for the opacity factor, from 0 to 1, that `dim` animates."""
        self.draw_progress = Signal(1.0)
        """A signal for the fraction of each stroke that is shown, which `motion.draw` animates."""
        self._redraw()

    @property
    def signals(self) -> set[Signal[Any]]:
        """The signals (reactive values) that the drawing's current appearance depends on."""
        dependencies = (signal for signal, _ in self._dependencies)
        return {self.visibility, self.brightness, self.draw_progress, *dependencies}

    def refresh(self) -> None:
        """Redraw if a value that the drawing depends on has changed. Called before each frame."""
        if any(signal.value is not value for signal, value in self._dependencies):
            self._redraw()
        effects = self.visibility.value * self.brightness.value, self.draw_progress.value
        if effects != self._applied_effects:
            self._apply_effects(*effects)

    def _redraw(self) -> None:
        with track_reads() as values_by_signal:
            pieces = [piece for piece in self.draw() if piece.opacity > 0 and len(piece.points)]
            if self.clip is not None:
                pieces = _clip_pieces(pieces, resolve_value(self.clip))
        self._dependencies = _Dependencies(values_by_signal.items())
        children = [child for child in self.submobjects if isinstance(child, PathMobject)]
        children = children[: len(pieces)]
        children += [PathMobject(self.clip is not None) for _ in pieces[len(children) :]]
        for child, piece in zip(children, pieces, strict=True):
            child.set_piece(piece)
        self.submobjects, self._applied_effects = list(children), (1.0, 1.0)

    def _apply_effects(self, opacity: float, draw_progress: float) -> None:
        """Fade the submobjects to `opacity`, and truncate their strokes to `draw_progress`."""
        children = self.submobjects
        if self._applied_effects == (1, 1):  # save the state, with any changes that Manim made
            self._base_states = [
                (child.points, child.fill_rgbas, child.stroke_rgbas) for child in children
            ]
        for child, (points, fill, stroke) in zip(children, self._base_states, strict=False):
            is_filled = fill[0, 3] > 0
            if draw_progress != self._applied_effects[1] and not is_filled:
                child.points = truncate_path(points, draw_progress)
            factors = [1, 1, 1, opacity * (draw_progress if is_filled else 1)]
            child.fill_rgbas, child.stroke_rgbas = fill * factors, stroke * factors
        self._applied_effects = opacity, draw_progress


class _Dependencies(list[tuple[Signal[Any], Any]]):
    """The signals that a drawing read, with their values at the time.

    A deep copy shares the list, so that Manim's copies of the drawing follow the same signals.
    """

    def __deepcopy__(self, _: object) -> _Dependencies:
        return self


class Shape(Drawing):
    """A drawing of the single path `points`, in frame coordinates: stroked, filled or both.

    The options are those of `Piece`. `points` and `opacity` may each be a signal or a function.
    """

    def __init__(
        self,
        points: Reactive[Floats],
        *,
        line: str | None = None,
        width: float = 3,
        fill: str | None = None,
        opacity: Reactive[float] = 1,
        layer: float = Layer.LINES,
    ) -> None:
        super().__init__(
            lambda: [Piece(resolve_value(points), fill, line, width, resolve_value(opacity), layer)]
        )


def refresh_drawings(mobjects: Iterable[Mobject]) -> None:
    """Call `Drawing.refresh` on each drawing among `mobjects` and their descendants."""
    for mobject in mobjects:
        if isinstance(mobject, Drawing):
            mobject.refresh()
        else:
            refresh_drawings(mobject.submobjects)


@lru_cache(maxsize=16)
def _compute_clip_bounds(area: Area) -> tuple[Floats, Floats, Area]:
    """Return the two corners of the box that clips paths to `area`, and the area that text may use.

    The box extends beyond any edge that `area` shares with the frame. Text must avoid the captions.
    """
    bleed = np.array([_BLEED, _BLEED, 0])
    low = np.where(area.low <= FRAME.low + 1e-6, area.low - bleed, area.low)
    high = np.where(area.high >= FRAME.high - 1e-6, area.high + bleed, area.high)
    return low, high, area.exclude_captions()


def _clip_pieces(pieces: list[Piece], area: Area) -> list[Piece]:
    """Return `pieces` with shapes clipped to `area`, and text faded out as it nears an edge."""
    low, high, text_area = _compute_clip_bounds(area)
    inside_flags = are_paths_inside([piece.points for piece in pieces], low, high)
    clipped_pieces = []
    for piece, is_inside in zip(pieces, inside_flags, strict=True):
        if piece.text_metadata:
            box = piece.text_metadata.box
            clearance = min(*(box.low - text_area.low)[:2], *(text_area.high - box.high)[:2])
            clipped_pieces += fade_pieces([piece], min(1, clearance / _TEXT_FADE_DISTANCE))
        elif is_inside:
            clipped_pieces.append(piece)
        elif len(points := clip_path(piece.points, low, high, piece.fill is not None)):
            clipped_pieces.append(piece._replace(points=points))
    return clipped_pieces


@lru_cache(maxsize=512)
def _get_rgba(colour: str | None, opacity: float) -> Floats:
    return np.array([(*_parse_rgb(colour), opacity)]) if colour else np.zeros((1, 4))


@lru_cache(maxsize=512)
def _parse_rgb(colour: str) -> tuple[float, ...]:
    return tuple(ManimColor(colour).to_rgb())
