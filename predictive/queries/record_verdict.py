"""The verdict of one record, aggregated from the outcomes of its checks."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from predictive.checks.state import AggregateVerdict, VerdictState, merge_states
from predictive.formatting import pluralize
from predictive.queries.check_outcomes import (
    CheckOutcome,
)
from predictive.records.types import RecordHeader

AGGREGATE_VERDICTS: tuple[AggregateVerdict, ...] = (
    "supported",
    "partly supported",
    "inconclusive",
    "mixed",
    "unsupported",
    "error",
    "unchecked",
    "untestable",
)
UNTESTED_VERDICTS = ("unchecked", "untestable")
FAILING_VERDICTS = ("unsupported", "mixed")  # these put dependents at risk
STUDY_VERDICTS = ("reproduced", "differs")  # these say nothing of whether a record holds
NOTE_KIND = "NOTE"


def combine_verdicts(verdicts: Iterable[AggregateVerdict]) -> AggregateVerdict:
    """Aggregate the `verdicts` of several checks or parts."""
    distinct = set(verdicts).difference(STUDY_VERDICTS)
    tested = distinct.difference(UNTESTED_VERDICTS)
    if not tested:
        return "untestable" if distinct == {"untestable"} else "unchecked"
    if "error" in tested:
        return "error"
    has_support = not tested.isdisjoint(("supported", "partly supported"))
    if "mixed" in tested or ("unsupported" in tested and has_support):
        return "mixed"
    worst = max(tested, key=AGGREGATE_VERDICTS.index)
    return "partly supported" if worst == "supported" and tested != distinct else worst


@dataclass(frozen=True)
class PartVerdict:
    """The verdict of one part. `checks` names the checks that target it."""

    id: str  # "ID#part"
    statement: str
    untestable: str | None
    state: VerdictState
    checks: tuple[str, ...] = ()

    @property
    def verdict(self) -> AggregateVerdict:
        return self.state.verdict or "unchecked"

    @property
    def stale(self) -> bool:
        return self.state.stale


@dataclass(frozen=True)
class RecordVerdict:
    """The verdict of one record.

    Attributes:
        state: The aggregate verdict, with every reason why it is not current.
        parts: The verdict of each of its parts.
        bases: The distinct `basis` values of its checks.
        checks: The names of the checks that target it or its parts.
    """

    id: str
    state: VerdictState
    parts: tuple[PartVerdict, ...] = ()
    bases: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()

    @property
    def verdict(self) -> AggregateVerdict | None:
        """None for a reading."""
        return self.state.verdict

    @property
    def stale(self) -> bool:
        return self.state.stale

    @property
    def accepted(self) -> bool:
        return self.state.accepted

    @cached_property
    def part_by_id(self) -> Mapping[str, PartVerdict]:
        return {part.id: part for part in self.parts}

    @cached_property
    def tested(self) -> int:
        """The number of tested parts."""
        return sum(part.verdict not in UNTESTED_VERDICTS for part in self.parts)

    @property
    def coverage(self) -> str:
        """A phrase such as "3 of 4 parts tested"; empty for a record without parts."""
        if not self.parts:
            return ""
        return f"{self.tested:,} of {pluralize(len(self.parts), 'part')} tested"


def compute_record_verdict(
    header: RecordHeader, outcomes: Collection[CheckOutcome]
) -> RecordVerdict:
    """Aggregate the `outcomes` of the checks that target the record of `header` or its parts."""
    if not outcomes and not header.parts and header.kind != NOTE_KIND:  # most records
        return RecordVerdict(header.id, _aggregate_states((), header.untestable))
    states_by_target: dict[str, dict[str, VerdictState]] = {}  # the inner key is a check's name
    for outcome in outcomes:
        for target, state in outcome.target_states.items():
            states_by_target.setdefault(target, {})[outcome.name] = state
    parts = []
    for part in header.parts:
        states = states_by_target.get(part.id, {})
        untestable_reason = part.untestable or header.untestable
        state = _aggregate_states(tuple(states.values()), untestable_reason)
        parts.append(PartVerdict(part.id, part.statement, untestable_reason, state, tuple(states)))
    state = _aggregate_states(
        (*(part.state for part in parts), *states_by_target.get(header.id, {}).values()),
        header.untestable,
    )
    return RecordVerdict(
        header.id,
        replace(state, verdict=None) if header.kind == NOTE_KIND else state,
        parts=tuple(parts),
        bases=tuple(sorted({outcome.basis for outcome in outcomes})),
        checks=tuple(outcome.name for outcome in outcomes),
    )


@lru_cache(maxsize=1000)
def _aggregate_states(
    states: tuple[VerdictState, ...], untestable_reason: str | None
) -> VerdictState:
    if not states:
        return VerdictState("untestable" if untestable_reason else "unchecked")
    return merge_states(combine_verdicts(state.verdict or "unchecked" for state in states), states)
