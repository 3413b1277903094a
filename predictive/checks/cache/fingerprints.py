"""Fingerprints: short strings that change whenever the state of a `Dependency` changes.

The lock stores fingerprints, so their text and hash algorithms are part of its format.
"""

import glob
import hashlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from predictive.checks.cache.code_digests import compute_code_digest
from predictive.checks.cache.dependency import PACKAGE_PREFIX, Dependency, DependencyKind
from predictive.checks.cache.file_store import FileStore
from predictive.checks.cache.source_files import list_source_files
from predictive.checks.datasets.manifest import read_manifest
from predictive.checks.environment import (
    PACKAGE_PATH,
    VOLATILE_VARIABLES,
    build_search_path,
    build_worker_environment,
    escape_surrogates,
    get_import_path,
    is_installed,
)
from predictive.checks.studies.tracked_files import compute_tracked_digest, list_tracked_files
from predictive.filesystem import DERIVED_DIRECTORY_NAME, has_reliable_timestamps
from predictive.hashing import compute_digest

MISSING = "missing"
IGNORED_DIRECTORY_NAMES = ("__pycache__", DERIVED_DIRECTORY_NAME)

# `accept` writes these, so a result that depended on them would never be current.
_LOCK_PATHS = ("checks/verdicts.lock", "checks/verdicts")
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")
_FINGERPRINT_LENGTH = 16
_CODE_DIGEST_VERSION = 2
_STORED_DIGEST_MIN_FILE_BYTES = 1_000_000


_parse_key = lru_cache(maxsize=10_000)(Dependency.from_key)  # checks have most keys in common


class StatSignature(NamedTuple):
    """File metadata that every write changes."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int


def get_stat_signature(path: str) -> StatSignature | None:
    """Return the signature of `path`, or None if it is not a regular file."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return StatSignature(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def is_portable(key: str) -> bool:
    """Return `Dependency.is_portable` for a stored `key`."""
    return Dependency.from_key(key).is_portable


def describe_dependency_change(dependency: Dependency, previous: str, current: str) -> str:
    """Describe the change of `dependency` from the fingerprint `previous` to `current`."""
    if MISSING in (previous, current):
        return f"{dependency.description} was {'added' if previous == MISSING else 'removed'}"
    old_version, new_version = get_version(previous), get_version(current)
    if dependency.kind in ("package", "python") and old_version != new_version:
        return f"{dependency.description} changed from {old_version} to {new_version}"
    return f"{dependency.description} changed"


def get_version(fingerprint: str) -> str:
    """Return the version in the `fingerprint` of a `package` or `python` dependency."""
    return fingerprint.split()[0]


