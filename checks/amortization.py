"""Whether a habit saves computation, and when the saving exceeds the cost of the habit.

An *evaluation* infers the states under one policy and scores it, at one time point of a trial.
"""

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    PLANNER_AGENT,
    TrialData,
    plot_trials,
    run_devaluation,
    run_experiment,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import Agent, HabitFirst, simulate, t_maze

ENCOUNTER_COUNT = 96
MAX_HABIT_EVALUATION_COUNT = 3  # per trial: one at each time point
EVALUATIONS_PER_NAT = 8.0  # a planner uses 24 for a reward of 3 nats; guessing earns 0

COST_LABELS = {
    "pays_off": "pairs in which the agent with the habit has the lower total cost",
    "in_debt": "pairs in which the agent with the habit has the higher total cost",
    "outcomes_match": "pairs in which both agents earn about the same",
    "halves_work": "pairs in which the habit halves the evaluations",
    "break_even": "trial from which the habit stays cheaper (97 if it never does)",
    "learning_trials": "number of trials before the habit is first used alone",
    "learning_cost": "extra evaluations spent while the habit is learned",
    "local_cost": "evaluations per late trial with the habit",
    "escalation_cost": "evaluations per late trial with planning alone",
    "forgone": "reward lost per late trial with the habit (nats)",
    "world": "kind of world",
}


@check(
    "CLAIM-443#amortization",
    predicts={"saves_nothing": NEARLY_ALL},
    requires={"persists": NEARLY_ALL},
    control={"devalue_at": 152},
    vary={"devalue_at": [48, 96, 112, 128, 152]},
    seeds=128,
    batch=256,
    labels={
        "saves_nothing": "agents that had saved no evaluations before the devaluation",
        "persists": "agents that keep going to the old arm",
        "early": "evaluations per trial in the first five trials",
        "late": "evaluations per trial in the ten before the devaluation",
        **select_labels(TMAZE_LABELS, "devalue_at"),
    },
)
def persistence_comes_before_any_saving(run: Run, devalue_at: int = 48) -> dict[str, ArrayLike]:
    """The paper's agent never consults its prior to decide what to evaluate, so it cannot save
    computation. This one can: it skips any plan whose log prior is 3 nats below the highest.

    Its habit must persist, with 14 of the 17 trials after a devaluation ending in the old arm. It
    has saved nothing if, on the ten trials before, it still averaged within one evaluation of its
    first five. Over 90% of agents must show each. The control trains for 151 trials instead of 47.
    """
    data = run_devaluation(run, Agent(skip_below=3.0), devalue_at)
    evaluations = data.evaluations[: devalue_at - 1]
    plot_trials(
        run, "Evaluations of policies before the devaluation", {"": evaluations}, "evaluations"
    )
    early, late = evaluations[:5].mean(axis=0), evaluations[-10:].mean(axis=0)
    return {
        "saves_nothing": late > early - 1,
        "persists": data.is_persistent(devalue_at),
        "early": early,
        "late": late,
    }


