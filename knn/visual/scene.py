"""The base class of every scene, which plays each animation at its cue in the narration."""

from collections.abc import Sequence
from typing import Any, ClassVar, cast

import numpy as np
from manim import Camera, ManimColor, config
from manim.animation.animation import prepare_animation
from numpy.typing import NDArray

from knn.audio.timeline import Timeline
from knn.config.logo import load_logo
from knn.core.diagnostics import Diagnostic, LessonError, suggest_name
from knn.core.project import Project, get_scene_name
from knn.language.spelling import resolve_spelling
from knn.lesson.lesson import Lesson
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.visual.board import Board
from knn.visual.checks.layout_checker import LayoutChecker, find_cue_line
from knn.visual.manim_colours import apply_theme
from knn.visual.manim_scene import ManimScene
from knn.visual.skipped_cues import TRANSITION_SECONDS, SkippedCueTransition
from knn.visual.style import style

_MIN_ANIMATION_SECONDS = 0.25
_CLOSING_SECONDS = 0.55


class LessonScene(ManimScene):
    """The base class of a scene. Subclass it once in `scenes/NAME.py`, and define `construct`.

    The scene takes its labels and timing from the heading `## NAME` in the script. The renderer
    passes `lesson` and `timeline`; under plain Manim, they are loaded from the scene's lesson.
    """

    poster: ClassVar[str | None] = None
    """The name of a cue. The frame after its animation is offered as the cut's poster image."""

    def __init__(
        self, lesson: Lesson | None = None, timeline: Timeline | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        name = get_scene_name(self.file)
        if lesson is None:
            lesson = load_lesson(Project.find(self.file.parent.parent), [name])
        if timeline is None:
            timeline = prepare_takes(lesson).build_timeline(name, round(config.frame_rate))
        project = lesson.project
        self._lesson, self._timeline = lesson, timeline
        self._scene_script = lesson.script.scene_scripts[name]
        self._labels = lesson.script.get_labels(name)
        self._transition: SkippedCueTransition | None = None
        self._layout_checker = LayoutChecker(self, self._scene_script, self._labels, project)
        self.facts = lesson.facts
        """The lesson's data and every result that follows from it, computed on first use."""
        self.cue_end_frames: dict[str, int] = {}
        """For each cue played so far, the index of the first frame after its animation."""
        self.text_frames = self._layout_checker.text_frames
        """For each text shown so far, the index of a frame that shows it. The preview uses it."""
        style.colours = lesson.settings.colours
        apply_theme(style.colours)
        style.regular_font, style.bold_font = project.regular_font, project.bold_font
        style.symbols = self.facts.symbols
        style.cache = project.cache
        cast(Camera, self.camera).background_color = ManimColor(style.colours.background)

    def words(self, name: str) -> str:
        """Return the text of the script's label `> name: text`, which a condition may leave empty.

        Raise `LessonError` if the script has no such label.
        """
        if (name := resolve_spelling(self._labels, name)) not in self._labels:
            hint = suggest_name(name, self._labels, f"Add a line '> {name}: its text'.")
            raise self._create_error("missing-label", f"The label '{name}' is missing.", hint)
        return self._labels[name].text

    def has_cue(self, *names: str) -> bool:
        """Return whether the script has any of the cues `names`.

        Use it to leave out an animation that makes no sense without them.
        """
        cues = self._timeline.cues
        return any(resolve_spelling(cues, name) in cues for name in names)

    def logo(self) -> NDArray[np.uint8] | None:
        """Return the course's logo as RGBA pixels for `ImageMobject`, or None if it has none."""
        logo = load_logo(self._lesson.project, self.facts.course)
        return None if logo is None else np.array(logo)

    def board(self, k: int = 1, wide: bool = False) -> Board:
        """Return a new set of the standard plot, slider and counters, at `k`, not yet shown.

        If `wide`, the plot fills the frame's height; otherwise it leaves space for a table or
        formula on its right.
        """
        return Board(self.facts, self.words, k, wide)

    def at(self, cue: str, *moves: Any) -> None:
        """Wait for `cue`, and play the animations `moves` together.

        They are shortened, if necessary, to end before the next cue. If the script lacks `cue`,
        only their net effect is shown, just before the next cue, or nothing if none follows.
        """
        self._play_cue(cue, moves, stretch=False)

    def through(self, cue: str, *moves: Any) -> None:
        """Wait for `cue`, and play the animations `moves`, stretched to end at the next cue."""
        self._play_cue(cue, moves, stretch=True)

    def close(self, *moves: Any, cue: str | None = None) -> None:
        """Play the final animations `moves`, which clear the frame for the next scene.

        They start at `cue` if the script has it, and otherwise take the last half second.
        """
        if cue and self.has_cue(cue):
            self._play_cue(cue, moves, stretch=False)
        else:
            self._wait_until(self._closing_frame)
            self._layout_checker.set_context("its end")
            frame_count = self._timeline.frame_count - self._current_frame - 1
            self._play_within(frame_count, moves, stretch=True)

    def tear_down(self) -> None:
        """Hold the last frame, and raise any timing or layout error. Manim calls this."""
        scene = self._scene_script.scene
        for cue in self._scene_script.cues:
            if cue.name not in self.cue_end_frames:
                message = f"The scene '{scene}' has no animation for the cue '{cue.name}'."
                hint = f'Call self.at("{cue.name}", …) in the scene, or remove the cue.'
                raise self._create_error("unknown-cue", message, hint, cue.name)
        if (excess_frames := self._current_frame - self._timeline.frame_count) > 0:
            seconds = excess_frames / self._timeline.fps
            message = f"The scene '{scene}' runs {seconds:.2f} s longer than its narration."
            hint = "Shorten its animations, or end its narration with a [pause]."
            raise self._create_error("scene-too-long", message, hint)
        self._wait_until(self._timeline.frame_count)
        self._layout_checker.finish()

    def update_to_time(self, t: float) -> None:
        """Advance the current animation to `t` seconds, and check the layout. Manim calls this."""
        super().update_to_time(t)
        if self._scene_script.scene not in self._lesson.settings.unchecked_moves:
            self._layout_checker.check_animated_frame(t)

    @property
    def _current_frame(self) -> int:
        return round(self.time * self._timeline.fps)

    @property
    def _closing_frame(self) -> int:
        return self._timeline.frame_count - round(_CLOSING_SECONDS * self._timeline.fps)

    def _play_cue(self, cue: str, animations: Sequence[Any], stretch: bool) -> None:
        cues = self._timeline.cues
        if (cue := resolve_spelling(cues, cue)) not in cues:
            self._skip_animations(animations)
            return
        start_frame = cues[cue]
        if self._current_frame > start_frame + 1:
            scene = self._scene_script.scene
            message = f"The scene '{scene}' reaches the cue '{cue}' after its word has been spoken."
            hint = "Keep the cues in the same order as the scene's animations."
            raise self._create_error("cue-out-of-order", message, hint, cue)
        later_cues = list(cues)[list(cues).index(cue) + 1 :]
        end_frame = cues[later_cues[0]] if later_cues else self._closing_frame
        if animations and end_frame - start_frame < _MIN_ANIMATION_SECONDS * self._timeline.fps:
            limit = f"the cue '{later_cues[0]}'" if later_cues else "the end of the scene"
            message = (
                f"The animation at the cue '{cue}' has less than the minimum of "
                f"{_MIN_ANIMATION_SECONDS} s before {limit}."
            )
            hint = "Put more words or a [pause] between them."
            raise self._create_error("cue-too-short", message, hint, cue)
        transition, self._transition = self._transition, None
        if transition and transition.start_time == self.time:
            # It plays before the cue, and if time is short, takes up to a third of the cue's own.
            frame_count = start_frame + (end_frame - start_frame) // 3 - self._current_frame
            self._layout_checker.set_context(f"the transition to the cue '{cue}'", cue)
            self._play_within(frame_count, [transition.rewind()], stretch=False)
        self._wait_until(start_frame)
        self._layout_checker.set_context(f"the cue '{cue}'", cue)
        if animations:
            self._play_within(end_frame - self._current_frame - 1, animations, stretch)
        # Manim shows an animation's final state only in the frame after it.
        self.cue_end_frames[cue] = self._current_frame
        self._layout_checker.check_static_frame()

    def _skip_animations(self, animations: Sequence[Any]) -> None:
        """Apply the end state of `animations`, whose cue the script lacks, without rendering them.

        Their net effect is animated just before the next cue. If no cue follows, do nothing.
        """
        cues = self._timeline.cues
        pending_frames = [frame for cue, frame in cues.items() if cue not in self.cue_end_frames]
        if not pending_frames or not animations:
            return
        if not self._transition or self._transition.start_time != self.time:
            self._wait_until(pending_frames[0] - round(TRANSITION_SECONDS * self._timeline.fps))
            self._transition = SkippedCueTransition(self)
        self._transition.fast_forward([prepare_animation(animation) for animation in animations])

    def _play_within(self, frame_count: int, animations: Sequence[Any], stretch: bool) -> None:
        """Play `animations` for at most `frame_count` frames, or exactly that many if `stretch`."""
        animations = [prepare_animation(animation) for animation in animations]
        natural_seconds = max(animation.run_time for animation in animations)
        if not stretch:
            frame_count = min(frame_count, max(2, round(natural_seconds * self._timeline.fps)))
        # Manim rounds an animation's frame count up, so half a frame less is exact.
        for animation in animations:
            animation.run_time *= (frame_count - 0.5) / self._timeline.fps / natural_seconds
        self.play(*animations)

    def _wait_until(self, frame: int) -> None:
        if (frame_count := frame - self._current_frame) > 0:
            is_static = not self.updaters and not any(
                mobject.has_time_based_updater() for mobject in self.get_mobject_family_members()
            )
            # Manim rounds the frame count of a static wait down, and that of any other up.
            seconds = max(1, frame_count + (0.5 if is_static else -0.5)) / self._timeline.fps
            self.wait(seconds, frozen_frame=is_static)

    def _create_error(
        self, code: str, message: str, hint: str, cue: str | None = None
    ) -> LessonError:
        """Return an error at the script's line for `cue`, or else at the scene's heading."""
        line = find_cue_line(self._scene_script, cue)
        return LessonError(Diagnostic(code, message, hint, self._scene_script.file, line))
