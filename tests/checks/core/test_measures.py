"""The forms in which people return measures and bootstrap samples."""

import numpy as np
import pytest
from scipy import stats

from predictive import Estimate, Run, above, matches
from predictive.checks.core.declaration import Declaration
from predictive.checks.core.errors import CheckError
from predictive.checks.core.measures import validate_measures

pd = pytest.importorskip("pandas")

VALUES = np.arange(12.0)
OTHER_VALUES = VALUES % 5


def validate_measure(returned, region=None, **options):
    declaration = Declaration(("X-1",), {"x": region or above(0)}, (), **options)
    return validate_measures(returned, declaration, 1, is_control=False)["x"]


@pytest.mark.parametrize(
    "returned",
    [
        pd.DataFrame({"x": VALUES, "y": OTHER_VALUES}),
        {"x": pd.DataFrame({"gain": VALUES})},
        {"x": pd.Series(VALUES, index=VALUES[::-1], dtype="Int64")},
        {"x": dict(enumerate(VALUES)).values()},
    ],
)
def test_validate_measures_converts_containers(returned):
    assert validate_measure(returned, basis="data").tolist() == VALUES.tolist()


def test_validate_measures_keeps_nullable_booleans_and_counts_missing_ones():
    flags = pd.Series([True, False, None], dtype="boolean")
    assert validate_measure({"x": flags.dropna()}, basis="data").dtype == np.bool_
    with pytest.raises(CheckError, match="1 of 3 observations"):
        validate_measure({"x": flags}, basis="data")


@pytest.mark.parametrize(
    "result",
    [
        stats.pearsonr(VALUES, OTHER_VALUES),
        stats.pearsonr(VALUES, OTHER_VALUES).confidence_interval(),
        stats.linregress(VALUES, OTHER_VALUES),
        stats.ttest_1samp(VALUES, 0),
        stats.binomtest(3, 10),
    ],
)
def test_validate_measures_rejects_scipy_result(result):
    with pytest.raises(CheckError, match=r"Estimate\(\.\.\.\)"):
        validate_measure({"x": result}, basis="data")


def test_validate_measures_converts_estimate_of_arrays():
    estimate = Estimate(np.array([0.4]), standard_error=np.array(0.1))
    assert validate_measure({"x": estimate}, basis="data") == Estimate(0.4, standard_error=0.1)


def test_validate_measures_takes_one_replicate_only_with_batch_of_one():
    assert validate_measure({"x": 0.9}, batch=1).tolist() == [0.9]
    assert validate_measure({"x": np.eye(2)}, matches(np.eye(2), n=5), batch=1).shape == (1, 2, 2)
    with pytest.raises(CheckError, match="one value per seed"):
        validate_measure({"x": 0.9})


@pytest.mark.parametrize("convert", [pd.Series, np.asarray])
def test_bootstrap_rejects_missing_values(convert):
    with pytest.raises(CheckError, match="1 of 13 values missing"):
        Run().bootstrap(np.nanmean, convert([*VALUES, np.nan]))


def test_bootstrap_rejects_paired_series_in_different_orders():
    first, second = pd.Series(VALUES), pd.Series(OTHER_VALUES).sort_values()
    with pytest.raises(CheckError, match="sort_index"):
        Run().bootstrap(pd.Series.corr, first, second, paired=True)


def test_bootstrap_rejects_too_many_units_before_calling_statistic():
    with pytest.raises(CheckError, match="at most 1,000,000"):
        Run().bootstrap(pytest.fail, np.zeros(500_001), np.zeros(500_000))


def test_bootstrap_suggests_paired_for_correlation():
    with pytest.raises(CheckError, match="paired=True"):
        Run().bootstrap(lambda x, y: np.corrcoef(x, y)[0, 1], VALUES, OTHER_VALUES)
