"""Whether a learned prior makes authority durable, and transfers it after a permanent change."""

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, check
from predictive.models.governance import Prior, Rule, govern
from predictive.models.numerics import Bools, Floats

type Measures = dict[str, Floats | Bools]

TRAINING_TRIAL_COUNT = 500  # one time constant of the prior's decay
INITIAL_PAYOFFS = (0.8, 0.6)  # reward probabilities under the incumbent and its rival
WINDOW_TRIAL_COUNT = 50

RULE_LABELS = {
    "count_keeps": "runs in which a counting prior keeps the incumbent",
    "error_lets_go": "runs in which a prior that learns from errors replaces the incumbent",
    "count_share": "late trials that the incumbent governs with a counting prior",
    "error_share": "late trials that the incumbent governs with a prior from errors",
}
LABELS = {
    "was_in_power": "runs in which the incumbent was in power beforehand",
    "rate": "prior's learning rate",
    "decay": "prior's decay per trial",
}


def simulate_incumbency(
    run: Run, final_payoffs: tuple[float, float], trial_counts: tuple[int, int], prior: Prior
) -> Bools:
    """Return whether the incumbent governs each trial: (all trials, n).

    `trial_counts` gives the number of trials before and after the change to `final_payoffs`.
    """
    payoffs = np.repeat([INITIAL_PAYOFFS, final_payoffs], trial_counts, axis=0)
    return govern(run.fresh_rng(), run.n, payoffs, prior=prior).first_governs


def is_in_power(governs: Bools) -> Bools:
    """Return whether the incumbent governed most of the last `WINDOW_TRIAL_COUNT` trials."""
    result: Bools = governs[-WINDOW_TRIAL_COUNT:].mean(axis=0) > 0.5
    return result


@check(
    "CLAIM-443#durable",
    predicts={"keeps_most": above(0.5)},
    requires={"was_in_power": above(0.5)},
    control={"rate": 0.0},
    vary={"decay": (0.0, 0.05)},
    batch=256,
    limits={"share": (0, 1)},
    labels={
        "keeps_most": "runs in which the incumbent governs most of the swap",
        "share": "swapped trials that the incumbent governs",
        **select_labels(LABELS, "was_in_power", "rate", "decay"),
    },
    proportions=["share"],
)
def authority_survives_a_brief_swap(run: Run, rate: float = 0.5, decay: float = 0.002) -> Measures:
    """Two processes earn a reward with probabilities 0.8 and 0.6 for 500 trials. For ten trials the
    probabilities are then swapped.

    The agent's evaluation follows the swap at once, so only the prior can keep the incumbent in
    power. It keeps most of its authority if it governs at least six of the ten trials, and that
    must be the usual outcome. The share of them that it governs is reported. The control learns no
    prior. The default decay is tuned: it is slow enough for a large bias to build up.
    """
    governs = simulate_incumbency(
        run, (0.6, 0.8), (TRAINING_TRIAL_COUNT, 10), Prior(rate=rate, decay=decay)
    )
    run.series(
        "Who governs, in blocks of ten trials; the last is the swap",
        governs.reshape(-1, 10, run.n).mean(axis=1).T,
        x=np.arange(10, len(governs) + 1, 10),
        x_label="trial",
        y_label="incumbent's share",
        marks={"swap": TRAINING_TRIAL_COUNT},
    )
    share = governs[TRAINING_TRIAL_COUNT:].mean(axis=0)
    return {
        "keeps_most": share > 0.5,
        "was_in_power": is_in_power(governs[:TRAINING_TRIAL_COUNT]),
        "share": share,
    }


