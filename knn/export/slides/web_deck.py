"""Renders a deck as a self-contained HTML page."""

from knn.export.branding import get_colour_scheme
from knn.export.slides.deck import Deck, render_thumbnail
from knn.export.templates import TemplateRenderer


def render_web_deck(deck: Deck) -> str:
    """Return the HTML of `deck`, with its videos embedded as data URLs."""
    templates, theme = TemplateRenderer(deck.lesson), deck.lesson.settings.colours
    templates.environment.filters["thumbnail"] = render_thumbnail
    return templates.render_page(
        "slides/deck.html",
        title=deck.lesson.script.title,
        deck=deck,
        colours=theme,
        scheme=get_colour_scheme(theme),
    )
