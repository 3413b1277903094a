"""The scales of gauges, and the caption of a sweep over a published table."""

import predictive
from predictive.site.evidence.gauges import build_gauges
from predictive.site.pages.plots import build_sweep_plots

SOURCE = """\
from predictive import between, check, matches


@check(
    "CLAIM-1",
    predicts={"narrow": between(2.4, 2.6), "wide": between(0, 10)},
    control={"rain": 20.0},
    exact=True,
)
def bounded(run, rain=2.5):
    return {"narrow": rain, "wide": rain}


@check(
    "CLAIM-1",
    predicts={"wet": matches([0.1, 0.3], n=50)},
    control={"rain": 0.9},
    vary={"rain": [0.1, 0.2]},
)
def published(run, rain=0.1):
    return {"wet": run.rng.random((run.n, 2)) < [rain, 0.3]}
"""


def test_build_gauges_merges_labels_of_close_bounds(base):
    base.write_record("CLAIM-1")
    base.write("checks/rain.py", SOURCE)
    gauges = build_gauges(predictive.open(base.root).evaluate("bounded"))
    labels = {gauge.measure: [label for _, label in gauge.ticks] for gauge in gauges}
    assert labels == {"narrow": ["2.4 to 2.6"], "wide": ["0", "10"]}


def test_build_sweep_plots_names_plotted_cell_of_table(base):
    base.write_record("CLAIM-1")
    base.write("checks/rain.py", SOURCE)
    opened = predictive.open(base.root)
    [sweep] = opened.sweep("published", jobs=1).sweeps
    [plot] = build_sweep_plots(opened.evaluate("published"), sweep)
    assert "the cell that matches worst" in plot.caption
