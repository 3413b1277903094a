"""The TD error in a trial with a cue at step 10 and a reward at step 30, as in the notebook."""

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, below, check
from predictive.models.numerics import Floats
from predictive.models.temporal_difference import td_lambda
from predictive.models.time_features import presence, serial_compound

STEP_COUNT, CUE_STEP, REWARD_STEP = 40, 10, 30

LABELS = {
    "error_at_cue": "error at the cue",
    "error_when_due": "error when the omitted reward was due",
}


def compute_errors_with_omission(
    features: Floats,
    training: int,
    *,
    rate: float = 0.3,
    discount: float = 0.98,
    trace_decay: float = 0.0,
) -> tuple[Floats, Floats]:
    """Return δ on each rewarded trial, (training, steps), and on one more, unrewarded trial."""
    rewards = np.zeros((training + 1, STEP_COUNT))
    rewards[:-1, REWARD_STEP] = 1
    history = td_lambda(features, rewards, rate=rate, discount=discount, trace_decay=trace_decay)
    return history.errors[:-1, :, 0], history.errors[-1, :, 0]


def plot_errors(run: Run, title: str, errors: dict[str, Floats]) -> None:
    marks = {"cue": CUE_STEP, "reward due": REWARD_STEP}
    run.series(
        title, errors, x=np.arange(STEP_COUNT), x_label="time step", y_label="TD error", marks=marks
    )


@check(
    ["THEORY-9002#moves", "NOTE-9001#C3"],
    predicts={
        "steps_visited": above(0.5),
        "ends_at_cue": above(0.5),
        "error_at_reward": below(0.05),
    },
    control=[{"discount": 0.0}, {"rate": 0.0}],
    vary={"trace_decay": (0.0, 1.0)},
    exact=True,
    basis="replication",
    labels={
        "steps_visited": "steps that the error's peak passes on its way to the cue",
        "ends_at_cue": "arrival of the peak at the cue (1 for yes)",
        "error_at_reward": "error left at the reward",
        "rate": "learning rate",
        "discount": "discount factor",
        "trace_decay": "persistence of the eligibility trace (λ)",
        **select_labels(LABELS, "error_at_cue"),
    },
    proportions=["steps_visited"],
)
def error_moves_from_reward_to_cue(
    run: Run, rate: float = 0.3, discount: float = 0.98, trace_decay: float = 0.0
) -> dict[str, float]:
    """TD with a serial compound is rewarded on 119 trials, and we follow the peak of its error.

    "Step by step" means that the peak, as it moves earlier, occurs at over half of the steps
    between reward and cue. On the last trial it must be at the cue (1 for yes), and under 5% of the
    error must be left at the reward. One control ignores the next moment's prediction (γ = 0), and
    the other does not learn.
    """
    features = serial_compound(STEP_COUNT, onset=CUE_STEP)
    errors, _ = compute_errors_with_omission(
        features, 119, rate=rate, discount=discount, trace_decay=trace_decay
    )
    trial = np.arange(1, len(errors) + 1)
    peak_step = errors.argmax(axis=1)
    run.series(
        "TD error across learning",
        errors,
        kind="heatmap",
        x=np.arange(STEP_COUNT),
        y=trial,
        x_label="time step (cue at 10, reward at 30)",
        y_label="trial",
        value_label="TD error",
    )
    run.series(
        "Where the error is largest", peak_step, x=trial, x_label="trial", y_label="time step"
    )
    return {
        "steps_visited": np.isin(
            np.arange(CUE_STEP + 1, REWARD_STEP), np.minimum.accumulate(peak_step)
        ).mean(),
        "ends_at_cue": float(peak_step[-1] == CUE_STEP),
        "error_at_reward": abs(errors[-1, REWARD_STEP]),
        "error_at_cue": errors[-1, CUE_STEP],
    }


@check(
    ["THEORY-9002#omission", "NOTE-9001#C4"],
    predicts={"error_when_due": below(-0.5), "share_on_time": above(0.9)},
    control={"training": 0},
    vary={"training": (0, 119)},
    exact=True,
    basis="replication",
    labels={
        "share_on_time": "share of the dip that falls when the reward was due",
        "training": "number of training trials",
        **select_labels(LABELS, "error_when_due"),
    },
    proportions=["share_on_time"],
)
def omitted_reward_gives_a_timed_dip(run: Run, training: int = 119) -> dict[str, float]:
    """After 119 rewarded trials, the reward is omitted once.

    A dip is an error worth more than half of the missing reward. "Just when it was due" means that
    over 90% of the trial's negative error falls on that one step. The control is untrained.
    """
    rewarded_errors, omission_errors = compute_errors_with_omission(
        serial_compound(STEP_COUNT, onset=CUE_STEP), training
    )
    curves = {"first trial": rewarded_errors[0], "trained": rewarded_errors[-1]} if training else {}
    plot_errors(run, "Dopamine-like responses", curves | {"reward omitted": omission_errors})
    dips = np.maximum(-omission_errors, 0)
    return {
        "error_when_due": omission_errors[REWARD_STEP],
        "share_on_time": dips[REWARD_STEP] / dips.sum() if dips.any() else 0.0,
    }


@check(
    ["THEORY-9002#clock", "NOTE-9001#C5"],
    predicts={"timed_dip": below(0.05)},
    requires={"error_at_cue": above(0.5)},
    control={"clock": True},
    vary={"outlasts": (0, 5)},
    exact=True,
    basis="derivation",
    labels={
        "timed_dip": "depth of the dip when the reward was due",
        "error_as_cue_ends": "error as the cue ends",
        "clock": "clock",
        "outlasts": "number of steps by which the cue outlasts the reward",
        **select_labels(LABELS, "error_at_cue", "error_when_due"),
    },
)
def no_timed_dip_without_a_clock(
    run: Run, clock: bool = False, outlasts: int = 5
) -> dict[str, float]:
    """The same omission, for a learner with one feature that says only that the cue is on.

    The cue outlasts the reward by 5 steps. The dip's depth is how far the error at the due step
    lies below the median error during the delay. If timing needs a clock, that is under 5% of the
    reward, although the learner does expect reward when the cue comes. The control has the serial
    compound.
    """
    features = (
        serial_compound(STEP_COUNT, onset=CUE_STEP)
        if clock
        else presence(STEP_COUNT, onset=CUE_STEP, duration=REWARD_STEP - CUE_STEP + outlasts)
    )
    _, omission_errors = compute_errors_with_omission(features, 119)
    plot_errors(run, "When the dip comes", {"reward omitted": omission_errors})
    return {
        "timed_dip": np.median(omission_errors[CUE_STEP + 1 : REWARD_STEP])
        - omission_errors[REWARD_STEP],
        "error_when_due": omission_errors[REWARD_STEP],
        "error_at_cue": omission_errors[CUE_STEP],
        "error_as_cue_ends": omission_errors[REWARD_STEP + outlasts],
    }
