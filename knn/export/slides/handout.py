"""Typesets the PDF handout: each scene's stills in a light theme, captioned with the narration."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import typst

from knn.config.fonts import MissingGlyphError, check_typst_glyphs
from knn.config.schema import Settings
from knn.core.diagnostics import Diagnostic, LessonError, format_path, raise_if_errors, suggest_name
from knn.core.files import create_temporary_directory, read_text
from knn.core.project import Project
from knn.export.branding import get_colour_scheme, render_logo_png
from knn.export.slides.panels import list_panels, select_panels
from knn.export.templates import LANGUAGE_TAGS, create_template_error
from knn.export.web.pages import CARD_SCENE
from knn.language.spelling import resolve_spelling
from knn.lesson.lesson import Lesson
from knn.lesson.themes import apply_theme
from knn.render.pipeline import RenderResult

TYPST_PAPER_NAMES = {"a4": "a4", "letter": "us-letter"}


def find_light_theme(settings: Settings) -> str:
    """Return the name of a light theme, preferring the active theme and then "light".

    If the lesson defines none, return "light", which names the bundled theme.
    """
    for name in (settings.theme, "light", *settings.themes):
        if name in settings.themes and get_colour_scheme(settings.themes[name]) == "light":
            return name
    return "light"


def validate_handout_stills(lesson: Lesson) -> None:
    """Raise `LessonError` if the setting `handout.stills` names an unknown scene or cue."""
    raise_if_errors(_find_unknown_names(lesson))


def render_handout(lesson: Lesson, stills: RenderResult, scenes: Sequence[str]) -> bytes:
    """Return the PDF handout: still images of `scenes`, captioned with their narration.

    `stills` is the render of those scenes with `stills_only`, in a light theme.
    """
    lesson = apply_theme(lesson, stills.lesson.settings.theme)
    settings, files = lesson.settings, dict[str, bytes]()
    chapters, transcripts = [], []
    for scene in scenes:
        scene_script, cues = lesson.script.scene_scripts[scene], settings.handout.stills.get(scene)
        if cues == ():  # omits the scene, whereas None selects all its cues
            continue
        title, panels, rows = scene_script.title, list_panels(stills, scene_script), []
        transcript = " ".join(sentence.written for sentence in scene_script.sentences)
        if cues:
            selected_panels = select_panels(panels, stills.scenes[scene], cues)
            if any(panel.caption and panel not in selected_panels for panel in panels):
                transcripts.append({"title": title, "words": transcript})
            panels = selected_panels
        elif scene == CARD_SCENE:  # its last still shows everything that its narration mentions
            panels = [replace(panels[-1], caption=transcript)]
        for panel in panels:
            files[name := f"{panel.still_key}.png"] = stills.cache.require(panel.still_key)
            rows.append({"picture": name, "words": panel.caption, "alt": panel.caption or title})
        if rows:
            chapters.append({"title": title, "rows": rows, "wide": scene == CARD_SCENE})
    if logo := render_logo_png(lesson.project, settings.course):
        files["logo.png"] = logo
    language, region = LANGUAGE_TAGS[settings.course.spelling].split("-")
    paper = settings.handout.paper or ("letter" if region == "US" else "a4")
    variables: dict[str, object] = {
        "title": lesson.script.title,
        "course": settings.course.title,
        "logo": logo and "logo.png",
        "credit": settings.table.credit if settings.table else "",
        "language": language,
        "region": region,
        "paper": TYPST_PAPER_NAMES[paper],
        "colours": settings.colours.model_dump(),
        "columns": settings.handout.columns,
        "chapters": chapters,
        "transcripts": transcripts,
    }
    return _compile_pdf(lesson.project, variables, files)


def _find_unknown_names(lesson: Lesson) -> Iterator[Diagnostic]:
    file, scene_scripts = lesson.settings_file, lesson.script.scene_scripts
    for scene, requested_cues in lesson.settings.handout.stills.items():
        key = "handout", "stills", scene
        if scene not in scene_scripts:
            message = f"Unknown scene '{scene}' in handout.stills."
            hint = suggest_name(scene, scene_scripts)
            yield file.create_diagnostic(key, "unknown-scene", message, hint)
        elif scene in lesson.scenes:
            cues = [cue.name for cue in scene_scripts[scene].cues]
            for cue in requested_cues:
                if resolve_spelling(cues, cue) not in cues:
                    message = f"Unknown cue '{cue}' in handout.stills.{scene}."
                    hint = suggest_name(cue, cues)
                    yield file.create_diagnostic([*key, cue], "unknown-cue", message, hint)


def _compile_pdf(project: Project, variables: dict[str, object], files: dict[str, bytes]) -> bytes:
    """Compile the handout's Typst template, and return the PDF. `files` are its images, by name.

    It receives `variables` as lesson.json, so that no text is ever parsed as Typst markup.
    """
    template_path = project.find_asset("templates/slides/handout.typ")
    fonts_directory = project.assets_directory / "fonts"
    directories = fonts_directory, project.regular_font.parent, project.bold_font.parent
    font_paths = list(map(str, dict.fromkeys(directories)))
    # The lesson's font comes first, and any family that the teacher added is a fallback.
    fonts = typst.Fonts(False, False, font_paths).fonts()  # neither system nor embedded fonts
    fonts.sort(key=lambda font: Path(font.path or "") != project.regular_font)
    lesson_json = json.dumps(variables | {"fonts": [font.family for font in fonts]})
    sources = {"main.typ": read_text(template_path).encode(), "lesson.json": lesson_json.encode()}
    with create_temporary_directory() as directory:
        for name, content in (files | sources).items():
            Path(directory, name).write_bytes(content)
        main_file = Path(directory, "main.typ")
        try:
            check_typst_glyphs(main_file, font_paths=font_paths)
            return typst.compile(str(main_file), font_paths=font_paths)
        except MissingGlyphError as error:
            source_files = project.script_file, project.settings_file, template_path
            location = format_path(fonts_directory)
            hint = f"Use another character, or add a font that has it to {location}."
            raise LessonError(error.create_diagnostic(source_files, hint)) from None
        except typst.TypstError as error:
            match = re.search(r"main\.typ:(\d+)", error.diagnostic)
            line = int(match[1]) if match else None
            raise create_template_error(error.message, template_path, line) from None
