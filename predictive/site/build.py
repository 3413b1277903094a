"""The site build: validate the base, run its checks and sweeps, and write the output directory."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from predictive.checks.cache.result_cache import load_cached_sweeps
from predictive.checks.core.results import CheckResult, Sweep
from predictive.checks.operations import run_gate, sweep_checks
from predictive.checks.reports import GateReport
from predictive.checks.runner import RunOptions, reuse_backend
from predictive.checks.snapshot import Snapshot
from predictive.diagnostics import Problem
from predictive.formatting import pluralize
from predictive.queries.verdicts import VerdictIndex
from predictive.site.layout import Layout
from predictive.site.output_directory import validate_output_directory
from predictive.site.output_ownership import format_paths
from predictive.site.stamp import BuildStamp, BuildSummary


@dataclass(frozen=True)
class BuildResult:
    """The result of a build. If `published` is false, the output directory is unchanged.

    `warnings` are those that MkDocs reported for the authored pages. `ignored_paths` are the
    base's files that were left out because git ignores them. `kept_paths` are the files in
    `destination` that no build wrote.
    """

    destination: Path
    published: bool
    report: GateReport
    sweeps: tuple[Sweep, ...]
    problems: tuple[Problem, ...]
    warnings: tuple[str, ...]
    ignored_paths: tuple[str, ...] = ()
    kept_paths: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "destination": str(self.destination),
            "published": self.published,
            "passed": self.passed,
            "report": self.report.to_dict(),
            "sweeps": [sweep.to_dict() for sweep in self.sweeps],
            "problems": [problem.to_dict() for problem in self.problems],
            "warnings": list(self.warnings),
            "ignored_paths": list(self.ignored_paths),
            "kept_paths": list(self.kept_paths),
        }

    def iter_errors(self) -> Iterator[str]:
        """Yield a message for each problem of severity "error" and each check with that verdict."""
        yield from (str(problem) for problem in self.problems if problem.severity == "error")
        for result in self.report.results:
            if result.verdict == "error" and not result.run_info.absent_data:
                yield f"{result.name}: {result.reason}"

    def iter_notices(self) -> Iterator[str]:
        """Yield a sentence on `ignored_paths` and one on `kept_paths`, unless they are empty."""
        for template, paths in (
            ("Left out {} that git ignores", self.ignored_paths),
            ("Kept {} in the output directory that Predictive did not write", self.kept_paths),
        ):
            if paths:
                yield f"{template.format(pluralize(len(paths), 'file'))}: {format_paths(paths)}."

    @property
    def passed(self) -> bool:
        """True if there is no error. A verdict that differs from the lock fails only `check`."""
        return not any(self.iter_errors())


def build_site(
    snapshot: Snapshot, layout: Layout, options: RunOptions, *, quick: bool = False
) -> BuildResult:
    """Publish the readable records and checks of `snapshot` that git does not ignore.

    `snapshot` must not have loaded its records yet. If `quick`, run no sweeps and show only the
    cached ones.
    """
    root = snapshot.root
    validate_output_directory(root, layout.destination)
    stamp = BuildStamp(root, layout)
    # The gate runs in every build, so that no verdict is ever taken from the stamp.
    with reuse_backend(options) as run_options:
        report = run_gate(snapshot, run_options)
        if quick:
            cached_sweeps = load_cached_sweeps(root, snapshot.definitions, seed=snapshot.lock.seed)
            sweeps = tuple(cached_sweeps.values())
        else:
            sweeps = sweep_checks(snapshot, run_options, results=report.results).sweeps
    with _pause_garbage_collection():
        results = [_remove_run_details(result.to_public()) for result in report.results]
        site_sweeps = list(map(_remove_run_details, sweeps))
        skipped_names = [item.definition.name for item in report.checks if not item.local_result]
        skipped_reports = VerdictIndex(snapshot).get_check_reports(skipped_names)
        states = [(item.definition, item.state) for item in (*report.checks, *skipped_reports)]
        stamp.add_input((results, site_sweeps, states, report.problems, snapshot.lock))
        summary = stamp.find_unchanged_build()
        # A check that has just run may have rewritten a file that a page shows, such as a plot.
        has_run = not all(value.cached for value in (*report.results, *sweeps))
        if summary is None or (has_run and stamp.has_tree_changed()):
            summary = _publish_snapshot(snapshot, layout, results, site_sweeps, stamp, options.jobs)
    return BuildResult(
        destination=layout.destination,
        published=summary.is_published,
        report=report,
        sweeps=sweeps,
        problems=summary.problems,
        warnings=layout.warnings,
        ignored_paths=summary.ignored_paths,
        kept_paths=summary.kept_paths,
    )


def _publish_snapshot(
    snapshot: Snapshot,
    layout: Layout,
    results: Sequence[CheckResult],
    sweeps: Sequence[Sweep],
    stamp: BuildStamp,
    jobs: int | None,
) -> BuildSummary:
    """Validate `snapshot`, update the output directory and, if that succeeds, save `stamp`."""
    # A build in which nothing has changed does not pay for these imports.
    from predictive.queries.validation import validate_base
    from predictive.site.allow_list import PublicSnapshot
    from predictive.site.context import SiteContext
    from predictive.site.incremental import prepare_for_workers, publish_site

    problems = validate_base(snapshot).problems
    public_snapshot = PublicSnapshot(snapshot)
    if public_snapshot.catalog is not snapshot.catalog:
        prepare_for_workers(snapshot.catalog)
    public_problems = public_snapshot.select_public_problems(problems)
    site = SiteContext(VerdictIndex(public_snapshot, results), layout, sweeps, public_problems)
    publication = publish_site(site, jobs)
    summary = BuildSummary(
        is_published=not publication.live_number_problems,
        problems=tuple(sorted({*problems, *publication.live_number_problems})),
        ignored_paths=tuple(sorted(public_snapshot.private_paths | site.ignored_paths)),
        kept_paths=tuple(publication.kept_paths),
    )
    if summary.is_published:
        stamp.save(summary, publication.files, site.images.requested_paths)
    return summary


def _remove_run_details[Value: (CheckResult, Sweep)](value: Value) -> Value:
    """Return `value` as the next build would load it from the cache, if it is reusable."""
    run_info = value.run_info
    is_reusable = not (run_info.untracked or run_info.uncacheable or run_info.absent_data)
    return value.replace_run_info(cached=run_info.cached or is_reusable, cause="", seconds=0.0)


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disable automatic collection, which would traverse the loaded site again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_site_sweeps(verdict_index: VerdictIndex) -> Sequence[Sweep]:
    """Return the up-to-date cached sweeps of the checks in `verdict_index`, at the lock's seed."""
    definitions = [report.definition for report in verdict_index.checks.values()]
    root, seed = verdict_index.catalog.root, verdict_index.lock.seed
    return list(load_cached_sweeps(root, definitions, seed=seed).values())
