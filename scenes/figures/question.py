"""The title card, a digit's nearest scans, the dots' axes and legend, and the opening question."""

from collections.abc import Iterator

import numpy as np
from manim import DL, UR, Animation, ImageMobject, ManimColor, Mobject
from numpy.typing import NDArray

from knn.visual.axes import build_axis_lines, build_axis_names, build_axis_ticks
from knn.visual.board import Board
from knn.visual.data import MIN_MARK_CONTRAST, Floats, HandwritingExample, compute_contrast
from knn.visual.drawing import Drawing, Piece, Shape, ring
from knn.visual.exemptions import exempt
from knn.visual.marks import DotCloud, build_class_mark, build_diamond
from knn.visual.motion import (
    appear,
    draw,
    in_turn,
    interpolate_points,
    stagger,
    together,
    vanish,
    write,
)
from knn.visual.paths import build_dashes, build_outline, build_rounded_outline, circle
from knn.visual.scans import build_digit_votes, build_scans, get_square_area
from knn.visual.signals import Signal
from knn.visual.style import OPENING_AREA, Area, Layer, Size, style, xy
from knn.visual.text import Label, can_fit_texts, fit_text, name_in, note

SIDE_PANEL = Area(3.2, 6.9, -2.6, 3.65)
LEGEND_WIDTH = 2.9
LOGO = Area(-3.5, 3.5, 0.4, 2.9)
GRID_COLUMNS, GRID_ROWS, GRID_STEP = 8, 5, 1.03


def build_title_card(title: str, logo: NDArray[np.uint8] | None) -> list[Mobject]:
    """Return mobjects for `title` and `logo`, with a backing if the logo is hard to see."""
    position = xy(0, 0.6 if logo is None else -0.85)
    parts: list[Mobject] = [Drawing(name_in(12, title, position, size=56, lines=2).copy)]
    if logo is not None:
        colours = style.colours
        image = ImageMobject(logo).move_to(LOGO.centre if title else position + xy(0, 1.4))
        image.scale(min(LOGO.width / image.width, LOGO.height / image.height))
        background = np.array(ManimColor(colours.background).to_rgb())
        is_low_contrast = compute_contrast(logo[..., :3] / 255, background) < MIN_MARK_CONTRAST
        alpha = logo[..., 3]
        if np.average(is_low_contrast, weights=alpha + 1e-9) > 0.2 and alpha.min() < 255:
            box = Area.from_points(np.array([image.get_corner(DL), image.get_corner(UR)]), 0.3)
            parts.append(Shape(build_rounded_outline(box), fill=colours.ink, layer=Layer.PLATE))
        parts.append(exempt(image, "contrast"))
    return parts


class DigitSearch:
    """A scanned digit to classify, a grid of stored scans, and the nearest ones, which vote."""

    def __init__(self, handwriting: HandwritingExample, title: str) -> None:
        self.handwriting, count = handwriting, len(handwriting.labels)
        self.title = Label(title, xy(0, 3.35), size=48, bold=True, max_width=13)
        self.position, self.side = Signal(xy(-1.2, 0.1)), Signal(4.8)
        self.highlight_progress = Signal(0.0)
        self.row_progress = Signal(0.0)
        self.vote_progress = Signal(0.0)
        self.answer_position, self.answer_size = Signal(xy(2.8, 0.1)), Signal(190.0)
        self.scan = Drawing(
            lambda: build_scans(
                handwriting.scan[None], [get_square_area(self.position(), self.side())]
            )
        )

        rows, columns = np.divmod(np.arange(GRID_COLUMNS * GRID_ROWS), GRID_COLUMNS)
        positions = xy(-1.1, 2.1) + GRID_STEP * np.column_stack([columns, -rows, 0 * rows])
        order = np.random.RandomState(5).permutation(len(positions))
        self.grid_positions = positions[np.sort(order[:count])]
        other_positions = positions[order[count:]]
        self.row_positions = np.linspace(xy(-0.95, 1.45), xy(5.95, 1.45), count)
        areas = [get_square_area(position, 0.93) for position in other_positions]
        self.grid = Drawing(
            lambda: build_scans(handwriting.others[: len(areas)], areas, Layer.REGIONS)
        )
        # Dimming the grid itself would make each scan's stacked grey levels show through.
        grid_outline = build_outline(Area.from_points(positions, GRID_STEP / 2))
        self.grid_overlay = Shape(
            grid_outline, fill=style.colours.background, opacity=0.7, layer=Layer.LINES - 1
        )
        self.nearest, self.votes = Drawing(self._build_nearest), Drawing(self._build_votes)
        self.answer = Label(
            lambda: str(handwriting.predicted_label) if self.vote_progress() == 1 else "?",
            self.answer_position,
            size=self.answer_size,
            bold=True,
        )

    def find_neighbours(self) -> Animation:
        """Show the grid of stored digit scans, and highlight those nearest to the query scan."""
        reposition = together(
            self.position.to(xy(-4.5, 0.05), 0.7),
            self.side.to(4.2, 0.7),
            vanish(self.answer, seconds=0.2),
        )
        highlight = together(appear(self.grid_overlay), self.highlight_progress.to(1, 0.6))
        return in_turn(reposition, appear(self.grid, self.nearest, seconds=0.7), highlight)

    def count_votes(self) -> Animation:
        """Move the nearest scans into a row, count their labels, and show the prediction."""
        move_answer = self.answer_position.to(xy(2.5, -1.65), 0.01), self.answer_size.to(130, 0.01)
        line_up = together(
            in_turn(vanish(self.grid, seconds=0.3), vanish(self.grid_overlay, seconds=0.01)),
            self.row_progress.to(1, 0.8),
            *move_answer,
        )
        return in_turn(
            line_up, write(self.votes), self.vote_progress.to(1, 0.7), write(self.answer)
        )

    def shrink_to(self, position: Floats) -> Animation:
        """Shrink the query scan to `position`, where the query point will appear, and fade out."""
        fade_out = vanish(
            self.title, self.grid, self.grid_overlay, self.nearest, self.votes, self.answer
        )
        shrink = together(self.position.to(position, 1), self.side.to(0.3, 1))
        return together(fade_out, in_turn(shrink, vanish(self.scan, seconds=0.3), overlap=0.15))

    def _build_nearest(self) -> Iterator[Piece]:
        centres = interpolate_points(self.grid_positions, self.row_positions, self.row_progress())
        areas = [
            get_square_area(position, 0.93 + 0.62 * self.row_progress()) for position in centres
        ]
        yield from build_scans(self.handwriting.neighbours, areas)
        for area in areas:
            yield ring(
                build_rounded_outline(area.inset(-0.03), 0.06),
                self.highlight_progress() * (1 - self.row_progress()),
            )

    def _build_votes(self) -> Iterator[Piece]:
        progress = stagger(self.vote_progress(), np.arange(len(self.row_positions), dtype=float))
        return build_digit_votes(
            self.handwriting, self.row_positions - xy(0, 1.42), progress, size=52, radius=0.47
        )


