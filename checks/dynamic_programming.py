"""When minimising expected free energy makes the same first move as dynamic programming."""

import numpy as np

from checks._labels import select_labels
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, above, check
from predictive.models.active_inference import Agent, simulate, t_maze
from predictive.models.belief_free import state_preferences, value_iteration
from predictive.models.numerics import Bools, Floats, normalise
from predictive.models.planning import (
    expected_utility,
    recursive_free_energy,
    sequence_free_energy,
)

STATE_COUNT, ACTION_COUNT = 6, 3
UTILITY_SCALES = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0]
ALMOST_ALWAYS = above(0.99)
"""A special case admits no exceptions. Sampling can show only that they are under 1%."""

OPTIMALITY_LABELS = {
    "optimal": "random tasks in which the first move is optimal",
    "optimal_at_largest_scale": "tasks with an optimal first move at the largest utilities",
    "hidden": "hidden starting state",
}
LABELS = {
    **TMAZE_LABELS,
    "horizon": "number of moves planned",
    "value": "scale of the utilities (nats)",
}


@check(
    ["CLAIM-9003#t_maze", "NOTE-1138#C4"],
    predicts={"agrees": above(0.9)},
    control={"unambiguous": False},
    vary={"reward_probability": (0.55, 1.0)},
    seeds=128,
    batch=256,
    basis="replication",
    labels={
        "agrees": "agents whose first moves agree with dynamic programming",
        "reward_probability": "chance of food in the baited arm",
        **select_labels(LABELS, "unambiguous"),
    },
    proportions=["reward_probability"],
)
def unambiguous_maze_is_solved_as_by_bellman(
    run: Run, unambiguous: bool = True, reward_probability: float = 0.98
) -> dict[str, Bools]:
    """The goal-directed agent runs 10 trials of a T-maze whose centre shows which arm is baited.

    The baited arm changes at random. An agent agrees with dynamic programming if its first move is
    the one that value iteration gives for the true state, on at least 9 trials: the world and the
    choice are both slightly noisy. Over 90% of agents must agree. The control hides the starting
    state, as the ordinary maze does.
    """
    maze = t_maze(unambiguous=unambiguous, reward_probability=reward_probability)
    optimal_actions = value_iteration(maze.B, state_preferences(maze.A, maze.utilities[-1])).actions
    contexts = run.rng.integers(2, size=(10, run.n))
    agent = Agent(habit=False, learn_policies=False)
    first_move = simulate(run.rng, run.n, task=maze, starts=contexts, agent=agent).actions[:, 0]
    agrees = first_move == optimal_actions[contexts]
    run.series(
        "First moves that value iteration would make",
        agrees.T,
        x=np.arange(1, 11),
        x_label="trial",
        y_label="share of agents",
    )
    return {"agrees": agrees.sum(axis=0) >= 9}


def compare_planners(
    run: Run, *, stochastic: bool, recursive: bool, value: float, horizon: int, hidden: bool
) -> dict[str, Bools | Floats]:
    """Draw a task per seed, and test whether the first move of least G is Bellman-optimal."""
    if stochastic:
        transitions = normalise(
            run.rng.exponential(size=(ACTION_COUNT, STATE_COUNT, STATE_COUNT, run.n)), axis=1
        )
    else:
        successor = run.rng.integers(STATE_COUNT, size=(ACTION_COUNT, 1, STATE_COUNT, run.n))
        transitions = (np.arange(STATE_COUNT)[:, None, None] == successor).astype(np.float64)
    utilities = run.rng.uniform(-1, 1, size=(STATE_COUNT, run.n))
    known_start = np.zeros((STATE_COUNT, run.n))
    known_start[0] = 1
    belief = np.full_like(known_start, 1 / STATE_COUNT) if hidden else known_start
    compute_free_energy = recursive_free_energy if recursive else sequence_free_energy

    # Scaling the utilities changes no optimal move, so one solution serves every scale.
    action_values = expected_utility(transitions, utilities, known_start, horizon=horizon)
    regrets = action_values.max(axis=0) - action_values

    def compute_regret(scale: float) -> Floats:
        free_energy = compute_free_energy(transitions, scale * utilities, belief, horizon=horizon)
        move = free_energy.argmin(axis=0)
        return np.asarray(regrets[move, np.arange(run.n)])

    is_optimal = {scale: compute_regret(scale) < 1e-9 for scale in {*UTILITY_SCALES, value}}
    run.series(
        "First moves that are Bellman-optimal",
        np.column_stack([is_optimal[scale] for scale in UTILITY_SCALES]),
        kind="bars",
        x=[f"{scale:g}" for scale in UTILITY_SCALES],
        x_label="utility scale (nats)",
        y_label="share of tasks",
    )
    return {
        "optimal": is_optimal[value],
        "optimal_at_largest_scale": is_optimal[UTILITY_SCALES[-1]],
    }


