"""Import of works as LIT records."""

import re
import textwrap
from collections.abc import Collection, Mapping
from functools import cached_property

from predictive.intake.bibliography.identifiers import parse_arxiv_id, parse_doi
from predictive.intake.bibliography.work import Name, Skipped, Work
from predictive.intake.deduplication import DuplicateIndex, WorkIdentity, hash_words, normalize_text
from predictive.intake.documents.comments import format_comment
from predictive.intake.record_batch import RecordBatch
from predictive.records.schema.definitions import Kind

# An abstract is plain text. Unescaped, these characters would be interpreted as markup.
_MARKUP_CHARACTER = re.compile(
    r"[<\[{(#>`~](?:(?<=<)(?=[!?/a-zA-Z])|(?<=\[\[|\{\{|\]\()|(?<=^[#>`~]))"
)
# Different works can share these. Where the schema makes one unique, a repeat goes in the body.
_SHAREABLE_FIELDS = {"url": "URL", "doi": "DOI", "isbn": "ISBN", "citekey": "Citation key"}
# A schema may declare one of these as a vocabulary or a relation, which free text would violate.
_REDEFINABLE_FIELDS = ("chapter", "series", "language")
_MIN_DISTINCTIVE_TITLE_CHARACTERS = 20


class WorkImporter:
    """An importer of works that detects duplicates in the base and in the batch."""

    def __init__(self, batch: RecordBatch) -> None:
        self._batch = batch
        self._index = DuplicateIndex()
        self._ids_by_citation_key: dict[str, list[str]] = {}
        self._works_by_title: dict[str, list[tuple[str, WorkIdentity]]] = {}
        self._unique_values: set[tuple[str, str]] = set()
        for record_id, fields in batch.existing_fields.items():
            if batch.catalog.headers[record_id].kind == "LIT":
                self._register_work(record_id, WorkIdentity.from_fields(fields), fields)

    @cached_property
    def _successor_ids(self) -> dict[str, str]:
        edges = self._batch.catalog.get_edges()
        return {
            edge.source: edge.target for edge in edges if edge.relation == self.kind.successor_field
        }

    @cached_property
    def kind(self) -> Kind:
        return self._batch.get_kind("LIT")

    def find_duplicate(
        self, fields: Mapping[str, object], entry: str, *, has_text: bool = False
    ) -> Skipped | None:
        """Return a `Skipped` for `entry` if a work with `fields` duplicates an existing one."""
        return self._find_match(WorkIdentity.from_fields(fields), entry, has_text=has_text)

    def _find_match(self, identity: WorkIdentity, entry: str, *, has_text: bool) -> Skipped | None:
        matches = self._index.iter_matches(identity, has_text=has_text)
        if not (match := next(matches, None)):
            return None
        if self._is_retired(match.record_id):
            match = next((item for item in matches if not self._is_retired(item.record_id)), match)
        reason = f"duplicate of {match.record_id}: same {match.criterion}"
        if successor_id := self._successor_ids.get(match.record_id):
            reason += f"; it is superseded by {successor_id}"
        return Skipped(entry, reason, match.record_id)

    def _is_retired(self, record_id: str) -> bool:
        header = self._batch.catalog.headers.get(record_id)
        is_retired = header and header.status in self.kind.retired_statuses
        return bool(is_retired) or record_id in self._successor_ids

    def _select_only_id(self, record_ids: Collection[str]) -> str | None:
        """Return the only one of `record_ids`, or else the only one that is not retired."""
        live_ids = [record_id for record_id in record_ids if not self._is_retired(record_id)]
        candidates = live_ids or list(record_ids)
        return candidates[0] if len(candidates) == 1 else None

    def find_by_reference(self, reference: str) -> str | None:
        """Return the id of the work that `reference` names: a DOI, arXiv id or citation key."""
        key = reference.strip("[]").removeprefix("@").casefold()
        if record_id := self._select_only_id(self._ids_by_citation_key.get(key, ())):
            return record_id
        arxiv_id = parse_arxiv_id(reference)
        duplicate = self.find_duplicate({"doi": parse_doi(reference), "arxiv": arxiv_id}, reference)
        return duplicate.held if duplicate else None

    def find_by_title(self, work: Work, page_text: str) -> str | None:
        """Return the id of the only work with the title of `work` and an author in `page_text`."""
        identity, text = WorkIdentity.from_fields(_build_fields(work)), normalize_text(page_text)
        record_ids = {
            record_id
            for record_id, other in self._works_by_title.get(identity.title, ())
            if identity.is_same_publication(other) and other.author in text
            if other.author or len(identity.title) >= _MIN_DISTINCTIVE_TITLE_CHARACTERS
        }
        return self._select_only_id(record_ids)

    def import_work(
        self, work: Work, overrides: Mapping[str, object], *, source_digest: str = ""
    ) -> str | Skipped:
        """Create a record for `work` and return its id, or return a `Skipped` for a duplicate.

        `source_digest` identifies the PDF whose incomplete metadata `work` is.
        """
        fields = _build_fields(work) | ({"imported": source_digest} if source_digest else {})
        has_text = bool(work.abstract or work.note or work.annotation or source_digest)
        identity = WorkIdentity.from_fields(fields)
        if duplicate := self._find_match(identity, work.entry, has_text=has_text):
            if work.citekey:  # a note may refer to the work by the key of the skipped entry
                self._ids_by_citation_key.setdefault(work.citekey.casefold(), [str(duplicate.held)])
            return duplicate
        body = _build_body(work)
        for name, label in _SHAREABLE_FIELDS.items():
            if (name, str(fields[name]).casefold()) in self._unique_values:
                body += f"\n\n{label}: {fields.pop(name)}"
        omitted_names = [
            name
            for name, field in self.kind.fields.items()
            if field.derive or (name in _REDEFINABLE_FIELDS and (field.choices or field.targets))
        ]
        fields = {name: value for name, value in fields.items() if name not in omitted_names}
        unfinished = () if work.title else ("title",)
        record = self._batch.create_record(
            self.kind, fields | dict(overrides), body.strip(), unfinished=unfinished
        )
        self._register_work(record.id, identity, fields)
        return record.id

    def _register_work(
        self, record_id: str, identity: WorkIdentity, fields: Mapping[str, object]
    ) -> None:
        self._index.add_work(record_id, identity)
        self._works_by_title.setdefault(identity.title, []).append((record_id, identity))
        if citation_key := str(fields.get("citekey") or "").casefold():
            self._ids_by_citation_key.setdefault(citation_key, []).append(record_id)
        for name in _SHAREABLE_FIELDS:
            if fields.get(name) and (field := self.kind.fields.get(name)) and field.unique:
                self._unique_values.add((name, str(fields[name]).casefold()))


