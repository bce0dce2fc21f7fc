"""The grid of predictions, the labels of the regions and boundary, and the Voronoi diagram."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.data import (
    COLUMNS,
    ROWS,
    Ballot,
    Facts,
    Floats,
    Ints,
    Mask,
    compute_squared_distances,
    replace_fields,
)
from knn.visual.drawing import Drawing, Piece, ring
from knn.visual.motion import Tween, appear, draw, in_turn, together, vanish, write
from knn.visual.paths import build_grid_cells, build_polylines, build_segments
from knn.visual.signals import Signal
from knn.visual.style import FRAME, WIDE, Area, Layer, Size, style, xy
from knn.visual.text import Tag, note

PATH_POINT_COUNT = 240
BRUSH_RADIUS = 4.5  # in grid cells
CLUSTER_RADIUS = 2.3  # in units of sqrt(window area / dot count)
RAY_ANGLES = np.linspace(-np.pi, np.pi, 28, endpoint=False)


def find_densest_cluster(points: Floats, facts: Facts) -> Ints:
    """Return the indices of the largest group of `points` that lie near a single one of them.

    "Near" is `CLUSTER_RADIUS` times the typical spacing of the training dots in `facts`.
    """
    radius_squared = CLUSTER_RADIUS**2 * facts.window.size.prod() / len(facts.dots)
    is_near = compute_squared_distances(points, points) < radius_squared
    return np.flatnonzero(max(is_near, key=np.sum, default=[]))


class GridPainter:
    """Colours a grid by predicted class: first along the query point's path, then everywhere."""

    def __init__(self, board: Board, size_text: str) -> None:
        window, start = board.facts.window, board.facts.ballot.point
        self.board, self.classes = board, board.facts.regions[1].classes
        # The path is a cosine wave through the dots, towards the side opposite the grey point.
        t = np.linspace(0, 1, PATH_POINT_COUNT)[:, None]
        low, high = np.percentile(board.facts.dots.points, [4, 96], axis=0)
        centre, end_x = (low + high) / 2, low[0] if start[0] > window.centre[0] else high[0]
        wave = np.hstack(
            [
                start[0] + (end_x - start[0]) * t,
                centre[1] + 0.42 * (high - low)[1] * np.cos(2.5 * np.pi * t),
            ]
        )
        self.path = wave + (start - wave[0]) * np.exp(-9 * t)
        squared_distances = compute_squared_distances(self.path[::2], window.list_cell_centres())
        is_touched = squared_distances < (BRUSH_RADIUS * window.cell_size[0]) ** 2
        first_times = np.where(
            is_touched.any(axis=1), is_touched.argmax(axis=1) / is_touched.shape[1], np.inf
        )
        self.paint_times = first_times.reshape(ROWS, COLUMNS)
        self.path_progress, self.fill_progress = Signal(0.0), Signal(0.0)
        self.grid = board.view.drawing(self._build_grid)
        self.size_note = note(size_text, board.islands.at, max_width=board.rail.width)
        self.point_parts = board.point.mark, board.point.spokes, board.point.circle
        self.parts = [self.grid, self.size_note, *self.point_parts]

    def follow_path(self) -> Animation:
        """Move the query point along `path`, classifying it at k = 1 and colouring nearby cells."""
        point, dots = self.board.point, self.board.facts.dots

        def update(t: float) -> None:
            times = np.linspace(0, 1, PATH_POINT_COUNT)
            ballot = Ballot.from_query(
                dots, [np.interp(t, times, coordinates) for coordinates in self.path.T], 1
            )
            self.path_progress.set(t)
            point.data_position.set(ballot.point)
            point.radius.set(ballot.radius)
            point.max_neighbours.set(ballot.k)
            point.label.choose(ballot.winner)

        return Tween([self.grid, point.spokes, point.circle], update)

    def fill_grid(self) -> Animation:
        fill = Tween([self.grid], self.fill_progress.set, 2, eased=False)
        return together(vanish(*self.point_parts), fill, write(self.size_note))

    def show_smooth_regions(self) -> Animation:
        return in_turn(appear(self.board.regions), vanish(self.grid, seconds=0.01))

    def _build_grid(self) -> Iterator[Piece]:
        area = Area.from_points(self.board.view.at(self.board.facts.window.corners))
        is_painted = self.paint_times < self.path_progress()
        is_painted |= np.arange(COLUMNS) < self.fill_progress() * COLUMNS
        for label, tint in enumerate(style.colours.regions):
            yield Piece(
                build_grid_cells(is_painted & (self.classes == label), area),
                tint,
                layer=Layer.SURFACE,
            )
        xs, ys = (np.linspace(area.low, area.high, count + 1) for count in (COLUMNS, ROWS))
        verticals = build_segments(
            xs * xy(1, 0) + xy(0, area.bottom), xs * xy(1, 0) + xy(0, area.top)
        )
        horizontals = build_segments(
            ys * xy(0, 1) + xy(area.left, 0), ys * xy(0, 1) + xy(area.right, 0)
        )
        lines = np.vstack([verticals, horizontals])
        yield Piece(lines, line=style.colours.background, width=0.9, layer=Layer.SURFACE + 0.1)


