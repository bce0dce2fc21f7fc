"""Checks statically that a scene's file and its script use the same cues and labels."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from knn.core.diagnostics import Diagnostic, LessonError, format_path, suggest_name
from knn.core.files import read_text
from knn.language.spelling import resolve_spelling
from knn.script.document import SceneScript, Script


@dataclass(frozen=True)
class SceneRequirements:
    """The cues and labels that a Python file uses, found without running it."""

    file: Path
    cues: dict[str, int]  # each with its line in `file`
    labels: dict[str, int]  # likewise
    literals: frozenset[str]  # any of which may be a label's name
    has_dynamic_cues: bool  # a cue's name is computed, so `cues` is incomplete
    function_ranges: list[range]  # line order implies execution order only within one function

    @classmethod
    def from_file(cls, file: Path) -> SceneRequirements:
        """Return the cue and label names that the Python `file` uses, found without running it.

        Raise `LessonError` if it is unreadable or has a syntax error.
        """
        try:
            nodes = _parse_nodes(read_text(file))
        except SyntaxError as error:
            message = f"Invalid Python syntax: {error.msg}."
            diagnostic = Diagnostic("python-syntax-error", message, "", file, error.lineno)
            raise LessonError(diagnostic) from None
        cues: dict[str, int] = {}
        labels: dict[str, int] = {}
        literals: set[str] = set()
        function_ranges: list[range] = []
        has_dynamic_cues = False
        for node in nodes:
            match node:
                case ast.Call(ast.Attribute(ast.Name("self"), "at" | "through"), [cue, *_]):
                    if isinstance(cue, ast.Constant):
                        cues[str(cue.value)] = node.lineno
                    else:
                        has_dynamic_cues = True
                case ast.Call(
                    ast.Attribute(ast.Name("self"), "close"),
                    _,
                    [ast.keyword("cue", ast.Constant(str(name)))],
                ):
                    cues[name] = node.lineno
                case ast.Call(
                    ast.Attribute(ast.Name("self"), "words"), [ast.Constant(str(name)), *_]
                ):
                    labels[name] = node.lineno
                case ast.Constant(value):
                    literals.add(str(value))
                case ast.FunctionDef():
                    function_ranges.append(range(node.lineno, (node.end_lineno or node.lineno) + 1))
        return cls(file, cues, labels, frozenset(literals), has_dynamic_cues, function_ranges)


def check_cues(scene_script: SceneScript, requirements: SceneRequirements) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each cue in `scene_script` that the scene's code never animates.

    The converse is valid, since a teacher may delete any sentence together with its cues.
    """
    if requirements.has_dynamic_cues:
        return
    script_cues = [cue.name for cue in scene_script.cues]
    animation_lines = _find_animation_lines(scene_script, requirements)
    unused_cues = [name for name in animation_lines if name not in script_cues]
    for cue in scene_script.cues:
        if cue.name not in animation_lines:
            message = f"{format_path(requirements.file)} has no animation for the cue '{cue.name}'."
            hint = f"Add an animation for it or, for literal brackets, write [[{cue.name}]]."
            hint = suggest_name(cue.name, animation_lines, hint)
            hint = suggest_name(cue.name, unused_cues, hint)  # an unused cue is the likelier match
            yield Diagnostic("unknown-cue", message, hint, scene_script.file, cue.line)


def check_cue_order(
    scene_script: SceneScript, requirements: SceneRequirements
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each cue that is repeated, or in another order in the scene's code."""
    cues, file = scene_script.cues, scene_script.file
    names = [cue.name for cue in cues]
    for index, cue in enumerate(cues):
        if cue.name in names[:index]:
            message = f"The cue '{cue.name}' occurs twice in the scene '{scene_script.scene}'."
            yield Diagnostic("duplicate-cue", message, "Remove one of them.", file, cue.line)
    animation_lines = _find_animation_lines(scene_script, requirements)
    valid_cues = [cue for cue in cues if cue.name in animation_lines and names.count(cue.name) == 1]
    for cue, next_cue in pairwise(valid_cues):
        line, next_line = animation_lines[cue.name], animation_lines[next_cue.name]
        ranges = requirements.function_ranges
        is_same_function = all((line in lines) == (next_line in lines) for lines in ranges)
        if is_same_function and line > next_line:
            message = f"The cue '{next_cue.name}' follows '{cue.name}', but is animated before it."
            hint = f"Keep the cues in the same order as in {format_path(requirements.file)}."
            yield Diagnostic("cue-out-of-order", message, hint, file, next_cue.line)


def check_labels(
    script: Script, scene_script: SceneScript | None, requirements: SceneRequirements, file: Path
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each label that the code in `requirements` uses but `script` lacks.

    Also yield one for each unused label that is a sentence, and so was probably meant to be spoken.
    `file` is the script's path. If `scene_script` is None, only the script-wide labels count.
    """
    labels = script.get_labels(scene_script.scene) if scene_script else script.shared_labels
    heading_line = scene_script.line if scene_script else 1
    for name, line in requirements.labels.items():
        if resolve_spelling(labels, name) not in labels:
            message = f"The label '{name}' is missing."
            hint = f"{format_path(requirements.file)}:{line} uses it: add '> {name}: its text'."
            yield Diagnostic("missing-label", message, hint, file, heading_line)
    literals = requirements.literals
    for name, label in scene_script.labels.items() if scene_script else ():
        # The block quote "> Note: A sentence." parses as a label, and would be silently dropped.
        if label.text.endswith((".", "!")) and resolve_spelling(literals, name) not in literals:
            message = f"This line defines the label '{name}', which the scene never shows."
            hint = "To have it spoken, remove the '>'. For a comment, write <!-- … -->."
            yield Diagnostic("unused-label", message, hint, file, label.line)


@lru_cache(maxsize=64)
def _parse_nodes(source: str) -> list[ast.AST]:
    node_types = ast.Call, ast.Constant, ast.FunctionDef
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, node_types)]


def _find_animation_lines(
    scene_script: SceneScript, requirements: SceneRequirements
) -> dict[str, int]:
    """Return the line of the scene's Python file that animates each cue, by cue name.

    Each name is in the British or American spelling that `scene_script` uses.
    """
    names = [cue.name for cue in scene_script.cues]
    return {resolve_spelling(names, name): line for name, line in requirements.cues.items()}
