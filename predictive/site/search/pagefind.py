"""The Pagefind index, sharded so that memory use is bounded and an edit reindexes one shard."""

import math
import os
import re
import shutil
import subprocess
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import pagefind_bin

from predictive.errors import PredictiveError
from predictive.records.catalog import Catalog
from predictive.site.output_directory import OutputDirectory, encode_content, hash_content
from predictive.site.tracking.call_cache import CallCache

# An edit reindexes one shard, but a browser makes a request to every shard for every query word.
# So shards stay small up to a count, and then grow up to a size: Pagefind needs about 55 bytes of
# memory for each byte of records.
SMALL_SHARD_BYTES = 2_000_000
MAX_SMALL_SHARD_COUNT = 16
MAX_SHARD_BYTES = 10_000_000

# The word positions in one file of the index, about 8 kB. Pagefind's default is 20,000.
_INDEX_CHUNK_SIZE = 5_000
# For Pagefind's jemalloc: huge pages, never released, avoid nine in ten of its page faults.
_ALLOCATOR_OPTIONS = "thp:always,narenas:1,dirty_decay_ms:-1"
_RUNTIME_NAMES = ("pagefind.js", "pagefind-worker.js", "wasm.en.pagefind")
_INDEX_NAMES = ("pagefind-entry.json", "index", "fragment", "filter")
# Han and kana. They are written without spaces, so each is indexed as a word, as search.js expects.
_UNSPACED_CHARACTER_PATTERN = re.compile(
    "([\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff])"
)


class SearchDocument(NamedTuple):
    """One page to index. search.js reads all fields except `render_html` by position."""

    url: str
    label: str  # the record id or check name
    title: str
    kind: str
    verdict: str
    state: str  # the labels of the verdict's state; empty if it is current
    scope: str  # the flags, coverage and bases
    render_html: Callable[[], str]  # returns the text to index


class _IndexedPage(NamedTuple):
    digest: str
    content: bytes | None  # None if the digest is that of the previous build
    render: Callable[[], bytes]


