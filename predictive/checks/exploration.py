"""Runs of a check at any one setting, on workers that stay alive. They write no lock or cache."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.cache.provenance import IgnoreRules
from predictive.checks.cache.result_cache import CacheEntry
from predictive.checks.core.declaration import CheckDefinition, Params
from predictive.checks.core.results import CheckResult, Sweep, SweepPoint
from predictive.checks.execution.local_backend import LocalBackend
from predictive.checks.execution.protocol import DependencyTrace, PlanResult, Task, TaskResult
from predictive.checks.execution.scheduler import Backend, Plan, Scheduler
from predictive.checks.finalization import build_entry, find_changed_dependencies
from predictive.checks.sweep.conditions import ConditionRunner
from predictive.checks.sweep.sampler import PointSampler
from predictive.checks.sweep.space import serialize_point

_IDLE_TIMEOUT_SECONDS = 300.0
_MAX_RUNS_PER_BACKEND = 200  # its directory of shared simulations grows with each run
_MAX_REMEMBERED_POINT_COUNT = 256
_LOCK_POLL_INTERVAL_SECONDS = 0.05
# How long the calls of a cancelled run may take to finish before their workers are killed.
_CANCELLATION_GRACE_SECONDS = 0.5

type CancellationCheck = Callable[[], None]  # raises to stop the run


class SettingRunner:
    """Runs one setting at a time for any number of threads. `close` stops its workers."""

    def __init__(self, root: Path, jobs: int | None) -> None:
        self._root, self._jobs = root, jobs or os.process_cpu_count() or 1
        self._lock = threading.Lock()
        self._backend: LocalBackend | None = None
        self._backend_key: object = None
        self._run_count = 0
        self._idle_timer: threading.Timer | None = None
        self._entries: dict[tuple[str, int, str], CacheEntry[Sweep]] = {}  # oldest first

    def run_setting(
        self,
        definition: CheckDefinition,
        result: CheckResult,
        point: Params,
        *,
        base_version: int,
        raise_if_cancelled: CancellationCheck,
    ) -> SweepPoint:
        """Return the result at `point` of the check whose up-to-date result is `result`.

        Workers are reused only while `base_version` and the dependencies of `result` are the same.
        """
        while not self._lock.acquire(timeout=_LOCK_POLL_INTERVAL_SECONDS):
            raise_if_cancelled()
        try:
            raise_if_cancelled()
            key = definition.name, result.seed, serialize_point(point)
            entry = self._entries.pop(key, None)
            if not entry or Fingerprinter(self._root).find_changed_keys(entry.fingerprints):
                backend_key = base_version, definition.name, result.run_info.used
                if backend_key != self._backend_key or self._run_count >= _MAX_RUNS_PER_BACKEND:
                    self._close_backend()
                self._backend_key = backend_key
                entry = self._compute_entry(definition, result, point, raise_if_cancelled)
            sweep = entry.value
            if not entry.rerun_reason and sweep.points[0].verdict != "error":
                self._entries[key] = entry
                if len(self._entries) > _MAX_REMEMBERED_POINT_COUNT:
                    del self._entries[next(iter(self._entries))]
            if sweep.error:
                return SweepPoint(point, "error", sweep.error, public_reason=sweep.public_error)
            return sweep.points[0]
        finally:
            self._restart_idle_timer()
            self._lock.release()

    def close(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._close_backend()

    def _compute_entry(
        self,
        definition: CheckDefinition,
        result: CheckResult,
        point: Params,
        raise_if_cancelled: CancellationCheck,
    ) -> CacheEntry[Sweep]:
        """Run `point`, and run it again on new workers if they had loaded outdated files."""
        for is_retry in (False, True):
            self._backend = self._backend or LocalBackend(self._root, 1 if is_retry else self._jobs)
            self._run_count += 1
            backend = _CancellableBackend(self._backend, raise_if_cancelled)
            try:
                [outcome] = Scheduler(backend).run_plans([_plan_point(definition, result, point)])
            finally:
                if not backend.cancel_tasks():
                    self._close_backend()
            fingerprinter = Fingerprinter(self._root)
            changed = find_changed_dependencies(fingerprinter, outcome, is_remote=False)
            is_valid = not changed and not outcome.trace.has_write_conflict
            if is_retry or not is_valid:
                self._close_backend()
            if is_valid:
                break
        ignore_rules = IgnoreRules(self._root)
        return build_entry(fingerprinter, ignore_rules, outcome, changed, is_remote=False)

    def _close_backend(self) -> None:
        backend, self._backend, self._run_count = self._backend, None, 0
        if backend:
            backend.close()

    def _restart_idle_timer(self) -> None:
        def close_idle_backend() -> None:
            with self._lock:
                self._close_backend()

        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(_IDLE_TIMEOUT_SECONDS, close_idle_backend)
        self._idle_timer.daemon = True
        self._idle_timer.start()


def _plan_point(
    definition: CheckDefinition, result: CheckResult, point: Params
) -> Plan[PlanResult[Sweep]]:
    runner = ConditionRunner(definition.path, result.seed)
    evaluated = yield from PointSampler(runner, result).evaluate_point(point)
    runner.trace.merge_trace(DependencyTrace(dict(result.run_info.used)))
    sweep = Sweep(result.name, result.seed, {}, {}, (evaluated,))
    return PlanResult(definition, sweep, runner.trace, has_failed=runner.has_crashed)


class _CancellableBackend:
    """One run's view of `backend`, which calls `raise_if_cancelled` while the run waits."""

    def __init__(self, backend: Backend, raise_if_cancelled: CancellationCheck) -> None:
        self._backend, self._raise_if_cancelled = backend, raise_if_cancelled
        self.max_pending_tasks = backend.max_pending_tasks
        self._futures: set[Future[TaskResult]] = set()  # those that are not acknowledged

    def submit(self, task: Task) -> Future[TaskResult]:
        future = self._backend.submit(task)
        self._futures.add(future)
        return future

    def acknowledge_result(self, future: Future[TaskResult]) -> None:
        self._futures.discard(future)
        self._backend.acknowledge_result(future)
        if self._futures:
            self._raise_if_cancelled()

    def check_health(self) -> None:
        self._backend.check_health()
        self._raise_if_cancelled()

    def close(self) -> None:
        """Do nothing: the workers serve later runs."""

    def cancel_tasks(self) -> bool:
        """Cancel the remaining tasks. Return False if one is still running after a short wait."""
        running = [future for future in self._futures if not future.cancel()]
        is_idle = not wait(running, _CANCELLATION_GRACE_SECONDS).not_done
        for future in self._futures:
            self._backend.acknowledge_result(future)
        return is_idle
