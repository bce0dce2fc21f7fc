"""The same dots in metres and in millimetres, before and after standardisation."""

from collections.abc import Iterator, Sequence

import numpy as np
from manim import Animation

from knn.visual.data import (
    MILLIMETRES_PER_METRE,
    Ballot,
    Bounds,
    Dots,
    Facts,
    Floats,
    Scaling,
    format_value,
    replace_fields,
)
from knn.visual.drawing import Drawing, Piece, fade_pieces, ring
from knn.visual.formulas import STANDARDISATION
from knn.visual.marks import DotCloud, build_class_mark, compute_dot_radius
from knn.visual.motion import after, appear, dim, in_turn, together, vanish, write
from knn.visual.paths import build_outline, build_polylines, build_rounded_outline, build_segments
from knn.visual.query import GreyPoint, Tally
from knn.visual.signals import Choice, Reactive, Signal
from knn.visual.stage import Shot, Viewport
from knn.visual.style import Area, Layer, style, xy
from knn.visual.text import (
    Align,
    Formula,
    Label,
    add_plate,
    can_fit_texts,
    compute_bounding_box,
    fit_text,
    name_in,
    rotate_text,
    typeset_formula,
    words,
)

PLOT = Area(-6.3, 1.7, -2.1, 3.85)  # excludes the axis names
BARS_HEIGHT = 1.4
SIDE_PANEL = Area(2.0, 6.9, -2.6, 0.5)
PANELS = Area(-6.9, -0.6, -1.65, 2.45), Area(0.6, 6.9, -1.65, 2.45)
NON_VOTER_OPACITY = 0.35
# Indexed by unit (0 for metres, 1 for millimetres), and then by feature.
UNIT_FACTORS = np.array([[1.0, 1.0], [1, MILLIMETRES_PER_METRE]])


def exclude_bars(area: Area, has_bars: bool) -> Area:
    """Return `area`, without the bottom strip for the standard deviation bars if `has_bars`."""
    return replace_fields(area, bottom=area.bottom + BARS_HEIGHT * has_bars)


class WeightSignal(Signal[Floats]):
    """The animated factors by which the features are multiplied when measuring distance."""

    def mix(self, start: Floats, end: Floats, progress: float) -> Floats:
        """Return the weights at `progress` (0 to 1) from `start` to `end`.

        Their reciprocals are interpolated, so the neighbour circle's height changes linearly.
        """
        return 1 / (1 / start + (1 / end - 1 / start) * progress)


class NeighbourRadius(Signal[float]):
    """The radius of the query's circle, which follows the animated feature `weights`.

    It is set as a fraction: 1 reads as the radius that contains the `ballot.k` nearest `dots`.
    """

    def __init__(self, dots: Dots, ballot: Ballot, weights: Signal[Floats]) -> None:
        super().__init__(0.0)
        self.dots, self.ballot, self.weights = dots, ballot, weights

    def __call__(self) -> float:
        weights, ballot = self.weights(), self.ballot
        weighted_dots = Dots(self.dots.points * weights, self.dots.labels)
        radius = Ballot.from_query(weighted_dots, ballot.point * weights, ballot.k).radius
        return super().__call__() * radius


class UnitPlot:
    """A plot of the dots and the query point, with the second feature in metres or millimetres."""

    def __init__(self, facts: Facts, unit_symbols: Sequence[str]) -> None:
        self.facts, self.symbols, self.unit = facts, unit_symbols, Choice(0)
        self.view = Viewport(facts.window, PLOT)
        self.dots = DotCloud(
            self.view, facts.dots, radius=1.15 * compute_dot_radius(len(facts.dots))
        )
        self.point = point = GreyPoint(self.dots, facts.ballot.point)
        point.weights = WeightSignal(UNIT_FACTORS[0])
        point.radius = NeighbourRadius(facts.dots, facts.ballot, point.weights)
        point.max_neighbours.set(facts.ballot.k)
        self.parts = [
            self.view.create_backdrop(),
            self.dots,
            point.mark,
            point.circle,
            point.spokes,
        ]

    def grow_circle(self) -> Animation:
        return together(self.dots.spotlight([], others=NON_VOTER_OPACITY), self.point.radius.to(1))

    def compute_standard_weights(self, unit: int) -> Floats:
        """Return the factor by which each feature is multiplied to standardise it.

        The second feature is first converted to `unit`: 0 for metres, 1 for millimetres.
        """
        factors = UNIT_FACTORS[unit]
        return np.asarray(factors / Scaling.fit_standard(self.facts.dots.points * factors).scale)

    def compute_standard_shot(self, area: Area, has_bars: bool = False) -> Shot:
        """Return the camera state that fits the query's neighbours in `area`, on standardised axes.

        If `has_bars`, it leaves space at the bottom for the standard deviation bars.
        """
        facts, weights = self.facts, self.compute_standard_weights(0)
        corner_offsets = facts.standardised_ballots[0].radius * np.array([[-1, -1], [1, 1]])
        shot = Viewport(Bounds(*facts.window.corners * weights), area).compute_shot(
            facts.ballot.point * weights + corner_offsets,
            area=area,
            within=exclude_bars(area, has_bars),
            margin=0.15,
        )
        return replace_fields(shot, scale=shot.scale * weights)

    def format_length(self, length: float, feature: int) -> str:
        """Return `length`, given in metres, as text in the current unit of `feature` (0 or 1)."""
        unit = feature * self.unit.current
        value = round(length, 2) * UNIT_FACTORS[unit, feature]
        return f"{format_value(value)} {self.symbols[unit]}"


