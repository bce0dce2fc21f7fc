"""The worked example's vote in mathematical notation."""

from collections.abc import Iterator

from manim import Animation

from knn.visual.data import Ballot, replace_fields
from knn.visual.drawing import Drawing, Piece
from knn.visual.formulas import VOTE
from knn.visual.marks import build_class_mark
from knn.visual.motion import in_turn, vanish, write
from knn.visual.style import style, xy
from knn.visual.text import Formula, Label, typeset_formula
from scenes.figures.worked_example import TABLE

FORMULA_POSITION, CAPTION_POSITION, VOTES_POSITION = (xy(TABLE.centre_x, y) for y in (1.6, 0.5, -1))


class VoteFormulas:
    """Two formulas, shown in turn by the plot: the set of neighbours, and their majority vote."""

    def __init__(self, ballot: Ballot, set_caption: str, vote_caption: str) -> None:
        self.ballot = ballot
        members = ", ".join(str(dot + 1) for dot in ballot.neighbours)
        set_source = f"I_{ballot.k} (point(bold(x))) = {{{members}}}"
        self.neighbour_set = Formula(set_source, FORMULA_POSITION, 78), build_caption(set_caption)
        self.vote = (
            Formula(VOTE, FORMULA_POSITION, 68),
            build_caption(vote_caption),
            Drawing(self._build_votes),
        )

    def show_neighbour_set(self) -> Animation:
        return write(*self.neighbour_set)

    def show_vote(self) -> Animation:
        return in_turn(vanish(*self.neighbour_set, seconds=0.3), write(*self.vote))

    def hide(self) -> Animation:
        return vanish(*self.vote, seconds=0.35)

    def _build_votes(self) -> Iterator[Piece]:
        for rank, label in enumerate(self.ballot.labels):
            yield build_class_mark(
                label, VOTES_POSITION + xy(0.68 * (rank - self.ballot.k) + 1.1, 0), 0.22
            )
        yield from typeset_formula("arrow.r", VOTES_POSITION + xy(1.25, 0), 64)[""]
        winner = build_class_mark(self.ballot.winner, VOTES_POSITION + xy(2.2, 0), 0.36)
        yield replace_fields(winner, line=style.colours.ink, width=4)


def build_caption(text: str) -> Label:
    return Label(text, CAPTION_POSITION, size=30, colour=style.colours.muted, max_width=6.3)
