"""The graph that the argument map draws: what bears on each record, part and check.

A node's key is the id of a record or part, or `RECORD@NAME` for a check of that record. Every link
runs from a reason (a premise, an objection, a part, a check or a source) to what it bears on.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from heapq import nlargest
from typing import Literal, NamedTuple

from predictive.queries.standing import CONTESTED_BY_FIELD
from predictive.records.types import Edge, get_record_id
from predictive.site.card_index import CardIndex

type Direction = Literal["in", "out"]
type Role = Literal["objection", "part", "check", "premise", "support", "source", "other"]
# A direction, a role, the number of its links and the first ones. Plain tuples are fast to hash.
type GroupSummary = tuple[Direction, Role, int, list[tuple[object, ...]]]

# In display order.
ROLES: tuple[Role, ...] = ("objection", "part", "check", "premise", "support", "source", "other")
DIRECTIONS: tuple[Direction, ...] = ("in", "out")
SHARD_RECORD_COUNT = 50  # map_data.js has the same number

_CHALLENGE_MEANINGS = ("objection", "counterexample")
_ROLES_BY_MEANING: dict[str, Role] = {
    "objection": "objection",
    "counterexample": "objection",
    "opposition": "objection",
    "route": "premise",
    "support": "support",
    "source": "source",
}
_ARGUMENT_ROLES = ("objection", "check", "premise", "support")
_UNTESTED_VERDICTS = (None, "unchecked", "untestable")


class Neighbor(NamedTuple):
    key: str
    label: str  # its relation to the node, such as "objects to"
    is_mutual: bool = False  # it lists the node in the same direction


def get_check_name(key: str) -> str:
    """Return the name of the check with the node key `key`, or "" for a record or a part."""
    return key.partition("@")[2]


def get_shard_name(record_id: str) -> str:
    """Return the name of the shard of `record_id`, which does not change as the base grows."""
    prefix, _, suffix = record_id.rpartition("-")
    return f"{prefix}-{int(suffix) // SHARD_RECORD_COUNT if suffix.isdecimal() else suffix[:4]}"


class ArgumentMapIndex:
    """The nodes and links of the base of `cards`, computed on demand.

    Args:
        edges: All relations of the base.
        name_converse: Returns a name for the reverse direction of a relation that declares none.
    """

    def __init__(
        self, cards: CardIndex, edges: Iterable[Edge], name_converse: Callable[[str], str]
    ) -> None:
        self._cards, self._edges, self._name_converse = cards, edges, name_converse
        self._meanings = {"paper": "source", **cards.schema.relation_meanings}

    @cached_property
    def _keys_by_shard(self) -> dict[str, list[str]]:
        """The keys of the records in each shard, and those of their parts and checks."""
        shards: dict[str, list[str]] = defaultdict(list)
        for header in self._cards.headers.values():
            shards[get_shard_name(header.id)] += [header.id, *(part.id for part in header.parts)]
        for key in self._check_keys.values():
            shards[get_shard_name(key.partition("@")[0])].append(key)
        return dict(shards)

    def list_shard_names(self) -> list[str]:
        return list(self._keys_by_shard)

    def list_shard_groups(self, name: str, limit: int) -> dict[str, list[GroupSummary]]:
        """Return the groups of each node in the shard `name`, with their first `limit` links."""
        return {
            key: [
                (direction, role, len(neighbors), list(map(tuple, neighbors[:limit])))
                for direction in DIRECTIONS
                for role, neighbors in self.list_groups(key, direction)
            ]
            for key in self._keys_by_shard[name]
        }

    def list_groups(self, key: str, direction: Direction) -> list[tuple[Role, list[Neighbor]]]:
        """Return the neighbors of `key` by role, with the most relevant of each role first."""
        groups = self._neighbors[direction].get(key, {})
        return [
            (role, self._sort_neighbors(groups[role], (direction, role)))
            for role in ROLES
            if role in groups
        ]

    def list_large_groups(self, min_count: int) -> list[tuple[str, Direction, Role, int]]:
        """Return the node, direction, role and size of each group with more than `min_count`."""
        return [
            (key, direction, role, len(neighbors))
            for direction, groups_by_key in self._neighbors.items()
            for key, groups in groups_by_key.items()
            for role, neighbors in groups.items()
            if len(neighbors) > min_count
        ]

    def find_most_argued(self, count: int) -> list[str]:
        """Return the ids of the `count` records with the most objections, checks and support."""
        counts: dict[str, int] = defaultdict(int)
        for key, groups in self._neighbors["in"].items():
            for role in groups.keys() & _ARGUMENT_ROLES:
                counts[get_record_id(key)] += len(groups[role])
        return nlargest(count, sorted(counts), key=counts.__getitem__)

    def _sort_neighbors(
        self, neighbors: dict[str, Neighbor], group: tuple[Direction, Role]
    ) -> list[Neighbor]:
        if len(neighbors) == 1:
            return list(neighbors.values())
        cards, incoming = self._cards, self._neighbors["in"]

        def get_rank(neighbor: Neighbor) -> tuple[bool, ...]:
            key = neighbor.key
            if name := get_check_name(key):
                return (cards.checks[name].state.verdict != "unsupported",)
            record_id, verdict = get_record_id(key), cards.get_card(key).state.verdict
            is_untested = verdict in _UNTESTED_VERDICTS and "objection" not in incoming.get(key, ())
            if group == ("in", "premise"):  # those that put the node at risk come first
                is_sound = key not in cards.verdict_index.failing_ids
                return is_sound, not cards.risk_index.is_at_risk(record_id), is_untested
            return record_id in cards.catalog.retired_ids, is_untested

        return sorted(neighbors.values(), key=get_rank)

    @cached_property
    def _check_keys(self) -> dict[str, str]:
        """The key of each check that has a target, by name."""
        return {
            name: f"{get_record_id(next(iter(report.target_states)))}@{name}"
            for name, report in self._cards.checks.items()
            if report.target_states
        }

    @cached_property
    def _neighbors(self) -> dict[Direction, dict[str, dict[Role, dict[str, Neighbor]]]]:
        """By direction, node and role, the neighbors by key."""
        index: dict[Direction, dict[str, dict[Role, dict[str, Neighbor]]]] = {"in": {}, "out": {}}
        for direction, key, role, neighbor in self._iter_links():
            group = index[direction].setdefault(key, {}).setdefault(role, {})
            if (other := group.get(neighbor.key)) and neighbor.label not in other.label.split(", "):
                neighbor = neighbor._replace(label=f"{other.label}, {neighbor.label}")
            elif other:
                continue
            group[neighbor.key] = neighbor
        # A part depends on whatever its whole record depends on.
        for header in self._cards.headers.values():
            if header.parts and len(index["in"][header.id]) > 1:
                whole = {header.id: Neighbor(header.id, "the whole of", is_mutual=True)}
                for part in header.parts:
                    index["in"].setdefault(part.id, {})["part"] = whole
        return index

    def _iter_links(self) -> Iterator[tuple[Direction, str, Role, Neighbor]]:
        for header in self._cards.headers.values():
            for part in header.parts:
                yield "in", header.id, "part", Neighbor(part.id, "part of", is_mutual=True)
                yield "out", part.id, "part", Neighbor(header.id, "has the part")
        for name, key in self._check_keys.items():
            for target_id in self._cards.checks[name].target_states:
                yield "in", target_id, "check", Neighbor(key, "tests")
                yield "out", key, "check", Neighbor(target_id, "tested by")
            phenomenon = self._cards.checks[name].definition.phenomenon
            if phenomenon and (phenomenon_id := self._cards.catalog.resolve_id(phenomenon)):
                yield "in", phenomenon_id, "check", Neighbor(key, "tries to explain")
                yield "out", key, "other", Neighbor(phenomenon_id, "to be explained by")
        yield from self._iter_relation_links()

    def _iter_relation_links(self) -> Iterator[tuple[Direction, str, Role, Neighbor]]:
        headers, kinds = self._cards.headers, self._cards.schema.kinds

        @cache
        def format_label(kind: str, name: str) -> str:
            field = kinds[kind].fields.get(name)
            return (field and field.label) or name.replace("_", " ")

        # Shorter ids come first, so that numbers are in order.
        for edge in sorted(self._edges, key=lambda edge: (len(edge.source), len(edge.target))):
            meaning, is_reversed = self._classify_edge(edge)
            role = "premise" if edge.depends else _ROLES_BY_MEANING.get(meaning, "other")
            converse = edge.converse or self._name_converse(edge.relation)
            if edge.depends and edge.converse in (None, "supports"):
                converse = "premise_of"  # true of a failed premise too
            ends = [
                (key, format_label(headers[get_record_id(key)].kind, name))
                for key, name in ((edge.source, edge.relation), (edge.target, converse))
            ]
            (reason, reason_label), (subject, subject_label) = ends[::-1] if is_reversed else ends
            note = self._describe_standing(meaning, reason, subject)
            is_mutual = edge.relation == edge.converse
            yield "in", subject, role, Neighbor(reason, reason_label + note, is_mutual)
            if is_mutual:
                yield "in", reason, role, Neighbor(subject, subject_label, is_mutual)
                continue
            yield "out", reason, role, Neighbor(subject, subject_label + note)
            if "#" in reason:
                record_id, _, part_name = reason.partition("#")
                label = f"{subject_label} #{part_name}{note}"
                yield "out", record_id, role, Neighbor(subject, label)

    def _classify_edge(self, edge: Edge) -> tuple[str, bool]:
        """Return the meaning of `edge`, and whether its target is the reason."""
        if edge.depends:
            return "none", True
        for name, is_converse in ((edge.relation, False), (edge.converse, True)):
            if name == CONTESTED_BY_FIELD:
                return "objection", not is_converse
            if (meaning := self._meanings.get(name or "", "none")) != "none":
                return meaning, is_converse != (meaning == "source")
        return "none", False

    def _describe_standing(self, meaning: str, reason: str, subject: str) -> str:
        """Return a suffix for an objection that does not contest `subject`, or for a route."""
        pair = get_record_id(reason), get_record_id(subject)
        if meaning in _CHALLENGE_MEANINGS:
            return "" if pair in self._standing_objections else " (does not stand)"
        state = self._route_states.get((reason, pair[1])) if meaning == "route" else None
        return f" ({state})" if state else ""

    @cached_property
    def _standing_objections(self) -> set[tuple[str, str]]:
        contested = self._cards.standing.contested
        return {(source, target) for target, sources in contested.items() for source in sources}

    @cached_property
    def _route_states(self) -> dict[tuple[str, str], str]:
        return {
            (route["id"], record_id): route["state"]
            for record_id in self._cards.headers
            for route in self._cards.standing.get_routes(record_id)
        }
