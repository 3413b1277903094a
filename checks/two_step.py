"""Model-free, model-based and hybrid learners against the two signatures of the two-step task."""

import numpy as np
from numpy.typing import ArrayLike

from predictive import Run, above, check
from predictive.models.numerics import Floats
from predictive.models.two_step import (
    compute_stay_effects,
    compute_stay_probabilities,
    simulate_two_step,
)

VISIBLE_EFFECT = above(0.02)
"""Two points of stay probability. A learner's other signature is small, but not exactly zero."""

TRACE_DECAYS = [0.0, 0.6, 1.0]
AGENT_COUNT = 1024

SIGNATURE_LABELS = {
    "reward": "effect of a reward on the chance of repeating a choice",
    "interaction": "interaction of reward and transition in repeating a choice",
    "weight": "weight of the model-based value",
    "trace_decay": "persistence of the eligibility trace (λ)",
}


def simulate_stay_probabilities(rng: np.random.Generator, n: int, **parameters: float) -> Floats:
    return compute_stay_probabilities(simulate_two_step(rng, n, trials=201, **parameters))


def measure_signatures(run: Run, weight: float, trace_decay: float) -> dict[str, ArrayLike]:
    stays = run.shared(simulate_stay_probabilities, weight=weight, trace_decay=trace_decay)
    run.series(
        "Repeating the first choice",
        {"common transition": stays[::2].T, "rare transition": stays[1::2].T},
        kind="bars",
        x=["rewarded", "unrewarded"],
        x_label="previous trial",
        y_label="stay probability",
    )
    return compute_stay_effects(stays)._asdict()


@check(
    {
        "THEORY-9106#reward": {"weight": 0.0},
        "THEORY-9107#reward": {"weight": 1.0},
        "THEORY-9108#reward": {"weight": 0.5},
    },
    phenomenon="CLAIM-9116",
    predicts={"reward": VISIBLE_EFFECT},
    vary={"trace_decay": TRACE_DECAYS},
    seeds=AGENT_COUNT,
    batch=AGENT_COUNT,
    labels=SIGNATURE_LABELS,
)
def two_step_reward_effect(
    run: Run, weight: float = 0.5, trace_decay: float = 0.6
) -> dict[str, ArrayLike]:
    """Learners run 201 trials of the two-step task. The model-based value has a weight of 0, ½ or
    1.

    Averaged over common and rare transitions, a reward must raise the probability of repeating the
    first choice by more than 0.02.
    """
    return measure_signatures(run, weight, trace_decay)


@check(
    {
        "THEORY-9106#transition": {"weight": 0.0},
        "THEORY-9107#transition": {"weight": 1.0},
        "THEORY-9108#transition": {"weight": 0.5},
    },
    phenomenon="CLAIM-9117",
    predicts={"interaction": VISIBLE_EFFECT},
    vary={"trace_decay": TRACE_DECAYS},
    seeds=AGENT_COUNT,
    batch=AGENT_COUNT,
    labels=SIGNATURE_LABELS,
)
def two_step_transition_effect(
    run: Run, weight: float = 0.5, trace_decay: float = 0.6
) -> dict[str, ArrayLike]:
    """In the two-step task, a reward must have a larger effect after a common transition.

    The interaction is half the difference between its effects after common and rare transitions,
    which puts it on the scale of the main effect. It must exceed 0.02.
    """
    return measure_signatures(run, weight, trace_decay)
