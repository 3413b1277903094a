"""The values of one measure, and the choice of an interval for their mean."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from predictive.stats import independence, intervals
from predictive.stats.intervals import Floats
from predictive.stats.types import MIN_CLUSTER_COUNT, UNBOUNDED, Interval, Method

UNIT_INTERVAL = Interval(0.0, 1.0)
MIN_SIZE_WITHOUT_LIMITS = 15
MIN_SIZE_FOR_T = 3
# The default sample size without limits. Any outcome with a chance of 1 in 1,000 appears in a
# sample of this size in 98% of runs.
LARGE_SAMPLE_SIZE = 4096
ROUNDING_TOLERANCE = 1e-12  # relative differences below this are rounding error


@dataclass(frozen=True, eq=False)
class Sample:
    """One finite value for each replicate or unit.

    Attributes:
        cluster_sizes: The lengths of consecutive runs of values that may be correlated. Empty if
            the values are taken to be independent.
        limits: The values that the measure can take.
        assumes_normality: Whether the author vouches for Student's t.
        is_known_clustered: Whether another sample showed correlation within the same clusters.
        has_inferred_limits: Whether `limits` come from the values, and not from their type or a
            declaration.
    """

    values: Floats
    cluster_sizes: tuple[int, ...] = ()
    limits: Interval = UNBOUNDED
    assumes_normality: bool = False
    is_known_clustered: bool = False
    has_inferred_limits: bool = False

    @classmethod
    def from_values(
        cls,
        values: ArrayLike,
        *,
        cluster_sizes: tuple[int, ...] = (),
        limits: Interval = UNBOUNDED,
        assumes_normality: bool = False,
    ) -> Sample:
        """Create a sample, in which a yes/no measure has the limits 0 and 1.

        Numbers count as yes/no if they are all 0 or 1, and either both occur or the sample is
        large. A short run of ones may be a martingale that has not lost yet.
        """
        array = np.asarray(values)
        numbers = array.astype(np.float64, copy=False)
        is_inferred = bool(
            array.dtype != np.bool_
            and limits == UNBOUNDED
            and ((numbers == 0) | (numbers == 1)).all()
            and (len(numbers) >= LARGE_SAMPLE_SIZE or np.ptp(numbers))
        )
        if array.dtype == np.bool_ or is_inferred:
            limits, assumes_normality = UNIT_INTERVAL, False
        if not MIN_CLUSTER_COUNT <= len(cluster_sizes) < len(numbers):
            cluster_sizes = ()
        return cls(
            numbers, cluster_sizes, limits, assumes_normality, has_inferred_limits=is_inferred
        )

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def is_constant(self) -> bool:
        return bool(np.ptp(self.values) <= ROUNDING_TOLERANCE * np.abs(self.values).max())

    @cached_property
    def is_clustered(self) -> bool:
        """Whether values within a cluster are measurably correlated."""
        if not self.cluster_sizes or self.is_known_clustered:
            return bool(self.cluster_sizes)
        return not self.is_constant and independence.has_cluster_effect(
            self.values, self.cluster_sizes
        )

    @cached_property
    def standard_error(self) -> float:
        """The standard error of the mean, if the values are independent."""
        if self.is_constant:
            return 0.0
        span = float(np.ptp(self.values))  # scaling prevents overflow and underflow
        return float((self.values / span).std(ddof=1)) * span / math.sqrt(self.size)

    @cached_property
    def long_tail(self) -> int:
        """The side (-1 or 1) on which the mean cannot be bounded, or 0."""
        if self.method != "dirichlet" or not (side := intervals.find_long_tail(self.values)):
            return 0
        return 0 if math.isfinite(self.limits[side > 0]) else side

    @cached_property
    def method(self) -> Method:
        if self.assumes_normality and not self.is_constant and self.size >= MIN_SIZE_FOR_T:
            return "t"
        if self.limits.is_bounded:
            at_limits = (self.values == self.limits.low) | (self.values == self.limits.high)
            return "clopper-pearson" if at_limits.all() else "gaffke"
        return "none" if self.is_constant or self.size < MIN_SIZE_WITHOUT_LIMITS else "dirichlet"

    @property
    def extremes(self) -> Interval:
        """The pseudo-observations: the declared limits, else extrapolated ones."""
        low, high = intervals.extrapolate_extremes(self.values)
        return Interval(
            self.limits.low if math.isfinite(self.limits.low) else low,
            self.limits.high if math.isfinite(self.limits.high) else high,
        )

    def compute_interval(self, alpha: float) -> Interval:
        """Return the interval for the mean, widened for any correlation within clusters."""
        interval = self._compute_independent_interval(alpha)
        if self.cluster_sizes:
            interval = interval.extend_to(self.compute_cluster_interval(alpha))
        if self.is_clustered:
            # The clusters are the independent units, and their means may not be normal.
            means = independence.compute_cluster_means(self.values, self.cluster_sizes)
            clusters = replace(self, values=means, cluster_sizes=())
            if clusters.method != "none":
                interval = interval.extend_to(clusters.compute_interval(alpha))
        return interval.clip_to(self.limits)

    def compute_cluster_interval(self, alpha: float) -> Interval:
        """Return Student's t interval over the clusters' means."""
        standard_error = independence.compute_cluster_standard_error(
            self.values, self.cluster_sizes
        )
        df = len(self.cluster_sizes) - 1
        return intervals.compute_t_interval(self.mean, standard_error, df, alpha)

    def _compute_independent_interval(self, alpha: float) -> Interval:
        if self.method == "none":
            return UNBOUNDED
        if self.method == "clopper-pearson":
            low, high = self.limits
            success_count = int(np.count_nonzero(self.values == high))
            rates = intervals.compute_clopper_pearson_interval(success_count, self.size, alpha)
            return Interval(low + (high - low) * rates.low, high - (high - low) * (1 - rates.high))
        if self.method == "gaffke":
            return intervals.compute_dirichlet_interval(self.values, self.limits, alpha)
        interval = intervals.compute_t_interval(
            self.mean, self.standard_error, self.size - 1, alpha
        )
        if self.method == "t":
            return interval
        low, high = interval.extend_to(
            intervals.compute_dirichlet_interval(self.values, self.extremes, alpha)
        )
        return Interval(
            -math.inf if self.long_tail < 0 else low, math.inf if self.long_tail > 0 else high
        )
