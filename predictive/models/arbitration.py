"""Arbitration by uncertainty between a cache of action values and a tree search.

After Daw, Niv & Dayan (2005), doi:10.1038/nn1560. That paper's supplement was unavailable, so the
equations below and all parameter values are this project's.

The task is a chain of actions, such as a lever press and then a magazine entry. Each succeeds with
some probability. A failure leads to the outcome "nothing", and success of the last action to the
outcome "food". A value is the probability of ending with a reward, and every belief is a Beta
distribution. Both controllers share the beliefs about the values of the two outcomes.

- The **cache** keeps a belief Beta(a, b) about each action's value. With x the value of the
  successor, it becomes the Beta with the two moments of Beta(a + x, b + 1 - x), averaged over x.
- The **search** keeps a belief about each action's success probability T, and backs up from the
  food: Q = T·Q_next + (1 - T)·Q_nothing, all independent. Each step adds ν to the variance.

Before each trial, every count decays toward its prior. The controller whose belief about an
action has the lower variance controls that action; the search is selected on a tie.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from predictive.models.numerics import Bools, Floats, ensure_finite
from predictive.models.parameters import (
    require_count,
    require_non_negative,
    require_positive,
    require_scalar,
    require_shape,
    require_unit_interval,
)


@dataclass(frozen=True)
class Belief:
    """The mean and variance of a belief about a value."""

    mean: Floats
    variance: Floats

    @classmethod
    def from_beta_counts(cls, success_count: Floats, total_count: Floats) -> Self:
        """Return the moments of Beta(`success_count`, `total_count` - `success_count`)."""
        mean = success_count / total_count
        variance = 1 - mean
        variance *= mean
        variance /= total_count + 1
        return cls(mean, variance)


@dataclass(frozen=True)
class ControllerBeliefs:
    """The two controllers' beliefs about each action, in arrays of shape (actions, agents)."""

    cache: Belief
    search: Belief

    @property
    def cache_controls(self) -> Bools:
        return self.cache.variance < self.search.variance


@dataclass(frozen=True)
class Knowledge:
    """The agents' beliefs after a training trial.

    Attributes:
        cache: About each action's value. (actions, agents)
        success: About each action's success probability. (actions, agents)
        food: About the value of the outcome with food. (agents,)
        nothing: About the value of the outcome without food. (agents,)
    """

    cache: Belief
    success: Belief
    food: Belief
    nothing: Belief

    def contest(
        self, *, noise: float = 0.003, food: tuple[float, float] | None = None
    ) -> ControllerBeliefs:
        """Run the tree search and return its beliefs together with the cache's.

        `noise` (ν) is the variance added at each step. To devalue the food, pass the (a, b) of a
        new belief about it as `food`, such as (1, 15). That affects the search but not the cache.
        """
        require_non_negative(noise=noise)
        require_scalar(noise=noise)
        successor, nothing = self.food, self.nothing
        if food is not None:
            require_shape((2,), food=food)
            require_positive(food=food)
            successor = Belief.from_beta_counts(np.array(food[0]), np.array(sum(food)))

        means, variances = np.empty((2, *self.success.mean.shape))
        for action in reversed(range(len(means))):
            success_mean = self.success.mean[action]
            success_variance = self.success.variance[action]
            value_difference = successor.mean - nothing.mean
            means[action] = nothing.mean + success_mean * value_difference
            variances[action] = (
                success_variance * value_difference**2
                + (success_variance + success_mean**2) * successor.variance
                + (success_variance + (1 - success_mean) ** 2) * nothing.variance
                + noise
            )
            successor = Belief(means[action], variances[action])
        return ControllerBeliefs(self.cache, Belief(means, variances))


