"""The map at a k far beyond the slider's range, and the error curves over the full range."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.chart import Chart
from knn.visual.data import Ballot, compute_squared_distances, replace_fields
from knn.visual.drawing import Drawing, Piece, ring
from knn.visual.marks import Crosses, DotCloud
from knn.visual.motion import Tween, after, appear, together, write
from knn.visual.paths import build_segments, circle
from knn.visual.readouts import Readout
from knn.visual.region_map import RegionMap
from knn.visual.signals import Choice, Signal
from knn.visual.stage import Viewport
from knn.visual.style import CAPTION_STRIP_TOP, SMALL_MAPS, Area, Layer, style, xy
from knn.visual.text import Label

CHART, LEGEND_Y = Area(-5.9, 6.5, -1.6, 3.2), -2.47
SMALLEST_K_MAP, MIDDLE_K_MAP, LARGEST_K_MAP = SMALL_MAPS


class LargeKMap:
    """The decision regions at a very large k, with the circle around one dot's k neighbours."""

    def __init__(self, board: Board, score_names: tuple[str, str]) -> None:
        facts, training = board.facts, board.facts.full_range_evaluations[0]
        self.board = board
        self.regions = RegionMap(board.view, facts.far_contours, board.k)
        self.crosses = Crosses(board.dots, training, board.k)
        self.score = Readout(score_names, training.mistakes, board.k, board.rail, 0)
        # Select the misclassified dot above the captions that is farthest from the other class.
        distances = np.sqrt(compute_squared_distances(facts.dots.points, facts.dots.points))
        is_other_class = facts.dots.labels[:, None] != facts.dots.labels
        to_other_class = np.where(is_other_class, distances, np.inf).min(axis=1)
        is_misclassified = np.isin(np.arange(len(distances)), training.misclassified[facts.far_k])
        is_above_captions = board.dots.positions[:, 1] > CAPTION_STRIP_TOP + 1
        self.dot = int(np.lexsort([to_other_class, is_misclassified, is_above_captions])[-1])
        ballot = Ballot.from_query(facts.dots, facts.dots.points[self.dot], len(distances))
        self.distances = ballot.distances
        self.vote_circle = board.view.drawing(self._build_vote_circle)

    def extend_slider(self) -> Animation:
        return self.board.slider.end.to(self.board.facts.far_k, 1.5)

    def increase_k(self) -> Animation:
        facts = self.board.facts
        return together(
            appear(self.vote_circle),
            self.board.k.step_to(facts.far_k, list(facts.far_contours), 3.4),
        )

    def _build_vote_circle(self) -> Iterator[Piece]:
        board, ink = self.board, style.colours.ink
        (old, new, progress), position = board.k(), board.dots.positions[self.dot]
        radius = board.view.length(np.interp(progress, [0, 1], self.distances[[old - 1, new - 1]]))
        yield ring(circle(position, 2.2 * board.dots.radius()))
        yield Piece(circle(position, radius), ink, opacity=0.07, layer=Layer.LINES - 0.2)
        yield Piece(circle(position, radius), line=ink, width=3.2)


class FullRangeChart:
    """A chart of training and test errors against k, below the decision regions at three ks."""

    def __init__(self, board: Board, curve_names: tuple[str, str]) -> None:
        facts, self.board = board.facts, board
        training, self.new_errors = (
            evaluation.mistakes for evaluation in facts.full_range_evaluations
        )
        highest = {k: max(training[k], count) for k, count in self.new_errors.items()}
        self.chart = chart = Chart(
            (1, *facts.stops, facts.far_k), max(highest.values()), "", CHART, 3
        )
        # Make the chart as tall as possible while the curves stay below the maps.
        vertices = chart.line(highest)
        max_y = vertices[: np.searchsorted(vertices[:, 0], LARGEST_K_MAP.right) + 1, 1].max()
        height_fraction = min(
            1, (LARGEST_K_MAP.bottom - 0.2 - CHART.bottom) / max(max_y - CHART.bottom, 1e-9)
        )
        chart.view.shot.set(
            chart.frame(replace_fields(CHART, top=CHART.bottom + height_fraction * CHART.height))
        )
        self.trace_progress = Signal(1.0)
        legend_positions = xy(4.4, LEGEND_Y), xy(-0.5, LEGEND_Y)
        self.curves = Drawing(
            lambda: chart.build_comparison(
                (training, self.new_errors),
                curve_names,
                legend_positions,
                facts.far_k ** self.trace_progress(),
            )
        )

    def show(self) -> Animation:
        """Shrink the decision regions to a thumbnail above the chart; trace the error curves."""
        trace = appear(self.chart.axes, self.curves), Tween([], self.trace_progress.set, 1.6)
        return together(self.board.view.show_all(LARGEST_K_MAP, seconds=0.9), after(0.6, *trace))

    def show_smallest_k(self, verdict: str) -> Animation:
        return together(
            self._show_map(1, SMALLEST_K_MAP), self._show_caption(1, SMALLEST_K_MAP, verdict)
        )

    def label_largest_k(self, verdict: str) -> Animation:
        return self._show_caption(self.board.facts.far_k, LARGEST_K_MAP, verdict)

    def show_middle_k(self) -> Animation:
        k = self.board.facts.recommended_k
        return together(self._show_map(k, MIDDLE_K_MAP), self._show_caption(k, MIDDLE_K_MAP, ""))

    def _show_map(self, k: int, area: Area) -> Animation:
        facts = self.board.facts
        view = Viewport(facts.window, area)
        return appear(RegionMap(view, facts.contours, Choice(k)), DotCloud(view, facts.dots))

    def _show_caption(self, k: int, area: Area, verdict: str) -> Animation:
        colours, position = style.colours, self.chart.at(k, self.new_errors[k])
        text = f"k = {k}: {verdict}" if verdict else f"k = {k}"
        name = Label(text, xy(area.centre_x, area.top + 0.33), size=30, bold=True, max_width=4.6)
        line = Piece(build_segments(position, area.clamp(position)), line=colours.muted, width=2.5)
        return write(
            name, Drawing(lambda: [line, self.chart.build_marker(position, colours.accent, 0.14)])
        )
