"""The explorer in Chromium, on a static host and under `serve`."""

import json
import re
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import serve_directory
from tests.support.site_server import run_site_server

BRIDGE_URL = "checks/bridge_stands/"
DECK_URL = "checks/deck_has_margin/"
PHONE_VIEWPORT = {"width": 375, "height": 700}

expect.set_options(timeout=20_000)


def get_status(page):
    return page.locator(".explorer-status .line:visible")


def get_slider(page, name):
    return page.locator(f"[type=range][name={name}]:visible")


def get_slider_position(slider, fraction):
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    return box["x"] + 10 + fraction * (box["width"] - 20), box["y"] + box["height"] / 2


def expect_exploring(page, verdict):
    expect(get_status(page)).to_contain_text(re.compile(rf"^{verdict}\s+Exploring"))
    expect(page.locator(".explorer[aria-busy]")).to_have_count(0)


@contextmanager
def open_page(browser, url, **options):
    """Yield a page that, unlike those of `page_opener`, may log a failed request."""
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.goto(url)
        yield page


def test_slider_keeps_its_stop_if_input_follows_mouseup(page_opener, explorer_site):
    page = page_opener(explorer_site, BRIDGE_URL)
    slider = get_slider(page, "load")
    # Firefox ends a drag with this sequence.
    slider.evaluate("""range => {
      for (const type of ["pointerdown", "input", "mouseup", "input"]) {
        if (type === "input") range.value = 81;
        range.dispatchEvent(new Event(type));
      }
    }""")
    expect(page).to_have_url(re.compile(r"\?load=80$"))
    expect(slider).to_have_value("80")


def test_slider_changes_verdict_gauges_and_plots_by_mouse(page_opener, explorer_site):
    page = page_opener(explorer_site, BRIDGE_URL)
    expect(get_status(page)).to_contain_text("This is the accepted setting")
    plots = page.locator(".explorer .plot")
    expect(plots.locator("svg.marks")).to_have_count(2)
    lines = plots.locator(".mark-line path")
    paths = [lines.nth(index).get_attribute("d") for index in range(2)]
    ticks = plots.first.locator(".role-axis-label text").all_text_contents()

    slider = page.get_by_role("slider", name="Load in tonnes")
    page.mouse.move(*get_slider_position(slider, 0.2))
    page.mouse.down()
    page.mouse.move(*get_slider_position(slider, 0.41), steps=4)
    expect(slider).to_have_value("40")
    expect_exploring(page, "supported")
    expect(lines.first).not_to_have_attribute("d", paths[0])
    expect(lines.last).not_to_have_attribute("d", paths[1])
    assert plots.first.locator(".role-axis-label text").all_text_contents() == ticks
    page.mouse.move(*get_slider_position(slider, 0.81), steps=4)
    page.mouse.up()

    expect_exploring(page, "unsupported")
    expect(page).to_have_url(re.compile(r"\?load=80$"))
    expect(page.locator(".explorer .bar")).to_have_count(2)
    expect(page.locator(".explorer .bar").first).to_have_attribute("data-position", "outside")
    expect(page.locator(".explorer-notes")).to_contain_text("64 simulated runs, not all 256")
    expect(page.locator(".explorer-announcement")).to_contain_text("Exploring: unsupported")
    expect(page.locator(".outcome .verdict")).to_have_text("supported")


def test_url_restores_setting_after_reload_and_back(page_opener, explorer_site):
    page = page_opener(explorer_site, f"{BRIDGE_URL}?from=mail&load=80")
    expect_exploring(page, "unsupported")
    page.get_by_role("button", name="Back to the accepted setting").click()
    expect(get_status(page)).not_to_contain_text("Exploring")
    expect(get_slider(page, "load")).to_be_focused()
    assert page.url.endswith("?from=mail")
    page.go_back()
    expect_exploring(page, "unsupported")
    page.reload()
    expect_exploring(page, "unsupported")
    expect(get_slider(page, "load")).to_have_value("80")


@pytest.mark.parametrize(
    ("text", "message", "value"),
    [
        ("<i>", "“<i>”, which is ignored: it must be a whole number from 0 to 100", "20"),
        ("101", "which is ignored", "20"),
        ("", "which is ignored", "20"),
        ("91", "No result is stored for load = 91", "90"),
    ],
)
def test_url_with_unavailable_value_is_explained(page_opener, explorer_site, text, message, value):
    page = page_opener(explorer_site, f"{BRIDGE_URL}?load={text}")
    expect(page.locator(".explorer-message")).to_contain_text(message)
    expect(get_slider(page, "load")).to_have_value(value)


def test_keyboard_reaches_only_stored_points_on_three_axes(page_opener, explorer_site):
    page = page_opener(explorer_site, DECK_URL)
    config = json.loads(page.locator(".explorer").get_attribute("data-explorer"))
    verdicts = {tuple(point["setting"]): point["verdict"] for point in config["points"]}
    visited = set()
    for name, key in [
        ("deck", "End"),
        ("tied", "Home"),
        ("depth", "Home"),
        ("depth", "ArrowRight"),
        ("deck", "ArrowRight"),
        ("depth", "End"),
        ("depth", "ArrowLeft"),
    ]:
        get_slider(page, name).press(key)
        sliders = page.get_by_role("slider")
        setting = tuple(sliders.evaluate_all("all => all.map((input) => input.valueAsNumber)"))
        expect_exploring(page, verdicts[setting])
        visited.add(setting)
    assert len(visited) == 7


