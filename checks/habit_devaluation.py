"""How a habit forms in the T-maze, and what devaluing the food does before and after."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    NO_HABIT_AGENT,
    TEST_TRIAL_COUNT,
    TrialData,
    create_agent,
    find_first_trial,
    plot_arms,
    plot_habit,
    plot_policies,
    plot_transitions,
    plot_trials,
    run_devaluation,
    run_experiment,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import Agent, Frozen, Switch
from predictive.models.active_inference.tmaze import CUE, RIGHT, location


def plot_devaluation(run: Run, timing: str, data: TrialData, devalue_at: int) -> None:
    plot_arms(run, f"Where trials end, devalued {timing}", data, devalue_at)
    plot_habit(run, f"The habit's posterior (after Figure 6, {timing})", data, devalued=devalue_at)
    plot_policies(run, f"Posterior over policies (after Figure 6, {timing})", data)


@check(
    ["THEORY-923#emerges", "NOTE-1138#C1"],
    predicts={"dominant": NEARLY_ALL, "copies_the_plan": NEARLY_ALL},
    control=[{"habit": False}, {"learn_transitions": False}],
    vary={"by_trial": (8, 47), "habit_count": [0.25, 1.0, 4.0]},
    batch=256,
    basis="replication",
    labels={
        "copies_the_plan": "agents whose habit copies their early route",
        "first_dominant": "first trial that ends with the habit dominant",
        "learn_transitions": "learning of the habit's transitions",
        **select_labels(TMAZE_LABELS, "dominant", "habit", "by_trial", "habit_count"),
    },
)
def habit_emerges(
    run: Run,
    habit: bool = True,
    learn_transitions: bool = True,
    by_trial: int = 47,
    habit_count: float = 1.0,
) -> dict[str, ArrayLike]:
    """Agents run 47 trials of the T-maze with the left arm always baited.

    The paper treats the habit as acquired by trial 48. So on trial 47 it must be *dominant*: more
    probable, at the end of the trial, than all ten sequential policies together. It must also have
    come from the agent's own goal-directed behaviour: its most probable two steps from the start
    must be the route that the agent took most often on trials 1 to 5, when the habit could not yet
    be used. Over 90% of agents must show each.

    In the first control the habit may not be used. In the second its transitions are not learned.
    """
    agent = create_agent(habit=habit, habit_count=habit_count)
    if not learn_transitions:
        agent = replace(agent, habit_rule=Frozen())
    data = run_experiment(run, agent, trials=47)

    middle_state = data.habit_successors[0]
    final_state = data.habit_successors[middle_state, np.arange(run.n)]
    is_on_route = (data.first_move[:5] == location(middle_state)) & (
        data.final_location[:5] == location(final_state)
    )
    plot_habit(run, "The habit's posterior", data)
    plot_transitions(run, "The habit after 47 trials (after Figure 6)", data.memory.habit_counts)
    return {
        "dominant": data.is_habit_dominant[by_trial - 1],
        "copies_the_plan": is_on_route.sum(axis=0) >= 3,
        "first_dominant": find_first_trial(data.is_habit_dominant),
    }


@check(
    ["THEORY-923#persists", "NOTE-1138#C2"],
    predicts={"keeps_old_arm": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"habit": False},
    vary={"devalue_at": (24, 64)},
    batch=256,
    basis="replication",
    labels={
        "utility_after": "reward per trial after the devaluation (nats)",
        **select_labels(TMAZE_LABELS, "keeps_old_arm", "habit_formed", "habit", "devalue_at"),
    },
)
def habit_survives_devaluation(
    run: Run, habit: bool = True, devalue_at: int = 48
) -> dict[str, ArrayLike]:
    """From trial 48 every utility changes sign, so the agent now prefers the empty arm.

    An agent keeps the old arm if at least 14 of the next 17 trials still end there, which allows
    for the maze's noise. Over 90% of agents must do so. The result counts only if the habit was
    dominant on the trial before. The control learns its policy counts but may not use the habit.
    """
    data = run_devaluation(run, Agent() if habit else NO_HABIT_AGENT, devalue_at)
    plot_devaluation(run, "late", data, devalue_at)
    return {
        "keeps_old_arm": data.is_persistent(devalue_at),
        "habit_formed": data.is_habit_dominant[devalue_at - 2],
        "utility_after": data.utility[devalue_at - 1 :][:TEST_TRIAL_COUNT].mean(axis=0),
    }


@check(
    ["THEORY-923#reinforces", "NOTE-1138#C2"],
    predicts={"strengthens": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control=[{"keeps_learning": False}, {"habit": False}],
    vary={"devalue_at": [32, 40, 48, 64]},
    batch=256,
    limits={"posterior_first": (0, 1), "posterior_last": (0, 1)},
    basis="replication",
    labels={
        "strengthens": "agents whose devalued habit grows stronger",
        "posterior_first": "habit's probability on the first devalued trial",
        "posterior_last": "habit's probability on the 17th devalued trial",
        "keeps_learning": "learning after the devaluation",
        **select_labels(TMAZE_LABELS, "habit_formed", "habit", "devalue_at"),
    },
)
def devalued_habit_reinforces_itself(
    run: Run, habit: bool = True, keeps_learning: bool = True, devalue_at: int = 48
) -> dict[str, ArrayLike]:
    """The same devaluation on trial 48. Does repeating the unwanted habit make it stronger?

    An agent's habit strengthens if the agent keeps the old arm, and the habit's posterior is at
    least a percentage point higher on the 17th devalued trial than on the first. Over 90% of agents
    must show that. In the first control the habit's counts stop changing at the devaluation. In the
    second the habit may not be used.
    """
    agent = Agent() if habit else NO_HABIT_AGENT
    if not keeps_learning:
        freeze_rule = Switch(after=devalue_at - 1, then=Frozen())
        agent = replace(agent, policy_rule=freeze_rule, habit_rule=freeze_rule)
    data = run_devaluation(run, agent, devalue_at)
    posterior_first, posterior_last = data.habit_share[
        [devalue_at - 1, devalue_at + TEST_TRIAL_COUNT - 2]
    ]
    plot_trials(run, "The habit's count", {"": data.habit_count}, "count", devalued=devalue_at)
    return {
        "strengthens": data.is_persistent(devalue_at) & (posterior_last > posterior_first + 0.01),
        "habit_formed": data.is_habit_dominant[devalue_at - 2],
        "posterior_first": posterior_first,
        "posterior_last": posterior_last,
    }


@check(
    ["THEORY-923#switches", "NOTE-1138#C2"],
    predicts={"switches_at_once": NEARLY_ALL, "new_habit": NEARLY_ALL},
    control={"devalue_at": 48},
    vary={"devalue_at": [8, 16, 24, 32, 40]},
    batch=256,
    basis="replication",
    labels={
        "new_habit": "agents that form a new habit",
        **select_labels(TMAZE_LABELS, "switches_at_once", "devalue_at"),
    },
)
def early_devaluation_switches_at_once(run: Run, devalue_at: int = 16) -> dict[str, ArrayLike]:
    """The utilities change sign on trial 16 of 64, before a habit has formed.

    "At once" means that this same trial ends in the other arm. A new habit has formed if, on trial
    64, the habit is dominant and leads from the cue to the other arm, where at least 9 of the last
    10 trials ended. Over 90% of agents must show each. The control is devalued on trial 48.
    """
    data = run_devaluation(run, Agent(), devalue_at)
    plot_devaluation(run, "early", data, devalue_at)
    plot_transitions(run, "The habit after 64 trials (after Figure 6)", data.memory.habit_counts)
    is_redirected = location(data.habit_successors[2 * CUE]) == RIGHT
    is_settled = (data.final_location[-10:] == RIGHT).sum(axis=0) >= 9
    return {
        "switches_at_once": data.final_location[devalue_at - 1] == RIGHT,
        "new_habit": data.is_habit_dominant[-1] & is_redirected & is_settled,
    }
