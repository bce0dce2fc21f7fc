"""Reactive values. An animation changes a signal, and each drawing that reads it is redrawn."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, cast
from weakref import WeakSet

import numpy as np
from manim import Animation, smoothstep

from knn.visual.timing import Tween

type Reactive[T] = T | Callable[[], T]
"""A constant, or a signal or a function without arguments that returns the current value."""

_read_trackers: list[dict[Signal[Any], Any]] = []  # a stack, innermost last


def resolve_value[T](value: Reactive[T]) -> T:
    """Return `value()` for a signal or a function, and otherwise `value` itself."""
    return value() if callable(value) else value


@contextmanager
def track_reads() -> Iterator[dict[Signal[Any], Any]]:
    """Yield a dictionary that collects each `Signal` read in the `with` block, with its value."""
    _read_trackers.append({})
    try:
        yield _read_trackers[-1]
    finally:
        _read_trackers.pop()


class Signal[T]:
    """A reactive number or array, initially `value`: drawings that read it redraw when it changes.

    Call the signal to read it: `radius()`. Never modify its array in place: `set` a new one.
    """

    instances: ClassVar[WeakSet[Signal[Any]]] = WeakSet()
    """Every existing signal, so that the effect of a skipped cue can be detected."""

    def __init__(self, value: T) -> None:
        self.value = value
        """The current value. Reading it, unlike calling the signal, creates no dependency."""
        Signal.instances.add(self)

    def __call__(self) -> T:
        """Return the current value, and make the calling drawing depend on the signal."""
        if _read_trackers:
            _read_trackers[-1][self] = self.value
        return self.value

    def set(self, value: T) -> None:
        """Change the value immediately, with no animation."""
        self.value = value

    def mix(self, start: Any, end: Any, progress: float) -> T:
        """Return the value at `progress` (0 to 1) from `start` to `end`. The default is linear."""
        return cast(T, start + (end - start) * progress)

    def to(
        self, target: Reactive[T], seconds: float = 1, *, start: T | None = None, eased: bool = True
    ) -> Animation:
        """Return an animation of the value to `target`, from `start` or else the current value.

        Both ends are read when the animation begins, not when it is created. If `eased`, it starts
        and ends slowly.
        """
        endpoints: list[T] = []

        def read_endpoints() -> None:
            endpoints[:] = self.value if start is None else start, resolve_value(target)

        def update_value(progress: float) -> None:
            if progress in (0, 1):
                self.set(endpoints[int(progress)])
            else:
                self.set(self.mix(endpoints[0], endpoints[1], progress))

        return Tween([], update_value, seconds, eased=eased, prepare=read_endpoints)


class DiscreteSignal[T](Signal[T]):
    """A signal that cannot be interpolated, such as text. It changes halfway through `to`."""

    def mix(self, start: T, end: T, progress: float) -> T:
        """Return `start` while `progress` is below 0.5, and then `end`."""
        return end if progress >= 0.5 else start


class CrossFade(NamedTuple):
    """The value of a `Choice`: a transition between two integers, which are equal at rest."""

    old: int
    """The integer that is fading out."""
    new: int
    """The integer that is fading in."""
    progress: float
    """From 0, where only `old` is visible, to 1, where only `new` is."""

    @property
    def current(self) -> int:
        """`old` in the first half of the transition, and `new` in the second."""
        return self.new if self.progress >= 0.5 else self.old

    def share(self, choice: int) -> float:
        """Return the opacity, from 0 to 1, for what is drawn for the integer `choice`."""
        return (choice == self.old) * (1 - self.progress) + (choice == self.new) * self.progress


class Choice(Signal[CrossFade]):
    """A signal for an integer, such as k, that cross-fades and never takes a fractional value.

    It starts at `value`. Calling it returns a `CrossFade`; `current` is the plain integer.
    """

    def __init__(self, value: int) -> None:
        super().__init__(CrossFade(value, value, 1))

    @property
    def current(self) -> int:
        """The integer to display. Everything that reads it changes in the same frame."""
        return self().current

    def mix(self, start: CrossFade, end: CrossFade, progress: float) -> CrossFade:
        """Return the cross-fade at `progress` (0 to 1) from `start.current` to `end.current`."""
        return start if start == end else CrossFade(start.current, end.current, progress)

    def choose(self, value: int) -> None:
        """Change to the integer `value` immediately, with no animation."""
        if self.value != (at_rest := CrossFade(value, value, 1)):
            self.set(at_rest)

    def jump_to(self, value: int, seconds: float = 1) -> Animation:
        """Return an animation that cross-fades directly to the integer `value`."""
        return self.to(CrossFade(value, value, 1), seconds)

    def step_to(self, value: int, steps: Sequence[int], seconds: float) -> Animation:
        """Return an animation to `value` that pauses at each integer of `steps` on the way."""
        stops: list[int] = []

        def select_stops() -> None:
            start = self.current
            low, high = sorted((start, value))
            intermediate = (step for step in steps if low < step < high)
            stops[:] = sorted({start, value, *intermediate}, reverse=value < start)

        def update_value(progress: float) -> None:
            index, fraction = divmod(progress * (len(stops) - 1), 1)
            old, new = stops[int(index)], stops[min(int(index) + 1, len(stops) - 1)]
            # The first and the last fifth of each step are the pause.
            fade_progress = smoothstep(float(np.clip((fraction - 0.2) / 0.6, 0, 1)))
            if 0 < fade_progress < 1:
                self.set(CrossFade(old, new, fade_progress))
            else:
                self.choose(new if fade_progress else old)

        return Tween([], update_value, seconds, eased=False, prepare=select_stops)
