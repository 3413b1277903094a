"""Dependency statistics for pages: each record's dependent count, and why it is at risk."""

from collections import Counter
from collections.abc import Iterable, Set
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from predictive.records.graph import Graph
from predictive.records.types import get_record_id

MAX_RISK_PATH_COUNT = 4
MAX_RISK_PATH_LENGTH = 5


class _RiskRoute(NamedTuple):
    cause: str  # the nearest failing premise
    next_id: str
    distance: int


class RiskIndex:
    """Risk queries on `graph`. No query traverses a whole chain, so any depth is supported."""

    def __init__(self, graph: Graph, record_ids: Iterable[str], failing_ids: Set[str]) -> None:
        self._graph, self._record_ids, self._failing_ids = graph, record_ids, failing_ids
        self._risk_graph = graph.build_risk_graph(failing_ids)

    @cached_property
    def _routes(self) -> dict[str, _RiskRoute]:
        """The route from each record at risk to its nearest failing premise."""
        routes: dict[str, _RiskRoute] = {}
        at_risk = self._risk_graph.find_at_risk(self._failing_ids)  # ordered nearest first
        for record_id, (cause, next_id) in at_risk.items():
            # `next_id` may be a failing record of which only a sound part is a premise.
            is_direct = cause in self._risk_graph.get_premises(record_id)
            distance = 1 if is_direct else routes[next_id].distance + 1
            routes[record_id] = _RiskRoute(cause, next_id, distance)
        return routes

    def is_at_risk(self, record_id: str) -> bool:
        return record_id in self._routes

    def find_risk_paths(self, record_id: str) -> list[list[str | int]]:
        """Return the shortest paths from `record_id` to failing premises.

        An integer in a path is the number of omitted steps.
        """
        first_steps: dict[str, tuple[int, str]] = {}  # the distance and the premise, by cause
        premises = self._risk_graph.get_premises(record_id)
        for premise in premises if record_id in self._routes else ():
            if premise in self._failing_ids:
                first_steps[premise] = 0, premise
            elif route := self._routes.get(get_record_id(premise)):
                candidate = route.distance, premise
                first_steps[route.cause] = min(first_steps.get(route.cause, candidate), candidate)
        paths = []
        for cause in sorted(first_steps, key=first_steps.__getitem__)[:MAX_RISK_PATH_COUNT]:
            distance, step_id = first_steps[cause]
            path: list[str | int] = []
            for _ in range(min(distance, MAX_RISK_PATH_LENGTH)):
                path.append(step_id)
                step_id = self._routes[get_record_id(step_id)].next_id
            if distance > MAX_RISK_PATH_LENGTH:
                path.append(distance - MAX_RISK_PATH_LENGTH)
            paths.append([*path, cause])
        return paths

    @cached_property
    def dependent_counts(self) -> dict[str, int]:
        """The number of transitive dependents of each record, computed with bitsets."""
        components = self._find_components()
        component_indexes = {name: i for i, members in enumerate(components) for name in members}
        children = [
            {
                component_indexes[name]
                for member in members
                for name in self._graph.get_dependents(member)
            }
            - {index}
            for index, members in enumerate(components)
        ]
        reader_counts = Counter(chain.from_iterable(children))
        # The members and dependents of each component, kept only until its last reader.
        bitsets: dict[int, int] = {}
        counts: dict[str, int] = {}
        for index, members in enumerate(components):
            bitset = 0
            for child in children[index]:
                reader_counts[child] -= 1
                bitset |= bitsets[child] if reader_counts[child] else bitsets.pop(child)
            # The other members of a cycle are dependents too.
            count = bitset.bit_count() + len(members) - 1
            if reader_counts[index]:
                bitsets[index] = bitset | ((1 << len(members)) - 1) << len(counts)
            counts |= dict.fromkeys(members, count)
        return counts

    def _find_components(self) -> list[list[str]]:
        """Return the strongly connected components, dependents first, by Kosaraju's algorithm."""
        order = self._sort_dependents_first()
        unassigned_ids, components = set(order), []
        for record_id in reversed(order):
            if record_id in unassigned_ids:
                unassigned_ids.remove(record_id)
                components.append(members := [record_id])
                for member in members:  # it grows, as the queue of a breadth-first search
                    for premise_id in map(get_record_id, self._graph.get_premises(member)):
                        if premise_id in unassigned_ids:
                            unassigned_ids.remove(premise_id)
                            members.append(premise_id)
        return components[::-1]

    def _sort_dependents_first(self) -> list[str]:
        """Return the record ids in the post-order of an iterative depth-first search."""
        order: list[str] = []
        visited: set[str] = set()
        stack = [("", filter(self._graph.get_dependents, self._record_ids))]
        while stack:
            if child_id := next((child for child in stack[-1][1] if child not in visited), None):
                visited.add(child_id)
                stack.append((child_id, filter(None, self._graph.get_dependents(child_id))))
            else:
                order.append(stack.pop()[0])
        return order[:-1]