class RegionLabels:
    """A label for each decision region and for the boundary, each at its least crowded position."""

    def __init__(self, board: Board, region_names: tuple[str, str], boundary_name: str) -> None:
        facts, view, colours = board.facts, board.view, style.colours
        lines = [view.at(line) for line in facts.contours[1].boundary]
        boundary_points = np.vstack([np.empty((0, 3)), *lines])
        obstacles = np.vstack([board.dots.positions, boundary_points])
        candidates = view.at(facts.window.compute_cell_centres()[::3, ::3].reshape(-1, 2))
        bounds = view.area.exclude_captions().inset(0.15)
        classes = facts.regions[1].classes[::3, ::3].ravel()

        def compute_clearance(tag: Tag, points: Floats) -> Floats:
            """Return the gap from `tag` to the nearest of `points`, at each grid position.

            A negative gap means that the tag would cover a point.
            """
            gaps = [
                abs(candidates[:, None, axis] - points[:, axis]) - tag.length_over_dim(axis) / 2
                for axis in (0, 1)
            ]
            return np.asarray(np.maximum(*gaps).min(axis=1))

        def find_free_candidates(tag: Tag) -> Mask:
            """Return whether `tag` is in view and clear of other tags at each grid position."""
            half_size = xy(tag.width, tag.height) / 2 + xy(0.2, 0.1)
            clipped = candidates.clip(bounds.low + half_size, bounds.high - half_size)
            is_free = (candidates == clipped).all(axis=1)
            for placed_tag in self.regions:
                min_gap = xy(tag.width + placed_tag.width, tag.height + placed_tag.height) / 2 + 0.1
                is_free &= (abs(candidates - placed_tag.get_center()) > min_gap).any(axis=1)
            return np.asarray(is_free)

        self.regions: list[Tag] = []
        self.parts: list[Drawing] = []
        for label, name in enumerate(region_names):
            create_tag = partial(Tag, name, colours.classes[label], size=Size.BODY, max_width=4.4)
            if (is_eligible := find_free_candidates(create_tag()) & (classes == label)).any():
                clearance = compute_clearance(create_tag(), obstacles)
                position = candidates[np.where(is_eligible, clearance, -np.inf).argmax()]
                self.regions.append(create_tag(at=position))
        self.boundary = Drawing(
            lambda: [replace_fields(ring(build_polylines(lines)), width=8, layer=Layer.LINES)],
            view.area,
        )
        self.boundary_label = []
        visible_lines = [part for line in lines if len(part := line[line[:, 1] > bounds.bottom])]
        if visible_lines:
            create_tag = partial(Tag, boundary_name, max_width=2.2)
            longest, name_tag = max(visible_lines, key=len), create_tag()
            # Prefer a position clear of all obstacles, and then one near the boundary.
            clearance = compute_clearance(name_tag, obstacles).clip(max=0.2)
            score = 30 * clearance - abs(compute_clearance(name_tag, longest))
            position = candidates[np.where(find_free_candidates(name_tag), score, -np.inf).argmax()]
            anchor = longest[np.linalg.norm(longest - position, axis=1).argmin()]
            self.boundary_label = [
                Drawing(lambda: [ring(build_segments(position, anchor))]),
                create_tag(at=position),
            ]
        self.parts += [*self.regions, self.boundary, *self.boundary_label]

    def trace_boundary(self) -> Animation:
        return together(draw(self.boundary, seconds=1.2), write(*self.boundary_label))


