"""Which of a base's files the site may publish: those inside it that git does not ignore."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from predictive.checks.cache.provenance import find_ignored_paths
from predictive.checks.core.declaration import CheckDefinition
from predictive.checks.snapshot import Snapshot
from predictive.diagnostics import Problem
from predictive.queries.validation import validate_base


def find_private_paths(root: Path, paths: Iterable[str]) -> set[str]:
    """Return those of `paths` that git ignores, or that link to an ignored or external file."""
    real_root = os.path.realpath(root)
    real_directories: dict[str, str] = {}
    targets = {}
    for path in paths:
        directory, name = os.path.split(f"{root}/{path}")
        if directory not in real_directories:
            real_directories[directory] = os.path.realpath(directory)
        file = os.path.join(real_directories[directory], name)
        file = os.path.realpath(file) if os.path.islink(file) else file
        is_internal = file.startswith(real_root + os.sep)
        targets[path] = file[len(real_root) + 1 :].replace(os.sep, "/") if is_internal else ""
    internal = {path: target for path, target in targets.items() if target}
    ignored = find_ignored_paths(root, {*internal, *internal.values()})
    return {
        path
        for path, target in targets.items()
        if not target or path in ignored or target in ignored
    }


class PublicSnapshot(Snapshot):
    """`snapshot` as a clone has it: without the records, entries and checks in `private_paths`.

    Git is not asked about `known_paths`, which are items of an earlier `privacy_by_path`.
    """

    def __init__(self, snapshot: Snapshot, known_paths: Mapping[str, bool] | None = None) -> None:
        super().__init__(snapshot.root)
        self._snapshot, self.lock, self.catalog = snapshot, snapshot.lock, snapshot.catalog
        record_paths = snapshot.catalog.list_paths()
        record_paths += [entry.path for entry in snapshot.catalog.journal_entries.values()]
        check_paths = [definition.path for definition in snapshot.definitions]
        check_paths += [problem.path for problem in snapshot.discovery_problems]
        paths, known_paths = {*record_paths, *check_paths}, known_paths or {}
        self.private_paths = find_private_paths(self.root, paths.difference(known_paths))
        self.private_paths.update(filter(known_paths.get, paths))
        self.privacy_by_path = dict.fromkeys(paths, False) | dict.fromkeys(self.private_paths, True)
        if private_record_paths := self.private_paths.intersection(record_paths):
            with snapshot.catalog.overlay_changes(dict.fromkeys(private_record_paths)) as catalog:
                self.catalog = catalog

    @property
    def definitions(self) -> list[CheckDefinition]:
        return [item for item in self._snapshot.definitions if item.path not in self.private_paths]

    @property
    def discovery_problems(self) -> list[Problem]:
        problems = self._snapshot.discovery_problems
        return [problem for problem in problems if problem.path not in self.private_paths]

    def select_public_problems(self, problems: Sequence[Problem]) -> Sequence[Problem]:
        """Return those of the whole base's `problems` whose messages say nothing private."""
        if self.private_paths and any(problem.severity == "error" for problem in problems):
            public_problems = set(validate_base(self).problems)
            return [problem for problem in problems if problem in public_problems]
        return problems
