"""Plots: collected from a check one call at a time, then summarized over all its replicates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from predictive.checks.core.errors import CheckError
from predictive.checks.core.parameters import serialize_parameter
from predictive.checks.core.results import Series, SeriesLine

type Floats = NDArray[np.float64]

MAX_SERIES_COUNT = 50
MAX_LINE_COUNT = 50
MAX_VALUE_COUNT = 50_000
MAX_SCATTER_POINT_COUNT = 2_000
BAND_ROW_COUNT = 1_024  # the replicates from which percentile bands are computed
_KINDS = ("curve", "bars", "heatmap", "scatter")


@dataclass(frozen=True)
class SeriesLayer:
    """One line or heat map over some replicates: sums and counts of finite values, and the rows."""

    total: Floats
    count: NDArray[np.int64]
    rows: tuple[Floats, ...] = ()


@dataclass(frozen=True)
class SeriesBlock:
    """The part of a series from one or more calls. `metadata` has everything but the values."""

    metadata: Series
    layers: dict[str, SeriesLayer]

    @property
    def byte_count(self) -> int:
        return sum(layer.total.nbytes + layer.count.nbytes for layer in self.layers.values())

    def drop_rows(self) -> SeriesBlock:
        """Return a copy with only what the mean needs."""
        layers = {label: replace(layer, rows=()) for label, layer in self.layers.items()}
        return SeriesBlock(self.metadata, layers)


def create_series_block(
    metadata: Series, values: Any, x: Any, y: Any, row_count: int | None
) -> SeriesBlock:
    """Validate the arguments of `Run.series`. A `row_count` of None allows any number."""
    context, kind = f"Series {metadata.title!r}", metadata.kind
    if kind not in _KINDS:
        raise CheckError(f"{context}: invalid `kind` {kind!r}; expected one of {_KINDS}.")
    rank, max_count = (2, 1) if kind == "heatmap" else (1, MAX_LINE_COUNT)
    labeled = values if isinstance(values, Mapping) else {"": values}
    if not 1 <= len(labeled) <= max_count:
        raise CheckError(f"{context} has {len(labeled)} arrays; a {kind} takes 1 to {max_count}.")
    arrays = {str(label): np.asarray(array, dtype=float) for label, array in labeled.items()}
    if kind == "scatter":
        return _create_scatter_block(metadata, arrays, x)
    shape = next(iter(arrays.values())).shape[-rank:]
    for array in arrays.values():
        rows_shape = (row_count or len(array), *shape) if array.ndim else None
        if len(shape) != rank or not array.size or array.shape not in (shape, rows_shape):
            expected = "(run.n, Y, X) or (Y, X)" if rank == 2 else "(run.n, T) or (T,), with one T"
            size = f"; run.n is {row_count}" if row_count else ""
            raise CheckError(f"{context} has shape {array.shape}, not {expected}{size}.")
    if len(arrays) * math.prod(shape) > MAX_VALUE_COUNT:
        raise CheckError(f"{context} has over {MAX_VALUE_COUNT:,} points. Downsample it.")
    metadata = replace(
        metadata,
        x=_validate_ticks(f"{context}: `x`", x, shape[-1]),
        y=_validate_ticks(f"{context}: `y`", y, shape[0]) if rank == 2 else [],
    )
    return SeriesBlock(metadata, {k: _create_layer(array, shape) for k, array in arrays.items()})


def merge_series_blocks(
    earlier: Sequence[SeriesBlock], later: Sequence[SeriesBlock]
) -> list[SeriesBlock]:
    """Combine the series of two sets of calls, in memory that does not grow with their number."""
    if list(map(_get_outline, earlier)) != list(map(_get_outline, later)):
        raise CheckError("Every call of a check must plot the same series, labels and lengths.")
    return [_merge_blocks(first, second) for first, second in zip(earlier, later, strict=True)]


def summarize_series(block: SeriesBlock) -> Series:
    counts = np.concatenate([layer.count.ravel() for layer in block.layers.values()])
    metadata = replace(block.metadata, row_count=int(min(counts[counts > 0], default=1)))
    lines = []
    for label, layer in block.layers.items():
        mean = layer.total / np.where(layer.count, layer.count, np.nan)
        if metadata.kind == "heatmap":
            return replace(metadata, grid=[_round_values(row) for row in mean])
        lines.append(SeriesLine(label, _round_values(mean), *_compute_band(layer.rows)))
    return replace(metadata, lines=tuple(lines))


def _validate_ticks(context: str, ticks: Any, size: int) -> list[Any]:
    values = list(range(size)) if ticks is None else serialize_parameter(list(ticks))
    if len(values) != size or not all(isinstance(value, int | float | str) for value in values):
        raise CheckError(f"{context} must be {size} numbers or names, to match the values.")
    return values


def _create_scatter_block(metadata: Series, arrays: dict[str, Floats], x: Any) -> SeriesBlock:
    positions = np.asarray([] if x is None else x, dtype=float)
    if positions.ndim != 1 or any(array.shape != positions.shape for array in arrays.values()):
        raise CheckError(
            f"Series {metadata.title!r}: a scatter plot needs `x` and `values` of one length, with "
            "one number for each point."
        )
    # An even subsample, since the points of a data set are often sorted.
    indices = np.flatnonzero(np.isfinite(positions))
    indices = indices[:: max(1, math.ceil(len(indices) / MAX_SCATTER_POINT_COUNT))]
    layers = {k: _create_layer(array[indices], indices.shape) for k, array in arrays.items()}
    return SeriesBlock(replace(metadata, x=_round_values(positions[indices])), layers)


def _create_layer(array: Floats, shape: tuple[int, ...]) -> SeriesLayer:
    rows = array[np.newaxis] if array.shape == shape else array
    is_finite = np.isfinite(rows)
    has_band = len(shape) == 1 and array.ndim == 2
    return SeriesLayer(
        rows.sum(axis=0, where=is_finite),
        is_finite.sum(axis=0),
        (np.where(is_finite, rows, np.nan)[:BAND_ROW_COUNT],) if has_band else (),
    )


def _get_outline(block: SeriesBlock) -> list[Any]:
    is_scatter = block.metadata.kind == "scatter"
    layers = [(k, is_scatter or layer.total.shape) for k, layer in block.layers.items()]
    return [block.metadata.title, *layers]


def _merge_blocks(first: SeriesBlock, second: SeriesBlock) -> SeriesBlock:
    pairs = {label: (layer, second.layers[label]) for label, layer in first.layers.items()}
    if first.metadata.kind != "scatter":
        layers = {
            label: SeriesLayer(a.total + b.total, a.count + b.count, a.rows + b.rows)
            for label, (a, b) in pairs.items()
        }
        return SeriesBlock(first.metadata, layers)
    x = (first.metadata.x + second.metadata.x)[:MAX_SCATTER_POINT_COUNT]
    layers = {
        label: SeriesLayer(
            np.concatenate([a.total, b.total])[: len(x)],
            np.concatenate([a.count, b.count])[: len(x)],
        )
        for label, (a, b) in pairs.items()
    }
    return SeriesBlock(replace(first.metadata, x=x), layers)


def _compute_band(row_blocks: Sequence[Floats]) -> list[list[float | None]]:
    """Return the 5th and 95th percentiles, or nothing for one row or for yes/no values."""
    if sum(map(len, row_blocks)) < 2:
        return []
    rows = np.concatenate(row_blocks)
    is_gap = np.isnan(rows)
    if (is_gap | (rows == 0) | (rows == 1)).all():
        return []
    # This interpolates as `np.nanpercentile` does, several times faster. Gaps are sorted last.
    rows.sort(axis=0)
    ranks = np.outer([0.05, 0.95], np.maximum(len(rows) - is_gap.sum(axis=0) - 1, 0))
    low, high = (np.take_along_axis(rows, f(ranks).astype(int), 0) for f in (np.floor, np.ceil))
    return [_round_values(edge) for edge in low + (high - low) * (ranks % 1)]


def _round_values(values: Floats) -> list[float | None]:
    return [float(f"{value:.6g}") if math.isfinite(value) else None for value in values.tolist()]
