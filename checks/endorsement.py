"""The endorsement loop: an operator that is right 80% of the time against one that is right 60%."""

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, check
from predictive.models.endorsement import endorse
from predictive.models.numerics import Bools, Floats

type Measures = dict[str, Floats | Bools]

LATE_ROUND_COUNT = 1000  # the last rounds, of 4,000
PLOT_INTERVAL_ROUNDS = 40  # rounds between plotted points

LABELS = {
    "better_takes_over": "runs in which the better operator takes over",
    "better_share": "late rounds on which the better operator acts",
    "score_all": "scoring of the idle operator",
    "rate": "learning rate",
}


def simulate_loop(
    rng: np.random.Generator, n: int, *, score_all: bool, rate: float, beta: float
) -> tuple[Measures, Floats]:
    """Return the measures, and both endorsements at the plotted rounds: (2, n, points)."""
    history = endorse(rng, n, score_all=score_all, rate=rate, beta=beta)
    is_better_leading = history.endorsements[:, 0] > history.endorsements[:, 1]
    better_share = history.first_acts[-LATE_ROUND_COUNT:].mean(axis=0)
    measures = {
        "better_takes_over": better_share > 0.5,
        "never_loses_lead": is_better_leading[-LATE_ROUND_COUNT:].all(axis=0),
        "never_displaced": ~is_better_leading.any(axis=0),
        "better_share": better_share,
    }
    return measures, history.endorsements[
        PLOT_INTERVAL_ROUNDS - 1 :: PLOT_INTERVAL_ROUNDS
    ].transpose(1, 2, 0).copy()


def compute_measures(
    run: Run, *names: str, score_all: bool, rate: float, beta: float = 30.0
) -> Measures:
    measures, (better, worse) = run.shared(simulate_loop, score_all=score_all, rate=rate, beta=beta)
    run.series(
        "Endorsement of each operator",
        {"better (right 80%)": better, "worse (right 60%)": worse},
        x=PLOT_INTERVAL_ROUNDS * np.arange(1, better.shape[1] + 1),
        x_label="round",
        y_label="endorsement",
    )
    return {name: measures[name] for name in (*names, "better_share")}


@check(
    "CLAIM-277#earned",
    predicts={"better_takes_over": above(0.9)},
    control={"score_all": False},
    vary={"rate": [0.0001, 0.0003, 0.001, 0.01, 0.1]},
    seeds=128,
    batch=256,
    limits={"better_share": (0, 1)},
    labels=select_labels(LABELS, "better_takes_over", "better_share", "score_all", "rate"),
    proportions=["better_share"],
)
def better_operator_takes_over(run: Run, score_all: bool = True, rate: float = 0.01) -> Measures:
    """The better operator starts with an endorsement of 0.3 against the worse one's 0.9. One of
    them acts on each of 4,000 rounds, and both are scored.

    The better one has taken over if it acts on most of the last 1,000 rounds. The claim makes no
    exception, so that must happen in over 90% of runs. In the control only the one that acts is
    scored. Given time, a running average must find the better operator: this is the baseline for
    the other two checks rather than a hard test.
    """
    return compute_measures(run, "better_takes_over", score_all=score_all, rate=rate)


@check(
    "CLAIM-277#durable",
    predicts={"never_loses_lead": above(0.9)},
    requires={"better_takes_over": above(0.9)},
    control={"rate": 0.1},
    vary={"rate": (0.005, 0.05)},
    batch=256,
    limits={"better_share": (0, 1)},
    labels={
        "never_loses_lead": "runs in which the better operator keeps its lead to the end",
        **select_labels(LABELS, "better_takes_over", "better_share", "rate"),
    },
    proportions=["better_share"],
)
def earned_authority_lasts(run: Run, rate: float = 0.01) -> Measures:
    """Both operators are scored on every round, and the better one, having taken over, still fails
    on one round in five.

    Its authority is durable if it is the more endorsed on every one of the last 1,000 rounds, in
    over 90% of runs. Nothing in the model rewards incumbency. The control's learning rate is ten
    times as high.
    """
    return compute_measures(run, "never_loses_lead", "better_takes_over", score_all=True, rate=rate)


@check(
    "CLAIM-277#entrenches",
    predicts={"never_displaced": above(0.9)},
    control=[{"rate": 0.05}, {"score_all": True}],
    vary={"rate": [0.005, 0.01, 0.02, 0.03, 0.05], "beta": [10.0, 20.0, 30.0, 60.0]},
    seeds=128,
    batch=256,
    limits={"better_share": (0, 1)},
    labels={
        "never_displaced": "runs in which the worse operator is never displaced",
        "beta": "decisiveness of the choice (β)",
        **select_labels(LABELS, "better_share", "score_all", "rate"),
    },
    proportions=["better_share"],
)
def early_lead_entrenches(
    run: Run, score_all: bool = False, rate: float = 0.01, beta: float = 30.0
) -> Measures:
    """The worse operator starts ahead, 0.9 against 0.3, and only the one that acts is scored.

    It is displaced if its rival is the more endorsed on even one of 4,000 rounds. "Never" is read
    as in under a tenth of runs. The first control learns five times as fast, since the default rate
    is only our inference from the source's result. The second scores both on every round.
    """
    return compute_measures(run, "never_displaced", score_all=score_all, rate=rate, beta=beta)
