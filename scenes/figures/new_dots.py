"""The test errors inside islands, the error curves, and the curves of other test sets."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.chart import Chart
from knn.visual.data import Evaluation, Facts, find_neighbours, replace_fields
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.marks import Crosses
from knn.visual.motion import (
    Tween,
    after,
    appear,
    dim,
    draw,
    in_turn,
    interpolate_points,
    stagger,
    together,
    vanish,
    write,
)
from knn.visual.paths import build_polylines, circle
from knn.visual.region_map import DotCounter
from knn.visual.signals import Signal
from knn.visual.style import FRAME, WIDE, Area, Layer, Size, style, xy
from knn.visual.text import Label, add_plate, compute_bounding_box, translate_text, words

SMALL_MAP, SMALL_CHART = Area(-6.85, -1.45, -2.35, 1.7), Area(-0.1, 6.3, -2.05, 2.6)
LARGE_CHART = Area(-5.9, 6.3, -2.05, 2.6)
# The map's area while it is invisible, from which `restore_map` enlarges it.
HIDDEN_MAP = Area(LARGE_CHART.right - 1.6, LARGE_CHART.right, -0.6, 0.6)
SINGLE_CURVE_COUNT = 5  # other test sets shown one at a time, before all the rest
MAX_LISTED_KS = 2  # a label lists the best values of k only if there are this few
UPPER_LEGEND, LOWER_LEGEND = xy(6.3, 3.65), xy(6.3, 3.15)


class IslandErrors:
    """The new dots misclassified inside an island, and their nearest training dots."""

    def __init__(self, board: Board, name: str) -> None:
        facts, self.board = board.facts, board
        inside = facts.new.dots.points[facts.misclassified_on_islands]
        islands = [island for island in facts.regions[1].islands if island.contains(inside).any()]
        self.nearest_dots = np.array(
            [find_neighbours(facts.dots.points, point, 1).item() for point in inside], np.intp
        )
        nearest_points = facts.dots.points[self.nearest_dots]
        self.errors = DotCounter(
            board.new_dots, facts.misclassified_on_islands, *islands, avoid=nearest_points
        )
        self.name = Label(
            name, xy(board.rail.centre_x, -2.15), bold=True, max_width=board.rail.width
        )

    def count_errors(self) -> Animation:
        return in_turn(self.errors.count(), write(self.name), overlap=0.2)

    def reveal_strays(self) -> Animation:
        return self.board.dots.spotlight(self.nearest_dots, others=0)

    def hide(self, *extra_parts: Drawing) -> Animation:
        """Fade out the errors' numbers, their caption and `extra_parts`, and undim the new dots."""
        board = self.board
        fade_out = vanish(*extra_parts, self.errors.numbers, self.name, seconds=0.3)
        return together(
            fade_out, board.dots.spotlight([], others=0), board.new_dots.clear_spotlight()
        )


