"""The result of a check at any setting of its varied parameters."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from predictive.checks.core.declaration import Params
from predictive.checks.core.evaluation import build_result, share_clustering
from predictive.checks.core.results import CheckResult, SweepPoint
from predictive.checks.core.sampling import split_into_calls
from predictive.checks.core.series import BAND_ROW_COUNT
from predictive.checks.core.verdict import compute_main_verdict
from predictive.checks.execution.check_plan import VALIDATION_BLOCK_OFFSET
from predictive.checks.execution.protocol import TaskFailure
from predictive.checks.execution.scheduler import Plan
from predictive.checks.sweep.conditions import (
    MAX_RETAINED_VALUE_COUNT,
    ConditionRunner,
    ConditionSample,
    Setting,
)
from predictive.checks.sweep.details import count_values, encode_details
from predictive.checks.sweep.space import serialize_point
from predictive.stats.types import ALPHA

# A point first runs a few seeds at a stricter level, and all of them only if that is undecided.
# So do its controls, even where the main run needs all. That is sound only for intervals that are
# valid at any sample size.
PILOT_SEED_COUNT = 64
PILOT_ALPHA = 0.01
_EXACT_METHODS = ("clopper-pearson", "gaffke", "order-statistic")
_MAX_UNSUMMARIZED_VALUE_COUNT = 30_000_000  # of the plots of the points that run together

type _Outcome = ConditionSample | TaskFailure


class PointSampler:
    """Runs the points of one check. `result` is the check's result at its defaults."""

    def __init__(self, runner: ConditionRunner, result: CheckResult) -> None:
        assert result.declaration
        self._runner, self._result, self._declaration = runner, result, result.declaration
        self._sample_size = result.sample_size if self._declaration.is_replicated else 1
        self._first_size = PILOT_SEED_COUNT if self._allows_pilot() else self._sample_size

    def evaluate_points(
        self, points: Sequence[Params], close_points: Sequence[Params] = ()
    ) -> Plan[list[SweepPoint]]:
        """Return the result at each of `points`. Those in `close_points` skip the pilot seeds."""
        close_keys = set(map(serialize_point, close_points))
        decided: dict[int, SweepPoint] = {}
        for chunk in itertools.batched(range(len(points)), self._get_chunk_size(), strict=False):
            sizes = {
                index: self._sample_size
                if serialize_point(points[index]) in close_keys
                else self._first_size
                for index in chunk
            }
            while sizes:
                settings = [Setting(points[index], None, size) for index, size in sizes.items()]
                results = yield from self._evaluate_settings(settings)
                decided |= {i: point for i, point in zip(sizes, results, strict=True) if point}
                sizes = {index: self._sample_size for index in sizes if index not in decided}
        return [decided[index] for index in range(len(points))]

    def evaluate_point(self, point: Params) -> Plan[SweepPoint]:
        """Return the result at `point` with least delay: its controls run beside the main run."""
        indices = (None, *range(len(self._declaration.controls)))
        yield from self._run([Setting(point, index, self._first_size) for index in indices])
        [result] = yield from self.evaluate_points([point])
        return result

    def has_full_sample(self, point: SweepPoint) -> bool:
        return point.sample_size >= self._sample_size

    def confirm_failure(self, point: SweepPoint) -> Plan[bool]:
        """Return True if the prediction fails at `point` on fresh seeds too.

        The defaults need no confirmation: they were not selected from many points.
        """
        if not self._declaration.is_replicated or point.stage == "defaults":
            return True
        is_close = self.has_full_sample(point)
        for size in sorted(
            {self._sample_size if is_close else self._first_size, self._sample_size}
        ):
            [main] = yield from self._run(
                [Setting(point.params, None, size, VALIDATION_BLOCK_OFFSET)]
            )
            if isinstance(main, TaskFailure):
                return False
            verdict = compute_main_verdict(
                self._declaration, main.estimators, self._get_alpha(size)
            )
            if verdict and verdict[0] == "unsupported" and self._is_valid_sample(main, size):
                return True
        return False

    def _allows_pilot(self) -> bool:
        declaration = self._declaration
        return self._sample_size > PILOT_SEED_COUNT and all(
            not region.published
            and self._result.measures[name].method in _EXACT_METHODS
            # Numbers that are all 0 or 1 at the defaults can take other values elsewhere.
            and (self._sample_size == declaration.seeds or name in declaration.limits)
            for name, region in declaration.regions.items()
        )

    def _get_alpha(self, sample_size: int) -> float:
        return ALPHA if sample_size == self._sample_size else PILOT_ALPHA

    def _is_valid_sample(self, sample: ConditionSample, sample_size: int) -> bool:
        """Return False for pilot seeds whose intervals are not valid at every sample size."""
        return sample_size == self._sample_size or all(
            estimator.estimate.method in _EXACT_METHODS for estimator in sample.estimators.values()
        )

    def _get_chunk_size(self) -> int:
        """Return how many points may run together in bounded memory."""
        result = self._result
        conditions = filter(None, (result.main, *result.controls))
        plotted_count = sum(count_values(condition.series) for condition in conditions)
        row_count = 2 * result.call_count + min(self._sample_size, BAND_ROW_COUNT)
        plot_limit = _MAX_UNSUMMARIZED_VALUE_COUNT // (plotted_count * row_count + 1)
        return max(1, min(plot_limit, MAX_RETAINED_VALUE_COUNT // max(result.sample_size, 1)))

    def _evaluate_settings(self, settings: Sequence[Setting]) -> Plan[list[SweepPoint | None]]:
        """Return the point of each main run in `settings`, or None if it needs all the seeds."""
        mains = yield from self._run(settings)
        points = [_build_error_point(s.point, [m]) for s, m in zip(settings, mains, strict=True)]
        indices = range(len(self._declaration.controls))
        for control_size in sorted({self._first_size, self._sample_size}):
            pending = {
                index: main
                for index, (setting, main) in enumerate(zip(settings, mains, strict=True))
                if isinstance(main, ConditionSample)
                and not points[index]
                and control_size <= setting.sample_size
                and self._is_main_run_sufficient(main, setting.sample_size)
            }
            outcomes = yield from self._run(
                [Setting(settings[i].point, j, control_size) for i in pending for j in indices]
            )
            remaining = iter(outcomes)
            for index, main in pending.items():
                controls = [next(remaining) for _ in indices]
                points[index] = self._build_point(settings[index], main, controls, control_size)
        return points

    def _is_main_run_sufficient(self, main: ConditionSample, sample_size: int) -> bool:
        """Return False if more seeds could change what `main` contributes to the verdict."""
        if sample_size == self._sample_size:
            return True
        declaration = self._declaration
        verdict = compute_main_verdict(declaration, main.estimators, PILOT_ALPHA)
        return self._is_valid_sample(main, sample_size) and (
            verdict is None
            or verdict[0] == "unsupported"
            or any(
                main.estimators[name].locate(region, PILOT_ALPHA) == "outside"
                for name, region in declaration.requires.items()
            )
        )

    def _build_point(
        self,
        setting: Setting,
        main: ConditionSample,
        outcomes: Sequence[_Outcome],
        control_size: int,
    ) -> SweepPoint | None:
        """Judge `main` with the `outcomes` of its controls. Return None if they need more seeds."""
        declaration, size = self._declaration, setting.sample_size
        controls = [outcome for outcome in outcomes if isinstance(outcome, ConditionSample)]
        estimators = share_clustering(main.estimators, [control.estimators for control in controls])
        if compute_main_verdict(declaration, estimators, self._get_alpha(size)):
            # The controls are only displayed, so one that fails to run changes no verdict.
            if not self._is_main_run_sufficient(main._replace(estimators=estimators), size):
                return None
            if len(controls) < len(outcomes):
                declaration, controls = replace(declaration, controls=(), rivals=()), []
        elif len(controls) < len(outcomes):
            return _build_error_point(setting.point, outcomes)
        elif control_size < self._sample_size and not self._are_controls_decided(controls):
            return None
        result = build_result(
            self._result.name,
            declaration,
            self._result.seed,
            [sample.estimators for sample in (main, *controls)],
            [sample.series for sample in (main, *controls)],
            split_into_calls(size, declaration.batch),
        )
        return SweepPoint(
            setting.point,
            result.verdict,
            result.reason,
            {name: result.measures[name] for name in declaration.regions},
            sample_size=result.sample_size,
            details=encode_details(result),
        )

    def _are_controls_decided(self, controls: Sequence[ConditionSample]) -> bool:
        """Return True if `controls`, on pilot seeds, settle the verdict at `PILOT_ALPHA`.

        They do if each prediction has one outside its region, or if one has them all inside. A
        control that only differs from the main run may prove to be inside on more seeds.
        """
        positions = [
            {control.estimators[name].locate(region, PILOT_ALPHA) for control in controls}
            for name, region in self._declaration.predicts.items()
        ]
        return all(self._is_valid_sample(control, PILOT_SEED_COUNT) for control in controls) and (
            all("outside" in group for group in positions) or {"inside"} in positions
        )

    def _run(self, settings: Sequence[Setting]) -> Plan[list[_Outcome]]:
        return self._runner.run_settings(self._result.name, self._declaration, settings)


def _build_error_point(point: Params, outcomes: Sequence[_Outcome]) -> SweepPoint | None:
    """Return the point for the first failure in `outcomes`, or None if there is none."""
    for outcome in outcomes:
        if isinstance(outcome, TaskFailure):
            return SweepPoint(point, "error", outcome.reason, public_reason=outcome.public_reason)
    return None
