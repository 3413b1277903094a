"""The cached schema equals the one that the files give."""

import io
import pickle

import pytest

from predictive import filesystem
from predictive.records.schema import cache, loader


@pytest.fixture(autouse=True)
def trust_new_files(monkeypatch):
    monkeypatch.setattr(filesystem, "_TIMESTAMP_RESOLUTION_NS", -(10**9))


def test_load_cached_schema_parses_once(base, monkeypatch):
    base.write("records/schema.yml", "kinds: {CASE: {statuses: {Open: Not closed}}}")
    expected = cache.load_cached_schema(base.root)
    monkeypatch.delattr(loader, "load_schema")
    assert cache.load_cached_schema(base.root) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("cases/states.yaml", "Open: {}\nClosed: {}\n"),
        ("record/devlog.d/entry.md", ""),
        (".predictive/schema.pickle", "corrupt"),
    ],
)
def test_load_cached_schema_follows_other_files(base, path, text):
    fields = "{status: {vocabulary: states}}" if path.startswith("cases") else "{}"
    base.write("luria.yaml", f"schemes: {{CASE: {{dir: cases, fields: {fields}}}}}")
    base.write("cases/states.yaml", "Open: {}\n")
    cache.load_cached_schema(base.root)
    base.write(path, text)
    assert cache.load_cached_schema(base.root) == loader.load_schema(base.root)


def test_unpickler_refuses_other_types():
    with pytest.raises(pickle.UnpicklingError, match="not a schema type"):
        cache._SchemaUnpickler(io.BytesIO(pickle.dumps(io.StringIO))).load()
