"""Discovery and reading of record files, and change detection by file metadata."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISLNK, S_ISREG

from predictive.diagnostics import ParseError
from predictive.errors import PredictiveError
from predictive.filesystem import UNRELIABLE_SIGNATURE, compute_stat_signature, is_inside
from predictive.records.frontmatter import MAX_FILE_BYTES
from predictive.records.root import RECORDS_DIRECTORY
from predictive.records.schema.definitions import Schema

MAX_FILE_COUNT = 250_000

_IGNORED_FILE_NAMES = ("readme.md", "index.md")


def collect_stat_signatures(root: Path, schema: Schema) -> dict[str, int]:
    """Map each record file's path, relative to `root`, to a hash of its timestamps and size."""
    if schema.kind_from_directory:
        directories = {kind.directory: False for kind in schema.kinds.values()}
    else:
        directories = {RECORDS_DIRECTORY: True}
    directories |= {journal.directory: True for journal in schema.journals.values()}
    start_ns = time.time_ns()
    signatures: dict[str, int] = {}
    for directory, is_recursive in directories.items():
        if not is_inside(root, root / directory):
            raise PredictiveError(
                f"Directory {directory} resolves outside the base. Move the records into the base."
            )
        signatures |= _scan_directory(root, directory, start_ns, recursive=is_recursive)
        if len(signatures) > MAX_FILE_COUNT:
            raise PredictiveError(
                f"The base has over {MAX_FILE_COUNT:,} records and journal entries, the limit. "
                "Split it."
            )
    return signatures


def is_record_path(path: str, schema: Schema) -> bool:
    """Return True if a file at `path`, relative to the root, is a record or a journal entry."""
    directory, _, name = path.rpartition("/")
    if schema.find_journal(path):
        is_scanned = True
    elif schema.kind_from_directory:
        is_scanned = any(kind.directory == (directory or ".") for kind in schema.kinds.values())
    else:
        top, *subdirectories = directory.split("/")
        is_scanned = top == RECORDS_DIRECTORY and not any(
            subdirectory.startswith(("_", ".")) for subdirectory in subdirectories
        )
    return is_scanned and _is_record_name(name) and not name.startswith(("_", "."))


def _is_record_name(name: str) -> bool:
    name = name.lower()
    return name.endswith((".md", ".markdown")) and name not in _IGNORED_FILE_NAMES


def _scan_directory(root: Path, top: str, start_ns: int, *, recursive: bool) -> dict[str, int]:
    signatures = {}
    # Unlike `Path.walk`, `os.scandir` tells symlinks from files without a system call for each.
    pending = [top] if (root / top).is_dir() else []
    while pending:
        directory = pending.pop()
        prefix = "" if directory == "." else f"{directory}/"
        with _open_directory(root / directory) as handle, os.scandir(handle) as entries:
            for entry in entries:
                name = entry.name
                if name[0] in "_.":
                    continue
                if not name.isascii() and not name.isprintable():
                    raise PredictiveError(
                        f"File name {prefix}{name!a} has unprintable characters. Rename the file."
                    )
                if entry.is_dir(follow_symlinks=False):
                    pending += [prefix + name] if recursive else []
                elif _is_record_name(name) or (recursive and entry.is_dir()):
                    signatures[prefix + name] = (
                        UNRELIABLE_SIGNATURE
                        if entry.is_symlink()
                        else compute_stat_signature(entry.stat(), start_ns)
                    )
    return signatures


@contextmanager
def _open_directory(path: Path) -> Iterator[int | Path]:
    """Yield a descriptor of `path` where `os.scandir` takes one: its entries are faster to stat."""
    if os.scandir not in os.supports_fd:
        yield path
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def hash_record_bytes(data: bytes | ParseError) -> str:
    """Return the digest that the index stores for `data`, a result of `read_record_bytes`."""
    return hashlib.sha256(data if isinstance(data, bytes) else str(data).encode()).hexdigest()[:24]


def read_record_bytes(root: Path, path: str) -> bytes | ParseError:
    """Return the content of `path`, truncated if it is too large, or the error from reading it."""
    full_path = os.path.join(root, path)
    try:
        if S_ISLNK((stat := os.lstat(full_path)).st_mode):
            if not is_inside(root, Path(full_path)):
                message = "This symbolic link resolves outside the base. Replace it with the file."
                return ParseError(1, "link", message)
            stat = os.stat(full_path) if os.path.exists(full_path) else stat
        if not S_ISREG(stat.st_mode):
            message = "Expected a regular file or a symbolic link to one. Move or remove this path."
            return ParseError(1, "link", message)
        is_oversized = stat.st_size > MAX_FILE_BYTES
        with open(full_path, "rb", buffering=-1 if is_oversized else 0) as file:
            return file.read(MAX_FILE_BYTES + 1 if is_oversized else -1)
    except OSError as error:
        return ParseError(1, "unreadable", f"{error.strerror}. Check the file's permissions.")
