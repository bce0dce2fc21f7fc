"""Builds the pieces of scanned digits, with a square for each pixel, and of their votes."""

from collections.abc import Iterator, Sequence

import numpy as np
from manim import ManimColor, interpolate_color

from knn.model.applications import HandwritingExample
from knn.model.arrays import Floats
from knn.visual.drawing import Piece, ring
from knn.visual.paths import build_grid_cells, build_outline, circle
from knn.visual.style import Area, Layer, style
from knn.visual.text import words


def get_square_area(centre: Floats, side: float) -> Area:
    """Return the square around the frame position `centre`, with sides of `side` frame units."""
    return Area.from_points(centre[None], side / 2)


def build_scans(
    images: Floats, areas: Sequence[Area], layer: float = Layer.LINES
) -> Iterator[Piece]:
    """Yield the filled paths that draw greyscale `images`, each in the matching one of `areas`.

    An image is a 2-D array, top row first, from 0 for the surface colour to 1 for the ink colour.
    The paths have z-indices from `layer` to `layer + 0.5`.
    """
    colours = style.colours
    surface, ink = ManimColor(colours.surface), ManimColor(colours.ink)
    outlines = np.vstack([build_outline(area) for area in areas])
    yield Piece(outlines, colours.surface, colours.rule, 2, layer=layer)
    # Each level also lies under all higher ones, so that no seam shows between pixels.
    for level in np.unique(images[images > 0]).tolist():
        paths = [
            build_grid_cells(image[::-1] >= level, area)
            for image, area in zip(images, areas, strict=True)
        ]
        shade = interpolate_color(surface, ink, level).to_hex()
        yield Piece(np.vstack(paths), shade, layer=layer + level / 2, is_backdrop=True)


def build_digit_votes(
    handwriting: HandwritingExample,
    positions: Floats,
    count_progress: Floats,
    *,
    size: float,
    radius: float,
) -> Iterator[Piece]:
    """Yield the text paths of the digit that each nearest scan votes for, at the font size `size`.

    `positions` has a frame position for each neighbour, and `count_progress` a number from 0 to 1.
    As that rises, a winning digit gets a ring of `radius` frame units, and any other is dimmed.
    """
    for label, position, progress in zip(
        handwriting.labels, positions, count_progress, strict=True
    ):
        is_winner = label == handwriting.predicted_label
        opacity = 1 if is_winner else 1 - 0.55 * progress
        yield from words(str(label), position, size=size, bold=True, opacity=opacity)
        yield ring(circle(position, radius), is_winner * progress)
