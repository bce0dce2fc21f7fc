"""Converts a shape's control points to a Cairo path, and rasterizes the path to coverage masks."""

import math
import struct

import cairo

CURVE = struct.Struct("2d8x" * 4)  # x and y of a cubic curve's four points, skipping each z
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1e-6, 1e-5  # Manim's, for whether two points coincide

type Context = cairo.Context[cairo.ImageSurface]
type Pen = tuple[float, int, int] | None  # a stroke's width, join and cap, or None for a fill


class CairoPath:
    """A Cairo path through Bézier control `points`, with subpaths split and closed as Manim does.

    It is empty if any coordinate is not finite. `masks` caches a coverage mask for each pen (a
    stroke style, or None for a fill), or None for a pen that has been used without one.
    """

    __slots__ = ("__weakref__", "_path", "extents", "masks")

    def __init__(self, context: Context, points: bytes) -> None:
        context.new_path()
        is_finite = math.isfinite(sum(memoryview(points).cast("d")))
        curve_count = len(points) // CURVE.size if is_finite else 0
        curve_to = context.curve_to
        start_x = start_y = x = y = math.nan
        for x0, y0, x1, y1, x2, y2, x3, y3 in CURVE.iter_unpack(points[: curve_count * CURVE.size]):
            if (x0 != x or y0 != y) and not _is_same_point(x, y, x0, y0):
                if _is_same_point(start_x, start_y, x, y):
                    context.close_path()
                context.move_to(x0, y0)
                start_x, start_y = x0, y0
            curve_to(x1, y1, x2, y2, x3, y3)
            x, y = x3, y3
        if _is_same_point(start_x, start_y, x, y):
            context.close_path()
        self._path, self.extents = context.copy_path(), context.path_extents()
        self.masks: dict[Pen, cairo.SurfacePattern | None] = {}

    def draw(self, context: Context, pen: Pen) -> None:
        """Stroke the path on `context` with `pen` (width, join, cap), or fill it if None."""
        context.new_path()
        context.append_path(self._path)
        if pen:
            width, join, cap = pen
            context.set_line_width(width)
            context.set_line_join(cairo.LineJoin(join))
            context.set_line_cap(cairo.LineCap(cap))
            context.stroke()
        else:
            context.fill()

    def create_mask(
        self, pen: Pen, matrix: cairo.Matrix, left: int, top: int, right: int, bottom: int
    ) -> cairo.SurfacePattern:
        """Return an alpha mask of the path, stroked with `pen` or filled if `pen` is None.

        `matrix` maps the path to pixels, and the mask covers the given rectangle, in pixels.
        """
        surface = cairo.ImageSurface(cairo.FORMAT_A8, right - left, bottom - top)
        surface.set_device_offset(-left, -top)
        context = cairo.Context(surface)
        context.set_matrix(matrix)
        self.draw(context, pen)
        return cairo.SurfacePattern(surface)


def _is_same_point(x0: float, y0: float, x1: float, y1: float) -> bool:
    is_same_x = abs(x0 - x1) <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(x1)
    return is_same_x and abs(y0 - y1) <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(y1)
