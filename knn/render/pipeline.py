"""The entry point of this package: `render_scenes`, and its result."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from knn.audio.timeline import Timeline
from knn.core.cache.store import Cache
from knn.lesson.lesson import Lesson
from knn.lesson.narration import Narration
from knn.lesson.themes import apply_theme_to_visuals
from knn.render.options import RenderOptions
from knn.render.plan import RenderPlan
from knn.render.pool import run_render_jobs
from knn.render.rendered_scene import RenderedScene
from knn.visual.checks.error_files import delete_error_images

MAX_LISTED_SCENES = 4  # for one reason in a summary; more are only counted

type ProgressCallback = Callable[[int, int], None]  # takes the completed and total frame counts


@dataclass(frozen=True)
class RenderResult:
    """The rendered scenes. They refer to cache entries, so use them while the cache is locked."""

    lesson: Lesson  # in the theme of `options`
    options: RenderOptions
    timelines: Mapping[str, Timeline]
    scenes: Mapping[str, RenderedScene]
    stale_reasons: Mapping[str, str]  # for each scene that did not come from the cache
    has_custom_scenes: bool

    @property
    def cache(self) -> Cache:
        return self.lesson.project.cache

    def describe_work(self) -> str:
        """Return which scenes were rendered and why, as in "drew vote (a label changed)"."""
        scenes_by_reason = defaultdict(list)
        for scene, reason in self.stale_reasons.items():
            scenes_by_reason[reason].append(scene)
        groups = [
            f"{len(scenes)} scenes ({reason})"
            if len(scenes) > MAX_LISTED_SCENES
            else f"{', '.join(scenes)} ({reason})"
            for reason, scenes in scenes_by_reason.items()
        ]
        verb = "drew stills of" if self.options.stills_only else "drew"
        return f"{verb} {' and '.join(groups) or 'no scene'}"


def render_scenes(
    narration: Narration, options: RenderOptions, on_progress: ProgressCallback | None = None
) -> RenderResult:
    """Return all the lesson's scenes, rendering those that are missing or out of date in the cache.

    The caller must hold the cache's lock. `on_progress` takes the completed and total frame counts.
    """
    lesson = narration.lesson
    if options.theme:
        lesson = apply_theme_to_visuals(lesson, options.theme)
    timelines = {
        scene: narration.build_timeline(scene, options.quality.fps) for scene in lesson.scenes
    }
    plan = RenderPlan(lesson, options, timelines)
    for scene in plan.cached_scenes:  # a scene that runs deletes its own
        delete_error_images(lesson.project, scene)
    longest_first = sorted(plan.stale_reasons, key=lambda scene: -timelines[scene].frame_count)
    stale_timelines = {scene: timelines[scene] for scene in longest_first}
    total_frames = sum(timeline.frame_count for timeline in stale_timelines.values())
    completed_frames = 0

    def add_frames(frame_count: int) -> None:
        nonlocal completed_frames
        completed_frames += frame_count
        if on_progress:
            on_progress(completed_frames, total_frames)

    scenes = dict(plan.cached_scenes)
    if stale_timelines:
        arguments = lesson, options, stale_timelines, plan.bundled_scenes, add_frames
        for scene, rendered in run_render_jobs(*arguments):
            scenes[scene] = rendered
            plan.store_scene(scene, rendered)
    has_custom_scenes = not plan.bundled_scenes.issuperset(lesson.scenes)
    return RenderResult(lesson, options, timelines, scenes, plan.stale_reasons, has_custom_scenes)


def format_summary(*clauses: str) -> str:
    """Join the non-empty `clauses` with semicolons, into one capitalised sentence."""
    summary = "; ".join(filter(None, clauses))
    return f"{summary[0].upper()}{summary[1:]}."
