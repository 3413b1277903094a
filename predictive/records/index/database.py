"""Derived SQLite databases, which are rebuilt if they are missing or corrupt."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path

from predictive.filesystem import ensure_derived_directory

JSON_ITEMS = "(SELECT value FROM json_each(?))"
RELATION_NAME = "iif(is_backward, converse, field)"  # the forward name of a reference's relation
_BUSY_TIMEOUT_SECONDS = 3  # long enough for another process to finish a small update
_MAX_LOG_BYTES = 4_000_000
_MAX_MAPPED_BYTES = 1 << 30
_CORRUPTION_ERROR_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database(sqlite3.Connection):
    """A connection that closes without a `ResourceWarning` when it is garbage-collected."""

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # the file could not be opened
            self.close()


def connect_database(path: Path | str = ":memory:") -> Database:
    return sqlite3.connect(
        path,
        timeout=_BUSY_TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=Database,
    )


def open_database(
    root: Path, name: str, initialize: Callable[[Database], None], *, rebuild: bool = False
) -> Database:
    """Open the derived database `name` of the base at `root`, and call `initialize` on it.

    Recreate the file if it is corrupt or `rebuild` is set. Fall back to an in-memory database if
    the file is locked or not writable.
    """
    with suppress(OSError):
        path = ensure_derived_directory(root) / name
        files = [path.with_name(name + suffix) for suffix in ("", "-wal", "-shm")]
        for _ in range(2):
            for file in files:
                if rebuild or file.is_symlink():
                    file.unlink(missing_ok=True)
            database = None
            try:
                database = connect_database(path)
                database.executescript(
                    "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;"
                    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -131072"
                )
                initialize(database)
                return database
            except sqlite3.DatabaseError as error:
                if database:
                    database.close()
                error_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if error_code == sqlite3.SQLITE_BUSY:
                    _warn_of_lock(path)
                    with suppress(sqlite3.DatabaseError):
                        initialize(database := _read_committed_state(path))
                        return database
                if error_code not in _CORRUPTION_ERROR_CODES:
                    break
                rebuild = True
    database = connect_database()
    initialize(database)
    return database


def _warn_of_lock(path: Path) -> None:
    import logging  # slow to import, and rarely needed

    message = "warning: %s is locked by another process. Continuing without saving the index."
    logging.getLogger(__name__).warning(message, path)


def _read_committed_state(path: Path) -> Database:
    """Return a copy of the last committed state of `path`, which a writer does not block."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as source:
        # `backup` retries for ever on a lock, so acquire the read lock first.
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        return copy_to_memory(source)


def copy_to_memory(source: sqlite3.Connection) -> Database:
    """Return an in-memory copy of `source`, as its open transaction sees it."""
    copy = connect_database()
    # Mapping halves the time. It is not left on, since truncating a mapped file crashes its reader.
    source.execute(f"PRAGMA mmap_size = {_MAX_MAPPED_BYTES}")
    try:
        source.backup(copy)
    finally:
        source.execute("PRAGMA mmap_size = 0")
    return copy


def list_tables(database: Database) -> list[str]:
    return [row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type='table'")]


def ensure_tables(database: Database, version: int, statements: Iterable[str]) -> None:
    """Recreate all tables from `statements` unless `database` is at `version`.

    The caller must have begun a transaction.
    """
    if get_user_version(database) == version:
        return
    # A virtual table is listed before its shadow tables, and dropping it also drops them.
    for table in list_tables(database):
        database.execute(f'DROP TABLE IF EXISTS "{table}"')
    for statement in statements:
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {version}")


def commit_update(database: Database) -> None:
    """Commit, and empty the write-ahead log if it is large and has no readers.

    Every later open rereads the log, but a checkpoint waits for two calls of `fsync`.
    """
    database.execute("COMMIT")
    path = database.execute("PRAGMA database_list").fetchone()[2]
    with suppress(OSError):  # an in-memory database has no log
        if Path(f"{path}-wal").stat().st_size < _MAX_LOG_BYTES:
            return
    database.executescript(
        "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE);"
        f"PRAGMA busy_timeout = {_BUSY_TIMEOUT_SECONDS * 1000:.0f}"
    )


def get_user_version(database: Database) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
