"""The worker processes of one command. Each runs the calls of one check, and no other's."""

import shutil
import threading
import time
from collections import Counter
from collections.abc import Mapping
from functools import cache, partial

from predictive.checks.execution.launcher import Launcher, Workspace
from predictive.checks.execution.preloading import scan_imports
from predictive.checks.execution.protocol import Task, TaskFailure, TaskResult
from predictive.checks.execution.worker_process import WorkerProcess

_MAX_LAUNCHER_COUNT = 8
_WATCHDOG_INTERVAL_SECONDS = 1.0

type _LauncherKey = tuple[tuple[str, ...], frozenset[tuple[str, str]]]  # modules, environment


class WorkerPool:
    """Executes tasks for any number of threads. `close` deletes the temporary directory."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._scan_imports = cache(partial(scan_imports, workspace.root))
        self._lock = threading.Lock()
        self._launchers: dict[_LauncherKey, Launcher] = {}  # least recently used first
        self._worker_counts: Counter[Launcher] = Counter()
        self._idle_workers: list[WorkerProcess] = []  # least recently used first
        self._busy_workers: set[WorkerProcess] = set()
        self._max_idle_count = 2
        self._closed = threading.Event()
        threading.Thread(target=self._kill_overdue_workers, daemon=True).start()

    def execute_task(self, task: Task, environment: Mapping[str, str]) -> TaskResult:
        if (worker := self._acquire_worker(task, environment)) is None:
            return TaskResult(TaskFailure.from_public_reason("The run was stopped."))
        try:
            return worker.execute_task(task)
        finally:
            self._release_worker(worker)

    def start_launcher(self, path: str, environment: Mapping[str, str]) -> None:
        """Start the fork server for the check file `path`, without waiting for it."""
        with self._lock:
            self._get_launcher(self._scan_imports(path).modules, environment)

    def close_idle_workers(self) -> None:
        with self._lock:
            idle_workers, self._idle_workers = self._idle_workers, []
        for worker in idle_workers:
            self._close_worker(worker)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for worker in (*self._busy_workers, *self._idle_workers):
                worker.kill()
        self.close_idle_workers()
        for launcher in self._launchers.values():
            launcher.close()
        shutil.rmtree(self._workspace.temporary_directory, ignore_errors=True)

    def _acquire_worker(self, task: Task, environment: Mapping[str, str]) -> WorkerProcess | None:
        """Return an idle worker of the task's check, or a new one. None if the pool is closed."""
        with self._lock:
            if self._closed.is_set():
                return None
            for worker in reversed(self._idle_workers):
                if worker.check_key == task.check_key:
                    self._idle_workers.remove(worker)
                    self._busy_workers.add(worker)
                    return worker
            preload = self._scan_imports(task.path)
            launcher = self._get_launcher(preload.modules, environment)
            self._worker_counts[launcher] += 1
        worker = WorkerProcess(self._workspace, launcher, preload, task.check_key)
        with self._lock:
            self._busy_workers.add(worker)
            self._max_idle_count = max(self._max_idle_count, 2 * len(self._busy_workers))
            if self._closed.is_set():
                worker.kill()
        return worker

    def _release_worker(self, worker: WorkerProcess) -> None:
        with self._lock:
            self._busy_workers.remove(worker)
            if worker.is_reusable and not self._closed.is_set():
                self._idle_workers.append(worker)
                if len(self._idle_workers) <= self._max_idle_count:
                    return
                worker = self._idle_workers.pop(0)
        self._close_worker(worker)

    def _close_worker(self, worker: WorkerProcess) -> None:
        worker.close()
        with self._lock:
            self._worker_counts[worker.launcher] -= 1

    def _get_launcher(self, modules: tuple[str, ...], environment: Mapping[str, str]) -> Launcher:
        key = (modules, frozenset(environment.items()))
        launcher = self._launchers.pop(key, None) or Launcher(self._workspace, environment, modules)
        for old_key, old_launcher in list(self._launchers.items())[: 1 - _MAX_LAUNCHER_COUNT]:
            if not self._worker_counts[old_launcher]:
                self._launchers.pop(old_key).close()
        self._launchers[key] = launcher
        return launcher

    def _kill_overdue_workers(self) -> None:
        while not self._closed.wait(_WATCHDOG_INTERVAL_SECONDS):
            with self._lock:
                for worker in self._busy_workers:
                    if time.monotonic() > worker.deadline:
                        worker.kill()
