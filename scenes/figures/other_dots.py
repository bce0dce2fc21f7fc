"""The maps of two values of k side by side, as the training set is resampled."""

from collections.abc import Iterator

from manim import Animation

from knn.visual.data import Facts, Floats, GeneratedDataset
from knn.visual.drawing import Drawing, Piece
from knn.visual.marks import build_class_mark, compute_dot_radius, create_skeleton
from knn.visual.motion import after, appear, dim, draw, in_turn, together, vanish, write
from knn.visual.paths import build_grid_cells, build_polylines
from knn.visual.region_map import RegionMap
from knn.visual.signals import Choice
from knn.visual.stage import Viewport
from knn.visual.style import Area, Layer, style, xy
from knn.visual.text import Label, Tag

LEFT_HALF, RIGHT_HALF = Area(-6.95, -0.15, -1.95, 3.15), Area(0.15, 6.95, -1.95, 3.15)
BOTH_HALVES = Area(LEFT_HALF.left, RIGHT_HALF.right, LEFT_HALF.bottom, LEFT_HALF.top)


def cycle_training_sets(facts: Facts, training_set: Choice) -> Animation:
    """Animate the index `training_set` through every resampled set, the first two slowly."""
    last_index = len(facts.bias_variance.training_sets)
    return in_turn(
        training_set.step_to(2, range(last_index), 2.2),
        training_set.step_to(last_index, range(last_index), 4.2),
    )


class ResampledMap:
    """The decision regions at `k` for each training set in turn, starting with the lesson's own.

    `training_set` is the index of the set shown. Every earlier boundary stays on screen as a thin
    line. The plot starts in `initial_area`, and later moves to `area`.
    """

    def __init__(
        self, facts: Facts, k: int, initial_area: Area, area: Area, training_set: Choice
    ) -> None:
        self.bias_variance = facts.bias_variance
        self.k = k
        self.area = area
        self.training_set = training_set
        self.view = view = Viewport(facts.window, initial_area)
        self.sets = [facts.dots, *facts.bias_variance.training_sets]
        contours = [facts.contours[k], *facts.bias_variance.contours[k]]
        self.boundaries = [build_polylines(contour.boundary) for contour in contours]
        self.map = RegionMap(view, dict(enumerate(contours)), training_set)
        self.dots, self.traces = view.drawing(self._build_dots), view.drawing(self._build_traces)
        self.best_boundary = view.drawing(self._build_best_boundary)
        self.biased_cells = view.drawing(self._build_biased_cells)
        self.tags: list[Tag] = []
        dataset = facts.dataset
        self.arcs = [
            dataset.skeleton(label, 20) for label in (0, 1) if isinstance(dataset, GeneratedDataset)
        ]
        self.skeleton = create_skeleton(view, facts.dataset)
        name = Label(
            f"k = {k}", lambda: xy(view.area.centre_x, view.area.top + 0.38), size=40, bold=True
        )
        self.parts: list[Drawing] = [view.create_backdrop(), self.map, self.dots, self.traces, name]

    def fill_half(self) -> Animation:
        return self.view.show_all(self.area, seconds=1.2)

    def show_only_traces(self) -> Animation:
        return vanish(self.map, self.dots, seconds=0.8)

    def set_trace_opacity(self, opacity: float) -> Animation:
        return dim(self.traces, to=opacity)

    def show_verdict(self, verdict: str) -> Animation:
        def get_position() -> Floats:
            return xy(self.view.area.centre_x, self.view.area.bottom - 0.36)

        self.parts.append(
            Label(verdict, get_position, size=36, bold=True, max_width=self.area.width)
        )
        return after(1.5, write(self.parts[-1]))

    def hide(self) -> Animation:
        return vanish(*self.parts)

    def restore(self) -> Animation:
        """Fade the plot back in with its boundaries, but without the regions and the dots."""
        return together(
            appear(
                self.best_boundary,
                self.biased_cells,
                *(part for part in self.parts if part not in (self.map, self.dots)),
            ),
            self.set_trace_opacity(1),
        )

    def fill_frame(self) -> Animation:
        return self.view.look_at(
            *self.arcs or [self.view.window.corners], area=BOTH_HALVES, margin=0.3, seconds=1
        )

    def show_best_boundary(self, name: str) -> Animation:
        """Draw the Bayes-optimal boundary, labelled `name`, and the dots' generating curves."""
        self.tags.append(
            Tag(name, max_width=2.7, at=xy(BOTH_HALVES.right - 1.5, BOTH_HALVES.top - 0.65))
        )
        return together(
            appear(self.skeleton),
            draw(self.best_boundary, seconds=1.4),
            write(*self.tags),
            self.set_trace_opacity(0.7),
        )

    def shade_biased_cells(self, name: str) -> Animation:
        """Shade the grid cells where nearly every training set predicts the less likely class.

        The shading is labelled `name`.
        """
        self.tags.append(
            Tag(name, style.colours.accent, at=xy(BOTH_HALVES.left + 1.7, BOTH_HALVES.top - 0.5))
        )
        return together(
            appear(self.biased_cells, self.tags[-1], seconds=0.9), after(1.5, vanish(self.skeleton))
        )

    def _build_best_boundary(self) -> Iterator[Piece]:
        points = self.view.at(build_polylines(self.bias_variance.bayes_boundary))
        colours = style.colours
        yield Piece(points, line=colours.background, width=15, layer=Layer.DOTS)
        yield Piece(points, line=colours.ink, width=9, layer=Layer.MARKS)

    def _build_biased_cells(self) -> Iterator[Piece]:
        area = Area.from_points(self.view.at(self.view.window.corners))
        points = build_grid_cells(self.bias_variance.biased_cells[self.k], area)
        yield Piece(points, style.colours.accent, opacity=0.6, layer=Layer.REGIONS)

    def _build_dots(self) -> Iterator[Piece]:
        cross_fade = self.training_set()
        for index in dict.fromkeys(cross_fade[:2]):
            dots = self.sets[index]
            radius = compute_dot_radius(len(dots)) * self.view.mark_scale
            for position, label in zip(self.view.at(dots.points), dots.labels, strict=True):
                yield build_class_mark(label, position, radius, opacity=cross_fade.share(index))

    def _build_traces(self) -> Iterator[Piece]:
        old, new, progress = self.training_set()
        for index, points in enumerate(self.boundaries[: new + 1]):
            opacity = 0.85 * (progress if index > old else 1)
            yield Piece(self.view.at(points), line=style.colours.muted, width=2.2, opacity=opacity)
