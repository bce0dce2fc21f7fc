"""The cost of one prediction: by brute force, with a k-d tree, and on a very large dataset."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from manim import Animation

from knn.visual.data import Facts, Floats, TreeNode, compute_splits, format_value, replace_fields
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.marks import DotCloud, build_class_mark
from knn.visual.motion import (
    DIMMED_OPACITY,
    after,
    appear,
    dim,
    ease,
    in_turn,
    interpolate_points,
    stagger,
    together,
    vanish,
)
from knn.visual.paths import (
    EMPTY_PATH,
    build_rectangles,
    build_rounded_outline,
    build_segments,
    circle,
)
from knn.visual.query import GreyPoint
from knn.visual.signals import Choice, Reactive, Signal, resolve_value
from knn.visual.stage import Viewport
from knn.visual.style import FRAME, Area, Layer, style, xy
from knn.visual.text import add_plate, words

MAP = Area(FRAME.left, 2.4, FRAME.bottom, FRAME.top)
COST_PANEL = Area(2.6, 6.95, -2.6, 3.8)
ROW_YS = 3.0, 1.15, -1.2
FEW, MANY = 0, 1
SAMPLED_SPOKE_COUNT = 240  # spokes drawn for the large dataset
MAX_MARK_COUNT = 400  # above this, dots are drawn as specks instead of class marks


class StoredDots:
    """A plot of either the training dots or a large dataset, which shows more dots under zoom."""

    def __init__(self, facts: Facts, sample_note: str) -> None:
        self.facts, self.sample_note, self.size = facts, sample_note, Choice(FEW)
        self.view = view = Viewport(facts.window, MAP)
        self.wide_shot = view.compute_shot(
            facts.dots.points, facts.ballot, within=MAP, margin=0.3, max_zoom=1.2
        )
        view.shot.set(self.wide_shot)
        self.dots = DotCloud(view, facts.dots)
        self.point = GreyPoint(self.dots, facts.ballot.point)
        self.many_dots = view.drawing(self._build_many_dots)

    @property
    def zoom(self) -> float:
        """The camera's magnification, relative to the initial view of all the dots."""
        return float(self.view.shot().scale[0] / self.wide_shot.scale[0])

    def show_many(self) -> Animation:
        zoom_out = self.view.shot.to(self.wide_shot, 0.9)
        return together(self.size.jump_to(MANY, 0.9), dim(self.dots, to=0, seconds=0.9), zoom_out)

    def show_few(self) -> Animation:
        return together(self.size.jump_to(FEW, 0.7), dim(self.dots, to=1, seconds=0.7))

    def _build_many_dots(self) -> Iterator[Piece]:
        if not (opacity := self.size().share(MANY)):
            return
        sample, colours = self.facts.large_sample, style.colours
        is_sampled = sample.min_zooms <= self.zoom
        positions = self.view.at(sample.dots.points[is_sampled])
        labels = sample.dots.labels[is_sampled]
        is_visible = (positions == MAP.clamp(positions)).all(axis=1)
        positions, labels = positions[is_visible], labels[is_visible]
        radius = float(np.clip(1.4 / np.sqrt(len(positions) + 1), 0.022, 0.11))
        if len(positions) <= MAX_MARK_COUNT:
            for label in range(len(colours.classes)):  # one path per class renders quickly
                mark = build_class_mark(label, xy(0, 0), radius, opacity=opacity)
                points = mark.points + positions[labels == label, None]
                yield replace_fields(mark, points=points.reshape(-1, 3), line=None)
        else:
            for label, colour in enumerate(colours.classes):
                members, half_width = positions[labels == label], xy(radius, 0)
                specks = build_segments(members - half_width, members + half_width)
                yield Piece(specks, None, colour, 200 * radius, 0.9 * opacity, Layer.DOTS)
        if self.zoom < sample.full_detail_zoom:
            note_position = xy(MAP.left + 0.35, 3.55)
            yield from add_plate(
                words(
                    self.sample_note, note_position, "left", colour=colours.muted, opacity=opacity
                )
            )


def build_spokes(
    stored: StoredDots, points: Floats, progress: Floats | float, width: float
) -> Piece:
    """Return a line from the query point to each of `points`, drawn to the fraction `progress`."""
    start = stored.point.at
    ends = interpolate_points(start, stored.view.at(points), progress)
    return Piece(build_segments(start, ends), line=style.colours.measure, width=width)


def build_box_paths(view: Viewport, corners: Floats) -> Floats:
    """Return the outlines of boxes, given `corners` of shape (box, 2, 2) in data coordinates."""
    if not len(corners):
        return EMPTY_PATH
    return build_rectangles(view.at(corners[:, 0]), view.at(corners[:, 1]))


def get_box_corners(nodes: Sequence[TreeNode]) -> Floats:
    """Return the bottom left and top right corners of each k-d tree node's bounding box."""
    return np.array([[node.low, node.high] for node in nodes])


