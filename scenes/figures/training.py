"""Dots that vote for themselves, and the caveat on the training score that results."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.close_up import CloseUp, build_self_loop
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.motion import Tween, draw, in_turn, stagger, write
from knn.visual.paths import build_rounded_outline
from knn.visual.readouts import Readout
from knn.visual.signals import Signal
from knn.visual.style import Area, Size, style, xy
from knn.visual.text import Label, Tag


class SelfVotes:
    """Looped arrows for dots that vote for themselves: a stray, then all that k = 1 gets right."""

    def __init__(self, board: Board, stray: CloseUp, distance_text: str) -> None:
        self.dots, self.stray, self.loop_progress = board.dots, stray, Signal(1.0)
        self.self_voters = np.setdiff1d(
            np.arange(len(board.facts.dots)), board.facts.training.misclassified[1]
        )
        self.distance_tag = Tag(
            distance_text,
            style.colours.measure,
            at=lambda: stray.find_tag_position(1.5),
            size=Size.BODY,
        )
        self.loops = board.view.drawing(self._build_loops)

    def show_one_loop(self) -> Animation:
        return in_turn(draw(self.stray.loop, seconds=0.7), write(self.distance_tag))

    def show_all_loops(self) -> Animation:
        return Tween([self.loops], self.loop_progress.set, 1.2, eased=False)

    def _build_loops(self) -> Iterator[Piece]:
        positions = self.dots.positions[self.self_voters]
        opacities = stagger(self.loop_progress(), positions[:, 0], 0.75)
        for position, opacity in zip(positions, opacities, strict=True):
            loop = build_self_loop(position, 0.75 * self.dots.radius(), 2)
            yield from fade_pieces(loop, 0.9 * opacity)


class ScoreCaveat:
    """An outline around the training score, and the reason that it is misleading."""

    def __init__(self, score: Readout, reason: str) -> None:
        rail, y = score.area, score.at[1]
        box = build_rounded_outline(
            Area(rail.left + 0.03, rail.right - 0.03, y - 0.98, y + 0.52), 0.22
        )
        self.ring = Drawing(lambda: [ring(box)])
        self.reason = Label(
            reason, xy(rail.centre_x, y - 2), size=30, bold=True, max_width=rail.width
        )
