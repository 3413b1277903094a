"""Execution of the calls of one check inside a worker process.

A process never serves another check. Between calls, the state that code commonly sets is restored.
"""

import decimal
import importlib
import os
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from types import ModuleType

import numpy as np
import numpy.random  # loaded before a fork, which saves half the start of a worker

from predictive.checks.cache.dependency import PYTHON_VERSION, SOURCE_NAMES, Dependency
from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.core import decorator, regions  # noqa: F401 (loaded before a fork)
from predictive.checks.core.declaration import Declaration, Params, get_function_name
from predictive.checks.core.errors import CheckError
from predictive.checks.core.options import Check, get_check
from predictive.checks.core.study import StudyOptions, get_study
from predictive.checks.environment import INTERPRETER_VARIABLES, build_search_path, is_installed
from predictive.checks.execution.protocol import DependencyTrace, Task, TaskFailure, TaskResult
from predictive.checks.worker import cpython, sources
from predictive.checks.worker.check_call import call_check, seed_global_generators
from predictive.checks.worker.external_inputs import call_study, find_traced_dataset
from predictive.checks.worker.failures import build_failure
from predictive.checks.worker.import_tracer import ImportTracer
from predictive.checks.worker.io_tracer import IOTracer
from predictive.checks.worker.lazy_imports import preserve_lazy_import_settings
from predictive.checks.worker.masking import Masker
from predictive.checks.worker.module_loader import ModuleLoader
from predictive.checks.worker.shared_simulations import SharedSimulationStore, TaskDeferred