class BruteForceSearch:
    """Shows brute-force search as a line from the query point to every dot, in order of angle."""

    def __init__(self, stored: StoredDots) -> None:
        self.stored, self.sweep_progress = stored, Signal(0.0)
        dx, dy = (stored.facts.dots.points - stored.facts.ballot.point).T
        self.sweep_order = np.arctan2(-dy, -dx).argsort().argsort() * 1.0
        self.lines = stored.view.drawing(self._build_lines)

    @property
    def measured_count(self) -> int:
        """The number of distances measured so far: lines from the query that have reached a dot."""
        return int((self._compute_spoke_progress() == 1).sum())

    def measure_all(self) -> Animation:
        return together(appear(self.lines), self.sweep_progress.to(1, 2.6, eased=False))

    def hide(self) -> Animation:
        return vanish(self.lines)

    def _compute_spoke_progress(self) -> Floats:
        return stagger(self.sweep_progress(), self.sweep_order, 0.85)

    def _build_lines(self) -> Iterator[Piece]:
        stored, size = self.stored, self.stored.size()
        few = build_spokes(stored, stored.facts.dots.points, self._compute_spoke_progress(), 2)
        yield from fade_pieces([few], 0.8 * size.share(FEW))
        if size.share(MANY):
            sample = stored.facts.large_sample
            indices = sample.min_zooms.argsort()[:SAMPLED_SPOKE_COUNT]
            many = build_spokes(stored, sample.dots.points[indices], 1, 1.4)
            yield from fade_pieces([many], 0.55 * size.share(MANY))


class KDTreeSearch:
    """The boxes of a k-d tree over the training dots, and a search that prunes most of them."""

    def __init__(self, stored: StoredDots) -> None:
        self.stored, self.search = stored, stored.facts.search
        levels = stored.facts.tree.levels()
        self.root, self.leaves = get_box_corners(levels[0]), get_box_corners(levels[-1])
        self.splits, self.cells = compute_splits(levels)
        self.shrink_progress = Signal(0.0)
        self.depth, self.skip_progress, self.spoke_progress = Signal(0.0), Signal(0.0), Signal(0.0)
        self.lines = stored.view.drawing(self._build_lines)

    def split_boxes(self) -> Animation:
        """Draw the k-d tree's splits level by level, then shrink each leaf's box to its dots."""
        return in_turn(
            appear(self.lines, seconds=0.3),
            self.depth.to(len(self.splits), 2.2, eased=False),
            self.shrink_progress.to(1, 0.6),
        )

    def skip_far_boxes(self) -> Animation:
        """Grow the circle around the query's neighbours, and dim the pruned k-d tree leaves."""
        stored = self.stored
        return together(
            stored.point.grow_circle(stored.facts.ballot, 0.7),
            after(0.6, self.skip_progress.to(1), stored.dots.spotlight(self.search.measured)),
        )

    def measure_remaining(self) -> Animation:
        """Zoom in on the visited k-d tree leaves, and join the query to each of their dots."""
        stored = self.stored
        measured = stored.facts.dots.points[self.search.measured]
        zoom_in = stored.view.look_at(
            measured, stored.facts.ballot, within=MAP, margin=0.4, seconds=1
        )
        return together(zoom_in, after(0.3, self.spoke_progress.to(1, 0.8)))

    def hide(self) -> Animation:
        return vanish(self.lines, self.stored.point.circle, seconds=0.35)

    def _build_lines(self) -> Iterator[Piece]:
        stored, colours, view = self.stored, style.colours, self.stored.view
        if self.shrink_progress():
            corners = self.cells + (self.leaves - self.cells) * self.shrink_progress()
            lines = [build_box_paths(view, corners)]
        else:
            lines = [build_box_paths(view, self.root)]
            for level, splits in enumerate(self.splits[: int(np.ceil(self.depth()))]):
                starts, ends = view.at(splits).swapaxes(0, 1)
                progress = ease(1.4 * (self.depth() - level))
                lines.append(build_segments(starts, interpolate_points(starts, ends, progress)))
        opacity = 1 - (1 - DIMMED_OPACITY) * self.skip_progress()
        yield Piece(np.vstack(lines), line=colours.muted, width=3, opacity=opacity)
        yield from fade_pieces(
            build_highlighted_boxes(view, self.search.visited_leaves), self.skip_progress()
        )
        yield build_spokes(
            stored, stored.facts.dots.points[self.search.measured], self.spoke_progress(), 4
        )


def build_highlighted_boxes(view: Viewport, leaves: Sequence[TreeNode]) -> list[Piece]:
    """Return a shaded, outlined bounding box for each of the k-d tree's `leaves`."""
    points, ink = build_box_paths(view, get_box_corners(leaves)), style.colours.ink
    return [Piece(points, ink, opacity=0.09, layer=Layer.REGIONS), Piece(points, line=ink, width=4)]


