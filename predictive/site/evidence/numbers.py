"""Formatting of estimates, intervals, parameters and sample sizes."""

import math
from decimal import Decimal
from typing import NamedTuple

from predictive.checks.core.declaration import Declaration
from predictive.checks.lockfile.entry import count_significant_digits
from predictive.formatting import pluralize, select_rounding
from predictive.stats.types import Estimate, Region

INTERVAL_NAME = "95% interval"
_MAX_DIGIT_COUNT = 15
# series.js typesets numbers by the same rules.
_POSITIONAL_EXPONENTS = range(-5, 9)
_MIN_GROUPED_EXPONENT = 4  # so that a year has no comma
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class NumberFormat(NamedTuple):
    """How the values of one measure are displayed.

    A value gets as many digits as keep it on its own side of each of `bounds`. A percentage also
    stays on its side of 0% and 100%.
    """

    is_percentage: bool = False
    bounds: tuple[float, ...] = ()

    def format_number(self, value: float) -> str:
        """Format a declared `value`, such as a bound, in full."""
        number = 100.0 * value if self.is_percentage else value
        return format_display_number(number) + "%" * self.is_percentage

    def format_point(self, estimate: Estimate) -> str:
        return self._format_rounded(estimate, estimate.estimate)

    def format_interval(self, estimate: Estimate) -> str:
        """Return text such as "96% to 99%" or "0.96 or more"; "" if `estimate` is exact."""
        low, high = (
            None if end is None else self._format_rounded(estimate, end)
            for end in (estimate.low, estimate.high)
        )
        if estimate.method == "exact":
            return ""
        if low and high:
            return f"{low} to {high}"
        return f"{low} or more" if low else f"{high} or less" if high else "no interval"

    def format_region(self, region: Region) -> str:
        """Return the prediction in words, without the statistic that it applies to."""
        if published := region.published:
            value = "table" if published.shape else self.format_number(published.cells[0])
            if published.tolerance is not None:
                return (
                    f"within {self._format_tolerance(published.tolerance)} of the published {value}"
                )
            return f"consistent with the published {value}"
        bounds = [self.format_number(bound) for bound in region.bounds]
        if len(bounds) == 2:
            return f"between {bounds[0]} and {bounds[1]}"
        return f"{'above' if region.high is None else 'below'} {bounds[0]}"

    def _format_tolerance(self, tolerance: float) -> str:
        text = self.format_number(tolerance)
        return text.replace("%", " percentage point" + "s" * (text != "1%"))

    def _format_rounded(self, estimate: Estimate, value: float) -> str:
        """Round `value` to the second significant digit of the width of the interval.

        Without an interval of usable width, round to the lock's number of significant digits.
        """
        scale = 100.0 if self.is_percentage else 1.0
        bounds = [scale * bound for bound in self.bounds + (0, 1) * self.is_percentage]
        low = estimate.estimate if estimate.low is None else estimate.low
        high = estimate.estimate if estimate.high is None else estimate.high
        value *= scale
        if 1e-6 < high - low < 1e9:
            decimals = 1 - math.floor(math.log10(scale * (high - low)))
            start = 0 if round(value, 9).is_integer() else max(0, decimals)
            candidates = (f"{value:z.{count}f}" for count in range(start, _MAX_DIGIT_COUNT))
        else:
            start = min(count_significant_digits(estimate), _MAX_DIGIT_COUNT - 1)
            candidates = (f"{value:z.{count}g}" for count in range(start, _MAX_DIGIT_COUNT))
        return (
            _typeset_number(select_rounding(value, candidates, bounds)) + "%" * self.is_percentage
        )


def format_display_number(value: object, significant_digits: int = 10) -> str:
    """Round a float `value` to `significant_digits`; return the `repr` of any other type."""
    if isinstance(value, float):
        return _typeset_number(f"{value:z.{significant_digits}g}")
    return _typeset_number(repr(value)) if type(value) is int else repr(value)


def _typeset_number(text: str) -> str:
    """Return the number `text` with a minus sign, and with commas or a power of ten if needed."""
    number = Decimal(text)
    exponent = number.adjusted() if number else 0
    if exponent in _POSITIONAL_EXPONENTS:
        text = f"{number:,f}" if exponent >= _MIN_GROUPED_EXPONENT else f"{number:f}"
    else:
        mantissa = f"{number:e}".partition("e")[0].rstrip("0").removesuffix(".")
        text = f"{mantissa} × 10{str(exponent).translate(_SUPERSCRIPTS)}"
    return text.replace("-", "−")


def get_unit_name(declaration: Declaration) -> str:
    """Return the singular noun for one value of a measure: a data check's `unit`, or a run."""
    return declaration.unit if declaration.is_data else "simulated run"


def format_sample_size(declaration: Declaration, sample_size: int) -> str:
    """Return text such as "151 participants"; "" if `sample_size` is 0, which means unknown."""
    return pluralize(sample_size, get_unit_name(declaration)) if sample_size else ""
