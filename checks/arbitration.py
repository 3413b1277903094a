"""Which controller selects a lever press and a magazine entry after the food is devalued."""

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, check
from predictive.models.arbitration import Knowledge, train
from predictive.models.numerics import Bools

PRESS, ENTRY = 0, 1
EARLY_TRIAL, LATE_TRIAL = 20, 400
DEVALUED_FOOD_COUNTS = (1, 15)

LABELS = {
    "noise": "noise of the search",
}


def simulate_training(
    rng: np.random.Generator, n: int, *, chains: int = 1, forget_idle: bool = True
) -> dict[int, Knowledge]:
    """Return the controllers' knowledge after every tenth trial, keyed by trial count."""
    history = train(rng, n, LATE_TRIAL, chains=chains, forget_idle=forget_idle)
    return {trial_count: history[trial_count - 1] for trial_count in range(10, LATE_TRIAL + 1, 10)}


def compute_cache_control(
    run: Run, knowledge_by_trial: dict[int, Knowledge], action: int, noise: float
) -> dict[int, Bools]:
    """Return whether the cache controls `action` after devaluation, for each training length.

    Also plot the variances of the two controllers.
    """
    contests = {
        trial_count: knowledge.contest(noise=noise, food=DEVALUED_FOOD_COUNTS)
        for trial_count, knowledge in knowledge_by_trial.items()
    }
    run.series(
        f"Uncertainty about the {('lever press', 'magazine entry')[action]}; the lower controls",
        {
            "cache": np.column_stack(
                [contest.cache.variance[action] for contest in contests.values()]
            ),
            "search": np.column_stack(
                [contest.search.variance[action] for contest in contests.values()]
            ),
        },
        x=list(contests),
        x_label="trials of training before devaluation",
        y_label="variance",
    )
    return {
        trial_count: contest.cache_controls[action] for trial_count, contest in contests.items()
    }


@check(
    "THEORY-062#overtraining",
    predicts={"cache_presses_late": above(0.9)},
    requires={"search_presses_early": above(0.9)},
    control={"noise": 0.0},
    vary={"noise": (0.0, 0.008)},
    batch=256,
    labels={
        "cache_presses_late": "rats whose lever press is cached after 400 trials",
        "search_presses_early": "rats whose lever press is planned after 20 trials",
        **select_labels(LABELS, "noise"),
    },
)
def overtraining_hands_the_press_to_the_cache(run: Run, noise: float = 0.003) -> dict[str, Bools]:
    """A lever press and then a magazine entry bring food half of the time. After 20 or 400 trials
    the food is devalued, and the less uncertain controller selects the press.

    For control to transfer, the search must have it after 20 trials and the cache after 400, each
    in over 90% of rats. In the control, searching adds no variance. The default noise (ν) is tuned
    so that all three parts of the theory hold at once.
    """
    is_cache_controlled = compute_cache_control(run, run.shared(simulate_training), PRESS, noise)
    return {
        "cache_presses_late": is_cache_controlled[LATE_TRIAL],
        "search_presses_early": ~is_cache_controlled[EARLY_TRIAL],
    }


@check(
    "THEORY-062#proximity",
    predicts={"search_enters_late": above(0.9)},
    control={"noise": 0.005},
    vary={"noise": (0.0, 0.008)},
    batch=256,
    labels={
        "search_enters_late": "rats whose magazine entry is still planned after 400 trials",
        "search_enters_if_valued": "rats whose entry is still planned if the food keeps its value",
        **select_labels(LABELS, "noise"),
    },
)
def magazine_entry_stays_with_the_search(run: Run, noise: float = 0.003) -> dict[str, Bools]:
    """The same rats, after 400 trials and devaluation. The magazine entry is one step from the
    food, so the search incurs its noise (ν) once instead of twice.

    The search must still control the entry in over 90% of rats. The control has a noisier search. A
    second measure asks the same of food that has not been devalued.
    """
    knowledge_by_trial = run.shared(simulate_training)
    return {
        "search_enters_late": ~compute_cache_control(run, knowledge_by_trial, ENTRY, noise)[
            LATE_TRIAL
        ],
        "search_enters_if_valued": ~knowledge_by_trial[LATE_TRIAL]
        .contest(noise=noise)
        .cache_controls[ENTRY],
    }


@check(
    "THEORY-062#complexity",
    predicts={"search_presses_late": above(0.9)},
    control=[{"forget_idle": False}, {"chains": 1}],
    vary={"noise": (0.0, 0.008)},
    batch=256,
    labels={
        "search_presses_late": "rats whose lever press is still planned after 400 trials",
        "search_presses_if_valued": "rats whose press is still planned if the food keeps its value",
        "chains": "number of actions with a food of their own",
        "forget_idle": "decay of unused beliefs",
        **select_labels(LABELS, "noise"),
    },
)
def two_outcomes_keep_the_press_with_the_search(
    run: Run, noise: float = 0.003, chains: int = 2, forget_idle: bool = True
) -> dict[str, Bools]:
    """Two actions, each with its own food, alternate for 400 trials. One food is then devalued.

    The search must still control that food's press in over 90% of rats. In the first control a
    belief decays only when it is used, so that sharing the trials costs it no evidence. The second
    has one action and one food. A second measure asks the same with no devaluation.
    """
    knowledge_by_trial = run.shared(simulate_training, chains=chains, forget_idle=forget_idle)
    return {
        "search_presses_late": ~compute_cache_control(run, knowledge_by_trial, PRESS, noise)[
            LATE_TRIAL
        ],
        "search_presses_if_valued": ~knowledge_by_trial[LATE_TRIAL]
        .contest(noise=noise)
        .cache_controls[PRESS],
    }
