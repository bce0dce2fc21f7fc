"""Makes Manim's text classes raise `MissingGlyphError` where they would draw a placeholder box."""

import html
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import manimpango  # type: ignore[import-untyped]
from manim import MarkupText, Text
from manim.mobject.text import typst_mobject

from knn.config.fonts import MissingGlyphError, check_typst_glyphs
from knn.core.files import create_temporary_directory

HINT = "Install a font that has it, or use another character."
CANVAS_SIZE = 200  # pixels


def install_glyph_checks() -> None:
    """Patch Manim's Pango and Typst text to raise `MissingGlyphError` for a missing character."""
    for text_class in (Text, MarkupText):
        text_class._text2svg = _wrap_pango(text_class._text2svg)  # type: ignore[method-assign]
    manimpango.text2svg = _widen_canvas(manimpango.text2svg)
    namespace = vars(typst_mobject)
    namespace["typst_to_svg_file"] = _wrap_typst(namespace["typst_to_svg_file"])


def _wrap_pango(write_svg: Callable[..., str]) -> Callable[..., str]:
    @wraps(write_svg)
    def write_checked_svg(mobject: Text | MarkupText, *arguments: Any) -> str:
        text = html.unescape(mobject.text) if isinstance(mobject, MarkupText) else mobject.text
        for character in dict.fromkeys(text):
            if not character.isascii() and _is_missing_in_pango(character, mobject.font):
                raise MissingGlyphError(character, HINT)
        return write_svg(mobject, *arguments)

    return write_checked_svg


def _widen_canvas(write_svg: Callable[..., str]) -> Callable[..., str]:
    """Wrap ManimPango's `write_svg` to double its canvas width, so right-to-left text is visible.

    ManimPango aligns it to the right edge of a layout that is as wide as the canvas, but offset.
    """

    @wraps(write_svg)
    def write_wide_svg(*arguments: Any) -> str:
        *leading_arguments, width, height, text = arguments
        return write_svg(*leading_arguments, 2 * width, height, text, pango_width=width)

    return write_wide_svg


def _wrap_typst(write_svg: Callable[..., Path]) -> Callable[..., Path]:
    @wraps(write_svg)
    def write_checked_svg(*arguments: Any, **options: Any) -> Path:
        svg_file = write_svg(*arguments, **options)
        font_paths = options.get("font_paths") or []
        check_typst_glyphs(svg_file.with_suffix(".typ"), font_paths=font_paths)
        return svg_file

    return write_checked_svg


def _is_missing_in_pango(character: str, font: str) -> bool:
    """Return whether Pango finds no glyph for `character` in `font` or any fallback font.

    ManimPango does not expose the unknown glyph count. In its SVG, however, a glyph is a <use>
    element, whereas the frame of a placeholder box is a stroked <path>.
    """
    markup = f"x {character}"  # a right-to-left line would be aligned outside the canvas
    with create_temporary_directory() as directory:
        svg_file = str(Path(directory, "glyph.svg"))
        options = font, "NORMAL", "NORMAL", 10, 1, False, svg_file, 20, 20
        manimpango.MarkupUtils.text2svg(markup, *options, CANVAS_SIZE, CANVAS_SIZE)
        paths = ElementTree.parse(svg_file).findall(".//{*}path")
    return any("stroke-width" in str(path.attrib) for path in paths)
