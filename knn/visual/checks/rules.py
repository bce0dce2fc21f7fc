"""The layout rules, which find the violations in the geometry of one frame.

A *mark* here is any shape that is not text.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache

import numpy as np
from manim import ManimColor, Mobject, VMobject

from knn.config.colours import MIN_MARK_CONTRAST, MIN_TEXT_CONTRAST, compute_contrast
from knn.model.arrays import Floats, Ints, Mask
from knn.visual.checks.background import sample_background
from knn.visual.checks.frame_geometry import MIN_OPAQUE_ALPHA, FrameGeometry, TextBlock
from knn.visual.drawing import PathMobject
from knn.visual.exemptions import Check
from knn.visual.style import CAPTION_STRIP_TOP, FRAME, Size, style

TEXT_SAMPLE_COUNT, MARK_SAMPLE_COUNT = 15, 3  # points at which contrast is measured
TOLERANCE = 0.01  # frame units: about a pixel
COLOUR_TOLERANCE = 0.002  # half a level of an 8-bit channel
FRAME_LOW, FRAME_HIGH = FRAME.low[:2], FRAME.high[:2]
POSITION_DESCRIPTIONS = {
    Check.EDGE: "is outside the frame",
    Check.CAPTIONS: "is in the caption strip",
}

type ViolationKey = tuple[Check, frozenset[str]]


@dataclass(frozen=True, eq=False)
class Violation:
    """A failed layout check, on one object or, for an overlap, on two."""

    check: Check
    object_names: tuple[str, ...]  # as they appear in a message
    description: str  # the predicate of a sentence about the first object
    boxes: tuple[tuple[Floats, Floats], ...]  # each object's low and high corners in the frame
    texts: tuple[str, ...] = ()  # for finding the line of a label in the script

    @property
    def key(self) -> ViolationKey:
        """The check and the object names, which identify the same violation in different frames."""
        return self.check, frozenset(self.object_names)


def find_static_violations(geometry: FrameGeometry) -> Iterator[Violation]:
    """Yield the position, text size, contrast and overlap violations in a still frame."""
    frame = _SampledFrame(geometry, include_marks=True)
    yield from frame.check_text_positions(is_animated=False)
    yield from frame.check_text_sizes()
    yield from frame.check_text_contrast()
    yield from _check_overlaps(frame.visible_blocks)
    yield from frame.check_mark_positions()
    yield from frame.check_mark_contrast()


def find_animated_violations(
    geometry: FrameGeometry, morphing_mobjects: Set[Mobject]
) -> Iterator[Violation]:
    """Yield the position, contrast and overlap violations by text in a frame of an animation.

    Text in `morphing_mobjects`, which are being transformed into others, is allowed to overlap.
    """
    if geometry.text_blocks:
        frame = _SampledFrame(geometry, include_marks=False)
        yield from frame.check_text_positions(is_animated=True)
        yield from frame.check_text_contrast()
        yield from _check_overlaps(
            [block for block in frame.visible_blocks if morphing_mobjects.isdisjoint(block.shapes)]
        )


class _SampledFrame:
    """Runs layout checks on one frame, using the background colour at a few points of each shape.

    Non-text shapes (marks) are checked only if `include_marks`. A *run* is the glyphs of one text
    block that have the same colour.
    """

    def __init__(self, geometry: FrameGeometry, include_marks: bool) -> None:
        self._geometry = geometry
        # Maps the index of a mark, which the arrays below use, to that of its shape.
        self._marks = marks = np.flatnonzero(
            ~geometry.is_glyph & (geometry.sizes > TOLERANCE) & include_marks
        )
        self._runs = [
            (block, glyphs) for block in geometry.text_blocks for glyphs in self._split_runs(block)
        ]
        text_points = np.array([self._select_points(run) for _, run in self._runs], int).ravel()
        fractions = (np.arange(MARK_SAMPLE_COUNT) + 0.5) / MARK_SAMPLE_COUNT
        mark_points = geometry.offsets[marks, None] + geometry.point_counts[marks, None] * fractions
        point_indices = np.r_[text_points, mark_points.astype(int).ravel()]
        shape_indices = geometry.offsets.searchsorted(point_indices, side="right") - 1
        sample = sample_background(geometry, geometry.points[point_indices], shape_indices)
        text_count, self._plate_indices = len(text_points), sample.plate_indices
        self._run_backgrounds = sample.colours[:text_count].reshape(-1, TEXT_SAMPLE_COUNT, 3)
        self._mark_backgrounds = sample.colours[text_count:].reshape(-1, MARK_SAMPLE_COUNT, 3)
        transmittances = sample.transmittances[:text_count].reshape(-1, TEXT_SAMPLE_COUNT)
        self._is_uncovered = transmittances >= MIN_OPAQUE_ALPHA
        visible_runs = np.flatnonzero(self._is_uncovered.any(axis=1))
        self.visible_blocks = list(dict.fromkeys(self._runs[run][0] for run in visible_runs))
        self._fills = np.array(list(map(geometry.get_fill, marks.tolist()))).reshape(-1, 4)
        self._strokes = np.array(list(map(geometry.get_stroke, marks.tolist()))).reshape(-1, 4)

    def check_text_positions(self, is_animated: bool) -> Iterator[Violation]:
        """Yield a violation for each text that leaves the frame or enters the caption strip.

        Text that moves with a camera is exempt while `is_animated`, or when entirely out of view.
        """
        for block in self.visible_blocks:
            is_in_world = self._geometry.is_in_world(block.glyph_indices[0])
            if is_in_world and (is_animated or not _intersects_frame(block.low, block.high)):
                continue
            check = _find_failed_position_check(block.low, block.high)
            if check and check not in block.exemptions:
                yield _create_text_violation(check, POSITION_DESCRIPTIONS[check], block)

    def check_text_sizes(self) -> Iterator[Violation]:
        for block in self.visible_blocks:
            if _is_checked(block, Check.SIZE) and round(size := block.font_size) < Size.SMALLEST:
                description = f"has font size {size:.0f}, below the minimum of {Size.SMALLEST}"
                yield _create_text_violation(Check.SIZE, description, block)

    def check_text_contrast(self) -> Iterator[Violation]:
        """Yield a violation for each text whose contrast with its background is below the minimum.

        A third of its sample points must fail, so that a dot behind one letter is allowed.
        """
        colours = np.array([self._geometry.get_colour(glyphs[0])[:3] for _, glyphs in self._runs])
        ratios = compute_contrast(colours.reshape(-1, 1, 3), self._run_backgrounds)
        sorted_ratios = np.sort(np.where(self._is_uncovered, ratios, np.inf))
        run_ratios = sorted_ratios[:, TEXT_SAMPLE_COUNT // 3 - 1]
        for run in np.flatnonzero(run_ratios < MIN_TEXT_CONTRAST).tolist():
            block, _ = self._runs[run]
            if _is_checked(block, Check.CONTRAST):
                description = _describe_contrast(run_ratios[run], MIN_TEXT_CONTRAST)
                yield _create_text_violation(Check.CONTRAST, description, block)

    def check_mark_positions(self) -> Iterator[Violation]:
        """Yield a violation for each non-text shape outside the frame or in the caption strip.

        Exempt are backgrounds, shapes that move with a camera, and shapes that span the frame's
        whole width or height.
        """
        geometry = self._geometry
        lows, highs = geometry.lows[self._marks], geometry.highs[self._marks]
        is_outside = ((lows < [FRAME.left, CAPTION_STRIP_TOP]) | (highs > FRAME_HIGH)).any(axis=1)
        is_span = ((lows < FRAME_LOW + TOLERANCE) & (highs > FRAME_HIGH - TOLERANCE)).any(axis=1)
        for mark in np.flatnonzero(is_outside & ~is_span).tolist():
            index = int(self._marks[mark])
            if geometry.is_in_world(index) or not self._is_foreground(mark):
                continue
            check = _find_failed_position_check(lows[mark], highs[mark])
            if check and check not in geometry.exemptions[geometry.shapes[index]]:
                yield self._create_mark_violation(check, POSITION_DESCRIPTIONS[check], index)

    def check_mark_contrast(self) -> Iterator[Violation]:
        """Yield a violation for each non-text shape with too little contrast with its background.

        Either its fill or its stroke must pass. A shape that is the background of another is
        exempt.
        """
        geometry, rgbas = self._geometry, np.array([self._fills, self._strokes])
        ratios = compute_contrast(rgbas[:, :, None, :3], self._mark_backgrounds)
        opaque_ratios = np.where(rgbas[..., 3:] >= MIN_OPAQUE_ALPHA, ratios, 0)
        mark_ratios = np.median(opaque_ratios.max(axis=0), axis=1)
        is_tint = (self._fills[:, 3] > 0) & (self._fills[:, 3] < MIN_OPAQUE_ALPHA)
        is_failing = (mark_ratios > 0) & (mark_ratios < MIN_MARK_CONTRAST) & ~is_tint
        for mark in np.flatnonzero(is_failing).tolist():
            shape = geometry.shapes[index := int(self._marks[mark])]
            if index in self._plate_indices or Check.CONTRAST in geometry.exemptions[shape]:
                continue
            is_3d_facet = isinstance(shape, VMobject) and shape.shade_in_3d
            is_in_frame = _intersects_frame(geometry.lows[index], geometry.highs[index])
            if self._is_foreground(mark) and is_in_frame and not is_3d_facet:
                description = _describe_contrast(mark_ratios[mark], MIN_MARK_CONTRAST)
                yield self._create_mark_violation(Check.CONTRAST, description, index)

    def _is_foreground(self, mark: int) -> bool:
        """Return whether non-text shape number `mark` is opaque and not in a background colour."""
        shape, theme = self._geometry.shapes[self._marks[mark]], style.colours
        if not isinstance(shape, VMobject):
            return True
        backgrounds = _parse_colours(theme.background, theme.surface, theme.rule, *theme.regions)
        if not isinstance(shape, PathMobject):
            backgrounds = backgrounds[(backgrounds < 1).any(axis=1)]  # Manim's WHITE is foreground
        elif shape.piece.is_backdrop:
            return False
        return any(
            (abs(backgrounds - rgba[:3]).max(axis=1) > COLOUR_TOLERANCE).all()
            for rgba in (self._fills[mark], self._strokes[mark])
            if rgba[3] >= MIN_OPAQUE_ALPHA
        )

    def _split_runs(self, block: TextBlock) -> list[Ints]:
        glyphs_by_colour = defaultdict(list)
        for glyph in block.glyph_indices.tolist():
            glyphs_by_colour[self._geometry.get_colour(glyph).tobytes()].append(glyph)
        return [np.array(glyphs) for glyphs in glyphs_by_colour.values()]

    def _select_points(self, glyph_indices: Ints) -> Ints:
        """Return the indices in `geometry.points` of evenly spaced samples of the glyphs."""
        point_counts = self._geometry.point_counts[glyph_indices]
        ends = point_counts.cumsum()
        ranks = (2 * np.arange(TEXT_SAMPLE_COUNT) + 1) * ends[-1] // (2 * TEXT_SAMPLE_COUNT)
        offsets = self._geometry.offsets[glyph_indices] + point_counts - ends
        return ranks + offsets[ends.searchsorted(ranks, "right")]

    def _create_mark_violation(self, check: Check, description: str, index: int) -> Violation:
        geometry = self._geometry
        shape, low, high = geometry.shapes[index], geometry.lows[index], geometry.highs[index]
        x, y = np.round((low + high) / 2, 1) + 0  # adding 0 turns -0.0 into 0.0
        is_anonymous = isinstance(shape, PathMobject) or hasattr(shape, "path_obj")
        name = f"the {'shape' if is_anonymous else shape.name} at ({x}, {y})"
        return Violation(check, (name,), description, ((low, high),))


def _check_overlaps(blocks: list[TextBlock]) -> Iterator[Violation]:
    """Yield a violation for each pair of texts whose letters overlap, except exact duplicates."""
    blocks = [block for block in blocks if _is_checked(block, Check.OVERLAP)]
    boxes = np.array([(block.low, block.high) for block in blocks]).reshape(-1, 2, 2)
    lows, highs = boxes.swapaxes(0, 1)
    for i, j in np.argwhere(np.triu(_find_intersections(lows, highs, lows, highs), 1)):
        first, second = blocks[i], blocks[j]
        if abs(boxes[i] - boxes[j]).max() < TOLERANCE and first.text == second.text:
            continue
        if _find_intersections(*first.subpath_boxes, *second.subpath_boxes).any():
            yield _create_text_violation(Check.OVERLAP, f"overlaps '{second.text}'", first, second)


def _is_checked(block: TextBlock, check: Check) -> bool:
    return check not in block.exemptions and _intersects_frame(block.low, block.high)


def _create_text_violation(check: Check, description: str, *blocks: TextBlock) -> Violation:
    texts = tuple(block.text for block in blocks)
    boxes = tuple((block.low, block.high) for block in blocks)
    return Violation(check, tuple(f"'{text}'" for text in texts), description, boxes, texts)


def _describe_contrast(ratio: float, min_ratio: float) -> str:
    rounded_down = np.floor(10 * ratio + 1e-9) / 10
    return f"has a contrast ratio of {rounded_down}:1, below the minimum of {min_ratio:g}:1"


def _find_failed_position_check(low: Floats, high: Floats) -> Check | None:
    if (low < FRAME_LOW - TOLERANCE).any() or (high > FRAME_HIGH + TOLERANCE).any():
        return Check.EDGE
    return Check.CAPTIONS if low[1] < CAPTION_STRIP_TOP - TOLERANCE else None


def _intersects_frame(low: Floats, high: Floats) -> bool:
    return bool((low < FRAME_HIGH).all() and (high > FRAME_LOW).all())


@cache
def _parse_colours(*colours: str) -> Floats:
    return np.array([ManimColor(colour).to_rgb() for colour in colours])


def _find_intersections(
    first_lows: Floats, first_highs: Floats, second_lows: Floats, second_highs: Floats
) -> Mask:
    """Return whether each box of the first set (rows) intersects each of the second (columns)."""
    highs = np.minimum(first_highs[:, None], second_highs)
    lows = np.maximum(first_lows[:, None], second_lows)
    return np.asarray((highs - lows > TOLERANCE).all(axis=2))
