"""Live numbers: `{{check:NAME.MEASURE}}` in prose renders as the current estimate and interval."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

from predictive.checks.core.declaration import get_function_name
from predictive.checks.reports import CheckReport
from predictive.diagnostics import Problem
from predictive.formatting import format_suggestion, pluralize
from predictive.queries.live_numbers import LIVE_NUMBER_PATTERN
from predictive.records.index.scanner import read_record_bytes
from predictive.site.evidence.labels import build_labels, describe_statistic
from predictive.site.evidence.methods import METHOD_DESCRIPTIONS
from predictive.site.evidence.numbers import format_sample_size
from predictive.site.evidence.summary import format_check_title
from predictive.site.urls import get_check_url

# The target in a rival model's name may contain a period.
_REFERENCE_PATTERN = re.compile(r"((?:\[[^\]]*\]|[^.])*)\.?(.*)", re.DOTALL)
_CONTROL_PATTERN = re.compile(r"control([1-9][0-9]{0,3})?\.(.+)")


class LiveNumberError(Exception):
    """A live number refers to a check, control or measure that does not exist."""


def split_reference(reference: str) -> tuple[str, str]:
    """Return the check name that `reference` starts with, and the text after its period."""
    match = _REFERENCE_PATTERN.match(reference)
    assert match
    return match[1], match[2]


def render_live_number(checks: Mapping[str, CheckReport], reference: str) -> str:
    """Render `reference`: `NAME.MEASURE`, `NAME.control.MEASURE` or `NAME.control2.MEASURE`."""
    name, measure = split_reference(reference)
    if name not in checks:
        if rival_names := [other for other in checks if get_function_name(other) == name]:
            raise LiveNumberError(
                f"Check {name!r} has rival models: expected one of {', '.join(rival_names)}."
            )
        raise LiveNumberError(f"Unknown check {name!r}.{format_suggestion(name, checks)}")
    report = checks[name]
    result = report.effective_result
    if result is None or result.main is None or result.declaration is None:
        return _render_check_link(
            name, f"“{format_check_title(name)}” has no result", "[no result]"
        )
    condition, condition_label = result.main, "the main run"
    if measure not in condition.measures and (match := _CONTROL_PATTERN.fullmatch(measure)):
        control_number, measure = int(match[1] or 1), match[2]
        if control_number > len(result.controls):
            raise LiveNumberError(
                f"Invalid control number {control_number}: "
                f"check {name!r} has {pluralize(len(result.controls), 'control')}."
            )
        condition = result.controls[control_number - 1]
        condition_label = f"control {control_number}"
    if measure not in condition.measures:
        raise LiveNumberError(
            f"Unknown measure {measure!r} in {condition_label} of check {name!r}: expected one of "
            f"{', '.join(condition.measures)}.{format_suggestion(measure, condition.measures)}"
        )
    estimate = condition.measures[measure]
    sample_size = format_sample_size(result.declaration, estimate.n * (estimate.method != "exact"))
    labels = build_labels(result)
    title = f"{labels.get_heading(measure)}{describe_statistic(estimate)}, "
    title += f"in {condition_label} of “{format_check_title(name)}”"
    title += f"{sample_size and ', over '}{sample_size}: {METHOD_DESCRIPTIONS[estimate.method]}"
    html = labels.format_point(measure, estimate)
    if interval := labels.format_interval(measure, estimate):
        html += f' <small class="interval">({interval})</small>'
    if report.state.labels:
        html += f" <small>({report.state.label})</small>"
    return _render_check_link(name, title, html)


def locate_live_number_errors(
    root: Path, paths: Iterable[str], messages: Mapping[str, str]
) -> list[Problem]:
    """Return a problem for each occurrence in `paths` of a reference in `messages`."""
    locations: dict[str, list[tuple[str, int]]] = {reference: [] for reference in messages}
    for path in paths:
        data = read_record_bytes(root, path)
        text = data.decode(errors="replace") if isinstance(data, bytes) else ""
        for match in LIVE_NUMBER_PATTERN.finditer(text):
            if match[1] in messages:
                locations[match[1]].append((path, text.count("\n", 0, match.start()) + 1))
    return [
        Problem(path, line, "error", "live-number", f"{{{{check:{reference}}}}}: {message}")
        for reference, message in messages.items()
        for path, line in locations[reference] or [(".", 1)]
    ]


def _render_check_link(check_name: str, title: str, html: str) -> str:
    return f'<a class="live" href="{get_check_url(check_name)}" title="{escape(title)}">{html}</a>'
