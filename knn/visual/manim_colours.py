"""Makes Manim's default colours, which assume a black background, follow the theme.

Manim has no setting for them: each is a default argument, or a constant that a constructor reads.
A colour that a scene passes explicitly, `WHITE` included, is never changed.
"""

from collections.abc import Iterator
from functools import cache
from types import FunctionType

import manim
from manim import BLACK, WHITE, Animation, ManimColor, Mobject, config
from manim.mobject.geometry import arc, labeled
from manim.mobject.graphing import coordinate_systems

from knn.config.colours import MIN_TEXT_CONTRAST, compute_contrast, list_shades
from knn.config.schema import Theme

# Black defaults that are drawn behind or on top of the default white.
BACKGROUND_PARAMETERS = {
    "label_fill_color",
    "entries_background_color",
    "background_rectangle_color",
}
# Constants that a constructor reads, each with the parameter that it acts as a default for.
CONSTANTS = [
    (labeled, "WHITE", "color"),  # Label
    (arc, "BLACK", "label_fill_color"),  # LabeledDot
    (coordinate_systems, "BLUE_D", "stroke_color"),  # NumberPlane and PolarPlane
]


def _list_functions() -> Iterator[FunctionType]:
    """Yield each method of Manim's mobjects and animations that has a colour as a default."""
    for value in vars(manim).values():
        if isinstance(value, type) and issubclass(value, Mobject | Animation):
            for member in (member for base in value.__mro__ for member in vars(base).values()):
                if isinstance(member, FunctionType):
                    defaults = *(member.__defaults__ or ()), *(member.__kwdefaults__ or {}).values()
                    if any(isinstance(default, ManimColor) for default in defaults):
                        yield member


_ORIGINAL_DEFAULTS = {
    function: (function.__defaults__, function.__kwdefaults__) for function in _list_functions()
}


def apply_theme(theme: Theme) -> None:
    """Set Manim's default colours for `theme`, replacing those of any earlier call."""
    config.background_color = ManimColor(theme.background)  # the default of every backing plate
    for function, (positional, keywords) in _ORIGINAL_DEFAULTS.items():
        if positional:
            code = function.__code__
            names = code.co_varnames[code.co_argcount - len(positional) : code.co_argcount]
            pairs = zip(names, positional, strict=True)
            function.__defaults__ = tuple(_adapt_default(*pair, theme) for pair in pairs)
        if keywords:
            adapted = {name: _adapt_default(name, value, theme) for name, value in keywords.items()}
            function.__kwdefaults__ = adapted
    for module, name, parameter_name in CONSTANTS:
        setattr(module, name, _adapt_default(parameter_name, getattr(manim, name), theme))


def _adapt_default(parameter_name: str, default: object, theme: Theme) -> object:
    if not isinstance(default, ManimColor):
        return default
    if default == WHITE:
        return ManimColor(theme.ink)
    if default == BLACK:
        return ManimColor(theme.background) if parameter_name in BACKGROUND_PARAMETERS else default
    return ManimColor(_find_legible_shade(default.to_hex(), theme.background))


@cache
def _find_legible_shade(colour: str, background: str) -> str:
    """Return `colour` on a dark `background`, and its nearest legible shade on a light one."""
    if compute_contrast(background, "#FFFFFF") > compute_contrast(background, "#000000"):
        return colour
    return next(
        shade
        for shade in list_shades(colour)
        if compute_contrast(shade, background) >= MIN_TEXT_CONTRAST
    )
