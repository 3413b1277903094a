"""Loading of the served site. After an edit to records alone, what the checks showed is kept."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, override

from predictive.checks.cache.dependency import Dependency
from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.cache.result_cache import ResultCache, open_result_cache
from predictive.checks.core.results import CheckResult, Sweep
from predictive.checks.reports import CheckReport
from predictive.checks.snapshot import Snapshot
from predictive.checks.stamps import compute_checks_stamp
from predictive.diagnostics import Problem
from predictive.queries.check_outcomes import create_outcome
from predictive.queries.validation import validate_base
from predictive.queries.verdicts import VerdictIndex
from predictive.records.catalog import Catalog
from predictive.records.types import get_record_id
from predictive.site.allow_list import PublicSnapshot
from predictive.site.build import load_site_sweeps
from predictive.site.context import Link, SiteContext
from predictive.site.layout import Layout

_MAX_SINGLE_LOOKUP_COUNT = 100


class LoadedSite(NamedTuple):
    site: SiteContext
    snapshot: PublicSnapshot
    results: Sequence[CheckResult]  # of the latest run, where they still hold
    problems: Sequence[Problem]  # including those of private files
    checks_stamp: str | None
    fingerprints: Mapping[str, str]  # of the code and data that the verdicts depend on

    def has_changed_check_input(self) -> bool:
        """Return True if a file that a verdict depends on has changed since it was loaded."""
        return bool(Fingerprinter(self.snapshot.root).find_changed_keys(self.fingerprints))


def load_site(
    root: Path,
    layout: Layout,
    results: Sequence[CheckResult],
    sweeps: Sequence[Sweep],
    previous: LoadedSite | None,
    changed_paths: Collection[str],
) -> LoadedSite:
    """Load the base at `root`, with the `results` and `sweeps` of the latest run.

    Pass `previous` only if nothing but the records in `changed_paths` is known to have changed.
    """
    snapshot = Snapshot(root)
    stamp = compute_checks_stamp(root, snapshot.start_ns)
    if previous and stamp and stamp == previous.checks_stamp:
        snapshot.lock = previous.snapshot.lock
    else:
        previous = None
    problems = validate_base(snapshot).problems
    known_paths = dict(previous.snapshot.privacy_by_path) if previous else {}
    for path in changed_paths:
        known_paths.pop(path, None)
    public_snapshot = PublicSnapshot(snapshot, known_paths)
    fingerprinter = Fingerprinter(root)
    cache = open_result_cache(fingerprinter)
    if previous:
        public_results = previous.results
    else:  # a file may have changed since its check ran, without an event
        public_results = [
            result.to_public()
            for result in results
            if result.run_info.uncacheable
            or not fingerprinter.find_changed_keys(_load_inputs(cache, result))
        ]
    if previous:
        index: VerdictIndex = _UpdatedVerdictIndex(public_snapshot, public_results, previous.site)
        sweeps, fingerprints = list(previous.site.sweeps.values()), previous.fingerprints
    else:
        index = VerdictIndex(public_snapshot, public_results)
        sweeps = [*load_site_sweeps(index), *sweeps]
        fingerprints = _collect_fingerprints(index, cache)
    site = _ServedContext(index, layout, sweeps, public_snapshot.select_public_problems(problems))
    return LoadedSite(site, public_snapshot, public_results, problems, stamp, fingerprints)


def _load_inputs(cache: ResultCache[CheckResult], result: CheckResult) -> Mapping[str, str]:
    """Return the fingerprints of `result`, with those of inputs that the lock cannot name."""
    run_info = result.run_info
    if run_info.uncacheable or not (run_info.outside or run_info.ignored_digest):
        return run_info.used
    return {**run_info.used, **cache.load_unlocked_fingerprints(result.name)}


def _collect_fingerprints(index: VerdictIndex, cache: ResultCache[CheckResult]) -> dict[str, str]:
    results = filter(None, (report.effective_result for report in index.checks.values()))
    keys = {key for result in results for key in _load_inputs(cache, result)}
    return {key: cache.fingerprinter.get_fingerprint(Dependency.from_key(key)) for key in keys}


class _UpdatedVerdictIndex(VerdictIndex):
    """The verdicts of `snapshot`, which differs from that of `previous` only in its records."""

    def __init__(
        self, snapshot: Snapshot, results: Sequence[CheckResult], previous: SiteContext
    ) -> None:
        super().__init__(snapshot, results)
        # A report also depends on how its phenomenon, its sources and ids in its wording resolve.
        has_same_ids = self.catalog.compute_digest() == previous.catalog.compute_digest()
        if not has_same_ids or _has_inherited_wording(self.catalog):
            return
        # A gate failure lists dependents, which an edit to any record can change.
        self._reports |= {
            name: report
            for name, report in previous.checks.items()
            if not report.gate_failures
            and _identify_targets(self.catalog, report)
            == _identify_targets(previous.catalog, report)
        }
        kept_names, outcomes = set(self._reports), previous.verdict_index.outcomes
        self._outcomes = {
            name: outcomes[name] if name in kept_names else create_outcome(report)
            for name, report in self.checks.items()
        }


def _has_inherited_wording(catalog: Catalog) -> bool:
    """Return True if the wording of a target can change without an edit to its own file."""
    fields = (kind.fields.get("defeated_if") for kind in catalog.schema.kinds.values())
    return any(field and field.derive_from for field in fields)


def _identify_targets(catalog: Catalog, report: CheckReport) -> list[object]:
    """Return the header, with the file's digest, of each declared or accepted target."""
    headers = catalog.headers
    accepted_targets = report.lock_entry.wording_hashes if report.lock_entry else ()
    return [
        headers.get(catalog.resolve_id(get_record_id(target)) or "")
        for target in {*report.definition.targets, *accepted_targets}
    ]


class _ServedContext(SiteContext):
    """A context that queries the relations of single records, since few of its pages are viewed."""

    @cached_property
    @override
    def links(self) -> Mapping[str, list[Link]]:
        return _LazyLists(
            lambda key: self.group_links(self.catalog.get_edges(key)).get(key, []),
            lambda: self.group_links(self.catalog.get_edges()),
        )

    @cached_property
    @override
    def backlinks(self) -> Mapping[str, list[str]]:
        return _LazyLists(self.catalog.find_backlinks, self.catalog.get_all_backlinks)


class _LazyLists[Item](Mapping[str, list[Item]]):
    """The non-empty lists of `load_all`. The first few lookups call `load_one` instead."""

    def __init__(
        self,
        load_one: Callable[[str], list[Item]],
        load_all: Callable[[], Mapping[str, list[Item]]],
    ) -> None:
        self._load_one, self._load_all, self._lookup_count = load_one, load_all, 0

    @cached_property
    def _lists(self) -> Mapping[str, list[Item]]:
        return self._load_all()

    @override
    def __getitem__(self, key: str) -> list[Item]:
        self._lookup_count += 1
        is_loaded = self._lookup_count > _MAX_SINGLE_LOOKUP_COUNT
        if items := self._lists.get(key) if is_loaded else self._load_one(key):
            return items
        raise KeyError(key)

    @override
    def __iter__(self) -> Iterator[str]:
        self._lookup_count += _MAX_SINGLE_LOOKUP_COUNT
        return iter(self._lists)

    @override
    def __len__(self) -> int:
        return len(self._lists)
