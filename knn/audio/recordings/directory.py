"""Lists assets/recordings/, where SCENE.wav is a whole scene and SCENE/ holds single sentences."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from knn.audio.recordings.audio_file import has_audio_stream
from knn.audio.takes import create_slug
from knn.core.diagnostics import Diagnostic, format_path, raise_if_errors, suggest_name
from knn.core.project import Project, walk_files

# A file with one of these suffixes is a recording even if FFmpeg cannot open it, so that corruption
# is an error. Any other file is a recording if it has an audio stream.
RECORDING_SUFFIXES = re.findall(
    r"\.\w+",
    """.wav .m4a .mp3 .flac .ogg .oga .opus .aac .aif .aiff .caf .webm .mp4 .wma
    .mov .m4v .mkv .3gp .amr .avi .wmv""",
)
WINDOWS_METADATA_FILES = {"desktop.ini", "thumbs.db"}


@dataclass
class RecordingDirectory:
    """A snapshot of a lesson's recording files, grouped by scene."""

    path: Path
    scene_files: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))
    sentence_files: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))
    diagnostics: list[Diagnostic] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # one for each unused file
    is_in_use: bool = False  # it contains any file, valid or not

    @classmethod
    def from_project(cls, project: Project) -> RecordingDirectory:
        """Scan the recordings directory. Directory and scene names are case-insensitive."""
        asset_entries, scenes = _list_entries(project.assets_directory), project.list_scene_names()
        default_path = project.recordings_directory
        paths = [entry for entry in asset_entries if entry.name.lower() == default_path.name]
        directory = cls(paths[0] if paths else default_path)
        for path in paths:
            for entry in _list_entries(path):
                directory._add_entry(entry, scenes)
        directory._report_duplicates()
        for file in [*asset_entries, *_list_entries(project.takes_directory)]:
            is_take = re.search(r"\.\w{12}\.", file.name)
            if _parse_scene_name(file) in scenes and not is_take and _is_recording(file):
                hint = f"Move it to {format_path(directory.path)}."
                directory.warnings.append(f"{format_path(file)} is not used. {hint}")
        return directory

    def list_files(self, scene: str) -> list[Path]:
        """Return the audio files of `scene` in descending priority.

        Single-sentence files come first, highest number first, and then the file of the whole
        scene.
        """
        ascending = sorted(
            self.sentence_files[scene], key=lambda file: (parse_attempt_number(file), file.name)
        )
        return [*reversed(ascending), *self.scene_files[scene]]

    def require_valid(self) -> None:
        """Raise `LessonError` for a duplicate recording, or one that is named after no scene."""
        raise_if_errors(self.diagnostics)

    def save_attempt(self, scene: str, text: str, wav: bytes) -> Path:
        """Write `wav`, a recording of the sentence `text`, to a new file of `scene`; return it.

        The name is the scene's next number and the first words of `text`. No file is overwritten.
        """
        existing_files = self.sentence_files[scene]
        directory = existing_files[0].parent if existing_files else self.path / scene
        directory.mkdir(parents=True, exist_ok=True)
        for number in count(1 + max(map(parse_attempt_number, existing_files), default=0)):
            path = directory / f"{number:03}-{create_slug(text)}.wav"
            with suppress(FileExistsError), path.open("xb") as file:
                file.write(wav)
                file.flush()
                os.fsync(file.fileno())
                break
        return path

    def _add_entry(self, entry: Path, scenes: list[str]) -> None:
        scene = _parse_scene_name(entry)
        for file in walk_files(entry) if entry.is_dir() else [entry]:
            if file.name.lower() in WINDOWS_METADATA_FILES:
                continue
            self.is_in_use = True
            if not _is_recording(file):
                self.warnings.append(f"{format_path(file)} is not used: it has no audio stream.")
            elif scene in scenes:
                (self.scene_files if file == entry else self.sentence_files)[scene].append(file)
            else:
                hint = suggest_name(scene, scenes, "Name it after its scene, or move it elsewhere.")
                hint += " A whole scene is SCENE.wav; single sentences go in the directory SCENE."
                message = f"Unknown scene '{scene}'."
                self.diagnostics.append(Diagnostic("unknown-scene", message, hint, entry))

    def _report_duplicates(self) -> None:
        for scene, files in self.scene_files.items():
            if len(files) > 1:
                names = " and ".join(file.name for file in files)
                message = f"The scene '{scene}' has more than one recording: {names}."
                hint = f"Keep one here. Single sentences go in a directory named {scene}."
                self.diagnostics.append(Diagnostic("duplicate-recording", message, hint, self.path))


def parse_attempt_number(path: Path) -> int:
    """Return the integer at the start of the file name, or 0 if there is none."""
    return int(match[0]) if (match := re.match(r"\d+", path.name)) else 0


def _list_entries(directory: Path) -> list[Path]:
    return sorted(directory.glob("[!.]*"))


def _is_recording(file: Path) -> bool:
    return file.suffix.lower() in RECORDING_SUFFIXES or has_audio_stream(file)


def _parse_scene_name(entry: Path) -> str:
    """Return the scene that a file or directory is named after: "My Scene.wav" gives "my_scene".

    All suffixes are removed, since Windows hides them and so users type a second.
    """
    return re.sub(r"[\s-]+", "_", entry.name.partition(".")[0].strip().lower())
