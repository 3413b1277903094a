"""Benchmarks of active inference against pymdp and a lower bound."""

import json
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import active_inference
from tests.benchmarks.inputs import PROJECT, ensure_peer
from tests.benchmarks.measure import (
    Cost,
    create_speedup_row,
    create_time_ratio_row,
    measure_call,
    measure_command,
)

AGENT_COUNT, TRIAL_COUNT = 1_000, 64
REPEAT_COUNT = 3


def generate_rows(directory, seed):
    cold_start_code = (
        f"from {active_inference.__name__} import simulate_devaluation; "
        f"simulate_devaluation(256, {TRIAL_COUNT}, seed={seed})"
    )
    pymdp_command = [ensure_peer("pymdp") / "python", Path(__file__).with_name("pymdp_t_maze.py")]
    cost = measure_command([sys.executable, "-c", cold_start_code], PROJECT)
    pymdp_cost = measure_command([*pymdp_command, "256", str(TRIAL_COUNT), "0"])
    yield create_speedup_row(
        "Active inference: a first result for 256 agents", cost, "pymdp", pymdp_cost
    )

    lower_bound = measure_call(
        active_inference.run_lower_bound, AGENT_COUNT, TRIAL_COUNT, repeat_count=REPEAT_COUNT
    )
    for label, random_context in (("late devaluation", False), ("random context", True)):
        cost = measure_call(
            active_inference.simulate_devaluation,
            AGENT_COUNT,
            TRIAL_COUNT,
            seed=seed,
            random_context=random_context,
            repeat_count=REPEAT_COUNT,
        )
        yield create_time_ratio_row(
            f"Active inference, {label}", cost, "the log and exp lower bound", lower_bound
        )
    compiled_seconds = json.loads(
        subprocess.check_output(
            [*pymdp_command, str(AGENT_COUNT), str(TRIAL_COUNT), str(REPEAT_COUNT)]
        )
    )
    yield create_time_ratio_row(
        "Active inference, random context", cost, "pymdp, once compiled", Cost(compiled_seconds)
    )
