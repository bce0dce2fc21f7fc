"""Exports one video for a platform: the files to publish, the snippets and the instructions."""

from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, urlsplit

from knn.audio.video_metadata import VideoMetadata
from knn.core.diagnostics import format_path
from knn.core.digests import compute_digest
from knn.core.outputs import open_transaction
from knn.export.lms.archive import write_zip
from knn.export.lms.platforms import PLATFORMS
from knn.export.lms.transliteration import transliterate_to_ascii
from knn.export.web.pages import COURSE_FILE, INSTRUMENT_FILE, PageRenderer
from knn.export.web.question import OpeningQuestion
from knn.lesson.lesson import Lesson

VIDEO_FILE_SUFFIXES = (".mp4", ".vtt", ".srt", ".txt", ".jpg")
LOGO_FILE = "logo.png"


@dataclass(frozen=True)
class EmbedSource:
    """A rendered video to embed, with the optional parts of its course page."""

    lesson: Lesson
    directory: Path  # contains the rendered files
    video: VideoMetadata
    name: str  # the stem of the exported names, so that several embeds can share a directory
    card_file: str | None  # the reference card's file name in `directory`
    question: OpeningQuestion | None


@dataclass(frozen=True)
class EmbedExport:
    """The files that `export_embed` wrote, and the instructions for publishing them."""

    paths: list[Path]
    instructions: str


def export_embed(
    source: EmbedSource, target: str, output_directory: Path, base_url: str | None = None
) -> EmbedExport:
    """Write the files and embed snippets for publishing a video on `target`, such as "moodle".

    `target` is a key of `PLATFORMS`. `base_url` is where the files will be hosted, as returned by
    `parse_base_url`, or None for the platform's default.
    """
    platform, pages, name = PLATFORMS[target], PageRenderer(source.lesson), source.name
    video, quoted_name = replace(source.video, stem=name), quote(name)
    files = _read_media_files(source)
    card_png = files[source.card_file] if source.card_file else None
    course_page = pages.render_course({name: video}, card_png, source.question, platform.is_scorm)
    files[COURSE_FILE] = course_page.encode()
    if not platform.is_scorm:
        files[INSTRUMENT_FILE] = pages.render_instrument().encode()
        if pages.templates.logo:
            files[LOGO_FILE] = pages.templates.logo
    if platform.needs_ascii_srt:
        files[f"{name}.srt"] = transliterate_to_ascii(files[f"{name}.srt"].decode()).encode()
    effective_url = base_url or platform.default_base_url.format(directory=quoted_name)
    variables = {
        "film": video,
        "name": name,
        "files": files,
        "base": effective_url,
        "is_uploaded": base_url is not None and not platform.is_beside_page(base_url, quoted_name),
        "is_hosted": bool(urlsplit(effective_url).netloc),
        "colours": source.lesson.settings.colours,
        "identifier": f"knn-{compute_digest(video.title, name)}",
    }

    def render_file(template: str) -> bytes:
        return pages.templates.render(f"embed/{template}.jinja", **variables).encode()

    files |= {template: render_file(template) for template in platform.support_templates}
    snippets = {
        f"{name}-snippet{Path(template).suffix}": render_file(template)
        for template in platform.snippet_templates
    }
    package_name = f"{name}-scorm.zip" if platform.is_scorm else name
    with open_transaction(output_directory, source.lesson.project.working_directory) as transaction:
        if platform.is_scorm:
            manifest = render_file("imsmanifest.xml")
            write_zip(transaction.stage_file(package_name), {"imsmanifest.xml": manifest, **files})
        else:
            for file_name, content in files.items():
                transaction.write_file(f"{package_name}/{file_name}", content)
        for file_name, content in snippets.items():
            transaction.write_file(file_name, content)
        instructions = pages.templates.render(
            f"steps/{target}.txt",
            place=format_path(output_directory / package_name),
            snippets=[format_path(output_directory / file_name) for file_name in snippets],
            **variables,
        )
    return EmbedExport(transaction.paths, instructions)


def _read_media_files(source: EmbedSource) -> dict[str, bytes]:
    """Return the bytes of the video, captions, transcript, poster and any reference card image.

    The keys are the file names to publish them under.
    """
    names = {source.name + suffix: source.video.stem + suffix for suffix in VIDEO_FILE_SUFFIXES}
    if source.card_file:
        names[source.card_file] = source.card_file
    return {new: (source.directory / old).read_bytes() for new, old in names.items()}
