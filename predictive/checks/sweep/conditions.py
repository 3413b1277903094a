"""The main runs and controls of one function at the points of a sweep, each run once."""

from collections.abc import Sequence
from typing import NamedTuple

from predictive.checks.core.declaration import (
    Declaration,
    Params,
    format_rival_name,
    get_function_name,
)
from predictive.checks.core.errors import CheckError
from predictive.checks.core.evaluation import build_condition
from predictive.checks.core.results import Series
from predictive.checks.core.sampling import split_into_calls
from predictive.checks.core.series import merge_series_blocks, summarize_series
from predictive.checks.core.verdict import Condition
from predictive.checks.execution.check_plan import create_tasks, explain_failure
from predictive.checks.execution.protocol import DependencyTrace, TaskFailure, TaskResult
from predictive.checks.execution.scheduler import Plan, TaskGroup
from predictive.checks.sweep.details import compact_series, count_values
from predictive.checks.sweep.space import serialize_point

MAX_RETAINED_VALUE_COUNT = 1_000_000  # the replicates and plotted values that are held for reuse
_IMPORT_TIMEOUT_SECONDS = 60.0


class Setting(NamedTuple):
    """A condition at `point`, on `sample_size` seeds. `control_index` is None for the main run."""

    point: Params
    control_index: int | None
    sample_size: int
    first_block: int = 0  # of the random streams; only the check's own streams are plotted


class ConditionSample(NamedTuple):
    """The judged measures and the plots of one condition."""

    estimators: Condition
    series: tuple[Series, ...]


class _Key(NamedTuple):
    check_name: str
    control_index: int | None
    point_text: str  # without the parameters that the control overrides
    sample_size: int
    first_block: int


class ConditionRunner:
    """Runs the conditions of the function in the file `path`, for all of its rival models."""

    def __init__(self, path: str, seed: int) -> None:
        self._path, self._seed = path, seed
        self.trace = DependencyTrace()
        self.has_crashed = False  # then the dependencies of some call are unknown
        self.absent_data_failure: TaskFailure | None = None
        self._outcomes: dict[_Key, ConditionSample | TaskFailure | TaskResult] = {}
        self._retained_value_count = 0

    def run_settings(
        self, name: str, declaration: Declaration, settings: Sequence[Setting]
    ) -> Plan[list[ConditionSample | TaskFailure]]:
        """Return the outcome of each of `settings` of the check `name`."""
        keys = [_get_key(name, declaration, setting) for setting in settings]
        if self._retained_value_count > MAX_RETAINED_VALUE_COUNT:
            self._outcomes = {key: self._outcomes[key] for key in keys if key in self._outcomes}
            self._retained_value_count = 0
        missing = {
            key: setting.point
            for key, setting in zip(keys, settings, strict=True)
            if key not in self._outcomes
        }
        groups = yield [self._create_group(declaration, *item) for item in missing.items()]
        for key, results in zip(missing, groups, strict=True):
            for result in results:
                self.trace.merge_trace(result.trace)
                self.has_crashed |= not result.trace.fingerprints
                if result.failure and result.failure.absent_data:
                    self.absent_data_failure = result.failure
            self._outcomes[key] = outcome = _summarize_calls(declaration, results)
            if isinstance(outcome, ConditionSample):
                self._retained_value_count += key.sample_size + count_values(outcome.series)
            results.clear()
        return [
            explain_failure(declaration, name, outcome)
            if isinstance(outcome := self._outcomes[key], TaskResult)
            else outcome
            for key in keys
        ]

    def _create_group(self, declaration: Declaration, key: _Key, point: Params) -> TaskGroup:
        tasks = create_tasks(
            self._path,
            (key.check_name, key.control_index),
            declaration,
            self._seed,
            split_into_calls(key.sample_size, declaration.batch),
            point=point,
            first_block=key.first_block,
            collects_series=not key.first_block,
        )
        return TaskGroup(tasks, declaration.timeout, _IMPORT_TIMEOUT_SECONDS)


def _get_key(name: str, declaration: Declaration, setting: Setting) -> _Key:
    """Return a key that is equal for the settings that make the same calls."""
    point, index = setting.point, setting.control_index
    if index is not None:
        overrides = declaration.controls[index]
        rival_index = index - len(declaration.controls) + len(declaration.rivals)
        if rival_index >= 0 and overrides.keys().isdisjoint(point):  # the rival's own main run
            name = format_rival_name(get_function_name(name), declaration.rivals[rival_index])
            index = None
        point = {key: value for key, value in point.items() if key not in overrides}
    return _Key(name, index, serialize_point(point), setting.sample_size, setting.first_block)


def _summarize_calls(
    declaration: Declaration, results: Sequence[TaskResult]
) -> ConditionSample | TaskFailure | TaskResult:
    """Return the sample in `results`, the reason why it is invalid, or the call that failed."""
    if results[0].failure:
        return results[0]
    calls = [
        {name: values for name, values in result.values.items() if name in declaration.regions}
        for result in results
    ]
    try:
        blocks = results[0].series_blocks
        for result in results[1:]:
            blocks = merge_series_blocks(blocks, result.series_blocks)
        series = tuple(compact_series(summarize_series(block)) for block in blocks)
        return ConditionSample(build_condition(declaration, calls), series)
    except CheckError as error:
        return TaskFailure.from_check_error(error)
