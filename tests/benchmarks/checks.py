"""Benchmarks of the check runner: a first `make site`, cheap and slow checks, and bootstraps."""

import os
import resource
import sys

from tests.benchmarks.corpus_checks import CHECK_COUNT
from tests.benchmarks.inputs import PROJECT, create_claim_base, create_corpus, write_files
from tests.benchmarks.measure import (
    PREDICTIVE,
    Cost,
    create_speedup_row,
    create_time_ratio_row,
    measure_command,
    measure_median,
)

STARTUP_CODE = "import pydantic, typer"
REPLICATE_COUNT, REPLICATE_SECONDS = 8, 2
SLOW_MODEL = f"""
import time

def simulate():
    start = time.process_time()
    while time.process_time() - start < {REPLICATE_SECONDS}:
        sum(range(10_000))
"""
SLOW_CHECK = f"""
from model import simulate
from predictive import above, check

@check(
    "CLAIM-0", predicts={{"ok": above(0.5)}}, control={{"on": False}},
    seeds={REPLICATE_COUNT}, batch=1,
)
def slow_model(run, on=True):
    if on:
        simulate()
    return {{"ok": [on]}}
"""
# `predictive check` would exit with status 1, since the check is not in the lock.
FIRST_CHECK_CODE = "import predictive; assert predictive.open().check().results[0].main"
BOOTSTRAP_UNIT_COUNTS = (1_000, 10_000)
BOOTSTRAP_SETUP = """
import numpy as np
rng = np.random.default_rng({seed})
x, y = rng.normal(size=(2, {unit_count}))
def correlate(x, y): return np.corrcoef(x, y)[0, 1]
"""
BOOTSTRAP_CALLS = (
    "from predictive import Run; Run(1).bootstrap(correlate, x, y, paired=True).estimate",
    "from scipy.stats import bootstrap; "
    "bootstrap((x, y), correlate, paired=True, n_resamples=3999, batch=200, rng=rng)",
)


def generate_rows(directory, seed):
    yield from measure_first_site(directory / "clone")
    yield from measure_cheap_checks(directory, seed)
    yield from measure_slow_replicates(directory / "slow")
    yield from measure_bootstraps(seed)


def measure_first_site(root):
    """Run `make site` in a clone of the last commit, with no environment, cache or datasets."""
    measure_command(["git", "clone", "--quiet", PROJECT, root])
    make_command = ["env", "-u", "PREDICTIVE_DATA_DIR", "-u", "MAKEFLAGS", "make", "site"]
    cpu_seconds = -get_child_cpu_seconds()
    cost = measure_command([*make_command, f"PYTHON={sys.executable}"], root)
    cpu_seconds += get_child_cpu_seconds()
    yield create_time_ratio_row(
        "A first `make site`: installation, checks and sweeps",
        cost,
        "its CPU time, divided evenly among the cores",
        Cost(cpu_seconds / os.process_cpu_count()),
    )
    command = ["env", "-u", "PREDICTIVE_DATA_DIR", root / ".venv/bin/predictive", "check"]
    yield compare_with_startup("`check` with nothing changed, the shipped base", command, root)


def get_child_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare_with_startup(task, command, root):
    startup_cost = measure_median([sys.executable, "-c", STARTUP_CODE])
    return create_time_ratio_row(
        task, measure_median(command, root), f"`{STARTUP_CODE}`", startup_cost
    )


def measure_cheap_checks(directory, seed):
    root, command = create_corpus(directory, 1_000, seed), [*PREDICTIVE, "check"]
    yield compare_with_startup(f"`check` with nothing changed, {CHECK_COUNT} checks", command, root)
    interpreter_cost = measure_median([sys.executable, "-c", "import numpy.random"])
    yield create_speedup_row(
        f"`check --force`, {CHECK_COUNT} cheap checks",
        measure_command([*command, "--force"], root),
        "starting Python with NumPy for each, on all cores (extrapolated)",
        Cost(interpreter_cost.seconds * CHECK_COUNT / os.process_cpu_count()),
    )


def measure_slow_replicates(root):
    write_files(root, {"model.py": SLOW_MODEL, "checks/slow.py": SLOW_CHECK})
    create_claim_base(root, [0])
    loop_code = f"import model; [model.simulate() for _ in range({REPLICATE_COUNT})]"
    yield create_speedup_row(
        f"{REPLICATE_COUNT} replicates of {REPLICATE_SECONDS} CPU seconds, `batch=1`",
        measure_command([sys.executable, "-c", FIRST_CHECK_CODE], root),
        "a plain loop",
        measure_command([sys.executable, "-c", loop_code], root),
    )


def measure_bootstraps(seed):
    for unit_count in BOOTSTRAP_UNIT_COUNTS:
        setup = BOOTSTRAP_SETUP.format(seed=seed, unit_count=unit_count)
        cost, peer_cost = (
            measure_median([sys.executable, "-c", setup + call], repeat_count=3)
            for call in BOOTSTRAP_CALLS
        )
        yield create_time_ratio_row(
            f"Bootstrap a correlation of {unit_count:,} units", cost, "SciPy's BCa", peer_cost
        )
