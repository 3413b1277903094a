"""Rules by which a trial changes the policy prior e, or the habit's transitions c.

A rule is any function from a `Store` and a `Lesson` to a new `Store`. It must treat each agent (the
last axis) independently, draw no random numbers, and not modify its arguments.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from predictive.models.numerics import Floats, delta_rule
from predictive.models.parameters import (
    ParameterError,
    require_count,
    require_non_negative,
    require_scalar,
    require_unit_interval,
)


@dataclass(frozen=True)
class Store:
    """The learned quantities that a rule updates.

    Attributes:
        counts: Dirichlet counts: e (J, n) or c (S, S, n).
        bias: z, in nats, added to the log prior over policies. The habit's transitions have none.
        baseline: r̄, the agent's expected reward. (n,)
    """

    counts: Floats
    bias: Floats
    baseline: Floats


@dataclass(frozen=True)
class Lesson:
    """The training signal from one trial.

    Attributes:
        trial: The trial's index from 0, including the trials of earlier runs.
        increment: Δ: the last policy posterior for e; products of successive beliefs for c.
        reward: r, the last outcome's utility over the largest absolute utility: -1 to 1. (n,)
        initial: The counts before any learning.
    """

    trial: int
    increment: Floats
    reward: Floats
    initial: Floats


type Rule = Callable[[Store, Lesson], Store]
"""A function from the current `Store` and the `Lesson` of one trial to the updated `Store`."""


def require_rule(**rules: object) -> None:
    """Require each of `rules` to be a callable other than a class."""
    for name, rule in rules.items():
        if isinstance(rule, type) or not callable(rule):
            raise ParameterError(f"{name} must be a rule such as Count(), not {rule!r}.")


@dataclass(frozen=True, kw_only=True)
class Count:
    """The paper's rule, independent of reward: counts ← counts + Δ - decay · (counts - initial)."""

    decay: float = 0.0

    def __post_init__(self) -> None:
        require_scalar(decay=self.decay)
        require_unit_interval(decay=self.decay)

    def compute_weight(self, reward: Floats) -> Floats | float:
        """Return the multiplier of Δ for a trial with `reward`."""
        return 1.0

    def __call__(self, store: Store, lesson: Lesson) -> Store:
        decayed_counts = delta_rule(store.counts, lesson.initial, self.decay)
        return replace(
            store, counts=decayed_counts + self.compute_weight(lesson.reward) * lesson.increment
        )


class Gated(Count):
    """A count rule that adds Δ only after a reward (r > 0)."""

    def compute_weight(self, reward: Floats) -> Floats:
        return (reward > 0).astype(np.float64)


class Signed(Count):
    """A count rule that adds rΔ, with the initial counts as a lower bound."""

    def compute_weight(self, reward: Floats) -> Floats:
        return reward

    def __call__(self, store: Store, lesson: Lesson) -> Store:
        counts = super().__call__(store, lesson).counts
        return replace(store, counts=np.maximum(counts, lesson.initial))


class Frozen(Count):
    """A count rule that adds no increment."""

    def compute_weight(self, reward: Floats) -> float:
        return 0.0


COUNT_RULE, FROZEN_RULE = Count(), Frozen()


@dataclass(frozen=True, kw_only=True)
class ThreeFactor:
    """A rule that learns a bias on the log prior over policies from a reward prediction error.

    z ← (1 - decay) z + rate · (r - r̄) Δ, and then r̄ ← r̄ + baseline_rate · (r - r̄).
    The counts are updated by the rule `counts`.
    """

    rate: float = 0.5
    decay: float = 1 / 16
    baseline_rate: float = 1 / 8
    counts: Rule = FROZEN_RULE

    def __post_init__(self) -> None:
        require_scalar(rate=self.rate, decay=self.decay, baseline_rate=self.baseline_rate)
        require_non_negative(rate=self.rate)
        require_unit_interval(decay=self.decay, baseline_rate=self.baseline_rate)
        require_rule(counts=self.counts)

    def __call__(self, store: Store, lesson: Lesson) -> Store:
        error = lesson.reward - store.baseline
        return Store(
            counts=self.counts(store, lesson).counts,
            bias=(1 - self.decay) * store.bias + self.rate * error * lesson.increment,
            baseline=delta_rule(store.baseline, lesson.reward, self.baseline_rate),
        )


@dataclass(frozen=True, kw_only=True)
class Switch:
    """A rule that applies `first` for `after` trials, and `then` on all later trials."""

    first: Rule = COUNT_RULE
    after: int
    then: Rule

    def __post_init__(self) -> None:
        require_count(0, after=self.after)
        require_rule(first=self.first, then=self.then)

    def __call__(self, store: Store, lesson: Lesson) -> Store:
        return (self.first if lesson.trial < self.after else self.then)(store, lesson)
