"""A base on bridges, with a check for each kind of axis that the explorer handles."""

import textwrap

CHECKS = """
import time
from pathlib import Path

import numpy as np

from predictive import above, check


@check(
    "CLAIM-1",
    predicts={"stands": above(0.6)},
    control={"braced": False},
    vary={"load": (0, 100)},
    batch=256,
    labels={"stands": "bridges that stand", "load": "load in tonnes", "braced": "bracing"},
)
def bridge_stands(run, braced=True, load=20):
    strength = run.rng.normal(60 if braced else 5, 8, run.n)
    days = np.arange(10 + load // 10)
    run.series("Sag", np.outer(load / np.maximum(strength, 4), np.sqrt(days)), x_label="day")
    return {"stands": strength > load}


@check(
    "CLAIM-2",
    predicts={"margin": above(1)},
    control={"depth": 0.0},
    vary={"depth": (0.0, 2.0), "deck": ["steel", "<b>wood</b>", None], "tied": [False, True]},
    exact=True,
)
def deck_has_margin(run, depth=1.3, deck="steel", tied=True):
    factor = {"steel": 2, "<b>wood</b>": 1, None: 0.1}[deck] + tied
    run.series(f"Margin of {deck}", [0, depth, depth * factor])
    return {"margin": depth * factor}


@check("CLAIM-3", predicts={"ratio": above(1)}, control={"span": 9.0}, exact=True,
       vary={"span": (0.0, 4.0)})
def short_span_is_stiff(run, span=1.0):
    if span == 0:
        raise ValueError("PRIVATE" + "-TEXT")
    if span == 3.999:
        Path("build/started").touch()
        time.sleep(600)
    return {"ratio": 2 / span}


@check("CLAIM-4", predicts={"age": above(30)}, basis="data", unit="bridge",
       vary={"first": [0, 10]})
def surveyed_bridges_are_old(run, first=0):
    ages = np.linspace(31.4159, 92.6535, 40)[first:]
    run.series("Each bridge", ages, x=np.arange(len(ages)), kind="scatter")
    run.series("Rust", np.outer(ages, [1, 2, 3]))
    return {"age": ages}


@check("CLAIM-5", predicts={"ratio": above(1)}, control={"span": 9}, exact=True,
       vary={"span": (1, 3)}, rerun="manual")
def wind_tunnel_agrees(run, span=1):
    return {"ratio": 2.5 / span}
"""


def write_explorer_base(base):
    for number in range(1, 6):
        base.write_record(f"CLAIM-{number}")
    base.write(".gitignore", "build/\n")
    base.write("build/placeholder", "")
    base.write("checks/bridges.py", textwrap.dedent(CHECKS))