class VoronoiMap:
    """The Voronoi cell of every dot, grown outward at a uniform speed."""

    def __init__(self, board: Board, cell_name: str) -> None:
        facts, view = board.facts, board.view
        self.board, self.diagram, self.centres = board, facts.cells, facts.dots.points
        self.cell_dots = [dot for dot, corners in enumerate(self.diagram.corners) if len(corners)]
        self.rays = [self._cast_rays(dot) for dot in self.cell_dots]
        to_nearest = compute_squared_distances(
            self.centres, facts.window.compute_cell_centres()[::4, ::4].reshape(-1, 2)
        )
        self.max_radius = 1.1 * np.sqrt(to_nearest.min(axis=1).max())
        self.growth, self.boundary_opacity = Signal(1.0), Signal(0.0)
        self.island_dots = facts.isolated_strays if len(facts.isolated_strays) else facts.strays
        self.map = view.drawing(self._build_map)

        # From the densest cluster of strays, select the one farthest from its own cell edges.
        strays = self.island_dots if len(self.island_dots) else facts.close_up.neighbours[:1]
        self.strays = strays[find_densest_cluster(self.centres[strays], facts)]
        self.dot = max(self.strays, key=lambda dot: self._cast_rays(dot)[1].min())
        polygon = self._get_closed_polygon(self.dot)
        self.outline = view.drawing(
            lambda: [replace_fields(ring(view.at(build_polylines([polygon]))), width=7)]
        )
        self.bisected_segments = view.drawing(self._build_bisected_segments)
        self.name = Tag(cell_name, at=xy(4.6, 3.2), size=Size.HEADING, max_width=4.4)
        corner = polygon[polygon.sum(axis=1).argmax()]
        self.leader = view.drawing(
            lambda: [ring(build_segments(view.at(corner), self.name.get_left()))]
        )
        self.annotations = [self.outline, self.bisected_segments, self.name, self.leader]

    def grow_cells(self) -> Animation:
        return Tween([self.map], self.growth.set, 3.2, eased=False)

    def zoom_in(self) -> Animation:
        """Zoom in on one stray's Voronoi cell and the dots across its edges."""
        return self._look_at(self._get_closed_polygon(self.dot), self._find_facing_dots())

    def highlight_cell(self) -> Animation:
        return together(draw(self.outline, self.leader, seconds=0.7), write(self.name))

    def show_bisected_segments(self) -> Animation:
        """Join the stray to the dots across its Voronoi cell's edges, to show each is halfway."""
        return draw(self.bisected_segments)

    def show_islands(self) -> Animation:
        """Zoom out, draw the decision boundary, and outline the strays' Voronoi cells."""
        spotlight = self.board.dots.spotlight(
            self.island_dots, others=0.55 if len(self.island_dots) else 1
        )
        zoom_out = self._look_at(*map(self._get_closed_polygon, self.strays))
        if not len(self.island_dots):
            zoom_out = self.board.view.show_all(WIDE)
        return together(vanish(*self.annotations), zoom_out, self.boundary_opacity.to(1), spotlight)

    def _look_at(self, *points: Floats) -> Animation:
        window = self.board.facts.window
        clipped = np.vstack(points).clip(window.low, window.high)
        return self.board.view.look_at(clipped, area=FRAME, margin=0.7, max_zoom=9)

    def _get_closed_polygon(self, dot: int) -> Floats:
        return np.vstack([self.diagram.corners[dot], self.diagram.corners[dot][:1]])

    def _project_onto_edges(self, dot: int) -> tuple[Floats, Floats]:
        """Return the perpendicular vector from dot index `dot` to each edge of its Voronoi cell.

        Also return where each meets the edge's line, as a fraction of the way along the edge.
        """
        polygon = self._get_closed_polygon(dot) - self.centres[dot]
        starts, edges = polygon[:-1], np.diff(polygon, axis=0)
        has_length = (edges**2).sum(axis=1) > 1e-18
        starts, edges = starts[has_length], edges[has_length]
        fractions = -(starts * edges).sum(axis=1) / (edges**2).sum(axis=1)
        return starts + fractions[:, None] * edges, fractions

    def _find_facing_dots(self) -> Floats:
        """Return the data positions of the dots across the edges of the Voronoi cell of `self.dot`.

        A dot is included only if its segment to `self.dot` crosses their shared edge.
        """
        perpendiculars, fractions = self._project_onto_edges(self.dot)
        mirrored = self.centres[self.dot] + 2 * perpendiculars[(fractions > 0) & (fractions < 1)]
        return mirrored[self.board.facts.window.contains(mirrored)]  # outer edges have no dot

    def _cast_rays(self, dot: int) -> tuple[Floats, Floats]:
        """Return unit vectors around dot index `dot`, and each one's distance to its cell's edge.

        They include the direction of each corner of that Voronoi cell.
        """
        dx, dy = (self.diagram.corners[dot] - self.centres[dot]).T
        angles = np.sort(np.r_[RAY_ANGLES, np.arctan2(dy, dx)])
        rays = np.column_stack([np.cos(angles), np.sin(angles)])[[*range(len(angles)), 0]]
        perpendiculars, _ = self._project_onto_edges(dot)
        inverses = perpendiculars / (perpendiculars**2).sum(axis=1, keepdims=True)
        return rays, 1 / (rays @ inverses.T).max(axis=1)

    def _build_map(self) -> Iterator[Piece]:
        view, colours, labels = self.board.view, style.colours, self.board.facts.dots.labels
        # Grow slowly while the dense cells meet, and then quickly through the empty margins.
        radius = self.max_radius * (0.2 * self.growth() + 0.8 * self.growth() ** 4)
        paths: tuple[list[Floats], list[Floats]] = [], []
        for dot, (rays, lengths) in zip(self.cell_dots, self.rays, strict=True):
            if self.growth() == 1 or radius >= lengths.max():
                paths[labels[dot]].append(self._get_closed_polygon(dot))
            else:
                paths[labels[dot]].append(
                    self.centres[dot] + rays * lengths.clip(max=radius)[:, None]
                )
        for polygons, tint in zip(paths, colours.regions, strict=True):
            points = view.at(build_polylines(polygons))
            yield Piece(points, tint, layer=Layer.SURFACE)
            yield Piece(points, line=colours.muted, width=2, opacity=0.6, layer=Layer.SURFACE + 0.1)
        boundary = build_segments(*view.at(self.diagram.boundary.swapaxes(0, 1)))
        islands = view.at(build_polylines(map(self._get_closed_polygon, self.island_dots)))
        for points, width in ((boundary, 2.5), (islands, 8)):
            yield Piece(
                points, None, colours.ink, width, self.boundary_opacity(), Layer.SURFACE + 0.2
            )

    def _build_bisected_segments(self) -> Iterator[Piece]:
        view, measure = self.board.view, style.colours.measure
        start = view.at(self.centres[self.dot])
        for end in view.at(self._find_facing_dots()):
            yield Piece(build_segments(start, end), line=measure, width=4.5)
            # A hatch mark on each half denotes equal lengths.
            direction = end - start
            midpoints = start + direction * np.array([[0.25], [0.75]])
            tick = 0.11 * xy(-direction[1], direction[0]) / np.linalg.norm(direction)
            yield Piece(build_segments(midpoints - tick, midpoints + tick), line=measure, width=4.5)
