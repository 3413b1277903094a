"""Concurrent execution of plans on a backend.

A plan is a generator. It yields a `TaskBatch`, receives the `BatchResults`, and finally returns its
result or a list of further plans. Earlier plans have priority, so that an interrupted run has
completed some of them.
"""

import heapq
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol

from predictive.checks.execution.protocol import Task, TaskFailure, TaskResult
from predictive.checks.execution.task_hooks import TaskHooks

_POLL_INTERVAL_SECONDS = 0.2
_MIN_TIMEOUT_SECONDS = 0.001
_DEFERRAL_PLAN_COUNT = 2  # how many positions later a deferred task is requeued
_TIMEOUT_FAILURE = TaskFailure("", timed_out=True)


class Backend(Protocol):
    """An executor of tasks."""

    max_pending_tasks: int

    def submit(self, task: Task) -> Future[TaskResult]: ...

    def acknowledge_result(self, future: Future[TaskResult]) -> None:
        """Note that the tasks which follow from the result of `future` have been submitted."""

    def check_health(self) -> None:
        """Raise `PredictiveError` if the pending tasks cannot complete."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class TaskGroup:
    """Tasks that succeed or fail together.

    Attributes:
        timeout_seconds: the limit on the total time of the tasks' calls.
        import_timeout_seconds: the additional time that each task has to import its file.
    """

    tasks: Sequence[Task]
    timeout_seconds: float
    import_timeout_seconds: float = 0.0


type TaskBatch = Sequence[TaskGroup]
# For each group, its results in task order. If a task failed: its result, then those received.
type BatchResults = list[list[TaskResult]]
type Plan[Result] = Generator[TaskBatch, BatchResults, Result]

type _Priority = tuple[int, ...]  # lower values run first


@dataclass
class _PlanState:
    """A plan that is waiting for the results of a batch."""

    plan: Plan[Any]
    priority: _Priority
    groups: list[_GroupState] = field(default_factory=list)
    unfinished_group_count: int = 0


@dataclass
class _GroupState:
    """The progress of a `TaskGroup`."""

    group: TaskGroup
    plan_state: _PlanState
    results: dict[int, TaskResult] = field(default_factory=dict)
    futures: set[Future[TaskResult]] = field(default_factory=set)
    elapsed_seconds: float = 0.0
    failed_result: TaskResult | None = None

    @property
    def is_finished(self) -> bool:
        return bool(self.failed_result) or len(self.results) == len(self.group.tasks)

    def cancel_if_failed(self, future: Future[TaskResult]) -> None:
        """Cancel the group's tasks if `future` failed.

        As a done callback, this runs before the worker can start another task of the group.
        """
        if not future.cancelled() and not future.exception() and future.result().failure:
            self._cancel_tasks()

    def _cancel_tasks(self) -> None:
        for future in self.futures.copy():
            future.cancel()

    def add_result(self, index: int, result: TaskResult) -> None:
        self.elapsed_seconds += result.elapsed_seconds
        timeout_seconds, failure = self.group.timeout_seconds, result.failure
        if not failure and self.elapsed_seconds > timeout_seconds:
            failure = _TIMEOUT_FAILURE
        if failure and failure.timed_out:
            reason = (
                f"The check timed out after {timeout_seconds:g} s. To allow more, set timeout=."
            )
            failure = replace(failure, reason=reason)
        if failure:
            task = self.group.tasks[index]
            self.failed_result = replace(result, failure=failure, failed_task=task)
            self._cancel_tasks()
        else:
            self.results[index] = result

    def collect_results(self) -> list[TaskResult]:
        ordered = [result for _, result in sorted(self.results.items())]
        return [self.failed_result, *ordered] if self.failed_result else ordered


class _QueueEntry(NamedTuple):
    """A queued task. `sequence_number` is unique, so later fields are never compared."""

    priority: _Priority
    sequence_number: int
    group_state: _GroupState
    task_index: int
    wait_for_shared_result: bool


class Scheduler:
    def __init__(self, backend: Backend, hooks: TaskHooks | None = None) -> None:
        self._backend, self._hooks = backend, hooks
        self._cached_futures: set[Future[TaskResult]] = set()
        self._queue: list[_QueueEntry] = []
        self._sequence_numbers = itertools.count()
        self._pending: dict[Future[TaskResult], _QueueEntry] = {}
        self._completed: SimpleQueue[Future[TaskResult]] = SimpleQueue()
        self._unfinished_plan_count = 0

    def run_plans(self, plans: Iterable[Plan[Any]]) -> Iterator[Any]:
        """Yield the result of each of `plans`, in order of completion."""
        for index, plan in enumerate(plans):
            yield from self._start_plan(plan, (index,))
        self._submit_tasks()
        while self._unfinished_plan_count:
            try:
                future = self._completed.get(timeout=_POLL_INTERVAL_SECONDS)
            except Empty:
                self._backend.check_health()
                if self._hooks:
                    self._hooks.handle_idle()
            else:
                yield from self._handle_completion(future)
                self._submit_tasks()
                self._backend.acknowledge_result(future)

    def _handle_completion(self, future: Future[TaskResult]) -> Iterator[Any]:
        entry = self._pending.pop(future)
        group_state, plan_state = entry.group_state, entry.group_state.plan_state
        group_state.futures.discard(future)
        if future.cancelled():
            return
        result = future.result()
        if future in self._cached_futures:
            self._cached_futures.remove(future)
        elif self._hooks and not result.is_deferred:
            result = self._hooks.handle_result(group_state.group.tasks[entry.task_index], result)
        if group_state.is_finished:
            return
        if result.is_deferred:
            priority = (entry.priority[0] + _DEFERRAL_PLAN_COUNT, *entry.priority[1:])
            self._enqueue_task(priority, group_state, entry.task_index, wait_for_shared_result=True)
            return
        group_state.add_result(entry.task_index, result)
        plan_state.unfinished_group_count -= group_state.is_finished
        if not plan_state.unfinished_group_count:
            results = [state.collect_results() for state in plan_state.groups]
            yield from self._advance_plan(plan_state, results)

    def _start_plan(self, plan: Plan[Any], priority: _Priority) -> Iterator[Any]:
        self._unfinished_plan_count += 1
        return self._advance_plan(_PlanState(plan, priority), None)

    def _advance_plan(self, state: _PlanState, results: Any) -> Iterator[Any]:
        """Send `results` to the plan. Queue its next batch, or yield its result if it returns."""
        try:
            while not (batch := state.plan.send(results)):
                results = []
        except StopIteration as stop:
            self._unfinished_plan_count -= 1
            if not isinstance(stop.value, list):
                yield stop.value
                return
            for index, plan in enumerate(stop.value):
                yield from self._start_plan(plan, (*state.priority, index))
            return
        state.groups = [_GroupState(group, state) for group in batch]
        state.unfinished_group_count = len(batch)
        for group_state in state.groups:
            for index in range(len(group_state.group.tasks)):
                self._enqueue_task(state.priority, group_state, index, wait_for_shared_result=False)

    def _enqueue_task(
        self, priority: _Priority, state: _GroupState, index: int, *, wait_for_shared_result: bool
    ) -> None:
        number = next(self._sequence_numbers)
        entry = _QueueEntry(priority, number, state, index, wait_for_shared_result)
        heapq.heappush(self._queue, entry)

    def _submit_task(self, task: Task) -> Future[TaskResult]:
        if not (result := self._hooks and self._hooks.load_result(task)):
            return self._backend.submit(task)
        future: Future[TaskResult] = Future()
        future.set_result(result)
        self._cached_futures.add(future)
        return future

    def _submit_tasks(self) -> None:
        while self._queue and len(self._pending) < self._backend.max_pending_tasks:
            entry = heapq.heappop(self._queue)
            state, group = entry.group_state, entry.group_state.group
            if state.is_finished:
                continue
            remaining_seconds = max(
                group.timeout_seconds - state.elapsed_seconds, _MIN_TIMEOUT_SECONDS
            )
            task = replace(
                group.tasks[entry.task_index],
                timeout_seconds=remaining_seconds + group.import_timeout_seconds,
                wait_for_shared_result=entry.wait_for_shared_result,
            )
            future = self._submit_task(task)
            self._pending[future] = entry
            state.futures.add(future)
            future.add_done_callback(state.cancel_if_failed)
            future.add_done_callback(self._completed.put)
