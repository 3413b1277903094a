"""The changes to the checks' declarations and estimates since a commit."""

import ast
from collections.abc import Iterator, Mapping
from functools import cached_property

from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.core.results import CheckResult
from predictive.checks.lockfile.entry import LOCK_PATH, Lock, LockEntry
from predictive.checks.lockfile.estimates import find_changed_estimates
from predictive.checks.lockfile.gate import describe_canonical_terms, describe_estimate_cause
from predictive.checks.lockfile.history import canonicalize_check_name
from predictive.checks.lockfile.storage import (
    EntryConverter,
    LockError,
    get_entry_name,
    parse_lock,
    read_lock_files,
)
from predictive.checks.lockfile.terms import diff_mappings
from predictive.checks.reports import CheckReport
from predictive.checks.snapshot import Snapshot
from predictive.errors import PredictiveError
from predictive.queries.changes import (
    AcceptedVerdict,
    Change,
    ChangedEstimate,
    CheckChanges,
    FileContents,
)
from predictive.queries.live_numbers import find_quoting_records, list_references
from predictive.queries.verdicts import VerdictIndex
from predictive.records.catalog import Catalog

type _Terms = dict[str, str]

_UNGATED_OPTIONS = ("targets", "vary", "timeout", "inputs", None)


def diff_checks(
    snapshot: Snapshot, index: VerdictIndex, old_files: FileContents, ref: str
) -> CheckChanges:
    """Compare the checks of `index` with the lock at `ref`, whose changed files are `old_files`."""
    catalog, old_lock = snapshot.catalog, _load_old_lock(snapshot, old_files, ref)
    old_entries = {
        canonicalize_check_name(catalog, name): entry for name, entry in old_lock.entries.items()
    }
    reports = index.get_check_reports(
        [
            name
            for name, outcome in index.outcomes.items()
            if not outcome.is_removed
            and not (outcome.equals_lock and old_entries.get(name) == index.lock.entries[name])
        ]
    )
    comparator = _CheckComparator(catalog, old_entries, old_files)
    seed_change = Change("seed", str(old_lock.seed), str(snapshot.lock.seed))
    return CheckChanges(
        {
            name: AcceptedVerdict(entry.result.verdict, list(entry.wording_hashes))
            for name, entry in old_entries.items()
        },
        bounds=tuple(c for report in reports for c in comparator.diff_declaration(report)),
        estimates=tuple(c for report in reports for c in comparator.diff_estimates(report)),
        seed=seed_change if old_lock.seed != snapshot.lock.seed else None,
    )


def _load_old_lock(snapshot: Snapshot, old_files: FileContents, ref: str) -> Lock:
    changed_files = {
        path: data for path, data in old_files.items() if path == LOCK_PATH or get_entry_name(path)
    }
    if not changed_files:
        return snapshot.lock
    files = {**read_lock_files(snapshot.root), **changed_files}
    try:
        return parse_lock(
            {path: data for path, data in files.items() if data is not None},
            EntryConverter(snapshot.root).convert_entry,
        )
    except LockError as error:
        raise PredictiveError(f"{ref}:{error}") from None


class _CheckComparator:
    """Compares checks with `old_entries`. `old_files` are the files that have changed since."""

    def __init__(
        self, catalog: Catalog, old_entries: Mapping[str, LockEntry], old_files: FileContents
    ) -> None:
        self._catalog, self._old_entries, self._old_files = catalog, old_entries, old_files
        self._fingerprinter = Fingerprinter(catalog.root)

    def diff_declaration(self, report: CheckReport) -> Iterator[Change]:
        for term, before, after in diff_mappings(*self._load_terms(report)):
            yield Change(report.definition.name, before, after, term)

    def diff_estimates(self, report: CheckReport) -> Iterator[ChangedEstimate]:
        """Yield the changed estimates. A control's are listed if quoted, or if no other changed."""
        name, result = report.definition.name, report.effective_result
        if report.lock_entry and report.lock_entry.integrity == "edited":
            result = report.lock_entry.result  # a clone would show it, whatever the local result
        if result is None or (old_entry := self._old_entries.get(name)) is None:
            return
        if not (changes := list(find_changed_estimates(old_entry.result, result))):
            return
        cause = self._describe_cause(report, old_entry, result)
        has_main_change = any(not change.control for change in changes)
        for measure, control, before, after in changes:
            references = list_references(name, measure, control)
            quoted_in = sorted({id_ for key in references for id_ in self._quotations.get(key, ())})
            if not control or quoted_in or not has_main_change:
                yield ChangedEstimate(name, measure, control, before, after, cause, (*quoted_in,))

    @cached_property
    def _quotations(self) -> Mapping[str, list[str]]:
        return find_quoting_records(self._catalog)

    def _describe_cause(
        self, report: CheckReport, old_entry: LockEntry, result: CheckResult
    ) -> str:
        if report.lock_entry and report.lock_entry.integrity == "edited":
            return "the lock was edited"
        old_packages = old_entry.result.packages
        causes = [
            "the seed changed" if result.seed != old_entry.result.seed else "",
            describe_estimate_cause(self._fingerprinter, old_entry, result),
            *(
                f"{name} changed from {old_packages[name]} to {version}"
                for name, version in result.packages.items()
                if old_packages.get(name, version) != version
            ),
        ]
        return (
            ", ".join(filter(None, causes)) or "Predictive, or something outside the base, changed"
        )

    def _load_terms(self, report: CheckReport) -> tuple[_Terms, _Terms]:
        """Return the old and new terms: evaluated if both are known, and otherwise as source."""
        definition, catalog = report.definition, self._catalog
        old_entry = self._old_entries.get(definition.name)
        declaration = report.effective_result and report.effective_result.declaration
        evaluated_terms: tuple[_Terms, _Terms] = {}, {}
        if old_entry and declaration:
            evaluated_terms = (
                describe_canonical_terms(catalog, old_entry.declaration, old_entry.phenomenon),
                describe_canonical_terms(catalog, declaration, definition.phenomenon),
            )
            if report.local_result or not report.state.stale:
                return evaluated_terms
        old_source = self._old_files.get(old_entry.path if old_entry else definition.path)
        if old_terms := dict(_parse_source_terms(old_source, definition.function_name)):
            new_source = (catalog.root / definition.path).read_bytes()
            new_terms = dict(_parse_source_terms(new_source, definition.function_name))
            return old_terms, new_terms or old_terms
        return evaluated_terms


def _parse_source_terms(source: bytes | None, function_name: str) -> Iterator[tuple[str, str]]:
    """Yield the label and source text of each gated option and default of `function_name`."""
    try:
        statements = ast.parse(source or b"").body
    except SyntaxError, ValueError, RecursionError:
        return
    for node in statements:
        if not isinstance(node, ast.FunctionDef) or node.name != function_name:
            continue
        for call in (item for item in node.decorator_list if isinstance(item, ast.Call)):
            if call.args and isinstance(call.args[0], ast.Dict):
                yield "rivals", ast.unparse(call.args[0])
            for keyword in call.keywords:
                if keyword.arg not in _UNGATED_OPTIONS:
                    yield str(keyword.arg), ast.unparse(keyword.value)
        positional = zip(node.args.args[::-1], node.args.defaults[::-1], strict=False)
        keyword_only = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        for parameter, default in (*positional, *keyword_only):
            if default:
                yield f"default {parameter.arg}", ast.unparse(default)
