"""Frames as immutable values, which can be hashed, compared and rasterized later."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knn.core.digests import compute_digest

Pixels = NDArray[np.uint8]
LINE_WIDTH_UNIT = 0.01  # Manim's scene units for each unit of stroke width


class VectorShape(NamedTuple):
    """The geometry and style of a solid-coloured VMobject. Arrays are stored as float64 bytes."""

    points: bytes  # x, y and z of four control points for each cubic Bézier curve
    fill: bytes  # RGBA, from 0 to 1
    stroke: bytes
    width: float  # of the stroke
    join: int  # a `cairo.LineJoin`
    cap: int  # a `cairo.LineCap`


class DisplayItem:
    """One vector shape of a frame, with its hash. An unchanged mobject reuses it across frames."""

    __slots__ = ("digest", "shape")

    def __init__(self, shape: VectorShape) -> None:
        self.shape = shape
        line_style = f"{float(shape.width)!r} {shape.join} {shape.cap}".encode()
        content = b"".join((line_style, shape.fill, shape.stroke, shape.points))
        self.digest = hashlib.sha256(content).digest()


@dataclass(frozen=True)
class CameraView:
    """The visible rectangle in scene units, and its background colour."""

    centre: tuple[float, float]
    size: tuple[float, float]
    background: tuple[int, ...]  # RGBA, from 0 to 255


@dataclass(frozen=True)
class DisplayList:
    """The contents of one frame: either `items` in drawing order, or a `bitmap`."""

    view: CameraView
    items: tuple[DisplayItem, ...] = ()
    bitmap: bytes = b""  # RGBA pixels from Manim's own camera, compressed with zlib

    @property
    def is_blank(self) -> bool:
        return not self.items and not self.bitmap

    @cached_property
    def digest(self) -> str:
        item_digests = b"".join([item.digest for item in self.items])
        return compute_digest(repr(self.view), item_digests, self.bitmap)

    def decompress_bitmap(self, array_shape: tuple[int, ...]) -> Pixels:
        return np.frombuffer(zlib.decompress(self.bitmap), np.uint8).reshape(array_shape)
