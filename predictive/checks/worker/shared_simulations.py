"""The store behind `Run.shared`, which computes each simulation once per command."""

import io
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import MethodType
from typing import Any

from predictive.checks.core.declaration import Params
from predictive.checks.core.errors import CheckError
from predictive.checks.core.parameters import get_signature
from predictive.checks.core.run import Run
from predictive.checks.execution.protocol import DependencyTrace
from predictive.checks.worker.import_tracer import ImportTracer
from predictive.checks.worker.io_tracer import IOTracer
from predictive.filesystem import write_atomic
from predictive.hashing import compute_digest

# Deferring a task discards its work so far, so a task that has run for longer blocks instead.
_MAX_DISCARDED_SECONDS = 0.1
_LOCK_POLL_INTERVAL_SECONDS = 0.005
_PICKLING_ERRORS = (pickle.PicklingError, AttributeError, TypeError)


class TaskDeferred(BaseException):
    """Another worker is computing the simulation, so this worker should run another task."""


class SharedSimulationStore:
    """One task's access to `directory`, through which workers exchange simulation results."""

    def __init__(
        self,
        directory: Path,
        io_tracer: IOTracer,
        import_tracer: ImportTracer,
        *,
        wait_for_result: bool,
    ) -> None:
        self._directory, self._io_tracer, self._import_tracer = directory, io_tracer, import_tracer
        self._deferral_deadline = (
            0.0 if wait_for_result else time.monotonic() + _MAX_DISCARDED_SECONDS
        )

    def fetch[Value](self, simulate: Callable[..., Value], run: Run, params: Params) -> Value:
        """Load or compute the simulation, and add its dependencies to the current trace."""
        with self._io_tracer.suspend_tracing():
            from filelock import FileLock, Timeout  # most workers never need it

            path = self._directory / _compute_simulation_key(simulate, run, params)
            lock = FileLock(path.with_suffix(".lock"))
            can_defer = time.monotonic() < self._deferral_deadline
            try:
                lock.acquire(0 if can_defer else -1, _LOCK_POLL_INTERVAL_SECONDS)
            except Timeout:
                raise TaskDeferred from None
            data = path.read_bytes() if path.exists() else None
        value: Value
        try:
            stream = io.BytesIO(data or b"")
            if data and self._has_same_dependencies(pickle.load(stream)):
                value, trace = pickle.load(stream)
            else:
                value, trace = self._run_simulation(simulate, run, params, path)
        finally:
            with self._io_tracer.suspend_tracing():
                lock.release()
        self._io_tracer.traces[-1].merge_trace(trace)
        return value

    def _get_caller_fingerprints(self) -> dict[str, str]:
        traces = self._io_tracer.traces
        return {key: value for trace in traces for key, value in trace.fingerprints.items()}

    def _has_same_dependencies(self, fingerprints: dict[str, str]) -> bool:
        """Return False if the task with `fingerprints` loaded other versions of this one's code.

        A simulation's own trace lacks the modules that its caller had already imported.
        """
        current = self._get_caller_fingerprints()
        return all(current.get(key, value) == value for key, value in fingerprints.items())

    def _run_simulation[Value](
        self, simulate: Callable[..., Value], run: Run, params: Params, path: Path
    ) -> tuple[Value, DependencyTrace]:
        with self._import_tracer.trace_dependencies() as trace:
            value = simulate(run.fresh_rng(), run.n, **params)
        try:
            data = pickle.dumps(self._get_caller_fingerprints()) + pickle.dumps((value, trace))
        except _PICKLING_ERRORS as error:
            raise CheckError(f"run.shared requires a result that can be pickled: {error}") from None
        # If the disk is full, every worker computes the simulation itself.
        with self._io_tracer.suspend_tracing(), suppress(OSError):
            write_atomic(path, data, durable=False)
        return value, trace


class _KeyPickler(pickle.Pickler):
    """Serializes the arguments of a simulation. One of them may be `run.shared` itself."""

    def persistent_id(self, value: object) -> str | None:
        return "shared" if isinstance(value, MethodType) and value.__func__ is Run.shared else None


def _serialize_argument(value: object) -> bytes:
    """Return bytes that depend on `value`, and not on which of its equal parts are one object."""
    for has_cycle in (False, True):
        pickler = _KeyPickler(buffer := io.BytesIO())
        pickler.fast = not has_cycle  # disables the memo of object identities
        try:
            pickler.dump(value)
            break
        except ValueError, RecursionError:
            if has_cycle:
                raise
    return buffer.getvalue()


def _compute_simulation_key(simulate: Callable[..., Any], run: Run, params: Params) -> str:
    call = get_signature(simulate).bind(None, run.n, **params)
    call.apply_defaults()
    try:
        data = b"".join(map(_serialize_argument, (simulate, run.stream, *call.arguments.values())))
    except _PICKLING_ERRORS as error:
        raise CheckError(
            "run.shared requires a module-level function and arguments that can be pickled: "
            f"{error}"
        ) from None
    filename = getattr(getattr(simulate, "__code__", None), "co_filename", "")
    return compute_digest(data + filename.encode(errors="replace"))
