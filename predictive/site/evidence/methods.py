"""Sentences on how a result's intervals were computed, and on what limits it."""

import re
from collections.abc import Iterator

from predictive.checks.core.declaration import CheckDefinition
from predictive.checks.core.results import CheckResult
from predictive.formatting import format_plural, pluralize
from predictive.site.evidence.numbers import get_unit_name
from predictive.stats.types import MIN_CLUSTER_COUNT, Method

BASIS_DESCRIPTIONS = {
    "replication": "the source's own model, rerun.",
    "derivation": "mathematics, checked numerically.",
    "construction": "a model built here, not the source's.",
    "data": "an analysis of what was observed.",
    "study": "an existing study, rerun. That says that the study reruns, not that a claim holds.",
}
METHOD_DESCRIPTIONS: dict[Method, str] = {
    "clopper-pearson": "the 95% Clopper-Pearson interval, which is exact for yes/no values",
    "gaffke": "Gaffke's 95% interval for a mean within declared limits, valid at any sample size",
    "dirichlet": (
        "a 95% interval for the Dirichlet-weighted mean, which allows for one value more extreme "
        "than any in the sample, or Student's t if that is wider"
    ),
    "t": "Student's t at 95%, on the author's assumption that the values are normal",
    "order-statistic": "an exact 95% interval between two order statistics",
    "bootstrap": "a 95% bootstrap interval",
    "reported": "a 95% interval from the author's own analysis",
    "exact": "computed exactly, so there is no interval",
    "none": "no interval, because the sample is too small or does not vary",
}

# Only the verdict rule knows whether limits were inferred, so the sentence comes from its reason.
_UNSEEN_OUTCOME_PATTERN = re.compile(r"Without limits, an outcome rarer than (.*?[0-9]) (?!in )")


def describe_interval_methods(result: CheckResult) -> list[tuple[list[str], str]]:
    """Return each interval method of the main run, preceded by the measures that use it."""
    measures_by_method: dict[Method, list[str]] = {}
    for measure, estimate in result.measures.items():
        measures_by_method.setdefault(estimate.method, []).append(measure)
    is_clustered = MIN_CLUSTER_COUNT <= result.call_count < result.sample_size
    widening = f". It is widened if the {result.call_count:,} batches of runs vary more than that"
    return [
        (names, METHOD_DESCRIPTIONS[method] + widening * (is_clustered and method != "none"))
        for method, names in measures_by_method.items()
    ]


def iter_caveats(definition: CheckDefinition, result: CheckResult) -> Iterator[str]:
    """Yield a sentence for each assumption or limit that a reader of the verdict must know."""
    if definition.rerun == "manual":
        yield "CI did not rerun it: this check runs only when it is named."
    if not (declaration := result.declaration) or not result.main:
        return
    judged = [result.measures[name] for name in declaration.regions if name in result.measures]
    if declaration.interval == "t" and any(estimate.method == "t" for estimate in judged):
        yield "The interval is Student's t, on the author's assumption that the values are normal."
    if declaration.is_replicated and _has_too_few_calls(result):
        yield (
            "The runs are assumed to be independent: they were computed in "
            f"{pluralize(result.call_count, 'call')}, too few calls to measure independence."
        )
    if match := _UNSEEN_OUTCOME_PATTERN.search(result.reason):
        units = format_plural(get_unit_name(declaration))
        yield f"An outcome rarer than {match[1]} {units} could have been missed."


def _has_too_few_calls(result: CheckResult) -> bool:
    return 0 < result.call_count < min(MIN_CLUSTER_COUNT, result.sample_size)
