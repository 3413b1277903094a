"""The authors' own statistics, recomputed from our tables.

Each tolerance is half a unit in the last digit that the source gives.
"""

import numpy as np
from numpy.typing import ArrayLike

from checks._choice_studies import CHANCE_CUTOFF, get_dataset_paths, load_study
from checks._datasets import (
    load_app_devaluation,
    load_bandit,
    load_devaluation,
    load_dopamine,
    select_rows,
)
from checks._devaluation_studies import APP_GROUPS, SITES, compute_adaptation, compute_changes
from checks._mixed_models import fit_linear_model
from predictive import Run, check, matches
from predictive.models.numerics import Floats


def compute_standardized_change(valued: Floats, devalued: Floats, correlation: str) -> float:
    """Return the mean difference over the SD that `correlation` implies, with Hedges' correction.

    "pearson" gives the SD of the differences. "adjacent" correlates the differences within
    consecutive pairs of participants, going twice through the list.
    """
    scores = np.array([valued, devalued])
    if correlation == "adjacent":
        deviations = np.diff(np.tile(scores, 2).reshape(2, -1, 2))[..., 0]
    else:
        deviations = scores - scores.mean(axis=1, keepdims=True)
    coefficient = deviations[0] @ deviations[1] / np.linalg.norm(deviations, axis=1).prod()
    sds = scores.std(axis=1, ddof=1)
    sd = np.sqrt(sds @ sds - 2 * coefficient * sds.prod())
    return float((valued - devalued).mean() / sd * (1 - 3 / (4 * len(valued) - 5)))


@check(
    "CLAIM-9109#pool",
    basis="data",
    unit="participant",
    predicts={
        "one_day": matches([0.38, 0.60, 0.57, 0.88, 0.31], tolerance=0.005, source="LIT-9101"),
        "three_days": matches([0.38, 0.35, 0.44, 0.86, 0.27], tolerance=0.005, source="LIT-9101"),
    },
    vary={"correlation": ["adjacent", "pearson"]},
    labels={
        "one_day": "effect size at each site after one day",
        "three_days": "effect size at each site after three days",
        "correlation": "method of correlation",
    },
)
def pool_effect_sizes_match(run: Run, correlation: str = "adjacent") -> dict[str, ArrayLike]:
    """The standardized change in each training group, as in Figure 3 of the study's repository.

    The sites are Caltech 1, Caltech 2, Hamburg, Sydney and Tel Aviv. The correlation between the
    two foods is computed as we read the authors' script to do it, over adjacent participants. The
    sweep uses Pearson's.
    """
    table = load_devaluation(run.dataset("pool2022"))
    return {
        name: [
            compute_standardized_change(
                *compute_changes(
                    select_rows(table, (table["site"] == site) & (table["training_days"] == days))
                ),
                correlation,
            )
            for site in SITES
        ]
        for name, days in (("one_day", 1), ("three_days", 3))
    }


@check(
    "CLAIM-9109#gera",
    basis="data",
    unit="participant",
    predicts={"index": matches([0.467249, 0.510463, 0.388938], tolerance=5e-7, source="LIT-9102")},
    labels={"index": "mean adaptation index of each group"},
)
def gera_adaptation_index_matches(run: Run) -> dict[str, ArrayLike]:
    """The mean index of adaptation in the short, long and long-parallel groups.

    We compute it from the counts of entries. Theirs is the mean of their own column for the index.
    """
    table = load_app_devaluation(run.dataset("gera2024"))
    adaptation = compute_adaptation(table)
    return {"index": [adaptation[table["group"] == group].mean() for group in APP_GROUPS]}


@check(
    "CLAIM-9109#zorowitz",
    basis="data",
    unit="participant",
    predicts={
        "accuracy": matches([0.587, 0.532], tolerance=5e-4, source="LIT-9103"),
        "win_stay": matches([0.898, 0.776], tolerance=5e-4, source="LIT-9103"),
        "lose_shift": matches([0.609, 0.751], tolerance=5e-4, source="LIT-9103"),
        "points": matches([50.163, 47.729], tolerance=5e-4, source="LIT-9103"),
        "at_chance": matches(34, tolerance=0, source="LIT-9103"),
    },
    labels={
        "accuracy": "accuracy of attentive and inattentive participants",
        "win_stay": "rate of staying after a win in the two groups",
        "lose_shift": "rate of shifting after a loss in the two groups",
        "points": "points earned in the two groups",
        "at_chance": "number of participants at chance",
    },
    proportions=["accuracy", "win_stay", "lose_shift"],
)
def zorowitz_task_statistics_match(run: Run) -> dict[str, ArrayLike]:
    """The supplement's means for attentive and inattentive participants, in that order.

    The number at chance, with fewer than 37 correct choices, is the one that Figure 3 implies.
    """
    study = load_study("reversal", get_dataset_paths(run, "reversal"))
    choices = study.data.choices[:, 0]
    is_rewarded = np.nansum(study.data.outcomes, axis=1)[:, 0] == 1
    is_correct = choices == study.payoffs.argmax(axis=1)[:, 0]
    stays, is_inattentive = choices[1:] == choices[:-1], study.exclusions["inattentive"]
    statistics = {
        "accuracy": is_correct.mean(axis=0),
        "win_stay": stays.mean(axis=0, where=is_rewarded[:-1]),
        "lose_shift": (~stays).mean(axis=0, where=~is_rewarded[:-1]),
        "points": is_rewarded.sum(axis=0),
    }
    return {
        name: [values[~is_inattentive].mean(), values[is_inattentive].mean()]
        for name, values in statistics.items()
    } | {"at_chance": (is_correct.sum(axis=0) < CHANCE_CUTOFF).sum()}


@check(
    "CLAIM-9109#vrizzi",
    basis="data",
    unit="participant",
    predicts={"accuracy": matches([0.697522, 0.698114], tolerance=5e-7, source="LIT-9104")},
    labels={"accuracy": "share of better choices at test and retest"},
    proportions=["accuracy"],
)
def vrizzi_accuracy_matches(run: Run) -> dict[str, ArrayLike]:
    """The share of choices of the better arm at test and retest, against the repository's table."""
    table = load_bandit(run.dataset("vrizzi2025"))
    return {"accuracy": [table["choice"][table["visit"] == visit].mean() for visit in (1, 2)]}


@check(
    "CLAIM-9109#jeong",
    basis="data",
    unit="mouse",
    predicts={
        "f": matches(16.1069, tolerance=5e-5, source="LIT-9106"),
        "means": matches([3.12, 3.22, 2.89, 2.75, 2.59, 2.75], tolerance=0.005, source="LIT-9106"),
    },
    labels={"f": "F statistic for the effect of day", "means": "mean cue response on each day"},
)
def loewinger_day_effect_matches(run: Run) -> dict[str, ArrayLike]:
    """The cue response on days 0 to 5 after the delay, with a random intercept for each mouse.

    The response is a trial's mean over samples 51 to 75. The targets are the F statistic for day,
    and the model's daily means, in Part IV of the guide by Loewinger et al.
    """
    table = load_dopamine(run.dataset("jeong2022_later"), "later")
    trials = select_rows(table, table["sample"] == 1)
    responses = table["signal"].reshape(len(trials["day"]), -1)[:, 50:75].mean(axis=1)
    mice = np.unique_inverse(trials["mouse"]).inverse_indices
    regression = fit_linear_model(responses, np.eye(6)[trials["day"]], mice)
    contrasts = np.diff(np.eye(6), axis=0)
    return {
        "f": regression.compute_wald_statistic(contrasts) / len(contrasts),
        "means": regression.coefficients,
    }
