"""The paper's results, rerun with our literal reading of its printed equations."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    NO_HABIT_AGENT,
    PLANNER_AGENT,
    TrialData,
    create_agent,
    plot_arms,
    plot_first_moves,
    plot_habit,
    run_devaluation,
    run_experiment,
    run_reversal,
    simulate_exploration,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check, matches
from predictive.models.active_inference import Agent, t_maze
from predictive.models.active_inference.tmaze import RIGHT

DEPARTURES: dict[str, dict[str, Any]] = {
    "context counts never decay": {"context_decay": 0.0},
    "no policy is pruned": {"prune_above": None},
    "the habit is not gated": {"habit_gate": 0.0},
    "averaged beliefs teach the habit": {"habit_teacher": "averaged"},
    "policies are always counted": {"learn_policies": True},
}
"""Where the printed equations differ from the software."""

DEPARTURES_WITHOUT_HABIT = [
    "all",
    "context counts never decay",
    "no policy is pruned",
    "policies are always counted",
]

LABELS = {
    **TMAZE_LABELS,
    "printed": "printed equation in use",
}


def apply_published_equations(agent: Agent, printed: str = "all") -> Agent:
    """Return `agent` with the entry `printed` of `DEPARTURES` applied, or with all entries."""
    for name in DEPARTURES if printed == "all" else [printed]:
        agent = replace(agent, **DEPARTURES[name])
    return agent


@check(
    "CLAIM-9017#exploits",
    predicts={"explores_then_exploits": NEARLY_ALL},
    control={"value": 0.0},
    vary={"printed": DEPARTURES_WITHOUT_HABIT},
    seeds=128,
    batch=256,
    basis="construction",
    labels={
        "value": "food's utility (nats)",
        **select_labels(LABELS, "explores_then_exploits", "printed"),
    },
)
def published_agent_comes_to_exploit(
    run: Run, printed: str = "all", value: float = 3.0
) -> dict[str, ArrayLike]:
    """The run and the measure of CLAIM-9010, with every equation as printed.

    Over 90% of agents must begin trials 1 to 8 at the cue, and 7 of trials 25 to 32 at the baited
    arm. The control is indifferent to food. The sweep takes one printed equation at a time.
    """
    agent = apply_published_equations(PLANNER_AGENT, printed)
    data = TrialData.from_history(simulate_exploration(run.rng, run.n, agent, t_maze(value=value)))
    plot_first_moves(run, "The first move", data)
    return {"explores_then_exploits": data.has_explored_then_exploited()}


@check(
    "CLAIM-9017#perseverates",
    predicts={"perseverates": NEARLY_ALL},
    control={"reverse_at": 8},
    vary={"printed": DEPARTURES_WITHOUT_HABIT},
    seeds=128,
    batch=256,
    basis="construction",
    labels=select_labels(LABELS, "perseverates", "printed", "reverse_at"),
)
def published_agent_perseverates(
    run: Run, printed: str = "all", reverse_at: int = 32
) -> dict[str, ArrayLike]:
    """The reversal of CLAIM-9011, with every equation as printed.

    Over 90% of agents must go straight to the old arm on trial 32 and again on trial 33. In the
    control the food moves on trial 8. The sweep takes one printed equation at a time.
    """
    data = run_reversal(run, apply_published_equations(PLANNER_AGENT, printed), reverse_at)
    plot_first_moves(run, "The first move", data, reversal=reverse_at)
    return {"perseverates": data.count_perseverative_trials(reverse_at) >= 2}


@check(
    "CLAIM-9017#emerges",
    predicts={"dominant": NEARLY_ALL},
    control={"habit": False},
    vary={"habit_count": [0.0, 1.0], "flat_start": [False, True]},
    seeds=128,
    batch=256,
    basis="construction",
    labels={
        "flat_start": "flat start of the habit's transitions",
        **select_labels(LABELS, "dominant", "habit", "habit_count"),
    },
)
def published_agent_forms_a_habit(
    run: Run, habit: bool = True, habit_count: float = 0.0, flat_start: bool = False
) -> dict[str, ArrayLike]:
    """Every equation is as printed, and the habit's count grows from the only value given, 0.

    The habit must be dominant on trial 47 for over 90% of agents. In the control it may not be
    used. The sweep also tries the software's count of 1, and transitions that start flat.
    """
    initial_agent = replace(
        create_agent(habit=habit, habit_count=habit_count),
        habit_start="ones" if flat_start else "legal",
    )
    data = run_experiment(run, apply_published_equations(initial_agent), trials=47)
    plot_habit(run, "The habit's posterior", data)
    return {"dominant": data.is_habit_dominant[-1]}


@check(
    "CLAIM-9017#persists",
    predicts={"keeps_old_arm": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"habit": False},
    vary={"devalue_at": [32, 48]},
    seeds=128,
    batch=256,
    basis="construction",
    labels=select_labels(LABELS, "keeps_old_arm", "habit_formed", "habit", "devalue_at"),
)
def published_habit_survives_devaluation(
    run: Run, habit: bool = True, devalue_at: int = 48
) -> dict[str, ArrayLike]:
    """Every equation is as printed, but we give the habit the software's initial count of 1.

    After devaluation on trial 48, over 90% of agents must end at least 14 of 17 trials in the old
    arm. In the control the habit may not be used.
    """
    data = run_devaluation(
        run, apply_published_equations(Agent() if habit else NO_HABIT_AGENT), devalue_at
    )
    plot_arms(run, "Where trials end", data, devalue_at)
    return {
        "keeps_old_arm": data.is_persistent(devalue_at),
        "habit_formed": data.is_habit_dominant[devalue_at - 2],
    }


@check(
    "CLAIM-9017#switches",
    predicts={"switches_at_once": matches(1, n=1, source="NOTE-1138#C2")},
    control={"devalue_at": 48},
    vary={"printed": ["all", "context counts never decay", "no policy is pruned"]},
    seeds=512,
    batch=256,
    basis="construction",
    labels=select_labels(LABELS, "switches_at_once", "printed", "devalue_at"),
)
def published_agent_switches_at_once(
    run: Run, printed: str = "all", devalue_at: int = 16
) -> dict[str, ArrayLike]:
    """The same agent is devalued on trial 16, before it has a habit.

    In the paper's one run, that same trial ends in the other arm (1 for yes). That must be within
    the range that single agents give. The control is devalued on trial 48. The sweep also takes two
    of the printed equations alone.
    """
    agent = apply_published_equations(Agent(), printed)
    data = run_experiment(run, agent, trials=devalue_at + 4, devalue_at=devalue_at)
    plot_arms(run, "Where trials end", data, devalue_at)
    return {"switches_at_once": data.final_location[devalue_at - 1] == RIGHT}
