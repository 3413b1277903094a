"""Update results and sweeps: reuse valid cache entries, run the rest, and cache what is valid."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.cache.result_cache import ResultCache, open_result_cache, open_sweep_cache
from predictive.checks.core.declaration import CheckDefinition
from predictive.checks.core.results import CheckResult, Sweep
from predictive.checks.snapshot import Snapshot
from predictive.errors import PredictiveError

# The execution modules are imported only on a cache miss, to save start-up time.
if TYPE_CHECKING:
    from predictive.checks.execution.local_backend import LocalBackend
    from predictive.checks.execution.scheduler import Backend, Plan

# The arguments are the finished count, the total count, and the value that just finished.
# Checks with `batch=1` also call its method `report_replicates(name, finished, total)`, if any.
type ProgressCallback = Callable[[int, int, CheckResult | Sweep | None], None]
type PlanFactory = Callable[[Sequence[CheckDefinition]], Iterable[Plan[Any]]]

MAX_JOBS = 1024


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of a run. If `use_cache` is False, the cache is neither read nor written."""

    seed: int
    use_cache: bool = True
    force: bool = False
    verifies_reproducibility: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    progress: ProgressCallback | None = None
    idle_backends: list[LocalBackend] | None = None  # set by `reuse_backend`

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise PredictiveError(f"Invalid `seed` {self.seed}: expected a non-negative integer.")
        if self.jobs is not None and not 1 <= self.jobs <= MAX_JOBS:
            raise PredictiveError(
                f"Invalid `jobs` {self.jobs}: expected an integer from 1 to {MAX_JOBS}."
            )


@contextmanager
def reuse_backend(options: RunOptions) -> Iterator[RunOptions]:
    """Yield `options` with which consecutive runs share fork servers and shared simulations."""
    if options.idle_backends is not None:
        yield options
        return
    idle_backends: list[LocalBackend] = []
    try:
        yield replace(options, idle_backends=idle_backends)
    finally:
        for backend in idle_backends:
            backend.close()


def run_checks(
    snapshot: Snapshot, definitions: Sequence[CheckDefinition], options: RunOptions
) -> list[CheckResult]:
    """Return an up-to-date result for each of `definitions`, in the same order."""

    def create_plans(pending: Sequence[CheckDefinition]) -> Iterator[Plan[Any]]:
        from predictive.checks.execution.check_plan import plan_file

        for _, file_definitions in groupby(pending, lambda definition: definition.path):
            yield plan_file(
                list(file_definitions),
                options.seed,
                verifies_reproducibility=options.verifies_reproducibility,
            )

    cache = open_result_cache(Fingerprinter(snapshot.root))
    return _update_values(snapshot, cache, definitions, create_plans, options)


def run_sweeps(
    snapshot: Snapshot,
    definitions: Sequence[CheckDefinition],
    results: Iterable[CheckResult],
    options: RunOptions,
) -> list[Sweep]:
    """Return an up-to-date sweep for each check that has `vary` or whose declaration failed."""
    results_by_name = {result.name: result for result in results}

    def create_plans(pending: Sequence[CheckDefinition]) -> Iterator[Plan[Any]]:
        from predictive.checks.sweep.search import create_sweep_plans

        return create_sweep_plans(pending, results_by_name)

    sweepable = [
        definition
        for definition in definitions
        if (declaration := results_by_name[definition.name].declaration) is None or declaration.vary
    ]
    cache = open_sweep_cache(Fingerprinter(snapshot.root))
    return _update_values(snapshot, cache, sweepable, create_plans, options)


