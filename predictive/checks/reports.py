"""The report on one check, and the results of `check`, `accept` and `sweep`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from predictive.checks.core.declaration import CheckDefinition
from predictive.checks.core.results import CheckResult, Sweep, to_json
from predictive.checks.lockfile.entry import LockEntry
from predictive.checks.lockfile.gate import (
    GateFailure,
)
from predictive.checks.state import AggregateVerdict, VerdictState
from predictive.diagnostics import Problem
from predictive.display import Displayable, Plot, Row
from predictive.stats.types import Estimate


@dataclass(frozen=True)
class CheckReport(Displayable):
    """One check compared with the lock. Every reporter, export and page consumes this type.

    Attributes:
        definition: The check's `name`, `path` and `line`.
        targets: The canonical ids of the targets that exist.
        declared_targets: `targets`, and the missing ones as written.
        former_targets: The accepted targets that it has lost, or else their records.
        local_result: None if no up-to-date result exists on this machine.
        gate_failures: Why it fails the gate. Each has a `kind` and a `message`.
        state: Its verdict, and whether that is current.
        is_removed: Whether it is in the lock, and no longer defined.
        absent_data: The datasets without which it cannot run.
    """

    definition: CheckDefinition
    targets: tuple[str, ...]
    declared_targets: tuple[str, ...]
    former_targets: tuple[str, ...]
    local_result: CheckResult | None
    lock_entry: LockEntry | None
    gate_failures: tuple[GateFailure, ...]
    state: VerdictState
    is_removed: bool = False
    absent_data: tuple[str, ...] = ()

    @property
    def stale(self) -> bool:
        return self.state.stale

    @property
    def accepted(self) -> bool:
        return self.state.accepted

    @property
    def is_acceptable(self) -> bool:
        """Whether `accept` resolves every gate failure."""
        return all(failure.is_acceptable for failure in self.gate_failures)

    @property
    def effective_result(self) -> CheckResult | None:
        """The local result, else the lock's, which has series only for a data check."""
        return self.local_result or (self.lock_entry.result if self.lock_entry else None)

    @property
    def verdict(self) -> AggregateVerdict:
        return self.state.verdict or "unchecked"

    @property
    def reason(self) -> str:
        """The reason for the verdict, without an exception's text."""
        return self.effective_result.to_public().reason if self.effective_result else ""

    @property
    def estimates(self) -> dict[str, Estimate]:
        return self.effective_result.measures if self.effective_result else {}

    @property
    def skip_reason(self) -> str:
        """Why a command that runs checks has no `local_result` for this one."""
        return "its data is absent" if self.absent_data else "it runs only when named"

    @property
    def target_states(self) -> dict[str, VerdictState]:
        """What the check contributes to the verdict of each record or part.

        The accepted verdict counts where the check cannot be loaded or has lost its target.
        """
        result = self.local_result
        if self.lock_entry is None:
            return dict.fromkeys(self.targets, self.state)
        locked_state = replace(self.state, verdict=self.lock_entry.result.verdict)
        state = locked_state if result and result.declaration is None else self.state
        return dict.fromkeys(self.targets, state) | dict.fromkeys(self.former_targets, locked_state)

    def to_rows(self) -> list[Row]:
        """Return the rows of `effective_result`, each with the state of the verdict."""
        result = self.effective_result
        state = {key: getattr(self.state, key) for key in ("stale", "unverified", "accepted")}
        return [row | state for row in result.to_rows()] if result else []

    def get_heading(self) -> tuple[str, str]:
        return self.definition.name, str(self.state)

    def get_notes(self) -> list[str]:
        result = self.effective_result
        return [*(result.get_notes() if result else ()), *self.state.reasons]

    def get_display_rows(self) -> list[Row]:
        return self.effective_result.get_display_rows() if self.effective_result else []

    def get_plots(self) -> list[Plot]:
        return self.effective_result.get_plots() if self.effective_result else []

    def to_dict(self, *, include_run_details: bool = False) -> dict[str, Any]:
        """Return the JSON form of the report.

        With `include_run_details`, it has the details of the local run, and `targets` includes
        missing ids. Those details are machine-specific, so the exports and the site omit them.
        """
        summary = {
            "name": self.definition.name,
            "path": self.definition.path,
            "targets": list(self.declared_targets if include_run_details else self.targets),
            "basis": self.definition.basis,
            **self.state.to_dict(),
            "reason": self.reason,
            "measures": to_json(self.estimates),
        }
        if not include_run_details:
            return summary
        result = self.effective_result or CheckResult("", None, "error", "", 0)
        return summary | {
            "reason": result.reason,
            "ran": self.local_result is not None,
            "controls": [
                {"params": control.params, "measures": to_json(control.measures)}
                for control in result.controls
            ],
            "cached": result.cached,
            "cause": result.run_info.cause,
            "uncacheable": result.run_info.uncacheable,
            "traceback": result.traceback,
            "output": result.output,
        }


