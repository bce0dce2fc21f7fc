"""Tests that spelling conversion changes user-visible text, and nothing else."""

import pytest

from knn.core.files import read_text
from knn.export.template_spelling import respell_template
from knn.export.templates import BUNDLED_TEMPLATES_DIRECTORY
from knn.language.spelling import to_american_spelling


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.html", "<p>Grey neighbours (centred).</p>", "<p>Gray neighbors (centered).</p>"),
        ("a.html", '<p title="grey {{ k }} colour">', '<p title="gray {{ k }} color">'),
        ("a.html", '{{ "Its neighbours" if grey }}', '{{ "Its neighbors" if grey }}'),
        ("a.html", '<script>grey = "a grey dot"</script>', '<script>grey = "a gray dot"</script>'),
        ("a.js", "`${neighbours.length} neighbours`", "`${neighbours.length} neighbors`"),
        ("a.js", "say('Neighbours', `Grey`)", "say('Neighbors', `Gray`)"),
        ("a.txt", "Copy {{ colour }} to the centre.\n", "Copy {{ colour }} to the center.\n"),
    ],
)
def test_prose_is_respelt(name, source, expected):
    assert respell_template(source, name, to_american_spelling) == expected


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", '<p id="neighbours" class="a grey dot" aria-labelledby="centre">'),
        ("a.html", '<a href="https://example.org/ grey">https://example.org/colour grey.png</a>'),
        ("a.html", '{% for colour in labels["grey"] %}{{ colour.centre }}{% endfor %}'),
        ("a.js", 'const { neighbours } = byId("neighbours").find("#grey .centre path");'),
        ("a.js.jinja", "let neighbours = {{ colour }};"),
        ("a.css", ".grey { color: var(--colour); grid-area: centre; }"),
    ],
)
def test_code_and_urls_are_unchanged(name, source):
    assert respell_template(source, name, to_american_spelling) == source


def test_identity_respelling_preserves_the_source():
    for file in (BUNDLED_TEMPLATES_DIRECTORY / "course").iterdir():
        assert respell_template(read_text(file), file.name, str) == read_text(file)
