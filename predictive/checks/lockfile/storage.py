"""Reading and writing the files of the lock: `checks/verdicts.lock` and `checks/verdicts/`."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from predictive.checks.cache.file_store import FileStore
from predictive.checks.lockfile.entry import (
    ENTRY_DIRECTORY,
    FORMAT_VERSION,
    LOCK_PATH,
    Lock,
    LockEntry,
    create_damage_error,
)
from predictive.checks.lockfile.format1 import parse_lock_file
from predictive.checks.lockfile.format2 import (
    convert_toml_to_json,
    decode_entry,
    serialize_entry,
    serialize_header,
)
from predictive.diagnostics import ParseError, Problem
from predictive.errors import PredictiveError
from predictive.filesystem import is_inside
from predictive.hashing import compute_digest

if TYPE_CHECKING:
    from predictive.transaction import FileTransaction

type FileChanges = dict[str, tuple[bytes | None, bytes | None]]  # old and new content, by path

MAX_LOCK_BYTES = 200_000_000

_ENTRY_SUFFIX = ".toml"
_ENTRY_PATH_PATTERN = re.compile(rf"{ENTRY_DIRECTORY}/[^./][^/]*\.toml")
_RESERVED_CHARACTER_PATTERN = re.compile(r'[<>:"/\\|?*%\x00-\x1f]')
_CONFLICT_MARKER_PATTERN = re.compile(rb"^<<<<<<<", re.MULTILINE)
_ATTRIBUTES_PATH = "checks/.gitattributes"
_UNION_RULE_PATTERN = re.compile(
    rb"^(?:# Keep both sides' lines when the lock is merged\..*|verdicts\.lock merge=union\r?)$\n?",
    re.MULTILINE,
)
_CACHE_KEY = "entries"


class LockError(PredictiveError):
    """A file of the lock is unreadable, or has an unresolved merge conflict."""

    def __init__(self, path: str, line: int, rule: str, message: str) -> None:
        super().__init__(f"{path}:{line}: {message}")
        self.problem = Problem(path, line, "error", rule, message)


def get_entry_path(name: str) -> str:
    """Return the path of the entry of check `name`, with reserved characters percent-encoded."""
    stem = _RESERVED_CHARACTER_PATTERN.sub(lambda match: f"%{ord(match[0]):02X}", name)
    return f"{ENTRY_DIRECTORY}/{stem}{_ENTRY_SUFFIX}"


def get_entry_name(path: str) -> str | None:
    """Return the name of the check whose entry is at `path`, or None if `path` is no entry's."""
    if not _ENTRY_PATH_PATTERN.fullmatch(path):
        return None
    stem = path.removeprefix(f"{ENTRY_DIRECTORY}/").removesuffix(_ENTRY_SUFFIX)
    return unicodedata.normalize("NFC", unquote(stem))


class EntryConverter:
    """`convert_toml_to_json`, with a cache in the base at `root`."""

    def __init__(self, root: Path) -> None:
        self._store = FileStore(root, f"lock-{FORMAT_VERSION}")
        # Both have the JSON of each entry, by the digest of its TOML.
        self._cached: dict[str, str] = self._store.load_json(_CACHE_KEY) or {}
        self._converted: dict[str, str] = {}

    def convert_entry(self, text: str) -> bytes:
        digest = compute_digest(text)
        self._converted[digest] = self._cached.get(digest) or convert_toml_to_json(text).decode()
        return self._converted[digest].encode()

    def save_cache(self) -> None:
        """Replace the cache by the entries converted so far."""
        if self._converted.keys() != self._cached.keys():
            self._store.save_json(_CACHE_KEY, self._converted)


def read_lock(root: Path, *, allow_conflicts: bool = False) -> Lock:
    """Return the lock of the base at `root`, which is empty if it has none. Raises `LockError`."""
    converter = EntryConverter(root)
    lock = parse_lock(read_lock_files(root), converter.convert_entry)
    converter.save_cache()
    if not allow_conflicts:
        require_no_conflicts(lock)
        if lock.conflict_marker_line:
            message = (
                "The lock has git's conflict markers. Run `predictive accept`, which keeps the "
                "checks of both sides."
            )
            raise LockError(LOCK_PATH, lock.conflict_marker_line, "lock-conflict", message)
    return lock


