"""Tests end to end that markup in titles, labels and narration is displayed as plain text."""

import re
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
import srt
from playwright.sync_api import expect

from knn.cli.rendering import render_videos
from knn.export.lms.embed import EmbedSource, export_embed
from knn.export.lms.platforms import PLATFORMS
from knn.lesson.loading import load_lesson
from knn.render.options import DRAFT, RenderOptions
from tests.support.fake_takes import write_missing_fake_takes
from tests.support.probes import add_scene, set_cuts
from tests.support.video_page import assert_embed_works, assert_plays_with_captions

pytestmark = pytest.mark.slow
MARKUP = """</script><b>"x" &amp; 'y' < z --> <!--"""


@pytest.fixture
def markup_workspace(workspace):
    script = workspace.project.script_file
    text = re.sub(
        r"(?m)^(#|> islands:) .*", lambda line: f"{line[1]} {MARKUP}", script.read_text("utf-8")
    )
    script.write_text(text, "utf-8")
    narration = f"[first] Take one. [{MARKUP}](Each gets one) vote. Count them. Then stop."
    add_scene(workspace, "marked", 'self.at("first", FadeIn(Square()))', narration)
    workspace.replace_text("assets/script.md", "## marked", f"## marked: {MARKUP}")
    set_cuts(workspace, **{'"révision"': ["marked"]})
    write_missing_fake_takes(load_lesson(workspace.project))
    return workspace


def test_markup_is_escaped_in_every_output(markup_workspace, open_page, host_directory):
    markup_workspace.run_expecting_success("embed", "html", "--quality", "draft")
    markup_workspace.run_expecting_success(
        "embed", "scorm", "--scene", "marked", "--quality", "draft"
    )
    options = RenderOptions(markup_workspace.project.output_directory, quality=DRAFT)
    export = render_videos(load_lesson(markup_workspace.project), options)
    video, embed_directory = export.videos["révision"], export.directory / "embed"
    source = EmbedSource(export.lesson, export.directory, video, video.stem, None, None)
    for target in PLATFORMS.keys() - {"html", "scorm"}:
        export_embed(source, target, embed_directory / target)
    snippets = [file.read_text("utf-8") for file in embed_directory.glob("*/*-snippet.*")]
    assert len(snippets) == 9
    assert not any(re.search("<b>|<!--|-->", snippet) for snippet in snippets)
    caption = next(caption for caption in video.captions if "</script>" in caption.text)

    for server_type in ("file", "http"):
        page = open_page(f"{host_directory(export.directory, server_type)}index.html")
        assert page.title() == page.locator("h1").inner_text() == video.title
        assert page.locator(".words h4").inner_text() == MARKUP
        expect(page.locator(".readouts dt").first).to_have_text(MARKUP)
        assert f"{MARKUP} vote." in page.locator(".words a").all_inner_texts()
        assert_plays_with_captions(page.locator("video"), video, caption)
        assert page.locator("b, #card, #cuts").count() == 0

    for file in ("html/knn-révision-snippet.html", "canvas/knn-révision/player.html"):
        page = open_page((embed_directory / file).as_uri())
        assert page.locator("video").get_attribute("aria-label") == video.title
        assert_plays_with_captions(page.locator("video"), video, caption)
        assert page.locator("b").count() == 0

    cell = (embed_directory / "jupyter/knn-révision/cell.html").read_text("utf-8")
    (embed_directory / "jupyter/page.html").write_text(f'<meta charset="utf-8">{cell}', "utf-8")
    page = open_page((embed_directory / "jupyter/page.html").as_uri())
    assert f"{MARKUP} vote." in page.locator("details").text_content()
    assert_embed_works(page.locator(".knn-embed"), source)

    cues = list(
        srt.parse((embed_directory / "edx/knn-révision/knn-révision.srt").read_text("ascii"))
    )
    assert len(cues) == len(video.captions)
    assert not any(re.search(r"<[\w/]|-->", cue.content) for cue in cues)

    with ZipFile(embed_directory / "scorm/knn-scene-marked-scorm.zip") as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        assert 'id="guess"' not in archive.read("index.html").decode()
    assert {title.text for title in manifest.iterfind(".//{*}title")} == {f"{MARKUP}: {MARKUP}"}
