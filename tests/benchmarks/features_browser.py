"""Benchmarks of the explorer and the argument map, timed inside Chromium. See `features`."""

import shutil
import sys

from tests.benchmarks.inputs import create_claim_base, sync_filesystem, write_files
from tests.benchmarks.measure import (
    PREDICTIVE,
    Cost,
    Measurement,
    compute_median_cost,
    measure_command,
)
from tests.support.browser import launch_chromium, serve_directory
from tests.support.site_server import run_site_server

REPEAT_COUNT, PAUSE_MS = 5, 300
LEARNING_CHECK = """import numpy as np

from predictive import above, check


@check(
    "CLAIM-1",
    predicts={{"value": above(0.5)}},
    control={{"reward": 0.1}},
    limits={{"value": (0, 1)}},
    vary={{"reward": (0.0, 1.0)}},
)
def value_is_learned(run, reward=0.9):
    rewards = run.rng.random((run.n, {trial_count})) < reward
    values = rewards.cumsum(axis=1) / np.arange(1, {trial_count} + 1)
    run.series("Value", values, x_label="trial")
    return {{"value": values[:, -1]}}
"""
# Returns the milliseconds from `action` to the frame after `selector` changes and is not busy.
TIMING_SCRIPT = """(selector) => new Promise((resolve) => {{
    const element = document.querySelector(selector);
    const observer = new MutationObserver(() => {{
        if (element.ariaBusy === "true") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }});
    const attributeFilter = ["d", "aria-busy"];
    observer.observe(element, {{ subtree: true, childList: true, attributeFilter }});
    const start = performance.now();
    {action};
}})"""
PLOT_SELECTOR = "[data-plot*=series]"
SLIDER_ACTION = """document.querySelector(".explorer-axis [type=range]")
    .dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }))"""
FIELD_ACTION = """const field = document.querySelector(".explorer-axis [type=number]");
    field.value -= 0.013;
    field.dispatchEvent(new Event("change"))"""


def has_chromium():
    if not shutil.which("chromium"):
        print("Skipped a benchmark, since `chromium` is not on the path.", file=sys.stderr)
    return bool(shutil.which("chromium"))


def measure_action(page, selector, action):
    page.wait_for_timeout(PAUSE_MS)
    return Cost(page.evaluate(TIMING_SCRIPT.format(action=action), selector) / 1000)


def _measure_redraw(browser, url, action):
    with browser.new_page(viewport={"width": 1300, "height": 2000}) as page:
        page.goto(f"{url}checks/value_is_learned/")
        page.wait_for_selector(f"{PLOT_SELECTOR} svg")
        costs = [measure_action(page, PLOT_SELECTOR, action) for _ in range(REPEAT_COUNT)]
    return compute_median_cost(costs)


def measure_explorer(root, trial_count, _rng):
    if not has_chromium():
        return
    create_claim_base(root, [0, 0], sync=False)
    write_files(root, {"checks/learning.py": LEARNING_CHECK.format(trial_count=trial_count)})
    sync_filesystem()
    measure_command([*PREDICTIVE, "accept"], root)
    yield Measurement("`build` of a swept check", measure_command([*PREDICTIVE, "build"], root))
    with launch_chromium() as browser:
        with serve_directory(root / "build" / "site") as url:
            cost = _measure_redraw(browser, url, SLIDER_ACTION)
        yield Measurement("Explorer, static: slider to redrawn plot", cost)
        with run_site_server(root) as server:
            cost = _measure_redraw(browser, server.url, FIELD_ACTION)
        yield Measurement("Explorer under `serve`: new value to redrawn plot", cost)


def measure_map(root, record_count, _rng):
    """Measure the map of a claim on which half of the records rest, each with one dependent."""
    if not has_chromium():
        return
    create_claim_base(root, [0 if n % 2 else max(n - 1, 0) for n in range(record_count)])
    measure_command([*PREDICTIVE, "build"], root)
    costs = []
    with launch_chromium() as browser, serve_directory(root / "build" / "site") as url:
        for _ in range(REPEAT_COUNT):
            with browser.new_page() as page:  # with an empty cache
                page.goto(f"{url}map/?id=CLAIM-0", wait_until="commit")
                time_handle = page.wait_for_function(
                    "document.querySelector('.map[aria-busy=false] .map-card') && performance.now()"
                )
                first_cost = Cost(time_handle.json_value() / 1000)
                action = "document.querySelector('[data-action=expand]').click()"
                costs.append((first_cost, measure_action(page, ".map", action)))
    first_cost, expansion_cost = map(compute_median_cost, zip(*costs, strict=True))
    yield Measurement("Map: request to first drawing", first_cost)
    yield Measurement("Map: expand all", expansion_cost)
