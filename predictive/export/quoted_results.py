"""The accepted numbers and verdicts that a paper quotes, independent of its markup language."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, product

from predictive.checks.cache.dependency import Dependency
from predictive.checks.core.results import ConditionResult
from predictive.checks.reports import CheckReport
from predictive.errors import PredictiveError
from predictive.git import Revision
from predictive.queries.verdicts import VerdictIndex
from predictive.stats.types import Estimate, Interval

type Quote = str | float | Interval
type Quotes = dict[str, Quote]  # by field, such as "estimate" or "verdict"

_MAX_LISTED_CHECK_COUNT = 10
_COMMIT_LENGTH = 12


@dataclass(frozen=True)
class QuotedCheck:
    """`conditions` has the quotes of each measure, under "" for the main run, or "controlN"."""

    quotes: Quotes
    conditions: dict[str, dict[str, Quotes]]


@dataclass(frozen=True)
class QuotedResults:
    """`targets` has the quotes of each checked record and of its parts, by id."""

    commit: str
    checks: dict[str, QuotedCheck]
    targets: dict[str, Quotes]
    record_count: int


def collect_quoted_results(verdicts: VerdictIndex) -> QuotedResults:
    """Return the lock's results. Raises `PredictiveError` if any is stale or not accepted."""
    reports = [report for report in verdicts.checks.values() if report.state.has_result]
    _require_current_results(verdicts, reports)
    targets: dict[str, Quotes] = {}
    for record in map(verdicts.of, sorted(verdicts.checked_record_ids)):
        if record.state.verdict:
            targets[record.id] = {"verdict": str(record.state)}
        targets |= {part.id: {"verdict": str(part.state)} for part in record.parts}
    return QuotedResults(
        _describe_commit(verdicts, reports),
        {report.definition.name: _quote_check(report) for report in reports},
        targets,
        len(verdicts.checked_record_ids),
    )


def format_number(value: float) -> str:
    """Return the digits that the lock keeps, without rounding them a second time."""
    return f"{value + 0:.15g}" if value else "0"


def sanitize_keys[T](items: dict[str, T], sanitize_key: Callable[[str], str]) -> dict[str, T]:
    """Return `items` under their sanitized keys. Raises `PredictiveError` if two collide."""
    names: dict[str, str] = {}
    for name in items:
        if (first_name := names.setdefault(sanitize_key(name), name)) != name:
            raise PredictiveError(
                f"{first_name!r} and {name!r} have the same key in this format, "
                f"{sanitize_key(name)}. Rename one."
            )
    return {key: items[name] for key, name in names.items()}


def _require_current_results(verdicts: VerdictIndex, reports: list[CheckReport]) -> None:
    lines = [str(problem) for problem in verdicts.problems] + [
        f"{report.definition.name} is {report.state.label}. {' '.join(report.state.reasons)}"
        for report in reports
        if report.state.stale or not report.state.accepted
    ]
    if not lines:
        return
    if (omitted_count := len(lines) - _MAX_LISTED_CHECK_COUNT) > 0:
        lines[_MAX_LISTED_CHECK_COUNT:] = [f"and {omitted_count:,} more"]
    raise PredictiveError(
        "\n  ".join(["Nothing was exported, because a paper must quote current results:", *lines])
        + "\nRun `predictive check`, review the changes, and run `predictive accept`."
    )


def _describe_commit(verdicts: VerdictIndex, reports: list[CheckReport]) -> str:
    """Return the commit, with "-dirty" if the checks, their inputs or their records differ."""
    catalog = verdicts.catalog
    try:
        revision = Revision(catalog.root, "HEAD")
    except PredictiveError:
        return "uncommitted"
    paths = {"checks", *(catalog.get_header(i).path for i in verdicts.checked_record_ids)}
    for entry in filter(None, (report.lock_entry for report in reports)):
        dependencies = map(Dependency.from_key, entry.result.run_info.used)
        paths |= {d.subject for d in dependencies if d.is_in_base or d.kind == "tracked"}
    is_dirty = any(
        not paths.isdisjoint(accumulate(name.split("/"), "{}/{}".format))
        for name in revision.list_changed_paths(["."])
    )
    return revision.commit[:_COMMIT_LENGTH] + ("-dirty" if is_dirty else "")


def _quote_check(report: CheckReport) -> QuotedCheck:
    assert report.lock_entry
    result, declaration = report.lock_entry.result, report.lock_entry.declaration
    conditions = {"": result.main} if result.main else {}
    conditions |= {f"control{n if n > 1 else ''}": c for n, c in enumerate(result.controls, 1)}
    shapes = {name: r.published.shape for name, r in declaration.regions.items() if r.published}
    measures = {label: dict(_iter_measures(c, shapes)) for label, c in conditions.items()}
    for name, region in declaration.regions.items():
        measures[""][name]["prediction"] = str(region)
    return QuotedCheck({"verdict": str(report.state), "reason": result.reason}, measures)


def _iter_measures(
    condition: ConditionResult, shapes: dict[str, tuple[int, ...]]
) -> Iterator[tuple[str, Quotes]]:
    """Yield each measure, and each cell of a table as `NAME_ROW_COLUMN`, counted from 0."""
    for name, estimate in condition.measures.items():
        yield name, _quote_estimate(estimate)
        if shape := shapes.get(name):
            indices = product(*map(range, shape))
            for index, cell in zip(indices, condition.comparisons.get(name, ()), strict=False):
                key = "_".join([name, *map(str, index)])
                if key not in condition.measures:
                    yield key, {"estimate": cell.estimate, "published": cell.published}


def _quote_estimate(estimate: Estimate) -> Quotes:
    """Omit what `estimate` lacks, so that quoting it is an error in the paper."""
    quotes: Quotes = {"estimate": estimate.estimate}
    if estimate.method != "exact" and any(map(math.isfinite, interval := estimate.interval)):
        quotes |= {"low": interval.low, "high": interval.high, "interval": interval}
    return quotes | ({"n": estimate.n} if estimate.n else {})
