"""Table and text output of `diff`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from predictive.cli.console import print_output
from predictive.cli.reporters.github import Table
from predictive.formatting import format_truncated_list

if TYPE_CHECKING:
    from predictive.queries.changes import BaseDiff, Change, ChangedEstimate


def build_diff_tables(diff: BaseDiff) -> list[Table]:
    """Return a table for each kind of change in `diff`. Its first column name is its title."""
    tables: list[Table] = [
        _build_change_table("Verdicts", diff.verdicts),
        _build_change_table("Checks", diff.checks),
        _build_change_table("Wordings", diff.wordings),
        _build_change_table("Bounds and settings", diff.bounds),
        _build_change_table("Seed", [diff.seed] if diff.seed else []),
        (("Estimates", "Change"), [(item.id, _format_estimate(item)) for item in diff.estimates]),
        _build_change_table("Statuses", diff.statuses),
        (
            ("Newly at risk", "Because"),
            [(risk.id, f"rests on {risk.cause}") for risk in diff.newly_at_risk],
        ),
        (("No longer at risk",), [(record_id,) for record_id in diff.no_longer_at_risk]),
        (("Added", "Title"), [(change.id, change.after or "") for change in diff.added]),
        (("Removed", "Title"), [(change.id, change.before or "") for change in diff.removed]),
    ]
    return [(columns, rows) for columns, rows in tables if rows]


def format_diff_heading(tables: Sequence[Table], ref: str) -> str:
    summary = "Changes" if tables else "No verdict, wording, bound, estimate or status changed"
    return f"{summary} since {ref}"


def print_diff(diff: BaseDiff, ref: str) -> None:
    tables = build_diff_tables(diff)
    for columns, rows in tables:
        print_output(f"{columns[0]}:")
        for label, *values in rows:
            print_output(f"  {label}  {' -> '.join(values)}".rstrip())
    if not tables:
        print_output(f"{format_diff_heading(tables, ref)}.")
    for note in diff.get_notes():
        print_output(note)


def _format_estimate(item: ChangedEstimate) -> str:
    from predictive.checks.lockfile.estimates import EstimateChange

    change = EstimateChange(item.measure, item.control, item.before, item.after)
    quotations = f"; quoted in {format_truncated_list(item.quoted_in)}" if item.quoted_in else ""
    return f"{change} ({item.cause}{quotations})"


def _build_change_table(title: str, changes: Sequence[Change]) -> Table:
    return (title, "Before", "After"), [
        (f"{change.id} {change.term}".strip(), change.before or "(none)", change.after or "(none)")
        for change in changes
    ]
