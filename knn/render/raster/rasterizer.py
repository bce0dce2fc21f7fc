"""Rasterizes display lists with Cairo, redrawing only the tiles changed since the last frame."""

from collections.abc import Callable
from functools import lru_cache
from weakref import WeakValueDictionary

import cairo
import numpy as np

from knn.render.options import Quality
from knn.render.raster.cairo_path import CairoPath, Context, Pen
from knn.render.raster.display_list import (
    LINE_WIDTH_UNIT,
    CameraView,
    DisplayList,
    Pixels,
    VectorShape,
)
from knn.render.raster.tiles import Rectangle, TileGrid, TileSet

type ColourTransform = Callable[[float, float, float], tuple[float, float, float]]
type Geometry = tuple[TileSet, Rectangle, CairoPath]  # a shape's tiles, pixel bounds and path

MITRE = cairo.LineJoin.MITER
MAX_MITRE_EXTENT = 5  # in line widths, at Cairo's default mitre limit
MASK_BUDGET_BYTES = 100_000_000  # for the masks created between two calls to `reset`
# With more pixels than this for each byte of its points, a path is quicker to fill than to mask.
MAX_MASK_PIXELS_PER_BYTE = 10


def create_surface(pixels: Pixels) -> cairo.ImageSurface:
    """Return a surface that shares its memory with `pixels`, of shape (height, width, 4)."""
    height, width, _ = pixels.shape
    return cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, width, height)


