"""The site in Chromium. `page_opener` fails a test on console errors and external requests."""

import os
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import predictive
from tests.support.base import PROJECT, TemporaryBase
from tests.support.site_filters import toggle_filter_option

CHECK_URL = "checks/immunity_stops_outbreaks/"
PHONE_VIEWPORT = {"width": 375, "height": 700}
# The full corpus takes a minute. Set PREDICTIVE_CORPUS=12000 to test it.
CORPUS_SIZE = int(os.environ.get("PREDICTIVE_CORPUS", 300))

expect.set_options(timeout=20_000)


def enter_search_query(page, text):
    page.click(".md-search__input")
    page.fill(".md-search__input", text)
    return page.locator(".hit")


def assert_page_accessible(page, url):
    page.goto(url)
    # On a static host, the explorer of a check that has no sweep stays hidden.
    pending_form = "form[hidden]:not(.explorer-panel), form[hidden].has-points"
    expect(page.locator(f".plot:empty, {pending_form}")).to_have_count(0)
    violations = Axe().run(page).response["violations"]
    assert [
        violation["id"]
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ] == [], url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), url


def test_record_page_previews_links_and_navigates_graph(page_opener, site_directory):
    page = page_opener(site_directory)
    page.click(".claim >> text=Herd immunity")
    expect(page.locator(".preview")).to_be_attached()
    page.hover("p a.ref:text('CLAIM-1')")
    expect(page.locator(".preview")).to_contain_text("Half is enoughunsupported")
    page.click(".graph .above a")
    expect(page.locator("h1")).to_have_text("Half is enough")
    page.click(".graph .below a")
    expect(page.locator(".part:target")).to_contain_text("outbreaks die out")


def test_listing_stores_filters_and_sort_order_in_url(page_opener, site_directory):
    page = page_opener(site_directory, "claims/")
    id_cells = page.locator("td.is-label")
    toggle_filter_option(page, "verdict", "unchecked")
    toggle_filter_option(page, "status", "Active")
    page.click("th >> text=Id")
    page.click("th >> text=Id")
    expect(id_cells).to_have_text(["CLAIM-4", "CLAIM-3"])
    assert page.url.endswith("?verdict=unchecked&status=Active&sort=-label")
    page.reload()
    expect(id_cells).to_have_text(["CLAIM-4", "CLAIM-3"])
    page.goto("claims/?kind=theory&tag=herd&basis=replication")
    expect(id_cells).to_have_text(["THEORY-1"])


def test_listing_filters_by_facet_with_declared_labels(page_opener, luria_site):
    page = page_opener(luria_site, "claims/")
    id_cells = page.locator("td.is-label")
    toggle_filter_option(page, "line", "The crust")
    expect(id_cells).to_have_text(["SOTA-001", "SOTA-003"])
    assert page.url.endswith("?line=crust")
    for query, record_id in [("field.kind=loaf", "SOTA-001"), ("status=Rejected", "SOTA-002")]:
        page.goto(f"records/?{query}")
        expect(id_cells).to_have_text([record_id])
    expect(page.locator("td.is-status")).to_contain_text("Attic")


def test_search_covers_journals_and_history_notes(page_opener, luria_site):
    page = page_opener(luria_site)
    expect(enter_search_query(page, "baguettes")).to_contain_text(["SOTA-003"])
    enter_search_query(page, "pumpernickel").filter(has_text="Oven log").click()
    expect(page.locator("h1")).to_have_text("First bake")
    for url in ("worklist/", "SOTA-001/", "journals/oven/"):
        assert_page_accessible(page, url)


def test_search_supports_excerpts_filters_and_ids(page_opener, site_directory):
    page = page_opener(site_directory, "CLAIM-2/")
    expect(enter_search_query(page, "lighthouse").locator("mark")).to_have_text(["lighthouse."])
    expect(enter_search_query(page, "aqueduct")).to_contain_text(["Guide"])
    expect(enter_search_query(page, "claim 1").first).to_contain_text("Half is enough")
    hits = enter_search_query(page, "half")
    toggle_filter_option(page, "kind", "Check")
    expect(hits).to_have_count(1)
    hits.click()
    expect(page.locator(".eyebrow")).to_contain_text("half_is_enough")


def test_scripts_show_state_beside_verdict(page_opener, sample_copy, site_builder):
    sample_copy.write_record("CLAIM-1", title="A third is enough")
    page = page_opener(site_builder(sample_copy).destination, "claims/?flag=stale")
    expected = re.compile("unsupported stale")
    expect(page.locator("[data-ready] td.is-verdict")).to_have_text([expected])
    for query in ("claim 1", "third"):
        expect(enter_search_query(page, query).first).to_contain_text(expected)
    page.goto("THEORY-1/")
    page.hover("p a.ref:text('CLAIM-1')")
    expect(page.locator(".preview")).to_contain_text(expected)
    for url in (".", "THEORY-1/"):
        assert_page_accessible(page, url)


def test_search_finds_word_inside_chinese_sentence(page_opener, base, site_builder):
    base.write_record("CLAIM-1", "我们认为习惯的形成依赖于Dirichlet先验。")
    base.write_record("CLAIM-2", "惯性使人学习。")
    page = page_opener(site_builder(base).destination)
    expect(enter_search_query(page, "习惯")).to_contain_text(["我们认为习惯的形成"])
    expect(page.locator(".hit")).to_have_count(1)
    expect(enter_search_query(page, "学习")).to_contain_text(["CLAIM-2"])
    expect(enter_search_query(page, "dirichlet 形成")).to_contain_text(["CLAIM-1"])


