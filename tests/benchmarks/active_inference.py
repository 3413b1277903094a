"""Benchmark workloads for active inference: the agent, and a lower bound on its run time."""

import numpy as np

from predictive.models import active_inference

LOGARITHM_COUNT, EXPONENTIAL_COUNT = 12_300, 11_400
"""Per agent and trial. 27 evaluations of 16 sweeps over 24 beliefs account for 10,368 of each."""


def run_lower_bound(agent_count, trial_count):
    """Compute only the required logarithms and exponentials, on arrays that fit in CPU cache."""
    beliefs = np.random.default_rng(0).uniform(1e-4, 1, LOGARITHM_COUNT)
    logs = np.log(beliefs)
    exponents, results = logs[:EXPONENTIAL_COUNT], beliefs[:EXPONENTIAL_COUNT].copy()
    for _ in range(agent_count * trial_count):
        np.log(beliefs, out=logs)
        np.exp(exponents, out=results)


def simulate_devaluation(agent_count, trial_count, *, seed=0, random_context=False):
    """Simulate the paper's late devaluation, which applies to the last quarter of the trials.

    Agents with the same outcome history share their computation. With `random_context` the
    histories diverge quickly, so that is the worst case.
    """
    rng, maze = np.random.default_rng(seed), active_inference.t_maze()
    starts = rng.integers(2 if random_context else 1, size=(trial_count, agent_count))
    utilities = active_inference.devalued(
        maze, trials=trial_count, after=max(3 * trial_count // 4 - 1, 0)
    )
    return active_inference.simulate(
        rng, agent_count, task=maze, starts=starts, utilities=utilities
    )
