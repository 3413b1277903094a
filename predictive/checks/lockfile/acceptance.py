"""The creation of a lock entry from a result, which keeps only what may be committed."""

from dataclasses import replace
from typing import TYPE_CHECKING

from predictive.checks.core.declaration import CheckDefinition, Declaration
from predictive.checks.core.results import CheckResult, ConditionResult, RunInfo, Series
from predictive.checks.lockfile.entry import (
    SEED_TERM,
    LockEntry,
    Revision,
    canonicalize_id,
    count_significant_digits,
)
from predictive.checks.lockfile.terms import diff_mappings
from predictive.checks.lockfile.wording import hash_wording
from predictive.formatting import select_rounding
from predictive.stats.types import CellComparison, Estimate

if TYPE_CHECKING:
    from predictive.records.catalog import Catalog

# The first word of each term that can be adjusted until a result gets the desired verdict.
_REVISION_TERMS = frozenset(
    {"predicts", "requires", "control", "limits", "interval", "tolerance"}
    | {SEED_TERM, "seeds", "batch"}
)
# Every check of format 1 ran in calls of 256, so declaring that size keeps its random streams.
_FORMAT_1_BATCH = "256"
_MAX_DIGIT_COUNT = 17


def create_entry(
    catalog: Catalog, definition: CheckDefinition, result: CheckResult, previous: LockEntry | None
) -> LockEntry:
    """Return the entry for `result`, which is not an error and whose targets all exist."""
    declaration, run_info = result.declaration, result.run_info
    assert declaration and result.main
    main, *controls = (
        _reduce_condition(condition, declaration) for condition in (result.main, *result.controls)
    )
    stored_run_info = RunInfo(
        used=run_info.used,
        ignored_digest=run_info.ignored_digest,
        generated=run_info.generated,
        untracked=run_info.untracked or ("cannot be cached" if run_info.uncacheable else ""),
        outside=run_info.outside,
    )
    targets = sorted(canonicalize_id(catalog, target) for target in declaration.targets)
    entry = LockEntry(
        definition.path,
        replace(result, main=main, controls=tuple(controls), run_info=stored_run_info),
        {target: hash_wording(catalog, target) for target in targets},
        phenomenon=definition.phenomenon,
    )
    return replace(entry, revisions=_list_revisions(previous, entry)) if previous else entry


def _list_revisions(previous: LockEntry, entry: LockEntry) -> tuple[Revision, ...]:
    first_terms = previous.terms | {item.term: item.before for item in previous.revisions}
    if previous.wording_version == 1 and entry.terms.get("batch") == _FORMAT_1_BATCH:
        first_terms["batch"] = _FORMAT_1_BATCH
    present_terms = {term: text for term, text in first_terms.items() if text is not None}
    return tuple(
        Revision(term, before, after)
        for term, before, after in diff_mappings(present_terms, entry.terms)
        if term.partition(" ")[0] in _REVISION_TERMS
    )


def _reduce_condition(condition: ConditionResult, declaration: Declaration) -> ConditionResult:
    """Round the numbers of `condition`, and keep the aggregate series of a data check."""

    def list_bounds(name: str, published_cell: float | None = None) -> tuple[float, ...]:
        is_binary = condition.measures[name].method == "clopper-pearson"
        is_proportion = is_binary or name in declaration.proportions
        return declaration.list_bounds(name, published_cell) + (1.0,) * is_proportion

    return replace(
        condition,
        measures={
            name: _round_estimate(value, list_bounds(name))
            for name, value in condition.measures.items()
        },
        comparisons={
            name: tuple(
                _round_comparison(cell, list_bounds(name, cell.published)) for cell in cells
            )
            for name, cells in condition.comparisons.items()
        },
        series=select_aggregate_series(condition) if declaration.is_data else (),
    )


def select_aggregate_series(condition: ConditionResult) -> tuple[Series, ...]:
    """Return the series of a data check's `condition` that hold no value of a single unit."""
    sizes = (estimate.n for estimate in condition.measures.values() if estimate.n > 1)
    unit_count = min(sizes, default=0)
    return tuple(
        # A percentile of few units is the value of one of them, so the bands are omitted.
        replace(series, lines=tuple(replace(x, low=None, high=None) for x in series.lines))
        for series in condition.series
        if series.kind != "scatter" and _is_aggregate(series, unit_count)
    )


def _is_aggregate(series: Series, unit_count: int) -> bool:
    """Return False if `series` may hold the value of one of `unit_count` units; 0 is unknown."""
    lengths = (len(series.x), len(series.y), len(series.lines))
    if unit_count and unit_count in lengths:  # each point may be an average within one unit
        return series.row_count == unit_count
    return series.row_count > 1 or max(lengths) < unit_count


def _round_number(value: float, digit_count: int, bounds: tuple[float, ...]) -> float:
    """Round `value` to `digit_count` digits, or to more if that would reach one of `bounds`."""
    candidates = (f"{value:.{count}g}" for count in range(digit_count, _MAX_DIGIT_COUNT))
    return float(select_rounding(value, candidates, bounds))


def _round_interval[T: (Estimate, CellComparison)](value: T, bounds: tuple[float, ...]) -> T:
    digit_count = count_significant_digits(Estimate(value.estimate, value.low, value.high))
    return replace(
        value,
        estimate=_round_number(value.estimate, digit_count, bounds),
        low=value.low and _round_number(value.low, digit_count, bounds),
        high=value.high and _round_number(value.high, digit_count, bounds),
    )


def _round_estimate(estimate: Estimate, bounds: tuple[float, ...]) -> Estimate:
    return replace(_round_interval(estimate, bounds), standard_error=None, df=None)


def _round_comparison(cell: CellComparison, bounds: tuple[float, ...]) -> CellComparison:
    tail_share = cell.tail_share and _round_number(cell.tail_share, 4, ())
    return replace(_round_interval(cell, bounds), tail_share=tail_share)
