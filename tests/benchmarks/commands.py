"""Benchmarks of look-ups on a warm base, relative to the import time of two libraries."""

import sys

import predictive
from tests.benchmarks.inputs import create_corpus, edit_record, find_middle_claim, sync_filesystem
from tests.benchmarks.measure import (
    PREDICTIVE,
    Row,
    compute_median_cost,
    create_python_command,
    create_time_ratio_row,
    measure_call,
    measure_command,
)

RECORD_COUNT, REPEAT_COUNT = 12_000, 5
BASELINE_COMMAND = [sys.executable, "-c", "import pydantic, typer"]


def compare_with_baseline(label, command, root, *, setup=None):
    """Return the row of `command`, whose runs alternate with those of the baseline."""
    cost_pairs = []
    for _ in range(REPEAT_COUNT):
        if setup:
            setup()
        cost_pairs.append((measure_command(command, root), measure_command(BASELINE_COMMAND)))
    cost, baseline_cost = map(compute_median_cost, zip(*cost_pairs, strict=True))
    return create_time_ratio_row(label, cost, "`import pydantic, typer`", baseline_cost)


def generate_rows(directory, seed):
    root = create_corpus(directory, RECORD_COUNT, seed)
    record_path = find_middle_claim(root)
    record_id = record_path.stem
    word = record_path.read_text(encoding="utf-8").split()[-1].strip(".")
    first_cost = measure_command([*PREDICTIVE, "search", word], root)
    yield Row("First `search`, which fills its index", first_cost)
    sync_filesystem()
    for name, *arguments in (
        ["show", record_id],
        ["show", record_id, "--json"],
        ["list"],
        ["list", "--kind", "CLAIM", "--at-risk"],
        ["list", "--json"],
        ["search", word],
        ["search", word, "--json"],
        ["impact", "CLAIM-001"],
        ["impact", "CLAIM-001", "--json"],
        ["worklist"],
        ["worklist", "--json"],
        ["validate"],
        ["diff", "HEAD"],
    ):
        label = " ".join([name, *(argument for argument in arguments if argument[0] == "-")])
        yield compare_with_baseline(f"`{label}`", [*PREDICTIVE, name, *arguments], root)
    command = create_python_command(f"base.show({record_id!r})")
    yield compare_with_baseline("Python: import, open and `base.show(id)`", command, root)
    yield compare_with_baseline(
        "`show`, the first command after an edit",
        [*PREDICTIVE, "show", record_id],
        root,
        setup=lambda: edit_record(record_path),
    )
    sync_filesystem()
    command = [*PREDICTIVE, "diff", "HEAD"]
    yield compare_with_baseline("`diff`, with one edited record", command, root)
    base = predictive.open(root)
    yield Row("Python: `base.show(id)`", measure_call(base.show, record_id))
    yield Row("Python: `base.search(word)`", measure_call(base.search, word))
    first_cost = measure_call(base.standings().of, record_id, repeat_count=1)
    yield Row("Python: a first `standings.of(id)`", first_cost)
