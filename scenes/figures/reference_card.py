"""The card's formulas, maps and advice. The camera visits each group, and then zooms out."""

from collections.abc import Iterator, Sequence

import numpy as np
from manim import Animation

from knn.visual.data import Bounds, Facts, Floats, replace_fields
from knn.visual.drawing import Drawing, PathMobject, Piece, fade_pieces
from knn.visual.formulas import AVERAGE, DISTANCE, NEIGHBOUR_SET, VOTE
from knn.visual.marks import DotCloud, build_class_mark, compute_dot_radius
from knn.visual.motion import appear, in_turn, together, write
from knn.visual.paths import build_polylines, build_rectangles, build_rounded_outline
from knn.visual.region_map import RegionMap
from knn.visual.signals import Choice
from knn.visual.stage import Shot, Viewport
from knn.visual.style import FRAME, Area, Layer, style, xy
from knn.visual.text import compute_bounding_box, typeset_formula, words

STEP_AREAS = Area(-6.95, -1, 1.12, 3.1), Area(-6.95, -1, -0.75, 1.02), Area(-6.95, -1, -2.68, -0.85)
MAPS_AREA, ADVICE_AREA = Area(-0.8, 6.95, 0.3, 2.15), Area(-0.8, 6.95, -2.68, 0.1)
CAMERA_AREA, ICON_HALF_SIZE = Area(-6.6, 6.6, -2.5, 3.7), xy(0.85, 0.5)
EDGE_FADE = 0.6  # the distance outside the frame at which an entry is fully transparent


class CardEntry(Drawing):
    """One item of the summary card: the paths `pieces`, which follow the camera `view`."""

    def __init__(self, pieces: list[Piece], view: Viewport) -> None:
        self.pieces, self.view, self.box = pieces, view, compute_bounding_box(pieces)
        super().__init__(self._build_projected_pieces, clip=FRAME)

    def _project_box(self, box: Area) -> Area:
        return Area.from_points(self.view.at(np.array([box.low, box.high])))

    def _build_projected_pieces(self) -> Iterator[Piece]:
        box = self._project_box(self.box)
        bounds = FRAME.exclude_captions()
        zoom = self.view.length(1)
        overflow = max(0, *(bounds.low - box.low), *(box.high - bounds.high))
        projected_metadata = {
            metadata: replace_fields(
                metadata, size=metadata.size * zoom, box=self._project_box(metadata.box)
            )
            for metadata in {piece.text_metadata for piece in self.pieces}
            if metadata
        }
        for piece in fade_pieces(self.pieces, 1 - overflow / EDGE_FADE):
            yield replace_fields(
                piece,
                points=self.view.at(piece.points),
                width=piece.width * (zoom if piece.text_metadata else zoom**0.5),
                text_metadata=piece.text_metadata and projected_metadata[piece.text_metadata],
            )


