"""Which prior over choices predicts what people do, in a reversal task and in a bandit."""

from dataclasses import replace

import numpy as np

from checks._choice_studies import (
    BANDIT_ANALYSES,
    BASE_MODELS,
    MARGIN_NATS,
    REVERSAL_ANALYSES,
    START_COUNT,
    Scores,
    Task,
    get_dataset_paths,
    load_study,
    plot_scores,
    score_priors,
    score_simulated_study,
)
from checks._labels import select_labels
from predictive import Estimate, Run, above, below, check, median
from predictive.models.choice import fit_model
from predictive.models.choice.model import PriorRule

SIGNED_ANALYSES = [
    "main",
    "attentive",
    "empirical Bayes",
    "other folds",
    "one rate",
]

LEAD_LABELS = {
    "lead_if_normal": "mean lead with an interval that assumes normality (nats)",
    "is_ahead": "participants in whom the lead is positive",
    "analysis": "analysis",
}
LABELS = {
    "lead": "lead of the signed prior over counting (nats)",
    "lead_without_preference": "lead when no model has a fixed preference (nats)",
    "simulate_gated": "simulation of choices from the gated prior",
}


def compare_priors(
    run: Run, task: Task, prior: PriorRule, rival: PriorRule, analysis: str
) -> dict[str, object]:
    """Return the lead of `prior` over `rival`. The main analysis plots all five priors."""
    scores = score_priors(run, task, (prior, rival), analysis)
    plot_scores(run, score_priors(run, task) if analysis == "main" else scores)
    return measure_lead(scores, prior, rival)


def compare_in_bandit(
    run: Run, prior: PriorRule, rival: PriorRule, analysis: str
) -> dict[str, object]:
    scores = score_priors(run, "bandit", (prior, rival), "no preference")
    return compare_priors(run, "bandit", prior, rival, analysis) | {
        "lead_without_preference": scores[prior] - scores[rival]
    }


def measure_lead(scores: Scores, prior: PriorRule, rival: PriorRule) -> dict[str, object]:
    """Return each participant's lead, with Student's interval for its mean as a comparison."""
    lead = scores[prior] - scores[rival]
    standard_error = lead.std(ddof=1) / np.sqrt(len(lead))
    return {
        "lead": lead,
        "lead_if_normal": Estimate(
            lead.mean(), standard_error=standard_error, df=len(lead) - 1, n=len(lead)
        ),
        "is_ahead": lead > 0,
    }


def compare_count_with_gated(run: Run, analysis: str, simulate_gated: bool) -> dict[str, object]:
    """Return the count prior's lead in the reversal task, on real or on simulated choices."""
    if not simulate_gated:
        return compare_priors(run, "reversal", "count", "gated", analysis)
    scores = run.shared(
        score_simulated_study,
        task="reversal",
        paths=get_dataset_paths(run, "reversal"),
        generator="gated",
        priors=("count", "gated"),
    )
    plot_scores(run, scores)
    return measure_lead(scores, "count", "gated")


@check(
    "CLAIM-9103#reversal",
    basis="data",
    unit="participant",
    predicts={"lead": above(MARGIN_NATS)},
    control={"simulate_gated": True},
    vary={"analysis": [*REVERSAL_ANALYSES, "four starts"]},
    labels={
        "lead": "lead of counting over the gated prior (nats)",
        **LEAD_LABELS,
        **select_labels(LABELS, "simulate_gated"),
    },
)
def count_beats_gated_in_reversal(
    run: Run, analysis: str = "main", simulate_gated: bool = False
) -> dict[str, object]:
    """Each prior is added to a learner with two learning rates and forgetting, and cross-validated.

    The model is fitted to one participant's odd blocks and scored on the even ones, and the other
    way round. Counting must lead the gated prior by a mean of over 0.5 nats per participant: a
    smaller lead can come from a gated learner (CLAIM-9108). The control is the main analysis of
    choices that were simulated from the gated prior.

    The sweep changes one thing at a time. It keeps only the attentive, or those above chance. It
    doubles the hyperpriors' widths, or estimates them from the training fold. It holds out half of
    the session, uses one learning rate with no forgetting, adds a fixed preference, or starts each
    fit from four points instead of two.
    """
    return compare_count_with_gated(run, analysis, simulate_gated)


