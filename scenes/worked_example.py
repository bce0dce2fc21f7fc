from knn.visual.motion import after, appear, in_turn, vanish
from knn.visual.scene import LessonScene
from scenes.figures.worked_example import AnswerRow, DistanceTable, GridPlot
from scenes.figures.worked_example_symbols import VoteFormulas


class WorkedExample(LessonScene):
    """k-NN by hand on six dots: the predictions for three values of k, and the rule for a tie."""

    def construct(self) -> None:
        first, second, third = self.facts.worked_example.ballots
        class_names = self.facts.class_names
        plot = GridPlot(self.facts.worked_example)
        headings = [self.words(name) for name in ("dot", "class", "distance")]
        table = DistanceTable(plot, class_names, headings)
        answers = AnswerRow(plot, table, class_names)
        formulas = VoteFormulas(third, self.words("indices"), self.words("mode"))
        self.add(*plot.parts)

        self.at("dots", appear(plot.numbers))
        self.at("one-distance", plot.measure_distance())
        self.at("measure", in_turn(plot.move_left(), table.fill_rows()))
        self.at("sort", table.sort_rows())
        self.at("first", answers.show_answer(first))
        self.at("ask-second", answers.show_question(second))
        self.at("second", answers.show_answer(second))
        self.at("ask-third", answers.show_question(third))
        self.at("third", answers.show_answer(third))
        self.at("indices", answers.hide(), table.hide(), after(0.45, formulas.show_neighbour_set()))
        self.at("formula", formulas.show_vote())
        self.at(
            "slide", formulas.hide(), after(0.35, table.show_nearest_pair()), plot.move_to_tie()
        )
        self.at("tie", plot.break_tie(), table.break_tie(self.words("tie")))
        self.close(vanish(table, table.headings, table.tie_rule, plot.numbers))
