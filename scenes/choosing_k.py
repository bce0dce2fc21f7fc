from knn.visual.close_up import CloseUp
from knn.visual.motion import after, appear, dim, draw, in_turn, vanish
from knn.visual.scene import LessonScene
from scenes.figures.choosing_k import LeftOutVote, ScoreChart


class ChoosingK(LessonScene):
    """Leave-one-out cross-validation scores each k without a test set."""

    def construct(self) -> None:
        board = self.board(k=1, wide=True)
        dots, training_errors = board.dots, board.training_mistakes.set_row(0)
        stray = CloseUp(self.facts, dots, board.k)
        left_out = LeftOutVote(board, stray, (self.words("one-left-out"), self.words("left-out")))
        curve_names = self.words("training-mistakes"), self.words("left-out")
        chart = ScoreChart(self.facts, self.words("mistakes-axis"), curve_names)
        self.add(left_out.regions, dots, board.slider, training_errors)

        self.at("ask", after(1.2, stray.zoom_in()))
        self.at(
            "forbid",
            dots.spotlight([stray.dot]),
            in_turn(draw(stray.loop), left_out.strike_self_vote()),
        )
        self.at("others", left_out.ask_nearest_other(), dim(training_errors, to=0.35))
        self.at(
            "collapse",
            vanish(*left_out.parts, seconds=0.3),
            appear(left_out.crosses, left_out.score),
            left_out.errors.count(),
        )

        map_parts = (
            dots,
            left_out.crosses,
            left_out.errors.numbers,
            board.slider,
            training_errors,
            left_out.score,
        )
        self.at("curve", in_turn(vanish(*map_parts), chart.trace_curves(), overlap=0.3))
        self.at("pick", chart.highlight_good_ks(self.words("good")))
        self.at("name", chart.show_name(self.words("name")))
