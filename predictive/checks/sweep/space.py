"""The space that a sweep explores. Distances are in units of each parameter's range."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from predictive.checks.core.declaration import Axis, Params
from predictive.checks.core.parameters import MAX_SWEEP_POINT_COUNT

RESOLUTION = 0.01
# Points along a range, by whether the check is exact and by how many parameters vary (3 or more).
_GRID_STEP_COUNTS = {
    (False, 1): 11,
    (False, 2): 5,
    (False, 3): 5,
    (True, 1): 21,
    (True, 2): 9,
    (True, 3): 9,
}
_SOBOL_POINT_COUNTS = {False: 64, True: 256}


def serialize_point(point: Params) -> str:
    return json.dumps(point, sort_keys=True)


def _match_default(axis: Axis, default: Any) -> Any:
    """Return `default` as `axis` spells it, so that 1 and 1.0 are one point."""
    if axis.values is None:
        return default if axis.integer else float(default)
    same_kind = (v for v in axis.values if isinstance(v, bool) == isinstance(default, bool))
    return next((value for value in same_kind if value == default), default)


class ParameterSpace:
    def __init__(self, axes: Mapping[str, Axis], defaults: Params) -> None:
        self.axes = axes
        self.defaults = {name: _match_default(axis, defaults[name]) for name, axis in axes.items()}
        self.ranges = [name for name, axis in axes.items() if axis.values is None]

    @property
    def origin(self) -> Params:
        """The point nearest to the defaults."""
        return {
            name: min(axis.values, key=lambda value: abs(self._compute_offset(name, value)))
            if axis.values
            else self._snap_value(name, self.defaults[name])
            for name, axis in self.axes.items()
        }

    def list_initial_points(self, *, is_exact: bool) -> list[Params]:
        """Return the points to evaluate first. Each parameter has a line through the defaults.

        They are a grid for one or two parameters, or for few listed values; otherwise those lines
        and Sobol points. The defaults themselves are left out, since the check has run there.
        """
        step_count = _GRID_STEP_COUNTS[is_exact, min(len(self.axes), 3)]
        ticks = {name: self._list_ticks(name, step_count) for name in self.axes}
        grid_size = math.prod(map(len, ticks.values()))
        if len(self.axes) <= 2 or (not self.ranges and grid_size <= _SOBOL_POINT_COUNTS[is_exact]):
            rows = itertools.product(*ticks.values())
            points = [dict(zip(self.axes, row, strict=True)) for row in rows]
        else:
            points = self._list_sobol_points(is_exact=is_exact)
            max_tick_count = (MAX_SWEEP_POINT_COUNT - len(points)) // len(ticks)
            for name, values in ticks.items():
                stride = math.ceil(len(values) / max_tick_count)
                points += [self.defaults | {name: value} for value in values[::stride]]
        default_key = serialize_point(self.defaults)
        return [point for point in points if serialize_point(point) != default_key]

    def _list_ticks(self, name: str, step_count: int) -> list[Any]:
        """Return the listed values of `name` or `step_count` in its range, and its default."""
        fractions = (step / (step_count - 1) for step in range(step_count))
        ticks = self.axes[name].values or [self._interpolate(name, f) for f in fractions]
        return list({json.dumps(tick): tick for tick in (*ticks, self.defaults[name])}.values())

    def _list_sobol_points(self, *, is_exact: bool) -> list[Params]:
        from scipy.stats import qmc

        rows = (
            qmc.Sobol(len(self.axes), scramble=False).random(_SOBOL_POINT_COUNTS[is_exact]).tolist()
        )
        half_step = 0.5 / _SOBOL_POINT_COUNTS[is_exact]
        return [
            {
                name: self._interpolate(name, fraction + half_step)
                for name, fraction in zip(self.axes, row, strict=True)
            }
            for row in rows
        ]

    def iter_neighbors(self, points: Sequence[Params]) -> Iterator[tuple[Params, Params]]:
        """Yield the pairs that differ along one range alone, with no point between them."""
        for name in self.ranges:
            lines: dict[str, list[Params]] = {}
            for point in points:
                lines.setdefault(serialize_point(point | {name: None}), []).append(point)
            for line in lines.values():
                yield from itertools.pairwise(sorted(line, key=lambda point: point[name]))

    def find_midpoint(self, a: Params, b: Params) -> Params | None:
        """Return the midpoint, with the listed values of `b`; None within `RESOLUTION`."""
        # A default outside its range is kept only where both ends have it.
        names = [name for name in self.ranges if a[name] != b[name]]
        start, end = ({n: self._snap_value(n, point[n]) for n in names} for point in (a, b))
        gap = math.hypot(
            *(self._compute_offset(n, start[n]) - self._compute_offset(n, end[n]) for n in names)
        )
        middle = b | {name: self._snap_value(name, (start[name] + end[name]) / 2) for name in names}
        is_distinct = all(any(middle[n] != point[n] for n in names) for point in (start, end))
        return middle if gap > RESOLUTION and is_distinct else None

    def compute_distance(self, point: Params) -> float:
        """Return the distance of `point` from the defaults."""
        return math.hypot(*(self._compute_offset(name, value) for name, value in point.items()))

    def is_on_segment(self, point: Params, end_point: Params) -> bool:
        """Return True if `point` lies on the straight line from the origin to `end_point`."""
        if any(point[name] != end_point[name] for name in self.axes if name not in self.ranges):
            return False
        a, b, c = (
            [self._compute_offset(n, p[n]) for n in self.ranges]
            for p in (self.origin, point, end_point)
        )
        return math.isclose(math.dist(a, b) + math.dist(b, c), math.dist(a, c), abs_tol=1e-9)

    def list_nearer_points(self, point: Params, angle: float) -> list[Params]:
        """Return points within `angle` of `point` that are slightly nearer to the defaults."""
        origin = self.origin
        offsets = {name: self._compute_offset(name, point[name]) for name in self.ranges}
        radius = math.hypot(*offsets.values()) - RESOLUTION / 2
        candidates = [point | {name: origin[name]} for name in self.axes]
        for name, sign in itertools.product(self.ranges, (-1, 1)):
            rotated = offsets | {name: offsets[name] + sign * angle * radius}
            scale = radius / (math.hypot(*rotated.values()) or 1)
            candidates.append(
                point | {n: self._apply_offset(n, o * scale) for n, o in rotated.items()}
            )
        return [
            other
            for other in candidates
            if self.compute_distance(other) < self.compute_distance(point)
        ]

    def _get_range(self, name: str) -> tuple[float, float]:
        axis = self.axes[name]
        ends: list[Any] = axis.values or [axis.low, axis.high]
        return min(ends), max(ends)

    def _compute_offset(self, name: str, value: Any) -> float:
        """Return the signed distance from the default. Non-numeric values are 1 apart."""
        default = self.defaults[name]
        if not all(type(v) in (int, float) for v in (default, *(self.axes[name].values or ()))):
            return float(value != default)
        low, high = self._get_range(name)
        return float((value - default) / ((high - low) or 1))

    def _apply_offset(self, name: str, offset: float) -> Any:
        low, high = self._get_range(name)
        return self._snap_value(name, self.defaults[name] + offset * (high - low))

    def _interpolate(self, name: str, fraction: float) -> Any:
        if values := self.axes[name].values:
            return values[min(int(fraction * len(values)), len(values) - 1)]
        low, high = self._get_range(name)
        return self._snap_value(name, low + fraction * (high - low))

    def _snap_value(self, name: str, number: float) -> Any:
        """Return the nearest value that the parameter can take, rounded to its resolution."""
        low, high = self._get_range(name)
        if self.axes[name].integer:
            number = round(number)
        elif number not in (low, high, self.defaults[name]):
            number = round(number, 3 - math.floor(math.log10(high - low)))
        return type(low)(min(max(number, low), high))
