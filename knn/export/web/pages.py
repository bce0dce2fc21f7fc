"""Renders the course page and the instrument, with inline styles, scripts, fonts and data."""

import html
from functools import cached_property

from knn.audio.video_metadata import VideoMetadata
from knn.core.outputs import OutputTransaction
from knn.export.branding import get_colour_scheme, select_themes_by_scheme
from knn.export.quiz import render_quiz_section
from knn.export.templates import TemplateRenderer
from knn.export.web.instrument import encode_instrument_data
from knn.export.web.instrument_plot import PLOT_SIZE
from knn.export.web.question import OpeningQuestion, load_question
from knn.lesson.lesson import Lesson

COURSE_FILE, INSTRUMENT_FILE = "index.html", "instrument.html"
CARD_SCENE, CARD_FILE = "reference_card", "reference-card.png"


def write_pages(
    transaction: OutputTransaction,
    lesson: Lesson,
    videos: dict[str, VideoMetadata],
    card_file: str | None,
) -> None:
    """Stage the course page (index.html) and the interactive k-NN page in `transaction`.

    `card_file` is the name of the reference card's PNG, already staged in `transaction`, or None.
    """
    pages = PageRenderer(lesson)
    card_png = transaction.stage_file(card_file).read_bytes() if card_file else None
    course_page = pages.render_course(videos, card_png, load_question(lesson))
    transaction.write_file(COURSE_FILE, course_page)
    transaction.write_file(INSTRUMENT_FILE, pages.render_instrument())


class PageRenderer:
    """Renders the HTML pages of one lesson."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.templates = lesson, TemplateRenderer(lesson)
        self.templates.environment.filters["cues"] = _list_vtt_cues

    def render_instrument(self) -> str:
        """Return the HTML of the standalone interactive k-NN page, in the video's colour theme."""
        theme = self.lesson.settings.colours
        return self._render_page("instrument/page.html", themes={get_colour_scheme(theme): theme})

    def render_course(
        self,
        videos: dict[str, VideoMetadata],
        card_png: bytes | None,
        question: OpeningQuestion | None,
        is_scorm: bool = False,
    ) -> str:
        """Return the course page's HTML for `videos`, with the quiz questions on their scenes.

        `card_png` is the reference card's image, and `question` opens the page; None omits either.
        With `is_scorm`, the page saves progress to the LMS.
        """
        scenes = {chapter.scene for video in videos.values() for chapter in video.chapters}
        return self._render_page(
            "course/page.html",
            themes=select_themes_by_scheme(self.lesson.settings),
            films=videos,
            card=CARD_FILE if card_png else None,
            card_picture=card_png,
            card_words=self.lesson.script.scene_scripts.get(CARD_SCENE),
            question=question,
            quiz=render_quiz_section(self.lesson, scenes),
            scorm=is_scorm,
        )

    @cached_property
    def _shared_variables(self) -> dict[str, object]:
        """The template variables of the interactive k-NN plot, which both pages include."""
        script, placeholders = self.lesson.script, self.lesson.placeholders
        point_colour = str(placeholders.get_value("point_colour"))
        return {
            "title": script.title,
            "labels": {name: label.text for name, label in script.shared_labels.items()},
            "on_paper": select_themes_by_scheme(self.lesson.settings).get("light"),
            "facts": self.lesson.facts,
            "class_names": self.lesson.facts.class_names,
            "point_colour": placeholders.apply_spelling(point_colour),
            "size": PLOT_SIZE.tolist(),
            "data": encode_instrument_data(self.lesson),
        }

    def _render_page(self, template: str, **variables: object) -> str:
        return self.templates.render_page(template, **self._shared_variables, **variables)


def _list_vtt_cues(video: VideoMetadata) -> list[tuple[float, float, str]]:
    """Return each caption's start and end in seconds, and HTML-escaped text, for `VTTCue`."""
    return [
        (round(caption.start, 3), round(caption.end, 3), html.escape(caption.text, quote=False))
        for caption in video.captions
    ]