def test_evidence_pages_are_accessible_and_plot_scatter(page_opener, evidence_site):
    page = page_opener(evidence_site, viewport=PHONE_VIEWPORT)
    for url in ("checks/syllable_table/", "phenomena/", "checks/city_birds_sing_higher/"):
        assert_page_accessible(page, url)
    expect(page.locator(".plot .mark-symbol.role-mark path")).to_have_count(151)
    page.goto("checks/")
    page.click("[data-ready] >> text=Pitch rises (THEORY-1#noise)")
    expect(page.locator(".eyebrow")).to_contain_text("pitch_rises[THEORY-1#noise]")


def test_plots_show_tooltips_on_hover(page_opener, site_directory):
    page = page_opener(site_directory, CHECK_URL)
    expect(page.locator(".plot svg.marks")).to_have_count(3)
    page.locator(".plot").first.hover()
    expect(page.locator(".plot-readout:not(:empty)")).to_contain_text("generation")
    expect(page.locator(".maps")).to_contain_text("defaults")
    expect(page.locator(".maps")).to_contain_text("stops holding")


def test_sweep_plot_shades_only_predicted_region(page_opener, base):
    base.write_record("CLAIM-1", title="Small when $x^2 < 1$ <b>")
    base.write(
        "checks/small.py",
        "from predictive import below, check\n"
        "@check('CLAIM-1', predicts={'y': below(0.2)}, control={'x': 1}, vary={'x': (0.0, 1.0)},"
        " exact=True)\ndef small(run, x=0.1):\n    return {'y': x}\n",
    )
    page = page_opener(
        predictive.open(base.root).build(jobs=1).destination,
        "checks/small/",
    )
    band = page.locator(".maps .mark-rect path").bounding_box()
    assert 0.1 < band["height"] / page.locator(".maps svg.marks").bounding_box()["height"] < 0.4
    page.goto("claims/")
    expect(page.locator("[data-ready] td.is-title msup")).to_be_visible()
    expect(page.locator("td.is-title")).to_contain_text("<b>")


def test_pages_execute_no_script_from_base(page_opener, site_directory):
    page = page_opener(site_directory, "checks/half_is_enough/")
    expect(page.locator(".plot svg.marks")).to_have_count(5)
    page.locator(".plot .mark-rect path").first.hover(force=True)
    expect(page.locator(".plot-readout:not(:empty)")).to_contain_text("<script>")
    for url in ("", "records/", "CLAIM-1/", "CLAIM-4/"):
        assert page.evaluate("window.hacked") is None
        page.goto(url or ".", wait_until="networkidle")
    expect(enter_search_query(page, "hacked").first).to_contain_text("<script>")
    assert page.evaluate("window.hacked") is None


def test_verdicts_display_without_javascript(page_opener, site_directory):
    page = page_opener(site_directory, "claims/", java_script_enabled=False)
    page.click("text=Half is enough")
    expect(page.locator("[data-record] .verdict")).to_have_text("unsupported")
    expect(page.locator(".gauge")).to_be_visible()


@pytest.mark.parametrize(
    "context_options",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE_VIEWPORT}],
)
def test_pages_are_accessible_and_fit_viewport(page_opener, site_directory, context_options):
    page = page_opener(site_directory, **context_options)
    for url in (".", "claims/", "THEORY-1/", "NOTE-1/", "CLAIM-2/", CHECK_URL, "docs/guide/"):
        assert_page_accessible(page, url)


def test_shipped_site_is_accessible_and_interactive(page_opener):
    if not (site_directory := PROJECT / "build" / "site").is_dir():
        pytest.skip("the shipped site is not built; run `make site`")
    page = page_opener(site_directory, viewport=PHONE_VIEWPORT)
    for url in (".", "claims/", "NOTE-1138/", "docs/tutorial/", "checks/habit_emerges/"):
        assert_page_accessible(page, url)
    page.set_viewport_size({"width": 1300, "height": 900})
    page.locator(".plot").first.hover()
    expect(page.locator(".plot-readout:not(:empty)")).to_contain_text("trial")
    enter_search_query(page, "theory 923").first.click()
    expect(page.locator("[data-record=THEORY-923]")).to_have_attribute("data-verdict", "supported")
    page.click(".graph .above a >> nth=0")
    expect(page.locator(".graph .below")).to_contain_text("THEORY-923")


def test_corpus_site_filters_and_searches_across_shards(page_opener, corpus):
    base = TemporaryBase(corpus(CORPUS_SIZE))
    catalog = base.open_catalog()
    last_header = list(catalog.headers.values())[-1]
    page = page_opener(predictive.open(base.root).build().destination, "records/")
    expect(page.locator(".listing form")).to_be_visible()
    assert page.locator("tbody tr").count() <= 200
    page.fill("[name=q]", last_header.id)
    expect(page.locator("td.is-label").first).to_have_text(last_header.id)
    expect(enter_search_query(page, last_header.id.lower()).first).to_contain_text(last_header.id)
    enter_search_query(page, "the")
    result_count_label = page.locator(".md-search-result__meta").filter(has_text="results")
    page.wait_for_function("/\\d{3} results/.test(document.body.textContent)")
    assert int(result_count_label.inner_text().split()[0].replace(",", "")) > 0.9 * CORPUS_SIZE
