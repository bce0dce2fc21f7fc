"""Adapts Manim's `Scene` to a lesson: each feature either works or raises a diagnostic."""

import inspect
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from manim import Animation, Code, Mobject, Scene
from manim.utils import tex_file_writing

from knn.config.fonts import MissingGlyphError
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import read_text
from knn.lesson.scene_imports import find_scene_location, get_active_directories, list_source_files
from knn.visual.drawing import refresh_drawings
from knn.visual.typography.latex_free import install_latex_fallback
from knn.visual.typography.manim_glyphs import install_glyph_checks

MISSING_LATEX_HINT = (
    "Use Formula or MathTypst for maths, and Label or Text for text. Where an object creates a"
    " label from a string, pass one of those instead, or label_constructor=Text. Matrix, Title"
    " and a number's unit always need LaTeX: replace them in the same way, or install LaTeX."
)
Code.set_default(formatter_style="github-dark")  # Manim's default has navy comments on black
install_latex_fallback()
install_glyph_checks()


class ManimScene(Scene):
    """A scene that refreshes every `Drawing` in each frame, and locates errors in its file."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.file = Path(inspect.getfile(type(self))).absolute()
        """The absolute path of the file that defines the scene."""

    def render(self, preview: bool = False) -> Any:
        """Run the scene. Raise `LessonError` for a missing glyph, or if it needs absent LaTeX."""
        try:
            return super().render(preview)
        except MissingGlyphError as error:
            raise LessonError(self._locate_missing_glyph(error)) from None
        except FileNotFoundError as error:
            # On Windows the error does not name the executable, so identify it by its caller.
            stack = traceback.extract_tb(error.__traceback__)
            if all(frame.filename != tex_file_writing.__file__ for frame in stack):
                raise
            message = "This object needs LaTeX, which is not installed."
            location = find_scene_location(stack, self.file)
            diagnostic = Diagnostic("latex-not-installed", message, MISSING_LATEX_HINT, *location)
            raise LessonError(diagnostic) from None

    def add_subcaption(self, *_: Any, **__: Any) -> None:
        """Raise `LessonError`, since captions come only from the script."""
        message = "add_subcaption is not supported: captions are generated from the script."
        hint = "Put the text in script.md, or show it as a Label."
        location = find_scene_location(traceback.extract_stack(), self.file)
        raise LessonError(Diagnostic("unsupported-subcaption", message, hint, *location))

    def add(self, *mobjects: Any) -> Self:
        """Show `mobjects` immediately, with no animation."""
        refresh_drawings(mobjects)
        return super().add(*mobjects)

    def begin_animations(self) -> None:
        refresh_drawings(self.mobjects)
        super().begin_animations()

    def update_to_time(self, t: float) -> None:
        super().update_to_time(t)
        refresh_drawings(self.mobjects)
        self.moving_mobjects = self.get_moving_mobjects()

    def get_moving_mobjects(self, *animations: Animation) -> list[Mobject]:
        """Return every mobject, as `MovingCameraScene` does, since any may follow a viewport."""
        return [*self.mobjects, *self.foreground_mobjects]

    def _locate_missing_glyph(self, error: MissingGlyphError) -> Diagnostic:
        """Return the diagnostic for `error`, at a source line that contains the missing character.

        The traceback's line is used if it has the character, or if no line does. It may not have
        it, since a label can be typeset long after it is defined.
        """
        file, line = find_scene_location(traceback.extract_tb(error.__traceback__), self.file)
        diagnostic = error.create_diagnostic(list_source_files(self.file, get_active_directories()))
        if diagnostic.file and error.text not in read_text(file).split("\n")[(line or 1) - 1]:
            return diagnostic
        return replace(diagnostic, file=file, line=line)
