"""The posterior over policies, its precision, and the resulting action probabilities."""

import numpy as np

from predictive.models.active_inference.agent import Agent
from predictive.models.active_inference.task import Task
from predictive.models.numerics import Bools, Breakdown, Floats, normalise, softmax

PRECISION_ITERATION_COUNT = 16
"""The number of precision updates at each time point."""

_ELIGIBILITY_BONUS_NATS = 16.0
"""The score bonus of an action that an active policy prescribes."""


def infer_policy_posterior(
    *,
    log_prior: Floats,
    free_energy: Floats,
    expected_free_energy: Floats,
    is_active: Bools,
    rate: Floats,
    prior_rate: float,
) -> tuple[Floats, Floats]:
    """Infer the posterior over policies jointly with their precision γ = 1/b.

    Each iteration computes π = softmax(E - γG - F) and π⁰ = softmax(E - γG) over the active
    policies, then b ← (b + β + (π - π⁰) · G) / 2 (Friston et al. 2016, equation 7).

    E is `log_prior`, F is `free_energy` and G is `expected_free_energy`, all (J, n) in nats. b
    starts at `rate` (n,), and β is `prior_rate`. Return the final π (J, n), and b after each
    iteration (PRECISION_ITERATION_COUNT, n).
    """
    # Only exp(-γG) changes between iterations, so each needs one exponential and one weighted sum.
    prior = softmax(np.where(is_active, log_prior, -np.inf))
    evidence_posterior = softmax(np.where(is_active, log_prior - free_energy, -np.inf))
    advantage = np.where(
        is_active,
        expected_free_energy.min(axis=0, where=is_active, initial=np.inf) - expected_free_energy,
        0.0,
    )
    factors = np.array(
        [[prior, evidence_posterior], [prior * advantage, evidence_posterior * advantage]]
    )

    rates = np.empty((PRECISION_ITERATION_COUNT, len(rate)))
    prior_rates, two = np.full_like(rate, prior_rate), np.full_like(rate, 2)  # faster than scalars
    sums = np.empty((2, 2, len(rate)))
    totals, means = sums
    prior_mean, posterior_mean = means  # of the advantage under π⁰ and π
    for next_rate in rates:
        weights = np.exp(advantage / rate)
        np.einsum("abjn,jn->abn", factors, weights, out=sums)
        means /= totals
        rate = np.divide(rate + prior_rates + prior_mean - posterior_mean, two, next_rate)
    if not rates.min() > 0:
        raise Breakdown(
            "Simulation failed: the precision over policies is not positive at "
            f"precision_rate={prior_rate}. Increase precision_rate or reduce the utilities."
        )
    return normalise(evidence_posterior * weights), rates


def compute_action_probabilities(
    task: Task, agent: Agent, *, time: int, averaged_beliefs: Floats, is_active: Bools
) -> Floats:
    """Return P (U, n), which favors the eligible action nearest to the intended outcomes.

    With ȳ = A X_{t+1} and zᵤ = A Bᵤ X_t, Kᵤ = 16 - KL(zᵤ ‖ ȳ) if u is eligible and 0 if not, and
    P = softmax(αK). `averaged_beliefs` is X (T, S, n), and `time` is t.
    """
    intended = task.A @ averaged_beliefs[time + 1]
    predicted = task.A @ task.B @ averaged_beliefs[time]
    divergence = (predicted * np.log(predicted / intended)).sum(axis=1)
    is_eligible = agent.all_actions or _find_eligible_actions(task, time, is_active)
    return softmax(agent.action_precision * (_ELIGIBILITY_BONUS_NATS - divergence) * is_eligible)


def _find_eligible_actions(task: Task, time: int, is_active: Bools) -> Bools:
    """Mark the actions of all active policies but the last, or all actions if only one is active.

    The last policy is meant to be the habit but, as in the authors' software, it is a sequential
    policy once the habit has been pruned. The result has shape (U, n).
    """
    active_rank = is_active.cumsum(axis=0)
    is_active_except_last = (is_active & (active_rank < active_rank[-1]))[:-1]
    prescribes = task.policies[time] == np.arange(len(task.transitions))[:, None]
    result: Bools = (prescribes @ is_active_except_last) | (active_rank[-1] == 1)
    return result
