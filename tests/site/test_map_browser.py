"""The argument map in Chromium, by mouse, keyboard and touch."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import predictive
from tests.support.base import TemporaryBase
from tests.support.site_map import write_argument, write_hub_and_chain

PHONE = {"viewport": {"width": 375, "height": 600}, "has_touch": True, "is_mobile": True}
COLLAPSED_URL = "map/?id=CLAIM-1#open="


@pytest.fixture(scope="module")
def map_site(tmp_path_factory):
    base = TemporaryBase(tmp_path_factory.mktemp("bridges"))
    write_argument(base)
    write_hub_and_chain(base)
    assert predictive.open(base.root).accept(jobs=1).passed
    result = predictive.open(base.root).build(jobs=1)
    assert list(result.iter_errors()) == []
    return result.destination


@pytest.fixture
def map_opener(page_opener, map_site):
    def open_map(url, **options):
        page = page_opener(map_site, url, **options)
        wait_until_drawn(page)
        return page

    return open_map


def wait_until_drawn(page):
    page.wait_for_selector(".map[aria-busy=false]", state="attached")


def locate_card(page, key):
    return page.locator(f".is-node[data-key='{key}']")


def test_map_fits_four_columns_on_laptop(map_opener):
    page = map_opener("map/?id=CLAIM-1", viewport={"width": 1280, "height": 900})
    assert page.locator(".map-viewport").evaluate("e => e.scrollWidth - e.clientWidth") <= 1


def test_map_opens_from_record_page_with_reasons_on_left(page_opener, map_site):
    page = page_opener(map_site, "CLAIM-1/")
    page.click("text=Map of the argument")
    wait_until_drawn(page)
    keys = ["THEORY-1@bears_wind", "THEORY-1#wind", "CLAIM-1", "CLAIM-6"]
    lefts = [locate_card(page, key).bounding_box()["x"] for key in keys]
    assert lefts == sorted(set(lefts))
    expect(locate_card(page, "THEORY-1#wind")).to_contain_text("It bears a gale. unsupported")
    expect(locate_card(page, "CLAIM-6")).to_contain_text("at risk")
    expect(locate_card(page, "CLAIM-2")).to_contain_text("<img src=x")
    expect(page.locator(".map-statement em")).to_have_text("safe")
    expect(page.locator(".map-statement math")).to_be_visible()
    expect(page.locator(".map-details")).to_contain_text("It rests on THEORY-1#wind")


def test_map_expands_collapses_and_restores_state_from_url(map_opener):
    page = map_opener(COLLAPSED_URL)
    objection, reply = locate_card(page, "CLAIM-3"), locate_card(page, "CLAIM-7")
    expect(reply).to_have_count(0)
    objection.click()
    expect(reply).to_be_in_viewport()
    expect(page.locator(".map-details")).to_contain_text("objects to CLAIM-1")
    page.uncheck("[name=premise]")
    expect(locate_card(page, "CLAIM-6")).to_have_count(0)

    page.reload()
    expect(reply).to_be_visible()
    expect(objection).to_have_attribute("aria-current", "true")
    expect(locate_card(page, "CLAIM-6")).to_have_count(0)
    objection.click()
    expect(reply).to_have_count(0)

    page.click("text=Centre the map here")
    expect(page.locator("[data-side=root]")).to_contain_text("Rust was seen")
    page.go_back()
    expect(page.locator("[data-side=root]")).to_contain_text("The bridge is safe")
    page.click("text=Open its page")
    expect(page.locator("h1")).to_have_text("Rust was seen")


def test_map_ends_cycles_and_repeats_at_links_to_first_card(map_opener):
    page = map_opener(COLLAPSED_URL)
    page.click("text=Expand all")
    expect(page.locator(".is-repeat[data-side=in]")).to_have_text(
        [re.compile("CLAIM-3.*Cycle"), re.compile("CLAIM-2.*Repeat")]
    )
    page.click(".is-repeat[data-key=CLAIM-2]")
    expect(locate_card(page, "CLAIM-2")).to_be_focused()


def test_map_works_by_keyboard_alone(map_opener):
    page = map_opener(COLLAPSED_URL)
    page.focus("[data-action=fit]")
    page.keyboard.press("Tab")
    expect(locate_card(page, "CLAIM-1")).to_be_focused()
    for keys, expected_key in [
        (["ArrowRight"], "CLAIM-6"),
        (["Home", "ArrowLeft", *["ArrowUp"] * 5], "CLAIM-3"),
        (["Enter", "ArrowLeft"], "CLAIM-7"),
        (["ArrowRight", "ArrowDown"], "CLAIM-4"),
    ]:
        for key in keys:
            page.keyboard.press(key)
            wait_until_drawn(page)
        expect(page.locator(".map-card:focus")).to_have_attribute("data-key", expected_key)
    page.keyboard.press("c")
    expect(page.locator("[data-side=root]:focus")).to_contain_text("It sways")


def test_map_pans_zooms_and_fits(map_opener):
    page = map_opener("map/?id=CLAIM-1")
    root = locate_card(page, "CLAIM-1")
    width = root.bounding_box()["width"]
    for _ in range(3):
        page.click("[data-action=zoomIn]")
    before = root.bounding_box()
    assert before["width"] == pytest.approx(width * 1.25**3, abs=1)
    page.mouse.move(500, 400)
    page.mouse.down()
    page.mouse.move(560, 400, steps=3)
    page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=2)
    expect(root).to_have_attribute("aria-current", "true")
    page.click("[data-action=fit]")
    for card in page.locator(".map-item").all():
        expect(card).to_be_in_viewport(ratio=0.99)


def test_map_pages_through_hub_with_bounded_requests(map_opener):
    page = map_opener("map/?id=claim 1000#open=")
    assert page.evaluate(
        "performance.getEntriesByType('resource').filter(e => e.name.endsWith('.json')).length"
    ) in (1, 2)
    page.click("text=506 more resting on it")
    expect(page.locator(".map-card")).to_have_count(21)
    page.click("text=490 more resting on it")
    expect(locate_card(page, "CLAIM-1021")).to_be_attached()
    page.select_option(".map-details select", "501 to 510")
    expect(locate_card(page, "CLAIM-1510")).to_be_attached()
    page.reload()
    expect(page.locator(".map-pager")).to_have_text(["500 earlier resting on it"])
    expect(page.locator(".map-card")).to_have_count(11)
    page.locator(".map-pager").focus()
    page.keyboard.press("Enter")
    page.select_option(".map-details select", "1 to 20")
    page.click("text=Show fewer")
    expect(page.locator(".map-card")).to_have_count(5)


def test_map_stops_expanding_long_chain_and_says_so(map_opener):
    page = map_opener("map/?id=CLAIM-1001#hide=premise")
    page.click("text=Expand all")
    expect(page.locator(".map-status")).to_contain_text("nearest 150 cards", timeout=20_000)
    locate_card(page, "CLAIM-1150").click()
    expect(locate_card(page, "CLAIM-1151")).to_be_in_viewport()


def test_map_reports_unknown_id_and_retries_failed_request(map_opener):
    page = map_opener("map/?id=CLAIM-44")
    expect(page.locator(".map-status")).to_have_text("There is no record with the id CLAIM-44.")
    expect(page.locator(".map-outlines")).to_be_visible()
    page.fill(".map-form input", "claim-06")
    page.keyboard.press("Enter")
    expect(page.locator("[data-side=root]")).to_contain_text("Open it")
    page.route("**/LIT-0.json", lambda route: route.fulfill(body="<html>"), times=1)
    page.click("text=Expand all")
    expect(page.locator(".map-status")).to_contain_text("could not be loaded")
    page.click("text=Expand all")
    expect(locate_card(page, "LIT-1")).to_be_attached()


def test_map_lets_page_scroll_and_expands_by_touch(map_opener):
    page = map_opener(COLLAPSED_URL, **PHONE)
    session = page.context.new_cdp_session(page)
    for index, event_type in enumerate(["touchStart", *["touchMove"] * 10, "touchEnd"]):
        points = [] if event_type == "touchEnd" else [{"x": 150, "y": 550 - 20 * index}]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})
        page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_function("scrollY > 100")
    locate_card(page, "CLAIM-3").tap()
    expect(locate_card(page, "CLAIM-7")).to_be_in_viewport()
    expect(page.locator(".map-details h2")).to_be_in_viewport()
    page.tap("[data-action=closeDetails]")
    expect(page.locator(".map-details")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, {"color_scheme": "dark"} | PHONE])
def test_map_has_no_serious_accessibility_finding(map_opener, options):
    page = map_opener("map/?id=CLAIM-1", **options)
    locate_card(page, "THEORY-1#wind").click()
    for url in (None, "map/"):
        if url:
            page.goto(url)
        violations = Axe().run(page).response["violations"]
        assert [item for item in violations if item["impact"] in ("serious", "critical")] == []


def test_map_page_is_an_outline_without_javascript(page_opener, map_site):
    page = page_opener(map_site, "map/?id=CLAIM-1", java_script_enabled=False)
    expect(page.locator(".map-outlines h2").first).to_contain_text("The bridge is safe")
    expect(page.locator(".group").first).to_contain_text("Objections CLAIM-3 Rust was seen")
    expect(page.locator(".map-form")).to_be_hidden()