class ErrorCurves:
    """A chart of training and test errors against k, which is traced as the slider moves."""

    def __init__(
        self, board: Board, crosses: Crosses, axis_name: str, curve_names: tuple[str, str]
    ) -> None:
        facts, colours = board.facts, style.colours
        self.board = board
        self.facts = facts
        self.map_parts = [board.regions, board.new_dots, crosses]
        evaluations = facts.training, facts.new
        self.max_count = max(max(evaluation.mistakes.values()) for evaluation in evaluations)
        overall_max = max(
            self.max_count, *(max(evaluation.mistakes.values()) for evaluation in facts.others)
        )
        self.chart = chart = Chart((1, *facts.stops), overall_max, axis_name, SMALL_CHART)
        chart.view.shot.set(chart.frame(SMALL_CHART, self.max_count))
        self.readouts = board.training_mistakes, board.new_mistakes
        self.slider_position = board.slider.at()
        self.flight_progress, self.traced_k = Signal(0.0), Signal(1.0)
        self.training = Drawing(
            lambda: [
                *chart.build_curve(
                    facts.training.mistakes, colours.ink, self.traced_k(), is_dashed=True
                ),
                *chart.build_legend_entry(
                    curve_names[0], colours.ink, LOWER_LEGEND, is_dashed=True
                ),
            ]
        )
        self.new = Drawing(
            lambda: chart.build_curve(facts.new.mistakes, colours.accent, self.traced_k())
        )
        self.new_legend = Drawing(
            lambda: chart.build_legend_entry(curve_names[1], colours.accent, UPPER_LEGEND)
        )
        self.end_labels, self.notes = Drawing(self._build_end_labels), list[Drawing]()

    def show(self) -> Animation:
        """Shrink the plot, show the chart, and move both error counts to their curves' starts."""
        board = self.board
        detach_readouts = together(
            vanish(*self.readouts, board.slider, seconds=0.15),
            appear(self.end_labels, seconds=0.01),
        )
        rearrange = together(
            board.view.show_all(SMALL_MAP, seconds=1.1),
            after(0.3, board.slider.at.to(xy(SMALL_MAP.centre_x, 3.4), 0.01)),
            after(0.3, self.flight_progress.to(1, 1.2, eased=False)),
        )
        show_chart = appear(
            board.slider, self.chart.axes, self.training, self.new, self.new_legend, seconds=0.4
        )
        return together(detach_readouts, rearrange, after(0.9, show_chart))

    def trace_curves(self) -> Animation:
        """Step the slider to the largest k, and extend both error curves with it."""
        k = self.board.k

        def update_traced_k(_: float) -> None:
            old, new, progress = k.value
            self.traced_k.set(old + (new - old) * progress)

        return together(
            k.step_to(self.facts.ks[-1], self.facts.ks, 1), Tween([], update_traced_k, 1)
        )

    def fill_frame(self) -> Animation:
        """Hide the plot of decision regions, and enlarge the error chart to fill the frame."""
        fade_out = vanish(*self.map_parts, self.board.slider, self.end_labels, seconds=0.4)
        enlarge = self.chart.view.shot.to(self.chart.frame(LARGE_CHART, self.max_count), 1)
        return in_turn(fade_out, together(enlarge, self.board.view.show_all(HIDDEN_MAP, 1)))

    def mark_stops(self) -> Animation:
        """Mark and label the test error count at each k where the narration stops the slider."""
        chart, accent = self.chart, style.colours.accent
        final_shot, last_label_x, marks = chart.frame(LARGE_CHART, self.max_count), -np.inf, []
        for k in self.facts.stops:
            count, training_count = self.facts.new.mistakes[k], self.facts.training.mistakes[k]
            position = final_shot.at(np.array([np.log(k), count]))
            pieces = [chart.build_marker(position, accent)]
            if position[0] > last_label_x + 0.8:
                fits_above = position[1] < LARGE_CHART.top - 0.6
                fits_below = position[1] > LARGE_CHART.bottom + 0.9
                is_above = not fits_below or (fits_above and count >= training_count)
                label_position = position + xy(0, 0.55 if is_above else -0.55)
                pieces += words(str(count), label_position, size=44, colour=accent, bold=True)
                last_label_x = position[0]
            marks.append(Drawing(pieces.copy))
        self.notes += marks
        return in_turn(*map(write, marks))

    def clear_notes(self) -> Animation:
        return vanish(*self.notes, seconds=0.2)

    def annotate_start(self, evaluation: Evaluation, verdict: str) -> Animation:
        """Circle the error curve of `evaluation` at k = 1, and label it "count: `verdict`"."""
        count, is_new = evaluation.mistakes[1], evaluation is self.facts.new
        colour = style.colours.accent if is_new else style.colours.ink
        text, chart = f"{count}: {verdict}" if verdict else str(count), self.chart

        def build_pieces() -> Iterator[Piece]:
            position = chart.at(1, count)
            yield ring(circle(position, 0.24))
            label = words(
                text, xy(position[0] + 1.55, 0), "left", size=44, colour=colour, bold=True
            )
            y = self._find_note_y(compute_bounding_box(label), is_new)
            yield from add_plate(translate_text(label, xy(0, y)))

        self.notes.append(Drawing(build_pieces))
        return after(0.2, write(self.notes[-1]))

    def hide_training(self) -> Animation:
        return vanish(self.training, *self.notes)

    def hide(self) -> Animation:
        return vanish(
            self.chart.axes, self.training, self.new, self.new_legend, self.end_labels, *self.notes
        )

    def restore_map(self) -> Animation:
        """Show the decision regions at full size at the largest k, where the next scene starts."""
        board, max_k = self.board, self.facts.ks[-1]
        enlarge = board.view.show_all(WIDE, 1.3)
        restore_slider = in_turn(
            board.slider.at.to(self.slider_position, 1.3), appear(board.slider)
        )
        return together(
            enlarge,
            board.k.jump_to(max_k, 0.01),
            appear(*self.map_parts, seconds=0.3),
            restore_slider,
        )

    def _find_note_y(self, box: Area, is_new: bool) -> float:
        """Return the frame y for the label on an error curve's point at k = 1.

        For the test curve (`is_new`), it is above the training curve's label, and where the label's
        bounding `box` best clears both curves.
        """
        curves = self.facts.training.mistakes, self.facts.new.mistakes
        start_y = self.chart.at(1, curves[is_new][1])[1]
        training_y = self.chart.at(1, curves[0][1])[1] + 0.35
        if not is_new:
            return float(training_y)
        ys = start_y + np.array([0, 0.6, -0.6, 0.9, -0.9, 1.3, 1.7])
        min_y = training_y + 0.9
        candidates = [y for y in ys if min_y < y < LARGE_CHART.top + 0.2] or [min_y]
        return self.chart.find_clear_y(box.left, box.right, candidates, *curves)

    def _build_end_labels(self) -> Iterator[Piece]:
        k, colours = self.board.k.current, style.colours
        evaluations = self.facts.training, self.facts.new
        ends = [
            self.chart.line(evaluation.mistakes, self.traced_k())[-1] for evaluation in evaluations
        ]
        # Keep the two labels apart, with that of the higher curve on top.
        upper_index = int(ends[1][1] >= ends[0][1])
        centre_y = (ends[0][1] + ends[1][1]) / 2
        half_gap = max(0.28, abs(ends[1][1] - ends[0][1]) / 2)
        centre_y = min(
            max(centre_y, LARGE_CHART.bottom + half_gap + 0.3), LARGE_CHART.top + 0.1 - half_gap
        )
        # Stagger the two labels, because their paths cross.
        progress = stagger(self.flight_progress(), np.array([1.0, 0]), 0.45)
        for index, colour in enumerate((colours.ink, colours.accent)):
            count = str(evaluations[index].mistakes[k])
            y = centre_y + half_gap * (1 if index == upper_index else -1)
            x = min(ends[index][0] + 0.47, FRAME.right - 0.17 * len(count))
            position = interpolate_points(self.readouts[index].at, xy(x, y), progress[index])
            size = Size.COUNT + (36 - Size.COUNT) * progress[index]
            yield from words(count, position, size=size, colour=colour, bold=True)
            yield from fade_pieces(
                [self.chart.build_marker(ends[index], colour)], 8 * self.flight_progress() - 7
            )