def compute_shard_count(catalog: Catalog) -> int:
    """Return the shard count for `catalog`. It rarely changes, since that reindexes every shard."""
    total_bytes = 0
    paths = [*catalog.list_paths(), *(entry.path for entry in catalog.journal_entries.values())]
    for path in paths:
        with suppress(OSError):  # the file was deleted after the catalog was opened
            total_bytes += os.stat(f"{catalog.root}/{path}").st_size
    shard_count = 1 << (total_bytes // SMALL_SHARD_BYTES).bit_length()
    if shard_count > MAX_SMALL_SHARD_COUNT:
        shard_count = max(MAX_SMALL_SHARD_COUNT, math.ceil(total_bytes / MAX_SHARD_BYTES))
    return max(1, min(shard_count, len(paths)))


@contextmanager
def update_search_index(
    documents: list[SearchDocument],
    shard_count: int,
    output: OutputDirectory,
    calls: CallCache,
    raise_if_cancelled: Callable[[], None] = lambda: None,
) -> Iterator[None]:
    """Index the changed shards of `documents` into `output`, concurrently with the `with` block."""
    executable = pagefind_bin.get_executable()
    indexer_key = f"{executable.stat().st_size} {_INDEX_CHUNK_SIZE} "
    max_workers = 4 if shard_count <= MAX_SMALL_SHARD_COUNT else 2  # bounds memory use
    cpu_count = os.process_cpu_count() or 1
    executor = ThreadPoolExecutor(min(cpu_count, max_workers))
    try:
        futures: dict[tuple[str, str], Future[None]] = {}
        for shard_index, shard in enumerate(_partition_documents(documents, shard_count)):
            raise_if_cancelled()
            name = f"search/{shard_index}"
            pages = [_prepare_page(document, calls) for document in shard]
            cache_key = hash_content(indexer_key + "".join(page.digest for page in pages))
            if output.reuse_unit(name, cache_key):
                continue
            input_directory = output.work_directory / name
            input_directory.mkdir(parents=True)
            digests = []
            for page_index, page in enumerate(pages):
                content = page.content or page.render()
                digests.append(hash_content(content))  # its file may have been edited meanwhile
                with open(f"{input_directory}/{page_index}.html", "wb") as file:
                    file.write(content)
            futures[name, hash_content(indexer_key + "".join(digests))] = executor.submit(
                _run_pagefind,
                input_directory,
                output.staging_directory / name,
                include_runtime=shard_index == 0,
                thread_count=max(1, cpu_count // max_workers) if futures else cpu_count,
            )
        yield
        for (name, cache_key), future in futures.items():
            future.result()
            output.register_directory(name, cache_key)
    finally:
        executor.shutdown(cancel_futures=True)


def _partition_documents(
    documents: list[SearchDocument], shard_count: int
) -> list[list[SearchDocument]]:
    """Assign `documents` to shards by URL hash, so that adding one moves no other.

    Fall back to round-robin assignment if a shard is empty, which Pagefind rejects.
    """
    shards: list[list[SearchDocument]] = [[] for _ in range(shard_count)]
    for document in documents:
        shards[zlib.crc32(document.url.encode()) % shard_count].append(document)
    if all(shards):
        return shards
    return [documents[start::shard_count] for start in range(shard_count)]


def _prepare_page(document: SearchDocument, calls: CallCache) -> _IndexedPage:
    render = partial(_render_document, *document._replace(state="", scope=""))
    call_digest = calls.hash_call(render)
    if call_digest and (digest := calls.reuse_result(call_digest)):
        return _IndexedPage(digest, None, render)
    content, record_result = calls.trace_call(render, call_digest)
    record_result(digest := hash_content(content))
    return _IndexedPage(digest, content, render)


def _render_document(*fields: Any) -> bytes:
    document = SearchDocument(*fields)
    url, label, title = map(escape, (document.url, document.label, document.title))
    # These are filters because Pagefind searches the words of metadata, but not those of filters.
    filters = {"kind": document.kind, "verdict": document.verdict}
    filter_html = "".join(
        f'<p data-pagefind-filter="{name}[title]" title="{escape(value)}"></p>'
        for name, value in filters.items()
        if value
    )
    html = document.render_html()
    if not html.isascii():
        html = " ".join(filter(None, _UNSPACED_CHARACTER_PATTERN.split(html)))
    return encode_content(
        f'<html lang="en"><head><meta data-pagefind-meta="page[content]" content="{url}">'
        f'<meta data-pagefind-meta="label[content]" content="{label}">'
        f'<meta data-pagefind-meta="title[content]" content="{title}"></head>'
        f"<body>{filter_html}{html}</body></html>"
    )


def _run_pagefind(
    input_directory: Path, index_directory: Path, *, include_runtime: bool, thread_count: int
) -> None:
    """Index `input_directory` into `index_directory`, then delete the input and unused output."""
    executable = pagefind_bin.get_executable()
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PAGEFIND_")}
    environment["PAGEFIND_UNSTABLE_INDEX_CHUNK_SIZE"] = str(_INDEX_CHUNK_SIZE)
    environment["RAYON_NUM_THREADS"] = str(thread_count)
    environment["TOKIO_WORKER_THREADS"] = "1"
    environment["_RJEM_MALLOC_CONF"] = _ALLOCATOR_OPTIONS
    process = subprocess.run(
        [executable, "--site", ".", "--output-path", index_directory, "--silent"],
        cwd=input_directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    shutil.rmtree(input_directory)
    if process.returncode:
        raise PredictiveError(
            f"Pagefind exited with status {process.returncode} while indexing the site: "
            f"{process.stderr.strip()}"
        )
    required_names = _INDEX_NAMES + _RUNTIME_NAMES if include_runtime else _INDEX_NAMES
    for path in index_directory.iterdir():
        if path.name not in required_names and path.suffix != ".pf_meta":
            path.unlink()
