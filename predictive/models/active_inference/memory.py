"""The state that persists between trials: its initial value, priors and update."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from predictive.models.active_inference.agent import Agent
from predictive.models.active_inference.batch import AgentBatch
from predictive.models.active_inference.rules import Count, Lesson, Rule, Store
from predictive.models.active_inference.task import Task
from predictive.models.numerics import Bools, Breakdown, Floats, normalise
from predictive.models.parameters import ParameterError, require_shape

PSEUDO_COUNT = 1 / 16
"""Added to counts before they are used, so that a count of 0 has a finite expected logarithm."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Memory(AgentBatch):
    """The agents' learned state. Pass it to `simulate` to continue a run.

    Attributes:
        trials: The number of completed trials.
        start_counts: d, for the first state. (S, n)
        habit_counts: c[s′, s], for the habit's transitions. (S, S, n)
        policy_counts: e, for the policies. (J, n)
        bias: z, added to the log prior over policies by a three-factor rule. (J, n)
        baseline: r̄, that rule's expected reward. (n,)
        reward: r on the last trial. (n,)
    """

    trials: int
    start_counts: Floats
    habit_counts: Floats
    policy_counts: Floats
    bias: Floats
    baseline: Floats
    reward: Floats

    @staticmethod
    def naive(task: Task, agent: Agent) -> Memory:
        """Return the memory of one agent (n = 1) before its first trial."""
        policy_counts = np.full((task.policies.shape[1] + 1, 1), float(agent.habit_count))
        if np.ndim(agent.policy_counts):
            require_shape((task.policies.shape[1],), policy_counts=agent.policy_counts)
        policy_counts[:-1, 0] = agent.policy_counts
        legal_transitions = task.transitions.sum(axis=0)[..., None]
        return Memory(
            trials=0,
            start_counts=task.start_counts[:, None],
            habit_counts=legal_transitions
            if agent.habit_start == "legal"
            else np.ones_like(legal_transitions),
            policy_counts=policy_counts,
            bias=np.zeros_like(policy_counts),
            baseline=np.zeros(1),
            reward=np.zeros(1),
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class TrialPrior(AgentBatch):
    """The agents' priors for one trial.

    Attributes:
        start: exp D, where D is the expected log probability of the first state. (S, n)
        log_policy: E, the expected log probability of each policy, plus any bias. (J, n)
        habit_transitions: The habit's Φ = N(c), forward, and Ψ = N(cᵀ), backward. (2, S, S, n)
        is_habit_trusted: Whether the habit is first evaluated alone. (n,)
    """

    start: Floats
    log_policy: Floats
    habit_transitions: Floats
    is_habit_trusted: Bools


def compute_trial_prior(agent: Agent, memory: Memory, initial_memory: Memory) -> TrialPrior:
    """Convert the counts in `memory` to the priors for the next trial."""
    habit_count_increase = memory.habit_counts.sum(axis=(0, 1)) - initial_memory.habit_counts.sum()
    is_habit_usable = agent.habit & (
        (habit_count_increase >= agent.habit_gate) | (agent.habit_gate == 0)
    )
    counts = memory.policy_counts + (PSEUDO_COUNT if agent.learn_policies else 0.0)
    counts[-1, ~is_habit_usable] = PSEUDO_COUNT

    is_habit_trusted = np.zeros_like(is_habit_usable)
    if scheme := agent.habit_first:
        is_habit_trusted = is_habit_usable & (normalise(counts)[-1] >= scheme.trust)
        if scheme.last_outcome:
            is_habit_trusted &= memory.reward > 0

    transitions = memory.habit_counts + PSEUDO_COUNT
    return TrialPrior(
        start=np.exp(_compute_expected_log(memory.start_counts + PSEUDO_COUNT)),
        log_policy=_compute_expected_log(counts) + memory.bias,
        habit_transitions=normalise([transitions, transitions.swapaxes(0, 1)], axis=1),
        is_habit_trusted=is_habit_trusted,
    )


def update_memory(
    agent: Agent,
    memory: Memory,
    initial_memory: Memory,
    *,
    averaged_beliefs: Floats,
    habit_beliefs: Floats,
    posterior: Floats,
    reward: Floats,
) -> Memory:
    """Update the counts from the beliefs (T, S, n) and posterior (J, n) that end a trial.

    The increment is X₀ for d, which also decays toward 1; Σ_τ x_{τ+1} x_τᵀ for c; and π for e.
    Entries of d and c that are 0 in `initial_memory` remain 0.
    """
    zeros = np.zeros_like(reward)

    def build_lesson(increment: Floats, initial: Floats) -> Lesson:
        return Lesson(memory.trials, increment, reward, initial)

    is_possible_start = np.sign(initial_memory.start_counts)
    start_store = Count(decay=agent.context_decay)(
        Store(memory.start_counts, zeros, zeros),
        build_lesson(averaged_beliefs[0] * is_possible_start, is_possible_start),
    )

    training_beliefs = habit_beliefs if agent.habit_teacher == "own" else averaged_beliefs
    transition_increment = np.einsum(
        "man,mbn->abn", training_beliefs[1:], training_beliefs[:-1]
    ) * (initial_memory.habit_counts > 0)
    habit_store = _apply_rule(
        "habit_rule",
        agent.habit_rule,
        Store(memory.habit_counts, zeros, zeros),
        build_lesson(transition_increment, initial_memory.habit_counts),
    )
    if habit_store.bias.any():
        raise ParameterError("habit_rule must change counts only: transitions have no bias.")

    policy_store = Store(memory.policy_counts, memory.bias, memory.baseline)
    if agent.learn_policies:
        policy_store = _apply_rule(
            "policy_rule",
            agent.policy_rule,
            policy_store,
            build_lesson(posterior, initial_memory.policy_counts),
        )

    return Memory(
        trials=memory.trials + 1,
        start_counts=start_store.counts,
        habit_counts=habit_store.counts,
        policy_counts=policy_store.counts,
        bias=policy_store.bias,
        baseline=policy_store.baseline,
        reward=reward,
    )


def _apply_rule(name: str, rule: Rule, store: Store, lesson: Lesson) -> Store:
    """Apply `rule`, which may be user-defined, and validate its result. Errors cite `name`.

    Negative counts are rejected here because they would give finite but invalid priors.
    """
    updated = rule(store, lesson)
    shapes = [np.shape(array) for array in vars(store).values()]
    if (
        not isinstance(updated, Store)
        or [np.shape(array) for array in vars(updated).values()] != shapes
    ):
        raise ParameterError(f"{name} must return a Store with its input's shapes, {shapes}.")
    if not updated.counts.min() >= 0:
        raise Breakdown(
            f"Simulation failed: {name} returned a count of {updated.counts.min():g}; "
            "expected 0 or more."
        )
    return updated


def _compute_expected_log(counts: Floats) -> Floats:
    """Return E[ln p] = ψ(counts) - ψ(Σ counts) under a Dirichlet distribution, in nats."""
    result: Floats = digamma(counts) - digamma(counts.sum(axis=0))
    return result
