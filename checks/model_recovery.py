"""What the held-out comparison of priors reports when the true model is known."""

import numpy as np
from numpy.typing import ArrayLike

from checks._choice_studies import (
    PRIORS,
    START_COUNT,
    Task,
    compute_lead,
    get_dataset_paths,
    plot_scores,
    score_simulated_study,
)
from checks._labels import select_labels
from predictive import Run, above, check
from predictive.models.choice import ChoiceModel, score_held_out, simulate_choices
from predictive.models.choice.model import PriorRule

REVERSAL_SUBJECT_COUNT, BANDIT_SUBJECT_COUNT = 386, 169
BANDIT_PRIORS: tuple[PriorRule, ...] = ("count", "gated", "last_choice", "none")
CLOSEST_RIVALS: dict[Task, PriorRule] = {"reversal": "last_choice", "bandit": "none"}
"""The generator that is most easily mistaken for the count prior."""

RECOVERY_LABELS = {
    "lead": "lead of the tested prior over the best other model (nats)",
    "prior": "prior under test",
    "is_true": "simulation from the tested prior",
}
LABELS = {
    "count_over_gated": "lead of counting over the gated prior (nats)",
}


def measure_recovery(
    run: Run, task: Task, priors: tuple[PriorRule, ...], prior: PriorRule, is_true: bool
) -> dict[str, ArrayLike]:
    """Return the lead of `prior` in a study simulated from it if `is_true`, else from a rival."""
    rival = CLOSEST_RIVALS[task] if prior == "count" else "count"
    scores = run.shared(
        score_simulated_study,
        task=task,
        paths=get_dataset_paths(run, task),
        generator=prior if is_true else rival,
        priors=priors,
    )
    plot_scores(run, scores)
    return {
        "lead": compute_lead(scores, prior)[: run.n],
        "count_over_gated": (scores["count"] - scores["gated"])[: run.n],
    }


@check(
    {
        "CLAIM-9108#reversal_count": {"prior": "count"},
        "CLAIM-9108#reversal_gated": {"prior": "gated"},
        "CLAIM-9108#reversal_signed": {"prior": "signed"},
        "CLAIM-9108#reversal_last_choice": {"prior": "last_choice"},
    },
    predicts={"lead": above(0)},
    control={"is_true": False},
    seeds=REVERSAL_SUBJECT_COUNT,
    batch=REVERSAL_SUBJECT_COUNT,
    labels={**RECOVERY_LABELS, **select_labels(LABELS, "count_over_gated")},
)
def reversal_study_recovers_the_prior(
    run: Run, prior: PriorRule = "count", is_true: bool = True
) -> dict[str, ArrayLike]:
    """One prior is fitted to each of the 386 real participants, who is then simulated from the fit.

    The five priors are compared on that simulated study exactly as on the real one. The true prior
    must have a higher held-out score than the best of the others. A replicate is one simulated
    participant, so the verdict is what one study of this size would conclude. In the control the
    choices come from the count prior or, when that is the one under test, from the last choice.
    """
    return measure_recovery(run, "reversal", PRIORS, prior, is_true)


@check(
    {
        "CLAIM-9108#bandit_count": {"prior": "count"},
        "CLAIM-9108#bandit_gated": {"prior": "gated"},
        "CLAIM-9108#bandit_none": {"prior": "none"},
    },
    predicts={"lead": above(0)},
    control={"is_true": False},
    seeds=BANDIT_SUBJECT_COUNT,
    batch=BANDIT_SUBJECT_COUNT,
    labels={**RECOVERY_LABELS, **select_labels(LABELS, "count_over_gated")},
)
def bandit_study_recovers_the_prior(
    run: Run, prior: PriorRule = "count", is_true: bool = True
) -> dict[str, ArrayLike]:
    """Each of the bandit's 169 participants is simulated from a fitted prior and fixed preference.

    The rivals are the count, gated and last-choice priors, and the preference alone. The true one
    must have a higher held-out score than the best of the others. In the control the choices come
    from the count prior or, when that is the one under test, from the preference alone.
    """
    return measure_recovery(run, "bandit", BANDIT_PRIORS, prior, is_true)


@check(
    "CLAIM-9105#simulated",
    predicts={f"count_over_{prior}": above(0) for prior in PRIORS[1:]},
    control={"preference_sd": 0.0},
    vary={"preference_sd": [0.5, 1.0]},
    seeds=BANDIT_SUBJECT_COUNT,
    batch=BANDIT_SUBJECT_COUNT,
    labels={
        "count_over_signed": "lead of counting over the signed prior (nats)",
        "count_over_last_choice": "lead of counting over the last choice (nats)",
        "count_over_none": "lead of counting over no prior (nats)",
        "preference_sd": "spread of the fixed preferences (nats)",
        **select_labels(LABELS, "count_over_gated"),
    },
)
def preference_passes_for_a_count_prior(
    run: Run, preference_sd: float = 1.0
) -> dict[str, ArrayLike]:
    """Learners with no prior play 16 two-armed blocks of 20 trials, half with complete feedback.

    In each block they have a fixed liking for each arm, drawn with a standard deviation of 1 nat.
    Learning rates are uniform from 0.1 to 0.6, and β from 2 to 8. The five priors are then compared
    with no preference among them. Counting must have a higher held-out score than each of the
    others, although nothing was counted. The control's learners have no preference.
    """
    parameters: dict[str, ArrayLike] = {
        "rate": run.rng.uniform(0.1, 0.6, size=run.n),
        "beta": run.rng.uniform(2, 8, size=run.n),
        "preference_sd": preference_sd,
    }
    blocks = np.arange(16)[:, None]
    data = simulate_choices(
        run.rng,
        ChoiceModel(preference="per_block"),
        parameters,
        np.tile([[0.25], [0.75]], (20, 1, len(blocks))),
        subjects=run.n,
        complete_feedback=blocks % 2 == 1,
    )
    scores = {
        str(prior): score_held_out(
            ChoiceModel(prior=prior), data, blocks[None] < 8, start_count=START_COUNT
        )
        for prior in PRIORS
    }
    plot_scores(run, scores)
    return {f"count_over_{prior}": scores["count"] - scores[prior] for prior in PRIORS[1:]}