class FeatureAxes:
    """The two feature axes, and one dot's projection onto each."""

    def __init__(self, board: Board, x_name: str, y_name: str, scaling_note: str) -> None:
        colours, self.dots, area = style.colours, board.dots, board.opening_area
        pieces = [build_axis_lines(area)]
        pieces += build_axis_names(area, (x_name, y_name), extra_gap=area.left - OPENING_AREA.left)
        if area != OPENING_AREA:
            pieces += build_axis_ticks(area, board.opening_shot, board.facts.dataset.scaling)
        self.axes = Drawing(pieces.copy)
        self.scaling_note = Label(
            scaling_note,
            xy(SIDE_PANEL.centre_x, 0.85),
            size=30,
            bold=True,
            max_width=SIDE_PANEL.width,
        )
        positions = board.dots.positions
        self.dot = int(
            np.linalg.norm(positions - OPENING_AREA.centre - xy(0, 1.2), axis=1).argmin()
        )
        position = positions[self.dot]
        projections = xy(position[0], area.bottom), xy(area.left, position[1])
        self.projections = Drawing(
            lambda: [
                ring(circle(position, 0.26)),
                *(
                    Piece(
                        build_dashes([np.array([position, projection])], 0.14),
                        line=colours.measure,
                        width=6,
                    )
                    for projection in projections
                ),
            ]
        )

    def project_dot(self) -> Animation:
        highlight = together(appear(self.axes), self.dots.spotlight([self.dot], others=0.45))
        return in_turn(highlight, draw(self.projections, seconds=1.2))


class ClassLegend:
    """A legend with a row for each of the two classes, and one for the grey (query) point."""

    def __init__(self, first_name: str, second_name: str, unlabelled_name: str) -> None:
        texts = first_name, second_name, unlabelled_name
        lines = 1 if can_fit_texts(LEGEND_WIDTH, texts[:2], Size.SMALLEST, bold=False) else 2
        size = min(fit_text(text, Size.BODY, LEGEND_WIDTH, False, lines)[1] for text in texts)
        size = size if lines == 1 else Size.SMALLEST
        self.rows = [self._build_row(row, text, size, lines) for row, text in enumerate(texts)]

    def highlight_class(self, label: int, dots: DotCloud) -> Animation:
        """Dim all `dots` except those of class `label`, and show that class's row of the legend."""
        members = np.flatnonzero(dots.dots.labels == label)
        return together(dots.spotlight(members), write(self.rows[label]))

    @staticmethod
    def _build_row(row: int, text: str, size: float, lines: int) -> Drawing:
        position = xy(SIDE_PANEL.left + 0.45, 3.3 - (0.35 + 0.3 * lines) * row)
        colours = style.colours
        mark = build_class_mark(row, position) if row < 2 else build_diamond(position)
        colour = (*colours.classes, colours.ink)[row]
        name = name_in(
            LEGEND_WIDTH,
            text,
            position + xy(0.42, 0),
            "left",
            size=size,
            colour=colour,
            bold=False,
            lines=lines,
        )
        return Drawing(lambda: [mark, *name])


class QuestionPanel:
    """A text panel: the 1-NN rule, its training score, and a question about the new dots."""

    def __init__(self, rule: str) -> None:
        self.rule_position = Signal(xy(SIDE_PANEL.centre_x, 0.85))
        self.rule = Label(rule, self.rule_position, size=30, bold=True, max_width=SIDE_PANEL.width)
        self.parts = [self.rule]

    def show_score(self, caption: str, score: str) -> Animation:
        return in_turn(
            self.rule_position.to(xy(SIDE_PANEL.centre_x, 3.1), 0.7),
            self._add_entry(caption, score, 1.7, None),
        )

    def show_question(self, caption: str, question: str) -> Animation:
        return self._add_entry(caption, question, -0.45, style.colours.accent)

    def _add_entry(self, caption: str, text: str, y: float, colour: str | None) -> Animation:
        position = xy(SIDE_PANEL.centre_x, y)
        self.parts += [
            note(caption, position, max_width=SIDE_PANEL.width),
            Label(text, position - xy(0, 0.7), size=42, colour=colour, bold=True, max_width=3.8),
        ]
        return write(*self.parts[-2:])
