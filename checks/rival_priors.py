"""Five rival priors over choices, each tried on the same simulated and observed phenomena."""

import numpy as np
from numpy.typing import ArrayLike

from checks._choice_studies import (
    MARGIN_NATS,
    Scores,
    Task,
    compute_lead,
    get_dataset_paths,
    load_study,
    plot_scores,
    score_priors,
)
from checks._labels import select_labels
from checks._tmaze import (
    NEARLY_ALL,
    plot_arms,
    plot_choices,
    plot_habit,
    run_devaluation,
    run_experiment,
    run_reversal,
)
from predictive import Run, above, check
from predictive.models.active_inference import Agent, Count, Frozen, Gated, Rule, ThreeFactor
from predictive.models.active_inference.tmaze import RIGHT
from predictive.models.choice.model import PriorRule

POLICY_RULES: dict[PriorRule, Rule] = {
    "count": Count(),
    "gated": Gated(),
    "signed": ThreeFactor(),
    "last_choice": Count(decay=1),
    "none": Frozen(),
}
"""Each prior as a rule for the T-maze agent's prior over policies."""

EARLY_TRIAL, LATE_TRIAL = 16, 48
AGENT_COUNT = 128

BEATS_CHANCE = {"gain": above(MARGIN_NATS)}
GAIN_LABELS = {"gain": "lead of a learner with no prior over chance (nats)"}
LABELS = {
    "prior": "kind of prior",
    "lead": "lead of this prior over the best other model (nats)",
    "score": "held-out log-likelihood per participant (nats)",
}


@check(
    {
        "THEORY-9101#late_devaluation": {"prior": "count"},
        "THEORY-9102#late_devaluation": {"prior": "gated"},
        "THEORY-9103#late_devaluation": {"prior": "signed"},
        "THEORY-9104#late_devaluation": {"prior": "last_choice"},
        "THEORY-9105#late_devaluation": {"prior": "none"},
    },
    phenomenon="CLAIM-9111",
    predicts={"persists": NEARLY_ALL},
    seeds=AGENT_COUNT,
    batch=AGENT_COUNT,
    labels={
        "persists": "agents that keep going to the old arm",
        **select_labels(LABELS, "prior"),
    },
)
def prior_persists_after_late_devaluation(
    run: Run, prior: PriorRule = "count"
) -> dict[str, ArrayLike]:
    """The agent of THEORY-923 learns its prior over policies by each rival's rule.

    The food is devalued on trial 48. For over 90% of agents, at least 14 of the next 17 trials must
    still end in the old arm.
    """
    data = run_devaluation(run, Agent(policy_rule=POLICY_RULES[prior]), LATE_TRIAL)
    plot_arms(run, "Where trials end", data, LATE_TRIAL)
    plot_habit(run, "The habit's posterior", data, devalued=LATE_TRIAL)
    return {"persists": data.is_persistent(LATE_TRIAL)}


@check(
    {
        "THEORY-9101#early_devaluation": {"prior": "count"},
        "THEORY-9102#early_devaluation": {"prior": "gated"},
        "THEORY-9103#early_devaluation": {"prior": "signed"},
        "THEORY-9104#early_devaluation": {"prior": "last_choice"},
        "THEORY-9105#early_devaluation": {"prior": "none"},
    },
    phenomenon="CLAIM-9112",
    predicts={"switches": NEARLY_ALL},
    control={"test_trial": EARLY_TRIAL - 1},
    seeds=AGENT_COUNT,
    batch=AGENT_COUNT,
    labels={
        "switches": "agents that switch to the other arm at once",
        "test_trial": "trial of the test",
        **select_labels(LABELS, "prior"),
    },
)
def prior_switches_after_early_devaluation(
    run: Run, prior: PriorRule = "count", test_trial: int = EARLY_TRIAL
) -> dict[str, ArrayLike]:
    """The T-maze agent learns its prior by each rival's rule. The food is devalued on trial 16.

    For over 90% of agents, that same trial must end in the other arm. The control looks at the
    trial before.
    """
    data = run_experiment(
        run,
        Agent(policy_rule=POLICY_RULES[prior]),
        trials=EARLY_TRIAL,
        devalue_at=EARLY_TRIAL,
    )
    plot_arms(run, "Where trials end", data, EARLY_TRIAL)
    return {"switches": data.final_location[test_trial - 1] == RIGHT}


@check(
    {
        "THEORY-9101#reversal": {"prior": "count"},
        "THEORY-9102#reversal": {"prior": "gated"},
        "THEORY-9103#reversal": {"prior": "signed"},
        "THEORY-9104#reversal": {"prior": "last_choice"},
        "THEORY-9105#reversal": {"prior": "none"},
    },
    phenomenon="CLAIM-9113",
    predicts={"recovers": NEARLY_ALL},
    control={"delay": -5},
    seeds=AGENT_COUNT,
    batch=AGENT_COUNT,
    labels={
        "recovers": "agents that find the food again after it moves",
        "delay": "delay from the move to the test (trials)",
        **select_labels(LABELS, "prior"),
    },
)
def prior_recovers_after_reversal(
    run: Run, prior: PriorRule = "count", delay: int = 10
) -> dict[str, ArrayLike]:
    """The T-maze agent learns its prior by each rival's rule. The food changes arms on trial 48.

    For over 90% of agents, most of the 11th to 15th trials from then must end in that arm. The
    control looks at the five trials before.
    """
    data = run_reversal(run, Agent(policy_rule=POLICY_RULES[prior]), LATE_TRIAL)
    in_new_arm = data.final_location == RIGHT
    plot_choices(run, "Trials that end in the new arm", {"": in_new_arm}, reversal=LATE_TRIAL)
    return {"recovers": in_new_arm[LATE_TRIAL - 1 + delay :][:5].sum(axis=0) >= 3}


