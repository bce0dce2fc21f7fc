"""Builds real sites by following the printed instructions, with the page two levels deep."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from knn.core.project import BUNDLED_DIRECTORY
from knn.export.lms.embed import export_embed
from tests.support.video_page import assert_embed_works

pytestmark = [pytest.mark.slow, pytest.mark.sites]
TOOLS_DIRECTORY = BUNDLED_DIRECTORY / ".cache" / "site-tools"
PAGE_DIRECTORY = "term1/week3"


class Site:
    """The source tree of a static site that embeds a video."""

    def __init__(self, directory, source):
        self.root, self.output_directory = directory / "site", directory / "out"
        self.source = source

    def add_embed(self, target, destination, suffix, base_url=None):
        """Export the embed, copy its files to `destination`, and return the snippet."""
        export = export_embed(self.source, target, self.output_directory, base_url)
        self.instructions = export.instructions
        shutil.copytree(self.output_directory / "knn-clip", self.root / destination / "knn-clip")
        return (self.output_directory / f"knn-clip-snippet{suffix}").read_text("utf-8")

    def find_config_line(self, name):
        """Return the configuration line for the setting `name` from the instructions."""
        return re.search(rf"^ +({name}.*)", self.instructions, re.MULTILINE)[1]

    def write_file(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, "utf-8")

    def start_command(self, command):
        # Quarto finds its components through the variables that conda's activation sets.
        activate = 'for hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$hook"; done'
        environment = {
            "CONDA_PREFIX": str(TOOLS_DIRECTORY),
            "PATH": f"{TOOLS_DIRECTORY}/bin:{os.environ['PATH']}",
            "HOME": str(self.output_directory),
        }
        script = f"{activate}; exec {command}"
        return subprocess.Popen(["bash", "-c", script], cwd=self.root, env=os.environ | environment)

    def run_command(self, command):
        assert self.start_command(command).wait(timeout=300) == 0


@pytest.fixture
def site(tmp_path, clip_source):
    if not (TOOLS_DIRECTORY / "bin" / "quarto").exists():
        pytest.skip("needs the site builders: run .ci/browser-tools sites")
    return Site(tmp_path, clip_source)


@pytest.fixture
def assert_page_works(site, open_page, host_directory):
    def assert_works(path):
        page = open_page(host_directory(site.root) + path, is_strict=False)
        assert_embed_works(page.locator(".knn-embed"), site.source)
        poster = "async video => (await fetch(video.poster)).headers.get('content-type')"
        assert page.locator("video").evaluate(poster) == "image/jpeg"

    return assert_works


@pytest.mark.parametrize(
    ("suffix", "heading", "builder", "base_url", "page"),
    [
        (".rst", "Neighbours\n==========", "html", None, "knn.html"),
        (".md", "# Neighbours", "html", None, "knn.html"),
        (".rst", "Neighbours\n==========", "dirhtml", "../knn-clip/", "knn/"),
    ],
)
def test_embed_works_in_sphinx(site, assert_page_works, suffix, heading, builder, base_url, page):
    snippet = site.add_embed("sphinx", f"_extra/{PAGE_DIRECTORY}", suffix, base_url)
    site.write_file(f"{PAGE_DIRECTORY}/knn{suffix}", f"{heading}\n\n{snippet}")
    site.write_file("index.rst", f"Course\n======\n\n.. toctree::\n\n   {PAGE_DIRECTORY}/knn\n")
    site.write_file(
        "conf.py", f"extensions = ['myst_parser']\n{site.find_config_line('html_extra_path')}\n"
    )
    site.run_command(f"sphinx-build -W -b {builder} . _build")
    assert_page_works(f"_build/{PAGE_DIRECTORY}/{page}")


@pytest.mark.parametrize(
    ("file", "base_url", "page"), [("knn.md", None, "knn/"), ("index.md", "knn-clip/", "")]
)
def test_embed_works_in_mkdocs(site, assert_page_works, file, base_url, page):
    snippet = site.add_embed("mkdocs", f"docs/{PAGE_DIRECTORY}", ".md", base_url)
    site.write_file(f"docs/{PAGE_DIRECTORY}/{file}", f"# Neighbours\n\n{snippet}")
    site.write_file("mkdocs.yml", "site_name: Course\n")
    site.run_command("mkdocs build --strict")
    assert_page_works(f"site/{PAGE_DIRECTORY}/{page}")


def test_embed_works_in_quarto(site, assert_page_works):
    snippet = site.add_embed("quarto", PAGE_DIRECTORY, ".qmd")
    front_matter = f"---\ntitle: Neighbours\n{site.find_config_line('resources')}\n---"
    site.write_file(f"{PAGE_DIRECTORY}/knn.qmd", f"{front_matter}\n\n{snippet}")
    site.write_file("index.qmd", "# Course\n")
    site.write_file("_quarto.yml", "project:\n  type: website\n")
    site.run_command("quarto render")
    assert_page_works(f"_site/{PAGE_DIRECTORY}/knn.html")


def execute_notebook(site, base_url=None):
    source = site.add_embed("jupyter", "media" if base_url else PAGE_DIRECTORY, ".py", base_url)
    cell = {"cell_type": "code", "id": "knn", "metadata": {}, "source": source}
    cell |= {"outputs": [], "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python"}
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
    site.write_file(path := f"{PAGE_DIRECTORY}/knn.ipynb", json.dumps(content | {"cells": [cell]}))
    site.run_command(f"jupyter nbconvert --execute --inplace {path}")
    return path


@pytest.mark.parametrize("is_hosted", [False, True])
def test_embed_works_in_a_notebook_exported_to_html(
    site, assert_page_works, host_directory, is_hosted
):
    site.root.mkdir()
    base_url = f"{host_directory(site.root)}media/knn-clip/" if is_hosted else None
    notebook = execute_notebook(site, base_url)
    site.run_command(f"jupyter nbconvert --to html {notebook}")
    assert_page_works(f"{PAGE_DIRECTORY}/knn.html")


def test_embed_works_in_jupyterlab(site, open_page):
    notebook = execute_notebook(site)
    site.run_command(f"jupyter trust {notebook}")
    offline_options = "--LabApp.news_url=None --LabApp.extension_manager=readonly"
    lab = site.start_command(
        f"jupyter lab --no-browser --allow-root --ip=127.0.0.1 --port=0 {offline_options}"
    )
    try:
        deadline = time.monotonic() + 60
        while not (launchers := list(site.output_directory.rglob("jpserver-*-open.html"))):
            assert time.monotonic() < deadline
            assert lab.poll() is None
            time.sleep(0.2)
        [server_file] = launchers[0].parent.glob("jpserver-*.json")
        server = json.loads(server_file.read_text())
        page = open_page(
            f"{server['url']}lab/tree/{notebook}?token={server['token']}", is_strict=False
        )
        assert_embed_works(page.locator(".knn-embed"), site.source)
    finally:
        lab.terminate()
        lab.wait(timeout=30)
