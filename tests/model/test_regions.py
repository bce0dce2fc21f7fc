"""Tests decision regions, islands and their smoothed contours."""

import cairo
import numpy as np
import pytest
from scipy import ndimage

from knn.model.bounds import COLUMNS, ROWS
from knn.model.contours import trace_contours
from knn.model.crescents import compute_window, generate_crescents
from knn.model.regions import Regions, compute_regions

WINDOW = compute_window(np.zeros((1, 2)))


def test_the_window_grows_about_its_centre():
    window = compute_window(np.array([[4.5, 0.25]]))
    assert window.low == pytest.approx([0.5 - 4.12, 0.25 - 3.09])
    assert window.high == pytest.approx([0.5 + 4.12, 0.25 + 3.09])


def test_islands_are_4_connected_and_exclude_the_largest_component():
    classes = np.zeros((ROWS, COLUMNS), np.int8)
    classes[:10, :10] = classes[10, 10] = classes[-1, -1] = 1
    classes[3, 3] = 0
    regions = Regions(WINDOW, classes)
    islands = [(island.label, island.cells.sum()) for island in regions.islands]
    assert islands == [(0, 1), (1, 1), (1, 1)]
    corner = WINDOW.compute_cell_centres()[-1, -1]
    assert regions.is_on_island(np.array([corner, corner + 1])).tolist() == [True, False]


def test_one_class_everywhere_has_no_islands_and_no_boundary():
    regions = Regions(WINDOW, np.ones((ROWS, COLUMNS), np.int8))
    assert (regions.islands, trace_contours(regions).boundary) == ((), [])


def rasterize_contours(regions, label, zoom=15):
    """Return the alpha coverage of the contours of `label`, with `zoom` pixels to a cell."""
    surface = cairo.ImageSurface(cairo.FORMAT_A8, COLUMNS * zoom, ROWS * zoom)
    context = cairo.Context(surface)
    for loop in trace_contours(regions).class_contours[label]:
        context.new_sub_path()
        for point in (loop - regions.window.low) / regions.window.cell_size * zoom:
            context.line_to(*point)
    context.fill()
    return np.asarray(surface.get_data()).reshape(ROWS * zoom, -1)


@pytest.mark.parametrize(
    ("seed", "count"), [(231982054, 100), (1, 30), (2, 300), (3, 300), (4, 100)]
)
def test_smoothing_preserves_every_connected_component(seed, count):
    dots = generate_crescents(count, 0.3, seed)
    for regions in compute_regions(dots, compute_window(dots.points), [1, 3, 5]).values():
        for label in (0, 1):
            coverage = rasterize_contours(regions, label)
            assert np.array_equal(coverage[7::15, 7::15] > 127, regions.classes == label)
            # The boundary line is drawn over whatever is only partly covered.
            painted_components = ndimage.label(coverage > 250)[0][7::15, 7::15]
            is_painted = (regions.classes == label) & (painted_components > 0)
            pairs = set(
                zip(painted_components[is_painted], regions.components[is_painted], strict=True)
            )
            component_count = len(set(regions.components[regions.classes == label]))
            assert len(pairs) == len({painted for painted, _ in pairs}) == component_count
