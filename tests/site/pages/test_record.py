from tests.support.site_output import read_page


def test_graph_names_required_part_and_status_of_dependent(base, site_builder):
    base.write_record(
        "THEORY-1", parts={"a": "First.", "b": {"statement": "B", "untestable": "No"}}
    )
    base.write_record("CLAIM-1", rests_on=["THEORY-1#b"], status="Proposed")
    base.write_record("CLAIM-2", rests_on=["THEORY-1"], uses=["THEORY-1#a"])
    text = read_page(site_builder(base).destination, "THEORY-1").text
    assert "CLAIM-1 Proposed unchecked Rests on part #b untestable" in text
    assert "CLAIM-2 Active unchecked Rests on the whole record part #a unchecked" in text
