"""Acquisition, extinction and blocking, at the notebook's settings."""

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, below, check
from predictive.models.conditioning import hebbian, rescorla_wagner

RULES = {"rescorla_wagner": rescorla_wagner, "hebbian": hebbian}

LABELS = {
    "rate": "learning rate",
}


@check(
    ["THEORY-9001#acquisition", "NOTE-9001#C1"],
    predicts={"gained": above(0.95), "lost": above(0.95)},
    control={"rate": 0.0},
    vary={"rate": (0.01, 0.5)},
    exact=True,
    basis="replication",
    labels={
        "gained": "strength that the cue gains in training",
        "lost": "strength that the cue loses in extinction",
        "curve_error": "largest gap from the exact learning curve",
        "trials": "number of trials in each phase",
        **select_labels(LABELS, "rate"),
    },
)
def cue_is_learned_then_extinguished(
    run: Run, rate: float = 0.2, trials: int = 60
) -> dict[str, float]:
    r"""One cue is rewarded for 60 trials, then unrewarded for 60.

    To have learned a reward of 1 is to predict nearly all of it, and to have extinguished is to
    have lost nearly all of that again: 0.95 each way. We also report the largest gap during
    acquisition from $1 - (1 - \alpha)^n$. The control does not learn.
    """
    rewards = np.repeat([1.0, 0.0], trials)
    strength = rescorla_wagner(np.ones((2 * trials, 1)), rewards, rate=rate)[:, 0, 0]
    trial = np.arange(1, 2 * trials + 1)
    run.series(
        "Acquisition, then extinction",
        strength,
        x=trial,
        x_label="trial",
        y_label="associative strength",
        marks={"last reward": trials},
    )
    return {
        "gained": strength[trials - 1],
        "lost": strength[trials - 1] - strength[-1],
        "curve_error": np.abs(strength - (1 - (1 - rate) ** trial))[:trials].max(),
    }


@check(
    ["THEORY-9001#blocking", "NOTE-9001#C2"],
    predicts={"added_cue": below(0.01)},
    requires={"both_cues": above(0.95)},
    control={"rule": "hebbian"},
    vary={"pretraining": (0, 60)},
    exact=True,
    basis="replication",
    labels={
        "added_cue": "final strength of the added cue",
        "both_cues": "final strength of both cues together",
        "rule": "learning rule",
        "pretraining": "number of trials with the first cue alone",
        **select_labels(LABELS, "rate"),
    },
)
def trained_cue_blocks_a_new_one(
    run: Run, rule: str = "rescorla_wagner", pretraining: int = 60, rate: float = 0.2
) -> dict[str, float]:
    """Cue A is rewarded alone for 60 trials, then together with cue B for 60.

    "Learns nothing" is taken as B ending with under 1% of the reward, while the pair does predict
    it. The control is a Hebbian rule, which learns a lone cue in just the same way, but in which
    cues do not share an error.
    """
    cues = np.repeat([[1, 0], [1, 1]], [pretraining, 60], axis=0)
    first_strength, added_strength = RULES[rule](cues, np.ones(len(cues)), rate=rate)[:, :, 0].T
    run.series(
        "Blocking",
        {"cue A (trained first)": first_strength, "cue B (added later)": added_strength},
        x=np.arange(1, len(cues) + 1),
        x_label="trial",
        y_label="associative strength",
        marks={"B is added": pretraining + 1},
    )
    return {"added_cue": added_strength[-1], "both_cues": first_strength[-1] + added_strength[-1]}
