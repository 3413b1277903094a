"""The standing of records by the base's own meanings: objections, arguments and open premises."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypedDict

from predictive.queries.record_verdict import FAILING_VERDICTS
from predictive.queries.verdicts import VerdictIndex
from predictive.records.schema.statuses import StatusMeaning
from predictive.records.types import get_record_id

DEFERRED_STATUS = "Deferred"  # undecided, but not put forward
CONTESTED_BY_FIELD = "contested_by"  # a practice lists its objections itself


class Route(TypedDict):
    """One of the alternative arguments for a record."""

    id: str
    # "sound" if it and its premises are in force; "lost" if it is failing or at risk.
    state: Literal["sound", "undecided", "lost"]


class StandingIndex:
    """The standing of the records of `verdicts`, computed on demand."""

    def __init__(self, verdicts: VerdictIndex) -> None:
        self.verdicts, self.catalog = verdicts, verdicts.catalog
        self._weaknesses: dict[str, str | None] = {}

    def get_meaning(self, target: str) -> StatusMeaning:
        """Return the meaning of the status of `target`, a record or part."""
        state = self.catalog.get_state(get_record_id(target))
        return self.catalog.schema.kinds[state.kind].status_meanings.get(state.status, "neutral")

    def is_proposed(self, target: str) -> bool:
        status = self.catalog.get_state(get_record_id(target)).status
        return status != DEFERRED_STATUS and self.get_meaning(target) == "undecided"

    def get_check_verdict(self, target: str) -> str | None:
        """Return the verdict of the record or part `target`, or None if no check targets it."""
        if get_record_id(target) not in self.verdicts.checked_record_ids:
            return None
        record_verdict = self.verdicts.of(target)
        return record_verdict.part_by_id.get(target, record_verdict).verdict

    def describe_weakness(self, target: str) -> str | None:
        """Return the failing verdict of `target`, or its status if that is not in force."""
        if target not in self._weaknesses:
            self._weaknesses[target] = self._find_weakness(target)
        return self._weaknesses[target]

    def _find_weakness(self, target: str) -> str | None:
        if (verdict := self.get_check_verdict(target)) in FAILING_VERDICTS:
            return verdict
        if self.get_meaning(target) in ("active", "settled"):
            return None
        return self.catalog.get_state(get_record_id(target)).status or "without a status"

    def find_open_premises(self, record_id: str) -> dict[str, str]:
        """Return the weakness of each direct premise of `record_id` that has one."""
        premises = self.catalog.graph.get_joint_premises(record_id)
        return {name: weakness for name in premises if (weakness := self.describe_weakness(name))}

    def find_obstacles(self, record_id: str) -> list[dict[str, str]]:
        """Return the open premises of `record_id` along each of its alternative arguments.

        Each entry includes its own open premises. Without an argument, those are the only entry.
        """
        own_premises, alternatives = self.find_open_premises(record_id), []
        for route in self.get_routes(record_id):
            premises = self.find_open_premises(get_record_id(route["id"]))
            if route["state"] == "lost" and not premises:
                premises = {route["id"]: "a lost argument"}
            alternatives.append(own_premises | premises)
        return alternatives or [own_premises]

    def get_routes(self, record_id: str) -> list[Route]:
        """Return the arguments, other than retired ones, that conclude `record_id`."""
        routes = []
        for argument in self.catalog.graph.routes.get_premises(record_id):
            argument_id, route = get_record_id(argument), Route(id=argument, state="sound")
            if argument in self.verdicts.failing_ids or argument_id in self.verdicts.at_risk:
                route["state"] = "lost"
            elif self.describe_weakness(argument) or self.find_open_premises(argument_id):
                route["state"] = "undecided"
            routes.append(route)
        return routes

    @cached_property
    def contested(self) -> dict[str, list[str]]:
        """The result of `find_objections` for each record that has any."""
        return self._find_contested(None)

    def find_objections(self, record_id: str) -> list[str]:
        """Return the live objections and counterexamples to `record_id`, unless it is retired.

        One stops being live when a history note of its target, dated on or after it, names it.
        """
        return self._find_contested(record_id).get(record_id, [])

    def _find_contested(self, record_id: str | None) -> dict[str, list[str]]:
        pairs = {
            (get_record_id(source), get_record_id(target))
            for source, target in self._iter_challenges(record_id)
            if get_record_id(target) not in self.catalog.retired_ids
        }
        answer_dates = self.catalog.get_history_dates({target for _, target in pairs})
        contested: dict[str, list[str]] = {}
        for source, target in sorted(pairs):
            answer_date = answer_dates.get((target, source))
            if answer_date is None or answer_date < self.catalog.get_state(source).date:
                contested.setdefault(target, []).append(source)
        return contested

    def _iter_challenges(self, record_id: str | None) -> Iterator[tuple[str, str]]:
        """Yield (source, target) for each objection or counterexample that is put forward."""
        catalog, schema = self.catalog, self.catalog.schema
        objections = {pair[::-1] for pair in catalog.get_field_pairs(CONTESTED_BY_FIELD, record_id)}
        for source, target in objections.union(
            *(catalog.get_field_pairs(name, record_id) for name in schema.objection_relations)
        ):
            if self.get_meaning(source) == "active" or self.is_proposed(source):
                yield source, target
        for name in schema.counterexample_relations:
            for source, target in catalog.get_field_pairs(name, record_id):
                verdict, meaning = self.get_check_verdict(source), self.get_meaning(source)
                is_supported = verdict in ("supported", "partly supported") and meaning != "retired"
                if is_supported or (meaning == "active" and verdict != "unsupported"):
                    yield source, target
