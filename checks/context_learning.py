"""Behavior of an agent with no habit as it learns which arm is baited, and after a reversal."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    PLANNER_AGENT,
    TEST_TRIAL_COUNT,
    TrialData,
    find_first_trial,
    plot_first_moves,
    plot_policies,
    plot_trials,
    run_experiment,
    run_reversal,
    simulate_exploration,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check, matches
from predictive.models.active_inference import t_maze
from predictive.models.active_inference.tmaze import LEFT

CONTEXT_DECAYS = [0.0, 1 / 16, 1 / 8, 1 / 4]
REVERSAL_TRIALS = [16, 24, 32, 40, 49]

LABELS = {
    **TMAZE_LABELS,
    "trials": "number of trials in a row that start at the old arm",
}


def plot_context_learning(run: Run, figure: int, data: TrialData, **marks: int) -> None:
    plot_first_moves(run, f"The first move (after Figure {figure})", data, **marks)
    plot_policies(run, f"Posterior over policies (after Figure {figure})", data)
    belief = {"left arm baited": data.left_context_belief}
    plot_trials(run, "The learned belief about the context", belief, "probability", **marks)


@check(
    "CLAIM-9010",
    predicts={"explores_then_exploits": NEARLY_ALL},
    control={"learn_policies": True},
    vary={"context_decay": [0.0, 1 / 32, *CONTEXT_DECAYS[1:]]},
    batch=256,
    basis="replication",
    labels={
        "first_direct_trial": "first trial that goes straight to the food",
        **select_labels(LABELS, "explores_then_exploits", "context_decay", "learn_policies"),
    },
)
def exploration_gives_way_to_exploitation(
    run: Run, context_decay: float = 1 / 16, learn_policies: bool = False
) -> dict[str, ArrayLike]:
    """The 32 trials of the paper's Figure 4, in which the left arm is nearly always the baited one.

    An agent explores and then exploits if it goes first to the cue throughout the first quarter of
    the run, and straight to the left arm on at least 7 trials of the last quarter. Over 90% of
    agents must do so. The control also counts how often it follows each policy.
    """
    agent = replace(PLANNER_AGENT, context_decay=context_decay, learn_policies=learn_policies)
    data = TrialData.from_history(simulate_exploration(run.rng, run.n, agent, t_maze()))
    plot_context_learning(run, 4, data)
    plot_trials(run, "What a trial earns (after Figure 4)", {"": data.utility}, "utility (nats)")
    return {
        "explores_then_exploits": data.has_explored_then_exploited(),
        "first_direct_trial": find_first_trial(data.first_move == LEFT),
    }


@check(
    "CLAIM-9011#occurs",
    predicts={"perseverates": NEARLY_ALL},
    control={"reverse_at": 8},
    vary={"reverse_at": REVERSAL_TRIALS},
    batch=256,
    basis="replication",
    labels=select_labels(LABELS, "perseverates", "trials", "reverse_at"),
)
def agents_perseverate_after_reversal(run: Run, reverse_at: int = 32) -> dict[str, ArrayLike]:
    """The food moves from the left arm to the right on trial 32. The agent has no habit.

    No agent can foresee that trial. One perseverates if it goes straight to the old arm then and,
    after finding it empty, on the next trial too. Over 90% of agents must do so. In the control the
    food moves on trial 8, before the context is well learned.
    """
    data = run_reversal(run, PLANNER_AGENT, reverse_at)
    plot_context_learning(run, 5, data, reversal=reverse_at)
    trial_count = data.count_perseverative_trials(reverse_at)
    return {"perseverates": trial_count >= 2, "trials": trial_count}


@check(
    "CLAIM-9011#four",
    predicts={"trials": matches(4, n=1, source="LIT-1476")},
    control={"reverse_at": 8},
    vary={"reverse_at": (24, 40)},
    batch=256,
    limits={"trials": (0, TEST_TRIAL_COUNT)},
    basis="replication",
    labels={
        "exactly_four": "agents that start at the old arm for exactly four trials",
        "exactly_three": "agents that start at the old arm for exactly three trials",
        **select_labels(LABELS, "trials", "reverse_at"),
    },
)
def perseveration_lasts_four_trials(run: Run, reverse_at: int = 32) -> dict[str, ArrayLike]:
    """The same reversal. We count the consecutive trials, from the reversal on, that begin at the
    old arm.

    The paper reports four, in one run. That replicates unless four lies outside the range that
    single agents give. In the control the food moves on trial 8.
    """
    trial_count = run_reversal(run, PLANNER_AGENT, reverse_at).count_perseverative_trials(
        reverse_at
    )
    run.series(
        "How long agents perseverate",
        (np.minimum(trial_count, 7) == np.arange(8)[:, None]).mean(axis=1),
        kind="bars",
        x=[*map(str, range(7)), "7 or more"],
        x_label="trials",
        y_label="share of agents",
    )
    return {
        "trials": trial_count,
        "exactly_four": trial_count == 4,
        "exactly_three": trial_count == 3,
    }


@check(
    "CLAIM-9011#preset",
    predicts={"grows": NEARLY_ALL},
    control={"context_decay": 1.0},
    vary={"context_decay": CONTEXT_DECAYS},
    batch=256,
    basis="replication",
    labels={
        "grows": "agents that err more with the larger preset count",
        "errors_32": "errors with a preset count of 32",
        "errors_64": "errors with a preset count of 64",
        **select_labels(LABELS, "context_decay"),
    },
)
def perseveration_grows_with_preset_counts(
    run: Run, context_decay: float = 1 / 16
) -> dict[str, ArrayLike]:
    """As in the authors' software, past exposure is represented by a count for the first context.

    That count starts at one of four values from 32 to 64, against 8 for the other. The food moves
    on trial 4, and an error is one of trials 4 to 16 that ends in the old arm. With the same random
    draws, over 90% of agents must make more errors at 64 than at 32. The control remembers only its
    last trial.
    """
    agent, counts = replace(PLANNER_AGENT, context_decay=context_decay), np.linspace(32, 64, 4)
    conditions = [
        run_experiment(run, agent, trials=16, reverse_at=4, context_counts=(count, 8.0))
        for count in counts.tolist()
    ]
    error_counts = np.array([(data.final_location[3:] == LEFT).sum(axis=0) for data in conditions])
    run.series(
        "Errors after the reversal (after Figure 5)",
        error_counts.T,
        x=counts.round(1),
        x_label="initial count for the first context",
        y_label="errors",
    )
    return {
        "grows": error_counts[-1] > error_counts[0],
        "errors_32": error_counts[0],
        "errors_64": error_counts[-1],
    }


@check(
    "CLAIM-9011#lived",
    predicts={"grows": NEARLY_ALL},
    control={"context_decay": 1.0},
    vary={"context_decay": CONTEXT_DECAYS[:3]},
    batch=256,
    basis="construction",
    labels={
        "grows": "agents that persist longer after 48 trials than after 15",
        "after_15": "trials of perseveration after 15 trials of exposure",
        "after_48": "trials of perseveration after 48 trials of exposure",
        **select_labels(LABELS, "context_decay"),
    },
)
def perseveration_grows_with_experience(
    run: Run, context_decay: float = 1 / 16
) -> dict[str, ArrayLike]:
    """Agents now experience the exposure: 15, 31 or 48 trials before the food moves.

    With the same early random draws, over 90% of agents must perseverate for longer after 48 trials
    than after 15. The control remembers only its last trial.
    """
    agent, exposures = replace(PLANNER_AGENT, context_decay=context_decay), [15, 31, 48]
    trial_counts = np.array(
        [
            run_reversal(run, agent, exposure + 1).count_perseverative_trials(exposure + 1)
            for exposure in exposures
        ]
    )
    run.series(
        "Perseveration against exposure",
        trial_counts.T,
        x=exposures,
        x_label="trials before the reversal",
        y_label="trials of perseveration",
    )
    return {
        "grows": trial_counts[-1] > trial_counts[0],
        "after_15": trial_counts[0],
        "after_48": trial_counts[-1],
    }
