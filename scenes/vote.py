from knn.visual.motion import after, in_turn, together, vanish, write
from knn.visual.scene import LessonScene
from knn.visual.style import WIDE
from scenes.figures.vote import DistanceTriangle, VoteCount


class Vote(LessonScene):
    """The grey (query) point takes the majority class of its k nearest dots."""

    def construct(self) -> None:
        board, ballot = self.board(wide=True), self.facts.ballot
        dots, point = board.dots, board.point
        board.view.shot.set(board.opening_shot)
        count = VoteCount(board)
        end_names = self.words("the-point"), self.words("a-dot")
        triangle = DistanceTriangle(board, self.words("distance"), self.words("general"), end_names)
        self.add(dots, point.mark)

        self.through(
            "circle",
            in_turn(
                together(count.zoom_in(), dots.spotlight([])),
                together(point.grow_circle(ballot, seconds=2.2), write(count.k_label)),
            ),
        )
        self.at("spokes", point.draw_spokes())
        self.at("tally", count.tally.fill())
        self.at("winner", count.declare_winner())
        self.at("name", count.show_name(self.words("name")))
        self.at("even", count.show_tie(self.words("even")))
        self.at("odd", count.break_tie(self.words("odd")))

        self.at("spoke", in_turn(count.hide(), triangle.highlight_spoke()))
        self.at("triangle", triangle.draw_gaps())
        self.at("squares", triangle.square_gaps())
        self.at("root", triangle.take_root())
        self.at("general", triangle.generalise_formula())
        self.close(
            vanish(*triangle.parts),
            count.hide(),
            after(0.3, board.view.show_all(WIDE), dots.clear_spotlight(), point.size.to(1)),
            cue="elsewhere",
        )
