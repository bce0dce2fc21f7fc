from knn.visual.close_up import CloseUp
from knn.visual.marks import Crosses
from knn.visual.motion import after, appear, draw, in_turn, together, vanish, write
from knn.visual.region_map import DotCounter
from knn.visual.scene import LessonScene
from scenes.figures.training import ScoreCaveat, SelfVotes


class Training(LessonScene):
    """A training dot is its own nearest neighbour, so k = 1 makes no training errors."""

    def construct(self) -> None:
        facts, stop = self.facts, self.facts.stops[0]
        board = self.board(k=facts.ks[-1], wide=True)
        slider, dots, view = board.slider, board.dots, board.view
        score = board.training_mistakes.set_row(0)
        stray = CloseUp(facts, dots, board.k)
        votes = SelfVotes(board, stray, self.words("itself"))
        crosses = Crosses(dots, facts.training, board.k)
        counter = DotCounter(dots, facts.training.misclassified[stop])
        caveat = ScoreCaveat(score, self.words("stored"))
        legend = board.build_set_legend(self.words("training-set"), row=0.2)
        self.add(board.regions, dots, slider)

        self.at("rewind", slider.jump_to(1), after(1.5, write(legend)))
        self.at("lens", vanish(legend), stray.zoom_in(), after(1, draw(stray.ring, seconds=0.5)))
        self.at("itself", vanish(stray.ring), dots.spotlight([stray.dot]), votes.show_one_loop())
        self.at(
            "readout",
            vanish(stray.loop, votes.distance_tag),
            dots.clear_spotlight(),
            appear(crosses),
            in_turn(view.show_all(seconds=1.2), votes.show_all_loops(), write(score), overlap=0.3),
        )

        self.at("outvoted", vanish(votes.loops), slider.slide_to(stop, crosses))
        if self.has_cue("crosses"):
            self.at("crosses", counter.count())
        self.at(
            "zero",
            vanish(counter.numbers, seconds=0.2),
            dots.clear_spotlight(),
            in_turn(together(view.show_all(), slider.jump_to(1)), draw(caveat.ring, seconds=0.5)),
        )
        self.at("stored", votes.show_all_loops(), write(caveat.reason))
        self.close(vanish(votes.loops, crosses, caveat.ring, caveat.reason))
