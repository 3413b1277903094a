"""A verdict together with its state: current, stale, unverified or not accepted."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:
    from predictive.checks.core.results import Verdict

type AggregateVerdict = Verdict | Literal["mixed", "partly supported", "unchecked", "untestable"]
type StateLabel = Literal["stale", "not accepted", "unverified"]


class StateSummary(TypedDict):
    """The JSON form of a `VerdictState`."""

    verdict: str | None
    stale: bool
    unverified: bool
    accepted: bool
    state_reasons: list[str]


@dataclass(frozen=True)
class VerdictState:
    """The verdict of a check, a part or a record, and every reason why it is not current.

    Each reason is a sentence that is safe to publish.

    Attributes:
        verdict: None for a reading.
        has_result: Whether any result, local or locked, is behind `verdict`.
        stale_reasons: How the wording, declaration, code or data have changed since the result.
        unaccepted_reasons: How the result differs from the lock.
        unverified_reasons: Why the result cannot be confirmed on this machine.
    """

    verdict: AggregateVerdict | None
    has_result: bool = False
    stale_reasons: tuple[str, ...] = ()
    unaccepted_reasons: tuple[str, ...] = ()
    unverified_reasons: tuple[str, ...] = ()

    @property
    def stale(self) -> bool:
        return bool(self.stale_reasons)

    @property
    def unverified(self) -> bool:
        return bool(self.unverified_reasons)

    @property
    def accepted(self) -> bool:
        """Whether there is a result and the gate has no failure for it."""
        return self.has_result and not self.unaccepted_reasons

    @property
    def is_current(self) -> bool:
        """Whether the accepted verdict is known to hold for the present files."""
        return self.has_result and not self.labels

    @cached_property
    def labels(self) -> tuple[StateLabel, ...]:
        """The states to display beside `verdict`; empty if it is current or has no check."""
        reasons: dict[StateLabel, tuple[str, ...]] = {
            "stale": self.stale_reasons,
            "not accepted": self.unaccepted_reasons,
            "unverified": self.unverified_reasons,
        }
        return tuple(label for label in reasons if reasons[label])

    @property
    def label(self) -> str:
        """`labels`, joined by commas."""
        return ", ".join(self.labels)

    @cached_property
    def reasons(self) -> tuple[str, ...]:
        """The reasons of all three kinds."""
        return _deduplicate([self.stale_reasons, self.unaccepted_reasons, self.unverified_reasons])

    def __str__(self) -> str:
        return f"{self.verdict or ''} ({self.label})".strip() if self.labels else self.verdict or ""

    def to_dict(self) -> StateSummary:
        return {
            "verdict": self.verdict,
            "stale": self.stale,
            "unverified": self.unverified,
            "accepted": self.accepted,
            "state_reasons": list(self.reasons),
        }


def merge_states(
    verdict: AggregateVerdict | None, states: Collection[VerdictState]
) -> VerdictState:
    """Return the state of `verdict`, which aggregates `states` and so has all their reasons."""
    return VerdictState(
        verdict,
        any(state.has_result for state in states),
        _deduplicate(state.stale_reasons for state in states),
        _deduplicate(state.unaccepted_reasons for state in states),
        _deduplicate(state.unverified_reasons for state in states),
    )


def _deduplicate(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reason for group in groups for reason in group))
