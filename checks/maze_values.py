"""TD learning of the maze's values under a random policy, at the notebook's settings."""

import numpy as np

from checks._labels import select_labels
from checks._maze import B, plot_values
from predictive import Run, above, between, check
from predictive.models.actor_critic import evaluate_policy
from predictive.models.numerics import Bools, Floats
from predictive.models.tabular import maze

LABELS = {
    "rate": "learning rate",
}


@check(
    ["THEORY-9004#converges", "NOTE-9001#C7"],
    predicts={
        "value_a": between(1.65, 1.85),
        "value_b": between(2.4, 2.6),
        "value_c": between(0.9, 1.1),
    },
    control=[{"discount": 0.0}, {"rate": 0.0}],
    vary={"episodes": (10, 300)},
    seeds=1024,
    batch=256,
    limits={"value_a": (0, 5), "value_b": (0, 5), "value_c": (0, 2)},
    basis="replication",
    labels={
        "value_a": "learned value of A",
        "value_b": "learned value of B",
        "value_c": "learned value of C",
        "episodes": "number of episodes",
        "discount": "discount factor",
        **select_labels(LABELS, "rate"),
    },
)
def td_finds_the_maze_values(
    run: Run, episodes: int = 300, rate: float = 0.1, discount: float = 1.0
) -> dict[str, Floats]:
    """A rat turns at random for 300 episodes, learning by TD(0).

    The true values are 1.75, 2.5 and 1. The mean estimate must lie within 0.1 of each, which is 2%
    of the largest reward. One control never bootstraps from the next state, and so can learn B and
    C but not A. The other does not learn.
    """
    values = evaluate_policy(
        run.rng, maze(), agents=run.n, episodes=episodes, rate=rate, discount=discount
    ).values
    plot_values(run, "TD learning under a random policy", values)
    return dict(zip(["value_a", "value_b", "value_c"], values[-1], strict=True))


@check(
    ["THEORY-9004#fluctuates", "NOTE-9001#C8"],
    predicts={"still_moving": above(0.9)},
    control={"averaging": True},
    vary={"rate": (0.005, 0.2)},
    batch=256,
    basis="replication",
    labels={
        "still_moving": "rats whose value of B is still moving at the end",
        "spread": "root mean square error of the value of B",
        "averaging": "a falling learning rate",
        **select_labels(LABELS, "rate"),
    },
)
def constant_rate_never_settles(
    run: Run, rate: float = 0.1, averaging: bool = False
) -> dict[str, Floats | Bools]:
    """The same rat runs for 600 episodes, twice as long as in the notebook.

    An estimate is still moving if v(B) ranges over more than 0.5, a fifth of its true value, during
    the last 100 episodes. That must hold for over 90% of rats. The root mean square error of v(B)
    is taken over the second half. The control's rate is 1/n on the nth visit.
    """
    values = evaluate_policy(
        run.rng, maze(), agents=run.n, episodes=600, rate=None if averaging else rate
    ).values
    plot_values(run, "The band stops narrowing only if the rate falls", values)
    values_at_b = values[:, B]
    return {
        "still_moving": np.ptp(values_at_b[-100:], axis=0) > 0.5,
        "spread": np.sqrt(np.mean((values_at_b[300:] - 2.5) ** 2, axis=0)),
    }