class SpreadBars(Drawing):
    """A bar for each feature's standard deviation, with its value except while that is changing."""

    def __init__(self, plot: UnitPlot) -> None:
        self.plot, self.is_standardised = plot, Choice(0)
        super().__init__(self._build_bars)

    def standardise(self, unit: int, shot: Shot, seconds: float) -> Animation:
        """Animate the feature weights to their standardised values, and the camera to `shot`.

        `unit` is the second feature's unit beforehand: 0 for metres, 1 for millimetres.
        """
        plot = self.plot
        return together(
            plot.point.weights.to(plot.compute_standard_weights(unit), seconds),
            plot.view.shot.to(shot, seconds),
            self.is_standardised.jump_to(1, seconds),
        )

    def _build_bars(self) -> Iterator[Piece]:
        plot, colours, cross_fade = self.plot, style.colours, self.is_standardised()
        area = replace_fields(plot.view.area.inset(-0.05), top=plot.view.area.bottom + BARS_HEIGHT)
        spreads = Scaling.fit_standard(plot.facts.dots.points).scale
        weighted = spreads * plot.point.weights()
        text_opacity = 100 * abs(cross_fade.progress - 0.5) - 49
        yield Piece(build_outline(area), colours.background, layer=Layer.PLATE)
        for feature, fraction in enumerate(weighted / weighted.max()):
            start = xy(area.left + 1.25, area.top - 0.4 - 0.65 * feature)
            end = start + xy(max(0.03, (area.width - 3.8) * fraction), 0)
            yield Piece(
                build_segments(start, end), line=colours.measure, width=36, layer=Layer.TEXT
            )
            yield from typeset_formula(f"measure(sigma_{feature + 1})", start - xy(0.65, 0), 68)[""]
            raw_text = plot.format_length(spreads[feature], feature)
            text = f"{weighted[feature]:.0f}" if cross_fade.current else raw_text
            yield from fade_pieces(
                words(text, end + xy(0.2, 0), "left", size=36, bold=True), text_opacity
            )


