"""Validation of the options of `@check`, and the parameters of each condition."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

from predictive.checks.core.declaration import (
    BASES,
    DATA_BASIS,
    DEFAULT_SEED_COUNT,
    DEFAULT_UNIT,
    MAX_SEED_COUNT,
    RERUN_POLICIES,
    Declaration,
    Params,
    format_rival_name,
)
from predictive.checks.core.errors import CheckError
from predictive.checks.core.labels import validate_labels
from predictive.checks.core.parameters import (
    build_axes,
    get_parameter_defaults,
    is_finite_number,
    is_integer,
    require_known_parameters,
    serialize_parameter,
)
from predictive.stats.types import Region

CHECK_ATTRIBUTE = "__check__"
MAX_CONTROL_COUNT = 20
MAX_TIMEOUT_SECONDS = 2_000_000.0


@dataclass(frozen=True, kw_only=True)
class Check:
    """A function with the unvalidated options of `@check`. `rival` selects one of its targets."""

    function: Callable[..., Any]
    targets: Any
    predicts: Any
    control: Any
    requires: Any
    vary: Any
    seeds: Any
    batch: Any
    limits: Any
    interval: Any
    exact: Any
    timeout: Any
    inputs: Any
    basis: Any
    unit: Any
    rerun: Any
    labels: Any
    proportions: Any
    rival: str | None = None

    def expand_rivals(self, function_name: str) -> dict[str, Check]:
        """Return the checks that this function defines, by name: one for each rival, or itself."""
        if not isinstance(self.targets, Mapping):
            return {function_name: self}
        return {
            format_rival_name(function_name, target): replace(self, rival=target)
            for target in self.targets
        }

    def get_defaults(self) -> Params:
        """Return the parameters of the main run."""
        defaults = get_parameter_defaults(self.function)
        if self.rival is None:
            return defaults
        for target, params in self.targets.items():
            require_known_parameters(target, params, defaults)
        return defaults | dict(self.targets[self.rival])

    def get_controls(self) -> list[Params]:
        """Return each control's overrides: the declared ones, then those that give each rival."""
        controls = [self.control] if isinstance(self.control, Mapping) else self.control
        if not isinstance(controls, list | tuple | None):
            raise CheckError(f"Invalid `control` {controls!r}: expected a dict or a list of dicts.")
        if self.rival is None:
            return list(controls or ())
        defaults = get_parameter_defaults(self.function)
        resets = {name: defaults[name] for name in self.targets[self.rival]}
        return [*(controls or ()), *(resets | dict(self.targets[t]) for t in self._other_rivals)]

    def resolve_params(self, point: Params, control_index: int | None) -> Params:
        """Return the arguments of one call. A control's values override the sweep `point`'s.

        The point has serialized values, which are mapped back to those that `vary` lists.
        """
        params = self.get_defaults()
        for name, value in point.items():
            is_range = isinstance(self.vary[name], tuple)
            candidates = [value] if is_range else [*self.vary[name], params[name]]
            params[name] = next(c for c in candidates if serialize_parameter(c) == value)
        return params if control_index is None else params | self.get_controls()[control_index]

    def build_declaration(self) -> Declaration:
        """Return the options as plain data. Raises `CheckError` if any is invalid."""
        defaults = self.get_defaults()
        if not self.predicts:
            raise CheckError('A check must predict something: add predicts={"name": above(0.5)}.')
        self._validate_scalar_options()
        predicts = _validate_regions("predicts", self.predicts)
        requires = _validate_regions("requires", self.requires)
        _require_one_statistic_per_measure(predicts, requires)
        is_replicated = not self.exact and self.basis != DATA_BASIS
        return Declaration(
            targets=validate_strings("targets", self.rival or self.targets),
            predicts=predicts,
            controls=self._validate_controls(defaults),
            defaults=serialize_parameter(defaults),
            requires=requires,
            vary=build_axes(self.vary, self.function, defaults),
            seeds=int(self.seeds or DEFAULT_SEED_COUNT) if is_replicated else 1,
            exact=self.exact,
            timeout=float(self.timeout),
            inputs=None if self.inputs is None else _validate_inputs(self.inputs),
            basis=self.basis,
            has_default_seeds=is_replicated and self.seeds is None,
            batch=int(self.batch) if self.batch and is_replicated else None,
            limits=_validate_limits(self.limits),
            interval=self.interval,
            unit=self.unit or DEFAULT_UNIT,
            rivals=self._other_rivals,
            rerun=self.rerun,
            labels=validate_labels(self.labels),
            proportions=validate_strings("proportions", self.proportions),
        )

    @property
    def _other_rivals(self) -> tuple[str, ...]:
        return tuple(t for t in self.targets if t != self.rival) if self.rival else ()

    def _validate_scalar_options(self) -> None:
        def is_count(value: Any) -> bool:
            return value is None or (is_integer(value) and 1 <= value <= MAX_SEED_COUNT)

        count_range = f"an integer from 1 to {MAX_SEED_COUNT:,}"
        for option, is_valid, expected in (
            ("exact", isinstance(self.exact, bool), "True or False"),
            ("seeds", is_count(self.seeds), count_range),
            ("batch", is_count(self.batch), count_range),
            (
                "timeout",
                is_finite_number(self.timeout) and 0 < self.timeout <= MAX_TIMEOUT_SECONDS,
                f"seconds, above 0 and at most {MAX_TIMEOUT_SECONDS:,.0f}",
            ),
            ("basis", self.basis in BASES, f"one of {', '.join(BASES)}"),
            ("interval", self.interval in (None, "t"), '"t", or no `interval`'),
            ("rerun", self.rerun in RERUN_POLICIES, " or ".join(RERUN_POLICIES)),
            ("unit", isinstance(self.unit, str | None), 'a noun such as "participant"'),
        ):
            if not is_valid:
                value = getattr(self, option)
                raise CheckError(f"Invalid `{option}` {value!r}: expected {expected}.")
        if self.basis != DATA_BASIS:
            if self.unit is not None:
                raise CheckError('`unit` applies to observations: add basis="data", or remove it.')
        elif self.exact:
            raise CheckError(
                "Observations have sampling error, so a data check cannot be `exact`. Return one "
                "value per unit, run.bootstrap(...) or Estimate(...)."
            )
        elif self.seeds or self.batch:
            raise CheckError("A data check is called once: remove `seeds` and `batch`.")

    def _validate_controls(self, defaults: Params) -> tuple[Params, ...]:
        controls = self.get_controls()
        if not controls and self.basis != DATA_BASIS:
            raise CheckError(
                "A check needs a control: parameter values with which its prediction must fail, "
                'such as control={"learning_rate": 0}.'
            )
        if len(controls) > MAX_CONTROL_COUNT:
            raise CheckError(f"A check may have at most {MAX_CONTROL_COUNT} controls and rivals.")
        for control in controls:
            require_known_parameters("control", control, defaults)
            if not control:
                raise CheckError("A control or a rival must set at least one parameter.")
        return tuple(map(serialize_parameter, controls))


