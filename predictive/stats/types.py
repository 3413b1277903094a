"""Predicted regions and estimates, as frozen records that need no NumPy."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

type Position = Literal["inside", "outside", "undecided"]
type Method = Literal[
    "clopper-pearson",
    "gaffke",
    "dirichlet",
    "t",
    "order-statistic",
    "bootstrap",
    "reported",
    "exact",
    "none",
]

ALPHA = 0.05
MIN_CLUSTER_COUNT = 8  # the calls that the test of independence needs


class Interval(NamedTuple):
    """A closed interval. An unbounded end is infinite."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    def extend_to(self, other: Interval) -> Interval:
        """Return the smallest interval that contains this one and `other`."""
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def clip_to(self, limits: Interval) -> Interval:
        return Interval(max(self.low, limits.low), min(self.high, limits.high))


UNBOUNDED = Interval()


@dataclass(frozen=True)
class PublishedValue:
    """A paper's number or table. `cells` is the table in row-major order; a number has no `shape`.

    Either `n`, the number of runs that the paper averaged, or `tolerance` is set.
    """

    cells: tuple[float, ...]
    shape: tuple[int, ...] = ()
    n: int | None = None
    tolerance: float | None = None
    source: str = ""

    def __str__(self) -> str:
        value = f"table of {len(self.cells)} cells" if self.shape else f"{self.cells[0]:.10g}"
        if self.n is None:
            return f"within {self.tolerance:.10g} of the published {value}"
        runs = "one run" if self.n == 1 else f"a mean of {self.n:,} runs"
        return f"consistent with the published {value} ({runs})"


@dataclass(frozen=True)
class Region:
    """A prediction for a measure. A single bound is excluded; a pair of bounds is included.

    It applies to the mean, or to `quantile` if that is set. With `published`, it has no bounds.
    """

    low: float | None = None
    high: float | None = None
    quantile: float | None = None
    published: PublishedValue | None = None

    @property
    def bounds(self) -> list[float]:
        return [bound for bound in (self.low, self.high) if bound is not None]

    def find_nearest_bound(self, value: float) -> float:
        return min(self.bounds, key=lambda bound: abs(bound - value))

    def locate_interval(self, low: float, high: float) -> Position:
        """Return the position of the interval from `low` to `high` relative to the bounds."""
        if self.low is not None and self.high is not None:
            inside = self.low <= low and high <= self.high
            outside = high < self.low or low > self.high
        elif self.low is not None:
            inside, outside = low > self.low, high <= self.low
        else:
            assert self.high is not None
            inside, outside = high < self.high, low >= self.high
        return "inside" if inside else "outside" if outside else "undecided"

    def format_bounds(self) -> str:
        """Return the prediction in words, without the statistic that it applies to."""
        if self.published:
            return str(self.published)
        if self.high is None:
            return f"above {self.low:.10g}"
        if self.low is None:
            return f"below {self.high:.10g}"
        return f"between {self.low:.10g} and {self.high:.10g}"

    def __str__(self) -> str:
        prefix = "" if self.quantile is None else f"{format_quantile(self.quantile)} "
        return prefix + self.format_bounds()


def format_quantile(quantile: float) -> str:
    return "median" if quantile == 0.5 else f"{quantile:.10g} quantile"


@dataclass(frozen=True)
class Estimate:
    """A statistic with its 95% interval.

    A data check can return one that other software computed, either as
    `Estimate(0.42, standard_error=0.12, df=149)` or as `Estimate(0.42, low=0.18, high=0.66)`.

    Attributes:
        low, high: The ends of the interval. In a result, None is an unbounded end.
        n: The number of replicates or units; 0 if unknown.
        method: How the interval was computed. With "none", the sample gives no interval.
        standard_error, df: An alternative to `low` and `high`. Without `df`, the sampling
            distribution is taken to be normal.
        statistic: "mean", "median", another quantile, or a cell of a table.
    """

    estimate: float
    low: float | None = None
    high: float | None = None
    n: int = 0
    method: Method = "reported"
    _: KW_ONLY
    standard_error: float | None = None
    df: float | None = None
    statistic: str = "mean"

    @property
    def interval(self) -> Interval:
        return Interval(
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )

    def __str__(self) -> str:
        if self.method == "exact" or (self.low is None and self.high is None):
            return f"{self.estimate:.4g}"
        low, high = self.interval
        return f"{self.estimate:.4g} [{low:.4g}, {high:.4g}]"


@dataclass(frozen=True)
class CellComparison:
    """One cell of a published value beside our `estimate` of it.

    With `n`, `low` and `high` enclose what a mean of `n` of our replicates would give; with
    `tolerance`, they are our interval. For a single run, `tail_share` is the share of our
    replicates that are at least as extreme as the published one, on its side.
    """

    published: float
    estimate: float
    low: float | None
    high: float | None
    position: Position
    tail_share: float | None = None


def drop_infinity(value: float) -> float | None:
    """Return `value`, or None if it is infinite, which JSON cannot hold."""
    return float(value) if math.isfinite(value) else None
