"""Commands that build and serve the site."""

import sys
from functools import partial
from pathlib import Path

import click

import predictive
from predictive.cli.console import print_diagnostic, print_output, print_problems
from predictive.cli.options import jobs_option, root_option, scheduler_option
from predictive.cli.reporters.progress import display_progress


@click.command
@click.option("--quick", is_flag=True, help="Skip the sweeps.")
@jobs_option
@scheduler_option
@root_option
def build(*, quick: bool, jobs: int | None, scheduler: str | None, root: Path | None) -> None:
    """Validate, check, sweep, and write the site to build/site/.

    Publishes all readable records, and exits with 1 if a record is invalid or a check errors.

    Example: predictive build --quick
    """
    from predictive.cli.reporters.checks import print_gate_report

    base = predictive.open(root)
    with display_progress() as progress:
        result = base.build(quick=quick, jobs=jobs, scheduler=scheduler, progress=progress)
    if result.report.checks:
        print_gate_report(result.report)
    errors = [problem for problem in result.problems if problem.severity == "error"]
    print_problems(errors)
    if warning_count := len(result.problems) - len(errors):
        print_diagnostic(f"Warnings: {warning_count:,}. `predictive validate` lists them.")
    for warning in result.warnings:
        print_diagnostic(f"warning: {warning}")
    for notice in result.iter_notices():
        print_output(notice)
    if result.published:
        print_output(f"The site is in {result.destination}. `predictive serve` shows it.")
    else:
        print_output("The site was not written; the previous build is unchanged.")
    sys.exit(0 if result.passed else 1)


@click.command
@click.option(
    "--port",
    "-p",
    type=click.IntRange(min=0, max=65535),
    default=8000,
    show_default=True,
    help="0 selects a free port.",
)
@jobs_option
@root_option
def serve(*, port: int, jobs: int | None, root: Path | None) -> None:
    """Serve the site on the loopback interface, and update it when records or checks change.

    Example: predictive serve --port 8080
    """
    predictive.open(root).serve(port=port, jobs=jobs, log=partial(print_output, flush=True))


COMMANDS = (build, serve)