class UnitConversion:
    """Shows how a neighbour's offsets, and the vote, change when metres become millimetres."""

    def __init__(self, plot: UnitPlot, titles: Sequence[str], axis_texts: Sequence[str]) -> None:
        facts, self.plot, self.axis_texts = plot.facts, plot, axis_texts
        ballot = facts.ballot
        self.gap = facts.dots.points[ballot.find_most_diagonal_neighbour(facts.dots)] - ballot.point
        self.tally = Tally(plot.point, facts.class_names, SIDE_PANEL, ballot.k)
        self.axis_names = Drawing(self._build_axis_names)
        self.gaps = plot.view.drawing(self._build_gaps)
        metres, millimetres, factor_text, winner_text = titles
        thousand, (metre, millimetre) = format_value(MILLIMETRES_PER_METRE), plot.symbols
        self.metres_title = Label(metres, xy(SIDE_PANEL.centre_x, 1.6), size=40, bold=True)
        self.millimetres_title = Label(
            millimetres, xy(SIDE_PANEL.centre_x, 3.2), size=34, bold=True
        )
        self.rate = Label(
            f"1 {metre} = {thousand} {millimetre}", xy(SIDE_PANEL.centre_x, 1.7), size=40
        )
        self.factor = Label(
            f"{factor_text} {thousand}",
            xy(SIDE_PANEL.centre_x, 1.7),
            size=40,
            colour=style.colours.measure,
            bold=True,
        )
        colour = style.colours.classes[facts.ballot_in_millimetres.winner]
        lines = 1 if can_fit_texts(SIDE_PANEL.width, [winner_text], 40) else 3
        verdict = name_in(
            SIDE_PANEL.width,
            winner_text,
            xy(SIDE_PANEL.centre_x, 1.7),
            size=56 - 8 * (lines - 1),
            colour=colour,
            lines=lines,
        )
        self.verdict = Drawing(verdict.copy)
        self.parts = [self.tally, self.axis_names, self.gaps, self.verdict]
        self.parts += [self.metres_title, self.millimetres_title, self.rate, self.factor]

    def zoom_in(self) -> Animation:
        bounds = replace_fields(PLOT, right=PLOT.right - 1.6)  # leaves space for an offset's label
        return self.plot.view.look_at(self.plot.facts.ballot, within=bounds, margin=0.2)

    def declare_winner(self, ballot: Ballot) -> Animation:
        return together(self.tally.highlight_winner(), self.plot.point.become(ballot.winner))

    def show_gaps(self) -> Animation:
        """Hide or dim the vote in metres, and show one neighbour's offset along each axis."""
        point = self.plot.point
        return together(
            self.tally.highlight_winner(False),
            point.become(None),
            vanish(self.tally, self.metres_title),
            dim(point.spokes, point.circle),
            appear(self.gaps),
        )

    def convert_unit(self) -> Animation:
        return together(
            self.plot.unit.jump_to(1, 0.7), after(0.3, write(self.millimetres_title, self.rate))
        )

    def flatten_circle(self) -> Animation:
        """Measure the second feature in millimetres, flattening the query's circle to a band."""
        plot, facts, point = self.plot, self.plot.facts, self.plot.point
        voters = facts.dots.points[facts.ballot_in_millimetres.neighbours]
        zoom_out = plot.view.look_at(voters, facts.ballot, within=PLOT, margin=0.45, seconds=1.4)
        return in_turn(
            vanish(self.rate, seconds=0.3),
            write(self.factor),
            after(0.3, vanish(self.gaps), dim(point.spokes, point.circle, to=1)),
            together(zoom_out, after(0.3, point.weights.to(UNIT_FACTORS[1], 2.4))),
        )

    def recount_votes(self) -> Animation:
        count = together(vanish(self.factor), self.tally.fill(0.7))
        declare = self.declare_winner(self.plot.facts.ballot_in_millimetres)
        return in_turn(count, together(declare, write(self.verdict)))

    def _build_axis_names(self) -> Iterator[Piece]:
        unit, muted = self.plot.unit, style.colours.muted
        opacity, position = abs(2 * unit().progress - 1), xy(PLOT.left - 0.36, PLOT.centre[1])
        yield from words(
            self.axis_texts[0], xy(PLOT.centre_x, PLOT.bottom - 0.32), colour=muted, max_width=8
        )
        name = words(
            self.axis_texts[1 + unit.current], xy(0, 0), colour=muted, max_width=6, opacity=opacity
        )
        yield from rotate_text(name, position)

    def _build_gaps(self) -> Iterator[Piece]:
        plot, colour = self.plot, style.colours.measure
        corners = plot.view.at(plot.point.data_position() + self.gap * [[0, 0], [1, 0], [1, 1]])
        yield Piece(build_polylines([corners]), line=colour, width=8, layer=Layer.LINES + 0.5)
        # The vertical offset's label goes beside its leg or, if it does not fit, past its end.
        (x_sign, y_sign), x = np.sign(self.gap), corners[1, 0]
        is_beside = (PLOT.right - x if x_sign > 0 else x - PLOT.left) > 3
        align: Align = "centre" if not is_beside else "left" if x_sign > 0 else "right"
        past_end = replace_fields(PLOT, left=PLOT.left + 1, right=PLOT.right - 1).clamp(
            corners[2] + xy(0, 0.65 * y_sign), 0.45
        )
        positions = (
            corners[:2].mean(axis=0) - xy(0, 0.45 * y_sign),
            corners[1:].mean(axis=0) + xy(0.3 * x_sign, 0) if is_beside else past_end,
        )
        x_text, y_text = (
            plot.format_length(abs(gap), feature) for feature, gap in enumerate(self.gap)
        )
        size = 34 + 14 * plot.unit().share(1)
        yield from add_plate(words(x_text, positions[0], size=34, colour=colour, bold=True))
        yield from add_plate(
            words(y_text, positions[1], align, size=size, colour=colour, bold=True)
        )