def measure_standing(run: Run, scores: Scores, prior: PriorRule) -> dict[str, ArrayLike]:
    plot_scores(run, scores)
    return {"lead": compute_lead(scores, prior), "score": scores[prior]}


@check(
    {
        "THEORY-9101#reversal_choices": {"prior": "count"},
        "THEORY-9102#reversal_choices": {"prior": "gated"},
        "THEORY-9103#reversal_choices": {"prior": "signed"},
        "THEORY-9104#reversal_choices": {"prior": "last_choice"},
        "THEORY-9105#reversal_choices": {"prior": "none"},
    },
    phenomenon="CLAIM-9114",
    basis="data",
    unit="participant",
    predicts={"lead": above(-MARGIN_NATS)},
    labels=select_labels(LABELS, "lead", "score", "prior"),
)
def prior_predicts_reversal_choices(run: Run, prior: PriorRule = "count") -> dict[str, ArrayLike]:
    """Each prior is added to a learner with two learning rates and forgetting, and cross-validated.

    Its held-out score may trail that of the best rival by less than 0.5 nats per participant. The
    rivals are the other four, and a fixed preference for each arm with no prior.
    """
    preference = score_priors(run, "reversal", ("none",), "preference")["none"]
    return measure_standing(run, score_priors(run, "reversal") | {"preference": preference}, prior)


@check(
    {
        "THEORY-9101#bandit_choices": {"prior": "count"},
        "THEORY-9102#bandit_choices": {"prior": "gated"},
        "THEORY-9103#bandit_choices": {"prior": "signed"},
        "THEORY-9104#bandit_choices": {"prior": "last_choice"},
        "THEORY-9105#bandit_choices": {"prior": "none"},
    },
    phenomenon="CLAIM-9115",
    basis="data",
    unit="participant",
    predicts={"lead": above(-MARGIN_NATS)},
    labels=select_labels(LABELS, "lead", "score", "prior"),
)
def prior_predicts_bandit_choices(run: Run, prior: PriorRule = "count") -> dict[str, ArrayLike]:
    """Each prior is added to a learner with a fixed preference in each block, and cross-validated.

    Its held-out score may trail that of the best rival by less than 0.5 nats per participant.
    """
    return measure_standing(run, score_priors(run, "bandit"), prior)


def measure_predictability(run: Run, task: Task) -> dict[str, ArrayLike]:
    data = load_study(task, get_dataset_paths(run, task)).data
    chance = -data.choices[..., 0].size * np.log(data.option_count)
    scores = score_priors(run, task)
    plot_scores(run, scores | {"chance": np.array([chance])})
    return {"gain": scores["none"] - chance}


@check("CLAIM-9114", basis="data", unit="participant", predicts=BEATS_CHANCE, labels=GAIN_LABELS)
def reversal_choices_are_predictable(run: Run) -> dict[str, ArrayLike]:
    """A learner with no prior must beat chance on held-out choices, by over 0.5 nats each."""
    return measure_predictability(run, "reversal")


@check("CLAIM-9115", basis="data", unit="participant", predicts=BEATS_CHANCE, labels=GAIN_LABELS)
def bandit_choices_are_predictable(run: Run) -> dict[str, ArrayLike]:
    """A learner with no prior must beat chance on held-out choices, by over 0.5 nats each."""
    return measure_predictability(run, "bandit")


@check(
    "CLAIM-9113",
    basis="data",
    unit="participant",
    predicts={"late_accuracy": above(0.5)},
    labels={
        "late_accuracy": "choices that pick the new best arm 11 to 15 trials after a change",
        "first_accuracy": "choices that pick the new best arm on the first trial",
    },
    proportions=["late_accuracy", "first_accuracy"],
)
def people_recover_after_reversal(run: Run) -> dict[str, ArrayLike]:
    """The best of three arms changes every 15 trials, five times, with no signal.

    On the 11th to 15th trials after a change, people must choose the new best arm more often than
    the other two together.
    """
    study = load_study("reversal", get_dataset_paths(run, "reversal"))
    is_correct = study.data.choices == study.payoffs.argmax(axis=1)
    accuracy = is_correct.reshape(6, 15, -1)[1:].mean(axis=0)
    run.series(
        "Choices of the best arm",
        accuracy.mean(axis=1),
        x=np.arange(1, 16),
        x_label="trial after the reversal",
        y_label="share of choices",
    )
    return {"late_accuracy": accuracy[10:].mean(axis=0), "first_accuracy": accuracy[0]}
