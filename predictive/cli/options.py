"""Options that several command modules share."""

from pathlib import Path

import click

PATH_TYPE = click.Path(readable=False, path_type=Path)

root_option = click.option(
    "--root",
    type=PATH_TYPE,
    metavar="DIR",
    help="The base's directory. Default: the nearest ancestor with records/ or a Luria config.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as one JSON document."
)
jobs_option = click.option(
    "--jobs", "-j", type=int, metavar="N", help="Worker process count. Default: one per core."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster of this scheduler."
)
