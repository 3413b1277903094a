"""The `@check` decorator."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from predictive.checks.core.declaration import BASES, DEFAULT_TIMEOUT, RerunPolicy
from predictive.checks.core.errors import CheckError
from predictive.checks.core.options import CHECK_ATTRIBUTE, Check
from predictive.stats.types import Region


def check[F: Callable[..., Any]](
    targets: str | Sequence[str] | Mapping[str, Mapping[str, Any]],
    *,
    predicts: Mapping[str, Region] | None = None,
    control: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    requires: Mapping[str, Region] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    seeds: int | None = None,
    batch: int | None = None,
    limits: Mapping[str, tuple[float | None, float | None]] | None = None,
    interval: Literal["t"] | None = None,
    exact: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    inputs: str | Sequence[str] | None = None,
    basis: str = BASES[0],
    unit: str | None = None,
    phenomenon: str | None = None,
    rerun: RerunPolicy = "auto",
    labels: Mapping[str, str] | None = None,
    proportions: str | Sequence[str] = (),
) -> Callable[[F], F]:
    """Declare a function to be a check of `targets`.

    The function takes a `Run` and parameters with defaults, and returns one value per replicate for
    each measure. It stays directly callable. The options are validated when the check is loaded, so
    that an invalid one is an error of that check alone.

    Args:
        targets: A record, a part, or a list of them. For rival models, a dict that gives each
            target its parameter values.
        predicts: The region in which each measure must lie. Required.
        control: Parameter values, or a list of such, with which the prediction must fail.
            Required, except for data checks and rival models.
        requires: Regions for the preconditions of the experiment.
        vary: The values that a sweep may give a parameter: a `(low, high)` tuple or a list.
        seeds: The number of independent replicates. Default: 256 if every judged measure is
            boolean or has `limits`, and otherwise 4,096.
        batch: The number of replicates in one call. By default a run is split into at least 8
            calls, so that the independence of replicates can be measured.
        limits: The lowest and highest value that a measure can take. None is no limit.
        interval: "t" states that the measures are normal, and gives Student's interval.
        exact: Whether the check is deterministic and returns scalars.
        timeout: Seconds allowed for the main run and the controls together.
        inputs: Globs of the files, and `$NAME`s of the environment variables, that are read where
            Python cannot trace it. An empty list states that there are none.
        basis: "construction", "replication", "derivation", or "data" for observations.
        unit: What one value of a data check describes, such as "participant".
        phenomenon: The record of the observation that the targets try to explain.
        rerun: "manual" runs the check only when a command names it.
        labels: The noun phrase that pages show for a measure or parameter, such as "agents that
            win" or "trial of devaluation". Default: its name, with spaces for underscores.
        proportions: The measures and parameters that are fractions of 1, which pages show as
            percentages. A yes/no measure is shown so without being listed.
    """
    if callable(targets):
        raise CheckError('@check needs arguments: @check("CLAIM-1", predicts=..., control=...).')

    def attach_options(function: F) -> F:
        function.__dict__[CHECK_ATTRIBUTE] = Check(
            function=function,
            targets=targets,
            predicts=predicts,
            control=control,
            requires={} if requires is None else requires,
            vary={} if vary is None else vary,
            seeds=seeds,
            batch=batch,
            limits={} if limits is None else limits,
            interval=interval,
            exact=exact,
            timeout=timeout,
            inputs=inputs,
            basis=basis,
            unit=unit,
            rerun=rerun,
            labels={} if labels is None else labels,
            proportions=proportions,
        )
        return function

    return attach_options
