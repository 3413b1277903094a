import pytest

from predictive.errors import PredictiveError
from predictive.records.types import Edge


def test_get_edges_deduplicates_relation_declared_on_both_ends(base):
    base.write_record("THEORY-1", supports=["CLAIM-1", "CLAIM-2"], parts={"a": "A."})
    base.write_record("CLAIM-1", rests_on="THEORY-1#A", rivals="CLAIM-2")
    base.write_record("CLAIM-2", rivals="CLAIM-1")
    catalog = base.open_catalog()
    assert catalog.get_edges() == [
        Edge("CLAIM-1", "rests_on", "THEORY-1#a", "supports", True),
        Edge("CLAIM-1", "rivals", "CLAIM-2", "rivals", False),
        Edge("CLAIM-2", "grounds", "THEORY-1", "supports", True),
    ]
    assert catalog.get_edges("CLAIM-2") == catalog.get_edges()[1:]


def test_get_fields_parses_authors_and_infers_year(base):
    base.write_record("LIT-1", authors=["Daw, Nathaniel D.", "Yael Niv"], published="Dec 2005")
    fields = base.open_catalog().get_fields("LIT-1")
    assert (fields["year"], fields["published"]) == (2005, "2005-12")
    assert fields["authors"] == [
        {"family": "Daw", "given": "Nathaniel D."},
        {"family": "Niv", "given": "Yael"},
    ]


def test_resolve_id_accepts_only_variants_and_former_ids(base):
    base.write_record("CLAIM-012", formerly=["CLAIM-tmpab12c"], parts={"One": "1"})
    catalog = base.open_catalog()
    for variant in ("CLAIM-012", "claim-12", " CLAIM 12", "CLAIM-tmpab12c"):
        assert catalog.resolve_id(variant) == "CLAIM-012"
    assert catalog.resolve_id("claim-12#one") == "CLAIM-012#One"
    assert catalog.resolve_id("../CLAIM-012") is None
    with pytest.raises(PredictiveError, match=r"Did you mean CLAIM-012\?"):
        catalog.require_id("CLAIM-013")


def test_overlay_changes_does_not_write_files(base):
    base.write_record("CLAIM-1")
    catalog = base.open_catalog()
    files = {"records/CLAIM-2.md": "---\ntitle: T\nstatus: Active\nrests_on: CLAIM-3\n---\nBody"}
    assert [problem.rule for problem in catalog.preview_problems(files)] == ["dangling-reference"]
    with catalog.overlay_changes(files | {"records/claims/CLAIM-1.md": None}) as overlay:
        assert (list(overlay.headers), overlay.read_body("CLAIM-2")) == (["CLAIM-2"], "Body")
    assert list(base.open_catalog().headers) == ["CLAIM-1"]


def test_catalog_snapshot_ignores_later_changes(base):
    base.write_record("CLAIM-1")
    snapshot = base.open_catalog()
    base.write_record("CLAIM-2")
    assert (len(base.open_catalog()), len(snapshot)) == (2, 1)


@pytest.mark.parametrize(
    "limit", ["scanner.MAX_FILE_COUNT", "relation_reader.MAX_DEPENDENCY_COUNT"]
)
def test_catalog_refuses_base_over_limit(base, monkeypatch, limit):
    base.write_record("CLAIM-1", rests_on="CLAIM-2")
    base.write_record("CLAIM-2", rests_on="CLAIM-1")
    monkeypatch.setattr(f"predictive.records.index.{limit}", 2)
    assert base.open_catalog().graph.get_premises("CLAIM-1") == ["CLAIM-2"]
    monkeypatch.setattr(f"predictive.records.index.{limit}", 1)
    with pytest.raises(PredictiveError, match=r"over 1 .*, the limit"):
        _ = base.open_catalog().graph
