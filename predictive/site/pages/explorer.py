"""The explorer of a check's page: its sliders, and a file with the result at each setting.

A point's sentence and gauges come from the same code and template as those of the check itself.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from types import SimpleNamespace
from typing import Any

import msgspec

from predictive.checks.core.declaration import CheckDefinition, Params
from predictive.checks.core.results import CheckResult, RunInfo, Sweep, SweepPoint
from predictive.checks.reports import CheckReport
from predictive.checks.state import VerdictState
from predictive.checks.sweep.details import decode_result
from predictive.checks.sweep.settings import list_options
from predictive.checks.sweep.space import ParameterSpace, serialize_point
from predictive.hashing import compute_digest, hash_source_tree
from predictive.site.context import SiteContext
from predictive.site.evidence.labels import build_labels
from predictive.site.evidence.numbers import format_sample_size
from predictive.site.evidence.summary import Evidence, build_evidence
from predictive.site.layout import ROOT_PLACEHOLDER, get_relative_root
from predictive.site.pages.base import TEMPLATES
from predictive.site.pages.explorer_scales import (
    align_series,
    compute_plot_domains,
    select_scale_estimates,
)
from predictive.site.urls import get_check_directory

DOMAINS_PATH = "points/domains.json"
_FILE_DIGEST_LENGTH = 12
# A point's file cites a source without a link, so that it depends on no record.
_PLAIN_PROSE = SimpleNamespace(render_plain_text=str)


def create_explorer(site: SiteContext, name: str) -> Explorer | None:
    """Return the explorer of check `name`, if it has `vary` and an up-to-date result here."""
    report = site.checks[name]
    result = report.local_result
    if not (result and result.main and result.declaration and result.declaration.vary):
        return None
    return Explorer(report.definition, result, site.sweeps.get(name))


class Explorer:
    """The settings of the check whose own result is `result`. `sweep` has the stored ones."""

    def __init__(
        self, definition: CheckDefinition, result: CheckResult, sweep: Sweep | None
    ) -> None:
        assert result.declaration
        self._definition, self._result, self._sweep = definition, result, sweep
        self._declaration, self._labels = result.declaration, build_labels(result)
        self._axes = result.declaration.vary
        self._defaults = ParameterSpace(self._axes, result.declaration.defaults).defaults
        self._points = sweep.points if sweep else ()

    @cached_property
    def default_evidence(self) -> Evidence:
        """The check's own result, with gauges on the scales that all settings share."""
        return self._build_evidence(self._result)

    def build_config(self) -> dict[str, Any]:
        """Return what explorer.js reads.

        A setting is a list with a number for each axis: its value, or the index of a listed one.
        """
        options = {
            name: list_options(axis, self._defaults[name])
            for name, axis in self._axes.items()
            if axis.values
        }
        indices = {
            name: {serialize_point({name: value}): i for i, value in enumerate(values.values())}
            for name, values in options.items()
        }

        def encode_setting(params: Params) -> list[float]:
            return [
                indices[name][serialize_point({name: params[name]})]
                if name in indices
                else params[name]
                for name in self._axes
            ]

        return {
            "check": self._definition.name,
            "axes": [self._describe_axis(name, options.get(name)) for name in self._axes],
            "defaultPoint": {
                "setting": encode_setting(self._defaults),
                "verdict": self._result.verdict,
            },
            "points": [
                {
                    "setting": encode_setting(point.params),
                    "verdict": point.verdict,
                    "file": _get_point_path(point),
                }
                for point in self._points
            ],
            "isRunnable": self._definition.rerun != "manual",
        }

    def iter_files(self) -> Iterator[tuple[str, str, Callable[[], str]]]:
        """Yield the site path, cache key and content factory of each stored file."""
        if not self._sweep or not self._points:
            return
        inputs = [replace(value, run_info=RunInfo()) for value in (self._result, self._sweep)]
        data = msgspec.json.encode([self._definition.rerun, *inputs], order="deterministic")
        cache_key = _hash_renderer() + compute_digest(data)
        directory = get_check_directory(self._definition.name)
        yield directory + DOMAINS_PATH, cache_key, self._serialize_domains
        for point in self._points:
            if path := _get_point_path(point):
                yield directory + path, cache_key, partial(self.serialize_point, point)

    def serialize_point(self, point: SweepPoint) -> str:
        """Return the JSON that the page displays for `point`, which must be publishable."""
        result = decode_result(point, self._result)
        plots = align_series(self._result, result)
        control_sizes = (e.n for control in result.controls for e in control.measures.values())
        html = TEMPLATES.get_template("explorer_point.html").render(
            evidence=self._build_evidence(result, self.default_evidence),
            prose=_PLAIN_PROSE,
            result=result,
            default_result=self._result,
            default_caveats=self.default_evidence.caveats,
            sample_size=format_sample_size(self._declaration, result.sample_size),
            control_sample_size=max(control_sizes, default=result.sample_size),
            has_missing_plot=any(None in row for row in plots[: 1 + len(result.controls)]),
        )
        root_url = get_relative_root(get_check_directory(self._definition.name))
        data = {
            "verdict": point.verdict,
            "params": point.params,
            "html": html.replace(ROOT_PLACEHOLDER, root_url),
            "series": plots,
        }
        return msgspec.json.encode(data).decode()

    @cached_property
    def _scale_estimates(self) -> dict[str, Any]:
        return select_scale_estimates(self._result, self._sweep)

    def _build_evidence(self, result: CheckResult, default: Evidence | None = None) -> Evidence:
        """Return the display data of `result`, with its measures in the order of `default`."""
        state = VerdictState(result.verdict, has_result=True)
        report = CheckReport(self._definition, (), (), (), result, None, (), state)
        evidence = build_evidence(
            report, None, labels=self._labels, scale_estimates=self._scale_estimates
        )
        if default:
            gauge_order = [(gauge.measure, gauge.is_requirement) for gauge in default.gauges]
            evidence.gauges.sort(key=lambda g: gauge_order.index((g.measure, g.is_requirement)))
            measure_order = [comparison.measure for comparison in default.comparisons]
            evidence.comparisons.sort(key=lambda item: measure_order.index(item.measure))
        return evidence

    def _describe_axis(self, name: str, options: dict[str, Any] | None) -> dict[str, Any]:
        axis, format_value = self._axes[name], partial(self._labels.format_parameter, name)
        description = {"name": name, "label": self._labels.get_heading(name)}
        if options:
            texts = list(enumerate(map(format_value, options.values())))
            bounds = {"low": 0, "high": len(options) - 1, "isInteger": True}
            return description | bounds | {"keys": list(options), "texts": texts}
        values: set[Any] = {axis.low, axis.high, self._defaults[name]}
        values.update(point.params[name] for point in self._points)
        return description | {
            "low": axis.low,
            "high": axis.high,
            "isInteger": axis.integer,
            "texts": [(value, format_value(value)) for value in sorted(values)],
        }

    def _serialize_domains(self) -> str:
        results = (decode_result(point, self._result) for point in self._points if point.details)
        return json.dumps(compute_plot_domains(self._result, results), separators=(",", ":"))


def _get_point_path(point: SweepPoint) -> str:
    """Return the path of the file of `point` within its check's directory; "" for the defaults.

    It changes with the result, so that a page from an earlier build never loads a later one.
    """
    if point.stage == "defaults":
        return ""
    text = serialize_point(point.params) + point.reason + compute_digest(point.details)
    return f"points/{compute_digest(text)[:_FILE_DIGEST_LENGTH]}.json"


@cache
def _hash_renderer() -> str:
    return hash_source_tree(["site", "checks", "stats"])
