"""Checks a scene's frames as it plays, and reports each violation with its line and an image."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import cast

from manim import (
    Animation,
    AnimationGroup,
    ApplyMethod,
    Camera,
    Mobject,
    MoveToTarget,
    Scene,
    Transform,
    config,
)
from PIL.Image import Image

from knn.core.diagnostics import Diagnostic, raise_if_errors
from knn.core.files import write_atomic
from knn.core.log import logger
from knn.core.project import Project
from knn.script.document import LabelText, SceneScript
from knn.visual.checks.error_files import MAX_ERRORS, delete_error_images, list_error_image_paths
from knn.visual.checks.error_image import encode_error_image, render_frame
from knn.visual.checks.frame_geometry import FrameGeometry
from knn.visual.checks.rules import (
    Violation,
    ViolationKey,
    find_animated_violations,
    find_static_violations,
)
from knn.visual.drawing import refresh_drawings
from knn.visual.exemptions import Check
from knn.visual.timing import Schedule

SAMPLE_INTERVAL_SECONDS = 1 / 3  # a whole number of frames at every quality
MIN_LOW_CONTRAST_SAMPLES = 3  # so that a flash, or a dot that passes behind text, is no error


@dataclass(frozen=True, eq=False)
class _LayoutError:
    violation: Violation
    diagnostic: Diagnostic
    frame: Image | None  # shared by the errors of one frame; None if it could not be rendered


class LayoutChecker:
    """Collects the layout errors of `scene` while it plays, and raises them in `finish`."""

    def __init__(
        self,
        scene: Scene,
        scene_script: SceneScript,
        labels: Mapping[str, LabelText],
        project: Project,
    ) -> None:
        self.text_frames: dict[str, int] = {}  # a frame that shows each text, static if possible
        self._scene, self._scene_script = scene, scene_script
        self._labels, self._project = labels, project
        self._static_errors: dict[ViolationKey, _LayoutError] = {}
        self._animated_errors: dict[ViolationKey, _LayoutError] = {}
        self._consecutive_samples: dict[ViolationKey, int] = {}
        self._static_texts: set[str] = set()
        self.set_context("its start")

    def set_context(self, description: str, cue: str | None = None) -> None:
        """Set the location that later layout errors report.

        Their messages say "at `description`", and their default line in the script is that of
        `cue`.
        """
        self._context, self._line = description, find_cue_line(self._scene_script, cue)

    def check_static_frame(self) -> None:
        """Run every layout check on the current frame, between animations; record any errors."""
        refresh_drawings(self._scene.mobjects)
        self._consecutive_samples = {}
        geometry = self._compute_geometry()
        self._record(self._static_errors, find_static_violations(geometry), f"at {self._context}")
        new_texts = {block.text for block in geometry.text_blocks} - self._static_texts
        self.text_frames |= dict.fromkeys(sorted(new_texts), _count_frames(self._scene.time))
        self._static_texts |= new_texts

    def check_animated_frame(self, seconds: float) -> None:
        """Record the layout errors of the text in the frame `seconds` into an animation.

        Only one frame every `SAMPLE_INTERVAL_SECONDS` is checked.
        """
        frame_index = _count_frames(seconds)
        if not frame_index or frame_index % max(1, _count_frames(SAMPLE_INTERVAL_SECONDS)):
            return
        geometry = self._compute_geometry()
        morphing_mobjects = set(_list_morphing_mobjects(self._scene.animations or []))
        violations = list(find_animated_violations(geometry, morphing_mobjects))
        for block in geometry.text_blocks:
            self.text_frames.setdefault(block.text, _count_frames(self._scene.time))
        self._consecutive_samples = {
            violation.key: self._consecutive_samples.get(violation.key, 0) + 1
            for violation in violations
        }
        confirmed_violations = [
            violation
            for violation in violations
            if violation.check is not Check.CONTRAST
            or self._consecutive_samples[violation.key] >= MIN_LOW_CONTRAST_SAMPLES
        ]
        context = f"during the animation at {self._context}"
        self._record(self._animated_errors, confirmed_violations, context)

    def finish(self) -> None:
        """Check the last frame, save the layout errors' images, and raise `LessonError` if any."""
        self.set_context("its end")
        self.check_static_frame()
        transient_errors = (
            error for key, error in self._animated_errors.items() if key not in self._static_errors
        )
        errors = [*self._static_errors.values(), *transient_errors][:MAX_ERRORS]
        delete_error_images(self._project, self._scene_script.scene)
        raise_if_errors(self._save_images(errors))

    def _compute_geometry(self) -> FrameGeometry:
        return FrameGeometry(cast(Camera, self._scene.camera), self._scene.mobjects)

    def _record(
        self,
        errors: dict[ViolationKey, _LayoutError],
        violations: Iterable[Violation],
        context: str,
    ) -> None:
        """Add to `errors` each of `violations` that it lacks, with an image of the frame."""
        new_violations: dict[ViolationKey, Violation] = {}
        for violation in violations:
            if len(errors) + len(new_violations) == MAX_ERRORS:
                break
            if violation.key not in errors:
                new_violations.setdefault(violation.key, violation)
        frame = self._render_frame() if new_violations else None
        for key, violation in new_violations.items():
            diagnostic = self._create_diagnostic(violation, context)
            errors[key] = _LayoutError(violation, diagnostic, frame)

    def _create_diagnostic(self, violation: Violation, context: str) -> Diagnostic:
        """Return the error for `violation`, at the script line of its label, or else of the cue.

        `context` says when it occurred, such as "at the cue 'tally'".
        """
        script, check = self._scene_script, violation.check
        lines = [label.line for label in self._labels.values() if label.text in violation.texts]
        if check is Check.CONTRAST:
            hint = "Change the colours in lesson.toml, or in the scene."
        else:
            hint = "Shorten the label, or fix the scene." if lines else "Fix the scene."
        hint += f' If it is intentional, use exempt(mobject, "{check}").'
        subject = violation.object_names[0]
        message = f"In the scene '{script.scene}', {context}, {subject} {violation.description}."
        line = min(lines, default=self._line)
        return Diagnostic(f"layout-{check}", message, hint, script.file, line)

    def _render_frame(self) -> Image | None:
        scene = self._scene
        mobjects = [*scene.mobjects, *scene.foreground_mobjects]
        try:
            return render_frame(cast(Camera, scene.camera), mobjects)
        except Exception as error:  # a custom camera or mobject must not hide the layout error
            logger.warning(f"Cannot render an image of the layout error: {error!r}")
            return None

    def _save_images(self, errors: Iterable[_LayoutError]) -> list[Diagnostic]:
        """Save a PNG of each frame with `errors`; return their diagnostics with its path added."""
        errors_by_frame = defaultdict(list)
        for error in errors:
            errors_by_frame[id(error.frame)].append(error)
        paths = list_error_image_paths(self._project, self._scene_script.scene)
        diagnostics = []
        for path, frame_errors in zip(paths, errors_by_frame.values(), strict=False):
            hint_suffix = ""
            if frame := frame_errors[0].frame:
                violations = [error.violation for error in frame_errors]
                try:
                    write_atomic(path, encode_error_image(frame, violations))
                    # The full path, since a worker's current directory is not the user's.
                    hint_suffix = f" See the frame in {path}"
                except (OSError, ValueError) as write_error:
                    logger.warning(f"Cannot save an image of the layout error: {write_error}")
            diagnostics += [
                replace(error.diagnostic, hint=error.diagnostic.hint + hint_suffix)
                for error in frame_errors
            ]
        return diagnostics


def find_cue_line(scene_script: SceneScript, cue_name: str | None) -> int:
    """Return the script's line number for the cue `cue_name`, or else for the scene's heading."""
    return next((cue.line for cue in scene_script.cues if cue.name == cue_name), scene_script.line)


def _count_frames(seconds: float) -> int:
    return round(seconds * config.frame_rate)


def _list_morphing_mobjects(animations: Iterable[Animation]) -> Iterator[Mobject]:
    """Yield the mobjects that `animations` are transforming into others, and not just moving."""
    for animation in animations:
        if isinstance(animation, AnimationGroup):
            yield from _list_morphing_mobjects(animation.animations)
        elif isinstance(animation, Schedule):
            running = (entry.animation for entry in animation.entries if entry.is_running)
            yield from _list_morphing_mobjects(running)
        elif isinstance(animation, Transform) and not isinstance(
            animation, MoveToTarget | ApplyMethod
        ):
            yield from cast(Mobject, animation.mobject).get_family()
