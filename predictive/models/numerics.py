"""Numerical functions shared by the models.

Alternatives lie along axis 0 unless `axis` specifies another. Agents lie along the last axis, which
is contiguous in memory. In a matrix, the column is the condition and the row is the result.
"""

import numpy as np
from numpy.lib.introspect import opt_func_info
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Bools = NDArray[np.bool_]


class Breakdown(ArithmeticError):  # noqa: N818 - public name
    """A numerical failure: the simulation left the domain in which its equations are valid."""


suppress_overflow_warnings = np.errstate(over="ignore", invalid="ignore")
"""A decorator for functions that report overflow by calling `ensure_finite`."""


def ensure_finite(**values: ArrayLike) -> None:
    """Raise `Breakdown`, naming the keyword, if any of `values` contains NaN or infinity."""
    for name, value in values.items():
        if not np.isfinite(np.asarray(value)).all():
            raise Breakdown(f"Simulation failed: {name} contains NaN or infinity.")


def normalise(weights: ArrayLike, *, axis: int = 0) -> Floats:
    """Return N(w) = w / Σw along `axis`, where w is `weights`."""
    array = np.asarray(weights, dtype=np.float64)
    result: Floats = array / array.sum(axis=axis, keepdims=True)
    return result


def softmax(logits: ArrayLike, *, axis: int = 0) -> Floats:
    """Return softmax(z) = N(exp z) along `axis`, without overflow. A logit of -inf maps to 0."""
    array = np.asarray(logits, dtype=np.float64)
    weights: Floats = array - array.max(axis=axis, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights


def log_softmax(logits: ArrayLike, *, axis: int = 0) -> Floats:
    """Return ln softmax(z) along `axis`, which is finite even where the softmax underflows."""
    array = np.asarray(logits, dtype=np.float64)
    shifted = array - array.max(axis=axis, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))
    return result


def sigmoid(logit: ArrayLike) -> Floats:
    """Return σ(z) = 1 / (1 + exp(-z)) for z = `logit`, without overflow."""
    result: Floats = 1 / (1 + np.exp(np.minimum(np.negative(np.asarray(logit)), 700.0)))
    return result


def _has_vectorized_exp() -> bool:
    """Return True if NumPy computes a float64 exponential with AVX-512 on this CPU."""
    targets = opt_func_info(func_name="^exp$").get("exp", {}).get("dd", {})
    return str(targets.get("current")).startswith(("X86_V4", "AVX512"))


_HAS_VECTORIZED_EXP = _has_vectorized_exp()


def apply_eighth_root(values: Floats) -> None:
    """Replace the positive `values` with their eighth roots.

    Three square roots take under half the time of a logarithm and an exponential, unless those two
    use AVX-512. The forms agree to rounding error.
    """
    if _HAS_VECTORIZED_EXP:
        np.exp(np.multiply(np.log(values, values), 1 / 8, values), values)
    else:
        np.sqrt(np.sqrt(np.sqrt(values, values), values), values)


def entropy(probabilities: ArrayLike, *, axis: int = 0) -> Floats:
    """Return H = -Σ p ln p along `axis`, in nats, with 0 ln 0 = 0."""
    p = np.asarray(probabilities, dtype=np.float64)
    terms = np.maximum(p, np.finfo(np.float64).tiny)
    np.log(terms, out=terms)
    terms *= p
    result: Floats = -terms.sum(axis=axis)
    return result


def sample_categorical(rng: np.random.Generator, probabilities: Floats, *, axis: int = 0) -> Ints:
    """Draw one index along `axis` from each distribution, using one uniform number for each."""
    rows = probabilities if axis == 0 else np.moveaxis(probabilities, axis, 0)
    return invert_cdf(rng.random(rows.shape[1:]), rows)


def invert_cdf(uniform: Floats, probabilities: Floats) -> Ints:
    """Return the first index along axis 0 at which the cumulative probability exceeds `uniform`."""
    if len(probabilities) > 3 and uniform.size <= 256 and probabilities.ndim > uniform.ndim:
        counts: Ints = (probabilities[:-1].cumsum(axis=0) <= uniform).sum(axis=0)
        return counts
    index = np.zeros(np.shape(uniform), dtype=np.intp)
    cumulative: Floats | float = 0.0
    for row in probabilities[:-1]:  # for many agents, this is faster than np.cumsum
        cumulative = cumulative + row
        index += cumulative <= uniform
    return index


def delta_rule(estimate: Floats, target: Floats | float, rate: Floats | float) -> Floats:
    """Return `estimate` + `rate` · (`target` - `estimate`)."""
    result: Floats = estimate + rate * (target - estimate)
    return result


def update_trace(trace: Floats, increment: Floats, decay: Floats | float) -> Floats:
    """Return (1 - `decay`) · `trace` + `increment`."""
    result: Floats = (1 - decay) * trace + increment
    return result
