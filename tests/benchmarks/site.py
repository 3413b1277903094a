"""Benchmarks of building, serving and searching the site, against stock Material and Zensical."""

import re
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial

import psutil

from tests.benchmarks.inputs import (
    PROJECT,
    create_corpus,
    delete_derived_files,
    edit_record,
    ensure_peer,
    find_middle_claim,
    sync_filesystem,
)
from tests.benchmarks.measure import (
    PREDICTIVE,
    Cost,
    Row,
    compute_median_cost,
    create_speedup_row,
    measure_command,
    measure_median,
    track_peak_memory,
)
from tests.support.browser import launch_chromium, serve_directory
from tests.support.site_server import SiteServer

RECORD_COUNT = 5_000
TIMEOUT_SECONDS = 900
# The records are omitted from the navigation, where they would make the build quadratic.
STOCK_MKDOCS_CONFIG = """\
site_name: Stock
theme: {name: material, font: false}
nav: [index.md]
validation: {nav: {omitted_files: ignore}, links: {not_found: ignore, anchors: ignore}}
"""


def generate_rows(directory, seed):
    root = create_corpus(directory, RECORD_COUNT, seed)
    # The peers run no checks, so every build starts with their results and sweeps cached.
    for command in ("init", "sweep"):
        measure_command([*PREDICTIVE, command], root)
    sync_filesystem()
    stock_sites = {
        name: create_stock_site(root, directory / name) for name in ("mkdocs", "zensical")
    }
    yield from generate_build_rows(root, stock_sites)
    yield from generate_serve_rows(root, stock_sites["zensical"])
    yield Row("First page under `serve`, just after installing", measure_first_use(directory))


def generate_build_rows(root, stock_sites):
    record_path, build_command = find_middle_claim(root), [*PREDICTIVE, "build"]
    clean_base = partial(delete_derived_files, root, keep_check_results=True)
    material_cost, zensical_cost = (
        measure_command([ensure_peer(name) / name, "build"], project_directory)
        for name, project_directory in stock_sites.items()
    )

    def measure_build(task, command, repeat_count, setup=None):
        cost = measure_median(command, root, repeat_count=repeat_count, setup=setup)
        return create_speedup_row(task, cost, "Material", material_cost)

    mkdocs_command = [sys.executable, "-m", "mkdocs", "build"]
    yield measure_build("`mkdocs build`, cold", mkdocs_command, 1, clean_base)
    yield measure_build("`mkdocs build` with nothing changed", mkdocs_command, 3)
    row = measure_build(f"`build`, cold, {RECORD_COUNT:,} records", build_command, 2, clean_base)
    yield row
    yield create_speedup_row(row.task, row.cost, "Zensical", zensical_cost)
    yield measure_build(
        "`build` after one edit", build_command, 3, partial(edit_record, record_path)
    )
    yield measure_build("`build` with nothing changed", build_command, 5)

    word = find_rare_word(root)
    cost = compute_median_cost([measure_first_search(root / "build/site", word) for _ in range(3)])
    baseline_cost = measure_first_search(stock_sites["mkdocs"] / "site", word)
    yield create_speedup_row(
        "First search, with the bytes fetched", cost, "Material", baseline_cost
    )


def generate_serve_rows(root, stock_site):
    path = find_middle_claim(root)
    command = [*PREDICTIVE, "serve", "--port", "{port}"]
    costs = measure_server(command, root, path, f"/{path.stem}/", edit_count=5)
    command = [ensure_peer("zensical") / "zensical", "serve", "--dev-addr", "127.0.0.1:{port}"]
    stock_path = stock_site / "docs" / path.parent.name / path.name
    url = f"/{path.parent.name}/{path.stem}/"
    baseline_costs = measure_server(command, stock_site, stock_path, url, edit_count=3)
    tasks = ("First page under `serve`", "One edit until the page is served")
    for task, cost, baseline_cost in zip(tasks, costs, baseline_costs, strict=True):
        yield create_speedup_row(task, cost, "Zensical's `serve`", baseline_cost)


def measure_first_use(directory):
    """Measure `serve` on the shipped base until its verdicts show, with no bytecode or cache."""
    root, environment = directory / "shipped", directory / "environment"
    for name in ("records", "checks", "site"):
        shutil.copytree(PROJECT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PROJECT / "mkdocs.yml", root)
    uv = [sys.executable, "-m", "uv"]
    measure_command([*uv, "venv", "--python", sys.executable, environment])
    options = ["--python", environment, "--constraint", PROJECT / "constraints.txt"]
    measure_command([*uv, "pip", "install", *options, PROJECT])
    sync_filesystem()
    command = [environment / "bin" / "predictive", "serve", "--port", "{port}"]
    start = time.perf_counter()
    with run_server(command, root) as (server, _):
        wait_for_text(server, "/", 'data-v="supported"')
        return Cost(time.perf_counter() - start)


def create_stock_site(root, project_directory):
    shutil.copytree(root / "record", project_directory / "docs")
    (project_directory / "docs" / "index.md").write_text("# Records\n", encoding="utf-8")
    (project_directory / "mkdocs.yml").write_text(STOCK_MKDOCS_CONFIG, encoding="utf-8")
    return project_directory


def find_rare_word(root):
    """Return a realistic search term: a word that occurs in about 5% of the claims."""
    paths = sorted(root.glob("record/claims.d/*.md"))
    texts = (path.read_text(encoding="utf-8").rpartition("---\n")[2] for path in paths)
    counts = Counter(word for text in texts for word in {*re.findall(r"\b[a-z]{7,}\b", text)})
    return min(sorted(counts), key=lambda word: abs(counts[word] - len(paths) / 20))


def measure_first_search(site, word):
    """Measure the time and bytes from requesting the home page to the first search result."""
    response_sizes = []
    with launch_chromium() as browser, serve_directory(site, response_sizes) as url:
        page = browser.new_page()
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.wait_for_timeout(1000)  # for the browser itself to finish starting
        start = time.perf_counter()
        page.goto(url, wait_until="domcontentloaded")
        page.focus(".md-search__input")
        page.keyboard.type(word)
        page.wait_for_function("document.querySelector('.md-search-result__item')", polling=10)
        return Cost(time.perf_counter() - start, sum(response_sizes))


def measure_server(command, project_directory, path, url, *, edit_count):
    """Return the costs until `url` is served: from the start, and from an edit to its `path`."""
    costs = []
    word, start = edit_record(path), time.perf_counter()
    with (
        run_server(command, project_directory) as (server, process),
        track_peak_memory(process.pid) as peak,
    ):
        for _ in range(edit_count + 1):
            if costs:
                wait_until_idle(process)
                start, word = time.perf_counter(), edit_record(path)
            wait_for_text(server, url, word)
            costs.append(Cost(time.perf_counter() - start, peak[0]))
    return costs[0], compute_median_cost(costs[1:])


@contextmanager
def run_server(command, project_directory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    arguments = [str(argument).format(port=port) for argument in command]
    process = psutil.Popen(
        arguments, cwd=project_directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield SiteServer(port), process
    finally:
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def wait_for_text(server, path, text):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            if text in server.fetch_path(path)[1]:
                return
        time.sleep(0.01)
    raise TimeoutError(f"Timed out after {TIMEOUT_SECONDS} s waiting for {text!r} at {path}.")


def wait_until_idle(process):
    while process.cpu_percent(3) > 25 or process.children():
        pass
