"""The summary of a record that other pages display."""

from collections.abc import Iterable
from typing import NamedTuple

from predictive.checks.state import VerdictState, merge_states
from predictive.queries.record_verdict import AGGREGATE_VERDICTS
from predictive.site.bases import format_bases

# The verdicts and the outcomes of studies, in display order.
VERDICT_ORDER = tuple(dict.fromkeys((*AGGREGATE_VERDICTS, "reproduced", "differs")))


class Card(NamedTuple):
    """The summary of a record or part. Only that of a claim or a part has a verdict in `state`."""

    id: str
    href: str  # empty if the record no longer exists
    title: str
    kind: str
    status: str  # its declared label
    state: VerdictState
    flags: tuple[str, ...]  # any of "at risk", "contested" and a retired status
    coverage: str
    bases: tuple[str, ...]

    @property
    def scope(self) -> str:
        """The coverage and bases as one label, which is displayed beside every verdict."""
        return " · ".join(filter(None, [self.coverage, format_bases(self.bases)]))

    @property
    def details(self) -> str:
        """The flags and the scope as one label."""
        return " · ".join(filter(None, [*self.flags, self.scope]))


def count_states(states: Iterable[VerdictState]) -> list[tuple[VerdictState, int]]:
    """Count each combination of verdict and labels in `states`, in display order."""
    groups: dict[tuple[int, str], list[VerdictState]] = {}
    for state in states:
        groups.setdefault((VERDICT_ORDER.index(state.verdict), state.label), []).append(state)
    return [
        (merge_states(group[0].verdict, group), len(group)) for _, group in sorted(groups.items())
    ]


def truncate_text(text: str, max_length: int = 160) -> str:
    """Collapse the whitespace of `text`, and cut it at a word boundary within `max_length`."""
    text = " ".join(text.split())
    if len(text) <= max_length:
        return text
    return text[:max_length].rsplit(" ", 1)[0].rstrip(".,;:") + "…"
