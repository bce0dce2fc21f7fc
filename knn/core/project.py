"""Locates a lesson's files. Its own files override the bundled ones."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from knn.core.cache.store import Cache
from knn.core.diagnostics import Diagnostic, LessonError

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
IS_CHECKOUT = not (PACKAGE_DIRECTORY / "bundled").is_dir()
BUNDLED_DIRECTORY = PACKAGE_DIRECTORY.parent if IS_CHECKOUT else PACKAGE_DIRECTORY / "bundled"
HIDDEN_PREFIXES = ".", "~$"  # "~$" starts Excel's unreadable lock files


@dataclass(frozen=True)
class Project:
    """The directories of one lesson. It reads no settings, so it is cheap to create."""

    source_directory: Path  # holds assets/ and scenes/
    working_directory: Path  # holds out/ and .cache/
    clean: bool = False  # the --clean option: ignore existing cache entries

    @classmethod
    def find(cls, directory: Path) -> Project:
        """Return the nearest lesson that encloses `directory`, or else the bundled lesson."""
        for candidate in filter(is_lesson_directory, (directory, *directory.parents)):
            # Anyone can create a lesson in a shared directory, and rendering runs its code.
            if candidate != directory and not _has_same_owner(candidate / "assets", directory):
                message = "The enclosing lesson may belong to another user."
                raise LessonError(
                    Diagnostic(
                        "untrusted-lesson", message, "To use it, run the command there.", candidate
                    )
                )
            return cls(candidate, candidate)
        return cls(BUNDLED_DIRECTORY, BUNDLED_DIRECTORY if IS_CHECKOUT else directory)

    @property
    def assets_directory(self) -> Path:
        return self.source_directory / "assets"

    @property
    def scenes_directory(self) -> Path:
        return self.source_directory / "scenes"

    @property
    def scene_search_path(self) -> list[Path]:
        """The directories that are searched for a scene or a figure, in order."""
        return list(dict.fromkeys([self.scenes_directory, BUNDLED.scenes_directory]))

    @property
    def settings_file(self) -> Path:
        return self.assets_directory / "lesson.toml"

    @property
    def script_file(self) -> Path:
        return self.assets_directory / "script.md"

    @property
    def takes_directory(self) -> Path:
        return self.assets_directory / "voice"

    @property
    def recordings_directory(self) -> Path:
        return self.assets_directory / "recordings"

    @property
    def alignments_directory(self) -> Path:
        return self.assets_directory / "heard"

    @property
    def regular_font(self) -> Path:
        return self.find_asset("fonts/Inter-Medium.otf")

    @property
    def bold_font(self) -> Path:
        return self.find_asset("fonts/Inter-SemiBold.otf")

    @property
    def output_directory(self) -> Path:
        return self.working_directory / "out"

    @property
    def cache(self) -> Cache:
        # A subdirectory, because in a home directory other programs also use .cache.
        directory = self.working_directory / ".cache" / "knn-explainer"
        return Cache(directory, ignore_existing=self.clean)

    def find_asset(self, name: str) -> Path:
        """Return the path of `name` in the lesson's assets/, or the bundled file if it lacks it."""
        own_file, bundled = self.assets_directory / name, BUNDLED.assets_directory / name
        return bundled if not os.path.lexists(own_file) and bundled.exists() else own_file

    def find_scene_file(self, name: str) -> Path:
        """Return the lesson's file for the scene `name`, or else the bundled one."""
        own_file = self.list_own_scene_files().get(name)
        return own_file or BUNDLED.list_own_scene_files().get(
            name, self.scenes_directory / f"{name}.py"
        )

    def list_scene_names(self) -> list[str]:
        return sorted({*self.list_own_scene_files(), *BUNDLED.list_own_scene_files()})

    def list_own_scene_files(self) -> dict[str, Path]:
        """Return the Python files in the lesson's own scenes/ directory, by lower-case scene name.

        If two file names differ only in case, the lower-case one is used.
        """
        files = sorted(self.scenes_directory.glob("[!_.]*.py"), key=str)
        return {get_scene_name(file): file for file in files}

    def list_input_files(self) -> list[Path]:
        """List every file that an output may depend on, except the program and the takes."""
        own_files = walk_files(
            self.assets_directory,
            skip=lambda path: path in (self.takes_directory, self.alignments_directory),
        )
        bundled = [BUNDLED.script_file, BUNDLED.assets_directory / "quiz.toml"]
        directories = (
            BUNDLED.assets_directory / "templates",
            BUNDLED.assets_directory / "fonts",
            *self.scene_search_path,
        )
        other_files = (file for directory in directories for file in walk_files(directory))
        return list(
            dict.fromkeys([*own_files, *bundled, *other_files, self.source_directory / "manim.cfg"])
        )

    def list_take_files(self) -> list[Path]:
        """List the lesson's and the bundled takes, and its recordings' word alignment files."""
        directories = dict.fromkeys(
            [self.takes_directory, self.alignments_directory, BUNDLED.takes_directory]
        )
        return [file for directory in directories for file in walk_files(directory)]


def get_scene_name(file: Path) -> str:
    """Return the scene name for `file`. It is lower case, like script headings and cuts."""
    return file.stem.lower()


def is_lesson_directory(directory: Path) -> bool:
    files = (directory / "assets" / name for name in ("lesson.toml", "script.md"))
    return any(map(os.path.lexists, files))  # unlike Path.exists, it never raises


def _has_same_owner(lesson_path: Path, working_directory: Path) -> bool:
    if sys.platform == "win32":  # Python reports no owners, and anyone may write to C:\
        return any(
            map(lesson_path.resolve().is_relative_to, (Path.home().resolve(), BUNDLED_DIRECTORY))
        )
    return lesson_path.stat().st_uid == working_directory.stat().st_uid


def walk_files(directory: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Yield the files under `directory` in sorted order, except names that start with . or ~$.

    It does not enter __pycache__, or a subdirectory for which `skip` returns True.
    """
    for parent, subdirectories, names in os.walk(directory, followlinks=True):
        visible = (name for name in subdirectories if name != "__pycache__")
        subdirectories[:] = sorted(name for name in visible if not skip(Path(parent, name)))
        yield from (
            Path(parent, name) for name in sorted(names) if not name.startswith(HIDDEN_PREFIXES)
        )


BUNDLED = Project(BUNDLED_DIRECTORY, BUNDLED_DIRECTORY)
