"""Rewrites the renamed parts of the scene API in a teacher's Python files.

There is no type information, so an attribute is renamed by its name alone, and the teacher's own
definitions of that name are renamed with it. That is sound because no name in `ApiRenames` is also
an attribute in Manim, NumPy, SciPy or scikit-learn. Comments and strings are left as they are.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from pydantic import BaseModel

RENAMES_FILE = Path(__file__).with_name("records") / "renames.json"

type Position = tuple[int, int]  # a line from 1 and a UTF-8 offset in it, as in `ast`
type Edit = tuple[Position, Position, str]  # a start, an end and the replacement
type Function = ast.FunctionDef | ast.AsyncFunctionDef


class ApiRenames(BaseModel):
    """Maps the scene API's old module, symbol, attribute and keyword names to current ones."""

    modules: dict[str, str]
    symbols: dict[str, str]  # by "released_module.name"
    attributes: dict[str, str]  # by "name", or by "receiver.name" if the name alone is ambiguous
    keywords: dict[str, str]  # by "name", or by "callee.name" if the name alone is ambiguous

    @classmethod
    def read(cls) -> ApiRenames:
        return cls.model_validate_json(RENAMES_FILE.read_bytes())

    def rename_path(self, path: str) -> str:
        """Return the current name for `path`, the old dotted name of a module or its member."""
        module, dot, name = path.rpartition(".")
        symbol = self.modules.get(module, module) + dot + self.symbols.get(path, name)
        return self.modules.get(path, symbol)


def rewrite_sources[K](sources: Mapping[K, str], renames: ApiRenames) -> dict[K, str]:
    """Return the Python `sources`, under the same keys, with old API names replaced per `renames`.

    A source with a syntax error is left out.
    """
    trees = {}
    for key, source in sources.items():
        try:
            trees[key] = ast.parse(source)
        except SyntaxError, ValueError:
            continue  # rendering reports it
    definitions = OwnDefinitions.from_trees(list(trees.values()))
    renames = _drop_colliding_attributes(renames, trees.values())
    return {
        key: _apply_edits(sources[key], FileRewriter(tree, renames, definitions).list_edits())
        for key, tree in trees.items()
    }


