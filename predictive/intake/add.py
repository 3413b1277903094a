"""The `add` command: import papers, readings, notebooks, bibliographies, DOIs and arXiv ids."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from predictive.diagnostics import Problem
from predictive.errors import PredictiveError
from predictive.intake.bibliography.identifiers import parse_arxiv_id, parse_doi
from predictive.intake.bibliography.work import Skipped, Work
from predictive.intake.documents.document import SourceDocument, SourcePaper
from predictive.intake.fields import find_field, normalize_fields
from predictive.intake.formats import require_entry_count
from predictive.intake.note_importer import NoteImporter, exclude_field
from predictive.intake.paper_importer import (
    Identification,
    PaperIdentifier,
    PaperImporter,
    exclude_from_git,
)
from predictive.intake.record_batch import (
    CreatedRecord,
    InvalidRecordsError,
    RecordBatch,
    RecordError,
    open_batch,
)
from predictive.intake.serialization import serialize_additions
from predictive.intake.similarity import SimilarClaim, find_similar_claims
from predictive.intake.sources import SourceItem, SourceReader
from predictive.intake.work_importer import WorkImporter
from predictive.records.catalog import Catalog
from predictive.records.parsing.claims_table import parse_claim_rows
from predictive.records.parsing.mentions import blank_code_blocks


@dataclass(frozen=True)
class AddResult:
    """The actual or dry-run result of `add`. Each entry is in either `added` or `skipped`.

    Attributes:
        added: The new records, with placeholder records last.
        skipped: The entries that were not added, each with the reason.
        warnings: The problems in the new records.
        similar: The existing claims whose words are most similar to a row of a new reading.
    """

    added: tuple[CreatedRecord, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[Problem, ...]
    similar: tuple[SimilarClaim, ...]

    def to_dict(self) -> dict[str, Any]:
        skipped = [asdict(entry) for entry in self.skipped]
        return {"skipped": skipped} | serialize_additions(self.added, self.warnings, self.similar)


def add(
    catalog: Catalog,
    sources: Sequence[str | Path],
    *,
    paper: str | None = None,
    title: str | None = None,
    fields: Mapping[str, object] | None = None,
    encoding: str = "utf-8",
    dry_run: bool = False,
) -> AddResult:
    """Import the entries of `sources`, skipping duplicates. On an error, write nothing.

    `paper` (a record id, citation key, DOI or arXiv id) and `title` apply to readings. `fields`
    are set in the front matter of each record created from a source.
    """
    sources = [sources] if isinstance(sources, str | Path) else sources
    identifiers = [str(source) for source in sources if _is_identifier(source)]
    paths = [Path(source) for source in sources if not _is_identifier(source)]
    items = SourceReader(catalog, encoding).read_sources(paths)
    _validate_options(items, len(identifiers), paper=paper, title=title)
    papers = [item for item in items if isinstance(item, SourcePaper)]
    # Network requests are slow, so they run before the write lock is acquired.
    is_paper_identifier = bool(paper and (parse_doi(paper) or parse_arxiv_id(paper)))
    resolved = _resolve_identifiers(catalog, identifiers + [str(paper)] * is_paper_identifier)
    items += [resolved[identifier] for identifier in identifiers]
    identifications = {}
    if papers and not paper:
        identifier = PaperIdentifier(RecordBatch(catalog, dry_run=True))
        identifications = {item.digest: identifier.identify_paper(item) for item in papers}
    request = _Request(
        resolved.get(paper or "", paper or ""), title or "", fields or {}, identifications
    )
    with open_batch(catalog, dry_run=dry_run) as batch:
        while True:
            importer = _ItemImporter(batch, request)
            try:
                warnings = importer.import_items(items)
                break
            except InvalidRecordsError as error:
                # Each retry has one field or document fewer, so the loop ends.
                if not (items := importer.exclude_invalid_content(items, error.errors)):
                    raise
                batch = RecordBatch(batch.catalog, dry_run=dry_run)
        if papers and not dry_run:
            warnings += exclude_from_git(catalog.root, [item.path for item in papers])
    return AddResult(
        batch.added,
        tuple(importer.skipped),
        tuple(warnings),
        tuple(find_similar_claims(batch.catalog, importer.collect_claim_statements())),
    )


def _validate_options(
    items: Sequence[SourceItem], identifier_count: int, *, paper: str | None, title: str | None
) -> None:
    reading_count = sum(isinstance(item, SourceDocument | SourcePaper) for item in items)
    if paper and not reading_count:
        raise PredictiveError(
            "--paper applies only to readings, and no source is a reading. Omit the option."
        )
    if title and reading_count != 1:
        raise PredictiveError(
            f"--title requires exactly one reading, got {reading_count}. "
            "Add each reading in a separate command."
        )
    require_entry_count(len(items) + identifier_count, "The total of the sources")


@dataclass(frozen=True)
class _Request:
    """The options of `add`, with the results of its lookups."""

    paper: str | Work | Skipped  # empty if --paper was not given
    title: str
    overrides: Mapping[str, object]
    identifications: Mapping[str, Identification]  # by the digest of a PDF


class _ItemImporter:
    """One attempt to add the source items to a batch, and to commit it."""

    def __init__(self, batch: RecordBatch, request: _Request) -> None:
        self._batch, self._request, self._works = batch, request, WorkImporter(batch)
        self._documents_by_id: Mapping[str, SourceDocument] = {}
        self.skipped: list[Skipped] = []

    def import_items(self, items: Sequence[SourceItem]) -> list[Problem]:
        """Import works, then PDFs, then notes, since each may refer to the former. Commit them."""
        batch, request, warnings = self._batch, self._request, []
        documents = [item for item in items if isinstance(item, SourceDocument)]
        papers = [item for item in items if isinstance(item, SourcePaper)]
        self._import_works([item for item in items if isinstance(item, Work | Skipped)])
        work_id = self._ensure_requested_work(is_read=bool(documents))
        if papers:
            paper_importer = PaperImporter(batch, self._works)
            work_ids = [
                paper_importer.store_paper(
                    paper, request.identifications.get(paper.digest, Identification(work_id))
                )
                for paper in papers
            ]
        if documents:
            note_importer = NoteImporter(batch, self._works)
            self.skipped += note_importer.import_documents(
                documents, request.overrides, paper=work_id, title=request.title
            )
            self._documents_by_id = note_importer.documents_by_id
            warnings += note_importer.warnings
        if papers:
            for paper, paper_work_id in zip(papers, work_ids, strict=True):
                arguments = (paper, paper_work_id, request.overrides, request.title)
                self.skipped += filter(None, [paper_importer.start_reading(*arguments)])
            warnings += paper_importer.warnings
        return warnings + batch.commit()

    def _import_works(self, items: Sequence[Work | Skipped]) -> None:
        overrides: Mapping[str, object] = {}
        if any(isinstance(item, Work) for item in items):
            overrides = normalize_fields(
                self._batch.catalog, self._works.kind, self._request.overrides
            )
        for item in items:
            result = self._works.import_work(item, overrides) if isinstance(item, Work) else item
            if isinstance(result, Skipped):
                self.skipped.append(result)

    def _ensure_requested_work(self, *, is_read: bool) -> str:
        """Return the id of the work that --paper names, creating it if necessary, or ""."""
        result, catalog = self._request.paper, self._batch.catalog
        if isinstance(result, Work):
            overrides = {"status": self._works.kind.active_status} if is_read else {}
            result = self._works.import_work(result, overrides)
        elif isinstance(result, str) and result:
            existing_id = catalog.resolve_id(result) or self._works.find_by_reference(result)
            result = existing_id or catalog.require_id(result)
        return str(result.held) if isinstance(result, Skipped) else result

    def exclude_invalid_content(
        self, items: Sequence[SourceItem], errors: Sequence[RecordError]
    ) -> list[SourceItem]:
        """Return `items` without the fields and documents that caused `errors`.

        Return an empty list if the cause is an option, a work, or the body of the only source.
        """
        replacements: dict[int, SourceDocument | Skipped] = {}  # by the document's identity
        for record, key, message in errors:
            if (document := self._documents_by_id.get(record.id)) is None:
                continue
            kind = self._batch.get_kind(record.id.rpartition("-")[0])
            overridden_fields = (find_field(kind, name) for name in self._request.overrides)
            overridden = {field.name for field in overridden_fields if field}
            if key in overridden:
                return []
            # A missing field has no line, but its message names the field that requires it.
            causes = [
                name
                for name in document.fields
                if (field := find_field(kind, name)) and field.name not in overridden
                if field.name == key or (not key and f"when `{field.name}`" in message)
            ]
            current = replacements.get(id(document), document)
            if causes and isinstance(current, SourceDocument):
                if causes[0] in current.fields:
                    replacements[id(document)] = exclude_field(current, causes[0], message)
            elif len(items) > 1 and not key:
                replacements[id(document)] = Skipped(document.entry, message)
        return [replacements.get(id(item), item) for item in items] if replacements else []

    def collect_claim_statements(self) -> dict[str, str]:
        """Return the rows of the new readings, by part id."""
        return {
            f"{record_id}#{row.name}": row.claim
            for record_id, document in self._documents_by_id.items()
            if not record_id.startswith("LIT-")
            for row in parse_claim_rows(blank_code_blocks(document.body))
        }


def _is_identifier(source: str | Path) -> bool:
    """Return True if `source` is a DOI or arXiv id.

    An existing file takes precedence, because `1706.03762` is also a valid file name.
    """
    return (
        isinstance(source, str)
        and not os.path.exists(source)
        and bool(
            parse_doi(source)
            or (parse_arxiv_id(source) and ("arxiv" in source.lower() or ".pdf" not in source))
        )
    )


def _resolve_identifiers(catalog: Catalog, identifiers: Sequence[str]) -> dict[str, Work | Skipped]:
    """Return the work for each of `identifiers`. One already in the base needs no request."""
    if not identifiers:
        return {}
    from predictive.intake.bibliography.resolvers import resolve_arxiv_ids, resolve_identifier

    importer = WorkImporter(RecordBatch(catalog, dry_run=True))
    results: dict[str, Work | Skipped] = {}
    for identifier in identifiers:
        fields = {"doi": parse_doi(identifier), "arxiv": parse_arxiv_id(identifier)}
        if duplicate := importer.find_duplicate(fields, identifier):
            results[identifier] = duplicate
    pending = [identifier for identifier in dict.fromkeys(identifiers) if identifier not in results]
    preprints = resolve_arxiv_ids(list(dict.fromkeys(filter(None, map(parse_arxiv_id, pending)))))
    is_follow_up = False
    for identifier in pending:
        if not (work := preprints.get(parse_arxiv_id(identifier))):
            work, is_follow_up = resolve_identifier(identifier, is_follow_up=is_follow_up), True
        results[identifier] = work
    return results
