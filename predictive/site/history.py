"""The git history of records and verdicts. It is empty outside a repository."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from predictive.checks.lockfile.history import VerdictChange, read_verdict_history
from predictive.git import run_git

MAX_COMMIT_COUNT = 5_000


class Commit(NamedTuple):
    date: str
    hash: str
    subject: str


class GitHistory(NamedTuple):
    """Commits and verdict changes, newest first. Paths are ordered by their latest commit."""

    commits_by_path: dict[str, list[Commit]]
    changes_by_check: dict[str, list[VerdictChange]]


class FileEvent(NamedTuple):
    """A change to a Markdown file."""

    commit_index: int  # 0 is the newest commit
    date: str
    path: str
    is_added: bool
    former_path: str  # if the file was renamed without an edit


class FileLog(NamedTuple):
    """The changes on the current branch, newest first. A merge counts as one commit."""

    events: list[FileEvent]
    commit_indexes: dict[str, int]  # by full hash

    def is_newer(self, commit: str, event: FileEvent) -> bool:
        return self.commit_indexes.get(commit, event.commit_index) < event.commit_index


class _Head(NamedTuple):
    commit: str
    # In a shallow clone, the commits whose parents are missing. They appear to add every file.
    boundary_commits: frozenset[str]


def read_git_history(root: Path, directories: frozenset[str]) -> GitHistory:
    """Return the history of the lock and of the files under `directories` of `root`."""
    head = _read_head(root)
    return _read_history_at_head(root, directories, head) if head else GitHistory({}, {})


def read_file_log(root: Path) -> FileLog:
    """Return the changes to the Markdown files under `root`."""
    head = _read_head(root)
    return _read_file_log_at_head(root, head) if head else FileLog([], {})


def _read_head(root: Path) -> _Head | None:
    if not (output := run_git(root, "rev-parse", "HEAD", "--is-shallow-repository")):
        return None
    commit, is_shallow = output.split()
    roots = run_git(root, "rev-list", "--max-parents=0", commit) if is_shallow == "true" else ""
    return _Head(commit, frozenset((roots or "").split()))


@lru_cache(maxsize=1)
def _read_file_log_at_head(root: Path, head: _Head) -> FileLog:
    log = run_git(
        root,
        *("-c", "core.quotepath=off", "log", f"-{MAX_COMMIT_COUNT}", "--first-parent", "-m"),
        *("--root", "--name-status", "--relative", "-M100%", "--no-show-signature"),
        *("--format=%x00%H %cs", "--", "."),
    )
    events, commit_indexes = [], {}
    for commit_index, log_entry in enumerate((log or "").split("\0")[1:]):
        header, *lines = log_entry.split("\n")
        commit, date = header.split()
        commit_indexes[commit] = commit_index
        for status, *paths in (line.split("\t") for line in lines if line.endswith(".md")):
            is_added = status == "A" and commit not in head.boundary_commits
            former_path = paths[0] if len(paths) > 1 else ""
            events.append(FileEvent(commit_index, date, paths[-1], is_added, former_path))
    return FileLog(events, commit_indexes)


@lru_cache(maxsize=1)
def _read_history_at_head(root: Path, directories: frozenset[str], head: _Head) -> GitHistory:
    log = run_git(
        root,
        *("-c", "core.quotepath=off", "--literal-pathspecs", "log", f"-{MAX_COMMIT_COUNT}"),
        *("--name-only", "--relative", "--no-renames", "--no-show-signature"),
        *("--format=%x00%cs %h %s", "--", *sorted(directories)),
    )
    commits_by_path, changes_by_check = defaultdict(list), defaultdict(list)
    for log_entry in (log or "").split("\0")[1:]:
        header, *paths = log_entry.split("\n")
        commit = Commit(*header.split(" ", 2))
        for path in filter(None, paths):
            commits_by_path[path].append(commit)
    for change in read_verdict_history(root):
        if change.commit not in head.boundary_commits:
            changes_by_check[change.check].append(change)
    return GitHistory(dict(commits_by_path), dict(changes_by_check))
