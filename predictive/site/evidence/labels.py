"""The words and number formats in which a check's measures and parameters are displayed."""

import re
from itertools import starmap
from typing import Any, NamedTuple

from predictive.checks.core.declaration import Params
from predictive.checks.core.results import CheckResult
from predictive.formatting import join_words
from predictive.site.evidence.numbers import NumberFormat
from predictive.stats.types import Estimate, Region

_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})[A-Z](?=[a-z])")
_DETERMINER_PATTERN = re.compile(r"(the|an?|each|its|their|our|how|what|whether|[0-9.]+) ")
_GERUND_ARTICLE_PATTERN = re.compile(r"^the (?=\w+ing (of|after|by) )")
_SHARE_PATTERN = re.compile(r"\b(share|proportion|fraction|percentage|rate|chance|probability)\b")
# A plural noun with a qualifying clause, such as "agents that win" or "trials with a reward".
_GROUP_PATTERN = re.compile(
    r"([\w'’-]+ ){0,3}(\w+[^\Wsu]s|people|mice|children|men|women) "
    r"(that|who|whose|where|with|without|(\w+ )?(which|whom))\b"
)


class Labels(NamedTuple):
    """The labels and number formats of one check. Every method returns unescaped plain text.

    Attributes:
        declared: The `labels` option.
        proportions: The `proportions` option.
        formats: The number format of each measure.
        parameters: The names of the check's parameters.
    """

    declared: dict[str, str]
    proportions: tuple[str, ...]
    formats: dict[str, NumberFormat]
    parameters: tuple[str, ...] = ()

    def get_label(self, name: str) -> str:
        """Return the label of a measure or parameter; without one, its name as words."""
        return self.declared.get(name) or format_identifier(name)

    def get_heading(self, name: str) -> str:
        """Return the label as the start of a heading or a table cell."""
        return capitalize_first_word(self.get_label(name))

    def get_format(self, measure: str) -> NumberFormat:
        return self.formats.get(measure) or NumberFormat(measure in self.proportions)

    def is_rate(self, measure: str) -> bool:
        """Return True if `measure` is displayed as a percentage."""
        return self.get_format(measure).is_percentage

    def format_point(self, measure: str, estimate: Estimate) -> str:
        return self.get_format(measure).format_point(estimate)

    def format_interval(self, measure: str, estimate: Estimate) -> str:
        return self.get_format(measure).format_interval(estimate)

    def format_region(self, measure: str, region: Region) -> str:
        return self.get_format(measure).format_region(region)

    def format_parameter(self, name: str, value: Any) -> str:
        """Return the value of parameter `name`, such as "32", "off" or "75%"."""
        match value:
            case bool():
                return "on" if value else "off"
            case int() | float():
                number_format = NumberFormat(name in self.proportions)
                return number_format.format_number(value)
            case list() | tuple() if value:
                return f"({', '.join(self.format_parameter(name, item) for item in value)})"
            case dict() if value:
                items = (f"{k}: {self.format_parameter(name, v)}" for k, v in value.items())
                return f"({', '.join(items)})"
            case str() if value:
                return value.replace("_", " ") if value.isidentifier() else value
        return "none"

    def format_params(self, params: Params) -> str:
        """Return `params` for a caption or a cell: "trial of devaluation: 32; habit: off"."""
        return "; ".join(
            f"{self.get_label(name)}: {self.format_parameter(name, value)}"
            for name, value in params.items()
        )

    def describe_params(self, params: Params) -> str:
        """Return `params` as the object of "with": "the trial of devaluation set to 32"."""
        return join_words(starmap(self._describe_setting, params.items()))

    def _describe_setting(self, name: str, value: Any) -> str:
        phrase, text = self.describe_name(name), self.format_parameter(name, value)
        if not isinstance(value, bool):
            return f"{phrase} set to {f'“{text}”' if isinstance(value, str) else text}"
        return f"{_GERUND_ARTICLE_PATTERN.sub('', phrase)} turned {text}"

    def describe_name(self, name: str) -> str:
        """Return a noun phrase for `name`. Text that may not be a noun phrase is quoted."""
        label = self.get_label(name)
        if name not in self.declared or (label[0].isupper() and label[1:2].islower()):
            return f"“{label}”"
        return label if _DETERMINER_PATTERN.match(label) else f"the {label}"

    def describe_measure(self, measure: str, quantile: float | None = None) -> str:
        """Return a noun phrase for the mean of `measure`, or for its `quantile`."""
        label, phrase = self.get_label(measure), self.describe_name(measure)
        if self.is_rate(measure) and measure in self.declared:
            share, group = _SHARE_PATTERN.search(label), _GROUP_PATTERN.match(label)
            if group and not (share and share.start() < group.end()):
                phrase = f"the share of {label.removeprefix('the ')}"
            elif not share and measure not in self.proportions:
                phrase = f"“{label}”"
        return f"the {describe_quantile(quantile)} of {phrase}" if quantile else phrase

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """Return the label of each parameter and measure, and whether it is a percentage."""
        names = (*self.parameters, *self.formats)
        return {
            name: {"label": self.get_label(name), "percent": self.is_rate(name)} for name in names
        }


