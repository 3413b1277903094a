"""The sentence for each outcome, from checks that the engine judged."""

import re

import numpy as np
import pytest

import predictive
from predictive import Estimate, above, below, between, check, matches, median, quantile
from predictive.checks.lockfile.entry import Revision
from predictive.site.evidence.labels import build_labels
from predictive.site.evidence.revisions import describe_revision
from predictive.site.evidence.sentences import describe_result

LABELS = {"x": "agents that keep going to the old arm", "effect": "trial of devaluation"}


@pytest.fixture
def evaluate(base):
    """Return a function that judges a check whose measures are `simulate(run, effect)`."""
    base.write_record("CLAIM-1")

    def evaluate_check(simulate, region=None, *, targets="CLAIM-1", **options):
        defaults = {"predicts": {"x": region or above(0.9)}, "control": {"effect": 0}}

        @check(targets, **defaults | options)
        def experiment(run, effect=1):
            measures = simulate(run, effect)
            return measures if isinstance(measures, dict) else {"x": measures}

        return predictive.open(base.root).evaluate(experiment)

    return evaluate_check


def draw_rate(rate, control_rate=0.0):
    return lambda run, effect: run.rng.random(run.n) < (rate if effect else control_rate)


def draw_normal(run, effect):
    return 5 * effect + run.rng.normal(size=run.n)


def draw_table(run, effect):
    return np.array([1, 2, 3]) * effect + run.rng.normal(size=(run.n, 3))


def draw_three(run, effect):
    return {name: np.full(run.n, bool(effect)) for name in "xyz"}


def test_describe_result_gives_prediction_finding_and_interval(evaluate):
    assert describe_result(evaluate(draw_rate(1), labels=LABELS)) == (
        "The share of agents that keep going to the old arm, predicted to be above 90%, came out "
        "at 100% across 256 simulated runs (95% interval: 98.6% to 100%), so the prediction holds; "
        "the control, with the trial of devaluation set to 0, gave 0%."
    )


def test_describe_result_uses_name_as_words_without_labels(evaluate):
    result = evaluate(
        lambda run, effect: {"food_falls": np.zeros(run.n, bool)},
        predicts={"food_falls": above(0.9)},
    )
    assert describe_result(result) == (
        "“Food falls”, predicted to be above 90%, came out at 0% across 256 simulated runs "
        "(95% interval: 0% to 1.4%), so the prediction fails."
    )


DATA = {"basis": "data", "unit": "mouse", "control": None}
ALL = above(0.9)
OUTCOMES = {
    "few runs": (draw_rate(1), {"seeds": 8}, "too few simulated runs to tell whether it is"),
    "no interval": (
        draw_normal, {"seeds": 6}, "6 simulated runs, which decides nothing: there are too few",
    ),
    "constant": (lambda run, e: np.full(run.n, 2.5 * e), {"seeds": 64}, "gave the same value"),
    "correlated": (
        lambda run, e: np.full(run.n, run.rng.normal() / 9 + 0.9 * e) + run.rng.random(run.n) / 99,
        {"seeds": 256},
        "the simulated runs were not independent",
    ),
    "long tail": (
        lambda run, e: np.exp(3 * run.rng.normal(size=run.n)),
        {"seeds": 512, "region": below(1e4)},
        "or more), which decides nothing: a few extreme values",
    ),
    "on the bound": (
        lambda run, e: {"x": np.linspace(-1, 1, 40)}, DATA | {"region": above(0)}, "too near the",
    ),
    "control passes": (draw_rate(1, 1), {}, "should have failed, and gave 100%, which meets"),
    "control undecided": (
        lambda run, e: np.arange(run.n) < 238 + 3 * e, {"batch": 256}, "is not clearly different",
    ),
    "precondition fails": (
        lambda run, e: {"x": np.ones(run.n, bool), "has_habit": np.zeros(run.n, bool)},
        {"requires": {"has_habit": ALL}},
        "(above 90%) could not be tested, because a precondition failed: “has habit”, required",
    ),
    "precondition undecided": (
        draw_three, {"requires": {"y": ALL}, "seeds": 8}, "a precondition is in doubt: “y”",
    ),
    "exact": (lambda run, e: 0.95 * e, {"exact": True}, "0.95 by exact calculation, so"),
    "mean": (draw_normal, {"seeds": 64}, "on average across 64 simulated runs (95% interval: 4."),
    "median": (draw_normal, {"region": median(between(4, 6))}, "The median of “x”, predicted"),
    "quantile": (draw_normal, {"region": quantile(0.01, ALL)}, "The 1st percentile of “x”"),
    "data": (lambda run, e: np.linspace(2, 3, 30), DATA, "2.50 on average across 30 mice (95%"),
    "reported": (
        lambda run, e: Estimate(0.4, 0.31, 0.52), DATA, "0.40 in the data (95% interval: 0.31 to",
    ),
    "replicates": (draw_normal, {"region": matches(5, n=1)}, "one run, as published, could give"),
    "not replicated": (draw_normal, {"region": matches(9, tolerance=1)}, "Failed to replicate: "),
    "match undecided": (
        draw_normal, {"region": matches(5, tolerance=0.01), "seeds": 64}, "decides nothing",
    ),
    "table": (draw_table, {"region": matches([1, 2, 3], n=50)}, "matched in all 3 cells across"),
    "table differs": (draw_table, {"region": matches([1, 2, 9], n=50)}, "published 9, more than"),
    "two hold": (draw_three, {"predicts": {"x": ALL, "y": ALL}}, "Both predictions hold: “x”"),
    "three hold": (draw_three, {"predicts": dict.fromkeys("xyz", ALL)}, "All 3 predictions hold;"),
    "one of two fails": (
        draw_three, {"predicts": {"x": ALL, "y": below(0.1)}}, "One of 2 predictions fails: “y”",
    ),
    "error": (lambda run, e: 1 / 0, {}, "ended in an error"),
}  # fmt: skip


