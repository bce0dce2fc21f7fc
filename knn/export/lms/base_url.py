"""Validates and normalises `embed --url`, the URL of the directory that will host the files."""

import re
from urllib.parse import quote, urlsplit

from knn.core.diagnostics import Diagnostic, LessonError

DEFAULT_HINT = "Pass a URL such as https://example.org/knn/, or a path such as ../media/."
HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?")
HOST_WITHOUT_SCHEME = re.compile(r"([\w-]+\.)+[A-Za-z]{2,}(:\d+)?(/|$)|[\w.-]+:\d+(/|$)")
FILE_NAME = re.compile(r"[^/]+\.(mp4|html?|vtt|srt|zip)$", re.IGNORECASE)
UNESCAPED_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def parse_base_url(argument: str) -> str:
    """Return the --url `argument` with a trailing slash, percent-encoded for use in HTML or code.

    Raise `LessonError` unless it is the HTTP(S) URL or the path of a directory.
    """
    url = argument.strip()

    def create_error(code: str, reason: str, hint: str = DEFAULT_HINT) -> LessonError:
        return LessonError(Diagnostic(code, f"--url '{url}' {reason}.", hint))

    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 (the property validates the port)
    except ValueError:
        raise create_error("invalid-url", "cannot be parsed") from None
    if not url:
        raise create_error("invalid-url", "is empty")
    if match := FILE_NAME.search(parts.path):
        directory_url = url[: url.rindex(match[0])] or "./"
        hint = f"Did you mean '{directory_url}'?"
        raise create_error("url-is-file", "names a file, but must name its directory", hint)
    if HOST_WITHOUT_SCHEME.match(url):
        hint = f"Did you mean 'https://{url}'? For a directory of that name, write './{url}'."
        raise create_error("missing-url-scheme", "has no scheme", hint)
    if parts.scheme not in ("", "http", "https") or "\\" in url:
        reason = "is not an http or https URL, or a path with forward slashes"
        raise create_error("unsupported-url-scheme", reason)
    if "?" in url or "#" in url:
        reason = "has a query (?) or a fragment (#), so file names cannot be appended to it"
        hint = "Remove that part. A sharing link does not work: the files need a plain directory."
        raise create_error("url-has-query", reason, hint)
    if "@" in parts.netloc:
        reason = "contains a user name, which every student would see"
        raise create_error("url-has-credentials", reason, "Remove it.")
    if (parts.scheme or url.startswith("//")) and not HOST_AND_PORT.fullmatch(parts.netloc):
        raise create_error("invalid-url-host", "has no valid host name")
    path = quote(UNESCAPED_PERCENT.sub("%25", parts.path), safe="/%:@+,=", errors="replace")
    return parts._replace(path=path.rstrip("/") + "/").geturl()
