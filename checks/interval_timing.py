"""How wide the omission dip is at different delays, under three representations of time.

The learner has the settings of Ludvig, Sutton & Kehoe (2008). As there, the reward is a stimulus
too, and activates its own features.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, between, check
from predictive.models.numerics import Floats
from predictive.models.temporal_difference import td_lambda
from predictive.models.time_features import log_spaced, microstimuli, serial_compound

STEP_COUNT, CUE_STEP = 200, 1
DELAY_STEPS = (10, 20, 40, 80)
PROPORTIONAL = between(0.8, 1.2)

type Representation = Callable[..., Floats]
run_td_lambda = partial(td_lambda, rate=0.01, discount=0.98, trace_decay=0.95)

DIP_LABELS = {
    "width_at_20": "dip's width at a delay of 20 (steps)",
    "width_at_40": "dip's width at a delay of 40 (steps)",
    "width_at_80": "dip's width at a delay of 80 (steps)",
    "deepest": "error at the bottom of the deepest dip",
    "narrowest": "width of the narrowest dip (steps)",
    "least_growth": "smallest factor by which a doubled delay widens the dip",
    "slope": "log-log slope of the dip's width against the delay",
}
LABELS = {
    "width_at_10": "dip's width at a delay of 10 (steps)",
    "delay_line": "tapped delay line",
    "width": "width of each feature",
}


def compute_omission_error(
    rng: np.random.Generator, n: int, *, build_features: Representation, delay: int, training: int
) -> Floats:
    """Return δ at each step after the cue, when a reward trained at `delay` is omitted."""
    cue_features, food_features = (
        build_features(STEP_COUNT, onset=CUE_STEP),
        build_features(STEP_COUNT, onset=CUE_STEP + delay),
    )
    rewards = np.zeros((training, STEP_COUNT))
    rewards[:, CUE_STEP + delay] = 1
    weights = run_td_lambda(np.hstack([cue_features, food_features]), rewards).weights
    probe = run_td_lambda(
        cue_features, np.zeros((1, STEP_COUNT)), weights=weights[: cue_features.shape[1]]
    )
    return probe.errors[0, CUE_STEP + 1 :, 0]


def compute_half_depth_width(error: Floats) -> float:
    """Return the steps for which `error`, linearly interpolated, is below half of its minimum."""
    samples_per_step = 1000
    steps = np.flatnonzero(np.minimum(error[:-1], error[1:]) < error.min() / 2)
    samples = steps[:, None] * samples_per_step + np.arange(samples_per_step)
    times = (samples + 0.5) / samples_per_step
    interpolated = np.interp(times, np.arange(len(error)), error)
    return float(np.count_nonzero(interpolated < error.min() / 2) / samples_per_step)


def measure_dip_widths(
    run: Run, build_features: Representation, delays: Sequence[int], training: int = 1000
) -> dict[str, float]:
    """Plot the dips. Return each one's width, and the log-log slope of width against delay."""
    errors = {
        f"reward due at {delay}": run.shared(
            compute_omission_error, build_features=build_features, delay=delay, training=training
        )
        for delay in delays
    }
    widths = np.array([compute_half_depth_width(error) for error in errors.values()])
    run.series(
        "The error when reward is omitted",
        errors,
        x=np.arange(1, STEP_COUNT - CUE_STEP),
        x_label="steps since the cue",
        y_label="TD error",
    )
    run.series(
        "Width of the dip",
        {"measured": widths, "if in proportion": widths[0] * np.divide(delays, delays[0])},
        x=list(delays),
        x_label="delay (steps)",
        y_label="width at half depth (steps)",
    )
    return {f"width_at_{delay}": width for delay, width in zip(delays, widths, strict=True)} | {
        "deepest": min(error.min() for error in errors.values()),
        "narrowest": widths.min(),
        "least_growth": (widths[1:] / widths[:-1]).min(),
        "slope": np.polyfit(np.log(delays), np.log(widths), 1)[0],
    }


@check(
    "THEORY-9003#blur",
    predicts={"narrowest": above(2), "least_growth": above(1.1)},
    control={"delay_line": True},
    vary={"width": (0.02, 0.2)},
    exact=True,
    basis="replication",
    labels={**DIP_LABELS, **select_labels(LABELS, "delay_line", "width")},
)
def microstimuli_blur_the_dip(
    run: Run, delay_line: bool = False, width: float = 0.08
) -> dict[str, float]:
    """TD(λ) with microstimuli is trained for 1,000 trials at a delay of 20, 40 or 80 steps.

    Then the reward is omitted. A blurred dip is more than two steps wide at half its depth. "More
    at longer delays" means that each doubling widens it by over a tenth. The control is the serial
    compound, a tapped delay line.
    """
    build_features = serial_compound if delay_line else partial(microstimuli, width=width)
    return measure_dip_widths(run, build_features, DELAY_STEPS[1:])


@check(
    "THEORY-9003#scalar",
    predicts={"slope": PROPORTIONAL},
    control={"delay_line": True},
    vary={"decay": (0.95, 0.995), "training": [200, 1000, 5000]},
    exact=True,
    basis="construction",
    labels={
        "decay": "share of the memory trace kept per step",
        "training": "number of training trials",
        **DIP_LABELS,
        **select_labels(LABELS, "width_at_10", "delay_line"),
    },
)
def microstimuli_give_scalar_timing(
    run: Run, delay_line: bool = False, decay: float = 0.985, training: int = 1000
) -> dict[str, float]:
    """TD(λ) with microstimuli is trained at delays of 10 to 80 steps, then the reward is omitted.

    We take scalar timing to mean that the dip's width is in proportion to the delay: a slope of 1
    on log-log axes. We allow 0.8 to 1.2, which lets width ÷ delay drift by half over this eightfold
    range. The control is the serial compound, a tapped delay line.
    """
    build_features = serial_compound if delay_line else partial(microstimuli, decay=decay)
    return measure_dip_widths(run, build_features, DELAY_STEPS, training)


@check(
    "CLAIM-9001",
    predicts={"slope": PROPORTIONAL},
    control={"fading_trace": True},
    vary={"width": (0.08, 0.4)},
    exact=True,
    basis="construction",
    labels={
        "fading_trace": "microstimuli",
        **DIP_LABELS,
        **select_labels(LABELS, "width_at_10", "width"),
    },
)
def log_spaced_features_give_scalar_timing(
    run: Run, fading_trace: bool = False, width: float = 0.15
) -> dict[str, float]:
    """The test of scalar timing again, with 50 features spaced evenly in the logarithm of time.

    The learner, delays and bounds are those used for microstimuli: the dip's width must grow with
    the delay at a log-log slope of 0.8 to 1.2. The control has the microstimuli.
    """
    build_features = microstimuli if fading_trace else partial(log_spaced, width=width)
    return measure_dip_widths(run, build_features, DELAY_STEPS)
