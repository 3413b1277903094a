"""Benchmark inputs: synthetic bases, and peers in separate virtual environments."""

import os
import re
import shutil
import sys
import time
from pathlib import Path

from tests.benchmarks.corpus_checks import write_checks
from tests.benchmarks.measure import PREDICTIVE, measure_command

PROJECT = Path(__file__).parents[2]
PEER_REQUIREMENTS = {
    "luria": "luria==1.2.0",
    "mkdocs": "mkdocs-material==9.8.3",
    "zensical": "zensical==0.1.9",
    "pymdp": "inferactively-pymdp==1.0.5 scipy",  # it imports SciPy without requiring it
}
_GIT_AUTHOR_OPTIONS = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]


def ensure_peer(name):
    """Install the peer `name` if necessary, and return its `bin` directory."""
    environment = PROJECT / "build" / "peers" / name
    if not (environment / "installed").exists():
        uv = [sys.executable, "-m", "uv"]
        measure_command([*uv, "venv", "--clear", "--python", sys.executable, environment])
        install_command = [*uv, "pip", "install", "--compile-bytecode", "--python", environment]
        measure_command([*install_command, *PEER_REQUIREMENTS[name].split()])
        (environment / "installed").touch()
    return environment / "bin"


def create_corpus(directory, record_count, seed, *options):
    """Create a synthetic base in Luria's format, commit it to git, and return its root.

    It has patterns, a journal and 500 checks, whose verdicts are accepted and cached.
    """
    root = directory / f"corpus-{record_count}"
    script = PROJECT / "tests/make_corpus.py"
    arguments = [str(record_count), root, "--seed", str(seed), "--rules", *options]
    measure_command([sys.executable, script, *arguments])
    # The patterns are evaluated, but a failing command would stop the benchmark.
    config_path = root / "luria.yaml"
    config = re.sub("fail_on: .*", "fail_on: []", config_path.read_text(encoding="utf-8"))
    config_path.write_text(config, encoding="utf-8")
    write_checks(root, seed)
    (root / ".gitignore").write_text(".predictive/\nbuild/\n__pycache__/\n", encoding="utf-8")
    measure_command(["git", "init", "--quiet"], root)
    sync_filesystem()
    measure_command([*PREDICTIVE, "accept"], root)
    commit_all(root)
    return root


def write_files(root, texts_by_path):
    """Write each text at its path relative to `root`, creating directories as necessary."""
    for path, text in texts_by_path.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8", newline="")


def commit_all(root):
    measure_command(["git", "add", "--all"], root)
    git = ["git", *_GIT_AUTHOR_OPTIONS, "-c", "gc.auto=0"]
    measure_command([*git, "commit", "--quiet", "--message", "Records"], root)
    sync_filesystem()


def sync_filesystem():
    """Flush writes and wait, since every command rereads files less than two seconds old."""
    os.sync()
    time.sleep(2.1)


def create_claim_base(root, premises, *, sync=True):
    """Create a base in which claim n rests on claim `premises[n]`, and claim 0 is rejected."""
    (directory := root / "records" / "claims").mkdir(parents=True)
    for number, premise in enumerate(premises):
        status_and_relations = f"Active\nrests_on: [CLAIM-{premise}]" if number else "Rejected"
        front_matter = f"title: Claim {number}\nstatus: {status_and_relations}"
        text = f"---\n{front_matter}\n---\nSee CLAIM-{premise}.\n"
        (directory / f"CLAIM-{number}.md").write_text(text, encoding="utf-8")
    if sync:
        sync_filesystem()
    return root


def delete_derived_files(root, *, keep_check_results=False):
    """Delete the caches and build output under `root`."""
    for path in [root / "build", *root.glob(".predictive/*")]:
        if keep_check_results and path == root / ".predictive" / "checks":
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    os.sync()


def find_middle_claim(root):
    paths = sorted(root.glob("*/claims*/CLAIM-*.md"))
    return paths[len(paths) // 2]


def edit_record(path):
    """Add a random word to the front matter and body of the record at `path`, and return it."""
    word = f"edit{os.urandom(4).hex()}"
    text = path.read_text(encoding="utf-8").replace("---\n", f"---\n{word}: {word}\n", 1)
    path.write_text(f"{text}\n{word}\n", encoding="utf-8")
    return word
