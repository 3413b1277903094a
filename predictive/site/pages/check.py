"""A check's page, and the JSON that it plots and offers for download."""

import json
import shlex
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from predictive.checks.core.declaration import CheckDefinition
from predictive.checks.core.results import CheckResult, RunInfo, Sweep, to_json
from predictive.checks.datasets.manifest import Dataset
from predictive.checks.sweep.details import decode_result
from predictive.formatting import join_words
from predictive.site.cards import Card
from predictive.site.context import SiteContext
from predictive.site.evidence.conditions import label_conditions
from predictive.site.evidence.labels import Labels, describe_statistic
from predictive.site.evidence.methods import describe_interval_methods
from predictive.site.evidence.numbers import format_sample_size
from predictive.site.evidence.revisions import describe_revision
from predictive.site.evidence.sentences import describe_result
from predictive.site.evidence.summary import describe_counterexample
from predictive.site.markup.highlighting import render_code_block
from predictive.site.pages.base import Page
from predictive.site.pages.explorer import create_explorer
from predictive.site.pages.plots import build_series_plots, build_sweep_plots, sort_sweep_points

MAX_SOURCE_FILE_LINE_COUNT = 600


class SweepRow(NamedTuple):
    """A row of the table of settings. `error` is the publishable reason of an error."""

    point_index: int
    setting: str
    verdict: str
    sentence: str
    error: str


def build_check_page(site: SiteContext, name: str) -> Page:
    report, evidence = site.checks[name], site.get_evidence(name)
    result, sweep = _get_publishable_results(site, name)
    definition, labels, explorer = report.definition, evidence.labels, create_explorer(site, name)
    revisions = report.lock_entry.revisions if report.lock_entry else ()
    measures = result.measures if result else {}
    varied_names = result.declaration.vary if result and result.declaration else {}
    variables = {
        "definition": definition,
        "evidence": evidence,
        "is_removed": report.is_removed,
        "revisions": [describe_revision(labels, revision) for revision in revisions],
        "datasets": _list_datasets(site, name),
        "has_local_result": report.local_result is not None,
        "targets": [
            (site.get_card(target_id), site.get_statement(target_id))
            for target_id in report.targets
        ],
        "result": result,
        "sample_size": _describe_sample_size(result) if result else "",
        "conditions": label_conditions(result) if result else [],
        "interval_methods": describe_interval_methods(result) if result else [],
        "rivals": [site.get_evidence(rival_name) for rival_name in site.get_rival_names(name)],
        "phenomenon": _find_phenomenon_card(site, name) if definition.phenomenon else None,
        "rerun_command": shlex.join(["predictive", "check", "--force", name]),
        "sweep_command": shlex.join(["predictive", "sweep", name]),
        "series_plots": build_series_plots(result) if result else {},
        "measure_headings": {
            measure: labels.get_heading(measure) + describe_statistic(estimate)
            for measure, estimate in measures.items()
        },
        "has_open_interval": any((e.low is None) != (e.high is None) for e in measures.values()),
        "explorer": explorer and explorer.build_config(),
        "explorer_evidence": explorer and explorer.default_evidence,
        "varied_parameters": join_words(
            map(labels.describe_name, sweep.axes if sweep else varied_names)
        ),
        "sweep_rows": _build_sweep_rows(result, sweep, labels) if result and sweep else [],
        "sweep_error": sweep and sweep.error,
        "sweep_labels": _list_sweep_labels(site, name),
        "point_counts": Counter(point.verdict for point in sweep.points) if sweep else {},
        "counterexample": describe_counterexample(sweep, labels) if sweep else "",
        "sweep_plots": build_sweep_plots(result, sweep) if result and sweep else [],
        "source": _render_source(site, definition),
        "changes": site.history.changes_by_check.get(name, ()),
    }
    return Page(
        "check.html", evidence.title, "checks", variables, evidence.summary, definition.path
    )


def serialize_check_data(site: SiteContext, name: str) -> str:
    result, sweep = _get_publishable_results(site, name)
    data = {"name": name, **site.checks[name].state.to_dict(), "result": result}
    data["sweep"] = sweep and sweep.to_dict()
    data["labels"] = site.get_evidence(name).labels.to_dict()
    return json.dumps(to_json(data), separators=(",", ":"))


def _get_publishable_results(
    site: SiteContext, name: str
) -> tuple[CheckResult | None, Sweep | None]:
    """Return the result and sweep of check `name`, without metadata that varies between builds."""
    result, sweep = site.checks[name].effective_result, site.sweeps.get(name)
    if result:
        result = replace(result.to_public(), run_info=RunInfo())
    return result, sweep and replace(sweep, run_info=RunInfo())


def _list_sweep_labels(site: SiteContext, name: str) -> list[str]:
    """Return the state labels of the sweep of check `name`, which include those of the check."""
    labels: list[str] = list(site.checks[name].state.labels)
    sweep = site.sweeps.get(name)
    if sweep and sweep.cached and (sweep.run_info.untracked or sweep.run_info.uncacheable):
        labels.append("unverified")
    return list(dict.fromkeys(labels))


def _find_phenomenon_card(site: SiteContext, name: str) -> Card | None:
    ids = (item.phenomenon_id for item in site.explanations if item.check_name == name)
    return next(map(site.get_card, ids), None)


def _list_datasets(site: SiteContext, name: str) -> list[Dataset]:
    """Return the declared datasets that check `name` reads."""
    result = site.checks[name].effective_result
    keys = result.run_info.used if result else {}
    return [item for item in site.datasets if f"dataset:{item.name}" in keys]


def _describe_sample_size(result: CheckResult) -> str:
    # A lock of format 1 has no `sample_size`, but its estimates have their own.
    sizes = (estimate.n for estimate in result.measures.values() if estimate.method != "exact")
    size = result.sample_size or max(sizes, default=0)
    return format_sample_size(result.declaration, size) if result.declaration else ""


def _build_sweep_rows(result: CheckResult, sweep: Sweep, labels: Labels) -> list[SweepRow]:
    indices = {id(point): index for index, point in enumerate(sweep.points)}
    return [
        SweepRow(
            indices[id(point)],
            labels.format_params(point.params),
            point.verdict,
            describe_result(
                result if point.stage == "defaults" else decode_result(point, result), labels
            ),
            point.reason if point.verdict == "error" else "",
        )
        for point in sort_sweep_points(sweep)
    ]


def _render_source(site: SiteContext, definition: CheckDefinition) -> dict[str, Markup]:
    """Highlight the "function" of `definition`, and its whole "file" if that is short enough."""
    if not definition.end_line or not (lines := site.read_source_lines(definition.path)):
        return {}
    excerpts = {"function": lines[definition.line - 1 : definition.end_line]}
    if len(lines) <= MAX_SOURCE_FILE_LINE_COUNT:
        excerpts["file"] = lines
    return {
        key: Markup(render_code_block("\n".join(excerpt), "python"))
        for key, excerpt in excerpts.items()
    }
