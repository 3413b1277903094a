"""The warnings for quotations that are not in the paper."""

import json
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypedDict

from predictive.diagnostics import ParseError, Problem
from predictive.filesystem import ensure_derived_directory, write_atomic
from predictive.hashing import compute_digest, hash_source_tree
from predictive.queries.quotations.extraction import Quotation, extract_quotations
from predictive.queries.quotations.matching import PaperText, split_tokens
from predictive.records.catalog import Catalog
from predictive.records.frontmatter import decode_text, split_front_matter
from predictive.records.index.scanner import read_record_bytes
from predictive.records.papers import StoredPaper
from predictive.records.types import RecordHeader, get_record_id

# The line and message of a warning, with the quotation's segments and the ids cited beside it.
type _Finding = tuple[int, str, Sequence[str], Sequence[str]]

_CACHE_FILE_NAME = "quotations.json"
_MAX_QUOTATION_WIDTH = 80
_MAX_PASSAGE_WIDTH = 300


class _ReadingResult(TypedDict):
    """The cached result for one reading and its papers."""

    digest: str  # of the reading
    messages: dict[str, str]  # by the digest of a quotation; empty if it is in a paper
    findings: list[_Finding]


def find_quotation_problems(catalog: Catalog, is_requested: Callable[[str], bool]) -> list[Problem]:
    """Return a warning for each misquotation in the readings whose path `is_requested`.

    The messages contain text of the papers, so they are for the terminal only.
    """
    if not catalog.papers:
        return []
    papers_by_reading: dict[str, list[StoredPaper]] = {}
    for work_id, papers in catalog.papers.items():
        for edge in catalog.get_edges(work_id):
            if edge.relation == "paper" and edge.target == work_id:
                papers_by_reading.setdefault(edge.source, []).extend(papers)
    checker, old_cache = _QuotationChecker(catalog), _read_cache(catalog.root)
    version = hash_source_tree(["queries/quotations"])
    problems: list[Problem] = []
    cache: dict[str, _ReadingResult] = {}
    for reading_id, papers in papers_by_reading.items():
        header = catalog.get_header(reading_id)
        key = " ".join([version, reading_id, *(paper.digest for paper in papers)])
        cache[key] = old_cache.get(key) or _ReadingResult(digest="", messages={}, findings=[])
        if not is_requested(header.path):
            continue
        if cache[key]["digest"] != header.digest:
            cache[key] = checker.check_reading(header, papers, cache[key]["messages"])
        problems += (
            Problem(header.path, line, "warning", "quotation", message)
            for line, message, segments, cited_ids in cache[key]["findings"]
            if not checker.has_other_source(segments, cited_ids)
        )
    if cache != old_cache:
        with suppress(OSError):  # the base may be read-only
            path = ensure_derived_directory(catalog.root) / _CACHE_FILE_NAME
            write_atomic(path, json.dumps(cache), durable=False)
    return problems


def _read_cache(root: Path) -> dict[str, _ReadingResult]:
    with suppress(OSError, ValueError):
        content = (ensure_derived_directory(root) / _CACHE_FILE_NAME).read_bytes()
        if isinstance(cache := json.loads(content), dict):
            return cache
    return {}


class _QuotationChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._load_text = lru_cache(maxsize=4)(lambda paper: PaperText(paper.read_text()))
        self._titles: set[str] | None = None

    def check_reading(
        self, header: RecordHeader, papers: list[StoredPaper], old_messages: Mapping[str, str]
    ) -> _ReadingResult:
        """Search `papers` for the reading's quotations, except for those in `old_messages`."""
        result = _ReadingResult(digest=header.digest, messages={}, findings=[])
        data = read_record_bytes(self._catalog.root, header.path)
        try:
            sections = split_front_matter(decode_text(data) if isinstance(data, bytes) else "")
        except ParseError:  # validation reports it
            return result
        for quotation in extract_quotations(sections.body):
            key = compute_digest(repr((quotation.text, quotation.segments)))
            if (message := old_messages.get(key)) is None:
                is_found = any(self._load_text(p).contains(quotation.segments) for p in papers)
                message = "" if is_found else self._format_message(quotation, papers[0])
            result["messages"][key] = message
            if message:
                matches = self._catalog.schema.id_pattern.finditer(quotation.context)
                cited_ids = sorted({get_record_id(match[0]) for match in matches} - {header.id})
                line = sections.body_line + quotation.line
                result["findings"].append((line, message, quotation.segments, cited_ids))
        return result

    def _format_message(self, quotation: Quotation, paper: StoredPaper) -> str:
        excerpt = textwrap.shorten(quotation.text, _MAX_QUOTATION_WIDTH, placeholder="…")
        nearest = ""
        if passage := self._load_text(paper).find_nearest_passage(quotation.segments):
            text = textwrap.shorten(passage.text, _MAX_PASSAGE_WIDTH, placeholder="…")
            nearest = f" The nearest passage is on page {passage.page}: “{text}”."
        return (
            f"The quotation “{excerpt}” is not in the paper.{nearest} Correct it or, if it does "
            "not quote the paper, write <!-- quote-ok --> above it."
        )

    def has_other_source(self, segments: Sequence[str], cited_ids: Sequence[str]) -> bool:
        """Return True if `segments` are a record's title, or in a cited record or its paper."""
        catalog = self._catalog
        if self._titles is None:
            self._titles = {_join_tokens(header.title) for header in catalog.headers.values()}
        for record_id in filter(None, map(catalog.resolve_id, cited_ids)):
            header = catalog.get_header(record_id)
            statements = [header.title, header.statement, *(p.statement for p in header.parts)]
            # Another reading is no source, since it can contain the same misquotation.
            body = "" if header.kind == "NOTE" else catalog.read_body(record_id)
            texts = [PaperText("\n".join([*statements, body]))]
            texts += map(self._load_text, catalog.papers.get(record_id, ()))
            if any(text.contains(segments) for text in texts):
                return True
        return _join_tokens(" ".join(segments)) in self._titles


def _join_tokens(text: str) -> str:
    return "".join(split_tokens(text))
