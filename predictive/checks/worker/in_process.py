"""A backend that calls checks in this process, with no tracing and no cache."""

import importlib
import importlib.util
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from types import ModuleType

import numpy as np

from predictive.checks.core.dataset_access import require_dataset_file
from predictive.checks.core.options import Check
from predictive.checks.core.study import StudyOptions
from predictive.checks.datasets.storage import DATA_DIRECTORY_VARIABLE
from predictive.checks.environment import (
    build_search_path,
    build_worker_environment,
    is_user_path,
)
from predictive.checks.execution.protocol import Task, TaskResult
from predictive.checks.worker.check_call import call_check, seed_global_generators
from predictive.checks.worker.failures import build_failure

type CheckLoader = Callable[[], Mapping[str, Check | StudyOptions]]


class InProcessBackend:
    """A `Backend` for the checks of one function, which `load_checks` returns for each task."""

    max_pending_tasks = 1

    def __init__(self, root: Path, load_checks: CheckLoader) -> None:
        self._root, self._load_checks = root, load_checks

    def submit(self, task: Task) -> Future[TaskResult]:
        result = TaskResult()
        try:
            self._execute_task(task, result)
        except (Exception, SystemExit) as error:
            result.failure = build_failure(error, self._root)
        future: Future[TaskResult] = Future()
        future.set_result(result)
        return future

    def acknowledge_result(self, future: Future[TaskResult]) -> None:
        """Do nothing, since tasks run as they are submitted."""

    def check_health(self) -> None:
        """Do nothing, since no task is ever pending."""

    def close(self) -> None:
        """Do nothing, since there is no resource to release."""

    def _execute_task(self, task: Task, result: TaskResult) -> None:
        seed_global_generators(task)
        os.chdir(self._root)
        checks = self._load_checks()
        if not task.name:
            result.declarations = {name: c.build_declaration() for name, c in checks.items()}
            return
        check = checks[task.name]
        declaration = check.build_declaration()
        if isinstance(check, Check):
            find_dataset = partial(require_dataset_file, self._root)
            call_check(check, declaration, task, result, store=None, find_dataset=find_dataset)
        elif declaration.study:
            from predictive.checks.studies.reproduction import reproduce_study

            result.reproduction = reproduce_study(self._root, declaration.study, check.function)


@contextmanager
def preserve_process_state(root: Path, check_directory: str) -> Iterator[None]:
    """Use a worker's working directory and import path, then restore those and the generators."""
    import_path, data_directory = list(sys.path), os.environ.get(DATA_DIRECTORY_VARIABLE)
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    if data_directory:  # it may be relative to the working directory
        os.environ[DATA_DIRECTORY_VARIABLE] = build_worker_environment()[DATA_DIRECTORY_VARIABLE]
    sys.path[:] = build_search_path(root, check_directory, [*map(os.path.abspath, import_path)])
    try:
        with chdir(root):
            yield
    finally:
        sys.path[:] = import_path
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
        if data_directory:
            os.environ[DATA_DIRECTORY_VARIABLE] = data_directory


@contextmanager
def isolate_base_modules(root: Path) -> Iterator[Callable[[str], ModuleType]]:
    """Yield a function that imports a file of the base, with the current source of its helpers.

    The modules that the caller had imported from the base are hidden meanwhile.
    """
    hidden_modules, had_no_bytecode = _unload_base_modules(root), sys.dont_write_bytecode
    loaded_names = set(sys.modules)
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()

    def load_module(path: str) -> ModuleType:
        _unload_base_modules(root, loaded_names)
        name = ".".join(PurePosixPath(path).with_suffix("").parts)
        spec = importlib.util.spec_from_file_location(name, root / path)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    try:
        yield load_module
    finally:
        _unload_base_modules(root, loaded_names)
        sys.modules.update(hidden_modules)
        sys.dont_write_bytecode = had_no_bytecode


def _unload_base_modules(root: Path, kept_names: set[str] | None = None) -> dict[str, ModuleType]:
    """Remove the base's modules from `sys.modules`, except `kept_names`, and return them."""
    prefix = os.path.join(root, "")

    def is_in_base(name: str) -> bool:
        attributes = getattr(sys.modules[name], "__dict__", {})
        paths = [attributes.get("__file__") or "", *(attributes.get("__path__") or ())]
        return name.partition(".")[0] == "checks" or any(
            isinstance(path, str) and path.startswith(prefix) and is_user_path(path)
            for path in paths
        )

    names = [n for n in sys.modules.keys() - (kept_names or {"__main__"}) if is_in_base(n)]
    return {name: sys.modules.pop(name) for name in names}
