"""The seeds and the controls that the points of a sweep run."""

from collections import Counter

import numpy as np
import pytest

from predictive.checks.core.results import Series, SeriesLine
from predictive.checks.sweep.details import compact_series, decode_result

SOURCE = """
@check("CLAIM-1", predicts={{"ok": above(0.5)}}, control={{"on": False}}, vary={{"p": {values}}},
       batch=256)
def study(run, on=True, p=0.9):
    run.series("Curve", np.full((run.n, 3), p if on else -p))
    {statement}
    return {{"ok": np.arange(run.n) < run.n * (p if on else {control_rate})}}
"""


def sweep_results(builder, values, *, statement="pass", control_rate=0):
    builder.write_checks(SOURCE.format_map(locals()))
    [sweep] = builder.base.sweep(jobs=1).sweeps
    default_result = builder.run_checks()["study"]
    return {point.params["p"]: decode_result(point, default_result) for point in sweep.points}


def summarize_sizes(result):
    return result.verdict, *(item.measures["ok"].n for item in (result.main, *result.controls))


def test_point_has_control_and_plots_on_as_few_seeds_as_decide_it(builder):
    results = sweep_results(builder, [0.1, 0.4, 0.6, 0.95])
    assert list(map(summarize_sizes, results.values())) == [
        ("unsupported", 64, 64),
        ("unsupported", 256, 64),
        ("supported", 256, 64),
        ("supported", 64, 64),
    ]
    conditions = (results[0.1].main, *results[0.1].controls)
    assert [item.series[0].lines[0].mean for item in conditions] == [[0.1] * 3, [-0.1] * 3]


def test_control_runs_all_seeds_if_pilot_leaves_it_undecided(builder):
    results = sweep_results(builder, [0.6], control_rate=0.42)
    assert summarize_sizes(results[0.6]) == ("supported", 256, 256)


def test_pilot_does_not_support_point_whose_control_holds_on_all_seeds(builder):
    results = sweep_results(builder, [1.0], control_rate=0.6)
    assert summarize_sizes(results[1.0]) == ("inconclusive", 256, 256)


def test_error_in_control_matters_only_if_verdict_needs_it(builder):
    results = sweep_results(builder, [0.1, 0.8], statement="assert on or p == 0.9")
    assert summarize_sizes(results[0.1]) == ("unsupported", 64)
    assert results[0.8].verdict == "error"


def test_point_omits_series_beyond_size_limit(builder):
    statement = "run.series('Large', np.eye(150), kind='heatmap')"
    result = sweep_results(builder, [0.1], statement=statement)[0.1]
    assert [series.title for series in result.main.series] == ["Curve"]


def test_rivals_share_each_condition(builder, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "calls"
    builder.write_record("CLAIM-2")
    builder.write_checks(f"""
        @check({{"CLAIM-1": {{"gain": 1}}, "CLAIM-2": {{"gain": -1}}}}, exact=True,
               predicts={{"y": above(0)}}, vary={{"x": [-2, 1, 2]}})
        def study(run, gain=0, x=1):
            with open({str(log)!r}, "a") as file:
                print(gain, x, file=file)
            return {{"y": gain * x}}
    """)
    sweeps = builder.base.sweep(jobs=1).sweeps
    assert [{p.params["x"]: p.verdict for p in sweep.points} for sweep in sweeps] == [
        {-2: "unsupported", 1: "supported", 2: "supported"},
        {-2: "supported", 1: "unsupported", 2: "unsupported"},
    ]
    counts = Counter(log.read_text().splitlines())
    assert [counts[call] for call in ("1 2", "-1 2", "1 -2", "-1 -2")] == [1] * 4


def test_sweep_json_omits_details(builder):
    sweep_results(builder, [0.1])
    [point] = builder.base.sweep().to_dict()["sweeps"][0]["points"]
    assert "details" not in point and point["sample_size"] == 64


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_compact_series_keeps_ends_and_spike(scale):
    values = np.linspace(0, scale, 5000)
    values[1234] = 3 * scale
    line = SeriesLine("", values.tolist())
    series = compact_series(Series("Curve", "curve", list(range(5000)), lines=(line,)))
    assert len(series.x) <= 250 and {0, 1234, 4999} <= set(series.x)
    assert series.lines[0].mean == pytest.approx(values[series.x], abs=0.003 * scale)
