"""Intervals for any statistic, by resampling units."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # loads each submodule on first use
from numpy.typing import NDArray

from predictive.stats.estimators import Estimator
from predictive.stats.intervals import Floats, compute_dirichlet_interval, compute_t_interval
from predictive.stats.sample import MIN_SIZE_WITHOUT_LIMITS, ROUNDING_TOLERANCE
from predictive.stats.types import UNBOUNDED, Estimate, Interval, Method

MIN_UNIT_COUNT = 10
RESAMPLE_COUNT = 3999
_MAX_JACKKNIFE_GROUP_COUNT = 500
_MAX_BATCH_INDEX_COUNT = 2_000_000


@dataclass(frozen=True, eq=False)
class BootstrapEstimator(Estimator):
    """A statistic with its bootstrap distribution.

    Attributes:
        resampled: The statistic of each resample. NaN counts as extreme on both sides.
        sizes: The number of units in each independent sample.
        influences: The centered jackknife values, scaled so that their squares sum to the variance.
    """

    value: float
    resampled: Floats
    sizes: tuple[int, ...]
    influences: Floats

    @cached_property
    def has_interval(self) -> bool:
        spread = np.abs(self.resampled - self.value) > ROUNDING_TOLERANCE * abs(self.value)
        return min(self.sizes) >= MIN_UNIT_COUNT and bool(spread.any())

    @cached_property
    def estimate(self) -> Estimate:
        method: Method = "bootstrap" if self.has_interval else "none"
        return self._build_estimate(self.value, sum(self.sizes), method, "estimate")

    def compute_interval(self, alpha: float) -> Interval:
        """Return the hull of the percentile, BCa (Efron, 1987) and jackknife intervals.

        Each is too narrow for some small samples. The first two use the expanded level of
        Hesterberg (2015), which corrects for a variance estimated from few units.
        """
        if not self.has_interval:
            return UNBOUNDED
        df = min(self.sizes) - 1
        z = np.array([-1, 1]) * scipy.special.stdtrit(df, 1 - alpha / 2) * math.sqrt(1 + 1 / df)
        interval = self._compute_percentile_interval(scipy.special.ndtr(z))
        if not (standard_error := math.hypot(*self.influences)):
            return interval
        rank = np.mean(self.resampled < self.value) + np.mean(self.resampled == self.value) / 2
        bias = scipy.special.ndtri(np.clip(rank, 1 / RESAMPLE_COUNT, 1 - 1 / RESAMPLE_COUNT))
        acceleration = np.sum((self.influences / standard_error) ** 3) / 6
        corrected = bias + (bias + z) / np.maximum(1 - acceleration * (bias + z), 1e-9)
        return (
            interval.extend_to(self._compute_percentile_interval(scipy.special.ndtr(corrected)))
            .extend_to(compute_t_interval(self.value, standard_error, df, alpha))
            .extend_to(self._compute_pseudo_value_interval(alpha))
        )

    def _compute_pseudo_value_interval(self, alpha: float) -> Interval:
        """Treat the jackknife's pseudo-values as a sample that may have missed its long tail.

        The pseudo-observation is twice as far out as the extreme for up to 15 units, as for a
        mean, and moves inward as the other intervals become accurate.
        """
        deviations = self.influences * math.sqrt(len(self.influences) * (len(self.influences) - 1))
        factor = 2 * math.sqrt(min(1, MIN_SIZE_WITHOUT_LIMITS / min(self.sizes)))
        extremes = Interval(factor * deviations.min(), factor * deviations.max())
        low, high = compute_dirichlet_interval(deviations, extremes, alpha)
        return Interval(self.value + low, self.value + high)

    def _compute_percentile_interval(self, levels: Floats) -> Interval:
        is_undefined = np.isnan(self.resampled)
        low = np.quantile(
            np.where(is_undefined, -np.inf, self.resampled), levels[0], method="lower"
        )
        high = np.quantile(
            np.where(is_undefined, np.inf, self.resampled), levels[1], method="higher"
        )
        return Interval(float(low), float(high))


def resample_units(
    statistic: Callable[..., float], sizes: Sequence[int], rng: np.random.Generator
) -> BootstrapEstimator:
    """Bootstrap `statistic`, which takes one array of unit indices for each of `sizes`."""
    from scipy.stats import bootstrap  # slow to import

    indices = [np.arange(size) for size in sizes]
    result = bootstrap(
        indices,
        statistic,
        n_resamples=RESAMPLE_COUNT,
        batch=max(1, _MAX_BATCH_INDEX_COUNT // sum(sizes)),
        vectorized=False,
        method="percentile",
        rng=rng,
    )
    influences = [_compute_influences(statistic, indices, axis, rng) for axis in range(len(sizes))]
    return BootstrapEstimator(
        statistic(*indices),
        np.asarray(result.bootstrap_distribution, dtype=np.float64),
        tuple(sizes),
        np.concatenate(influences),
    )


def _compute_influences(
    statistic: Callable[..., float],
    indices: list[NDArray[np.intp]],
    sample_index: int,
    rng: np.random.Generator,
) -> Floats:
    """Jackknife one sample. A large one is deleted in random groups, to take linear time."""
    units = indices[sample_index]
    groups = np.array_split(rng.permutation(units), min(len(units), _MAX_JACKKNIFE_GROUP_COUNT))
    before, after = indices[:sample_index], indices[sample_index + 1 :]
    values = np.array([statistic(*before, np.delete(units, group), *after) for group in groups])
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return np.empty(0)
    influences: Floats = (values.mean() - values) * math.sqrt(1 - 1 / len(values))
    return influences
