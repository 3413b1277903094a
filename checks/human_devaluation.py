"""Whether longer training makes people less sensitive to the devaluation of an outcome."""

import numpy as np
from scipy import special

from checks._datasets import Table, load_app_devaluation, load_devaluation, select_rows
from checks._devaluation_studies import (
    APP_GROUPS,
    SITES,
    compute_adaptation,
    compute_cohens_d,
    compute_sensitivity,
)
from checks._labels import select_labels
from checks._mixed_models import fit_count_model
from predictive import Estimate, Run, above, check
from predictive.models.numerics import Floats

SITE_EXCLUSIONS = ["none", *SITES]
APP_EXCLUSIONS = ["none", "long", "long_parallel", "most active 5%"]
ENTRY_COLUMNS = ["entries_valued_before", "entries_devalued", "entries_valued_after"]

TRAINING_LABELS = {
    "one_day": "sensitivity to devaluation after one day (presses per second)",
    "three_days": "sensitivity to devaluation after three days (presses per second)",
    "d": "drop in sensitivity to devaluation with longer training (Cohen's d)",
}
LABELS = {
    "excluded_site": "site left out",
    "exclusion": "group left out",
}


def load_sensitivities(run: Run, excluded_site: str) -> tuple[Floats, Floats]:
    """Plot and return the sensitivities after one day of training, and after three."""
    table = load_devaluation(run.dataset("pool2022"))
    table = select_rows(table, table["site"] != excluded_site)
    sensitivity, sites = compute_sensitivity(table), np.unique(table["site"])
    groups = {"one day": table["training_days"] == 1, "three days": table["training_days"] == 3}
    run.series(
        "Sensitivity to devaluation",
        {
            label: [sensitivity[in_group & (table["site"] == site)].mean() for site in sites]
            for label, in_group in groups.items()
        },
        kind="bars",
        x=[site.replace("_", " ") for site in sites],
        x_label="site",
        y_label="presses per second",
    )
    return sensitivity[groups["one day"]], sensitivity[groups["three days"]]


def compare_training(run: Run, excluded_site: str) -> dict[str, object]:
    one_day, three_days = load_sensitivities(run, excluded_site)
    return {
        "d": run.bootstrap(compute_cohens_d, one_day, three_days),
        "one_day": one_day,
        "three_days": three_days,
    }


@check(
    "CLAIM-9101#less",
    basis="data",
    unit="participant",
    predicts={"d": above(0)},
    vary={"excluded_site": SITE_EXCLUSIONS},
    labels={**TRAINING_LABELS, **select_labels(LABELS, "excluded_site")},
)
def training_lowers_sensitivity(run: Run, excluded_site: str = "none") -> dict[str, object]:
    """People pressed for two foods for one day or three, and then ate their fill of one.

    Sensitivity is how much more their pressing fell for that food than for the other. It must be
    higher after one day: Cohen's d must exceed 0. The sweep leaves out each site in turn.
    """
    return compare_training(run, excluded_site)


@check(
    "CLAIM-9101#substantially",
    basis="data",
    unit="participant",
    predicts={"d": above(0.5)},
    vary={"excluded_site": SITE_EXCLUSIONS},
    labels={**TRAINING_LABELS, **select_labels(LABELS, "excluded_site")},
)
def training_lowers_sensitivity_substantially(
    run: Run, excluded_site: str = "none"
) -> dict[str, object]:
    """Sensitivity to devaluation must be higher after one day than three, by Cohen's d over 0.5.

    A change of controller should be at least a medium effect. The sweep leaves out each site.
    """
    return compare_training(run, excluded_site)


@check(
    "CLAIM-9112",
    basis="data",
    unit="participant",
    predicts={"sensitivity": above(0)},
    vary={"excluded_site": SITE_EXCLUSIONS},
    labels={
        "sensitivity": "sensitivity to devaluation after one day (presses per second)",
        **select_labels(LABELS, "excluded_site"),
    },
)
def brief_training_leaves_people_sensitive(
    run: Run, excluded_site: str = "none"
) -> dict[str, object]:
    """After one day of training, pressing must fall more for the devalued food than the other."""
    return {"sensitivity": load_sensitivities(run, excluded_site)[0]}


