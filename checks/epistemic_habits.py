"""Habits that seek information: go to the cue, and then where it points."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    NO_HABIT_AGENT,
    TrialData,
    create_agent,
    find_first_trial,
    plot_choices,
    plot_first_moves,
    plot_habit,
    plot_policies,
    plot_transitions,
    run_experiment,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import Agent, t_maze
from predictive.models.active_inference.tmaze import CUE, LEFT, location
from predictive.models.belief_free import policy_search, state_preferences, value_iteration
from predictive.models.numerics import Bools

POLICY_COUNTS = [1.0, 4.0, 16.0]
HABIT_COUNTS = [0.5, 1.0, 3.0]
START_STATES = slice(0, 2)

SOLVER_LABELS = {
    "differs": "agents whose habit leads to the cue, unlike dynamic programming",
    "agrees": "agents whose habit starts as dynamic programming does",
    "agrees_everywhere": "agents whose habit matches dynamic programming in every state",
}
LABELS = {
    **TMAZE_LABELS,
    "utility": "reward per trial in the last ten trials (nats)",
}


def measure_first_moves(
    run: Run, agent: Agent, *, unambiguous: bool = False
) -> tuple[TrialData, Bools, Bools]:
    """Run 47 trials, and classify the first moves of the last 10.

    Return the data, whether at least 9 began at the cue, and whether at least 9 began at the baited
    arm.
    """
    data = run_experiment(run, agent, trials=47, unambiguous=unambiguous)
    plot_first_moves(run, "The first move", data)
    explores, exploits = (
        (data.first_move[-10:] == target).sum(axis=0) >= 9 for target in (CUE, LEFT)
    )
    return data, explores, exploits


@check(
    "CLAIM-9012#epistemic",
    predicts={"epistemic_habit": NEARLY_ALL},
    control={"unambiguous": True},
    vary={"policy_counts": POLICY_COUNTS},
    batch=256,
    basis="replication",
    labels={
        "epistemic_habit": "agents whose dominant habit still visits the cue",
        **select_labels(LABELS, "utility", "unambiguous", "policy_counts"),
    },
)
def acquired_habit_visits_the_cue(
    run: Run, unambiguous: bool = False, policy_counts: float = 4.0
) -> dict[str, ArrayLike]:
    """The left arm is baited on all of 47 trials, so the cue soon provides no new information.

    The habit is epistemic if it is dominant on trial 47, and at least 9 of the last 10 trials still
    began at the cue. Over 90% of agents must show that. In the control the centre shows which arm
    is baited.
    """
    data, explores, _ = measure_first_moves(
        run, Agent(policy_counts=policy_counts), unambiguous=unambiguous
    )
    return {
        "epistemic_habit": data.is_habit_dominant[-1] & explores,
        "utility": data.utility[-10:].mean(0),
    }


@check(
    "CLAIM-9012#precludes",
    predicts={"exploits": NEARLY_ALL},
    control={"habit": True},
    vary={"policy_counts": POLICY_COUNTS},
    batch=256,
    basis="replication",
    labels={
        "exploits": "agents that come to go straight to the food",
        **select_labels(LABELS, "habit", "policy_counts"),
    },
)
def removing_the_habit_restores_exploitation(
    run: Run, habit: bool = False, policy_counts: float = 4.0
) -> dict[str, ArrayLike]:
    """The same 47 trials, with the habit disabled and nothing else changed.

    If it is the habit that keeps the agent at the cue, over 90% of agents should now go straight to
    the food on at least 9 of the last 10 trials. The control has its habit.
    """
    _, _, exploits = measure_first_moves(run, Agent(habit=habit, policy_counts=policy_counts))
    return {"exploits": exploits}


@check(
    "CLAIM-9012#counts",
    predicts={"keeps_exploring": NEARLY_ALL},
    control={"learn_policies": False},
    vary={"policy_counts": POLICY_COUNTS},
    batch=256,
    basis="construction",
    labels={
        "keeps_exploring": "agents that keep visiting the cue",
        **select_labels(LABELS, "utility", "learn_policies", "policy_counts"),
    },
)
def policy_counts_preclude_exploitation(
    run: Run, learn_policies: bool = True, policy_counts: float = 4.0
) -> dict[str, ArrayLike]:
    """An agent with no habit still counts how often it follows each sequential policy.

    If those counts are enough to preclude exploitation, over 90% of agents begin at the cue on at
    least 9 of trials 38 to 47. The control keeps its counts fixed.
    """
    agent = replace(NO_HABIT_AGENT, learn_policies=learn_policies, policy_counts=policy_counts)
    data, explores, _ = measure_first_moves(run, agent)
    return {"keeps_exploring": explores, "utility": data.utility[-10:].mean(axis=0)}


def measure_acquisition(is_acquired: Bools) -> dict[str, ArrayLike]:
    trial = find_first_trial(is_acquired)
    return {"about_sixteen": abs(trial - 16) <= 4, "trial": trial}


@check(
    "CLAIM-9013#leads",
    predicts={"about_sixteen": NEARLY_ALL},
    control={"habit": False},
    vary={"habit_count": HABIT_COUNTS},
    batch=256,
    basis="replication",
    labels={
        "about_sixteen": "agents whose habit takes the lead between trials 12 and 20",
        "trial": "first trial on which the habit leads at the first move",
        **select_labels(LABELS, "habit", "habit_count"),
    },
)
def epistemic_habit_leads_by_sixteen_trials(
    run: Run, habit: bool = True, habit_count: float = 1.0
) -> dict[str, ArrayLike]:
    """Either arm is baited with equal probability on each of 64 trials, as in the paper's Figure 7.

    Here the habit counts as acquired on the first trial on which its posterior is over ½ *when the
    first move is chosen*. We take "about 16" as within a quarter of that, 12 to 20, for over 90% of
    agents. In the control the habit may not be used.
    """
    data = run_experiment(
        run, create_agent(habit=habit, habit_count=habit_count), random_context=True
    )
    plot_habit(run, "The habit's posterior (after Figure 7)", data, reported=16)
    plot_policies(run, "Posterior over policies (after Figure 7)", data)
    return measure_acquisition(data.habit_posterior_first_move > 0.5)


@check(
    "CLAIM-9013#dominates",
    predicts={"about_sixteen": NEARLY_ALL},
    control={"habit": False},
    vary={"habit_count": HABIT_COUNTS},
    batch=256,
    basis="construction",
    labels={
        "about_sixteen": "agents whose habit becomes dominant between trials 12 and 20",
        "trial": "first trial that ends with the habit dominant",
        **select_labels(LABELS, "habit", "habit_count"),
    },
)
def epistemic_habit_dominates_by_sixteen_trials(
    run: Run, habit: bool = True, habit_count: float = 1.0
) -> dict[str, ArrayLike]:
    """The same 64 trials, but the habit counts as acquired once it is over ½ *at a trial's end*.

    That is the posterior from which the agent learns, and our measure for THEORY-923, not one that
    the paper is known to use. It must first happen on trials 12 to 20 for over 90% of agents. In
    the control the habit may not be used.
    """
    data = run_experiment(
        run, create_agent(habit=habit, habit_count=habit_count), random_context=True
    )
    plot_choices(run, "Agents whose habit is dominant", {"": data.is_habit_dominant}, reported=16)
    return measure_acquisition(data.is_habit_dominant)


def compare_with_solvers(run: Run, unambiguous: bool, habit_count: float) -> dict[str, ArrayLike]:
    """Compare the habit's most probable next states with those of both belief-free solutions."""
    maze = t_maze(unambiguous=unambiguous)
    preferences = [state_preferences(maze.A, utilities) for utilities in maze.utilities[1:]]
    solutions = {
        "Value iteration": value_iteration(maze.B, preferences[-1]),
        "Policy search": policy_search(
            maze.B, preferences, likelihood=maze.A, policies=maze.policies
        ),
    }
    agent = Agent(habit_count=habit_count)
    data = run_experiment(run, agent, random_context=True, unambiguous=unambiguous)
    plot_transitions(run, "The learned habit (after Figure 7)", data.memory.habit_counts)
    matches = []
    for name, solution in solutions.items():
        transitions = solution.transitions(maze.B)
        plot_transitions(run, f"{name} (after Figure 7)", transitions)
        matches.append(data.habit_successors == transitions.argmax(axis=0)[:, None])
    seeks_cue = (location(data.habit_successors[START_STATES]) == CUE).all(axis=0)
    return {
        "differs": seeks_cue & ~np.any(matches, axis=0)[START_STATES].any(axis=0),
        "agrees": np.all(matches, axis=0)[START_STATES].all(axis=0),
        "agrees_everywhere": np.all(matches, axis=(0, 1)),
        "habit_formed": data.has_habit(),
    }


