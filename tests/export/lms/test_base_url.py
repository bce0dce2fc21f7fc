import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.core.diagnostics import LessonError
from knn.export.lms.base_url import parse_base_url
from tests.support.diagnostics import expect_diagnostic


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("https://example.org", "https://example.org/"),
        (" HTTPS://example.org:8443/knn// ", "https://example.org:8443/knn/"),
        ("https://example.org/week 3/Zoë's", "https://example.org/week%203/Zo%C3%AB%27s/"),
        ("https://example.org/a%20b/100%", "https://example.org/a%20b/100%25/"),
        ("../media", "../media/"),
        ("./example.org", "./example.org/"),
        (".", "./"),
        ("/", "/"),
    ],
)
def test_url_is_normalised_to_an_encoded_directory_url(argument, expected):
    assert parse_base_url(argument) == expected


@pytest.mark.parametrize(
    ("argument", "code", "values"),
    [
        ("", "invalid-url", []),
        ("www.example.org/knn", "missing-url-scheme", ["'https://www.example.org/knn'"]),
        ("https://example.org/knn/knn-clip.mp4", "url-is-file", ["'https://example.org/knn/'"]),
        ("https://example.org/share?id=4", "url-has-query", []),
        ("javascript:alert(1)", "unsupported-url-scheme", []),
        ("C:\\media", "unsupported-url-scheme", []),
        ("https:/example.org", "invalid-url-host", []),
        ('https://exa"mple.org', "invalid-url-host", []),
        ("https://example.org:port/", "invalid-url", []),
        ("https://me:secret@example.org/", "url-has-credentials", []),
    ],
)
def test_invalid_url_is_rejected(argument, code, values):
    with expect_diagnostic(code, f"'{argument}'", *values):
        parse_base_url(argument)


@given(
    st.sampled_from(["", "https://", "https://example.org/"]), st.text() | st.text("a/:<\"'`& {")
)
def test_accepted_url_contains_no_markup_characters(prefix, suffix):
    try:
        url = parse_base_url(prefix + suffix)
    except LessonError:
        return
    assert url.endswith("/")
    assert not set(url) & set("<>\"'`&{}\\ \n")
