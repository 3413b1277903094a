"""A persistent record of calls on one object, which says when a call need not be repeated."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain, count, filterfalse
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import msgspec

from predictive.filesystem import write_atomic
from predictive.hashing import compute_digest
from predictive.site.tracking.digests import UntrackableError, hash_value
from predictive.site.tracking.tracer import Read, Tracer

_hash_function = lru_cache(maxsize=100)(hash_value)


class CallRecord(NamedTuple):
    call_digest: bytes
    reads: Sequence[Read]
    result_digest: str


class _StoredCache(NamedTuple):
    reads: list[Read]  # an unused item is empty
    # By the digest of a call: the indices of its `reads` as an array, and its result's digest.
    records: dict[bytes, tuple[bytes, str]]


class _ChangedReads(dict[int, bool]):
    """Whether each of `reads` has changed, by index, which is determined on the first lookup."""

    def __init__(self, reads: Sequence[Read], is_changed: Callable[[Read], bool]) -> None:
        self._reads, self._is_changed = reads, is_changed

    def __missing__(self, index: int) -> bool:
        return self.setdefault(index, self._is_changed(self._reads[index]))


class CallCache:
    """The calls on `subject` that the previous run stored in `path`, if it had the same `version`.

    A call is trackable if it is a module-level function, or a `partial` of one whose arguments are
    `subject`, plain data or such calls. `version` must cover whatever else those functions use.
    """

    def __init__(self, subject: object, path: Path, version: str) -> None:
        self._subject, self._path, self._version = subject, path, version
        self._tracer = Tracer(subject)
        self._previous = self._load_previous()
        self._changed_reads = _ChangedReads(self._previous.reads, self._tracer.is_changed)
        self._reused_records: dict[bytes, tuple[bytes, str]] = {}  # as in `_StoredCache`
        self._records: list[CallRecord] = []
        self._interned_reads: dict[Read, Read] = {}

    def hash_call(self, call: Callable[[], object]) -> bytes | None:
        """Return a digest of the function and arguments of `call`, or None if it is untrackable."""
        try:
            return hash_value(self._describe_call(call))
        except UntrackableError:
            return None

    def has_record(self, call_digest: bytes | None) -> bool:
        return call_digest in self._previous.records

    def reuse_result(self, call_digest: bytes) -> str | None:
        """Return the digest of the call's previous result, unless it would read anything else."""
        if (stored := self._previous.records.get(call_digest)) is None:
            return None
        # Stopping at the first change repeats only reads that the call itself would make, so that
        # their side effects, such as registering an image, are those of a clean build.
        if any(map(self._changed_reads.__getitem__, array("I", stored[0]))):
            return None
        self._reused_records[call_digest] = stored
        return stored[1]

    def trace_call[Result](
        self, call: Callable[[], Result], call_digest: bytes | None
    ) -> tuple[Result, Callable[[str], None]]:
        """Return the result of `call`, and a function that records it under a result digest."""
        if call_digest is None:
            result, reads = call(), None
        else:
            result, reads = self._tracer.trace_call(lambda proxy: self._bind_call(call, proxy)())

        def record_result(result_digest: str) -> None:
            if call_digest and reads is not None:
                self.add_records([CallRecord(call_digest, reads, result_digest)])

        return result, record_result

    def take_records(self) -> list[CallRecord]:
        """Remove and return the records of this run, for `add_records` in another process."""
        records, self._records, self._interned_reads = self._records, [], {}
        while self._reused_records:
            call_digest, (indices, result_digest) = self._reused_records.popitem()
            reads = list(map(self._previous.reads.__getitem__, array("I", indices)))
            records.append(CallRecord(call_digest, reads, result_digest))
        return records

    def add_records(self, records: Sequence[CallRecord]) -> None:
        intern_read = self._interned_reads.setdefault
        for call_digest, reads, result_digest in records:
            interned_reads = list(map(intern_read, reads, reads, strict=True))
            self._records.append(CallRecord(call_digest, interned_reads, result_digest))

    def save(self) -> None:
        """Store the calls that this run has made or reused, and drop all others."""
        # An unchanged read keeps its index, so that the reused records need no conversion.
        reads = self._previous.reads
        kept = {reads[i]: i for i, is_changed in self._changed_reads.items() if not is_changed}
        free_indices = filterfalse(set(kept.values()).__contains__, count())
        indices = defaultdict(free_indices.__next__, kept)
        self._previous, self._interned_reads = _StoredCache([], {}), {}  # frees their memory
        self._changed_reads = _ChangedReads([], self._tracer.is_changed)
        get_index = indices.__getitem__
        records = self._reused_records | {
            record.call_digest: (array("I", map(get_index, record.reads)).tobytes(), record[-1])
            for record in self._records
        }
        reads = [b""] * (max(indices.values(), default=-1) + 1)
        for read, index in indices.items():
            reads[index] = read
        data = msgspec.msgpack.encode(_StoredCache(reads, records))
        write_atomic(self._path, self._compute_header(data) + data, durable=False)

    def _load_previous(self) -> _StoredCache:
        try:
            header, newline, data = self._path.read_bytes().partition(b"\n")
            if header + newline == self._compute_header(data):
                return msgspec.msgpack.decode(data, type=_StoredCache)
        except OSError:
            pass
        return _StoredCache([], {})

    def _compute_header(self, data: bytes) -> bytes:
        return f"{self._version} {compute_digest(data)}\n".encode()

    def _describe_call(self, value: object) -> object:
        if type(value) is partial:
            arguments = [value.func, *value.args, *chain.from_iterable(value.keywords.items())]
            return (..., len(value.args), *map(self._describe_call, arguments))
        if type(value) is FunctionType:
            return ..., _hash_function(value)
        return ... if value is self._subject else value

    def _bind_call(self, value: Any, proxy: object) -> Any:
        """Return `value` with `proxy` in place of the subject, at any depth of partial calls."""
        if type(value) is partial:
            arguments = [self._bind_call(argument, proxy) for argument in value.args]
            keywords = {key: self._bind_call(item, proxy) for key, item in value.keywords.items()}
            return partial(value.func, *arguments, **keywords)
        return proxy if value is self._subject else value