@check(
    "CLAIM-9103#reversal_median",
    basis="data",
    unit="participant",
    predicts={"lead": median(above(MARGIN_NATS))},
    control={"simulate_gated": True},
    vary={"analysis": [*REVERSAL_ANALYSES, "four starts"]},
    labels={
        "lead": "lead of counting over the gated prior (nats)",
        **LEAD_LABELS,
        **select_labels(LABELS, "simulate_gated"),
    },
)
def count_typically_beats_gated_in_reversal(
    run: Run, analysis: str = "main", simulate_gated: bool = False
) -> dict[str, object]:
    """For the median participant, counting must lead the gated prior by over 0.5 held-out nats.

    The models, control and sweep are those of the check of the mean lead.

    This check was added after a few extreme participants had left the mean without a lower bound.
    """
    return compare_count_with_gated(run, analysis, simulate_gated)


@check(
    "CLAIM-9103#bandit",
    basis="data",
    unit="participant",
    predicts={"lead": above(0)},
    vary={"analysis": BANDIT_ANALYSES},
    labels={
        "lead": "lead of counting over the gated prior (nats)",
        **LEAD_LABELS,
        **select_labels(LABELS, "lead_without_preference"),
    },
)
def count_beats_gated_in_bandit(run: Run, analysis: str = "main") -> dict[str, object]:
    """Each prior is added to a learner with one learning rate and a fixed preference in each block.

    The model is fitted to the first half of each visit and scored on the second, and the other way
    round. Counting must have the higher held-out score. The lead with no preference is reported.

    The sweep changes one thing at a time. It keeps only those who chose the better arm on over 55%
    of trials. It doubles the hyperpriors' widths, or estimates them from the training fold. It
    holds out a whole visit, or removes the preference.
    """
    return compare_in_bandit(run, "count", "gated", analysis)


@check(
    "CLAIM-9104#reversal",
    basis="data",
    unit="participant",
    predicts={"lead": above(MARGIN_NATS)},
    vary={"analysis": REVERSAL_ANALYSES},
    labels={"lead": "lead of counting over the last choice (nats)", **LEAD_LABELS},
)
def count_beats_last_choice_in_reversal(run: Run, analysis: str = "main") -> dict[str, object]:
    """If the prior builds up, counting predicts better than a bonus for the last choice alone.

    Its held-out score must be higher by the same margin as against the gated prior: 0.5 nats per
    participant.
    """
    return compare_priors(run, "reversal", "count", "last_choice", analysis)


@check(
    "CLAIM-9104#bandit",
    basis="data",
    unit="participant",
    predicts={"lead": above(0)},
    vary={"analysis": BANDIT_ANALYSES},
    labels={
        "lead": "lead of counting over the last choice (nats)",
        **LEAD_LABELS,
        **select_labels(LABELS, "lead_without_preference"),
    },
)
def count_beats_last_choice_in_bandit(run: Run, analysis: str = "main") -> dict[str, object]:
    """Counting must have a higher held-out score than a bonus for the last choice alone.

    Both models have a fixed preference, which would otherwise look like an accumulated prior.
    """
    return compare_in_bandit(run, "count", "last_choice", analysis)


@check(
    "CLAIM-9104#lasting",
    basis="data",
    unit="participant",
    predicts={"reversal_decay": median(below(0.03)), "bandit_decay": median(below(0.03))},
    vary={"prior_mean": [-3.5, 0.0]},
    labels={
        "reversal_decay": "prior's decay per trial in the reversal task",
        "bandit_decay": "prior's decay per trial in the bandit task",
        "prior_mean": "centre of the hyperprior on the decay (logit)",
    },
)
def fitted_prior_decays_slowly(run: Run, prior_mean: float = 0.0) -> dict[str, object]:
    """The count prior is fitted to all of each participant's trials, in both tasks.

    The median decay λ must be below 0.03 a trial, beyond which the prior of CLAIM-443 no longer
    makes authority last. The sweep moves the centre of the hyperprior on λ's logit: 0 is λ = 0.5,
    and -3.5 is λ = 0.03, which favours the claim.
    """
    tasks: tuple[Task, ...] = ("reversal", "bandit")
    decays = {
        task: fit_model(
            replace(BASE_MODELS[task], prior="count"),
            load_study(task, get_dataset_paths(run, task)).data,
            hyperpriors={"prior_decay": (prior_mean, 1.5)},
            start_count=START_COUNT,
        ).parameters["prior_decay"]
        for task in tasks
    }
    edges = np.linspace(0, 1, 11)
    run.series(
        "The fitted decay of the prior",
        {task: np.histogram(values, edges)[0] / len(values) for task, values in decays.items()},
        kind="bars",
        x=[f"{edge:.1f}–{edge + 0.1:.1f}" for edge in edges[:-1]],
        x_label="decay per trial",
        y_label="share of participants",
    )
    return {f"{task}_decay": values for task, values in decays.items()}


