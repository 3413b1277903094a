"""The computation that a habit saves.

An *evaluation* infers the states under one policy and scores it, at one time point.
"""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import NEARLY_ALL, plot_trials, run_experiment
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import Agent, HabitFirst

TRIAL_COUNT = 96
MAX_LOSS_NATS = 0.3
"""A tenth of one reward, in nats a trial."""

BOTH_SAFEGUARDS = "expected utility and surprise"
SAFEGUARDS = {
    "none": HabitFirst(expected_utility=False, surprise=None),
    "last outcome": HabitFirst(last_outcome=True, expected_utility=False, surprise=None),
    "expected utility": HabitFirst(surprise=None),
    BOTH_SAFEGUARDS: HabitFirst(),
}
REQUIRES_TRUSTED = {"was_trusted": NEARLY_ALL}

COMPARISON_LABELS = {
    "halves_work": "agents that need under half the paper's evaluations",
    "no_loss": "agents that lose little or nothing to the paper's agent",
    "loses": "agents that earn clearly less than the paper's agent",
    "was_trusted": "agents that had come to trust their habit",
    "thinks_in_vain": "agents that go back to planning and still lose reward",
    "evaluations": "evaluations per trial with the habit tried first",
    "full_evaluations": "evaluations per trial of the paper's agent",
    "saved_overall": "share of all evaluations saved",
    "utility": "reward per trial with the habit tried first (nats)",
    "difference": "reward per trial beyond that of the paper's agent (nats)",
    "safeguard": "safeguard",
}
LABELS = {
    **TMAZE_LABELS,
    "trust": "threshold for trusting the habit",
}


@check(
    "CLAIM-9021#evaluations",
    predicts={"fewer": NEARLY_ALL},
    requires={"habit_formed": NEARLY_ALL},
    control={"habit": False},
    vary={"policy_counts": [1.0, 4.0, 16.0]},
    batch=256,
    basis="construction",
    labels={
        "fewer": "agents that need fewer evaluations once the habit has formed",
        "early": "evaluations per trial on trials 1 to 5",
        "late": "evaluations per trial on trials 38 to 47",
        **select_labels(LABELS, "habit_formed", "habit", "policy_counts"),
    },
)
def evaluations_fall_as_the_habit_forms(
    run: Run, habit: bool = True, policy_counts: float = 4.0
) -> dict[str, ArrayLike]:
    """The paper's agent runs 47 trials, and we count its evaluations of policies on each.

    A trial can need 33: eleven policies at three time points. If the habit saves computation, over
    90% of agents need at least one fewer a trial on trials 38 to 47 than on trials 1 to 5. In the
    control the habit may not be used.
    """
    data = run_experiment(run, Agent(habit=habit, policy_counts=policy_counts), trials=47)
    plot_trials(run, "Evaluations of policies", {"": data.evaluations}, "evaluations")
    early, late = data.evaluations[:5].mean(axis=0), data.evaluations[-10:].mean(axis=0)
    has_habit = data.is_habit_dominant[-1]
    return {"fewer": late <= early - 1, "habit_formed": has_habit, "early": early, "late": late}


def compare_with_paper(
    run: Run, safeguard: str, trust: float = 0.1, *, first_trial: int = 48, **schedule: Any
) -> dict[str, ArrayLike]:
    """Compare a habit-first agent with the paper's agent from `first_trial` on.

    Both agents receive the same random draws.
    """
    agent = Agent(habit_first=replace(SAFEGUARDS[safeguard], trust=trust))
    habit_first, baseline = (
        run_experiment(run, condition, trials=TRIAL_COUNT, **schedule)
        for condition in (agent, Agent())
    )
    change_trial = schedule.get("reverse_at") or schedule.get("devalue_at")
    marks = {"change": change_trial} if change_trial else {}
    evaluation_curves = {
        "habit first": habit_first.evaluations,
        "the paper's scheme": baseline.evaluations,
    }
    plot_trials(run, "Evaluations of policies", evaluation_curves, "evaluations", **marks)
    utility_curves = {"habit first": habit_first.utility, "the paper's scheme": baseline.utility}
    plot_trials(run, "What a trial earns", utility_curves, "utility (nats)", **marks)

    test_trials = slice(first_trial - 1, None)
    evaluations, full_evaluations = (
        condition.evaluations[test_trials].mean(axis=0) for condition in (habit_first, baseline)
    )
    difference = (habit_first.utility[test_trials] - baseline.utility[test_trials]).mean(axis=0)
    return {
        "halves_work": evaluations < full_evaluations / 2,
        "no_loss": difference > -MAX_LOSS_NATS,
        "loses": difference <= -MAX_LOSS_NATS,
        "was_trusted": (habit_first.evaluations[: first_trial - 1] == 3).any(axis=0),
        "thinks_in_vain": (evaluations > full_evaluations / 2)
        & (habit_first.utility[test_trials].mean(axis=0) < 0),
        "evaluations": evaluations,
        "full_evaluations": full_evaluations,
        "saved_overall": 1 - habit_first.evaluations.sum(axis=0) / baseline.evaluations.sum(axis=0),
        "utility": habit_first.utility[test_trials].mean(axis=0),
        "difference": difference,
    }


