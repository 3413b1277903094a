"""The state of all files in a base, for telling cheaply that none has changed."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from predictive.checks.cache.provenance import find_ignored_paths
from predictive.filesystem import DERIVED_DIRECTORY_NAME, has_reliable_timestamps
from predictive.hashing import compute_digest

MAX_HASHED_BYTES = 200_000_000

_SKIPPED_DIRECTORY_NAMES = (".git", DERIVED_DIRECTORY_NAME, "__pycache__")


class TreeState:
    """The metadata of each file under `root` at construction, and whether git ignores it.

    Virtual environments, `output_directory` and directories that git ignores are not entered,
    unless they contain one of `source_paths` or are inside one.

    Attributes:
        digest: A digest of all of that.
        recent_digests: The content digest, by path, of each file that is so new that another edit
            could leave its metadata unchanged. None if those files are too large to read.
    """

    def __init__(self, root: Path, output_directory: Path, source_paths: Collection[str]) -> None:
        self._root, self._output_path = root, str(output_directory)
        self._source_prefixes = tuple(f"{name}/" for name in source_paths)
        self._start_ns = time.time_ns()
        self._signatures: dict[str, str] = {}
        self._recent_sizes: dict[str, int] = {}
        directories = [""]
        while directories:
            children = [child for path in directories for child in self._scan_directory(path)]
            optional = [path for path in children if not self._is_source_directory(path)]
            ignored = find_ignored_paths(root, optional)
            directories = [path for path in children if path not in ignored]
        ignored = find_ignored_paths(root, self._signatures)
        self.digest = compute_digest(repr((sorted(self._signatures.items()), sorted(ignored))))
        is_readable = sum(self._recent_sizes.values()) <= MAX_HASHED_BYTES
        self.recent_digests = hash_files(root, self._recent_sizes) if is_readable else None

    def _scan_directory(self, directory: str) -> list[str]:
        """Record the files in `directory`, and return its subdirectories."""
        prefix, subdirectories = f"{directory}/" if directory else "", []
        try:
            entries = list(os.scandir(os.path.join(self._root, directory)))
        except OSError:
            self._signatures[directory] = "unreadable"
            return []
        is_environment = any(entry.name == "pyvenv.cfg" for entry in entries)
        if directory and is_environment and not self._is_source_directory(directory):
            return []
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                self._record_file(prefix + entry.name, entry)
            elif entry.name not in _SKIPPED_DIRECTORY_NAMES and entry.path != self._output_path:
                subdirectories.append(prefix + entry.name)
        return subdirectories

    def _record_file(self, path: str, entry: os.DirEntry[str]) -> None:
        target = os.path.realpath(entry) if entry.is_symlink() else ""
        try:
            stat = entry.stat()
        except OSError:
            self._signatures[path] = target
            return
        self._signatures[path] = target + _describe_metadata(stat)
        is_recent = not has_reliable_timestamps(stat.st_mtime_ns, stat.st_ctime_ns, self._start_ns)
        if is_recent and entry.is_file():
            self._recent_sizes[path] = stat.st_size

    def _is_source_directory(self, path: str) -> bool:
        prefix = f"{path}/"
        return prefix.startswith(self._source_prefixes) or any(
            source.startswith(prefix) for source in self._source_prefixes
        )


def _describe_metadata(stat: os.stat_result) -> str:
    return f" {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def hash_files(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """Return the digest of each of `paths` that is a readable regular file."""
    digests = {}
    for path in paths:
        with suppress(OSError):
            if os.path.isfile(file := os.path.join(root, path)):
                digests[path] = compute_digest(Path(file).read_bytes())
    return digests
