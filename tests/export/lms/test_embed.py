import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
import srt
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from knn.cli.main import build_parser
from knn.export.lms.embed import export_embed
from knn.export.lms.platforms import PLATFORMS
from knn.export.lms.transliteration import transliterate_to_ascii
from tests.support.diagnostics import expect_diagnostic, parse_codes
from tests.support.hosts import write_host_page
from tests.support.video_page import (
    assert_embed_works,
    assert_instrument_works,
    assert_plays_with_captions,
)

HOSTED_URL = "https://example.org/media/"


@pytest.mark.parametrize(
    ("arguments", "codes", "value"),
    [
        (["canvass"], ["unknown-target"], "'canvas'"),
        (["blackboard"], ["unknown-target"], "html, canvas"),
        (["html", "--cut", "lesso"], ["unknown-cut"], "'lesson'"),
        (["html", "--cut", "vote"], ["unknown-cut"], "--scene vote"),
        (["html", "--scene", "vot"], ["unknown-scene"], "'vote'"),
        (["html", "--cut", "clip", "--scene", "vote"], [], "not allowed with"),  # from argparse
        (["html", "--url", "example.org/knn"], ["missing-url-scheme"], "'https://example.org/knn'"),
        (["scorm", "--url", HOSTED_URL], ["conflicting-arguments"], "--url"),
    ],
)
@pytest.mark.slow
def test_invalid_arguments_are_rejected_before_rendering(workspace, arguments, codes, value):
    stderr = workspace.run_expecting_failure("embed", *arguments)
    assert parse_codes(stderr) == codes
    assert value in stderr
    assert not workspace.project.output_directory.exists()


def test_help_lists_every_target(capsys):
    with pytest.raises(SystemExit):
        build_parser("embed").parse_args(["embed", "--help"])
    assert set(PLATFORMS) <= set(re.findall(r"\w+", capsys.readouterr().out))


def test_transliteration_keeps_characters_with_no_ascii_form():
    assert transliterate_to_ascii("ŷ is −2 °C… “café”") == 'y-hat is -2 degrees C... "cafe"'
    assert transliterate_to_ascii("a ≠ b, σ") == "a ≠ b, σ"


@pytest.mark.parametrize(
    ("target", "base_url", "instruction"),
    [
        ("html", "knn-clip/", "next to your page"),
        ("html", "./knn-clip/", "next to your page"),
        ("html", "../knn-clip/", "at ../knn-clip/knn-clip.mp4"),
        ("quarto", "../knn-clip/", "at ../knn-clip/knn-clip.mp4"),
        ("jupyter", "../knn-clip/", "at ../knn-clip/knn-clip.mp4"),
        ("mkdocs", "../knn-clip/", "next to your page"),
        ("sphinx", "../knn-clip/", "suits the dirhtml builder"),
    ],
)
def test_instructions_match_the_base_url(sample_source, tmp_path, target, base_url, instruction):
    assert instruction in export_embed(sample_source, target, tmp_path, base_url).instructions


@pytest.mark.parametrize("target", [name for name in PLATFORMS if name != "scorm"])
def test_every_link_resolves_to_an_exported_file(sample_source, tmp_path, target):
    result = export_embed(sample_source, target, tmp_path, HOSTED_URL)
    snippets = list(tmp_path.glob("*-snippet.*"))
    assert snippets
    assert all(snippet.name in result.instructions for snippet in snippets)
    for snippet in snippets:
        links = re.findall(r'(?:src|href|poster|url)="([^"#]+)', snippet.read_text("utf-8"))
        assert links
        assert all(link.startswith(HOSTED_URL) for link in links)
        for link in links:
            assert tmp_path / "knn-clip" / unquote(link.removeprefix(HOSTED_URL)) in result.paths


