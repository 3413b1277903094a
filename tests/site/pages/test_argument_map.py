"""The data of the argument map."""

import json

import pytest

from predictive.site.argument_graph import get_shard_name
from tests.support.site_map import write_argument
from tests.support.site_output import snapshot_directory


def read_nodes(site_directory):
    shards = (site_directory / "map" / "nodes").iterdir()
    return {key: node for shard in shards for key, node in json.loads(shard.read_bytes()).items()}


def list_links(node, direction):
    groups = node.get(direction, [])
    return [(group["role"], key, label) for group in groups for key, label, _ in group["links"]]


def test_map_takes_roles_from_schema(base, site_builder):
    write_argument(base)
    nodes = read_nodes(site_builder(base).destination)
    assert list_links(nodes["CLAIM-1"], "in") == [
        ("objection", "CLAIM-3", "objects to"),
        ("objection", "CLAIM-4", "Casts doubt on (does not stand)"),
        ("premise", "THEORY-1#wind", "premise of"),
        ("premise", "CLAIM-2", "needed by"),
        ("support", "CLAIM-5", "echoes"),
        ("other", "CLAIM-8", "illustrates"),
    ]
    assert list_links(nodes["THEORY-1"], "out") == [("premise", "CLAIM-1", "rests on #wind")]
    assert list_links(nodes["THEORY-1#wind"], "in") == [
        ("part", "THEORY-1", "the whole of"),
        ("check", "THEORY-1@bears_wind", "tests"),
    ]
    assert list_links(nodes["LIT-1"], "out") == [("source", "THEORY-1", "source")]
    assert list_links(nodes["CLAIM-9"], "in") == [("objection", "CLAIM-8", "rivals")]
    assert ("objection", "CLAIM-9", "rivals") in list_links(nodes["CLAIM-8"], "in")
    assert nodes["CLAIM-1"]["flags"] == ["at risk", "contested"]
    assert nodes["CLAIM-1"]["risk"].startswith("It rests on THEORY-1#wind, which is unsupported")
    check = nodes["THEORY-1@bears_wind"]
    assert (check["verdict"], check["state"]) == ("unsupported", "not accepted")
    for node in nodes.values():
        links = list_links(node, "in") + list_links(node, "out")
        assert {key for _, key, _ in links} <= nodes.keys()


def test_map_lists_failed_premises_first_and_retired_objections_last(base, site_builder):
    base.write_record("CLAIM-1", rests_on=["CLAIM-2", "CLAIM-3", "CLAIM-4"])
    base.write_record("CLAIM-2", objects_to=["CLAIM-5"])
    base.write_record("CLAIM-3", rests_on=["CLAIM-4"])
    base.write_record("CLAIM-4", status="Rejected", objects_to=["CLAIM-5"])
    base.write_record("CLAIM-5", objected_by=["CLAIM-6"])
    base.write_record("CLAIM-6")
    nodes = read_nodes(site_builder(base).destination)
    for key, numbers in [("CLAIM-1", "432"), ("CLAIM-5", "264")]:
        assert [link[1][-1] for link in list_links(nodes[key], "in")] == list(numbers)


def test_map_shows_routes_and_objections_of_luria_base(luria_site):
    nodes = read_nodes(luria_site)
    assert list_links(nodes["SOTA-003"], "in") == [
        ("premise", "ARG-001", "concludes (lost)"),
        ("premise", "ARG-002", "concludes (sound)"),
    ]
    assert list_links(nodes["SOTA-001"], "in") == [("objection", "SOTA-005", "objects to")]


def test_map_links_phenomenon_to_checks(evidence_site):
    links = [link for node in read_nodes(evidence_site).values() for link in list_links(node, "in")]
    assert ("check", "THEORY-1@pitch_rises[THEORY-1#noise]", "tries to explain") in links


def test_map_omits_private_records_and_comments(base, site_builder):
    write_argument(base)
    base.run_git("init")
    base.write(".gitignore", "records/claims/CLAIM-3.md\nchecks/bridge.py\n")
    content = b"".join(snapshot_directory(site_builder(base).destination / "map").values())
    assert b"Its twin stands" in content
    for text in (b"CLAIM-3", b"Rust", b"bears_", b"private remark"):
        assert text not in content


def test_map_changes_one_shard_after_title_edit(base, site_builder):
    for number in (1, 60, 120):
        base.write_record(f"CLAIM-{number}", rests_on=["CLAIM-1"] * (number > 1))
    before = snapshot_directory(site_builder(base).destination / "map" / "nodes")
    base.write_record("CLAIM-60", title="Reworded", rests_on=["CLAIM-1"])
    after = snapshot_directory(site_builder(base).destination / "map" / "nodes")
    assert [name for name in after if after[name] != before[name]] == ["CLAIM-1.json"]


@pytest.mark.parametrize(
    ("record_id", "expected"),
    [("CLAIM-049", "CLAIM-0"), ("CLAIM-50", "CLAIM-1"), ("LIT-tmpk3x9a", "LIT-tmpk")],
)
def test_get_shard_name_groups_neighboring_ids(record_id, expected):
    assert get_shard_name(record_id) == expected
