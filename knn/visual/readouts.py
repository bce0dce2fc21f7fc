"""The slider for k, and the readouts of counts that depend on k."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
from manim import Animation, Mobject

from knn.model.arrays import Floats
from knn.model.placeholder_values import format_value
from knn.visual.drawing import Drawing, Piece
from knn.visual.motion import appear, together
from knn.visual.paths import build_segments, circle
from knn.visual.signals import Choice, Signal
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import words

_FIRST_ROW_OFFSET, _ROW_HEIGHT = 2.6, 1.36  # frame units, down from the top of the area
_TICK_OFFSET = xy(0, 0.06)


def get_row_position(area: Area, row: float) -> Floats:
    """Return the frame position of the counter in `row` of `area`. Row 0 is below the slider."""
    return xy(area.centre_x, area.top - _FIRST_ROW_OFFSET - row * _ROW_HEIGHT)


class Slider(Drawing):
    """A slider for `k` at the top of `area`, with a tick at each of `ks`, in ascending order.

    Its animations change `k`, so everything that depends on `k` follows.
    """

    def __init__(self, k: Choice, ks: Sequence[int], area: Area) -> None:
        self.k = k
        """The `Choice` that the slider shows and changes."""
        self.ks = ks
        """The values of k that have ticks."""
        self.at = Signal(xy(area.centre_x, area.top - 0.4))
        """A signal for the frame position of the text "k = …", above the centre of the track."""
        self.end = Signal(float(ks[-1]))
        """A signal for the value of k at the right end of the track."""
        self._half_width = area.width / 2 - 0.4
        super().__init__(self._build_pieces)

    def slide_to(self, k: int, *mobjects: Mobject) -> Animation:
        """Return an animation that moves the slider to `k`, pausing at each tick on the way.

        It also fades in the slider and any `mobjects`, unless they are already in the scene.
        """
        low, high = sorted((k, self.k.current))
        step_count = sum(low < value <= high for value in self.ks)
        slide = self.k.step_to(k, self.ks, 0.65 + 0.35 * step_count)
        return together(slide, appear(self, *mobjects))

    def jump_to(self, k: int, *mobjects: Mobject) -> Animation:
        """Return an animation that cross-fades directly to `k`, which suits a large change.

        It also fades in the slider and any `mobjects`, unless they are already in the scene.
        """
        return together(self.k.jump_to(k), appear(self, *mobjects))

    def _get_track_position(self, k: float) -> Floats:
        x = np.interp(k, [1, self.end()], [-self._half_width, self._half_width])
        return self.at() + xy(x, -0.78)

    def _build_pieces(self) -> Iterator[Piece]:
        colours, (old_k, new_k, progress) = style.colours, self.k()
        yield from words(f"k = {self.k.current}", self.at(), size=56, bold=True)
        track = build_segments(self._get_track_position(1), self._get_track_position(self.end()))
        tick_positions = np.array([self._get_track_position(k) for k in self.ks])
        ticks = build_segments(tick_positions - _TICK_OFFSET, tick_positions + _TICK_OFFSET)
        yield Piece(np.vstack([track, ticks]), line=colours.muted, width=2.5)
        # On a long jump the handle cross-fades, like the plot, and does not pass skipped values.
        if abs(new_k - old_k) > max(2, self.end() / 4):
            opacity_by_k: dict[float, float] = {old_k: 1 - progress, new_k: progress}
        else:
            opacity_by_k = {old_k + (new_k - old_k) * progress: 1.0}
        for k, opacity in opacity_by_k.items():
            handle = circle(self._get_track_position(k), 0.14)
            yield Piece(handle, colours.ink, opacity=opacity, layer=Layer.POINT)
        last_label_x = -np.inf
        for k in sorted({1, self.ks[-1], self.end()}):
            if k % 1:  # `end` is being animated, and is not a valid k
                continue
            position = self._get_track_position(k) - xy(0, 0.38)
            if position[0] > last_label_x + 0.7:
                text = format_value(int(k))
                yield from words(text, position, size=Size.SMALLEST, colour=colours.muted)
                last_label_x = position[0]


class Readout(Drawing):
    """A large number above its name, which shows `counts[k]` for the current `k`.

    `names` are the singular and the plural name. It is centred in `area`, in `row` below the
    slider, counting from 0. `colour`, if given, applies to both the number and the name.
    """

    def __init__(
        self,
        names: tuple[str, str],
        counts: Mapping[int, int],
        k: Choice,
        area: Area,
        row: float,
        colour: str | None = None,
    ) -> None:
        self.area = area
        """The area that the readout is in."""
        self.row = Signal(row)
        """A signal for the row. `row.to(…)` animates the readout to another."""

        def build_pieces() -> Iterator[Piece]:
            count = counts[k.current]
            yield from words(
                format_value(count), self.at, size=Size.COUNT, colour=colour, bold=True
            )
            yield from words(
                names[count != 1],
                self.at - xy(0, 0.63),
                size=Size.SMALLEST,
                colour=colour or style.colours.muted,
                max_width=area.width,
            )

        super().__init__(build_pieces)

    def set_row(self, row: float) -> Self:
        """Move the readout to `row` immediately, and return the readout."""
        self.row.set(row)
        return self

    @property
    def at(self) -> Floats:
        """The current position of the number, in frame coordinates."""
        return get_row_position(self.area, self.row())
