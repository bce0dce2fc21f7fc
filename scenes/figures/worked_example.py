"""Six dots on a grid, a table of their distances, and the prediction for each k."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from manim import Animation

from knn.visual.data import Ballot, Floats, WorkedExample, find_neighbours, format_value
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.marks import DotCloud, build_class_mark
from knn.visual.motion import (
    after,
    appear,
    dim,
    draw,
    ease,
    in_turn,
    interpolate_points,
    rest,
    stagger,
    together,
    vanish,
    write,
)
from knn.visual.paths import build_polylines, build_rounded_outline, build_segments, circle
from knn.visual.query import GreyPoint
from knn.visual.signals import Signal
from knn.visual.stage import Viewport
from knn.visual.style import FRAME, Area, Layer, Size, style, xy
from knn.visual.text import Formula, Label, can_fit_texts, fit_text, name_in, typeset_formula, words

PLOT_AREA = Area(FRAME.left, 0.5, FRAME.bottom, FRAME.top)
TABLE = Area(0.9, 6.75, -0.85, 3.15)
NUMBER_X, CLASS_X, BAR_X, DISTANCE_X = 1.5, 2.45, 3.5, 6.0  # the table's columns
BAR_SCALE = 0.58
NUMBER_MARGIN = np.array([0.3, 0])  # space for a dot's number, in data units
ANSWER_Y, ANSWER_WIDTH = -1.45, 1.8
PAIR_OFFSET = 1.3  # how far the table moves down, once it has only two rows


class GridPlot:
    """The worked example's dots, numbered from 1, and its query point, on a unit grid."""

    def __init__(self, example: WorkedExample) -> None:
        self.example, self.view = example, Viewport(example.window, FRAME)
        view, start = self.view, example.ballots[0].point
        view.shot.set(view.compute_shot(example.dots.points, within=FRAME, margin=0.75))
        self.dots = DotCloud(view, example.dots, radius=0.2)
        self.point = GreyPoint(self.dots, start)
        self.grid, self.numbers = view.drawing(self._build_grid), view.drawing(self._build_numbers)
        self.parts = [self.grid, self.dots, self.point.mark]

        self.corners = corners = start + example.gap * [[0, 0], [1, 0], [1, 1]]
        self.legs = self._build_line(corners, style.colours.measure)
        self.spoke = self._build_line(corners[::2], style.colours.ink)
        dx, dy = (format_value(abs(offset)) for offset in example.gap)
        length = f"sqrt(measure({dx})^2 + measure({dy})^2) approx {np.hypot(*example.gap):.2f}"
        self.calculation = (
            Formula(f"measure({dx})", self._anchor_to_corners([0, 1], xy(-0.45, 0.5)), 84),
            Formula(f"measure({dy})", self._anchor_to_corners([1, 2], xy(-0.5, 0)), 84),
            Formula(length, self._anchor_to_corners([0, 2], xy(2.6, -1.15)), 84),
        )
        self.tie_circle = view.drawing(self._build_tie_circle)

    def measure_distance(self) -> Animation:
        """Zoom in on one dot, and calculate its distance from the query with a right triangle."""
        is_measured = (self.example.dots.points == self.corners[2]).all(axis=1)
        zoom_in = self.view.look_at(
            self.corners, within=Area(-4.4, 1.6, -1.2, 2.2), margin=0, seconds=0.9
        )
        dx, dy, length = self.calculation
        return in_turn(
            together(
                zoom_in,
                self.dots.spotlight(np.flatnonzero(is_measured), 0),
                dim(self.numbers, to=0),
            ),
            together(draw(self.legs, seconds=1.4), write(dx), after(0.9, write(dy))),
            after(0.3, draw(self.spoke, seconds=0.6), write(length)),
        )

    def move_left(self) -> Animation:
        """Zoom out, and move the plot to the left of the frame, to leave space for the table."""
        subjects = self.example.dots.points + NUMBER_MARGIN, self.example.ballots[-1]
        zoom_out = self.view.look_at(
            *subjects, area=PLOT_AREA, within=PLOT_AREA, margin=0.2, seconds=0.8
        )
        fade_out = vanish(self.legs, self.spoke, *self.calculation, seconds=0.25)
        return together(
            fade_out, after(0.2, zoom_out, self.dots.clear_spotlight(), dim(self.numbers, to=1))
        )

    def move_to_tie(self) -> Animation:
        """Move the query point to a position equidistant from its two nearest dots."""
        point, tie = self.point, self.example.tie
        clear_vote = point.become(None), point.radius.to(0, 0.4), self.dots.clear_spotlight()
        zoom_in = self.view.look_at(tie, within=PLOT_AREA, margin=0.9, seconds=1)
        move_point = together(point.data_position.to(tie.point, 1), zoom_in)
        return in_turn(together(*clear_vote), move_point, appear(self.tie_circle))

    def break_tie(self) -> Animation:
        tie = self.example.tie
        return together(self.dots.spotlight(tie.neighbours, 0.5), self.point.become(tie.winner))

    def _build_line(self, corners: Floats, colour: str) -> Drawing:
        view = self.view
        return view.drawing(
            lambda: [Piece(view.at(build_polylines([corners])), line=colour, width=8)]
        )

    def _anchor_to_corners(self, corners: list[int], offset: Floats) -> Callable[[], Floats]:
        """Return a function that gives a label's current frame position beside the right triangle.

        It is `offset` from the midpoint of the vertices whose indices are `corners`.
        """
        return lambda: self.view.at(self.corners[corners].mean(axis=0)) + offset

    def _build_grid(self) -> Iterator[Piece]:
        view, area = self.view, self.view.area
        low, high = np.ceil(view.shot().to_data(np.array([area.low, area.high])))
        lines = [[(x, low[1] - 1), (x, high[1])] for x in np.arange(low[0], high[0])]
        lines += [[(low[0] - 1, y), (high[0], y)] for y in np.arange(low[1], high[1])]
        yield Piece(
            view.at(build_polylines(np.array(lines))), None, style.colours.rule, 2, 1, Layer.SURFACE
        )

    def _build_numbers(self) -> Iterator[Piece]:
        offset = self.dots.radius() * xy(1, 1) + xy(0.16, 0.16)
        voters = self.point.find_voters()
        for dot, position in enumerate(self.dots.positions):
            opacity = 1 if dot in voters else self.dots.opacities()[dot]
            direction = xy(-1 if position[0] < self.point.at[0] - 0.7 else 1, 1)
            yield from words(
                str(dot + 1), position + offset * direction, size=34, bold=True, opacity=opacity
            )

    def _build_tie_circle(self) -> Iterator[Piece]:
        """Yield the circle through the two dots tied for nearest the query, and a line to each."""
        tie, view, colour = self.example.tie, self.view, style.colours.measure
        centre = view.at(tie.point)
        tied_dots = find_neighbours(self.example.dots.points, tie.point, 2)[0]
        yield Piece(circle(centre, view.length(tie.radius)), line=style.colours.ink, width=3.2)
        for dot in tied_dots:
            spoke = build_segments(centre, self.dots.positions[dot])
            yield Piece(spoke, line=colour, width=7, opacity=self.dots.opacities()[dot])


