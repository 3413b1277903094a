"""Timing of commands and functions, and the rows of the report."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

PREDICTIVE = [os.path.join(os.path.dirname(sys.executable), "predictive")]


class Cost(NamedTuple):
    seconds: float
    peak_bytes: float = 0  # summed over a process and its descendants

    def __str__(self):
        duration = (
            f"{self.seconds * 1000:.3g} ms" if self.seconds < 0.1 else f"{self.seconds:.3g} s"
        )
        return duration + (
            f", {_format_number(self.peak_bytes / 1e6)} MB" if self.peak_bytes else ""
        )


class Row(NamedTuple):
    task: str
    cost: object
    baseline: str = ""
    baseline_cost: object = ""
    ratio: str = ""


class Measurement(NamedTuple):
    """The cost of a task at one size. `peer_cost` is None if the peer is not installed."""

    task: str
    cost: Cost
    peer: str = ""
    peer_cost: Cost | None = None


def create_python_command(statement):
    """Return a command that runs `statement`, with the working directory's base as `base`."""
    return [sys.executable, "-c", f"import predictive; base = predictive.open(); {statement}"]


def create_speedup_row(task, cost, baseline, baseline_cost):
    return Row(
        task,
        cost,
        baseline,
        baseline_cost,
        f"{_format_number(baseline_cost.seconds / cost.seconds)}× faster",
    )


def create_time_ratio_row(task, cost, baseline, baseline_cost):
    return Row(
        task,
        cost,
        baseline,
        baseline_cost,
        f"{_format_number(cost.seconds / baseline_cost.seconds)}× as long",
    )


def _format_number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


@contextmanager
def track_peak_memory(pid):
    """Yield a one-item list with the peak resident bytes of `pid` and its descendants."""
    peak, stop_event = [0], threading.Event()

    def poll_memory():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            while not stop_event.wait(0.25):
                with suppress(psutil.Error):
                    process_tree = [process, *process.children(recursive=True)]
                    peak[0] = max(peak[0], sum(member.memory_info().rss for member in process_tree))

    threading.Thread(target=poll_memory, daemon=True).start()
    try:
        yield peak
    finally:
        stop_event.set()


def measure_command(command, directory=None):
    """Return the cost of one run of `command`. Exit the benchmark if it fails."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=directory, stdout=output, stderr=output)
        with track_peak_memory(process.pid) as peak:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            output_tail = output.read()[-3000:].decode(errors="replace")
            sys.exit(f"{command} exited with status {process.returncode}:\n{output_tail}")
    return Cost(seconds, max(peak[0], usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)))


def measure_optional_peer(command, directory, programs):
    """Return the cost of `command`, or None if one of the `programs` that it needs is missing."""
    return measure_command(command, directory) if all(map(shutil.which, programs)) else None


def measure_median(command, directory=None, *, repeat_count=5, setup=None):
    """Return the median cost of `repeat_count` runs, calling `setup` before each."""
    costs = []
    for _ in range(repeat_count):
        if setup:
            setup()
        costs.append(measure_command(command, directory))
    return compute_median_cost(costs)


def compute_median_cost(costs):
    return Cost(
        statistics.median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs)
    )


def measure_call(function, *args, repeat_count=5, **options):
    """Return the median cost of calling `function` in this process."""
    costs = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        function(*args, **options)
        costs.append(Cost(time.perf_counter() - start))
    return compute_median_cost(costs)
