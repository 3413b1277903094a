"""Synchronization of the SQLite index with the record files."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING

from predictive.code_cache import read_cached_code, write_cached_code
from predictive.filesystem import UNRELIABLE_SIGNATURE
from predictive.hashing import hash_source_tree
from predictive.records.index.database import (
    JSON_ITEMS,
    Database,
    commit_update,
    copy_to_memory,
    ensure_tables,
    get_user_version,
    list_tables,
    open_database,
)
from predictive.records.index.scanner import collect_stat_signatures
from predictive.records.schema.definitions import Schema

# `rows` and `parallel` are imported on demand: an up-to-date index needs neither.
if TYPE_CHECKING:
    from predictive.records.index.rows import IndexTask, RowBatch

_SELECT_SIGNATURES = "SELECT path, stat_signature FROM files"
_UPDATE_SHADOWED_NAMES = """
    UPDATE names SET is_shadowed = (key, role, file_id) != (
        SELECT key, role, file_id FROM names AS candidate JOIN files USING (file_id)
        WHERE candidate.key = names.key ORDER BY role, length(path), path LIMIT 1)
    WHERE key IN (SELECT key FROM names AS added WHERE file_id >= ? AND EXISTS (
                      SELECT 1 FROM names WHERE key = added.key
                          AND (role, file_id) != (added.role, added.file_id))
                  UNION SELECT key FROM names WHERE is_shadowed)"""


def open_index(
    root: Path, schema: Schema, *, rebuild: bool = False, on_idle: Callable[[], None] | None = None
) -> Database:
    """Update the index of the base at `root`, and return it in an open read transaction.

    The transaction isolates the caller from later updates. If `rebuild`, delete the index first.
    `on_idle` is called if this process would otherwise wait for others to parse the files.
    """
    version = _compute_version(schema)
    signatures = collect_stat_signatures(root, schema)

    def synchronize(database: Database) -> None:
        database.execute("BEGIN")
        if get_user_version(database) == version and _is_synchronized(database, signatures):
            return
        from predictive.records.index.parallel import read_batches

        database.execute("COMMIT")
        database.execute("BEGIN IMMEDIATE")
        is_current = get_user_version(database) == version
        paths = _find_changed_paths(database, signatures) if is_current else list(signatures)
        updater = _IndexUpdater(database if is_current else None, paths)
        tasks = updater.create_tasks(
            {path: signatures[path] for path in paths if path in signatures}
        )
        with read_batches(root, schema, tasks, on_idle) as batches:
            ensure_tables(database, version, _generate_ddl())
            updater.apply_batches(database, batches, set(paths) - signatures.keys())
        commit_update(database)
        database.execute("BEGIN")
        get_user_version(database)  # a transaction takes its snapshot at the first read

    return open_database(root, "index.sqlite", synchronize, rebuild=rebuild)


def copy_with_changes(
    database: Database, schema: Schema, changes: Mapping[str, bytes | None]
) -> Database:
    """Return an in-memory copy of `database` with `changes`: content by path, or None to delete."""
    from predictive.background import run_in_background

    contents = {path: data for path, data in changes.items() if data is not None}
    updater = _IndexUpdater(database, list(changes))
    # SQLite copies without the GIL, while this thread imports the parser.
    with run_in_background(lambda: copy_to_memory(database)) as wait_for_copy:
        from predictive.records.index.rows import RowBuilder

        tasks = updater.create_tasks(dict.fromkeys(contents, UNRELIABLE_SIGNATURE))
        batch = RowBuilder(schema).build_batch((task, contents[task.path]) for task in tasks)
        copy = wait_for_copy()
    copy.execute("BEGIN")
    updater.apply_batches(copy, [batch], changes.keys() - contents.keys())
    copy.execute("COMMIT")
    return copy


def _is_synchronized(database: Database, signatures: Mapping[str, int]) -> bool:
    is_reliable = UNRELIABLE_SIGNATURE not in signatures.values()
    return is_reliable and signatures == dict(database.execute(_SELECT_SIGNATURES))


def _find_changed_paths(database: Database, signatures: Mapping[str, int]) -> list[str]:
    """Return the paths of the files that are new, deleted or possibly modified."""
    indexed = dict(database.execute(_SELECT_SIGNATURES))
    changed_paths = [
        path
        for path, signature in signatures.items()
        if indexed.pop(path, None) != signature or signature == UNRELIABLE_SIGNATURE
    ]
    return [*changed_paths, *indexed]


def _generate_ddl() -> Iterator[str]:
    """Yield the index's definition, which is cached beside the package's bytecode.

    Importing sqlmodel takes as long as parsing 1,000 records. As a generator, this runs only for a
    new index.
    """
    version = hash_source_tree(["records/index"])
    if (data := read_cached_code("ddl", version)) is None:
        from predictive.records.index.tables import generate_ddl

        data = json.dumps(list(generate_ddl())).encode()
        write_cached_code("ddl", version, data)
    yield from json.loads(data)


def _compute_version(schema: Schema) -> int:
    """Return a positive 31-bit checksum of `schema` and of the source code that parses records."""
    return zlib.crc32((hash_source_tree(["records"]) + schema.parsing_digest).encode()) >> 1 or 1


class _IndexUpdater:
    """One update of the files at `paths`, in the index `database` or in a new one if it is None."""

    def __init__(self, database: Database | None, paths: Sequence[str]) -> None:
        self._file_ids: dict[str, int] = {}
        self._digests: dict[str, str] = {}
        self._next_file_id = 1
        if database:
            sql = f"SELECT path, file_id, digest FROM files WHERE path IN {JSON_ITEMS}"
            for path, file_id, digest in database.execute(sql, [json.dumps(paths)]):
                self._file_ids[path], self._digests[path] = file_id, digest
            sql = "SELECT coalesce(max(file_id), 0) + 1 FROM files"
            (self._next_file_id,) = database.execute(sql).fetchone()

    def create_tasks(self, signatures: Mapping[str, int]) -> list[IndexTask]:
        from predictive.records.index.rows import IndexTask

        return [
            IndexTask(file_id, path, signature, self._digests.get(path))
            for file_id, (path, signature) in enumerate(signatures.items(), self._next_file_id)
        ]

    def apply_batches(
        self, database: Database, batches: Iterable[RowBatch], removed_paths: Set[str]
    ) -> None:
        is_modified = bool(removed_paths)
        self._delete_rows(database, removed_paths)
        for rows_by_table, unchanged in batches:
            database.executemany(
                "UPDATE files SET stat_signature = ? WHERE file_id = ?",
                ((task.stat_signature, self._file_ids[task.path]) for task in unchanged),
            )
            self._delete_rows(database, (path for _, path, *_ in rows_by_table.get("files", ())))
            for table, rows in rows_by_table.items():
                if rows:
                    is_modified = True
                    placeholders = ", ".join("?" * len(rows[0]))
                    database.executemany(f"INSERT INTO {table} VALUES ({placeholders})", rows)
        if is_modified:
            database.execute(_UPDATE_SHADOWED_NAMES, [self._next_file_id])

    def _delete_rows(self, database: Database, paths: Iterable[str]) -> None:
        file_ids = [(self._file_ids[path],) for path in paths if path in self._file_ids]
        for table in list_tables(database) if file_ids else ():
            database.executemany(f"DELETE FROM {table} WHERE file_id = ?", file_ids)
