"""Serializes cache entries. Unlike pickle, the format holds only data and can run no code.

An entry is one line of JSON, followed by the raw bytes that it refers to.
"""

import json
import sys
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, cached_property
from importlib import import_module
from io import BytesIO
from typing import Any

COLLECTIONS = {value_type.__name__: value_type for value_type in (list, tuple, set, frozenset)}


class serialized_property[T](cached_property[T]):
    """A cached property of a dataclass, whose value `serialize` stores along with the fields."""


def serialize(value: object) -> bytes:
    """Encode `value` deterministically, as a line of JSON followed by any raw buffers.

    It may hold built-in values, NumPy arrays, and this package's dataclasses and enums. Raise
    `TypeError` for any other type.
    """
    buffers: list[bytes] = []
    return b"".join([json.dumps(_encode_value(value, buffers)).encode(), b"\n", *buffers])


def deserialize(data: bytes) -> Any:
    """Reverse `serialize`. Raise `ValueError` if `data` is not in its format."""
    buffers = BytesIO(data)
    try:
        return _decode_value(json.loads(buffers.readline()), buffers)
    except (AttributeError, ImportError, LookupError, RecursionError, TypeError) as error:
        raise ValueError(f"invalid serialized value: {error}") from error


def _encode_value(value: Any, buffers: list[bytes]) -> object:
    value_type = type(value)
    if value is None or value_type in (bool, int, float, str):
        return value
    if value_type is bytes:
        buffers.append(value)
        return ["bytes", len(value)]
    if value_type is range:
        return ["range", value.start, value.stop, value.step]
    if value_type in COLLECTIONS.values():
        items = sorted(value, key=serialize) if value_type in (set, frozenset) else value
        return [value_type.__name__, *(_encode_value(item, buffers) for item in items)]
    if value_type is dict:
        return [
            "dict",
            *([_encode_value(part, buffers) for part in item] for item in value.items()),
        ]
    if value_type.__module__ == "numpy" and not value.dtype.hasobject and not value.dtype.names:
        array_form = "array" if value_type.__name__ == "ndarray" else "scalar"
        return [array_form, value.dtype.str, value.shape, _encode_value(value.tobytes(), buffers)]
    if value_type.__module__.startswith("knn.") and isinstance(value, Enum):
        return ["enum", value_type.__module__, value_type.__name__, value.name]
    if value_type.__module__.startswith("knn.") and is_dataclass(value):
        members = {name: getattr(value, name) for name in _list_members(value.__class__)}
        return [
            "dataclass",
            value_type.__module__,
            value_type.__name__,
            _encode_value(members, buffers),
        ]
    raise TypeError(f"A {value_type.__name__} cannot be cached. Use a dataclass, or plain values.")


def _decode_value(encoded: Any, buffers: BytesIO) -> Any:
    match encoded:
        case None | bool() | int() | float() | str():
            return encoded
        case ["bytes", length]:
            return buffers.read(length)
        case ["range", start, stop, step]:
            return range(start, stop, step)
        case ["dict", *items]:
            return {
                _decode_value(key, buffers): _decode_value(value, buffers) for key, value in items
            }
        case ["array" | "scalar" as array_form, dtype, shape, content]:
            import numpy as np  # imported late, to keep a no-op render fast

            array = np.frombuffer(_decode_value(content, buffers), dtype).reshape(shape).copy()
            return array if array_form == "array" else array[()]
        case ["enum", module, name, member]:
            return _resolve_class(module, name).__members__[member]
        case ["dataclass", module, name, content]:
            value_type, members = _resolve_class(module, name), _decode_value(content, buffers)
            if list(members) != _list_members(value_type):
                raise ValueError(f"{name} has different members")
            value = object.__new__(value_type)
            for member in members.items():
                object.__setattr__(value, *member)
            return value
        case [collection, *items]:
            return COLLECTIONS[collection](_decode_value(item, buffers) for item in items)
    raise ValueError("invalid serialized value")


@cache
def _list_members(value_type: type) -> list[str]:
    properties = (
        name
        for name in dir(value_type)
        if isinstance(getattr(value_type, name, None), serialized_property)
    )
    return [*(field.name for field in fields(value_type)), *properties]


def _resolve_class(module: str, name: str) -> Any:
    """Return the class `name` in `module`, which must be defined in the knn package."""
    module_object = (
        import_module(module) if module.startswith("knn.model.") else sys.modules[module]
    )
    value_type = getattr(module_object, name)
    if not (isinstance(value_type, type) and value_type.__module__.startswith("knn.")):
        raise ValueError(f"{module}.{name} is not a class in the knn package")
    return value_type