@check(
    ["CLAIM-9003#deterministic", "NOTE-1138#C4"],
    predicts={"optimal": ALMOST_ALWAYS},
    control={"hidden": True},
    vary={"horizon": (1, 4)},
    seeds=1024,
    batch=256,
    basis="derivation",
    labels={**OPTIMALITY_LABELS, **select_labels(LABELS, "horizon")},
)
def free_energy_is_optimal_when_deterministic(
    run: Run, horizon: int = 3, hidden: bool = False
) -> dict[str, Bools | Floats]:
    """Each seed is a random task: 6 visible states, 3 actions and utilities between -3 and 3.

    Every action has one deterministic successor state. We score all sequences of 3 moves by exact
    expected free energy, and ask whether the best one starts with a Bellman-optimal move at the
    same horizon. A special case admits no exceptions, so that must be so in over 99% of tasks. The
    control hides the starting state.
    """
    return compare_planners(
        run, stochastic=False, recursive=False, value=3.0, horizon=horizon, hidden=hidden
    )


@check(
    "CLAIM-9003#stochastic",
    predicts={"optimal": ALMOST_ALWAYS},
    control={"hidden": True},
    vary={"value": UTILITY_SCALES, "horizon": [1, 2, 3]},
    seeds=1024,
    batch=256,
    basis="derivation",
    labels={**OPTIMALITY_LABELS, **select_labels(LABELS, "value", "horizon")},
)
def free_energy_is_optimal_when_stochastic(
    run: Run, value: float = 3.0, horizon: int = 3, hidden: bool = False
) -> dict[str, Bools | Floats]:
    """Random tasks with 6 visible states and 3 actions, whose transitions are now stochastic.

    Each action's next-state probabilities are drawn uniformly from the simplex. Utilities lie
    between -3 and 3, the paper's scale. If seeing the state is all that the reduction needs, the
    sequence of least expected free energy still starts with a Bellman-optimal move in over 99% of
    tasks. The control hides the starting state.
    """
    return compare_planners(
        run, stochastic=True, recursive=False, value=value, horizon=horizon, hidden=hidden
    )


@check(
    ["CLAIM-9003#recursive", "NOTE-1138#C4"],
    predicts={"optimal": ALMOST_ALWAYS},
    control={"hidden": True},
    vary={"horizon": (1, 6)},
    seeds=1024,
    batch=256,
    basis="derivation",
    labels={**OPTIMALITY_LABELS, **select_labels(LABELS, "horizon")},
)
def recursive_free_energy_is_optimal(
    run: Run, horizon: int = 3, hidden: bool = False
) -> dict[str, Bools | Floats]:
    """The same stochastic tasks at the paper's utility scale, with free energy defined recursively.

    Each later move may now depend on the state reached, as it does in Bellman's equation. The first
    move must be Bellman-optimal in over 99% of tasks. The control hides the starting state.
    """
    return compare_planners(
        run, stochastic=True, recursive=True, value=3.0, horizon=horizon, hidden=hidden
    )


@check(
    ["CLAIM-9003#large_utilities", "NOTE-1138#C4"],
    predicts={"optimal": ALMOST_ALWAYS},
    control=[{"hidden": True}, {"recursive": False}],
    vary={"value": UTILITY_SCALES},
    seeds=2048,
    batch=256,
    basis="derivation",
    labels={
        "recursive": "recursive planning",
        **OPTIMALITY_LABELS,
        **select_labels(LABELS, "value"),
    },
)
def large_utilities_recover_bellman(
    run: Run, value: float = 3000.0, recursive: bool = True, hidden: bool = False
) -> dict[str, Bools | Floats]:
    """Recursive free energy on the stochastic tasks, with utilities a thousand times the paper's.

    The entropy term is at most ln 6 a move, so large utilities should dominate it, and the first
    move should be Bellman-optimal in over 99% of tasks. One control hides the starting state. The
    other keeps the large utilities but scores fixed sequences.
    """
    return compare_planners(
        run, stochastic=True, recursive=recursive, value=value, horizon=3, hidden=hidden
    )
