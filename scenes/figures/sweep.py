"""The tags on the outvoted stray, and the k = 1 boundary overlaid on the map of a larger k."""

import numpy as np
from manim import Animation

from knn.visual.board import Board
from knn.visual.close_up import CloseUp
from knn.visual.data import Floats
from knn.visual.drawing import Drawing, Piece
from knn.visual.motion import after, draw, together, write
from knn.visual.paths import build_dashes, build_polylines
from knn.visual.style import Size, style, xy
from knn.visual.text import Tag, words


def build_own_vote_tag(stray: CloseUp, text: str) -> Tag:
    """Return a label with `text` that stays just above or below `stray`, for its own vote."""
    return Tag(text, at=lambda: _find_own_vote_position(stray), size=Size.SMALLEST)


def build_outcome_tag(stray: CloseUp, text: str) -> Tag:
    """Return a label with `text` above the circle of `stray`'s neighbours, or below if out of view.

    It stays clear of the tag from `build_own_vote_tag`.
    """
    view = stray.cloud.view

    def compute_position() -> Floats:
        bounds = view.area.exclude_captions().inset(0.5)
        own_vote_y = _find_own_vote_position(stray)[1]
        x, y = np.clip(stray.at[0], bounds.left + 1.9, bounds.right - 1.9), stray.at[1]
        offset = view.length(stray.ballot.radius) + 0.5
        above = max(min(y + offset, bounds.top), y + 0.75, own_vote_y + 0.75)
        below = max(min(y - offset, own_vote_y - 0.75), bounds.bottom)
        return xy(x, above if above <= bounds.top else below)

    return Tag(text, at=compute_position, size=Size.HEADING, max_width=7)


def _find_own_vote_position(stray: CloseUp) -> Floats:
    """Return a position above or below `stray`, whichever is farther from the other voters."""
    voters = stray.cloud.positions[stray.ballot.neighbours[1:]]
    candidates = stray.find_tag_position(0.85), stray.find_tag_position(-0.85)
    return max(
        candidates,
        key=lambda position: np.linalg.norm((voters - position) * xy(0.4, 1), axis=1).min(),
    )


class BoundaryOverlay:
    """The k = 1 decision boundary, dashed over that of the current k, with a legend for both."""

    def __init__(self, board: Board) -> None:
        view, self.rail = board.view, board.rail
        lines = board.facts.contours[1].boundary
        self.line = view.drawing(
            lambda: [
                Piece(build_dashes(map(view.at, lines), 0.09), line=style.colours.ink, width=4.5)
            ]
        )
        self.parts = [self.line]

    def show(self, small_k_texts: tuple[str, str], large_k_texts: tuple[str, str]) -> Animation:
        """Draw the k = 1 boundary and the legend. Each argument is a name and a description."""
        entries = (
            self._build_legend_entry(*small_k_texts, 0.9, True),
            self._build_legend_entry(*large_k_texts, -0.7, False),
        )
        self.parts += entries
        return together(
            draw(self.line, seconds=1.8),
            after(0.5, write(entries[0])),
            after(2.2, write(entries[1])),
        )

    def _build_legend_entry(
        self, name: str, description: str, y: float, is_dashed: bool
    ) -> Drawing:
        colours, left = style.colours, self.rail.left + 0.05
        line = [np.array([xy(left, y), xy(left + 0.75, y)])]
        pieces = [
            Piece(
                build_dashes(line, 0.09) if is_dashed else build_polylines(line),
                line=colours.ink,
                width=4,
            ),
            *words(name, xy(left + 0.95, y), "left", size=36, bold=True),
            *words(
                description,
                xy(left, y - 0.6),
                "left",
                size=Size.LABEL,
                colour=colours.muted,
                max_width=self.rail.width,
            ),
        ]
        return Drawing(lambda: pieces)
