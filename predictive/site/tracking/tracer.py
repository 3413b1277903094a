"""Recording of every value that a call reads from one object, through a proxy of that object.

A read is an attribute path, such as `catalog.graph.get_dependents`, the arguments if it was called,
and the digest of the result. Repeating it on a later state of the object says whether it changed.
Whatever cannot be recorded leaves the call without a trace, so that it always runs.
"""

from collections.abc import Callable, Mapping, Set, Sized
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from operator import attrgetter
from types import MethodType
from typing import Any, cast

import msgspec

from predictive.site.tracking.digests import DIGEST_BYTES, UntrackableError, hash_value

# The digest of the result, followed by the path and the arguments as MessagePack.
type Read = bytes
type _Arguments = tuple[str | int | bool | None, ...]

# A call that reads more summarizes the whole base: running it is cheaper than validating it.
MAX_READ_COUNT = 3_000
MAX_KEY_LENGTH = 200
_MAX_MEMOIZED_READ_COUNT = 200_000

_encode_query = msgspec.msgpack.Encoder().encode
_decode_query = msgspec.msgpack.Decoder(tuple[str, _Arguments | None]).decode
_MISSING = "\0missing"
_SCALAR_TYPES = frozenset({int, bool, type(None)})
_KEYED_METHODS = ("__getitem__", "__contains__", "__len__")
_WHOLE_VALUE_METHODS = (
    *("__iter__", "__reversed__", "__eq__", "__ne__", "__str__", "__repr__", "__format__"),
    *("__or__", "__ror__", "__and__", "__rand__", "__sub__", "__rsub__"),
)
_transparent_functions: set[object] = set()


def trace_inside[Function](method: Function) -> Function:
    """Record what `method` reads in place of its result, because that is cheaper to repeat."""
    _transparent_functions.add(method)
    return method


