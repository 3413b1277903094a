"""What each check contributes to the records, and a cache of that for look-up commands."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from typing import TYPE_CHECKING, Any, NamedTuple

from predictive.checks.cache.file_store import FileStore
from predictive.checks.snapshot import Snapshot
from predictive.checks.stamps import compute_checks_stamp, compute_results_stamp
from predictive.checks.state import VerdictState
from predictive.records.types import get_record_id

if TYPE_CHECKING:
    from predictive.checks.cache.dependency import Dependency
    from predictive.checks.core.results import Verdict
    from predictive.checks.reports import CheckReport

FAILURE_BY_VERDICT = {"unsupported": "unsupported", "differs": "not reproduced"}
_CACHE_KEY = "outcomes"


class CheckOutcome(NamedTuple):
    """The part of a `CheckReport` that look-ups need, as plain data."""

    name: str
    state: VerdictState
    target_states: dict[str, VerdictState]
    accepted_verdict: Verdict | None  # None if the lock has no entry
    accepted_targets: list[str]
    path: str = ""
    basis: str = ""
    reason: str = ""
    estimates: Mapping[str, Any] = {}  # the JSON form, by measure
    is_removed: bool = False
    equals_lock: bool = True  # its declaration and estimates are the accepted ones, and not stale

    def iter_failures(self) -> Iterator[tuple[str, str]]:
        """Yield each record or part that the check fails, with the reason.

        An error does not hide the check's own accepted failure.
        """
        for target, state in self.target_states.items():
            verdict = self.accepted_verdict if state.verdict == "error" else state.verdict
            if verdict in FAILURE_BY_VERDICT:
                yield target, FAILURE_BY_VERDICT[verdict]
                yield get_record_id(target), FAILURE_BY_VERDICT[verdict]


def create_outcome(report: CheckReport) -> CheckOutcome:
    from predictive.checks.core.results import to_json
    from predictive.checks.lockfile.estimates import find_changed_estimates

    definition, entry, result = report.definition, report.lock_entry, report.local_result
    has_drifted = entry and result and any(find_changed_estimates(entry.result, result))
    return CheckOutcome(
        definition.name,
        report.state,
        report.target_states,
        accepted_verdict=entry.result.verdict if entry else None,
        accepted_targets=list(entry.wording_hashes) if entry else [],
        path=definition.path,
        basis=definition.basis,
        reason=report.reason,
        estimates=to_json(report.estimates),
        is_removed=report.is_removed,
        equals_lock=report.accepted and not report.stale and not has_drifted,
    )


class OutcomeCache:
    """The outcomes of the checks of `snapshot`, which must reflect the files on disk.

    They are stored with everything that they were computed from: stamps of the check files, the
    lock and the result cache; a digest of the targets; and each fingerprint and dataset consulted.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._store = snapshot, FileStore(snapshot.root, "queries")

    def load_outcomes(self) -> dict[str, CheckOutcome] | None:
        """Return the stored outcomes by check name, or None if any of their inputs has changed."""
        entry = self._store.load_json(_CACHE_KEY)
        if not (entry and entry["stamp"]):
            return None
        if entry["stamp"] != self._compute_stamp(entry["record_ids"]):
            return None
        from predictive.checks.cache.dependency import Dependency
        from predictive.checks.cache.fingerprints import Fingerprinter

        fingerprinter = Fingerprinter(self._snapshot.root)
        if any(
            fingerprinter.get_fingerprint(Dependency.from_key(key)) != fingerprint
            for key, fingerprint in entry["fingerprints"].items()
        ) or any(
            self._snapshot.is_dataset_absent(name, fingerprinter) != is_absent
            for name, is_absent in entry["datasets"].items()
        ):
            return None
        states = [
            VerdictState(verdict, has_result, *map(tuple, reasons))
            for verdict, has_result, *reasons in entry["states"]
        ]
        return {
            name: CheckOutcome(
                name, states[state], {target: states[i] for target, i in targets.items()}, *fields
            )
            for name, state, targets, *fields in entry["outcomes"]
        }

    def save_outcomes(
        self, outcomes: Mapping[str, CheckOutcome], fingerprints: Mapping[Dependency, str]
    ) -> None:
        """Store `outcomes`, whose computation consulted `fingerprints`."""
        targets = (target for outcome in outcomes.values() for target in outcome.target_states)
        record_ids = sorted(set(map(get_record_id, targets)))
        indexes: dict[VerdictState, int] = {}  # most checks share one of a few states

        def get_index(state: VerdictState) -> int:
            return indexes.setdefault(state, len(indexes))

        rows = [
            (
                name,
                get_index(state),
                {key: get_index(item) for key, item in targets.items()},
                *fields,
            )
            for name, state, targets, *fields in outcomes.values()
        ]
        entry = {
            "stamp": self._compute_stamp(record_ids),
            "record_ids": record_ids,
            "fingerprints": {dependency.key: value for dependency, value in fingerprints.items()},
            "datasets": self._snapshot.dataset_absences,
            "states": list(map(astuple, indexes)),
            "outcomes": rows,
        }
        self._store.save_json(_CACHE_KEY, entry)

    def _compute_stamp(self, record_ids: list[str]) -> str:
        """Return "" if a file has changed too recently for a stamp to be reliable."""
        root, start_ns = self._snapshot.root, self._snapshot.start_ns
        stamps = compute_checks_stamp(root, start_ns), compute_results_stamp(root, start_ns)
        if not all(stamps):
            return ""
        return f"{stamps} {self._snapshot.catalog.compute_digest(record_ids)}"
