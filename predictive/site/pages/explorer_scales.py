"""Scales that stay fixed while a reader moves between the points of a sweep."""

from collections.abc import Iterable, Sequence
from typing import Any

from predictive.checks.core.results import CheckResult, Series, Sweep
from predictive.checks.sweep.details import list_value_rows
from predictive.stats.types import Estimate

# A fixed scale reaches this many spans of the default result beyond it, so that the result stays
# legible. A point that lies farther out widens the scale for itself alone.
_MAX_SPAN_MULTIPLE = 2

type Extent = tuple[float, float]
type AlignedSeries = list[list[Series | None]]  # by condition and by series of the default result


def select_scale_estimates(result: CheckResult, sweep: Sweep | None) -> dict[str, list[Estimate]]:
    """Return, for each judged measure, the estimates that its gauge covers at every setting."""
    assert result.main and result.declaration
    selected = {}
    for measure, region in result.declaration.regions.items():
        conditions = (result.main, *result.controls)
        own = [item.measures[measure] for item in conditions if measure in item.measures]
        points = sweep.points if sweep else ()
        others = [point.measures[measure] for point in points if measure in point.measures]
        extent = _get_extent([*region.bounds, *(v for item in own for v in _list_bounds(item))])
        selected[measure] = own + [
            item for item in others if _is_near(_get_extent(_list_bounds(item)), extent)
        ]
    return selected


def align_series(default_result: CheckResult, result: CheckResult) -> AlignedSeries:
    """Return the series of `result` for each plot of `default_result`; None if it has none."""
    conditions = [item.series for item in (result.main, *result.controls) if item]
    aligned = []
    for index, default in enumerate(filter(None, (default_result.main, *default_result.controls))):
        candidates = conditions[index] if index < len(conditions) else ()
        aligned.append(_align_condition(default.series, candidates))
    return aligned


def compute_plot_domains(
    default_result: CheckResult, results: Iterable[CheckResult]
) -> list[list[dict[str, Any]]]:
    """Return the `domain` and `xDomain` of each plot, by condition and by series.

    The plots that have one title and kind in `default_result` share them.
    """
    defaults = align_series(default_result, default_result)
    groups: dict[tuple[str, str], list[list[Series]]] = {}  # the default's series, and the others
    for is_other, aligned in [
        (False, defaults),
        *((True, align_series(default_result, result)) for result in results),
    ]:
        for default_row, row in zip(defaults, aligned, strict=True):
            for default, series in zip(default_row, row, strict=True):
                if default and series:
                    groups.setdefault((default.title, default.kind), [[], []])[is_other] += [series]
    domains = {
        key: {
            name: _extend_domain(list(map(get_extent, own)), list(map(get_extent, others)))
            for name, get_extent in (("domain", _get_value_extent), ("xDomain", _get_x_extent))
        }
        for key, (own, others) in groups.items()
    }
    return [[domains[item.title, item.kind] for item in row if item] for row in defaults]


def _align_condition(defaults: Sequence[Series], series: Sequence[Series]) -> list[Series | None]:
    """Match by title, or by index where the title is new, as when it quotes a parameter."""
    default_titles, unmatched = {item.title for item in defaults}, list(series)
    aligned: list[Series | None] = []
    for index, default in enumerate(defaults):
        match = next((item for item in unmatched if item.title == default.title), None)
        if match:
            unmatched.remove(match)
        elif len(series) == len(defaults) and series[index].title not in default_titles:
            match = series[index]
        aligned.append(match)
    return aligned


def _list_bounds(estimate: Estimate) -> list[float | None]:
    return [estimate.low, estimate.estimate, estimate.high]


def _get_extent(values: Iterable[Any]) -> Extent | None:
    numbers = [value for value in values if isinstance(value, int | float)]
    return (min(numbers), max(numbers)) if numbers else None


def _get_value_extent(series: Series) -> Extent | None:
    return _get_extent(value for row in list_value_rows(series) for value in row)


def _get_x_extent(series: Series) -> Extent | None:
    return _get_extent(series.x)


def _is_near(extent: Extent | None, reference: Extent | None) -> bool:
    if extent is None or reference is None:
        return False
    margin = _MAX_SPAN_MULTIPLE * (reference[1] - reference[0])
    return not margin or reference[0] - margin <= extent[0] <= extent[1] <= reference[1] + margin


def _extend_domain(own: list[Extent | None], others: list[Extent | None]) -> Extent | None:
    reference = _get_extent(value for extent in own for value in extent or ())
    extents = [reference, *(extent for extent in others if _is_near(extent, reference))]
    return _get_extent(value for extent in extents for value in extent or ())
