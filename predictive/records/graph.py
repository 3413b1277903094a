"""The dependency graph of records. All traversals are iterative, so depth is unlimited."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property

from predictive.records.types import get_record_id


def _group_pairs(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return the sorted second items of `pairs`, by first item."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    for values in groups.values():
        values.sort()
    return dict(groups)


class ShortestPaths(Mapping[str, list[str]]):
    """Shortest paths from `start`, by end node. Each path is built on access."""

    def __init__(self, start: str, parents: dict[str, str], ends: Iterable[str]) -> None:
        self._start = start
        self._parents = parents
        self.predecessors = {end: parents[end] for end in ends}

    def __getitem__(self, end: str) -> list[str]:
        path = [end, self.predecessors[end]]
        while path[-1] != self._start:
            path.append(self._parents[path[-1]])
        return path[::-1]

    def __contains__(self, end: object) -> bool:
        return end in self.predecessors

    def __iter__(self) -> Iterator[str]:
        return iter(self.predecessors)

    def __len__(self) -> int:
        return len(self.predecessors)


class Graph:
    """Dependencies between records, from (record, premise) `pairs`. A premise may be `ID#part`.

    A record is at risk when one of its premises is failing, or belongs to a record at risk.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._edges = set(pairs)

    # Each adjacency is built on first use, with sorted values so that traversals are deterministic.

    @cached_property
    def _premises(self) -> dict[str, list[str]]:
        return _group_pairs(self._edges)

    @cached_property
    def _dependents_by_premise(self) -> dict[str, list[str]]:
        return _group_pairs((premise, record_id) for record_id, premise in self._edges)

    @cached_property
    def _dependents_by_record(self) -> dict[str, list[str]]:
        dependents = dict(self._dependents_by_premise)
        parts = _group_pairs((get_record_id(name), name) for name in dependents if "#" in name)
        for record_id, part_ids in parts.items():
            groups = [dependents.pop(name, ()) for name in (record_id, *part_ids)]
            dependents[record_id] = sorted(set().union(*groups))
        return dependents

    def get_premises(self, record_id: str) -> list[str]:
        """Return the records and parts on which `record_id` depends directly."""
        return self._premises.get(record_id, [])

    def list_premise_records(self) -> list[str]:
        """Return the records on which, or on a part of which, any record depends."""
        return list(self._dependents_by_record)

    def get_exact_dependents(self, premise: str) -> list[str]:
        """Return the records that declare exactly the record or part `premise` as a premise."""
        return self._dependents_by_premise.get(premise, [])

    def get_dependents(self, target: str) -> list[str]:
        """Return the direct dependents of `target`; for a part, also those of its whole record."""
        if "#" not in target:
            return list(self._dependents_by_record.get(target, ()))
        record_id = get_record_id(target)
        return sorted({*self.get_exact_dependents(target), *self.get_exact_dependents(record_id)})

    def find_transitive_dependents(self, target: str) -> ShortestPaths:
        """Return all dependents of `target`, nearest first, each with a path from `target`."""
        parents = self._traverse_dependents(dict.fromkeys(self.get_dependents(target), target))
        return ShortestPaths(target, parents, (node for node in parents if node != target))

    def build_risk_graph(self, failing: Set[str]) -> Graph:
        """Return a graph in which every dependency on `failing`, at any depth, carries risk."""
        return self

    def find_failing_premises(self, target: str, failing: Set[str]) -> ShortestPaths:
        """Return the transitive premises of `target` in `failing`, with paths from `target`."""
        parents: dict[str, str] = {}
        visited, queue = {target}, deque([target])
        while queue:
            node = queue.popleft()
            for premise in self.get_premises(get_record_id(node)):
                parents.setdefault(premise, node)
                if (record_id := get_record_id(premise)) not in visited:
                    visited.add(record_id)
                    queue.append(premise)
        ends = (premise for premise in parents if premise in failing)
        return ShortestPaths(target, parents, ends)

    def find_at_risk(self, failing: Set[str]) -> dict[str, tuple[str, str]]:
        """Map each record at risk to its nearest premise in `failing` and the next node to it."""
        direct_causes = {
            record_id: premise
            for premise in sorted(self._dependents_by_premise.keys() & failing)
            for record_id in self._dependents_by_premise[premise]
        }
        at_risk: dict[str, tuple[str, str]] = {}
        for record_id, parent in self._traverse_dependents(dict(direct_causes)).items():
            cause = parent if record_id in direct_causes else at_risk[parent][0]
            at_risk[record_id] = (cause, parent)
        return at_risk

    def find_risk_causes(self, failing: Set[str]) -> dict[str, list[str]]:
        """Map each record at risk to all of its transitive premises in `failing`."""
        causes = defaultdict(list)
        for premise in sorted(self._dependents_by_premise.keys() & failing):
            parents = dict.fromkeys(self._dependents_by_premise[premise], premise)
            for record_id in self._traverse_dependents(parents):
                causes[record_id].append(premise)
        return dict(causes)

    def _traverse_dependents(self, parents: dict[str, str]) -> dict[str, str]:
        """Extend `parents` in place by a breadth-first search from its keys, and return it."""
        queue = deque(parents)
        while queue:
            record_id = queue.popleft()
            for dependent in self._dependents_by_record.get(record_id, ()):
                if dependent not in parents:
                    parents[dependent] = record_id
                    queue.append(dependent)
        return parents

    def find_cycles(self) -> Iterator[list[str]]:
        """Yield disjoint cycles, each ending at its first node; at least one if any exists."""
        visited: set[str] = set()
        for start in sorted(self._premises):
            stack = {} if start in visited else {start: iter(self.get_premises(start))}
            while stack:
                record_id = next(reversed(stack))
                premise = get_record_id(next(stack[record_id], ""))
                if not premise:
                    visited.add(stack.popitem()[0])
                elif premise in stack:
                    cycle = [premise]
                    while premise in stack:
                        cycle.append(stack.popitem()[0])
                    visited.update(cycle)
                    yield cycle[::-1]
                elif premise not in visited:
                    stack[premise] = iter(self.get_premises(premise))


