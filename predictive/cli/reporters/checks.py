"""Text output of `check`, `accept` and `sweep`."""

import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from predictive.checks.core.declaration import Params, format_params
from predictive.checks.sweep.space import ParameterSpace
from predictive.cli.console import (
    print_output,
    print_problems,
    print_verdict,
)
from predictive.formatting import format_truncated_list, pluralize

if TYPE_CHECKING:
    from predictive.checks.core.results import CheckResult, Sweep
    from predictive.checks.lockfile.gate import GateFailure
    from predictive.checks.reports import AcceptResult, GateReport, SweepReport

_INDENT = " " * 4
_MAX_NAME_COLUMN_WIDTH = 48
_MAX_VERBOSE_CHECK_COUNT = 3  # with more checks, the reason of a supported verdict is omitted
_NO_CHECKS_MESSAGE = "There are no checks yet. Create one with `predictive new check ID`."


def format_verdict_counts(verdicts: Iterable[str]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())


def format_gate_failure(failure: GateFailure, *, is_public: bool = False) -> str:
    """Return the message of `failure` and its dependents. A public one quotes no exception."""
    message = failure.summary if is_public and failure.kind == "error" else failure.message
    if not failure.dependents:
        return message
    return f"{message} Resting on it: {format_truncated_list(failure.dependents)}."


def print_gate_report(report: GateReport) -> None:
    """Print every verdict in `report`, then whether the gate passes."""
    _print_check_results(report)
    if not report.checks and report.passed:
        print_output(_NO_CHECKS_MESSAGE)
        return
    results, failures = report.results, report.gate_failures
    cached_count = sum(result.cached for result in results)
    verdict_counts = format_verdict_counts(check.verdict for check in report.checks) or "none ran"
    skipped_count = len(report.checks) - len(results)
    counts = f"{cached_count} reused" + (f", {skipped_count} not run" if skipped_count else "")
    print_output(f"\n{pluralize(len(report.checks), 'check')}: {verdict_counts}; {counts}.")
    if report.is_exploratory:
        print_output(f"Seed {report.seed} is exploratory: no result was saved.")
    if report.passed:
        print_output("The gate passes: every verdict is the accepted one.")
        return
    print_output("The gate fails:")
    for failure in failures:
        print_output(f"  {failure.check}: {format_gate_failure(failure)}")
    if report.problems:
        print_output(
            f"  {pluralize(len(report.problems), 'problem')} in check files, listed above."
        )
    if not report.is_exploratory and any(failure.is_acceptable for failure in failures):
        print_output("If the changes are intended, run `predictive accept` and commit checks/.")


def print_accept_result(result: AcceptResult) -> None:
    _print_check_results(result.report, accepted_names=result.accepted)
    print_output()
    skipped = {c.definition.name: c for c in result.report.checks if c.local_result is None}
    for failure in result.report.gate_failures:
        if not failure.is_acceptable:
            print_output(f"Not accepted: {failure.check}: {failure.message}")
        elif check := skipped.get(failure.check):
            reason = f"It did not run, because {check.skip_reason}."
            print_output(f"Not accepted: {failure.check}: {failure.message} {reason}")
        elif failure.kind != "new" and failure.check not in result.refused:
            print_output(f"Accepted: {failure.check}: {format_gate_failure(failure)}")
    if result.is_migration:
        print_output("The lock now has format 2: one file for each check, in checks/verdicts/.")
    if result.accepted or result.dropped or result.is_migration:
        verdicts = pluralize(len(result.accepted), "verdict")
        print_output(f"Accepted {verdicts}. Commit checks/verdicts.lock and checks/verdicts/.")
    else:
        print_output("Nothing was accepted.")


def print_sweep_report(report: SweepReport) -> None:
    for sweep in report.sweeps:
        print_output(f"{sweep.name}  ({_format_cache_status(sweep)})")
        for line in [f"Error: {sweep.error}"] if sweep.error else _describe_sweep(sweep):
            print_output(_INDENT + line)
    print_problems(report.problems)
    if report.not_run:
        names = format_truncated_list(report.not_run)
        print_output(f"Not swept, since their data is absent or they run only when named: {names}.")
    if report.skipped:
        names = format_truncated_list(report.skipped)
        print_output(f"Nothing to sweep in {names}: add vary= to the check.")
    elif not (report.sweeps or report.problems or report.not_run):
        print_output(_NO_CHECKS_MESSAGE)


