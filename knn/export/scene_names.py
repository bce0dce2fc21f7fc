"""Validates the scene names in question.toml and quiz.toml."""

from knn.core.diagnostics import Reporter, suggest_name
from knn.core.project import Project


def validate_scene_name(name: str, project: Project, report: Reporter) -> None:
    """Pass an error to `report` unless `name` is a bundled scene or one of the lesson's own."""
    if name not in (scene_names := project.list_scene_names()):
        report("unknown-scene", f"Unknown scene '{name}'.", suggest_name(name, scene_names))
