"""Execution in worker processes on this machine."""

import tempfile
import threading
from collections import deque
from concurrent.futures import Future
from pathlib import Path

from predictive.checks.environment import build_worker_environment
from predictive.checks.execution.launcher import Workspace
from predictive.checks.execution.protocol import CheckKey, Task, TaskResult
from predictive.checks.execution.worker_pool import WorkerPool
from predictive.filesystem import PACKAGE_DIRECTORY

# Enough for each job to find a check of its own.
_PENDING_TASKS_PER_JOB = 48

type _QueueItem = tuple[Task, Future[TaskResult]]


class LocalBackend:
    """A `Backend` that runs `jobs` tasks at a time. Worker processes start on demand.

    A process costs as much as dozens of cheap calls, so jobs share a check only if no other waits.
    """

    def __init__(self, root: Path, jobs: int) -> None:
        self.max_pending_tasks = _PENDING_TASKS_PER_JOB * jobs
        self._jobs, self._environment = jobs, build_worker_environment()
        temporary_directory = Path(tempfile.mkdtemp(prefix="predictive-"))
        self._pool = WorkerPool(Workspace(root, temporary_directory, PACKAGE_DIRECTORY.parent))
        self._queues: dict[CheckKey, deque[_QueueItem]] = {}  # in order of submission
        self._running_keys: dict[int, CheckKey] = {}  # by job
        self._queues_changed = threading.Condition()
        self._threads: list[threading.Thread] = []
        # A job finishes the follow-up calls of its check before it starts another check.
        self._awaited_futures: set[Future[TaskResult]] = set()
        self._is_closed = False

    def start_launcher(self, path: str) -> None:
        """Begin the imports of the check file `path`, which then overlap with the caller's work."""
        self._pool.start_launcher(path, self._environment)

    def submit(self, task: Task) -> Future[TaskResult]:
        future: Future[TaskResult] = Future()
        with self._queues_changed:
            self._queues.setdefault(task.check_key, deque()).append((task, future))
            if task.wait_for_shared_result:  # other checks run while that is computed
                self._queues[task.check_key] = self._queues.pop(task.check_key)
            self._queues_changed.notify_all()
        if (job := len(self._threads)) < self._jobs:
            thread = threading.Thread(target=self._run_job, args=(job,), daemon=True)
            thread.start()
            self._threads.append(thread)
        return future

    def acknowledge_result(self, future: Future[TaskResult]) -> None:
        with self._queues_changed:
            if future in self._awaited_futures:
                self._awaited_futures.remove(future)
                self._queues_changed.notify_all()

    def check_health(self) -> None:
        """Do nothing: a local worker that dies still produces a `TaskResult`."""

    def close(self) -> None:
        with self._queues_changed:
            self._is_closed = True
            self._queues_changed.notify_all()
        self._pool.close()
        for thread in self._threads:
            thread.join()

    def release_workers(self) -> bool:
        """Stop the workers, but keep their fork servers and shared simulations for further plans.

        Return False if a task is unfinished, in which case only `close` may follow.
        """
        with self._queues_changed:
            futures = [future for queue in self._queues.values() for _, future in queue]
            if not all(future.done() for future in (*futures, *self._awaited_futures)):
                return False
            self._awaited_futures.clear()
        self._pool.close_idle_workers()
        return True

    def _is_next_task_deferred(self, key: CheckKey) -> bool:
        return self._queues[key][0][0].wait_for_shared_result

    def _run_job(self, job: int) -> None:
        future = None
        while item := self._take_task(job, future):
            task, future = item
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._pool.execute_task(task, self._environment))
                except Exception as error:
                    future.set_exception(error)

    def _take_task(self, job: int, previous: Future[TaskResult] | None) -> _QueueItem | None:
        """Wait for the next task of `job`, and return None once the backend is closed."""
        with self._queues_changed:
            previous_key = self._running_keys.pop(job, None)
            self._queues_changed.wait_for(
                lambda: (
                    self._is_closed
                    or previous_key in self._queues
                    or (self._queues and previous not in self._awaited_futures)
                )
            )
            if self._is_closed:
                return None
            running_keys = set(self._running_keys.values())
            if previous_key in self._queues and not self._is_next_task_deferred(previous_key):
                key = previous_key
            else:
                key = min(self._queues, key=running_keys.__contains__)
            self._running_keys[job] = key
            item = self._queues[key].popleft()
            if not item[1].cancelled():
                self._awaited_futures.add(item[1])
            if not self._queues[key]:
                del self._queues[key]
            return item
