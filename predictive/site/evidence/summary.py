"""A check's result as every page displays it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from predictive.checks.core.declaration import DATA_BASIS, get_function_name
from predictive.checks.core.results import Sweep
from predictive.checks.reports import CheckReport
from predictive.checks.state import VerdictState
from predictive.site.evidence.comparisons import Comparison, build_comparisons
from predictive.site.evidence.gauges import Gauge, build_gauges
from predictive.site.evidence.labels import Labels, build_labels
from predictive.site.evidence.methods import iter_caveats
from predictive.site.evidence.sentences import describe_result
from predictive.site.urls import get_check_url
from predictive.stats.types import Estimate


class Evidence(NamedTuple):
    """The display data of a check. `gauges` and `comparisons` start with the most decisive."""

    name: str
    href: str
    title: str
    state: VerdictState
    basis: str
    summary: str
    technical_reason: str  # for the author: it has variable names, and may have a remedy
    caveats: list[str]
    gauges: list[Gauge]
    comparisons: list[Comparison]
    counterexample: str  # the parameters at which a supported check fails, if its sweep has any
    labels: Labels

    @property
    def is_data(self) -> bool:
        return self.basis == DATA_BASIS

    @property
    def function_title(self) -> str:
        """The title, without the target of a rival model."""
        return format_check_title(get_function_name(self.name))

    @property
    def leads_with_comparison(self) -> bool:
        return bool(self.comparisons) and not _has_refuted_gauge(self.gauges)

    @property
    def is_failed_replication(self) -> bool:
        """Whether the check is unsupported, and every prediction that failed is a `matches`."""
        return self.state.verdict == "unsupported" and self.leads_with_comparison


def build_evidence(
    report: CheckReport,
    sweep: Sweep | None,
    *,
    labels: Labels | None = None,
    scale_estimates: Mapping[str, Sequence[Estimate]] | None = None,
) -> Evidence:
    """Return the display data of `report`. The options are those of `build_gauges`."""
    definition, result = report.definition, report.effective_result
    labels = build_labels(result, labels)
    is_supported = report.verdict == "supported"
    return Evidence(
        name=definition.name,
        href=get_check_url(definition.name),
        title=format_check_title(definition.name),
        state=report.state,
        basis=definition.basis,
        summary=describe_result(result, labels),
        technical_reason=report.reason,
        caveats=list(iter_caveats(definition, result)) if result else [],
        gauges=build_gauges(result, labels, scale_estimates=scale_estimates) if result else [],
        comparisons=build_comparisons(result, labels) if result else [],
        counterexample=describe_counterexample(sweep, labels) if sweep and is_supported else "",
        labels=labels,
    )


def describe_counterexample(sweep: Sweep, labels: Labels | None = None) -> str:
    """Describe the non-default parameters of `sweep.counterexample`; "" if there are none."""
    params = sweep.counterexample or {}
    return (labels or build_labels(None)).describe_params(
        {name: value for name, value in params.items() if value != sweep.defaults.get(name)}
    )


def format_check_title(check_name: str) -> str:
    """Return `check_name` as words. The target of a rival model follows in parentheses."""
    function_name = get_function_name(check_name)
    title = function_name.replace("_", " ").strip()
    target = check_name[len(function_name) + 1 : -1]
    return title[:1].upper() + title[1:] + (f" ({target})" if target else "")


def _has_refuted_gauge(gauges: list[Gauge]) -> bool:
    return any(gauge.bars[0].position == "outside" for gauge in gauges)
