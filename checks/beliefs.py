"""The value of maintaining a belief in the T-maze. Every payoff is an exact expectation."""

import numpy as np

from checks._labels import select_labels
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, above, check
from predictive.models.active_inference import Task, t_maze
from predictive.models.hidden_states import (
    HiddenTask,
    belief_payoff,
    guess_payoff,
    memoryless_payoff,
)
from predictive.models.numerics import normalise

POSITIVE_GAIN = above(0.01)
"""Payoffs are exact, so any gain of a hundredth of a nat counts. The food is worth 3."""

PAYOFF_LABELS = {
    "beliefs": "payoff of an agent that keeps a belief (nats)",
    "guess": "payoff of an agent that guesses the state (nats)",
    "memoryless": "payoff of the best agent without memory (nats)",
    "gain_over_guess": "gain of beliefs over guessing the state (nats)",
    "gain_over_memoryless": "gain of beliefs over the best agent without memory (nats)",
}


def compare_agents(run: Run, maze: Task, is_rewarded: list[bool]) -> dict[str, float]:
    """Solve `maze` for each kind of agent, with one move for each entry of `is_rewarded`."""
    task = HiddenTask(
        likelihood=maze.likelihood,
        transitions=maze.transitions,
        start=normalise(maze.start_counts),
        payoffs=np.outer(is_rewarded, maze.utilities[-1] @ maze.likelihood),
    )
    beliefs, guess, memoryless = belief_payoff(task), guess_payoff(task), memoryless_payoff(task)
    run.series(
        "Expected utility of a trial",
        np.array([beliefs, memoryless, guess]),
        kind="bars",
        x=["keeps a belief", "best without memory", "acts on a guessed state"],
        y_label="utility (nats)",
    )
    return {
        "beliefs": beliefs,
        "guess": guess,
        "memoryless": memoryless,
        "gain_over_guess": beliefs - guess,
        "gain_over_memoryless": beliefs - memoryless,
    }


@check(
    ["CLAIM-9002#guess", "NOTE-1138#C3"],
    predicts={"gain_over_guess": POSITIVE_GAIN},
    control={"unambiguous": True},
    vary={"reliability": (0.5, 1.0)},
    exact=True,
    basis="construction",
    labels={**PAYOFF_LABELS, **select_labels(TMAZE_LABELS, "reliability", "unambiguous")},
    proportions=["reliability"],
)
def beliefs_beat_a_guessed_state(
    run: Run, reliability: float = 1.0, unambiguous: bool = False
) -> dict[str, float]:
    """The paper's T-maze, with either arm equally likely to be baited.

    One agent plans over beliefs. The other knows the same model, but treats the most probable state
    as certain and makes the move that dynamic programming gives for it. If beliefs are what
    matters, the first earns more. In the control the centre shows which arm is baited.
    """
    maze = t_maze(cue_reliability=reliability, unambiguous=unambiguous)
    return compare_agents(run, maze, [True, True])


@check(
    "CLAIM-9002#t_maze",
    predicts={"gain_over_memoryless": POSITIVE_GAIN},
    control={"unambiguous": True},
    vary={"reliability": (0.5, 1.0)},
    exact=True,
    basis="construction",
    labels={**PAYOFF_LABELS, **select_labels(TMAZE_LABELS, "reliability", "unambiguous")},
    proportions=["reliability"],
)
def t_maze_needs_beliefs(
    run: Run, reliability: float = 1.0, unambiguous: bool = False
) -> dict[str, float]:
    """The paper's T-maze again, against the best agent that keeps no belief at all.

    That agent acts only on the move's number and its current observation. We try every such policy.
    If the task needs beliefs, the agent with beliefs earns more. In the control the centre shows
    which arm is baited.
    """
    maze = t_maze(cue_reliability=reliability, unambiguous=unambiguous)
    return compare_agents(run, maze, [True, True])


@check(
    "CLAIM-9002#evidence",
    predicts={"gain_over_memoryless": POSITIVE_GAIN},
    control={"reliability": 1.0},
    vary={"reliability": (0.5, 1.0), "moves": [2, 3, 4]},
    exact=True,
    basis="construction",
    labels={
        "moves": "number of moves",
        **PAYOFF_LABELS,
        **select_labels(TMAZE_LABELS, "reliability"),
    },
    proportions=["reliability"],
)
def weighing_evidence_needs_beliefs(
    run: Run, reliability: float = 0.8, moves: int = 4
) -> dict[str, float]:
    """A longer T-maze: four moves, rewarded only on the last, with a cue that is right 80% of the
    time.

    There is time to look at the cue three times. The agent with beliefs must earn more than every
    policy that acts only on the move's number and its current observation. In the control the cue
    is always right, so one look is enough.
    """
    return compare_agents(run, t_maze(cue_reliability=reliability), [False] * (moves - 1) + [True])