def load_app_table(run: Run, exclusion: str) -> Table:
    """Plot and return the phone game's table, without the group or participants `exclusion`."""
    table = load_app_devaluation(run.dataset("gera2024"))
    is_included = table["group"] != exclusion
    if exclusion == "most active 5%":
        is_included = table["first_day_entries"] <= np.quantile(table["first_day_entries"], 0.95)
    table = select_rows(table, is_included)
    run.series(
        "Entries to the game",
        {
            group.replace("_", " "): [
                table[column][table["group"] == group].mean() for column in ENTRY_COLUMNS
            ]
            for group in APP_GROUPS
            if group != exclusion
        },
        kind="bars",
        x=["day before", "devalued", "day after"],
        y_label="mean entries",
    )
    return table


@check(
    "CLAIM-9102#counts",
    basis="data",
    unit="participant",
    predicts={"log_ratio": above(0)},
    vary={"exclusion": APP_EXCLUSIONS},
    labels={
        "log_ratio": "rise in devalued entries with longer training (log ratio)",
        "chi_squared": "χ² of the interaction of day and group",
        "p_value": "p-value of the interaction of day and group",
        **select_labels(LABELS, "exclusion"),
    },
)
def app_training_raises_devalued_entries(run: Run, exclusion: str = "none") -> dict[str, object]:
    """The authors' model: negative binomial counts by day and group, with a random intercept.

    Take the log ratio of entries on the devalued day to those on the valued days. Its mean over the
    long groups, less that of the short group, must exceed 0. The interval is Wald's. The likelihood
    ratio test of the whole day × group interaction is reported.
    """
    table = load_app_table(run, exclusion)
    counts = np.column_stack([table[column] for column in ENTRY_COLUMNS]).astype(np.float64)
    groups = [group for group in APP_GROUPS if group != exclusion]
    in_group = (table["group"][:, None, None] == groups).repeat(3, axis=1)
    on_day = np.tile(np.eye(3), (len(counts), 1, 1))
    cells = (in_group[..., None] * on_day[:, :, None]).reshape(*counts.shape, -1)
    full = fit_count_model(counts, cells)
    additive = fit_count_model(counts, np.concatenate([in_group, on_day[..., 1:]], axis=-1))
    long_count = len(groups) - 1
    contrast = np.kron([-1] + [1 / long_count] * long_count, [-0.5, 1, -0.5])
    chi_squared = 2 * (full.log_likelihood - additive.log_likelihood)
    return {
        "log_ratio": Estimate(
            float(contrast @ full.coefficients),
            standard_error=float(np.sqrt(contrast @ full.covariance @ contrast)),
            n=len(counts),
        ),
        "chi_squared": chi_squared,
        "p_value": special.chdtrc(2 * long_count, chi_squared),
    }


@check(
    "CLAIM-9102#index",
    basis="data",
    unit="participant",
    predicts={"d": above(0)},
    vary={"exclusion": APP_EXCLUSIONS},
    labels={
        "d": "drop in adaptation with longer training (Cohen's d)",
        **select_labels(LABELS, "exclusion"),
    },
)
def app_training_lowers_adaptation(run: Run, exclusion: str = "none") -> dict[str, object]:
    """The authors' index of adaptation is 1 for someone who stops, and 0 for no change.

    It must be higher in the short group than in the long groups: Cohen's d must exceed 0.
    """
    table = load_app_table(run, exclusion)
    adaptation, is_short = compute_adaptation(table), table["group"] == "short"
    return {"d": run.bootstrap(compute_cohens_d, adaptation[is_short], adaptation[~is_short])}


@check(
    "CLAIM-9102#stopping",
    basis="data",
    unit="participant",
    predicts={"difference": above(0)},
    vary={"exclusion": APP_EXCLUSIONS},
    labels={
        "difference": "extra share who stop after short rather than long training",
        "long": "participants who stop after long training",
        "short": "participants who stop after short training",
        **select_labels(LABELS, "exclusion"),
    },
    proportions=["difference"],
)
def app_training_prevents_stopping(run: Run, exclusion: str = "none") -> dict[str, object]:
    """A larger share of the short group than of the long groups must make no devalued entry."""
    table = load_app_table(run, exclusion)
    has_stopped, is_short = table["entries_devalued"] == 0, table["group"] == "short"
    short, long = has_stopped[is_short], has_stopped[~is_short]
    return {
        "difference": run.bootstrap(
            lambda first, second: first.mean() - second.mean(), short, long
        ),
        "short": short,
        "long": long,
    }
