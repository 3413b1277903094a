"""Whether a devalued habit persists because its prior grows by count, tested with other rules."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    TEST_TRIAL_COUNT,
    TrialData,
    create_followup_rng,
    find_first_trial,
    plot_arms,
    plot_choices,
    plot_habit,
    plot_trials,
    run_experiment,
)
from checks._tmaze_labels import TMAZE_LABELS
from predictive import Run, check
from predictive.models.active_inference import (
    Agent,
    Count,
    Frozen,
    Gated,
    Memory,
    Rule,
    Signed,
    Switch,
    ThreeFactor,
    devalued,
    simulate,
    t_maze,
)
from predictive.models.active_inference.tmaze import LEFT, RIGHT
from predictive.models.numerics import delta_rule

DEVALUATION_TRIAL, TRIAL_COUNT = 48, 112
FIRST_TEST_INDEX, LAST_TEST_INDEX = DEVALUATION_TRIAL - 1, DEVALUATION_TRIAL + TEST_TRIAL_COUNT - 2
"""The indices of trials 48 and 64."""

REQUIRES_HABIT = {"habit_formed": NEARLY_ALL}
PERSISTENCE_LIMITS = {"habit_posterior": (0, 1)}

PERSISTENCE_LABELS = {
    "habit_posterior": "habit's probability before the devaluation",
    "holds_on": "agents that still go to the old arm at the end",
    "trials_to_switch": "number of trials before the switch to the other arm",
    "count_gained": "growth of the habit's count over 17 devalued trials",
}
LABELS = {
    **TMAZE_LABELS,
    "lets_go": "agents that give up the devalued habit",
    "prior": "prior's learning rule",
    "transitions": "transitions' learning rule",
    "rate": "three-factor rule's learning rate",
}


def switch_at_devaluation(rule: Rule) -> Rule:
    return Switch(after=DEVALUATION_TRIAL - 1, then=rule)


RULES: dict[str, Rule] = {
    "count": Count(),
    "gated": Gated(),
    "signed": Signed(),
    "frozen from trial 48": switch_at_devaluation(Frozen()),
}


def run_with_rules(run: Run, prior: Rule, transitions: Rule = RULES["count"]) -> TrialData:
    agent = Agent(policy_rule=prior, habit_rule=transitions)
    return run_experiment(run, agent, trials=TRIAL_COUNT, devalue_at=DEVALUATION_TRIAL)


def measure_persistence(run: Run, data: TrialData) -> dict[str, ArrayLike]:
    """Plot and measure the habit's persistence over the 65 trials from its devaluation."""
    in_old_arm, in_other_arm = data.final_location == LEFT, data.final_location == RIGHT
    plot_arms(run, "Where trials end", data, DEVALUATION_TRIAL)
    plot_habit(run, "The habit's posterior", data, devalued=DEVALUATION_TRIAL)
    has_switched = (
        in_other_arm[FIRST_TEST_INDEX:-2]
        & in_other_arm[FIRST_TEST_INDEX + 1 : -1]
        & in_other_arm[FIRST_TEST_INDEX + 2 :]
    )
    return {
        "habit_formed": data.is_habit_dominant[FIRST_TEST_INDEX - 1],
        "habit_posterior": data.habit_share[FIRST_TEST_INDEX - 1],
        "lets_go": in_other_arm[-TEST_TRIAL_COUNT:].sum(axis=0) > TEST_TRIAL_COUNT / 2,
        "holds_on": in_old_arm[-TEST_TRIAL_COUNT:].sum(axis=0) > TEST_TRIAL_COUNT / 2,
        "trials_to_switch": find_first_trial(has_switched) - 1,
        "count_gained": data.habit_count[LAST_TEST_INDEX] - data.habit_count[FIRST_TEST_INDEX - 1],
    }


@check(
    "CLAIM-9022#persistence",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"prior": "count"},
    vary={"transitions": ["count", "gated"]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={
        **PERSISTENCE_LABELS,
        **select_labels(LABELS, "lets_go", "habit_formed", "prior", "transitions"),
    },
)
def gating_ends_persistence(
    run: Run, prior: str = "gated", transitions: str = "count"
) -> dict[str, ArrayLike]:
    """The counts behind the prior over policies grow only on trials that end in a reward.

    The food is devalued on trial 48, and the run ends on trial 112. An agent has abandoned the
    habit if most of the last 17 trials end in the other arm. If persistence depends on counting
    regardless of outcome, over 90% of agents abandon it. The control counts every trial, as the
    paper does.
    """
    return measure_persistence(run, run_with_rules(run, RULES[prior], RULES[transitions]))


