"""A sweep as a plan: map a check's verdict, refine its boundary, and find the nearest failure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from predictive.checks.core.declaration import CheckDefinition, Declaration, Params
from predictive.checks.core.parameters import MAX_SWEEP_POINT_COUNT
from predictive.checks.core.results import CheckResult, Sweep, SweepPoint, SweepStage, Verdict
from predictive.checks.execution.protocol import DependencyTrace, PlanResult
from predictive.checks.execution.scheduler import Plan
from predictive.checks.sweep.conditions import ConditionRunner
from predictive.checks.sweep.sampler import PointSampler
from predictive.checks.sweep.space import ParameterSpace, serialize_point

_MAX_CANDIDATE_COUNT = 12  # failing points that are tried on fresh seeds
_SEARCH_ANGLES_RADIANS = (0.5, 0.25, 0.12)  # how far the search looks around a failing point


def create_sweep_plans(
    definitions: Iterable[CheckDefinition], results: Mapping[str, CheckResult]
) -> Iterator[Plan[Any]]:
    """Yield a plan for each function, which gives a `PlanResult` for each of its checks."""
    for _, rivals in groupby(definitions, lambda definition: definition.function_name):
        yield _plan_function([(definition, results[definition.name]) for definition in rivals])


def _plan_function(
    checks: Sequence[tuple[CheckDefinition, CheckResult]],
) -> Plan[list[Plan[PlanResult[Sweep]]]]:
    """Sweep the rival models of one function in turn, since each is a control of the others."""
    runner = ConditionRunner(checks[0][0].path, checks[0][1].seed)
    plans = []
    for definition, result in checks:
        runner.trace.merge_trace(DependencyTrace(dict(result.run_info.used)))
        sweep = yield from _run_sweep(runner, result)
        plans.append(_return_sweep(definition, sweep, runner))
    return plans


def _return_sweep(
    definition: CheckDefinition, sweep: Sweep, runner: ConditionRunner
) -> Plan[PlanResult[Sweep]]:
    yield from ()
    has_failed = runner.has_crashed or bool(sweep.error)
    return PlanResult(definition, sweep, runner.trace, has_failed=has_failed)


def _run_sweep(runner: ConditionRunner, result: CheckResult) -> Plan[Sweep]:
    declaration = result.declaration
    if declaration is None or result.verdict == "error":
        sweep = Sweep(result.name, result.seed, declaration.vary if declaration else {}, {})
        return replace(sweep, error=result.reason, public_error=result.public_reason)
    search = _BoundarySearch(PointSampler(runner, result), declaration, result)
    yield from search.map_verdicts()
    counterexample = yield from search.find_nearest_failure()
    # The cached result at the defaults can outlive its dataset. Errors at the other points then
    # say nothing about their settings.
    if failure := runner.absent_data_failure:
        sweep = Sweep(result.name, result.seed, declaration.vary, {})
        return replace(sweep, error=failure.reason, public_error=failure.public_reason)
    points = tuple(search.points.values())
    return Sweep(
        result.name, result.seed, declaration.vary, search.space.defaults, points, counterexample
    )


class _BoundarySearch:
    def __init__(
        self, sampler: PointSampler, declaration: Declaration, result: CheckResult
    ) -> None:
        self._sampler, self._is_exact = sampler, declaration.exact
        self.space = ParameterSpace(declaration.vary, declaration.defaults)
        self.points: dict[str, SweepPoint] = {}
        self._confirmed: dict[str, bool] = {}
        if (origin := self.space.origin) == self.space.defaults:
            measures = {name: result.measures[name] for name in declaration.regions}
            point = SweepPoint(origin, result.verdict, result.reason, measures, "defaults")
            self.points[serialize_point(origin)] = replace(point, sample_size=result.sample_size)

    def map_verdicts(self) -> Plan[None]:
        """Evaluate the initial points, then bisect each edge whose ends differ in verdict."""
        yield from self._visit(self.space.list_initial_points(is_exact=self._is_exact), "grid")
        edges = list(self.space.iter_neighbors([point.params for point in self.points.values()]))
        while edges and len(self.points) < MAX_SWEEP_POINT_COUNT:
            splits = [
                (start, middle, end)
                for start, end in edges
                if len({self._get_verdict(start), self._get_verdict(end)} - {"error"}) == 2
                and (middle := self.space.find_midpoint(start, end))
            ]
            # Between two points that the pilot seeds left undecided, they would be wasted.
            close_points = [
                middle
                for start, middle, end in splits
                if all(self._sampler.has_full_sample(self._get_point(p)) for p in (start, end))
            ]
            yield from self._visit([middle for _, middle, _ in splits], "refined", close_points)
            edges = [edge for a, middle, b in splits for edge in ((a, middle), (middle, b))]

    def find_nearest_failure(self) -> Plan[Params | None]:
        distance = self.space.compute_distance
        failing = [point.params for point in self.points.values() if point.verdict == "unsupported"]
        candidates = sorted(failing, key=distance)[:_MAX_CANDIDATE_COUNT]
        if (nearest := (yield from self._find_confirmed_failure(candidates))) is None:
            return None
        nearest = yield from self._bisect_boundary(nearest)
        for angle in _SEARCH_ANGLES_RADIANS if len(self.space.axes) > 1 else ():
            while len(self.points) < MAX_SWEEP_POINT_COUNT:
                candidates = sorted(self.space.list_nearer_points(nearest, angle), key=distance)
                yield from self._visit(candidates, "refined")
                if (nearer := (yield from self._find_confirmed_failure(candidates))) is None:
                    break
                nearest = yield from self._bisect_boundary(nearer)
        return nearest

    def _bisect_boundary(self, failing: Params) -> Plan[Params]:
        """Return the last failing point on the line from `failing` to the defaults."""
        passing = max(
            (
                point.params
                for key, point in self.points.items()
                if self.space.is_on_segment(point.params, failing)
                and not self._confirmed.get(key, point.verdict == "unsupported")
            ),
            key=self.space.compute_distance,
            default=self.space.origin,
        )
        while middle := self.space.find_midpoint(passing, failing):
            yield from self._visit([middle], "refined")
            if (yield from self._find_confirmed_failure([middle])):
                failing = middle
            else:
                passing = middle
        return failing

    def _find_confirmed_failure(self, points: Iterable[Params]) -> Plan[Params | None]:
        """Return the first of `points` that is unsupported, and is so again on fresh seeds."""
        for point in points:
            if self._get_verdict(point) != "unsupported":
                continue
            if (key := serialize_point(point)) not in self._confirmed:
                self._confirmed[key] = yield from self._sampler.confirm_failure(self.points[key])
            if self._confirmed[key]:
                return point
        return None

    def _get_point(self, point: Params) -> SweepPoint:
        return self.points[serialize_point(point)]

    def _get_verdict(self, point: Params) -> Verdict:
        return self._get_point(point).verdict

    def _visit(
        self, points: Iterable[Params], stage: SweepStage, close_points: Sequence[Params] = ()
    ) -> Plan[None]:
        new = {key: point for point in points if (key := serialize_point(point)) not in self.points}
        results = yield from self._sampler.evaluate_points(list(new.values()), close_points)
        self.points |= {k: replace(p, stage=stage) for k, p in zip(new, results, strict=True)}
