"""Plots in Chromium: the cursor, the tables, and updates from other data."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import predictive
from tests.support.base import TemporaryBase

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
CHECKS_SOURCE = """\
import numpy as np

from predictive import above, check


@check("CLAIM-1", predicts={"height": above(1)}, control={"rain": 0.0}, seeds=16)
def kinds(run, rain=2.0):
    days = np.arange(5)
    growth = rain * days + np.arange(run.n)[:, None] % 2
    run.series("Curve", {"oak": growth, "elm": -growth}, x_label="day", marks={"frost": 3})
    run.series("Bars", [rain, 7], kind="bars", x=["north", "south"], y_label="height")
    grid = [[0.5, rain, np.nan], [-1.25, 0, 4]]
    run.series("Grid", grid, kind="heatmap", x=[10001, 10002, 10003], y=["a", "b"])
    run.series("Points", [5, np.nan, 9], kind="scatter", x=[3, 2, 1], x_label="age")
    run.series("Rate", [0.25, 0.99996], kind="bars", y_label="share of trees")
    run.series("Cells", [-2.5e11, 3e-9, 12_340], x=[1990, 2000, 2010])
    run.series("Cover", [0.5, 1.5 - rain / 2], y_label="share of capacity")
    return {"height": rain + run.rng.normal(0, 0.1, run.n)}


@check("CLAIM-1", predicts={"height": above(1)}, control={"rain": 0.0}, exact=True)
def large(run, rain=2.0):
    if rain:
        run.series("Long", np.arange(20_000) / 4, x_label="step")
        run.series("Wide", np.arange(120).reshape(3, 40), kind="heatmap")
    return {"height": rain}


@check(
    "CLAIM-1",
    predicts={"thrives": above(0.5)},
    control={"rain": 0},
    vary={"soil": ["clay", "sand"], "rain": [10, 0, 2]},
    labels={"rain": "days of rain", "thrives": "trees that thrive"},
    proportions=["thrives"],
    exact=True,
)
def listed(run, soil="clay", rain=2):
    return {"thrives": 0.75 if rain else 0.25}
