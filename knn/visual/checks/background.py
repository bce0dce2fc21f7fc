"""Computes the colour behind points of a frame, and how far the shapes above them hide them.

It uses the shapes' geometry and not pixels, so the result is the same at any resolution.
"""

from typing import NamedTuple

import numpy as np
from manim import bezier
from manim.mobject.types.image_mobject import AbstractImageMobject

from knn.model.arrays import Floats, Ints, Mask
from knn.visual.checks.frame_geometry import FrameGeometry, find_subpath_starts, split_curves
from knn.visual.style import FRAME

# Multiplied by a curve, this gives five points along it.
BERNSTEIN_BASIS = np.array([bezier(np.eye(4))(t) for t in np.linspace(0, 1, 5)])
MIN_BACKGROUND_RATIO = 2  # to the size of a mark: a smaller shape is just an adjacent mark


class BackgroundSample(NamedTuple):
    colours: Floats  # the RGB behind each point
    transmittances: Floats  # of the shapes above each point: 1 where there are none
    plate_indices: set[int]  # the shapes that are behind any of the points


def sample_background(
    geometry: FrameGeometry, points: Floats, shape_indices: Ints
) -> BackgroundSample:
    """Return the colour behind each of `points`, and the transmittance of the shapes above it.

    `shape_indices` gives, for each point, the index in `geometry` of the shape that it lies on.
    """
    x_order = points[:, 0].argsort()
    sorted_xs, colours = points[x_order, 0], _sample_camera_background(geometry, points)
    sample = BackgroundSample(colours, np.ones(len(points)), set())
    is_text = geometry.is_glyph[shape_indices]
    min_sizes = np.where(is_text, 0, MIN_BACKGROUND_RATIO * geometry.sizes[shape_indices])
    is_candidate = geometry.sizes > min_sizes[~is_text].min(initial=np.inf)
    is_candidate |= _find_occupied_boxes(geometry.lows, geometry.highs, points[is_text])
    for index in np.flatnonzero(is_candidate & ~geometry.is_glyph).tolist():
        shape, fill = geometry.shapes[index], geometry.get_fill(index)
        if not (fill[3] or isinstance(shape, AbstractImageMobject)):
            continue
        (left, bottom), (right, top) = geometry.lows[index], geometry.highs[index]
        in_box = x_order[sorted_xs.searchsorted(left) : sorted_xs.searchsorted(right)]
        in_box = in_box[(points[in_box, 1] > bottom) & (points[in_box, 1] < top)]
        if not len(in_box := in_box[min_sizes[in_box] < geometry.sizes[index]]):
            continue
        path = geometry.get_points(index)
        if isinstance(shape, AbstractImageMobject):
            rgbas = _sample_image(shape.get_pixel_array(), path[:3], points[in_box])
        else:
            rgbas = fill * find_enclosed_points(path, points[in_box])[:, None]
        alpha_behind = rgbas[:, 3] * (shape_indices[in_box] > index)
        colours[in_box] += (rgbas[:, :3] - colours[in_box]) * alpha_behind[:, None]
        sample.transmittances[in_box] *= 1 - (rgbas[:, 3] - alpha_behind)
        if alpha_behind.any():
            sample.plate_indices.add(index)
    return sample


def find_enclosed_points(path: Floats, points: Floats) -> Mask:
    """Return whether `path` fills each of `points`, by the non-zero winding rule, as in Cairo."""
    if not len(curves := split_curves(path)):
        return np.zeros(len(points), bool)
    vertices, subpath_starts = BERNSTEIN_BASIS @ curves, find_subpath_starts(curves)
    subpath_ends = np.roll(subpath_starts, -1) - 1
    # The edges along the curves, and one that closes each subpath.
    starts = np.vstack([vertices[:, :-1].reshape(-1, 2), curves[subpath_ends, 3]])
    ends = np.vstack([vertices[:, 1:].reshape(-1, 2), curves[subpath_starts, 0]])
    # Pair each edge with only the points in its range of y.
    y_order = points[:, 1].argsort()
    sorted_ys = points[y_order, 1]
    start_ranks, end_ranks = (
        sorted_ys.searchsorted(starts[:, 1]),
        sorted_ys.searchsorted(ends[:, 1]),
    )
    pair_counts = abs(end_ranks - start_ranks)
    edge_indices = np.repeat(np.arange(len(starts)), pair_counts)
    rank_offsets = np.minimum(start_ranks, end_ranks) - pair_counts.cumsum() + pair_counts
    point_indices = y_order[np.arange(len(edge_indices)) + rank_offsets[edge_indices]]
    edges, offsets = (ends - starts)[edge_indices], points[point_indices] - starts[edge_indices]
    is_left_of_edge = offsets[:, 0] < edges[:, 0] * offsets[:, 1] / edges[:, 1]
    return np.bincount(point_indices, np.sign(edges[:, 1]) * is_left_of_edge, len(points)) != 0


def _find_occupied_boxes(lows: Floats, highs: Floats, points: Floats) -> Mask:
    """Return whether each box, with corners in `lows` and `highs`, contains any of `points`."""
    (x, y), is_occupied = points.T, np.zeros(len(lows), bool)
    if len(points):
        is_near = ((lows < points.max(axis=0)) & (highs > points.min(axis=0))).all(axis=1)
        (left, bottom), (right, top) = lows[is_near].T[..., None], highs[is_near].T[..., None]
        is_occupied[is_near] = ((left < x) & (x < right) & (bottom < y) & (y < top)).any(axis=1)
    return is_occupied


def _sample_camera_background(geometry: FrameGeometry, points: Floats) -> Floats:
    corners = [[FRAME.left, FRAME.top], [FRAME.right, FRAME.top], [FRAME.left, FRAME.bottom]]
    points = points.clip(FRAME.low[:2] + 1e-6, FRAME.high[:2] - 1e-6)
    return _sample_image(np.asarray(geometry.camera.background), np.array(corners), points)[:, :3]


def _sample_image(pixels: np.ndarray, corners: Floats, points: Floats) -> Floats:
    """Return the RGBA of the image `pixels` at each of `points`, or zeros outside the image.

    `corners` are the frame positions of its top left, top right and bottom left corners.
    """
    fractions = (points - corners[0]) @ np.linalg.pinv(corners[1:] - corners[0])
    is_inside = ((fractions >= 0) & (fractions < 1)).all(axis=1, keepdims=True)
    columns, rows = (fractions * is_inside * pixels.shape[1::-1]).astype(int).T
    return pixels[rows, columns] / 255 * is_inside
