"""The rounding and typesetting of displayed numbers."""

import random

import pytest

from predictive.site.evidence.numbers import NumberFormat, format_display_number
from predictive.stats.types import Estimate, PublishedValue, Region

RATE = NumberFormat(is_percentage=True, bounds=(0.9,))


def parse_number(text):
    return float(text.replace("−", "-").removesuffix("%"))


@pytest.mark.parametrize(
    ("number_format", "estimate", "point", "interval"),
    [
        (RATE, Estimate(0.0, 0.0, 0.01431), "0%", "0% to 1.4%"),
        (RATE, Estimate(0.9996, 0.97, 0.99999), "99.96%", "97% to 99.999%"),
        (RATE, Estimate(0.0004, 0.00001, 0.02), "0.04%", "0.001% to 2%"),
        (RATE, Estimate(0.94, 0.9003, 0.9712), "94%", "90.03% to 97.1%"),
        (RATE, Estimate(0.85, 0.7812, 0.8996), "85%", "78% to 89.96%"),
        (RATE, Estimate(0.999996, method="exact"), "99.9996%", ""),
        (NumberFormat(bounds=(0,)), Estimate(1.5, -0.0004, 3.21), "1.5", "−0.0004 to 3.2"),
        (NumberFormat(), Estimate(30.2, 26.4, None), "30.2", "26.4 or more"),
        (NumberFormat(), Estimate(-2.5, None, -1.25), "−2.5", "−1.2 or less"),
        (NumberFormat(), Estimate(2.5, method="none"), "2.5", "no interval"),
        (NumberFormat(), Estimate(123456.0, method="exact"), "123,500", ""),
        (NumberFormat(), Estimate(2.22e-16, method="exact"), "2.22 × 10⁻¹⁶", ""),
    ],
)
def test_number_format_rounds_estimate(number_format, estimate, point, interval):
    assert number_format.format_point(estimate) == point
    assert number_format.format_interval(estimate) == interval


def test_number_format_keeps_each_end_on_its_side_of_bounds():
    rng = random.Random(0)
    for _ in range(2000):
        low = 0.9 + rng.choice([-1, 1]) * 10 ** rng.uniform(-8, -1.5)
        high = 1 - 10 ** rng.uniform(-8, -2)
        text = RATE.format_interval(Estimate((low + high) / 2, low, high))
        shown_low, shown_high = map(parse_number, text.split(" to "))
        assert shown_low != 90 and (shown_low > 90) == (low > 0.9)
        assert shown_high < 100


@pytest.mark.parametrize(
    ("region", "expected"),
    [
        (Region(low=0.07), "above 7%"),
        (Region(high=0.995), "below 99.5%"),
        (Region(0.29, 0.57), "between 29% and 57%"),
        (
            Region(published=PublishedValue((0.78,), tolerance=0.05)),
            "within 5 percentage points of the published 78%",
        ),
        (
            Region(published=PublishedValue((0.5, 1), (2,), n=9)),
            "consistent with the published table",
        ),
    ],
)
def test_number_format_gives_region_as_percentages(region, expected):
    assert RATE.format_region(region) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (5e-5, "0.00005"),
        (5e-7, "5 × 10⁻⁷"),
        (-3, "−3"),
        (-0.0, "0"),
        (2024, "2024"),
        (-12345.5, "−12,345.5"),
        (2.4e11, "2.4 × 10¹¹"),
        (10**9, "1 × 10⁹"),
        (True, "True"),
    ],
)
def test_format_display_number_avoids_programming_notation(value, expected):
    assert format_display_number(value) == expected