class OtherTestSets:
    """The error curves of other test sets: a few singly, with their minima circled, then all."""

    def __init__(self, curves: ErrorCurves, facts: Facts) -> None:
        self.curves, self.chart, self.facts = curves, curves.chart, facts
        self.sequence_progress, self.remainder_opacity = Signal(0.0), Signal(0.0)
        self.other_curves = Drawing(self._build_other_curves)
        self.parts: list[Drawing] = [self.other_curves]

    def mark_lowest(self, name: str) -> Animation:
        """Circle the minima of the main test set's error curve, and label them `name`."""
        new = self.facts.new
        if len(new.best_ks) <= MAX_LISTED_KS:
            name += f": k = {', '.join(map(str, new.best_ks))}"

        def build_pieces() -> Iterator[Piece]:
            positions = np.array([self.chart.at(k, new.mistakes[k]) for k in new.best_ks])
            yield from (ring(circle(position, 0.22)) for position in positions)
            anchor = (
                positions[len(positions) // 2] if len(positions) > 2 else positions.mean(axis=0)
            )
            offset = xy(0, -0.65 if anchor[1] > LARGE_CHART.bottom + 1 else 0.65)
            label_position = xy(LARGE_CHART.inset(1.8).clamp(anchor)[0], anchor[1]) + offset
            yield from add_plate(words(name, label_position, size=Size.BODY, bold=True))

        self.lowest = Drawing(build_pieces)
        self.parts.append(self.lowest)
        return write(self.lowest)

    def show_curves(self, name: str) -> Animation:
        chart, curves = self.chart, self.curves
        legend = Drawing(lambda: chart.build_legend_entry(name, style.colours.muted, LOWER_LEGEND))
        self.parts.append(legend)
        rescale = together(
            vanish(*self.parts[1:-1]), chart.view.shot.to(chart.frame(LARGE_CHART), 0.8)
        )
        add_curves = in_turn(
            Tween([self.other_curves], self.sequence_progress.set, 4, eased=False),
            self.remainder_opacity.to(1, 0.7),
        )
        return in_turn(rescale, together(add_curves, write(legend), dim(curves.new, to=0.35)))

    def show_average(self, name: str) -> Animation:
        """Draw the mean error curve of the other test sets, with the legend entry `name`."""
        chart, ink, means = self.chart, style.colours.ink, self.facts.mean_error_counts
        curve = Drawing(
            lambda: [
                replace_fields(piece, layer=Layer.POINT) for piece in chart.build_curve(means, ink)
            ]
        )
        legend = Drawing(lambda: chart.build_legend_entry(name, ink, UPPER_LEGEND))
        self.parts += [curve, legend]
        fade_out = together(
            vanish(self.curves.new_legend, seconds=0.3), dim(self.curves.new, to=0.6)
        )
        return in_turn(fade_out, together(draw(curve, seconds=1.3), write(legend)), overlap=0.4)

    def _build_other_curves(self) -> Iterator[Piece]:
        colours, shown_count = style.colours, self.sequence_progress() * SINGLE_CURVE_COUNT
        for index, evaluation in enumerate(self.facts.others):
            line = build_polylines([self.chart.line(evaluation.mistakes)])
            age = shown_count - index if index < SINGLE_CURVE_COUNT else -1
            remainder = self.remainder_opacity()
            highlight = float(np.interp(age, [0, 0.2, 1, 1.2], [0, 1, 1, 0])) * (1 - remainder)
            yield Piece(line, line=colours.muted, opacity=0.3 * max(remainder, age > 0.2))
            yield Piece(line, line=colours.ink, width=5, opacity=highlight)
            for k in evaluation.best_ks:
                yield ring(circle(self.chart.at(k, evaluation.mistakes[k]), 0.2), highlight)
