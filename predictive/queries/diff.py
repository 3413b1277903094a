"""The changes to verdicts, wordings, declarations and estimates since a git ref."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from predictive.background import run_in_background
from predictive.checks.lockfile.entry import ENTRY_DIRECTORY, LOCK_PATH, canonicalize_id
from predictive.checks.lockfile.terms import diff_mappings
from predictive.checks.lockfile.wording import get_record_wording, normalize_whitespace
from predictive.checks.snapshot import Snapshot
from predictive.checks.state import VerdictState
from predictive.git import Revision, run_git
from predictive.queries.changes import (
    AcceptedVerdict,
    BaseDiff,
    Change,
    CheckChanges,
    FileContents,
    Risk,
)
from predictive.queries.check_outcomes import CheckOutcome
from predictive.queries.record_verdict import UNTESTED_VERDICTS
from predictive.queries.verdicts import OutcomeIndex, VerdictIndex
from predictive.records.catalog import Catalog
from predictive.records.index.scanner import is_record_path
from predictive.records.types import RecordHeader, get_record_id

type _Wording = dict[tuple[str, str], str]  # by the id of a record or part, and the field


def compute_diff(snapshot: Snapshot, ref: str) -> BaseDiff:
    """Compare `snapshot` with the merge base of `ref` and HEAD, without running a check."""
    # Git scans the files while this process does.
    with run_in_background(partial(_list_changed_paths, snapshot.root, ref)) as wait_for_git:
        catalog, new_index = snapshot.catalog, VerdictIndex(snapshot)
        revision, changed_paths = wait_for_git()
    old_files = revision.read_files(
        path
        for path in changed_paths
        if is_record_path(path, catalog.schema)
        or (path.startswith("checks/") and path.endswith((".py", ".toml", ".lock")))
    )
    checks = _diff_checks(snapshot, new_index, old_files, ref)
    states = {name: outcome.state for name, outcome in new_index.outcomes.items()}
    old_records = {
        path: data for path, data in old_files.items() if is_record_path(path, catalog.schema)
    }
    with (
        catalog.overlay_changes(old_records) if old_records else nullcontext(catalog) as old_catalog
    ):
        old_index = _index_accepted_verdicts(old_catalog, checks.old_verdicts)
        new_headers = {header.id: header for header in catalog.get_headers_by_path(old_files)}
        old_headers = {
            canonicalize_id(catalog, header.id): header
            for header in old_catalog.get_headers_by_path(old_files)
        }
        for record_id in filter(old_catalog.resolve_id, new_headers.keys() - old_headers.keys()):
            old_headers[record_id] = old_catalog.get_header(record_id)
        common_ids = sorted(old_headers.keys() & new_headers.keys())
        added_ids = sorted(new_headers.keys() - old_headers.keys())
        removed_ids = [
            record_id
            for record_id in sorted(old_headers.keys() - new_headers.keys())
            if not catalog.resolve_id(record_id)
        ]
        old_at_risk = {canonicalize_id(catalog, record_id) for record_id in old_index.at_risk}
        return BaseDiff(
            revision.commit,
            verdicts=_list_changes(
                _collect_verdicts(old_index, catalog),
                _collect_verdicts(new_index, catalog),
                default="unchecked",
            ),
            checks=_list_changes(
                {name: accepted.verdict for name, accepted in checks.old_verdicts.items()},
                {
                    name: outcome.state.verdict or "unchecked"
                    for name, outcome in new_index.outcomes.items()
                    if not outcome.is_removed
                },
            ),
            wordings=tuple(
                change
                for record_id in common_ids
                for change in _diff_wordings(
                    _collect_wording(catalog, old_catalog, record_id, old_headers[record_id]),
                    _collect_wording(catalog, catalog, record_id, new_headers[record_id]),
                )
            ),
            bounds=checks.bounds,
            estimates=checks.estimates,
            seed=checks.seed,
            statuses=_list_changes(
                {record_id: old_headers[record_id].status for record_id in common_ids},
                {record_id: new_headers[record_id].status for record_id in common_ids},
            ),
            added=tuple(
                Change(record_id, None, new_headers[record_id].title) for record_id in added_ids
            ),
            removed=tuple(
                Change(record_id, old_headers[record_id].title, None) for record_id in removed_ids
            ),
            newly_at_risk=tuple(
                Risk(record_id, new_index.at_risk[record_id][0])
                for record_id in sorted(new_index.at_risk.keys() - old_at_risk)
            ),
            no_longer_at_risk=tuple(sorted(old_at_risk.difference(new_index.at_risk, removed_ids))),
            stale=tuple(name for name, state in states.items() if state.stale),
            unverified=tuple(name for name, state in states.items() if state.unverified),
            not_accepted=tuple(name for name, state in states.items() if not state.accepted),
        )


def _list_changed_paths(root: Path, ref: str) -> tuple[Revision, list[str]]:
    """Return the last commit that `ref` and HEAD share, or else `ref`, and the changed paths."""
    revision = Revision(root, ref)
    merge_base = (run_git(root, "merge-base", revision.commit, "HEAD") or "").strip()
    if merge_base not in ("", revision.commit):
        revision = Revision(root, merge_base)
    return revision, revision.list_changed_paths(["."])


def _diff_checks(
    snapshot: Snapshot, index: VerdictIndex, old_files: FileContents, ref: str
) -> CheckChanges:
    """Return `diff_checks`, without reading the lock if it and every check are unchanged."""
    outcomes = index.outcomes.values()
    is_lock_changed = any(
        path == LOCK_PATH or path.startswith(ENTRY_DIRECTORY) for path in old_files
    )
    if is_lock_changed or not all(outcome.equals_lock for outcome in outcomes):
        from predictive.queries.check_diff import diff_checks

        return diff_checks(snapshot, index, old_files, ref)
    return CheckChanges(
        {
            outcome.name: AcceptedVerdict(outcome.accepted_verdict, outcome.accepted_targets)
            for outcome in outcomes
            if outcome.accepted_verdict
        }
    )


def _index_accepted_verdicts(
    catalog: Catalog, verdicts: Mapping[str, AcceptedVerdict]
) -> OutcomeIndex:
    """Return the records' verdicts under a lock. A record takes the place of its deleted part."""
    catalog.load_headers({get_record_id(id_) for item in verdicts.values() for id_ in item.targets})
    outcomes = {}
    for name, (verdict, targets) in verdicts.items():
        state = VerdictState(verdict, has_result=True)
        ids = (catalog.resolve_id(id_) or catalog.resolve_id(get_record_id(id_)) for id_ in targets)
        outcomes[name] = CheckOutcome(
            name,
            state,
            dict.fromkeys(filter(None, ids), state),
            accepted_verdict=verdict,
            accepted_targets=targets,
        )
    return OutcomeIndex(catalog, outcomes)


