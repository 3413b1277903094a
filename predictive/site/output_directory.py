"""Staged, incremental updates of the site's output directory.

New files are written to a staging directory, and moved once everything has been rendered. A
manifest records the cache key of each unit (a file or a directory), so that the next build can
skip it. A file is reused only while its size and timestamps match the manifest.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from predictive.errors import PredictiveError
from predictive.filesystem import ensure_derived_directory, is_inside, write_atomic
from predictive.site.output_ownership import (
    MARKER_FILE_NAME,
    create_overwrite_error,
    find_colliding_paths,
    read_owned_paths,
    write_owned_paths,
)

# The size and timestamps of a regular file; empty for any other directory entry.
type StatSignature = str


class OutputUnit(NamedTuple):
    """Files that are generated together, with the cache key that determines their content."""

    cache_key: str
    files: dict[str, StatSignature]  # a signature is empty while its file is staged


class OutputDirectory:
    """One build's changes to `destination`, which is not modified before `commit`."""

    def __init__(self, destination: Path, work_directory: Path) -> None:
        self.destination, self.work_directory = destination, work_directory
        self.staging_directory = work_directory / "site"
        self.staging_directory.mkdir(parents=True)
        self._manifest_path = work_directory.with_suffix(".json")
        self._existing_files = scan_output_files(destination)
        self._previous_units = self._read_manifest()
        self._units: dict[str, OutputUnit] = {}
        self._latest_directory = ""  # of the staged files; it is known to exist
        self.committed_files: dict[str, StatSignature] = {}  # the regular files after `commit`

    def reuse_unit(self, name: str, cache_key: str) -> bool:
        """Keep the previous unit `name` and return True, if it is intact and has `cache_key`."""
        unit = self._previous_units.get(name)
        if unit is None or unit.cache_key != cache_key:
            return False
        if not unit.files.items() <= self._existing_files.items():
            return False
        self._units[name] = unit
        return True

    def write_file(self, path: str, content: str | bytes, cache_key: str = "") -> None:
        """Stage `content` at `path`, unless it is unchanged. The default key is its digest."""
        cache_key = cache_key or hash_content(content)
        if path in self._units or self.reuse_unit(path, cache_key):
            return
        staged_path = f"{self.staging_directory}/{path}"
        if (directory := os.path.dirname(staged_path)) != self._latest_directory:
            os.makedirs(directory, exist_ok=True)
            self._latest_directory = directory
        with open(staged_path, "wb") as file:
            file.write(encode_content(content))
        self._units[path] = OutputUnit(cache_key, {path: ""})

    def register_directory(self, name: str, cache_key: str) -> None:
        """Record as one unit the subdirectory `name` that a subprocess has staged.

        A file that `destination` already has is kept: replacing it would wait for the disk.
        """
        files = {f"{name}/{path}": "" for path in scan_output_files(self.staging_directory / name)}
        for path in files:
            if signature := self._existing_files.get(path):
                staged_file = self.staging_directory / path
                with suppress(OSError):
                    if staged_file.read_bytes() == (self.destination / path).read_bytes():
                        staged_file.unlink()
                        files[path] = signature
        self._units[name] = OutputUnit(cache_key, files)

    def take_units(self) -> dict[str, OutputUnit]:
        """Remove and return the units of this build, for `add_units` in another process."""
        units, self._units = self._units, {}
        return units

    def add_units(self, units: Mapping[str, OutputUnit]) -> None:
        self._units.update(units)

    def commit(self) -> list[str]:
        """Move the staged files to `destination`, delete obsolete ones, and save the manifest.

        Return the paths of the user's files in `destination`, which are kept. Raise
        `PredictiveError`, and change nothing, if the build would replace one.
        """
        current_paths = {path for unit in self._units.values() for path in unit.files}
        files = {path for path, signature in self._existing_files.items() if signature}
        previous_paths = {path for unit in self._previous_units.values() for path in unit.files}
        owned_paths = read_owned_paths(self.destination, files, previous_paths | current_paths)
        user_paths = files - owned_paths
        if colliding_paths := find_colliding_paths(user_paths, current_paths):
            raise create_overwrite_error(self.destination, colliding_paths)
        # The marker lists each file before it exists, in case the build is interrupted.
        write_owned_paths(self.destination, owned_paths | current_paths)
        # Symbolic links are deleted first, so that no write follows one; obsolete files last.
        links_and_directories = self._existing_files.keys() - files
        self._remove_paths(find_colliding_paths(links_and_directories, current_paths))
        _merge_directory(str(self.staging_directory), str(self.destination))
        self._remove_paths(sorted(owned_paths - current_paths))
        if owned_paths - current_paths:
            write_owned_paths(self.destination, current_paths)
        self.committed_files = {path: self._existing_files[path] for path in user_paths}
        for unit in self._units.values():
            for path in [path for path, signature in unit.files.items() if not signature]:
                unit.files[path] = _format_signature(os.stat(f"{self.destination}/{path}"))
            self.committed_files |= unit.files
        write_atomic(self._manifest_path, msgspec.json.encode(self._units), durable=False)
        return sorted(user_paths)

    def _read_manifest(self) -> dict[str, OutputUnit]:
        try:
            return msgspec.json.decode(self._manifest_path.read_bytes(), type=dict[str, OutputUnit])
        except OSError, ValueError:
            return {}

    def _remove_paths(self, paths: Sequence[str]) -> None:
        """Delete `paths` from `destination`, and the parent directories that become empty."""
        for path in paths:
            file = self.destination / path
            if file.is_dir() and not file.is_symlink():
                file.rmdir()
            else:
                file.unlink()
            for directory in file.parents[: path.count("/")]:
                with os.scandir(directory) as entries:
                    if any(entries):
                        break
                directory.rmdir()


