"""Precision as dopamine. A *response* is the change in precision that an outcome brings."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    CUE_THEN_FOOD,
    NEARLY_ALL,
    PLANNER_AGENT,
    plot_trials,
    simulate_exploration,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, above, check
from predictive.models.active_inference import simulate, t_maze
from predictive.models.active_inference.tmaze import CUE
from predictive.models.numerics import Floats

RESPONSE_THRESHOLD = 0.01
"""A hundredth of the prior precision."""

PRECISION_RATES = [1.0, 1.5, 2.0, 4.0]

TRANSFER_LABELS = {
    "cue_rises": "agents whose dopamine response to the cue grows",
    "food_falls": "agents whose dopamine response to the food shrinks",
    "cue_first": "response to the cue on the first rewarded trial",
    "cue_last": "response to the cue on the last rewarded trial",
    "food_first": "response to the food on the first rewarded trial",
    "food_last": "response to the food on the last rewarded trial",
    "learns_context": "learning of the context",
    "precision_rate": "inverse of the prior precision (β)",
}
AVERSIVE_LABELS = {
    "uninformative": "response to an equally aversive cue that tells nothing",
    "gain": "extra dopamine response that information brings",
    "expects_left": "prior probability that the food is on the left",
}
LABELS = {
    **TMAZE_LABELS,
    "response": "dopamine response to the aversive cue",
    "utility": "cue's utility (nats)",
}


def simulate_responses(
    rng: np.random.Generator, n: int, *, learns_context: bool, precision_rate: float
) -> dict[str, Floats]:
    """Simulate Figure 4, and extract the first and last trials rewarded by way of the cue."""
    agent, maze = replace(PLANNER_AGENT, precision_rate=precision_rate), t_maze()
    if not learns_context:
        agent, maze = replace(agent, context_decay=0), t_maze(context_counts=(1e6, 1e6))
    history = simulate_exploration(rng, n, agent, maze, detail=True)
    is_rewarded_via_cue = (history.actions[:, 0] == CUE) & (history.utility > 0)
    end_trials = np.array(
        [is_rewarded_via_cue.argmax(axis=0), 31 - is_rewarded_via_cue[::-1].argmax(axis=0)]
    )
    precision_change = np.where(
        is_rewarded_via_cue[:, None], np.diff(history.precision, axis=1), np.nan
    )
    dopamine = np.array([detail.dopamine for detail in history.details.values()])
    return {
        "by_trial": precision_change,
        "cue": np.take_along_axis(precision_change[:, 0], end_trials, axis=0),
        "food": np.take_along_axis(precision_change[:, 1], end_trials, axis=0),
        "traces": np.take_along_axis(dopamine, end_trials[:, None], axis=0),
        "mean_trace": dopamine.mean(axis=-1),
    }


def measure_transfer(run: Run, learns_context: bool, precision_rate: float) -> dict[str, ArrayLike]:
    responses = run.shared(
        simulate_responses, learns_context=learns_context, precision_rate=precision_rate
    )
    run.series(
        "Simulated dopamine on rewarded trials by way of the cue (after Figure 4)",
        {"first such trial": responses["traces"][0].T, "last such trial": responses["traces"][1].T},
        x_label="update within the trial",
        y_label="dopamine",
        marks={"cue": 16, "food": 32},
    )
    run.series(
        "Simulated dopamine on every trial (after Figure 4)",
        responses["mean_trace"],
        kind="heatmap",
        y=np.arange(1, 33),
        x_label="update within the trial",
        y_label="trial",
        value_label="dopamine",
    )
    curves = {"cue": responses["by_trial"][:, 0], "food": responses["by_trial"][:, 1]}
    plot_trials(run, "Responses on rewarded trials by way of the cue", curves, "precision gained")
    (cue_first, cue_last), (food_first, food_last) = responses["cue"], responses["food"]
    return {
        "cue_rises": cue_last > cue_first + RESPONSE_THRESHOLD,
        "food_falls": food_last < food_first - RESPONSE_THRESHOLD,
        "cue_first": cue_first,
        "cue_last": cue_last,
        "food_first": food_first,
        "food_last": food_last,
    }


@check(
    ["CLAIM-9015#cue", "NOTE-1138#C5"],
    predicts={"cue_rises": NEARLY_ALL},
    control={"learns_context": False},
    vary={"precision_rate": PRECISION_RATES},
    batch=256,
    basis="replication",
    labels=TRANSFER_LABELS,
)
def dopamine_response_to_the_cue_grows(
    run: Run, learns_context: bool = True, precision_rate: float = 1.0
) -> dict[str, ArrayLike]:
    """The 32 trials of the paper's Figure 4. A response is the precision that an outcome adds.

    To compare equivalent trials, we take each agent's first and last trial on which it went to the
    cue and then found food. The response to the cue must be over 0.01 larger on the last, for over
    90% of agents. The control cannot learn the context.
    """
    return measure_transfer(run, learns_context, precision_rate)


@check(
    ["CLAIM-9015#reward", "NOTE-1138#C5"],
    predicts={"food_falls": NEARLY_ALL},
    control={"learns_context": False},
    vary={"precision_rate": PRECISION_RATES},
    batch=256,
    basis="replication",
    labels=TRANSFER_LABELS,
)
def dopamine_response_to_the_reward_shrinks(
    run: Run, learns_context: bool = True, precision_rate: float = 1.0
) -> dict[str, ArrayLike]:
    """The same two trials of each agent: its first and last by way of the cue to food.

    A response that transfers must decrease at the reward. So the precision that the food adds must
    be over 0.01 smaller on the last, for over 90% of agents. The control cannot learn the context.
    """
    return measure_transfer(run, learns_context, precision_rate)


def compute_cue_response(utility: float, reliability: float, expects_left: float) -> float:
    """Return the response to the cue on one imposed trial, which is deterministic."""
    counts = (16 * expects_left, 16 * (1 - expects_left))
    maze = t_maze(cue_utility=utility, cue_reliability=reliability, context_counts=counts)
    history = simulate(
        np.random.default_rng(0),
        1,
        task=maze,
        agent=PLANNER_AGENT,
        starts=[0],
        imposed={0: CUE_THEN_FOOD},
    )
    return float(np.diff(history.precision[0, :, 0])[0])


def compute_response_curves(
    rng: np.random.Generator, n: int, *, utilities: list[float], expects_left: float
) -> dict[str, list[float]]:
    """Return the response at each of `utilities`, to an informative and an uninformative cue."""
    return {
        label: [compute_cue_response(utility, reliability, expects_left) for utility in utilities]
        for label, reliability in (("informative", 1.0), ("uninformative", 0.5))
    }


def measure_aversive_response(
    run: Run, utility: float, reliability: float, expects_left: float
) -> dict[str, float]:
    utilities = np.linspace(-2, 0, 9).tolist()
    run.series(
        "The response to an aversive cue",
        run.shared(compute_response_curves, utilities=utilities, expects_left=expects_left),
        x=utilities,
        x_label="utility of the cue (nats)",
        y_label="precision gained",
    )
    response, baseline = (
        compute_cue_response(utility, cue_reliability, expects_left)
        for cue_reliability in (reliability, 0.5)
    )
    return {"response": response, "uninformative": baseline, "gain": response - baseline}


@check(
    "CLAIM-9016#positive",
    predicts={"response": above(RESPONSE_THRESHOLD)},
    control={"utility": 0.0},
    vary={"utility": (-2.0, 0.0), "expects_left": [0.5, 0.625, 0.75]},
    exact=True,
    basis="construction",
    labels={**AVERSIVE_LABELS, **select_labels(LABELS, "response", "utility")},
)
def aversive_cue_raises_precision(
    run: Run, utility: float = -0.5, expects_left: float = 0.5
) -> dict[str, float]:
    """An agent that does not know the context is led to the cue, which is mildly aversive.

    The cue is worth -0.5 nats, a sixth of an empty arm, and removes all uncertainty about the
    context. The paper predicts a positive response, so precision must rise by over 0.01. In the
    control the cue is neutral.
    """
    return measure_aversive_response(run, utility, 1.0, expects_left)


@check(
    "CLAIM-9016#information",
    predicts={"gain": above(RESPONSE_THRESHOLD)},
    control={"reliability": 0.5},
    vary={"utility": (-2.0, 0.0), "expects_left": [0.5, 0.625, 0.75]},
    exact=True,
    basis="construction",
    labels={**AVERSIVE_LABELS, **select_labels(LABELS, "response", "utility", "reliability")},
    proportions=["reliability"],
)
def information_adds_to_the_aversive_response(
    run: Run, utility: float = -0.5, reliability: float = 1.0, expects_left: float = 0.5
) -> dict[str, float]:
    """The same imposed trial, compared with one whose cue is equally aversive but known to be
    uninformative.

    If reducing uncertainty is what brings the response, the informative cue's must be the larger by
    over 0.01. In the control neither cue is informative.
    """
    return measure_aversive_response(run, utility, reliability, expects_left)


@check(
    "CLAIM-9016#free",
    predicts={"positive": NEARLY_ALL},
    requires={"visits_cue": NEARLY_ALL},
    control={"utility": 0.0},
    vary={"utility": [-0.75, -0.5, -0.25, 0.0]},
    seeds=128,
    batch=256,
    basis="construction",
    labels={
        "positive": "agents whose dopamine response to the aversive cue is positive",
        "visits_cue": "agents that visit the cue on most trials",
        **select_labels(LABELS, "response", "utility"),
    },
)
def free_agents_respond_to_an_aversive_cue(run: Run, utility: float = -0.5) -> dict[str, ArrayLike]:
    """Agents choose freely over 32 trials in a random context, with the cue worth -0.5.

    Each agent's response to the cue is averaged over its visits, and must be positive for over 90%
    of agents. The result counts only if they visit the cue on most trials. In the control the cue
    is neutral.
    """
    contexts = run.rng.integers(2, size=(32, run.n))
    maze = t_maze(cue_utility=utility)
    history = simulate(run.rng, run.n, task=maze, agent=PLANNER_AGENT, starts=contexts)
    has_visited_cue, precision_change = (
        history.actions[:, 0] == CUE,
        np.diff(history.precision, axis=1)[:, 0],
    )
    curve = {"": np.where(has_visited_cue, precision_change, np.nan)}
    plot_trials(run, "The response to the cue", curve, "precision gained")
    response = (precision_change * has_visited_cue).sum(axis=0) / np.maximum(
        has_visited_cue.sum(axis=0), 1
    )
    return {
        "positive": response > 0,
        "visits_cue": has_visited_cue.mean(axis=0) > 0.5,
        "response": response,
    }
