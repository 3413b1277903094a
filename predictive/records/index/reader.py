"""Access to the index, and queries for the records' statuses."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from predictive.hashing import compute_digest
from predictive.records.ids import normalize_id
from predictive.records.index.database import JSON_ITEMS, Database
from predictive.records.index.sync import open_index
from predictive.records.schema.definitions import Schema
from predictive.records.types import RecordState

FILE_ID_BY_KEY = "(SELECT file_id FROM names WHERE key = ? AND NOT is_shadowed)"
FILE_IDS_BY_KEYS = f"(SELECT file_id FROM names WHERE key IN {JSON_ITEMS})"
_STATE_COLUMNS = ", ".join(RecordState._fields)
RECORD_KEYS = f"(SELECT key FROM names WHERE file_id = {FILE_ID_BY_KEY} AND NOT is_shadowed)"


def encode_keys(record_ids: Iterable[str]) -> str:
    """Return the lookup keys of `record_ids`, as the parameter of `JSON_ITEMS`."""
    return json.dumps(list(map(normalize_id, record_ids)))


class IndexReader:
    """The base of the parts of `Catalog`, which share one connection to the index."""

    def __init__(self, root: Path, schema: Schema, database: Database) -> None:
        self.root, self.schema, self._database = root, schema, database

    def _run_query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._database.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError:  # corruption in pages that were not read on opening
            self._database.close()
            self._database = open_index(self.root, self.schema, rebuild=True)
            return self._database.execute(sql, parameters).fetchall()

    def compute_digest(self, record_ids: Iterable[str] = ()) -> str:
        """Return a digest of the schema, of how every id resolves, and of the given records.

        It covers the records from which those inherit a field.
        """
        fields = (field for kind in self.schema.kinds.values() for field in kind.fields.values())
        relations = [field.derive_from.partition("[")[0] for field in fields if field.derive_from]
        rows = self._run_query(
            f"""WITH selected AS {FILE_IDS_BY_KEYS}
                SELECT (SELECT user_version FROM pragma_user_version),
                    (SELECT sum(names_hash) FROM files),
                    (SELECT group_concat(path || ' ' || digest) FROM files
                     WHERE file_id IN selected OR file_id IN (
                         SELECT names.file_id FROM refs CROSS JOIN names USING (key)
                         WHERE refs.file_id IN selected AND field IN {JSON_ITEMS}))""",
            [encode_keys(record_ids), json.dumps(relations)],
        )
        return compute_digest("\0".join(map(str, rows[0])))

    @cached_property
    def states(self) -> dict[str, RecordState]:
        """The state of every record, by id. It is much cheaper to load than `headers`."""
        rows = self._run_query(f"SELECT id, {_STATE_COLUMNS} FROM states")
        return {row[0]: RecordState._make(row[1:]) for row in rows}

    def get_state(self, record_id: str) -> RecordState:
        """Return `states[record_id]`, without loading all states for it."""
        if "states" in self.__dict__:
            return self.states[record_id]
        sql = f"SELECT {_STATE_COLUMNS} FROM headers WHERE file_id = {FILE_ID_BY_KEY}"
        return RecordState._make(self._run_query(sql, [normalize_id(record_id)])[0])

    def find_ids_by_status(
        self, statuses: Collection[str], *, kind: str | None = None, include_parts: bool = False
    ) -> list[str]:
        """Return the ids of records with one of `statuses`, and of their parts if requested."""
        where = f"WHERE kind IN {JSON_ITEMS} AND status IN {JSON_ITEMS}"
        parameters = json.dumps([kind] if kind else [*self.schema.kinds]), json.dumps([*statuses])
        rows = self._run_query(f"SELECT id FROM states {where}", parameters)
        if include_parts and rows:
            sql = f"SELECT parts.id FROM states CROSS JOIN parts USING (file_id) {where}"
            rows += self._run_query(sql, parameters)
        return [row[0] for row in rows]

    def get_ids_by_status(self, kind: str) -> dict[str, list[str]]:
        """Return the ids of the records of `kind`, by status."""
        sql = "SELECT status, group_concat(id) FROM states WHERE kind = ? GROUP BY status"
        return {status: ids.split(",") for status, ids in self._run_query(sql, [kind])}

    @cached_property
    def retired_ids(self) -> set[str]:
        return {
            record_id
            for prefix, kind in self.schema.kinds.items()
            for record_id in self.find_ids_by_status(kind.retired_statuses, kind=prefix)
        }

    def find_ids_with_untestable_reason(self) -> set[str]:
        """Return the records that declare themselves, or any of their parts, untestable."""
        rows = self._run_query(
            """SELECT id FROM states WHERE untestable NOT NULL
               UNION SELECT states.id FROM parts CROSS JOIN states USING (file_id)
               WHERE parts.untestable NOT NULL"""
        )
        return {row[0] for row in rows}
