"""Film ratings and a machine's vibration traces, each plotted as dots in a feature space."""

from collections.abc import Iterator, Sequence

import numpy as np
from manim import Animation, Star

from knn.visual.axes import build_axis_lines
from knn.visual.data import Bounds, Floats, RatingsExample, VibrationExample, format_value
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.marks import build_diamond
from knn.visual.motion import (
    DIMMED_OPACITY,
    after,
    appear,
    draw,
    ease,
    in_turn,
    interpolate_points,
    stagger,
    together,
)
from knn.visual.paths import (
    EMPTY_PATH,
    build_polylines,
    build_rounded_outline,
    build_segments,
    circle,
)
from knn.visual.signals import Signal
from knn.visual.stage import Viewport
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import compute_bounding_box, rotate_text, words

PLANE = Area(1.45, 6.85, -1.75, 3.65)
STAR: Floats = Star(outer_radius=1, inner_radius=0.47).points
PERSON = np.vstack(
    [circle(xy(0, 0.13), 0.12), build_rounded_outline(Area(-0.21, 0.21, -0.24, -0.03), 0.1)]
)
MAX_STARS = 5
TRACE_YS = 2.7, 0.8, -0.55, -1.9


def build_axes(x_name: str, y_name: str, gap: float = 0.35) -> list[Piece]:
    """Return the axis lines of the feature plot, and the axis names `gap` frame units outside."""
    muted = style.colours.muted
    return [
        build_axis_lines(PLANE),
        *words(x_name, xy(PLANE.centre_x, PLANE.bottom - gap), colour=muted),
        *rotate_text(words(y_name, xy(0, 0), colour=muted), xy(PLANE.left - gap, PLANE.centre[1])),
    ]


def build_dot(position: Floats, opacity: float = 1, radius: float = 0.16) -> Piece:
    return Piece(circle(position, radius), style.colours.ink, opacity=opacity, layer=Layer.DOTS)