@check(
    "CLAIM-9105#observed",
    basis="data",
    unit="participant",
    predicts={"explained_share": above(0.9)},
    labels={
        "explained_share": "share of counting's gain that a fixed preference gives too",
        "count_gain": "gain from counting alone (nats)",
        "count_gain_with_preference": "gain from counting beyond a fixed preference (nats)",
        "preference_gain": "gain from a fixed preference alone (nats)",
    },
    proportions=["explained_share"],
)
def preference_explains_the_count_gain(run: Run) -> dict[str, object]:
    """In the bandit, a count prior and a fixed preference are each added to a plain learner.

    The preference alone must give over 90% of the held-out gain that counting alone gives.
    """
    plain = score_priors(run, "bandit", ("none", "count"), "no preference")
    preferring = score_priors(run, "bandit", ("none", "count"))
    plot_scores(
        run, plain | {"preference": preferring["none"], "count, preference": preferring["count"]}
    )
    count_gain, preference_gain = plain["count"] - plain["none"], preferring["none"] - plain["none"]
    return {
        "explained_share": run.bootstrap(
            lambda first, second: first.mean() / second.mean(),
            preference_gain,
            count_gain,
            paired=True,
        ),
        "count_gain": count_gain,
        "preference_gain": preference_gain,
        "count_gain_with_preference": preferring["count"] - preferring["none"],
    }


@check(
    "CLAIM-9106#reversal",
    basis="data",
    unit="participant",
    predicts={"lead": above(-MARGIN_NATS)},
    vary={"analysis": SIGNED_ANALYSES},
    labels={**LEAD_LABELS, **select_labels(LABELS, "lead")},
)
def signed_prior_matches_count_in_reversal(run: Run, analysis: str = "main") -> dict[str, object]:
    """The prior learns from the reward less its running average, with a rate of either sign.

    To explain people's persistence it must predict their held-out choices about as well as counting
    does: it may trail by a mean of less than 0.5 nats per participant.
    """
    return compare_priors(run, "reversal", "signed", "count", analysis)


@check(
    "CLAIM-9106#reversal_median",
    basis="data",
    unit="participant",
    predicts={"lead": median(above(-MARGIN_NATS))},
    vary={"analysis": SIGNED_ANALYSES},
    labels={**LEAD_LABELS, **select_labels(LABELS, "lead")},
)
def signed_prior_typically_matches_count_in_reversal(
    run: Run, analysis: str = "main"
) -> dict[str, object]:
    """For the median participant, the signed prior may trail counting by under 0.5 held-out nats.

    This check was added after a few extreme participants had left the mean without an upper bound.
    """
    return compare_priors(run, "reversal", "signed", "count", analysis)


@check(
    "CLAIM-9106#bandit",
    basis="data",
    unit="participant",
    predicts={"lead": above(-MARGIN_NATS)},
    vary={"analysis": ["main", "above chance", "other folds", "no preference"]},
    labels={**LEAD_LABELS, **select_labels(LABELS, "lead", "lead_without_preference")},
)
def signed_prior_matches_count_in_bandit(run: Run, analysis: str = "main") -> dict[str, object]:
    """The signed prior may trail counting by a mean of under 0.5 held-out nats per participant.

    Both models have a fixed preference. The lead with no preference is reported.
    """
    return compare_in_bandit(run, "signed", "count", analysis)
