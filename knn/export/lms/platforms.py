"""Defines the targets of `embed`. Each also has instructions in assets/templates/steps/NAME.txt."""

from dataclasses import dataclass
from posixpath import normpath

from knn.core.diagnostics import Diagnostic, LessonError, suggest_name


@dataclass(frozen=True)
class Platform:
    """The files and snippets that `embed` exports for one course platform or site generator.

    A template NAME is assets/templates/embed/NAME.jinja.
    """

    snippet_templates: tuple[str, ...]  # for the snippets that the teacher pastes into a page
    support_templates: tuple[str, ...] = ()  # for the files that are published with the video
    default_base_url: str = "{directory}/"  # of the published files, as linked from the page
    uses_directory_urls: bool = False  # may publish page.md one level down, as page/index.html
    needs_ascii_srt: bool = False
    is_scorm: bool = False  # exports a ZIP archive instead of a directory

    def is_beside_page(self, base_url: str, directory_name: str) -> bool:
        """Return whether `base_url` links to `directory_name` next to the embedding page.

        The files are then published with the page, and need no separate upload.
        """
        path = normpath(base_url)
        is_in_parent = self.uses_directory_urls and path == f"../{directory_name}"
        return path == directory_name or is_in_parent


PLATFORMS = {
    "html": Platform(("video.html",), ("embed.js",)),
    # Canvas and Moodle may strip scripts, which cross-origin captions need, so they use iframes.
    "canvas": Platform(("frames.html",), ("player.html",)),
    "moodle": Platform(("frames.html",), ("player.html",)),
    "edx": Platform(("instrument.html",), default_base_url="/static/", needs_ascii_srt=True),
    "quarto": Platform(("quarto.qmd",), ("embed.js",)),
    "sphinx": Platform(("sphinx.rst", "myst.md"), ("embed.js",), uses_directory_urls=True),
    "mkdocs": Platform(
        ("mkdocs.md",), ("embed.js",), default_base_url="../{directory}/", uses_directory_urls=True
    ),
    "jupyter": Platform(("jupyter.py",), ("cell.html",)),
    "scorm": Platform((), is_scorm=True),
}


def find_platform(name: str) -> Platform:
    """Return the export settings for an `embed` target such as "moodle", or raise `LessonError`."""
    if name not in PLATFORMS:
        message = f"Unknown embed target '{name}'."
        raise LessonError(Diagnostic("unknown-target", message, suggest_name(name, PLATFORMS)))
    return PLATFORMS[name]
