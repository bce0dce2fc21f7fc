from knn.visual.marks import Crosses
from knn.visual.motion import appear, in_turn, vanish, write
from knn.visual.scene import LessonScene
from scenes.figures.too_many import FullRangeChart, LargeKMap


class TooMany(LessonScene):
    """A small k overfits, and a k far beyond the slider's range underfits."""

    def construct(self) -> None:
        facts = self.facts
        board = self.board(k=facts.ks[-1], wide=True)
        score_names = self.words("one-training-mistake"), self.words("training-mistakes")
        large_k = LargeKMap(board, score_names)
        test_crosses = Crosses(board.new_dots, facts.new, board.k)
        curve_names = self.words("training-mistakes"), self.words("new-mistakes")
        chart = FullRangeChart(board, curve_names)
        self.add(large_k.regions, board.new_dots, test_crosses, board.slider)

        self.at(
            "beyond",
            vanish(board.new_dots, test_crosses),
            appear(board.dots, board.skeleton),
            large_k.extend_slider(),
        )
        self.at("lost", large_k.increase_k())
        self.at(
            "mistakes",
            vanish(large_k.vote_circle, board.skeleton),
            appear(large_k.crosses),
            write(large_k.score),
        )

        self.at(
            "curve", in_turn(vanish(board.slider, large_k.score, large_k.crosses), chart.show())
        )
        self.at("overfit", chart.show_smallest_k(self.words("overfitting")))
        self.at("underfit", chart.label_largest_k(self.words("underfitting")))
        self.at("between", chart.show_middle_k())
