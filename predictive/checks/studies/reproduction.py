"""One rerun of a study: copy the tracked files, delete the outputs, run, and compare."""

import glob
import os
import posixpath
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from predictive.checks.core.declaration import StudyDeclaration
from predictive.checks.core.errors import CheckError
from predictive.checks.core.study import Study
from predictive.checks.studies.comparison import iter_differences
from predictive.checks.studies.tracked_files import is_under, list_tracked_files
from predictive.checks.studies.workspace import Workspace

MAX_DIFFERENCE_COUNT = 10
MAX_COPIED_FILE_COUNT = 200_000
MAX_COPIED_BYTES = 20_000_000_000
_MAX_DIFFERENCE_COUNT_PER_FILE = 3


@dataclass(frozen=True)
class Reproduction:
    """The outcome of a rerun.

    Attributes:
        differences: The first differences from the committed outputs.
        read_subjects: The tracked paths outside the study's directory that it read.
        modified_names: Those of `read_subjects` that changed in the base during the rerun.
        untracked_reason: Why the study may depend on something that git does not track.
    """

    output_count: int
    differences: tuple[str, ...]
    read_subjects: tuple[str, ...] = ()
    modified_names: tuple[str, ...] = ()
    untracked_reason: str = ""


def reproduce_study(
    root: Path,
    declaration: StudyDeclaration,
    function: Callable[[Study], Any],
    temporary_directory: Path | None = None,
) -> Reproduction:
    """Call `function` in a copy of the repository, made under `temporary_directory`."""
    names = list_tracked_files(root)
    _require_copyable_size(root, names)
    outputs = require_committed_outputs(names, declaration)
    with tempfile.TemporaryDirectory(dir=temporary_directory, ignore_cleanup_errors=True) as path:
        workspace = Workspace(root, names, Path(path).resolve())
        for name in outputs:
            (workspace.root / name).unlink()
        remaining_names = set(names) - set(outputs)
        workspace.watch_reads(declaration.directory)
        directory = Path(os.path.normpath(workspace.root / declaration.directory))
        with chdir(directory):
            function(Study(directory))
        subjects = {*workspace.find_read_subjects(), *outputs}
        read_subjects = sorted(s for s in subjects if not is_under(s, declaration.directory))
        new_outputs = _list_new_outputs(workspace.root, declaration) - remaining_names
        differences = _iter_output_differences(workspace, outputs, new_outputs, declaration)
        links = workspace.find_used_external_links(declaration.directory)
        return Reproduction(
            len(outputs),
            tuple(islice(differences, MAX_DIFFERENCE_COUNT)),
            tuple(read_subjects),
            tuple(workspace.find_modified_names(read_subjects)),
            f"reads outside the repository through the link {links[0]}" if links else "",
        )


def _require_copyable_size(root: Path, names: Sequence[str]) -> None:
    byte_count = sum(os.lstat(os.path.join(root, name)).st_size for name in names)
    if len(names) > MAX_COPIED_FILE_COUNT or byte_count > MAX_COPIED_BYTES:
        raise CheckError(
            f"A study runs in a copy of the tracked files, and these ({len(names):,} files, "
            f"{byte_count // 10**6:,} MB) exceed the limit of {MAX_COPIED_FILE_COUNT:,} files or "
            f"{MAX_COPIED_BYTES // 10**6:,} MB. Move large data out of the repository."
        )


def require_committed_outputs(names: Sequence[str], declaration: StudyDeclaration) -> list[str]:
    """Return the outputs among the tracked `names`. Each pattern must match at least one."""
    if not any(is_under(name, declaration.directory) for name in names):
        raise CheckError(
            f"Git tracks no file in `directory` {declaration.directory}. Give its path relative to "
            "the base, and `git add` the study. A cluster receives only the files inside the base."
        )
    outputs: set[str] = set()
    for pattern in declaration.outputs:
        full_pattern = _resolve_pattern(declaration, pattern)
        if not (matches := _select_matches(names, full_pattern)):
            raise CheckError(
                f"The `outputs` pattern {pattern} matches no file that git tracks. Give it "
                f"relative to {declaration.directory}, and `git add` the expected outputs."
            )
        outputs |= matches
    return sorted(outputs)


def _resolve_pattern(declaration: StudyDeclaration, pattern: str) -> str:
    return posixpath.normpath(posixpath.join(glob.escape(declaration.directory), pattern))


def _select_matches(names: Sequence[str], pattern: str) -> set[str]:
    """Return the `names` that `pattern` matches, or that are in a directory that it matches."""
    expression = glob.translate(pattern, recursive=True, include_hidden=True, seps="/")
    is_match = re.compile(expression).match
    return {
        name
        for name in names
        if is_under(name, pattern)
        or any(map(is_match, accumulate(name.split("/"), "{}/{}".format)))
    }


def _list_new_outputs(root: Path, declaration: StudyDeclaration) -> set[str]:
    patterns = [_resolve_pattern(declaration, pattern) for pattern in declaration.outputs]
    paths = (p for pattern in patterns for m in root.glob(pattern) for p in (m, *m.rglob("*")))
    return {Path(os.path.relpath(path, root)).as_posix() for path in paths if path.is_file()}


def _iter_output_differences(
    workspace: Workspace,
    outputs: Sequence[str],
    new_outputs: set[str],
    declaration: StudyDeclaration,
) -> Iterator[str]:
    for name in outputs:
        if not (actual := workspace.root / name).is_file():
            yield f"{name}: committed, but not written"
            continue
        differences = iter_differences(workspace.source_root / name, actual, declaration.tolerance)
        yield from (name + text for text in islice(differences, _MAX_DIFFERENCE_COUNT_PER_FILE))
    yield from (f"{name}: written, but not committed" for name in sorted(new_outputs - {*outputs}))
