"""The cards of a base's records, with their verdicts, risk and standing."""

import re
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from predictive.checks.state import VerdictState
from predictive.queries.live_numbers import LIVE_NUMBER_PATTERN
from predictive.queries.record_verdict import NOTE_KIND
from predictive.queries.risk import RiskIndex
from predictive.queries.standing import StandingIndex
from predictive.queries.verdicts import VerdictIndex
from predictive.records.types import get_record_id
from predictive.site.cards import Card, truncate_text
from predictive.site.markup.live_numbers import (
    LiveNumberError,
    render_live_number,
)
from predictive.site.markup.renderer import strip_tags
from predictive.site.urls import get_record_url

LITERATURE_KIND = "LIT"

_NON_CLAIM_KINDS = {LITERATURE_KIND, NOTE_KIND, "QUESTION"}


class RiskCause(NamedTuple):
    """A failing premise."""

    card: Card
    reason: str  # its failure with the state of that verdict, or its retired status
    successor_id: str  # the live record that replaces it, if any


class CardIndex:
    """The card of each record and part of `verdict_index`, computed on demand."""

    def __init__(self, verdict_index: VerdictIndex) -> None:
        self.verdict_index = verdict_index
        self.catalog, self.checks = verdict_index.catalog, verdict_index.checks
        self.headers, self.schema = self.catalog.headers, self.catalog.schema
        self.risk_index = RiskIndex(verdict_index.graph, self.headers, verdict_index.failing_ids)
        self.standing = StandingIndex(verdict_index)
        self._card_cache: dict[str, Card] = {}

    @cached_property
    def claims(self) -> list[Card]:
        return [self.get_card(record_id) for record_id in self.headers if self.is_claim(record_id)]

    def is_claim(self, record_id: str) -> bool:
        """Return True if `record_id` asserts something, so that even "unchecked" is displayed."""
        header = self.headers[record_id]
        has_test_metadata = bool(header.parts or header.untestable or record_id in self._tested_ids)
        return header.kind in self._claim_kinds or (has_test_metadata and header.kind != NOTE_KIND)

    def get_card(self, target_id: str) -> Card:
        if target_id not in self._card_cache:
            self._card_cache[target_id] = self._build_card(target_id)
        return self._card_cache[target_id]

    def get_risk_cause(self, failing_id: str) -> RiskCause:
        card, reason = self.get_card(failing_id), self.verdict_index.get_failure_reason(failing_id)
        record_id = get_record_id(failing_id)
        is_retired = record_id in self.catalog.retired_ids
        if reason == card.state.verdict:
            reason = str(card.state)
        elif is_retired and reason == self.headers[record_id].status:
            reason = card.status.lower()
        elif card.state.labels:
            reason += f" ({card.state.label})"
        successor_id = self.catalog.find_live_successor(record_id) if is_retired else None
        return RiskCause(card, reason, successor_id or "")

    def get_statement(self, target_id: str) -> str:
        header = self.headers[get_record_id(target_id)]
        statements = (part.statement for part in header.parts if part.id == target_id)
        return next(statements, header.statement)

    def expand_live_numbers(self, text: str) -> str:
        """Replace each valid live number in the plain `text` with its value."""
        if "{{" not in text:
            return text

        def expand_match(match: re.Match[str]) -> str:
            try:
                return strip_tags(render_live_number(self.checks, match[1]))
            except LiveNumberError:  # it may be in a code span; otherwise its page reports it
                return match[0]

        return LIVE_NUMBER_PATTERN.sub(expand_match, text)

    @cached_property
    def _tested_ids(self) -> set[str]:
        """The ids of the records with a check. A study says nothing about a claim."""
        return {
            get_record_id(target_id)
            for report in self.checks.values()
            if not report.definition.is_study
            for target_id in report.target_states
        }

    @cached_property
    def _claim_kinds(self) -> set[str]:
        candidates = {prefix for prefix, kind in self.schema.kinds.items() if kind.is_claim}
        candidates |= {self.headers[name].kind for name in self._tested_ids & self.headers.keys()}
        return (candidates - _NON_CLAIM_KINDS) or (self.schema.kinds.keys() - _NON_CLAIM_KINDS)

    def _build_card(self, target_id: str) -> Card:
        if get_record_id(target_id) not in self.headers:  # a failing premise that was deleted
            return Card(target_id, "", target_id, "", "", VerdictState(None), ("deleted",), "", ())
        record_verdict = self.verdict_index.of(target_id)
        header = self.headers[record_verdict.id]
        kind = self.schema.kinds[header.kind]
        title, coverage, bases = header.title, record_verdict.coverage, record_verdict.bases
        state = record_verdict.state
        if not self.is_claim(header.id):
            state = replace(state, verdict=None)
        if target_id != header.id and (part := record_verdict.part_by_id.get(target_id)):
            title, state, coverage = self.get_statement(target_id), part.state, ""
            bases = tuple(sorted({self.checks[name].definition.basis for name in part.checks}))
        status = kind.fields["status"].get_choice_label(header.status)
        flag_conditions = [
            ("at risk", self.risk_index.is_at_risk(header.id)),
            ("contested", header.id in self.standing.contested),
            (status.lower(), header.status in kind.retired_statuses),
        ]
        return Card(
            id=target_id,
            href=get_record_url(target_id),
            title=truncate_text(self.expand_live_numbers(title)) or target_id,
            kind=kind.label,
            status=status,
            state=state,
            flags=tuple(flag for flag, is_set in flag_conditions if is_set),
            coverage=coverage,
            bases=bases,
        )
