"""Parallel indexing produces the same catalog as serial indexing."""

import os
import shutil

import pytest

from predictive.records.catalog import Catalog
from predictive.records.index import parallel
from predictive.records.index.rows import RowBuilder

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")

# Makes each worker exit after two batches.
EXIT_EARLY_SCRIPT = """\
import itertools
from predictive.records.index import parallel
build_batches = parallel._build_batches
parallel._build_batches = lambda *args: itertools.islice(build_batches(*args), 2)
run_worker()
"""


def dump_catalog(root):
    catalog = Catalog.open(root)
    return catalog.headers, catalog.get_all_fields(), catalog.get_edges(), catalog.find_problems()


@pytest.fixture
def serial_baseline(corpus, monkeypatch):
    """Index a base with one invalid file serially, then make later indexing use workers."""
    root = corpus(120)
    (root / "record/claims.d/CLAIM-900.md").write_text("---\ntitle: [\n---\n")
    expected = dump_catalog(root)
    shutil.rmtree(root / ".predictive")
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "MIN_FILES_PER_WORKER", 10)
    monkeypatch.setattr(parallel, "FILES_PER_BATCH", 7)
    return root, expected


@pytest.mark.parametrize("worker_batch_count", [3, 1000])
def test_read_batches_shares_files_with_workers(serial_baseline, monkeypatch, worker_batch_count):
    root, expected = serial_baseline
    received_batches = []

    def wait_for_batch(workers):
        if len(received_batches) < worker_batch_count:
            received_batches.append(workers._queue.get(timeout=60))
            return received_batches[-1]
        return None

    monkeypatch.setattr(parallel._ParserProcesses, "poll_batch", wait_for_batch)
    if worker_batch_count == 1000:
        monkeypatch.delattr(RowBuilder, "build_batch")
    assert dump_catalog(root) == expected
    assert len(received_batches) >= 3


def test_read_batches_parses_remaining_files_when_workers_exit_early(serial_baseline, monkeypatch):
    root, expected = serial_baseline
    script = parallel._WORKER_SCRIPT.replace("run_worker()\n", EXIT_EARLY_SCRIPT)
    assert script != parallel._WORKER_SCRIPT
    monkeypatch.setattr(parallel, "_WORKER_SCRIPT", script)
    assert dump_catalog(root) == expected
