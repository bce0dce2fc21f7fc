"""Computes WCAG contrast, alternative shades and English names for colours."""

import colorsys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_TEXT_CONTRAST = 4.5
"""The minimum contrast ratio for text, by WCAG 2 level AA."""
MIN_MARK_CONTRAST = 3.0
"""The minimum contrast ratio for graphics, by WCAG 2 level AA."""
MIN_LIGHT_DARK_CONTRAST = 1.5  # at which "light blue" and "dark blue" are distinguishable
# The exclusive upper bound of each name's hue, in degrees.
HUE_BOUNDS = {"red": 15, "orange": 47, "yellow": 68, "green": 165, "turquoise": 188, "blue": 255}
HUE_BOUNDS |= {"purple": 300, "pink": 345}
LIGHTNESS_STEP_COUNT = 2 * 255  # HLS lightness is the mean of two 8-bit channels

Colour = str | ArrayLike  # "#RRGGBB", or RGB values from 0 to 1 along an array's last axis


def convert_to_rgb(colour: Colour) -> NDArray[np.float64]:
    """Return the red, green and blue channels of `colour`, from 0 to 1."""
    if isinstance(colour, str):
        return np.frombuffer(bytes.fromhex(colour.removeprefix("#")), np.uint8) / 255.0
    return np.asarray(colour, float).clip(0, 1)


def compute_luminance(colour: Colour) -> Any:
    """Return the WCAG relative luminance of an sRGB `colour`, from 0 to 1."""
    rgb = convert_to_rgb(colour)
    linear_rgb = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear_rgb @ [0.2126, 0.7152, 0.0722]


def compute_contrast(first: Colour, second: Colour) -> Any:
    """Return the WCAG contrast ratio, from 1 to 21. Arrays of colours give an array of ratios."""
    ratio = (compute_luminance(first) + 0.05) / (compute_luminance(second) + 0.05)
    return np.maximum(ratio, 1 / ratio)


def list_shades(colour: str) -> Sequence[str]:
    """Return `colour` at every lightness as "#RRGGBB", with the nearest lightness first."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*convert_to_rgb(colour).tolist())
    levels = [step / LIGHTNESS_STEP_COUNT for step in range(LIGHTNESS_STEP_COUNT + 1)]
    levels.sort(key=lambda level: abs(level - lightness))
    shades = (colorsys.hls_to_rgb(hue, level, saturation) for level in levels)
    return ["#" + bytes(round(255 * channel) for channel in rgb).hex().upper() for rgb in shades]


def get_colour_name(colour: str) -> str:
    """Return the basic English name of `colour`, such as "blue" or "grey"."""
    hue, saturation, brightness = colorsys.rgb_to_hsv(*convert_to_rgb(colour))
    if saturation * brightness < 0.12:
        return "black" if brightness < 0.2 else "white" if brightness > 0.93 else "grey"
    name = next((name for name, bound in HUE_BOUNDS.items() if 360 * hue < bound), "red")
    if name == "red" and saturation < 0.45 and brightness > 0.8:
        return "pink"
    if name == "pink" and brightness < 0.65:
        return "purple"
    return "brown" if name in ("orange", "yellow") and brightness < 0.6 else name


def assign_colour_names(colours: Mapping[str, str]) -> dict[str, str]:
    """Return an English name, such as "blue", for each "#RRGGBB" in `colours`, under the same keys.

    If exactly two share a name and their contrast suffices, prefix "light" and "dark".
    """
    names = {role: get_colour_name(colour) for role, colour in colours.items()}
    for name in set(names.values()):
        roles = [role for role in names if names[role] == name]
        if len(roles) != 2:
            continue
        dark, light = sorted(roles, key=lambda role: compute_luminance(colours[role]))
        if compute_contrast(colours[dark], colours[light]) >= MIN_LIGHT_DARK_CONTRAST:
            names |= {dark: f"dark {name}", light: f"light {name}"}
    return names
