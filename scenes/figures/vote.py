"""The tally beside the vote's circle, and the right triangle that gives the distance formula."""

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.data import Floats
from knn.visual.drawing import Drawing, Piece
from knn.visual.formulas import DISTANCE, NORM
from knn.visual.motion import (
    after,
    appear,
    draw,
    in_turn,
    interpolate_points,
    together,
    vanish,
    write,
)
from knn.visual.paths import build_segments
from knn.visual.query import Tally
from knn.visual.signals import Signal
from knn.visual.style import FRAME, Area, Size, style, xy
from knn.visual.text import Formula, Label, note

CIRCLE_AREA = Area(FRAME.left, 1.1, FRAME.bottom, FRAME.top)
TALLY_AREA = Area(1.4, 6.8, -2.6, 2.45)
LARGE_TRIANGLE, SMALL_TRIANGLE = Area(-1.4, 3.4, -1.75, 2.65), Area(-0.2, 3.4, 0.2, 3.2)
TERMS_SIZE = 92

GAPS = "measure(x_1 - x_(i 1))", "measure(x_2 - x_(i 2))"
PLANE_DISTANCE = (
    f'term("root", {NORM} = sqrt(term("squares", '
    f'(term("first", {GAPS[0]}))^2 + (term("second", {GAPS[1]}))^2)))'
)


class VoteCount:
    """The votes for each class, under a "k = …" label that counts the query's neighbours."""

    def __init__(self, board: Board) -> None:
        facts, point = board.facts, board.point
        self.view, self.point, self.ballot, self.tie = board.view, point, facts.ballot, facts.tie
        self.ballots = [ballot for ballot in (self.ballot, self.tie) if ballot]
        slot_count = max(int(np.bincount(ballot.labels).max()) for ballot in self.ballots)
        self.tally = Tally(point, facts.class_names, TALLY_AREA, slot_count)
        self.k_label = Label(
            lambda: f"k = {count}" if (count := len(point.find_voters())) else "",
            xy(TALLY_AREA.centre_x - 1.05, 3.2),
            "left",
            size=Size.COUNT,
            bold=True,
        )
        self.notes: list[Label] = []

    def zoom_in(self) -> Animation:
        return self.view.look_at(
            *self.ballots, area=CIRCLE_AREA, within=CIRCLE_AREA, margin=0.3, max_zoom=60
        )

    def declare_winner(self) -> Animation:
        return together(self.tally.highlight_winner(), self.point.become(self.ballot.winner))

    def show_name(self, name: str) -> Animation:
        self.notes.append(
            Label(name, xy(TALLY_AREA.centre_x, -0.3), size=36, bold=True, max_width=5.6)
        )
        return write(self.notes[-1])

    def show_tie(self, text: str) -> Animation:
        """Show `text`, and resize the query's circle to a nearby even k if one ties the vote."""
        if not self.tie:
            return self._show_note(text, -1.05)
        clear_winner = together(self.tally.highlight_winner(False), self.point.become(None))
        return in_turn(
            clear_winner, self.point.grow_circle(self.tie, 0.6), self._show_note(text, -1.05)
        )

    def break_tie(self, text: str) -> Animation:
        """Resize the query's circle back to the odd k, mark the winning class, and show `text`."""
        declare = together(self.declare_winner(), self._show_note(text, -1.95))
        return in_turn(self.point.grow_circle(self.ballot, 0.6), declare)

    def hide(self) -> Animation:
        point = self.point
        fade_out = vanish(self.tally, self.k_label, *self.notes, point.circle, point.spokes)
        return in_turn(together(fade_out, point.become(None)), point.radius.to(0, 0.01))

    def _show_note(self, text: str, y: float) -> Animation:
        colour = style.colours.muted
        self.notes.append(Label(text, xy(TALLY_AREA.centre_x, y), size=Size.BODY, colour=colour))
        return write(self.notes[-1])


