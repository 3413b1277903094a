"""Stamps: digests of file metadata that tell whether data derived from the checks is current."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from predictive.filesystem import (
    DERIVED_DIRECTORY_NAME,
    UNRELIABLE_SIGNATURE,
    compute_stat_signature,
)
from predictive.hashing import compute_digest, hash_source_tree

_ENGINE_DIRECTORIES = ("checks", "queries", "stats")
_INPUT_SUFFIXES = (".py", ".toml", ".lock")


def compute_checks_stamp(root: Path, start_ns: int) -> str | None:
    """Return a stamp of the check files, the lock, and the code and Python that read them.

    It is None if one of those files may have changed since `start_ns`, the time before the caller
    first read any.
    """
    stamp = _stamp_directory(root / "checks", start_ns, lambda name: name.endswith(_INPUT_SUFFIXES))
    return stamp and stamp + hash_source_tree(_ENGINE_DIRECTORIES) + sys.version


def compute_results_stamp(root: Path, start_ns: int) -> str | None:
    """Return a stamp of the result cache, or None if it may have changed since `start_ns`."""
    return _stamp_directory(root / DERIVED_DIRECTORY_NAME / "checks" / "results", start_ns, bool)


def _stamp_directory(directory: Path, start_ns: int, is_input: Callable[[str], bool]) -> str | None:
    try:
        if not directory.exists():
            # The parent's timestamps show whether it was deleted since `start_ns`.
            parent = next(filter(Path.exists, directory.parents))
            is_settled = compute_stat_signature(parent.stat(), start_ns) != UNRELIABLE_SIGNATURE
            return "missing" if is_settled else None
        signatures = {
            name: compute_stat_signature(stat, start_ns)
            for name, stat in _iter_stats(str(directory), is_input)
        }
    except OSError:
        return None
    is_reliable = UNRELIABLE_SIGNATURE not in signatures.values()
    return compute_digest(repr(signatures)) if is_reliable else None


def _iter_stats(top: str, is_input: Callable[[str], bool]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and status of each directory, input file and link target under `top`.

    A directory's timestamps change when a name in it does.
    """
    pending = [top]
    while pending:
        yield (directory := pending.pop()), os.stat(directory)
        with os.scandir(directory) as entries:
            for entry in entries:
                if entry.name[0] == "." or entry.name == "__pycache__":
                    continue
                # The lock's directory is the only link to a directory whose files are read.
                is_lock_directory = directory == top and entry.name == "verdicts"
                if entry.is_dir(follow_symlinks=is_lock_directory):
                    pending.append(entry.path)
                elif entry.is_symlink():
                    if os.path.exists(target := os.path.realpath(entry)):
                        yield f"{entry.path}\0{target}", os.stat(target)
                elif is_input(entry.name):
                    yield entry.path, entry.stat()
