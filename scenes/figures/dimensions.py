"""A box around a query point in one, two and three dimensions, and its edge length at every d."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
from manim import Animation
from numpy.typing import ArrayLike

from knn.visual.data import DimensionalityExample, Floats, Mask, format_value
from knn.visual.drawing import Drawing, Piece, fade_pieces
from knn.visual.marks import build_diamond
from knn.visual.motion import (
    after,
    appear,
    ease,
    in_turn,
    interpolate_points,
    together,
    vanish,
    write,
)
from knn.visual.paths import UNIT_CIRCLE, build_dashes, build_polylines, build_segments, circle
from knn.visual.signals import Signal
from knn.visual.style import FRAME, Area, Layer, Size, style, xy
from knn.visual.text import Label, rotate_text, typeset_formula, words

# The space's centre and side length with one, two and three features.
CENTRES, SIDES = (xy(0, -0.35), xy(-3.7, 0.75), xy(-3.7, 0.85)), (12.8, 5.8, 4.25)
MAGNIFIER_CENTRE = xy(3.5, 0.85)
MAGNIFIER_SIDES = 3.5, 2.55  # the magnified box as a square, and as a cube
YAW, PITCH = 0.5, 0.3  # the cube's viewing angles, in radians
INITIAL_SIDE, ZOOMED_SIDE = 520.0, 900.0  # line lengths at which single dots are distinguishable
BOX_HALF_HEIGHT = 0.95  # of the box on the line
MAX_DISC_COUNT = 200  # above this, dots are drawn as specks
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
EDGES = np.array([pair for pair in combinations(CORNERS, 2) if (pair[0] != pair[1]).sum() == 1])
CHART = Area(-5.7, 5.7, -1.65, 1.7)
# For each feature count, the offset of its value from the bar's top, and the font size.
VALUE_LAYOUT = {
    2: (xy(-0.55, 0.2), 28),
    3: (xy(0.7, -0.25), 28),
    10: (xy(1.05, -0.3), 52),
    100: (xy(0, 0.62), 52),
    1000: (xy(0, 0.5), 52),
}


class GeometricSignal(Signal[float]):
    """An animated positive number that is interpolated geometrically instead of linearly."""

    def mix(self, start: float, end: float, progress: float) -> float:
        return float(start * (end / start) ** progress)


class FeatureSpace:
    """Uniform dots on a line, square or cube, highlighted inside a box around the query point."""

    def __init__(self, example: DimensionalityExample) -> None:
        self.example, self.points = example, example.examples()
        self.feature_count, self.edge = Signal(1.0), Signal(0.0)
        self.centre, self.side = Signal(CENTRES[0]), GeometricSignal(INITIAL_SIDE)
        self.dots, self.frame = (
            Drawing(build_pieces, clip=FRAME)
            for build_pieces in (self._build_dots, self._build_frame)
        )

    def zoom_in(self) -> Animation:
        return self.side.to(ZOOMED_SIDE, 1.5)

    def zoom_out(self) -> Animation:
        return self.side.to(SIDES[0], 1.8)

    def unfold_to(self, feature_count: int) -> Animation:
        """Animate the line into a square, or the square into a cube: `feature_count` dimensions."""
        reposition = (
            self.centre.to(CENTRES[feature_count - 1], 0.8),
            self.side.to(SIDES[feature_count - 1], 0.8),
        )
        return together(
            *reposition,
            after(0.4 * (feature_count == 2), self.feature_count.to(feature_count, 0.9)),
        )

    def grow_box(self, feature_count: int) -> Animation:
        """Grow the query's box to hold a fixed share of the dots in `feature_count` dimensions."""
        return self.edge.to(
            self.example.compute_edge_length(feature_count), 1.2 if feature_count == 1 else 0.5
        )

    def hide(self) -> Animation:
        """Fade out the outlines first and the dots later, so that the screen is never empty."""
        return together(vanish(self.frame), after(0.4, vanish(self.dots, seconds=0.6)))

    def compute_inside_mask(self) -> Mask:
        """Return whether each dot is inside the box around the query point."""
        return np.asarray(
            (abs(self.points * self._compute_extents()) <= self.edge() / 2).all(axis=1)
        )

    def project_points(self, points: Floats) -> Floats:
        """Return the frame positions of 3D `points` in the unit cube centred on the origin."""
        depth = self._compute_extents()[2]
        yaw, pitch = YAW * depth, PITCH * depth
        x_axis = np.array([np.cos(yaw), 0, np.sin(yaw)])
        y_axis = np.array(
            [-np.sin(yaw) * np.sin(pitch), np.cos(pitch), np.cos(yaw) * np.sin(pitch)]
        )
        return self.centre() + self.side() * points @ np.column_stack([x_axis, y_axis, np.zeros(3)])

    def _compute_extents(self) -> Floats:
        """Return the current length of each of the three axes: 0 until it appears, growing to 1."""
        return np.clip(self.feature_count() - np.arange(3), 0, 1)

    def compute_box_edges(self) -> Floats:
        """Return the frame positions of both ends of each edge of the box around the query."""
        return self.project_points(EDGES * np.minimum(self._compute_extents(), self.edge()))

    def compute_positions(self) -> Floats:
        """Return the frame position of each dot."""
        return self.project_points(self.points * self._compute_extents())

    def _compute_flatness(self) -> float:
        """Return 1 while the space is a line, falling to 0 as its second axis starts to grow."""
        return float(1 - ease(3 * self._compute_extents()[1]))

    def _compute_dot_radius(self) -> float:
        return float(np.clip(0.3 * self.side() / len(self.points), 0.022, 0.22))

    def _build_dots(self) -> Iterator[Piece]:
        colours = style.colours
        is_inside = self.compute_inside_mask()
        positions = self.compute_positions()
        radius = self._compute_dot_radius()
        outside = positions[~is_inside & (abs(positions[:, 0]) < FRAME.right + radius)]
        if len(outside) <= MAX_DISC_COUNT:
            yield Piece(build_discs(outside, radius), colours.muted, opacity=0.6)
        else:
            half_height = xy(0, radius)
            specks = build_segments(outside - half_height, outside + half_height)
            yield Piece(specks, None, colours.muted, 200 * radius, 0.6)
        yield Piece(
            build_discs(positions[is_inside], max(0.035, radius)), colours.ink, layer=Layer.DOTS
        )

    def _build_frame(self) -> Iterator[Piece]:
        colours = style.colours
        extents = self._compute_extents()
        flatness = self._compute_flatness()
        edges = self.project_points(EDGES * extents)
        yield Piece(
            build_segments(edges[:, 0], edges[:, 1]), line=colours.muted, width=3 - 1.5 * flatness
        )
        if self.edge():
            padding = xy(0, BOX_HALF_HEIGHT * flatness) * np.sign(EDGES[..., 1:2])
            box = self.compute_box_edges() + padding
            yield Piece(
                build_segments(box[:, 0], box[:, 1]), None, colours.measure, 5, 1, Layer.MARKS
            )
        yield build_diamond(
            self.centre() + xy(0, (0.2 + 1.6 * self._compute_dot_radius()) * flatness),
            0.06 + 0.5 * self._compute_dot_radius() + 0.02 * flatness,
        )
        for text, x in (("0", -0.5), ("1", 0.5)):
            corner = self.project_points(np.array([x, -0.5, -0.5]) * extents)
            yield from words(text, corner - xy(0, 0.3 + 0.1 * flatness), colour=colours.muted)