def get_check(function: Any) -> Check | None:
    """Return the check that `function` is, including any decorators applied around `@check`."""
    check = getattr(function, "__dict__", {}).get(CHECK_ATTRIBUTE)
    return replace(check, function=function) if isinstance(check, Check) else None


def validate_strings(option: str, value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(x, str) and x for x in items):
        raise CheckError(f"Invalid `{option}` {value!r}: expected a string or a list of strings.")
    return tuple(items)


def _validate_inputs(value: Any) -> tuple[str, ...]:
    patterns = validate_strings("inputs", value)
    for pattern in patterns:
        if "\\" in pattern and not PureWindowsPath(pattern).is_absolute():
            raise CheckError(f"Invalid `inputs` pattern {pattern}: write it with forward slashes.")
    return patterns


def _validate_regions(option: str, value: Any) -> dict[str, Region]:
    if not isinstance(value, Mapping):
        raise CheckError(f'`{option}` must be a dict such as {{"name": above(0.5)}}.')
    for name, region in value.items():
        if not isinstance(name, str) or not isinstance(region, Region) or region == Region():
            raise CheckError(
                f"`{option}` must map a measure's name to above(), below(), between(), median(), "
                f"quantile() or matches(), not {name!r} to {region!r}."
            )
    return dict(value)


def _require_one_statistic_per_measure(
    predicts: Mapping[str, Region], requires: Mapping[str, Region]
) -> None:
    for name in predicts.keys() & requires.keys():
        if len({(r.quantile, r.published) for r in (predicts[name], requires[name])}) > 1:
            raise CheckError(
                f"`predicts` and `requires` judge different statistics of {name}. "
                "Return the measure under two names."
            )


def _validate_limits(value: Any) -> dict[str, tuple[float | None, float | None]]:
    if not isinstance(value, Mapping):
        raise CheckError(f'Invalid `limits` {value!r}: expected a dict such as {{"name": (0, 1)}}.')
    limits = {}
    for name, pair in value.items():
        try:
            low, high = (
                infinity if end is None else end + 0.0
                for end, infinity in zip(pair, (-math.inf, math.inf), strict=True)
            )
        except TypeError, ValueError:
            low = high = math.nan
        if not isinstance(name, str) or not low < high:
            raise CheckError(
                f"Invalid `limits` {pair!r} for {name}: expected (low, high) with low < high. "
                "Use None for a side without a limit."
            )
        limits[name] = (
            float(low) if math.isfinite(low) else None,
            float(high) if math.isfinite(high) else None,
        )
    return limits
