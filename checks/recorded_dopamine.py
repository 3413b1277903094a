"""Whether dopamine in mice dips at the time when a newly delayed reward used to come."""

import numpy as np
from numpy.typing import ArrayLike

from checks._datasets import Table, load_dopamine
from predictive import Run, above, below, check
from predictive.models.numerics import Floats

SAMPLE_COUNT, SAMPLE_SECONDS, CUE_SAMPLE = 94, 0.064, 16
WINDOWS = {"before cue": (1, 15), "cue": (17, 32), "before reward": (56, 63), "reward": (64, 79)}
"""The first and last sample of each window, counted from 1."""


def average_trials(table: Table, day: int, trial_count: int | None = None) -> Floats:
    """Return each mouse's mean signal on the first `trial_count` trials of `day`, by sample."""
    return np.array(
        [
            table["signal"][(table["mouse"] == mouse) & (table["day"] == day)]
            .reshape(-1, SAMPLE_COUNT)[:trial_count]
            .mean(axis=0)
            for mouse in np.unique(table["mouse"])
        ]
    )


def compute_response(signals: Floats, window: str, baseline: str = "before cue") -> Floats:
    """Return the mean of `signals` in `window`, less that in the window `baseline`."""
    response, reference = (
        signals[:, WINDOWS[name][0] - 1 : WINDOWS[name][1]].mean(axis=1)
        for name in (window, baseline)
    )
    result: Floats = response - reference
    return result


@check(
    "CLAIM-9107",
    basis="data",
    unit="mouse",
    interval="t",
    predicts={"dip": below(0)},
    requires={"cue_response": above(0)},
    vary={"trial_count": [5, 10, 25, 50], "baseline": ["before reward", "before cue"]},
    labels={
        "dip": "change in dopamine when the reward was due (ΔF/F)",
        "cue_response": "dopamine response to the cue after training (ΔF/F)",
        "reward_response": "dopamine response to the reward after training (ΔF/F)",
        "trial_count": "number of trials averaged",
        "baseline": "baseline window",
    },
)
def dopamine_dips_when_reward_was_due(
    run: Run, trial_count: int = 50, baseline: str = "before reward"
) -> dict[str, ArrayLike]:
    """Mice were trained with a reward 3 s after a cue began. Then the reward came after 8 s.

    On that first day, the signal in the second after the reward's old time must be lower than in
    the half second before it. The result counts only if the cue evoked dopamine on the day before.
    Seven mice are too few for the default interval, so we assume that their means are normal.
    """
    table = load_dopamine(run.dataset("jeong2022_change"), "change")
    trained, delayed = average_trials(table, -1), average_trials(table, 0, trial_count)
    run.series(
        "Dopamine in the nucleus accumbens",
        {"reward at 3 s": trained.mean(axis=0), "reward delayed": delayed.mean(axis=0)},
        x=(SAMPLE_SECONDS * (np.arange(1, SAMPLE_COUNT + 1) - CUE_SAMPLE)).round(3),
        x_label="seconds from the cue's onset",
        y_label="dopamine signal (ΔF/F)",
        marks={"cue": 0, "reward due": 3},
    )
    return {
        "dip": compute_response(delayed, "reward", baseline),
        "cue_response": compute_response(trained, "cue"),
        "reward_response": compute_response(trained, "reward"),
    }
