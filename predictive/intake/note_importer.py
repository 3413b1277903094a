"""Import of documents as NOTE records."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from predictive.diagnostics import Problem
from predictive.intake.bibliography.work import Skipped, collapse_whitespace
from predictive.intake.deduplication import hash_words
from predictive.intake.documents.comments import format_comment
from predictive.intake.documents.document import SourceDocument
from predictive.intake.documents.images import find_vault_root
from predictive.intake.documents.markdown import split_title
from predictive.intake.documents.note_links import WIKILINK_PATTERN, NoteIndex, rewrite_links
from predictive.intake.fields import find_field, normalize_fields
from predictive.intake.id_allocator import get_new_record_path
from predictive.intake.record_batch import RecordBatch
from predictive.intake.work_importer import WorkImporter
from predictive.intake.yaml_writer import dump_front_matter
from predictive.records.parsing.field_validator import FieldValidator
from predictive.records.placeholders import PLACEHOLDER_TITLE_PREFIX
from predictive.records.schema.definitions import Field
from predictive.records.types import ensure_list, get_record_id

_MAX_LISTED_LINK_COUNT = 5


def exclude_field(document: SourceDocument, name: str, reason: str) -> SourceDocument:
    """Return `document` with its field `name` moved to a comment, and a warning with `reason`."""
    fields = dict(document.fields)
    comment = dump_front_matter({name: fields.pop(name)})
    return replace(
        document,
        fields=fields,
        comments=(*document.comments, comment),
        warnings=(*document.warnings, f"`{name}` is kept as a comment, not as a field. {reason}"),
    )


class NoteImporter:
    """An importer of readings that detects duplicates and resolves the links between them."""

    def __init__(self, batch: RecordBatch, works: WorkImporter) -> None:
        self._batch, self._works, self.kind = batch, works, batch.get_kind("NOTE")
        self._index = NoteIndex()
        self._find_path_prefix = cache(_find_path_prefix)
        self._validator = FieldValidator(batch.schema, self.kind)
        self._ids_by_content: dict[str, dict[str, str]] = {}  # by title, then by digest
        self.warnings: list[Problem] = []
        # The document from which each record, a reading or its placeholder work, was created.
        self.documents_by_id: dict[str, SourceDocument] = {}
        self._ids_by_digest: dict[tuple[str, str], str] = {}  # by kind prefix and source digest
        self._ids_by_title: dict[str, list[str]] = {}
        self._ids_by_source_path: dict[str, str] = {}  # by the result of `_hash_path`
        for record_id, fields in batch.existing_fields.items():
            header = batch.catalog.headers[record_id]
            if "imported" in fields:
                self._ids_by_digest[header.kind, str(fields["imported"])] = record_id
            if header.kind == self.kind.prefix:
                self._ids_by_title.setdefault(header.title, []).append(record_id)
                if path_digest := fields.get("imported_from"):
                    self._ids_by_source_path.setdefault(str(path_digest), record_id)
                for name in (header.title, *ensure_list(fields.get("aliases"))):
                    self._index.add_existing_name(record_id, str(name))

    def import_documents(
        self,
        documents: Sequence[SourceDocument],
        overrides: Mapping[str, object],
        *,
        paper: str,
        title: str,
    ) -> list[Skipped]:
        """Create a record for each of `documents`, and return those skipped as duplicates.

        `paper` is the id of the work that the readings cover, or empty if unknown.
        """
        batch, skipped, documents_by_id = self._batch, [], {}
        for document in documents:
            matches = batch.schema.id_pattern.finditer(f"{document.body} {document.fields}")
            batch.id_allocator.reserve_ids(match[0] for match in matches)
        # Every id is allocated first, because a note may link to a later one.
        for document in documents:
            if record_id := self._find_duplicate(document):
                reason = f"duplicate of {record_id}: same content"
                skipped.append(Skipped(document.entry, reason, record_id))
            elif record_id := self._ids_by_source_path.get(self._hash_path(document)):
                reason = (
                    f"changed since it was added as {record_id}; copy the change to "
                    f"{batch.find_record_path(record_id)}, or name the file to add it separately"
                )
                skipped.append(Skipped(document.entry, reason, record_id))
            else:
                record_id = batch.id_allocator.allocate_id(self.kind)
                self._ids_by_digest[self.kind.prefix, _hash_document(document)] = record_id
                documents_by_id[record_id] = document
            self._index.add_document(record_id, document)
        self.documents_by_id |= documents_by_id
        overrides = {**overrides, "paper": ""} if paper else overrides
        overrides = normalize_fields(batch.catalog, self.kind, overrides)
        for record_id, document in documents_by_id.items():
            self._create_reading(record_id, document, overrides, paper=paper, title=title)
        return skipped

    def _find_duplicate(self, document: SourceDocument) -> str | None:
        """Return the id of the reading that was imported from `document`, or has its content."""
        for is_from_directory in (document.is_from_directory, not document.is_from_directory):
            digest = _hash_document(replace(document, is_from_directory=is_from_directory))
            if record_id := self._ids_by_digest.get((self.kind.prefix, digest)):
                return record_id
        if document.title not in self._ids_by_content:
            self._ids_by_content[document.title] = {
                hash_words(split_title(self._batch.catalog.read_body(record_id))[1]): record_id
                for record_id in self._ids_by_title.get(document.title, ())
            }
        ids_by_digest = self._ids_by_content[document.title]
        return ids_by_digest.get(hash_words(document.body)) if ids_by_digest else None

    def _hash_path(self, document: SourceDocument) -> str:
        """Return the digest for `imported_from`, or "" if `document` is not from a directory.

        It does not change when an Obsidian vault moves.
        """
        if not document.is_from_directory:
            return ""
        directory, name = os.path.split(document.path)
        path = os.path.normpath(os.path.join(self._find_path_prefix(directory), name))
        # `hash_words` ignores hyphens and spaces, which distinguish file names.
        return hash_words(os.fsencode(path.replace(os.sep, "/")).hex())

    def _create_reading(
        self,
        record_id: str,
        document: SourceDocument,
        overrides: Mapping[str, object],
        *,
        paper: str,
        title: str,
    ) -> None:
        batch, digest = self._batch, _hash_document(document)
        document, fields = self._convert_fields(document, overrides)
        fields |= {"imported": digest, "imported_from": self._hash_path(document)}
        paper = paper or str(fields.get("paper") or "") or self._find_work(document)
        body, unresolved_names = rewrite_links(
            document.body,
            lambda target: self._find_link_path(target, document),
            lambda name: batch.schema.id_pattern.fullmatch(name.upper()),
        )
        if title and document.title and document.title != title:
            body = f"## {document.title}\n\n{body}"
        title = title or str(fields.get("title") or "") or document.title
        unfinished = () if title or paper or document.is_from_directory else ("title",)
        title = title or self._derive_title(document, paper)
        if not paper and self._needs_paper:
            # A killed process may have written the placeholder but not its reading.
            existing_id = self._ids_by_digest.get(("LIT", digest))
            paper = existing_id or self._create_placeholder_work(title, fields)
            self.documents_by_id[paper] = self.documents_by_id[record_id]
        front_matter = {"paper": paper} | fields | {"title": title, "paper": paper}
        body = "\n\n".join([*map(format_comment, document.comments), body])
        record = batch.create_record(
            self.kind, front_matter, body, unfinished=unfinished, record_id=record_id
        )
        for path, data in document.images.items():
            batch.attachments[f"{self.kind.directory}/{path}"] = data
        messages = [*document.warnings, *_describe_unresolved_links(unresolved_names)]
        self.warnings += (
            Problem(record.path, 1, "warning", "import", f"{document.entry}: {message}")
            for message in messages
        )

    def _convert_fields(
        self, document: SourceDocument, overrides: Mapping[str, object]
    ) -> tuple[SourceDocument, dict[str, object]]:
        """Return `document` without its invalid values, and the fields of its record.

        `add` would also exclude an invalid value, but only by importing every document again.
        """
        fields: dict[str, object] = {}
        for key, value in document.fields.items():
            field = find_field(self.kind, key)
            if not (field and field.targets and ensure_list(value)):
                entry = normalize_fields(self._batch.catalog, self.kind, {key: value})
                is_restricted = field and field.choices and not field.derive
                if is_restricted and entry.keys() - overrides and (error := self._validate(entry)):
                    document = exclude_field(document, key, error)
                else:
                    fields |= entry
            elif target_ids := self._resolve_relation(field, value, document):
                fields[field.name] = target_ids if field.many else target_ids[0]
            elif field.name not in overrides:
                reason = f"Expected the id of a {' or '.join(field.targets)}, got {value!r}."
                document = exclude_field(document, key, reason)
        return document, fields | dict(overrides)

    def _validate(self, entry: dict[str, object]) -> str:
        """Return the message of the first error in the front matter `entry`, or ""."""
        problems = self._validator.validate_fields(entry).problems
        errors = (p for p in problems if p.severity == "error" and p.key_path[0] in entry)
        return next((error.message for error in errors), "")

    def _resolve_relation(self, field: Field, value: object, document: SourceDocument) -> list[str]:
        """Return the id for each item of `value`, or an empty list if one has none."""
        catalog, target_ids = self._batch.catalog, []
        if field.many and isinstance(value, str) and "[[" not in value:
            value = [item.strip() for item in value.split(",")]
        for item in map(str, ensure_list(value)):
            link = WIKILINK_PATTERN.fullmatch(item)
            name = link["name"] if link else item
            target_id = name if catalog.schema.find_remote(name) else catalog.resolve_id(name)
            if not target_id and field.name == "paper":
                target_id = self._works.find_by_reference(name)
            if not (target_id := target_id or (link and self._index.find_id(name, document.path))):
                return []
            target_ids.append(target_id)
        return target_ids if field.many or len(target_ids) == 1 else []

    def _find_work(self, document: SourceDocument) -> str:
        """Return the id of the work that the front matter or the file name of `document` names."""
        values = {
            "".join(filter(str.isalpha, key.lower())): str(value or "")
            for key, value in document.fields.items()
        }
        names = ("doi", "arxiv", "citekey", "citationkey", "bibtexkey", "url")
        references = [values[name] for name in names if values.get(name)]
        if document.path.stem.startswith("@"):  # the convention of Obsidian's citation plugins
            references.append(document.path.stem)
        return next(filter(None, map(self._works.find_by_reference, references)), "")

    def _find_link_path(self, target: str, document: SourceDocument) -> str | None:
        record_id = self._index.find_id(target, document.path)
        if not record_id and target.startswith("@"):
            record_id = self._works.find_by_reference(target)
        if not record_id:
            return None
        path = self._batch.find_record_path(get_record_id(record_id))
        path = path or get_new_record_path(self.kind, record_id)
        directory, name = posixpath.split(path)
        is_sibling = directory == self.kind.directory  # the usual case, and `relpath` is slow
        return name if is_sibling else posixpath.relpath(path, self.kind.directory)

    @cached_property
    def _needs_paper(self) -> bool:
        field = self.kind.fields.get("paper")
        return bool(field and field.required and "LIT" in field.targets)

    def _derive_title(self, document: SourceDocument, paper: str) -> str:
        stem = collapse_whitespace(document.path.stem)
        if document.is_from_directory and stem and not stem.startswith("@"):
            return stem
        if work_title := self._batch.find_record_title(paper):
            return f"Reading of {work_title}"
        title = collapse_whitespace(stem.replace("_", " ").replace("-", " "))
        return title[:1].upper() + title[1:] or "Reading"

    def _create_placeholder_work(self, title: str, reading_fields: dict[str, object]) -> str:
        """Create a LIT record for the reading's `paper` and return its id.

        The fields that a reading derives from its paper are moved to it from `reading_fields`.
        """
        work_kind = self._batch.get_kind("LIT")
        work_fields = {
            "title": f"{PLACEHOLDER_TITLE_PREFIX} work read in: {title}",
            "status": work_kind.active_status,
            "imported": reading_fields["imported"],
        }
        for name, field in self.kind.fields.items():
            if field.derive_from == "paper" and name in reading_fields:
                work_fields[name] = reading_fields.pop(name)
        unfinished = ("title", "authors", "year", "doi")
        return self._batch.create_record(work_kind, work_fields, unfinished=unfinished).id


def _describe_unresolved_links(names: Sequence[str]) -> list[str]:
    links = ", ".join(f"[[{name}]]" for name in names[:_MAX_LISTED_LINK_COUNT])
    suffix = ", …" if len(names) > _MAX_LISTED_LINK_COUNT else ""
    return [f"No note matches {links}{suffix}, so the text is left as it is."] if names else []


def _find_path_prefix(directory: str) -> str:
    """Return the path that identifies `directory`. In a vault it starts at the vault's name."""
    path, root = os.path.abspath(directory), find_vault_root(Path(directory))
    return os.path.relpath(path, root.parent) if (root / ".obsidian").is_dir() else path


def _hash_document(document: SourceDocument) -> str:
    """Return the digest for `imported`. In a vault, the file name is a note's default title."""
    is_named_by_file = document.is_from_directory or not document.body.strip()
    default_title = document.path.stem if is_named_by_file else ""
    return hash_words(document.title or default_title, document.body)