def _update_values[Value: (CheckResult, Sweep)](
    snapshot: Snapshot,
    cache: ResultCache[Value],
    definitions: Sequence[CheckDefinition],
    create_plans: PlanFactory,
    options: RunOptions,
) -> list[Value]:
    values: dict[str, Value] = {}
    causes: dict[str, str] = {}
    for definition in definitions:
        if not options.use_cache or options.force:
            causes[definition.name] = "forced" if options.use_cache else "seed overridden"
        elif (
            lookup := cache.look_up_entry(definition, options.seed, is_private=True)
        ).rerun_reason:
            causes[definition.name] = lookup.rerun_reason
        elif lookup.value:
            values[definition.name] = lookup.value
    report_progress = options.progress or (lambda *_: None)
    report_progress(len(values), len(definitions), None)

    for is_retry in (False, True):
        pending = [definition for definition in definitions if definition.name not in values]
        if not pending:
            break
        attempt = _run_attempt(snapshot, cache, pending, create_plans, options, is_retry=is_retry)
        with closing(attempt):  # stops the workers if `report_progress` raises
            for name, value in attempt:
                if isinstance(value, str):
                    causes[name] += value
                    continue
                values[name] = value.replace_run_info(cause=causes[name])
                report_progress(len(values), len(definitions), values[name])
        cache.fingerprinter = Fingerprinter(cache.fingerprinter.root)
    return [values[definition.name] for definition in definitions]


def _run_attempt[Value: (CheckResult, Sweep)](
    snapshot: Snapshot,
    cache: ResultCache[Value],
    definitions: Sequence[CheckDefinition],
    create_plans: PlanFactory,
    options: RunOptions,
    *,
    is_retry: bool,
) -> Generator[tuple[str, Value | str]]:
    """Yield each check's name with its cached value, or with why it needs a retry."""
    from predictive.checks.cache.provenance import IgnoreRules
    from predictive.checks.execution.scheduler import Scheduler
    from predictive.checks.execution.task_hooks import TaskHooks
    from predictive.checks.execution.written_files import WrittenFiles
    from predictive.checks.finalization import build_entry, find_changed_dependencies

    fingerprinter, is_remote = cache.fingerprinter, bool(options.scheduler)
    ignore_rules = IgnoreRules(fingerprinter.root)
    lock_entries = snapshot.lock.entries.values()
    written_files = WrittenFiles(fingerprinter, (entry.result.run_info for entry in lock_entries))
    hooks = TaskHooks(
        fingerprinter,
        written_files,
        loads_replicates=options.use_cache and not options.force,
        saves_replicates=options.use_cache,
        is_retry=is_retry,
        report_replicates=getattr(options.progress, "report_replicates", None),
    )
    with _open_backend(fingerprinter.root, definitions, options, is_retry=is_retry) as backend:
        for outcome in Scheduler(backend, hooks).run_plans(create_plans(definitions)):
            name = outcome.definition.name
            changed = find_changed_dependencies(fingerprinter, outcome, is_remote=is_remote)
            if (changed or outcome.trace.has_write_conflict) and not is_retry:
                yield name, f"; retried because {changed[0].description} changed" if changed else ""
                continue
            entry = build_entry(fingerprinter, ignore_rules, outcome, changed, is_remote=is_remote)
            generated = written_files.list_generated(outcome.trace.fingerprints)
            entry = replace(entry, value=entry.value.replace_run_info(generated=generated))
            if options.use_cache:
                cache.save_entry(outcome.definition, entry)
            yield name, entry.value


@contextmanager
def _open_backend(
    root: Path, definitions: Sequence[CheckDefinition], options: RunOptions, *, is_retry: bool
) -> Iterator[Backend]:
    # The retry is serial, in case concurrent tasks interfered with each other.
    if options.scheduler:
        from predictive.checks.execution.dask_backend import DaskBackend

        with closing(DaskBackend(root, definitions, options.scheduler, serial=is_retry)) as remote:
            yield remote
        return
    from predictive.checks.execution.local_backend import LocalBackend

    idle_backends = options.idle_backends
    if is_retry and idle_backends:  # its shared simulations may be what was outdated
        idle_backends.pop().close()
    jobs = 1 if is_retry else options.jobs or os.process_cpu_count() or 1
    backend = idle_backends.pop() if idle_backends else LocalBackend(root, jobs)
    with ExitStack() as cleanup:
        cleanup.callback(backend.close)
        backend.start_launcher(definitions[0].path)
        yield backend
        if idle_backends is not None and not is_retry and backend.release_workers():
            idle_backends.append(backend)
            cleanup.pop_all()
