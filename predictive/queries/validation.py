"""Static validation of a base: the problems that can be found without running a check."""

import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from predictive.checks.cache.file_store import FileStore
from predictive.checks.datasets.validation import find_dataset_problems
from predictive.checks.snapshot import Snapshot
from predictive.checks.stamps import compute_checks_stamp
from predictive.diagnostics import Problem
from predictive.display import Displayable, Row
from predictive.errors import PredictiveError
from predictive.formatting import pluralize
from predictive.queries.lint import apply_lint_settings, find_pattern_problems

_CACHE_KEY = "problems"


@dataclass(frozen=True)
class ValidationReport(Displayable):
    """The result of `validate`. `records` is the number of records validated."""

    records: int
    problems: tuple[Problem, ...]

    @property
    def error_count(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)

    @property
    def passed(self) -> bool:
        return not self.error_count

    def format_summary(self) -> str:
        """Return a sentence with the counts of records, errors and warnings."""
        errors = pluralize(self.error_count, "error")
        warnings = pluralize(len(self.problems) - self.error_count, "warning")
        return f"{pluralize(self.records, 'record')}: {errors}, {warnings}."

    def to_rows(self) -> list[Row]:
        """Return a row for each problem."""
        return [problem.to_dict() for problem in self.problems]

    def get_heading(self) -> tuple[str, str]:
        return "Validation", "passed" if self.passed else "failed"

    def get_notes(self) -> list[str]:
        return [self.format_summary()]

    def get_display_rows(self) -> list[Row]:
        return sorted(self.to_rows(), key=lambda row: row["severity"] != "error")

    def to_dict(self) -> dict[str, Any]:
        return {"records": self.records, "problems": self.to_rows()}


def validate_base(
    snapshot: Snapshot, paths: Sequence[Path | str] = (), *, check_quotations: bool = False
) -> ValidationReport:
    """Find the problems in the records, the check files and the lock.

    If `paths` is not empty, report only on those files and directories. Links are always resolved
    against the whole base. The warnings of `check_quotations` contain text of the local PDFs, so
    they must not be published.
    """
    catalog, root = snapshot.catalog, snapshot.root
    problems = sorted([*catalog.find_problems(), *find_pattern_problems(snapshot)])
    if (root / "checks").is_dir():
        check_problems = [*_load_check_problems(snapshot), *find_dataset_problems(catalog)]
        problems = sorted([*problems, *check_problems])
    requested_paths = {_resolve_relative_path(root, Path(path)) for path in paths}
    file_paths = {path for path in requested_paths if not (root / path).is_dir()}
    prefixes = tuple("" if path == "." else f"{path}/" for path in requested_paths - file_paths)

    def is_requested(path: str) -> bool:
        return not paths or path in file_paths or path.startswith(prefixes)

    if check_quotations and catalog.papers:
        from predictive.queries.quotations.validation import find_quotation_problems

        problems = sorted([*problems, *find_quotation_problems(catalog, is_requested)])
    problems = apply_lint_settings(problems, catalog.schema.rules)
    return ValidationReport(
        sum(map(is_requested, catalog.list_paths())) if paths else len(catalog),
        tuple(problem for problem in problems if is_requested(problem.path)),
    )


def _load_check_problems(snapshot: Snapshot) -> list[Problem]:
    """Return `_find_check_problems`, from the cache if the checks, lock and ids are unchanged."""
    stamp = snapshot.is_on_disk and compute_checks_stamp(snapshot.root, snapshot.start_ns)
    if not stamp:
        return _find_check_problems(snapshot)
    stamp += snapshot.catalog.compute_digest()
    store = FileStore(snapshot.root, "queries")
    if (entry := store.load_json(_CACHE_KEY)) and entry["stamp"] == stamp:
        return [Problem(*fields) for fields in entry["problems"]]
    problems = _find_check_problems(snapshot)
    store.save_json(_CACHE_KEY, {"stamp": stamp, "problems": list(map(astuple, problems))})
    return problems


def _find_check_problems(snapshot: Snapshot) -> list[Problem]:
    from predictive.checks.lockfile.gate import find_missing_targets
    from predictive.checks.lockfile.storage import LockError

    problems = list(snapshot.discovery_problems)
    for definition in snapshot.definitions:
        problems += find_missing_targets(snapshot.catalog, definition)
    try:
        _ = snapshot.lock
    except LockError as error:
        problems.append(error.problem)
    return problems


def _resolve_relative_path(root: Path, path: Path) -> str:
    """Return `path` relative to `root`, as in `Problem.path`.

    A relative `path` is looked up in the working directory first, then in `root`.
    """
    for directory in (Path.cwd(), root):
        if os.path.lexists(candidate := directory / path):
            # A symlinked file is not resolved, because validation reports the symlink itself.
            if candidate.is_dir():
                resolved_path = candidate.resolve()
            else:
                resolved_path = candidate.parent.resolve() / candidate.name
            if resolved_path.is_relative_to(root):
                return resolved_path.relative_to(root).as_posix()
    raise PredictiveError(
        f"Invalid path '{path}': expected a file or directory in the base {root}."
    )
