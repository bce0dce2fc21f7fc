from knn.visual.close_up import CloseUp
from knn.visual.motion import after, appear, draw, in_turn, vanish, write
from knn.visual.scene import LessonScene
from scenes.figures.sweep import BoundaryOverlay, build_outcome_tag, build_own_vote_tag


class Sweep(LessonScene):
    """The slider steps through every odd k, and the islands disappear."""

    def construct(self) -> None:
        board = self.board(k=1, wide=True)
        slider, dots = board.slider, board.dots
        stray, overlay = CloseUp(self.facts, dots, board.k), BoundaryOverlay(board)
        outcome = build_outcome_tag(stray, self.words("outvoted"))
        own_vote = build_own_vote_tag(stray, self.words("own-vote"))
        first, second, third, last = self.facts.stops
        self.add(board.regions, board.rings, dots, slider, board.islands)

        self.at(
            "ready", vanish(board.rings), stray.zoom_in(), after(1, draw(stray.ring, seconds=0.5))
        )
        self.at(
            "first-stop",
            dots.spotlight(stray.ballot.neighbours, others=0.18),
            appear(stray.votes, own_vote),
            in_turn(slider.slide_to(first).set_run_time(2.6), write(outcome), overlap=0.25),
        )
        self.at(
            "count",
            vanish(stray.votes, stray.ring, own_vote, outcome, seconds=0.3),
            dots.clear_spotlight(),
            in_turn(board.view.show_all(seconds=1.2), board.rings.count(seconds=0.6)),
        )
        self.at("second-stop", slider.slide_to(second))
        self.at("third-stop", slider.slide_to(third))
        self.at("last-stop", slider.slide_to(last))

        small = self.words("small"), self.words("small-effect")
        large = self.words("large"), self.words("large-effect")
        self.at(
            "ghost",
            vanish(board.islands),
            dots.spotlight(self.facts.strays, others=0.4),
            overlay.show(small, large),
        )
        self.close(vanish(board.rings, board.islands, *overlay.parts), dots.clear_spotlight())
