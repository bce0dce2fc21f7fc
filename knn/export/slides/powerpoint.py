"""Writes a deck as a .pptx file.

From back to front, a slide has its title, its video and its still. The video's poster is the
previous slide's still, so that nothing flickers while the video starts. In a slide show the still
appears once the video has ended. Everywhere else, such as in thumbnails, it covers the slide.
"""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

from pptx.oxml import parse_xml

from knn.export.slides.deck import Deck, Slide, render_thumbnail
from knn.export.slides.pptx_extensions import (
    SLIDE_HEIGHT,
    SLIDE_WIDTH,
    add_sections,
    create_presentation,
    set_document_properties,
)
from knn.export.slides.speaker_notes import SpeakerNotes
from knn.export.templates import LANGUAGE_TAGS

TIMING_TEMPLATE = Path(__file__).with_name("timing.xml")
FULL_SLIDE = 0, 0, SLIDE_WIDTH, SLIDE_HEIGHT  # left, top, width, height
CLICK_MARKER = "[click]"


def write_powerpoint(deck: Deck, path: Path) -> None:
    """Write `deck` to `path` as a .pptx file, with a PowerPoint section for each scene."""
    settings, title = deck.lesson.settings, deck.lesson.script.title
    presentation = create_presentation(settings.colours)
    sections = [(title, [_add_title_slide(presentation, deck.opening, settings.course.title)])]
    previous_slide = deck.opening
    for chapter in deck.chapters:
        slide_ids = []
        for slide in chapter.slides:
            slide_ids.append(_add_video_slide(presentation, slide, previous_slide.still))
            previous_slide = slide
        sections.append((chapter.title, slide_ids))
    add_sections(presentation, sections)
    language, thumbnail = LANGUAGE_TAGS[settings.course.spelling], render_thumbnail(deck.opening)
    set_document_properties(presentation, title, settings.course.title, language, thumbnail)
    presentation.save(str(path))


def _add_title_slide(presentation: Any, slide: Slide, course_title: str) -> int:
    """Append `slide` with its title and any `course_title`, and return its slide ID."""
    page = presentation.slides.add_slide(presentation.slide_layouts.get_by_name("Title Slide"))
    title, subtitle = page.placeholders
    title.text, subtitle.text = slide.title, course_title
    if not course_title:
        subtitle.element.getparent().remove(subtitle.element)
    if not slide.is_blank:
        still = page.shapes.add_picture(BytesIO(slide.still), *FULL_SLIDE)
        _label_shape(still, "Still", slide.title)
    _write_notes(page, slide.words)
    return page.slide_id


def _add_video_slide(presentation: Any, slide: Slide, poster: bytes) -> int:
    """Append `slide` with an autoplaying video, and return its slide ID.

    `poster` is the JPEG that is shown until the video starts.
    """
    page = presentation.slides.add_slide(presentation.slide_layouts.get_by_name("Title Only"))
    page.shapes.title.text = slide.title
    video = page.shapes.add_movie(BytesIO(slide.video), *FULL_SLIDE, BytesIO(poster), "video/mp4")
    still = page.shapes.add_picture(BytesIO(slide.still), *FULL_SLIDE)
    _label_shape(video, "Move", f"A silent animation. {slide.words.own}".strip())
    _label_shape(still, "Still", f"The animation’s last picture. {slide.caption}".strip())
    for link in video.element.xpath(".//a:hlinkClick"):  # it would stop a click from advancing
        link.getparent().remove(link)

    autoplay_timing = re.sub(r"<!--.*?-->", "", TIMING_TEMPLATE.read_text("utf-8")).format(
        video=video.shape_id,
        still=still.shape_id,
        milliseconds=round(slide.duration_seconds * 1000),
    )
    (on_click_timing,) = page.element.xpath("p:timing")
    page.element.replace(on_click_timing, parse_xml(autoplay_timing))
    _write_notes(page, slide.words)
    return page.slide_id


def _label_shape(shape: Any, name: str, alt_text: str) -> None:
    shape.name = name
    shape.element.nvPicPr.cNvPr.set("descr", alt_text)


def _write_notes(page: Any, notes: SpeakerNotes) -> None:
    (paragraph,) = page.notes_slide.notes_text_frame.paragraphs
    before = notes.before and f"{notes.before} "
    after = notes.after and f" {CLICK_MARKER} {notes.after}"
    for text, is_bold in ((before, False), (notes.own, True), (after, False)):
        if text:
            run = paragraph.add_run()
            run.text, run.font.bold = text, is_bold