class ArgumentGraph(Graph):
    """A `Graph` in which not every dependency carries risk.

    `routes` are (conclusion, argument) pairs. The arguments of one conclusion are alternatives, so
    it is at risk through them only when all of them are failing or at risk. A record in
    `retired_ids` is never at risk, and nor is a record through a (record, premise's record) pair in
    `waived`.
    """

    def __init__(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        routes: Iterable[tuple[str, str]] = (),
        retired_ids: Set[str] = frozenset(),
        waived: Set[tuple[str, str]] = frozenset(),
    ) -> None:
        self._pairs, self._route_pairs = set(pairs), set(routes)
        self.routes = Graph(self._route_pairs)
        super().__init__(self._pairs | self._route_pairs)
        self.retired_ids, self._waived = retired_ids, waived
        self._last_risk_graph: tuple[frozenset[str], Graph] | None = None

    def add_pairs(self, pairs: Iterable[tuple[str, str]]) -> ArgumentGraph:
        """Return a copy with the additional (record, premise) `pairs`."""
        return ArgumentGraph(
            self._pairs.union(pairs),
            routes=self._route_pairs,
            retired_ids=self.retired_ids,
            waived=self._waived,
        )

    def get_joint_premises(self, record_id: str) -> list[str]:
        """Return the premises of `record_id` that are not merely one of its arguments."""
        premises = self.get_premises(record_id)
        return [premise for premise in premises if (record_id, premise) in self._pairs]

    def build_risk_graph(self, failing: Set[str]) -> Graph:
        if not self._last_risk_graph or self._last_risk_graph[0] != failing:
            self._last_risk_graph = frozenset(failing), Graph(self._find_risk_edges(failing))
        return self._last_risk_graph[1]

    def find_failing_premises(self, target: str, failing: Set[str]) -> ShortestPaths:
        return self.build_risk_graph(failing).find_failing_premises(target, failing)

    def find_at_risk(self, failing: Set[str]) -> dict[str, tuple[str, str]]:
        return self.build_risk_graph(failing).find_at_risk(failing)

    def find_risk_causes(self, failing: Set[str]) -> dict[str, list[str]]:
        return self.build_risk_graph(failing).find_risk_causes(failing)

    def _find_risk_edges(self, failing: Set[str]) -> Iterator[tuple[str, str]]:
        """Yield each (record, premise) pair along which risk propagates from `failing`."""
        names_by_record = defaultdict(list)  # the record and its parts, where they are premises
        for premise in self._dependents_by_premise:
            names_by_record[get_record_id(premise)].append(premise)
        lost_premises = self._dependents_by_premise.keys() & failing
        pending, at_risk = list(lost_premises), set()
        lost_route_counts: dict[str, int] = defaultdict(int)
        while pending:
            premise = pending.pop()
            edges = [
                (record_id, premise)
                for record_id in self.get_exact_dependents(premise)
                if (record_id, premise) in self._pairs
                and (record_id, get_record_id(premise)) not in self._waived
            ]
            for record_id in self.routes.get_exact_dependents(premise):
                lost_route_counts[record_id] += 1
                arguments = self.routes.get_premises(record_id)
                if lost_route_counts[record_id] == len(arguments):
                    edges += [(record_id, argument) for argument in arguments]
            for edge in edges:
                if (record_id := edge[0]) in self.retired_ids:
                    continue
                yield edge
                if record_id not in at_risk:
                    at_risk.add(record_id)
                    pending += set(names_by_record[record_id]) - lost_premises
                    lost_premises.update(names_by_record[record_id])
