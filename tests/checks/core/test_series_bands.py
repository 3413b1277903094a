"""The percentile bands of plots, against NumPy's."""

import numpy as np
import pytest

from predictive import Run
from predictive.checks.core.series import summarize_series


@pytest.mark.filterwarnings("ignore:All-NaN slice")
@pytest.mark.parametrize("row_count", [2, 21, 200])
def test_summarize_series_bands_match_nanpercentile(row_count):
    rng, run = np.random.default_rng(0), Run(row_count)
    values = rng.normal(size=(row_count, 12))
    values[rng.random(values.shape) < np.linspace(0, 1, 12)] = np.nan
    run.series("Curve", values)
    [line] = summarize_series(run.series_blocks[0]).lines
    expected = np.nanpercentile(values, [5, 95], axis=0)
    np.testing.assert_allclose(np.array([line.low, line.high], dtype=float), expected, rtol=1e-5)
