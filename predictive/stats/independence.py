"""Evidence that replicates are not independent. A cluster is the replicates of one call."""

import math
from collections.abc import Sequence

import numpy as np
import scipy  # loads each submodule on first use
from numpy.typing import NDArray

from predictive.stats.intervals import Floats

_CLUSTERING_P_VALUE = 1e-4
_MIN_COINCIDENCE_BITS = 40  # a chance of about 1 in 10¹²


def compute_cluster_means(values: Floats, sizes: Sequence[int]) -> Floats:
    totals: Floats = np.add.reduceat(values, np.cumsum([0, *sizes[:-1]]))
    return totals / np.asarray(sizes, dtype=np.float64)


def compute_cluster_standard_error(values: Floats, sizes: Sequence[int]) -> float:
    """Return the cluster-robust standard error of the mean, on `len(sizes) - 1` degrees of freedom.

    With equal sizes, it is the usual standard error of the clusters' means.
    """
    residuals = (compute_cluster_means(values, sizes) - values.mean()) * np.asarray(sizes)
    return math.hypot(*residuals) * math.sqrt(len(sizes) / (len(sizes) - 1)) / len(values)


def has_cluster_effect(values: Floats, sizes: Sequence[int]) -> bool:
    """Return True if the clusters' means differ beyond chance, by a one-way ANOVA."""
    if not (span := np.ptp(values)):
        return False
    deviations = (values - values.mean()) / span
    between = float(np.square(compute_cluster_means(deviations, sizes)) @ np.asarray(sizes))
    within = float(deviations @ deviations) - between
    between_df, within_df = len(sizes) - 1, len(values) - len(sizes)
    ratio = between / between_df / (within / within_df) if within > 0 else math.inf
    return bool(scipy.special.fdtrc(between_df, within_df, ratio) < _CLUSTERING_P_VALUE)


def has_repeated_draws(clusters: Sequence[NDArray[np.generic]]) -> bool:
    """Return True if later clusters copy the first, as a generator with a fixed seed makes them.

    Sorted or periodic values are a design, such as equal strata, and not draws.
    """
    first, *others = clusters
    if not others or not all(np.array_equal(other, first[: len(other)]) for other in others):
        return False
    rows = np.unique(first.reshape(len(first), -1), axis=0, return_inverse=True)[1].ravel()
    steps = np.diff(rows)
    if (steps >= 0).all() or (steps <= 0).all():
        return False
    if any(np.array_equal(rows[lag:], rows[:-lag]) for lag in range(1, len(rows) // 2 + 1)):
        return False
    shares = np.bincount(rows) / len(rows)
    return bool(-(shares @ np.log2(shares)) * sum(map(len, others)) > _MIN_COINCIDENCE_BITS)