@check(
    "CLAIM-9026#constant",
    predicts={"halves_work": NEARLY_ALL, "no_loss": NEARLY_ALL},
    control=[{"trust": 1.0}, {"reverse_at": 48, "safeguard": "none"}],
    vary={"trust": [0.05, 0.1, 0.2, 0.35]},
    seeds=128,
    batch=256,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "trust", "reverse_at")},
    proportions=["saved_overall"],
)
def habit_first_saves_work(
    run: Run, trust: float = 0.1, safeguard: str = BOTH_SAFEGUARDS, reverse_at: int | None = None
) -> dict[str, ArrayLike]:
    """Once the habit has a tenth of the policy counts, it is evaluated first and alone.

    The plans are evaluated only if the habit expects a bad outcome or is surprised, and all of that
    work is counted. The context is constant. Over trials 48 to 96, over 90% of agents must need
    under half the evaluations of a twin that follows the paper's scheme, and lose under 0.3 nats a
    trial, a tenth of one reward.

    The first control never trusts its habit. The second trusts it with no safeguard while the food
    moves.
    """
    return compare_with_paper(run, safeguard, trust, reverse_at=reverse_at)


@check(
    "CLAIM-9026#random",
    predicts={"halves_work": NEARLY_ALL, "no_loss": NEARLY_ALL},
    control=[{"trust": 1.0}, {"devalue_at": 36, "safeguard": "none"}],
    vary={"trust": [0.1, 0.2]},
    seeds=128,
    batch=256,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "trust", "devalue_at")},
    proportions=["saved_overall"],
)
def habit_first_saves_work_in_a_random_context(
    run: Run, trust: float = 0.1, safeguard: str = BOTH_SAFEGUARDS, devalue_at: int | None = None
) -> dict[str, ArrayLike]:
    """The same twins and bounds, but either arm is baited with equal probability on each trial.

    The first control never trusts its habit. The second trusts it with no safeguard while the food
    is devalued.
    """
    return compare_with_paper(run, safeguard, trust, random_context=True, devalue_at=devalue_at)


@check(
    "CLAIM-9027#blind",
    predicts={"loses": NEARLY_ALL},
    requires=REQUIRES_TRUSTED,
    control={"safeguard": BOTH_SAFEGUARDS},
    vary={"safeguard": list(SAFEGUARDS)},
    seeds=128,
    batch=256,
    labels=COMPARISON_LABELS,
    proportions=["saved_overall"],
)
def blind_trust_is_costly_after_reversal(run: Run, safeguard: str = "none") -> dict[str, ArrayLike]:
    """A trusted habit runs with no safeguard, and the food moves to the other arm on trial 48.

    From then to trial 96, over 90% of agents must earn at least 0.3 nats a trial less than a twin
    that follows the paper's scheme. The control checks its habit before each move.
    """
    return compare_with_paper(run, safeguard, reverse_at=48)


@check(
    "CLAIM-9027#reversal",
    predicts={"no_loss": NEARLY_ALL},
    requires=REQUIRES_TRUSTED,
    control={"safeguard": "none"},
    vary={"safeguard": list(SAFEGUARDS)},
    seeds=128,
    batch=256,
    labels=COMPARISON_LABELS,
    proportions=["saved_overall"],
)
def safeguards_remove_the_cost_of_reversal(
    run: Run, safeguard: str = BOTH_SAFEGUARDS
) -> dict[str, ArrayLike]:
    """The food moves on trial 48, but the agent checks its habit before each move.

    It evaluates the plans if the habit expects a bad last outcome, or has a free energy of 3 nats
    or more. Over 90% of agents must lose under 0.3 nats a trial to a twin that follows the paper's
    scheme. The control has no safeguard.
    """
    return compare_with_paper(run, safeguard, reverse_at=48)


@check(
    "CLAIM-9027#devaluation",
    predicts={"no_loss": NEARLY_ALL},
    requires=REQUIRES_TRUSTED,
    control={"safeguard": "none"},
    vary={"devalue_at": [33, 36]},
    seeds=128,
    batch=256,
    labels={**COMPARISON_LABELS, **select_labels(LABELS, "devalue_at")},
    proportions=["saved_overall"],
)
def safeguards_remove_the_cost_of_devaluation(
    run: Run, safeguard: str = BOTH_SAFEGUARDS, devalue_at: int = 33
) -> dict[str, ArrayLike]:
    """The food is devalued on trial 33, when the habit is trusted but the paper's agent can switch.

    From then to trial 96, over 90% of agents must lose under 0.3 nats a trial to a twin that
    follows the paper's scheme. The control has no safeguard.
    """
    return compare_with_paper(run, safeguard, first_trial=devalue_at, devalue_at=devalue_at)


@check(
    "CLAIM-9027#late",
    predicts={"thinks_in_vain": NEARLY_ALL},
    requires=REQUIRES_TRUSTED,
    control={"safeguard": "none"},
    vary={"safeguard": list(SAFEGUARDS)},
    seeds=128,
    batch=256,
    labels=COMPARISON_LABELS,
    proportions=["saved_overall"],
)
def safeguards_cannot_break_a_trained_habit(
    run: Run, safeguard: str = BOTH_SAFEGUARDS
) -> dict[str, ArrayLike]:
    """The food is devalued on trial 48, when even the paper's agent no longer switches.

    For over 90% of agents, the safeguards must restore over half of the paper's evaluations, and
    yet the trials up to 96 must on average have negative utility. The control has no safeguard.
    """
    return compare_with_paper(run, safeguard, devalue_at=48)
