"""The marks on a plot: a circle or triangle for a class, a diamond for none, and error crosses."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from manim import Animation

from knn.model.arrays import Floats, Ints
from knn.model.dataset import Dataset, Dots, GeneratedDataset
from knn.model.evaluation import Evaluation
from knn.visual.drawing import Drawing, Piece
from knn.visual.motion import DIMMED_OPACITY, add_to_scene, stagger, together
from knn.visual.paths import UNIT_CIRCLE, build_polygon, build_polylines, build_segments
from knn.visual.signals import Choice, DiscreteSignal, Signal
from knn.visual.stage import Viewport
from knn.visual.style import Layer, style, xy
from knn.visual.timing import Tween

Indices = Ints | Sequence[int]
"""A list or an array of the indices of dots."""

_TRIANGLE = build_polygon(xy(0, 1.45), xy(-1.3, -0.82), xy(1.3, -0.82))
_DIAMOND = build_polygon(xy(1.3, 0), xy(0, 1.3), xy(-1.3, 0), xy(0, -1.3))
_CLASS_SHAPES = (UNIT_CIRCLE, _TRIANGLE)
_CROSS = build_segments(np.array([xy(-1, -1), xy(-1, 1)]), np.array([xy(1, 1), xy(1, -1)]))
_CROSS_SCALE = 1.85  # in dot radii
_OUTLINE_WIDTH = 2
_EDGE_INSET_FRACTION = 0.03  # of the window: a dot outside it is drawn this far inside


def compute_dot_radius(count: int) -> float:
    """Return the radius, in frame units, for `count` dots in a plot as tall as the frame."""
    return float(np.clip(0.1 * (100 / count) ** 0.3, 0.04, 0.12))


def build_class_mark(
    label: int, at: Floats, radius: float = 0.16, hollow: bool = False, opacity: float = 1
) -> Piece:
    """Return a mark at the frame position `at`: a circle for class `label` 0, a triangle for 1.

    `radius` is in frame units. By convention, `hollow` is for the new dots.
    """
    return _build_class_piece(label, _CLASS_SHAPES[label] * radius + at, radius, hollow, opacity)


def _build_class_piece(
    label: int, points: Floats, radius: float, hollow: bool, opacity: float
) -> Piece:
    colour, background = style.colours.classes[label], style.colours.background
    if hollow:
        return Piece(points, background, colour, radius * 38, opacity, Layer.DOTS + 0.5)
    return Piece(points, colour, background, _OUTLINE_WIDTH, opacity, Layer.DOTS)


def build_diamond(at: Floats, radius: float = 0.16) -> Piece:
    """Return the grey diamond that marks an unclassified point, at the frame position `at`."""
    colours, points = style.colours, _DIAMOND * radius + at
    return Piece(points, colours.point, colours.background, _OUTLINE_WIDTH, layer=Layer.POINT)


def create_skeleton(view: Viewport, dataset: Dataset) -> Drawing:
    """Return a drawing, in `view`, of the curves that the dots of `dataset` are scattered around.

    It is empty for a dataset that comes from a table.
    """

    def build_pieces() -> Iterator[Piece]:
        if not isinstance(dataset, GeneratedDataset):
            return
        for label, colour in enumerate(style.colours.classes):
            points = view.at(build_polylines([dataset.skeleton(label, 60)]))
            yield Piece(points, line=colour, width=34 * view.mark_scale, opacity=0.3)

    return view.drawing(build_pieces)


class DotCloud(Drawing):
    """A scatter plot of `dots`, such as `facts.dots`, in the viewport `view`.

    `radius` is in frame units, before the zoom, and by default depends on the number of dots. A dot
    outside `view.window` is drawn at its edge, with an arrowhead towards its true position.
    """

    def __init__(
        self, view: Viewport, dots: Dots, *, hollow: bool = False, radius: float | None = None
    ) -> None:
        window, base_radius = view.window, radius or compute_dot_radius(len(dots))
        inset, is_inside = _EDGE_INSET_FRACTION * window.size, window.contains(dots.points)
        clamped_points = dots.points.clip(window.low + inset, window.high - inset)
        self.dots = dots
        """The `dots.points` in data coordinates, and the classes, 0 or 1, in `dots.labels`."""
        self.view = view
        """The viewport that shows the dots."""
        self.hollow = hollow
        """Whether the marks are hollow, as those of the new dots are."""
        self.data_positions = np.where(is_inside[:, None], dots.points, clamped_points)
        """Where each dot is drawn, in data coordinates."""
        self.radius: Callable[[], float] = lambda: base_radius * view.mark_scale
        """A function that returns the current radius of a mark, in frame units."""
        self.opacities = Signal(np.ones(len(dots)))
        """A signal for the array of the dots' opacities, which `spotlight` animates."""
        self.pop_in_progress = Signal(1.0)
        """A signal for the progress of `pop_in`, from 0 to 1."""
        self.undimmed_indices: DiscreteSignal[Callable[[], Indices]] = DiscreteSignal(list)
        """A signal for a function that returns the indices of dots that are never dimmed."""
        super().__init__(self._build_pieces, clip=lambda: view.area)

    @property
    def positions(self) -> Floats:
        """The current position of each dot, in frame coordinates."""
        return self.view.at(self.data_positions)

    def spotlight(self, selection: Indices, others: float = DIMMED_OPACITY) -> Animation:
        """Return an animation that fades every dot not in `selection` to the opacity `others`.

        `selection` is a list of indices. The animation also adds the dots to the scene.
        """
        opacities = np.where(np.isin(np.arange(len(self.dots)), selection), 1.0, others)
        return together(add_to_scene(self, 0.6), self.opacities.to(opacities, 0.6))

    def clear_spotlight(self) -> Animation:
        """Return an animation that restores every dot to full opacity."""
        return self.spotlight([], others=1)

    def pop_in(self, seconds: float = 1.5) -> Animation:
        """Return an animation that adds the dots, growing each from nothing, from left to right."""
        return Tween([self], self.pop_in_progress.set, seconds, eased=False)

    def _build_pieces(self) -> Iterator[Piece]:
        opacities = self.opacities().copy()
        opacities[np.asarray(self.undimmed_indices()(), np.intp)] = 1
        positions, culling_area = self.positions, self.view.area.inset(-0.5)
        radii = self.radius() * stagger(self.pop_in_progress(), self.data_positions[:, 0], 0.75)
        is_in_view = (positions == culling_area.clamp(positions)).all(axis=1)
        is_visible = (opacities > 0) & (radii > 0) & is_in_view
        # Opaque dots are drawn last, so that no dimmed dot covers one.
        visible_dots = np.flatnonzero(is_visible)
        order = visible_dots[np.argsort(opacities[visible_dots] == 1, kind="stable")]
        columns = (array[order].tolist() for array in (self.dots.labels, radii, opacities))
        paths = [
            shape * radii[order, None, None] + positions[order, None] for shape in _CLASS_SHAPES
        ]
        for index, (label, radius, opacity) in enumerate(zip(*columns, strict=True)):
            yield _build_class_piece(label, paths[label][index], radius, self.hollow, opacity)
        is_clamped = (self.data_positions != self.dots.points).any(axis=1)
        for dot in np.flatnonzero(is_visible & is_clamped):
            forward = self.view.at(self.dots.points[dot]) - positions[dot]
            forward *= radii[dot] / np.linalg.norm(forward)
            normal = xy(-forward[1], forward[0])
            offsets = np.array([1.5 * forward - normal, 2.4 * forward, 1.5 * forward + normal])
            arrowhead = build_polylines([positions[dot] + offsets])
            yield Piece(arrowhead, line=style.colours.ink, opacity=opacities[dot])


