"""Animations that show, hide and dim mobjects, and functions that combine animations.

Pass the results to `self.at`. Durations are in seconds, and are shortened in proportion where the
narration leaves less time. `Tween`, for an animation of your own, can be imported from here too.
"""

from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np
from manim import Animation, Create, FadeIn, FadeOut, Mobject, Scene, VMobject
from manim.animation.animation import prepare_animation

from knn.model.arrays import Floats
from knn.visual.drawing import Drawing
from knn.visual.timing import Deferred, Schedule, Tween

DIMMED_OPACITY = 0.28
"""The default opacity of whatever is dimmed."""


def appear(*mobjects: Mobject, seconds: float = 0.6) -> Animation:
    """Return an animation that fades in those of `mobjects` that are not yet in the scene."""

    def create_fades(scene: Scene) -> Iterator[Animation]:
        in_scene = set(scene.get_mobject_family_members())
        for mobject in flatten_drawing_groups(mobjects):
            if mobject in in_scene:
                continue
            if isinstance(mobject, Drawing):
                yield Tween([mobject], mobject.visibility.set)
            else:
                yield FadeIn(mobject)

    return Deferred(create_fades, seconds)


def write(*mobjects: Mobject) -> Animation:
    """Return the standard entrance animation for text and formulas: a half-second fade."""
    return appear(*mobjects, seconds=0.5)


def vanish(*mobjects: Mobject, seconds: float = 0.45) -> Animation:
    """Return an animation that fades out and removes those of `mobjects` that are in the scene.

    They can be shown again with `appear`.
    """

    def create_fades(scene: Scene) -> Iterator[Animation]:
        in_scene = set(scene.get_mobject_family_members())
        for mobject in flatten_drawing_groups(mobjects):
            if not in_scene.isdisjoint(mobject.get_family()):
                yield _FadeOutDrawing(mobject) if isinstance(mobject, Drawing) else FadeOut(mobject)

    return Deferred(create_fades, seconds)


class _FadeOutDrawing(Tween):
    def __init__(self, drawing: Drawing) -> None:
        super().__init__([], lambda progress: drawing.visibility.set(1 - progress))
        self._drawing = drawing

    def clean_up_from_scene(self, scene: Scene) -> None:
        scene.remove(self._drawing)
        self._drawing.visibility.set(1)


def draw(*mobjects: VMobject, seconds: float = 0.9) -> Animation:
    """Return an animation in which strokes grow from their starts, and fills and text fade in."""
    return together(
        *(
            Tween([mobject], mobject.draw_progress.set, seconds)
            if isinstance(mobject, Drawing)
            else Create(cast(VMobject, mobject), run_time=seconds)
            for mobject in flatten_drawing_groups(mobjects)
        )
    )


def dim(*drawings: Drawing, to: float = DIMMED_OPACITY, seconds: float = 0.6) -> Animation:
    """Return an animation that fades `drawings` to the opacity `to`. `to=1` restores them."""
    return together(*(drawing.brightness.to(to, seconds) for drawing in drawings))


def together(*animations: Any) -> Animation:
    """Return an animation that starts `animations` at once, and lasts as long as the longest."""
    return Schedule([prepare_animation(animation) for animation in animations])


def in_turn(*animations: Any, overlap: float = 0) -> Animation:
    """Return an animation that plays `animations` in sequence.

    Each starts when the fraction `overlap` (0 to 1) of the previous one is still to play.
    """
    return Schedule([prepare_animation(animation) for animation in animations], 1 - overlap)


def after(seconds: float, *animations: Any) -> Animation:
    """Return an animation that waits for `seconds`, and then plays `animations` together."""
    return in_turn(rest(seconds), together(*animations))


def add_to_scene(part: Mobject, seconds: float) -> Animation:
    """Return an animation that adds the mobject `part` with no fade, and waits for `seconds`.

    Play it together with another animation that makes `part` visible, such as of its opacity.
    """
    return Tween([part], lambda _: None, seconds)


def rest(seconds: float) -> Animation:
    """Return an animation that does nothing for `seconds`, as a pause within `in_turn`."""
    return Tween([], lambda _: None, seconds)


def flatten_drawing_groups(mobjects: Iterable[Mobject]) -> Iterator[Mobject]:
    """Yield `mobjects`, recursively replacing each group that holds a `Drawing` by its members."""
    for mobject in mobjects:
        if any(isinstance(member, Drawing) for member in mobject.get_family()[1:]):
            yield from flatten_drawing_groups(mobject.submobjects)
        else:
            yield mobject


def ease(progress: Floats | float) -> Floats:
    """Return `progress`, a number or an array, clamped from 0 to 1 and eased at both ends."""
    t = np.clip(progress, 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def stagger(progress: float, sort_keys: Floats, spread: float = 0.6) -> Floats:
    """Return an eased progress for each of several items that start one after another.

    `progress` is the overall progress, from 0 to 1. `sort_keys` has a number for each item: the
    item with the lowest starts at 0, and that with the highest at `spread`, which is below 1.
    """
    starts = sort_keys
    if len(sort_keys):
        starts = (sort_keys - sort_keys.min()) / (np.ptp(sort_keys) or 1) * spread
    return ease((progress - starts) / (1 - spread) + (progress >= 1))


def interpolate_points(start: Floats, end: Floats, progress: Floats | float) -> Floats:
    """Return the points at `progress` (0 to 1) on the straight lines from `start` to `end`.

    `progress` is one number, or an array with a number for each point.
    """
    fraction = np.asarray(progress)[..., None]
    return start * (1 - fraction) + end * fraction
