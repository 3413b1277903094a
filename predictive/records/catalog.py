"""The catalog: a snapshot of a base's records, and the interface for reading them."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from predictive.diagnostics import ParseError, Problem
from predictive.errors import PredictiveError
from predictive.formatting import format_suggestion
from predictive.records.frontmatter import decode_text, split_front_matter
from predictive.records.ids import normalize_id
from predictive.records.index.database import JSON_ITEMS, Database, copy_to_memory, get_user_version
from predictive.records.index.field_reader import FieldReader
from predictive.records.index.mention_reader import MentionReader
from predictive.records.index.reader import (
    FILE_ID_BY_KEY,
    FILE_IDS_BY_KEYS,
    encode_keys,
)
from predictive.records.index.relation_reader import RelationReader
from predictive.records.index.scanner import hash_record_bytes, is_record_path, read_record_bytes
from predictive.records.index.sync import copy_with_changes, open_index
from predictive.records.papers import StoredPaper, list_papers
from predictive.records.schema.cache import load_cached_schema
from predictive.records.schema.definitions import Schema
from predictive.records.types import Part, RecordHeader, ensure_list, get_record_id

if TYPE_CHECKING:
    from predictive.records.index.full_text import SearchColumns, SearchHit, SearchIndex


class Catalog(FieldReader, MentionReader, RelationReader):
    """A snapshot of a base's records. Open a new catalog to see later changes to the files."""

    def __init__(self, root: Path, schema: Schema, database: Database) -> None:
        super().__init__(root, schema, database)
        self._loaded_headers: dict[str, RecordHeader] = {}
        self._loaded_fields: dict[str, dict[str, Any]] = {}
        self._resolved_ids: dict[str, str | None] = {}
        self._overlay: Mapping[str, bytes | None] = {}

    @classmethod
    def open(cls, root: Path, *, on_idle: Callable[[], None] | None = None) -> Self:
        """Open the base at `root`. `on_idle` does other work while processes parse its files."""
        schema = load_cached_schema(root)
        return cls(root, schema, open_index(root, schema, on_idle=on_idle))

    def __len__(self) -> int:
        return int(self._run_query("SELECT count(*) FROM states")[0][0])

    def __bool__(self) -> bool:
        return True

    # Id resolution

    def resolve_id(self, text: str) -> str | None:
        """Return the canonical `ID` or `ID#part` for any id or alias `text`, or None."""
        if text not in self._resolved_ids:
            self._resolved_ids[text] = self._query_id(text)
        return self._resolved_ids[text]

    def _query_id(self, text: str) -> str | None:
        record_id, separator, part_name = text.strip().partition("#")
        if not separator and record_id in self._loaded_headers:
            return record_id
        if not text.isprintable() or self.schema.find_remote(record_id):
            return None
        key = normalize_id(record_id)
        if separator:
            sql = f"SELECT id FROM parts WHERE file_id = {FILE_ID_BY_KEY} AND key = ?"
            rows = self._run_query(sql, (key, part_name.casefold()))
        else:
            rows = self._run_query("SELECT id FROM names WHERE key = ? AND NOT is_shadowed", (key,))
        return rows[0][0] if rows else None

    def require_id(self, text: str) -> str:
        """Return `resolve_id(text)`, or raise `PredictiveError` with the nearest match."""
        if canonical_id := self.resolve_id(text):
            return canonical_id
        if record_id := self.resolve_id(get_record_id(text)):
            options = [part.id for part in self.get_header(record_id).parts]
            remedy = f"`predictive show {record_id}` lists its parts."
        else:
            options = [row[0] for row in self._run_query("SELECT id FROM records ORDER BY id")]
            remedy = "`predictive list` lists all records."
        raise PredictiveError(f"There is no {text}. {remedy}{format_suggestion(text, options)}")

    # Records

    @cached_property
    def headers(self) -> dict[str, RecordHeader]:
        """The header of every record, by id, sorted by kind and then by number."""
        headers = {header.id: header for header in self._query_headers("1")}
        self._loaded_headers = {record_id: headers[record_id] for record_id in self.list_ids()}
        return self._loaded_headers

    def get_header(self, target: str) -> RecordHeader:
        """Return the header for `target`, a record or part id. Raise `KeyError` if unknown."""
        record_id = get_record_id(target)
        if "headers" in self.__dict__:
            return self.headers[record_id]
        if record_id in self._loaded_headers:
            return self._loaded_headers[record_id]
        for header in self._query_headers(f"file_id = {FILE_ID_BY_KEY}", [normalize_id(record_id)]):
            return header
        raise KeyError(target)

    def get_headers(self, ids: Collection[str]) -> dict[str, RecordHeader]:
        """Return the headers for the canonical `ids`, by id, in one query."""
        headers = self._query_headers(f"file_id IN {FILE_IDS_BY_KEYS}", [encode_keys(ids)])
        return {header.id: header for header in headers}

    def load_headers(self, ids: Collection[str]) -> dict[str, RecordHeader]:
        """Return `get_headers(ids)`, and keep the headers for later calls of `get_header`."""
        loaded = self._loaded_headers
        missing_ids = [record_id for record_id in ids if record_id not in loaded]
        if missing_ids and "headers" not in self.__dict__:
            loaded |= self.get_headers(missing_ids)
        return {record_id: loaded[record_id] for record_id in ids if record_id in loaded}

    def preload_records(self, ids: Collection[str]) -> None:
        """Load the headers and fields of those `ids` that exist, in one query each."""
        self.load_headers(ids)
        where = f"file_id IN {FILE_IDS_BY_KEYS}"
        missing_ids = [record_id for record_id in ids if record_id not in self._loaded_fields]
        self._loaded_fields |= self._query_fields(where, [encode_keys(missing_ids)])

    def load_into_memory(self) -> None:
        """Load all fields, and release the index file so that the process can fork."""
        self._loaded_fields = self.get_all_fields()
        copy = copy_to_memory(self._database)
        self._database.close()
        self._database = copy

    def get_headers_by_path(self, paths: Collection[str]) -> list[RecordHeader]:
        """Return the headers of the records at `paths`, skipping paths that are not records."""
        where = f"file_id IN (SELECT file_id FROM files WHERE path IN {JSON_ITEMS})"
        return list(self._query_headers(where, [json.dumps(list(paths))]))

    def list_ids(self, kinds: Collection[str] = ()) -> list[str]:
        """Return the ids of the records of `kinds` (default: all), in the order of `headers`."""
        return [
            record_id
            for prefix in self.schema.kinds
            if not kinds or prefix in kinds
            for record_id in sorted(
                sorted(chain(*self.get_ids_by_status(prefix).values())), key=len
            )
        ]

    def get_titles(self, ids: Collection[str]) -> dict[str, tuple[str, str]]:
        """Return the status and title by id, for at least the canonical `ids`."""
        sql = "SELECT id, status, title FROM states"
        if len(ids) > len(self) // 4:  # a scan is then faster than a look-up of each
            rows = self._run_query(sql)
        else:
            rows = self._run_query(f"{sql} WHERE file_id IN {FILE_IDS_BY_KEYS}", [encode_keys(ids)])
        return {row[0]: row[1:] for row in rows}

    def list_paths(self) -> list[str]:
        return [path for (path,) in self._run_query("SELECT path FROM records")]

    def _query_headers(self, where: str, parameters: Sequence[Any] = ()) -> Iterator[RecordHeader]:
        parts = defaultdict(list)
        sql = f"SELECT file_id, id, statement, untestable, line FROM parts WHERE {where}"
        sql += " ORDER BY file_id, position"
        for file_id, *columns in self._run_query(sql, parameters):
            parts[file_id].append(Part(*columns))
        sql = f"""SELECT file_id, id, kind, path, title, status, statement, untestable, tags, digest
                  FROM records WHERE {where}"""
        rows = self._run_query(sql, parameters)
        inherited_tags = {
            prefix: self._query_inherited_values(
                kind.fields["tags"], [row[0] for row in rows if row[2] == prefix]
            )
            for prefix, kind in self.schema.kinds.items()
            if kind.fields["tags"].derive_from
        }
        for row in rows:
            file_id, record_id, kind, path, title, status, statement, untestable, tags, digest = row
            if kind in inherited_tags:
                tags = map(str, ensure_list(inherited_tags[kind].get(file_id)))
            else:
                tags = tags.splitlines()
            yield RecordHeader(
                record_id,
                kind,
                path,
                title,
                status,
                statement or title,
                untestable,
                tuple(tags),
                tuple(parts.get(file_id, ())),
                digest,
            )

    def get_fields(self, record_id: str) -> dict[str, Any]:
        """Return the typed and derived fields of `record_id`. Raise `KeyError` if unknown."""
        if record_id in self._loaded_fields:
            return self._loaded_fields[record_id]
        where = f"file_id = {FILE_ID_BY_KEY}"
        return self._query_fields(where, [normalize_id(record_id)])[record_id]

    def get_all_fields(self) -> dict[str, dict[str, Any]]:
        if len(self._loaded_fields) == len(self):
            return self._loaded_fields
        return self._query_fields("1")

    def read_body(self, record_id: str) -> str:
        """Return the Markdown body of a record or journal entry, or "" if it cannot be read.

        It still has its comments, which must not be published.
        """
        is_entry = "/" in record_id
        path = (self.journal_entries[record_id] if is_entry else self.get_header(record_id)).path
        return _extract_body(self._overlay.get(path) or read_record_bytes(self.root, path))

    @cached_property
    def papers(self) -> dict[str, list[StoredPaper]]:
        """The PDFs in the local store, by the id of their work. Their text is never published."""
        return list_papers(self.root, self.resolve_id, self.get_fields)

    # Search

    def search(
        self, text: str, *, limit: int = 20, include_journals: bool = False
    ) -> list[SearchHit]:
        """Return the records that match `text`, best first. If it is an id, its record is first."""
        from predictive.records.index.full_text import SearchHit

        excluded_ids = () if include_journals else self.journal_entries
        hits = self._search_index.find_hits(text, limit=limit, excluded_ids=excluded_ids)
        if record_id := self.resolve_id(get_record_id(text)):
            exact_hit = SearchHit(record_id, self.get_header(record_id).statement)
            hits = [hit for hit in hits if hit.id != record_id and not hit.missing_words]
            hits.insert(0, exact_hit)
        return hits[:limit]

    @cached_property
    def _search_index(self) -> SearchIndex:
        from predictive.records.index.full_text import SearchIndex

        digests = dict(self._run_query("SELECT id, digest FROM records"))
        digests |= {entry.id: entry.digest for entry in self.journal_entries.values()}
        for work_id, papers in self.papers.items():
            digests[work_id] += "".join(paper.digest for paper in papers)
        version = get_user_version(self._database)
        return SearchIndex(self.root, version, digests, self._build_search_columns)

    def _build_search_columns(self, record_id: str) -> SearchColumns:
        from predictive.records.index import search_columns

        body = self.read_body(record_id)
        if entry := self.journal_entries.get(record_id):
            return search_columns.build_entry_columns(entry, body)
        header = self.get_header(record_id)
        return search_columns.build_record_columns(
            header,
            self.get_fields(record_id),
            body,
            inherited_names=[field.name for field in self._inherited_fields[header.kind]],
            paper_texts=[paper.read_search_text() for paper in self.papers.get(record_id, ())],
        )

    # Unsaved changes

    @contextmanager
    def overlay_changes(self, changes: Mapping[str, str | bytes | None]) -> Iterator[Catalog]:
        """Yield an in-memory catalog with `changes` applied: content by path, or None to delete."""
        overlay = {
            path: content.encode() if isinstance(content, str) else content
            for path, content in changes.items()
            if is_record_path(path, self.schema)
        }
        database = copy_with_changes(self._database, self.schema, overlay)
        catalog = Catalog(self.root, self.schema, database)
        catalog._overlay = overlay
        yield catalog

    def preview_problems(self, files: Mapping[str, str]) -> list[Problem]:
        """Return the problems that `files`, new content by path, would have if written."""
        with self.overlay_changes(files) as catalog:
            return [problem for problem in catalog.find_problems() if problem.path in files]


def read_indexed_body(root: Path, header: RecordHeader) -> str | None:
    """Return the body that `header.digest` determines, or None if the file has other content."""
    data = read_record_bytes(root, header.path)
    return _extract_body(data) if hash_record_bytes(data) == header.digest else None


def _extract_body(data: bytes | ParseError) -> str:
    try:
        return split_front_matter(decode_text(data)).body if isinstance(data, bytes) else ""
    except ParseError:
        return ""