class Crosses(Drawing):
    """A cross behind each dot of `cloud` that is misclassified at the current `k`.

    `evaluation` is `facts.training` for `board.dots`, or `facts.new` for `board.new_dots`.
    """

    def __init__(self, cloud: DotCloud, evaluation: Evaluation, k: Choice) -> None:
        self.cloud = cloud
        """The dots that are marked."""
        self.misclassified = evaluation.misclassified
        """The indices of the misclassified dots, for each k."""
        self.k = k
        """The `Choice` for the number of neighbours."""
        super().__init__(self._build_pieces, clip=lambda: cloud.view.area)

    def _build_pieces(self) -> Iterator[Piece]:
        colours, cloud, fade = style.colours, self.cloud, self.k()
        positions, radius, opacities = cloud.positions, cloud.radius(), cloud.opacities()
        # The crosses change in the same frame as the readouts, so that the two always agree.
        sizes = _CROSS_SCALE * radius * np.ones(len(positions))
        changing_dots = np.setxor1d(self.misclassified[fade.old], self.misclassified[fade.new])
        sizes[changing_dots] *= 0.6 + 0.4 * abs(2 * fade.progress - 1)
        for dot in self.misclassified[fade.current]:
            points, opacity = _CROSS * sizes[dot] + positions[dot], opacities[dot]
            yield Piece(points, None, colours.background, radius * 85, opacity, Layer.DOTS - 0.2)
            yield Piece(points, None, colours.ink, radius * 52, opacity, Layer.DOTS - 0.1)