class TaskExecutor:
    """Executes the tasks of one check. Creating one installs the tracers in this process."""

    def __init__(self, root: Path, temporary_directory: Path) -> None:
        self._root, self._temporary_directory = root, temporary_directory
        self._import_path, self._environment = list(sys.path), dict(os.environ)
        self._fingerprinter = Fingerprinter(root, dict(self._environment))
        self._io_tracer = IOTracer(self._fingerprinter)
        self._import_tracer = ImportTracer(self._io_tracer)
        self._loader = ModuleLoader(root, self._io_tracer, self._import_tracer)
        self._compiled_paths: set[str] = set()
        self._declarations: tuple[Declaration, Declaration] | None = None  # actual, masked
        self._earlier_trace = DependencyTrace()
        self._io_tracer.install_hooks()
        self._import_tracer.install_hooks()

    def preload_modules(self, names: Iterable[str]) -> None:
        """Import installed modules. An error is raised again when a check imports the module."""
        search_path = [str(self._root), *self._import_path]
        sys.path[:] = self._import_tracer.initial_search_path = search_path
        with self._import_tracer.trace_dependencies() as self._initial_trace:
            self._io_tracer.record_dependency(PYTHON_VERSION)
            for name in INTERPRETER_VARIABLES:
                self._io_tracer.record_dependency(Dependency("env", name))
        with self._import_tracer.trace_dependencies(), suppress(BaseException):
            for name in names:
                importlib.import_module(name)
        self._keep_installed_path_entries()
        self._environment = dict(os.environ)

    def compile_sources(self, paths: Iterable[str]) -> None:
        """Fill the caches of functions of source text, without executing it."""
        for path in (path for path in paths if path not in self._compiled_paths):
            self._compiled_paths.add(path)
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                source = Path(path).read_bytes()
                dependency = Dependency("code", self._fingerprinter.encode_path(path))
                self._fingerprinter.get_source_digest(dependency, source)
                sources.compile_source(source, path)
                sources.is_stateless_source(source)
                sources.reads_docstrings(source)

    def execute_task(self, task: Task) -> TaskResult:
        result = TaskResult()
        self._io_tracer.reset_task_state()
        with (
            self._isolate_process_state(task),
            self._import_tracer.trace_dependencies() as result.trace,
        ):
            try:
                start_time = time.perf_counter()
                module = self._loader.load_module(task.path)
                if study := get_study(getattr(module, task.name, None)):
                    call_study(self._io_tracer, study, result, self._temporary_directory)
                elif task.name:
                    self._call_check(task, module, result)
                else:
                    result.elapsed_seconds = time.perf_counter() - start_time
                    result.declarations = dict(self._build_declarations(module))
            except TaskDeferred:
                result.is_deferred = True
            except BaseException as error:
                with self._io_tracer.suspend_tracing():
                    result.failure = self._mask_failure(build_failure(error, self._root))
        self._complete_trace(task, result.trace)
        result.needs_restart = self._import_tracer.needs_restart()
        return result

    def _complete_trace(self, task: Task, trace: DependencyTrace) -> None:
        """Add the dependencies that the reads in `trace` imply."""
        trace.merge_trace(self._initial_trace)
        trace.modified_during_run |= self._io_tracer.find_modified_keys()
        if task.replicate_count:
            # A replicate is cached by itself, and a library may have memoized an earlier read.
            trace.inherit_reads(self._earlier_trace)
            self._earlier_trace = trace
        dependencies = []
        if trace.untracked_io_reason and task.name:
            inputs = self._declarations and self._declarations[0].inputs
            if inputs is None or trace.unmatched_input_pattern:
                trace.undeclared_io_reason = trace.untracked_io_reason
            dependencies = [SOURCE_NAMES] if self._declarations else []
        if any(map(sources.reads_docstrings, self._import_tracer.user_sources.values())):
            loaded = map(Dependency.from_key, trace.fingerprints)
            dependencies += [d._replace(kind="doc") for d in loaded if d.kind == "code"]
        for dependency in dependencies:
            trace.fingerprints[dependency.key] = self._fingerprinter.get_fingerprint(dependency)
        if SOURCE_NAMES in dependencies:
            for dependency in self._fingerprinter.list_source_dependencies():
                # In this process, the Python code that ran is known.
                if trace.has_child_process or dependency.kind != "code":
                    fingerprint = self._fingerprinter.get_fingerprint(dependency)
                    trace.fingerprints.setdefault(dependency.key, fingerprint)

    def _create_masker(self) -> Masker:
        trace_keys = (key for trace in self._io_tracer.traces for key in trace.outside_keys)
        names = [d.subject for d in map(Dependency.from_key, trace_keys) if d.kind == "env"]
        user_sources = self._import_tracer.user_sources.items()
        return Masker(
            self._root,
            {sys.modules[name]: source for name, source in user_sources if name in sys.modules},
            {name: os.environ[name] for name in names if name in os.environ},
        )

    def _mask_failure(self, failure: TaskFailure) -> TaskFailure:
        public_reason = self._create_masker().mask_text(failure.public_reason)
        return replace(failure, public_reason=public_reason)

    def _build_declarations(
        self, module: ModuleType
    ) -> Iterator[tuple[str, Declaration | TaskFailure]]:
        masker = self._create_masker()
        for function_name, value in list(vars(module).items()):
            checks: Mapping[str, Check | StudyOptions] = {}
            if function_check := get_check(value):
                checks = function_check.expand_rivals(function_name)
            elif study := get_study(value):
                checks = {function_name: study}
            for name, check in checks.items():
                try:
                    yield (
                        name,
                        masker.mask_declaration(check.build_declaration(), module, function_name),
                    )
                except CheckError as error:
                    yield name, self._mask_failure(TaskFailure.from_check_error(error))

    def _call_check(self, task: Task, module: ModuleType, result: TaskResult) -> None:
        """Call a check as `task` specifies, and store its time, measures and series in `result`."""
        check = _get_check(module, task.name)
        if self._declarations is None:
            masked = declaration = check.build_declaration()
            if task.point:
                function_name = get_function_name(task.name)
                masked = self._create_masker().mask_declaration(declaration, module, function_name)
            self._declarations = declaration, masked
        declaration = self._declarations[0]
        self._record_declared_inputs(declaration)
        if task.point:
            task = replace(task, point=_unmask_point(task.point, *self._declarations))
        store = SharedSimulationStore(
            self._temporary_directory,
            self._io_tracer,
            self._import_tracer,
            wait_for_result=task.wait_for_shared_result,
        )
        find_dataset = partial(find_traced_dataset, self._io_tracer)
        call_check(check, declaration, task, result, store=store, find_dataset=find_dataset)

    def _record_declared_inputs(self, declaration: Declaration) -> None:
        tracer = self._io_tracer
        for pattern in declaration.inputs or ():
            if pattern.startswith("$"):
                tracer.record_input(Dependency("env", pattern[1:]))
                continue
            with tracer.suspend_tracing():
                paths = tracer.fingerprinter.find_matching_files(pattern)
            tracer.record_dependency(Dependency("glob", self._fingerprinter.encode_path(pattern)))
            for path in paths:
                tracer.record_input(Dependency("file", path))
            if not paths:
                tracer.traces[-1].unmatched_input_pattern = self._create_masker().mask_text(pattern)

    @contextmanager
    def _isolate_process_state(self, task: Task) -> Iterator[None]:
        """Give `task` the initial process state and seeded global generators, and restore it."""
        check_directory = PurePosixPath(task.path).parent.as_posix()
        search_path = build_search_path(self._root, check_directory, self._import_path)
        self._import_tracer.check_directory = check_directory
        sys.path[:] = self._import_tracer.initial_search_path = search_path
        os.chdir(self._root)
        seed_global_generators(task)
        recursion_limit, raw_environment = sys.getrecursionlimit(), cpython.copy_raw_environment()
        with (
            warnings.catch_warnings(),
            np.errstate(),
            decimal.localcontext(),
            redirect_stdout(sys.stdout),
            redirect_stderr(sys.stderr),
            preserve_lazy_import_settings(),
        ):
            yield
        self._keep_installed_path_entries()
        sys.setrecursionlimit(recursion_limit)
        if cpython.copy_raw_environment() != raw_environment:
            os.environ.clear()
            os.environ.update(self._environment)

    def _keep_installed_path_entries(self) -> None:
        # An installed package that extends `sys.path` does so only on its first import.
        self._import_path += [
            entry
            for entry in sys.path
            if entry not in self._import_path and isinstance(entry, str) and is_installed(entry)
        ]


def _unmask_point(point: Params, actual: Declaration, masked: Declaration) -> Params:
    """Return `point`, which has the values of `masked`, with those of `actual`."""
    unmasked = dict(point)
    for name, value in point.items():
        if listed := masked.vary[name].values:
            candidates = [*(actual.vary[name].values or ()), actual.defaults[name]]
            unmasked[name] = candidates[[*listed, masked.defaults[name]].index(value)]
    return unmasked


def _get_check(module: ModuleType, name: str) -> Check:
    function_name = get_function_name(name)
    check = get_check(getattr(module, function_name, None))
    if check is None or name not in (checks := check.expand_rivals(function_name)):
        raise CheckError(f"{name} is not a check after its file is executed. Do not rebind it.")
    return checks[name]
