"""Benchmark Predictive against its peers, and print Markdown tables. Requires Linux or macOS."""

import argparse
import os
import platform
import random
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

GROUPS = ("validate", "site", "models", "fitting", "checks", "commands", "scale", "features")
COLUMNS = ("Task", "Predictive", "Baseline", "Its cost", "Ratio")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"One of {', '.join(GROUPS)}.")
    parser.add_argument(
        "--seed",
        type=int,
        default=random.randrange(1_000_000),
        help="Seed of the synthetic inputs. Default: a new one, so that no code is tuned on it.",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"Invalid GROUP {', '.join(unknown)}: expected one of {', '.join(GROUPS)}.")
    if len(arguments.groups) == 1:
        print_report(arguments.groups[0], arguments.seed)
        return
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    # One process per group, since a child's peak memory starts from its parent's.
    for group in arguments.groups or GROUPS:
        command = [sys.executable, "-m", __package__, group, "--seed", str(arguments.seed)]
        sys.stdout.flush()
        subprocess.run(command, check=True)


def print_report(group, seed):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peers are compiled too
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    module = import_module(f"{__package__}.{group}")
    columns = getattr(module, "COLUMNS", COLUMNS)
    print(f"\n## {group}, seed {seed}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    with tempfile.TemporaryDirectory() as directory:
        for row in module.generate_rows(Path(directory), seed):
            print(f"| {' | '.join(map(str, row))} |", flush=True)


main()
