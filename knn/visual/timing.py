"""The classes that the animations in `knn.visual` are built from: tweens and schedules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from manim import Animation, Mobject, Scene, linear, smoothstep

_EMPTY_SCHEDULE_SECONDS = 0.01  # Manim rejects a run time of 0


class BaseAnimation(Animation):
    """An animation that adds its own mobjects to the scene, and of which Manim copies nothing.

    It lasts for `seconds`. If `eased`, it starts and ends slowly; otherwise it is linear.
    """

    def __init__(self, seconds: float, eased: bool = False) -> None:
        rate_function = smoothstep if eased else linear
        super().__init__(None, run_time=seconds, rate_func=rate_function, introducer=True)

    def _setup_scene(self, scene: Scene) -> None:
        self.scene = scene
        """The scene that is playing the animation."""

    def begin(self) -> None:
        """Apply the initial state. Manim calls this."""
        self.interpolate(0)

    def update_mobjects(self, dt: float) -> None:
        """Do nothing, since there are no copies to update. Manim calls this."""


class Tween(BaseAnimation):
    """An animation that calls `update(progress)` in each frame, with a progress from 0 to 1.

    When it begins, it calls `prepare()` and adds the mobjects in `parts` to the scene. It lasts for
    `seconds`, and if `eased` it starts and ends slowly.
    """

    def __init__(
        self,
        parts: Iterable[Mobject],
        update: Callable[[float], object],
        seconds: float = 1,
        *,
        eased: bool = True,
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(seconds, eased)
        self.parts = list(parts)
        """The mobjects to add to the scene."""
        self.update = update
        """The function that is called with the progress."""
        self.prepare = prepare
        """The function that is called once, before the first update."""

    def begin(self) -> None:
        """Call `prepare`, apply progress 0, and add `parts` to the scene. Manim calls this."""
        self.prepare()
        super().begin()
        if self.parts:
            in_scene = set(self.scene.get_mobject_family_members())
            self.scene.add(*(part for part in self.parts if part not in in_scene))

    def interpolate_mobject(self, alpha: float) -> None:
        """Call `update` for `alpha`, the elapsed fraction of the time. Manim calls this."""
        self.update(self.rate_func(min(1, max(0, alpha))))


@dataclass
class _Entry:
    """An animation in a schedule. `start` and `end` are fractions of the schedule's duration."""

    animation: Animation
    start: float
    end: float
    has_begun: bool = False
    has_finished: bool = False

    @property
    def is_running(self) -> bool:
        return self.has_begun and not self.has_finished


class Schedule(BaseAnimation):
    """An animation that plays `animations`, each starting when the previous one is `lag` complete.

    A `lag` of 0 plays them together, and 1 in sequence. Unlike in Manim's animation groups, none
    begins or becomes visible before its start time.
    """

    def __init__(self, animations: Sequence[Animation], lag: float = 0) -> None:
        super().__init__(self.plan(animations, lag))

    def plan(self, animations: Sequence[Animation], lag: float = 0) -> float:
        """Replace the scheduled animations, and return their total duration in seconds.

        Each of `animations` starts when the fraction `lag` of the previous one has played.
        """
        spans, start = [], 0.0
        for animation in animations:
            spans.append((animation, start, start + animation.run_time))
            start += lag * animation.run_time
        duration = max((end for *_, end in spans), default=_EMPTY_SCHEDULE_SECONDS)
        self.entries = [
            _Entry(animation, start / duration, end / duration) for animation, start, end in spans
        ]
        """Each `animation`, with its `start` and `end` as fractions of the total duration."""
        return duration

    def update_mobjects(self, dt: float) -> None:
        """Advance the updaters of the running animations by `dt` seconds. Manim calls this."""
        for entry in self.entries:
            if entry.is_running:
                entry.animation.update_mobjects(dt)

    def interpolate_mobject(self, alpha: float) -> None:
        """Begin, advance or finish each animation for the fraction `alpha`. Manim calls this."""
        for entry in self.entries:
            if entry.has_finished or alpha < entry.start:
                continue
            animation = entry.animation
            if not entry.has_begun:
                entry.has_begun = True
                if not animation.is_introducer():  # Manim checks only after listing every mobject
                    self.scene.add_mobjects_from_animations([animation])
                animation._setup_scene(self.scene)
                animation.begin()
            if alpha >= entry.end:
                entry.has_finished = True
                animation.finish()
                animation.clean_up_from_scene(self.scene)
            else:
                animation.interpolate((alpha - entry.start) / (entry.end - entry.start))


class Deferred(Schedule):
    """An animation that calls `choose(scene)` when it begins, and plays what that returns.

    Use it where the animations depend on the state of the scene. It lasts for `seconds`.
    """

    def __init__(self, choose: Callable[[Scene], Iterable[Animation]], seconds: float) -> None:
        super().__init__([])
        self.choose = choose
        """The function that returns the animations to play together."""
        self.run_time = seconds
        """The duration, in seconds."""

    def begin(self) -> None:
        """Create the animations and begin them. Manim calls this."""
        self.plan(list(self.choose(self.scene)))
        super().begin()