@dataclass(frozen=True)
class GateReport(Displayable):
    """A run of checks compared with the lock.

    Attributes:
        checks: A report on each selected check.
        removed: A failure for each check that is in the lock, and no longer defined.
        problems: The errors in check files, such as invalid syntax.
        seed: The master seed of the run.
        is_exploratory: Whether `seed` differs from the lock's, so that nothing was cached.
    """

    checks: tuple[CheckReport, ...]
    removed: tuple[GateFailure, ...]
    problems: tuple[Problem, ...]
    seed: int
    is_exploratory: bool = False

    @property
    def results(self) -> list[CheckResult]:
        """The local results. A check that is manual or lacks its data may have none."""
        return [check.local_result for check in self.checks if check.local_result]

    @property
    def gate_failures(self) -> list[GateFailure]:
        """The failures of all checks. Each has a `check`, a `kind` and a `message`."""
        failures = [failure for check in self.checks for failure in check.gate_failures]
        return [*failures, *self.removed]

    @property
    def passed(self) -> bool:
        """Whether the gate passes. An accepted `unsupported` does."""
        return not self.gate_failures and not self.problems

    def to_rows(self) -> list[Row]:
        return [row for check in self.checks for row in check.to_rows()]

    def get_heading(self) -> tuple[str, str]:
        return "Checks", _format_outcome(is_passed=self.passed)

    def get_notes(self) -> list[str]:
        removals = (f"{failure.check}: {failure.message}" for failure in self.removed)
        return [*removals, *map(str, self.problems)]

    def get_children(self) -> Sequence[Displayable]:
        return self.checks

    def to_dict(self) -> dict[str, Any]:
        return {
            "checks": [check.to_dict(include_run_details=True) for check in self.checks],
            "passed": self.passed,
            "seed": self.seed,
            "objections": [failure.to_dict() for failure in self.gate_failures],
            "problems": [problem.to_dict() for problem in self.problems],
        }


@dataclass(frozen=True)
class AcceptResult(Displayable):
    """The result of `accept`.

    Attributes:
        report: The run, compared with the lock before the update.
        accepted: The names of the checks whose results are now in the lock.
        refused: The names of those that could not be accepted, such as after an error.
        dropped: The names of the removed checks, whose entries were deleted.
        is_migration: Whether the lock had format 1.
    """

    report: GateReport
    accepted: tuple[str, ...]
    refused: tuple[str, ...]
    dropped: tuple[str, ...]
    is_migration: bool = False

    @property
    def passed(self) -> bool:
        """Whether no check was refused, and every check file could be read."""
        return not self.refused and not self.report.problems

    def to_rows(self) -> list[Row]:
        results = (result for result in self.report.results if result.name in self.accepted)
        return [row for result in results for row in result.to_rows()]

    def get_heading(self) -> tuple[str, str]:
        return f"Accepted {len(self.accepted)}", _format_outcome(is_passed=self.passed)

    def get_notes(self) -> list[str]:
        names_by_label = {"Not accepted": self.refused, "Removed": self.dropped}
        return [f"{label}: {', '.join(names)}." for label, names in names_by_label.items() if names]

    def get_children(self) -> Sequence[Displayable]:
        return self.report.results

    def to_dict(self) -> dict[str, Any]:
        data = self.report.to_dict()
        for check in data["checks"]:
            if check["name"] in self.accepted:  # its state after the update
                check |= VerdictState(check["verdict"], has_result=True).to_dict()
        return data | {
            "passed": self.passed,
            "migrated": self.is_migration,
            "accepted": list(self.accepted),
            "refused": list(self.refused),
            "dropped": list(self.dropped),
        }


@dataclass(frozen=True)
class SweepReport(Displayable):
    """The result of `sweep`.

    Attributes:
        sweeps: One for each selected check that has `vary`.
        skipped: The selected checks that have no `vary`.
        problems: The errors in check files.
        not_run: The selected checks whose data is absent, or that are manual and were not named.
    """

    sweeps: tuple[Sweep, ...]
    skipped: tuple[str, ...]
    problems: tuple[Problem, ...]
    not_run: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether every check could run. A counterexample is a finding, not a failure."""
        return not self.problems and not any(sweep.error for sweep in self.sweeps)

    def to_rows(self) -> list[Row]:
        return [row for sweep in self.sweeps for row in sweep.to_rows()]

    def get_heading(self) -> tuple[str, str]:
        return "Sweeps", _format_outcome(is_passed=self.passed)

    def get_notes(self) -> list[str]:
        return list(map(str, self.problems))

    def get_children(self) -> Sequence[Displayable]:
        return self.sweeps

    def to_dict(self) -> dict[str, Any]:
        return {
            "sweeps": [sweep.to_dict() for sweep in self.sweeps],
            "skipped": list(self.skipped),
            "not_run": list(self.not_run),
            "problems": [problem.to_dict() for problem in self.problems],
        }


def _format_outcome(*, is_passed: bool) -> str:
    return "passed" if is_passed else "failed"
