"""Commands that read records."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

import predictive
from predictive.cli.console import print_diagnostic, print_json, print_output, print_problems
from predictive.cli.options import PATH_TYPE, json_option, root_option
from predictive.cli.reporters.github import print_annotations
from predictive.errors import PredictiveError
from predictive.formatting import pluralize

id_argument = click.argument("premise_id", metavar="ID", help="A record, or a part as ID#part.")


@click.command
@click.argument(
    "paths",
    type=PATH_TYPE,
    nargs=-1,
    metavar="[PATH]...",
    help="Report only on these files and directories.",
)
@root_option
@json_option
def validate(*, paths: tuple[Path, ...], root: Path | None, as_json: bool) -> None:
    """Report every problem in the records, the checks' targets and the lock. Runs no check.

    Example: predictive validate records/claims/CLAIM-443.md
    """
    base = predictive.open(root)
    report = base.validate(*paths)
    if as_json:
        print_json(report.to_dict())
    else:
        print_problems(report.problems)
        print_output(report.format_summary())
    print_annotations(base.root, report.problems, to_stderr=as_json)
    sys.exit(0 if report.passed else 1)


@click.command
@click.argument("record_id", metavar="ID", help="A record's or part's id, or a check's name.")
@root_option
@json_option
def show(*, record_id: str, root: Path | None, as_json: bool) -> None:
    """Show a record with its verdict, parts, relations and risks, or a check with its estimates.

    Example: predictive show THEORY-923
    """
    from predictive.cli.reporters.records import print_check, print_record
    from predictive.queries.check_summaries import find_named_checks

    base = predictive.open(root)
    if as_json:
        print_json(base.show(record_id))
    elif reports := find_named_checks(index := base.standings(), record_id):
        for report in reports:
            print_check(report, index.outcomes[report.definition.name])
    else:
        print_record(index, record_id)


@click.command("list")
@click.option(
    "--kind",
    multiple=True,
    metavar="KIND",
    help="A kind, such as CLAIM. Repeat to match any of several.",
)
@click.option("--status", multiple=True, metavar="WORD", help="A status. Repeatable.")
@click.option("--tag", multiple=True, metavar="WORD", help="A tag. Repeatable.")
@click.option("--verdict", multiple=True, metavar="WORD", help="A verdict. Repeatable.")
@click.option(
    "--at-risk/--not-at-risk", default=None, help="Filter by dependence on a failing premise."
)
@click.option("--stale/--not-stale", default=None, help="Filter by staleness of the verdict.")
@click.option("--contested/--not-contested", default=None, help="Filter by live objections.")
@click.option(
    "--where",
    multiple=True,
    metavar="FIELD=VALUE",
    help="A field's value or its label. Repeatable.",
)
@root_option
@json_option
def list_(
    *,
    kind: tuple[str, ...],
    status: tuple[str, ...],
    tag: tuple[str, ...],
    verdict: tuple[str, ...],
    at_risk: bool | None,
    stale: bool | None,
    contested: bool | None,
    where: tuple[str, ...],
    root: Path | None,
    as_json: bool,
) -> None:
    """List the records that pass every filter.

    Example: predictive list --kind CLAIM --verdict unsupported

    Example: predictive list --where role=thesis
    """
    from predictive.cli.reporters.records import print_record_table

    base = predictive.open(root)
    filters: dict[str, Any] = {
        "kind": kind,
        "status": status,
        "tag": tag,
        "verdict": verdict,
        "at_risk": at_risk,
        "stale": stale,
        "contested": contested,
        "where": _parse_conditions(where),
    }
    if as_json:
        print_json({"records": base.list(**filters)})
        return
    index, record_ids = base.select_records(**filters)
    print_record_table(index, record_ids)
    print_diagnostic(f"{pluralize(len(record_ids), 'record')}.")


def _parse_conditions(conditions: Iterable[str]) -> dict[str, list[str]]:
    """Return the values of the FIELD=VALUE `conditions`, by field."""
    values: dict[str, list[str]] = {}
    for condition in conditions:
        name, _, value = map(str.strip, condition.partition("="))
        if not (name and value):
            raise PredictiveError(f"Invalid --where {condition!r}: expected FIELD=VALUE.")
        values.setdefault(name, []).append(value)
    return values


@click.command
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=20,
    show_default=True,
    metavar="N",
    help="Items printed per section; 0 for all.",
)
@root_option
@json_option
def worklist(*, limit: int, root: Path | None, as_json: bool) -> None:
    """List what needs attention: promotions, blockers, inversions, overdue and unchecked claims.

    Example: predictive worklist --limit 5
    """
    from predictive.cli.reporters.worklist import print_worklist

    result = predictive.open(root).worklist(limit=None if as_json else limit or None)
    if as_json:
        print_json(result.to_dict())
    else:
        print_worklist(result)


@click.command
@click.argument("words", nargs=-1, required=True, metavar="TEXT...", help="Words, or an id.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="N",
    help="The maximum result count.",
)
@root_option
@json_option
def search(*, words: tuple[str, ...], limit: int, root: Path | None, as_json: bool) -> None:
    """Find the records and journal entries that match words or a question, best match first.

    Example: predictive search habit devaluation
    """
    from predictive.cli.reporters.records import print_record_table

    base, text = predictive.open(root), " ".join(words)
    if as_json:
        print_json({"records": base.search(text, limit=limit)})
        return
    index = base.standings()
    hits = index.catalog.search(text, limit=limit, include_journals=True)
    excerpts = {hit.id: hit.format_excerpt() for hit in hits}
    print_record_table(index, excerpts.keys(), excerpts)
    if not hits:
        print_diagnostic("No record matches those words.")
    elif all(hit.missing_words for hit in hits):
        print_diagnostic("These results match only some of the words.")


@click.command
@id_argument
@root_option
@json_option
def impact(*, premise_id: str, root: Path | None, as_json: bool) -> None:
    """List the records that depend on a record or part, at any depth, nearest first.

    Example: predictive impact THEORY-923#persists
    """
    dependents = predictive.open(root).impact(premise_id)
    if as_json:
        print_json({"dependents": dependents})
        return
    lines = [
        "{id}  (on {via})  {title}".format_map(dependent)
        + ("" if dependent["exposed"] else "  [would not be at risk]")
        for dependent in dependents
    ]
    print_output("\n".join(lines) or "No dependents.")
    print_diagnostic(f"Dependents of {premise_id}: {pluralize(len(dependents), 'record')}.")


@click.command
@click.argument(
    "output_path",
    type=PATH_TYPE,
    metavar="FILE",
    help="Ends in .json, .csv, .sqlite, .bib, .tex or .yml.",
)
@click.option("--force", is_flag=True, help="Replace FILE even if it is not a previous export.")
@root_option
@json_option
def export(*, output_path: Path, force: bool, root: Path | None, as_json: bool) -> None:
    """Write the base with its verdicts as JSON, CSV or SQLite, or numbers and works for a paper.

    Example: predictive export works.bib

    Example: predictive export numbers.tex
    """
    record_count = predictive.open(root).export(output_path, force=force)
    if as_json:
        print_json({"path": str(output_path), "records": record_count})
    else:
        print_output(f"Wrote {pluralize(record_count, 'record')} to {output_path}.")


@click.command
@click.argument("kind", required=False, metavar="[KIND]", help="Such as CLAIM. Default: any kind.")
@root_option
def schema(*, kind: str | None, root: Path | None) -> None:
    """Print the JSON Schema of this base's front matter, for editors.

    Example: predictive schema CLAIM
    """
    print(json.dumps(predictive.open(root).json_schema(kind), indent=1))


COMMANDS = (validate, show, list_, search, impact, worklist, export, schema)
