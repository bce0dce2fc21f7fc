"""Prepares the lesson's themes, fonts and logo for embedding in pages and documents."""

import string
from io import BytesIO
from pathlib import Path

import uharfbuzz
from PIL import Image, ImageColor, ImageOps, ImageStat

from knn.config.logo import load_logo
from knn.config.schema import Course, Settings, Theme
from knn.core.project import Project

LICENCE_NAME_IDS = (0, 13, 14)  # the copyright and licence entries that the OFL requires in a font
FONT_FEATURES = (b"kern", b"tnum")  # kerning and tabular numerals
MAX_LOGO_SIZE, LOGO_PADDING = (480, 96), 16  # in pixels, enough for a high-density display
LIGHT_LOGO_THRESHOLD = 200  # the mean grey level (of 255) above which a logo is illegible on white


def get_colour_scheme(theme: Theme) -> str:
    """Return the CSS `color-scheme` of `theme`: "light" or "dark"."""
    background, ink = (sum(ImageColor.getrgb(colour)) for colour in (theme.background, theme.ink))
    return "dark" if background < ink else "light"


def select_themes_by_scheme(settings: Settings) -> dict[str, Theme]:
    """Return at most one "light" and one "dark" theme, by that key, preferring the active theme."""
    themes: dict[str, Theme] = {}
    for theme in (settings.colours, *settings.themes.values()):
        themes.setdefault(get_colour_scheme(theme), theme)
    return themes


def subset_font(text: str, font_path: Path) -> bytes:
    """Return the font file reduced to the glyphs of `text`, plus ASCII for text from JavaScript."""
    subset = uharfbuzz.SubsetInput()
    subset.unicode_set.update(uharfbuzz.Set(map(ord, {*text, *string.printable})))
    features = subset.layout_feature_tag_set
    features.clear()
    features.update(uharfbuzz.Set(int.from_bytes(tag) for tag in FONT_FEATURES))
    subset.name_id_set.update(uharfbuzz.Set(LICENCE_NAME_IDS))
    subset.flags = uharfbuzz.SubsetFlags.NO_HINTING
    return uharfbuzz.subset(uharfbuzz.Face(font_path.read_bytes()), subset).blob.data


def render_logo_png(project: Project, course: Course) -> bytes | None:
    """Return `course.logo` as a small opaque PNG, or None if the course has no logo.

    A logo with transparency gets a contrasting background, since a page may be light or dark.
    """
    if (logo := load_logo(project, course)) is None:
        return None
    logo.thumbnail(MAX_LOGO_SIZE, Image.Resampling.LANCZOS)
    alpha = logo.getchannel("A")
    if ImageStat.Stat(alpha).extrema[0][0] < 255:
        is_light = ImageStat.Stat(logo.convert("L"), alpha).mean[0] > LIGHT_LOGO_THRESHOLD
        logo = ImageOps.expand(logo, LOGO_PADDING)
        background = Image.new("RGBA", logo.size, "black" if is_light else "white")
        logo = Image.alpha_composite(background, logo)
    logo.convert("RGB").save(buffer := BytesIO(), "PNG")
    return buffer.getvalue()
