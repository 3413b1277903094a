"""Whether persistence from a learned context is distinct from persistence by habit."""

from dataclasses import replace

from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    PLANNER_AGENT,
    TEST_TRIAL_COUNT,
    plot_choices,
    run_devaluation,
    run_experiment,
    run_reversal,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import Agent
from predictive.models.active_inference.tmaze import LEFT, RIGHT

FIXED_CONTEXT_COUNTS = (1e6, 1e6)  # too large for learning to change


@check(
    "CLAIM-446#context",
    predicts={"perseverates": NEARLY_ALL, "heeds_devaluation": NEARLY_ALL},
    control=[{"habit": True}, {"learn_context": False}],
    vary={"change_at": [16, 24, 32, 48]},
    batch=256,
    labels={
        "heeds_devaluation": "agents that switch arms as soon as the food is devalued",
        "trials": "number of trials in a row that start at the old arm",
        "learn_context": "learning of the context",
        "change_at": "trial of the change",
        **select_labels(TMAZE_LABELS, "perseverates", "habit"),
    },
)
def context_prior_is_a_second_route(
    run: Run, habit: bool = False, learn_context: bool = True, change_at: int = 48
) -> dict[str, ArrayLike]:
    """A T-maze agent with no habit learns only which arm tends to be baited. On trial 48 the food
    moves or, in a second run, is devalued.

    The agent perseverates if, after the food moves, it goes straight to the old arm on at least two
    consecutive trials: once more after finding it empty. For this to be a route other than habit,
    the same agent must respond to a devaluation, by ending that same trial in the other arm. Over
    90% of agents must show each. The first control forms a habit. The second cannot learn the
    context.
    """
    agent, trials = Agent() if habit else PLANNER_AGENT, change_at + TEST_TRIAL_COUNT - 1
    if learn_context:
        reversal_data = run_reversal(run, agent, change_at)
    else:
        fixed_agent = replace(agent, context_decay=0.0)
        reversal_data = run_experiment(
            run,
            fixed_agent,
            trials=trials,
            reverse_at=change_at,
            context_counts=FIXED_CONTEXT_COUNTS,
        )
    devaluation_data = run_devaluation(run, agent, change_at)
    old_arm_choices = {
        "food moved": reversal_data.final_location == LEFT,
        "food devalued": devaluation_data.final_location[:trials] == LEFT,
    }
    plot_choices(run, "Trials that end in the old arm", old_arm_choices, change=change_at)
    trial_count = reversal_data.count_perseverative_trials(change_at)
    return {
        "perseverates": trial_count >= 2,
        "heeds_devaluation": devaluation_data.final_location[change_at - 1] == RIGHT,
        "trials": trial_count,
    }
