"""Renders a question's figure as SVG for the course page, and as PNG for Moodle and Canvas."""

from collections.abc import Iterable, Mapping
from io import BytesIO

import numpy as np
from markupsafe import Markup
from PIL import Image

from knn.config.schema import Theme
from knn.export.quiz.questions import Figure
from knn.export.templates import TemplateRenderer
from knn.export.web.instrument_plot import (
    PATH_SCALE,
    PLOT_SIZE,
    format_svg_path,
    to_plot_coordinates,
)
from knn.model.arrays import Floats

PNG_WIDTH, PNG_PALETTE_SIZE = 960, 64
MAX_LARGE_DOTS, LARGE_RADIUS, SMALL_RADIUS = 20, 26, 17


def render_inline_svg(templates: TemplateRenderer, figure: Figure) -> Markup:
    """Return a quiz question's plot and solution as SVG, coloured by the page's CSS variables."""
    colours = {role: f"var(--{role.replace('_', '-')})" for role in Theme.model_fields}
    return Markup(_render_svg(templates, figure, colours, with_solution=True))


def render_png(templates: TemplateRenderer, figure: Figure, theme: Theme) -> bytes:
    """Return a quiz question's plot, without its solution, as a PNG in the colours of `theme`."""
    import typst  # slow to import

    svg = _render_svg(templates, figure, dict(theme), with_solution=False)
    source = (
        "#set page(width: auto, height: auto, margin: 0pt, fill: none)\n"
        '#image(bytes(sys.inputs.svg), format: "svg", width: 1in)'
    )
    png = typst.compile(
        source.encode(),
        format="png",
        ppi=PNG_WIDTH,
        sys_inputs={"svg": svg},
        ignore_system_fonts=True,
    )
    assert isinstance(png, bytes)  # and not a list, as there is one page
    # A palette cuts the size to a third, which keeps a bank within the platforms' upload limits.
    image = Image.open(BytesIO(png)).convert("RGB").quantize(PNG_PALETTE_SIZE)
    image.save(buffer := BytesIO(), "PNG")
    return buffer.getvalue()


def _render_svg(
    templates: TemplateRenderer, figure: Figure, colours: Mapping[str, str], *, with_solution: bool
) -> str:
    plot = figure.plot
    dots, contours = plot.dots, plot.contours

    def format_path(polylines: Iterable[Floats]) -> str:
        return format_svg_path(to_plot_coordinates(plot.window, points) for points in polylines)

    def compute_positions(points: Floats) -> list[list[int]]:
        return np.rint(to_plot_coordinates(plot.window, points)).astype(int).tolist()

    return templates.render(
        "quiz/picture.svg",
        description=figure.description,
        colours=colours,
        size=PLOT_SIZE.tolist(),
        steps=PATH_SCALE,
        radius=LARGE_RADIUS if len(dots) <= MAX_LARGE_DOTS else SMALL_RADIUS,
        circles=compute_positions(dots.points[dots.labels == 0]),
        triangles=compute_positions(dots.points[dots.labels == 1]),
        point=None if plot.point is None else compute_positions(plot.point[None])[0],
        region_b=format_path(contours.class_contours[1]) if contours else "",
        guides=format_path(plot.guides),
        solution=format_path(plot.solution) if with_solution else "",
    )
