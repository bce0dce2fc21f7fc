"""Fixtures for exported videos, local web servers and browser pages."""

import re
import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from knn.cli.rendering import render_videos
from knn.export.lms.embed import EmbedSource
from knn.export.web.pages import CARD_FILE
from knn.export.web.question import load_question
from knn.lesson.loading import load_lesson
from knn.render.options import RenderOptions
from tests.support.hosts import serve_directory, serve_without_ranges
from tests.support.sample_video import create_sample_source

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
EXTERNAL_URL = re.compile(r"^https?://(?!127\.0\.0\.1:)")
TIMEOUT_MS = 30_000  # only reached by a failure or on a busy machine
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def default_export(rendered):
    """The `VideoExport` of the default render. It is up to date, so nothing is rendered."""
    project = rendered.project
    return render_videos(load_lesson(project), RenderOptions(project.output_directory))


@pytest.fixture(scope="session")
def clip_source(default_export):
    """The `EmbedSource` of the default render's "clip" cut."""
    lesson, video = default_export.lesson, default_export.videos["clip"]
    question = load_question(lesson)
    return EmbedSource(lesson, default_export.directory, video, video.stem, CARD_FILE, question)


@pytest.fixture(scope="session")
def sample_source(default_lesson, tmp_path_factory):
    """The `EmbedSource` of a small synthetic video, which needs no render."""
    return create_sample_source(default_lesson, tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def find_npm_file():
    """A function that returns a path in node_modules, or skips the test if it is missing."""

    def find_file(name):
        if not (path := Path(__file__).parent / "node_modules" / name).exists():
            pytest.skip("needs the npm packages in tests/export: run .ci/browser-tools")
        return path

    return find_file


@pytest.fixture
def resume_event():
    """The event that makes the "slow" server send the second half of a video."""
    return threading.Event()


@pytest.fixture
def host_directory(resume_event):
    """A function that serves a directory until the test ends, and returns its URL."""
    serve_slowly = partial(serve_without_ranges, resume_event=resume_event)
    servers = {
        "http": serve_directory,
        "http without ranges": serve_without_ranges,
        "slow": serve_slowly,
    }
    with ExitStack() as stack:

        def start_server(directory, server_type="http"):
            if server_type == "file":
                return f"{directory.as_uri()}/"
            return f"http://127.0.0.1:{stack.enter_context(servers[server_type](directory))}/"

        yield start_server


@pytest.fixture
def open_page(browser, host_directory):
    """A function that opens a URL in a new browser context, with external hosts blocked.

    With `is_strict`, a script error, a console error or an external request fails the test.
    """
    contexts, errors = [], []

    def open_url(url, *, is_strict=True, **options):
        def block_request(route):
            errors.extend([f"requested {route.request.url}"] if is_strict else [])
            route.abort()

        def record_error(message):
            # The browser may reject a caption file before player.js applies its fallback.
            is_caption_error = re.match(r"Unsafe attempt to load URL \S+\.vtt ", message.text)
            if message.type == "error" and not is_caption_error:
                errors.append(message.text)

        contexts.append(browser.new_context(**options))
        contexts[-1].route(EXTERNAL_URL, block_request)
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        if is_strict:
            page.on("pageerror", errors.append)
            page.on("console", record_error)
        page.goto(url)
        return page

    yield open_url
    errors_before_close = list(errors)
    for context in contexts:
        context.close()
    assert not errors_before_close


@pytest.fixture
def find_axe_violations(find_npm_file):
    """A function that returns the WCAG 2.2 AA violations that axe-core finds in a page."""

    def run_axe(page, selector="html"):
        page.add_script_tag(path=find_npm_file("axe-core/axe.min.js"))
        options = {"runOnly": WCAG_22_AA, "preload": False, "resultTypes": ["violations"]}
        results = page.evaluate("args => axe.run(...args)", [selector, options])
        assert results["passes"]
        return [
            (rule["id"], [node["html"] for node in rule["nodes"]]) for rule in results["violations"]
        ]

    return run_axe