@contextmanager
def open_output_directory(root: Path, destination: Path) -> Iterator[OutputDirectory]:
    """Yield an `OutputDirectory` for `destination`, under a lock that excludes other builds."""
    from filelock import FileLock  # slow to import, and not needed if nothing has changed

    validate_output_directory(root, destination)
    work_directory = get_work_directory(root, destination)
    with FileLock(work_directory.with_suffix(".lock")):
        shutil.rmtree(work_directory, ignore_errors=True)
        _reject_external_symlink(root, work_directory)
        try:
            yield OutputDirectory(destination, work_directory)
        finally:
            shutil.rmtree(work_directory, ignore_errors=True)


def get_work_directory(root: Path, destination: Path) -> Path:
    """Return where builds into `destination` stage files. Their caches add a suffix to it."""
    return ensure_derived_directory(root) / f"site-{hash_content(str(destination))[:12]}"


def validate_output_directory(root: Path, destination: Path) -> None:
    """Raise `PredictiveError` if a build must not replace the contents of `destination`."""
    if destination.is_relative_to(root):
        _reject_external_symlink(root, destination)
    if not destination.exists() or (destination / MARKER_FILE_NAME).is_file():
        return
    names = os.listdir(destination) if destination.is_dir() else [destination.name]
    if visible_names := [name for name in names if not name.startswith(".")]:
        raise create_overwrite_error(destination, visible_names)


def hash_content(content: str | bytes) -> str:
    return hashlib.sha1(encode_content(content), usedforsecurity=False).hexdigest()


def encode_content(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _reject_external_symlink(root: Path, path: Path) -> None:
    if not is_inside(root, path):
        raise PredictiveError(
            f"{path} resolves outside the base through a symbolic link. Delete the link."
        )


def _format_signature(stat: os.stat_result) -> StatSignature:
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def scan_output_files(directory: Path) -> dict[str, StatSignature]:
    """Return the signature of each file, symbolic link and empty directory under `directory`.

    Hidden entries at its top, such as `.git`, are skipped.
    """
    signatures = {}
    prefixes = [""] if directory.is_dir() else []
    while prefixes:
        prefix = prefixes.pop()
        entries = list(os.scandir(f"{directory}/{prefix}"))
        if prefix and not entries:
            signatures[prefix[:-1]] = ""
        for entry in entries:
            if not prefix and entry.name.startswith("."):
                continue
            if entry.is_file(follow_symlinks=False):
                signatures[prefix + entry.name] = _format_signature(entry.stat())
            elif entry.is_dir(follow_symlinks=False):
                prefixes.append(f"{prefix}{entry.name}/")
            else:
                signatures[prefix + entry.name] = ""
    return signatures


def _merge_directory(source: str, target: str) -> None:
    """Move the contents of `source` into `target`, as whole subdirectories where possible."""
    for name in os.listdir(source):
        if os.path.isdir(f"{target}/{name}"):
            _merge_directory(f"{source}/{name}", f"{target}/{name}")
        else:
            shutil.move(f"{source}/{name}", f"{target}/{name}")