"""
RECORD_SELECTION = (
    "addEventListener('sweeppointselect', e => window.params = e.detail.point.params)"
)
RENDER_SERIES = """async ([mean, options]) => {
  const { loadCheckData, renderPlot } = await import("../../assets/predictive/plots.js");
  const [original] = (await loadCheckData()).result.main.series;
  const render = (values) => {
    const lines = [{ label: "oak", mean: values }];
    const series = [values && { ...original, lines, marks: { frost: values[4] % 4 } }];
    return renderPlot(document.querySelector(".plot"), { result: { main: { series } } }, options);
  };
  await Promise.all([render([9, 9, 9, 9, 9]), render(mean)]);
}"""


@pytest.fixture(scope="module")
def plot_site(tmp_path_factory):
    base = TemporaryBase(tmp_path_factory.mktemp("forest"))
    base.write_record("CLAIM-1", title="Rain makes trees grow")
    base.write("checks/forest.py", CHECKS_SOURCE)
    result = predictive.open(base.root).build(jobs=1)
    assert list(result.iter_errors()) == []
    return result.destination


def locate_figure(page, title):
    figure = page.locator(f"figure:has(> .plot[aria-label^='{title}'])").first
    expect(figure.locator(".marks")).to_be_visible(timeout=30_000)
    return figure


def list_rows(figure):
    return figure.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def test_cursor_reads_every_kind_by_keyboard(page_opener, plot_site):
    page = page_opener(plot_site, "checks/kinds/")
    for title, keys, expected in [
        ("Curve", ["End", "ArrowLeft"], "day: 3 oak: 6.5 (6 to 7) elm: −6.5 (−7 to −6)"),
        ("Bars", ["Home", "ArrowRight"], "x: south height: 7"),
        ("Grid", ["Home", "ArrowRight", "ArrowDown"], "value: 0 x: 10,002 y: b"),
        ("Grid", ["ArrowRight", "ArrowUp"], "value: – x: 10,003 y: a"),
        ("Rate", ["End"], "x: 1 share of trees: 99.996%"),
        ("Points", ["End"], "age: 3 value: 5"),
    ]:
        figure = locate_figure(page, title)
        for key in keys:
            figure.locator(".plot").press(key)
        expect(figure.locator(".plot-readout")).to_have_text(expected)
    page.keyboard.press("Escape")
    expect(page.locator(".plot-readout:not(:empty)")).to_have_count(0)


def test_cursor_reads_tapped_mark(page_opener, plot_site):
    page = page_opener(plot_site, "checks/kinds/", color_scheme="dark", **PHONE)
    for title, mark, expected in [
        ("Curve", ".mark-symbol.role-mark path", "day: 4"),
        ("Bars", ".mark-rect.role-mark path", "height: 7"),
        ("Grid", ".mark-rect.role-mark path", "value: 4"),
        ("Points", ".mark-symbol.role-mark path", "value: 9"),
    ]:
        figure = locate_figure(page, title)
        figure.locator(mark).last.tap(force=True)
        expect(page.locator(".plot-readout:not(:empty)")).to_contain_text([expected])
        figure.locator("summary").tap()
    violations = Axe().run(page, ".plots").response["violations"]
    assert [item["id"] for item in violations if item["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_axis_labels_have_exponents_and_plain_years(page_opener, plot_site):
    labels = locate_figure(page_opener(plot_site, "checks/kinds/"), "Cells").locator("svg text")
    expect(labels).to_contain_text(["1990", "−2e+11"])


def test_axis_is_not_in_percent_if_control_exceeds_one(page_opener, plot_site):
    figure = locate_figure(page_opener(plot_site, "checks/kinds/"), "Cover")
    expect(figure.locator("svg text", has_text="%")).to_have_count(0)


def test_check_page_is_accessible_on_touch_screen(page_opener, plot_site):
    page = page_opener(plot_site, "checks/kinds/", **PHONE)
    locate_figure(page, "Curve")
    assert Axe().run(page, "pre").response["violations"] == []


def test_heatmap_prints_values_of_few_cells_only(page_opener, plot_site):
    page = page_opener(plot_site, "checks/kinds/", **PHONE)
    labels = locate_figure(page, "Grid").locator(".mark-text.role-mark text")
    expect(labels).to_have_text(["0.5", "2", "−1.25", "0", "4"])
    assert [labels.nth(index).get_attribute("fill") for index in (3, 4)] == ["black", "white"]
    cell = locate_figure(page, "Grid").locator(".mark-rect.role-mark path").first
    assert cell.get_attribute("stroke") == cell.get_attribute("fill")
    page.goto("checks/large/")
    expect(locate_figure(page, "Wide").locator(".mark-text.role-mark text")).to_have_count(0)


@pytest.mark.parametrize(
    ("check", "titles"),
    [("kinds", ["Curve", "Bars", "Grid", "Points", "Rate", "Cells"]), ("large", ["Wide"])],
)
def test_table_is_equal_with_and_without_javascript(page_opener, plot_site, check, titles):
    page = page_opener(plot_site, f"checks/{check}/")
    for title in titles:
        figure = locate_figure(page, title)
        static_rows = list_rows(figure)
        figure.locator("summary").click()
        expect(figure.locator("select")).to_be_attached()
        assert list_rows(figure) == static_rows


def test_table_of_large_series_is_sampled_without_javascript(page_opener, plot_site):
    page = page_opener(plot_site, "checks/large/", java_script_enabled=False)
    figure = page.locator("figure").first
    figure.locator("summary").click()
    expect(figure).to_contain_text("1,000 of 20,000 rows")
    expect(figure.locator("tr").last).to_have_text("19,9995000")
    expect(figure.locator(".plot")).to_be_hidden()


def test_table_of_large_series_has_every_row_in_pages(page_opener, plot_site):
    figure = locate_figure(page_opener(plot_site, "checks/large/"), "Long")
    figure.locator("summary").click()
    figure.locator("select").select_option("Rows 401 to 600 of 20,000")
    assert list_rows(figure)[1:3] == [["400", "100"], ["401", "100.3"]]
    figure.locator(".plot").press("End")
    expect(figure.locator(".plot-readout")).to_contain_text("step: 19,999")


def test_render_series_plot_updates_view_table_and_readout(page_opener, plot_site):
    page = page_opener(plot_site, "checks/kinds/")
    figure = locate_figure(page, "Curve")
    figure.locator("summary").click()
    options = {"domain": [0, 100], "xDomain": [0, 10]}
    page.evaluate(RENDER_SERIES, [[1, 2, 3, 4, 5], options])
    svg = figure.locator("svg.marks").element_handle()
    line = figure.locator(".mark-line path").get_attribute("d")
    figure.locator(".plot").press("End")

    page.evaluate(RENDER_SERIES, [[1, 2, 3, 4, 55], options])
    assert svg.evaluate("node => node.isConnected")
    assert figure.locator(".mark-line path").get_attribute("d") != line
    assert list_rows(figure)[-1] == ["4", "55"]
    expect(figure.locator(".plot-readout")).to_have_text("day: 4 oak: 55")
    expect(figure.locator(".role-axis-label")).to_contain_text(["100"])

    page.evaluate(RENDER_SERIES, [None, options])
    expect(figure.locator(".marks")).to_be_hidden()
    assert list_rows(figure) == [["Not shown at this setting"]]


def test_sweep_of_listed_values_runs_upward_with_labels(page_opener, plot_site):
    figure = locate_figure(page_opener(plot_site, "checks/listed/"), "Sweep")
    ticks = [figure.locator(f".role-axis-label text:text-is('{rain}')") for rain in (0, 2, 10)]
    tops = [tick.bounding_box()["y"] for tick in ticks]
    assert tops[0] > tops[1] > tops[2]
    expect(figure.locator(".role-axis-title")).to_have_text(["soil", "days of rain"])
    assert list_rows(figure)[:4] == [
        ["Soil", "Days of rain", "Verdict", "Trees that thrive"],
        ["clay", "0", "does not hold", "25%"],
        ["clay", "2", "holds", "75%"],
        ["clay", "10", "holds", "75%"],
    ]


def test_sweep_reports_point_on_enter_and_second_tap(page_opener, plot_site):
    page = page_opener(plot_site, "checks/listed/", **PHONE)
    figure = locate_figure(page, "Sweep")
    page.evaluate(RECORD_SELECTION)
    for key in ("Home", "ArrowRight", "ArrowUp"):
        figure.locator(".plot").press(key)
    expect(figure.locator(".plot-readout")).to_contain_text("Trees that thrive: 75%")
    page.keyboard.press("Enter")
    assert page.evaluate("params") == {"soil": "sand", "rain": 2}
    page.reload()
    figure = locate_figure(page, "Sweep")
    page.evaluate(RECORD_SELECTION)
    figure.locator(".plot").press("End")
    figure.locator(".plot").scroll_into_view_if_needed()
    box = figure.locator(".plot-marker").bounding_box()
    page.keyboard.press("Escape")
    page.touchscreen.tap(box["x"] + 12, box["y"] + 12)
    expect(figure.locator(".plot-readout")).to_contain_text("Soil: sand Days of rain: 10")
    assert page.evaluate("window.params") is None
    page.touchscreen.tap(box["x"] + 12, box["y"] + 12)
    page.wait_for_function("window.params?.soil === 'sand' && params.rain === 10")
