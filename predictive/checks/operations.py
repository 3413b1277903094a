"""The operations behind the commands `check`, `accept` and `sweep`."""

from collections.abc import Sequence
from dataclasses import replace

from predictive.checks.assessment import create_check_report, resolve_existing_targets
from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.cache.result_cache import load_cached_sweeps, open_result_cache
from predictive.checks.core.declaration import RERUN_POLICIES, CheckDefinition
from predictive.checks.core.results import CheckResult, Sweep
from predictive.checks.lockfile.acceptance import create_entry
from predictive.checks.lockfile.gate import create_removal_failure
from predictive.checks.lockfile.storage import require_no_conflicts, write_lock
from predictive.checks.lockfile.wording import hash_wording
from predictive.checks.reports import (
    AcceptResult,
    GateReport,
    SweepReport,
)
from predictive.checks.runner import RunOptions, reuse_backend, run_checks, run_sweeps
from predictive.checks.selection import Selection, select_checks
from predictive.checks.snapshot import Snapshot
from predictive.errors import PredictiveError
from predictive.records.types import get_record_id
from predictive.transaction import acquire_write_lock

type _Results = dict[str, CheckResult]  # by check name

_CONCURRENT_CHANGE_REASON = (
    "Its targets, their wording or the master seed changed while it ran. "
    "Run `predictive accept` again."
)


def run_gate(
    snapshot: Snapshot,
    options: RunOptions,
    names: Sequence[str] = (),
    *,
    runs_manual_checks: bool = True,
) -> GateReport:
    """Run the outdated checks among `names` (default: all) and compare them with the lock.

    A manual check runs only if `names` has its name and `runs_manual_checks`.
    """
    selection = replace(select_checks(snapshot, names), names=names if runs_manual_checks else ())
    return _create_report(snapshot, options, selection, _run(snapshot, options, selection))


def accept_checks(
    snapshot: Snapshot, options: RunOptions, names: Sequence[str] = ()
) -> AcceptResult:
    """Rerun the checks in `names` (default: all) and write their verdicts to the lock.

    The entry of a check that errors, has a missing target or did not run is unchanged. The entry of
    a removed check is deleted. To resolve a merge conflict, `snapshot` must allow lock conflicts.
    """
    selection = select_checks(snapshot, names)
    selected_names = {definition.name for definition in selection.definitions}
    require_no_conflicts(snapshot.lock, {*selected_names, *selection.removed})
    subjects = {item.name: _identify_subject(snapshot, item) for item in selection.definitions}
    run_options = replace(options, verifies_reproducibility=True)
    results = _run(snapshot, run_options, selection, repeats_automatic_checks=True)
    with acquire_write_lock(snapshot.root):
        # Another command, such as `renumber`, may have changed the base during the run.
        current = Snapshot(snapshot.root, allow_lock_conflicts=True)
        current_subjects = {
            definition.name: _identify_subject(current, definition)
            for definition in current.definitions
            if definition.name in subjects
        }
        for name in results.keys() & subjects.keys():
            if current_subjects.get(name) != subjects[name]:
                results[name] = _create_error(name, _CONCURRENT_CHANGE_REASON, options.seed)
        removed = [name for name in select_checks(current, ()).removed if name in selection.removed]
        report = _create_report(current, options, replace(selection, removed=removed), results)
        return _write_report(current, report)


def sweep_checks(
    snapshot: Snapshot,
    options: RunOptions,
    names: Sequence[str] = (),
    *,
    results: Sequence[CheckResult] | None = None,
) -> SweepReport:
    """Sweep the checks in `names` (default: all) over their `vary` ranges.

    The checks run first, unless the caller passes their up-to-date `results`. A manual check that
    is among those and is not named contributes its cached sweep, if that is up to date.
    """
    selection = select_checks(snapshot, names)
    definitions = [item for item in selection.definitions if selection.may_run(item)]
    with reuse_backend(options) as options:
        if results is None:
            results = run_checks(snapshot, definitions, options)
        result_names = {result.name for result in results if not result.run_info.absent_data}
        runnable = [definition for definition in definitions if definition.name in result_names]
        sweeps = run_sweeps(snapshot, runnable, results, options)
    manual = [
        d for d in selection.definitions if d.name in result_names and not selection.may_run(d)
    ]
    if manual:
        sweeps += load_cached_sweeps(snapshot.root, manual, seed=options.seed).values()
    runnable_names = {definition.name for definition in runnable}
    swept_names = {sweep.name for sweep in sweeps}
    return SweepReport(
        tuple(sweeps),
        skipped=tuple(item.name for item in runnable if item.name not in swept_names),
        problems=tuple(selection.problems),
        not_run=tuple(
            item.name for item in selection.definitions if item.name not in runnable_names
        ),
    )