class DistanceTriangle:
    """Derives the distance formula from a right triangle between the query and one neighbour."""

    def __init__(
        self, board: Board, name: str, general_note: str, end_names: tuple[str, str]
    ) -> None:
        view, ballot, colours = board.view, board.facts.ballot, style.colours
        self.board, self.dot = board, ballot.find_most_diagonal_neighbour(board.facts.dots)
        # The vertical leg is on the right, like its term in the formula, so the terms never cross.
        ends = (
            (ballot.point, "point(bold(x))", end_names[0]),
            (board.facts.dots.points[self.dot], "bold(x)_i", end_names[1]),
        )
        (left, left_symbol, left_name), (right, right_symbol, right_name) = sorted(
            ends, key=lambda end: end[0][0]
        )
        self.corners = np.array([left, [right[0], left[1]], right])
        y_sign = 1 if right[1] > left[1] else -1

        def build_side(start: int, end: int, colour: str) -> Drawing:
            ends = self.corners[[start, end]]
            return view.drawing(
                lambda: [Piece(build_segments(*view.at(ends)), line=colour, width=8)]
            )

        def get_position(corners: list[int], offset: Floats) -> Floats:
            return view.at(self.corners[corners].mean(axis=0)) + offset

        def build_moving_term(
            term: str, source: str, corners: list[int], offset: Floats
        ) -> Formula:
            target = self.formula.box(term).centre
            return Formula(
                source,
                lambda: interpolate_points(
                    get_position(corners, offset), target, self.flight_progress()
                ),
                TERMS_SIZE,
            )

        self.spoke = build_side(0, 2, colours.ink)
        self.legs = build_side(0, 1, colours.measure), build_side(1, 2, colours.measure)
        self.end_symbols = (
            Formula(left_symbol, lambda: get_position([0], xy(-0.95, 0.1 * y_sign)), TERMS_SIZE),
            Formula(right_symbol, lambda: get_position([2], xy(0.95, 0.1 * y_sign)), TERMS_SIZE),
        )
        self.end_notes = (
            note(
                left_name, lambda: get_position([0], xy(-1.6, 0.1 * y_sign)), "right", max_width=3.2
            ),
            note(
                right_name, lambda: get_position([2], xy(1.6, 0.1 * y_sign)), "left", max_width=1.9
            ),
        )
        self.title = Label(name, xy(-6.7, 3.4), "left", size=36, bold=True, max_width=5)
        self.formula_position = Signal(xy(0, -1.6))
        self.formula_size = Signal(float(TERMS_SIZE))
        self.flight_progress = Signal(0.0)
        self.formula = Formula(
            PLANE_DISTANCE, self.formula_position, self.formula_size, hidden=True
        )
        self.gap_terms = (
            build_moving_term("first", GAPS[0], [0, 1], xy(0.2, -0.62 * y_sign)),
            build_moving_term("second", GAPS[1], [1, 2], xy(1.85, 0)),
        )
        self.general_formula = (
            Formula(DISTANCE, xy(0, -0.25), 100),
            note(general_note, xy(0, -2.3), max_width=12),
        )
        self.figure = [self.spoke, *self.legs, *self.end_symbols, *self.end_notes, *self.gap_terms]
        self.parts = [*self.figure, self.title, self.formula, *self.general_formula]

    def highlight_spoke(self) -> Animation:
        spotlight = self.board.dots.spotlight([self.dot], others=0)
        highlight = together(
            appear(self.spoke, seconds=0.2), spotlight, self._fit_camera(LARGE_TRIANGLE, 1.3)
        )
        return in_turn(highlight, write(*self.end_symbols, *self.end_notes, self.title))

    def draw_gaps(self) -> Animation:
        """Draw each leg of the right triangle, labelled with the difference in that feature."""
        pairs = zip(self.legs, self.gap_terms, strict=True)
        return in_turn(*(together(draw(leg, seconds=0.7), write(name)) for leg, name in pairs))

    def square_gaps(self) -> Animation:
        """Move the labels of the triangle's legs into the distance formula, and square them."""
        flight = together(self._fit_camera(SMALL_TRIANGLE, 0.7), self.flight_progress.to(1, 0.7))
        reveal_terms = self.formula.reveal("first", "second", seconds=0.01)
        return in_turn(
            vanish(*self.end_symbols, *self.end_notes, seconds=0.15),
            flight,
            together(reveal_terms, vanish(*self.gap_terms, seconds=0.01)),
            self.formula.reveal("squares", seconds=0.3),
        )

    def take_root(self) -> Animation:
        return together(self.formula.reveal(), write(*self.end_symbols))

    def generalise_formula(self) -> Animation:
        """Replace the right triangle with the distance formula for any number of features."""
        board = self.board
        fade_out = together(
            vanish(*self.figure), board.dots.spotlight([], others=0), board.point.size.to(0, 0.4)
        )
        move_up = self.formula_position.to(xy(0, 2.25), 0.8), self.formula_size.to(68, 0.8)
        return together(fade_out, after(0.3, *move_up), after(0.9, write(*self.general_formula)))

    def _fit_camera(self, bounds: Area, seconds: float) -> Animation:
        return self.board.view.look_at(
            self.corners, area=FRAME, within=bounds, margin=0, max_zoom=100, seconds=seconds
        )
