"""Queries on the index for relations, and for the directives that excuse them."""

import json
from collections.abc import Collection, Iterator
from datetime import date
from functools import cached_property

from predictive.diagnostics import Problem
from predictive.errors import PredictiveError
from predictive.records.graph import ArgumentGraph, Graph
from predictive.records.ids import normalize_id
from predictive.records.index.database import JSON_ITEMS, RELATION_NAME
from predictive.records.index.links import LinkValidator, query_edges
from predictive.records.index.reader import (
    FILE_ID_BY_KEY,
    RECORD_KEYS,
    IndexReader,
    encode_keys,
)
from predictive.records.types import Edge, get_record_id

MAX_DEPENDENCY_COUNT = 1_000_000


class RelationReader(IndexReader):
    """The part of `Catalog` that reads relations."""

    def find_problems(self) -> list[Problem]:
        """Return the problems in the files and between them, without evaluating patterns."""
        graph = Graph(self._dependency_pairs)
        return LinkValidator(self._run_query, self.schema, graph).find_problems()

    # Relations

    def get_edges(self, record_id: str | None = None) -> list[Edge]:
        """Return all edges, or those with `record_id` or one of its parts at either end."""
        if record_id is None:
            return query_edges(self._run_query)
        where = f"refs.file_id = {FILE_ID_BY_KEY} OR refs.key IN {RECORD_KEYS}"
        return query_edges(self._run_query, where, [normalize_id(record_id)] * 2)

    def get_field_pairs(self, name: str, record_id: str | None = None) -> set[tuple[str, str]]:
        """Return (record, target) for the relation field `name`, whichever end declares it.

        Either item may be `ID#part`. With `record_id`, return only the pairs that include it.
        """
        fields = [field for kind in self.schema.kinds.values() for field in kind.fields.values()]
        converses = {field.converse for field in fields if field.name == name} - {None}
        # Relations that share a converse are read together, to tell which one it repeats.
        names = {name, *converses, *(field.name for field in fields if field.converse in converses)}
        where = f"{RELATION_NAME} IN {JSON_ITEMS}"
        if record_id:
            edges = self.get_edges(record_id)
        else:
            edges = query_edges(self._run_query, where, [json.dumps(list(names))])
        pairs = {(edge.source, edge.target) for edge in edges if edge.relation == name}
        return pairs | {(edge.target, edge.source) for edge in edges if edge.converse == name}

    def find_live_successor(self, record_id: str) -> str | None:
        """Return the nearest successor of `record_id`, at any depth, that is not retired."""
        return self._live_successors.get(record_id)

    @cached_property
    def _live_successors(self) -> dict[str, str]:
        """The result of `find_live_successor` for all records, from one breadth-first search."""
        names = {kind.successor_field for kind in self.schema.kinds.values()}
        pairs = (pair for name in names for pair in self.get_field_pairs(name))
        graph = Graph((get_record_id(old), get_record_id(new)) for old, new in pairs)
        live_ids = set(graph.list_premise_records()) - self.retired_ids
        return {name: nearest_id for name, (nearest_id, _) in graph.find_at_risk(live_ids).items()}

    def get_reference_lines(
        self, record_ids: Collection[str], names: Collection[str]
    ) -> dict[tuple[str, str], int]:
        """Return the line of each reference in the fields `names` of `record_ids`, by both ids."""
        rows = self._run_query(
            f"""SELECT source.id, names.id, min(refs.line)
                FROM names AS source CROSS JOIN refs USING (file_id)
                CROSS JOIN names ON names.key = refs.key AND NOT names.is_shadowed
                WHERE source.key IN {JSON_ITEMS} AND NOT source.is_shadowed
                    AND field IN {JSON_ITEMS} GROUP BY 1, 2""",
            [encode_keys(record_ids), json.dumps(list(names))],
        )
        return {(record_id, target_id): line for record_id, target_id, line in rows}

    @cached_property
    def _dependency_pairs(self) -> set[tuple[str, str]]:
        """Each (record, premise), as `query_edges` resolves them but without relation names."""
        rows = self._run_query(
            """SELECT states.id, names.id, is_backward, CASE WHEN part_key NOT NULL THEN (
                   SELECT id FROM parts WHERE file_id = names.file_id AND key = part_key) END
               FROM refs CROSS JOIN names ON names.key = refs.key AND NOT is_shadowed
               CROSS JOIN states ON states.file_id = refs.file_id WHERE is_dependency LIMIT ?""",
            [MAX_DEPENDENCY_COUNT + 1],
        )
        if len(rows) > MAX_DEPENDENCY_COUNT:
            raise PredictiveError(
                f"The records declare over {MAX_DEPENDENCY_COUNT:,} dependencies, the limit. "
                "Split the base."
            )
        pairs = {(row[1], row[0]) if row[2] else row[:2] for row in rows if row[2] or not row[3]}
        if part_rows := [row for row in rows if row[3] and not row[2]]:
            # A converse cannot name the part that the relation which it repeats does.
            pairs -= {row[:2] for row in part_rows}
            pairs.update((row[0], row[3] or row[1]) for row in rows if not row[2])
        return pairs

    def find_declared_dependents(self, target: str) -> list[str]:
        """Return the records that name `target` as a premise, even if it does not exist."""
        record_id, _, part_name = target.partition("#")
        rows = self._run_query(
            """SELECT states.id FROM refs CROSS JOIN states USING (file_id)
               WHERE key = ? AND part_key IS ? AND is_dependency AND NOT is_backward""",
            [normalize_id(record_id), part_name.casefold() or None],
        )
        return [row[0] for row in rows]

    @cached_property
    def graph(self) -> ArgumentGraph:
        """The dependencies of all records, including those of a conclusion on its arguments."""
        retired_ids = self.retired_ids
        routes = [
            (get_record_id(conclusion), argument)
            for name in self.schema.route_relations
            for argument, conclusion in self.get_field_pairs(name)
            if get_record_id(argument) not in retired_ids
        ]
        waived = {
            (record_id, premise_id)
            for record_id, premise_id, _ in self._iter_dated_acknowledgements()
            if premise_id in retired_ids
        }
        harmless_ids = {
            record_id
            for prefix, kind in self.schema.kinds.items()
            for record_id in self.find_ids_by_status(kind.harmless_statuses, kind=prefix)
        }
        waived.update(pair for pair in self._dependency_pairs if pair[1] in harmless_ids)
        return ArgumentGraph(
            self._dependency_pairs, routes=routes, retired_ids=retired_ids, waived=waived
        )

    # Directives

    @cached_property
    def acknowledgements(self) -> dict[str, dict[str, str | None]]:
        """By record, the inactive premises that a directive excuses, with its `until` or None."""
        rows = self._run_query(
            """SELECT states.id, names.id
               FROM refs CROSS JOIN names ON names.key = refs.key AND NOT is_shadowed
               CROSS JOIN states ON states.file_id = refs.file_id
               WHERE is_dependency AND NOT is_backward AND NOT is_citable
                   AND inactive_until >= ?""",
            [date.today().isoformat()],
        )
        acknowledgements: dict[str, dict[str, str | None]] = {}
        for record_id, premise_id in rows:
            if record_id not in self.retired_ids:
                acknowledgements.setdefault(record_id, {})[premise_id] = None
        for record_id, premise_id, expiry_date in self._iter_dated_acknowledgements():
            if premise_id in map(get_record_id, self.graph.get_premises(record_id)):
                acknowledgements.setdefault(record_id, {})[premise_id] = expiry_date
        return acknowledgements

    def _iter_dated_acknowledgements(self) -> Iterator[tuple[str, str, str]]:
        """Yield the record, the inactive record and the date of each unexpired `until`."""
        yield from self._run_query(
            """SELECT states.id, names.id, item.value
               FROM directives CROSS JOIN json_each(acknowledgements) AS item
               CROSS JOIN names ON names.key = item.key AND NOT is_shadowed AND NOT is_citable
               CROSS JOIN states ON states.file_id = directives.file_id
               WHERE item.value >= ?""",
            [date.today().isoformat()],
        )

    def get_pattern_exemptions(self) -> dict[str, list[list[str]]]:
        """Return the arguments of each unexpired `pattern-ok` directive, by record id."""
        today = date.today().isoformat()
        sql = "SELECT id, pattern_exemptions FROM directives CROSS JOIN states USING (file_id)"
        return {
            record_id: [arguments for arguments, until in json.loads(text) if until >= today]
            for record_id, text in self._run_query(sql)
        }