class Standardisation:
    """Reveals the standardisation formula step by step, and then applies it to `plot`."""

    def __init__(self, plot: UnitPlot, texts: Sequence[str]) -> None:
        self.plot, colours = plot, style.colours
        name, subtract, divide = texts
        self.name = Label(name, xy(SIDE_PANEL.centre_x, 3.3), size=52, bold=True)
        self.formula = Formula(STANDARDISATION, xy(SIDE_PANEL.centre_x, 0.35), 124, hidden=True)
        self.steps = (
            Label(subtract, xy(SIDE_PANEL.centre_x, 2.15), size=32, max_width=SIDE_PANEL.width),
            Label(
                divide,
                xy(SIDE_PANEL.centre_x, -1.7),
                size=32,
                colour=colours.measure,
                max_width=SIDE_PANEL.width,
            ),
        )
        self.bars = SpreadBars(plot)
        self.parts = [self.name, self.formula, self.bars, *self.steps]

    def show(self) -> Animation:
        return together(self.plot.point.become(None), after(0.45, write(self.name, self.bars)))

    def subtract_mean(self) -> Animation:
        return together(self.formula.reveal("gap"), write(self.steps[0]))

    def divide_by_spread(self) -> Animation:
        return together(self.formula.reveal(), write(self.steps[1]))

    def standardise_plot(self) -> Animation:
        return self.bars.standardise(1, self.plot.compute_standard_shot(PLOT, has_bars=True), 1.5)


class UnitComparison:
    """Two panels, in millimetres and in metres, whose votes agree once both are standardised."""

    def __init__(self, millimetres: UnitPlot, texts: Sequence[str]) -> None:
        self.millimetres, facts = millimetres, millimetres.facts
        self.metres = metres = UnitPlot(facts, millimetres.symbols)
        raw_shot = metres.view.compute_shot(
            facts.ballot, area=PANELS[1], within=exclude_bars(PANELS[1], has_bars=True), margin=0.1
        )
        metres.view.shot.set(raw_shot)
        metres.point.radius.set(1)
        metres.dots.opacities.set(np.full(len(facts.dots), NON_VOTER_OPACITY))
        millimetres_title, raw_title, standardised_title, heading = texts
        self.bars, self.tallies = SpreadBars(metres), Drawing(self._build_tallies)

        def get_metres_title() -> str:
            """Return the metres panel's title, raw or standardised, or "" during the transition."""
            old, new, _ = self.bars.is_standardised()
            return (raw_title, standardised_title)[old] if old == new else ""

        titles: list[Reactive[str]] = [millimetres_title, get_metres_title]
        self.titles = [
            Label(title, xy(area.centre_x, area.top + 0.3), size=32, max_width=area.width)
            for title, area in zip(titles, PANELS, strict=True)
        ]
        verdict = words(heading, xy(0, 3.5), size=40, bold=True, max_width=13.5)
        self.verdict = Drawing(
            (verdict + typeset_formula("=", xy(0, PANELS[0].centre[1]), 100)[""]).copy
        )
        self.annotations = [*self.titles, self.verdict, self.tallies]

    def show(self) -> Animation:
        return in_turn(
            self.millimetres.view.shot.to(self.millimetres.compute_standard_shot(PANELS[0]), 0.6),
            appear(*self.metres.parts, *self.titles, self.bars, self.tallies, seconds=0.3),
        )

    def standardise_metres(self) -> Animation:
        shot = self.metres.compute_standard_shot(PANELS[1], has_bars=True)
        return after(1.3, self.bars.standardise(0, shot, 1.3))

    def show_agreement(self) -> Animation:
        millimetres, metres = self.millimetres, self.metres
        from_metres, from_millimetres = millimetres.facts.standardised_ballots
        return together(
            vanish(self.bars, seconds=0.3),
            metres.view.shot.to(metres.compute_standard_shot(PANELS[1]), 0.6),
            write(self.verdict),
            metres.point.become(from_metres.winner),
            millimetres.point.become(from_millimetres.winner),
        )

    def _build_tallies(self) -> Iterator[Piece]:
        """Yield the vote counts under each panel, from the dots inside that panel's circle."""
        for plot, panel in zip((self.millimetres, self.metres), PANELS, strict=True):
            facts, y = plot.facts, panel.bottom - 0.55
            counts = np.bincount(facts.dots.labels[plot.point.find_voters()], minlength=2)
            for label, colour in enumerate(style.colours.classes):
                x = panel.left + panel.width * (0.25 + label / 2)
                name, size = fit_text(facts.class_names[label], 44, 1.65, bold=True)
                row = words(
                    f"{name}: {counts[label]}", xy(x + 0.3, y), size=size, colour=colour, bold=True
                )
                row.append(
                    build_class_mark(label, xy(compute_bounding_box(row).left - 0.42, y), 0.2)
                )
                yield from row
                if counts[label] > counts[1 - label]:
                    yield ring(build_rounded_outline(compute_bounding_box(row, 0.18)))
