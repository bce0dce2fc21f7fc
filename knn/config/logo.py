"""Loads and validates the image that `course.logo` names."""

import numpy as np
from PIL import Image, ImageOps

from knn.config.schema import Course
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.project import Project

MAX_SOURCE_PIXELS = 50_000_000
MAX_LOGO_SIZE = 1200, 600  # width and height in pixels


def load_logo(project: Project, course: Course) -> Image.Image | None:
    """Return the logo in RGBA, or None if `course.logo` is empty.

    Transparent margins and metadata are removed, and it is reduced to fit `MAX_LOGO_SIZE`.
    Raise `LessonError` if the file is missing, too large or invalid.
    """
    if not course.logo:
        return None
    path, setting = project.assets_directory / course.logo, f'course.logo = "{course.logo}"'
    hint = "Save it as a PNG in the assets directory, or change course.logo in lesson.toml."
    if not path.is_file():
        raise LessonError(Diagnostic("file-not-found", f"{setting} does not exist.", hint, path))
    try:
        with Image.open(path, formats=["PNG", "JPEG", "WEBP"]) as image:
            if image.width * image.height > MAX_SOURCE_PIXELS:
                raise Image.DecompressionBombError
            logo = _convert_to_rgba(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        message = f"{setting} exceeds the limit of {MAX_SOURCE_PIXELS:,} pixels."
        hint = "Reduce its resolution."
        raise LessonError(Diagnostic("image-too-large", message, hint, path)) from None
    except OSError, SyntaxError, ValueError:
        message = f"{setting} cannot be decoded as PNG, JPEG or WebP."
        raise LessonError(Diagnostic("invalid-image", message, hint, path)) from None
    logo = logo.crop(logo.getbbox())
    logo.thumbnail(MAX_LOGO_SIZE)
    logo.info.clear()
    return logo


def _convert_to_rgba(image: Image.Image) -> Image.Image:
    """Return `image` in 8-bit RGBA. Pillow alone would clip 16-bit greyscale at 255, to white."""
    if image.mode == "I;16":
        samples = np.asarray(image)
        is_opaque = samples != image.info.get("transparency", -1)
        image = Image.fromarray(np.dstack([samples >> 8, 255 * is_opaque]).astype(np.uint8))
    return image.convert("RGBA")