def train(
    rng: np.random.Generator,
    agents: int,
    trials: int,
    *,
    success: ArrayLike = (1.0, 0.5),
    chains: int = 1,
    prior: float = 0.1,
    retention: float = 0.98,
    forget_idle: bool = True,
) -> list[Knowledge]:
    """Train on a chain whose actions succeed with the probabilities `success`, in order.

    Return the beliefs after each trial. Several `chains`, each with its own actions and food, are
    trained in rotation, and the one returned is the one trained on the last trial. Every belief
    starts as Beta(`prior`, `prior`), and keeps the fraction `retention` of its excess counts from
    trial to trial. If `forget_idle` is False, a belief decays only on the trials that update it.
    """
    require_count(agents=agents, trials=trials, chains=chains)
    require_unit_interval(success=success, retention=retention)
    require_shape((None,), success=success)
    require_positive(prior=prior)
    require_scalar(prior=prior, retention=retention)
    success_probabilities = np.asarray(success, dtype=np.float64)[:, None]
    action_count = len(success_probabilities)

    # One row for each belief: the cached values, food, nothing, then the success probabilities.
    food_row, nothing_row = action_count, action_count + 1
    cache_rows = slice(food_row)
    successor_rows = slice(1, nothing_row)
    success_rows = slice(nothing_row + 1, None)
    success_count = np.full((2 * action_count + 2, agents), float(prior))
    total_count = 2 * success_count
    history = []
    for remaining_trials in reversed(range(trials)):
        is_updated, successes = np.zeros((2, *success_count.shape))
        if remaining_trials % chains == 0:
            is_updated[0] = 1
            outcomes = rng.random((action_count, agents)) < success_probabilities
            for action, succeeded in enumerate(outcomes):
                np.multiply(is_updated[action], succeeded, out=is_updated[action + 1])
            is_updated[nothing_row] = 1 - is_updated[food_row]
            is_updated[success_rows] = is_updated[cache_rows]
            successes[food_row] = is_updated[food_row]
            successes[success_rows] = is_updated[successor_rows]

        retained_fraction = retention if forget_idle else 1 - (1 - retention) * is_updated
        for counts, prior_count in ((success_count, prior), (total_count, 2 * prior)):
            counts *= retained_fraction
            counts += (1 - retained_fraction) * prior_count
        success_count[food_row:] += successes[food_row:]
        total_count[food_row:] += is_updated[food_row:]

        if remaining_trials % chains == 0:
            values = Belief.from_beta_counts(
                success_count[: nothing_row + 1], total_count[: nothing_row + 1]
            )
            advanced = is_updated[successor_rows]
            successor = Belief(
                *(
                    moment[nothing_row] + advanced * (moment[successor_rows] - moment[nothing_row])
                    for moment in (values.mean, values.variance)
                )
            )
            _bootstrap_cache(
                success_count[cache_rows],
                total_count[cache_rows],
                successor,
                is_updated[cache_rows],
            )
        beliefs = Belief.from_beta_counts(success_count, total_count)
        row_groups = (cache_rows, success_rows, food_row, nothing_row)
        history.append(
            Knowledge(*(Belief(beliefs.mean[rows], beliefs.variance[rows]) for rows in row_groups))
        )
    ensure_finite(counts=total_count)
    return history


def _bootstrap_cache(
    success_count: Floats, total_count: Floats, successor: Belief, is_updated: Floats
) -> None:
    """Update the cached beliefs in place toward `successor`, where `is_updated` is 1.

    With n = a + b + 1 and x the successor's value, the averaged belief has mean m = (a + E x) / n
    and, by the law of total variance, variance (m·(1 - m) + Var x / n) / (n + 1). The Beta with
    those moments has a + b = m·(1 - m) / variance - 1.
    """
    posterior_count = total_count + 1
    mean = (success_count + successor.mean) / posterior_count
    bernoulli_variance = mean * (1 - mean)
    scaled_variance = bernoulli_variance + successor.variance / posterior_count
    matched_count = (posterior_count + 1) * bernoulli_variance / scaled_variance - 1
    success_count += is_updated * (mean * matched_count - success_count)
    total_count += is_updated * (matched_count - total_count)
