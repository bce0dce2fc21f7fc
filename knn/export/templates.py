"""Renders the Jinja templates in assets/templates/, and converts their errors to diagnostics.

Teachers own edited copies of the templates. The names of the filters and variables, and the
attributes that templates read from Python objects, are therefore a public interface.
"""

import re
import traceback
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from knn.audio.video_metadata import format_timestamp
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import read_text
from knn.core.project import BUNDLED
from knn.export.branding import render_logo_png, subset_font
from knn.export.template_spelling import respell_template
from knn.lesson.lesson import Lesson
from knn.lesson.narration import format_voice_credit

BUNDLED_TEMPLATES_DIRECTORY = BUNDLED.assets_directory / "templates"
FONTS_MARKER = "<!-- fonts -->"
LANGUAGE_TAGS = {"british": "en-GB", "american": "en-US"}


class TemplateRenderer(jinja2.BaseLoader):
    """Loads and renders templates, preferring a lesson's copy to the bundled one.

    A template's text is converted to `course.spelling`. The values inserted into it are not.
    """

    def __init__(self, lesson: Lesson) -> None:
        self._project, self._course = lesson.project, lesson.settings.course
        self.logo = render_logo_png(self._project, self._course)
        self.environment = jinja2.Environment(
            loader=self,
            autoescape=jinja2.select_autoescape(disabled_extensions=["txt"], default=True),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self.environment.filters |= {
            "clock": format_timestamp,
            "quoted": quote,
            "data_url": encode_data_url,
            "capital": capitalise_first_word,
            "spelt": self._course.apply_spelling,
        }
        voice_credit = format_voice_credit(lesson)
        data_credit = lesson.settings.table.credit if lesson.settings.table else ""
        self.environment.globals |= {
            # Includes a script or stylesheet unrendered, since its braces are not Jinja syntax.
            "verbatim": lambda name: Markup(self._read_source(name)),
            "course": self._course,
            "lang": LANGUAGE_TAGS[self._course.spelling],
            "logo": self.logo,
            "voice_credit": voice_credit,
            "data_credit": data_credit,
            "credits": f"{voice_credit} Data: {data_credit}" if data_credit else voice_credit,
        }

    def render(self, template: str, /, **variables: object) -> str:
        """Render the named `template`. Raise `LessonError` with the file and line of any error."""
        try:
            return self.environment.get_template(template).render(variables)
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            path, line = self._locate_error(error) or (self._find_template(template), None)
            raise create_template_error(str(error), path, line) from None

    def render_page(self, template: str, /, **variables: object) -> str:
        """Render an HTML `template`, and inline the lesson's fonts, subset to the page's text.

        The fonts replace the page's `<!-- fonts -->` comment.
        """
        page = self.render(template, **variables)
        paths_by_weight = {500: self._project.regular_font, 600: self._project.bold_font}
        fonts = {weight: subset_font(page, path) for weight, path in paths_by_weight.items()}
        return page.replace(FONTS_MARKER, self.render("fonts.html", fonts=fonts), 1)

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        """Return the source and path of `template`, as `jinja2.BaseLoader` requires."""
        if not (path := self._find_template(template)).exists():
            raise jinja2.TemplateNotFound(template, f"there is no template '{template}'")
        return self._read_source(template), str(path), None

    def _find_template(self, name: str) -> Path:
        return self._project.find_asset(f"templates/{name}")

    def _read_source(self, name: str) -> str:
        """Return the source of the template `name`, in the course's British or American spelling.

        Only the lines that the bundled template also has are converted, since a line that the
        teacher wrote may contain a proper name.
        """
        source = read_text(self._find_template(name))
        bundled_path = BUNDLED_TEMPLATES_DIRECTORY / name
        if self._course.apply_spelling(source) == source or not bundled_path.exists():
            return source
        bundled_lines = set(read_text(bundled_path).split("\n"))
        respelt_source = respell_template(source, name, self._course.apply_spelling)
        line_pairs = zip(source.split("\n"), respelt_source.split("\n"), strict=True)
        return "\n".join(new if old in bundled_lines else old for old, new in line_pairs)

    def _locate_error(self, error: Exception) -> tuple[Path, int | None] | None:
        """Return the innermost template file and line in the traceback of `error`, or None."""
        directories = self._project.assets_directory / "templates", BUNDLED_TEMPLATES_DIRECTORY
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if any(map(Path(frame.filename).is_relative_to, directories)):
                return Path(frame.filename), frame.lineno
        return None


def create_template_error(reason: str, path: Path, line: int | None) -> LessonError:
    """Return the error for a Jinja or Typst template that fails to render."""
    message = f"Cannot render this template: {reason.rstrip('.')}."
    hint = "Fix it, or undo the last change to it."
    return LessonError(Diagnostic("template-error", message, hint, path, line))


def capitalise_first_word(text: str) -> str:
    """Capitalise `text` if it starts with an ordinary word, but not a name such as k-NN or pH."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]{2,}\b", text) else text


def encode_data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
