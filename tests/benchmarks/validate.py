"""Benchmarks of `validate` against `luria lint`, on the same base."""

from tests.benchmarks.inputs import (
    commit_all,
    create_corpus,
    delete_derived_files,
    edit_record,
    ensure_peer,
    find_middle_claim,
    sync_filesystem,
)
from tests.benchmarks.measure import PREDICTIVE, create_speedup_row, measure_command, measure_median

RECORD_COUNT = 5_000


def generate_rows(directory, seed):
    root, luria = create_corpus(directory, RECORD_COUNT, seed), ensure_peer("luria") / "luria"
    measure_command([luria, "index"], root)  # lint fails on a record whose views are out of date
    commit_all(root)
    lint_cost = measure_command([luria, "lint"], root)
    command = [*PREDICTIVE, "validate"]
    cold_cost = measure_median(command, root, setup=lambda: delete_derived_files(root))
    yield create_speedup_row(
        f"`validate`, cold, {RECORD_COUNT:,} records", cold_cost, "`luria lint`", lint_cost
    )
    sync_filesystem()
    edited_cost = measure_median(
        command, root, repeat_count=11, setup=lambda: edit_record(find_middle_claim(root))
    )
    yield create_speedup_row("`validate` after one edit", edited_cost, "`luria lint`", lint_cost)