def test_listed_values_are_text_in_url_slider_and_heading(page_opener, explorer_site):
    page = page_opener(explorer_site, f"{DECK_URL}?deck=None")
    expect(get_slider(page, "deck")).to_have_attribute("aria-valuetext", "none")
    get_slider(page, "deck").press("ArrowLeft")
    expect(page.locator(".explorer h3").first).to_have_text("Margin of <b>wood</b>")
    assert page.url.endswith("?deck=%3Cb%3Ewood%3C%2Fb%3E")
    get_slider(page, "deck").press("ArrowLeft")
    expect(get_status(page)).to_contain_text("This is the accepted setting")


def test_slider_follows_touch_on_phone(page_opener, explorer_site):
    page = page_opener(explorer_site, BRIDGE_URL, viewport=PHONE_VIEWPORT, has_touch=True)
    slider, session = get_slider(page, "load"), page.context.new_cdp_session(page)
    for event_type, fraction in [("Start", 0.2), ("Move", 0.5), ("Move", 0.7), ("Move", 0.9)]:
        x, y = get_slider_position(slider, fraction)
        event = {"type": f"touch{event_type}", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", event)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page).to_have_url(re.compile(r"\?load=90$"))
    expect_exploring(page, "unsupported")
    page.touchscreen.tap(*get_slider_position(slider, 0.3))
    expect(page).to_have_url(re.compile(r"\?load=30$"))
    page.get_by_text("Every setting tried").tap()
    assert get_status(page).bounding_box()["height"] < 40  # one line
    assert page.locator(".settings").bounding_box()["width"] <= PHONE_VIEWPORT["width"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_slow_reply_does_not_replace_newer_one(page_opener, explorer_site):
    page = page_opener(explorer_site, BRIDGE_URL)
    config = json.loads(page.locator(".explorer").get_attribute("data-explorer"))
    [file] = [point["file"] for point in config["points"] if point["setting"] == [100]]
    held_routes = []
    page.route(f"**/{file}", lambda route: held_routes.append(route))
    get_slider(page, "load").press("End")
    expect(page.locator(".explorer-progress")).to_be_visible()
    get_slider(page, "load").fill("40")
    expect_exploring(page, "supported")
    with page.expect_request_finished(lambda request: request.url.endswith(file)):
        held_routes[0].continue_()
    page.evaluate("new Promise((resolve) => setTimeout(resolve, 100))")
    expect_exploring(page, "supported")


def test_failed_request_returns_slider_to_displayed_result(browser, explorer_site):
    with serve_directory(explorer_site) as url, open_page(browser, url + BRIDGE_URL) as page:
        page.route("**/points/*", lambda route: route.abort())
        get_slider(page, "load").press("End")
        expect(page.locator(".explorer-message")).to_contain_text("could not be loaded")
        expect(get_slider(page, "load")).to_have_value("20")
        assert page.url == url + BRIDGE_URL


def test_sweep_plot_and_table_select_setting(page_opener, explorer_site):
    page = page_opener(explorer_site, BRIDGE_URL)
    page.get_by_text("Every setting tried").click()
    page.get_by_role("button", name="load in tonnes: 70").click()
    expect(get_slider(page, "load")).to_have_value("70")
    expect(get_status(page)).to_be_in_viewport()
    plot = page.locator(".maps .plot:has(svg.marks)")
    plot.press("End")
    plot.press("Enter")
    expect(get_slider(page, "load")).to_have_value("100")
    expect(get_status(page)).to_be_in_viewport()


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_explorer_has_no_serious_axe_violation(page_opener, explorer_site, color_scheme):
    page = page_opener(explorer_site, f"{BRIDGE_URL}?load=81", color_scheme=color_scheme)
    expect_exploring(page, "unsupported")
    expect(page.locator(".plot:empty")).to_have_count(0)
    violations = Axe().run(page).response["violations"]
    assert [item["id"] for item in violations if item["impact"] in ("serious", "critical")] == []


def test_page_without_javascript_shows_accepted_result(page_opener, explorer_site):
    page = page_opener(explorer_site, f"{BRIDGE_URL}?load=80", java_script_enabled=False)
    expect(page.locator(".explorer-panel")).to_be_hidden()
    expect(page.locator(".explorer .bar").first).to_have_attribute("data-position", "inside")
    page.get_by_text("Every setting tried").click()
    settings = page.locator(".settings tbody th").all_inner_texts()
    loads = [int(text.partition(": ")[2]) for text in settings]
    assert loads == sorted(loads) and len(loads) > 11


def test_served_page_runs_value_between_stored_points(browser, explorer_copy):
    with run_site_server(explorer_copy.root) as server:
        server.wait_for_text(f"/{BRIDGE_URL}", "Running the checks", is_present=False)
        with open_page(browser, f"{server.url}{BRIDGE_URL}?load=93") as page:
            expect_exploring(page, "unsupported")
            field = page.get_by_role("spinbutton", name="Load in tonnes, exact value")
            field.fill("33")
            field.press("Enter")
            expect_exploring(page, "supported")
            get_slider(page, "load").press("ArrowRight")
            expect(page).to_have_url(re.compile(r"\?load=34$"))
            field.fill("1000")
            field.press("Enter")
            expect(page.locator(".explorer-message")).to_contain_text("from 0 to 100")

            # The same server under its other name is another site.
            page.goto(server.url.replace("127.0.0.1", "localhost"))
            page.evaluate("(url) => (location.href = url)", f"{server.url}{BRIDGE_URL}?load=87")
            expect(page.locator(".explorer-message")).to_contain_text("No result is stored")
            page.get_by_role("button", name="Run it").click()
            expect(field).to_have_value("87")
            expect_exploring(page, "unsupported")
