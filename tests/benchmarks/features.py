"""Benchmarks of each feature at a usual size and at ten times that, beside a peer if it has one.

A feature is a generator function of a new directory, a size and a random generator. It yields a
`Measurement` for each of its tasks. A growth of at most 10× is linear or better.
"""

import os
import random
import shutil

from tests.benchmarks import features_browser as browser
from tests.benchmarks import features_evidence as evidence
from tests.benchmarks import features_intake as intake

COLUMNS = ("Task", "Size", "Cost", "At ten times", "Growth", "Peer", "Its costs", "Time ratios")
SCALE_FACTOR = 10
# Each feature, with its usual size and the unit of that.
FEATURES = (
    (evidence.measure_large_download, 30, "MB"),
    (evidence.measure_many_downloads, 20, "files"),
    (evidence.measure_large_output, 30_000, "rows"),
    (evidence.measure_many_outputs, 300, "files"),
    (evidence.measure_notebook, 20, "cells"),
    (evidence.measure_lock, 50, "checks"),
    (intake.measure_paper, 50, "pages"),
    (intake.measure_vault, 1_000, "notes"),
    (intake.measure_bibliography, 500, "entries"),
    (intake.measure_renumbering, 500, "records"),
    (browser.measure_explorer, 200, "trials"),
    (browser.measure_map, 200, "records"),
)


def generate_rows(directory, seed):
    os.environ["no_proxy"] = "127.0.0.1"  # every server is local
    for measure_feature, size, unit in FEATURES:
        results = [
            _run_feature(measure_feature, directory / "feature", count, seed)
            for count in (size, size * SCALE_FACTOR)
        ]
        for small, large in zip(*results, strict=True):
            pair = [item for item in (small, large) if item.peer_cost]
            yield (
                small.task,
                f"{size:,} {unit}",
                small.cost,
                large.cost,
                f"{large.cost.seconds / small.cost.seconds:.1f}×",
                small.peer,
                "; ".join(str(item.peer_cost._replace(peak_bytes=0)) for item in pair),
                "; ".join(f"{item.cost.seconds / item.peer_cost.seconds:.1f}×" for item in pair),
            )


def _run_feature(measure_feature, directory, size, seed):
    directory.mkdir()
    measurements = list(measure_feature(directory, size, random.Random(seed)))
    shutil.rmtree(directory)
    os.sync()
    return measurements