def read_lock_files(root: Path) -> dict[str, bytes]:
    """Return the content of each file of the lock, by path. Raises `LockError`."""
    for path in (LOCK_PATH, ENTRY_DIRECTORY):
        if not is_inside(root, root / path):
            message = "It links outside the base. Replace the link with its target."
            raise LockError(path, 1, "lock-damaged", message)
    directory = root / ENTRY_DIRECTORY
    file_names = sorted(os.listdir(directory)) if directory.is_dir() else []
    entry_paths = (f"{ENTRY_DIRECTORY}/{name}" for name in file_names)
    files, remaining_bytes = {}, MAX_LOCK_BYTES
    for path in (LOCK_PATH, *filter(get_entry_name, entry_paths)):
        file_path = os.path.join(root, path)
        try:
            status = os.stat(file_path, follow_symlinks=path == LOCK_PATH)
            if status.st_size > remaining_bytes or not stat.S_ISREG(status.st_mode):
                message = (
                    f"The lock must be regular files of at most {MAX_LOCK_BYTES:,} bytes in "
                    "total. Move this file."
                )
                raise LockError(path, 1, "lock-damaged", message)
            with open(file_path, "rb", buffering=0) as file:
                files[path] = file.read()
        except FileNotFoundError, NotADirectoryError:
            continue
        remaining_bytes -= len(files[path])
    return files


def parse_lock(
    files: Mapping[str, bytes], convert: Callable[[str], bytes] = convert_toml_to_json
) -> Lock:
    """Return the lock whose `files` are given by path. Raises `LockError`.

    An entry's own file takes precedence over its lines in a lock of format 1, so that an
    interrupted migration and a merge of the two formats both lose nothing.
    """
    lock = Lock()
    entries: dict[str, LockEntry] = {}
    conflicts: dict[str, tuple[str, int]] = {}
    for path, content in files.items():
        text = content.decode("utf-8-sig", errors="replace")
        try:
            if not (name := get_entry_name(path)):
                lock = parse_lock_file(text)
            elif marker := _CONFLICT_MARKER_PATTERN.search(content):
                conflicts[name] = (path, content.count(b"\n", 0, marker.start()) + 1)
            else:
                entries[name] = decode_entry(convert(text))
                if (stored_name := entries[name].result.name) != name:
                    raise create_damage_error(1, f"The file of {name} has `name` {stored_name!r}.")
        except ParseError as error:
            raise LockError(path, error.line, error.rule, error.message) from None
    conflicts = {k: v for k, v in lock.conflicts.items() if k not in entries} | conflicts
    entries = {k: v for k, v in lock.entries.items() if k not in conflicts} | entries
    return replace(lock, entries=entries, conflicts=conflicts)


def require_no_conflicts(lock: Lock, resolved_names: Collection[str] = ()) -> None:
    """Raise `LockError` if a check that is not in `resolved_names` has a merge conflict."""
    if names := [name for name in lock.conflicts if name not in resolved_names]:
        import shlex

        raise LockError(
            *lock.conflicts[names[0]],
            "lock-conflict",
            f"Merge conflict: two branches accepted different results for {', '.join(names)}. "
            f"Resolve it with `predictive accept {shlex.join(names)}`.",
        )


def write_lock(root: Path, old_lock: Lock, entries: Mapping[str, LockEntry]) -> None:
    """Replace the entries of `old_lock` by `entries`. The caller must hold the write lock."""
    from predictive.transaction import open_transaction

    with open_transaction(root) as transaction:
        schedule_changes(transaction, plan_lock_changes(root, old_lock, entries))


def plan_lock_changes(root: Path, old_lock: Lock, entries: Mapping[str, LockEntry]) -> FileChanges:
    """Return the changes after which the lock has `entries`, in the current format.

    Entries are written before the header and before any deletion, so that a killed process loses
    none.
    """
    old_files = read_lock_files(root)
    old_paths = {get_entry_name(path): path for path in old_files}
    new_files: dict[str, bytes | None] = {
        old_paths.get(name, get_entry_path(name)): serialize_entry(entry).encode()
        for name, entry in entries.items()
        if name not in old_paths or entry != old_lock.entries.get(name)
    }
    if old_lock.version != FORMAT_VERSION or old_lock.conflict_marker_line:
        new_files[LOCK_PATH] = serialize_header(old_lock.seed).encode()
    new_files |= {path: None for name, path in old_paths.items() if name and name not in entries}
    attributes_file = root / _ATTRIBUTES_PATH
    if attributes_file.is_file() and not attributes_file.is_symlink():
        old_files[_ATTRIBUTES_PATH] = attributes_file.read_bytes()
        rules, removed_count = _UNION_RULE_PATTERN.subn(b"", old_files[_ATTRIBUTES_PATH])
        if removed_count:
            new_files[_ATTRIBUTES_PATH] = rules if rules.strip() else None
    changes = {path: (old_files.get(path), content) for path, content in new_files.items()}
    return {path: (old, new) for path, (old, new) in changes.items() if old != new}


def schedule_changes(transaction: FileTransaction, changes: FileChanges) -> None:
    for path, (old_content, new_content) in changes.items():
        if new_content is None:
            transaction.delete_file(path)
        elif old_content is None:
            transaction.create_file(path, new_content)
        else:
            transaction.replace_file(path, old_content, new_content)
