"""The command group and the entry point of the `predictive` command."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, override

import click

from predictive import __version__
from predictive.cli.commands import checks, datasets, intake, records, site
from predictive.cli.completion import install_completion_option, show_completion_option
from predictive.cli.console import print_diagnostic
from predictive.cli.options import root_option
from predictive.errors import PredictiveError

_INTERRUPTED_EXIT_STATUS = 130


class _CommandGroup(click.Group):
    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names in the order of definition, which groups related commands."""
        return list(self.commands)

    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which means that problems were found
            sys.exit(_INTERRUPTED_EXIT_STATUS)


@click.group(
    "predictive",
    cls=_CommandGroup,
    commands=[
        command
        for module in (intake, records, datasets, checks, site)
        for command in module.COMMANDS
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@root_option
@click.version_option(__version__, message="%(prog)s %(version)s", help="Show the version.")
@install_completion_option
@show_completion_option
@click.pass_context
def app(context: click.Context, root: Path | None) -> None:
    """A research knowledge base whose claims are rerun as simulations.

    Exit status: 0 success; 1 problems found or the gate fails; 2 invalid arguments or
    configuration.
    """  # noqa: D401
    if root is not None and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"root": root}}


def main() -> None:
    # Commands allocate many objects and retain most until exit, so collect garbage rarely.
    gc.set_threshold(500_000, 2, 10)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="predictive")
    except (PredictiveError, OSError) as error:
        print_diagnostic(f"error: {error}")
        sys.exit(2)


def run_script() -> None:
    """Run `main` as the whole of a process, which then exits without finalization."""
    exit_statuses: list[int] = []
    atexit.register(_skip_finalization, exit_statuses)  # the first to register is the last to run
    try:
        main()
    except SystemExit as request:
        if isinstance(request.code, int):
            exit_statuses.append(request.code)
        raise


def _skip_finalization(exit_statuses: list[int]) -> None:
    """Exit without freeing every module and object, which takes a tenth of a look-up's time."""
    with suppress(OSError, ValueError):  # finalization reports a failed write
        if exit_statuses and sys.stdout and sys.stderr:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(exit_statuses[0])