@check(
    "CLAIM-9013#differs",
    predicts={"differs": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"unambiguous": True},
    vary={"habit_count": HABIT_COUNTS},
    batch=256,
    basis="replication",
    labels={
        **SOLVER_LABELS,
        **select_labels(LABELS, "habit_formed", "unambiguous", "habit_count"),
    },
)
def epistemic_habit_differs_from_dynamic_programming(
    run: Run, unambiguous: bool = False, habit_count: float = 1.0
) -> dict[str, ArrayLike]:
    """After 64 trials in a random context, where does the habit lead from the two starting states?

    For over 90% of agents it must lead to the cue, where neither value iteration nor the
    belief-free policy search goes. In the control the centre shows which arm is baited.
    """
    return compare_with_solvers(run, unambiguous, habit_count)


@check(
    "CLAIM-9013#vanishes",
    predicts={"agrees": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"unambiguous": False},
    vary={"habit_count": HABIT_COUNTS},
    batch=256,
    basis="replication",
    labels={
        **SOLVER_LABELS,
        **select_labels(LABELS, "habit_formed", "unambiguous", "habit_count"),
    },
)
def unambiguous_habit_matches_dynamic_programming(
    run: Run, unambiguous: bool = True, habit_count: float = 1.0
) -> dict[str, ArrayLike]:
    """The same 64 trials, in a maze whose centre shows which arm is baited.

    From both starting states, the habit of over 90% of agents must lead where both belief-free
    solutions do. The control is the ordinary maze.
    """
    return compare_with_solvers(run, unambiguous, habit_count)
