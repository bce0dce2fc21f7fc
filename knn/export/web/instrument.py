"""Precomputes and compresses all the data that the instrument displays.

assets/templates/instrument/unpack.js decodes it, so the JSON keys here must match the scripts.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence

import numpy as np

from knn.core.digests import compute_digest
from knn.core.fingerprints import compute_code_digest, compute_library_digest
from knn.export.web.instrument_axes import compute_initial_point, serialize_axis
from knn.export.web.instrument_plot import (
    BADGE_RADIUS,
    PATH_SCALE,
    PLOT_SIZE,
    compute_overlap_offsets,
    format_svg_path,
    to_plot_coordinates,
)
from knn.lesson.lesson import Lesson
from knn.model.badges import BadgeLayout
from knn.model.bounds import Bounds
from knn.model.evaluation import Evaluation
from knn.model.facts import OTHER_TRIAL_COUNT, Facts

EDGE_MARGIN = 30  # plot units from the edge to an out-of-bounds dot, which gets an arrowhead
# Estimated computation costs, where one training dot costs 1. The budget is about one second.
SPLIT_COST_BUDGET, COST_PER_MAP = 8500, 90


def encode_instrument_data(lesson: Lesson) -> str:
    """Return the interactive page's dots, decision regions and errors, as Base64 gzipped JSON.

    The result is cached on disk.
    """
    facts = lesson.facts

    def encode() -> str:
        text = json.dumps(_serialize_facts(facts), separators=(",", ":"))
        return b64encode(gzip.compress(text.encode(), mtime=0)).decode()

    key = compute_digest("instrument", facts, compute_code_digest(), compute_library_digest())
    return lesson.project.cache.get_or_compute(key, encode)


def list_other_splits(facts: Facts) -> list[Facts]:
    """Return the facts for other train/test splits of the lesson's table, for the interactive page.

    The list is empty for generated data. Each split needs decision regions for every k, so a larger
    table or more values of k gets fewer splits.
    """
    if not facts.table:
        return []
    split_cost = len(facts.dots) + COST_PER_MAP * len(facts.ks)
    split_count = int(np.clip(SPLIT_COST_BUDGET // split_cost, 1, OTHER_TRIAL_COUNT))
    return facts.list_other_splits(split_count)


def _serialize_facts(facts: Facts) -> dict[str, object]:
    other_splits = list_other_splits(facts)
    return {
        "size": PLOT_SIZE.tolist(),
        "pathSteps": PATH_SCALE,
        "badgeRadius": BADGE_RADIUS,
        "classNames": facts.dataset.class_names,
        "ks": list(facts.ks),
        "start": compute_initial_point(facts),
        **_serialize_split(facts, () if other_splits else facts.others),
        "otherSplits": [_serialize_split(split, ()) for split in other_splits],
    }


def _serialize_split(facts: Facts, other_tests: Sequence[Evaluation]) -> dict[str, object]:
    """Return the interactive page's JSON for one training set: dots, axes, regions and errors.

    `other_tests` are the results on additional test sets, which follow that of `facts.new`.
    """
    bounds, offsets = facts.window, compute_overlap_offsets(facts.dots).astype(int)
    offset_indices = np.flatnonzero(offsets.any(axis=1))
    return {
        "low": bounds.low.tolist(),
        "high": bounds.high.tolist(),
        "axes": [serialize_axis(facts.dataset, axis) for axis in (0, 1)],
        # Not rounded, so that JavaScript finds the same neighbours as Python.
        "points": facts.dots.points.tolist(),
        "labels": facts.dots.labels.tolist(),
        "shifts": {int(index): offsets[index].tolist() for index in offset_indices},
        "maps": [_serialize_decision_map(facts, k) for k in facts.ks],
        "training": _serialize_evaluation(facts.training, bounds),
        "newSets": [_serialize_evaluation(test, bounds) for test in (facts.new, *other_tests)],
    }


def _serialize_decision_map(facts: Facts, k: int) -> dict[str, object]:
    bounds, contours = facts.window, facts.contours[k]
    rings = [to_plot_coordinates(bounds, contour) for contour in contours.island_contours]
    obstacles = to_plot_coordinates(bounds, np.vstack([facts.dots.points, *contours.boundary]))
    plot_bounds = Bounds(np.zeros(2), PLOT_SIZE.astype(float))
    layout = BadgeLayout.from_rings(rings, obstacles, plot_bounds, BADGE_RADIUS)
    badges = np.hstack([layout.badge_positions, layout.leader_anchors])
    # The first class's region is the complement of this one, and the boundary is its outline.
    region = [to_plot_coordinates(bounds, contour) for contour in contours.class_contours[1]]
    return {
        "path": format_svg_path(region),
        "islands": facts.islands[k],
        "rings": [format_svg_path([ring]) for ring in rings],
        "ringLabels": [island.label for island in facts.regions[k].islands],
        "badges": np.rint(badges).astype(int).tolist(),
    }


def _serialize_evaluation(evaluation: Evaluation, bounds: Bounds) -> dict[str, object]:
    """Return JSON data with each dot's label and plot position, and the ks that misclassify it.

    `bounds` is the plotted area. A dot becomes an index into a (label, y, x) grid. The indices are
    sorted and delta-encoded, which compresses far better than coordinates.
    """
    dots = evaluation.dots
    exact_positions = to_plot_coordinates(bounds, dots.points)
    is_outside = ~bounds.contains(dots.points)
    clipped_positions = exact_positions.clip(EDGE_MARGIN, PLOT_SIZE - EDGE_MARGIN)
    positions = np.where(is_outside[:, None], clipped_positions, exact_positions)
    x, y = np.rint(positions + compute_overlap_offsets(dots)).astype(int).clip(0, PLOT_SIZE - 1).T
    grid_indices = (dots.labels * PLOT_SIZE[1] + y) * PLOT_SIZE[0] + x
    order = np.argsort(grid_indices, kind="stable")
    is_misclassified = np.column_stack(
        [np.isin(order, indices) for indices in evaluation.misclassified.values()]
    )
    dx, dy = (exact_positions - positions)[order].T
    angles = np.rint(np.degrees(np.arctan2(dy, dx))).astype(int)  # of the arrowheads
    return {
        "gaps": np.diff(grid_indices[order], prepend=0).tolist(),
        # A bit mask for each dot, of the ks that misclassify it. All 50 bits fit in a double.
        "wrong": (is_misclassified @ 2 ** np.arange(is_misclassified.shape[1])).tolist(),
        "bearings": {int(index): int(angles[index]) for index in np.flatnonzero(is_outside[order])},
        "mistakes": list(evaluation.mistakes.values()),
        "bestKs": evaluation.best_ks,
    }
