"""The plots of a check's page: the options that plots.js reads, and a table of each one's values.

plot_table.js lays out the table of a series in the same way, for the values that a reader explores.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

from predictive.checks.core.declaration import Axis
from predictive.checks.core.results import CheckResult, Series, SeriesLine, Sweep, SweepPoint
from predictive.site.evidence.conditions import label_conditions
from predictive.site.evidence.labels import Labels, build_labels
from predictive.site.evidence.numbers import format_display_number
from predictive.stats.types import Region

MAX_SWEEP_PLOT_COUNT = 6
MAX_TABLE_CELL_COUNT = 2_000
MAX_PAGE_CELL_COUNT = 24_000  # shared by the tables of all series
MAX_HEATMAP_COLUMN_COUNT = 12  # a wider heat map is transposed, if that makes it narrower

_MISSING_VALUE = "–"
_SHARE_PATTERN = re.compile(r"\bshares?\b", re.IGNORECASE)
_POINT_LABELS = {"supported": "holds", "unsupported": "does not hold"}

type _Formatter = Callable[[float | None], str]


class Table(NamedTuple):
    """The values of a plot as text. If `row_count` exceeds `len(rows)`, `rows` is a sample."""

    header: list[str]
    rows: list[list[str]]
    row_count: int
    point_indices: Sequence[int] = ()  # for a sweep, the index of each row's point


class Plot(NamedTuple):
    caption: str
    options: dict[str, Any]
    table: Table
    has_band: bool = False


def build_series_plots(result: CheckResult) -> dict[str, list[Plot]]:
    """Return a plot of each series in each condition of `result`, grouped by series title."""
    conditions = label_conditions(result)
    plot_count = sum(len(condition.result.series) for condition in conditions)
    plots: dict[str, list[Plot]] = {}
    for condition_index, condition in enumerate(conditions):
        caption = condition.label + (condition.params and f" ({condition.params})")
        for series_index, series in enumerate(condition.result.series):
            options = {"arm": condition_index, "series": series_index}
            table = _tabulate_series(series, plot_count)
            has_band = any(line.low for line in series.lines)
            plots.setdefault(series.title, []).append(Plot(caption, options, table, has_band))
    return plots


def build_sweep_plots(result: CheckResult, sweep: Sweep) -> list[Plot]:
    """Return a plot for each pair of axes of `sweep`, or for each prediction if it has one axis."""
    if not sweep.points:
        return []
    labels, axes = build_labels(result), list(sweep.axes)
    predictions = result.declaration.predicts if result.declaration else {}
    measures = list(predictions)[:MAX_SWEEP_PLOT_COUNT]

    def build_plot(caption: str, names: list[str], measure: str = "") -> Plot:
        axis_labels = {name: _label_axis(sweep, labels, name) for name in names}
        if measure:
            axis_labels[measure] = {
                "title": labels.get_label(measure),
                "percent": labels.is_rate(measure),
            }
        options = {"axes": names, "measure": measure, "labels": axis_labels}
        table = _tabulate_sweep(sweep, labels, names, [measure] if measure else measures)
        return Plot(caption, options, table)

    if len(axes) > 1:
        return [
            build_plot(f"{labels.get_heading(y)} against {labels.get_label(x)}", [x, y])
            for x, y in islice(combinations(axes, 2), MAX_SWEEP_PLOT_COUNT)
        ]
    return [build_plot(_describe_plot(labels, m, predictions[m]), axes, m) for m in measures]


def _describe_plot(labels: Labels, measure: str, region: Region) -> str:
    """Return the caption of a sweep's plot of `measure`, which is predicted to lie in `region`."""
    caption = f"{labels.get_heading(measure)}, predicted {labels.format_region(measure, region)}"
    if region.published and region.published.shape:
        return f"{caption}. Each point is the cell that matches worst at that setting."
    return caption


def sort_sweep_points(sweep: Sweep) -> list[SweepPoint]:
    """Return the points of `sweep`, sorted by the value of each parameter in turn."""
    return [sweep.points[index] for index in _sort_point_indices(sweep, list(sweep.axes))]


