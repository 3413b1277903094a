"""The endorsement loop: endorsement selects the operator, and scoring updates the endorsement.

After CLAIM-277 in the research record dmarx/nucleation. On each round one operator acts:

    P(i acts) = softmax(β·E)ᵢ
    Eᵢ ← Eᵢ + η·(outcomeᵢ - Eᵢ)     for each operator that is scored

An outcome is 1 if the operator was correct on that round, and 0 otherwise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from predictive.models.numerics import Bools, Floats, delta_rule
from predictive.models.parameters import (
    require_count,
    require_non_negative,
    require_scalar,
    require_shape,
    require_unit_interval,
)
from predictive.models.two_options import draw_trial_noise


@dataclass(frozen=True)
class EndorsementHistory:
    """The acting operator and the endorsements on each round.

    Attributes:
        first_acts: Whether the first operator acted. (rounds, agents)
        endorsements: E after the round. (rounds, 2, agents)
    """

    first_acts: Bools
    endorsements: Floats


def endorse(
    rng: np.random.Generator,
    agents: int,
    *,
    accuracies: ArrayLike = (0.8, 0.6),
    start: ArrayLike = (0.3, 0.9),
    score_all: bool = False,
    beta: float = 30.0,
    rate: float = 0.01,
    rounds: int = 4000,
) -> EndorsementHistory:
    """Run the loop for two operators, in each of `agents` independent organisations.

    `accuracies` are the operators' probabilities of success and `start` their initial E.
    With `score_all` both are scored on every round; otherwise only the one that acts.
    """
    require_count(agents=agents, rounds=rounds)
    require_unit_interval(accuracies=accuracies, start=start, rate=rate)
    require_shape((2,), accuracies=accuracies, start=start)
    require_non_negative(beta=beta)
    require_scalar(beta=beta, rate=rate)

    accuracy, endorsements = np.array([accuracies, start], dtype=np.float64)[..., None].repeat(
        agents, 2
    )
    first_acts = np.empty((rounds, agents), dtype=np.bool_)
    history = np.empty((rounds, 2, agents))
    is_scored = np.ones((2, agents), dtype=np.bool_)
    # One outcome is drawn for each operator that is scored.
    for round_index, noise in enumerate(
        draw_trial_noise(rng, rounds, 3 if score_all else 2, agents)
    ):
        chose_first = np.less(
            noise[0], beta * (endorsements[0] - endorsements[1]), out=first_acts[round_index]
        )
        if not score_all:
            is_scored[0], is_scored[1] = chose_first, ~chose_first
        outcomes = (noise[1:] < accuracy).astype(np.float64)
        history[round_index] = endorsements = delta_rule(
            endorsements, outcomes, rate * is_scored.astype(np.float64)
        )
    return EndorsementHistory(first_acts, history)