def list_missing_imports(source: str, renames: ApiRenames) -> list[str]:
    """Return the dotted names in the knn package that `source` imports and that no longer exist."""
    paths: list[str] = []
    with suppress(SyntaxError, ValueError):  # rendering reports it
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                paths += (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                paths += (f"{node.module}.{alias.name}".removesuffix(".*") for alias in node.names)
    return [p for p in paths if _is_api_module(p) and not _is_importable(renames.rename_path(p))]


@dataclass(frozen=True)
class OwnDefinitions:
    """The names that the teacher's Python files define, or may import from one another."""

    parameters: Mapping[str, set[str]]  # by the name of the function, method or class
    fields: Mapping[str, set[str]]  # by the name of the class
    global_names: set[str]
    shared_names: set[str]

    @classmethod
    def from_trees(cls, trees: list[ast.Module]) -> OwnDefinitions:
        parameters, fields = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        shared_names: set[str] = set()
        for node in (node for tree in trees for node in ast.walk(tree)):
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    parameters[node.name] |= _list_parameters(node)
                case ast.ClassDef():
                    fields[node.name] |= {target.id for target in _list_assigned_names(node)}
                    for method in node.body:
                        if isinstance(method, ast.FunctionDef) and method.name == "__init__":
                            parameters[node.name] |= _list_parameters(method)
                case ast.ImportFrom() if not _is_api_module(node.module):
                    # Manim's own star import cannot re-export one of our names.
                    shared_names |= {alias.name for alias in node.names if node.module != "manim"}
                case ast.Attribute():
                    shared_names.add(node.attr)
        parameters.pop("__init__", None)  # `super().__init__` usually reaches the API
        global_names = {target.id for tree in trees for target in _list_assigned_names(tree)}
        global_names |= {getattr(node, "name", "") for tree in trees for node in tree.body}
        return cls(dict(parameters), dict(fields), global_names, shared_names)


class FileRewriter:
    """Computes the text edits that replace old scene API names in one parsed Python file."""

    def __init__(self, tree: ast.Module, renames: ApiRenames, definitions: OwnDefinitions) -> None:
        self._nodes, self._renames, self._definitions = list(ast.walk(tree)), renames, definitions
        self._imports: dict[str, str] = {}  # the dotted name behind each imported name
        self._bound_names, self._read_names = set[str](), set[str]()  # other than by imports
        for node in self._nodes:
            match node:
                case ast.Import():
                    for alias in node.names:
                        root = alias.name.partition(".")[0]
                        self._imports[alias.asname or root] = alias.name if alias.asname else root
                case ast.ImportFrom():
                    for alias in node.names:
                        self._imports[alias.asname or alias.name] = f"{node.module}.{alias.name}"
                case ast.Name(id=name, ctx=ast.Load()):
                    self._read_names.add(name)
                case ast.Name(id=name) | ast.arg(arg=name):
                    self._bound_names.add(name)
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    self._bound_names.add(name)

    def list_edits(self) -> Iterator[Edit]:
        for node in self._nodes:
            match node:
                case ast.ImportFrom(module=str(module), level=0) if _is_api_module(module):
                    yield from self._rewrite_from_import(node, module)
                case ast.Import():
                    for alias in node.names:
                        if module := self._renames.modules.get(alias.name, ""):
                            yield _replace_prefix(alias, alias.name, module)
                case ast.Attribute():
                    yield from self._rewrite_attribute(node)
                case ast.ClassDef():
                    yield from self._rewrite_members(node)
                case ast.Call():
                    yield from self._rewrite_keywords(node)

    def _rewrite_from_import(self, node: ast.ImportFrom, module: str) -> Iterator[Edit]:
        aliases, is_changed = list(node.names), False
        if aliases[0].name == "*":
            candidates = sorted(self._read_names - self._bound_names - self._imports.keys())
            aliases += (
                ast.alias(n) for n in candidates if f"{module}.{n}" in self._renames.symbols
            )
        entries_by_module = defaultdict(list)
        for alias in aliases:
            new_module, _, new_name = self._renames.rename_path(
                f"{module}.{alias.name}"
            ).rpartition(".")
            is_changed |= (new_module, new_name) != (module, alias.name)
            local_name = alias.asname or alias.name
            if not alias.asname and self._can_rename(local_name, new_name):
                for use in self._nodes:
                    if isinstance(use, ast.Name) and use.id == local_name:
                        yield _replace_prefix(use, local_name, new_name)
                local_name = new_name
            entry = new_name if local_name == new_name else f"{new_name} as {local_name}"
            if entry == "*":
                entries_by_module[f"{new_module} "].append(entry)  # needs a statement of its own
            else:
                entries_by_module[new_module].append(entry)
        if is_changed:
            separator = "; " if node.col_offset else "\n"  # it may follow `if x:` on one line
            statements = (
                f"from {name.strip()} import {', '.join(entries)}"
                for name, entries in entries_by_module.items()
            )
            yield (node.lineno, node.col_offset), _get_end(node), separator.join(statements)

    def _can_rename(self, name: str, new_name: str) -> bool:
        """Return whether the imported `name` can be replaced by `new_name` throughout this file.

        It cannot if `new_name` is in use, or `name` is reassigned or may be imported by another
        file. The import must then become `new_name as name`.
        """
        is_taken = new_name in {*self._bound_names, *self._read_names, *self._imports}
        is_shared = not self._definitions.shared_names.isdisjoint({name, "*"})
        return not (is_taken or is_shared or name in self._bound_names)

    def _rewrite_attribute(self, node: ast.Attribute) -> Iterator[Edit]:
        text, receiver = ast.unparse(node), self._resolve_import(node.value)
        if module := self._renames.modules.get(text):
            yield (node.lineno, node.col_offset), _get_end(node), module
            return
        if receiver and not _is_api_module(receiver):
            return  # an attribute of a library, or of one of the teacher's modules
        symbol = self._renames.symbols.get(f"{receiver}.{node.attr}")
        if new_name := symbol or _find_new_name(self._renames.attributes, node.value, node.attr):
            line, end = _get_end(node)
            yield (line, end - len(node.attr)), (line, end), new_name

    def _rewrite_members(self, node: ast.ClassDef) -> Iterator[Edit]:
        attributes = self._renames.attributes
        for target in _list_assigned_names(node):
            if target.id in attributes:
                yield _replace_prefix(target, target.id, attributes[target.id])
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.name in attributes:
                yield _replace_prefix(
                    method, f"def {method.name}", f"def {attributes[method.name]}"
                )

    def _rewrite_keywords(self, node: ast.Call) -> Iterator[Edit]:
        is_partial = _get_name(node.func) == "partial" and node.args
        function = node.args[0] if is_partial else node.func
        callee, origin = _get_name(function), self._resolve_import(function)
        is_replace = callee in ("replace", "_replace")  # of a dataclass or a named tuple
        if origin and not (_is_api_module(origin) or is_replace):
            return
        for keyword in node.keywords:
            if not keyword.arg or keyword.arg in self._definitions.parameters.get(callee, ()):
                continue
            # An interrupted upgrade may already have renamed the field.
            field_names = {keyword.arg, self._renames.attributes.get(keyword.arg)}
            is_own_field = not field_names.isdisjoint(self._definitions.fields.get(callee, ()))
            table = (
                self._renames.attributes if is_own_field or is_replace else self._renames.keywords
            )
            if new_name := _find_new_name(table, function, keyword.arg):
                yield _replace_prefix(keyword, keyword.arg, new_name)

    def _resolve_import(self, node: ast.expr) -> str:
        """Return the dotted name of `node` if it is imported from knn or a library, or else ""."""
        if isinstance(node, ast.Attribute):
            parent = self._resolve_import(node.value)
            return parent and f"{parent}.{node.attr}"
        if not isinstance(node, ast.Name) or node.id in self._bound_names:
            return ""
        path = self._imports.get(node.id, "")
        module, _, name = path.rpartition(".")
        is_own = module and not _is_api_module(module) and name in self._definitions.global_names
        return "" if is_own else path


def _drop_colliding_attributes(renames: ApiRenames, trees: Iterable[ast.Module]) -> ApiRenames:
    """Return `renames` without any that would give two members of a class in `trees` one name."""
    attributes = dict(renames.attributes)
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.ClassDef):
            members = {target.id for target in _list_assigned_names(node)}
            members |= {child.name for child in node.body if isinstance(child, ast.FunctionDef)}
            members |= {
                child.attr
                for child in ast.walk(node)
                if isinstance(child, ast.Attribute) and _get_name(child.value) == "self"
            }
            counts = Counter(renames.attributes.get(name, name) for name in members)
            for name in members:
                if counts[renames.attributes.get(name, "")] > 1:
                    attributes.pop(name, None)
    return renames.model_copy(update={"attributes": attributes})


