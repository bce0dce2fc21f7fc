from knn.visual.data import TabularDataset
from knn.visual.motion import after, appear, in_turn, vanish, write
from knn.visual.scene import LessonScene
from scenes.figures.units import Standardisation, UnitComparison, UnitConversion, UnitPlot
from scenes.figures.units_of_a_table import ScalingPanels


class Units(LessonScene):
    """A feature's unit can change the vote, unless the features are standardised."""

    def construct(self) -> None:
        if isinstance(self.facts.dataset, TabularDataset):
            self.compare_scalings()
        else:
            self.compare_units()

    def compare_scalings(self) -> None:
        """Play the scene for tabular data: decision regions on raw and on standardised features."""
        axis_names = self.words("first-feature"), self.words("second-feature")
        label_names = ("as-measured", "standardised", "count", "standardise", "spreads")
        panels = ScalingPanels(self.facts, axis_names, [self.words(name) for name in label_names])
        self.add(*panels.raw.plot)

        self.at("ratio", panels.show_spreads())
        self.at("raw-map", panels.show_raw_map())
        self.at("raw-mistakes", panels.raw.show_errors())
        self.at("rule", write(*panels.rule))
        self.at("even-map", panels.show_standardised_map())
        self.at("even-mistakes", panels.standardised.show_errors())

    def compare_units(self) -> None:
        """Play the scene for generated data: one feature goes from metres to millimetres."""
        facts, unit_symbols = self.facts, (self.words("metre"), self.words("millimetre"))
        titles = [self.words(name) for name in ("metres", "millimetres", "factor", "wins")]
        axis_names = ("first-in-metres", "second-in-metres", "second-in-millimetres")
        steps = ("standardise", "subtract", "divide")
        captions = ("from-millimetres", "raw-metres", "from-metres", "new-vote")
        plot = UnitPlot(facts, unit_symbols)
        conversion = UnitConversion(plot, titles, [self.words(name) for name in axis_names])
        formula = Standardisation(plot, [self.words(name) for name in steps])
        comparison = UnitComparison(plot, [self.words(name) for name in captions])
        self.add(*plot.parts)

        self.at(
            "metres",
            conversion.zoom_in(),
            after(0.4, appear(conversion.axis_names, conversion.metres_title)),
        )
        self.at("circle", plot.grow_circle())
        self.at(
            "tally", in_turn(conversion.tally.fill(1.2), conversion.declare_winner(facts.ballot))
        )
        self.at("restate", in_turn(conversion.show_gaps(), after(0.6, conversion.convert_unit())))
        self.at("band", conversion.flatten_circle())
        self.at("flip", conversion.recount_votes())

        self.at("restore", vanish(*conversion.parts), formula.show())
        self.at("mean", formula.subtract_mean())
        self.at("spreads", formula.divide_by_spread())
        self.at("standardise", formula.standardise_plot())
        self.at("moral", vanish(*formula.parts, seconds=0.3), after(0.25, comparison.show()))
        self.at("unequal", comparison.standardise_metres())
        self.at("agree", comparison.show_agreement())
        self.close(vanish(*comparison.annotations))