class DistanceTable(Drawing):
    """A table of each dot's number, class and current distance from the query point."""

    def __init__(self, plot: GridPlot, class_names: Sequence[str], headings: Sequence[str]) -> None:
        self.plot, self.class_names, self.row_count = plot, class_names, len(plot.example.dots)
        self.fill_progress, self.pair_progress = Signal(0.0), Signal(0.0)
        self.sort_progress, self.selected_count = Signal(0.0), Signal(0.0)
        self.spokes = plot.view.drawing(self._build_spokes)
        query = plot.example.ballots[0].point
        self.ranks = find_neighbours(plot.example.dots.points, query, self.row_count)[0].argsort()
        self.headings = Drawing(lambda: self._build_headings(*headings))
        self.tie_rule = Label("", xy(0, 0))
        super().__init__(self._build_rows)

    def fill_rows(self) -> Animation:
        fade_in = appear(self, self.spokes, seconds=0.01), write(self.headings)
        return in_turn(together(*fade_in, self.fill_progress.to(1, 1.8, eased=False)), rest(0.7))

    def sort_rows(self) -> Animation:
        return together(vanish(self.spokes), self.sort_progress.to(1, 1.6, eased=False))

    def hide(self) -> Animation:
        return vanish(self, self.headings)

    def show_nearest_pair(self) -> Animation:
        """Show the table again, with only the rows of the two nearest dots."""
        select_pair = together(self.selected_count.to(0, 0.01), self.pair_progress.to(1, 0.01))
        return in_turn(select_pair, appear(self, self.headings))

    def break_tie(self, rule: str) -> Animation:
        self.tie_rule = Label(rule, xy(TABLE.centre_x, -0.7), size=40, bold=True, max_width=5.6)
        return together(self.selected_count.to(1, 0.4), write(self.tie_rule))

    def compute_row_y(self, rank: Floats | float) -> Floats:
        """Return the y of the centre of the row at `rank`, counted from 0."""
        return TABLE.top - (np.asarray(rank) + 0.5) * TABLE.height / self.row_count

    def _compute_row_progress(self) -> Floats:
        return stagger(self.fill_progress(), np.arange(self.row_count, dtype=float), 0.75)

    def _build_spokes(self) -> Iterator[Piece]:
        start, progress = self.plot.point.at, self._compute_row_progress()
        ends = interpolate_points(start, self.plot.dots.positions, progress)[progress > 0]
        yield Piece(build_segments(start, ends), line=style.colours.measure, width=5)

    def _build_headings(
        self, dot_text: str, class_text: str, distance_text: str
    ) -> Iterator[Piece]:
        origin = xy(0, TABLE.top + 0.35 - PAIR_OFFSET * self.pair_progress())
        muted = style.colours.muted
        yield from words(dot_text, origin + xy(NUMBER_X + 0.1, 0), "right", colour=muted)
        yield from typeset_formula("i", origin + xy(NUMBER_X + 0.3, 0), 48)[""]
        yield from words(class_text, origin + xy(CLASS_X + 0.7, 0), "right", colour=muted)
        yield from typeset_formula("y_i", origin + xy(CLASS_X + 1.05, -0.08), 48)[""]
        yield from words(distance_text, origin + xy(DISTANCE_X - 0.15, 0), colour=muted)

    def _compute_row_layout(self) -> tuple[Floats, Floats]:
        """Return each table row's y and opacity. To sort, rows fade out and in, so none overlap."""
        old, new, progress = np.arange(self.row_count), self.ranks, self.sort_progress()
        if progress < 0.25:
            ranks, opacities = old, np.full(self.row_count, 1 - ease(4 * progress))
        else:
            ranks, opacities = new, stagger((progress - 0.25) / 0.75, new.astype(float))
        pair_opacities = 1 - (new > 1) * self.pair_progress()
        opacities = np.where(old == new, 1, opacities) * pair_opacities
        return self.compute_row_y(ranks * 1.0), opacities * self._compute_row_progress()

    def _build_rows(self) -> Iterator[Piece]:
        colours = style.colours
        dots = self.plot.example.dots
        offset = PAIR_OFFSET * self.pair_progress()
        # Long class names take the bars' column.
        has_bars = can_fit_texts(BAR_X - CLASS_X - 0.45, self.class_names, 34)
        distances = np.linalg.norm(dots.points - self.plot.point.data_position(), axis=1)
        for dot, (row_y, opacity) in enumerate(zip(*self._compute_row_layout(), strict=True)):
            y, label, distance = row_y - offset, dots.labels[dot], distances[dot]
            name, colour = self.class_names[label], colours.classes[label]
            bar = build_segments(xy(BAR_X, y), xy(BAR_X + BAR_SCALE * distance, y))
            row = [
                *words(str(dot + 1), xy(NUMBER_X, y), size=34, bold=True),
                build_class_mark(label, xy(CLASS_X - 0.05, y), 0.17),
                *name_in(
                    DISTANCE_X - CLASS_X - 1,
                    name,
                    xy(CLASS_X + 0.33, y),
                    "left",
                    size=34,
                    colour=colour,
                ),
                Piece(bar, line=colours.measure, width=14, opacity=has_bars),
                *words(f"{distance:.2f}", xy(DISTANCE_X, y), size=34, colour=colours.measure),
            ]
            yield from fade_pieces(row, opacity)
        bottom = float(self.compute_row_y(max(1, self.selected_count()) - 0.5))
        selection = Area(TABLE.left, TABLE.right, bottom - offset, TABLE.top - offset)
        yield ring(build_rounded_outline(selection), min(1, self.selected_count()))


