"""Converts Pydantic's validation errors to diagnostics."""

from collections.abc import Callable, Iterator, Sequence
from types import UnionType
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from knn.core.diagnostics import Diagnostic, find_closest_name, suggest_name

type Key = Sequence[str]  # the path to a value, such as ("voice", "pace")
DICTIONARY_KEY = "[key]"  # ends Pydantic's location when a key is invalid, and not its value


def convert_validation_error(
    error: ValidationError,
    model: type[BaseModel],
    create_diagnostic: Callable[[Key, str, str, str], Diagnostic],
    get_hint: Callable[[Key], str],
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each independent error from validating `model`.

    `create_diagnostic` takes the key to locate, a code, a message and a hint. `get_hint` describes
    the syntax of a key that is missing or has the wrong type.
    """
    details = [detail for detail in error.errors() if not _is_consequence(detail)]
    misspelt_keys = {
        (*key[:-1], find_closest_name(key[-1], _list_sibling_keys(model, key)))
        for key in (_get_key(detail) for detail in details if detail["type"] == "extra_forbidden")
    }
    for detail in details:
        key, value, error_type = _get_key(detail), detail["input"], detail["type"]
        name, max_length = ".".join(key), detail.get("ctx", {}).get("max_length")
        if error_type == "extra_forbidden":
            hint = suggest_name(key[-1], _list_sibling_keys(model, key))
            yield create_diagnostic(key, "unknown-key", f"Unknown key '{name}'.", hint)
        elif isinstance(value, list) and (error_type == "missing" or max_length == 2):
            message = f"{name} needs exactly 2 values, but has {len(value)}."
            yield create_diagnostic(key, "not-a-pair", message, 'Write ["first", "second"].')
        elif error_type == "missing":
            if key not in misspelt_keys:
                message = f"The required key '{name}' is missing."
                yield create_diagnostic(key[:-1], "missing-key", message, get_hint(key))
        elif max_length:
            message = f"The length of {name} exceeds the limit of {max_length:,}."
            yield create_diagnostic(key, "value-too-long", message, "Shorten it.")
        else:
            is_key = detail["loc"][-1] == DICTIONARY_KEY
            subject = f"The key '{name}'" if is_key else f"{name} = {value!r:.60}"
            message = f"{subject} is invalid: {_format_reason(detail)}."
            hint = get_hint(key) if error_type.endswith("_type") or not value else ""
            yield create_diagnostic(key, "invalid-value", message, hint)


def _is_consequence(detail: ErrorDetails) -> bool:
    """Return whether the Pydantic error `detail` only results from another field's or item's."""
    is_shortened = detail["type"] == "too_short" and bool(detail["input"])
    return is_shortened or detail["type"] == "default_factory_not_called"


def _get_key(detail: ErrorDetails) -> tuple[str, ...]:
    return tuple(part for part in detail["loc"] if isinstance(part, str) and part != DICTIONARY_KEY)


def _format_reason(detail: ErrorDetails) -> str:
    """Return Pydantic's message with TOML's terms in place of Python's."""
    if detail["type"] in ("model_type", "dict_type"):
        return "it should be a table of keys"
    reason = detail["msg"].removeprefix("Value error, ").replace("Input", "it")
    return reason.replace("valid tuple", "list in [ ]")


def _list_sibling_keys(model: type[BaseModel], key: Key) -> list[str]:
    """Return the keys that `model` allows in the TOML table that holds the setting `key`."""
    table: Any = model
    for part in key[:-1]:
        is_model = isinstance(table, type)  # or else a dictionary of models
        table = table.model_fields[part].annotation if is_model else get_args(table)[1]
        if isinstance(table, UnionType):  # an optional section
            table = get_args(table)[0]
    return list(table.model_fields)
