"""How many replicates a check runs, and how they are divided into calls."""

import math
from collections.abc import Mapping

import numpy as np

from predictive.checks.core.declaration import Declaration
from predictive.checks.core.measures import Measure
from predictive.stats.types import MIN_CLUSTER_COUNT

MAX_DEFAULT_CALL_SIZE = 256
# More calls measure independence more precisely, and make vectorized models slower.
_MIN_PREFERRED_CALL_SIZE = 32
_MAX_PREFERRED_CALL_COUNT = 32


def split_into_calls(sample_size: int, batch: int | None) -> tuple[int, ...]:
    """Return the number of replicates in each call, largest first."""
    if batch:
        return tuple(min(batch, sample_size - start) for start in range(0, sample_size, batch))
    call_count = max(
        min(sample_size, MIN_CLUSTER_COUNT),
        min(sample_size // _MIN_PREFERRED_CALL_SIZE, _MAX_PREFERRED_CALL_COUNT),
        math.ceil(sample_size / MAX_DEFAULT_CALL_SIZE),
    )
    size, remainder = divmod(sample_size, call_count)
    return (size + 1,) * remainder + (size,) * (call_count - remainder)


def has_bounded_measures(declaration: Declaration, measures: Mapping[str, Measure]) -> bool:
    """Return True if every judged measure is boolean or has limits."""
    return all(
        getattr(measures[name], "dtype", None) == np.bool_
        for name in declaration.regions
        if None in declaration.limits.get(name, (None,))
    )
