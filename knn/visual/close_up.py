"""A close-up of one training dot and the neighbours that vote on it."""

from collections.abc import Iterator

import numpy as np
from manim import Animation

from knn.model.arrays import Floats
from knn.model.facts import Facts
from knn.visual.drawing import Piece, ring
from knn.visual.marks import DotCloud
from knn.visual.paths import build_polygon, build_polylines, build_segments, circle
from knn.visual.signals import Choice
from knn.visual.style import Layer, style, xy

# The self-loop of a dot of radius 1 at the origin.
_LOOP_ANGLES = np.radians(np.linspace(-55, 228, 24))
_LOOP_VERTICES = np.column_stack(
    [1.5 * np.cos(_LOOP_ANGLES), 2.35 + 1.5 * np.sin(_LOOP_ANGLES), 0 * _LOOP_ANGLES]
)
_LOOP_PATH = build_polylines([_LOOP_VERTICES])
_LOOP_ARROWHEAD = build_polygon(
    *(_LOOP_VERTICES[-1] + offset for offset in (xy(0.55, -0.5), xy(0.2, 0.55), xy(-0.5, -0.3)))
)


def build_self_loop(at: Floats, radius: float, width: float) -> list[Piece]:
    """Return the line and the head of an arrow that leaves a dot and returns to it.

    The dot has `radius` frame units and is at the frame position `at`. `width` is the stroke width.
    """
    colour = style.colours.ink
    return [
        Piece(_LOOP_PATH * radius + at, line=colour, width=width, layer=Layer.MARKS),
        Piece(_LOOP_ARROWHEAD * radius + at, fill=colour, layer=Layer.MARKS),
    ]


class CloseUp:
    """A ring, self-loop and neighbour lines for a training dot that its neighbours outvote.

    It is the dot most clearly outvoted at k = `facts.stops[0]`. `cloud` is `board.dots`, and `k` is
    `board.k`. It is not a mobject: add its drawings.
    """

    def __init__(self, facts: Facts, cloud: DotCloud, k: Choice) -> None:
        view = cloud.view
        self.ballot = facts.close_up
        """The vote on the dot at the first stop. Its nearest neighbour is itself."""
        self.cloud = cloud
        """The training dots."""
        self.k = k
        """The `Choice` for the number of neighbours that `votes` shows."""
        self.dot = int(self.ballot.neighbours[0])
        """The dot's index among the training dots."""
        self.island = [
            island
            for island in facts.regions[1].islands
            if (np.ptp(island.corners, axis=0) < facts.window.size / 2).all()
            and self.dot in island.find_strays(facts.dots)
        ]
        """A list of the dot's island at k = 1. It is empty if none is small enough to frame."""
        self.ring = view.drawing(lambda: [ring(circle(self.at, 1.9 * cloud.radius()))])
        """The drawing of a ring around the dot."""
        self.loop = view.drawing(lambda: build_self_loop(self.at, 1.25 * cloud.radius(), 6))
        """The drawing of an arrow from the dot to itself."""
        self.votes = view.drawing(self._build_votes)
        """The drawing of a spoke to each other neighbour, and of the circle that contains them."""

    @property
    def at(self) -> Floats:
        """The dot's current position, in frame coordinates."""
        return self.cloud.view.at(self.ballot.point)

    def find_tag_position(self, y_offset: float) -> Floats:
        """Return a frame position `y_offset` above the dot, or below it if that would not fit."""
        area, (x, y, _) = self.cloud.view.area.exclude_captions().inset(0.45), self.at
        y += y_offset if area.bottom < y + y_offset < area.top else -y_offset
        return xy(np.clip(x, area.left + 1, area.right - 1), np.clip(y, area.bottom, area.top))

    def zoom_in(self) -> Animation:
        """Return an animation that zooms in on the dot, its neighbours and its island."""
        return self.cloud.view.look_at(self.ballot, *self.island, margin=0.9, max_zoom=6)

    def _build_votes(self) -> Iterator[Piece]:
        ballot, (old_k, new_k, progress) = self.ballot, self.k()
        old_radius, new_radius = (ballot.distances[min(k, ballot.k) - 1] for k in (old_k, new_k))
        # The circle reaches its new radius halfway through, when the readouts change.
        radius = old_radius + (new_radius - old_radius) * min(1, 2 * progress)
        yield Piece(circle(self.at, self.cloud.view.length(radius)), line=style.colours.ink)
        other_neighbours = ballot.neighbours[1 : self.k.current]
        for dot, label in zip(other_neighbours, ballot.labels[1:], strict=False):
            spoke = build_segments(self.at, self.cloud.positions[dot])
            yield Piece(spoke, line=style.colours.classes[label], width=6)
