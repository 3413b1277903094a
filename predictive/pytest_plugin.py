"""A pytest plugin: `pytest checks/` runs each check as one test against the lock.

The plugin collects only the `checks/` directory of a base, and only if the command line or
`testpaths` names it. pytest loads this module in every session, so other imports are deferred.
"""

import shlex
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import predictive
from predictive.errors import PredictiveError

if TYPE_CHECKING:
    from predictive.api import Base
    from predictive.checks.reports import CheckReport


class _Gate:
    """The gate of one base. All selected checks run in one batch, when the first is requested."""

    def __init__(self, base: Base) -> None:
        from predictive.checks.lockfile.entry import LOCK_PATH

        self.base, self.snapshot = base, base.create_snapshot()
        self.paths = {
            LOCK_PATH,
            *(definition.path for definition in self.snapshot.definitions),
            *(problem.path for problem in self.snapshot.discovery_problems),
        }
        self._reports: dict[str, CheckReport] = {}

    def get_relative_path(self, path: Path) -> str:
        return path.resolve().relative_to(self.base.root).as_posix()

    def run_check(self, name: str, batch_names: Iterable[str]) -> CheckReport:
        """Return the report on the check `name`.

        If `name` has not run yet, run all of `batch_names`, which must include it. A manual check
        does not run, because collecting it is not naming it.
        """
        from predictive.checks.operations import run_gate
        from predictive.checks.runner import RunOptions

        if name not in self._reports:
            snapshot = self.base.create_snapshot()
            options = RunOptions(seed=snapshot.lock.seed)
            report = run_gate(snapshot, options, [*batch_names], runs_manual_checks=False)
            self._reports |= {check.definition.name: check for check in report.checks}
        if name not in self._reports:
            raise PredictiveError(f"The check {name} was removed after pytest collected it.")
        return self._reports[name]

    def find_lock_failures(self) -> Iterator[tuple[str, str]]:
        """Yield a test name and a message for each removed check, or for an unreadable lock."""
        from predictive.checks.lockfile.gate import create_removal_failure
        from predictive.checks.lockfile.storage import LockError

        try:
            lock = self.snapshot.lock
        except LockError as error:
            yield error.problem.rule, str(error.problem)
            return
        defined_names = {definition.name for definition in self.snapshot.definitions}
        for name in sorted(lock.entries.keys() - defined_names):
            yield name, create_removal_failure(lock, name).message


_GATE_BY_DIRECTORY = pytest.StashKey[dict[Path, _Gate | None]]()


class _CheckItem(pytest.Item):
    """A test that fails with `collection_error` if that is set, and otherwise runs its check."""

    def __init__(
        self, *, gate: _Gate, line: int = 1, collection_error: str = "", **options: Any
    ) -> None:
        super().__init__(**options)
        self.gate, self.line, self.collection_error = gate, line, collection_error

    def runtest(self) -> None:
        # A pytest-xdist worker runs only some of the session's items, so it cannot batch them.
        items = [self] if hasattr(self.config, "workerinput") else self.session.items
        batch_names = (
            item.name
            for item in items
            if isinstance(item, _CheckItem) and item.gate is self.gate and not item.collection_error
        )
        if self.collection_error:
            pytest.fail(self.collection_error, pytrace=False)
        try:
            check = self.gate.run_check(self.name, batch_names)
        except PredictiveError as error:
            pytest.fail(str(error), pytrace=False)
        if check.gate_failures:
            pytest.fail(self._format_failures(check), pytrace=False)
        if check.local_result is None:
            pytest.skip(f"{check.state}; not run, because {check.skip_reason}")

    def _format_failures(self, check: CheckReport) -> str:
        """Return the failures. With `--junitxml`, whose file CI publishes, quote no exception."""
        is_public = bool(self.config.getoption("xmlpath", None))
        lines = [item.summary if is_public else item.message for item in check.gate_failures]
        if check.is_acceptable:
            lines.append(f"If that is intended, run `predictive accept {shlex.quote(self.name)}`.")
        if check.local_result and not is_public:
            lines.append(check.local_result.traceback)
        return "\n".join(lines).strip()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name


class _CheckFile(pytest.File):
    """The collector of a check file or of the lock."""

    def __init__(self, *, gate: _Gate, **options: Any) -> None:
        super().__init__(**options)
        self.gate = gate

    def collect(self) -> Iterator[pytest.Item]:
        from predictive.checks.lockfile.entry import LOCK_PATH

        gate, path = self.gate, self.gate.get_relative_path(self.path)
        for definition in gate.snapshot.definitions:
            if definition.path == path:
                yield _CheckItem.from_parent(
                    self, name=definition.name, gate=gate, line=definition.line
                )
        problems = gate.snapshot.discovery_problems
        failures = [(problem.rule, str(problem)) for problem in problems if problem.path == path]
        if path == LOCK_PATH:
            failures += gate.find_lock_failures()
        for name, message in failures:
            yield _CheckItem.from_parent(self, name=name, gate=gate, collection_error=message)


def _find_gate(path: Path, config: pytest.Config) -> _Gate | None:
    """Return the gate of the nearest requested `checks/` directory of a base above `path`."""
    gates = config.stash.setdefault(_GATE_BY_DIRECTORY, {})
    for directory in (parent for parent in path.resolve().parents if parent.name == "checks"):
        if directory not in gates:
            gates[directory] = _create_gate(directory, config)
        if gates[directory]:
            return gates[directory]
    return None


def _create_gate(checks_directory: Path, config: pytest.Config) -> _Gate | None:
    requested_paths = (
        config.invocation_params.dir / argument.partition("::")[0] for argument in config.args
    )
    base = None
    if any(path.resolve().is_relative_to(checks_directory) for path in requested_paths):
        with suppress(PredictiveError):  # the parent directory is not a base
            base = predictive.open(checks_directory.parent)
    return _Gate(base) if base else None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    collectors = yield
    if "checks" not in file_path.parts or not (gate := _find_gate(file_path, parent.config)):
        return collectors
    if gate.get_relative_path(file_path) not in gate.paths:
        return collectors
    # Replace the other collectors, so that pytest never imports a check file into its process.
    return [_CheckFile.from_parent(parent, path=file_path, gate=gate)]
