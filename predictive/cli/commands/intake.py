"""Commands that create a base and add records to it."""

from pathlib import Path
from typing import Any

import click

import predictive
from predictive.cli.console import print_diagnostic, print_json, print_output
from predictive.cli.options import PATH_TYPE, json_option, root_option
from predictive.cli.reporters.intake import (
    print_add_result,
    print_init_result,
    print_intake_warnings,
    print_new_record,
    print_renumber_result,
)
from predictive.errors import PredictiveError

assignments_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="A front matter field. Repeatable; separate list items with commas.",
)
status_option = click.option("--status", metavar="WORD", help="The status.")
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Report the changes without writing them."
)


@click.command
@click.argument(
    "directory",
    type=PATH_TYPE,
    required=False,
    metavar="[DIR]",
    help="Default: the working directory.",
)
@click.option("--example", is_flag=True, help="Start from the shipped records and checks.")
@root_option
@json_option
def init(*, directory: Path | None, example: bool, root: Path | None, as_json: bool) -> None:
    """Create a base, or add checks, a site and CI to a Luria record. No file is overwritten.

    Example: predictive init demo --example
    """
    from predictive.api import scaffold_base

    result = scaffold_base(directory or root, example=example)
    for warning in result.warnings:
        print_diagnostic(f"warning: {warning}")
    if as_json:
        print_json(result.to_dict())
        return
    print_init_result(result)
    command = "build" if example else "validate" if result.luria else 'new claim "What you claim"'
    print_diagnostic(f"Next{', in that directory' if directory else ''}: predictive {command}")


