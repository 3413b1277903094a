"""Indexes of the verdicts of all records, and of the records at risk."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, override

from predictive.checks.snapshot import Snapshot
from predictive.checks.state import AggregateVerdict
from predictive.diagnostics import Problem
from predictive.queries.check_outcomes import (
    FAILURE_BY_VERDICT,
    CheckOutcome,
    OutcomeCache,
    create_outcome,
)
from predictive.queries.record_verdict import (
    FAILING_VERDICTS,
    NOTE_KIND,
    RecordVerdict,
    compute_record_verdict,
)
from predictive.records.catalog import Catalog
from predictive.records.graph import Graph
from predictive.records.types import get_record_id

# The modules that assess a check are imported on demand: cached outcomes need none of them.
if TYPE_CHECKING:
    from predictive.checks.cache.recording import RecordingFingerprinter
    from predictive.checks.cache.result_cache import ResultCache
    from predictive.checks.core.declaration import CheckDefinition
    from predictive.checks.core.results import CheckResult
    from predictive.checks.lockfile.entry import Lock
    from predictive.checks.reports import CheckReport


class OutcomeIndex:
    """The verdicts and risks of the records of `catalog`, given each check's outcome by name."""

    def __init__(self, catalog: Catalog, outcomes: Mapping[str, CheckOutcome] | None) -> None:
        self.catalog, self._outcomes = catalog, outcomes
        self._record_verdicts: dict[str, RecordVerdict] = {}

    @property
    def outcomes(self) -> Mapping[str, CheckOutcome]:
        return self._outcomes or {}

    @property
    def checked_record_ids(self) -> Collection[str]:
        """The ids of the records that a check targets, as a whole or in part."""
        return self._outcomes_by_record.keys()

    def of(self, id: str) -> RecordVerdict:  # noqa: A002
        """Return a record's verdict. `id` is the canonical id of the record or of a part of it."""
        record_id = get_record_id(id)
        if (record_verdict := self._record_verdicts.get(record_id)) is None:
            header = self.catalog.get_header(record_id)
            outcomes = self._outcomes_by_record.get(header.id, ())
            record_verdict = compute_record_verdict(header, outcomes)
            self._record_verdicts[record_id] = record_verdict
        return record_verdict

    def get_verdicts(self, record_ids: Collection[str]) -> dict[str, AggregateVerdict | None]:
        """Return `of(id).verdict` by id, loading only the records that may not be "unchecked"."""
        notable_ids = self.catalog.find_ids_with_untestable_reason()
        notable_ids.update(self.checked_record_ids, self.catalog.list_ids([NOTE_KIND]))
        headers = self.catalog.load_headers(notable_ids.intersection(record_ids))
        return {
            name: self.of(name).verdict if name in headers else "unchecked" for name in record_ids
        }

    @cached_property
    def failing_ids(self) -> set[str]:
        """The ids of the records and parts that put their dependents at risk."""
        failing_ids = {*self._failing_targets, *self._deleted_failing_ids}
        for prefix, kind in self.catalog.schema.kinds.items():
            failing_ids.update(
                self.catalog.find_ids_by_status(
                    kind.retired_statuses, kind=prefix, include_parts=True
                )
            )
        return failing_ids

    @cached_property
    def graph(self) -> Graph:
        """The catalog's graph, with the dependencies on failed premises whose record is deleted."""
        pairs = [
            (record_id, target)
            for target in self._deleted_failing_ids
            for record_id in self.catalog.find_declared_dependents(target)
        ]
        return self.catalog.graph.add_pairs(pairs) if pairs else self.catalog.graph

    @cached_property
    def at_risk(self) -> Mapping[str, tuple[str, str]]:
        """For each record at risk, its nearest failing premise and the next step toward it."""
        return self.graph.find_at_risk(self.failing_ids) if self.failing_ids else {}

    def find_risk_paths(self, record_id: str) -> Mapping[str, list[str]]:
        """Map each failing premise of `record_id`, at any depth, to the dependency path to it."""
        if not self.failing_ids:
            return {}
        return self.graph.find_failing_premises(record_id, self.failing_ids)

    def get_failure_reason(self, failing_id: str) -> str:
        """Return the verdict or the status that puts `failing_id` in `failing_ids`."""
        if failing_id in self._deleted_failing_ids:
            return "deleted after it failed"
        record_verdict = self.of(failing_id)
        verdict = record_verdict.part_by_id.get(failing_id, record_verdict).verdict
        if verdict in FAILING_VERDICTS:
            return str(verdict)
        return self._failing_targets.get(failing_id) or self.catalog.get_header(failing_id).status

    @cached_property
    def _failing_targets(self) -> dict[str, str]:
        """The failure of each record or part that has a failing check, whatever its own verdict."""
        return dict(item for outcome in self.outcomes.values() for item in outcome.iter_failures())

    @cached_property
    def _deleted_failing_ids(self) -> set[str]:
        """The targets of the lock's failures, and their records, where the record is missing."""
        return {
            failing_id
            for outcome in self.outcomes.values()
            if outcome.accepted_verdict in FAILURE_BY_VERDICT
            for target in outcome.accepted_targets
            if not self.catalog.resolve_id(get_record_id(target))
            for failing_id in (target, get_record_id(target))
        }

    @cached_property
    def _outcomes_by_record(self) -> dict[str, list[CheckOutcome]]:
        outcomes: dict[str, list[CheckOutcome]] = {}
        for outcome in self.outcomes.values():
            for record_id in dict.fromkeys(map(get_record_id, outcome.target_states)):
                outcomes.setdefault(record_id, []).append(outcome)
        return outcomes


