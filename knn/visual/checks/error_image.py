"""Renders a frame that has layout errors, and outlines the objects that cause them."""

import copy
import io
from collections.abc import Iterable, Sequence

import numpy as np
from manim import Camera, Mobject
from PIL import Image, ImageDraw

from knn.model.arrays import Floats
from knn.visual.checks.rules import Violation
from knn.visual.exemptions import Check
from knn.visual.style import CAPTION_STRIP_TOP, FRAME

# In pixels.
IMAGE_WIDTH = 1280
OUTLINE_WIDTH = 3
OUTLINE_PADDING = 8

OUTLINE_COLOUR = "#FF00FF"  # visible on both dark and light backgrounds


def render_frame(camera: Camera, mobjects: Iterable[Mobject]) -> Image.Image:
    """Return an image, `IMAGE_WIDTH` pixels wide, of `mobjects` as `camera` currently shows them.

    It paints with a shallow copy of `camera`, which has the same position but its own pixels.
    """
    size = IMAGE_WIDTH, round(IMAGE_WIDTH * FRAME.height / FRAME.width)
    background = Image.fromarray(np.asarray(camera.background)).convert("RGB").resize(size)
    camera = copy.copy(camera)
    camera.pixel_width, camera.pixel_height = size
    camera.pixel_array = np.array(background.convert("RGBA"))
    camera.pixel_array_to_cairo_context = {}
    camera.background_colored_vmobject_displayer = None
    camera.capture_mobjects(list(mobjects))
    return camera.get_image().convert("RGB")


def encode_error_image(frame: Image.Image, violations: Sequence[Violation]) -> bytes:
    """Return `frame` as a PNG, with a rectangle around each object that failed a layout check.

    An object outside the frame is marked at the nearest edge. For an object in the caption strip,
    a line also marks the top of the strip.
    """
    image = frame.copy()
    canvas, max_pixel = ImageDraw.Draw(image), np.array(image.size) - 1
    for violation in violations:
        for low, high in violation.boxes:
            top_left = _convert_to_pixels(low[0], high[1], image) - OUTLINE_PADDING
            bottom_right = _convert_to_pixels(high[0], low[1], image) + OUTLINE_PADDING
            top_left = top_left.clip(0, max_pixel - 2 * OUTLINE_PADDING)
            bottom_right = bottom_right.clip(2 * OUTLINE_PADDING, max_pixel)
            canvas.rectangle([*top_left, *bottom_right], None, OUTLINE_COLOUR, OUTLINE_WIDTH)
        if violation.check is Check.CAPTIONS:
            _, y = _convert_to_pixels(0, CAPTION_STRIP_TOP, image)
            canvas.line([0, y, image.width, y], OUTLINE_COLOUR)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def _convert_to_pixels(x: float, y: float, image: Image.Image) -> Floats:
    """Return the column and row of `image` that show the frame position (`x`, `y`)."""
    fractions = [(x - FRAME.left) / FRAME.width, (FRAME.top - y) / FRAME.height]
    return np.multiply(fractions, image.size)