@click.command
@click.argument(
    "sources",
    nargs=-1,
    required=True,
    metavar="FILE|DIRECTORY|DOI...",
    help="PDFs, notes, notebooks, bibliographies, directories of them, DOIs, arXiv ids.",
)
@click.option(
    "--paper", metavar="ID", help="The work that a reading covers: its id, DOI or arXiv id."
)
@click.option("--title", metavar="TEXT", help="A reading's title.")
@status_option
@assignments_option
@click.option(
    "--encoding", default="utf-8", show_default=True, metavar="NAME", help="The files' encoding."
)
@dry_run_option
@root_option
@json_option
def add(
    *,
    sources: tuple[str, ...],
    paper: str | None,
    title: str | None,
    status: str | None,
    assignments: tuple[str, ...],
    encoding: str,
    dry_run: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    """Import papers, readings, notebooks and works. Duplicates of existing records are skipped.

    Example: predictive add paper.pdf

    Example: predictive add reading.txt --paper 10.1016/j.neubiorev.2016.06.022
    """
    result = predictive.open(root).add(
        sources,
        paper=paper,
        title=title,
        fields=_parse_fields(assignments, status),
        encoding=encoding,
        dry_run=dry_run,
    )
    if as_json:
        print_json(result.to_dict() | {"dry_run": dry_run})
        print_intake_warnings(result)
    else:
        print_add_result(result, dry_run=dry_run)


@click.command
@click.argument("kind", metavar="KIND", help="A record kind, such as claim; check; or study.")
@click.argument("title", metavar="TITLE|ID", help="The record's title, or the id to check.")
@status_option
@assignments_option
@click.option("--name", metavar="TEXT", help="A new check's name.")
@click.option("--directory", type=PATH_TYPE, metavar="DIR", help="A study's directory.")
@click.option(
    "--run", "commands", multiple=True, metavar="COMMAND", help="A study's command. Repeatable."
)
@click.option(
    "--output",
    "outputs",
    multiple=True,
    metavar="GLOB",
    help="A study's outputs, in DIR. Repeatable.",
)
@click.option(
    "--tolerance",
    type=float,
    default=0,
    show_default=True,
    metavar="X",
    help="The relative difference allowed in its numbers.",
)
@root_option
@json_option
def new(
    *,
    kind: str,
    title: str,
    status: str | None,
    assignments: tuple[str, ...],
    name: str | None,
    directory: Path | None,
    commands: tuple[str, ...],
    outputs: tuple[str, ...],
    tolerance: float,
    root: Path | None,
    as_json: bool,
) -> None:
    """Create a valid record, a stub check, or the rerun of an existing study.

    Example: predictive new claim "Habits resist devaluation" --set rests_on=THEORY-923

    Example: predictive new check THEORY-923#persists

    Example: predictive new study CLAIM-443 --directory pilot --run "python3 run.py" --output a.csv
    """
    base = predictive.open(root)
    has_study_option = bool(directory or commands or outputs or tolerance)
    # A base may also define a record kind named STUDY.
    is_study = kind == "study" and (
        has_study_option or "STUDY" not in base.open_catalog().schema.kinds
    )
    if has_study_option and not is_study:
        raise PredictiveError("--directory, --run, --output and --tolerance apply only to a study.")
    is_check = kind == "check" or is_study
    if (assignments or status) if is_check else name:
        raise PredictiveError(
            f"Invalid option for KIND {kind!r}: --name applies only to a check, and --set and "
            "--status only to a record."
        )
    if is_check:
        if not is_study:
            check = base.new_check(title, name=name)
            hint = "Its verdict is `error` until you implement it. Then"
        elif directory and commands and outputs:
            check = base.new_study(
                title,
                directory=directory,
                run=commands,
                outputs=outputs,
                tolerance=tolerance,
                name=name,
            )
            hint = "Next"
        else:
            raise PredictiveError(
                'A study needs --directory DIR, --run "COMMAND" and --output GLOB.'
            )
        if as_json:
            print_json(check.to_dict())
        else:
            print_output(check.path)
        print_diagnostic(f"{hint}: predictive check {check.name}")
        return
    result = base.new(kind, title, front_matter=_parse_fields(assignments, status))
    print_new_record(result, as_json=as_json)


@click.command
@click.argument(
    "target", metavar="ID#NAME", help="A reading's row, or its nth open question as ID#Qn."
)
@click.option("--title", metavar="TEXT", help="Override the title.")
@status_option
@assignments_option
@root_option
@json_option
def promote(
    *,
    target: str,
    title: str | None,
    status: str | None,
    assignments: tuple[str, ...],
    root: Path | None,
    as_json: bool,
) -> None:
    """Create a CLAIM from a reading's row, or a QUESTION from one of its open questions.

    Example: predictive promote NOTE-1138#C2
    """
    base = predictive.open(root)
    result = base.promote(target, title=title, front_matter=_parse_fields(assignments, status))
    if not result.added:
        print_diagnostic(f"{target} already exists as {result.id}.")
    print_new_record(result, as_json=as_json)


@click.command
@dry_run_option
@root_option
@json_option
def renumber(*, dry_run: bool, root: Path | None, as_json: bool) -> None:
    """Replace temporary ids in file names, links, checks and the lock. Run it after a merge.

    Example: predictive renumber --dry-run
    """
    result = predictive.open(root).renumber(dry_run=dry_run)
    if as_json:
        print_json(result.to_dict() | {"dry_run": dry_run})
    else:
        print_renumber_result(result, dry_run=dry_run)
    for warning in result.warnings:
        print_diagnostic(f"warning: {warning}")


@click.command
@click.argument("page", required=False, metavar="[PAGE]", help="Default: list the pages.")
@root_option
@json_option
def docs(*, page: str | None, root: Path | None, as_json: bool) -> None:
    """Print a page of the manual, as Markdown. It needs no base and no network.

    Example: predictive docs checks
    """
    text = predictive.Base.docs(page)
    if as_json:
        print_json({"page": page, "text": text})
    else:
        print_output(text.rstrip("\n"))


def _parse_fields(assignments: tuple[str, ...], status: str | None) -> dict[str, Any]:
    from predictive.cli.assignments import parse_field_assignments

    return parse_field_assignments(assignments) | ({"status": status} if status else {})


COMMANDS = (init, add, new, promote, renumber, docs)
