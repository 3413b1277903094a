"""Digests of plain data, which change whenever a type or a value in it does."""

import hashlib
import io
import marshal
import pickle
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from operator import attrgetter
from pathlib import PurePath
from types import MethodType
from typing import Any, override

DIGEST_BYTES = 16

_MARSHAL_VERSION = 2  # later versions encode object identity
_SCALAR_TYPES = frozenset({str, int, float, bool, bytes, type(None), type(...)})


class UntrackableError(Exception):
    """A value is not plain data, so no digest could say whether its uses have changed."""


def hash_value(value: Any) -> bytes:
    """Return the digest of `value`. Raise `UntrackableError` unless it is plain data."""
    try:
        if type(value) not in _SCALAR_TYPES:
            value = _get_flattener(type(value))(value)
        data = marshal.dumps(value, _MARSHAL_VERSION)
    except Exception as error:
        raise UntrackableError(str(error)) from error
    return hashlib.sha1(data, usedforsecurity=False).digest()[:DIGEST_BYTES]


def _flatten_items(items: Iterable[Any]) -> list[Any]:
    return [
        item if type(item) in _SCALAR_TYPES else _get_flattener(type(item))(item) for item in items
    ]


def _create_flattener(value_type: Any) -> Callable[[Any], object]:
    """Return a function that converts a `value_type` to built-in types, keeping its type's name."""
    name = f"{value_type.__module__}.{value_type.__qualname__}"
    if value_type in (list, tuple) or (
        issubclass(value_type, tuple) and hasattr(value_type, "_fields")
    ):
        return lambda value: (name, _flatten_items(value)) if value else (name,)
    if value_type is dict:
        return lambda value: (name, _flatten_items(value), _flatten_items(value.values()))
    if value_type in (set, frozenset):  # their order differs between processes
        return lambda value: (name, sorted(map(hash_value, value)))
    if is_dataclass(value_type) and (names := [field.name for field in fields(value_type)]):
        # This leaves out cached properties, which depend on what was accessed before.
        get_values = attrgetter(names[0], *names)
        return lambda value: (name, _flatten_items(get_values(value)))
    return lambda value: (name, _pickle_value(value))


_get_flattener: Callable[[Any], Callable[[Any], Any]] = cache(_create_flattener)


class _DataPickler(pickle.Pickler):
    @override
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, PurePath | MethodType):
            raise UntrackableError(f"{type(value).__name__} gives access to more than its value.")
        return NotImplemented


def _pickle_value(value: object) -> bytes:
    """Return the pickle of `value`, which is only hashed, and never loaded."""
    pickler = _DataPickler(buffer := io.BytesIO())
    pickler.fast = True  # without a memo, the output does not depend on object identity
    pickler.dump(value)
    return buffer.getvalue()
