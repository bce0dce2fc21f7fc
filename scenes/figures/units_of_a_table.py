"""A table's map with raw features, beside its map with standardised features."""

from collections.abc import Sequence

from manim import Animation

from knn.visual.axes import TICK_LABEL_MARGIN, build_axis_names, build_axis_ticks
from knn.visual.data import Facts, Scaling
from knn.visual.drawing import Drawing, Piece
from knn.visual.formulas import STANDARDISATION
from knn.visual.marks import Crosses, DotCloud, compute_dot_radius
from knn.visual.motion import after, appear, draw, in_turn, together, vanish, write
from knn.visual.paths import build_segments
from knn.visual.region_map import RegionMap
from knn.visual.signals import Choice
from knn.visual.stage import Viewport
from knn.visual.style import Area, Layer, Size, style, xy
from knn.visual.text import Formula, Label, name_in, words

PANELS = Area(-5.95, -0.25, -1.65, 2.45), Area(1.15, 6.85, -1.65, 2.45)
SINGLE_PANEL = Area(-5.95, 1.55, -1.65, 3.75)
SPREADS_AREA = Area(1.9, 6.9, -2.6, 3.75)


class ScalingPanel:
    """A plot of the decision regions from raw (`index` 0) or standardised (`index` 1) features.

    Both are drawn in the original units. `texts` are the title and the name of the error count.
    """

    def __init__(
        self, facts: Facts, index: int, axis_names: Sequence[str], texts: Sequence[str]
    ) -> None:
        comparison, self.area = facts.scaling_comparison, PANELS[index]
        self.view = view = Viewport(comparison.window, self.area, stretch=True)
        k, radius = Choice(comparison.k), 1.1 * compute_dot_radius(len(facts.dots))
        raw_dots = facts.dots.undo_scaling(facts.dataset.scaling)
        self.dots = DotCloud(view, raw_dots, radius=radius)
        self.new_dots = DotCloud(view, comparison.new, hollow=True, radius=radius)
        self.misclassified = comparison.evaluations[index].misclassified[comparison.k]
        self.crosses = Crosses(self.new_dots, comparison.evaluations[index], k)
        self.map = RegionMap(view, {comparison.k: comparison.contours[index]}, k)
        self.axes = Drawing(
            lambda: [
                *build_axis_names(view.area, axis_names, TICK_LABEL_MARGIN),
                *build_axis_ticks(view.area, view.shot(), Scaling.create_identity()),
            ]
        )
        self.plot = [view.create_backdrop(), self.axes, self.dots]
        self.title = Label(texts[0], xy(self.area.centre_x, 3.5), size=Size.HEADING, bold=True)
        score = f"{texts[1]}: {len(self.misclassified)}"
        position, accent = xy(self.area.centre_x, 2.85), style.colours.accent
        self.score = Drawing(name_in(self.area.width, score, position, size=30, colour=accent).copy)

    def show_map(self) -> Animation:
        return together(appear(*self.plot, self.map, seconds=0.9), write(self.title))

    def show_errors(self) -> Animation:
        """Replace the training dots with the new dots, and mark the misclassified ones."""
        swap_dots = together(vanish(self.dots), self.new_dots.pop_in(0.9))
        mark_errors = together(
            appear(self.crosses), self.new_dots.spotlight(self.misclassified, others=0.4)
        )
        return in_turn(swap_dots, together(mark_errors, write(self.score)))


class ScalingPanels:
    """The raw and standardised plots, the standard deviations, and the standardisation formula."""

    def __init__(self, facts: Facts, axis_names: Sequence[str], texts: Sequence[str]) -> None:

        *titles, score_name, formula_name, spreads_heading = texts
        self.raw, self.standardised = (
            ScalingPanel(facts, index, axis_names, (titles[index], score_name)) for index in (0, 1)
        )
        self.raw.view.shot.set(self.raw.view.compute_full_shot(SINGLE_PANEL))
        centre_x = PANELS[1].centre_x - 0.4
        self.rule = (
            Label(formula_name, xy(centre_x, 2.6), size=52, bold=True),
            Formula(STANDARDISATION, xy(centre_x, 0.3), 124),
        )
        self.spreads = self._build_spreads(facts, spreads_heading)

    def show_spreads(self) -> Animation:
        return together(write(self.spreads[0]), draw(self.spreads[1], seconds=1.6))

    def show_raw_map(self) -> Animation:
        shrink = self.raw.view.show_all(self.raw.area, 0.9)
        return in_turn(together(vanish(*self.spreads), shrink), self.raw.show_map())

    def show_standardised_map(self) -> Animation:
        return together(vanish(*self.rule, seconds=0.3), after(0.3, self.standardised.show_map()))

    @staticmethod
    def _build_spreads(facts: Facts, heading: str) -> tuple[Drawing, Drawing]:
        """Return the text and the bars of a chart of the features' standard deviations."""
        spreads = facts.scaling_comparison.standard_deviations
        colours = style.colours
        left = SPREADS_AREA.left + 0.2
        texts = words(heading, xy(left, 3.3), "left", size=Size.BODY, bold=True, max_width=4.8)
        bars = []
        for row, (name, spread) in enumerate(zip(facts.dataset.axis_names, spreads, strict=True)):
            position = xy(left, 1.45 - 2.6 * row)
            texts += name_in(
                4.8, name, position + xy(0, 0.65), "left", size=28, bold=False, lines=2
            )
            value = f"{float(f'{spread:.3g}'):,.15g}"
            texts += name_in(
                4.8, value, position - xy(0, 0.6), "left", size=40, colour=colours.measure
            )
            bar = build_segments(
                position, position + xy(max(0.04, 4.7 * spread / spreads.max()), 0)
            )
            bars.append(Piece(bar, line=colours.measure, width=30, layer=Layer.TEXT))
        return Drawing(texts.copy), Drawing(bars.copy)
