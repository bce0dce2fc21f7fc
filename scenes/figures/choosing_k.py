"""A dot excluded from its own vote, and the leave-one-out error count at each k."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.chart import Chart
from knn.visual.close_up import CloseUp
from knn.visual.data import Facts, replace_fields, trace_contours_without
from knn.visual.drawing import Drawing, Piece
from knn.visual.marks import Crosses
from knn.visual.motion import Tween, after, appear, dim, draw, together, vanish, write
from knn.visual.paths import build_rectangles, build_segments
from knn.visual.readouts import Readout
from knn.visual.region_map import DotCounter, RegionMap
from knn.visual.signals import Choice, Signal
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import Label, add_plate, words

CHART = Area(-5.9, 6.3, -2.05, 2.1)


class LeftOutVote:
    """Shows leave-one-out: a stray's vote for itself is struck out; its nearest other dot votes."""

    def __init__(self, board: Board, stray: CloseUp, score_names: tuple[str, str]) -> None:
        facts, dots, view, colours = board.facts, board.dots, board.view, style.colours
        self.dots, self.stray, ballot = dots, stray, facts.close_up_leave_one_out
        self.nearest_other, colour = int(ballot.neighbours[0]), colours.classes[ballot.winner]

        def build_strike() -> Iterator[Piece]:
            centre = stray.at + xy(0, 2.9 * dots.radius())
            half_diagonal = 2.3 * dots.radius() * xy(1, 1)
            yield Piece(
                build_segments(centre - half_diagonal, centre + half_diagonal),
                line=colours.ink,
                width=10,
                layer=Layer.POINT,
            )

        self.strike = view.drawing(build_strike)
        self.spoke = view.drawing(
            lambda: [
                Piece(
                    build_segments(stray.at, dots.positions[self.nearest_other]),
                    line=colour,
                    width=7,
                )
            ]
        )
        misclassified = {1: np.intersect1d(facts.leave_one_out.misclassified[1], [stray.dot])}
        self.cross = Crosses(
            dots, replace_fields(facts.leave_one_out, misclassified=misclassified), board.k
        )
        self.is_excluded = Choice(0)
        contours = {
            0: facts.contours[1],
            1: trace_contours_without(facts.dots, stray.dot, facts.window),
        }
        self.regions = RegionMap(view, contours, self.is_excluded)
        self.parts = [stray.loop, self.strike, self.spoke, self.cross, self.regions]
        self.crosses = Crosses(dots, facts.leave_one_out, board.k)
        self.errors = DotCounter(dots, facts.leave_one_out.misclassified[1])
        self.score = Readout(
            score_names, facts.leave_one_out.mistakes, board.k, board.rail, 1.3, colours.accent
        )

    def strike_self_vote(self) -> Animation:
        """Draw a line through the looped arrow that shows the stray voting for itself."""
        return together(draw(self.strike, seconds=0.4), dim(self.stray.loop, to=0.5))

    def ask_nearest_other(self) -> Animation:
        """Join the stray to its nearest other dot, and redraw the decision regions without it."""
        return together(
            self.dots.spotlight([self.stray.dot, self.nearest_other]),
            draw(self.spoke),
            self.is_excluded.jump_to(1, 1),
            vanish(self.stray.loop, self.strike),
            after(0.9, appear(self.cross, seconds=0.3)),
        )


class ScoreChart:
    """The training and leave-one-out error counts, plotted against k."""

    def __init__(self, facts: Facts, axis_name: str, curve_names: tuple[str, str]) -> None:
        self.left_out = facts.leave_one_out
        training, counts = facts.training.mistakes, facts.leave_one_out.mistakes
        max_count = max(*training.values(), *counts.values())
        self.chart = chart = Chart((1, *facts.stops), max_count, axis_name, CHART)
        self.trace_progress = Signal(1.0)
        legend_positions = xy(CHART.right, 2.6), xy(1.6, 2.6)
        self.curves = Drawing(
            lambda: chart.build_comparison(
                (training, counts),
                curve_names,
                legend_positions,
                facts.ks[-1] ** self.trace_progress(),
            )
        )

    def trace_curves(self) -> Animation:
        return together(
            appear(self.chart.axes, self.curves), Tween([], self.trace_progress.set, 1.3)
        )

    def highlight_good_ks(self, text: str) -> Animation:
        """Shade every k whose error count is statistically indistinguishable from the lowest.

        The shaded band is labelled `text`.
        """
        ks = np.array(self.left_out.good_ks)
        band_ends = np.clip([ks - 1, ks + 1], 1, max(self.left_out.mistakes))
        lefts, rights = (np.array([self.chart.at(k, 0) for k in band_ks]) for band_ks in band_ends)
        bands = build_rectangles(lefts, rights + xy(0, CHART.height))
        shade = Piece(bands, style.colours.accent, opacity=0.14, layer=Layer.SURFACE)
        runs = np.split(np.arange(len(ks)), np.flatnonzero(np.diff(ks) > 2) + 1)
        widest_run = max(((lefts[run[0], 0], rights[run[-1], 0]) for run in runs), key=np.ptp)
        x = np.clip(np.mean(widest_run), CHART.left + 2.3, CHART.right - 2.3)
        candidate_ys = CHART.bottom + np.linspace(0.55, CHART.height - 0.45, 6)
        y = self.chart.find_clear_y(x - 2.2, x + 2.2, candidate_ys.tolist(), self.left_out.mistakes)
        label = add_plate(words(text, xy(x, y), size=Size.BODY, bold=True, max_width=4.8))
        return write(Drawing(lambda: [shade, *label]))

    def show_name(self, name: str) -> Animation:
        return write(Label(name, xy(0, 3.45), size=44, bold=True, max_width=13))