@pytest.mark.slow
class TestWithTheDefaultRender:
    def test_command_accepts_cut_out_and_url_options(self, rendered, default_export, tmp_path):
        result = rendered.run_expecting_success(
            "embed", "edX", "--cut", "lesson", "--out", tmp_path, "--url", HOSTED_URL
        )
        assert f"{HOSTED_URL}knn-lesson.mp4" in result.stdout
        video = (tmp_path / "knn-lesson/knn-lesson.mp4").read_bytes()
        assert video == (default_export.directory / "knn-lesson.mp4").read_bytes()
        captions = (tmp_path / "knn-lesson/knn-lesson.srt").read_text("ascii")
        metadata = default_export.videos["lesson"]
        assert captions.count("y-hat") == sum(
            caption.text.count("ŷ") for caption in metadata.captions
        )
        assert len(list(srt.parse(captions))) == len(metadata.captions)

    def test_untracked_file_is_not_overwritten(self, clip_source, tmp_path):
        (user_file := tmp_path / "knn-clip/index.html").parent.mkdir()
        user_file.write_text("user content")
        with expect_diagnostic("untracked-file", "index.html"):
            export_embed(clip_source, "html", tmp_path)
        assert list(tmp_path.rglob("[!.]*.*")) == [user_file]
        assert user_file.read_text() == "user content"
        user_file.unlink()
        export_embed(clip_source, "html", tmp_path)
        export_embed(clip_source, "html", tmp_path, HOSTED_URL)
        assert HOSTED_URL in (tmp_path / "knn-clip-snippet.html").read_text("utf-8")

    @pytest.mark.parametrize("server_type", ["file", "http", "http without ranges"])
    def test_two_embeds_on_one_page_work_independently(
        self, clip_source, default_export, tmp_path, open_page, host_directory, server_type
    ):
        lesson_source = replace(
            clip_source, video=default_export.videos["lesson"], name="knn-lesson"
        )
        sources = [clip_source, lesson_source]
        for source in sources:
            export_embed(source, "html", tmp_path)
        write_host_page(tmp_path, *sorted(tmp_path.glob("*-snippet.html")))
        page = open_page(f"{host_directory(tmp_path, server_type)}week3.html")
        for embed, source in zip(page.locator(".knn-embed").all(), sources, strict=True):
            assert_embed_works(embed, source)
            content_height = embed.frame_locator("iframe").locator("body").bounding_box()["height"]
            expect(embed.locator("iframe")).to_have_css("height", f"{round(content_height)}px")

    def test_captions_work_cross_origin(
        self, clip_source, tmp_path, open_page, host_directory, find_axe_violations
    ):
        export_embed(clip_source, "html", tmp_path, f"{host_directory(tmp_path)}knn-clip/")
        write_host_page(tmp_path / "course", tmp_path / "knn-clip-snippet.html")
        page = open_page(f"{host_directory(tmp_path / 'course')}week3.html")
        assert_embed_works(page.locator(".knn-embed"), clip_source)
        assert find_axe_violations(page) == []

    @pytest.mark.parametrize("target", ["canvas", "moodle"])
    def test_iframe_snippets_use_nothing_that_a_sanitiser_removes(
        self, clip_source, tmp_path, open_page, host_directory, target
    ):
        export_embed(clip_source, target, tmp_path, f"{host_directory(tmp_path)}knn-clip/")
        snippet = tmp_path / "knn-clip-snippet.html"
        tags = BeautifulSoup(snippet.read_text("utf-8"), "html.parser").find_all()
        assert {tag.name for tag in tags} == {"div", "iframe", "p", "a"}
        assert "aspect-ratio" not in snippet.read_text("utf-8")
        write_host_page(tmp_path / "course", snippet)
        page = open_page(f"{host_directory(tmp_path / 'course')}week3.html")
        player, instrument = page.locator("iframe").all()
        assert_plays_with_captions(player.content_frame.locator("video"), clip_source.video)
        instrument.scroll_into_view_if_needed()
        assert_instrument_works(instrument.content_frame, clip_source.lesson.facts)
