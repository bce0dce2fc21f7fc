"""Digests of a released lesson, which identify the files and text that a teacher has changed.

The fields of these models are the format of the files in records/.
"""

import tomllib
import unicodedata
from pathlib import Path

from pydantic import BaseModel

from knn.config.colours import assign_colour_names
from knn.core.digests import compute_content_digest
from knn.core.files import read_text
from knn.core.project import Project, walk_files
from knn.migration.line_merge import digest_lines
from knn.migration.script_sections import ScriptSection, split_sections
from knn.script.placeholders import COLOUR_ROLES

RECORDS_DIRECTORY = Path(__file__).with_name("records")


def compute_wording_digest(text: str) -> str:
    """Return a digest of `text` that ignores whitespace and the style of quotation marks."""
    normalised = unicodedata.normalize("NFC", text).translate(str.maketrans("‘’“”", "''\"\""))
    return compute_content_digest(" ".join(normalised.split()).encode())


def _list_copied_files(project: Project) -> dict[str, Path]:
    """Return every file but the settings, the script and the takes, by relative path."""
    files = (*walk_files(project.assets_directory), *walk_files(project.scenes_directory))
    merged_files = (project.settings_file, project.script_file)
    copied = (
        file
        for file in files
        if file not in merged_files and file.parent != project.takes_directory
    )
    return {file.relative_to(project.source_directory).as_posix(): file for file in copied}


class ReleasedSection(BaseModel):
    digest: str = ""
    cues: list[str] = []
    labels: dict[str, str] = {}
    sentences: list[str] = []

    @classmethod
    def from_section(cls, section: ScriptSection) -> ReleasedSection:
        return cls(
            digest=compute_wording_digest(section.text),
            cues=[token["cue"] for token in section.cues],
            labels={name: compute_wording_digest(line) for name, line in section.labels.items()},
            sentences=[compute_wording_digest(sentence[0]) for sentence in section.sentences],
        )


class ReleaseRecord(BaseModel):
    format: int
    files: dict[str, str]  # the digest of each, by its path in a lesson
    takes: dict[str, str]  # the same, by file name
    templates: dict[str, str]  # the digests of each one's lines, separated by spaces
    cuts: dict[str, list[str]]
    respelt: list[str]  # the words under [voice.say]
    colour_words: dict[str, str]  # each with the placeholder that replaces it
    sections: dict[str, ReleasedSection]

    @classmethod
    def from_project(cls, project: Project) -> ReleaseRecord:
        settings = tomllib.loads(read_text(project.settings_file))
        theme = settings["themes"][settings["theme"]]
        words = assign_colour_names({name: theme[role] for name, role in COLOUR_ROLES.items()})
        files, script = _list_copied_files(project), split_sections(read_text(project.script_file))
        return cls(
            format=settings["format"],
            files={name: compute_content_digest(file.read_bytes()) for name, file in files.items()},
            takes={
                f.name: compute_content_digest(f.read_bytes())
                for f in walk_files(project.takes_directory)
            },
            templates={
                name: " ".join(digest_lines(read_text(file).split("\n")))
                for name, file in files.items()
                # question.toml is the teacher's text rather than markup, so it is never merged.
                if name.startswith("assets/templates/") and file.suffix != ".toml"
            },
            cuts=settings["cuts"],
            respelt=list(settings["voice"]["say"]),
            colour_words={word: placeholder for placeholder, word in words.items()},
            sections={section.scene: ReleasedSection.from_section(section) for section in script},
        )

    @classmethod
    def read(cls, format_number: int) -> ReleaseRecord:
        return cls.model_validate_json(get_record_path(format_number).read_bytes())


def get_record_path(format_number: int) -> Path:
    return RECORDS_DIRECTORY / f"format-{format_number}.json"