class Tracer[Subject]:
    """The recorder of reads from `subject`, which must not change while it is in use."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._proxy = _Proxy(self, subject, "")
        self._get_method = cache(lambda path: attrgetter(path)(subject))
        self._reads: dict[Read, None] | None = None  # None unless a trace is being recorded
        self._memo: dict[tuple[str, _Arguments | None], Read] = {}

    def trace_call[Result](
        self, function: Callable[[Subject], Result]
    ) -> tuple[Result, list[Read] | None]:
        """Return the result of `function(subject)`, and its reads in order if all are known."""
        if len(self._memo) > _MAX_MEMOIZED_READ_COUNT:
            self._memo.clear()
        self._reads = {}
        # Some code rejects a proxy. Any other exception is raised again by the second call.
        with suppress(Exception):
            result = function(cast(Subject, self._proxy))
            return result, None if self._reads is None else list(self._reads)
        return function(self._subject), None

    def is_changed(self, read: Read) -> bool:
        """Repeat `read`, and return True if it fails or gives a different value."""
        try:
            path, arguments = _decode_query(read[DIGEST_BYTES:])
            if arguments is None:
                value = attrgetter(path)(self._subject)
            elif " " in path:
                name, *keywords = path.split(" ")
                count = len(arguments) - len(keywords)
                keyword_arguments = dict(zip(keywords, arguments[count:], strict=True))
                value = self._get_method(name)(*arguments[:count], **keyword_arguments)
            else:
                value = self._get_method(path)(*arguments)
            return not read.startswith(hash_value(value))
        except Exception:
            return True

    def record_read(self, path: str, arguments: _Arguments | None, value: object) -> None:
        """Add to the trace that `path`, called with `arguments` unless None, gave `value`."""
        if self._reads is None:
            return
        # Text is hashed every time, because it may come from a file that is being edited.
        read = None if type(value) is str else self._memo.get((path, arguments))
        if read is None:
            try:
                read = hash_value(value) + _encode_query((path, arguments))
            except UntrackableError, UnicodeError, OverflowError:
                read = b""
            self._memo[path, arguments] = read
        if read and len(self._reads) < MAX_READ_COUNT:
            self._reads[read] = None
        else:
            self.abandon_trace()

    def record_whole_value(self, path: str, value: object) -> None:
        if isinstance(value, Sized) and len(value) > MAX_READ_COUNT:
            self.abandon_trace()
        self.record_read(path, None, value)

    def abandon_trace(self) -> None:
        self._reads = None

    def wrap_method(self, proxy: _Proxy, name: str) -> Callable[..., Any]:
        """Return the method `name` of the target of `proxy`, wrapped to record each call."""
        _, owner_path, owner = proxy._proxy_state
        method, path = getattr(owner, name), f"{owner_path}.{name}".lstrip(".")
        is_transparent = getattr(method, "__func__", None) in _transparent_functions

        def call_method(*arguments: Any, **keywords: Any) -> Any:
            values = (*arguments, *keywords.values()) if keywords else arguments
            if is_transparent or not all(map(_is_key, values)):
                if type(method) is MethodType and method.__self__ is owner:
                    # Record what the method reads, in place of what it returns.
                    return method.__func__(proxy, *arguments, **keywords)
                self.record_whole_value(owner_path, owner)
                return method(*arguments, **keywords)
            try:
                result = method(*arguments, **keywords)
            except BaseException:  # the caller may handle it
                self.record_whole_value(owner_path, owner)
                raise
            self.record_read(" ".join([path, *keywords]) if keywords else path, values, result)
            return result

        return call_method


class _Proxy:
    """A stand-in for `target`, the object at `path`. It returns plain data or other proxies."""

    __slots__ = ("__dict__", "_proxy_attributes", "_proxy_state")
    _proxy_state: tuple[Tracer[Any], str, Any]
    _proxy_attributes: dict[str, Any]

    def __init__(self, tracer: Tracer[Any], target: object, path: str) -> None:
        object.__setattr__(self, "_proxy_state", (tracer, path, target))
        object.__setattr__(self, "_proxy_attributes", {})

    def __getattr__(self, name: str) -> Any:
        tracer, owner_path, owner = self._proxy_state
        path = f"{owner_path}.{name}" if owner_path else name
        if name not in self._proxy_attributes:
            try:
                value = getattr(owner, name)
            except BaseException:  # the caller may handle it
                tracer.record_whole_value(owner_path, owner)
                raise
            if isinstance(owner, Mapping | Set):
                if name == "get":
                    self.__dict__[name] = _wrap_get(tracer.wrap_method(self, name))
                    return self.__dict__[name]
                tracer.record_whole_value(owner_path, owner)
                return value
            if callable(value):
                return self.__dict__.setdefault(name, tracer.wrap_method(self, name))
            self._proxy_attributes[name] = (
                _Proxy(tracer, value, path) if _is_composite(value) else value
            )
        value = self._proxy_attributes[name]
        if type(value) is _Proxy:  # the caller may only compare it with None
            tracer.record_read(f"{path}.__class__", None, type(value._proxy_state[2]))
        else:
            tracer.record_read(path, None, value)
        return value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The class of the target, for `isinstance`."""
        return type(self._proxy_state[2])

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Cannot set {name!r}: a traced call must have no side effects.")

    def __hash__(self) -> int:
        # A cache that is keyed by the target would hide reads from later calls.
        self._proxy_state[0].abandon_trace()
        return object.__hash__(self)

    def __bool__(self) -> bool:
        tracer, path, target = self._proxy_state
        if isinstance(target, Mapping | Set):
            return bool(len(cast(Sized, self)))
        tracer.record_whole_value(path, target)
        return bool(target)


def _is_key(value: object) -> bool:
    """Return True if `value` can be stored as an argument of a read."""
    return len(value) <= MAX_KEY_LENGTH if type(value) is str else type(value) in _SCALAR_TYPES


def _is_composite(value: object) -> bool:
    """Return True if reads should depend on parts of `value`, rather than on all of it."""
    if is_dataclass(value):
        with suppress(UntrackableError):
            return not hash_value(value)
    return isinstance(value, Mapping | Set) or type(value).__module__.startswith("predictive.")


def _wrap_get(get_value: Callable[[object, str], Any]) -> Callable[..., Any]:
    """Return `Mapping.get` with a `default` that need not be recorded."""

    def get(key: object, default: object = None) -> Any:
        value = get_value(key, _MISSING)
        return default if value is _MISSING else value

    return get


def _define_special_method(name: str) -> None:
    def call_by_key(proxy: _Proxy, *arguments: Any) -> Any:
        if (method := proxy.__dict__.get(name)) is None:
            method = proxy.__dict__[name] = proxy._proxy_state[0].wrap_method(proxy, name)
        return method(*arguments)

    def call_on_whole_value(proxy: _Proxy, *arguments: Any) -> Any:
        tracer, path, target = proxy._proxy_state
        tracer.record_whole_value(path, target)
        return getattr(target, name)(*arguments)

    setattr(_Proxy, name, call_by_key if name in _KEYED_METHODS else call_on_whole_value)


for _name in (*_KEYED_METHODS, *_WHOLE_VALUE_METHODS):
    _define_special_method(_name)