class Card:
    """The printable summary card: its formulas, plots and advice, and a camera that views them."""

    def __init__(self, facts: Facts, title: str) -> None:
        self.facts, self.view = facts, Viewport(Bounds(FRAME.low[:2], FRAME.high[:2]), FRAME)
        self.title = CardEntry(
            words(title, xy(0, 3.55), size=40, bold=True, max_width=13), self.view
        )
        self.entries: list[CardEntry] = []

    def add_steps(self, names: Sequence[str], neighbour_set_text: str) -> list[CardEntry]:
        """Add and return the card's distance, vote and average formulas, headed by `names`.

        `neighbour_set_text` explains the symbol for the k nearest neighbours, below the vote's
        formula.
        """
        entries = []
        for area, name, source in zip(STEP_AREAS, names, (DISTANCE, VOTE, AVERAGE), strict=True):
            position = area.centre - xy(0, 0.24)
            pieces = [build_plate(area)]
            pieces += words(
                name, xy(area.centre_x, area.top - 0.33), bold=True, max_width=area.width
            )
            if source == VOTE:
                pieces += typeset_formula(f"{NEIGHBOUR_SET}:", position - xy(1.15, 0.3), 42)[""]
                pieces += words(
                    neighbour_set_text, position - xy(0.4, 0.3), "left", size=24, max_width=3.3
                )
                position = position + xy(0, 0.22)
            entries.append(CardEntry(pieces + typeset_formula(source, position, 45)[""], self.view))
        return self._register_entries(entries)

    def add_maps(self, verdicts: Sequence[str]) -> list[CardEntry]:
        """Add and return decision region plots for three values of k, captioned by `verdicts`."""
        facts, width, entries = self.facts, MAPS_AREA.height * 4 / 3, []
        ks, contours = (1, facts.recommended_k, facts.far_k), facts.contours | facts.far_contours
        lefts = np.linspace(MAPS_AREA.left, MAPS_AREA.right - width, len(ks))
        for left, k, verdict in zip(lefts, ks, verdicts, strict=True):
            area = replace_fields(MAPS_AREA, left=left, right=left + width)
            view = Viewport(facts.window, area, stretch=True)
            dots = DotCloud(view, facts.dots, radius=0.8 * compute_dot_radius(len(facts.dots)))
            mobjects = (*RegionMap(view, contours, Choice(k)), *dots)
            pieces = [mobject.piece for mobject in mobjects if isinstance(mobject, PathMobject)]
            caption = words(f"k = {k}", xy(area.centre_x, area.top + 0.73), bold=True)
            caption += words(verdict, xy(area.centre_x, area.top + 0.27), size=26)
            entries.append(CardEntry(pieces + caption, self.view))
        return self._register_entries(entries)

    def add_advice(self, texts: Sequence[str]) -> list[CardEntry]:
        """Add and return the advice on cost, scaling and choosing k, each under an icon."""
        entries, column_width = [], ADVICE_AREA.width / len(texts)
        icon_builders = self._build_cost_icon, self._build_scaling_icon, self._build_score_icon
        for column, (text, build_icon) in enumerate(zip(texts, icon_builders, strict=True)):
            position = xy(ADVICE_AREA.left + (column + 0.5) * column_width, ADVICE_AREA.top - 0.7)
            lines = words(text, position - xy(0, 1.35), size=24, max_width=column_width - 0.15)
            entries.append(CardEntry(build_icon(position) + lines, self.view))
        return self._register_entries(entries)

    def show_entry(self, entry: CardEntry, group: Sequence[CardEntry] = ()) -> Animation:
        """Fade in the card's `entry`, and move the camera to the entries in `group`, if any."""
        if not group:
            return write(entry)
        # Pass through a shot that includes the previous entry, so that the frame is never empty.
        previous = self.entries[self.entries.index(entry) - 1]
        shots = self.compute_shot([previous, *group]), self.compute_shot(group)
        return together(in_turn(*(self.view.shot.to(shot, 0.45) for shot in shots)), write(entry))

    def compute_shot(self, entries: Sequence[CardEntry]) -> Shot:
        """Return the most zoomed-in camera state that shows all of `entries`."""
        corners = np.array([(entry.box.low, entry.box.high) for entry in entries]).reshape(-1, 3)
        return self.view.compute_shot(corners[:, :2], within=CAMERA_AREA, margin=0)

    def show_all(self) -> Animation:
        return together(self.view.show_all(seconds=0.8), appear(*self.entries))

    def _register_entries(self, entries: list[CardEntry]) -> list[CardEntry]:
        self.entries += entries
        return entries

    def _build_cost_icon(self, centre: Floats) -> list[Piece]:
        dots = self.facts.dots
        marks = zip(dots.labels, fit_to_icon(dots.points, centre), strict=True)
        return [
            replace_fields(build_class_mark(label, position, 0.03), line=None)
            for label, position in marks
        ]

    @staticmethod
    def _build_scaling_icon(centre: Floats) -> list[Piece]:
        """Return an icon of bars for two features' standard deviations, unequal and then equal."""
        colours = style.colours
        bases = centre + ICON_HALF_SIZE * [xy(x, -1) for x in (-1, -0.62, 0.38, 0.76)]
        tops = bases + ICON_HALF_SIZE * [xy(0.24, height) for height in (0.25, 2, 1.1, 1.1)]
        arrow = centre + ICON_HALF_SIZE * [xy(0.06, -0.3), xy(0.18, -0.45), xy(0.06, -0.6)]
        return [
            Piece(build_rectangles(bases[:2], tops[:2]), colours.muted),
            Piece(
                build_polylines([arrow, arrow[1] - ICON_HALF_SIZE * [xy(0.38, 0), xy(0, 0)]]),
                line=colours.ink,
            ),
            Piece(build_rectangles(bases[2:], tops[2:]), colours.measure),
        ]

    def _build_score_icon(self, centre: Floats) -> list[Piece]:
        """Return an icon of the leave-one-out error curve, with each near-best k shaded."""
        evaluation, colours = self.facts.leave_one_out, style.colours
        counts = np.array(list(evaluation.mistakes.items()), dtype=float)
        maxima, good_ks = np.maximum(counts.max(axis=0), 1), np.array(evaluation.good_ks)
        origin, size = centre - ICON_HALF_SIZE, 2 * ICON_HALF_SIZE
        curve = origin + size * np.column_stack([counts / maxima, np.zeros(len(counts))])
        lefts, rights = (
            origin + size * np.outer(np.minimum(ks / maxima[0], 1), xy(1, 0))
            for ks in (good_ks - 1, good_ks + 1)
        )
        bands = build_rectangles(lefts, rights + size * xy(0, 1))
        axes = origin + size * [xy(0, 1), xy(0, 0), xy(1, 0)]
        return [
            Piece(bands, colours.accent, opacity=0.25, layer=Layer.SURFACE),
            Piece(build_polylines([axes]), line=colours.muted, width=2),
            Piece(build_polylines([curve]), line=colours.ink),
        ]


def fit_to_icon(points: Floats, centre: Floats) -> Floats:
    """Return `points` scaled along each axis to fill an icon at `centre`."""
    fractions = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    return centre + ICON_HALF_SIZE * np.column_stack([2 * fractions - 1, np.zeros(len(points))])


def build_plate(area: Area) -> Piece:
    colours = style.colours
    return Piece(build_rounded_outline(area), colours.surface, colours.rule, 2, layer=Layer.SURFACE)
