"""The search dialog and the filters in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.base import PROJECT
from tests.support.search_queries import (
    EXPECTED_RESULTS,
    assert_questions_answered,
    write_search_records,
)
from tests.support.site_filters import toggle_filter_option

TOUCH_PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=20_000)


def search_site(page, text):
    """Return the id and the missing words of each result for `text`."""
    status = page.locator(".md-search-result__meta")
    status.evaluate("node => node.textContent = ''")
    page.fill(".md-search__input", text)
    expect(status).to_contain_text("result")
    return page.locator(".hit").evaluate_all(
        """hits => hits.map(hit => [
            hit.pathname.split("/").at(-2),
            hit.querySelector(".missing-words")?.textContent.slice(9).split(", ") ?? [],
        ])"""
    )


def assert_no_serious_violation(page):
    violations = Axe().run(page).response["violations"]
    assert [item["id"] for item in violations if item["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth <= screen.width")


def test_search_ranks_partial_matches_and_names_missing_words(page_opener, base, site_builder):
    write_search_records(base)
    page = page_opener(site_builder(base).destination)
    for query, expected in EXPECTED_RESULTS.items():
        assert search_site(page, query) == [*map(list, expected.items())], query
    for incomplete_word in ("ferm", "fermentati"):
        assert search_site(page, incomplete_word) == [["CLAIM-6", []]]
    search_site(page, "steam oven xylophone")
    expect(page.locator(".md-search-result__meta")).to_contain_text("only some of the words")
    expect(page.locator(".hit mark")).to_have_text(["oven,"])


def test_search_excerpt_marks_omissions_and_omits_bare_ids(page_opener, base, site_builder):
    prose = "Reeds sway. " * 20
    base.write("records/claims/CLAIM-1.md", "---\ntitle: Herons wade\nstatus: Active\n---\n")
    base.write(
        "records/claims/CLAIM-2.md",
        f"---\ntitle: Marshes\nstatus: Active\n---\n{prose}Otters swim. {prose}",
    )
    page = page_opener(site_builder(base).destination)
    search_site(page, "herons")
    assert page.locator(".hit").inner_text().endswith("Herons wade")
    search_site(page, "otters")
    text = page.locator(".hit p:has(mark)").inner_text()
    assert text.startswith("… Reeds") and text.endswith("…")


def test_search_ignores_prefix_fallback_of_shard_without_word(
    page_opener, base, site_builder, monkeypatch
):
    monkeypatch.setattr("predictive.site.incremental.compute_shard_count", lambda *_: 3)
    base.write_record("CLAIM-1", "A xylophone.")
    for number in range(2, 12):
        base.write_record(f"CLAIM-{number}", "Solve for x.")
    site_directory = site_builder(base).destination
    assert (site_directory / "search" / "2").is_dir()
    assert search_site(page_opener(site_directory), "xylophone") == [["CLAIM-1", []]]


def test_search_answers_questions_on_shipped_site(page_opener):
    if not (site_directory := PROJECT / "build" / "site").is_dir():
        pytest.skip("the shipped site is not built; run `make site`")
    page = page_opener(site_directory)
    assert_questions_answered(lambda text: [name for name, _ in search_site(page, text)])


def test_search_filters_take_several_values_and_survive_navigation(page_opener, site_directory):
    page = page_opener(site_directory, "claims/?verdict=unchecked")
    search_site(page, "half immunity herd xylophone")
    toggle_filter_option(page.locator(".md-search"), "kind", "Check")
    expect(page.locator(".hit")).to_have_count(2)
    toggle_filter_option(page.locator(".md-search"), "kind", "Theory")
    expect(page.locator(".hit")).to_have_count(3)
    expect(page.locator(".hit [data-evidence=simulation]")).to_have_count(3)
    assert page.url.endswith("&search.kind=Check&search.kind=Theory")
    page.locator(".hit").first.click()
    page.wait_for_url(lambda url: "claims" not in url)
    page.go_back()
    expect(page.locator(".hit:visible")).to_have_count(3)
    page.click(".md-search [data-filter=verdict] button")
    assert_no_serious_violation(page)
    page.keyboard.press("Escape")
    expect(page.locator(".hit:visible")).to_have_count(3)
    page.keyboard.press("Escape")
    assert page.url.endswith("claims/?verdict=unchecked")


def test_listing_reads_several_values_from_url(page_opener, site_directory):
    page = page_opener(site_directory, "claims/?verdict=unsupported&verdict=Partly-Supported")
    id_cells = page.locator("[data-ready] td.is-label")
    expect(id_cells).to_have_text(["THEORY-1", "CLAIM-1"])
    expect(page.locator(".is-basis [data-evidence=simulation]")).to_have_count(2)
    page.goto("claims/?verdict=unsupported&verdict=unchecked&status=Proposed&status=Gone")
    expect(id_cells).to_have_text(["CLAIM-2"])
    expect(page.locator("[data-filter=status] button")).to_have_text("Status: Proposed, Gone")
    page.click("text=Clear")
    expect(id_cells).to_have_count(5)
    assert page.url.endswith("claims/")
    page.goto("checks/?flag=stale")
    expect(page.locator(".listing [role=status]")).to_have_text("0 of 2 checks")


def test_listing_filter_works_by_keyboard(page_opener, site_directory):
    page = page_opener(site_directory, "claims/")
    page.focus("[data-ready] [data-filter=verdict] button")
    for key in ("Enter", "Tab", "Space", "ArrowDown", "Enter", "Escape"):
        page.keyboard.press(key)
    assert page.url.endswith("?verdict=partly+supported&verdict=unsupported")
    expect(page.locator("[data-filter=verdict] button")).to_be_focused()
    expect(page.locator("[data-filter=verdict] [role=group]")).to_be_hidden()


def test_filters_work_by_touch(page_opener, site_directory):
    page = page_opener(site_directory, "claims/", color_scheme="dark", **TOUCH_PHONE)
    page.tap("[data-filter=basis] button")
    page.tap("[data-filter=basis] >> text=derivation")
    page.tap("[data-filter=basis] label >> text=replication")
    expect(page.locator("td.is-label")).to_have_count(2)
    assert_no_serious_violation(page)
    page.tap("h1")
    expect(page.locator("[data-filter=basis] [role=group]")).to_be_hidden()
    page.tap(".md-header__button[for=__search]")
    search_site(page, "half")
    page.tap(".md-search [data-filter=kind] button")
    page.tap(".md-search [data-filter=kind] label >> text=Check")
    expect(page.locator(".hit")).to_have_count(1)
