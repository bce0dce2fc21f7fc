"""The plot, slider and readouts that the scenes share, so that they join without a jump."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from manim import VMobject

from knn.model.facts import Facts
from knn.model.tabular import TabularDataset
from knn.visual.axes import TICK_LABEL_MARGIN, build_axis_names
from knn.visual.drawing import Drawing
from knn.visual.marks import DotCloud, build_class_mark, create_skeleton
from knn.visual.query import GreyPoint
from knn.visual.readouts import Readout, Slider, get_row_position
from knn.visual.region_map import IslandRings, RegionMap
from knn.visual.signals import Choice
from knn.visual.stage import Shot, Viewport
from knn.visual.style import FRAME, OPENING_AREA, PANEL, PLOT, RAIL, WIDE, Area, Size, style, xy
from knn.visual.text import words


class Board:
    """The plot, k slider and counters that scenes share. Get one from `self.board(k)`.

    Each part is created on first use, and is not visible until the scene adds or animates it.
    """

    def __init__(self, facts: Facts, label: Callable[[str], str], k: int, wide: bool) -> None:
        self.facts = facts
        """The lesson's facts, as in `self.facts`."""
        self.words = label
        """The function that returns a label's text from the script, as `self.words` does."""
        self.k = Choice(k)
        """The `Choice` for the number of neighbours, which the slider changes."""
        self.view = Viewport(facts.window, WIDE if wide else PLOT)
        """The `Viewport`, which starts in `WIDE` on a wide board, and otherwise in `PLOT`."""
        self.rail = RAIL if wide else PANEL
        """The `Area` for the slider and the readouts: `RAIL` on a wide board, or else `PANEL`."""

    @cached_property
    def plot(self) -> Drawing:
        """The background and border of the plot."""
        return self.view.create_backdrop()

    @cached_property
    def axes(self) -> Drawing:
        """The feature names below and left of the plot. They fit only if `wide` was False."""
        names = self.words("first-feature"), self.words("second-feature")
        return Drawing(list(build_axis_names(self.view.area, names)).copy)

    @cached_property
    def dots(self) -> DotCloud:
        """The training dots, as solid marks."""
        return DotCloud(self.view, self.facts.dots)

    @cached_property
    def new_dots(self) -> DotCloud:
        """The new dots (the test set), as hollow marks."""
        return DotCloud(self.view, self.facts.dataset.new, hollow=True)

    @cached_property
    def skeleton(self) -> Drawing:
        """The curves around which generated dots are scattered. It is empty for a table."""
        return create_skeleton(self.view, self.facts.dataset)

    @property
    def scatter(self) -> list[VMobject]:
        """The scatter plot's background, axis names and training dots, to pass to `self.add`."""
        return [self.plot, self.axes, self.dots]

    def build_set_legend(self, name: str, row: float, hollow: bool = False) -> Drawing:
        """Return a legend for the training or test set: both class marks above the text `name`.

        It goes in `row` of the column beside the plot, where row 0 is the first below the slider.
        Pass `hollow=True` for the new dots.
        """
        position = get_row_position(self.rail, row)
        pieces = [
            build_class_mark(label, position + xy(label - 0.5, 0), 0.22, hollow) for label in (0, 1)
        ]
        name_position = position - xy(0, 0.7)
        pieces += words(name, name_position, size=Size.BODY, bold=True, max_width=self.rail.width)
        return Drawing(pieces.copy)

    @property
    def opening_area(self) -> Area:
        """The area between the axes in the first scatter plot. Tabular data insets it for ticks."""
        margin = TICK_LABEL_MARGIN if isinstance(self.facts.dataset, TabularDataset) else 0
        area = OPENING_AREA
        return replace(area, left=area.left + margin, bottom=area.bottom + margin)

    @property
    def opening_shot(self) -> Shot:
        """The camera state that shows the training dots, the query point and a legend."""
        area = replace(FRAME, right=OPENING_AREA.right + 0.3)
        subjects = self.facts.dots.points, self.facts.ballot.point
        return self.view.compute_shot(*subjects, area=area, within=self.opening_area, margin=0.25)

    @cached_property
    def point(self) -> GreyPoint:
        """The grey (query) point. It is not a mobject: add its `mark`."""
        return GreyPoint(self.dots, self.facts.ballot.point)

    @cached_property
    def slider(self) -> Slider:
        """The slider for k, at the top of the column beside the plot."""
        return Slider(self.k, self.facts.ks, self.rail)

    @cached_property
    def regions(self) -> RegionMap:
        """The decision regions at the current k."""
        return RegionMap(self.view, self.facts.contours, self.k)

    @cached_property
    def rings(self) -> IslandRings:
        """A numbered ring around each island at the current k."""
        return IslandRings(self.view, self.facts.island_badges, self.k)

    @cached_property
    def islands(self) -> Readout:
        """The on-screen count of islands at the current k, in row 0 below the slider."""
        names = self.words("one-island"), self.words("islands")
        return Readout(names, self.facts.islands, self.k, self.rail, 0)

    @cached_property
    def training_mistakes(self) -> Readout:
        """The on-screen count of training errors at the current k, in row 1 below the slider."""
        names = self.words("one-training-mistake"), self.words("training-mistakes")
        return Readout(names, self.facts.training.mistakes, self.k, self.rail, 1)

    @cached_property
    def new_mistakes(self) -> Readout:
        """The on-screen count of test errors at the current k, in row 2 below the slider."""
        names = self.words("one-new-mistake"), self.words("new-mistakes")
        return Readout(names, self.facts.new.mistakes, self.k, self.rail, 2, style.colours.accent)
