"""Imports and inspects the modules under scenes/. A lesson's modules override the bundled ones."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib import invalidate_caches
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from traceback import StackSummary
from types import CodeType, ModuleType

from knn.core.files import read_text
from knn.core.project import BUNDLED, PACKAGE_DIRECTORY

MERGED_PACKAGES = "scenes", "scenes.figures"  # each spans the lesson's directory and the bundled
SCENE_MODULE_PREFIX = "lesson_scene_"


def _format_prefix(path: Path) -> str:
    return os.path.normcase(path).rstrip(os.sep) + os.sep


LIBRARY_DIRECTORIES = [
    PACKAGE_DIRECTORY,
    Path(sysconfig.get_path("stdlib")),
    *(Path(entry) for entry in sys.path if entry and any(Path(entry).glob("*.dist-info"))),
]
LIBRARY_PREFIXES = tuple(map(_format_prefix, LIBRARY_DIRECTORIES))
BUNDLED_PREFIX = _format_prefix(PACKAGE_DIRECTORY / "bundled")


def is_library_file(path: Path) -> bool:
    """Return whether `path` belongs to Python, a library or this program, and not to a lesson."""
    prefix = _format_prefix(path)  # `Path.is_relative_to` is a hundred times as slow
    return prefix.startswith(LIBRARY_PREFIXES) and not prefix.startswith(BUNDLED_PREFIX)


class UncachedSourceLoader(SourceFileLoader):
    """A module loader that always compiles the source, and never uses cached bytecode.

    Python's bytecode cache misses an edit that keeps a file's size and its time to the second.
    """

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class LessonFinder(MetaPathFinder):
    """An import hook that finds `scenes` in the lesson's directory, then in the bundled one."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname in MERGED_PACKAGES:
            roots = get_active_directories()
            directories = [root.joinpath(*fullname.split(".")[1:]) for root in roots]
            init_file = str(_find_file(directories, "__init__.py"))
            return spec_from_file_location(
                fullname,
                loader=UncachedSourceLoader(fullname, init_file),
                submodule_search_locations=list(map(str, directories)),
            )
        spec = PathFinder.find_spec(fullname, path)
        is_source = spec and type(spec.loader) is SourceFileLoader
        if spec and spec.origin and is_source and not is_library_file(Path(spec.origin)):
            spec.loader = UncachedSourceLoader(fullname, spec.origin)
            return spec
        return None


def install_finder() -> None:
    """Add the import hook for a lesson's `scenes` package to `sys.meta_path`, if it is absent."""
    if not any(isinstance(finder, LessonFinder) for finder in sys.meta_path):
        sys.meta_path.insert(sys.meta_path.index(PathFinder), LessonFinder())


def get_active_directories() -> list[Path]:
    """Return the scenes/ directories to import from: the first on `sys.path`, and the bundled."""
    directories = [Path(entry) for entry in sys.path if Path(entry).name == "scenes"]
    return [*directories[:1], BUNDLED.scenes_directory]


def run_scene_file(file: Path, directories: Sequence[Path], package: str = "scenes") -> ModuleType:
    """Run `file` as a module of `package`, resolving its imports in `directories`.

    Modules that were imported from any lesson before are unloaded first.
    """
    install_finder()
    _unload_lesson_modules()
    # `directories` come last, so that a scene's name never shadows a library.
    libraries = [entry for entry in sys.path if Path(entry).name != "scenes"]
    sys.path[:] = [*libraries, *map(str, directories)]
    invalidate_caches()
    name = SCENE_MODULE_PREFIX + file.stem
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(file), package
    exec(compile(read_text(file), file, "exec"), vars(module))
    return module


@contextmanager
def isolate_imports() -> Iterator[None]:
    """Unload the modules from scenes/ for the block, and restore them and `sys.path` on exit."""
    search_path, modules = list(sys.path), _unload_lesson_modules()
    try:
        yield
    finally:
        _unload_lesson_modules()
        sys.modules.update(modules)
        sys.path[:] = search_path


def find_scene_location(stack: StackSummary, scene_file: Path) -> tuple[Path, int | None]:
    """Return the file and line of the innermost frame under scenes/, or `scene_file` and None."""
    directories = scene_file.parent, *get_active_directories()
    for frame in reversed(stack):
        if any(map(Path(frame.filename).absolute().is_relative_to, directories)):
            return Path(frame.filename), frame.lineno
    return scene_file, None


def list_imported_names(file: Path) -> tuple[str, ...]:
    """Return the dotted names that `file` imports. A relative one keeps its leading dots."""
    try:
        return tuple(_parse_imports(file.read_bytes()))
    except OSError, SyntaxError, ValueError:
        return ()  # running the file reports the error


def list_source_files(scene_file: Path, directories: Sequence[Path]) -> list[Path]:
    """Return `scene_file` and the files in `directories` that it imports, without running any.

    Imports are followed transitively. Of two files with one name, the earlier directory's is used.
    """
    files = {Path(scene_file.name): scene_file}  # by path relative to their directory
    pending = [*files]
    while pending:
        importer = pending.pop(0)
        for name in list_imported_names(files[importer]):
            for candidate in _list_module_paths(name, importer):
                if candidate not in files and (file := _find_file(directories, candidate)):
                    files[candidate] = file
                    pending.append(candidate)
    return list(files.values())


def _unload_lesson_modules() -> dict[str, ModuleType]:
    """Remove from `sys.modules`, and return, every module from a scenes/ directory."""
    modules = {}
    for name, module in list(sys.modules.items()):
        loader = getattr(module, "__dict__", {}).get("__loader__")
        is_helper = isinstance(loader, UncachedSourceLoader) and "scenes" in Path(loader.path).parts
        if is_helper or name.partition(".")[0] == "scenes" or name.startswith(SCENE_MODULE_PREFIX):
            modules[name] = sys.modules.pop(name)
    return modules


@lru_cache(maxsize=256)
def _parse_imports(source: bytes) -> list[str]:
    names: list[str] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            names += (prefix + alias.name for alias in node.names)
    return names


def _list_module_paths(dotted_name: str, importer: Path) -> Iterator[Path]:
    """Yield each path, relative to scenes/, that importing `dotted_name` could run."""
    level = len(dotted_name) - len(dotted_name.lstrip("."))
    package = importer.parents[min(level, len(importer.parents)) - 1] if level else Path()
    if level or dotted_name.partition(".")[0] == "scenes":
        yield Path("__init__.py")
    for part in dotted_name.removeprefix("scenes.").lstrip(".").split("."):
        yield package / f"{part}.py"
        package /= part
        yield package / "__init__.py"


def _find_file(directories: Sequence[Path], relative_path: Path | str) -> Path | None:
    return next(filter(Path.is_file, (root / relative_path for root in directories)), None)
