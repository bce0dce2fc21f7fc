"""The decision regions, and the numbered badges with which a viewer can count islands or dots."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np
from manim import Animation

from knn.model.arrays import Floats, Ints
from knn.model.badges import BADGE_RADIUS_FRACTION, MAX_BADGES, UNIT_CIRCLE, BadgeLayout
from knn.model.bounds import Bounds
from knn.model.contours import RegionContours
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.marks import DotCloud
from knn.visual.motion import in_turn, together
from knn.visual.paths import build_polylines, build_rectangles, build_segments, circle
from knn.visual.signals import Choice, Signal
from knn.visual.stage import Subject, Viewport
from knn.visual.style import WIDE, Layer, Size, style
from knn.visual.text import words
from knn.visual.timing import Tween

_BADGE_RADIUS = BADGE_RADIUS_FRACTION * WIDE.width


class RegionMap(Drawing):
    """The decision regions and their boundary at the current `k`, in the viewport `view`.

    `outlines` has the contours for each k, as `facts.contours` does. A change of k cross-fades
    between two exact maps, so no interpolated boundary is ever shown.
    """

    def __init__(self, view: Viewport, outlines: Mapping[int, RegionContours], k: Choice) -> None:
        colours = style.colours

        @cache
        def build_data_paths(k: int) -> list[Floats]:
            """Return the paths of both regions and the boundary at `k`, in data coordinates."""
            contours = outlines[k]
            return list(map(build_polylines, (*contours.class_contours, contours.boundary)))

        def build_map(region_a: Floats, k: int, opacity: float, layer: float) -> Iterator[Piece]:
            region_b, boundary = map(view.at, build_data_paths(k)[1:])
            stroke_width = 2.6 * min(1.3, view.mark_scale)
            yield Piece(region_a, colours.region_a, opacity=opacity, layer=layer)
            yield Piece(region_b, colours.region_b, opacity=opacity, layer=layer + 0.1)
            yield Piece(boundary, None, colours.ink, stroke_width, opacity, layer + 0.2)

        def build_pieces() -> Iterator[Piece]:
            old_k, new_k, progress = k()
            # In the lower map, class A fills the window, which leaves no seam along the boundary.
            window_path = build_rectangles(*view.at(view.window.corners))
            yield from build_map(window_path, old_k, 1, Layer.REGIONS)
            if old_k != new_k:
                region_a = view.at(build_data_paths(new_k)[0])
                yield from build_map(region_a, new_k, progress, Layer.REGIONS + 0.5)

        super().__init__(build_pieces, clip=lambda: view.area)


def build_badges(view: Viewport, numbering: BadgeLayout, count: float) -> Iterator[Piece]:
    """Yield the paths of the first `count` numbered discs of `numbering`, with their leader lines.

    A fractional `count` fades in the last disc. Discs that `view` would clip are left out.
    """
    colours, area = style.colours, view.area.exclude_captions().inset(_BADGE_RADIUS - 0.02)
    positions, anchors = view.at(numbering.badge_positions), view.at(numbering.leader_anchors)
    for index, (position, anchor) in enumerate(zip(positions, anchors, strict=True)):
        if (position == area.clamp(position)).all():
            text = str(index + 1)
            label = words(text, position, size=Size.SMALLEST, colour=colours.background, bold=True)
            radius = _BADGE_RADIUS * (1.1 if len(text) > 1 else 1)
            disc = Piece(circle(position, radius), colours.ink, layer=Layer.PLATE)
            segment = build_segments(anchor, position)
            leader = Piece(segment, line=colours.ink, width=2.5, layer=Layer.DOTS - 0.3)
            yield from fade_pieces([leader, disc, *label], float(np.clip(count - index, 0, 1)))


class IslandRings(Drawing):
    """A numbered ring around each island at the current `k`, in the viewport `view`.

    `numberings` has the layout for each k, as `facts.island_badges` does. Islands have no identity
    from one k to the next, so each k has its own rings and numbers.
    """

    def __init__(self, view: Viewport, numberings: Mapping[int, BadgeLayout], k: Choice) -> None:
        self.count_progress = count_progress = Signal(1.0)
        """A signal for the fraction of the rings that are shown, which `count` animates."""

        def build_pieces() -> Iterator[Piece]:
            # One set fades out before the next fades in, since their numbers could overlap.
            layout, opacity = numberings[k.current], abs(2 * k().progress - 1)
            count = count_progress() * len(layout.rings)
            for index, vertices in enumerate(layout.rings):
                ring_opacity = opacity * float(np.clip(count - index, 0, 1))
                yield ring(view.at(build_polylines([vertices])), ring_opacity)
            yield from fade_pieces(build_badges(view, layout, count), opacity)

        super().__init__(build_pieces, clip=lambda: view.area)

    def count(self, seconds: float = 1.6) -> Animation:
        """Return an animation that adds the islands' rings and numbers, one island at a time."""
        return Tween([self], self.count_progress.set, seconds, eased=False)


class DotCounter:
    """Zooms in on the dots of `cloud` with the indices `selection`, and numbers them.

    The shot also includes any `other_subjects`. The numbers keep clear of the points `avoid`, in
    data coordinates, which by default are the selected dots. More than 20 dots get no numbers.
    """

    def __init__(
        self,
        cloud: DotCloud,
        selection: Ints,
        *other_subjects: Subject,
        avoid: Floats | None = None,
    ) -> None:
        view, points = cloud.view, _order_by_proximity(cloud.data_positions[selection])
        self.cloud = cloud
        """All the dots."""
        self.selection = selection
        """The indices of the dots to number."""
        self.shot = shot = view.compute_shot(points, *other_subjects, margin=0.85, max_zoom=2.5)
        """The `Shot` that `count` zooms to."""
        area, radius = shot.area.exclude_captions(), 1.15 * _BADGE_RADIUS / shot.scale[0]
        rings = [point + 0.9 * radius * UNIT_CIRCLE for point in points]
        bounds = Bounds(shot.to_data(area.low), shot.to_data(area.high))
        layout = BadgeLayout.from_rings(rings, points if avoid is None else avoid, bounds, radius)
        layout = replace(layout, leader_anchors=points[: len(layout.badge_positions)])
        self.count_progress = progress = Signal(1.0)
        """A signal for the fraction of the numbers that are shown, which `count` animates."""
        self.numbers = view.drawing(lambda: build_badges(view, layout, progress() * len(points)))
        """The drawing of the numbers. Pass it to `vanish` to remove them."""

    def count(self) -> Animation:
        """Return an animation that zooms to the selected dots, dims the rest, and numbers them."""
        zoom = self.cloud.view.shot.to(self.shot, 1.1)
        seconds = 0.4 + 0.08 * min(len(self.selection), MAX_BADGES)
        numbering = Tween([self.numbers], self.count_progress.set, seconds, eased=False)
        return in_turn(together(zoom, self.cloud.spotlight(self.selection)), numbering)


def _order_by_proximity(points: Floats) -> Floats:
    """Return `points` as a nearest-neighbour tour from the top left, which is easy to follow."""
    remaining, tour = sorted(points.tolist(), key=lambda point: point[0] - point[1]), []
    while remaining:
        tour.append(current := remaining.pop(0))
        remaining.sort(key=partial(math.dist, current))
    return np.array(tour).reshape(-1, 2)
