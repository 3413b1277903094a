"""Beliefs about states under each policy, and the two free energies that score the policy.

Nearly all of a simulation's time is spent here. Beliefs have shape (T, S, J, n).
"""

from dataclasses import dataclass

import numpy as np

from predictive.models.active_inference.memory import TrialPrior
from predictive.models.active_inference.pair_groups import PairGroup, group_active_pairs
from predictive.models.active_inference.task import Task
from predictive.models.numerics import Bools, Floats, Ints, apply_eighth_root

SWEEP_COUNT = 16


@dataclass(frozen=True)
class StateEstimate:
    """Beliefs x (T, S, J, n) with the scores (J, n) of each policy, in nats; lower is better.

    The free energy F is the sum of the first three scores. A policy that is not active scores 0.

    Attributes:
        inaccuracy: -Σ_τ x_τ · ln A[o_τ], over the observed outcomes.
        divergence: Σ_τ x_τ · (ln x_τ - ln Φ x_{τ-1}), with D for ln Φ x_{-1}.
        backward: -Σ_τ x_τ · ln Ψ x_{τ+1}.
        expected_free_energy: G.
    """

    beliefs: Floats
    inaccuracy: Floats
    divergence: Floats
    backward: Floats
    expected_free_energy: Floats


def estimate_states(
    task: Task,
    prior: TrialPrior,
    beliefs: Floats,
    is_active: Bools,
    outcomes: Ints,
    preferences: Floats,
) -> StateEstimate:
    """Temper all `beliefs` to N(√x), then update and score those of the active policies.

    Args:
        outcomes: The outcomes observed so far in the trial. (t + 1, n)
        preferences: L = ln softmax(U). (T, O)
    """
    time_count, state_count, _, n = beliefs.shape
    likelihood = task.A.T.take(outcomes, axis=1).swapaxes(0, 1)
    log_likelihood = np.log(task.A.T).take(outcomes, axis=1).swapaxes(0, 1)
    flat_beliefs = np.sqrt(beliefs.reshape(time_count, state_count, -1))
    flat_beliefs /= flat_beliefs.sum(axis=1, keepdims=True)
    scores = np.zeros((4, is_active.size))
    for group in group_active_pairs(task, is_active):
        agents = group.pairs % n
        x = flat_beliefs.take(group.pairs, axis=-1)
        scored, divergence, backward = _run_sweeps(
            task, prior, group, x, likelihood.take(agents, -1), prior.start.take(agents, -1)
        )
        inaccuracy = -_sum_inner_products(scored[: len(outcomes)], log_likelihood.take(agents, -1))
        expected = expected_free_energy(task, x, preferences)
        flat_beliefs[..., group.pairs] = x
        scores[:, group.pairs] = inaccuracy, divergence, backward, expected
    return StateEstimate(flat_beliefs.reshape(beliefs.shape), *scores.reshape(4, *is_active.shape))


def expected_free_energy(task: Task, beliefs: Floats, preferences: Floats) -> Floats:
    """Return G = Σ_τ y_τ · (ln y_τ - L_τ) + h · x_τ, with y = Ax (Friston et al. 2016).

    G is risk plus ambiguity, in nats; lower is better. The sum covers the whole trial, the past
    included. `beliefs` x is (T, S, k), `preferences` L is (T, O), and the result is (k,).
    """
    predicted = task.A @ beliefs
    risk = _sum_inner_products(predicted, np.log(predicted) - preferences[..., None])
    result: Floats = risk + (task.ambiguity @ beliefs).sum(axis=0)
    return result


def _run_sweeps(
    task: Task, prior: TrialPrior, group: PairGroup, x: Floats, likelihood: Floats, start: Floats
) -> tuple[Floats, Floats, Floats]:
    """Sweep x_τ ← N(x_τ · (M_τ / x_τ)^⅛), where M_τ = A[o_τ] · Φ x_{τ-1} · Ψ x_{τ+1}.

    That is softmax(⅞ ln x_τ + ⅛ ln M_τ). A belief's scale only rescales the messages, so all but
    the last sweep skip normalization. Overwrite `x` (T, S, k). F is computed from the beliefs that
    enter the last sweep: return those, their divergence and their backward terms.
    """
    buffer = np.empty((2 * len(x) - 1, *x.shape[1:]))
    messages, backward = buffer[: len(x)], buffer[len(x) :]
    products = list(group.bind_products(task, prior, x, out=buffer[1:].reshape(2, *backward.shape)))
    before_last, observed = messages[:-1], messages[: len(likelihood)]

    def pass_messages() -> None:
        messages[0] = start
        for compute_product in products:
            compute_product()

    def update_beliefs() -> None:
        np.multiply(before_last, backward, before_last)
        np.multiply(observed, likelihood, observed)
        np.divide(messages, x, messages)
        apply_eighth_root(messages)
        np.multiply(x, messages, x)

    for _ in range(SWEEP_COUNT - 1):
        pass_messages()
        update_beliefs()
    x /= x.sum(axis=1, keepdims=True)
    pass_messages()
    terms = (
        x.copy(),
        _sum_inner_products(x, np.log(x / messages)),
        -_sum_inner_products(x[:-1], np.log(backward)),
    )
    update_beliefs()
    x /= x.sum(axis=1, keepdims=True)
    return terms


def _sum_inner_products(a: Floats, b: Floats) -> Floats:
    """Return Σ_τ a_τ · b_τ for each pair."""
    result: Floats = np.einsum("tsk,tsk->k", a, b)
    return result
