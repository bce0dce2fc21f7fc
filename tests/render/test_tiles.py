"""Conversion between rectangles and bit sets of tiles."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knn.render.raster.tiles import TILE_SIZE, TileGrid

WIDTH, HEIGHT = 214, 120  # neither is a multiple of the tile size
COLUMN_COUNT, ROW_COUNT = 7, 4
COORDINATES = st.floats(-50, 300)


@given(st.lists(st.tuples(COORDINATES, COORDINATES, COORDINATES, COORDINATES), max_size=5))
def test_rectangles_cover_each_touched_tile_once_and_no_other(boxes):
    grid, tiles = TileGrid(WIDTH, HEIGHT), 0
    touched, coverage = np.zeros((2, ROW_COUNT * TILE_SIZE, COLUMN_COUNT * TILE_SIZE), int)
    for box in boxes:
        tiles |= grid.clip_rectangle(*box)[0]
        left, top, right, bottom = np.clip(box, 0, [WIDTH, HEIGHT] * 2).astype(int)
        touched[top:bottom, left:right] = 1
    for left, top, right, bottom in grid.split_into_rectangles(tiles):
        assert right <= WIDTH and bottom <= HEIGHT
        coverage[top:bottom, left:right] += 1
    touched_tiles = touched.reshape(ROW_COUNT, TILE_SIZE, COLUMN_COUNT, TILE_SIZE).max((1, 3))
    expected = np.kron(touched_tiles, np.ones((TILE_SIZE, TILE_SIZE)))
    assert np.array_equal(coverage[:HEIGHT, :WIDTH], expected[:HEIGHT, :WIDTH])