def _is_api_module(name: str | None) -> bool:
    return (name or "").partition(".")[0] == "knn"


def _is_importable(path: str) -> bool:
    try:
        resolve_name(path)
    except ImportError, AttributeError:
        return False
    return True


def _find_new_name(table: Mapping[str, str], qualifier: ast.expr, name: str) -> str | None:
    return table.get(f"{_get_name(qualifier)}.{name}") or table.get(name)


def _get_name(node: ast.expr) -> str:
    """Return the last identifier of a name or an attribute access, and else ""."""
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _list_parameters(function: Function) -> set[str]:
    return {parameter.arg for parameter in (*function.args.args, *function.args.kwonlyargs)}


def _list_assigned_names(node: ast.ClassDef | ast.Module) -> Iterator[ast.Name]:
    """Yield the `Name` nodes, in the top-level assignments of `node`, of the variables they assign.

    Reads of those variables within the same assignments are included.
    """
    statements = (child for child in node.body if isinstance(child, ast.Assign | ast.AnnAssign))
    names = [name for child in statements for name in ast.walk(child) if isinstance(name, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return (name for name in names if name.id in assigned)


def _get_end(node: ast.expr | ast.stmt) -> Position:
    assert node.end_lineno and node.end_col_offset
    return node.end_lineno, node.end_col_offset


def _replace_prefix(
    node: ast.expr | ast.stmt | ast.alias | ast.keyword, old: str, new: str
) -> Edit:
    return (node.lineno, node.col_offset), (node.lineno, node.col_offset + len(old)), new


def _apply_edits(source: str, edits: Iterator[Edit]) -> str:
    content = source.encode()
    line_offsets = [0, 0]  # by line number
    for line in content.split(b"\n"):
        line_offsets.append(line_offsets[-1] + len(line) + 1)
    for start, end, replacement in sorted(set(edits), reverse=True):
        first, last = (line_offsets[line] + column for line, column in (start, end))
        content = content[:first] + replacement.encode() + content[last:]
    return content.decode()
