import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from predictive import filesystem

RECORD_IDS = st.sampled_from(["CLAIM-1", "CLAIM-01", "CLAIM-2", "CLAIM-3"])
FIELDS = st.fixed_dictionaries(
    {"status": st.sampled_from(["Active", "Rejected", "Actve"])},
    optional={
        "rests_on": RECORD_IDS,
        "supports": RECORD_IDS,
        "formerly": RECORD_IDS,
        "body": RECORD_IDS,
    },
)


def dump_catalog(catalog):
    hits = sorted(catalog.search("title", limit=99))
    return (
        (catalog.headers, catalog.get_all_fields(), catalog.get_edges(), catalog.get_mentions()),
        (catalog.find_problems(), hits),
    )


@settings(max_examples=30)
@given(st.lists(st.tuples(RECORD_IDS, st.none() | FIELDS), max_size=8))
def test_incremental_update_equals_rebuild(base, edits):
    for record_id, values in edits:
        path = base.write_record(record_id, **values or {})
        if values is None:
            path.unlink()
        base.open_catalog().search("title")
    incremental = dump_catalog(base.open_catalog())
    shutil.rmtree(base.root / ".predictive")
    assert dump_catalog(base.open_catalog()) == incremental


def test_index_detects_edit_with_same_size_and_mtime(base, monkeypatch):
    path = base.write_record("CLAIM-1", title="seek cues")
    stat = path.stat()
    for resolution_ns in (filesystem._TIMESTAMP_RESOLUTION_NS, 0):
        monkeypatch.setattr(filesystem, "_TIMESTAMP_RESOLUTION_NS", resolution_ns)
        for title in ("seek cues", "shun cues"):
            base.write_record("CLAIM-1", title=title)
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
            assert base.open_catalog().get_header("CLAIM-1").title == title


@pytest.mark.parametrize("offset", [0, 100, 16384, 16384 * 4])
def test_index_is_rebuilt_when_corrupt(base, offset):
    base.write_record("CLAIM-1", rests_on="CLAIM-2")
    expected = dump_catalog(base.open_catalog())
    for path in (base.root / ".predictive").glob("*.sqlite"):
        data = path.read_bytes()
        path.write_bytes(data[:offset] + b"\xa5" * (len(data) - offset))
    assert dump_catalog(base.open_catalog()) == expected


def test_index_falls_back_to_memory_when_directory_is_unwritable(base):
    base.write_record("CLAIM-1")
    base.write(".predictive", "a file in place of the directory")
    assert [hit.id for hit in base.open_catalog().search("title")] == ["CLAIM-1"]
