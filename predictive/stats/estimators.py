"""Estimators: each gives a statistic, its interval at any level, and its contrast with another."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy  # loads each submodule on first use
from numpy.typing import NDArray

from predictive.stats.intervals import compute_t_interval
from predictive.stats.sample import ROUNDING_TOLERANCE, UNIT_INTERVAL, Sample
from predictive.stats.types import (
    ALPHA,
    UNBOUNDED,
    Estimate,
    Interval,
    Method,
    Position,
    Region,
    drop_infinity,
    format_quantile,
)

# Paired differences that vary less than this, relative to their mean, are one constant. It
# allows for the rounding error of single-precision models.
_CONSTANT_DIFFERENCE_TOLERANCE = 1e-4


class Estimator(ABC):
    """A statistic of one measure in one condition."""

    @property
    @abstractmethod
    def estimate(self) -> Estimate:
        """The statistic with its 95% interval."""

    @abstractmethod
    def compute_interval(self, alpha: float) -> Interval:
        """Return the two-sided interval at level `1 - alpha`."""

    def locate(self, region: Region, alpha: float = ALPHA) -> Position:
        """Return the position of the interval relative to `region`."""
        return region.locate_interval(*self.get_interval(alpha))

    def get_interval(self, alpha: float) -> Interval:
        """Return the interval, without computing the 95% one again."""
        return self.estimate.interval if alpha == ALPHA else self.compute_interval(alpha)

    def compute_contrast(self, other: Estimator, bound: float, alpha: float) -> Interval:
        """Return an interval whose sign tells on which side of `other` this statistic lies.

        Subclasses with paired values override this, and may compare them at `bound`. Here the two
        are taken to be independent, and their intervals are combined as in Newcombe (1998).
        """
        value, other_value = self.estimate.estimate, other.estimate.estimate
        interval, other_interval = self.get_interval(alpha), other.get_interval(alpha)
        below = math.hypot(value - interval.low, other_interval.high - other_value)
        above = math.hypot(interval.high - value, other_value - other_interval.low)
        return Interval(value - other_value - below, value - other_value + above)

    def _build_estimate(
        self, value: float, size: int, method: Method, statistic: str = "mean"
    ) -> Estimate:
        low, high = map(drop_infinity, self.compute_interval(ALPHA))
        return Estimate(value, low, high, size, method, statistic=statistic)


@dataclass(frozen=True)
class ExactEstimator(Estimator):
    """A value without sampling error."""

    value: float

    @property
    def estimate(self) -> Estimate:
        return self._build_estimate(self.value, 1, "exact")

    def compute_interval(self, alpha: float) -> Interval:
        return Interval(self.value, self.value)


@dataclass(frozen=True)
class ReportedEstimator(Estimator):
    """An estimate from other software, with its standard error or its 95% interval."""

    reported: Estimate

    @property
    def estimate(self) -> Estimate:
        return self._build_estimate(self.reported.estimate, self.reported.n, "reported", "estimate")

    def compute_interval(self, alpha: float) -> Interval:
        value, standard_error = self.reported.estimate, self.reported.standard_error
        if standard_error is not None:
            return compute_t_interval(value, standard_error, self.reported.df or math.inf, alpha)
        low, high = self.reported.interval
        if alpha == ALPHA:
            return Interval(low, high)
        # This is the normal approximation.
        scale = float(scipy.special.ndtri(alpha / 2) / scipy.special.ndtri(ALPHA / 2))
        return Interval(value - (value - low) * scale, value + (high - value) * scale)


@dataclass(frozen=True)
class MeanEstimator(Estimator):
    sample: Sample

    @cached_property
    def estimate(self) -> Estimate:
        return self._build_estimate(self.sample.mean, self.sample.size, self.sample.method)

    def compute_interval(self, alpha: float) -> Interval:
        return self.sample.compute_interval(alpha)

    def compute_contrast(self, other: Estimator, bound: float, alpha: float) -> Interval:
        if not isinstance(other, MeanEstimator) or other.sample.size != self.sample.size:
            return super().compute_contrast(other, bound, alpha)
        return _compute_paired_interval(self.sample, other.sample, alpha)


@dataclass(frozen=True)
class QuantileEstimator(Estimator):
    """A quantile, whose interval lies between two order statistics and is exact at any size."""

    sample: Sample
    quantile: float

    @cached_property
    def estimate(self) -> Estimate:
        value = float(np.quantile(self.sample.values, self.quantile))
        statistic = format_quantile(self.quantile)
        return self._build_estimate(value, self.sample.size, "order-statistic", statistic)

    def compute_interval(self, alpha: float) -> Interval:
        """Invert the interval for the share of values below a threshold."""
        values = self.sample.values
        thresholds = np.unique(values).tolist()

        def is_above_lower_end(threshold: float) -> bool:
            return self._build_indicator(values < threshold).compute_interval(alpha).high > (
                self.quantile
            )

        def is_upper_end(threshold: float) -> bool:
            return self._build_indicator(values <= threshold).compute_interval(alpha).low >= (
                self.quantile
            )

        ends = [self.sample.limits.low, *thresholds, self.sample.limits.high]
        return Interval(
            ends[bisect_left(thresholds, x=True, key=is_above_lower_end)],
            ends[bisect_left(thresholds, x=True, key=is_upper_end) + 1],
        )

    def compute_contrast(self, other: Estimator, bound: float, alpha: float) -> Interval:
        """Compare the shares of values beyond `bound`, which decide where each quantile lies."""
        if not isinstance(other, QuantileEstimator) or other.sample.size != self.sample.size:
            return super().compute_contrast(other, bound, alpha)
        compare = np.greater if self.estimate.estimate > bound else np.greater_equal
        first, second = (
            estimator._build_indicator(compare(estimator.sample.values, bound))
            for estimator in (self, other)
        )
        return _compute_paired_interval(first, second, alpha)

    @cached_property
    def is_clustered(self) -> bool:
        values = self.sample.values
        halves = replace(self.sample, values=(values > np.median(values)).astype(np.float64))
        return self.sample.is_clustered or halves.is_clustered

    def _build_indicator(self, flags: NDArray[np.bool_]) -> Sample:
        return Sample(
            flags.astype(np.float64),
            self.sample.cluster_sizes,
            UNIT_INTERVAL,
            is_known_clustered=self.is_clustered,
        )


def _compute_paired_interval(first: Sample, second: Sample, alpha: float) -> Interval:
    """Return the interval for the mean of `first - second`. A constant difference is its own."""
    differences = first.values - second.values
    mean = float(differences.mean())
    magnitude = max(np.abs(first.values).max(), np.abs(second.values).max())
    if np.abs(differences).max() <= ROUNDING_TOLERANCE * magnitude:
        return Interval(0.0, 0.0)
    if first.size > 1 and np.ptp(differences) <= _CONSTANT_DIFFERENCE_TOLERANCE * abs(mean):
        return Interval(mean, mean)
    # Declared limits are ignored, since wide ones would hide a clear difference.
    sample = Sample(differences, first.cluster_sizes, UNBOUNDED, first.assumes_normality)
    if sample.method != "none" and not first.method == second.method == "clopper-pearson":
        return sample.compute_interval(alpha)
    # For yes/no values, and too few of any others, this is the exact sign test.
    signs = Sample(np.sign(differences), first.cluster_sizes, Interval(-1.0, 1.0))
    low, high = signs.compute_interval(alpha)
    scale = float(np.abs(differences).sum() / np.count_nonzero(differences))
    return Interval(scale * low, scale * high)
