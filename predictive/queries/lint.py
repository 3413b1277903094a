"""The base's own rules: its patterns, and the severity that `lint` gives each class of warning."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from predictive.checks.snapshot import Snapshot
from predictive.diagnostics import Problem
from predictive.records.schema.definitions import Rules

if TYPE_CHECKING:
    from predictive.queries.verdicts import VerdictIndex


def find_pattern_problems(snapshot: Snapshot) -> list[Problem]:
    """Evaluate the patterns of `snapshot`, with the verdicts that `show` gives."""
    if not snapshot.catalog.schema.rules.patterns:
        return []
    from predictive.queries.patterns.findings import PatternValidator

    return list(
        PatternValidator(snapshot.catalog, _create_verdict_getter(snapshot)).find_problems()
    )


def _create_verdict_getter(snapshot: Snapshot) -> Callable[[str], str | None]:
    @cache
    def load_index() -> VerdictIndex | None:
        from predictive.checks.lockfile.storage import LockError
        from predictive.queries.verdicts import VerdictIndex

        try:
            return VerdictIndex(snapshot)
        except LockError:  # `validate` reports it as an error of its own
            return None

    def get_verdict(target: str) -> str | None:
        if (index := load_index()) is None:
            return None
        _ = snapshot.catalog.headers  # one query for all records is cheaper than one for each
        record_verdict = index.of(target)
        return record_verdict.part_by_id.get(target, record_verdict).verdict

    return get_verdict


def apply_lint_settings(problems: Iterable[Problem], rules: Rules) -> list[Problem]:
    """Drop the muted warnings, and make errors of each class that exceeds its baseline."""
    problems = [
        problem
        for problem in problems
        if problem.severity == "error" or problem.rule not in rules.muted
    ]
    counts = Counter(problem.rule for problem in problems if problem.severity == "warning")

    def escalate_problem(problem: Problem) -> Problem:
        count, baseline = counts[problem.rule], rules.baselines.get(problem.rule)
        if problem.severity == "error" or baseline is None or count <= baseline:
            return problem
        suffix = f" ({count:,} found; the baseline is {baseline:,}.)" if baseline else ""
        return replace(problem, severity="error", message=problem.message + suffix)

    return list(map(escalate_problem, problems))
