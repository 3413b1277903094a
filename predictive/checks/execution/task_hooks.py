"""What the runner does around each task: caching, detection of stale files, and progress."""

import importlib
from collections import Counter
from collections.abc import Callable

from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.core.declaration import get_function_name
from predictive.checks.execution.protocol import Task, TaskResult
from predictive.checks.execution.replicate_cache import ReplicateCache
from predictive.checks.execution.written_files import WrittenFiles


class TaskHooks:
    """`report_replicates` receives a check's function name, finished count and total count."""

    def __init__(
        self,
        fingerprinter: Fingerprinter,
        written_files: WrittenFiles,
        *,
        loads_replicates: bool,
        saves_replicates: bool,
        is_retry: bool,
        report_replicates: Callable[[str, int, int], None] | None,
    ) -> None:
        self._cache, self._written_files = ReplicateCache(fingerprinter), written_files
        self._loads_replicates, self._saves_replicates = loads_replicates, saves_replicates
        self._is_retry, self._report_replicates = is_retry, report_replicates
        self._finished_counts: Counter[str] = Counter()
        self._has_result = False

    def load_result(self, task: Task) -> TaskResult | None:
        """Return the cached result of `task`, which then need not run."""
        result = self._cache.load_result(task) if self._loads_replicates else None
        # A retry may be due to concurrent calls that overwrote each other's intermediate file.
        if not result or (self._is_retry and result.trace.intermediate_paths):
            return None
        self._count_replicate(task)
        return result

    def handle_result(self, task: Task, result: TaskResult) -> TaskResult:
        """Return the result that stands for `result`, with which `task` has just finished."""
        self._has_result = True
        result = self._written_files.verify_result(result)
        if self._saves_replicates:
            self._cache.save_result(task, result)
        self._count_replicate(task)
        return result

    def handle_idle(self) -> None:
        """Import what the intervals need while tasks run, rather than before or after them."""
        if self._has_result:  # until then, the import would delay the submission of the first calls
            importlib.import_module("scipy.special")

    def _count_replicate(self, task: Task) -> None:
        if self._report_replicates and task.replicate_count and not (task.is_repeat or task.point):
            name = get_function_name(task.name)
            self._finished_counts[name] += 1
            self._report_replicates(name, self._finished_counts[name], task.replicate_count)