def _run(
    snapshot: Snapshot,
    options: RunOptions,
    selection: Selection,
    *,
    repeats_automatic_checks: bool = False,
) -> _Results:
    """Return the result of each selected check, except a manual one that may not run."""
    runnable = list(filter(selection.may_run, selection.definitions))
    if repeats_automatic_checks:
        run_results = _run_for_acceptance(snapshot, options, runnable)
    else:
        run_results = run_checks(snapshot, runnable, options)
    results = {result.name: result for result in run_results}
    if skipped := [item for item in selection.definitions if item.name not in results]:
        cache = open_result_cache(Fingerprinter(snapshot.root))
        for definition in skipped:
            lookup = cache.look_up_entry(definition, options.seed)
            if lookup.value and (not lookup.rerun_reason or lookup.value.verdict == "error"):
                results[definition.name] = lookup.value
    for definition in selection.unloadable:
        problem = snapshot.find_load_problem(definition.name)
        assert problem
        reason = f"{problem.path}:{problem.line}: {problem.message}"
        results[definition.name] = _create_error(definition.name, reason, options.seed)
    return results


def _run_for_acceptance(
    snapshot: Snapshot, options: RunOptions, definitions: Sequence[CheckDefinition]
) -> list[CheckResult]:
    """Rerun each automatic check, and each outdated manual one, as one stage of progress."""
    results: list[CheckResult] = []

    def report_progress(count: int, _: int, result: CheckResult | Sweep | None) -> None:
        if options.progress and (result or not results):
            options.progress(len(results) + count, len(definitions), result)

    for policy in RERUN_POLICIES:
        if group := [definition for definition in definitions if definition.rerun == policy]:
            group_options = replace(options, force=policy != "manual", progress=report_progress)
            results += run_checks(snapshot, group, group_options)
    return results


def _create_error(name: str, reason: str, seed: int) -> CheckResult:
    return CheckResult(name, None, "error", reason, seed, public_reason=reason)


def _create_report(
    snapshot: Snapshot, options: RunOptions, selection: Selection, results: _Results
) -> GateReport:
    fingerprinter = Fingerprinter(snapshot.root)
    definitions = (*selection.definitions, *selection.unloadable)
    record_ids = {get_record_id(target) for item in definitions for target in item.targets}
    snapshot.catalog.preload_records(record_ids)
    return GateReport(
        checks=tuple(
            create_check_report(
                snapshot, fingerprinter, definition, results.get(definition.name), is_gate_run=True
            )
            for definition in definitions
        ),
        removed=tuple(create_removal_failure(snapshot.lock, name) for name in selection.removed),
        problems=tuple(selection.problems),
        seed=options.seed,
        is_exploratory=options.seed != snapshot.lock.seed,
    )


def _identify_subject(snapshot: Snapshot, definition: CheckDefinition) -> object:
    """Return the master seed, and the id and wording of each target of `definition`."""
    targets = resolve_existing_targets(snapshot.catalog, definition)
    return snapshot.lock.seed, {
        target: hash_wording(snapshot.catalog, target) for target in targets
    }


def _write_report(snapshot: Snapshot, report: GateReport) -> AcceptResult:
    """Write the acceptable results of `report` to the lock. The caller holds the write lock."""
    lock = snapshot.lock
    accepted, refused = {}, []
    for check in report.checks:
        name = check.definition.name
        if check.local_result and check.is_acceptable:
            accepted[name] = create_entry(
                snapshot.catalog, check.definition, check.local_result, check.lock_entry
            )
        elif check.gate_failures:
            refused.append(name)
            if name in lock.conflicts:
                raise PredictiveError(
                    f"Cannot resolve the lock's merge conflict until check {name} is fixed: "
                    f"{check.gate_failures[0].message}"
                )
    dropped = tuple(failure.check for failure in report.removed)
    require_no_conflicts(lock, {*accepted, *dropped})
    is_migration = lock.version == 1
    if accepted or dropped or lock.conflict_marker_line or is_migration:
        kept = {name: entry for name, entry in lock.entries.items() if name not in dropped}
        write_lock(snapshot.root, lock, kept | accepted)
    return AcceptResult(report, tuple(accepted), tuple(refused), dropped, is_migration)
