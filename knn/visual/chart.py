"""A line chart of a count against k. The k axis is logarithmic, which spreads out small values."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from knn.model.arrays import Floats
from knn.model.bounds import Bounds
from knn.visual.drawing import Drawing, Piece, fade_pieces
from knn.visual.paths import build_dashes, build_polylines, build_segments, circle
from knn.visual.stage import Shot, Viewport
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import Align, compute_bounding_box, name_in, words

CountsByK = Mapping[int, float]
"""The data of one curve: a count for each k, in ascending order of k."""

_GRID_STEPS = 1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000
_MAX_CLEARANCE = 0.5  # frame units: text that is this far from every curve is clear of them


class Chart:
    """A line chart of counts against log k, in `area`, with x ticks at `ks`.

    The y axis is titled `name` and runs from 0 to `max_count`, in at most `max_intervals` grid
    intervals. A chart is not a mobject: add its `axes`, and a `Drawing` of the paths that its
    `build_` methods give.
    """

    def __init__(
        self, ks: Sequence[int], max_count: float, name: str, area: Area, max_intervals: int = 5
    ) -> None:
        step = next(step for step in _GRID_STEPS if max_count / step <= max_intervals)
        self.ks = sorted(set(ks))
        """The values of k that have ticks, in ascending order."""
        self.name = name
        """The title of the y axis."""
        self.levels = range(0, max(1, int(np.ceil(max_count))) + step, step)
        """The counts that have grid lines."""
        window = Bounds(np.zeros(2), np.array([np.log(self.ks[-1]), self.levels[-1]]))
        self.view = Viewport(window, area, stretch=True)
        """The chart's `Viewport`, whose data coordinates are `[log(k), count]`."""
        self.axes = Drawing(self._build_axes)
        """The drawing of the grid lines, the ticks and their labels."""

    def frame(self, area: Area, max_count: float | None = None) -> Shot:
        """Return the camera state that fits the chart, up to `max_count` if given, into `area`.

        Animate to it with `chart.view.shot.to(…)`.
        """
        top = next(level for level in self.levels[1:] if level >= (max_count or self.levels[-1]))
        scale = np.array([area.width / self.view.window.size[0], area.height / top])
        return Shot(area, area.low[:2], scale)

    def at(self, k: float, count: float) -> Floats:
        """Return the current frame position of `count` at `k`."""
        return self.view.at(np.array([np.log(k), count]))

    def line(self, counts: CountsByK, max_k: float = np.inf) -> Floats:
        """Return the vertices of the curve of `counts` up to `max_k`, in frame coordinates."""
        log_ks, values = np.log(list(counts)), np.array(list(counts.values()))
        end = min(np.log(max_k), log_ks[-1])
        xs = np.r_[log_ks[log_ks < end], end]
        return self.view.at(np.column_stack([xs, np.interp(xs, log_ks, values)]))

    def build_curve(
        self, counts: CountsByK, colour: str, max_k: float = np.inf, is_dashed: bool = False
    ) -> Iterator[Piece]:
        """Yield the line of `counts` against k, up to `max_k`, and a marker at its start.

        By convention, `is_dashed` is for the training dots.
        """
        vertices = self.line(counts, max_k)
        yield _build_stroke(vertices, colour, is_dashed)
        yield self.build_marker(vertices[0], colour)

    def build_comparison(
        self,
        counts: Sequence[CountsByK],
        names: Sequence[str],
        keys: Sequence[Floats],
        max_k: float,
    ) -> Iterator[Piece]:
        """Yield the paths of a training and a test error curve up to `max_k`, and their legend.

        `counts`, `names` and `keys` are pairs, with the training dots first and the new dots
        second. `keys` are the frame positions at which the legend entries end.
        """
        ink, accent = style.colours.ink, style.colours.accent
        yield from self.build_curve(counts[0], ink, max_k, is_dashed=True)
        yield from self.build_curve(counts[1], accent, max_k)
        yield from self.build_legend_entry(names[1], accent, keys[1])
        yield from self.build_legend_entry(names[0], ink, keys[0], is_dashed=True)

    def find_clear_y(
        self, left: float, right: float, candidates: Sequence[float], *curves: CountsByK
    ) -> float:
        """Return the first y in `candidates` where a label clears `curves`, or else the clearest.

        The label spans from x = `left` to x = `right`, in frame coordinates.
        """
        xs = np.linspace(left, right, 20)
        curve_ys = np.r_[*(np.interp(xs, *self.line(counts).T[:2]) for counts in curves)]
        return max(candidates, key=lambda y: min(_MAX_CLEARANCE, abs(curve_ys - y).min()))

    def build_legend_entry(
        self, name: str, colour: str, at: Floats, is_dashed: bool = False
    ) -> Iterator[Piece]:
        """Yield a legend entry, a short line and then `name`, ending at the frame position `at`."""
        label = words(name, at, "right", colour=colour, bold=True)
        sample_end = xy(compute_bounding_box(label).left - 0.2, at[1])
        yield from label
        yield _build_stroke(np.array([sample_end - xy(0.55, 0), sample_end]), colour, is_dashed)

    @staticmethod
    def build_marker(at: Floats, colour: str, radius: float = 0.11) -> Piece:
        """Return a disc of `radius` frame units at the frame position `at`, above the curves."""
        return Piece(circle(at, radius), colour, style.colours.background, 2, layer=Layer.POINT)

    def _build_axes(self) -> Iterator[Piece]:
        area, muted = self.view.area, style.colours.muted

        def build_label(text: str, position: Floats, align: Align) -> list[Piece]:
            return words(text, position, align, size=Size.LABEL, colour=muted, max_width=area.width)

        for count in self.levels:
            yield from self._build_grid_line(count)
        yield from build_label(self.name, xy(area.left - 0.8, area.top + 0.5), "left")
        last_label_x = np.inf
        for k in reversed(self.ks):
            position = self.at(k, 0)
            yield Piece(build_segments(position, position - xy(0, 0.1)), line=muted, width=2)
            # Of two labels that would collide, the larger k is kept. k = 1 is always labelled.
            if k == 1 or area.left + 0.9 < position[0] < last_label_x - 0.75:
                text = "k = 1" if k == 1 else str(k)
                yield from build_label(text, position - xy(0, 0.4), "centre")
                last_label_x = position[0]

    def _build_grid_line(self, count: int) -> list[Piece]:
        """Return the labelled grid line at y = `count`, faded out if it is above the chart."""
        colours, area, start = style.colours, self.view.area, self.at(1, count)
        segment = build_segments(start, start + xy(area.width, 0))
        line = Piece(segment, line=colours.rule, width=1.5, layer=Layer.SURFACE)
        position = start - xy(0.3, 0)
        label = name_in(
            0.85, str(count), position, "right", size=Size.LABEL, colour=colours.muted, bold=False
        )
        return fade_pieces([line, *label], min(1, 1.01 - (start[1] - area.top) / 0.1))


def _build_stroke(vertices: Floats, colour: str, is_dashed: bool) -> Piece:
    if is_dashed:
        return Piece(build_dashes([vertices], 0.12), line=colour, width=4.5, layer=Layer.DOTS)
    return Piece(build_polylines([vertices]), line=colour, width=7, layer=Layer.DOTS + 0.1)