def build_discs(positions: Floats, radius: float) -> Floats:
    """Return one path with a circle of `radius` at each of `positions`."""
    return (radius * UNIT_CIRCLE + positions[:, None]).reshape(-1, 3)


class BoxReadouts:
    """Text for the feature count, and for the edge length and dot count of the query's box."""

    def __init__(
        self, space: FeatureSpace, edge_text: str, count_text: str, total_text: str
    ) -> None:
        self.space, self.texts = space, (edge_text, count_text, total_text)
        self.shift_progress, self.magnification = Signal(0.0), Signal(0.0)
        self.feature_count = Drawing(self._build_feature_count)
        self.box = Drawing(self._build_box_readout)
        self.magnifier = Drawing(self._build_magnifier)
        self.parts = [self.feature_count, self.box, self.magnifier]

    def shift_right(self) -> Animation:
        return after(0.1, self.shift_progress.to(1, 0.6))

    def add_feature(self, feature_count: int) -> Animation:
        """Extend the space to `feature_count` dimensions; regrow and magnify the query's box."""
        space = self.space
        magnify = together(
            appear(self.magnifier, seconds=0.2), self.magnification.to(1, 0.6, start=0)
        )
        return in_turn(
            vanish(self.box, self.magnifier, seconds=0.2),
            space.unfold_to(feature_count),
            space.grow_box(feature_count),
            together(magnify, after(0.3, appear(self.box, seconds=0.3))),
        )

    def _build_feature_count(self) -> list[Piece]:
        count = self.space.feature_count()
        position = interpolate_points(xy(-4.1, 3.3), xy(0.8, 3.3), self.shift_progress())
        opacity = 1 - float(ease(10 * abs(count - round(count))))
        return words(f"d = {round(count)}", position, size=56, bold=True, opacity=opacity)

    def _build_box_readout(self) -> Iterator[Piece]:
        space, (edge_text, count_text, total_text) = self.space, self.texts
        example, feature_count = space.example, round(space.feature_count())
        if space.feature_count() != feature_count:
            return
        if space.edge() != example.compute_edge_length(feature_count):
            return
        length, measure = example.compute_rounded_edge_length(feature_count), style.colours.measure
        yield from words(f"{edge_text} {length}", xy(4.6, 3.3), size=56, colour=measure, bold=True)
        inside_count = space.compute_inside_mask().sum()
        count = f"{count_text} {inside_count} {total_text} {format_value(len(space.points))}"
        position = xy(4.4, 2.4) if feature_count == 1 else xy(MAGNIFIER_CENTRE[0], -1.45)
        yield from words(count, position, size=36, max_width=5.4)
        if feature_count > 1:
            sign = "=" if np.isclose(length, space.edge()) else "approx"
            volume = " times ".join([f"measure({length})"] * feature_count)
            source = f'{volume} {sign} "{example.share:.0%}"'
            yield from typeset_formula(source, position - xy(0, 0.8), 60)[""]

    def _build_magnifier(self) -> Iterator[Piece]:
        """Yield an enlarged copy of the box around the query, in which its dots can be counted."""
        space, colours, progress = self.space, style.colours, self.magnification()
        if not progress or not space.edge():
            return
        side = np.interp(space.feature_count(), [2, 3], MAGNIFIER_SIDES)
        zoom = 1 + progress * (side / (space.edge() * space.side()) - 1)
        centre = interpolate_points(space.centre(), MAGNIFIER_CENTRE, progress)
        box, inside = (
            centre + zoom * (positions - space.centre())
            for positions in (
                space.compute_box_edges(),
                space.compute_positions()[space.compute_inside_mask()],
            )
        )
        corners = [positions.reshape(-1, 3) for positions in (space.compute_box_edges(), box)]
        for y_sign in (1, -1):
            corner = (corners[0] @ xy(-0.6, y_sign)).argmax()
            leader = build_segments(corners[0][corner], corners[1][corner])
            yield Piece(leader, line=colours.measure, width=2, opacity=0.5)
        yield Piece(build_segments(box[:, 0], box[:, 1]), None, colours.measure, 5, 1, Layer.MARKS)
        for position in inside:
            yield Piece(
                circle(position, 0.11 * progress),
                colours.ink,
                colours.background,
                2,
                1,
                Layer.POINT,
            )