class AnswerRow:
    """An entry for each k under the table: a question mark, and then the predicted class."""

    def __init__(self, plot: GridPlot, table: DistanceTable, class_names: Sequence[str]) -> None:
        self.plot, self.table, self.class_names = plot, table, class_names
        ballots = plot.example.ballots
        self.reveal_progress = {ballot.k: Signal(0.0) for ballot in ballots}
        columns = np.linspace(TABLE.left + 0.95, TABLE.right - 0.95, len(ballots))
        self.entries = {
            ballot.k: self._build_entry(ballot, x)
            for ballot, x in zip(ballots, columns, strict=True)
        }

    def show_question(self, ballot: Ballot) -> Animation:
        plot = self.plot
        clear_vote = (
            plot.point.become(None),
            plot.dots.clear_spotlight(),
            self.table.selected_count.to(0, 0.5),
        )
        return together(write(self.entries[ballot.k]), *clear_vote, plot.point.radius.to(0, 0.5))

    def show_answer(self, ballot: Ballot) -> Animation:
        point = self.plot.point
        select_neighbours = together(
            write(self.entries[ballot.k]),
            appear(point.spokes),
            self.plot.dots.spotlight([]),
            point.grow_circle(ballot, 0.7),
            self.table.selected_count.to(ballot.k, 0.7),
        )
        return in_turn(
            select_neighbours,
            together(point.become(ballot.winner), self.reveal_progress[ballot.k].to(1, 0.55)),
        )

    def hide(self) -> Animation:
        return vanish(*self.entries.values())

    def _build_entry(self, ballot: Ballot, x: float) -> Drawing:
        def build_pieces() -> Iterator[Piece]:
            progress, position = self.reveal_progress[ballot.k](), xy(x, ANSWER_Y - 0.75)
            yield from words(f"k = {ballot.k}", xy(x, ANSWER_Y), size=36, bold=True)
            yield from fade_pieces(words("?", position, size=56, bold=True), 1 - 2 * progress)
            yield from fade_pieces(self._build_answer(ballot.winner, position), 2 * progress - 1)

        return Drawing(build_pieces)

    def _build_answer(self, label: int, position: Floats) -> list[Piece]:
        """Return the mark and name of class `label` at `position`, or whichever of them fits."""
        name, colour = self.class_names[label], style.colours.classes[label]
        if can_fit_texts(0.9, self.class_names, 56):
            mark = build_class_mark(label, position - xy(0.38, 0.03), 0.21)
            return [mark, *words(name, position + xy(0.3, 0), size=56, colour=colour, bold=True)]
        if can_fit_texts(ANSWER_WIDTH, self.class_names, Size.SMALLEST):
            size = min(
                fit_text(class_name, 36, ANSWER_WIDTH, bold=True)[1]
                for class_name in self.class_names
            )
            return words(name, position, size=size, colour=colour, bold=True)
        return [build_class_mark(label, position, 0.24)]
