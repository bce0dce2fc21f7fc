"""Produces frames in the encoder's format: BT.709 in NV12 (a Y plane, then interleaved U and V).

YUV is an affine function of RGB, so alpha blending gives the same result in either. Shapes are
therefore rasterized directly in YUV, which avoids converting every pixel.
"""

import av
import cairo
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation

from knn.render.options import Quality
from knn.render.raster.display_list import DisplayList, Pixels
from knn.render.raster.rasterizer import Rasterizer, create_surface
from knn.render.raster.tiles import Rectangle

RED_WEIGHT, BLUE_WEIGHT = 0.2126, 0.0722  # BT.709's luma coefficients


def convert_rgb_to_yuv(red: float, green: float, blue: float) -> tuple[float, float, float]:
    """Convert a colour to limited-range YUV. All values are from 0 to 1.

    Limited range uses the levels 16 to 235 for Y, and 16 to 240 for U and V, out of 255.
    """
    luma = RED_WEIGHT * red + (1 - RED_WEIGHT - BLUE_WEIGHT) * green + BLUE_WEIGHT * blue
    return (
        (16 + 219 * luma) / 255,
        (128 + 112 * (blue - luma) / (1 - BLUE_WEIGHT)) / 255,
        (128 + 112 * (red - luma) / (1 - RED_WEIGHT)) / 255,
    )


def convert_to_nv12(rgba: Pixels) -> Pixels:
    """Convert an RGBA image to NV12 planes, in an array of shape (height * 3 // 2, width)."""
    frame = av.VideoFrame.from_numpy_buffer(rgba, format="rgba").reformat(
        format="nv12",
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
        interpolation=Interpolation.AREA,
        threads=1,
    )
    return np.asarray(frame.to_ndarray(), np.uint8)


class Nv12Rasterizer:
    """Rasterizes successive display lists to NV12, updating only the changed rectangles."""

    def __init__(self, quality: Quality) -> None:
        height, width = quality.height, quality.width
        self._rasterizer = Rasterizer(quality, convert_rgb_to_yuv)
        self._planes: Pixels = np.zeros((height * 3 // 2, width), np.uint8)
        self._luma_plane = self._planes[:height]
        self._chroma_plane = self._planes[height:].view(np.uint16)
        # At half scale, Cairo's bilinear filter gives the mean of each 2×2 block of pixels.
        buffer = np.zeros(height * width + 1, np.uint8)
        downsampled = buffer[:-1].reshape(height // 2, width // 2, 4)
        self._downsampler = cairo.Context(create_surface(downsampled))
        self._downsampler.scale(0.5, 0.5)
        self._downsampler.set_operator(cairo.Operator.SOURCE)
        self._downsampler.set_source_surface(self._rasterizer.surface)
        self._downsampler.get_source().set_filter(cairo.Filter.BILINEAR)
        # A narrowing cast is the quickest way to extract channels. A pixel's lowest byte is Y, and
        # in a view that is offset by one byte, the lowest two are U and V.
        self._luma_source = self._rasterizer.pixels.view("<u4")[..., 0]
        self._chroma_source = buffer[1:].view("<u4").reshape(downsampled.shape[:2])

    def reset(self) -> None:
        """Discard all cached state, so that the next frame cannot depend on earlier ones."""
        self._rasterizer.reset()

    def rasterize(self, display_list: DisplayList) -> Pixels:
        """Return the NV12 planes of `display_list`. The next call may overwrite them."""
        if display_list.bitmap:
            return convert_to_nv12(display_list.decompress_bitmap(self._rasterizer.pixels.shape))
        for rectangle in self._rasterizer.rasterize(display_list):
            self._copy_to_planes(rectangle)
        return self._planes

    def _copy_to_planes(self, rectangle: Rectangle) -> None:
        left, top, right, bottom = rectangle
        full = slice(top, bottom), slice(left, right)
        half = slice(top // 2, bottom // 2), slice(left // 2, right // 2)
        np.copyto(self._luma_plane[full], self._luma_source[full], casting="unsafe")
        self._downsampler.rectangle(left, top, right - left, bottom - top)
        self._downsampler.fill()
        np.copyto(self._chroma_plane[half], self._chroma_source[half], casting="unsafe")
