"""Renders the storyboard: a grid of the frame that ends each cue's animation, with its text."""

import math
import textwrap

from PIL import Image, ImageDraw, ImageFont

from knn.audio.video_metadata import format_timestamp
from knn.config.fonts import FontCoverage, MissingGlyphError
from knn.core.diagnostics import LessonError
from knn.render.pipeline import RenderResult
from knn.script.document import Mark, SceneScript, Sentence

COLUMN_COUNT = 4
# Lengths are in pixels.
FRAME_WIDTH, FRAME_HEIGHT = 640, 360  # the size of a small embedded player
CAPTION_HEIGHT, GAP, FONT_SIZE = 120, 16, 18
CELL_WIDTH, CELL_HEIGHT = FRAME_WIDTH + GAP, FRAME_HEIGHT + CAPTION_HEIGHT + GAP
MAX_LINE_LENGTH, MAX_LINE_COUNT = 66, 3


def group_text_by_cue(scene_script: SceneScript) -> dict[str, str]:
    """Return, by cue name, the narration from that cue to the next. Cues on one word share it."""
    words_by_cue: dict[str, list[str]] = {}
    current_words: list[str] = []
    for element in scene_script.elements:
        if isinstance(element, Mark):
            current_words = words_by_cue[element.name] = []
        for word in element.words if isinstance(element, Sentence) else ():
            if word.cues:
                current_words = []
                words_by_cue |= {cue.name: current_words for cue in word.cues}
            current_words.append(word.written)
    return {cue: " ".join(words) for cue, words in words_by_cue.items()}


def render_contact_sheet(result: RenderResult) -> Image.Image:
    """Return a grid of the frames that end each cue's animation, captioned with the narration.

    Raise `LessonError` if the font lacks a character of a caption.
    """
    lesson = result.lesson
    colours, project = lesson.settings.colours, lesson.project
    regular_font = ImageFont.truetype(project.regular_font, FONT_SIZE)
    bold_font = ImageFont.truetype(project.bold_font, FONT_SIZE)
    font_coverage = FontCoverage(project)
    cells = [(scene, cue) for scene in lesson.scenes for cue in result.timelines[scene].cues]
    row_count = max(1, math.ceil(len(cells) / COLUMN_COUNT))
    size = COLUMN_COUNT * CELL_WIDTH + GAP, row_count * CELL_HEIGHT + GAP
    sheet = Image.new("RGB", size, colours.rule)
    draw = ImageDraw.Draw(sheet)
    for index, (scene, cue) in enumerate(cells):
        rendered, timeline = result.scenes[scene], result.timelines[scene]
        title = f"{scene} [{cue}] {format_timestamp(timeline.cues[cue] / timeline.fps)}"
        text = group_text_by_cue(lesson.script.scene_scripts[scene])[cue]
        caption = textwrap.fill(text, MAX_LINE_LENGTH, max_lines=MAX_LINE_COUNT)
        try:
            font_coverage.check_glyphs(caption)
        except MissingGlyphError as error:
            diagnostic = error.create_diagnostic([project.script_file, project.settings_file])
            raise LessonError(diagnostic) from None

        row, column = divmod(index, COLUMN_COUNT)
        x, y = GAP + column * CELL_WIDTH, GAP + row * CELL_HEIGHT
        frame = rendered.decode_frame(result.cache, rendered.cue_end_frames[cue])
        sheet.paste(frame.resize((FRAME_WIDTH, FRAME_HEIGHT), Image.Resampling.LANCZOS), (x, y))
        y += FRAME_HEIGHT
        draw.rectangle((x, y, x + FRAME_WIDTH - 1, y + CAPTION_HEIGHT), colours.surface)
        draw.text((x + 10, y + 8), title, colours.muted, bold_font)
        draw.multiline_text((x + 10, y + 36), caption, colours.ink, regular_font, spacing=6)
    return sheet
