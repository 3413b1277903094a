"""The site of a base that is being edited.

Pages are rendered on request from the current files. Checks, sweeps and the search index are
updated in the background.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from predictive.checks.core.results import CheckResult, Sweep
from predictive.checks.operations import run_gate, sweep_checks
from predictive.checks.runner import RunOptions
from predictive.checks.snapshot import Snapshot
from predictive.errors import PredictiveError
from predictive.filesystem import DERIVED_DIRECTORY_NAME
from predictive.queries.verdicts import VerdictIndex
from predictive.records.index.scanner import is_record_path
from predictive.site.allow_list import PublicSnapshot
from predictive.site.context import SiteContext
from predictive.site.mkdocs.default_config import CONFIG_FILE_NAMES
from predictive.site.routes import RouteTable
from predictive.site.server.layout_source import LayoutSource
from predictive.site.server.outdated import OutdatedVerdictIndex
from predictive.site.server.site_loader import LoadedSite, load_site
from predictive.site.server.tasks import BackgroundTask, CancellationCheck

_INDEX_DEBOUNCE_SECONDS = 1.5


class LiveSite:
    """The current site of the base at `root`. `version` increases when open pages should reload."""

    def __init__(self, root: Path, jobs: int | None, log: Callable[[str], None]) -> None:
        self.root = root
        self.search_index_directory = root / DERIVED_DIRECTORY_NAME / "served"
        self.version = 0
        self._version_changed = threading.Condition()
        self._jobs, self._log = jobs, log
        self._routes_lock = threading.Lock()  # `_routes` is not thread-safe
        self._routes: RouteTable | None = None
        self._layouts, self._layout = LayoutSource(root), object()
        self._loaded: LoadedSite | None = None  # that of `_routes`
        # The records edited since the last refresh. "" stands for any other change.
        self._changed_paths: deque[str] = deque()
        self.is_outdated = False  # the base failed to reload, so pages show its last readable state
        self._refresh_time = 0.0
        self._results: list[CheckResult] = []
        self._sweeps: tuple[Sweep, ...] = ()
        self._shard_count = 0
        self._errors: list[str] = []
        self._reported_live_number_count = 0  # the invalid references included in `_errors`
        self._check_task = BackgroundTask(self._run_checks, on_finish=self._notify_clients)
        self._sweep_task = BackgroundTask(self._run_sweeps, on_finish=self._invalidate_routes)
        self._index_task = BackgroundTask(
            self._update_search_index, debounce_seconds=_INDEX_DEBOUNCE_SECONDS
        )
        self._check_task.schedule_run()

    @property
    def is_checking(self) -> bool:
        return self._check_task.is_busy

    def handle_changes(self, paths: Iterable[str]) -> None:
        """Invalidate whatever depends on the changed `paths`, which are relative to `root`."""
        site = self._routes.site if self._routes else None
        dependency_paths = {
            key.partition(":")[2] for result in self._results for key in result.run_info.used
        }
        for path in paths:
            is_record = site is not None and is_record_path(path, site.schema)
            is_layout_input = path in (*CONFIG_FILE_NAMES, ".gitignore") or (
                site is not None and path.startswith(site.layout.source_directories)
            )
            if is_layout_input:
                self._layouts.invalidate()
            # A file that a check wrote must not trigger another run of the checks.
            may_be_check_input = not (
                is_record
                or is_layout_input
                or self._check_task.is_modified_during_run(self.root / path)
            )
            is_check_input = path in dependency_paths or path.endswith((".py", "verdicts.lock"))
            # Any edit may be the repair of whatever stopped the last run.
            has_failed = self._check_task.error_message or self._sweep_task.error_message
            if may_be_check_input or is_check_input or has_failed:
                self._restart_checks()
            self._changed_paths.append(path if is_record else "")
        self._request_reload()

    def render_path(self, path: str) -> tuple[str | bytes | None, list[str]]:
        """Return the content at `path` (None if no route matches) and the base's current errors."""
        with self._routes_lock:
            self._refresh_routes(path)
            if self._routes is None:
                return None, self._errors
            # An outdated search index would show verdicts as current.
            self._routes.shard_count = 0 if self.is_outdated else self._shard_count
            try:
                content = self._routes.render_path(path)
            except (OSError, PredictiveError) as error:  # such as a file deleted since the refresh
                return None, [*self._errors, str(error)]
            site = self._routes.site
            if len(site.live_number_errors) > self._reported_live_number_count:
                self._reported_live_number_count = len(site.live_number_errors)
                self._report_errors([*self._errors, *map(str, site.find_live_number_problems())])
        tasks = (self._check_task, self._sweep_task, self._index_task)
        errors = [*self._errors, *(task.error_message for task in tasks)]
        return content, list(dict.fromkeys(filter(None, errors)))

    def wait_for_change(self, version: int, timeout_seconds: float) -> None:
        """Block until the site's version differs from `version`, or `timeout_seconds` elapse."""
        with self._version_changed:
            self._version_changed.wait_for(lambda: self.version != version, timeout_seconds)

    def _restart_checks(self) -> None:
        self._results, self._sweeps = [], ()
        self._invalidate_routes()
        self._sweep_task.cancel()
        self._check_task.schedule_run()

    def _detect_unreported_changes(self, path: str) -> None:
        """Look for edits that matter at `path`, whose events may be pending or never come."""
        if self._loaded is None or self.is_outdated or path.startswith("assets/"):
            return
        if self._loaded.has_changed_check_input():
            # A run notices changes by itself, and a check may write the files that it reads.
            if self.is_checking or self._sweep_task.is_busy:
                self._invalidate_routes()
            else:
                self._restart_checks()
        if header := self._loaded.site.headers.get(path.partition("/")[0]):
            with suppress(OSError):
                stat = (self.root / header.path).stat()
                if self._refresh_time < max(stat.st_mtime, stat.st_ctime) <= time.time():
                    self._changed_paths.append(header.path)

    def _refresh_routes(self, path: str) -> None:
        """Reload the base if it has changed. If that fails, mark the last state as old."""
        self._detect_unreported_changes(path)
        changed_paths = {self._changed_paths.popleft() for _ in range(len(self._changed_paths))}
        if self._errors and (self.is_outdated or not self._routes) and not changed_paths:
            return
        try:
            layout = self._layouts.get_layout(path)
            if layout is self._layout and not changed_paths:
                return
            self._layout, self._refresh_time = layout, time.time()
            previous = None if self.is_outdated or "" in changed_paths else self._loaded
            loaded = load_site(
                self.root, layout, self._results, self._sweeps, previous, changed_paths
            )
            self._routes = RouteTable(loaded.site, self._shard_count)
            self._loaded, self.is_outdated = loaded, False
            errors = [str(problem) for problem in loaded.problems if problem.severity == "error"]
            errors += [
                f"{result.name}: {result.reason}"
                for result in self._results
                if result.verdict == "error" and not result.run_info.absent_data
            ]
            errors += layout.warnings
        except Exception as error:
            errors = [str(error)]
            if self._loaded and not self.is_outdated:
                site, self.is_outdated = self._loaded.site, True
                index = OutdatedVerdictIndex(self._loaded.snapshot, self._get_public_results())
                self._routes = RouteTable(SiteContext(index, site.layout), shard_count=0)
        self._reported_live_number_count = 0
        self._report_errors(errors)

    def _get_public_results(self) -> list[CheckResult]:
        return [result.to_public() for result in self._results]

    def _report_errors(self, errors: list[str]) -> None:
        """Replace the current errors with `errors`, and log those that are new."""
        previous_errors = set(self._errors)
        for error in errors:
            if error not in previous_errors:
                self._log(error)
        self._errors = errors

    def _invalidate_routes(self) -> None:
        self._changed_paths.append("")

    def _notify_clients(self) -> None:
        self._invalidate_routes()
        self._request_reload()

    def _request_reload(self) -> None:
        """Update the search index, and tell open pages to reload."""
        self._index_task.schedule_run()
        with self._version_changed:
            self.version += 1
            self._version_changed.notify_all()

    def _run_checks(self, raise_if_cancelled: CancellationCheck) -> None:
        def handle_progress(count: int, total: int, result: CheckResult | Sweep | None) -> None:
            raise_if_cancelled()
            if isinstance(result, CheckResult) and not result.cached:
                self._log(f"{result.name}: {result.verdict}")
                self._invalidate_routes()

        if not self._refresh_time:  # the checks would slow down the first page
            self.render_path("index.html")
            self._index_task.schedule_run()
        snapshot = Snapshot(self.root)
        options = RunOptions(seed=snapshot.lock.seed, jobs=self._jobs, progress=handle_progress)
        report = run_gate(snapshot, options)
        raise_if_cancelled()
        self._results = report.results
        self._sweep_task.schedule_run()

    def _run_sweeps(self, raise_if_cancelled: CancellationCheck) -> None:
        def handle_progress(count: int, total: int, result: CheckResult | Sweep | None) -> None:
            raise_if_cancelled()
            if result and not result.cached:
                self._invalidate_routes()

        snapshot = Snapshot(self.root)
        options = RunOptions(seed=snapshot.lock.seed, jobs=self._jobs, progress=handle_progress)
        report = sweep_checks(snapshot, options, results=self._results)
        raise_if_cancelled()
        self._sweeps = report.sweeps
        if not all(sweep.cached for sweep in report.sweeps):
            self._notify_clients()

    def _update_search_index(self, raise_if_cancelled: CancellationCheck) -> None:
        from predictive.site.incremental import publish_search_index

        layout = self._layouts.get_complete_layout()
        # This thread uses a separate context, so that it does not block requests.
        snapshot = PublicSnapshot(Snapshot(self.root))
        if (loaded := self._loaded) and loaded.snapshot.private_paths != snapshot.private_paths:
            self._invalidate_routes()  # git's index and exclude files have no watcher
        index = VerdictIndex(snapshot, self._get_public_results())
        self._shard_count = publish_search_index(
            SiteContext(index, layout), self.search_index_directory, raise_if_cancelled
        )
