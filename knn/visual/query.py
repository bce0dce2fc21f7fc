"""The grey point (the query), the circle and spokes that show its neighbours, and their tally."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.model.arrays import Floats, Ints
from knn.model.neighbours import Ballot, find_in_radius
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.marks import DotCloud, build_class_mark, build_diamond
from knn.visual.motion import add_to_scene, interpolate_points, stagger, together
from knn.visual.paths import build_rounded_outline, build_segments, circle
from knn.visual.signals import Choice, DiscreteSignal, Signal
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import can_fit_texts, name_in, words
from knn.visual.timing import Tween

NO_CLASS = -1
"""The value of `GreyPoint.label` while the point is grey."""

_POINT_SCALE = 1.45  # in dot radii


class GreyPoint:
    """The query point to classify, at `point` in data coordinates, among the dots of `cloud`.

    In every frame, its neighbours are the dots inside its circle, and those are never dimmed. It is
    not a mobject: add `mark`, `circle` or `spokes`, or play one of its animations.
    """

    def __init__(self, cloud: DotCloud, point: Floats) -> None:
        self.cloud = cloud
        """The dots that can vote."""
        self.view = cloud.view
        """The viewport that shows the point."""
        self.data_position = Signal(point)
        """A signal for the position, in data coordinates."""
        self.radius = Signal(0.0)
        """A signal for the radius of the circle, in data units. At 0 there is no circle."""
        self.weights = Signal(np.ones(2))
        """A signal for the factor by which each feature is multiplied when measuring distance."""
        self.label = Choice(NO_CLASS)
        """The `Choice` for the class: 0, 1 or `NO_CLASS`."""
        self.size = Signal(1.0)
        """A signal for the scale factor of the mark."""
        self.spoke_progress = Signal(1.0)
        """A signal for the progress of `draw_spokes`, from 0 to 1."""
        self.max_neighbours = DiscreteSignal(len(cloud.dots))
        """A signal that breaks ties: dots exactly on the circle vote only up to this total."""
        self.mark = self.view.drawing(self._build_mark)
        """The drawing of the point: a grey diamond, or the mark of its class."""
        self.circle = self.view.drawing(self._build_circle)
        """The drawing of the circle, which is an ellipse if the `weights` differ."""
        self.spokes = self.view.drawing(self._build_spokes)
        """The drawing of a line to each neighbour, in the colour of its class."""
        cloud.undimmed_indices.set(self.find_voters)

    @property
    def at(self) -> Floats:
        """The current position, in frame coordinates."""
        return self.view.at(self.data_position())

    def find_voters(self) -> Ints:
        """Return the indices of the dots now inside the query point's circle, nearest first."""
        if not self.radius():
            return np.empty(0, np.intp)
        weights = self.weights()
        examples, query = self.cloud.dots.points * weights, self.data_position() * weights
        return find_in_radius(examples, query, self.radius(), self.max_neighbours())

    def pop_in(self) -> Animation:
        """Return an animation that adds the query point's mark, growing it from nothing."""
        return Tween([self.mark], self.size.set, 0.6)

    def grow_circle(self, ballot: Ballot, seconds: float = 1) -> Animation:
        """Return an animation that resizes the query's circle to hold the neighbours in `ballot`.

        `ballot` is a vote at the point's position, such as `facts.ballot`.
        """
        return together(
            add_to_scene(self.circle, seconds),
            self.radius.to(ballot.radius, seconds),
            self.max_neighbours.to(ballot.k, seconds),
        )

    def draw_spokes(self, seconds: float = 1) -> Animation:
        """Return an animation that draws a line to each neighbour, nearest first."""
        return Tween([self.spokes], self.spoke_progress.set, seconds, eased=False)

    def become(self, label: int | None) -> Animation:
        """Return an animation that flips the query's mark to class `label`, or to grey for None.

        While the circle contains dots, the mark stays grey unless most of them have that class.
        """
        return self.label.jump_to(NO_CLASS if label is None else label, 0.55)

    def _build_mark(self) -> Iterator[Piece]:
        label, radius = self.label.current, _POINT_SCALE * self.cloud.radius() * self.size()
        votes = self.cloud.dots.labels[self.find_voters()]
        lacks_majority = 0 < len(votes) >= 2 * (votes == label).sum()
        if label == NO_CLASS or lacks_majority:
            mark = build_diamond(xy(0, 0), radius)
        else:
            mark = build_class_mark(label, xy(0, 0), radius)
            mark = mark._replace(line=style.colours.ink, width=4)
        flip_scale = xy(abs(2 * self.label().progress - 1), 1)
        yield mark._replace(points=mark.points * flip_scale + self.at, layer=Layer.POINT)

    def _build_circle(self) -> Iterator[Piece]:
        if self.radius():
            x_radius, y_radius = self.radius() * self.view.shot().scale / self.weights()
            points, colour = circle(self.at, xy(x_radius, y_radius)), style.colours.ink
            yield Piece(points, colour, opacity=0.06, layer=Layer.LINES - 0.2)
            yield Piece(points, line=colour, width=3.2)

    def _build_spokes(self) -> Iterator[Piece]:
        voters = self.find_voters()
        progress = stagger(self.spoke_progress(), np.arange(len(voters), dtype=float))
        ends = interpolate_points(self.at, self.cloud.positions[voters], progress)
        for label, colour in enumerate(style.colours.classes):
            is_drawn = (self.cloud.dots.labels[voters] == label) & (progress > 0)
            yield Piece(build_segments(self.at, ends[is_drawn]), line=colour, width=3.5)