def compare_rules(
    run: Run,
    final_payoffs: tuple[float, float],
    *,
    rate: float,
    decay: float = 0.002,
    training: int = TRAINING_TRIAL_COUNT,
) -> Measures:
    """Compare a counting prior with a prediction-error prior under one permanent change."""
    rules: tuple[Rule, Rule] = ("count", "error")
    under_count_rule, under_error_rule = (
        simulate_incumbency(
            run, final_payoffs, (training, 500), Prior(rule=rule, rate=rate, decay=decay)
        )
        for rule in rules
    )
    block_starts = np.arange(0, len(under_count_rule) - 24, 25)
    run.series(
        "Who governs, in blocks of 25 trials",
        {
            label: np.column_stack(
                [governs[start : start + 25].mean(axis=0) for start in block_starts]
            )
            for label, governs in (
                ("prior from counts", under_count_rule),
                ("prior from errors", under_error_rule),
            )
        },
        x=block_starts + 25,
        x_label="trial",
        y_label="incumbent's share",
        marks={"change": training},
    )
    return {
        "count_keeps": is_in_power(under_count_rule),
        "error_lets_go": ~is_in_power(under_error_rule),
        "was_in_power": is_in_power(under_count_rule[:training])
        & is_in_power(under_error_rule[:training]),
        "count_share": under_count_rule[-WINDOW_TRIAL_COUNT:].mean(axis=0),
        "error_share": under_error_rule[-WINDOW_TRIAL_COUNT:].mean(axis=0),
    }


@check(
    "CLAIM-443#entrenches",
    predicts={"count_keeps": above(0.5), "error_lets_go": above(0.5)},
    requires={"was_in_power": above(0.5)},
    control=[{"rate": 0.0}, {"payoff": 0.8}],
    vary={"payoff": (0.2, 0.8)},
    batch=256,
    limits={"count_share": (0, 1), "error_share": (0, 1)},
    labels={
        "payoff": "incumbent's new reward probability",
        **RULE_LABELS,
        **select_labels(LABELS, "was_in_power", "rate"),
    },
    proportions=["count_share", "error_share"],
)
def counting_keeps_an_incumbent_that_worsens(
    run: Run, payoff: float = 0.4, rate: float = 0.5
) -> Measures:
    """After 500 trials the incumbent's reward probability falls from 0.8 to 0.4, permanently. Its
    rival's stays at 0.6.

    Whoever governs most of trials 451 to 500 after the change is in power. The claim is that this
    is usually still the incumbent if the prior counts, and usually the rival if it learns from
    signed errors. With no prior (first control) the incumbent should not be kept, and with no
    change (second control) it should not be replaced.
    """
    return compare_rules(run, (payoff, 0.6), rate=rate)


@check(
    "CLAIM-443#entrenches",
    predicts={"count_keeps": above(0.5), "error_lets_go": above(0.5)},
    requires={"was_in_power": above(0.5)},
    control=[{"decay": 0.0, "training": 2000}, {"rate": 0.0}, {"payoff": 0.6}],
    vary={"decay": [0.0, 0.002], "training": [500, 1000, 2000, 3000]},
    batch=256,
    limits={"count_share": (0, 1), "error_share": (0, 1)},
    labels={
        "payoff": "rival's new reward probability",
        "training": "number of training trials",
        **RULE_LABELS,
        **select_labels(LABELS, "was_in_power", "rate", "decay"),
    },
    proportions=["count_share", "error_share"],
)
def counting_keeps_an_incumbent_that_is_overtaken(
    run: Run,
    payoff: float = 1.0,
    rate: float = 0.5,
    decay: float = 0.002,
    training: int = TRAINING_TRIAL_COUNT,
) -> Measures:
    """After 500 trials the rival's reward probability rises from 0.6 to 1, permanently. The
    incumbent's stays at 0.8.

    This is the harder change: the incumbent never earns less than before, so errors can correct the
    prior only on the rare trials that the rival governs. Whoever governs most of trials 451 to 500
    after the change is in power. The claim is that this is usually still the incumbent if the prior
    counts, and usually the rival if it learns from signed errors.

    The first control has no decay, and trains four times as long. The others have no prior, or no
    change.
    """
    return compare_rules(run, (0.8, payoff), rate=rate, decay=decay, training=training)
