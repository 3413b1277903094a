import sqlite3
from contextlib import closing

import pytest

from predictive.records.index import database


@pytest.mark.parametrize("name", ["index.sqlite", "search.sqlite"])
@pytest.mark.parametrize("locking_mode", ["NORMAL", "EXCLUSIVE"])
def test_locked_index_gives_warning_and_current_result(
    base, monkeypatch, caplog, name, locking_mode
):
    monkeypatch.setattr(database, "_BUSY_TIMEOUT_SECONDS", 0.01)
    base.write_record("CLAIM-1", "habit")
    catalog = base.open_catalog()
    catalog.search("habit")
    catalog._search_index._database.close()
    catalog._database.close()
    base.write_record("CLAIM-2", "habit")
    with closing(sqlite3.connect(base.root / ".predictive" / name)) as other:
        other.executescript(f"PRAGMA locking_mode = {locking_mode}; BEGIN EXCLUSIVE")
        assert {hit.id for hit in base.open_catalog().search("habit")} == {"CLAIM-1", "CLAIM-2"}
    assert f"{name} is locked by another process" in caplog.text


@pytest.mark.parametrize("has_index", [True, False])
def test_search_works_in_read_only_base(base, monkeypatch, has_index):
    def connect_read_only(path, **options):
        is_file = path != ":memory:"
        return connect(f"file:{path}?mode=ro" if is_file else path, uri=is_file, **options)

    base.write_record("CLAIM-1", "habit")
    if has_index:
        base.open_catalog().search("habit")
    base.write_record("CLAIM-2", "habit")
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", connect_read_only)
    assert {hit.id for hit in base.open_catalog().search("habit")} == {"CLAIM-1", "CLAIM-2"}


@pytest.mark.parametrize(("byte_count", "is_emptied"), [(1000, False), (5_000_000, True)])
def test_commit_update_empties_only_large_log(tmp_path, byte_count, is_emptied):
    def insert_row(connection):
        connection.execute("BEGIN")
        connection.execute("CREATE TABLE blobs AS SELECT zeroblob(?) AS data", [byte_count])
        database.commit_update(connection)

    with closing(database.open_database(tmp_path, "test.sqlite", insert_row)):
        path = tmp_path / ".predictive" / "test.sqlite"
        assert (path.with_suffix(".sqlite-wal").stat().st_size == 0) == is_emptied
        with closing(sqlite3.connect(path)) as other:
            assert other.execute("SELECT length(data) FROM blobs").fetchall() == [(byte_count,)]
