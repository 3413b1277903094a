"""A revised term of a declaration, in the words of the check's labels."""

import re

from predictive.checks.lockfile.entry import Revision
from predictive.site.evidence.labels import Labels

_TERM_NAMES = {
    "predicts": "The prediction for",
    "requires": "The precondition on",
    "limits": "The declared limits of",
    "control": "Control",
    "interval": "The method of the interval",
    "tolerance": "The tolerance",
    "seed": "The master seed",
    "seeds": "The number of runs",
    "batch": "The number of runs in one call",
}
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:e[+-][0-9]+)?"
_NUMBER_PATTERN = re.compile(_NUMBER)
_BOUND_PATTERN = re.compile(rf"(?:(?<=above )|(?<=below )|(?<=between )|(?<=and )){_NUMBER}")
_KEYWORD_PATTERN = re.compile(r"(?:^|(?<=, ))(\w+)=")


def describe_revision(labels: Labels, revision: Revision) -> str:
    """Return text such as "The prediction for the share of wins: above 90% → above 80%"."""
    kind, _, name = revision.term.strip().partition(" ")

    def format_number(text: str) -> str:
        return labels.get_format(name).format_number(float(text))

    def describe_value(text: str | None) -> str:
        if not text:
            return "none"
        if kind == "control":
            return _KEYWORD_PATTERN.sub(lambda match: f"{labels.get_label(match[1])} = ", text)
        if kind in ("predicts", "requires"):
            return _BOUND_PATTERN.sub(lambda match: format_number(match[0]), text)
        if kind == "limits":
            text = _NUMBER_PATTERN.sub(lambda match: format_number(match[0]), text)
            return text.strip("[]").replace(",", " to").replace("None", "no limit")
        return text

    is_measure = kind in ("predicts", "requires", "limits")
    subject = (
        f"{_TERM_NAMES.get(kind, kind)} {labels.describe_measure(name) if is_measure else name}"
    )
    return (
        f"{subject.strip()}: {describe_value(revision.before)} → {describe_value(revision.after)}"
    )