class FilmRatings:
    """Viewers plotted by their ratings of two films. The nearest predict a third rating."""

    def __init__(self, ratings: RatingsExample, film_text: str, query_name: str) -> None:
        self.ratings, self.query_name = ratings, query_name
        self.film_names = [f"{film_text} {index + 1}" for index in range(ratings.others.shape[1])]
        self.view = Viewport(Bounds(np.full(2, 0.4), np.full(2, MAX_STARS + 0.6)), PLANE)
        self.positions = self.view.at(np.vstack([ratings.others[:, :-1], ratings.query_ratings]))
        self.rating_progress, self.flight_progress = Signal(0.0), Signal(0.0)
        self.search_progress, self.prediction_progress = Signal(0.0), Signal(0.0)
        self.table_left = Signal(-3.3)
        self.table, self.dots, self.axes = (
            Drawing(build_pieces)
            for build_pieces in (self._build_table, self._build_dots, self._build_axes)
        )
        self.headings = Drawing(self._build_headings)
        self.parts = [self.headings, self.table, self.dots, self.axes]

    def fill_ratings(self) -> Animation:
        return self.rating_progress.to(1, 1, eased=False)

    def plot_viewers(self) -> Animation:
        """Move the ratings table left, and move a dot from each viewer's row to the plot."""
        flight = (
            appear(self.axes, self.dots, seconds=0.3),
            self.flight_progress.to(1, 2, eased=False),
        )
        return in_turn(self.table_left.to(-6.55, 0.5), together(*flight))

    def find_neighbours(self) -> Animation:
        return self.search_progress.to(1, 0.9)

    def predict_rating(self) -> Animation:
        return self.prediction_progress.to(1, 2, eased=False)

    def _locate_cell(self, row: int, column: float) -> Floats:
        is_query_row = row == len(self.ratings.others)
        return xy(self.table_left() + 1.55 + 2.05 * column, 2.7 - 0.73 * row - 0.35 * is_query_row)

    def _compute_row_opacity(self, row: int) -> float:
        is_far = row < len(self.ratings.others) and row not in self.ratings.neighbours
        return 1 - (1 - DIMMED_OPACITY) * self.search_progress() * is_far

    @staticmethod
    def _build_stars(centre: Floats, score: float, colour: str) -> Iterator[Piece]:
        stars = [0.175 * STAR + centre + xy(0.35 * (star - 2), 0) for star in range(MAX_STARS)]
        yield Piece(np.vstack(stars), style.colours.rule)
        yield Piece(np.vstack([EMPTY_PATH, *stars[: int(score)]]), colour, layer=Layer.DOTS)

    def _build_headings(self) -> Iterator[Piece]:
        for column, film in enumerate(self.film_names):
            yield from words(
                film,
                self._locate_cell(-1, column),
                size=Size.BODY,
                colour=style.colours.muted,
            )

    def _build_table(self) -> Iterator[Piece]:
        colours, ratings, query_row = style.colours, self.ratings, len(self.ratings.others)
        for row, scores in enumerate(ratings.others):
            pieces = [Piece(PERSON + self._locate_cell(row, -0.68), colours.muted)]
            for column, score in enumerate(scores):
                pieces += self._build_stars(self._locate_cell(row, column), score, colours.ink)
            yield from fade_pieces(pieces, self._compute_row_opacity(row))
        yield from words(
            self.query_name, self._locate_cell(query_row, -0.7), size=Size.BODY, bold=True
        )
        for column, score in enumerate(ratings.query_ratings):
            star_count = np.floor(score * np.clip(2 * self.rating_progress() - column, 0, 1))
            yield from self._build_stars(
                self._locate_cell(query_row, column), star_count, colours.point
            )
        unrated_column = len(ratings.query_ratings)
        position = self._locate_cell(query_row, unrated_column)
        progress = self.prediction_progress()
        for row in ratings.neighbours:
            start = self._locate_cell(row, unrated_column)
            yield ring(
                build_rounded_outline(Area.from_points(start + xy(1, 0.3) * [[-1], [1]])),
                float(ease(5 * progress)),
            )
        text = format_value(ratings.predicted_rating) if progress > 0.6 else "?"
        yield from words(
            text, position, size=56, bold=True, opacity=float(ease(abs(progress - 0.6) * 7))
        )

    def _build_axes(self) -> Iterator[Piece]:
        yield from build_axes(self.film_names[0], self.film_names[1], gap=0.68)
        for score in range(1, MAX_STARS + 1):
            x, y, _ = self.view.at(np.full(2, score))
            for position in (xy(x, PLANE.bottom - 0.25), xy(PLANE.left - 0.25, y)):
                yield from words(
                    str(score), position, size=Size.SMALLEST, colour=style.colours.muted
                )

    def _build_dots(self) -> Iterator[Piece]:
        ratings, query = self.ratings, self.positions[-1]
        viewer_progress = stagger(
            max(0, 2 * self.flight_progress() - 1), np.arange(len(ratings.others), dtype=float), 0.3
        )
        # The query's dot arrives before the others start.
        progress = np.r_[viewer_progress, ease(self.flight_progress() / 0.4)]
        for row, target in enumerate(self.positions):
            position = interpolate_points(self._locate_cell(row, -0.68), target, progress[row])
            yield (
                build_dot(position, self._compute_row_opacity(row) * min(1, 8 * progress[row]))
                if row < len(ratings.others)
                else build_diamond(position, 0.24)
            )
        yield from words(
            self.query_name,
            query + xy(-0.3, 0.4),
            "right",
            size=36,
            bold=True,
            opacity=float(ease(10 * self.flight_progress() - 3.5)),
        )
        for row in ratings.neighbours:
            position, opacity = self.positions[row], float(ease(5 * self.prediction_progress()))
            yield Piece(
                build_segments(query, interpolate_points(query, position, self.search_progress())),
                line=style.colours.measure,
                width=7,
            )
            score = words(
                format_value(ratings.others[row, -1]),
                position + xy(-0.1, 0.5) if position[1] >= query[1] else position + xy(0.45, 0),
                size=36,
                bold=True,
            )
            star = Piece(
                0.18 * STAR + compute_bounding_box(score).centre + xy(0.4, 0), style.colours.ink
            )
            yield from fade_pieces([*score, star], opacity)


