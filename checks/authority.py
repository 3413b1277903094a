"""A prior over authority against a prior over actions, under four kinds of change."""

from typing import Any, Literal, get_args

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, between, check
from predictive.models.numerics import Bools, Floats
from predictive.models.recruitment import Kind, act

type Change = Literal["none", "signalled", "unsignalled", "fault"]
type Measures = dict[str, Floats | Bools]

TEST_TRIAL_COUNT = 50
ERROR_MARGIN = TEST_TRIAL_COUNT // 10  # the largest difference in errors that counts as alike
TRAINED_PAYOFFS, REVERSED_PAYOFFS = (0.8, 0.2), (0.2, 0.8)
CHANGES: dict[str, dict[str, Any]] = {
    "signalled": {"change": "signalled"},
    "unsignalled": {"change": "unsignalled"},
    "overtrained": {"change": "unsignalled", "training": 2000},
    "faulty": {"change": "fault"},
}
ERROR_LIMITS = {
    "errors_saved": (-TEST_TRIAL_COUNT, TEST_TRIAL_COUNT),
    **{f"{kind}_errors": (0, TEST_TRIAL_COUNT) for kind in get_args(Kind)},
}
AGENT_NAMES = {"cached": "cue → action", "recruiter": "recruiter", "switching": "switching cost"}

COMPARISON_LABELS = {
    "recruiter_errs_less": "runs in which the recruiter errs less than the cue-to-action agent",
    "alike": "runs in which the two agents are within five errors of each other",
    "trained_alike": "runs in which both agents had learned the right action",
    "errors_saved": "errors that the recruiter saves in 50 trials",
    "cached_errors": "cue-to-action agent's errors in 50 trials",
    "recruiter_errors": "recruiter's errors in 50 trials",
    "switching_errors": "switching-cost agent's errors in 50 trials",
    "change": "kind of change",
}
LABELS = {
    "training": "number of training trials",
    "rate": "evaluator's learning rate",
    "first_value": "initial value of each action",
}


def simulate_errors(
    rng: np.random.Generator,
    n: int,
    *,
    kind: Kind,
    change: Change,
    training: int = 200,
    rate: float = 0.1,
    first_value: float = 0.5,
    cost: float = 0.1,
) -> Bools:
    """Return whether the worse action was taken on the 50 trials before and after `change`.

    The shape is (2, TEST_TRIAL_COUNT, n).
    """
    is_reversed = change in ("signalled", "unsignalled")
    payoffs = np.repeat(
        [TRAINED_PAYOFFS, REVERSED_PAYOFFS if is_reversed else TRAINED_PAYOFFS],
        [training, TEST_TRIAL_COUNT],
        axis=0,
    )
    history = act(
        rng,
        n,
        payoffs,
        kind=kind,
        told=[training] if change == "signalled" else [],
        faulty=range(training, training + TEST_TRIAL_COUNT) if change == "fault" else [],
        value_rate=rate,
        first_value=first_value,
        switching_cost=cost,
    )
    is_error: Bools = history.first_action != (payoffs[:, :1] > payoffs[:, 1:])
    return is_error[-2 * TEST_TRIAL_COUNT :].reshape(2, TEST_TRIAL_COUNT, n)


def compare_agents(run: Run, change: Change, **options: float) -> Measures:
    """Simulate the three kinds of agent under `change`, with the same random draws."""
    errors = {
        kind: run.shared(simulate_errors, kind=kind, change=change, **options)
        for kind in get_args(Kind)
    }
    run.series(
        "Errors around the change, in blocks of five trials",
        {
            AGENT_NAMES[kind]: is_error.reshape(-1, 5, run.n).mean(axis=1).T
            for kind, is_error in errors.items()
        },
        x=np.arange(5 - TEST_TRIAL_COUNT, TEST_TRIAL_COUNT + 1, 5),
        x_label="trials since the change",
        y_label="share of errors",
        marks={"change": 0},
    )
    errors_before = {kind: is_error[0].sum(axis=0) for kind, is_error in errors.items()}
    errors_after = {kind: is_error[1].sum(axis=0) for kind, is_error in errors.items()}
    errors_saved = errors_after["cached"] - errors_after["recruiter"]
    return {
        "recruiter_errs_less": errors_saved > 0,
        "alike": abs(errors_saved) <= ERROR_MARGIN,
        "trained_alike": np.maximum(errors_before["cached"], errors_before["recruiter"])
        <= ERROR_MARGIN,
        "errors_saved": errors_saved,
        **{f"{kind}_errors": count for kind, count in errors_after.items()},
    }


@check(
    ["CLAIM-443#authority", "CLAIM-9040#signalled"],
    predicts={"recruiter_errs_less": above(0.5)},
    requires={"trained_alike": above(0.9)},
    control={"change": "none"},
    vary={"training": (100, 400)},
    batch=256,
    limits=ERROR_LIMITS,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "training")},
)
def recruiter_after_a_signalled_change(
    run: Run, change: Change = "signalled", training: int = 200
) -> Measures:
    """Two actions are rewarded with probabilities 0.8 and 0.2. After training these are swapped,
    and every agent's evaluator is told so.

    The recruiter adapts better if it usually makes fewer errors than the cue-to-action agent in the
    next 50 trials. Both must first have learned the same action, with at most five errors in the
    last 50 trials of training. In the control nothing changes.

    This is the easy case. A chooser that is given the correct values can hardly do worse, so little
    follows from this check without the other three.
    """
    return compare_agents(run, change, training=training)


