"""Runs the files in scenes/placeholders/, which add a teacher's own numbers to the script.

Each file defines `compute_placeholders(facts)`, which returns values by name. The files run in
this process, before the script is parsed.
"""

import ast
import os
import re
import sys
import traceback
import unicodedata
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from copy import copy
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from knn.core.diagnostics import Diagnostic, LessonError, format_path, raise_if_errors
from knn.core.files import read_text
from knn.core.log import logger
from knn.core.project import Project
from knn.language.spelling import resolve_spelling
from knn.lesson.scene_imports import find_scene_location, isolate_imports, run_scene_file
from knn.model.facts import Facts
from knn.model.placeholder_values import Value
from knn.script.placeholders import Placeholders

FUNCTION_NAME = "compute_placeholders"
VALID_NAME = re.compile(r"[a-z][a-z0-9_]*")  # the script's names are lower-cased before lookup
# `facts --json` prints these keys beside the placeholders.
RESERVED_NAMES = (
    *("islands", "training_mistakes", "new_mistakes"),
    *("claims", "situations", "training_dots", "new_dots"),
)


def list_placeholder_files(project: Project) -> list[Path]:
    """Return the Python files in scenes/placeholders/, except helper modules that start with _."""
    files = {
        file.name: file
        for directory in reversed(project.scene_search_path)  # so the lesson's file wins
        for file in (directory / "placeholders").glob("[!_.]*.py")
    }
    return [files[name] for name in sorted(files)]


def compute_custom_placeholders(project: Project, facts: Facts) -> dict[str, Value]:
    """Run the teacher's files in scenes/placeholders/ on `facts`, and return their values by name.

    Raise one `LessonError` with every error.
    """
    values: dict[str, Value] = {}
    origins = dict.fromkeys([*Placeholders().names, *RESERVED_NAMES], "the program")
    diagnostics: list[Diagnostic] = []
    for file in list_placeholder_files(project):
        try:
            entries = _run_placeholder_file(project, file, facts)
        except LessonError as error:
            diagnostics += error.diagnostics
            continue
        for name, raw_value in entries.items():
            if not isinstance(name, str) or not VALID_NAME.fullmatch(name):
                code = "invalid-placeholder-name"
                message = f"{name!r} is not a valid placeholder name."
                hint = "Use lower-case letters, digits and underscores, starting with a letter."
            elif origin := origins.get(resolve_spelling(origins, name)):
                code, hint = "duplicate-placeholder", "Choose another name."
                message = f"The name '{name}' is already defined by {origin}."
            elif (value := _convert_value(raw_value)) is None:
                code = "invalid-placeholder-value"
                message = f"The placeholder '{name}' has the unsupported value {raw_value!r:.60}."
                hint = "Return an int, a finite float or a printable str."
            else:
                values[str(name)], origins[name] = value, format_path(file)
                continue
            diagnostics.append(Diagnostic(code, message, hint, file, _find_line(file, name)))
    raise_if_errors(diagnostics)
    return values


def _run_placeholder_file(project: Project, file: Path, facts: Facts) -> dict[object, object]:
    """Run `file`, and return the unvalidated result of its `compute_placeholders(facts)`.

    Raise `LessonError` if that function is missing, raises, or does not return a mapping.
    """
    # The working directory is the same as in a scene. Standard output is reserved for results.
    with isolate_imports(), chdir(project.source_directory), redirect_stdout(sys.stderr):
        try:
            module = run_scene_file(file, project.scene_search_path, "scenes.placeholders")
            function = getattr(module, FUNCTION_NAME, None)
            # A copy has its own arrays, so the function cannot alter the lesson's facts.
            result = function(copy(facts)) if callable(function) else None
        except LessonError:
            raise
        except (Exception, SystemExit) as error:
            raise LessonError(_convert_exception(error, file)) from None
    if not callable(function):
        message = f"This file does not define the function {FUNCTION_NAME}(facts)."
        hint = "Add it or, for a helper module, start the file's name with an underscore."
        raise LessonError(Diagnostic("missing-placeholder-function", message, hint, file, 1))
    if not isinstance(result, Mapping):
        message = f"{FUNCTION_NAME} returned {type(result).__name__}, but must return a dict."
        hint, line = 'Return the values by name, as in {"hits": 42}.', _find_line(file)
        raise LessonError(Diagnostic("invalid-placeholder-result", message, hint, file, line))
    return dict(result)


def _convert_exception(error: BaseException, file: Path) -> Diagnostic:
    """Return a diagnostic for `error` from running `file`, at the innermost frame in scenes/."""
    if os.environ.get("KNN_TRACEBACK"):
        logger.error("".join(traceback.format_exception(error)).rstrip())
    stack = traceback.extract_tb(error.__traceback__)
    code, message = "placeholder-exception", f"{file.name} raised {type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        code, message = "python-syntax-error", f"Invalid Python syntax: {error.msg}."
        stack.append(traceback.FrameSummary(error.filename or "", error.lineno, ""))
    error_file, line = find_scene_location(stack, file)
    # A call with the wrong signature fails before it enters the teacher's code.
    return Diagnostic(code, message, "", error_file, line or _find_line(file))


def _convert_value(value: Any) -> Value | None:
    """Return `value` as a plain int, float or str, or None if a script cannot quote it."""
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, np.floating):
        value = float(str(value))  # float32(0.1) stays 0.1, so that `[if x = 0.1]` holds
    if isinstance(value, str):
        is_printable = "".join(value.split()).isprintable()
        return unicodedata.normalize("NFC", str(value)) if is_printable else None
    if isinstance(value, Integral | np.bool_):
        return int(value)
    return float(value) if isinstance(value, Real) and np.isfinite(float(value)) else None


def _find_line(file: Path, name: object = None) -> int:
    """Return the first line of the Python `file` with `name` as a string or a keyword argument.

    Fall back to the line that defines `compute_placeholders`, and then to 1.
    """
    key_lines, function_line = [], 1
    try:
        nodes = list(ast.walk(ast.parse(read_text(file))))
    except SyntaxError:
        return 1
    for node in nodes:
        match node:
            case ast.Constant(str(key)) | ast.keyword(str(key)) if key == name:
                key_lines.append(node.lineno)
            case ast.FunctionDef() if node.name == FUNCTION_NAME:
                function_line = node.lineno
    return min(key_lines, default=function_line)
