"""A scanned digit as a feature vector, and the nearest scans, which classify it."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.visual.data import HandwritingExample
from knn.visual.drawing import Drawing, Piece, Shape
from knn.visual.motion import (
    after,
    appear,
    draw,
    in_turn,
    interpolate_points,
    stagger,
    together,
    vanish,
    write,
)
from knn.visual.paths import build_polylines
from knn.visual.scans import build_digit_votes, build_scans, get_square_area
from knn.visual.signals import Signal
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import Label

STRIP = Area(-6.72, 6.72, 2.95, 3.65)


class DigitRecognition:
    """A scanned digit's pixel rows are joined into one vector; then its nearest scans vote."""

    def __init__(self, handwriting: HandwritingExample) -> None:
        self.handwriting = handwriting
        self.position, self.side = Signal(xy(0, 0.65)), Signal(6.0)
        self.flatten_progress, self.vote_progress = Signal(0.0), Signal(0.0)
        self.scan = Drawing(
            lambda: build_scans(
                handwriting.scan[None], [get_square_area(self.position(), self.side())]
            )
        )
        self.feature_parts: list[Drawing] = []
        self.result_parts: list[Drawing] = []
        self.row_positions = np.linspace(xy(-1.55, 1.75), xy(5.85, 1.75), len(handwriting.labels))

    def flatten_pixels(self, name: str) -> Animation:
        """Move the scanned digit's pixel rows end to end into one strip, labelled `name`."""
        reposition = together(self.position.to(xy(-4.8, -0.6), 0.7), self.side.to(3.85, 0.7))
        strip = Drawing(self._build_rows)
        flight = together(appear(strip, seconds=0.01), self.flatten_progress.to(1, 2, eased=False))
        label = Label(name, xy(0, STRIP.bottom - 0.55), size=Size.HEADING, bold=True, max_width=12)
        self.feature_parts += [strip, label]
        return in_turn(reposition, together(flight, after(1.3, write(label))))

    def find_nearest(self, name: str) -> Animation:
        areas = [get_square_area(position, 1.7) for position in self.row_positions]
        neighbours = Drawing(lambda: build_scans(self.handwriting.neighbours, areas))
        digits = Drawing(self._build_votes)
        label = Label(
            name,
            self.row_positions.mean(axis=0) + xy(0, 1.3),
            size=Size.BODY,
            colour=style.colours.muted,
        )
        self.result_parts += [neighbours, digits, label]
        return in_turn(
            vanish(*self.feature_parts, seconds=0.25),
            together(self.position.to(xy(-4.8, 0.65), 0.4), appear(neighbours, label, seconds=0.4)),
            write(digits),
        )

    def predict_digit(self) -> Animation:
        position, ink = xy(self.row_positions[:, 0].mean(), -1.15), style.colours.ink
        answer = Label(str(self.handwriting.predicted_label), position, size=130, bold=True)
        start, tip = xy(self.row_positions[0, 0] - 1, position[1]), position - xy(0.95, 0)
        head = np.array([tip + xy(-0.25, 0.2), tip, tip + xy(-0.25, -0.2)])
        arrow = Shape(build_polylines([np.array([start, tip]), head]), line=ink, width=5)
        self.result_parts += [answer, arrow]
        return in_turn(
            self.vote_progress.to(1, 0.5), together(draw(arrow, seconds=0.5), write(answer))
        )

    def _build_rows(self) -> Iterator[Piece]:
        scan, scan_area = self.handwriting.scan, get_square_area(self.position(), self.side())
        row_count = len(scan)
        progress = stagger(self.flatten_progress(), np.arange(row_count, dtype=float), 0.6)
        for row in np.flatnonzero(progress):
            top = scan_area.top - scan_area.height * row / row_count
            left = STRIP.left + STRIP.width * row / row_count
            start = np.array(
                [xy(scan_area.left, top - scan_area.height / row_count), xy(scan_area.right, top)]
            )
            end = np.array([xy(left, STRIP.bottom), xy(left + STRIP.width / row_count, STRIP.top)])
            area = Area.from_points(interpolate_points(start, end, progress[row]))
            yield from build_scans(scan[None, row : row + 1], [area], Layer.DOTS)

    def _build_votes(self) -> Iterator[Piece]:
        progress = np.full(len(self.row_positions), self.vote_progress())
        return build_digit_votes(
            self.handwriting, self.row_positions - xy(0, 1.3), progress, size=40, radius=0.36
        )
