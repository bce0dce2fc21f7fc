"""Replaces the animations of cues that the script omits with one short transition."""

from collections.abc import Sequence

from manim import Animation, Scene

from knn.visual.drawing import Drawing, refresh_drawings
from knn.visual.motion import after, appear, flatten_drawing_groups, in_turn, together, vanish
from knn.visual.signals import Signal
from knn.visual.timing import Schedule

FADE_OUT_SECONDS, CHANGE_SECONDS, FADE_IN_SECONDS = 0.15, 0.6, 0.3
INSTANT_SECONDS = 0.001  # Manim rejects a run time of 0
TRANSITION_SECONDS = FADE_OUT_SECONDS + CHANGE_SECONDS + FADE_IN_SECONDS / 2


class SkippedCueTransition:
    """Runs animations without rendering them, and then animates only their net effect.

    A mobject that they add and then remove is therefore never shown.
    """

    def __init__(self, scene: Scene) -> None:
        self.start_time = scene.time
        self._scene = scene
        self._initial_values = {signal: signal.value for signal in Signal.instances}
        self._initial_mobjects = list(flatten_drawing_groups(scene.mobjects))
        self._initial_signals = {
            mobject: mobject.signals
            for mobject in self._initial_mobjects
            if isinstance(mobject, Drawing)
        }

    def fast_forward(self, animations: Sequence[Animation]) -> None:
        """Apply the final state of `animations` without advancing the scene's time."""
        schedule = Schedule(animations)
        schedule._setup_scene(self._scene)
        schedule.begin()
        schedule.finish()

    def rewind(self) -> Animation:
        """Undo every `fast_forward`, and return one short animation of their net effect."""
        scene, initial_mobjects = self._scene, self._initial_mobjects
        old_members = {member for mobject in initial_mobjects for member in mobject.get_family()}
        new_members = set(scene.get_mobject_family_members())
        added = [
            mobject
            for mobject in flatten_drawing_groups(scene.mobjects)
            if old_members.isdisjoint(mobject.get_family())
        ]
        removed = [
            mobject for mobject in initial_mobjects if new_members.isdisjoint(mobject.get_family())
        ]
        retained = [drawing for drawing in self._initial_signals if drawing not in removed]
        refresh_drawings(retained)
        visible_signals = {
            signal
            for drawing in retained
            for signal in self._initial_signals[drawing] | drawing.signals
        }
        visible_changes, instant_changes = [], []
        for signal, initial_value in self._initial_values.items():
            if signal.value is initial_value:
                continue
            if signal in visible_signals:
                visible_changes.append(signal.to(signal.value, CHANGE_SECONDS))
            else:
                instant_changes.append(signal.to(signal.value, INSTANT_SECONDS))
            signal.set(initial_value)
        scene.remove(*added).add(*removed)
        # The removed mobjects fade out before any signal changes, and the added ones fade in last,
        # so that neither is shown with the values that were meant for the other.
        delay = CHANGE_SECONDS - FADE_IN_SECONDS / 2 if visible_changes else INSTANT_SECONDS
        fade_in = after(delay, appear(*added, seconds=FADE_IN_SECONDS))
        fade_out = vanish(*removed, seconds=FADE_OUT_SECONDS)
        return in_turn(fade_out, together(*instant_changes, *visible_changes, fade_in))
