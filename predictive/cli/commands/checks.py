"""Commands that run checks and review their verdicts."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

import predictive
from predictive.cli.console import print_json
from predictive.cli.options import (
    PATH_TYPE,
    jobs_option,
    json_option,
    root_option,
    scheduler_option,
)
from predictive.cli.reporters.diff import (
    build_diff_tables,
    format_diff_heading,
    print_diff,
)
from predictive.cli.reporters.github import append_step_summary, report_gate
from predictive.cli.reporters.progress import display_progress

names_argument = click.argument(
    "names",
    nargs=-1,
    metavar="[NAME|ID]...",
    help="Checks, their files, records or parts. Default: all.",
)
force_option = click.option("--force", is_flag=True, help="Rerun up-to-date checks too.")
seed_option = click.option(
    "--seed", type=int, metavar="N", help="Explore with another seed. No result is saved."
)


def _add_run_parameters[Command: Callable[..., None]](command: Command) -> Command:
    """Add the parameters that `check` and `sweep` share."""
    return names_argument(force_option(seed_option(jobs_option(scheduler_option(command)))))


@click.command
@_add_run_parameters
@click.option(
    "--junit", "junit_path", type=PATH_TYPE, metavar="FILE", help="Also write a JUnit XML report."
)
@root_option
@json_option
def check(
    *,
    names: tuple[str, ...],
    force: bool,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    junit_path: Path | None,
    root: Path | None,
    as_json: bool,
) -> None:
    """Run the outdated checks, and fail if any differs from the lock.

    Example: predictive check THEORY-923
    """
    from predictive.cli.reporters.checks import print_gate_report

    base = predictive.open(root)
    with display_progress() as progress:
        report = base.check(
            names, force=force, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
        )
    if as_json:
        print_json(report.to_dict())
    else:
        print_gate_report(report)
    report_gate(base.root, report, to_stderr=as_json)
    if junit_path:
        from predictive.cli.reporters.junit import write_junit_xml

        write_junit_xml(junit_path, report)
    sys.exit(0 if report.passed else 1)


@click.command
@names_argument
@jobs_option
@scheduler_option
@root_option
@json_option
def accept(
    *,
    names: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    root: Path | None,
    as_json: bool,
) -> None:
    """Rerun checks and write their verdicts to the lock. An error is never accepted.

    Example: predictive accept CLAIM-443
    """
    from predictive.cli.reporters.checks import print_accept_result

    base = predictive.open(root)
    with display_progress() as progress:
        result = base.accept(names, jobs=jobs, scheduler=scheduler, progress=progress)
    if as_json:
        print_json(result.to_dict())
    else:
        print_accept_result(result)
    sys.exit(0 if result.passed else 1)


@click.command
@_add_run_parameters
@root_option
@json_option
def sweep(
    *,
    names: tuple[str, ...],
    force: bool,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    root: Path | None,
    as_json: bool,
) -> None:
    """Run checks over their `vary` ranges, and find where each stops holding.

    Example: predictive sweep THEORY-923#persists
    """
    from predictive.cli.reporters.checks import print_sweep_report

    base = predictive.open(root)
    with display_progress() as progress:
        report = base.sweep(
            names, force=force, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
        )
    if as_json:
        print_json(report.to_dict())
    else:
        print_sweep_report(report)
    sys.exit(0 if report.passed else 1)


@click.command
@click.argument("ref", metavar="REF", help="A git branch, tag or commit.")
@root_option
@json_option
def diff(*, ref: str, root: Path | None, as_json: bool) -> None:
    """List the verdicts, wordings, bounds and estimates changed since REF, and what is at risk.

    Example: predictive diff main
    """
    base_diff = predictive.open(root).diff(ref)
    tables = build_diff_tables(base_diff)
    append_step_summary(format_diff_heading(tables, ref), tables, base_diff.get_notes())
    if as_json:
        print_json(base_diff.to_dict())
    else:
        print_diff(base_diff, ref)


COMMANDS = (check, accept, sweep, diff)
