"""Intervals drawn against the predicted regions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from predictive.checks.core.results import CheckResult
from predictive.site.evidence.conditions import LabeledCondition, label_conditions
from predictive.site.evidence.labels import Labels, build_labels, describe_quantile
from predictive.stats.types import Estimate, Position, Region

_CHARACTER_WIDTH_PERCENT = 2.2  # of a tick's label, on the narrowest scale


class IntervalBar(NamedTuple):
    """One condition's interval. `left`, `width` and `point` are percentages of the scale."""

    label: str
    params: str
    rival: str
    estimate: Estimate
    value_text: str
    interval_text: str
    position: Position
    is_failing_control: bool
    left: float
    width: float
    point: float


class Gauge(NamedTuple):
    """One measure's region, with a bar for the main run and for each control on the same scale."""

    measure: str
    heading: str
    statistic: str  # "median" or another quantile; empty for the mean
    region: str
    is_requirement: bool  # declared in `requires`, not in `predicts`
    left: float
    width: float
    ticks: list[tuple[float, str]]  # the percentage and label of each bound of the region
    bars: list[IntervalBar]

    @property
    def summary_bars(self) -> list[IntervalBar]:
        """The bars of the main run and of one control: the first that fails, if any."""
        main, *controls = self.bars
        return [main, *sorted(controls, key=lambda bar: not bar.is_failing_control)[:1]]


def build_gauges(
    result: CheckResult,
    labels: Labels | None = None,
    *,
    scale_estimates: Mapping[str, Sequence[Estimate]] | None = None,
) -> list[Gauge]:
    """Return a gauge for each region with bounds, sorted by influence on the verdict.

    `labels` is as for `build_labels`. A measure's scale also covers its `scale_estimates`.
    """
    labels = build_labels(result, labels)
    if not (conditions := label_conditions(result, labels)) or not (
        declaration := result.declaration
    ):
        return []
    gauges = [
        _build_gauge(
            labels,
            measure,
            region,
            shown_conditions,
            (scale_estimates or {}).get(measure, ()),
            is_requirement=is_requirement,
        )
        for is_requirement, regions, shown_conditions in (
            (False, declaration.predicts, conditions),
            (True, declaration.requires, conditions[:1]),
        )
        for measure, region in regions.items()
        if region.bounds and measure in result.measures
    ]
    gauges.sort(key=lambda gauge: (gauge.bars[0].position == "inside", gauge.is_requirement))
    return sorted(gauges, key=lambda gauge: gauge.bars[0].position != "outside")


def _compute_scale(region: Region, estimates: list[Estimate]) -> tuple[float, float]:
    """Return the lowest and highest value of a scale that covers `region` and `estimates`."""
    values = region.bounds + [
        value
        for estimate in estimates
        for value in (estimate.low, estimate.estimate, estimate.high)
        if value is not None
    ]
    is_proportion = all(estimate.method == "clopper-pearson" for estimate in estimates)
    if is_proportion and 0 <= min(values) <= max(values) <= 1:
        return 0, 1
    padding = (max(values) - min(values)) / 5
    if len(region.bounds) == 1:  # extend the scale on the unbounded side of the region
        values.append(region.bounds[0] + (padding if region.high is None else -padding))
    for estimate in estimates:  # and on the unbounded side of a one-sided interval
        if (estimate.low is None) != (estimate.high is None):
            values.append(estimate.estimate + (padding if estimate.high is None else -padding))
    return min(values), max(values)


def _build_gauge(
    labels: Labels,
    measure: str,
    region: Region,
    conditions: list[LabeledCondition],
    scale_estimates: Sequence[Estimate],
    *,
    is_requirement: bool,
) -> Gauge:
    conditions = [condition for condition in conditions if measure in condition.result.measures]
    estimates = [condition.result.measures[measure] for condition in conditions]
    minimum, maximum = _compute_scale(region, [*estimates, *scale_estimates])
    number_format = labels.get_format(measure)

    def scale_to_percent(value: float) -> float:
        span = maximum - minimum
        return round(4 + 92 * ((value - minimum) / span), 2) if span else 50

    def scale_range(low: float | None, high: float | None) -> tuple[float, float]:
        left = 0 if low is None else scale_to_percent(low)
        return left, round((100 if high is None else scale_to_percent(high)) - left, 2)

    bars: list[IntervalBar] = []
    for condition, estimate in zip(conditions, estimates, strict=True):
        position = condition.result.positions.get(measure, "undecided")
        if is_requirement:  # `positions` holds the prediction's, if the measure has one too
            position = region.locate_interval(*estimate.interval)
        left, width = scale_range(estimate.low, estimate.high)
        bars.append(
            IntervalBar(
                label=condition.label,
                params=condition.params,
                rival=condition.rival,
                estimate=estimate,
                value_text=number_format.format_point(estimate),
                interval_text=number_format.format_interval(estimate),
                position=position,
                is_failing_control=bool(bars) and condition.fails_prediction(measure),
                left=left,
                width=0 if estimate.low is None and estimate.high is None else width,
                point=scale_to_percent(estimate.estimate),
            )
        )
    ticks = [(scale_to_percent(b), number_format.format_number(b)) for b in region.bounds]
    return Gauge(
        measure,
        labels.get_heading(measure),
        describe_quantile(region.quantile) if region.quantile else "",
        number_format.format_region(region),
        is_requirement,
        *scale_range(region.low, region.high),
        _merge_overlapping_ticks(ticks),
        bars,
    )


def _merge_overlapping_ticks(ticks: list[tuple[float, str]]) -> list[tuple[float, str]]:
    """Return `ticks`, or one tick between the two if their labels would overlap."""
    if len(ticks) == 2:
        (left, low), (right, high) = ticks
        if right - left < _CHARACTER_WIDTH_PERCENT * (1 + (len(low) + len(high)) / 2):
            return [(round((left + right) / 2, 2), f"{low} to {high}")]
    return ticks