class Fingerprinter:
    """Computes each fingerprint once. `clear_path_fingerprints` discards those of paths."""

    def __init__(self, root: Path, environment: Mapping[str, str] | None = None) -> None:
        self.root = root
        self._root_prefix = os.path.join(root, "")
        self._environment = build_worker_environment() if environment is None else environment
        self._import_path = get_import_path()
        self._path_fingerprints: dict[Dependency, str] = {}
        self._process_fingerprints: dict[Dependency, str] = {}
        self._source_dependencies: list[Dependency] | None = None
        self._tracked_names: list[str] | None = None
        self._digest_store = FileStore(root, "digests")
        self.get_source_digest = lru_cache(maxsize=1000)(self._compute_source_digest)

    def get_fingerprint(self, dependency: Dependency) -> str:
        is_mutable = dependency.is_path or dependency.kind in ("dataset", "tracked")
        memo = self._path_fingerprints if is_mutable else self._process_fingerprints
        if dependency not in memo:
            compute_fingerprint = getattr(self, f"_fingerprint_{dependency.kind}")
            try:
                memo[dependency] = compute_fingerprint(dependency.subject)
            except FileNotFoundError, NotADirectoryError, ValueError:
                memo[dependency] = MISSING
            except OSError:
                memo[dependency] = "unreadable"
        return memo[dependency]

    def refresh_fingerprint(self, dependency: Dependency) -> str:
        """Return the fingerprint of a path that may have changed since it was last computed."""
        self._path_fingerprints.pop(dependency, None)
        return self.get_fingerprint(dependency)

    def find_changed_keys(self, fingerprints: Mapping[str, str]) -> list[str]:
        """Return the keys of `fingerprints` whose current fingerprint is different."""
        return [
            key
            for key, fingerprint in fingerprints.items()
            if not self._has_fingerprint(_parse_key(key), fingerprint)
        ]

    def get_package_version(self, name: str) -> str:
        """Return the version here of a key of `CheckResult.packages`, or `MISSING`."""
        dependency = Dependency("python") if name == "python" else Dependency("package", name)
        return get_version(self.get_fingerprint(dependency))

    def clear_path_fingerprints(self) -> None:
        self._path_fingerprints.clear()
        self._tracked_names = None

    def encode_path(self, path: str) -> str:
        """Convert the absolute `path` to the subject of a `Dependency`."""
        if path.startswith(PACKAGE_PATH):
            path = PACKAGE_PREFIX + path.removeprefix(PACKAGE_PATH)
        elif os.path.join(path, "").startswith(self._root_prefix):
            path = path[len(self._root_prefix) :] or "."
        return escape_surrogates(path.replace(os.sep, "/"))

    def decode_path(self, subject: str) -> str:
        """Convert the `subject` of a `Dependency` to an absolute path."""
        subject = _ESCAPED_BYTE.sub(lambda match: chr(int(match[1], 16)), subject)
        if subject.startswith(PACKAGE_PREFIX):
            return PACKAGE_PATH + subject.removeprefix(PACKAGE_PREFIX)
        return os.path.join(self._root_prefix, subject)

    def find_matching_files(self, pattern: str) -> list[str]:
        """Return the encoded paths of files that match `pattern` or are in a matching directory."""
        paths: list[str] = []
        for match in glob.glob(pattern, root_dir=self.root, recursive=True):
            path = os.path.normpath(self.decode_path(match))
            paths += [path] if os.path.isfile(path) else _walk_files(path)
        return sorted(
            subject
            for subject in set(map(self.encode_path, paths))
            if set(subject.split("/")).isdisjoint(IGNORED_DIRECTORY_NAMES)
            and subject not in _LOCK_PATHS
            and subject.rpartition("/")[0] not in _LOCK_PATHS
        )

    def list_source_dependencies(self) -> list[Dependency]:
        """Return a dependency for each of the base's source files, in any language."""
        if self._source_dependencies is None:
            self._source_dependencies = [
                Dependency("code" if path.endswith(".py") else "file", self.encode_path(path))
                for path in list_source_files(self.root)
            ]
        return self._source_dependencies

    def _has_fingerprint(self, dependency: Dependency, fingerprint: str) -> bool:
        # In lock format 1, the digest of code includes its docstrings.
        return self.get_fingerprint(dependency) == fingerprint or (
            dependency.kind == "code"
            and self.get_fingerprint(Dependency("doc", dependency.subject)) == fingerprint
        )

    def _compute_source_digest(self, dependency: Dependency, source: bytes) -> str:
        version = f"{_CODE_DIGEST_VERSION} {compute_digest(source)}"
        if not (digest := self._load_digest(dependency, version)):
            digest = compute_code_digest(source, includes_docstrings=dependency.kind == "doc")
            self._save_digest(dependency, version, digest)
        return digest

    def _load_digest(self, dependency: Dependency, version: str) -> str | None:
        entry = self._digest_store.load_json(dependency.key)
        return str(entry[1]) if entry and entry[0] == version else None

    def _save_digest(self, dependency: Dependency, version: str, digest: str) -> None:
        self._digest_store.save_json(dependency.key, [version, digest])

    # `get_fingerprint` dispatches to one method for each `DependencyKind`.

    def _fingerprint_doc(self, subject: str) -> str:
        return self._fingerprint_code(subject, "doc")

    def _fingerprint_code(self, subject: str, kind: DependencyKind = "code") -> str:
        path = self.decode_path(subject)
        if get_stat_signature(path) is None:
            return self._fingerprint_kind(subject)
        return self.get_source_digest(Dependency(kind, subject), Path(path).read_bytes())

    def _fingerprint_file(self, subject: str) -> str:
        path = self.decode_path(subject)
        if (signature := get_stat_signature(path)) is None:
            return self._fingerprint_kind(subject)
        is_reliable = has_reliable_timestamps(
            signature.mtime_ns, signature.ctime_ns, time.time_ns()
        )
        if signature.size < _STORED_DIGEST_MIN_FILE_BYTES or not is_reliable:
            return _hash_file(path)
        dependency, version = Dependency("file", subject), str(tuple(signature))
        if not (digest := self._load_digest(dependency, version)):
            self._save_digest(dependency, version, digest := _hash_file(path))
        return digest

    def _fingerprint_dataset(self, name: str) -> str:
        dataset = read_manifest(self.root).datasets.get(name)
        return dataset.sha256[:_FINGERPRINT_LENGTH] if dataset else MISSING

    def _fingerprint_tracked(self, subject: str) -> str:
        if self._tracked_names is None:
            self._tracked_names = list_tracked_files(self.root)
        names, hash_file = self._tracked_names, self._fingerprint_file
        return compute_tracked_digest(self.root, names, subject, hash_file)[:_FINGERPRINT_LENGTH]

    def _fingerprint_kind(self, subject: str) -> str:
        # The lock stores these words, so they cannot be renamed.
        mode = os.lstat(path := self.decode_path(subject)).st_mode
        if stat.S_ISLNK(mode):
            target = "file" if os.path.isfile(path) else "folder" if os.path.isdir(path) else "none"
            return f"link {_compute_short_digest(os.readlink(path))} {target}"
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "special"

    def _fingerprint_size(self, subject: str) -> str:
        signature = get_stat_signature(self.decode_path(subject))
        return f"{signature.size} bytes" if signature else self._fingerprint_kind(subject)

    def _fingerprint_time(self, subject: str) -> str:
        status = os.stat(self.decode_path(subject))
        return f"{status.st_mtime_ns} {status.st_size}"

    def _fingerprint_list(self, subject: str) -> str:
        with os.scandir(self.decode_path(subject)) as entries:
            listing = sorted(
                (entry.name, entry.is_dir())
                for entry in entries
                if entry.name not in IGNORED_DIRECTORY_NAMES
                and f"{subject}/{entry.name}" not in _LOCK_PATHS
            )
        return _compute_short_digest(ascii(listing))

    def _fingerprint_glob(self, pattern: str) -> str:
        return _compute_short_digest(ascii(self.find_matching_files(pattern)))

    def _fingerprint_sources(self, _: str) -> str:
        return _compute_short_digest(ascii(self.list_source_dependencies()))

    def _fingerprint_module(self, subject: str) -> str:
        check_directory, _, name = subject.rpartition("/")
        search_path = build_search_path(self.root, check_directory, self._import_path)
        spec = PathFinder.find_spec(name, search_path)
        if spec is None or spec.origin is None:
            return "namespace" if spec else MISSING
        return "installed" if is_installed(spec.origin) else self.encode_path(spec.origin)

    def _fingerprint_env(self, name: str) -> str:
        if not name:
            names = sorted(self._environment.keys() - VOLATILE_VARIABLES)
            return _compute_short_digest(ascii(names))
        value = self._environment.get(name.upper() if os.name == "nt" else name)
        return MISSING if value is None else _compute_short_digest(value)

    def _fingerprint_package(self, name: str) -> str:
        from importlib import metadata

        for distribution in metadata.distributions(name=name, path=self._import_path):
            # The file list distinguishes two builds of one version.
            build_digest = _compute_short_digest(distribution.read_text("RECORD") or "")
            return f"{distribution.version} {build_digest}"
        return MISSING

    def _fingerprint_python(self, _: str) -> str:
        return sys.version.split()[0]


def _compute_short_digest(data: bytes | str) -> str:
    return compute_digest(data)[:_FINGERPRINT_LENGTH]


def _hash_file(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_FINGERPRINT_LENGTH]


def _walk_files(directory: str) -> Iterator[str]:
    """Yield every file under `directory`, following symlinks but not cycles."""
    visited = set()
    for parent, subdirectories, filenames in os.walk(directory, followlinks=True):
        subdirectories.sort()
        if (real_path := os.path.realpath(parent)) in visited:
            subdirectories.clear()
        else:
            visited.add(real_path)
            yield from (os.path.join(parent, filename) for filename in filenames)
