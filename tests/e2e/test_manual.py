"""The manual's internal links resolve."""

import re

import pytest

from knn.core.project import BUNDLED_DIRECTORY

PAGES = sorted(
    page
    for pattern in ("*.md", "docs/*.md", "examples/*.md", "tools/*/*.md")
    for page in BUNDLED_DIRECTORY.glob(pattern)
    if page.name != "ninety-seconds.md"  # a script, whose brackets are marks
)


def read_without_code_blocks(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def list_anchors(page):
    """Return the anchors that GitHub generates from the headings of `page`."""
    headings = re.findall(r"(?m)^#+ (.+)", read_without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_resolves(page):
    prose = re.sub(r"(`+).+?\1", "code", read_without_code_blocks(page))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in list_anchors(target), f"{file}#{anchor}"
