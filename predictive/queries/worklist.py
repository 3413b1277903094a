"""The worklist: the records that need a decision, a repair or a check."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from predictive.formatting import pluralize
from predictive.queries.record_verdict import FAILING_VERDICTS
from predictive.queries.risk import RiskIndex
from predictive.queries.standing import StandingIndex
from predictive.queries.verdicts import VerdictIndex
from predictive.records.types import get_record_id

# It has `id`, `kind`, `title`, `status`, `path`, `dependents`, `load_bearing`, `reason`,
# `standing` (its status and verdict as one label), its verdict's state, and its section's keys.
type WorkItem = dict[str, Any]

_MAX_NAMED_ID_COUNT = 5


class Section(NamedTuple):
    key: str
    heading: str
    items: list[WorkItem]


@dataclass(frozen=True)
class Worklist:
    """The result of `worklist`. Each list is ordered with the most pressing item first.

    Attributes:
        ready: The proposed claims whose premises are in force, with no live objection.
        blockers: The records that alone hold back a proposed claim.
        inversions: The claims in force that rest on undecided or failed premises.
        overdue: The records that have been undecided for over `stale_days`.
        unchecked: The claims that state a test and have no check.
        load_bearing: The undecided records with many dependents; empty unless the base sets
            `load_bearing`.
        omitted_counts: By list, the number of items that `limit` left out.
    """

    ready: list[WorkItem]
    blockers: list[WorkItem]
    inversions: list[WorkItem]
    overdue: list[WorkItem]
    unchecked: list[WorkItem]
    load_bearing: list[WorkItem]
    omitted_counts: Mapping[str, int] = field(default_factory=dict)

    @property
    def sections(self) -> list[Section]:
        sections = [
            Section("ready", "Ready for promotion", self.ready),
            Section("blockers", "Sole blockers", self.blockers),
            Section("inversions", "In force on undecided or failed premises", self.inversions),
            Section("overdue", "Overdue", self.overdue),
            Section("unchecked", "Unchecked, with a stated test", self.unchecked),
        ]
        if self.load_bearing:
            sections.append(
                Section("load_bearing", "Undecided, with many dependents", self.load_bearing)
            )
        return sections

    def to_dict(self) -> dict[str, list[WorkItem]]:
        """Return the five lists. Their items carry `load_bearing` as a flag."""
        return {key: items for key, _, items in self.sections if key != "load_bearing"}


def build_worklist(
    verdicts: VerdictIndex, today: date | None = None, *, limit: int | None = None
) -> Worklist:
    """Return the worklist as of `today`, with at most `limit` items in each list."""
    builder = _WorklistBuilder(StandingIndex(verdicts), today or date.today())
    return builder.build_worklist(limit)


class _WorklistBuilder:
    def __init__(self, standing: StandingIndex, today: date) -> None:
        self._standing, self._verdicts, self._today = standing, standing.verdicts, today
        self._catalog = catalog = standing.catalog
        self._rules = catalog.schema.rules
        self._counts = RiskIndex(
            catalog.graph, catalog.graph.list_premise_records(), set()
        ).dependent_counts
        self._claim_ids = [
            record_id
            for record_id, state in catalog.states.items()
            if catalog.schema.kinds[state.kind].is_claim and record_id not in catalog.retired_ids
        ]
        catalog.load_headers(self._verdicts.checked_record_ids)
        self._undecided_ids = {
            record_id
            for prefix, kind in catalog.schema.kinds.items()
            for record_id in catalog.find_ids_by_status(
                kind.list_statuses("undecided"), kind=prefix
            )
        }

    def build_worklist(self, limit: int | None) -> Worklist:
        ranked = {
            "ready": self._rank_items(self._find_ready()),
            "blockers": sorted(
                self._rank_items(self._find_blockers()), key=lambda item: -item["count"]
            ),
            "inversions": sorted(
                self._rank_items(self._find_inversions()), key=lambda item: not item["failed"]
            ),
            "overdue": sorted(
                self._rank_items(self._find_overdue()), key=lambda item: -item["age_days"]
            ),
            "unchecked": self._rank_items(self._find_unchecked()),
            "load_bearing": self._rank_items(self._find_load_bearing()),
        }
        sections = {key: items[:limit] for key, items in ranked.items()}
        items = [item for section in sections.values() for item in section]
        headers = self._catalog.load_headers({item["id"] for item in items})
        details = {}
        for record_id, header in headers.items():
            record_verdict = self._verdicts.of(record_id)
            verdict_label = f", {record_verdict.state}" if record_verdict.checks else ""
            details[record_id] = {
                "kind": header.kind,
                "title": header.title,
                "status": header.status,
                "path": header.path,
                **record_verdict.state.to_dict(),
                "standing": header.status + verdict_label,
                "dependents": self._counts.get(record_id, 0),
                "load_bearing": self._is_load_bearing(record_id),
            }
        for item in items:
            item |= details[item["id"]]
        omitted_counts = {key: len(ranked[key]) - len(sections[key]) for key in ranked}
        return Worklist(**sections, omitted_counts=omitted_counts)

    def _rank_items(self, items: Iterator[WorkItem]) -> list[WorkItem]:
        """Sort `items` by their dependent count, highest first, and then by id."""
        return sorted(
            items, key=lambda item: (-self._counts.get(item["id"], 0), len(item["id"]), item["id"])
        )

    @cached_property
    def _obstacles(self) -> dict[str, list[dict[str, str]]]:
        """The result of `find_obstacles` for each proposed claim."""
        proposed_ids = filter(self._standing.is_proposed, self._claim_ids)
        return {name: self._standing.find_obstacles(name) for name in proposed_ids}

    def _find_ready(self) -> Iterator[WorkItem]:
        standing, verdicts = self._standing, self._verdicts
        refuted_ids = {
            target
            for target in verdicts.failing_ids
            if standing.get_check_verdict(target) in FAILING_VERDICTS
        }
        excluded_ids = refuted_ids.union(
            self._catalog.graph.find_at_risk(refuted_ids), standing.contested
        )
        at_risk = verdicts.at_risk
        for record_id, obstacles in self._obstacles.items():
            if all(obstacles) or record_id in excluded_ids or self._is_parked(record_id):
                continue
            routes = standing.get_routes(record_id)
            has_premises = routes or self._catalog.graph.get_joint_premises(record_id)
            arguments = [route["id"] for route in routes if route["state"] == "sound"]
            reason = "Every premise is in force" if has_premises else "It has no premises"
            reason += ", and no objection is live."
            if arguments:
                reason += f" Sound argument: {_format_ids(arguments)}."
            if record_id in at_risk:
                reason += f" It is at risk from {at_risk[record_id][0]}."
            yield {
                "id": record_id,
                "reason": reason,
                "arguments": arguments,
                "at_risk": record_id in at_risk,
            }

    def _find_blockers(self) -> Iterator[WorkItem]:
        blocked_ids = defaultdict(list)
        for record_id, obstacles in self._obstacles.items():
            id_sets = [set(map(get_record_id, premises)) for premises in obstacles]
            if all(id_sets):
                for blocker_id in {ids.pop() for ids in id_sets if len(ids) == 1}:
                    blocked_ids[blocker_id].append(record_id)
        for blocker_id, record_ids in blocked_ids.items():
            record_ids.sort()
            claims = pluralize(len(record_ids), "claim")
            reason = f"It alone holds back {claims}: {_format_ids(record_ids)}."
            yield {
                "id": blocker_id,
                "reason": reason,
                "blocks": record_ids,
                "count": len(record_ids),
            }

    def _find_inversions(self) -> Iterator[WorkItem]:
        standing = self._standing
        for record_id in self._claim_ids:
            if standing.get_meaning(record_id) != "active":
                continue
            obstacles = standing.find_obstacles(record_id)
            if not all(obstacles):
                continue
            weaknesses = min(obstacles, key=len)
            acknowledged = self._catalog.acknowledgements.get(record_id, {})
            labels = [self._describe_premise(*pair, acknowledged) for pair in weaknesses.items()]
            yield {
                "id": record_id,
                "reason": f"It rests on {_format_ids(labels)}.",
                "premises": list(weaknesses),
                "failed": record_id in self._verdicts.at_risk,
                "acknowledged": sorted(acknowledged),
            }

    def _describe_premise(
        self, premise: str, weakness: str, acknowledged: Mapping[str, str | None]
    ) -> str:
        """Return `premise` with its `weakness`, and the live end of its chain of successors."""
        notes, record_id = [weakness], get_record_id(premise)
        if record_id in self._catalog.retired_ids and (
            successor_id := self._catalog.find_live_successor(record_id)
        ):
            notes.append(f"replaced by {successor_id}")
        if record_id in acknowledged:
            notes.append("acknowledged")
        return f"{premise} ({', '.join(notes)})"

    def _find_overdue(self) -> Iterator[WorkItem]:
        for record_id in self._undecided_ids:
            state = self._catalog.states[record_id]
            age_days = self._compute_age_days(state.date) if state.date else 0
            if age_days > self._rules.stale_days and not self._is_parked(record_id):
                reason = f"Undecided for {pluralize(age_days, 'day')}, since {state.date}."
                yield {"id": record_id, "reason": reason, "date": state.date, "age_days": age_days}

    def _find_unchecked(self) -> Iterator[WorkItem]:
        states = self._catalog.states
        record_ids = [record_id for record_id in self._claim_ids if states[record_id].states_test]
        for record_id, verdict in self._verdicts.get_verdicts(record_ids).items():
            if verdict != "untestable" and record_id not in self._verdicts.checked_record_ids:
                reason = f"It states its own test. Run `predictive new check {record_id}`."
                yield {"id": record_id, "reason": reason}

    def _find_load_bearing(self) -> Iterator[WorkItem]:
        for record_id in filter(self._is_load_bearing, self._undecided_ids):
            dependents = pluralize(self._counts.get(record_id, 0), "dependent")
            yield {"id": record_id, "reason": f"It is undecided, with {dependents}."}

    def _is_load_bearing(self, record_id: str) -> bool:
        threshold = self._rules.load_bearing
        if not threshold or record_id not in self._undecided_ids:
            return False
        return self._counts.get(record_id, 0) >= threshold

    def _is_parked(self, record_id: str) -> bool:
        parked_date = self._catalog.states[record_id].parked_date
        return bool(parked_date) and self._compute_age_days(parked_date) <= self._rules.stale_days

    def _compute_age_days(self, iso_date: str) -> int:
        """Return the days since `iso_date`. A year or a month counts from its first day."""
        return (self._today - date.fromisoformat(f"{iso_date}-01-01"[:10])).days


def _format_ids(names: list[str]) -> str:
    omitted_count = len(names) - _MAX_NAMED_ID_COUNT
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(names[:_MAX_NAMED_ID_COUNT]) + suffix