@pytest.mark.parametrize(("simulate", "options", "expected"), OUTCOMES.values(), ids=OUTCOMES)
def test_describe_result_gives_one_plain_sentence(evaluate, simulate, options, expected):
    sentence = describe_result(evaluate(simulate, **options))
    assert expected in sentence
    assert sentence.endswith(".") and ". " not in sentence
    assert not re.search(r"[`_\[{=∞]|\binf\b|seed", sentence)


def test_describe_result_names_rival_model(evaluate):
    targets = {"CLAIM-1": {"effect": 1}, "CLAIM-2": {"effect": 0}}
    results = evaluate(draw_rate(1), targets=targets, control=None)
    assert describe_result(results["CLAIM-1"]).endswith("the rival model of CLAIM-2 gave 0%.")


@pytest.mark.parametrize(
    ("simulate", "options", "is_rate"),
    [
        (draw_rate(1), {}, True),
        (lambda run, e: draw_rate(0.5, 0.2)(run, e).astype(float), {}, True),
        (lambda run, e: run.rng.random(run.n), {"limits": {"x": (0, 1)}}, False),
        (lambda run, e: run.rng.random(run.n), {"proportions": "x"}, True),
        (lambda run, e: np.full(run.n, 2.0 * e - 1), {"limits": {"x": (-1, 1)}}, False),
        (lambda run, e: run.rng.integers(2 if e else 5, size=run.n), {}, False),
        (lambda run, e: run.rng.integers(2, size=run.n), {"region": below(3)}, False),
        (draw_rate(1), {"region": median(above(0.5))}, False),
    ],
)
def test_build_labels_finds_rates(evaluate, simulate, options, is_rate):
    assert build_labels(evaluate(simulate, seeds=64, **options)).is_rate("x") == is_rate


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("mice with a tumour", "the share of mice with a tumour"),
        ("the trials on which it wins", "the share of trials on which it wins"),
        ("share of agents that win", "the share of agents that win"),
        ("agents whose rate falls", "the share of agents whose rate falls"),
        ("hit rate", "the hit rate"),
        ("wins the game", "“wins the game”"),
        ("Überlebende Tiere", "“Überlebende Tiere”"),
    ],
)
def test_labels_describe_rate_grammatically(evaluate, label, expected):
    assert (
        build_labels(evaluate(draw_rate(1), labels={"x": label})).describe_measure("x") == expected
    )


@pytest.mark.parametrize(
    ("revision", "expected"),
    [
        (Revision("predicts x", "above 0.95", "above 0.9"), "old arm: above 95% → above 90%"),
        (Revision("control 1", "effect=2", None), "Control 1: trial of devaluation = 2 → none"),
        (Revision("limits x", None, "[0.0, 1.0]"), "old arm: none → 0% to 100%"),
    ],
)
def test_describe_revision_uses_labels(evaluate, revision, expected):
    labels = build_labels(evaluate(draw_rate(1), labels=LABELS))
    assert describe_revision(labels, revision).endswith(expected)