class VerdictIndex(OutcomeIndex):
    """The verdicts of all records in `snapshot`, computed on demand without running a check.

    `results` take precedence over the result cache. Pass those of a completed run to include
    errors and uncacheable results. Construction raises `LockError` if the lock is unreadable.
    """

    def __init__(self, snapshot: Snapshot, results: Iterable[CheckResult] | None = None) -> None:
        self._snapshot = snapshot
        self._results = {item.name: item for item in results or () if item.seed == self.lock.seed}
        self._reports: dict[str, CheckReport] = {}
        is_cacheable = results is None and snapshot.is_on_disk
        self._outcome_cache = cache = OutcomeCache(snapshot) if is_cacheable else None
        super().__init__(snapshot.catalog, cache.load_outcomes() if cache else None)
        if self._outcomes is None:
            _ = self._definitions

    @property
    def lock(self) -> Lock:
        return self._snapshot.lock

    @property
    def problems(self) -> list[Problem]:
        """The problems in the files under `checks/`."""
        return self._snapshot.discovery_problems

    @cached_property
    def checks(self) -> Mapping[str, CheckReport]:
        """The report on every check by name, ordered by file and line."""
        reports = self.get_check_reports(self._definitions)
        return {report.definition.name: report for report in reports}

    @property
    @override
    def outcomes(self) -> Mapping[str, CheckOutcome]:
        """The outcome of every check by name, ordered by file and line."""
        if self._outcomes is None:
            self._outcomes = {name: create_outcome(report) for name, report in self.checks.items()}
            if self._outcome_cache:
                self._outcome_cache.save_outcomes(self._outcomes, self._fingerprinter.fingerprints)
        return self._outcomes

    @property
    def check_names(self) -> Collection[str]:
        return self._definitions.keys()

    def get_check_reports(self, names: Collection[str]) -> list[CheckReport]:
        """Return the reports on the checks in `names`, without computing those of other checks."""
        if definitions := [self._definitions[name] for name in names if name not in self._reports]:
            targets = (target for definition in definitions for target in definition.targets)
            self.catalog.preload_records(set(map(get_record_id, targets)))
            self._reports |= {item.name: self._create_report(item) for item in definitions}
        return [self._reports[name] for name in names]

    @cached_property
    def _definitions(self) -> dict[str, CheckDefinition]:
        snapshot = self._snapshot
        defined = (*snapshot.definitions, *snapshot.unloadable_definitions)
        return {
            definition.name: definition for definition in defined
        } | snapshot.removed_definitions

    @cached_property
    def _fingerprinter(self) -> RecordingFingerprinter:
        from predictive.checks.cache.recording import RecordingFingerprinter

        return RecordingFingerprinter(self.catalog.root)

    @cached_property
    def _cache(self) -> ResultCache[CheckResult]:
        from predictive.checks.cache.result_cache import open_result_cache

        return open_result_cache(self._fingerprinter)

    def _create_report(self, definition: CheckDefinition) -> CheckReport:
        from predictive.checks.assessment import create_check_report

        result, has_nonportable_change = self._results.get(definition.name), False
        if result is None and definition.name not in self._snapshot.removed_definitions:
            lookup = self._cache.look_up_entry(definition, self.lock.seed)
            result, has_nonportable_change = lookup.value, lookup.has_nonportable_change
        return create_check_report(
            self._snapshot,
            self._fingerprinter,
            definition,
            result,
            has_nonportable_change=has_nonportable_change,
        )