class Rasterizer:
    """Draws successive display lists into `pixels`, which is RGBA by default.

    `transform_colour` maps red, green and blue, from 0 to 1, to a pixel's first three channels.
    """

    def __init__(
        self, quality: Quality, transform_colour: ColourTransform = lambda r, g, b: (r, g, b)
    ) -> None:
        self.width, self.height = quality.width, quality.height
        self.pixels: Pixels = np.zeros((self.height, self.width, 4), np.uint8)
        self.surface = create_surface(self.pixels)
        self._transform_colour = transform_colour
        self._unclipped_context = cairo.Context(self.surface)
        self._clipped_context = cairo.Context(self.surface)  # for shapes that leave the dirty tiles
        self._grid = TileGrid(self.width, self.height)
        self._matrix = cairo.Matrix()  # from scene units to pixels
        self._get_pattern = lru_cache(maxsize=512)(self._create_pattern)
        self.reset()

    def reset(self) -> None:
        """Discard all cached state, so that the next frame cannot depend on earlier ones."""
        self._previous_list: DisplayList | None = None
        self._geometries: dict[bytes, Geometry] = {}  # by item digest
        self._paths = WeakValueDictionary[bytes, CairoPath]()  # by control points
        self._mask_budget = MASK_BUDGET_BYTES

    def rasterize(self, display_list: DisplayList) -> list[Rectangle]:
        """Update `pixels` to show `display_list`, and return the rectangles that were redrawn."""
        if display_list.bitmap:
            self.reset()
            self.pixels[:] = display_list.decompress_bitmap(self.pixels.shape)
            return [(0, 0, self.width, self.height)]
        if not self._previous_list or self._previous_list.view != display_list.view:
            self._set_view(display_list.view)
        old_list, old_geometries = self._previous_list, self._geometries
        self._previous_list = display_list
        self._geometries = geometries = {
            item.digest: old_geometries.get(item.digest) or self._compute_geometry(item.shape)
            for item in display_list.items
        }
        if old_list:
            dirty_tiles = self._find_dirty_tiles(old_list, old_geometries, display_list)
        else:
            dirty_tiles = self._grid.all_tiles
        rectangles = [*self._grid.split_into_rectangles(dirty_tiles)]
        self._clip_and_clear(rectangles, display_list.view)
        for item in display_list.items:
            tiles, bounds, path = geometries[item.digest]
            if overlap := tiles & dirty_tiles:
                context = self._unclipped_context if overlap == tiles else self._clipped_context
                self._draw_shape(context, item.shape, path, bounds)
        return rectangles

    def _clip_and_clear(self, rectangles: list[Rectangle], view: CameraView) -> None:
        """Fill the pixel `rectangles` with the background, and clip `_clipped_context` to them."""
        context = self._clipped_context
        context.reset_clip()
        context.identity_matrix()
        context.new_path()
        for left, top, right, bottom in rectangles:
            context.rectangle(left, top, right - left, bottom - top)
        context.clip()
        background = (level / 255 for level in view.background[:3])
        context.set_source_rgb(*self._transform_colour(*background)[::-1])
        context.paint()

    def _set_view(self, view: CameraView) -> None:
        self.reset()  # the cached bounds and masks are in pixels
        (x, y), (width, height) = view.centre, view.size
        x_scale, y_scale = self.width / width, self.height / height
        self._matrix = cairo.Matrix(
            x_scale, 0, 0, -y_scale, self.width / 2 - x * x_scale, self.height / 2 + y * y_scale
        )

    def _find_dirty_tiles(
        self, old_list: DisplayList, old_geometries: dict[bytes, Geometry], new_list: DisplayList
    ) -> TileSet:
        """Return a bit set of the screen tiles to redraw from frame `old_list` to `new_list`.

        They are the tiles under added and removed shapes, or all tiles if the drawing order
        changed. `old_geometries` has the tiles of each shape of `old_list`, by digest.
        """
        new_geometries = self._geometries
        old_order = [item.digest for item in old_list.items if item.digest in new_geometries]
        new_order = [item.digest for item in new_list.items if item.digest in old_geometries]
        if old_order != new_order:
            return self._grid.all_tiles
        tiles = 0
        for digest in old_geometries.keys() ^ new_geometries.keys():
            tiles |= (old_geometries.get(digest) or new_geometries[digest])[0]
        return tiles

    def _compute_geometry(self, shape: VectorShape) -> Geometry:
        if not (path := self._paths.get(shape.points)):
            self._unclipped_context.set_matrix(self._matrix)
            path = self._paths[shape.points] = CairoPath(self._unclipped_context, shape.points)
        margin = shape.width * LINE_WIDTH_UNIT * (MAX_MITRE_EXTENT if shape.join == MITRE else 1)
        left, bottom, right, top = path.extents
        x0, y0 = self._matrix.transform_point(left - margin, top + margin)
        x1, y1 = self._matrix.transform_point(right + margin, bottom - margin)
        # Two more pixels on each side cover antialiasing, and a third rounds the far edges up.
        return *self._grid.clip_rectangle(x0 - 2, y0 - 2, x1 + 3, y1 + 3), path

    def _draw_shape(
        self, context: Context, shape: VectorShape, path: CairoPath, bounds: Rectangle
    ) -> None:
        points, fill, stroke, width, join, cap = shape
        if pattern := self._get_pattern(fill):
            context.set_source(pattern)
            self._draw_path(context, path, None, bounds, MAX_MASK_PIXELS_PER_BYTE * len(points))
        if width and (pattern := self._get_pattern(stroke)):
            context.set_source(pattern)
            pen = width * LINE_WIDTH_UNIT, join, cap
            self._draw_path(context, path, pen, bounds, MASK_BUDGET_BYTES)

    def _draw_path(
        self, context: Context, path: CairoPath, pen: Pen, bounds: Rectangle, max_mask_pixels: int
    ) -> None:
        """Stroke `path` with `pen`, or fill it if None, through a cached alpha mask if quicker.

        `bounds` is the path's bounding box, in pixels. A path that is drawn twice is likely to
        recur, so it gets a mask of up to `max_mask_pixels`. A clipped path gets one of any size, as
        Cairo is slow to clip a path to many rectangles.
        """
        if not (mask := path.masks.get(pen)):
            pixel_count = (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
            needs_mask = context is self._clipped_context or (
                pen in path.masks and pixel_count <= max_mask_pixels
            )
            if needs_mask and pixel_count <= self._mask_budget:
                mask = path.create_mask(pen, self._matrix, *bounds)
                self._mask_budget -= pixel_count
            path.masks[pen] = mask
        if mask:
            context.identity_matrix()
            context.mask(mask)
        else:
            context.set_matrix(self._matrix)
            path.draw(context, pen)

    def _create_pattern(self, rgba: bytes) -> cairo.Pattern | None:
        """Return a solid source for a colour of four float64s, or None if it is transparent."""
        *rgb, opacity = memoryview(rgba).cast("d")
        first, second, third = self._transform_colour(*rgb)
        # Cairo stores a pixel as blue, green, red and alpha, so the channels are passed reversed.
        return cairo.SolidPattern(third, second, first, opacity) if opacity else None