def _build_fields(work: Work) -> dict[str, object]:
    year, month, day = work.date or (0, 0, 0)
    published = "-".join(
        [f"{year:04}", *(f"{number:02}" for number in (month, day or work.day) if number)]
    )
    fields: dict[str, object] = {
        "title": work.title or _derive_title(work),
        "authors": [name._asdict() for name in work.authors or work.editors],
        "more_authors": work.more_authors or None,
        "first_author": work.first_author,
        "year": year or None,
        "published": published if year > 0 else None,
        "type": work.type,
        "venue": work.venue,
        "volume": work.volume,
        "issue": work.issue or work.number,
        "pages": work.pages,
        "edition": work.edition,
        "chapter": work.chapter,
        "series": work.series,
        "titleaddon": work.title_addon,
        "translators": [name._asdict() for name in work.translators],
        "language": work.language,
        "editors": [name._asdict() for name in work.editors],
        "publisher": work.publisher,
        "doi": work.doi,
        "arxiv": work.arxiv,
        "url": work.url,
        "isbn": work.isbn,
        "citekey": work.citekey,
        "keywords": list(work.keywords),
    }
    if not (work.doi or work.arxiv or (work.title and year and work.first_author)):
        # No other field identifies a duplicate, especially after the user completes the record.
        fields["imported"] = hash_words(*_serialize_for_digest(work))
    return fields


def _serialize_for_digest(work: Work) -> list[str]:
    """Return the texts hashed into `imported`. Records store the digest, so this form is fixed."""

    def format_names(names: tuple[Name, ...]) -> str:
        items = [f"Name(family={name.family!r}, given={name.given!r})" for name in names]
        return f"({', '.join(items)}{',' if len(items) == 1 else ''})"

    date = "Date(year={}, month={}, day={})".format(*work.date) if work.date else "None"
    return [
        *("", work.title, format_names(work.authors), str(work.more_authors)),
        *(format_names(work.editors), date, work.type, work.venue, work.volume, work.issue),
        *(work.pages, work.publisher, work.doi, work.arxiv, work.url, work.isbn, ""),
        *(str(work.keywords), work.abstract),
        " ".join(filter(None, (work.note, work.annotation))),
    ]


def _derive_title(work: Work) -> str:
    excerpt = (work.venue or work.abstract or work.note or work.citekey or work.url)[:200]
    return f"Untitled: {textwrap.shorten(excerpt, 70, placeholder='…')}".removesuffix(": ")


def _build_body(work: Work) -> str:
    sections = (("Abstract", work.abstract), ("Notes", work.note))
    blocks = [
        f"## {heading}\n\n{_MARKUP_CHARACTER.sub(_escape_markup, text)}"
        for heading, text in sections
        if text
    ]
    # The comment comes first, so that a backtick in the abstract cannot turn it into code.
    return "\n\n".join([format_comment(work.annotation), *blocks] if work.annotation else blocks)


def _escape_markup(match: re.Match[str]) -> str:
    return "&lt;" if match[0] == "<" else f"\\{match[0]}"