def _sort_point_indices(sweep: Sweep, names: list[str]) -> list[int]:
    keys = [
        [_get_sort_key(sweep.axes[name], point.params.get(name)) for name in names]
        for point in sweep.points
    ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _get_sort_key(axis: Axis, value: Any) -> tuple[bool, float]:
    """Order numbers by value, followed by any other values in their declared order."""
    if isinstance(value, int | float):
        return False, value
    values = axis.values or []
    return True, values.index(value) if value in values else len(values)


def _label_axis(sweep: Sweep, labels: Labels, name: str) -> dict[str, Any]:
    """Return the title of parameter `name`, and the text of its listed values in axis order."""
    axis = sweep.axes[name]
    label: dict[str, Any] = {"title": labels.get_label(name), "percent": labels.is_rate(name)}
    if axis.values is not None:
        values = sorted([*axis.values, sweep.defaults.get(name)], key=partial(_get_sort_key, axis))
        label["ticks"] = [(value, labels.format_parameter(name, value)) for value in values]
    return label


def _tabulate_sweep(
    sweep: Sweep, labels: Labels, plotted_names: list[str], measures: list[str]
) -> Table:
    """Return a row for every point, since sweep.js reads a point's values from its row."""
    names = list(dict.fromkeys([*plotted_names, *sweep.axes]))

    def format_measure(point: SweepPoint, measure: str) -> str:
        if (estimate := point.measures.get(measure)) is None:
            return _MISSING_VALUE
        interval = labels.format_interval(measure, estimate)
        return labels.format_point(measure, estimate) + (interval and f" ({interval})")

    def format_parameter(name: str, value: Any) -> str:
        if sweep.axes[name].values is None and isinstance(value, float):
            value = float(f"{value:.5g}")
        return labels.format_parameter(name, value)

    def build_row(point: SweepPoint) -> list[str]:
        return [
            *(format_parameter(name, point.params.get(name)) for name in names),
            _POINT_LABELS.get(point.verdict, point.verdict),
            *(format_measure(point, measure) for measure in measures),
        ]

    indices = _sort_point_indices(sweep, names)
    header = [*map(labels.get_heading, names), "Verdict", *map(labels.get_heading, measures)]
    rows = [build_row(sweep.points[index]) for index in indices]
    return Table(header, rows, len(rows), indices)


def _tabulate_series(series: Series, plot_count: int) -> Table:
    if series.kind == "heatmap":
        return _tabulate_heatmap(series, plot_count)
    value_label = series.y_label or series.value_label or "value"
    columns = (column or () for line in series.lines for column in (line.mean, line.low, line.high))
    format_value = _select_formatter(value_label, chain.from_iterable(columns))

    def get_row(index: int) -> list[str]:
        cells = (_format_interval(line, index, format_value) for line in series.lines)
        return [_format_tick(series.x[index]), *cells]

    header = [series.x_label or "x", *(line.label or value_label for line in series.lines)]
    return _sample_table(header, len(series.x), get_row, plot_count)


def _tabulate_heatmap(series: Series, plot_count: int) -> Table:
    axes = [(series.y_label or "y", series.y), (series.x_label or "x", series.x)]
    is_transposed = len(series.x) > max(MAX_HEATMAP_COLUMN_COUNT, len(series.y))
    (row_label, row_ticks), (column_label, column_ticks) = axes[::-1] if is_transposed else axes
    format_value = _select_formatter(series.value_label, chain.from_iterable(series.grid))

    def get_row(index: int) -> list[str]:
        values = [row[index] for row in series.grid] if is_transposed else series.grid[index]
        return [_format_tick(row_ticks[index]), *map(format_value, values)]

    header = [f"{row_label} ↓ {column_label} →", *map(_format_tick, column_ticks)]
    return _sample_table(header, len(row_ticks), get_row, plot_count)


def _sample_table(
    header: list[str], row_count: int, get_row: Callable[[int], list[str]], plot_count: int
) -> Table:
    """Return all rows if they fit in a table's share of cells, or else evenly spaced ones."""
    cell_count = min(MAX_TABLE_CELL_COUNT, MAX_PAGE_CELL_COUNT // plot_count)
    sample_size = min(row_count, max(2, cell_count // len(header)))
    indices = (index * (row_count - 1) // max(1, sample_size - 1) for index in range(sample_size))
    return Table(header, list(map(get_row, indices)), row_count)


def _select_formatter(label: str, values: Iterable[float | None]) -> _Formatter:
    """Return the formatter of `values`: in percent if `label` calls them shares, and they fit."""
    is_share = _SHARE_PATTERN.search(label) and all(0 <= (value or 0) <= 1 for value in values)
    return _format_percentage if is_share else _format_number


def _format_interval(line: SeriesLine, index: int, format_value: _Formatter) -> str:
    mean = format_value(line.mean[index])
    if not line.low or not line.high or line.low[index] is None:
        return mean
    return f"{mean} ({format_value(line.low[index])} to {format_value(line.high[index])})"


def _format_percentage(value: float | None) -> str:
    if value is None:
        return _MISSING_VALUE
    text = _format_number(100 * value)
    return f"{format_display_number(100.0 * value, 6) if text == '100' else text}%"


def _format_number(value: float | None) -> str:
    return _MISSING_VALUE if value is None else format_display_number(float(value), 4)


def _format_tick(value: float | str) -> str:
    if isinstance(value, bool | str):
        return value if isinstance(value, str) else str(value).lower()
    return format_display_number(float(value), 15 if float(value).is_integer() else 6)