class Tally(Drawing):
    """A row of votes for each class, at the top of `area`, from the query `point`'s neighbours.

    `names` are the class names. Each row has space for `slot_count` votes.
    """

    def __init__(
        self, point: GreyPoint, names: tuple[str, str], area: Area, slot_count: int
    ) -> None:
        self.point = point
        """The point whose neighbours are counted."""
        self.names = names
        """The class names."""
        self.area = area
        """The area that the rows are in."""
        # A long name goes above its row of votes, and not to the left of it.
        self._is_stacked = not can_fit_texts(0.9, names, Size.HEADING)
        self._first_slot_x = area.left + (0.5 if self._is_stacked else 1.35)
        self.spacing = min(0.68, (area.right - 0.95 - self._first_slot_x) / slot_count)
        """The distance between adjacent votes, in frame units."""
        self.fill_progress = Signal(1.0)
        """A signal for the progress of `fill`, from 0 to 1."""
        self.highlight_opacity = Signal(0.0)
        """A signal for the opacity of the ring around the winning row."""
        super().__init__(self._build_pieces)

    def fill(self, seconds: float = 2.2) -> Animation:
        """Return an animation that adds the tally, moving a copy of each voter to its class row."""
        return Tween([self], self.fill_progress.set, seconds, eased=False)

    def highlight_winner(self, visible: bool = True) -> Animation:
        """Return an animation that shows or hides a ring around the majority's row of votes."""
        return self.highlight_opacity.to(float(visible), 0.45)

    def _build_pieces(self) -> Iterator[Piece]:
        cloud, voters, area = self.point.cloud, self.point.find_voters(), self.area
        labels = cloud.dots.labels[voters]
        counts = np.bincount(labels, minlength=2)
        # The winner's votes move first.
        order = np.arange(len(voters)) + len(voters) * (labels != counts.argmax())
        progress = stagger(self.fill_progress(), order * 1.0, 0.55)
        text_opacity = min(1, 6 * self.fill_progress())
        slot_radius = min(0.16 if self._is_stacked else 0.21, 0.36 * self.spacing)
        slot_y_offset = 0.22 * self._is_stacked
        dot_positions, dot_radius = cloud.positions[voters], cloud.radius()
        for label, colour in enumerate(style.colours.classes):
            y, row_voters = area.top - 0.5 - 1.1 * label, np.flatnonzero(labels == label)
            for slot, voter in enumerate(row_voters):
                slot_position = xy(self._first_slot_x + slot * self.spacing, y - slot_y_offset)
                position = interpolate_points(dot_positions[voter], slot_position, progress[voter])
                radius = dot_radius + (slot_radius - dot_radius) * progress[voter]
                yield build_class_mark(label, position, radius)._replace(layer=Layer.MARKS)
            arrived_count = str((progress[row_voters] > 0.9).sum())
            total = words(
                arrived_count, xy(area.right - 0.55, y), size=56, colour=colour, bold=True
            )
            yield from fade_pieces(total + self._build_class_name(label, y), text_opacity)
            if counts[label] > counts[1 - label]:
                row_area = Area(area.left, area.right, y - 0.5, y + 0.5)
                yield ring(build_rounded_outline(row_area, 0.22), self.highlight_opacity())

    def _build_class_name(self, label: int, y: float) -> list[Piece]:
        name, area, colour = self.names[label], self.area, style.colours.classes[label]
        if self._is_stacked:
            position = xy(area.left + 0.3, y + 0.24)
            return name_in(area.width - 1.4, name, position, "left", size=Size.LABEL, colour=colour)
        return words(name, xy(area.left + 0.5, y), size=Size.HEADING, colour=colour, bold=True)
