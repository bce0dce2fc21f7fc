"""The immutable result of loading a lesson."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from knn.config.schema import Settings
from knn.config.settings_file import SettingsFile
from knn.core.project import Project
from knn.model.facts import Facts
from knn.model.placeholder_values import Value
from knn.script.document import SceneScript, Script
from knn.script.placeholders import Placeholders


@dataclass(frozen=True)
class Lesson:
    """The settings, facts and script of a project. Create one with `load_lesson`."""

    project: Project
    settings: Settings
    settings_file: SettingsFile  # locates a setting for a diagnostic
    facts: Facts
    script: Script
    scenes: tuple[str, ...]  # the requested scenes, or else all that any cut uses
    notes: tuple[str, ...] = ()  # how the table was interpreted, and which scenes are omitted
    source_fingerprint: str = ""  # of the input files, computed before any of them was read
    # The values from scenes/placeholders/, by name.
    custom_placeholders: Mapping[str, Value] = field(default_factory=dict)

    @property
    def placeholders(self) -> Placeholders:
        return Placeholders(self.facts, self.settings.colours, self.custom_placeholders)

    def list_scene_scripts(self, scenes: tuple[str, ...] | None = None) -> list[SceneScript]:
        """Return the script of each of `scenes`, which defaults to `self.scenes`."""
        scenes = self.scenes if scenes is None else scenes
        return [self.script.scene_scripts[scene] for scene in scenes]
