"""Incremental publishing: only the routes whose inputs changed since the last build are run."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from predictive.diagnostics import Problem
from predictive.records.catalog import Catalog
from predictive.site.code_version import compute_build_version
from predictive.site.context import SiteContext
from predictive.site.forked_pool import can_fork, open_forked_pool
from predictive.site.images import ImageUsage
from predictive.site.output_directory import (
    OutputDirectory,
    OutputUnit,
    StatSignature,
    encode_content,
    hash_content,
    open_output_directory,
)
from predictive.site.pages.base import (
    Page,
    RenderedContent,
    render_content,
    wrap_content,
)
from predictive.site.routes import CachedAsset, ContentFactory, RouteTable
from predictive.site.search.pagefind import compute_shard_count, update_search_index
from predictive.site.tracking.call_cache import CallCache, CallRecord

ROUTES_PER_BATCH = 100
MIN_ROUTES_PER_WORKER = 400  # rendering fewer takes less time than a worker's own start
# Each worker gradually copies the parent's memory, which grows with the number of records.
MAX_RECORDS_IN_ALL_WORKERS = 100_000

type _Content = RenderedContent | CachedAsset | str | bytes


@dataclass(frozen=True)
class Publication:
    """The outcome of `publish_site`. With any problem, the output directory is unchanged."""

    live_number_problems: list[Problem]
    kept_paths: list[str]  # the user's own files in the output directory
    files: Mapping[str, StatSignature] = field(repr=False)  # every regular file in it


class _WorkerChanges(NamedTuple):
    units: dict[str, OutputUnit]
    records: list[CallRecord]
    images: ImageUsage
    live_number_errors: dict[str, str]


def publish_site(site: SiteContext, jobs: int | None = None) -> Publication:
    """Update the output directory of `site`, rendering in at most `jobs` processes."""
    max_worker_count = min(jobs or os.process_cpu_count() or 1, prepare_for_workers(site.catalog))
    routes = RouteTable(site, compute_shard_count(site.catalog))
    with open_output_directory(site.catalog.root, site.layout.destination) as output:
        calls = _open_call_cache(site, output.work_directory)
        writer = _RouteWriter(site, dict(routes.iter_routes()), output, calls)
        with _schedule_routes(writer, max_worker_count) as (schedule, wait_for_routes):
            schedule(writer.unrecorded_paths)
            with update_search_index(routes.search_documents, routes.shard_count, output, calls):
                schedule(writer.iter_outdated_paths(), is_validated=True)
                wait_for_routes()
                calls.save()
        if site.live_number_errors:
            return Publication(site.find_live_number_problems(), [], {})
        for path, file in site.images.files.items():  # rendering the pages has registered them
            output.write_file(path, file.read_bytes())
        return Publication([], output.commit(), output.committed_files)


def prepare_for_workers(catalog: Catalog) -> int:
    """Return how many forked workers memory allows. If several, release the SQLite file."""
    max_worker_count = MAX_RECORDS_IN_ALL_WORKERS // max(1, len(catalog))
    if max_worker_count > 1:
        catalog.load_into_memory()
    return max_worker_count


def publish_search_index(
    site: SiteContext, destination: Path, raise_if_cancelled: Callable[[], None]
) -> int:
    """Update only the search index of `site` in `destination`, and return its shard count."""
    documents = RouteTable(site, shard_count=0).search_documents
    shard_count = compute_shard_count(site.catalog)
    with open_output_directory(site.catalog.root, destination) as output:
        calls = _open_call_cache(site, output.work_directory)
        with update_search_index(documents, shard_count, output, calls, raise_if_cancelled):
            calls.save()
        output.commit()
    return shard_count


def _open_call_cache(site: SiteContext, work_directory: Path) -> CallCache:
    """Return the calls of the last build in `work_directory`, if it had the same code and shell."""
    version = hash_content(
        repr((compute_build_version(), site.layout.site_name, site.layout.shell))
    )
    return CallCache(site, work_directory.with_suffix(".calls"), version)


class _RouteWriter:
    """The writer of the routes of one build. Each worker process has its own copy."""

    def __init__(
        self,
        site: SiteContext,
        factories: Mapping[str, ContentFactory],
        output: OutputDirectory,
        calls: CallCache,
    ) -> None:
        self._site, self._factories, self._output, self._calls = site, factories, output, calls
        # None for a route that must run in every build.
        self.call_digests = {
            path: calls.hash_call(self._create_call(path, factory))
            for path, factory in factories.items()
        }
        # These routes must run whatever has changed, so they can start before any validation.
        self.unrecorded_paths = dict.fromkeys(
            path for path, digest in self.call_digests.items() if not calls.has_record(digest)
        )

    def iter_outdated_paths(self) -> Iterator[str]:
        """Keep each recorded route whose reads and file are unchanged, and yield the others."""
        for path, digest in self.call_digests.items():
            if digest and path not in self.unrecorded_paths and not self._reuse_file(path, digest):
                yield path

    def write_routes(self, paths: Sequence[str]) -> None:
        for path in paths:
            factory, digest = self._factories[path], self.call_digests[path]
            if digest is None:
                content = factory()
                factory = partial(_return_content, content)
                if isinstance(content, Page):  # with its data known, rendering may be skipped
                    digest = self._calls.hash_call(self._create_call(path, factory))
                    if digest and self._reuse_file(path, digest):
                        continue
            created, record_result = self._calls.trace_call(
                self._create_call(path, factory), digest
            )
            record_result(self._write_content(path, created))
        if len(paths) == ROUTES_PER_BATCH:  # templates leave reference cycles
            gc.collect(0)

    def write_routes_in_worker(self, paths: Sequence[str]) -> _WorkerChanges:
        site = self._site
        self.write_routes(paths)
        units, records = self._output.take_units(), self._calls.take_records()
        return _WorkerChanges(units, records, site.images.take_usage(), site.live_number_errors)

    def apply_changes(self, changes: _WorkerChanges) -> None:
        self._output.add_units(changes.units)
        self._calls.add_records(changes.records)
        self._site.images.add_usage(changes.images)
        self._site.live_number_errors |= changes.live_number_errors

    def _reuse_file(self, path: str, call_digest: bytes) -> bool:
        cache_key = self._calls.reuse_result(call_digest)
        return cache_key is not None and self._output.reuse_unit(path, cache_key)

    def _create_call(self, path: str, factory: ContentFactory) -> Callable[[], _Content]:
        return partial(_create_content, self._site, path, factory)

    def _write_content(self, path: str, content: _Content) -> str:
        """Stage `content` at `path` unless the file already has it, and return its cache key."""
        if isinstance(content, CachedAsset):
            if not self._output.reuse_unit(path, content.cache_key):
                self._output.write_file(path, content.create_content(), content.cache_key)
            return content.cache_key
        if isinstance(content, RenderedContent):
            content = wrap_content(self._site.layout, path, content)
        data = encode_content(content)
        self._output.write_file(path, data, cache_key := hash_content(data))
        return cache_key


def _create_content(site: SiteContext, path: str, factory: ContentFactory) -> _Content:
    """Run `factory`, and render a page without its shell. `path` only identifies the call."""
    content = factory()
    return render_content(site, content) if isinstance(content, Page) else content


def _return_content[Content](content: Content) -> Content:
    return content


@contextmanager
def _schedule_routes(
    writer: _RouteWriter, max_worker_count: int
) -> Iterator[tuple[Callable[..., None], Callable[[], None]]]:
    """Yield a function that schedules the writing of paths, and one that waits for all of them."""
    worker_count = min(max_worker_count, len(writer.call_digests) // MIN_ROUTES_PER_WORKER)
    pending: deque[Callable[[], None]] = deque()
    with ExitStack() as stack:
        submit = None
        if worker_count > 1 and can_fork():
            pool = open_forked_pool(writer.write_routes_in_worker, worker_count)
            submit = stack.enter_context(pool)

        def apply_result(future: Future[_WorkerChanges]) -> None:
            writer.apply_changes(future.result())

        def write_serially(batches: Iterable[Sequence[str]]) -> None:
            for batch in batches:
                writer.write_routes(batch)

        def schedule(paths: Iterable[str], *, is_validated: bool = False) -> None:
            batches = batched(paths, ROUTES_PER_BATCH, strict=False)
            if submit is None:
                pending.append(partial(write_serially, batches))
                return
            for batch in batches:
                # Validation has loaded what a few pages need, which a worker would load again.
                if is_validated and len(batch) < ROUTES_PER_BATCH:
                    pending.appendleft(partial(writer.write_routes, batch))
                else:
                    pending.append(partial(apply_result, submit(batch)))

        def wait_for_routes() -> None:
            while pending:
                pending.popleft()()

        yield schedule, wait_for_routes
