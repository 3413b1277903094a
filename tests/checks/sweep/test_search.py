"""Sweeps, on checks whose boundary is known."""

import itertools
import json
import math

import pytest


def run_sweep(builder, vary, defaults, condition, *, control="{'on': False}", exact=True, top=""):
    value = f"on and ({condition})" if exact else f"run.rng.random(run.n) < on * ({condition})"
    builder.write_checks(
        f"@check('CLAIM-1', predicts={{'ok': above(0.5)}}, control={control}, vary={vary},"
        f" exact={exact})\ndef study(run, on=True, {defaults}):\n    return {{'ok': {value}}}\n",
        top=top,
    )
    [sweep] = builder.base.sweep(jobs=1).sweeps
    assert not sweep.error
    return sweep


def test_sweep_refines_range_to_one_percent_and_reports_nearer_side(builder):
    sweep = run_sweep(builder, "{'x': (0.0, 10.0)}", "x=6.0", "1.234 < x < 8.765")
    assert 8.765 <= sweep.counterexample["x"] <= 8.865
    failing = [p.params["x"] for p in sweep.points if p.verdict == "unsupported"]
    assert 1.134 <= max(x for x in failing if x < 6) <= 1.234
    assert builder.base.show("CLAIM-1")["verdict"] == "supported"
    assert builder.base.sweep().sweeps[0].cached
    assert "stops holding at x=8." in builder.run_cli("sweep").stdout


def test_sweep_keeps_integer_parameters_integral(builder):
    sweep = run_sweep(builder, "{'k': (0, 90)}", "k=70", "type(k) is int and k >= 37")
    assert sweep.counterexample == {"k": 36}
    assert {type(point.params["k"]) for point in sweep.points} == {int}


@pytest.mark.parametrize("count", [2, 3, 5])
def test_sweep_measures_distance_in_units_of_each_range(builder, count):
    scales = {f"x{i}": 10.0**i for i in range(count)}
    total = " + ".join(f"{name} / {scale}" for name, scale in scales.items())
    sweep = run_sweep(
        builder,
        {name: (0.0, scale) for name, scale in scales.items()},
        ", ".join(f"{name}={0.2 * scale}" for name, scale in scales.items()),
        f"{total} < {0.55 * count}",
    )
    distance = math.hypot(*(sweep.counterexample[n] / scale - 0.2 for n, scale in scales.items()))
    assert 0 <= distance - 0.35 * math.sqrt(count) < 0.03


def test_sweep_passes_listed_values_unserialized(builder):
    top = "import enum\nRule = enum.Enum('Rule', 'count gated signed')"
    vary = "{'rule': list(Rule), 'x': (0.0, 1.0)}"
    sweep = run_sweep(
        builder, vary, "rule=Rule.count, x=0.1", "rule is not Rule.signed or x < 0.6", top=top
    )
    assert sweep.counterexample["rule"] == "Rule.signed"
    assert sweep.counterexample["x"] == pytest.approx(0.605, abs=0.006)


def test_sweep_control_overrides_point(builder):
    sweep = run_sweep(builder, "{'x': (0.0, 1.0)}", "x=0.9", "x > 0.3", control="{'x': 0.0}")
    assert {p.verdict for p in sweep.points if p.params["x"] > 0.3} == {"supported"}


def test_sweep_point_is_inconclusive_if_control_passes(builder):
    sweep = run_sweep(builder, "{'x': [0, 1, 2]}", "x=0, y=1", "x + y > 0.5", control="{'y': 0}")
    assert [point.verdict for point in sweep.points] == ["supported", *["inconclusive"] * 2]
    assert sweep.counterexample is None


def test_sweep_confirms_failure_on_fresh_seeds(builder):
    sweep = run_sweep(builder, "{'p': (0.0, 1.0)}", "p=0.9", "p", exact=False)
    assert 0.36 < sweep.counterexample["p"] < 0.5
    false_failure = "1 - (p < 0.5 and run.stream[1] < 8)"
    sweep = run_sweep(builder, "{'p': (0.0, 1.0)}", "p=0.9", false_failure, exact=False)
    assert "unsupported" in {point.verdict for point in sweep.points}
    assert sweep.counterexample is None


def test_sweep_isolates_error_to_its_point(builder):
    sweep = run_sweep(builder, "{'x': (0.0, 1.0)}", "x=0.5", "1 / x > 0")
    assert [p.params for p in sweep.points if p.verdict != "supported"] == [{"x": 0.0}]


def test_sweep_reruns_after_dependency_change(builder):
    builder.write("edge", "0.2")
    run_sweep(builder, "{'x': (0.0, 1.0)}", "x=0.9", "x == 0.9 or x > float(open('edge').read())")
    builder.write("edge", "0.7")
    [sweep] = json.loads(builder.run_cli("sweep", "--json").stdout)["sweeps"]
    assert sweep["cause"] == "edge changed" and 0.69 <= sweep["counterexample"]["x"] <= 0.7
    assert {"params", "verdict"} <= sweep["points"][0].keys()


def test_sweep_treats_annotated_float_as_continuous(builder):
    sweep = run_sweep(builder, "{'p': (0, 1)}", "p: float = 1", "p > 0.33")
    assert sweep.counterexample["p"] == pytest.approx(0.325, abs=0.006)


def test_sweep_has_line_through_defaults_for_each_axis(builder):
    vary = {"a": (0.0, 1.0), "b": (0, 40), "c": ["x", None, True]}
    sweep = run_sweep(builder, vary, "a=0.33, b=7, c='unlisted'", "True")
    for name, ends in {"a": [0.0, 1.0], "b": [0, 40], "c": vary["c"]}.items():
        settings = [point.params for point in sweep.points]
        assert all(sweep.defaults | {name: value} in settings for value in ends)


def test_sweep_has_grid_lines_through_defaults_for_two_axes(builder):
    sweep = run_sweep(builder, {"a": (0.0, 1.0), "b": [1.0, 2.0]}, "a=0.33, b=1", "True")
    settings = [tuple(point.params.values()) for point in sweep.points]
    assert len(settings) == len(set(settings)) == 20
    assert (0.33, 2.0) in settings


def test_sweep_needs_no_fresh_seeds_for_failure_at_defaults(builder):
    rate = "p if run.stream[1] < 8 else 1"
    sweep = run_sweep(builder, "{'p': [0.1, 0.9]}", "p=0.1", rate, exact=False)
    assert sweep.counterexample == {"p": 0.1}


def test_sweep_stops_refining_if_default_is_outside_range(builder):
    vary = {"x": (0.0, 0.2), "y": (0.0, 1.0)}
    sweep = run_sweep(builder, vary, "x=0.24, y=0.1", "x < 0.22 or y < 0.6")
    assert sweep.counterexample == {"x": 0.24, "y": pytest.approx(0.605, abs=0.006)}
    values = sorted(point.params["y"] for point in sweep.points if point.params["x"] == 0.24)
    assert min(high - low for low, high in itertools.pairwise(values)) > 0.004
