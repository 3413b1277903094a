"""Validation of the measures that a check returns."""

from collections.abc import Iterator, Mapping, ValuesView
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from predictive.checks.core.declaration import Declaration
from predictive.checks.core.errors import CheckError
from predictive.checks.core.labels import require_known_names
from predictive.checks.core.parameters import is_finite_number
from predictive.formatting import format_plural, format_suggestion
from predictive.stats.types import Estimate

if TYPE_CHECKING:
    from predictive.stats.bootstrap import BootstrapEstimator

# Booleans or floats with one row per replicate or unit; a 0-d array is a value without error.
type Values = NDArray[Any]
type Measure = Values | Estimate | BootstrapEstimator

MAX_MEASURE_COUNT = 200
_MAX_MAGNITUDE = 1e150  # beyond it, a variance overflows
_LIMIT_TOLERANCE = 1e-9  # rounding error allowed beyond a limit, relative to the limits' size
_DATA_FORMS = "one value per unit, run.bootstrap(...) or Estimate(...)"


def validate_measures(
    returned: Any, declaration: Declaration, n: int, *, is_control: bool
) -> dict[str, Measure]:
    """Return what one call of `n` replicates returned as finite arrays, or raise `CheckError`."""
    if hasattr(returned, "columns"):  # a data frame has one measure in each column
        returned = {name: returned[name] for name in returned.columns}
    if not isinstance(returned, Mapping) or not all(isinstance(name, str) for name in returned):
        example = next(iter(declaration.predicts))
        raise CheckError(
            f'A check must return a dict of measures by name, such as {{"{example}": values}}, '
            f"not {type(returned).__name__}."
        )
    if len(returned) > MAX_MEASURE_COUNT:
        raise CheckError(f"A check may return at most {MAX_MEASURE_COUNT} measures.")
    for name in declaration.predicts if is_control else (*declaration.regions, *declaration.limits):
        if name not in returned:
            raise CheckError(f"The measure {name} is missing.{format_suggestion(name, returned)}")
    if not is_control:
        require_known_names(declaration, returned)
    return {
        str(name): _validate_measure(name, value, declaration, n)
        for name, value in returned.items()
    }


def _validate_measure(name: str, value: Any, declaration: Declaration, n: int) -> Measure:
    if isinstance(value, Estimate) or hasattr(value, "resampled"):
        return _validate_estimate(name, value, declaration)
    noun = declaration.replicate_noun
    array = _convert_to_array(name, value, noun)
    if hasattr(value, "columns") and array.shape[1:] == (1,):  # a data frame of one column
        array = array[:, 0]
    array = _validate_shape(name, array, declaration, n)
    if array.dtype == np.bool_:
        return array
    if invalid_count := np.count_nonzero(~(np.abs(array) < _MAX_MAGNITUDE)):
        problem = "NaN" if np.isnan(array).any() else f"infinite or beyond {_MAX_MAGNITUDE:g}"
        remedy = (
            "Exclude them in the check, so that the exclusion is visible."
            if declaration.is_data
            else "No seed may be dropped: fix the cause, or measure something that every seed has."
        )
        raise CheckError(
            f"{name} is {problem} for {invalid_count} of {array.size} {format_plural(noun)}. "
            + remedy
        )
    return _apply_limits(name, array, *declaration.limits.get(name, (None, None)))


def _convert_to_array(name: str, value: Any, noun: str) -> Values:
    if hasattr(value, "filled") and np.ma.is_masked(value):
        raise CheckError(f"{name} has masked values. No {noun} may be dropped: give each a value.")
    if hasattr(value, "_fields") or hasattr(value, "statistic"):
        # SciPy's results are tuples, whose fields NumPy would convert to a sample.
        raise CheckError(
            f"{name} is a {type(value).__name__} object, not one value per {noun}. Return one of "
            'its fields. With basis="data", pass its estimate and its interval or standard error '
            "to Estimate(...)."
        )
    try:
        array = np.asarray(list(value) if isinstance(value, Iterator | ValuesView) else value)
        if array.dtype.kind == "O":
            if hasattr(value, "isna"):  # pandas.NA has no conversion to NaN
                array = np.where(value.isna(), np.nan, array)
            array = np.asarray(array.tolist())
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype.name}")
        return array if array.dtype == np.bool_ else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise CheckError(f"{name} must be real numbers or booleans.", detail=f"{error}.") from None