class EdgeChart:
    """A bar chart of the edge of a box with a fixed fraction of the dots, against feature count."""

    def __init__(self, space: FeatureSpace, y_name: str, x_name: str, edge_text: str) -> None:
        self.space, self.example, self.axis_names = space, space.example, (y_name, x_name)
        self.marked_counts = sorted({1, 2, 3, *self.example.features})
        self.curve_end, self.flight_progress = GeometricSignal(3.0), Signal(0.0)
        self.axes, self.curve = Drawing(self._build_axes), Drawing(self._build_curve)
        self.flying_edge = Drawing(self._build_flying_edge)
        formula = words(
            edge_text,
            xy(-5.05, 3.35),
            "right",
            size=40,
            colour=style.colours.measure,
            bold=True,
            max_width=1.7,
        )
        source = f"measure(= {self.example.share}^(1 slash d))"
        formula += typeset_formula(source, xy(-3.6, 3.5), 76)[""]
        self.values, self.formula = Drawing(self._build_values), Drawing(formula.copy)
        self.annotations = [self.axes, self.values, self.formula]

    def show(self) -> Animation:
        """Fade in the bar chart, while an edge of the 3-D box moves to become the bar for d = 3."""
        flight = together(appear(self.flying_edge, seconds=0.01), self.flight_progress.to(1, 1))
        return together(flight, after(0.45, appear(self.curve, *self.annotations)))

    def extend_to(self, feature_count: int) -> Animation:
        return self.curve_end.to(feature_count, 1.3)

    def mark_full_range(self, name: str) -> Animation:
        """Draw a dashed line, labelled `name`, at edge length 1: a feature's whole range."""
        ends = np.array([xy(CHART.left, CHART.top), CHART.high])
        label = words(name, ends[0] + xy(0.3, 0.35), "left", size=Size.BODY, max_width=7)
        self.annotations.append(
            Drawing(lambda: [Piece(build_dashes([ends], 0.14), line=style.colours.ink), *label])
        )
        return appear(self.annotations[-1])

    def show_name(self, name: str) -> Animation:
        self.annotations.append(
            Label(name, xy(6.7, 3.35), "right", size=40, bold=True, max_width=8.4)
        )
        return write(self.annotations[-1])

    def _compute_bar_top(self, feature_counts: ArrayLike) -> Floats:
        counts = np.asarray(feature_counts, dtype=float)
        x = CHART.left + CHART.width * np.log(counts) / np.log(self.marked_counts[-1])
        y = CHART.bottom + CHART.height * self.example.share ** (1 / counts)
        return np.stack([x, y, 0 * y], axis=-1)

    def _build_flying_edge(self) -> Iterator[Piece]:
        top = self._compute_bar_top(3)
        start = self.space.project_points(CORNERS[[0, 2]] * self.space.edge())
        ends = interpolate_points(
            start, np.array([xy(top[0], CHART.bottom), top]), self.flight_progress()
        )
        yield Piece(
            build_segments(*ends), line=style.colours.measure, width=5 + 19 * self.flight_progress()
        )

    def _build_axes(self) -> Iterator[Piece]:
        colours, (y_name, x_name) = style.colours, self.axis_names
        for count in self.marked_counts:
            base = xy(self._compute_bar_top(count)[0], CHART.bottom)
            track = build_segments(base, base + xy(0, CHART.height))
            yield Piece(track, line=colours.rule, width=24, layer=Layer.SURFACE)
            yield from words(format_value(count), base - xy(0, 0.35), size=Size.BODY)
        yield from words(x_name, xy(CHART.centre_x, CHART.bottom - 0.75), colour=colours.muted)
        for text, y in (("0", CHART.bottom), ("1", CHART.top)):
            yield from words(text, xy(CHART.left - 0.45, y), colour=colours.muted)
        yield from rotate_text(
            words(y_name, xy(0, 0), size=Size.LABEL, colour=colours.measure),
            xy(CHART.left - 0.95, CHART.centre[1]),
        )

    def _build_value(self, feature_count: int, top: Floats) -> list[Piece]:
        """Return the edge length label of the bar for `feature_count`, near its `top`, if any."""
        if feature_count not in VALUE_LAYOUT:
            return []
        offset, size = VALUE_LAYOUT[feature_count]
        text = format_value(self.example.compute_rounded_edge_length(feature_count))
        return words(text, top + offset, size=size, colour=style.colours.measure, bold=True)

    def _build_curve(self) -> Iterator[Piece]:
        colours, curve_end = style.colours, self.curve_end()
        line = self._compute_bar_top(np.geomspace(1, curve_end, 60))
        yield Piece(build_polylines([line]), line=colours.ink, width=5, layer=Layer.DOTS)
        yield Piece(circle(line[-1], 0.11), colours.ink, layer=Layer.MARKS)
        for count in self.marked_counts:
            top = self._compute_bar_top(count)
            bar = Piece(
                build_segments(xy(top[0], CHART.bottom), top), line=colours.measure, width=24
            )
            yield from fade_pieces([bar], self._compute_bar_opacity(count))

    def _build_values(self) -> Iterator[Piece]:
        for count in self.marked_counts:
            yield from fade_pieces(
                self._build_value(count, self._compute_bar_top(count)),
                self._compute_bar_opacity(count),
            )

    def _compute_bar_opacity(self, feature_count: int) -> float:
        """Return the opacity of the bar for `feature_count`, which rises as the curve nears it."""
        return float(ease(8 * self.curve_end() / feature_count - 7))
