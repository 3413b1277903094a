"""The state of a base that one command works on."""

import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from predictive.diagnostics import Problem
from predictive.errors import PredictiveError
from predictive.records.catalog import Catalog

# The readers of the checks and the lock are imported on demand: most look-ups need neither.
if TYPE_CHECKING:
    from predictive.checks.cache.fingerprints import Fingerprinter
    from predictive.checks.core.declaration import CheckDefinition
    from predictive.checks.datasets.manifest import Dataset
    from predictive.checks.datasets.storage import DataIndex
    from predictive.checks.lockfile.entry import Lock, LockEntry


class Snapshot:
    """The catalog, the check definitions and the lock of the base at `root`.

    Each is loaded on first access and then cached. Unless `allow_lock_conflicts`, a lock with an
    unresolved merge conflict counts as unreadable.

    Attributes:
        start_ns: A time before any file was read.
        dataset_absences: Each answer that `is_dataset_absent` has given, by name.
    """

    def __init__(self, root: Path, *, allow_lock_conflicts: bool = False) -> None:
        self.root, self.start_ns = root, time.time_ns()
        self.dataset_absences: dict[str, bool] = {}
        self._allow_lock_conflicts = allow_lock_conflicts

    @property
    def is_on_disk(self) -> bool:
        """Whether this reflects the files as they are, so that data cached for those applies."""
        return type(self) is Snapshot and not self._allow_lock_conflicts

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.open(self.root, on_idle=self._preload_checks)

    @cached_property
    def lock(self) -> Lock:
        """The lock. Access raises `LockError` if it is unreadable."""
        from predictive.checks.lockfile.storage import read_lock

        return read_lock(self.root, allow_conflicts=self._allow_lock_conflicts)

    @property
    def definitions(self) -> list[CheckDefinition]:
        """The checks under `checks/`, ordered by file and line."""
        return self._discovery[0]

    @property
    def discovery_problems(self) -> list[Problem]:
        """The problems in the files under `checks/`."""
        return self._discovery[1]

    @cached_property
    def unloadable_definitions(self) -> list[CheckDefinition]:
        """The lock's checks that were not discovered and whose file has a problem."""
        discovered_names = {definition.name for definition in self.definitions}
        problem_by_path = {problem.path: problem for problem in self.discovery_problems}
        return [
            _build_definition(name, entry, problem.line)
            for name, entry in self.lock.entries.items()
            if name not in discovered_names and (problem := problem_by_path.get(entry.path))
        ]

    @cached_property
    def removed_definitions(self) -> dict[str, CheckDefinition]:
        """The lock's checks that are neither discovered nor unloadable, by name."""
        defined = (*self.definitions, *self.unloadable_definitions)
        defined_names = {definition.name for definition in defined}
        return {
            name: _build_definition(name, entry)
            for name, entry in self.lock.entries.items()
            if name not in defined_names
        }

    def find_load_problem(self, name: str) -> Problem | None:
        """Return the problem that makes the lock's check `name` unloadable, if it is."""
        paths = (item.path for item in self.unloadable_definitions if item.name == name)
        path = next(paths, None)
        return next((item for item in self.discovery_problems if item.path == path), None)

    def is_dataset_absent(self, name: str, fingerprinter: Fingerprinter) -> bool:
        """Return True if the dataset `name` is declared, and no file here has its digest."""
        from predictive.checks.cache.dependency import Dependency
        from predictive.checks.datasets.storage import iter_candidates

        dataset = self._datasets.get(name)
        # A file's fingerprint is the start of its SHA-256, and is cached if the file is large.
        is_absent = self.dataset_absences[name] = dataset is not None and not any(
            dataset.sha256.startswith(fingerprinter.get_fingerprint(Dependency("file", str(path))))
            for path in iter_candidates(self.root, dataset, self._data_index)
        )
        return is_absent

    def _preload_checks(self) -> None:
        with suppress(PredictiveError, OSError):  # a later access raises it again
            _ = self._discovery, self.lock

    @cached_property
    def _data_index(self) -> DataIndex:
        from predictive.checks.datasets.storage import index_data_directory

        return index_data_directory()

    @cached_property
    def _datasets(self) -> Mapping[str, Dataset]:
        from predictive.checks.datasets.manifest import read_manifest

        return read_manifest(self.root).datasets

    @cached_property
    def _discovery(self) -> tuple[list[CheckDefinition], list[Problem]]:
        from predictive.checks.discovery import discover_checks

        return discover_checks(self.root)


def _build_definition(name: str, entry: LockEntry, line: int = 1) -> CheckDefinition:
    from predictive.checks.core.declaration import CheckDefinition

    return CheckDefinition(
        name,
        entry.path,
        line,
        tuple(entry.wording_hashes),
        entry.declaration.basis,
        phenomenon=entry.phenomenon,
        rerun=entry.declaration.rerun,
    )