def _validate_shape(name: str, array: Values, declaration: Declaration, n: int) -> Values:
    """Return `array` with one row per replicate or unit; a value without error has one row."""
    region = declaration.regions.get(name)
    published = region and region.published
    cell_shape = published.shape if published else ()
    if declaration.exact:
        if array.shape not in (cell_shape, (1, *cell_shape)):
            expected = f"the shape {cell_shape}" if cell_shape else "one number"
            raise CheckError(f"{name} has shape {array.shape}, but exact=True takes {expected}.")
        return array.reshape(cell_shape)
    if declaration.is_data:
        # A statistic that is recomputed from the authors' own data has no sampling error.
        if array.shape == cell_shape and (published or not region):
            return array
        if array.ndim == 0 or array.shape[1:] != cell_shape or len(array) < 2:
            raise CheckError(
                f"{name} has shape {array.shape}, which gives no sampling error. Return "
                f"{_DATA_FORMS}, for at least two {format_plural(declaration.unit)}."
            )
    elif declaration.batch == 1 and array.shape == cell_shape:
        return array[np.newaxis]
    elif array.shape != (n, *cell_shape):
        raise CheckError(
            f"{name} has shape {array.shape}, but one value per seed has shape "
            f"{(n, *cell_shape)}, as run.n is {n}. If it comes from observations, declare "
            f'basis="data" and return {_DATA_FORMS}.'
        )
    return array


def _apply_limits(name: str, array: Values, low: float | None, high: float | None) -> Values:
    if low is None and high is None:
        return array
    clipped: Values = np.asarray(np.clip(array, low, high))
    excess = np.abs(array - clipped)
    if excess.max() > _LIMIT_TOLERANCE * max(abs(low or 0), abs(high or 0), 1e-3):
        raise CheckError(
            f"{name} has {np.count_nonzero(excess)} of {array.size} values outside its `limits` "
            f"({low}, {high}). Correct the measure or the limits."
        )
    return clipped


def _validate_estimate(
    name: str, value: Estimate | BootstrapEstimator, declaration: Declaration
) -> Measure:
    if not declaration.is_data:
        raise CheckError(
            f'{name} is an Estimate or a bootstrap, which only a check with basis="data" may '
            "return. A simulation returns one value per seed."
        )
    region = declaration.regions.get(name)
    if region and (region.quantile or (region.published and region.published.shape)):
        raise CheckError(f"{name} is a single estimate, so it cannot be predicted {region}.")
    if not isinstance(value, Estimate):
        return value
    if region and region.published and region.published.n and not value.n:
        raise CheckError(
            f"The Estimate of {name} needs `n`, its number of units, to be compared with a "
            "published value that has `n`. Pass it, or use matches(..., tolerance=...)."
        )
    fields = (value.estimate, value.low, value.high, value.standard_error, value.df)
    numbers = [x.item() if isinstance(x, np.ndarray) and x.size == 1 else x for x in fields]
    if not all(number is None or is_finite_number(number) for number in numbers):
        raise CheckError(
            f"The Estimate of {name} must hold finite numbers, and its interval must be two-sided.",
            detail=f"It has {', '.join(map(str, numbers))}.",
        )
    estimate, low, high, standard_error, df = (None if x is None else float(x) for x in numbers)
    if estimate is None:
        is_valid = False
    elif standard_error is None:
        is_valid = low is not None and high is not None and low <= estimate <= high and low < high
    else:
        is_valid = standard_error > 0 and low is None and high is None and (df is None or df > 0)
    if estimate is None or not is_valid:
        raise CheckError(
            f"The Estimate of {name} needs either a positive `standard_error` (and `df`), or the "
            "ends `low` < `high` of a 95% interval that contains it."
        )
    return Estimate(estimate, low, high, int(value.n), standard_error=standard_error, df=df)