def build_labels(result: CheckResult | None, default_labels: Labels | None = None) -> Labels:
    """Return the labels of the check that `result` belongs to.

    For a result at other parameters, `default_labels` are those at the defaults. A count that is
    0 or 1 at only one of the two is then no rate.
    """
    if result is None or (declaration := result.declaration) is None:
        return Labels({}, (), {})
    formats = {}
    for measure in result.measures:
        bounds = declaration.list_bounds(measure)
        is_rate = measure in declaration.proportions or (
            _is_binary(result, measure)
            and (default_labels is None or default_labels.is_rate(measure))
        )
        formats[measure] = NumberFormat(is_rate, bounds)
    return Labels(declaration.labels, declaration.proportions, formats, tuple(declaration.defaults))


def format_identifier(name: str) -> str:
    """Return `name` as words: "food_falls" and "foodFalls" give "food falls"."""
    words = _CAMEL_CASE_BOUNDARY.sub(lambda match: f" {match[0].lower()}", name)
    return " ".join(words.replace("_", " ").split()) or name


def capitalize_first_word(text: str) -> str:
    """Capitalize `text`, unless it starts with a symbol such as "pH", "t" or "γ"."""
    if text.startswith("“"):
        return f"“{capitalize_first_word(text[1:])}"
    word = re.split("[ ”]", text.replace("’", "'"), maxsplit=1)[0]
    is_word = word.isascii() and word.islower() and (len(word) > 1 or word == "a" != text)
    return text[0].upper() + text[1:] if is_word else text


def describe_quantile(quantile: float) -> str:
    """Return "median", or text such as "90th percentile"."""
    if quantile == 0.5:
        return "median"
    percent = f"{100 * quantile:.10g}"
    has_th = "." in percent or percent in ("11", "12", "13")
    suffix = "th" if has_th else {"1": "st", "2": "nd", "3": "rd"}.get(percent[-1], "th")
    return f"{percent}{suffix} percentile"


def describe_statistic(estimate: Estimate) -> str:
    """Return text such as " (median)"; "" if `estimate` is a mean or the author's own estimate."""
    if estimate.statistic in ("mean", "estimate"):
        return ""
    quantile, separator, _ = estimate.statistic.partition(" quantile")
    return f" ({describe_quantile(float(quantile)) if separator else estimate.statistic})"


def _is_binary(result: CheckResult, measure: str) -> bool:
    """Return True if every value of `measure` is 0 or 1, in the main run and in each control.

    Only values at the two limits get a Clopper-Pearson interval, and booleans always do.
    """
    assert result.main and result.declaration
    # A bound beyond 1 reveals a count, and a table's method is that of only one of its cells.
    region = result.declaration.regions.get(measure)
    cells = result.main.comparisons.get(measure, ())
    values = [value for cell in cells for value in (cell.published, cell.estimate)]
    if any(value > 1 for value in values + (region.bounds if region else [])):
        return False
    return result.declaration.limits.get(measure, (0, 1)) == (0, 1) and all(
        condition.measures[measure].method == "clopper-pearson"
        for condition in (result.main, *result.controls)
        if measure in condition.measures
    )
