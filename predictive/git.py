"""Git commands, and access to a base's files at a commit."""

import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from predictive.errors import PredictiveError

# `subprocess` is imported on demand: most look-ups run no git command.
if TYPE_CHECKING:
    import subprocess

_FATAL_EXIT_STATUSES = (128, 129)
_NO_REPOSITORY_MESSAGE = "not a git repository (or any"


def run_git(root: Path, *args: str) -> str | None:
    """Run `git *args` in `root` and return its stdout, or None if it fails or git is missing.

    Raise `PredictiveError`, with git's message, if `root` is in a repository that git refuses to
    open. Treating that as no repository would disregard its branches and its ignore rules.
    """
    try:
        process = _run_process(root, *args)
    except FileNotFoundError:
        return None
    if process.returncode in _FATAL_EXIT_STATUSES and _NO_REPOSITORY_MESSAGE not in process.stderr:
        probe = _run_process(root, "rev-parse", "--git-dir")
        if probe.returncode and _NO_REPOSITORY_MESSAGE not in probe.stderr:
            raise PredictiveError(
                f"Git cannot open the repository that contains {root}:\n{probe.stderr.strip()}"
            )
    return process.stdout if process.returncode == 0 else None


def _run_process(root: Path, *args: str) -> subprocess.CompletedProcess[str]:
    import subprocess

    return subprocess.run(
        ["git", *args],
        cwd=root,
        env=os.environ | {"LC_ALL": "C"},  # messages are matched in English
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def find_work_tree(directory: Path) -> Path | None:
    """Return the nearest directory at or above `directory` that has `.git`, without running git."""
    return next(
        (path for path in (directory, *directory.parents) if (path / ".git").exists()), None
    )


class Revision:
    """The commit that `ref` resolves to in the repository containing `root`."""

    def __init__(self, root: Path, ref: str) -> None:
        self._root = root
        commit = run_git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if not commit:
            if run_git(root, "rev-parse", "--git-dir") is None:
                raise PredictiveError(
                    f"{root} is not in a git repository, or git is not installed."
                )
            raise PredictiveError(
                f"Git ref {ref!r} does not resolve to a commit. In a shallow clone, fetch it first."
            )
        self.commit = commit.strip()

    def list_changed_paths(self, directories: Sequence[str]) -> list[str]:
        """Return the paths under `directories` added, modified or deleted since the commit."""
        diff = ("diff", "--name-only", "--no-renames", "--no-ext-diff", "--relative", "-z")
        # Git's preloading threads would take every core from the caller's own scan.
        options = ("-c", "core.preloadIndex=false", "--literal-pathspecs")
        tracked = run_git(self._root, *options, *diff, self.commit, "--", *directories)
        ls_files = ("ls-files", "--others", "--exclude-standard", "-z")
        untracked = run_git(self._root, *options, *ls_files, "--", *directories)
        if tracked is None or untracked is None:
            raise PredictiveError(f"Git could not compare {self._root} with commit {self.commit}.")
        paths = (tracked + untracked).split("\0")
        return sorted({path for path in paths if path and "\n" not in path})

    def read_files(self, paths: Iterable[str]) -> dict[str, bytes | None]:
        """Return the content of each of `paths` at the commit, or None where it does not exist."""
        contents: dict[str, bytes | None] = dict.fromkeys(paths)
        if not contents:
            return contents
        import subprocess

        process = subprocess.run(
            ["git", "cat-file", "--batch"],
            cwd=self._root,
            input="".join(f"{self.commit}:./{path}\n" for path in contents).encode(),
            capture_output=True,
            check=True,
        )
        output = io.BytesIO(process.stdout)
        for path in contents:
            size = output.readline().split()[-1]
            contents[path] = output.read(int(size) + 1)[:-1] if size.isdigit() else None
        return contents
