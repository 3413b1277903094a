"""TD(λ): predicting reward at each time step of a conditioning trial."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from predictive.models.numerics import (
    Breakdown,
    Floats,
    Ints,
    ensure_finite,
    suppress_overflow_warnings,
)
from predictive.models.parameters import (
    ParameterError,
    require_finite,
    require_scalar,
    require_shape,
    require_unit_interval,
)

MAX_ERROR_RATIO = 1000
"""The divergence threshold for |δ|, relative to a trial's rewards plus the initial prediction."""


@dataclass(frozen=True)
class TDResult:
    """The prediction errors and final weights of a TD learner."""

    errors: Floats
    """δ on entering each step, (trials, steps, agents). Positive is better than expected."""

    weights: Floats
    """w after the last trial, (features, agents). The values are `features @ weights`."""


@suppress_overflow_warnings
def td_lambda(
    features: ArrayLike,
    rewards: ArrayLike,
    *,
    rate: float = 0.3,
    discount: float = 0.98,
    trace_decay: float = 0.0,
    weights: ArrayLike | None = None,
) -> TDResult:
    """Learn V(t) = w · xₜ online, with accumulating eligibility traces (Sutton 1988).

    On entering each step t ≥ 1 of a trial, with e = 0 at its start:

        δₜ = rₜ + discount · V(t) - V(t - 1)
        e ← discount · trace_decay · e + xₜ₋₁
        w ← w + rate · δₜ · e

    `features` x is (steps, features), the same on every trial: see `time_features`. `rewards` is
    (trials, steps) or (trials, steps, agents); nothing precedes step 0, so its reward must be 0.
    Nothing follows the last step either, so a prediction at that step is never corrected.
    To continue from an earlier call, perhaps with other features, pass that call's `weights`.

    Raises `Breakdown` if learning diverges, as it does when overlapping features learn too fast.
    """
    require_finite(features=features, rewards=rewards)
    require_shape((None, None), features=features)
    require_scalar(rate=rate, discount=discount, trace_decay=trace_decay)
    require_unit_interval(rate=rate, discount=discount, trace_decay=trace_decay)
    feature_array = np.asarray(features, dtype=np.float64)
    step_count, feature_count = feature_array.shape
    require_shape((None, step_count, None)[: max(np.ndim(rewards), 2)], rewards=rewards)
    reward_array = np.atleast_3d(np.asarray(rewards, dtype=np.float64))
    if reward_array[:, 0].any():
        raise ParameterError("rewards must be 0 at step 0, which no earlier step can predict.")
    current_weights = np.zeros((feature_count, reward_array.shape[2]))
    if weights is not None:
        require_finite(weights=weights)
        require_shape(current_weights.shape, weights=weights)
        current_weights += np.asarray(weights, dtype=np.float64)

    reward_steps = np.flatnonzero(reward_array.any(axis=(0, 2)))
    error_scale = (
        np.abs(reward_array[:, reward_steps]).sum(axis=1).max()
        + np.abs(feature_array @ current_weights).max()
    )
    error_matrix, update_matrix = _linearize_trial(
        feature_array, reward_steps, rate, discount, trace_decay
    )
    # Each trial's (r, w). Only the weights are sequential: all errors follow in one product.
    inputs = np.pad(reward_array[:, reward_steps], ((0, 0), (0, feature_count), (0, 0)))
    combined = update_matrix @ error_matrix if feature_count <= step_count else None
    for trial in inputs:
        trial[len(reward_steps) :] = current_weights
        current_weights += (
            update_matrix @ (error_matrix @ trial) if combined is None else combined.dot(trial)
        )
    errors = np.tensordot(inputs, error_matrix, axes=(1, 1)).swapaxes(1, 2)
    if not max(errors.max(), -errors.min()) <= MAX_ERROR_RATIO * error_scale:
        raise Breakdown(f"Simulation failed: TD errors diverge at rate={rate}. Reduce rate.")
    ensure_finite(weights=current_weights)
    return TDResult(errors, current_weights)


def _linearize_trial(
    features: Floats, reward_steps: Ints, rate: float, discount: float, trace_decay: float
) -> tuple[Floats, Floats]:
    """Return the two matrices that compute one trial's errors and weight update.

        δ = error_matrix @ (r[reward_steps], w)
        w ← w + update_matrix @ δ

    With dₜ = discount · xₜ - xₜ₋₁, the error is δₜ = rₜ + dₜ · (w + Σ_{s<t} rate · eₛ δₛ). That is
    a triangular system in δ, so solving it once gives the online updates exactly. `reward_steps`
    lists the steps that have a nonzero reward on any trial.
    """
    step_count = len(features)
    feature_differences, update_matrix = np.zeros_like(features), np.zeros_like(features)
    feature_differences[1:] = discount * features[1:] - features[:-1]
    error_matrix = np.hstack([np.arange(step_count)[:, None] == reward_steps, feature_differences])
    for step in range(1, step_count):
        update_matrix[step] = (
            discount * trace_decay * update_matrix[step - 1] + rate * features[step - 1]
        )
        coupling = update_matrix[:step].dot(feature_differences[step])
        error_matrix[step] += coupling.dot(error_matrix[:step])
    return error_matrix, update_matrix.T
