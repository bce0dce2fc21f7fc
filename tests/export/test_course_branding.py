"""Tests the pages of a table-based lesson with a custom title, logo, names and spelling."""

import re
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
import tomlkit
from bs4 import BeautifulSoup
from PIL import Image

from knn.config.schema import Course
from knn.core.project import BUNDLED_DIRECTORY
from knn.export.branding import render_logo_png
from knn.export.lms.embed import export_embed
from knn.export.lms.platforms import PLATFORMS
from knn.export.templates import TemplateRenderer, encode_data_url
from knn.export.web.question import load_question
from knn.language.spelling import to_american_spelling
from knn.lesson.loading import load_lesson
from tests.conftest import Workspace
from tests.support.video_page import answer_quiz, assert_instrument_works

TITLE, CREDIT = "Centre for <b>Grey</b> Data", "Labelled by the <i>Colour</i> Institute."
CLASSES, FEATURES = ["Grey seal", "Harbour seal"], ["colour depth", "centre width"]
VOICE_CREDIT = "Read by the teacher."
COURSE_TEXT = re.compile(
    "|".join(map(re.escape, [TITLE, CREDIT, *CLASSES, *FEATURES])), re.IGNORECASE
)


@pytest.fixture(scope="module")
def custom_source(sample_source, tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("custom"))
    assets, file = workspace.project.assets_directory, workspace.project.settings_file
    (assets / "rows.csv").write_bytes((BUNDLED_DIRECTORY / "examples/penguins.csv").read_bytes())
    Image.new("RGB", (60, 20), "teal").save(assets / "crest.png")
    settings = tomlkit.parse(file.read_text("utf-8"))
    settings["table"] = {"file": "rows.csv", "label": "species", "credit": CREDIT, "most_rows": 80}
    settings["table"]["features"] = ["bill_length_mm", "flipper_length_mm"]
    settings["table"]["classes"] = ["Adelie", "Chinstrap"]
    settings["course"] = {"title": TITLE, "logo": "crest.png", "spelling": "american"}
    settings["course"].update(classes=CLASSES, features=FEATURES)
    file.write_text(tomlkit.dumps(settings), "utf-8")
    lesson = load_lesson(workspace.project)
    chapters = tuple(
        replace(chapter, title=lesson.script.scene_scripts[chapter.scene].title)
        for chapter in sample_source.video.chapters
    )
    video = replace(sample_source.video, chapters=chapters)
    return replace(sample_source, lesson=lesson, video=video, question=load_question(lesson))


@pytest.mark.thorough
def test_course_page_uses_the_course_branding_names_and_spelling(
    custom_source, tmp_path, open_page, find_axe_violations
):
    export_embed(custom_source, "html", tmp_path)
    page = open_page((tmp_path / "knn-clip/index.html").as_uri())
    assert page.locator("html").get_attribute("lang") == "en-US"
    assert page.locator(".banner").inner_text() == TITLE
    assert page.locator(".banner img").evaluate("logo => logo.naturalWidth") == 60
    assert CREDIT in page.locator("footer").inner_text()
    assert all(name in page.locator("#try .lead").inner_text() for name in CLASSES + FEATURES)
    assert find_axe_violations(page, "header, footer") == []

    assert_instrument_works(page, custom_source.lesson.facts)
    answer_quiz(page, [False] * page.locator("#quiz form").count())
    page.locator("#answer summary").click()
    labels = "[...document.querySelectorAll('[aria-label]')].map(node => node.ariaLabel)"
    page_text = "\n".join([page.locator("body").inner_text(), *page.evaluate(labels)])
    bundled_text = COURSE_TEXT.sub("", page_text)
    assert "neighbor" in bundled_text
    assert to_american_spelling(bundled_text) == bundled_text
    assert not re.search("crescent|moon|class [AB]\\b", bundled_text)


@pytest.mark.thorough
@pytest.mark.parametrize("target", PLATFORMS)
def test_every_export_has_the_title_logo_and_credits(custom_source, tmp_path, monkeypatch, target):
    monkeypatch.setattr("knn.export.templates.format_voice_credit", lambda lesson: VOICE_CREDIT)
    result = export_embed(custom_source, target, tmp_path)
    logo = render_logo_png(custom_source.lesson.project, custom_source.lesson.settings.course)
    if target == "scorm":
        pages = [ZipFile(result.paths[0]).read("index.html").decode()]
    else:
        pattern = "knn-clip/cell.html" if target == "jupyter" else "*-snippet.*"
        pages = [file.read_text("utf-8") for file in tmp_path.glob(pattern)]
        assert (tmp_path / "knn-clip/logo.png").read_bytes() == logo
    assert pages
    for page in (BeautifulSoup(html, "html.parser") for html in pages):
        assert all(text in page.text for text in (TITLE, CREDIT, VOICE_CREDIT))
        assert "synthetic" not in page.text
        url = page.img["src"]
        assert url == encode_data_url(logo, "image/png") or url.endswith("knn-clip/logo.png")


def test_custom_template_line_keeps_its_spelling(workspace, default_lesson):
    custom_line = "<p>By the Centre for Learning.</p>"
    name = "instrument/instrument.html"
    workspace.replace_text(f"assets/templates/{name}", "<noscript>", f"{custom_line}\n<noscript>")
    settings = default_lesson.settings.model_copy(update={"course": Course(spelling="american")})
    lesson = replace(default_lesson, project=workspace.project, settings=settings)
    templates = TemplateRenderer(lesson)
    source, *_ = templates.get_source(templates.environment, name)
    assert custom_line in source
    assert "number of neighbors" in source


@pytest.mark.parametrize(
    ("logo_colour", "expected_background"), [("navy", (255, 255, 255)), ("white", (0, 0, 0))]
)
def test_transparent_logo_gets_a_contrasting_background(
    workspace, logo_colour, expected_background
):
    logo = Image.new("RGBA", (40, 40), logo_colour)
    logo.paste((0, 0, 0, 0), (10, 10, 30, 30))
    logo.save(workspace.project.assets_directory / "logo.png")
    png = render_logo_png(workspace.project, Course(logo="logo.png"))
    with Image.open(BytesIO(png)) as image:
        assert image.getpixel((image.width // 2, image.height // 2)) == expected_background
