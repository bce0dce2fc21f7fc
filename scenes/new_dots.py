from knn.visual.marks import Crosses
from knn.visual.motion import after, appear, in_turn, vanish, write
from knn.visual.region_map import DotCounter
from knn.visual.scene import LessonScene
from scenes.figures.new_dots import ErrorCurves, IslandErrors, OtherTestSets


class NewDots(LessonScene):
    """On a test set, k = 1 loses its perfect score."""

    def construct(self) -> None:
        facts, board = self.facts, self.board(k=1, wide=True)
        training_errors = board.training_mistakes.set_row(0)
        test_errors = board.new_mistakes.set_row(1.3)
        dots, crosses = board.new_dots, Crosses(board.new_dots, facts.new, board.k)
        counter = DotCounter(dots, facts.new.misclassified[1])
        island_errors = IslandErrors(board, self.words("inside"))
        curve_names = self.words("training-mistakes"), self.words("new-mistakes")
        curves = ErrorCurves(board, crosses, self.words("mistakes-axis"), curve_names)
        other_sets = OtherTestSets(curves, facts)
        set_legend = board.build_set_legend(self.words("test-set"), row=1.4, hollow=True)
        self.add(board.regions, board.dots, board.slider, training_errors)

        self.at(
            "arrive",
            board.dots.spotlight([], others=0),
            after(0.6, dots.pop_in(seconds=2.2), write(set_legend)),
        )
        self.at(
            "crosses",
            vanish(set_legend),
            appear(crosses),
            in_turn(counter.count(), write(test_errors)),
        )
        if self.has_cue("inside", "strays"):
            self.at("inside", vanish(counter.numbers, seconds=0.3), island_errors.count_errors())
            self.at("strays", island_errors.reveal_strays())

        self.at("chart", in_turn(island_errors.hide(counter.numbers), curves.show(), overlap=0.5))
        self.through("curves", curves.trace_curves())
        self.at("stops", in_turn(curves.fill_frame(), curves.mark_stops()))
        self.at(
            "perfect",
            curves.clear_notes(),
            curves.annotate_start(facts.training, self.words("perfect")),
        )
        self.at("worst", curves.annotate_start(facts.new, self.words("worst")))

        self.at("lowest", curves.hide_training())
        if self.has_cue("best"):
            self.at("best", other_sets.mark_lowest(self.words("lowest")))
        self.through("others", other_sets.show_curves(self.words("other-sets")))
        self.at("average", other_sets.show_average(self.words("average")))
        self.close(vanish(*other_sets.parts), curves.hide(), curves.restore_map(), cue="moral")