class MachineDiagnosis:
    """Plots vibration traces as dots by two amplitudes; the nearest dot classifies the query."""

    def __init__(
        self,
        vibrations: VibrationExample,
        query_name: str,
        kind_names: Sequence[str],
        axis_names: tuple[str, str],
    ) -> None:
        self.vibrations, self.query_name, self.kind_names = vibrations, query_name, kind_names
        view = Viewport(Bounds(np.zeros(2), np.full(2, 1.1)), PLANE)
        self.positions = view.at(vibrations.stored_features)
        self.query_position = view.at(vibrations.features)
        self.flight_progress, self.search_progress = Signal(0.0), Signal(0.0)
        self.traces, self.dots = Drawing(self._build_traces), Drawing(self._build_dots)
        self.axes = Drawing(lambda: build_axes(*axis_names))
        self.names = Drawing(self._build_names)
        self.parts = [self.traces, self.names, self.dots, self.axes]

    def show(self) -> Animation:
        """Draw the vibration traces, and then, once the previous text is gone, names and axes."""
        return together(draw(self.traces), after(0.45, appear(self.names, self.axes, seconds=0.3)))

    def plot_recordings(self) -> Animation:
        return together(
            appear(self.dots, seconds=0.1), self.flight_progress.to(1, 1.7, eased=False)
        )

    def find_nearest(self) -> Animation:
        return self.search_progress.to(1, 1.2)

    @staticmethod
    def _lay_out_trace(trace: Floats, row: int) -> Floats:
        """Return the frame positions of the waveform `trace` in `row`. Row 0 is the query's."""
        y, height = TRACE_YS[row], 0.29 if row else 0.5
        return np.column_stack([np.linspace(-4.55, 0.3, len(trace)), y + height * trace, 0 * trace])

    def _compute_kind_opacity(self, kind: int) -> float:
        predicted_kind = self.vibrations.kinds[self.vibrations.match]
        return 1 - 0.6 * self.search_progress() * (kind != predicted_kind)

    def _build_traces(self) -> Iterator[Piece]:
        colours, vibrations = style.colours, self.vibrations
        yield Piece(
            build_polylines([self._lay_out_trace(vibrations.query_trace, 0)]),
            line=colours.point,
            width=5,
        )
        for kind in range(len(self.kind_names)):
            line = self._lay_out_trace(
                vibrations.stored_traces[vibrations.kinds == kind][0], kind + 1
            )
            yield Piece(
                build_polylines([line]), line=colours.ink, opacity=self._compute_kind_opacity(kind)
            )

    def _build_names(self) -> Iterator[Piece]:
        query_y, *stored_ys = TRACE_YS
        yield from words(
            self.query_name, xy(-5.8, query_y), size=Size.HEADING, bold=True, max_width=2.2
        )
        for kind, (name, y) in enumerate(zip(self.kind_names, stored_ys, strict=True)):
            yield from words(
                name,
                xy(-5.8, y),
                size=Size.BODY,
                max_width=2,
                opacity=self._compute_kind_opacity(kind),
            )
        y = stored_ys[self.vibrations.kinds[self.vibrations.match]]
        yield ring(
            build_rounded_outline(Area(-6.9, 0.5, y - 0.65, y + 0.65)),
            float(ease(2 * self.search_progress() - 1)),
        )

    def _build_dots(self) -> Iterator[Piece]:
        colours, vibrations = style.colours, self.vibrations
        progress = float(ease(self.flight_progress() / 0.6))
        if 0 < progress < 1:
            # The trace shrinks before it moves, so that it crosses no label.
            line = self._lay_out_trace(vibrations.query_trace, 0)
            shrunk = interpolate_points(line, line[-1], ease(1.6 * progress))
            moved = interpolate_points(shrunk, self.query_position, ease(2 * progress - 1))
            yield Piece(build_polylines([moved]), None, colours.point, 5, min(1, 4 * progress))
        start = self._lay_out_trace(vibrations.query_trace, 0)[-1]
        if size := float(ease(4 * progress - 1.5)):
            yield build_diamond(
                interpolate_points(start, self.query_position, ease(2 * progress - 1)), 0.24 * size
            )
        sizes = stagger(max(0, (self.flight_progress() - 0.6) / 0.4), vibrations.kinds * 1.0)
        for position, kind, size in zip(self.positions, vibrations.kinds, sizes, strict=True):
            yield build_dot(position, self._compute_kind_opacity(kind) * (size > 0), 0.12 * size)
        label_opacity = float(ease(8 * self.flight_progress() - 7))
        yield from words(
            self.query_name,
            self.query_position + xy(0.45, 0),
            "left",
            size=36,
            bold=True,
            opacity=label_opacity,
        )
        for kind, name in enumerate(self.kind_names):
            cluster = Area.from_points(self.positions[vibrations.kinds == kind])
            label_position = xy(max(cluster.left - 0.3, PLANE.left + 0.2), cluster.top + 0.45)
            yield from words(
                name,
                label_position,
                "left",
                opacity=label_opacity * self._compute_kind_opacity(kind),
            )
        end = interpolate_points(
            self.query_position,
            self.positions[vibrations.match],
            min(1, 2 * self.search_progress()),
        )
        yield Piece(build_segments(self.query_position, end), line=colours.measure, width=7)
