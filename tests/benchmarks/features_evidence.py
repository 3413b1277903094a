"""Benchmarks of datasets, studies, notebooks and the lock. See `features`."""

import hashlib
import json
import shutil
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.benchmarks.inputs import commit_all, create_claim_base, sync_filesystem, write_files
from tests.benchmarks.measure import (
    PREDICTIVE,
    Measurement,
    create_python_command,
    measure_command,
    measure_optional_peer,
)
from tests.support.datasets import format_entry

PYTEST = [sys.executable, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", "checks"]
DATA_CHECK = """import numpy as np

from predictive import above, check


@check("CLAIM-1", basis="data", predicts={"byte": above(0)}, limits={"byte": (0, 255)})
def bytes_are_positive(run):
    with run.dataset("data0").open("rb") as file:
        return {"byte": np.frombuffer(file.read(1000), np.uint8)}
"""
# The argument scales each value, so that a rerun agrees only within the tolerance.
STUDY_SCRIPT = """import math, sys

for index in range({file_count}):
    with open(f"results/{{index}}.csv", "w") as file:
        for row in range({row_count}):
            value = math.sin(row + index) * float(sys.argv[1])
            print(f"trial{{row}},{{value!r}},{{value**2!r}},{{value / 3!r}}", file=file)
"""
STUDY_CHECK = """import sys

from predictive import reproduce


@reproduce("CLAIM-1", directory="study", outputs=["results/*.csv"], tolerance=1e-9)
def study_reruns(study):
    study.run([sys.executable, "run.py", "1.000000000001"])
"""
NOTEBOOK_CHECK = """from predictive import above, check


@check("CLAIM-1", predicts={"hit": above(0.6)}, control={"bias": 0.3}, batch=256, inputs=[])
def notebook_hits(run, bias=0.9):
    return run.notebook("analysis.ipynb", outputs=["hit"])
"""
COIN_CHECK = """

@check("CLAIM-{n}", predicts={{"heads": above(0.6)}}, control={{"bias": 0.4}})
def coin_{n}(run, bias=0.8):
    return {{"heads": run.rng.random(run.n) < bias}}
"""


def write_coin_checks(root, check_count):
    """Write a trivial check for each of the first `check_count` claims, ten to a file."""
    sources = [COIN_CHECK.format(n=n) for n in range(check_count)]
    files = {
        f"checks/coins_{start}.py": "from predictive import above, check\n"
        + "".join(sources[start : start + 10])
        for start in range(0, check_count, 10)
    }
    write_files(root, files)


class _QuietHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory):
    """Serve `directory` on the loopback interface, and yield its URL."""
    handler = partial(_QuietHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _measure_download(directory, label, file_count, megabyte_count, rng):
    root, digests = create_claim_base(directory / "base", [0, 0], sync=False), {}
    (directory / "public").mkdir()
    for index in range(file_count):
        with (directory / "public" / f"data{index}.zip").open("w+b") as file:
            file.writelines([rng.randbytes(1_000_000)] * megabyte_count)
            file.seek(0)
            digests[f"data{index}"] = hashlib.file_digest(file, "sha256").hexdigest()
    checksums = "".join(f"{digest}  {name}.zip\n" for name, digest in digests.items())
    write_files(directory, {"checksums": checksums})
    with serve_directory(directory / "public") as url:
        entries = (format_entry(name, f"{url}/{name}.zip", sha) for name, sha in digests.items())
        write_files(root, {"checks/datasets.yml": "".join(entries), "checks/data.py": DATA_CHECK})
        urls = " ".join(f"{url}/{name}.zip" for name in digests)
        verify_script = "sha256sum --quiet --check checksums"
        download_script = f"curl --silent --remote-name-all {urls} && {verify_script}"
        programs = ("curl", "sha256sum")
        peer_cost = measure_optional_peer(["sh", "-c", download_script], directory, programs)
        for task, command in (
            ("`base.fetch()`", create_python_command("base.fetch()")),
            ("`fetch`", [*PREDICTIVE, "fetch"]),
        ):
            shutil.rmtree(root / ".predictive", ignore_errors=True)
            cost = measure_command(command, root)
            yield Measurement(f"{task}, {label}", cost, "`curl`, then `sha256sum`", peer_cost)
    yield Measurement(
        f"`fetch`, {label}, already present",
        measure_command([*PREDICTIVE, "fetch"], root),
        "`sha256sum`",
        measure_optional_peer(verify_script.split(), directory, programs),
    )


def measure_large_download(directory, megabyte_count, rng):
    yield from _measure_download(directory, "one archive", 1, megabyte_count, rng)
    root = directory / "base"
    yield Measurement("`accept` of a check on it", measure_command([*PREDICTIVE, "accept"], root))
    yield Measurement("`check` of that, unchanged", measure_command([*PREDICTIVE, "check"], root))


def measure_many_downloads(directory, file_count, rng):
    yield from _measure_download(directory, "1 MB each", file_count, 1, rng)


def _measure_study(root, label, file_count, row_count):
    create_claim_base(root, [0, 0], sync=False)
    script = STUDY_SCRIPT.format(file_count=file_count, row_count=row_count)
    write_files(root, {"study/run.py": script, "checks/study.py": STUDY_CHECK})
    (root / "study" / "results").mkdir()
    peer = "the script alone", measure_command([sys.executable, "run.py", "1"], root / "study")
    measure_command(["git", "init", "--quiet"], root)
    commit_all(root)
    accept_cost = measure_command([*PREDICTIVE, "accept"], root)
    yield Measurement(f"`@reproduce`, {label}", accept_cost, *peer)
    yield Measurement("`check` of that, unchanged", measure_command([*PREDICTIVE, "check"], root))
    shutil.rmtree(root / ".predictive")
    yield Measurement("`pytest checks` of that, cold", measure_command(PYTEST, root), *peer)


def measure_large_output(directory, row_count, _rng):
    return _measure_study(directory, "one output within tolerance", 1, row_count)


def measure_many_outputs(directory, file_count, _rng):
    return _measure_study(directory, "small outputs within tolerance", file_count, 10)


def measure_notebook(root, cell_count, _rng):
    sources = [
        "seed, n, bias = 0, 256, 0.9",
        "import numpy as np",
        *[f"print(np.arange({index}, 500 + {index}).cumsum())" for index in range(cell_count - 3)],
        "hit = np.random.default_rng(seed).random(n) < bias",
    ]
    cells = [
        {"cell_type": "code", "id": f"cell{index}", "source": source, "execution_count": None}
        | {"metadata": {"tags": [] if index else ["parameters"]}, "outputs": []}
        for index, source in enumerate(sources)
    ]
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})
    create_claim_base(root, [0, 0], sync=False)
    write_files(root, {"analysis.ipynb": notebook, "checks/notebook.py": NOTEBOOK_CHECK})
    # Each call starts a kernel: the main run, its repetition and the control.
    peer_source = "from nbclient.cli import main; main(['analysis.ipynb'])"
    yield Measurement(
        "`run.notebook`, three executions",
        measure_command([*PREDICTIVE, "accept"], root),
        "one `jupyter execute`",
        measure_command([sys.executable, "-c", peer_source], root),
    )
    yield Measurement(
        "`add` of that notebook", measure_command([*PREDICTIVE, "add", "analysis.ipynb"], root)
    )


def measure_lock(root, check_count, _rng):
    write_coin_checks(create_claim_base(root, [0] * check_count, sync=False), check_count)
    sync_filesystem()
    for task, command in (
        ("`accept`, cold", [*PREDICTIVE, "accept"]),
        ("`accept` of one check", [*PREDICTIVE, "accept", "coin_1"]),
        ("`check`, unchanged", [*PREDICTIVE, "check"]),
        ("`pytest checks`, unchanged", PYTEST),
        ("`base.evaluate` of one check", create_python_command("base.evaluate('coin_1')")),
        ("`export` to .tex", [*PREDICTIVE, "export", "numbers.tex"]),
        ("`export` to .yml", [*PREDICTIVE, "export", "_variables.yml"]),
    ):
        yield Measurement(task, measure_command(command, root))
