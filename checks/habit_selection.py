"""Why the habit comes to be selected, whether it must, and what reduces its control."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    CUE_THEN_FOOD,
    NEARLY_ALL,
    create_agent,
    create_followup_rng,
    find_first_trial,
    plot_habit,
    run_experiment,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import Agent, Memory, Script, simulate, t_maze
from predictive.models.active_inference.tmaze import CUE, LEFT, POLICIES
from predictive.models.numerics import Floats, delta_rule, normalise

PLAN_INDEX, HABIT_INDEX = POLICIES.index((CUE, LEFT)), -1
TRAINING_TRIAL_COUNTS = [1, 8, 16, 32, 47]

FREE_ENERGY_LABELS = {
    "lower_remainder": "agents whose habit has a lower complexity term than the plan",
    "lower_divergence": "agents whose habit has a lower divergence than the plan",
    "habit_divergence": "habit's divergence (nats)",
    "plan_divergence": "plan's divergence (nats)",
    "habit_backward": "habit's backward terms (nats)",
    "plan_backward": "plan's backward terms (nats)",
    "trials": "number of training trials",
}
TRAINING_LABELS = {
    "habit_forms": "agents that form a habit",
    "no_habit": "agents that form no habit",
    "trial": "first trial that ends with the habit dominant (161 if none does)",
}
ARBITRATION_LABELS = {
    "gives_way": "agents whose habit loses probability",
    "responds": "agents whose habit gains or loses probability",
    "before": "habit's probability before the blurring",
    "after": "habit's probability after the blurring",
}
LABELS = {
    **TMAZE_LABELS,
    "blur": "blurring of the centre",
}


def compare_free_energies(run: Run, trials: int) -> dict[str, ArrayLike]:
    """Train, then impose one more trial that the habit and one plan both predict."""
    scores = simulate(
        create_followup_rng(run),
        run.n,
        task=t_maze(),
        agent=Agent(prune_above=None),  # so that even an untrained habit is scored to the end
        memory=run_experiment(run, Agent(), trials=trials).memory,
        starts=[0],
        imposed={0: CUE_THEN_FOOD},
        detail=[0],
    ).details[0]
    terms = np.array([scores.inaccuracy, scores.divergence, scores.backward])
    run.series(
        "The terms of the free energy",
        {"plan: cue, left": terms[:, PLAN_INDEX].T, "habit": terms[:, HABIT_INDEX].T},
        kind="bars",
        x=["inaccuracy", "divergence", "backward terms"],
        y_label="nats",
    )
    remainder = scores.free_energy - scores.inaccuracy
    return {
        "lower_remainder": remainder[HABIT_INDEX] < remainder[PLAN_INDEX],
        "lower_divergence": scores.divergence[HABIT_INDEX] < scores.divergence[PLAN_INDEX],
        "habit_divergence": scores.divergence[HABIT_INDEX],
        "plan_divergence": scores.divergence[PLAN_INDEX],
        "habit_backward": scores.backward[HABIT_INDEX],
        "plan_backward": scores.backward[PLAN_INDEX],
    }


@check(
    "CLAIM-9014#as_counted",
    predicts={"lower_remainder": NEARLY_ALL},
    control={"trials": 1},
    vary={"trials": TRAINING_TRIAL_COUNTS},
    batch=256,
    basis="replication",
    labels=FREE_ENERGY_LABELS,
)
def habit_has_lower_complexity_as_counted(run: Run, trials: int = 47) -> dict[str, ArrayLike]:
    """After 47 trials, each agent is led through one more: to the cue, then left, to food.

    The habit and the plan "cue, left" both predict it. Complexity is here all of the software's
    free energy that is not inaccuracy. The habit's must be the lower for over 90% of agents. The
    control has had a single trial.
    """
    return compare_free_energies(run, trials)


@check(
    "CLAIM-9014#as_divergence",
    predicts={"lower_divergence": NEARLY_ALL},
    control={"trials": 1},
    vary={"trials": TRAINING_TRIAL_COUNTS},
    batch=256,
    basis="construction",
    labels=FREE_ENERGY_LABELS,
)
def habit_has_lower_divergence(run: Run, trials: int = 47) -> dict[str, ArrayLike]:
    """The same imposed trial, with complexity in its usual sense.

    That is the divergence of the beliefs about states from what the policy predicted a step
    earlier. The habit's must be lower than the plan's for over 90% of agents. The control has had a
    single trial.
    """
    return compare_free_energies(run, trials)


def run_long_training(run: Run, agent: Agent, by_trial: int = 160) -> dict[str, ArrayLike]:
    data = run_experiment(run, agent, trials=160)
    plot_habit(run, "The habit's posterior", data)
    has_habit = data.has_habit(by_trial)
    return {
        "habit_forms": has_habit,
        "no_habit": ~has_habit,
        "trial": find_first_trial(data.is_habit_dominant),
    }


@check(
    "CLAIM-9014#backward",
    predicts={"no_habit": NEARLY_ALL},
    control={"backward_terms": True},
    vary={"by_trial": (10, 160)},
    seeds=64,
    batch=256,
    basis="construction",
    labels={
        "backward_terms": "scoring of backward terms",
        **TRAINING_LABELS,
        **select_labels(LABELS, "by_trial"),
    },
)
def no_habit_without_backward_terms(
    run: Run, backward_terms: bool = False, by_trial: int = 160
) -> dict[str, ArrayLike]:
    """Beliefs are updated as before, but the backward terms are left out of each policy's score.

    We allow 160 trials, five times what a habit usually needs. If its selection depends on those
    terms, then for over 90% of agents it is not dominant on most of the last ten trials. The
    control keeps the terms.
    """
    return run_long_training(run, Agent(backward_terms=backward_terms), by_trial)


@check(
    "CLAIM-9018#any_prior",
    predicts={"habit_forms": NEARLY_ALL},
    control={"habit": False},
    vary={"habit_count": [0.0, 0.1, 0.25, 1.0]},
    seeds=64,
    batch=256,
    basis="construction",
    labels={**TRAINING_LABELS, **select_labels(LABELS, "habit", "habit_count")},
)
def habit_forms_from_a_count_of_zero(
    run: Run, habit: bool = True, habit_count: float = 0.0
) -> dict[str, ArrayLike]:
    """The habit is among the agent's policies and its count may grow, but the count starts at 0.

    If having the hypothesis makes a habit inevitable, then after 160 trials in one context, five
    times what it usually needs, it is dominant on most of the last ten for over 90% of agents. In
    the control the habit may not be used.
    """
    return run_long_training(run, create_agent(habit=habit, habit_count=habit_count))


@check(
    "CLAIM-9018#any_transitions",
    predicts={"habit_forms": NEARLY_ALL},
    control={"habit": False},
    vary={"by_trial": (10, 160)},
    seeds=128,
    batch=256,
    basis="construction",
    labels={**TRAINING_LABELS, **select_labels(LABELS, "habit", "by_trial")},
)
def habit_forms_from_flat_transitions(
    run: Run, habit: bool = True, by_trial: int = 160
) -> dict[str, ArrayLike]:
    """The habit's count starts at 1, but its transitions start flat, with no knowledge of the
    maze's walls.

    After 160 trials it must be dominant on most of the last ten, for over 90% of agents. In the
    control the habit may not be used.
    """
    return run_long_training(run, Agent(habit=habit, habit_start="ones"), by_trial)


def measure_arbitration(
    run: Run, blur_target: Literal["the centre", "the habit"], blur: float
) -> dict[str, ArrayLike]:
    """Measure the habit's posterior after blurring `blur_target` by `blur`.

    Agents are first trained in the maze whose center shows the context.
    """
    unambiguous_maze = t_maze(unambiguous=True)
    trained = run_experiment(run, Agent(), random_context=True, unambiguous=True)

    def compute_habit_posterior(amount: float) -> Floats:
        likelihood, counts = unambiguous_maze.likelihood.copy(), trained.memory.habit_counts
        if blur_target == "the centre":
            likelihood[:2, :2] = delta_rule(likelihood[:2, :2], 0.5, amount)
        else:
            initial_counts = Memory.naive(unambiguous_maze, Agent()).habit_counts
            counts = delta_rule(counts, normalise(initial_counts) * counts.sum(axis=0), amount)
        history = simulate(
            create_followup_rng(run),
            run.n,
            task=replace(unambiguous_maze, likelihood=likelihood),
            memory=replace(trained.memory, habit_counts=counts),
            starts=[0],
            imposed={0: Script(outcomes=(0, 2, 2))},
        )
        return history.policy_posterior[0, 0, HABIT_INDEX, :]

    amounts = np.linspace(0, 1, 6)
    run.series(
        "The habit's posterior when the first move is chosen",
        np.column_stack([compute_habit_posterior(amount) for amount in amounts]),
        x=amounts.round(1),
        x_label=f"blurring of {blur_target}",
        y_label="probability",
    )
    posterior_before, posterior_after = compute_habit_posterior(0), compute_habit_posterior(blur)
    return {
        "gives_way": posterior_after < posterior_before - 0.1,
        "responds": abs(posterior_after - posterior_before) > 0.1,
        "habit_formed": trained.has_habit(),
        "before": posterior_before,
        "after": posterior_after,
    }


@check(
    "CLAIM-9019#reliability",
    predicts={"gives_way": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"blur": 0.0},
    vary={"blur": (0.0, 1.0)},
    batch=256,
    limits={"before": (0, 1), "after": (0, 1)},
    basis="construction",
    labels={
        "blur": "blurring of the habit",
        **ARBITRATION_LABELS,
        **select_labels(LABELS, "habit_formed"),
    },
    proportions=["blur"],
)
def unreliable_habit_gives_way(run: Run, blur: float = 0.5) -> dict[str, ArrayLike]:
    """Agents learn to go straight to the food, over 64 trials in which the centre shows its side.

    Then half of the counts for the habit's transitions are spread back over the legal moves. Its
    prior and the maze are unchanged. If arbitration responds to reliability, the habit's posterior
    at the next first move falls by over 0.1 for over 90% of agents. The control spreads nothing.
    """
    return measure_arbitration(run, "the habit", blur)


@check(
    "CLAIM-9019#ambiguity",
    predicts={"responds": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"blur": 0.0},
    vary={"blur": (0.0, 1.0)},
    batch=256,
    limits={"before": (0, 1), "after": (0, 1)},
    basis="construction",
    labels={**ARBITRATION_LABELS, **select_labels(LABELS, "habit_formed", "blur")},
    proportions=["blur"],
)
def arbitration_responds_to_ambiguity(run: Run, blur: float = 0.5) -> dict[str, ArrayLike]:
    """The same trained agents keep every count, so their habit is as reliable as ever.

    But now, as they know, the centre shows a random side half of the time. The claim gives no
    direction, so the habit's posterior at the next first move must change by over 0.1, either way,
    for over 90% of agents. In the control the centre stays clear.
    """
    return measure_arbitration(run, "the centre", blur)


@check(
    "CLAIM-9019#caution",
    predicts={"gives_way": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"blur": 0.0},
    vary={"blur": (0.0, 1.0)},
    batch=256,
    limits={"before": (0, 1), "after": (0, 1)},
    basis="construction",
    labels={**ARBITRATION_LABELS, **select_labels(LABELS, "habit_formed", "blur")},
    proportions=["blur"],
)
def habit_gives_way_under_ambiguity(run: Run, blur: float = 0.5) -> dict[str, ArrayLike]:
    """The same blurred centre, with the direction that one would expect.

    A map from states is of less use when the state is uncertain, so the habit's posterior should
    fall by over 0.1 for over 90% of agents. In the control the centre stays clear.
    """
    return measure_arbitration(run, "the centre", blur)
