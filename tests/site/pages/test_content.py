"""The content of the built pages, parsed without running scripts."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.support.site_output import find_broken_links, read_page
from tests.support.site_sample import PIXEL_PNG


@pytest.mark.parametrize(
    ("record_id", "verdict", "at_risk"),
    [
        ("THEORY-1", "partly supported", "false"),
        ("CLAIM-1", "unsupported", "false"),
        ("CLAIM-3", "unchecked", "true"),
        ("NOTE-1", "", "false"),
    ],
)
def test_record_page_has_one_element_with_verdict_attributes(
    site_directory, record_id, verdict, at_risk
):
    (element,) = read_page(site_directory, record_id).find_by_attribute("data-record")
    keys = ("record", "verdict", "stale", "at-risk")
    assert [element[f"data-{key}"] for key in keys] == [record_id, verdict, "false", at_risk]


def test_home_page_lists_failed_supported_and_unchecked_claims(site_directory):
    text = read_page(site_directory).text
    assert "2 of 5 claims put to the test" in text
    assert "“Growth”, predicted to be below 1, came out at 1.5 by exact calculation" in text
    failed_index, supported_index = text.index("What failed"), text.index("What held")
    assert (
        failed_index < text.index("Half is enough") < supported_index < text.index("Herd immunity")
    )
    assert "CLAIM-3 rests on CLAIM-1, which is unsupported" in text
    assert "What to check next Vaccinate half CLAIM-2 unchecked; 1 record rests on it" in text
    assert "Changed lately" in text and "Start the base" not in text


def test_record_page_shows_parts_source_history_and_prose(site_directory):
    html = read_page(site_directory, "THEORY-1")
    for phrase in (
        "1 of 2 parts tested · simulation (replication)",
        "Needs contact data.",
        "W. O. Kermack (1927). On epidemics",
        "immunity_stops_outbreaks accepted as supported",
        "A lone case may infect nobody.",
    ):
        assert phrase in html.text
    assert "private remark" not in html.text
    assert "math" in dict(html.tags)
    assert any(tag["class"] == "highlight" for tag in html.find_by_attribute("class"))
    (image,) = [tag for tag in html.find_by_attribute("alt") if tag["alt"] == "One pixel"]
    assert (site_directory / "THEORY-1" / image["src"]).read_bytes() == PIXEL_PNG


def test_record_page_shows_risk_path_and_backlinks(site_directory):
    assert "CLAIM-3 CLAIM-2 CLAIM-1 unsupported" in read_page(site_directory, "CLAIM-3").text
    assert "Mentioned in THEORY-1" in read_page(site_directory, "CLAIM-1").text


def test_live_numbers_match_check_data(site_directory):
    result = json.loads(
        (site_directory / "checks/immunity_stops_outbreaks/data.json").read_bytes()
    )["result"]
    expected = []
    for condition in (result["main"], *result["controls"]):
        estimate = condition["measures"]["dies_out"]
        expected.append(
            [pytest.approx(100 * estimate[key], abs=0.5) for key in ("estimate", "low", "high")]
        )
    displayed = re.findall(
        r" in ([\d.]+)% \(([\d.]+)% to ([\d.]+)%\)", read_page(site_directory, "THEORY-1").text
    )
    assert [list(map(float, numbers)) for numbers in displayed] == expected


def test_claims_table_has_verdict_column_after_strength(site_directory):
    text = read_page(site_directory, "NOTE-1").text.replace(" ", "")
    assert "strengthverdictsupport" in text
    assert "p(case|contact)strongsupported" in text
    assert "weakunsupported" in text
    assert "moderateunchecked" in text


def test_check_page_shows_result_and_reproduction_details(site_directory):
    text = read_page(site_directory, "checks/immunity_stops_outbreaks").text
    for phrase in (
        "so the prediction holds; the control, with “immune” set to 0, gave",
        "“immune” set to 0.",
        "128 simulated runs in 8 calls, from master seed 0",
        "numpy",
        "def immunity_stops_outbreaks(run, immune=0.8):",
        "predictive check --force immunity_stops_outbreaks",
        "accepted as supported Start the base",
    ):
        assert phrase in text


def test_authored_page_renders_math_and_id_links(site_directory):
    html = read_page(site_directory, "docs/guide")
    assert "math" in dict(html.tags)
    assert any(tag["href"] == "../../CLAIM-2/" for tag in html.find_by_attribute("href"))


def test_internal_links_resolve(site_directory):
    assert find_broken_links(site_directory) == []


def test_data_files_contain_records_and_verdicts(site_directory, sample_base):
    data = json.loads((site_directory / "base.json").read_bytes())
    assert {record["id"] for record in data["records"]} == set(sample_base.open_catalog().headers)
    assert [check["verdict"] for check in data["checks"]] == ["supported", "unsupported"]
    assert "unsupported" in "".join(
        ElementTree.parse(site_directory / "CLAIM-1/badge.svg").getroot().itertext()
    )
    assert "/CLAIM-1/" in "".join(
        ElementTree.parse(site_directory / "sitemap.xml").getroot().itertext()
    )


def test_output_contains_no_local_paths(site_directory, sample_base):
    directory_name = sample_base.root.name.encode()
    assert not [
        path
        for path in site_directory.rglob("*.*")
        if path.is_file() and directory_name in path.read_bytes()
    ]
