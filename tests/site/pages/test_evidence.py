"""The pages of data checks, published values, rival models and each kind of interval."""

import json

import pytest

from tests.support.site_output import find_broken_links, read_page

RIVAL_URL = "checks/pitch_rises[THEORY-1#noise]"


def read_prose(site_directory, url):
    """Return the visible text of a page, without the listing of its source code."""
    html = read_page(site_directory, url)
    return html.remove_elements("script", "pre").text


@pytest.mark.parametrize(
    ("url", "phrase"),
    [
        ("checks/city_birds_sing_higher", "1.33 on average across 151 birds (95% interval: 1."),
        ("checks/city_birds_sing_higher", "It needs no control"),
        ("checks/city_birds_sing_higher", "slope: a 95% interval from the author's own analysis"),
        ("CLAIM-1", "An outcome rarer than 1 in 41 birds could have been missed"),
        ("CLAIM-4", "Student's t, on the author's assumption"),
        ("CLAIM-4", "2 calls, too few calls to measure independence"),
        ("checks/tutor_helps", "Delay: the median is predicted below 3"),
        ("checks/tutor_helps", "40 simulated runs in 2 calls"),
        ("checks/song_stays_local", "or more), so the prediction fails"),
        ("checks/song_stays_local", "2.5 (no interval)"),
        ("checks/syllable_table", "Failed to replicate"),
        ("checks/syllable_table", "differed in 1 of 6 cells"),
        ("checks/syllable_table", "Control (offset: 3): differed in 6 of 6 cells"),
        ("checks/song_is_learned", "% of our runs are at least as extreme"),
        (RIVAL_URL, "the rival model of THEORY-2 gave −"),
        (RIVAL_URL, "Pitch rises (THEORY-2) unsupported"),
        (RIVAL_URL, "check --force 'pitch_rises[THEORY-1#noise]'"),
        ("THEORY-1", "What was observed: supported What its models do: supported"),
        ("THEORY-2", "Tested against CLAIM-1 City birds sing higher · Pitch rises unsupported"),
    ],
)
def test_page_describes_evidence(evidence_site, url, phrase):
    assert phrase in read_prose(evidence_site, url)


@pytest.mark.parametrize("url", ["checks/city_birds_sing_higher", "CLAIM-1"])
def test_data_check_pages_mention_no_seeds_or_simulation(evidence_site, url):
    text = read_prose(evidence_site, url).lower()
    assert "seed" not in text and "simulation" not in text


@pytest.mark.parametrize("url", ["checks/song_stays_local", "CLAIM-5"])
def test_failed_prediction_is_not_called_failed_replication(evidence_site, url):
    assert "to replicate" not in read_prose(evidence_site, url)


def test_home_page_calls_only_failed_matches_failed_replication(evidence_site):
    assert read_prose(evidence_site, "").count("Failed to replicate") == 1


def test_independence_caveat_is_absent_with_eight_calls(evidence_site):
    assert "too few calls" not in read_prose(evidence_site, RIVAL_URL)


def test_interval_method_mentions_widening_only_with_enough_calls(evidence_site):
    assert "widened if the 8 batches of runs" in read_prose(evidence_site, RIVAL_URL)
    assert "widened" not in read_prose(evidence_site, "checks/tutor_helps")


def test_control_on_bound_is_shown_as_failing(evidence_site):
    html = read_page(evidence_site, "checks/tutor_helps")
    bars = [tag for tag in html.find_by_attribute("data-run") if tag["data-run"] == "control"]
    assert [bar["data-position"] for bar in bars] == ["undecided", "outside"]
    assert html.text.count(") fails") == 2


def test_comparison_marks_differing_cell_and_links_source(evidence_site):
    html = read_page(evidence_site, "checks/syllable_table")
    positions = [tag["data-position"] for tag in html.find_by_attribute("data-position")]
    assert positions == ["inside"] * 5 + ["outside"]
    assert "../../LIT-1/" in [tag["href"] for tag in html.find_by_attribute("href")]


def test_phenomena_page_has_cell_for_each_rival(evidence_site):
    html = read_page(evidence_site, "phenomena")
    cells = html.find_by_attribute("data-phenomenon")
    assert len(cells) == 2 and html.text.count("unsupported") == 1
    assert html.find_by_attribute("data-optional")[0]["aria-current"] == "true"


def test_navigation_omits_phenomena_without_any(site_directory):
    for url in ("", "docs/guide"):
        assert "Phenomena" not in read_page(site_directory, url).text


def test_live_number_accepts_rival_name(evidence_site):
    data = json.loads((evidence_site / RIVAL_URL / "data.json").read_bytes())
    estimate = data["result"]["main"]["measures"]["shift"]["estimate"]
    assert f"The model gives {estimate:.2f} (" in read_prose(evidence_site, "CLAIM-1")


def test_internal_links_resolve(evidence_site):
    assert find_broken_links(evidence_site) == []