@check(
    "CLAIM-9040#unsignalled",
    predicts={"recruiter_errs_less": above(0.5)},
    requires={"trained_alike": above(0.9)},
    control=[{"first_value": 0.2}, {"change": "none"}],
    vary={"rate": [0.02, 0.05, 0.1, 0.2, 0.3], "first_value": [0.2, 0.35, 0.5, 0.8]},
    seeds=1024,
    batch=256,
    limits=ERROR_LIMITS,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "rate", "first_value")},
)
def recruiter_after_an_unsignalled_change(
    run: Run, change: Change = "unsignalled", rate: float = 0.1, first_value: float = 0.5
) -> Measures:
    """After 200 trials the two reward probabilities are swapped without a signal. Every agent must
    infer that from its rewards, and its evaluator learns at the same rate.

    The recruiter adapts better if it usually makes fewer errors than the cue-to-action agent in the
    next 50 trials. Both must first have learned the same action.

    Both actions' values start at 0.5, and the one that is seldom taken stays near it. The first
    control starts them at the worse action's true 0.2, which leaves no optimism about it. In the
    second control nothing changes.
    """
    return compare_agents(run, change, rate=rate, first_value=first_value)


@check(
    "CLAIM-9040#overtrained",
    predicts={"recruiter_errs_less": above(0.5)},
    requires={"trained_alike": above(0.9)},
    control={"change": "none"},
    vary={"training": [200, 700, 2000], "rate": [0.05, 0.1, 0.2]},
    seeds=512,
    batch=256,
    limits=ERROR_LIMITS,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "training", "rate")},
)
def recruiter_after_long_training(
    run: Run, change: Change = "unsignalled", training: int = 2000, rate: float = 0.1
) -> Measures:
    """The same unsignalled change, after ten times the training.

    Our claim sets no limit on training, and a cached link should if anything become more resistant
    to change with it. So the recruiter must again usually make fewer errors in the next 50 trials.
    In the control nothing changes.
    """
    return compare_agents(run, change, training=training, rate=rate)


@check(
    ["CLAIM-443#authority", "CLAIM-9040#faulty"],
    predicts={"alike": above(0.5)},
    requires={"trained_alike": above(0.9)},
    control={"change": "signalled"},
    vary={"training": (100, 400)},
    batch=256,
    limits=ERROR_LIMITS,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "training")},
)
def recruiter_when_the_chooser_goes_wrong(
    run: Run, change: Change = "fault", training: int = 200
) -> Measures:
    """The right action stays as it was, but after training every agent's evaluator starts to report
    its two values in reverse order.

    If the two priors diverge only when the right action changes, they should usually still look
    alike: within five errors of each other in the next 50 trials. In the control the right action
    does change, and they should diverge.
    """
    return compare_agents(run, change, training=training)


def count_errors(rng: np.random.Generator, n: int, **agent_options: Any) -> Floats:
    """Return the error counts of `n` agents after each of the four changes: (n, 4)."""
    errors = [simulate_errors(rng, n, **options, **agent_options) for options in CHANGES.values()]
    return np.column_stack([is_error[1].sum(axis=0) for is_error in errors])


@check(
    "CLAIM-9041",
    predicts={f"{name}_gap": between(-ERROR_MARGIN, ERROR_MARGIN) for name in CHANGES},
    control=[{"cost": 0.5}, {"rival": "cached"}],
    vary={"cost": [0.0, 0.1, 0.2, 0.3], "first_value": [0.2, 0.5]},
    seeds=4096,
    batch=4096,
    limits={f"{name}_gap": (-TEST_TRIAL_COUNT, TEST_TRIAL_COUNT) for name in CHANGES},
    labels={
        "signalled_gap": "recruiter's extra errors after a signalled change",
        "unsignalled_gap": "recruiter's extra errors after an unsignalled change",
        "overtrained_gap": "recruiter's extra errors after a change that follows long training",
        "faulty_gap": "recruiter's extra errors after a fault in the evaluator",
        "rival": "kind of rival",
        "cost": "cost of switching",
        **select_labels(LABELS, "first_value"),
    },
)
def switching_cost_mimics_the_recruiter(
    run: Run, rival: Kind = "switching", cost: float = 0.1, first_value: float = 0.5
) -> Measures:
    """Can the four changes distinguish a recruiter from an agent that has the same chooser but
    learns no prior, and only pays a fixed cost to change who governs?

    Each gap is the recruiter's errors in 50 trials minus its rival's. The rival is a mimic if all
    four mean gaps are within five errors, the margin by which agents look alike in the other
    checks. The first control's cost is so high that it never switches. The second's rival is the
    cue-to-action agent.

    This check was written after the others had shown how close the two agents are.
    """
    recruiter_errors = run.shared(count_errors, kind="recruiter", first_value=first_value)
    rival_errors = run.shared(count_errors, kind=rival, first_value=first_value, cost=cost)
    run.series(
        "Errors in the 50 trials after each change",
        {AGENT_NAMES["recruiter"]: recruiter_errors, AGENT_NAMES[rival]: rival_errors},
        kind="bars",
        x=list(CHANGES),
        y_label="errors",
    )
    return {
        f"{name}_gap": gap
        for name, gap in zip(CHANGES, (recruiter_errors - rival_errors).T, strict=True)
    }
