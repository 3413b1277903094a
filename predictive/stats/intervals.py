"""Two-sided confidence intervals for the mean of independent values, one function per method.

Each end of an interval excludes the true mean with probability `alpha / 2`.
"""

import math

import numpy as np
import scipy  # loads each submodule on first use
from numpy.typing import NDArray

from predictive.stats.types import Interval

type Floats = NDArray[np.float64]

MIN_SIZE_FOR_SKEWNESS_RULE = 256
_COCHRAN_FACTOR = 25


def compute_clopper_pearson_interval(success_count: int, size: int, alpha: float) -> Interval:
    """Return the exact binomial interval (Clopper and Pearson, 1934)."""
    failure_count = size - success_count
    beta_quantile = scipy.special.betaincinv
    low = beta_quantile(success_count, failure_count + 1, alpha / 2) if success_count else 0
    high = beta_quantile(success_count + 1, failure_count, 1 - alpha / 2) if failure_count else 1
    return Interval(float(low), float(high))


def compute_t_interval(center: float, standard_error: float, df: float, alpha: float) -> Interval:
    """Return `center ± t(df, 1 - alpha / 2) * standard_error`."""
    margin = float(scipy.special.stdtrit(df, 1 - alpha / 2)) * standard_error
    return Interval(center - margin, center + margin)


def compute_dirichlet_interval(values: Floats, extremes: Interval, alpha: float) -> Interval:
    """Return quantiles of the Dirichlet-weighted mean of `values` and one pseudo-observation.

    The pseudo-observation is the end of `extremes` on the side of the bound. If no value can lie
    beyond `extremes`, this is the bound of Gaffke (2005), and equals Clopper-Pearson on 0 and 1.
    """
    return Interval(
        -_compute_dirichlet_bound(-values, -extremes.low, alpha / 2),
        _compute_dirichlet_bound(values, extremes.high, alpha / 2),
    )


def extrapolate_extremes(values: Floats) -> Interval:
    """Return the points twice as far from the mean as the smallest and the largest value.

    On the side of a long tail the factor rises to 4, as the sample nears Cochran's criterion.
    """
    mean, ratio = float(values.mean()), max(-1, min(1, _compute_cochran_ratio(values)))
    return Interval(
        mean + (2 - 2 * min(ratio, 0)) * (float(values.min()) - mean),
        mean + (2 + 2 * max(ratio, 0)) * (float(values.max()) - mean),
    )


def find_long_tail(values: Floats) -> int:
    """Return the side (-1 or 1) whose tail is too long to bound the mean, or 0 if neither is."""
    if len(values) < MIN_SIZE_FOR_SKEWNESS_RULE:
        return 0
    ratio = _compute_cochran_ratio(values)
    return int(np.sign(ratio)) if abs(ratio) > 1 else 0


def _compute_cochran_ratio(values: Floats) -> float:
    """Return 25 * skewness² / size, with the sign of the skewness.

    By Cochran's (1977) criterion, a sample is too small if this exceeds 1. The skewness of a small
    sample is mostly noise, so the size counts as at least `MIN_SIZE_FOR_SKEWNESS_RULE`.
    """
    if not (span := np.ptp(values)):
        return 0.0
    deviations = (values - values.mean()) / span
    squares = deviations * deviations
    skewness = float((squares * deviations).mean() / squares.mean() ** 1.5)
    return _COCHRAN_FACTOR * skewness * abs(skewness) / max(len(values), MIN_SIZE_FOR_SKEWNESS_RULE)


def _compute_dirichlet_bound(values: Floats, extreme: float, tail_probability: float) -> float:
    """Solve P(Σ wᵢ xᵢ > t) = `tail_probability` for t, where x is `values` and `extreme`.

    With w ~ Dirichlet(1, …, 1), the event is Σ Eᵢ (xᵢ - t) > 0 for independent exponential Eᵢ.
    Its probability comes from the saddlepoint formula of Lugannani and Rice (1980), which needs no
    random draws and takes linear time. For a pole c above every xᵢ, the saddlepoint equation is
    solved by t = c - H, where H is the harmonic mean of c - xᵢ; so one root search over c suffices.
    """
    from scipy.optimize import brentq  # slow to import, and yes/no measures don't need it

    values = np.append(values, extreme)
    maximum, span = float(values.max()), float(np.ptp(values))
    if not span:
        return maximum
    distances = (maximum - values) / span

    def compute_excess_probability(log_offset: float) -> float:
        shifted = distances + math.exp(log_offset)
        ratios = shifted * (1 / shifted).mean()
        r = math.sqrt(2 * float(np.log(ratios).sum()))
        u = math.sqrt(float(np.square(1 / ratios - 1).sum()))
        density = math.exp(-r * r / 2) / math.sqrt(2 * math.pi)
        return float(scipy.special.ndtr(-r)) + density * (1 / u - 1 / r) - tail_probability

    # At the upper end of the bracket the tail probability is near one half.
    log_limit = math.log(8 * float(distances.std()) * math.sqrt(len(distances)))
    offset = math.exp(brentq(compute_excess_probability, -40.0, log_limit, xtol=1e-9))
    return maximum - span * float(np.average(distances, weights=1 / (distances + offset)))
