"""The controls and plots that a sweep keeps for each point, in a few kilobytes.

They stay compressed until a page needs them, so that loading a sweep is as quick as without them.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from predictive.checks.core.results import (
    CheckResult,
    ConditionResult,
    Series,
    SeriesLine,
    SweepPoint,
)
from predictive.checks.lockfile.acceptance import select_aggregate_series

MAX_POSITION_COUNT = 250  # along the x axis of a curve or a scatter plot
MAX_PLOTTED_VALUE_COUNT = 20_000  # in all the conditions of one point
_SPAN_DIGIT_COUNT = 3

type _Values = list[float | None]


@dataclass(frozen=True)
class _Details:
    conditions: tuple[ConditionResult, ...]  # the main run, then all controls or none
    call_count: int


def encode_details(result: CheckResult) -> bytes:
    """Return the conditions of `result` as `SweepPoint.details`.

    A data check keeps only its aggregate series. The largest series are dropped until at most
    `MAX_PLOTTED_VALUE_COUNT` values remain.
    """
    assert result.main and result.declaration
    conditions = [result.main, *result.controls]
    if result.declaration.is_data:
        conditions = [replace(c, series=select_aggregate_series(c)) for c in conditions]
    sizes = sorted(count_values([series]) for c in conditions for series in c.series)
    while sum(sizes) > MAX_PLOTTED_VALUE_COUNT:
        del sizes[sizes.index(sizes[-1]) :]
    max_size = max(sizes, default=0)
    kept = tuple(
        replace(c, series=tuple(s for s in c.series if count_values([s]) <= max_size))
        for c in conditions
    )
    return zlib.compress(msgspec.json.encode(_Details(kept, result.call_count)))


def decode_result(point: SweepPoint, default_result: CheckResult) -> CheckResult:
    """Return the result at `point` of the check whose own result is `default_result`.

    It has only the judged measures, and no controls if one of them failed to run.
    """
    assert default_result.declaration
    declaration = replace(
        default_result.declaration, defaults=default_result.declaration.defaults | point.params
    )
    result = CheckResult(
        default_result.name,
        declaration,
        point.verdict,
        point.reason,
        default_result.seed,
        sample_size=point.sample_size,
        public_reason=point.public_reason,
    )
    if not point.details:
        return result
    details = msgspec.json.decode(zlib.decompress(point.details), type=_Details)
    main, *controls = details.conditions
    return replace(
        result,
        declaration=declaration if controls else replace(declaration, controls=(), rivals=()),
        main=main,
        controls=tuple(controls),
        call_count=details.call_count,
    )


def count_values(series: Iterable[Series]) -> int:
    """Return how many numbers `series` plot."""
    return sum(len(values) for item in series for values in list_value_rows(item))


def list_value_rows(series: Series) -> list[_Values]:
    """Return the rows of a heat map, or the mean and band of each line."""
    rows = (row for line in series.lines for row in (line.mean, line.low, line.high) if row)
    return [*series.grid, *rows]


def compact_series(series: Series) -> Series:
    """Return `series` with no more positions or digits than a plot can show."""
    indices = _select_positions(series)

    def compact(values: _Values) -> _Values:
        return _round_rows([[values[index] for index in indices]])[0]

    lines = tuple(
        SeriesLine(
            line.label,
            compact(line.mean),
            line.low and compact(line.low),
            line.high and compact(line.high),
        )
        for line in series.lines
    )
    x = [series.x[index] for index in indices]
    return replace(series, x=x, lines=lines, grid=_round_rows(series.grid))


def _select_positions(series: Series) -> Sequence[int]:
    """Return the indices of `series.x` to keep. A curve keeps its ends and its spikes."""
    count = len(series.x)
    if count <= MAX_POSITION_COUNT or series.kind in ("bars", "heatmap"):
        return range(count)
    stride = math.ceil(count / (MAX_POSITION_COUNT - 2))
    if series.kind == "scatter":
        return range(0, count, stride)
    import numpy as np

    means = np.nan_to_num(np.array([line.mean for line in series.lines], dtype=float))
    indices = {0, count - 1}
    for start in range(0, count, stride):
        bucket = means[:, start : start + stride]
        deviations = np.abs(bucket - bucket.mean(axis=1, keepdims=True)).max(axis=0)
        indices.add(start + int(deviations.argmax()))
    return sorted(indices)


def _round_rows(rows: list[_Values]) -> list[_Values]:
    """Round `rows` to about a thousandth of the span of their values."""
    values = [value for row in rows for value in row if value is not None]
    span = max(values, default=0) - min(values, default=0)
    if not 0 < span < math.inf:
        return rows
    decimals = _SPAN_DIGIT_COUNT - math.floor(math.log10(span * 2))
    return [[value and round(value, decimals) + 0.0 for value in row] for row in rows]
