from knn.visual.motion import after, appear, draw, in_turn, vanish, write
from knn.visual.scene import LessonScene
from scenes.figures.question import (
    ClassLegend,
    DigitSearch,
    FeatureAxes,
    QuestionPanel,
    build_title_card,
)


class Question(LessonScene):
    """A scanned digit is classified by its nearest scans; then the rule is applied to dots."""

    def construct(self) -> None:
        facts, board = self.facts, self.board(wide=True)
        dots, point, view, ballot = board.dots, board.point, board.view, facts.nearest_ballot
        view.shot.set(board.opening_shot)
        digit = DigitSearch(facts.handwriting, self.words("title"))
        axis_names = self.words("first-feature"), self.words("second-feature")
        features = FeatureAxes(board, *axis_names, self.words("scaling"))
        legend = ClassLegend(self.words("class-a"), self.words("class-b"), self.words("unlabelled"))
        panel = QuestionPanel(self.words("rule"))
        card = build_title_card(self.words("course"), self.logo()) if self.has_cue("course") else []
        self.add(*card or (digit.title, digit.scan))

        self.at("course")
        opening = in_turn(vanish(*card), appear(digit.title, digit.scan, digit.answer))
        self.at("scan", opening if card else write(digit.answer))
        self.at("lookalikes", digit.find_neighbours())
        self.at("reading", digit.count_votes())
        backdrop = appear(features.axes) if facts.table else draw(board.skeleton, seconds=1.3)
        self.at("arcs", digit.shrink_to(point.at), after(0.6, backdrop))
        self.at("scatter", dots.pop_in())

        self.at("features", vanish(board.skeleton), features.project_dot())
        if self.has_cue("scaling"):
            self.at(
                "scaling",
                vanish(features.projections),
                dots.clear_spotlight(),
                write(features.scaling_note),
            )
        self.at(
            "class-a",
            vanish(features.projections, features.scaling_note),
            legend.highlight_class(0, dots),
        )
        self.at("class-b", legend.highlight_class(1, dots))
        self.at(
            "point",
            vanish(features.axes, seconds=0.2),
            dots.spotlight([], others=0.45),
            point.pop_in(),
            write(legend.rows[2]),
            view.look_at(ballot, within=view.area, max_zoom=3.5),
        )
        self.at(
            "copy",
            write(panel.rule),
            in_turn(point.grow_circle(ballot), point.become(ballot.winner)),
        )
        self.at(
            "perfect",
            vanish(*legend.rows, seconds=0.25),
            vanish(point.circle),
            view.shot.to(board.opening_shot, 1.3),
            dots.clear_spotlight(),
            after(0.25, panel.show_score(self.words("on-these"), self.words("mistakes"))),
        )
        self.at(
            "question",
            point.radius.to(0, 0.01),
            point.become(None),
            dots.spotlight([], others=0),
            board.new_dots.pop_in(),
            after(0.3, panel.show_question(self.words("on-new"), self.words("best"))),
        )
        self.close(
            vanish(*legend.rows, *panel.parts, features.axes, board.new_dots),
            dots.clear_spotlight(),
        )
