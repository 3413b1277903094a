"""The command that downloads datasets."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

import predictive
from predictive.cli.console import print_diagnostic, print_json, print_output
from predictive.cli.options import json_option, root_option

if TYPE_CHECKING:
    from predictive.checks.datasets.download import DownloadCallback


@click.command
@click.argument("names", nargs=-1, metavar="[NAME]...", help="Datasets. Default: all.")
@root_option
@json_option
def fetch(*, names: tuple[str, ...], root: Path | None, as_json: bool) -> None:
    """Download and verify the datasets in checks/datasets.yml.

    Example: predictive fetch
    """
    base = predictive.open(root)
    with _display_downloads() as progress:
        report = base.fetch(names, progress=progress)
    if as_json:
        print_json(report.to_dict())
    elif not report.datasets:
        print_output("No datasets are declared in checks/datasets.yml.")
    for dataset in report.datasets:
        if not as_json:
            print_output(f"{dataset.status:12}{dataset.name} ({dataset.source}; {dataset.license})")
        if dataset.error:
            print_diagnostic(f"error: {dataset.name}: {dataset.error}")
    sys.exit(0 if report.passed else 1)


@contextmanager
def _display_downloads() -> Iterator[DownloadCallback]:
    """Yield a callback that shows a bar for each download on a terminal, and otherwise a line."""
    from rich import progress
    from rich.console import Console

    task_ids: dict[str, progress.TaskID] = {}
    bars = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        console=Console(stderr=True, quiet=not sys.stderr.isatty()),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )

    def report_progress(name: str, received_byte_count: int, total_byte_count: int) -> None:
        if name not in task_ids:
            task_ids[name] = bars.add_task(name, total=total_byte_count or None)
            if not sys.stderr.isatty():
                print_diagnostic(f"Downloading {name}")
        bars.update(task_ids[name], completed=received_byte_count)

    with bars:
        yield report_progress


COMMANDS = (fetch,)
