"""Decides which scenes the cache can supply, and records why each of the others is stale."""

from collections.abc import Mapping

from knn.audio.timeline import Timeline
from knn.core.digests import compute_digest, compute_file_digest
from knn.core.fingerprints import (
    compute_library_digest,
    compute_program_digest,
    compute_source_fingerprint,
)
from knn.lesson.lesson import Lesson
from knn.render.bundled_scenes import compute_source_digest, is_bundled_source
from knn.render.dependencies import DependencyTracker
from knn.render.options import RenderOptions
from knn.render.rendered_scene import RenderedScene

# Settings that reach a scene only as facts, timing or colours, or not at all.
INDIRECT_SETTINGS = {
    *("format", "data", "table", "course", "grey_point", "slider"),
    *("voice", "theme", "themes", "cuts", "handout"),
}
MAX_VERSIONS = 4  # of a scene under one key, so that undoing an edit renders nothing


class RenderPlan:
    """Looks up each scene of `timelines` in the cache, to decide which must be rendered.

    `cached_scenes` has the hits, and `stale_reasons` has the reason for each miss.
    """

    def __init__(
        self, lesson: Lesson, options: RenderOptions, timelines: Mapping[str, Timeline]
    ) -> None:
        self.cached_scenes: dict[str, RenderedScene] = {}
        self.stale_reasons: dict[str, str] = {}
        self.bundled_scenes: set[str] = set()  # only these are cached
        self._lesson, self._options, self._cache = lesson, options, lesson.project.cache
        # The digests of what each scene is given. What it reads is in its `dependencies`.
        self._inputs: dict[str, dict[str, str]] = {}
        shared_inputs = _compute_shared_inputs(lesson)
        for scene, timeline in timelines.items():
            source_digest = compute_source_digest(lesson.project, scene)
            self._inputs[scene] = shared_inputs | {
                "the scene's code": compute_digest(scene, source_digest),
                "the timing": compute_digest(timeline.frame_count, timeline.cues),
            }
            if is_bundled_source(scene, source_digest):
                self.bundled_scenes.add(scene)
                self._look_up_scene(scene)
            else:
                self.stale_reasons[scene] = "custom code, which runs every time"

    def store_scene(self, scene: str, rendered: RenderedScene) -> None:
        """Cache `rendered`, unless `scene` has custom code or an input file changed mid-render."""
        if scene in self.bundled_scenes and are_sources_unchanged(self._lesson):
            self._store_latest_version(scene, rendered)

    def _store_latest_version(self, scene: str, rendered: RenderedScene) -> None:
        """Record `rendered` as the last result, which the next stale reason is relative to."""
        older = [v for v in self._list_versions(scene) if v.dependencies != rendered.dependencies]
        self._cache.put(self._get_scene_key(scene), [rendered, *older][:MAX_VERSIONS])
        self._cache.put(self._get_history_key(scene), self._inputs[scene])

    def _look_up_scene(self, scene: str) -> None:
        tracker, inputs = DependencyTracker(self._lesson, scene), self._inputs[scene]
        previous_inputs = self._cache.get(self._get_history_key(scene)) or inputs
        changed = [name for name, value in inputs.items() if previous_inputs.get(name) != value]
        reason = f"{' and '.join(changed)} changed" if changed else ""
        for index, rendered in enumerate(self._list_versions(scene)):
            if change := tracker.describe_first_change(rendered.dependencies):
                reason = reason or change
            elif not rendered.is_fully_cached(self._cache):
                reason = "its cache was incomplete"
            else:
                self.cached_scenes[scene] = rendered
                if index or changed:  # an edit was undone
                    self._store_latest_version(scene, rendered)
                return
        default_reason = "--clean" if self._cache.ignore_existing else "not in the cache"
        self.stale_reasons[scene] = reason or default_reason

    def _list_versions(self, scene: str) -> list[RenderedScene]:
        """Return the cached renders of `scene` for its current code and timing, newest first.

        They differ in the values of the facts and labels that the scene read.
        """
        return self._cache.get(self._get_scene_key(scene)) or []

    def _get_scene_key(self, scene: str) -> str:
        options = self._options
        return compute_digest("scene", options.quality, options.stills_only, self._inputs[scene])

    def _get_history_key(self, scene: str) -> str:
        options = self._options
        return compute_digest(
            "previous inputs", options.quality, options.stills_only, options.theme, scene
        )


def are_sources_unchanged(lesson: Lesson) -> bool:
    """Return whether the input files and the program are unchanged since `lesson` was loaded."""
    return compute_source_fingerprint(lesson.project) == lesson.source_fingerprint


def _compute_shared_inputs(lesson: Lesson) -> dict[str, str]:
    """Return digests of the inputs that all scenes depend on, by a name such as "the font"."""
    project = lesson.project
    return {
        "the program": compute_program_digest(),
        "a library": compute_library_digest(),
        "a colour": compute_digest(lesson.settings.colours),
        "a setting": compute_digest(lesson.settings.model_dump(exclude=INDIRECT_SETTINGS)),
        "the font": compute_digest(
            compute_file_digest(project.regular_font), compute_file_digest(project.bold_font)
        ),
        "manim.cfg": compute_file_digest(project.source_directory / "manim.cfg"),
    }