class LargeKDTreeSearch:
    """A k-d tree search on the large dataset. Each pruned box darkens as the camera zooms in."""

    def __init__(self, stored: StoredDots) -> None:
        self.stored = stored
        self.search = stored.facts.large_search
        self.sample = stored.facts.large_sample
        subjects = self.sample.measured.points, self.sample.ballot
        self.close_shot = stored.view.compute_shot(
            *subjects, within=MAP, margin=0.7, max_zoom=np.inf
        )
        self.start_progress, self.spoke_progress = Signal(0.0), Signal(0.0)
        self.boxes = stored.view.drawing(self._build_boxes)

    def zoom_in(self) -> Animation:
        zoom = self.stored.view.shot.to(self.close_shot, 3)
        return together(self.start_progress.to(1, 0.4), self.stored.point.size.to(0.7), zoom)

    def measure_remaining(self) -> Animation:
        return self.spoke_progress.to(1, 0.7)

    def _build_boxes(self) -> Iterator[Piece]:
        stored, colours, view = self.stored, style.colours, self.stored.view
        arrival = float(ease(3 * view.shot().scale[0] / self.close_shot.scale[0] - 2))
        boxes = view.at(self.search.pruned_boxes)
        is_visible = ((boxes[:, 0] <= MAP.high) & (boxes[:, 1] >= MAP.low)).all(axis=1)
        for corners in self.search.pruned_boxes[is_visible]:
            side = float(np.sqrt(np.ptp(view.at(corners), axis=0)[:2].prod()))
            opacity = max(arrival, float(ease(3 * side - 0.3)))
            darkness = max(arrival, float(ease((side - 1) / 2))) * self.start_progress()
            points = build_box_paths(view, corners[None])
            yield Piece(points, colours.background, opacity=0.55 * darkness, layer=Layer.DOTS + 0.3)
            yield Piece(
                points, None, colours.muted, 3, opacity * (1 - 0.6 * arrival), Layer.DOTS + 0.4
            )
        yield from fade_pieces(build_highlighted_boxes(view, self.search.visited_leaves), arrival)
        vote_circle = circle(stored.point.at, view.length(self.sample.ballot.radius))
        yield Piece(vote_circle, None, colours.ink, 3.2, arrival, Layer.DOTS + 0.4)
        measured = self.sample.measured
        spokes = build_spokes(stored, measured.points, self.spoke_progress(), 4)
        yield replace_fields(spokes, layer=Layer.DOTS + 0.5)
        for position, label in zip(view.at(measured.points), measured.labels, strict=True):
            mark = build_class_mark(label, position, 0.14, opacity=arrival)
            yield replace_fields(mark, layer=Layer.MARKS)


class CostPanel:
    """A panel that counts stored dots, and distances measured by brute force and by a k-d tree.

    Each count belongs to the dataset on screen: none is interpolated between the two.
    """

    def __init__(
        self, stored: StoredDots, brute_force: BruteForceSearch, captions: Sequence[str]
    ) -> None:
        stored_text, measured_text, per_query_text, tree_text = captions
        searches = stored.facts.search, stored.facts.large_search
        size, measure = stored.size, style.colours.measure
        self.is_answered, self.emphasis = Choice(0), Signal(0.0)

        def count_distances() -> int:
            return searches[MANY].examples if size.current == MANY else brute_force.measured_count

        def format_tree_count() -> str:
            if not self.is_answered.current:
                return "?"
            return format_value(len(searches[size.current].measured))

        self.stored = self._build_row(
            0, lambda: format_value(searches[size.current].examples), [stored_text]
        )
        self.measured = self._build_row(
            1, lambda: format_value(count_distances()), [measured_text, per_query_text], measure
        )
        self.with_tree = self._build_row(2, format_tree_count, [tree_text], measure, self.emphasis)
        outline = build_rounded_outline(
            Area(COST_PANEL.left, COST_PANEL.right, ROW_YS[0] - 1.05, ROW_YS[0] + 0.6), 0.22
        )
        self.ring = Drawing(lambda: [ring(outline)])
        self.parts = [self.stored, self.measured, self.with_tree, self.ring]

    def clear_answer(self) -> Animation:
        return self.is_answered.jump_to(0, 0.1)

    def show_answer(self) -> Animation:
        return together(appear(self.with_tree, seconds=0.1), self.is_answered.jump_to(1, 0.1))

    def emphasise_answer(self) -> Animation:
        return together(self.emphasis.to(1, 0.6), dim(self.stored, self.measured))

    def highlight_storage(self) -> Animation:
        return after(2.4, appear(self.ring), dim(self.stored, to=1))

    @staticmethod
    def _build_row(
        row: int,
        format_count: Callable[[], str],
        captions: Sequence[str],
        colour: str | None = None,
        emphasis: Reactive[float] = 0,
    ) -> Drawing:
        def build_pieces() -> Iterator[Piece]:
            position, muted = xy(COST_PANEL.centre_x, ROW_YS[row]), style.colours.muted
            growth = resolve_value(emphasis)
            raised = position + xy(0, 0.05 * growth)
            yield from words(
                format_count(), raised, size=56 + 76 * growth, colour=colour, bold=True
            )
            for line, caption in enumerate(captions):
                below = position - xy(0, 0.68 + 0.46 * line + 0.3 * growth)
                yield from words(caption, below, colour=muted, max_width=COST_PANEL.width + 0.2)

        return Drawing(build_pieces)
