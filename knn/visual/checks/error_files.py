"""The paths of the images that show a scene's layout errors.

This module does not import Manim, so that the main process can delete the images of a cached scene.
"""

from contextlib import suppress
from pathlib import Path

from knn.core.project import Project

MAX_ERRORS = 8  # reported for one scene: a wrong colour would otherwise give one for every dot


def list_error_image_paths(project: Project, scene: str) -> list[Path]:
    """Return every possible path of a layout error image of `scene`: SCENE.png, SCENE.2.png, …."""
    names = [scene, *(f"{scene}.{number}" for number in range(2, MAX_ERRORS + 1))]
    return [project.output_directory / "errors" / f"{name}.png" for name in names]


def delete_error_images(project: Project, scene: str) -> None:
    """Delete the layout error images of `scene`, and their directory if empty. Ignore failures."""
    for path in list_error_image_paths(project, scene):
        with suppress(OSError):
            path.unlink()
            path.parent.rmdir()