@check(
    "CLAIM-9022#reinforcement",
    predicts={"stops_growing": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"rule": "count"},
    vary={"rule": ["count", "gated"]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={
        "stops_growing": "agents whose devalued habit stops growing",
        "posterior_gained": "rise in the habit's probability after the devaluation",
        "rule": "learning rule",
        **PERSISTENCE_LABELS,
        **select_labels(LABELS, "habit_formed", "lets_go"),
    },
)
def gating_stops_self_reinforcement(run: Run, rule: str = "gated") -> dict[str, ArrayLike]:
    """Both the prior and the habit's transitions learn only from rewarded trials.

    That the count then almost stops growing is true by construction, so we measure the habit's
    posterior, which also depends on the context and on rivals. From trials 48–52 to 60–64 its
    median must not rise by over 0.02, for over 90% of agents. The control counts every trial.
    """
    data = run_with_rules(run, RULES[rule], RULES[rule])
    early, late = (
        data.habit_share[FIRST_TEST_INDEX : FIRST_TEST_INDEX + 5],
        data.habit_share[LAST_TEST_INDEX - 4 : LAST_TEST_INDEX + 1],
    )
    posterior_gain = np.median(late, axis=0) - np.median(early, axis=0)
    return measure_persistence(run, data) | {
        "stops_growing": posterior_gain < 0.02,
        "posterior_gained": posterior_gain,
    }


@check(
    "CLAIM-9023#only",
    predicts={"holds_on": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"prior": "signed"},
    vary={"prior": list(RULES)},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={**PERSISTENCE_LABELS, **select_labels(LABELS, "habit_formed", "lets_go", "prior")},
)
def habit_holds_if_nothing_lowers_its_prior(
    run: Run, prior: str = "frozen from trial 48"
) -> dict[str, ArrayLike]:
    """The strictest rule that cannot lower the prior: from the devaluation on, it adds nothing.

    For over 90% of agents, most of trials 96 to 112 must still end in the old arm. The control's
    rule can lower the prior.
    """
    return measure_persistence(run, run_with_rules(run, RULES[prior]))


@check(
    "CLAIM-9023#signed",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"prior": "count"},
    vary={"transitions": ["count", "gated"]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={
        **PERSISTENCE_LABELS,
        **select_labels(LABELS, "lets_go", "habit_formed", "prior", "transitions"),
    },
)
def signed_prior_ends_persistence(
    run: Run, prior: str = "signed", transitions: str = "count"
) -> dict[str, ArrayLike]:
    """A trial's increment is added to the policy counts after a reward, and subtracted after a
    loss.

    After devaluation on trial 48, most of trials 96 to 112 must end in the other arm, for over 90%
    of agents. The control counts every trial alike.
    """
    return measure_persistence(run, run_with_rules(run, RULES[prior], RULES[transitions]))


@check(
    "CLAIM-9023#decay",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control=[{"decay": 0.0}, {"gated": False}],
    vary={"decay": [1 / 256, 1 / 64, 1 / 16]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={
        "gated": "gating by reward",
        "decay": "decay of the counts per trial",
        **PERSISTENCE_LABELS,
        **select_labels(LABELS, "lets_go", "habit_formed"),
    },
)
def gating_with_decay_ends_persistence(
    run: Run, gated: bool = True, decay: float = 1 / 16
) -> dict[str, ArrayLike]:
    """The policy counts grow only after a reward, and lose a sixteenth of their gain every trial.

    Most of trials 96 to 112 must end in the other arm, for over 90% of agents. One control has the
    gate without the decay, and the other the decay without the gate.
    """
    return measure_persistence(run, run_with_rules(run, (Gated if gated else Count)(decay=decay)))


@check(
    "CLAIM-9023#prediction_error",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"rate": 0.0},
    vary={"rate": [0.125, 0.25, 0.5]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={**PERSISTENCE_LABELS, **select_labels(LABELS, "lets_go", "habit_formed", "rate")},
)
def prediction_errors_end_persistence(run: Run, rate: float = 0.5) -> dict[str, ArrayLike]:
    """The habit is learned by count. From trial 48 the counts freeze, and a three-factor rule acts.

    That rule adds to each policy's log prior in proportion to its posterior and to the reward
    prediction error. Most of trials 96 to 112 must end in the other arm, for over 90% of agents.
    The control's learning rate is 0.
    """
    return measure_persistence(
        run, run_with_rules(run, switch_at_devaluation(ThreeFactor(rate=rate)))
    )


@check(
    "CLAIM-9023#transitions",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"transitions": "count"},
    vary={"prior": ["count", "gated"]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={
        **PERSISTENCE_LABELS,
        **select_labels(LABELS, "lets_go", "habit_formed", "prior", "transitions"),
    },
)
def signed_transitions_end_persistence(
    run: Run, prior: str = "count", transitions: str = "signed"
) -> dict[str, ArrayLike]:
    """The prior grows by count, but a loss is subtracted from the counts for the habit's
    transitions.

    Most of trials 96 to 112 must end in the other arm, for over 90% of agents. The control counts
    every trial alike.
    """
    return measure_persistence(run, run_with_rules(run, RULES[prior], RULES[transitions]))


@check(
    "CLAIM-9024",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"three_factor": False},
    vary={"rate": [0.125, 0.25, 0.5]},
    seeds=128,
    batch=256,
    limits=PERSISTENCE_LIMITS,
    labels={
        "three_factor": "three-factor rule",
        **PERSISTENCE_LABELS,
        **select_labels(LABELS, "lets_go", "habit_formed", "rate"),
    },
)
def three_factor_habit_lets_go(
    run: Run, three_factor: bool = True, rate: float = 0.5
) -> dict[str, ArrayLike]:
    """From the first trial, the prior is learned from reward prediction errors and not by count.

    After devaluation on trial 48, most of trials 96 to 112 must end in the other arm, for over 90%
    of agents. That says something about habits only if one was dominant on trial 47. The control
    learns by count.
    """
    return measure_persistence(
        run, run_with_rules(run, ThreeFactor(rate=rate) if three_factor else Count())
    )


@check(
    "CLAIM-9020#two_laws",
    predicts={"same_behaviour": NEARLY_ALL},
    requires={"laws_differ": NEARLY_ALL},
    control={"rival": "signed"},
    vary={"rival": ["gated", "frozen from trial 48"]},
    seeds=128,
    batch=256,
    labels={
        "same_behaviour": "twins that behave alike after the devaluation",
        "laws_differ": "twins whose habit counts end at least twofold apart",
        "count_ratio": "ratio of the twins' final habit counts",
        "rival": "second twin's learning rule",
    },
)
def different_laws_give_the_same_behaviour(run: Run, rival: str = "gated") -> dict[str, ArrayLike]:
    """Twins with the same random draws run 112 trials. One counts every trial, and one only
    rewarded ones.

    While nearly every trial is rewarded the two laws agree by construction, so we compare only the
    65 trials after devaluation, and require that the habit's count ends at least twice as large in
    one twin. For over 90% of pairs, 95% of those trials must begin and end in the same locations.
    In the control the second twin's rule is signed.
    """
    count_data, rival_data = run_with_rules(run, Count()), run_with_rules(run, RULES[rival])
    is_same = (count_data.first_move == rival_data.first_move) & (
        count_data.final_location == rival_data.final_location
    )
    counts = {"count": count_data.habit_count, rival: rival_data.habit_count}
    plot_trials(
        run, "What the twins learn: the habit's count", counts, "count", devalued=DEVALUATION_TRIAL
    )
    plot_choices(run, "Twins that behave alike", {"": is_same}, devalued=DEVALUATION_TRIAL)
    ratio = count_data.habit_count[-1] / rival_data.habit_count[-1]
    return {
        "same_behaviour": is_same[FIRST_TEST_INDEX:].mean(axis=0) >= 0.95,
        "laws_differ": ratio >= 2,
        "count_ratio": ratio,
    }


def measure_reset(run: Run, field_name: str, share: float) -> dict[str, ArrayLike]:
    """Train for 47 trials, undo `share` of the learning in one field of `Memory`, and devalue."""
    maze, agent = t_maze(), Agent(habit_gate=0)  # a reset of c must not also close the gate
    trained, naive = (
        run_experiment(run, Agent(), trials=DEVALUATION_TRIAL - 1),
        Memory.naive(maze, agent),
    )
    reset_counts: Any = delta_rule(
        getattr(trained.memory, field_name), getattr(naive, field_name), share
    )
    history = simulate(
        create_followup_rng(run),
        run.n,
        task=maze,
        agent=agent,
        memory=replace(trained.memory, **{field_name: reset_counts}),
        starts=np.zeros(TEST_TRIAL_COUNT, dtype=np.intp),
        utilities=devalued(maze, trials=TEST_TRIAL_COUNT, after=0),
    )
    data = TrialData.from_history(history)
    plot_trials(run, "The habit's posterior", {"": data.habit_share}, first_trial=DEVALUATION_TRIAL)
    has_switched = (data.final_location == RIGHT).sum(axis=0) > TEST_TRIAL_COUNT / 2
    return {"lets_go": has_switched, "habit_formed": trained.is_habit_dominant[-1]}


@check(
    "CLAIM-9025#prior",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"share": 0.0},
    vary={"share": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]},
    batch=256,
    labels={
        "share": "share of the prior's learning undone",
        **select_labels(LABELS, "lets_go", "habit_formed"),
    },
    proportions=["share"],
)
def persistence_needs_the_prior(run: Run, share: float = 1.0) -> dict[str, ArrayLike]:
    """After 47 trials the policy counts are reset, the transitions are kept, and food is devalued.

    Most of the next 17 trials must end in the other arm, for over 90% of agents. The control resets
    nothing. The sweep undoes only a share of what was learned.
    """
    return measure_reset(run, "policy_counts", share)


@check(
    "CLAIM-9025#transitions",
    predicts={"lets_go": NEARLY_ALL},
    requires=REQUIRES_HABIT,
    control={"share": 0.0},
    vary={"share": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]},
    batch=256,
    labels={
        "share": "share of the transitions' learning undone",
        **select_labels(LABELS, "lets_go", "habit_formed"),
    },
    proportions=["share"],
)
def persistence_needs_the_transitions(run: Run, share: float = 1.0) -> dict[str, ArrayLike]:
    """After 47 trials the habit's transitions are reset, its prior is kept, and food is devalued.

    Most of the next 17 trials must end in the other arm, for over 90% of agents. The control resets
    nothing. The sweep undoes only a share of what was learned.
    """
    return measure_reset(run, "habit_counts", share)