def simulate_preference_reversals(rng: np.random.Generator, n: int, *, agent: Agent) -> TrialData:
    """Simulate a random context in which every utility also changes sign every eight trials."""
    maze, signs = t_maze(), (-1) ** (np.arange(ENCOUNTER_COUNT) // 8)
    contexts = rng.spawn(1)[0].integers(2, size=(ENCOUNTER_COUNT, n))
    utilities = signs[:, None, None] * maze.utilities
    return TrialData.from_history(
        simulate(rng, n, task=maze, agent=agent, starts=contexts, utilities=utilities)
    )


def compare_costs(
    run: Run,
    world: str,
    *,
    encounters: int = ENCOUNTER_COUNT,
    upkeep: float = 1.0,
    price: float = EVALUATIONS_PER_NAT,
) -> dict[str, ArrayLike]:
    """Compare the costs, in evaluations, of a habit-first agent and a planner.

    Both agents receive the same random draws.
    """
    habit_first, planner = (
        run.shared(simulate_preference_reversals, agent=agent)
        if world == "fickle"
        else run_experiment(run, agent, trials=ENCOUNTER_COUNT, random_context=world == "random")
        for agent in (Agent(habit_first=HabitFirst()), PLANNER_AGENT)
    )
    # Exclude the planner's evaluations of the habit, which it cannot use.
    escalation_cost = planner.evaluations - MAX_HABIT_EVALUATION_COUNT
    forgone_utility = planner.utility - habit_first.utility
    settlement_cost = habit_first.evaluations + upkeep + price * forgone_utility
    cumulative_costs = {
        "settle locally": settlement_cost.cumsum(axis=0),
        "escalate": escalation_cost.cumsum(axis=0),
    }
    plot_trials(
        run, "Total cost so far, with upkeep and lost reward", cumulative_costs, "evaluations"
    )

    is_costlier = (settlement_cost - escalation_cost).cumsum(axis=0) >= 0
    is_learning = (habit_first.evaluations == MAX_HABIT_EVALUATION_COUNT).cumsum(axis=0) == 0
    late_trials = slice(ENCOUNTER_COUNT // 2, None)
    return {
        "pays_off": ~is_costlier[encounters - 1],
        "in_debt": is_costlier[encounters - 1],
        "outcomes_match": abs(forgone_utility.mean(axis=0)) < 0.3,
        "halves_work": habit_first.evaluations[late_trials].mean(axis=0)
        < escalation_cost[late_trials].mean(axis=0) / 2,
        "break_even": (is_costlier * np.arange(1, ENCOUNTER_COUNT + 1)[:, None]).max(axis=0) + 1,
        "learning_trials": is_learning.sum(axis=0),
        "learning_cost": ((habit_first.evaluations - escalation_cost) * is_learning).sum(axis=0),
        "local_cost": habit_first.evaluations[late_trials].mean(axis=0),
        "escalation_cost": escalation_cost[late_trials].mean(axis=0),
        "forgone": forgone_utility[late_trials].mean(axis=0),
    }


@check(
    "CLAIM-358",
    predicts={"pays_off": NEARLY_ALL},
    requires={"outcomes_match": NEARLY_ALL},
    control=[{"world": "fickle"}, {"encounters": 24}],
    vary={"encounters": (16, ENCOUNTER_COUNT), "upkeep": (0.0, 20.0)},
    seeds=128,
    batch=256,
    labels={
        "encounters": "number of encounters",
        "upkeep": "habit's upkeep (evaluations per trial)",
        **COST_LABELS,
    },
)
def local_settlement_breaks_even(
    run: Run, world: str = "random", encounters: int = ENCOUNTER_COUNT, upkeep: float = 1.0
) -> dict[str, ArrayLike]:
    """The baited arm is random on each trial, so the same conflict recurs. A planner escalates it
    every time, by evaluating all ten plans. Its twin also learns a habit, and once that is trusted
    evaluates the plans only when the habit fails a check.

    The twin is charged for every evaluation, for the upkeep of the habit on every trial, and 8
    evaluations for each nat of reward that it loses. For over 90% of pairs its total must be the
    lower after 96 trials, and the two must earn within 0.3 nats a trial, a tenth of a reward.

    In the first control the agents' preferences reverse every eight trials, so that no settlement
    stays right. The second stops after 24 encounters. The break-even trial is the one from which
    the twin's total stays lower, or 97 if its final total is not lower.
    """
    return compare_costs(run, world, encounters=encounters, upkeep=upkeep)


@check(
    "CLAIM-9042",
    predicts={"in_debt": NEARLY_ALL},
    requires={"halves_work": NEARLY_ALL},
    control=[{"price": 0.0}, {"world": "random"}],
    vary={"price": (0.0, 16.0)},
    seeds=128,
    batch=256,
    labels={"price": "price of a lost nat of reward (evaluations)", **COST_LABELS},
)
def lost_reward_outweighs_the_saving(
    run: Run, world: str = "constant", price: float = EVALUATIONS_PER_NAT
) -> dict[str, ArrayLike]:
    """The same twins, but the left arm is always baited, so a planner learns to skip the cue.

    The habit must at least halve the evaluations on trials 49 to 96. Yet after 96 trials over 90%
    of habitual agents must have the higher total cost, at a price of 8 evaluations for each nat of
    reward lost. The default is what planning itself costs: 24 evaluations for a reward of 3 nats.
    The first control ignores lost reward. In the second the context is random.
    """
    return compare_costs(run, world, price=price)