def _format_cache_status(result: CheckResult | Sweep) -> str:
    return (
        "reused"
        if result.cached
        else f"ran: {result.run_info.cause}"
        if result.run_info.cause
        else "not run"
    )


def _print_check_results(report: GateReport, accepted_names: Collection[str] = ()) -> None:
    name_lengths = (len(check.definition.name) for check in report.checks)
    name_width = min(_MAX_NAME_COLUMN_WIDTH, max(name_lengths, default=0))
    is_verbose = len(report.checks) <= _MAX_VERBOSE_CHECK_COUNT
    for check in report.checks:
        name, result, state = check.definition.name, check.local_result, check.state
        status = _format_cache_status(result) if result else f"not run: {check.skip_reason}"
        label = f"  [{state.label}]" if state.labels and name not in accepted_names else ""
        targets = ", ".join(check.declared_targets)
        print_verdict(check.verdict, f"{name:{name_width}}  {targets}  ({status}){label}")
        if result is None:
            for reason in (*state.stale_reasons, *state.unverified_reasons):
                print_output(_INDENT + reason)
            continue
        details = [result.reason] if is_verbose or result.verdict != "supported" else []
        details += result.differences[1:]  # the reason has the first
        if result.run_info.uncacheable and result.run_info.uncacheable != result.run_info.cause:
            details.append(f"Not cacheable: {result.run_info.uncacheable}.")
        details.append(result.traceback)
        if result.output.strip():
            details.append(f"Captured output:\n{result.output}")
        for text in filter(None, details):
            print_output(textwrap.indent(text.rstrip(), _INDENT))
    print_problems(report.problems)


def _describe_sweep(sweep: Sweep) -> Iterator[str]:
    verdicts, defaults = [point.verdict for point in sweep.points], format_params(sweep.defaults)
    yield f"{pluralize(len(verdicts), 'point')}: {format_verdict_counts(verdicts)}."
    if len(sweep.axes) == 1 and len(set(verdicts)) > 1:
        yield from _describe_verdict_ranges(sweep)
    if sweep.counterexample == sweep.defaults:
        yield f"It does not hold at its defaults, {defaults}."
    elif sweep.counterexample:
        yield f"It stops holding at {format_params(sweep.counterexample)} (defaults: {defaults})."
        if _has_nearer_failure(sweep, sweep.counterexample):
            yield "Failures nearer to the defaults did not recur on fresh seeds."
    elif "unsupported" in verdicts:
        yield "No failure recurred on fresh seeds."
    if error_point := next((point for point in sweep.points if point.verdict == "error"), None):
        yield f"At {format_params(error_point.params)}: {error_point.reason}"


def _has_nearer_failure(sweep: Sweep, counterexample: Params) -> bool:
    """Return True if an unsupported point is nearer to the defaults than `counterexample`."""
    space = ParameterSpace(sweep.axes, sweep.defaults)
    return any(
        space.compute_distance(point.params) < space.compute_distance(counterexample)
        for point in sweep.points
        if point.verdict == "unsupported"
    )


def _describe_verdict_ranges(sweep: Sweep) -> Iterator[str]:
    """Yield a line for each range of equal verdicts on the only axis of `sweep`."""
    [(name, axis)] = sweep.axes.items()
    get_position = axis.values.index if axis.values else float
    points = sorted(sweep.points, key=lambda point: get_position(point.params[name]))
    for verdict, group in groupby(points, lambda point: point.verdict):
        values = [repr(point.params[name]) for point in group]
        is_enumerated = axis.values or len(values) == 1
        value_range = ", ".join(values) if is_enumerated else f"{values[0]} to {values[-1]}"
        yield f"  {name} {value_range}: {verdict}"
