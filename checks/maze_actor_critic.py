"""An actor-critic in the maze for 400 episodes, at the notebook's settings."""

import numpy as np
from numpy.typing import NDArray

from checks._labels import select_labels
from checks._maze import LEFT, RIGHT, A, B, C, plot_turn_probabilities, plot_values
from predictive import Run, above, between, check
from predictive.models.actor_critic import Learning, actor_critic
from predictive.models.numerics import Bools, Floats
from predictive.models.tabular import maze

LEARNED_THRESHOLD = 0.9
"""A turn counts as learned once it is taken with a probability above this."""

LABELS = {
    "knows_route": "rats that learn the route",
    "beta": "decisiveness of the choice (β)",
}


def has_learned_route(history: Learning) -> Bools:
    policy = history.policy[-1]
    return np.asarray(
        (policy[LEFT, A] > LEARNED_THRESHOLD) & (policy[RIGHT, B] > LEARNED_THRESHOLD)
    )


def get_policy_after_visits(
    history: Learning, action: int, state: int, visits: NDArray[np.int32]
) -> Floats:
    """Return P(`action` | `state`) after each rat's `visits` visits; 0.5 before any visit."""
    episode = (history.visits[:, state] < visits).sum(axis=0)
    episode = np.minimum(episode, len(history.visits) - 1)
    return np.where(visits, history.policy[episode, action, state, np.arange(len(visits))], 0.5)


@check(
    ["THEORY-9005#route", "NOTE-9001#C9"],
    predicts={"knows_route": above(0.95), "values_near_five": above(0.95)},
    control={"actor_rate": 0.0},
    vary={"beta": (0.5, 8.0)},
    seeds=512,
    batch=256,
    basis="replication",
    labels={
        "values_near_five": "rats whose values along the route approach 5",
        "trapped": "rats that learn to head for the smaller reward",
        "actor_rate": "actor's learning rate",
        **select_labels(LABELS, "knows_route", "beta"),
    },
)
def actor_critic_learns_the_route(
    run: Run, beta: float = 1.0, actor_rate: float = 0.1
) -> dict[str, Bools]:
    """Actor and critic learn from the same error for 400 episodes.

    A rat knows the route if it turns left at A and right at B, each with probability above 0.9. Its
    values approach 5 if v(A) and v(B) are both above 4.5. The claim makes no exceptions, so each
    must hold for 95% of rats. A rat is trapped if it has learned to head for C and its smaller
    reward. In the control only the critic learns.
    """
    history = actor_critic(run.rng, maze(), agents=run.n, beta=beta, actor_rate=actor_rate)
    plot_turn_probabilities(run, "Actor-critic learns where to turn", history.policy)
    plot_values(run, "The critic's values", history.values)
    return {
        "knows_route": has_learned_route(history),
        "values_near_five": (history.values[-1, [A, B]] > 4.5).all(axis=0),
        "trapped": history.policy[-1, RIGHT, A] > LEARNED_THRESHOLD,
    }


@check(
    ["THEORY-9005#slow", "NOTE-9001#C10"],
    predicts={"c_unlearned": above(0.75), "rarely_at_c": above(0.75)},
    requires={"knows_route": above(0.95)},
    control={"forced": 0.5},
    vary={"forced": (0.0, 0.1)},
    seeds=512,
    batch=256,
    limits={"left_at_c": (0, 1), "visits_to_c": (0, 400), "value_c": (0, 2)},
    basis="replication",
    labels={
        "c_unlearned": "rats that have not learned the better turn at C",
        "rarely_at_c": "rats that rarely visit C",
        "left_at_c": "probability of the better turn at C",
        "value_c": "learned value of C",
        "visits_to_c": "number of visits to C",
        "forced": "share of episodes started at C",
        **select_labels(LABELS, "knows_route"),
    },
    proportions=["forced"],
)
def rarely_visited_state_is_learned_slowly(
    run: Run, forced: float = 0.0
) -> dict[str, Floats | Bools]:
    """After 400 episodes the route is known. Is the better turn at C known too?

    C is unlearned if the better turn, left, still has a probability below 0.9, the standard used
    for the route. It is rarely visited if the rat is there in under a tenth of episodes. Each must
    be typical: true of three rats in four. The control starts half of its episodes at C, so it has
    the same rewards but not the rarity.
    """
    history = actor_critic(run.rng, maze(start=(1 - forced, 0, forced)), agents=run.n)
    plot_turn_probabilities(run, "C lags behind the route", history.policy)
    left_probability, visits = history.policy[-1, LEFT, C], history.visits[-1, C]
    return {
        "c_unlearned": left_probability < LEARNED_THRESHOLD,
        "rarely_at_c": visits < len(history.visits) / 10,
        "knows_route": has_learned_route(history),
        "left_at_c": left_probability,
        "visits_to_c": visits,
        "value_c": history.values[-1, C],
    }


def simulate_paired_rats(
    rng: np.random.Generator, n: int, *, beta: float
) -> tuple[Floats, dict[str, Floats], Floats]:
    """Return P(better turn) of a free rat at C, a placed rat at C, and the free rat at B.

    The placed rat's is keyed by what is equal in the two rats: "visits" to C, or "episodes".
    """
    free_rats = actor_critic(rng, maze(), agents=n, beta=beta)
    placed_rats = actor_critic(rng, maze(start=(0, 0, 1)), agents=n, beta=beta)
    visits = free_rats.visits[-1, C]
    return (
        free_rats.policy[-1, LEFT, C],
        {
            "visits": get_policy_after_visits(placed_rats, LEFT, C, visits),
            "episodes": placed_rats.policy[-1, LEFT, C],
        },
        get_policy_after_visits(free_rats, RIGHT, B, visits),
    )


@check(
    "THEORY-9005#per_visit",
    predicts={"lag": between(-0.05, 0.05)},
    control={"match": "episodes"},
    vary={"beta": (0.5, 4.0)},
    seeds=512,
    batch=256,
    limits={"lag": (-1, 1), "lag_behind_b": (-1, 1)},
    basis="construction",
    labels={
        "lag": "free rat's lag at C behind a rat that is put there",
        "lag_behind_b": "free rat's lag at C behind its own learning at B",
        "match": "basis of the comparison",
        **select_labels(LABELS, "beta"),
    },
)
def each_visit_teaches_as_much(
    run: Run, match: str = "visits", beta: float = 1.0
) -> dict[str, Floats]:
    """Each free rat is paired with another that is put at C on every episode.

    The lag is how much more probable the second rat's left turn at C is, once it has been there as
    often as the free rat ever was. If rarity is what slows the free rat, the mean lag is within
    0.05 of zero. The control compares them after equal numbers of episodes instead. A second lag
    compares the free rat's own better turn at B, where the reward is larger, after that same number
    of visits.
    """
    left_probability, rival_probabilities, right_probability_at_b = run.shared(
        simulate_paired_rats, beta=beta
    )
    rival_probability = rival_probabilities[match]
    run.series(
        "How surely the better turn is taken",
        np.column_stack([left_probability, rival_probability, right_probability_at_b]),
        kind="bars",
        x=["free rat at C", f"placed rat at C, equal {match}", "free rat at B, equal visits"],
        y_label="probability",
    )
    return {
        "lag": rival_probability - left_probability,
        "lag_behind_b": right_probability_at_b - left_probability,
    }