def _list_changes(
    before: Mapping[str, str], after: Mapping[str, str], *, default: str | None = None
) -> tuple[Change, ...]:
    """Return the differences sorted by key. `default` replaces an absent value."""
    differences = sorted(diff_mappings(before, after))
    return tuple(Change(key, old or default, new or default) for key, old, new in differences)


def _collect_verdicts(index: OutcomeIndex, current_catalog: Catalog) -> dict[str, str]:
    """Return the verdicts of the tested records and parts, by their ids in `current_catalog`."""
    verdicts = {}
    for record_id in index.catalog.load_headers(index.checked_record_ids):
        record_verdict = index.of(record_id)
        part_verdicts = ((part.id, part.verdict) for part in record_verdict.parts)
        for target_id, verdict in [(record_id, record_verdict.verdict), *part_verdicts]:
            if verdict and verdict not in UNTESTED_VERDICTS:
                verdicts[canonicalize_id(current_catalog, target_id)] = str(verdict)
    return verdicts


def _collect_wording(
    current_catalog: Catalog, catalog: Catalog, record_id: str, header: RecordHeader
) -> _Wording:
    """Return the wording of `header` in `catalog`, with each id as `current_catalog` spells it."""
    wording = {(record_id, k): text for k, text in get_record_wording(catalog, header).items()}
    for part in header.parts:
        wording[f"{record_id}#{part.name}", "statement"] = normalize_whitespace(part.statement)
    canonicalize_ids = partial(
        current_catalog.schema.id_pattern.sub,
        lambda match: canonicalize_id(current_catalog, match[0]),
    )
    return {key: canonicalize_ids(text) for key, text in wording.items()}


def _diff_wordings(before: _Wording, after: _Wording) -> Iterator[Change]:
    for target, field in sorted(before.keys() | after.keys()):
        old, new = before.get((target, field)), after.get((target, field))
        statements = before.get((target, "statement")), after.get((target, "statement"))
        # A record without a `statement` has its title as one, which is listed only once.
        if old != new and (field != "title" or (old, new) != statements):
            yield Change(target, old, new, "" if field == "statement" else field)
