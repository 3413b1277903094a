"""What the lock and the site may say about a result's dependencies."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from predictive.checks.cache.dependency import Dependency
from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.hashing import compute_digest


def find_ignored_paths(root: Path, paths: Iterable[str]) -> set[str]:
    """Return those of `paths`, relative to `root`, that git ignores and does not track."""
    paths_by_repository: dict[str, dict[str, list[str]]] = {}
    splits_by_directory: dict[str, tuple[str, str]] = {}
    for path in paths:
        directory = path[: path.rfind("/") + 1]
        if directory not in splits_by_directory:
            splits_by_directory[directory] = _split_at_repository(root, directory)
        repository, name = splits_by_directory[directory]
        if not name or name.endswith("/"):
            name += path.removeprefix(directory)
        paths_by_repository.setdefault(repository, {}).setdefault(name, []).append(path)
    return {
        path
        for repository, paths_by_name in paths_by_repository.items()
        for name in _run_check_ignore(root / repository, paths_by_name)
        for path in paths_by_name[name]
    }


class IgnoreRules:
    """Asks git once about each path of the base at `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._is_ignored: dict[str, bool] = {}

    def find_ignored_keys(self, keys: Iterable[str]) -> set[str]:
        """Return those of `keys` whose subject is a path in the base that git ignores."""
        dependencies = [d for d in map(Dependency.from_key, keys) if d.is_in_base]
        paths = {dependency.subject for dependency in dependencies} - self._is_ignored.keys()
        ignored_paths = find_ignored_paths(self._root, paths)
        self._is_ignored |= {path: path in ignored_paths for path in paths}
        return {d.key for d in dependencies if self._is_ignored[d.subject]}


def mask_names(text: str, keys: Iterable[str]) -> str:
    """Return `text` without the paths of `keys`, which are git-ignored or outside the base."""
    dependencies = [d for d in map(Dependency.from_key, keys) if d.subject in text] if text else []
    for dependency in sorted(dependencies, key=lambda dependency: -len(dependency.subject)):
        name = dependency.describe_publicly() if dependency.is_external else "a git-ignored path"
        text = re.sub(rf"(?<![\w./-]){re.escape(dependency.subject)}(?![\w/-])", name, text)
    return text


def summarize_dependencies(
    fingerprinter: Fingerprinter,
    fingerprints: Mapping[str, str],
    *,
    ignored_keys: Set[str],
    user_keys: Set[str],
) -> dict[str, Any]:
    """Return the fields `used`, `ignored_digest` and `outside` of a `RunInfo`.

    `user_keys` are the inputs of user code that the lock cannot record.
    """
    # A virtual environment is often inside the base, but is not part of it.
    environment_prefix = f"{fingerprinter.encode_path(sys.prefix)}/"
    portable = {
        dependency.key: fingerprints[dependency.key]
        for dependency in map(Dependency.from_key, sorted(fingerprints))
        if dependency.is_portable
        and not f"{dependency.subject}/".startswith(environment_prefix)
        # A module's digest implies that its file exists.
        and not (
            dependency.kind == "kind" and Dependency("code", dependency.subject).key in fingerprints
        )
    }
    ignored = [item for item in portable.items() if item[0] in ignored_keys]
    external = {Dependency.from_key(key).describe_publicly() for key in user_keys}
    return {
        "used": {key: value for key, value in portable.items() if key not in ignored_keys},
        "ignored_digest": compute_digest(ascii(ignored))[:16] if ignored else "",
        "outside": tuple(sorted(external)),
    }


def _split_at_repository(root: Path, path: str) -> tuple[str, str]:
    """Return the submodule that contains `path`, or "", and the name that git knows in it.

    Git refuses a path inside a submodule or beyond a symlink, so the name ends at a symlink.
    `path` is a directory with a final slash, which the name keeps unless it was cut short.
    """
    parts, start = path.split("/"), 0
    for length in range(1, len(parts)):
        directory = os.path.join(root, *parts[:length])
        if os.path.islink(directory):
            del parts[length:]
            break
        if os.path.exists(os.path.join(directory, ".git")) and not _run_check_ignore(
            root.joinpath(*parts[:start]), ["/".join(parts[start:length])]
        ):
            start = length
    return "/".join(parts[:start]), "/".join(parts[start:])


def _run_check_ignore(directory: Path, names: Iterable[str]) -> list[str]:
    request = b"".join(os.fsencode(f"./{name}\0") for name in ("", *names))
    command = ["check-ignore", "--stdin", "-z"]
    with suppress(FileNotFoundError):  # without git, nothing is ignored
        # Git scans its whole index for each name, so only names that match a pattern get that far.
        process = _run_git(directory, [*command, "--no-index"], request)
        if process.returncode == 1:
            return []
        if process.returncode == 0 and not process.stdout.startswith(b"./\0"):
            request = process.stdout
        process = _run_git(directory, command, request)
        # A repository that ignores the whole of `directory` is not the base's.
        if process.returncode > 1 or (
            process.stdout.startswith(b"./\0") and not (directory / ".git").exists()
        ):
            import tempfile

            # Outside a repository, an empty one makes git apply the base's .gitignore files.
            with tempfile.TemporaryDirectory() as git_directory:
                _run_git(directory, ["init", "--bare", "--quiet", "--template=", git_directory])
                options = [f"--git-dir={git_directory}", "--work-tree=."]
                process = _run_git(directory, options + command, request)
        return [name[2:] for name in os.fsdecode(process.stdout).split("\0") if name[2:]]
    return []


def _run_git(
    directory: Path, arguments: list[str], request: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", *arguments], cwd=directory, input=request, capture_output=True)
